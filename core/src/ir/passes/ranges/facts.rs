//! What a condition says about the values that it compares, and about those that they come from.

use super::REACH;
use super::interval::{both, kept};
use super::walk::Walk;
use crate::ir::fold::{Range, fits};
use crate::ir::{Binary, Op, Unary, Value};

/// What the walk has learnt within a block.
pub(super) enum Fact {
    /// A value's range was this before it was narrowed.
    Narrowed(Value, Range),
    /// The second value exceeds the first by this much at least.
    Ordered(Value, Value, i128),
}

impl Walk<'_> {
    /// By how much `high` is known to exceed `low`, if it is not below it.
    pub(super) fn excess(&self, low: Value, high: Value) -> Option<i128> {
        // Older facts seldom matter, and a long function has many.
        let excesses = self.facts.iter().rev().take(64).filter_map(|fact| match *fact {
            Fact::Ordered(a, b, by) if (a, b) == (low, high) => Some(by),
            _ => None,
        });
        excesses.max().or_else(|| {
            let Op::Binary(Binary::Sub, whole, by) = self.function.op(high) else { return None };
            (self.function.op(by) == Op::Const(1) && self.excess(low, whole)? == 1).then_some(0)
        })
    }

    /// Notes that `cond` has the value `holds` in the rest of the block.
    pub(super) fn assume(&mut self, cond: Value, holds: bool) {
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
