//! Where a function's variables live, and what is known of them before it is walked.

use std::collections::{HashMap, HashSet};

use zipwise_core::ir::{Binary, Function, Op, Stmt, Ty, Value, Var};

/// Where the items of a variable are.
#[derive(Clone, Copy)]
pub(super) enum Home {
    /// Every index is a constant, so each item has a slot of its own, from this one on.
    Slots(usize),
    /// In one of the listing's arrays.
    Array(u32),
}

pub(super) struct Variables {
    pub(super) homes: Vec<Home>,
    /// The variable of each slot.
    pub(super) owners: Vec<Var>,
    /// For each `If`, the variables that may be read after it.
    read_after: HashMap<*const Stmt, Vec<bool>>,
    /// The tests of a grid's coordinates against its sides.
    pub(super) bounds_tests: HashSet<Value>,
    /// The conditions that are checked as soon as they are computed, and so are false afterwards.
    pub(super) checked: HashSet<Value>,
}

/// Visits the statements of `block` at any depth.
pub(super) fn each_stmt<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt {
            Stmt::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|arm| each_stmt(arm, visit));
            }
            Stmt::Loop(body) => each_stmt(body, visit),
            _ => {}
        }
    }
}

/// The variable that a statement reads, and the index.
fn load(function: &Function, stmt: &Stmt) -> Option<(Var, Value)> {
    let Stmt::Let(value) = *stmt else { return None };
    if let Op::Load(var, index) = function.op(value) { Some((var, index)) } else { None }
}

impl Variables {
    /// Appends the lengths of the variables that are indexed at run time to `arrays`.
    pub(super) fn of(function: &Function, arrays: &mut Vec<u32>) -> Variables {
        let (mut is_indexed, mut bounds_tests) = (vec![false; function.vars.len()], HashSet::new());
        each_stmt(&function.body, &mut |stmt| {
            let access = match *stmt {
                Stmt::Store { var, index, .. } => Some((var, index)),
                Stmt::If { cond, ref then, .. } => {
                    let is_fetch = |stmt: &Stmt| matches!(*stmt, Stmt::Let(x) if matches!(function.op(x), Op::Fetch { .. }));
                    let tests = conjuncts(function, cond).filter(|_| then.iter().any(is_fetch));
                    return bounds_tests.extend(tests.into_iter().flatten());
                }
                _ => load(function, stmt),
            };
            if let Some((Var(var), index)) = access {
                is_indexed[var as usize] |= !matches!(function.op(index), Op::Const(_));
            }
        });
        let (mut homes, mut owners) = (Vec::new(), Vec::new());
        for ((at, var), is_indexed) in (0..).zip(&function.vars).zip(is_indexed) {
            if is_indexed && var.len > 1 {
                homes.push(Home::Array(arrays.len() as u32));
                arrays.push(var.len);
            } else {
                homes.push(Home::Slots(owners.len()));
                owners.extend((0..var.len).map(|_| Var(at)));
            }
        }
        let (read_after, checked) = Default::default();
        let mut variables = Variables { homes, owners, read_after, bounds_tests, checked };
        let mut live = vec![false; function.vars.len()];
        variables.walk_back(function, &function.body, &mut live, false);
        variables
    }

    /// The slot of an item, unless its variable is an array. A check has failed if it is past the end.
    pub(super) fn slot(&self, function: &Function, var: Var, index: Value) -> Option<usize> {
        let Home::Slots(first) = self.homes[var.0 as usize] else { return None };
        let at = if let Op::Const(at) = function.op(index) { at as u32 } else { 0 };
        Some(first + at.min(function.vars[var.0 as usize].len - 1) as usize)
    }

    /// The slots that `block` writes, in order.
    pub(super) fn written(&self, function: &Function, block: &[Stmt]) -> Vec<usize> {
        let mut slots = Vec::new();
        each_stmt(block, &mut |stmt| {
            if let Stmt::Store { var, index, .. } = *stmt {
                slots.extend(self.slot(function, var, index));
            }
        });
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// Whether what a slot holds after the `If` statement `branch` may be read.
    pub(super) fn is_read_after(&self, branch: &Stmt, slot: usize) -> bool {
        self.read_after[&std::ptr::from_ref(branch)][self.owners[slot].0 as usize]
    }

    /// Turns the variables that are `live` after `block` into those before it. All that a loop reads
    /// count as live throughout it.
    fn walk_back(&mut self, function: &Function, block: &[Stmt], live: &mut [bool], in_loop: bool) {
        let mark = |stmt: &Stmt, live: &mut [bool]| {
            load(function, stmt).inspect(|(var, _)| live[var.0 as usize] = true);
        };
        for pair in block.windows(2) {
            if let [Stmt::Let(value), Stmt::Check { failed, .. }] = *pair {
                self.checked.extend((value == failed).then_some(value));
            }
        }
        for stmt in block.iter().rev() {
            match stmt {
                Stmt::Store { var, .. } if !in_loop && function.vars[var.0 as usize].len == 1 => {
                    live[var.0 as usize] = false;
                }
                Stmt::If { then, otherwise, .. } => {
                    self.read_after.insert(stmt, live.to_vec());
                    let mut other = live.to_vec();
                    self.walk_back(function, then, live, in_loop);
                    self.walk_back(function, otherwise, &mut other, in_loop);
                    live.iter_mut().zip(other).for_each(|(live, other)| *live |= other);
                }
                Stmt::Loop(body) => {
                    each_stmt(body, &mut |stmt| mark(stmt, live));
                    self.walk_back(function, body, live, true);
                }
                _ => mark(stmt, live),
            }
        }
    }
}

/// The parts of `cond`, if it holds coordinates against captured sizes as `(x as u32) < width` does.
fn conjuncts(function: &Function, cond: Value) -> Option<Vec<Value>> {
    match function.op(cond) {
        Op::Binary(Binary::And, a, b) => {
            Some([conjuncts(function, a)?, conjuncts(function, b)?].concat())
        }
        Op::Binary(Binary::Lt, _, size) => {
            let is_size = matches!(function.values[size.0 as usize], (Ty::U32, Op::Param(_)));
            is_size.then(|| vec![cond])
        }
        _ => None,
    }
}
