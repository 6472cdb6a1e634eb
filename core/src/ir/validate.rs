//! Checks a program against the IR's rules.

use super::{Function, Op, Program, Stmt, Ty, Value, Var};

/// Checks types, handles and the visibility of values. The error describes the first broken rule.
pub fn validate(program: &Program) -> Result<(), String> {
    for (at, function) in program.all_functions().enumerate() {
        let visible = function.values.iter().map(|(_, op)| matches!(op, Op::Const(_))).collect();
        let mut checker = Checker { program, function, visible, is_row: at == 0 };
        checker.function().map_err(|rule| format!("function {at}: {rule}"))?;
    }
    let outputs = program.outputs.iter().flat_map(|layout| &layout.leaves).map(|leaf| leaf.1);
    let results = program.row.results.iter().map(|&value| program.row.ty(value));
    require(outputs.eq(results), || "the row's results are not the outputs' leaves".into())
}

fn require(holds: bool, rule: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule()) }
}

struct Checker<'a> {
    program: &'a Program,
    function: &'a Function,
    visible: Vec<bool>,
    is_row: bool,
}

impl Checker<'_> {
    fn function(&mut self) -> Result<(), String> {
        let function = self.function;
        self.statements(&function.body, false)?;
        function.results.iter().try_for_each(|&value| self.used(value).map(drop))?;
        function.keep.iter().try_for_each(|&keep| self.expect(keep, Ty::Bool))?;
        for update in &function.updates {
            let column = self.program.columns.get(update.column as usize);
            let leaves = column
                .filter(|column| {
                    column.updated && column.layout.leaves.len() == update.leaves.len()
                })
                .map(|column| &column.layout.leaves)
                .ok_or_else(|| format!("the update of column {} does not fit it", update.column))?;
            update.leaves.iter().zip(leaves).try_for_each(|(&v, leaf)| self.expect(v, leaf.1))?;
        }
        Ok(())
    }

    fn used(&self, value: Value) -> Result<Ty, String> {
        let visible = self.visible.get(value.0 as usize) == Some(&true);
        require(visible, || format!("{value} is used where it is not visible"))?;
        Ok(self.function.ty(value))
    }

    fn expect(&self, value: Value, ty: Ty) -> Result<(), String> {
        require(self.used(value)? == ty, || format!("{value} should be a {ty}"))
    }

    fn item(&self, var: Var, index: Value) -> Result<Ty, String> {
        self.expect(index, Ty::U32)?;
        let declared = self.function.vars.get(var.0 as usize).filter(|var| var.len > 0);
        declared.map(|var| var.ty).ok_or_else(|| format!("{var} is not declared"))
    }

    fn block(&mut self, block: &[Stmt], in_loop: bool) -> Result<(), String> {
        self.statements(block, in_loop)?;
        for stmt in block {
            if let Stmt::Let(value) = stmt {
                self.visible[value.0 as usize] = false;
            }
        }
        Ok(())
    }

    fn statements(&mut self, block: &[Stmt], in_loop: bool) -> Result<(), String> {
        for (at, stmt) in block.iter().enumerate() {
            match *stmt {
                Stmt::Let(value) => {
                    let fresh = self.visible.get(value.0 as usize) == Some(&false);
                    require(fresh, || format!("{value} is defined twice, or does not exist"))?;
                    let typed = self.is_typed(self.function.ty(value), self.function.op(value))?;
                    require(typed, || format!("{value} has the wrong type or handle"))?;
                    self.visible[value.0 as usize] = true;
                }
                Stmt::Store { var, index, value } => self.expect(value, self.item(var, index)?)?,
                Stmt::If { cond, ref then, ref otherwise } => {
                    self.expect(cond, Ty::Bool)?;
                    self.block(then, in_loop)?;
                    self.block(otherwise, in_loop)?;
                }
                Stmt::Loop(ref body) => self.block(body, true)?,
                Stmt::Break => require(in_loop && at + 1 == block.len(), || {
                    "a break is outside a loop, or not last".into()
                })?,
                Stmt::Check { failed, site, details } => {
                    self.expect(failed, Ty::Bool)?;
                    details.iter().try_for_each(|&detail| self.expect(detail, Ty::U64))?;
                    let known = (site as usize) < self.program.sites.len();
                    require(known, || format!("site {site} does not exist"))?;
                }
            }
        }
        Ok(())
    }

    fn is_typed(&self, ty: Ty, op: Op) -> Result<bool, String> {
        let types = op.operands().map(|value| self.used(value)).collect::<Result<Vec<_>, _>>()?;
        let program = self.program;
        Ok(match op {
            Op::Const(_) => false,
            Op::Input(at) => self.function.inputs.get(at as usize) == Some(&ty),
            Op::Row => self.is_row && ty == Ty::U64,
            Op::Cell { width, .. } => self.is_row && ty == Ty::I32 && width < program.param_words,
            Op::Read { column, leaf } => {
                let column = program.columns.get(column as usize);
                let leaf = column.and_then(|column| column.layout.leaves.get(leaf as usize));
                self.is_row && leaf.is_some_and(|leaf| leaf.1 == ty)
            }
            Op::Item { column, .. } => {
                self.is_row && (column as usize) < program.columns.len() && types[0] == Ty::U32
            }
            Op::Param(word) => word + ty.bytes().div_ceil(4) <= program.param_words,
            Op::Fetch { table, scale, skip, align, .. } => {
                (table as usize) < program.tables.len()
                    && align.is_power_of_two()
                    && (skip < scale && scale <= align)
                    && matches!(types[0], Ty::U32 | Ty::U64)
            }
            Op::Load(var, index) => self.item(var, index)? == ty,
            Op::Unary(op, _) => op.result(types[0]) == Some(ty),
            Op::Binary(op, ..) => op.result(types[0], types[1]) == Some(ty),
            Op::MulAdd(..) => ty.is_float() && types == [ty; 3],
            Op::Select(..) => types == [Ty::Bool, ty, ty],
            Op::Cast(_) => ty != Ty::Bool,
            Op::Bitcast(_) => ty.bytes() == types[0].bytes() && ![ty, types[0]].contains(&Ty::Bool),
            Op::Converted(..) => {
                types == [Ty::U16, Ty::F32] && ty == Ty::F32
                    || types == [Ty::F32, Ty::U16] && ty == Ty::U16
            }
            Op::Approx(..) => program.fast_math && ty == Ty::F32 && types == [ty; 2],
        })
    }
}
