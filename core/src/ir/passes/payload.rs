//! The columns that only some rows read, such as the amounts of a filtered sum.
//!
//! A thread loads them only if one of its rows will read them. Behind a selective filter, most of
//! their bytes then never leave memory.

use crate::ir::{Function, Op, Program, Stmt, Ty, Value, Var, VarType};

use super::Cost;

/// A test that costs more is not worth making twice.
const MAX_OPERATIONS: u32 = 64;

/// The columns that only some rows read, and how to tell those rows.
pub struct Payload {
    /// For each column, whether it is part of the payload.
    pub columns: Vec<bool>,
    /// Its one result is whether a row reads the payload. It reads other columns alone, and has no
    /// check.
    pub test: Function,
}

impl Payload {
    /// The payload of `program`, if it is a quarter of a row's bytes at least.
    pub fn of(program: &Program) -> Option<Payload> {
        let row = &program.row;
        let mut columns: Vec<_> = program.columns.iter().map(|column| !column.updated).collect();
        let updates = row.updates.iter().flat_map(|update| &update.leaves).copied();
        let outermost = row.body.iter().flat_map(|stmt| operands(row, stmt));
        for value in outermost.chain(row.results.iter().copied()).chain(row.keep).chain(updates) {
            column_of(row, value).into_iter().for_each(|column| columns[column] = false);
        }
        if !columns.contains(&true) {
            return None;
        }
        // A column that decides whether another is read has to be there first.
        let first_try = reaches(row, &columns);
        first_try.any_stmt(|stmt| {
            if let Stmt::Let(value) = *stmt {
                column_of(&first_try, value).into_iter().for_each(|column| columns[column] = false);
            }
            false
        });

        let test = reaches(row, &columns);
        let sizes = || program.columns.iter().map(|column| u64::from(column.layout.size));
        let bytes: u64 = sizes().zip(&columns).map(|(size, &is)| size * u64::from(is)).sum();
        let cost = Cost::of(&test);
        let cheap = !cost.heavy && cost.operations <= MAX_OPERATIONS && !test.fetches();
        (cheap && 4 * bytes >= sizes().sum()).then_some(Payload { columns, test })
    }
}

fn column_of(function: &Function, value: Value) -> Option<usize> {
    if let Op::Read { column, .. } = function.op(value) { Some(column as usize) } else { None }
}

/// The values that `stmt` itself reads, without those of the blocks within it.
fn operands(function: &Function, stmt: &Stmt) -> Vec<Value> {
    match *stmt {
        Stmt::Let(value) => function.op(value).operands().collect(),
        Stmt::Store { index, value, .. } => vec![index, value],
        Stmt::If { cond, .. } => vec![cond],
        Stmt::Check { failed, details, .. } => details.into_iter().chain([failed]).collect(),
        Stmt::Loop(_) | Stmt::Break => Vec::new(),
    }
}

/// A function that gives whether `row` reaches a statement that reads one of `columns`.
fn reaches(row: &Function, columns: &[bool]) -> Function {
    let (var, mut values) = (Var(row.vars.len() as u32), row.values.clone());
    let [index, value, reached] = [0, 1, 2].map(|at| Value(values.len() as u32 + at));
    values.extend([
        (Ty::U32, Op::Const(0)),
        (Ty::Bool, Op::Const(1)),
        (Ty::Bool, Op::Load(var, index)),
    ]);
    let reads = |stmt: &Stmt| {
        operands(row, stmt).into_iter().any(|x| column_of(row, x).is_some_and(|at| columns[at]))
    };
    let mut body = marked(&row.body, &reads, &Stmt::Store { var, index, value });
    body.push(Stmt::Let(reached));
    let vars = [&row.vars[..], &[VarType { ty: Ty::Bool, len: 1 }]].concat();
    Function { values, vars, body, results: vec![reached], ..Function::default() }.pruned()
}

/// `block` without its checks, and with `mark` before each statement that `reads`.
fn marked(block: &[Stmt], reads: &dyn Fn(&Stmt) -> bool, mark: &Stmt) -> Vec<Stmt> {
    let copies = block.iter().flat_map(|stmt| {
        let copy = match stmt {
            Stmt::If { cond, then, otherwise } => Some(Stmt::If {
                cond: *cond,
                then: marked(then, reads, mark),
                otherwise: marked(otherwise, reads, mark),
            }),
            Stmt::Loop(body) => Some(Stmt::Loop(marked(body, reads, mark))),
            Stmt::Check { .. } => None,
            _ => Some(stmt.clone()),
        };
        reads(stmt).then(|| mark.clone()).into_iter().chain(copy)
    });
    copies.collect()
}
