//! The row function of a stencil, for the rows that are away from every edge.
//!
//! A stencil tests its coordinates before each read. Those tests depend on the row's position and
//! on captured values alone, so a thread can make them all first. If they hold, its reads need no
//! branch, and the rows of its run share the cells that they have in common.

use crate::ir::{Binary, Builder, Function, Op, Stmt, Ty, Value};

use super::Cost;
use super::rewrite::{assume, with_operands};

/// The two functions that stand for a stencil away from its edges.
pub struct Interior {
    /// Its one result is whether a row is in the interior. It has no check and reads no memory.
    pub test: Function,
    /// The row function there.
    pub row: Function,
    /// The cost of `row`.
    pub cost: Cost,
}

impl Interior {
    /// The interior of `row`, if it is a stencil without a loop.
    pub fn of(row: &Function) -> Option<Interior> {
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

/// The values that `row` computes, each after its operands.
fn computed(row: &Function) -> Vec<Value> {
    let mut values = Vec::new();
    row.any_stmt(|stmt| {
        values.extend(if let Stmt::Let(value) = *stmt { Some(value) } else { None });
        false
    });
    values
}

fn origins(row: &Function) -> Vec<Origin> {
    let mut origins = vec![Origin::Call; row.values.len()];
    for value in computed(row) {
        let op = row.op(value);
        let of_operands = op.operands().map(|operand| origins[operand.0 as usize]).max();
        origins[value.0 as usize] = match op {
            Op::Row | Op::Cell { .. } => Origin::Position,
            Op::Input(_) | Op::Read { .. } | Op::Fetch { .. } | Op::Load(..) => Origin::Memory,
            _ => of_operands.unwrap_or(Origin::Call),
        };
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
    let (origins, mut builder) = (origins(row), Builder::default());
    let mut all = builder.constant(Ty::Bool, 1);
    let mut copies = vec![all; row.values.len()];
    for value in
        computed(row).into_iter().filter(|value| origins[value.0 as usize] < Origin::Memory)
    {
        let op = with_operands(row.op(value), |operand| match row.op(operand) {
            Op::Const(bits) => builder.constant(row.ty(operand), bits),
            _ => copies[operand.0 as usize],
        });
        copies[value.0 as usize] = builder.emit(row.ty(value), op);
    }
    for cond in conditions {
        all = builder.binary(Binary::And, all, copies[cond.0 as usize]);
    }
    Function { results: vec![all], ..builder.finish() }.pruned()
}
