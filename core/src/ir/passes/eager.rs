//! Computes both sides of `&&` and `||` where the right one is a few integer operations.
//!
//! A trace gives them as a variable and a branch, behind which the ranges of integers cannot see
//! what a condition says.

use super::flatten::{flattened, is_made_of};
use crate::ir::{Binary, Function, Op, Stmt, Ty, Value};

/// The most statements of a right side.
const MAX_STATEMENTS: usize = 12;

/// `function` without the branches that only set bools, or `None` if it has none.
pub(super) fn eager(function: &Function) -> Option<Function> {
    flattened(function, |_, branch| {
        is_made_of(branch, MAX_STATEMENTS + 1, |stmt| match *stmt {
            Stmt::If { .. } => true,
            Stmt::Store { value, .. } => function.ty(value) == Ty::Bool,
            Stmt::Let(value) => is_cheap(function, value),
            _ => false,
        })
    })
}

fn is_cheap(function: &Function, value: Value) -> bool {
    let op = function.op(value);
    let is_costly = matches!(op, Op::Fetch { .. } | Op::Binary(Binary::Div | Binary::Rem, ..));
    !is_costly && op.operands().chain([value]).all(|x| !function.ty(x).is_float())
}
