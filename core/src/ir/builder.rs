//! Builds a function, and turns jumps out of any construct into the IR's structured form.
//!
//! An exit that leaves just one loop is a `Break`. Any other sets its target's flag. The code that
//! follows then runs under `if !flag`, or is skipped by breaking from each loop on the way.

use std::collections::HashMap;

use super::{Binary, Function, Op, Stmt, Ty, Unary, Value, Var, VarType, fold};

/// An open loop or scope that [`Builder::exit`] can leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

enum Kind {
    Then(Value),
    Else(Value, Vec<Stmt>),
    Loop,
    Scope,
    /// The rest of a block, after a construct that may have exited. It closes with its parent.
    Guard(Value),
}

struct Frame {
    kind: Kind,
    block: Vec<Stmt>,
    /// Pure operations computed in this frame, for reuse within it.
    known: HashMap<(Ty, Op), Value>,
    /// Set when this frame is left by an exit that needs a flag.
    flag: Option<Var>,
    /// The targets of the exits that pass through the end of this frame.
    passing: Vec<Label>,
}

/// Appends to a function. It folds constants and reuses equal pure operations.
pub struct Builder {
    function: Function,
    /// For each integer or bool value, the least and greatest number that it can be.
    ranges: Vec<(i128, i128)>,
    constants: HashMap<(Ty, u64), Value>,
    frames: Vec<Frame>,
}

impl Default for Builder {
    fn default() -> Self {
        let mut builder = Builder {
            function: Function::default(),
            ranges: Vec::new(),
            constants: HashMap::new(),
            frames: Vec::new(),
        };
        builder.open(Kind::Scope);
        builder
    }
}

impl Builder {
    /// The type of `value`.
    pub fn ty(&self, value: Value) -> Ty {
        self.function.ty(value)
    }

    /// The operation that computes `value`.
    pub fn op(&self, value: Value) -> Op {
        self.function.op(value)
    }

    /// The least and greatest number that an integer or bool can be.
    pub fn range(&self, value: Value) -> (i128, i128) {
        self.ranges[value.0 as usize]
    }

    /// The bits of `value`, if it is a constant.
    pub fn as_const(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self.op(value) { Some(bits) } else { None }
    }

    /// A constant with the low bits of `bits`.
    pub fn constant(&mut self, ty: Ty, bits: u64) -> Value {
        let bits = bits & ty.mask();
        if let Some(&value) = self.constants.get(&(ty, bits)) {
            return value;
        }
        let value = self.define(ty, Op::Const(bits), (ty.number(bits), ty.number(bits)));
        self.constants.insert((ty, bits), value);
        value
    }

    /// Adds an input to the function.
    pub fn input(&mut self, ty: Ty) -> Value {
        self.function.inputs.push(ty);
        self.emit(ty, Op::Input(self.function.inputs.len() as u32 - 1))
    }

    /// Computes `op`, whose result has type `ty`.
    pub fn emit(&mut self, ty: Ty, op: Op) -> Value {
        if let Some(value) = fold::simplify(self, ty, op) {
            return value;
        }
        let range = fold::range(self, ty, op);
        if !ty.is_float() && range.0 == range.1 {
            return self.constant(ty, range.0 as u64);
        }
        let pure = !matches!(op, Op::Load(..));
        if pure && let Some(&value) = self.frames.iter().find_map(|f| f.known.get(&(ty, op))) {
            return value;
        }
        let value = self.define(ty, op, range);
        if pure {
            self.top().known.insert((ty, op), value);
        }
        self.push(Stmt::Let(value));
        value
    }

