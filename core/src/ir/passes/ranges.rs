//! The range of each integer in a function, given those of the positions and the parameters.
//!
//! A condition or a check narrows the ranges behind it. So they hold up to a row's first fault, after
//! which no value matters.
//!
//! A 64-bit range may reach beyond its type, and then stands for the same numbers wrapped. That keeps
//! `i - 1` small where `i` may be 0.

use crate::ir::fold::{Range, binary_range, fits};
use crate::ir::{Axis, Binary, Function, Op, Stmt, Ty, Unary, Value};

/// Lengths and positions up to this are *small*: the sum of three of them fits 32 bits.
pub(super) const SMALL: i128 = 1 << 30;

/// How often a function is walked to find the variables that stay small in its loops.
const MAX_WALKS: usize = 6;
/// How many operations back a range is computed again from narrowed operands, or narrows them.
const REACH: u32 = 3;

/// What is known of a call.
pub(super) struct Bounds<'a> {
    /// The range of `Op::Row`.
    pub(super) positions: Range,
    /// The range of a parameter, by its first word.
    pub(super) param: &'a dyn Fn(u32, Ty) -> Range,
}

/// The ranges in a function. Those of floats mean nothing.
pub(super) struct Ranges {
    /// Of each value where it is computed.
    pub(super) values: Vec<Range>,
    /// Of the first two operands of each value, there.
    pub(super) operands: Vec<[Range; 2]>,
    /// Of all that each variable ever holds.
    pub(super) vars: Vec<Range>,
    /// Whether some check can fail.
    pub(super) may_fault: bool,
}

impl Ranges {
    pub(super) fn of(function: &Function, bounds: &Bounds) -> Ranges {
        let mut in_loop = vec![false; function.vars.len()];
        mark_stores(&function.body, false, &mut in_loop);
        let anything = |var: usize| function.vars[var].ty.range();
        // Guess that the 64-bit variables of loops stay small, and give that up where a walk shows
        // otherwise. A walk that confirms its own guesses is right.
        let guess = |var: usize| match function.vars[var] {
            held if held.len > 1 => Some(anything(var)),
            held if held.ty.is_wide_int() => in_loop[var].then_some((0, SMALL)),
            _ => in_loop[var].then(|| anything(var)),
        };
        let mut assumed: Vec<_> = (0..in_loop.len()).map(guess).collect();
        for walks in 1.. {
            let (found, mut confirmed) = (Walk::over(function, bounds, &assumed), true);
            for (var, assumed) in assumed.iter_mut().enumerate() {
                let Some(range) = assumed.as_mut().filter(|range| **range != anything(var)) else {
                    continue;
                };
                if walks == MAX_WALKS || union(*range, found.vars[var]) != *range {
                    (*range, confirmed) = (anything(var), false);
                }
            }
            if confirmed && !in_loop.contains(&true) {
                return found;
            } else if confirmed {
                let closer =
                    assumed.iter().zip(found.vars).map(|(was, found)| was.and(Some(found)));
                assumed = closer.collect();
                break;
            }
        }
        let mut found = Walk::over(function, bounds, &assumed);
        found
            .vars
            .iter_mut()
            .zip(assumed)
            .for_each(|(var, assumed)| *var = assumed.unwrap_or(*var));
        found
    }
}

fn mark_stores(block: &[Stmt], in_loop: bool, marks: &mut [bool]) {
    for stmt in block {
        match stmt {
            Stmt::Store { var, .. } => marks[var.0 as usize] |= in_loop,
            Stmt::If { then, otherwise, .. } => {
                mark_stores(then, in_loop, marks);
                mark_stores(otherwise, in_loop, marks);
            }
            Stmt::Loop(body) => mark_stores(body, true, marks),
            _ => {}
        }
    }
}

/// The range that holds both.
pub(super) fn union(a: Range, b: Range) -> Range {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The range of the numbers themselves, after wrapping to `ty`.
fn wrapped(range: Range, ty: Ty) -> Range {
    let moved = |by: i128| (range.0.saturating_add(by), range.1.saturating_add(by));
    let modulus = i128::from(ty.mask()) + 1;
    [0, modulus, -modulus]
        .map(moved)
        .into_iter()
        .find(|&range| fits(range, ty))
        .unwrap_or(ty.range())
}

/// `range` as it is kept for a value of type `ty`: a 64-bit one as near to zero as it can be.
fn kept(range: Range, ty: Ty) -> Range {
    let (own, signed) = (wrapped(range, ty), wrapped(range, Ty::I64));
    let is_nearer = ty == Ty::U64 && signed != Ty::I64.range() && signed.0 < 0;
    if is_nearer { signed } else { own }
}

/// What the walk has learnt within a block.
enum Fact {
    /// A value's range was this before it was narrowed.
    Narrowed(Value, Range),
    /// The second value exceeds the first by this much at least.
    Ordered(Value, Value, i128),
}

struct Walk<'a> {
    function: &'a Function,
    bounds: &'a Bounds<'a>,
    /// For each variable that a loop sets, what it is taken to hold.
    assumed: &'a [Option<Range>],
    found: Ranges,
    /// The range of each value at this point.
    current: Vec<Range>,
    facts: Vec<Fact>,
}

