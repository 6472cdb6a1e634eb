//! Finds the costly float arithmetic on captured values, such as `angle.cos()` or `1.0 / scale`. Its
//! result is *settled*: the same in every row.

use std::collections::{HashMap, HashSet};

use super::copy::Copier;
use super::cost::weight;
use super::flatten::{flattened, is_made_of};
use crate::ir::evaluate::can_evaluate;
use crate::ir::facts::Content;
use crate::ir::{Builder, Function, Op, Stmt, Unary, Value};

/// The fewest operations on floats that are worth a parameter.
const FEWEST_OPERATIONS: u32 = 16;
/// The most statements of a branch that goes to the host.
const MAX_STATEMENTS: usize = 1024;

/// `function` without the branches that compute with settled floats alone, or `None` if it has none.
/// The host computes only straight code.
pub(super) fn straightened(function: &Function) -> Option<Function> {
    if !function.any_op(|ty, op| ty.is_float() && matches!(op, Op::Param(_))) {
        return None;
    }
    let mut known = Vec::new();
    flattened(function, |copier, branch| is_settled_branch(copier, branch, &mut known))
}

/// Whether a `value` of the copy is settled. `known` says so for its first values.
fn is_settled(copy: &Builder, value: Value, known: &mut Vec<bool>) -> bool {
    for at in known.len() as u32..=value.0 {
        let op = copy.op(Value(at));
        known.push(is_pure(op) && op.operands().all(|operand| known[operand.0 as usize]));
    }
    known[value.0 as usize]
}

fn is_pure(op: Op) -> bool {
    can_evaluate(op) || matches!(op, Op::Param(_))
}

fn is_settled_branch(copier: &mut Copier, branch: &Stmt, known: &mut Vec<bool>) -> bool {
    let (function, mut has_floats) = (copier.original, false);
    let (mut inner, mut stored) = (HashSet::new(), HashSet::new());
    let all_settled = is_made_of(branch, MAX_STATEMENTS, |stmt| {
        let mut settled = |value| {
            inner.contains(&value) || {
                let copy = copier.get(value);
                is_settled(&copier.builder, copy, known)
            }
        };
        match *stmt {
            Stmt::If { cond, .. } => settled(cond),
            Stmt::Store { var, value, .. } => {
                stored.insert(var);
                has_floats |= function.ty(value).is_float();
                settled(value)
            }
            Stmt::Let(value) => {
                let is_it = match function.op(value) {
                    Op::Load(var, _) if stored.contains(&var) => true,
                    Op::Load(var, _) => match copier.builder.content(var) {
                        Content::Exactly(held) => is_settled(&copier.builder, held, known),
                        Content::Within(_) => false,
                    },
                    op => is_pure(op) && op.operands().all(settled),
                };
                inner.insert(value);
                is_it
            }
            _ => false,
        }
    });
    all_settled && has_floats
}

/// The settled values of `function` that its other code reads, and that take many operations on captured
/// floats. And the [shortcuts](Unary::Usual) that are settled, which the host does not take.
pub(super) fn costly(function: &Function) -> (Vec<Value>, Vec<Value>) {
    // For each settled value its operations, and whether a captured value takes part.
    let mut costs = HashMap::<Value, (u32, bool)>::new();
    let (mut read, mut shortcuts) = (function.results.clone(), Vec::new());
    read.extend(function.updates.iter().flat_map(|update| &update.leaves).chain(&function.keep));
    function.any_stmt(|stmt| {
        match *stmt {
            Stmt::Let(value) => {
                let (ty, op) = function.values[value.0 as usize];
                let of_floats = op.operands().any(|operand| function.ty(operand).is_float());
                let own = (if of_floats { weight(ty, op) } else { 0 }, matches!(op, Op::Param(_)));
                let mut operands =
                    op.operands().filter(|&x| !matches!(function.op(x), Op::Const(_)));
                let cost = operands.try_fold(own, |(sum, any), operand| {
                    costs
                        .get(&operand)
                        .map(|&(cost, captured)| (sum.saturating_add(cost), any | captured))
                });
                match cost.filter(|_| is_pure(op)) {
                    Some(cost) => {
                        costs.insert(value, cost);
                        shortcuts.extend(matches!(op, Op::Unary(Unary::Usual, _)).then_some(value));
                    }
                    None => read.extend(op.operands()),
                }
            }
            Stmt::Store { index, value, .. } => read.extend([index, value]),
            Stmt::If { cond, .. } => read.push(cond),
            Stmt::Check { failed, details, .. } => read.extend(details.into_iter().chain([failed])),
            Stmt::Loop(_) | Stmt::Break => {}
        }
        false
    });
    read.retain(|value| {
        costs.get(value).is_some_and(|&(cost, captured)| captured && cost >= FEWEST_OPERATIONS)
    });
    (read, shortcuts)
}