    /// Computes an operation on one value.
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        let ty = op.result(self.ty(a)).expect("the operand's type suits the operation");
        self.emit(ty, Op::Unary(op, a))
    }

    /// Computes an operation on two values.
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let ty = op.result(self.ty(a), self.ty(b)).expect("the operands' types suit the operation");
        self.emit(ty, Op::Binary(op, a, b))
    }

    /// Computes an operation on a value and a constant of its type.
    pub fn binary_const(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let ty = if matches!(op, Binary::Shl | Binary::Shr) { Ty::U32 } else { self.ty(a) };
        let b = self.constant(ty, bits);
        self.binary(op, a, b)
    }

    /// Computes `if cond { a } else { b }`.
    pub fn select(&mut self, cond: Value, a: Value, b: Value) -> Value {
        self.emit(self.ty(a), Op::Select(cond, a, b))
    }

    /// Computes `a as ty`.
    pub fn cast(&mut self, a: Value, ty: Ty) -> Value {
        self.emit(ty, Op::Cast(a))
    }

    /// Declares a variable of `len` items.
    pub fn var(&mut self, ty: Ty, len: u32) -> Var {
        self.function.vars.push(VarType { ty, len });
        Var(self.function.vars.len() as u32 - 1)
    }

    /// Reads `var[index]`.
    pub fn load(&mut self, var: Var, index: Value) -> Value {
        self.emit(self.function.vars[var.0 as usize].ty, Op::Load(var, index))
    }

    /// Writes `var[index]`.
    pub fn store(&mut self, var: Var, index: Value, value: Value) {
        self.push(Stmt::Store { var, index, value });
    }

    /// Reads a variable of one item.
    pub fn get(&mut self, var: Var) -> Value {
        let first = self.constant(Ty::U32, 0);
        self.load(var, first)
    }

    /// Writes a variable of one item.
    pub fn set(&mut self, var: Var, value: Value) {
        let first = self.constant(Ty::U32, 0);
        self.store(var, first, value);
    }

    /// Faults at `site` if `failed` is true.
    pub fn check(&mut self, failed: Value, site: u32, details: [Value; 2]) {
        if self.as_const(failed) != Some(0) {
            self.push(Stmt::Check { failed, site, details });
        }
    }

    /// Opens the block that runs if `cond` is true.
    pub fn open_if(&mut self, cond: Value) {
        self.open(Kind::Then(cond));
    }

    /// Switches to the other block of the innermost `if`.
    pub fn open_else(&mut self) {
        self.close_guards();
        let frame = self.top();
        let Kind::Then(cond) = frame.kind else { panic!("`else` without `if`") };
        frame.kind = Kind::Else(cond, std::mem::take(&mut frame.block));
        frame.known.clear();
    }

    /// Opens a block that repeats until it is left.
    pub fn open_loop(&mut self) -> Label {
        self.open(Kind::Loop)
    }

    /// Opens a block that can be left early. If it is, its values must not be used after it.
    pub fn open_scope(&mut self) -> Label {
        self.open(Kind::Scope)
    }

    /// Whether an exit may have skipped part of the innermost scope, `label`.
    pub fn was_exited(&self, label: Label) -> bool {
        self.frames[label.0].flag.is_some() || label.0 + 1 < self.frames.len()
    }

    /// Jumps to the end of the construct `target`.
    pub fn exit(&mut self, target: Label) {
        let yes = self.constant(Ty::Bool, 1);
        if self.loop_within(target) != Some(target.0) {
            let flag = self.frames[target.0].flag.unwrap_or_else(|| self.var(Ty::Bool, 1));
            self.frames[target.0].flag = Some(flag);
            self.set(flag, yes);
        }
        self.leave_if(yes, target);
    }

    /// Closes the innermost `if`, loop or scope.
    pub fn close(&mut self) {
        self.close_guards();
        let frame = self.frames.pop().expect("a construct is open");
        if let Some(flag) = frame.flag {
            let no = self.constant(Ty::Bool, 0);
            self.set(flag, no);
        }
        match frame.kind {
            Kind::Then(cond) | Kind::Guard(cond) => self.push_if(cond, frame.block, Vec::new()),
            Kind::Else(cond, then) => self.push_if(cond, then, frame.block),
            Kind::Loop => self.push(Stmt::Loop(frame.block)),
            Kind::Scope => {
                frame.block.into_iter().for_each(|stmt| self.push(stmt));
                self.top().known.extend(frame.known);
            }
        }
        for target in frame.passing {
            if let Some(flag) = self.frames.get(target.0).and_then(|frame| frame.flag) {
                let left = self.get(flag);
                self.leave_if(left, target);
            }
        }
    }

    /// Ends the function. `results`, `keep` and `updates` are the caller's to fill in.
    pub fn finish(mut self) -> Function {
        assert_eq!(self.frames.len(), 1, "every construct is closed");
        self.function.body = std::mem::take(&mut self.top().block);
        self.function
    }

    fn define(&mut self, ty: Ty, op: Op, range: (i128, i128)) -> Value {
        self.function.values.push((ty, op));
        self.ranges.push(range);
        Value(self.function.values.len() as u32 - 1)
    }

    fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the function's own frame stays open")
    }

    fn open(&mut self, kind: Kind) -> Label {
        let (block, known, passing) = Default::default();
        self.frames.push(Frame { kind, block, known, flag: None, passing });
        Label(self.frames.len() - 1)
    }

    /// Appends a statement, unless the block has already broken.
    fn push(&mut self, stmt: Stmt) {
        let block = &mut self.top().block;
        if block.last() != Some(&Stmt::Break) {
            block.push(stmt);
        }
    }

    fn push_if(&mut self, cond: Value, then: Vec<Stmt>, otherwise: Vec<Stmt>) {
        match self.as_const(cond) {
            Some(0) => otherwise.into_iter().for_each(|stmt| self.push(stmt)),
            Some(_) => then.into_iter().for_each(|stmt| self.push(stmt)),
            None if then.is_empty() && otherwise.is_empty() => {}
            None => self.push(Stmt::If { cond, then, otherwise }),
        }
    }

    /// The innermost loop, if it is `target` or lies within it.
    fn loop_within(&self, target: Label) -> Option<usize> {
        (target.0..self.frames.len()).rev().find(|&at| matches!(self.frames[at].kind, Kind::Loop))
    }

    /// Takes one step towards `target` if `cond` is true.
    fn leave_if(&mut self, cond: Value, target: Label) {
        let through = if let Some(innermost) = self.loop_within(target) {
            self.push_if(cond, vec![Stmt::Break], Vec::new());
            innermost
        } else {
            let stay = self.unary(Unary::Not, cond);
            let owner = self.frames.iter().rposition(|f| !matches!(f.kind, Kind::Guard(_)));
            self.open(Kind::Guard(stay));
            owner.expect("the function's own frame is no guard")
        };
        let passing = &mut self.frames[through].passing;
        if through != target.0 && !passing.contains(&target) {
            passing.push(target);
        }
    }

    fn close_guards(&mut self) {
        while let Kind::Guard(cond) = self.top().kind {
            let guard = self.frames.pop().expect("the guard is open");
            self.push_if(cond, guard.block, Vec::new());
        }
    }
}
