//! Addresses in tables, and fetches from them.

use std::rc::Rc;

use super::{Tracer, binary, binary_const, build, constant, with};
use crate::ir::{Binary, Op, Table, TableData, Ty, Value};
use crate::memory::read_bits;
use crate::memory::shape::Shape;

/// The table of an empty slice that comes from nowhere.
const NO_TABLE: u64 = u32::MAX as u64;

/// The tables that a slice in a variable can point into.
#[derive(Default)]
pub(super) struct Tables {
    stored: Vec<u32>,
    /// How many there were at the first fetch through such a slice.
    at_first_fetch: Option<usize>,
}

impl Tables {
    /// In a loop, a fetch may see a table that is stored further on. The trace must then run
    /// again, knowing them all.
    pub(super) fn for_another_pass(self) -> Option<Tables> {
        let missed = self.at_first_fetch.is_some_and(|known| known < self.stored.len());
        missed.then_some(Tables { stored: self.stored, at_first_fetch: None })
    }
}

#[derive(Clone)]
enum Origin {
    /// A `U32`: the index of a table, which is known only at run time after a variable.
    Table(Value),
    /// Constant elements of this stride, which become a table if they are read at run time.
    Constant(Rc<[u8]>, u32),
}

/// A place in a table.
#[derive(Clone)]
pub struct Address {
    origin: Origin,
    /// A `U64`, in bytes.
    offset: Value,
    align: u32,
}

pub(super) fn add_table(table: Table) -> u32 {
    with(|Tracer { program, .. }| {
        let known = program.tables.iter().position(|known| *known == table);
        known.unwrap_or_else(|| {
            program.tables.push(table);
            program.tables.len() - 1
        }) as u32
    })
}

/// The largest power of two, up to `align`, that divides `offset`.
fn common_align(align: u32, offset: usize) -> u32 {
    1 << (offset as u64 | u64::from(align)).trailing_zeros()
}

impl Address {
    pub(super) fn in_table(table: Value, offset: Value, align: usize) -> Address {
        Address { origin: Origin::Table(table), offset, align: common_align(16, align) }
    }

    pub(super) fn nowhere() -> Address {
        Address::in_table(constant(Ty::U32, NO_TABLE), constant(Ty::U64, 0), 1)
    }

    pub(super) fn of_constant(bytes: Vec<u8>, item: &Shape) -> Address {
        let origin = Origin::Constant(bytes.into(), item.size() as u32);
        Address { origin, offset: constant(Ty::U64, 0), align: 16 }
    }

    pub(super) fn field(&self, offset: usize) -> Address {
        Address {
            origin: self.origin.clone(),
            offset: binary_const(Binary::Add, self.offset, offset as u64),
            align: common_align(self.align, offset),
        }
    }

    pub(super) fn item(&self, item: &Shape, at: Value) -> Address {
        let offset = binary_const(Binary::Mul, at, item.size() as u64);
        Address {
            origin: self.origin.clone(),
            offset: binary(Binary::Add, self.offset, offset),
            align: common_align(self.align, item.size()),
        }
    }

    fn table(&self) -> Value {
        match &self.origin {
            Origin::Table(table) => *table,
            Origin::Constant(bytes, stride) => {
                let data = TableData::Constant(bytes.to_vec());
                constant(Ty::U32, add_table(Table { stride: *stride, align: 16, data }).into())
            }
        }
    }

    /// The table and offset, to be kept in variables.
    pub(super) fn leaves(&self) -> [Value; 2] {
        let table = self.table();
        with(|Tracer { builder, tables, .. }| {
            let known = builder.as_const(table).filter(|&known| known != NO_TABLE);
            tables
                .stored
                .extend(known.map(|known| known as u32).filter(|k| !tables.stored.contains(k)));
        });
        [table, self.offset]
    }

    pub(super) fn fetch(&self, ty: Ty) -> Value {
        if let (Origin::Constant(bytes, _), Some(offset)) =
            (&self.origin, build(|b| b.as_const(self.offset)))
        {
            let scalar =
                bytes.get(offset as usize..).and_then(|rest| rest.get(..ty.bytes() as usize));
            // SAFETY: the slice holds a `ty`.
            return constant(
                ty,
                scalar.map_or(0, |scalar| unsafe { read_bits(scalar.as_ptr(), ty) }),
            );
        }
        let (table, offset, align) = (self.table(), self.offset, self.align);
        with(|Tracer { builder: b, tables, .. }| match b.as_const(table) {
            Some(NO_TABLE) => b.constant(ty, 0),
            Some(table) => b.emit(ty, Op::fetch(table as u32, offset, align)),
            None => {
                tables.at_first_fetch.get_or_insert(tables.stored.len());
                if let [table] = tables.stored[..] {
                    return b.emit(ty, Op::fetch(table, offset, align));
                }
                let found = b.var(ty, 1);
                for &candidate in &tables.stored {
                    let is_it = b.binary_const(Binary::Eq, table, candidate.into());
                    b.open_if(is_it);
                    let value = b.emit(ty, Op::fetch(candidate, offset, align));
                    b.set(found, value);
                    b.close();
                }
                b.get(found)
            }
        })
    }
}
