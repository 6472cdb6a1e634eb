//! One walk through a function, which computes each range from those of its operands.

use super::facts::Fact;
use super::interval::{both, kept, union, wrapped};
use super::{Bounds, REACH, Ranges};
use crate::ir::fold::{Range, binary_range};
use crate::ir::{Axis, Binary, Function, Op, Stmt, Ty, Unary, Value};

pub(super) struct Walk<'a> {
    pub(super) function: &'a Function,
    bounds: &'a Bounds<'a>,
    /// For each variable that a loop sets, what it is taken to hold.
    assumed: &'a [Option<Range>],
    found: Ranges,
    /// The range of each value at this point.
    pub(super) current: Vec<Range>,
    pub(super) facts: Vec<Fact>,
}

impl Walk<'_> {
    pub(super) fn over(function: &Function, bounds: &Bounds, assumed: &[Option<Range>]) -> Ranges {
        let start = |&(ty, op): &(Ty, Op)| match op {
            Op::Const(bits) => kept((ty.number(bits), ty.number(bits)), ty),
            _ => ty.range(),
        };
        let current: Vec<_> = function.values.iter().map(start).collect();
        let vars =
            function.vars.iter().map(|var| if var.len > 1 { var.ty.range() } else { (0, 0) });
        let found = Ranges {
            values: current.clone(),
            operands: vec![[Ty::U64.range(); 2]; current.len()],
            vars: vars.collect(),
            may_fault: false,
        };
        let mut walk = Walk { function, bounds, assumed, found, current, facts: Vec::new() };
        walk.block(&function.body, None);
        walk.found
    }

    /// Walks a block that runs where a condition has this value.
    fn block(&mut self, block: &[Stmt], condition: Option<(Value, bool)>) {
        let known = self.facts.len();
        if condition.is_none_or(|(cond, holds)| self.may_be(cond, holds)) {
            condition.into_iter().for_each(|(cond, holds)| self.assume(cond, holds));
            block.iter().for_each(|stmt| self.statement(stmt));
        }
        for fact in self.facts.drain(known..).rev() {
            if let Fact::Narrowed(value, before) = fact {
                self.current[value.0 as usize] = before;
            }
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match *stmt {
            Stmt::Let(value) => {
                let at = value.0 as usize;
                for (place, operand) in (0..2).zip(self.function.op(value).operands()) {
                    self.found.operands[at][place] = self.get(operand, REACH);
                }
                self.current[at] = self.compute(value, REACH);
                self.found.values[at] = self.current[at];
            }
            Stmt::Store { var, value, .. } => {
                let held = union(self.found.vars[var.0 as usize], self.get(value, REACH));
                self.found.vars[var.0 as usize] = kept(held, self.function.ty(value));
            }
            Stmt::If { cond, ref then, ref otherwise } => {
                self.block(then, Some((cond, true)));
                self.block(otherwise, Some((cond, false)));
                match [then, otherwise].map(|arm| arm.last() == Some(&Stmt::Break)) {
                    [true, false] => self.assume(cond, false),
                    [false, true] => self.assume(cond, true),
                    _ => {}
                }
            }
            Stmt::Loop(ref body) => self.block(body, None),
            Stmt::Break => {}
            Stmt::Check { failed, .. } => {
                self.found.may_fault |= self.may_be(failed, true);
                self.assume(failed, false);
            }
        }
    }

    fn may_be(&self, cond: Value, holds: bool) -> bool {
        let never = i128::from(!holds);
        self.get(cond, REACH) != (never, never)
    }

    /// The range of `value` here, where its operands may have been narrowed since it was computed.
    fn get(&self, value: Value, reach: u32) -> Range {
        let known = self.current[value.0 as usize];
        let is_pure = matches!(self.function.op(value), Op::Binary(..) | Op::Cast(_));
        if reach == 0 || !is_pure || known.0 == known.1 {
            return known;
        }
        both(known, self.compute(value, reach - 1), self.function.ty(value))
    }

    /// [`Walk::get`], within the value's type.
    pub(super) fn number(&self, value: Value, reach: u32) -> Range {
        wrapped(self.get(value, reach), self.function.ty(value))
    }

    fn compute(&self, value: Value, reach: u32) -> Range {
        let (ty, op) = self.function.values[value.0 as usize];
        let of_floats = || op.operands().any(|operand| self.function.ty(operand).is_float());
        let found = match op {
            _ if ty.is_float() || of_floats() => None,
            Op::Row => Some(self.bounds.positions),
            Op::Param(word) => Some((self.bounds.param)(word, ty)),
            Op::Cell { axis, width } => {
                let (narrowest, widest) = (self.bounds.param)(width, Ty::U32);
                let last = match axis {
                    Axis::X => widest - 1,
                    Axis::Y => self.bounds.positions.1 / narrowest.max(1),
                };
                Some((0, last.clamp(0, i128::from(i32::MAX) - 1)))
            }
            Op::Load(var, _) => {
                Some(self.assumed[var.0 as usize].unwrap_or(self.found.vars[var.0 as usize]))
            }
            Op::Cast(a) => Some(self.get(a, reach)),
            Op::Select(_, a, b) => Some(union(self.get(a, reach), self.get(b, reach))),
            Op::Unary(Unary::Neg, a) => Some(self.get(a, reach)).map(|a| (-a.1, -a.0)),
            Op::Unary(Unary::Not, a) if ty == Ty::Bool => {
                Some(self.get(a, reach)).map(|a| (1 - a.1, 1 - a.0))
            }
            Op::Unary(Unary::CountOnes | Unary::LeadingZeros | Unary::TrailingZeros, a) => {
                Some((0, self.function.ty(a).bits().into()))
            }
            Op::Binary(op, a, b) => self.binary(op, [a, b], reach),
            _ => None,
        };
        found.map_or(ty.range(), |found| kept(found, ty))
    }

    fn binary(&self, op: Binary, [a, b]: [Value; 2], reach: u32) -> Option<Range> {
        let (ty, x, y) = (self.function.ty(a), self.get(a, reach), self.get(b, reach));
        let numbers =
            [(x, a), (y, b)].map(|(range, value)| wrapped(range, self.function.ty(value)));
        match op {
            Binary::Add if let Some(between) = self.between(a, b, reach) => Some(between),
            Binary::Sub if let Some(least) = self.excess(b, a) => {
                Some((least, (numbers[0].1 - numbers[1].0).max(least)))
            }
            Binary::Add | Binary::Sub | Binary::Mul => binary_range(op, ty, x, y),
            Binary::Lt if self.excess(b, a).is_some() || self.is_sum_of(a, b, reach) => {
                Some((0, 0))
            }
            Binary::Le if self.excess(b, a) == Some(1) => Some((0, 0)),
            _ => binary_range(op, ty, numbers[0], numbers[1]),
        }
    }

    /// The range of `a + b`, if that is the middle of two numbers, as in a binary search.
    fn between(&self, a: Value, b: Value, reach: u32) -> Option<Range> {
        let op = |value| self.function.op(value);
        let halved = |value| match op(value) {
            Op::Binary(Binary::Shr, whole, by) if op(by) == Op::Const(1) => Some(op(whole)),
            Op::Binary(Binary::Div, whole, by) if op(by) == Op::Const(2) => Some(op(whole)),
            _ => None,
        };
        let (low, high) = match (halved(a), op(b), halved(b)) {
            (Some(Op::Binary(Binary::Xor, low, high)), common, _)
                if common == Op::Binary(Binary::And, low, high) =>
            {
                (low, high)
            }
            (.., Some(Op::Binary(Binary::Sub, high, low))) if low == a => {
                self.excess(low, high).map(|_| (low, high))?
            }
            _ => return None,
        };
        let (x, y) = (self.number(low, reach), self.number(high, reach));
        (x.0 >= 0 && y.0 >= 0).then_some(((x.0 + y.0) / 2, (x.1 + y.1) / 2))
    }

    /// Whether `sum` is `term` plus something, and cannot have wrapped or fallen.
    fn is_sum_of(&self, sum: Value, term: Value, reach: u32) -> bool {
        let Op::Binary(Binary::Add, a, b) = self.function.op(sum) else { return false };
        let (x, y) = (self.number(a, reach), self.number(b, reach));
        a == term && y.0 >= 0 && x.1 + y.1 <= self.function.ty(sum).range().1
    }
}
