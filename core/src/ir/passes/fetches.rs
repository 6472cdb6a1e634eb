//! Counts each position in a table in the units that are read, and not in bytes.
//!
//! Scalars that lie side by side, such as the items of an `[f32; 16]`, share a unit of up to 16
//! bytes where the table's start allows that.

use std::collections::HashMap;

use super::copy::{Copier, replacing};
use crate::ir::{Binary, Builder, Function, Op, Ty, Value};

/// The widest unit.
pub(super) const WIDEST: u32 = 16;

/// A byte offset as `terms + extra`, where each term is a value times a factor. All of it wraps.
#[derive(Default)]
struct Sum {
    terms: Vec<(Value, u64)>,
    extra: u64,
}

impl Sum {
    /// How deep sums are taken apart. Their terms are added up anew, so it has to stay shallow.
    const DEPTH: u32 = 6;

    fn of(function: &Function, offset: Value) -> Sum {
        let mut sum = Sum::default();
        sum.add(function, offset, 1, Sum::DEPTH);
        sum
    }

    fn add(&mut self, function: &Function, value: Value, factor: u64, depth: u32) {
        let constant = |x| if let Op::Const(bits) = function.op(x) { Some(bits) } else { None };
        match function.op(value) {
            Op::Const(bits) => self.extra = self.extra.wrapping_add(bits.wrapping_mul(factor)),
            Op::Binary(Binary::Add, a, b) if depth > 0 => {
                [a, b].into_iter().for_each(|x| self.add(function, x, factor, depth - 1));
            }
            Op::Binary(Binary::Mul, a, b) if depth > 0 && constant(a).or(constant(b)).is_some() => {
                let (x, by) = constant(b).map_or_else(|| (b, constant(a)), |by| (a, Some(by)));
                self.add(function, x, factor.wrapping_mul(by.unwrap_or(1)), depth - 1);
            }
            _ => self.terms.push((value, factor)),
        }
    }

    /// The widest unit that divides every term.
    fn grain(&self) -> u32 {
        1 << self.terms.iter().fold(u64::from(WIDEST), |bits, term| bits | term.1).trailing_zeros()
    }

    /// The number of the unit that holds the byte. `unit` is at most [`Sum::grain`].
    fn in_units(&self, copier: &mut Copier, unit: u32) -> Value {
        let divided = |bytes: u64| (bytes as i64 >> unit.ilog2()) as u64;
        let zero = copier.builder.constant(Ty::U64, 0);
        let terms = self.terms.iter().fold(zero, |sum, &(value, factor)| {
            let value = copier.get(value);
            let term = copier.builder.binary_const(Binary::Mul, value, divided(factor));
            copier.builder.binary(Binary::Add, sum, term)
        });
        copier.builder.binary_const(Binary::Add, terms, divided(self.extra))
    }
}

/// The fetches of `function` that can share a unit with another: the table, the offset and that
/// unit. `starts` gives a power of two that divides a table's start.
fn shared(function: &Function, starts: &dyn Fn(u32) -> u32) -> HashMap<Value, (u32, Sum, u32)> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for value in function.computed() {
        let (ty, Op::Fetch { table, at, .. }) = function.values[value.0 as usize] else { continue };
        let sum = Sum::of(function, at);
        let unit = sum.grain().min(starts(table));
        let (number, skip) = (sum.extra / u64::from(unit), sum.extra as u32 % unit);
        if ty.bytes() < unit && skip.is_multiple_of(ty.bytes()) {
            let group = groups.entry((table, sum.terms.clone(), number)).or_default();
            group.push((value, (table, sum, unit)));
        }
    }
    groups.into_values().filter(|group| group.len() > 1).flatten().collect()
}

/// The tables from which `function` reads wider units if they start at a multiple of [`WIDEST`].
pub(super) fn widened_tables(function: &Function) -> impl Iterator<Item = u32> {
    shared(function, &|_| WIDEST).into_values().map(|(table, ..)| table)
}

/// `function` with every fetch counted in units, or `None` if it has no fetch.
pub(super) fn in_units(function: &Function, starts: &dyn Fn(u32) -> u32) -> Option<Function> {
    let shared = function.fetches().then(|| shared(function, starts))?;
    let fetch = |b: &mut Builder, ty, table, at, unit: u32, skip: u32| {
        b.emit(ty, Op::Fetch { table, at, scale: unit as u8, skip: skip as u8, align: unit as u8 })
    };
    Some(replacing(function, |copier, value| {
        let (ty, Op::Fetch { table, at, align, .. }) = function.values[value.0 as usize] else {
            return None;
        };
        if let Some(&(_, ref sum, unit)) = shared.get(&value) {
            let at = sum.in_units(copier, unit);
            return Some(fetch(&mut copier.builder, ty, table, at, unit, sum.extra as u32 % unit));
        }
        let (unit, at) = (ty.bytes().min(align.into()), copier.get(at));
        let at = divided(&mut copier.builder, at, unit, Sum::DEPTH)
            .unwrap_or_else(|| copier.builder.binary_const(Binary::Shr, at, unit.ilog2().into()));
        Some(fetch(&mut copier.builder, ty, table, at, unit, 0))
    }))
}

/// `bytes / unit`, if that needs no shift. It leaves an item's index as it is, for its check to share.
fn divided(b: &mut Builder, bytes: Value, unit: u32, depth: u32) -> Option<Value> {
    let whole = |bits: u64| bits.is_multiple_of(unit.into()).then_some(bits / u64::from(unit));
    match b.op(bytes) {
        Op::Const(bits) => Some(b.constant(Ty::U64, whole(bits)?)),
        Op::Binary(Binary::Mul, index, size) => {
            Some(b.binary_const(Binary::Mul, index, whole(b.as_const(size)?)?))
        }
        Op::Binary(Binary::Add, x, y) if depth > 0 => {
            let [x, y] = [x, y].map(|term| divided(b, term, unit, depth - 1));
            Some(b.binary(Binary::Add, x?, y?))
        }
        _ => None,
    }
}
