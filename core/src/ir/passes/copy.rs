//! Copies a function through the IR's builder, which folds what a rewrite has made constant.

use crate::ir::{Builder, Function, Label, Op, Stmt, Update, Value, VarType};

/// A copy under construction. Its variables have the handles of the original's.
pub(super) struct Copier<'a> {
    pub(super) original: &'a Function,
    pub(super) builder: Builder,
    /// The copy of each value of the original.
    values: Vec<Option<Value>>,
    loops: Vec<Label>,
}

impl<'a> Copier<'a> {
    pub(super) fn new(original: &'a Function) -> Self {
        Copier::with_vars(original, original.vars.iter().copied())
    }

    pub(super) fn with_vars(original: &'a Function, vars: impl Iterator<Item = VarType>) -> Self {
        let mut builder = Builder::default();
        vars.for_each(|var| _ = builder.var(var.ty, var.len));
        Copier { original, builder, values: vec![None; original.values.len()], loops: Vec::new() }
    }

    /// The copy of a value.
    pub(super) fn get(&mut self, value: Value) -> Value {
        match self.original.op(value) {
            Op::Const(bits) => self.builder.constant(self.original.ty(value), bits),
            _ => self.values[value.0 as usize].expect("a value is defined before its use"),
        }
    }

    pub(super) fn set(&mut self, value: Value, copy: Value) {
        self.values[value.0 as usize] = Some(copy);
    }

    /// Computes `value` as the original does.
    pub(super) fn same(&mut self, value: Value) -> Value {
        match self.original.op(value).with_operands(|operand| self.get(operand)) {
            Op::Load(var, index) => self.builder.load(var, index),
            op => self.builder.emit(self.original.ty(value), op),
        }
    }

    pub(super) fn finish(mut self) -> Function {
        let original = self.original;
        let results = original.results.iter().map(|&value| self.get(value)).collect();
        let keep = original.keep.map(|keep| self.get(keep));
        let updates = original.updates.iter().map(|Update { column, leaves }| Update {
            column: *column,
            leaves: leaves.iter().map(|&leaf| self.get(leaf)).collect(),
        });
        let (updates, inputs) = (updates.collect(), original.inputs.clone());
        Function { inputs, results, keep, updates, ..self.builder.finish() }.pruned()
    }
}

/// A copy that differs in some values or statements.
pub(super) trait Rewrite<'a> {
    fn copier(&mut self) -> &mut Copier<'a>;

    /// Computes what stands for `value`.
    fn value(&mut self, value: Value) -> Value {
        self.copier().same(value)
    }

    /// Appends what stands for `stmt`.
    fn statement(&mut self, stmt: &Stmt) {
        self.same_statement(stmt);
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    /// Appends `stmt`, with the values and statements within it rewritten.
    fn same_statement(&mut self, stmt: &Stmt) {
        let copier = self.copier();
        match *stmt {
            Stmt::Let(value) => {
                let copy = self.value(value);
                self.copier().set(value, copy);
            }
            Stmt::Store { var, index, value } => {
                let (index, value) = (copier.get(index), copier.get(value));
                copier.builder.store(var, index, value);
            }
            Stmt::If { cond, ref then, ref otherwise } => {
                let cond = copier.get(cond);
                copier.builder.open_if(cond);
                self.block(then);
                self.copier().builder.open_else();
                self.block(otherwise);
                self.copier().builder.close();
            }
            Stmt::Loop(ref body) => {
                copier.loops.push(copier.builder.open_loop());
                self.block(body);
                self.copier().loops.pop();
                self.copier().builder.close();
            }
            Stmt::Break => copier.builder.exit(*copier.loops.last().expect("a loop is open")),
            Stmt::Check { failed, site, details } => {
                let (failed, details) = (copier.get(failed), details.map(|x| copier.get(x)));
                copier.builder.check(failed, site, &details);
            }
        }
    }
}

impl<'a> Rewrite<'a> for Copier<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        self
    }
}

/// `function` with each value replaced for which `replace` gives another.
pub(super) fn replacing(
    function: &Function,
    replace: impl FnMut(&mut Copier, Value) -> Option<Value>,
) -> Function {
    struct Replacing<'a, F>(Copier<'a>, F);

    impl<'a, F: FnMut(&mut Copier, Value) -> Option<Value>> Rewrite<'a> for Replacing<'a, F> {
        fn copier(&mut self) -> &mut Copier<'a> {
            &mut self.0
        }

        fn value(&mut self, value: Value) -> Value {
            self.1(&mut self.0, value).unwrap_or_else(|| self.0.same(value))
        }
    }

    let mut rewrite = Replacing(Copier::new(function), replace);
    rewrite.block(&function.body);
    rewrite.0.finish()
}
