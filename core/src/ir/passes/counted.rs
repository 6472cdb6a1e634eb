//! Finds the loops that count up to a bound, as those over ranges and slices do. A backend may run
//! several of their rounds without a test between them.

use std::collections::HashSet;

use crate::ir::{Binary, Function, Op, Stmt, Value, Var};

/// An innermost loop whose only exit is that an unsigned counter has reached `last`. Any other round
/// adds 1 to the counter.
pub struct Counted<'a> {
    /// The variable that counts.
    pub counter: Var,
    /// It does not change during the loop. It is a constant, or computed before the loop, or a cast
    /// of such a value.
    pub last: Value,
    /// The statements before and after the exit.
    pub round: [&'a [Stmt]; 2],
}

impl<'a> Counted<'a> {
    /// The loop of `function` that has this `body`, if it is counted.
    pub fn of(function: &Function, body: &'a [Stmt]) -> Option<Counted<'a>> {
        let [before @ .., exit, Stmt::Let(next), Stmt::Store { var, value, .. }] = body else {
            return None;
        };
        let Stmt::If { cond, then, otherwise } = exit else { return None };
        let Op::Binary(Binary::Le, last, at) = function.op(*cond) else { return None };
        let steps = match function.op(*next) {
            Op::Binary(Binary::Add, from, by) => from == at && function.op(by) == Op::Const(1),
            _ => false,
        };
        let counts = matches!(function.op(at), Op::Load(counter, _) if counter == *var)
            && before.contains(&Stmt::Let(at))
            && function.vars[var.0 as usize].len == 1
            && !function.ty(at).is_signed();
        let origin = if let Op::Cast(inner) = function.op(last) { inner } else { last };
        let disturbs = Stmt::any(before, &mut |stmt| match *stmt {
            Stmt::Let(value) => value == origin,
            Stmt::Store { var: stored, .. } => stored == *var,
            Stmt::Loop(_) | Stmt::Break => true,
            Stmt::If { .. } | Stmt::Check { .. } => false,
        });
        let only_leaves = then[..] == [Stmt::Break] && otherwise.is_empty();
        (steps && value == next && counts && only_leaves && !disturbs).then(|| Counted {
            counter: *var,
            last,
            round: [before, &body[before.len() + 1..]],
        })
    }

    /// The values that a round computes from its counter, and from no other variable, in order. They
    /// need not wait for the round before.
    pub fn independent(&self, function: &Function) -> Vec<Value> {
        let (mut found, mut waiting) = (Vec::new(), HashSet::new());
        for stmt in self.round[0] {
            let Stmt::Let(value) = *stmt else { continue };
            match function.op(value) {
                Op::Load(var, _) if var != self.counter => _ = waiting.insert(value),
                op if op.operands().any(|operand| waiting.contains(&operand)) => {
                    waiting.insert(value);
                }
                _ => found.push(value),
            }
        }
        found
    }
}
