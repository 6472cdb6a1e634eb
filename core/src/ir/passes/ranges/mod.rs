//! The range of each integer in a function, given those of the positions and the parameters.
//!
//! A condition or a check narrows the ranges behind it. So they hold up to a row's first fault, after
//! which no value matters.
//!
//! A 64-bit range may reach beyond its type, and then stands for the same numbers wrapped. That keeps
//! `i - 1` small where `i` may be 0.

mod facts;
mod interval;
mod walk;

pub(super) use self::interval::union;
use self::walk::Walk;
use crate::ir::fold::Range;
use crate::ir::{Function, Stmt, Ty};

/// Lengths and positions up to this are *small*: the sum of three of them fits 32 bits.
pub(super) const SMALL: i128 = 1 << 30;

/// How often a function is walked to find the variables that stay small in its loops.
const MAX_WALKS: usize = 6;
/// How many operations back a range is computed again from narrowed operands, or narrows them.
const REACH: u32 = 3;

/// What is known of a call.
pub(super) struct Bounds<'a> {
    /// The range of `Op::Row`.
    pub(super) positions: Range,
    /// The range of a parameter, by its first word.
    pub(super) param: &'a dyn Fn(u32, Ty) -> Range,
}

/// The ranges in a function. Those of floats mean nothing.
pub(super) struct Ranges {
    /// Of each value where it is computed.
    pub(super) values: Vec<Range>,
    /// Of the first two operands of each value, there.
    pub(super) operands: Vec<[Range; 2]>,
    /// Of all that each variable ever holds.
    pub(super) vars: Vec<Range>,
    /// Whether some check can fail.
    pub(super) may_fault: bool,
}

impl Ranges {
    pub(super) fn of(function: &Function, bounds: &Bounds) -> Ranges {
        let mut in_loop = vec![false; function.vars.len()];
        mark_stores(&function.body, false, &mut in_loop);
        let anything = |var: usize| function.vars[var].ty.range();
        // Guess that the 64-bit variables of loops stay small, and give that up where a walk shows
        // otherwise. A walk that confirms its own guesses is right.
        let guess = |var: usize| match function.vars[var] {
            held if held.len > 1 => Some(anything(var)),
            held if held.ty.is_wide_int() => in_loop[var].then_some((0, SMALL)),
            _ => in_loop[var].then(|| anything(var)),
        };
        let mut assumed: Vec<_> = (0..in_loop.len()).map(guess).collect();
        for walks in 1.. {
            let (found, mut confirmed) = (Walk::over(function, bounds, &assumed), true);
            for (var, assumed) in assumed.iter_mut().enumerate() {
                let Some(range) = assumed.as_mut().filter(|range| **range != anything(var)) else {
                    continue;
                };
                if walks == MAX_WALKS || union(*range, found.vars[var]) != *range {
                    (*range, confirmed) = (anything(var), false);
                }
            }
            if confirmed && !in_loop.contains(&true) {
                return found;
            } else if confirmed {
                let closer =
                    assumed.iter().zip(found.vars).map(|(was, found)| was.and(Some(found)));
                assumed = closer.collect();
                break;
            }
        }
        let mut found = Walk::over(function, bounds, &assumed);
        found
            .vars
            .iter_mut()
            .zip(assumed)
            .for_each(|(var, assumed)| *var = assumed.unwrap_or(*var));
        found
    }
}

fn mark_stores(block: &[Stmt], in_loop: bool, marks: &mut [bool]) {
    for stmt in block {
        match stmt {
            Stmt::Store { var, .. } => marks[var.0 as usize] |= in_loop,
            Stmt::If { then, otherwise, .. } => {
                mark_stores(then, in_loop, marks);
                mark_stores(otherwise, in_loop, marks);
            }
            Stmt::Loop(body) => mark_stores(body, true, marks),
            _ => {}
        }
    }
}
