//! Builds a function, and turns jumps out of any construct into the IR's structured form.
//!
//! An exit that leaves just one loop is a `Break`. Any other sets its target's flag. The code that
//! follows then runs under `if !flag`, or is skipped by breaking from each loop on the way.

use std::collections::HashMap;

use super::facts::{Content, Contents};
use super::{Binary, Function, Op, Stmt, Ty, Unary, Value, Var, VarType, fold};
use crate::error::fault::DETAILS;

/// An open loop or scope that [`Builder::exit`] can leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

/// Statements, and what they leave in variables.
type Block = (Vec<Stmt>, Contents);

enum Kind {
    Then(Value),
    Else(Value, Vec<Stmt>, Contents),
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
    contents: Contents,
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
        if pure && let Some(&value) = self.frames.iter().rev().find_map(|f| f.known.get(&(ty, op)))
        {
            return value;
        }
        let value = self.define(ty, op, range);
        if pure {
            self.remember(ty, op, value);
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
        let VarType { ty, len } = self.function.vars[var.0 as usize];
        if len > 1 {
            return self.emit(ty, Op::Load(var, index));
        }
        let value = match self.content(var) {
            Content::Exactly(value) => return value,
            Content::Within((least, greatest)) if least == greatest && !ty.is_float() => {
                return self.constant(ty, least as u64);
            }
            Content::Within(range) => self.define(ty, Op::Load(var, index), range),
        };
        self.push(Stmt::Let(value));
        self.top().contents.insert(var, Content::Exactly(value));
        value
    }

    /// Writes `var[index]`.
    pub fn store(&mut self, var: Var, index: Value, value: Value) {
        self.push(Stmt::Store { var, index, value });
        if self.function.vars[var.0 as usize].len == 1 {
            self.top().contents.insert(var, Content::Exactly(value));
        }
    }

    /// What a variable of one item holds. Around a loop, it may be anything.
    pub(super) fn content(&self, var: Var) -> Content {
        let start = self.loop_within(Label(0)).unwrap_or(0);
        let known = self.frames[start..].iter().rev().find_map(|frame| frame.contents.get(&var));
        known.copied().unwrap_or_else(|| self.anything(var))
    }

    fn anything(&self, var: Var) -> Content {
        Content::Within(self.function.vars[var.0 as usize].ty.range())
    }

    /// Makes `value` the result of `op` in the rest of the innermost block.
    pub(super) fn remember(&mut self, ty: Ty, op: Op, value: Value) {
        self.top().known.insert((ty, op), value);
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

    /// Faults at `site` if `failed` is true. The details that are not `given` are zeros.
    pub fn check(&mut self, failed: Value, site: u32, given: &[Value]) {
        if self.as_const(failed) != Some(0) {
            let mut details = [self.constant(Ty::U64, 0); DETAILS];
            details[..given.len()].copy_from_slice(given);
            self.push(Stmt::Check { failed, site, details });
        }
    }

    /// Opens the block that runs if `cond` is true.
    pub fn open_if(&mut self, cond: Value) {
        self.open(Kind::Then(cond));
        self.assume(cond, true);
    }

    /// Switches to the other block of the innermost `if`.
    pub fn open_else(&mut self) {
        self.close_guards();
        let frame = self.top();
        let Kind::Then(cond) = frame.kind else { panic!("`else` without `if`") };
        let (block, contents) =
            (std::mem::take(&mut frame.block), std::mem::take(&mut frame.contents));
        frame.kind = Kind::Else(cond, block, contents);
        frame.known.clear();
        self.assume(cond, false);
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
        let own = (frame.block, frame.contents);
        match frame.kind {
            Kind::Then(cond) | Kind::Guard(cond) => self.push_if(cond, own, Block::default()),
            Kind::Else(cond, block, contents) => self.push_if(cond, (block, contents), own),
            Kind::Loop => {
                let unknown = Vec::from_iter(own.1.keys().map(|&var| (var, self.anything(var))));
                self.top().contents.extend(unknown);
                self.push(Stmt::Loop(own.0));
            }
            Kind::Scope => {
                self.inline(own);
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

    /// Drops the open construct `label`, and all that is in it.
    pub fn abandon(&mut self, label: Label) {
        self.frames.truncate(label.0);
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
        let (block, known, contents, passing) = Default::default();
        self.frames.push(Frame { kind, block, known, contents, flag: None, passing });
        Label(self.frames.len() - 1)
    }

    /// Appends a statement, unless the block has already broken.
    fn push(&mut self, stmt: Stmt) {
        let block = &mut self.top().block;
        if block.last() != Some(&Stmt::Break) {
            block.push(stmt);
        }
    }

    fn inline(&mut self, (block, contents): Block) {
        block.into_iter().for_each(|stmt| self.push(stmt));
        self.top().contents.extend(contents);
    }

    fn push_if(&mut self, cond: Value, then: Block, otherwise: Block) {
        if let Some(bits) = self.as_const(cond) {
            return self.inline(if bits == 0 { otherwise } else { then });
        }
        let contents = self.either(&then.1, &otherwise.1);
        self.top().contents.extend(contents);
        let (mut then, otherwise) = (then.0, otherwise.0);
        // A branch that starts with a panic needs only its check.
        if let Some(&Stmt::Check { failed, site, details }) = then.first()
            && details.iter().chain([&failed]).all(|&value| self.as_const(value).is_some())
        {
            self.push(Stmt::Check { failed: cond, site, details });
            then.remove(0);
        }
        if !then.is_empty() || !otherwise.is_empty() {
            self.push(Stmt::If { cond, then, otherwise });
        }
    }

    /// The innermost loop, if it is `target` or lies within it.
    fn loop_within(&self, target: Label) -> Option<usize> {
        (target.0..self.frames.len()).rev().find(|&at| matches!(self.frames[at].kind, Kind::Loop))
    }

    /// Takes one step towards `target` if `cond` is true.
    fn leave_if(&mut self, cond: Value, target: Label) {
        let through = if let Some(innermost) = self.loop_within(target) {
            self.push_if(cond, (vec![Stmt::Break], Contents::new()), Block::default());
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
            self.push_if(cond, (guard.block, guard.contents), Block::default());
        }
    }
}
