//! The row function of a stencil, for the rows that are away from every edge.
//!
//! A stencil tests its coordinates before each read. Those tests depend on the row's position and
//! on captured values alone, so a thread can make them all first. If they hold, its reads need no
//! branch, and the rows of its run share the cells that they have in common. At an edge it
//! makes each read both ways, so that none waits for the one before.

use crate::ir::{Binary, Function, Op, Stmt, Ty, Value};

use super::Cost;
use super::copy::{Copier, Rewrite, replacing};
use super::depends::Depends;
use super::flatten::{flattened, is_made_of};

/// The most statements of a read that is made both ways.
const MAX_STATEMENTS: usize = 256;

/// The functions that stand for a stencil.
pub struct Interior {
    /// Its one result is whether a row is in the interior. It has no check and reads no memory.
    pub test: Function,
    /// The row function there.
    pub row: Function,
    /// The cost of `row`.
    pub cost: Cost,
    /// How often `row` reads a table, which is at least once.
    pub reads: u32,
    /// The row function for any row, which is quicker at an edge.
    pub edge: Function,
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
            let edge = flattened(row, |_, branch| {
                matches!(branch, Stmt::If { cond, .. } if guards.contains(cond))
                    && is_made_of(branch, MAX_STATEMENTS, |stmt| !computes_floats(row, stmt))
            });
            let edge = edge.unwrap_or_else(|| row.clone());
            let row = replacing(row, |copier, value| {
                guards.contains(&value).then(|| copier.builder.constant(Ty::Bool, 1))
            });
            let is_read = |&value: &Value| matches!(row.op(value), Op::Fetch { .. });
            let reads = row.computed().into_iter().filter(is_read).count().max(1) as u32;
            Interior { test, cost: Cost::of(&row), reads, row, edge }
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

fn computes_floats(row: &Function, stmt: &Stmt) -> bool {
    matches!(*stmt, Stmt::Let(x) if row.op(x).operands().any(|operand| row.ty(operand).is_float()))
}

/// A coordinate that is held against a size, with the least and the greatest offset that it has.
struct Reach {
    base: Value,
    size: Value,
    offsets: [i32; 2],
}

/// Adds the comparisons of a [bounds test](is_bounds_test) to `reaches`.
fn add_reaches(row: &Function, cond: Value, reaches: &mut Vec<Reach>) {
    let (coordinate, size) = match row.op(cond) {
        Op::Binary(Binary::Lt, coordinate, size) => (coordinate, size),
        both => return both.operands().for_each(|part| add_reaches(row, part, reaches)),
    };
    let (base, offset) = row.stem(coordinate);
    match reaches.iter_mut().find(|reach| (reach.base, reach.size) == (base, size)) {
        Some(Reach { offsets: [least, most], .. }) => {
            (*least, *most) = (offset.min(*least), offset.max(*most))
        }
        None => reaches.push(Reach { base, size, offsets: [offset; 2] }),
    }
}

/// A function that gives whether all of `conditions` hold, by one comparison for each coordinate.
fn all_of(row: &Function, depends: &[Depends], conditions: &[Value]) -> Function {
    let mut copier = Copier::with_vars(row, std::iter::empty());
    let known =
        |value: &Value| !depends[value.0 as usize].memory && !depends[value.0 as usize].variable;
    row.computed().into_iter().filter(known).for_each(|value| copier.statement(&Stmt::Let(value)));
    let mut reaches = Vec::new();
    conditions.iter().for_each(|&cond| add_reaches(row, cond, &mut reaches));
    let mut all = copier.builder.constant(Ty::Bool, 1);
    for Reach { base, size, offsets: [least, most] } in reaches {
        let ([base, size], b) = ([base, size].map(|value| copier.get(value)), &mut copier.builder);
        let (base, span) = (b.cast(base, Ty::U32), most.abs_diff(least).into());
        let first = b.binary_const(Binary::Add, base, least as u64);
        let size = b.binary_const(Binary::Max, size, span);
        let room = b.binary_const(Binary::Sub, size, span);
        let fits = b.binary(Binary::Lt, first, room);
        all = b.binary(Binary::And, all, fits);
    }
    Function { results: vec![all], ..copier.builder.finish() }.pruned()
}
