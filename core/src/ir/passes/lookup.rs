//! Replaces a costly function of one 8- or 16-bit number by a table of all its results.
//!
//! An activation of `bf16`s has 65,536 results, however many rows there are. The device computes
//! them with the same code before each call, so the bits are the same.

use super::Cost;
use super::copy::replacing;
use super::depends::spread;
use crate::ir::{Binary, Function, Layout, Op, Program, Stmt, Table, TableData, Ty, Unary, Value};

/// The fewest operations that are worth a read from a table.
const FEWEST_OPERATIONS: u32 = 40;
/// How many of a row's last values are tried.
const TRIES: usize = 8;

/// A program in two parts.
pub(super) struct Lookup {
    /// Its rows are the items of the table. It has the parameters of `rest`, and no other input.
    pub(super) table: Program,
    /// The number of those rows.
    pub(super) len: usize,
    /// The program that reads the table, which it takes as its last captured one.
    pub(super) rest: Program,
}

/// What a value is computed from, besides constants and parameters.
#[derive(Clone, Copy, Default, PartialEq)]
enum Source {
    #[default]
    Nothing,
    /// One narrow leaf of a column.
    Only(Value),
    More,
}

impl Source {
    fn and(self, other: Source) -> Source {
        match (self, other) {
            (Source::Nothing, source) | (source, Source::Nothing) => source,
            _ if self == other => self,
            _ => Source::More,
        }
    }

    /// The source of a value that `row` takes from outside.
    fn own(row: &Function, value: Value) -> Source {
        match row.values[value.0 as usize] {
            (ty, Op::Read { .. }) if ty.is_int() && ty.bytes() <= 2 => Source::Only(value),
            (
                _,
                Op::Read { .. } | Op::Item { .. } | Op::Fetch { .. } | Op::Row | Op::Cell { .. },
            ) => Source::More,
            _ => Source::Nothing,
        }
    }
}

impl Lookup {
    /// The table that saves `program` the most, if any is worth it.
    pub(super) fn of(program: &Program) -> Option<Lookup> {
        let row = &program.row;
        let operations = Cost::of(row).operations;
        if operations < FEWEST_OPERATIONS || row.has_loop() {
            return None;
        }
        let sources =
            spread(row, Source::and, |value, operands| operands.and(Source::own(row, value)));
        let candidates = row.body.iter().rev().filter_map(|stmt| match *stmt {
            Stmt::Let(value) if let Source::Only(leaf) = sources[value.0 as usize] => {
                (row.ty(value) != Ty::Bool && row.ty(value).bytes() <= 4).then_some((value, leaf))
            }
            _ => None,
        });
        let splits = candidates.take(TRIES).filter_map(|(value, leaf)| split(program, value, leaf));
        let left = |lookup: &Lookup| Cost::of(&lookup.rest.row).operations;
        splits.min_by_key(left).filter(|best| left(best) + FEWEST_OPERATIONS <= operations)
    }
}

/// `program` with `value` looked up by `leaf`, unless a branch makes it depend on more, or it lies
/// within one of the library's functions.
fn split(program: &Program, value: Value, leaf: Value) -> Option<Lookup> {
    let (row, ty, key) = (&program.row, program.row.ty(value), program.row.ty(leaf));
    let (vars, values, body) = (row.vars.clone(), row.values.clone(), without_checks(&row.body));
    let alone =
        Function { vars, values, body, results: vec![value], ..Function::default() }.pruned();
    if alone.computed().into_iter().any(|x| x != leaf && Source::own(row, x) != Source::Nothing) {
        return None;
    }
    let item = replacing(&alone, |copier, x| {
        let position = (x == leaf).then(|| copier.builder.emit(Ty::U64, Op::Row))?;
        Some(copier.builder.cast(position, key))
    });
    let table = Program {
        name: program.name.clone(),
        param_words: program.param_words,
        fast_math: program.fast_math,
        outputs: vec![Layout::scalar(ty)],
        row: item,
        ..Program::default()
    };

    let mut rest = program.clone();
    let captured = rest.tables.iter().filter(|table| matches!(table.data, TableData::Captured(_)));
    let (stride, data) = (ty.bytes(), TableData::Captured(captured.count() as u32));
    rest.tables.push(Table { stride, align: stride, data });
    rest.row = replacing(row, |copier, x| {
        let (leaf, b) = ((x == value).then(|| copier.same(leaf))?, &mut copier.builder);
        let index = [key.unsigned(), Ty::U64].into_iter().fold(leaf, |index, ty| b.cast(index, ty));
        let offset = b.binary_const(Binary::Mul, index, stride.into());
        Some(b.emit(ty, Op::fetch(program.tables.len() as u32, offset, stride)))
    });
    // Within a shortcut, values differ from those of the long way. The two parts choose apart, so
    // they may not share one.
    let shortcuts = |function: &Function| {
        let is_shortcut = |&x: &Value| matches!(function.op(x), Op::Unary(Unary::Usual, _));
        function.computed().into_iter().filter(is_shortcut).count()
    };
    (shortcuts(&table.row) + shortcuts(&rest.row) == shortcuts(row)).then_some(Lookup {
        table,
        len: 1 << key.bits(),
        rest,
    })
}

fn without_checks(block: &[Stmt]) -> Vec<Stmt> {
    let copies = block.iter().filter_map(|stmt| match stmt {
        Stmt::Check { .. } => None,
        Stmt::If { cond, then, otherwise } => {
            let [then, otherwise] = [then, otherwise].map(|arm| without_checks(arm));
            Some(Stmt::If { cond: *cond, then, otherwise })
        }
        _ => Some(stmt.clone()),
    });
    copies.collect()
}
