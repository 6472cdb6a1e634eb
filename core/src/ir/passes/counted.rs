//! Finds the loops that count up to a bound, as those over ranges and slices do. A backend may run
//! several of their rounds without a test between them.

use std::collections::HashSet;

use super::depends::Depends;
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
            && function.ty(at).is_int()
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
        self.made_without(function, |_| false)
    }

    /// The independent values that come from none for which `is_barred` holds, in the loop or before it.
    fn made_without(&self, function: &Function, is_barred: impl Fn(Value) -> bool) -> Vec<Value> {
        let mut barred = HashSet::new();
        let mut is_made = |&value: &Value| {
            let op = function.op(value);
            let waits = matches!(op, Op::Load(var, _) if var != self.counter)
                || is_barred(value)
                || op.operands().any(|operand| is_barred(operand) || barred.contains(&operand));
            barred.extend(waits.then_some(value));
            !waits
        };
        self.values().filter(&mut is_made).collect()
    }

    /// What a round computes before its exit, outside any conditional.
    fn values(&self) -> impl Iterator<Item = Value> {
        self.round[0]
            .iter()
            .filter_map(|stmt| if let Stmt::Let(value) = *stmt { Some(value) } else { None })
    }

    /// The reads of tables that are the same for all rows in any one round, and what they need, in order.
    pub fn shared_reads(&self, function: &Function) -> Vec<Value> {
        let (depends, own) = (Depends::of(function), HashSet::<_>::from_iter(self.values()));
        let differs = |value: Value| match function.op(value) {
            Op::Row | Op::Cell { .. } | Op::Input(_) | Op::Read { .. } | Op::Item { .. } => true,
            _ => !own.contains(&value) && !depends[value.0 as usize].is_uniform(),
        };
        let shared = self.made_without(function, differs);
        needed(function, shared, |value| matches!(function.op(value), Op::Fetch { .. }))
    }

    /// What can be known of a round from its counter, before any read.
    pub fn foresight(&self, function: &Function) -> Foresight {
        let own = HashSet::<_>::from_iter(self.values());
        let is_read = |value| matches!(function.op(value), Op::Fetch { .. } | Op::Item { .. });
        let known = self.made_without(function, |value| own.contains(&value) && is_read(value));
        let is_known = |value| known.contains(&value) || !own.contains(&value);
        let (mut failures, mut reads, mut is_whole) = (Vec::new(), Vec::new(), true);
        for stmt in self.round[0] {
            match *stmt {
                Stmt::Check { failed, .. } if is_known(failed) => failures.push(failed),
                Stmt::Let(value) if let Op::Fetch { at, scale, .. } = function.op(value) => {
                    let is_one_unit = u32::from(scale) >= function.ty(value).bytes();
                    reads.extend((is_known(at) && is_one_unit).then_some(value));
                }
                _ => {
                    is_whole &= !Stmt::any(std::slice::from_ref(stmt), &mut |it| {
                        matches!(it, Stmt::Check { .. })
                    })
                }
            }
        }
        let unproved = (!is_whole).then_some(reads);
        let places = unproved.iter().flatten().flat_map(|&read| function.op(read).operands());
        let wanted = Vec::from_iter(places.chain(failures.iter().copied()));
        Foresight {
            values: needed(function, known, |value| wanted.contains(&value)),
            failures,
            unproved,
        }
    }

    /// The constant at which `value` stops the counter, if it is the lesser of the two.
    pub fn ceiling(&self, function: &Function, value: Value) -> Option<u64> {
        let Op::Binary(Binary::Min, at, most) = function.op(value) else { return None };
        match (function.op(at), function.op(most)) {
            (Op::Load(var, _), Op::Const(most))
                if var == self.counter && self.values().any(|own| own == at) =>
            {
                Some(most)
            }
            _ => None,
        }
    }
}

/// How to tell from its counter whether a round will fault, and where it will read.
pub struct Foresight {
    /// What to compute, in order.
    pub values: Vec<Value>,
    /// It faults if one of these is true.
    pub failures: Vec<Value>,
    /// If it has further checks, on which any read may rely: the reads whose places are known.
    pub unproved: Option<Vec<Value>>,
}

/// Those of `values` that are `wanted`, or that go into one that is.
fn needed(
    function: &Function,
    mut values: Vec<Value>,
    wanted: impl Fn(Value) -> bool,
) -> Vec<Value> {
    let mut kept = HashSet::new();
    for &value in values.iter().rev() {
        if wanted(value) || kept.contains(&value) {
            kept.extend(function.op(value).operands().chain([value]));
        }
    }
    values.retain(|value| kept.contains(value));
    values
}
