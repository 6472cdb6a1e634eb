//! Makes a long array cost its length.
//!
//! To index a value at run time, a trace copies all its items to a variable, at each such access.
//! Those copies are moved out of loops, and one of a column is not made at all.

use std::collections::{HashMap, HashSet};

use super::copy::replacing;
use crate::ir::{Binary, Column, Function, Op, Stmt, Value, Var};

/// A shorter array is better off in registers.
const SHORTEST_IN_PLACE: usize = 17;

/// The variables whose every store is to a constant index of its own, each with the values stored by
/// their index. They hold nothing, or what those values were when they were last stored.
fn copies(function: &Function) -> HashMap<Var, HashMap<u64, Value>> {
    let (mut copies, mut others) = (HashMap::<_, HashMap<_, _>>::new(), HashSet::new());
    function.any_stmt(|stmt| {
        if let Stmt::Store { var, index, value } = *stmt
            && function.vars[var.0 as usize].len > 1
            && !matches!(function.op(index), Op::Const(at) if copies.entry(var).or_default().insert(at, value).is_none())
        {
            others.insert(var);
        }
        false
    });
    copies.retain(|var, _| !others.contains(var));
    copies
}

/// `function` with each copy made before the loops that do not change its source, or `None` if it
/// has no loop or no copy.
pub fn hoist_copies(function: &Function) -> Option<Function> {
    let mut copies = copies(function);
    drop_lasting(function, &function.body, &mut copies, &mut HashMap::new());
    (function.has_loop() && !copies.is_empty()).then(|| Function {
        body: hoisted(function, &copies, function.body.clone()),
        ..function.clone()
    })
}

/// Drops the variables that are read where not all their stores are sure to have just run, such as an array
/// of options that a loop fills. Those may hold what an earlier round stored. `stored` counts the stores of
/// each in the open blocks.
fn drop_lasting(
    function: &Function,
    block: &[Stmt],
    copies: &mut HashMap<Var, HashMap<u64, Value>>,
    stored: &mut HashMap<Var, usize>,
) {
    for stmt in block {
        match stmt {
            Stmt::Store { var, .. } => *stored.entry(*var).or_default() += 1,
            &Stmt::Let(value)
                if let Op::Load(var, _) = function.op(value)
                    && copies
                        .get(&var)
                        .is_some_and(|items| stored.get(&var) != Some(&items.len())) =>
            {
                copies.remove(&var);
            }
            Stmt::If { then, otherwise, .. } => {
                drop_lasting(function, then, copies, stored);
                drop_lasting(function, otherwise, copies, stored);
            }
            Stmt::Loop(body) => drop_lasting(function, body, copies, stored),
            _ => {}
        }
    }
    for stmt in block {
        if let Stmt::Store { var, .. } = stmt {
            stored.entry(*var).and_modify(|count| *count -= 1);
        }
    }
}

fn hoisted(
    function: &Function,
    copies: &HashMap<Var, HashMap<u64, Value>>,
    block: Vec<Stmt>,
) -> Vec<Stmt> {
    let mut new = Vec::new();
    for stmt in block {
        let stmt = match stmt {
            Stmt::If { cond, then, otherwise } => {
                let [then, otherwise] = [then, otherwise].map(|arm| hoisted(function, copies, arm));
                Stmt::If { cond, then, otherwise }
            }
            Stmt::Loop(body) => {
                let mut body = hoisted(function, copies, body);
                let (vars, values) = unchanged(function, copies, &body);
                extract(&mut body, &mut new, &|stmt| match stmt {
                    Stmt::Let(value) => values.contains(value),
                    Stmt::Store { var, .. } => vars.contains(var),
                    _ => false,
                });
                Stmt::Loop(body)
            }
            stmt => stmt,
        };
        new.push(stmt);
    }
    new
}

