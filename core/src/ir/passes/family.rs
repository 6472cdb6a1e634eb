//! A traced program, and its forms for calls with different arguments.
//!
//! Nearly every call has small lengths and aligned tables, and gets the same form, whose indices
//! have 32 bits. Where the arguments also show that no check can fail, the form has none.

use std::sync::Mutex;

use super::arrays::{hoist_copies, in_place};
use super::eager::eager;
use super::fetches::{self, WIDEST};
use super::lookup::Lookup;
use super::narrow::{Known, narrow};
use super::ranges::{Bounds, Ranges, SMALL};
use super::sizes::sizes;
use super::uniform::{Derived, param};
use super::unroll::unroll;
use super::{Cost, Pattern};
use crate::ir::{Function, Op, Program, TableData, Ty};

/// A longer function keeps its checks: the proof would take a call longer than they do.
const MAX_PROVED_OPERATIONS: u32 = 4096;
/// The most statements of an unrolled loop.
const UNROLLED_STATEMENTS: u32 = 3000;
/// From this many rows on, a [`Lookup`] saves more than the dispatch that fills its table takes.
const MANY_ROWS: u64 = 1 << 22;
/// How many calls' proofs are remembered.
const REMEMBERED: usize = 16;

/// The arguments of a call that its form depends on.
pub struct Arguments<'a> {
    /// The positions of its source rows.
    pub positions: std::ops::Range<u64>,
    /// The captured words, and then [`Family::derived_words`].
    pub params: &'a [u32],
    /// For a captured table, the bytes of its array that it covers.
    pub table: &'a dyn Fn(u32) -> std::ops::Range<usize>,
}

/// What a form takes for granted. The default suits most calls. Each mask has a bit for the first
/// 64 of its things, and nothing is assumed of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assumptions {
    large_positions: bool,
    large_tables: bool,
    /// The 64-bit sizes that are not small.
    large_sizes: u64,
    /// The tables that are read in narrower units than they could be if they started elsewhere.
    misaligned: u64,
    /// The functions whose checks cannot fail.
    faultless: u64,
    /// Whether the call has the rows for a [`Lookup`], if the program has one.
    looks_up: bool,
}

/// A program, ready to take the form that a call's arguments allow.
pub struct Family {
    program: Program,
    /// How its rows read tables.
    pub pattern: Pattern,
    derived: Derived,
    lookup: Option<Lookup>,
    /// The first word and the type of each parameter whose value bears on indices.
    sizes: Vec<(u32, Ty)>,
    /// The tables of which wider units can be read.
    widened: u64,
    uses_positions: bool,
    /// The functions that have checks, and are worth a proof that none fails.
    provable: u64,
    /// The positions and sizes of the last calls, each with the functions that cannot fault.
    proofs: Mutex<Vec<(Vec<i128>, u64)>>,
}

/// The mask of the first 64 of `marks`.
fn mask(marks: impl Iterator<Item = bool>) -> u64 {
    marks.zip(0..u64::BITS).fold(0, |mask, (mark, at)| mask | u64::from(mark) << at)
}

/// Whether the bit `at` is set, if the mask has one.
fn bit(mask: u64, at: usize) -> Option<bool> {
    Some(mask.checked_shr(at as u32)? & 1 == 1)
}

fn apply(function: &mut Function, pass: impl FnOnce(&Function) -> Option<Function>) {
    if let Some(rewritten) = pass(function) {
        *function = rewritten;
    }
}

impl Family {
    /// Applies the passes that no argument bears on.
    pub fn new(mut program: Program) -> Family {
        for function in program.all_functions_mut() {
            apply(function, hoist_copies);
            apply(function, unroll::<UNROLLED_STATEMENTS>);
            apply(function, eager);
        }
        apply(&mut program.row, |row| in_place(row, &program.columns));
        let derived = Derived::hoist(&mut program);
        let mut sizes: Vec<_> = program.all_functions().flat_map(sizes).collect();
        sizes.sort_by_key(|size| size.0);
        sizes.dedup();
        let widened: Vec<_> = program.all_functions().flat_map(fetches::widened_tables).collect();
        let is_provable = |function: &Function| {
            function.can_fault() && Cost::of(function).operations <= MAX_PROVED_OPERATIONS
        };
        Family {
            pattern: Pattern::of(&program.row),
            derived,
            lookup: Lookup::of(&program),
            sizes,
            widened: mask((0..program.tables.len() as u32).map(|table| widened.contains(&table))),
            uses_positions: program.row.any_op(|_, op| matches!(op, Op::Row | Op::Cell { .. })),
            provable: mask(program.all_functions().map(is_provable)),
            proofs: Mutex::default(),
            program,
        }
    }

