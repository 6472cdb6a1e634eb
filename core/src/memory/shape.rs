//! The structure of a kernel's types, known at compile time.

use crate::ir::{Layout, Ty};

/// The structure of a type. Offsets and sizes mean something only for elements.
#[derive(Debug, PartialEq)]
pub enum Shape {
    /// A number or a bool.
    Scalar(Ty),
    /// `bf16` if `brain`, else `f16`. The IR sees its bits.
    Half {
        /// Whether it is `bf16`.
        brain: bool,
    },
    /// A fieldless enum: its tag's type, and each variant's name and discriminant.
    Choice(Ty, &'static [(&'static str, i128)]),
    /// A struct, a tuple or an option.
    Record {
        /// Its name, for reports.
        name: &'static str,
        /// Its size in bytes.
        size: usize,
        /// Its alignment in bytes.
        align: usize,
        /// Its fields, in the order of their declaration.
        fields: &'static [FieldShape],
    },
    /// This many items.
    Array(&'static Shape, usize),
    /// A borrowed run of items.
    Slice(&'static Shape),
}

/// One field of a record.
#[derive(Debug, PartialEq)]
pub struct FieldShape {
    /// Its name or index.
    pub name: &'static str,
    /// Its byte offset.
    pub offset: usize,
    /// Its structure.
    pub shape: &'static Shape,
}

/// The scalars that stand for a slice: its table, its first byte and its length.
pub(crate) const SLICE_LEAVES: [Ty; 3] = [Ty::U32, Ty::U64, Ty::U64];

impl Shape {
    /// The shape of the record `T`.
    pub const fn record<T>(name: &'static str, fields: &'static [FieldShape]) -> Shape {
        Shape::Record { name, size: size_of::<T>(), align: align_of::<T>(), fields }
    }

    /// The shape of the fieldless enum `T`, which is stored as its discriminant.
    pub const fn choice<T>(variants: &'static [(&'static str, i128)]) -> Shape {
        let (mut at, mut signed) = (0, false);
        while at < variants.len() {
            signed |= variants[at].1 < 0;
            at += 1;
        }
        let size = if size_of::<T>() == 0 { 1 } else { size_of::<T>() };
        Shape::Choice(Ty::int(size, signed), variants)
    }

    /// An element's size in bytes.
    pub const fn size(&self) -> usize {
        match *self {
            Shape::Scalar(ty) | Shape::Choice(ty, _) => ty.bytes() as usize,
            Shape::Half { .. } => 2,
            Shape::Record { size, .. } => size,
            Shape::Array(item, len) => item.size() * len,
            Shape::Slice(_) => 0,
        }
    }

    /// An element's alignment in bytes.
    pub const fn align(&self) -> usize {
        match *self {
            Shape::Scalar(Ty::U64 | Ty::I64 | Ty::F64) | Shape::Choice(Ty::U64 | Ty::I64, _) => {
                align_of::<u64>()
            }
            Shape::Record { align, .. } => align,
            Shape::Array(item, _) | Shape::Slice(item) => item.align(),
            _ => self.size(),
        }
    }

    /// Its type in the IR, if it is one scalar.
    pub const fn scalar(&self) -> Option<Ty> {
        match *self {
            Shape::Scalar(ty) | Shape::Choice(ty, _) => Some(ty),
            Shape::Half { .. } => Some(Ty::U16),
            _ => None,
        }
    }

    /// Whether it is an integer.
    pub const fn is_integer(&self) -> bool {
        matches!(self, Shape::Scalar(ty) if ty.is_int())
    }

    /// How many fields or items it has.
    pub(crate) fn parts(&self) -> usize {
        match *self {
            Shape::Record { fields, .. } => fields.len(),
            Shape::Array(_, len) => len,
            _ => 0,
        }
    }

    /// The byte offset and shape of a field or an item.
    pub(crate) fn part(&self, at: usize) -> (usize, &'static Shape) {
        match *self {
            Shape::Record { fields, .. } => (fields[at].offset, fields[at].shape),
            Shape::Array(item, _) => (item.size() * at, item),
            _ => unreachable!("only records and arrays have parts"),
        }
    }

    /// Visits the byte offset, type and shape of each scalar of an element, in order.
    pub fn visit(&self, start: usize, leaf: &mut dyn FnMut(usize, Ty, &Shape)) {
        match self.scalar() {
            Some(ty) => leaf(start, ty, self),
            None => (0..self.parts())
                .map(|at| self.part(at))
                .for_each(|(offset, part)| part.visit(start + offset, leaf)),
        }
    }

    /// An element's layout for the IR.
    pub fn layout(&self) -> Layout {
        let mut leaves = Vec::new();
        self.visit(0, &mut |offset, ty, _| leaves.push((offset as u32, ty)));
        Layout { size: self.size() as u32, leaves }
    }
}
