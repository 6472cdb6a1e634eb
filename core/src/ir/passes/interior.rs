//! The row function of a stencil, for the rows that are away from every edge.
//!
//! A stencil tests its coordinates before each read. Those tests depend on the row's position and
//! on captured values alone, so a thread can make them all first. If they hold, its reads need no
//! branch, and the rows of its run share the cells that they have in common.

use crate::ir::{Binary, Function, Op, Stmt, Ty, Value};

use super::Cost;
use super::copy::{Copier, Rewrite, replacing};
use super::depends::Depends;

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
        let (depends, position) =
            (Depends::of(row), Depends { position: true, ..Depends::default() });
        let fetches =
            |stmt: &Stmt| matches!(*stmt, Stmt::Let(x) if matches!(row.op(x), Op::Fetch { .. }));
        let mut guards = Vec::new();
        row.any_stmt(|stmt| {
            if let Stmt::If { cond, then, .. } = stmt
                && depends[cond.0 as usize] == position
                && is_bounds_test(row, *cond)
                && then.iter().any(fetches)
            {
                guards.push(*cond);
            }
            false
        });
        (!guards.is_empty()).then(|| {
            let test = all_of(row, &depends, &guards);
            let row = replacing(row, |copier, value| {
                guards.contains(&value).then(|| copier.builder.constant(Ty::Bool, 1))
            });
            Interior { test, cost: Cost::of(&row), row }
        })
    }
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
fn all_of(row: &Function, depends: &[Depends], conditions: &[Value]) -> Function {
    let mut copier = Copier::with_vars(row, std::iter::empty());
    let known =
        |value: &Value| !depends[value.0 as usize].memory && !depends[value.0 as usize].variable;
    row.computed().into_iter().filter(known).for_each(|value| copier.statement(&Stmt::Let(value)));
    let all = conditions.iter().fold(copier.builder.constant(Ty::Bool, 1), |all, &cond| {
        let cond = copier.get(cond);
        copier.builder.binary(Binary::And, all, cond)
    });
    Function { results: vec![all], ..copier.builder.finish() }.pruned()
}
