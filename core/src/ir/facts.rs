//! What the builder knows inside a block: the values of conditions, and what variables hold.
//!
//! With these, constants and ranges pass through variables, and a test removes the check it guards.

use std::collections::HashMap;

use super::fold::Range;
use super::{Binary, Builder, Op, Ty, Unary, Value, Var};

/// What a variable of one item holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    /// A value that is visible.
    Exactly(Value),
    /// Some number in this range.
    Within(Range),
}

/// The variables that a block has written or read so far.
pub(super) type Contents = HashMap<Var, Content>;

impl Builder {
    /// Notes that `cond` has the value `holds` in the rest of the innermost block.
    pub fn assume(&mut self, cond: Value, holds: bool) {
        let opposite = match self.op(cond) {
            Op::Unary(Unary::Not, inner) => return self.assume(inner, !holds),
            Op::Binary(op @ (Binary::And | Binary::Or), a, b) if holds == (op == Binary::And) => {
                self.assume(a, holds);
                return self.assume(b, holds);
            }
            Op::Binary(_, a, _) if self.ty(a).is_float() => return,
            Op::Binary(Binary::Lt, a, b) => Op::Binary(Binary::Le, b, a),
            Op::Binary(Binary::Le, a, b) => Op::Binary(Binary::Lt, b, a),
            Op::Binary(Binary::Eq, a, b) => Op::Binary(Binary::Ne, a, b),
            Op::Binary(Binary::Ne, a, b) => Op::Binary(Binary::Eq, a, b),
            _ => return,
        };
        let mut facts = vec![(self.op(cond), holds), (opposite, !holds)];
        if let Op::Binary(Binary::Lt, a, b) = if holds { self.op(cond) } else { opposite } {
            facts.extend([(a, b), (b, a)].map(|(a, b)| (Op::Binary(Binary::Eq, a, b), false)));
        }
        for (op, holds) in facts {
            let value = self.constant(Ty::Bool, holds.into());
            self.remember(Ty::Bool, op, value);
        }
    }

    /// What the variables hold after one of two blocks, given what each did to them.
    pub(super) fn either(&self, first: &Contents, second: &Contents) -> Contents {
        let merged = first.keys().chain(second.keys()).map(|&var| {
            let before = self.content(var);
            let [a, b] = [first, second].map(|block| block.get(&var).copied().unwrap_or(before));
            let is_visible = |value| self.as_const(value).is_some() || a == before;
            if a == b && matches!(a, Content::Exactly(value) if is_visible(value)) {
                return (var, a);
            }
            let [a, b] = [a, b].map(|content| match content {
                Content::Exactly(value) => self.range(value),
                Content::Within(range) => range,
            });
            (var, Content::Within((a.0.min(b.0), a.1.max(b.1))))
        });
        merged.collect()
    }
}
