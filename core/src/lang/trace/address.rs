//! Addresses in tables, and fetches from them.

use std::rc::Rc;

use super::recorder::{Recorder, binary, binary_const, build, constant, known, with};
use crate::ir::{Binary, Op, Table, TableData, Ty, Value};
use crate::memory::read_bits;
use crate::memory::shape::Shape;

/// Which table an address is in.
#[derive(Clone, PartialEq)]
pub(super) enum Origin {
    /// The program's table of this index.
    Bound(u32),
    /// Constant elements of this stride, which become a table if they are read at run time.
    Constant(Rc<[u8]>, u32),
}

/// A place in a table.
#[derive(Clone)]
pub struct Address {
    pub(super) origin: Origin,
    /// A `U64`, in bytes.
    pub(super) offset: Value,
    align: u32,
}

pub(super) fn add_table(table: Table) -> u32 {
    with(|Recorder { program, .. }| {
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
    /// `offset` is a multiple of `align`.
    pub(super) fn new(origin: Origin, offset: Value, align: usize) -> Address {
        Address { origin, offset, align: common_align(16, align) }
    }

    /// How much of the alignment of `shape` it is known to have.
    pub(super) fn align_of(&self, shape: &Shape) -> usize {
        shape.align().min(self.align as usize)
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

    pub(super) fn fetch(&self, ty: Ty) -> Value {
        let table = match (&self.origin, known(self.offset)) {
            (Origin::Bound(table), _) => *table,
            (Origin::Constant(bytes, _), at) if at.is_some() || bytes.is_empty() => {
                let rest = bytes.get(at.unwrap_or(0) as usize..);
                let scalar = rest.and_then(|rest| rest.get(..ty.bytes() as usize));
                // SAFETY: the slice has the size of a `ty`.
                let bits = scalar.map_or(0, |scalar| unsafe { read_bits(scalar.as_ptr(), ty) });
                return constant(ty, bits);
            }
            (Origin::Constant(bytes, stride), _) => {
                let data = TableData::Constant(bytes.to_vec());
                add_table(Table { stride: *stride, align: 16, data })
            }
        };
        build(|b| b.emit(ty, Op::fetch(table, self.offset, self.align)))
    }
}