/// The copies that are the same in each round of a loop, and the values that they take.
fn unchanged(
    function: &Function,
    copies: &HashMap<Var, HashMap<u64, Value>>,
    body: &[Stmt],
) -> (HashSet<Var>, HashSet<Value>) {
    let (mut defined, mut stored) = (HashSet::new(), HashSet::new());
    Stmt::any(body, &mut |stmt| {
        match *stmt {
            Stmt::Let(value) => defined.insert(value),
            Stmt::Store { var, .. } => stored.insert(var),
            _ => false,
        };
        false
    });
    let is_fixed = |value: &Value| match function.op(*value) {
        _ if !defined.contains(value) => true,
        Op::Load(var, index) => {
            !stored.contains(&var) && matches!(function.op(index), Op::Const(_))
        }
        _ => false,
    };
    let fixed = || {
        copies.iter().filter(|(var, items)| stored.contains(var) && items.values().all(is_fixed))
    };
    (
        fixed().map(|(&var, _)| var).collect(),
        fixed().flat_map(|(_, items)| items.values().copied()).collect(),
    )
}

/// Moves the statements for which `moves` holds, at any depth, to the end of `to`.
fn extract(block: &mut Vec<Stmt>, to: &mut Vec<Stmt>, moves: &dyn Fn(&Stmt) -> bool) {
    block.retain_mut(|stmt| {
        match stmt {
            Stmt::If { then, otherwise, .. } => {
                extract(then, to, moves);
                extract(otherwise, to, moves);
            }
            Stmt::Loop(body) => extract(body, to, moves),
            _ => to.extend(moves(stmt).then(|| stmt.clone())),
        }
        !moves(stmt)
    });
}

/// `row` with each long array of a column read where it lies, or `None` if it copies none.
pub(super) fn in_place(row: &Function, columns: &[Column]) -> Option<Function> {
    // A copy of a copy holds what that does.
    let (mut copies, mut originals) = (copies(row), HashMap::new());
    for value in row.computed() {
        if let Op::Load(var, index) = row.op(value)
            && let Op::Const(at) = row.op(index)
            && let Some(item) = copies.get(&var).and_then(|items| items.get(&at))
        {
            originals.insert(value, *originals.get(item).unwrap_or(item));
        }
    }
    for item in copies.values_mut().flat_map(HashMap::values_mut) {
        *item = *originals.get(item).unwrap_or(item);
    }
    let place = |items: &HashMap<u64, Value>, at: u64| match row.op(*items.get(&at)?) {
        Op::Read { column, leaf } => {
            Some((column, columns[column as usize].layout.leaves[leaf as usize].0))
        }
        _ => None,
    };
    let array = |(var, items): (Var, HashMap<u64, Value>)| {
        let (held, (column, start)) = (row.vars[var.0 as usize], place(&items, 0)?);
        let stride = place(&items, 1)?.1.checked_sub(start)?;
        let is_even =
            (0..held.len).all(|at| place(&items, at.into()) == Some((column, start + at * stride)));
        let size = columns[column as usize].layout.size;
        let is_aligned = (size | start | stride).is_multiple_of(held.ty.bytes());
        (items.len() >= SHORTEST_IN_PLACE && is_even && is_aligned)
            .then_some((var, (column, start, stride, items)))
    };
    let arrays: HashMap<_, _> = copies.into_iter().filter_map(array).collect();
    (!arrays.is_empty()).then(|| {
        replacing(row, |copier, value| {
            let (ty, Op::Load(var, index)) = row.values[value.0 as usize] else { return None };
            let (column, start, stride, ref items) = *arrays.get(&var)?;
            let (index, b) = (copier.get(index), &mut copier.builder);
            if let Some(&item) = b.as_const(index).and_then(|at| items.get(&at)) {
                return Some(b.emit(ty, row.op(item)));
            }
            let index = b.binary_const(Binary::Min, index, items.len() as u64 - 1);
            let step = b.binary_const(Binary::Mul, index, (stride / ty.bytes()).into());
            let at = b.binary_const(Binary::Add, step, (start / ty.bytes()).into());
            Some(b.emit(ty, Op::Item { column, at }))
        })
    })
}