    /// The parameter words that follow a call's `captured` ones.
    pub fn derived_words(&self, captured: &[u32]) -> Vec<u32> {
        self.derived.words(captured)
    }

    /// What holds for a call.
    pub fn assumptions(&self, call: &Arguments) -> Assumptions {
        let tables = self.program.tables.iter().map(|table| match &table.data {
            TableData::Captured(at) => (call.table)(*at),
            TableData::Constant(bytes) => 0..bytes.len(),
        });
        let is_large = |&(word, ty): &(u32, Ty)| {
            ty.is_wide_int() && !(0..=SMALL).contains(&param(call.params, word, ty))
        };
        let misaligned = tables.clone().map(|bytes| !bytes.start.is_multiple_of(WIDEST as usize));
        Assumptions {
            large_positions: self.uses_positions && i128::from(call.positions.end) > SMALL,
            large_tables: tables.clone().any(|bytes| u32::try_from(bytes.len()).is_err()),
            large_sizes: mask(self.sizes.iter().map(is_large)),
            misaligned: self.widened & mask(misaligned),
            faultless: if self.provable == 0 { 0 } else { self.prove(call) },
            looks_up: self.lookup.is_some()
                && call.positions.end - call.positions.start >= MANY_ROWS,
        }
    }

    /// The functions in which no check fails in this call.
    fn prove(&self, call: &Arguments) -> u64 {
        let (first, end) = (i128::from(call.positions.start), i128::from(call.positions.end));
        let positions = if self.uses_positions { (first, (end - 1).max(first)) } else { (0, 0) };
        let sizes = self.sizes.iter().map(|&(word, ty)| param(call.params, word, ty));
        let key: Vec<_> = sizes.chain([positions.0, positions.1]).collect();
        let mut proofs = self.proofs.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(&(_, faultless)) = proofs.iter().find(|proof| proof.0 == key) {
            return faultless;
        } else if proofs.len() == REMEMBERED && proofs.iter().all(|proof| proof.1 == 0) {
            // Its indices come from data, so further sizes are not worth the time.
            return 0;
        }
        let param = &|word, ty: Ty| self.size_at(word).map_or(ty.range(), |at| (key[at], key[at]));
        let faultless = mask(self.program.all_functions().enumerate().map(|(at, function)| {
            bit(self.provable, at) == Some(true)
                && !Ranges::of(function, &Bounds { positions, param }).may_fault
        }));
        proofs.truncate(REMEMBERED - 1);
        proofs.insert(0, (key, faultless));
        faultless
    }

    fn size_at(&self, word: u32) -> Option<usize> {
        self.sizes.binary_search_by_key(&word, |size| size.0).ok()
    }

    fn lookup(&self, assumed: Assumptions) -> Option<&Lookup> {
        self.lookup.as_ref().filter(|_| assumed.looks_up)
    }

    /// The program for the calls of which `assumed` holds.
    pub fn form(&self, assumed: Assumptions) -> Program {
        self.specialised(self.lookup(assumed).map_or(&self.program, |lookup| &lookup.rest), assumed)
    }

    /// If that form takes one more captured table: the program whose rows fill it, and their number.
    pub fn table_form(&self, assumed: Assumptions) -> Option<(Program, usize)> {
        let Lookup { table, len, .. } = self.lookup(assumed)?;
        Some((self.specialised(table, assumed), *len))
    }

    fn specialised(&self, general: &Program, assumed: Assumptions) -> Program {
        let mut program = general.clone();
        let starts = &|table: u32| match bit(assumed.misaligned, table as usize) {
            Some(false) => WIDEST,
            _ => general.tables[table as usize].align,
        };
        let param = &|word, ty: Ty| {
            let large = self.size_at(word).and_then(|at| bit(assumed.large_sizes, at));
            if ty.is_wide_int() && large == Some(false) { (0, SMALL) } else { ty.range() }
        };
        let last = if assumed.large_positions { i128::from(u64::MAX) } else { SMALL } - 1;
        let bounds = Bounds { positions: (0, last), param };
        for (at, function) in program.all_functions_mut().enumerate() {
            apply(function, |function| fetches::in_units(function, starts));
            let known = Known {
                reciprocals: &self.derived.reciprocals,
                small_tables: !assumed.large_tables,
                faultless: bit(assumed.faultless, at) == Some(true),
            };
            *function = narrow(function, &Ranges::of(function, &bounds), &known);
        }
        program
    }
}
