//! The row function of a stencil, for the rows that are away from every edge.
//!
//! A stencil tests its coordinates before each read. Those tests depend on the row's position and
//! on captured values alone, so a thread can make them all first. If they hold, its reads need no
//! branch, and the rows of its run share the cells that they have in common.

use zipwise_core::ir::{Binary, Builder, Function, Op, Stmt, Ty, Value};

use super::rewrite::{assume, with_operands};
use crate::tiling::Cost;

pub(crate) struct Interior {
    /// Its one result is whether a row is in the interior. It has no check and reads no memory.
    pub(super) test: Function,
    /// The row function there.
    pub(super) row: Function,
    pub(crate) cost: Cost,
}

impl Interior {
    /// The interior of `row`, if it is a stencil without a loop.
    pub(super) fn of(row: &Function) -> Option<Interior> {
        if row.has_loop() {
            return None;
        }
        let origins = origins(row);
        let fetches =
            |stmt: &Stmt| matches!(*stmt, Stmt::Let(x) if matches!(row.op(x), Op::Fetch { .. }));
        let mut guards = Vec::new();
        row.any_stmt(|stmt| {
            if let Stmt::If { cond, then, .. } = stmt
                && origins[cond.0 as usize] == Origin::Position
                && is_bounds_test(row, *cond)
                && then.iter().any(fetches)
            {
                guards.push(*cond);
            }
            false
        });
        (!guards.is_empty()).then(|| {
            let (test, row) = (all_of(row, &guards), assume(row, &guards));
            Interior { test, cost: Cost::of(&row), row }
        })
    }
}

/// The most variable thing that a value is computed from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Call,
    Position,
    Memory,
}

fn origins(row: &Function) -> Vec<Origin> {
    let mut origins: Vec<Origin> = Vec::with_capacity(row.values.len());
    for &(_, op) in &row.values {
        let of_operands = op.operands().map(|operand| origins[operand.0 as usize]).max();
        origins.push(match op {
            Op::Row | Op::Cell { .. } => Origin::Position,
            Op::Input(_) | Op::Read { .. } | Op::Fetch { .. } | Op::Load(..) => Origin::Memory,
            _ => of_operands.unwrap_or(Origin::Call),
        });
    }
    origins
}

/// Whether `cond` holds coordinates against captured sizes, as `(x as u32) < width` does.
fn is_bounds_test(row: &Function, cond: Value) -> bool {
    match row.op(cond) {
        Op::Binary(Binary::And, a, b) => is_bounds_test(row, a) && is_bounds_test(row, b),
        Op::Binary(Binary::Lt, _, size) => {
            matches!(row.values[size.0 as usize], (Ty::U32, Op::Param(_)))
        }
        _ => false,
    }
}

/// A function that gives whether all of `conditions` hold.
fn all_of(row: &Function, conditions: &[Value]) -> Function {
    let mut needed = vec![false; row.values.len()];
    conditions.iter().for_each(|cond| needed[cond.0 as usize] = true);
    for (at, (_, op)) in row.values.iter().enumerate().rev() {
        if needed[at] {
            op.operands().for_each(|operand| needed[operand.0 as usize] = true);
        }
    }
    let mut builder = Builder::default();
    let mut all = builder.constant(Ty::Bool, 1);
    let mut copies = vec![all; row.values.len()];
    for (at, &(ty, op)) in row.values.iter().enumerate().filter(|&(at, _)| needed[at]) {
        copies[at] = builder.emit(ty, with_operands(op, |operand| copies[operand.0 as usize]));
    }
    for cond in conditions {
        all = builder.binary(Binary::And, all, copies[cond.0 as usize]);
    }
    Function { results: vec![all], ..builder.finish() }
}