impl Walk<'_> {
    fn over(function: &Function, bounds: &Bounds, assumed: &[Option<Range>]) -> Ranges {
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
    fn number(&self, value: Value, reach: u32) -> Range {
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

    /// By how much `high` is known to exceed `low`, if it is not below it.
    fn excess(&self, low: Value, high: Value) -> Option<i128> {
        // Older facts seldom matter, and a long function has many.
        let excesses = self.facts.iter().rev().take(64).filter_map(|fact| match *fact {
            Fact::Ordered(a, b, by) if (a, b) == (low, high) => Some(by),
            _ => None,
        });
        excesses.max()
    }

    fn assume(&mut self, cond: Value, holds: bool) {
        if self.current[cond.0 as usize] == (holds.into(), holds.into()) {
            return;
        }
        self.narrow(cond, (holds.into(), holds.into()), 0);
        match (self.function.op(cond), holds) {
            (Op::Unary(Unary::Not, inner), _) => self.assume(inner, !holds),
            (Op::Binary(Binary::And, a, b), true) | (Op::Binary(Binary::Or, a, b), false) => {
                self.assume(a, holds);
                self.assume(b, holds);
            }
            (Op::Binary(_, a, _), _) if !self.function.ty(a).is_int() => {}
            (Op::Binary(Binary::Lt, a, b), true) | (Op::Binary(Binary::Le, b, a), false) => {
                self.order(a, b, 1);
            }
            (Op::Binary(Binary::Le, a, b), true) | (Op::Binary(Binary::Lt, b, a), false) => {
                self.order(a, b, 0);
            }
            (Op::Binary(Binary::Eq, a, b), true) | (Op::Binary(Binary::Ne, a, b), false) => {
                self.order(a, b, 0);
                self.order(b, a, 0);
            }
            (Op::Binary(Binary::Ne, a, b), true) | (Op::Binary(Binary::Eq, a, b), false) => {
                let (x, y) = (self.number(a, REACH), self.number(b, REACH));
                match () {
                    () if x.1 <= y.0 => self.order(a, b, 1),
                    () if y.1 <= x.0 => self.order(b, a, 1),
                    () => {}
                }
            }
            _ => {}
        }
    }

    /// Notes that `high` exceeds `low` by `by` at least.
    fn order(&mut self, low: Value, high: Value, by: i128) {
        let (x, y) = (self.number(low, REACH), self.number(high, REACH));
        self.narrow(low, (x.0, y.1 - by), REACH);
        self.narrow(high, (x.0 + by, y.1), REACH);
        self.facts.push(Fact::Ordered(low, high, by));
    }

    /// Notes that `value` lies in `range`, and what follows for the value that it comes from.
    fn narrow(&mut self, value: Value, range: Range, reach: u32) {
        let (ty, op) = self.function.values[value.0 as usize];
        let (before, known) = (self.current[value.0 as usize], self.number(value, reach));
        let (least, most) = (known.0.max(range.0), known.1.min(range.1));
        // No row gets to where a range is empty, so any will do there.
        if least > most || matches!(op, Op::Const(_)) {
            return;
        }
        self.facts.push(Fact::Narrowed(value, before));
        self.current[value.0 as usize] = both(before, kept((least, most), ty), ty);
        let Some(source) = op.operands().next().filter(|&a| self.function.ty(a).is_int()) else {
            return;
        };
        if reach == 0 || !ty.is_int() {
            return;
        }
        let x = self.number(source, REACH);
        let implied = match op {
            Op::Cast(_) if fits(x, ty) => (least, most),
            Op::Binary(op, _, other) => match (op, self.number(other, REACH)) {
                (Binary::Add, y) if fits((x.0 + y.0, x.1 + y.1), ty) => (least - y.1, most - y.0),
                (Binary::Sub, y) if fits((x.0 - y.1, x.1 - y.0), ty) => (least + y.0, most + y.1),
                (Binary::Div, y) if x.0 >= 0 && y.0 > 0 => {
                    (least.saturating_mul(y.0), (most + 1).saturating_mul(y.1) - 1)
                }
                (Binary::Rem, y) if x.0 >= 0 && y.0 > 0 => (least, x.1),
                _ => return,
            },
            _ => return,
        };
        self.narrow(source, implied, reach - 1);
    }
}

/// A range for a value that lies in both of these.
fn both(a: Range, b: Range, ty: Ty) -> Range {
    let common = (a.0.max(b.0), a.1.min(b.1));
    let are_alike = [ty, Ty::I64].iter().any(|&ty| fits(a, ty) && fits(b, ty));
    match () {
        () if are_alike && common.0 <= common.1 => common,
        () if a.1 - a.0 <= b.1 - b.0 => a,
        () => b,
    }
}
