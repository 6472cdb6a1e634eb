//! The structure of a kernel's types, known at compile time.

use std::fmt::Write;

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

    /// Whether some bytes are no valid element.
    fn is_picky(&self) -> bool {
        match *self {
            Shape::Scalar(Ty::Bool) | Shape::Choice(..) => true,
            Shape::Record { fields, .. } => fields.iter().any(|field| field.shape.is_picky()),
            Shape::Array(item, _) => item.is_picky(),
            _ => false,
        }
    }

    /// Makes every bool and enum valid in elements that a device wrote.
    ///
    /// # Safety
    ///
    /// `start` must be valid to read and write `len` elements, whose scalars are initialised.
    pub unsafe fn repair(&self, start: *mut u8, len: usize) {
        if !self.is_picky() {
            return;
        }
        let size = self.size();
        self.visit(0, &mut |offset, ty, leaf| {
            let places = (0..len).map(|row| start.wrapping_add(row * size + offset));
            match *leaf {
                // SAFETY: each place is a scalar of one of the caller's elements.
                Shape::Scalar(Ty::Bool) => places.for_each(|at| unsafe { *at = (*at).min(1) }),
                Shape::Choice(_, variants) => places.for_each(|at| {
                    // SAFETY: as above.
                    let found = ty.number(unsafe { read_bits(at, ty) });
                    if variants.iter().all(|variant| variant.1 != found) {
                        // SAFETY: as above.
                        unsafe { write_bits(at, ty, variants[0].1 as u64) };
                    }
                }),
                _ => {}
            }
        });
    }

    /// Writes an element as `Debug` would, from the bits of its scalars.
    pub fn show(&self, bits: &mut dyn Iterator<Item = u64>, text: &mut String) {
        let (open, close) = match *self {
            Shape::Record { name, .. } => (format!("{name} {{ "), " }"),
            Shape::Array(..) => ("[".to_owned(), "]"),
            _ => return text.push_str(&self.show_scalar(bits.next().unwrap_or(0))),
        };
        text.push_str(&open);
        for at in 0..self.parts() {
            text.push_str(if at == 0 { "" } else { ", " });
            if let Shape::Record { fields, .. } = self {
                let _ = write!(text, "{}: ", fields[at].name);
            }
            self.part(at).1.show(bits, text);
        }
        text.push_str(close);
    }

    /// The value of a float of any width.
    pub fn float(&self, bits: u64) -> Option<f64> {
        match *self {
            Shape::Scalar(Ty::F32) => Some(f32::from_bits(bits as u32).into()),
            Shape::Scalar(Ty::F64) => Some(f64::from_bits(bits)),
            Shape::Half { brain: true } => Some(half::bf16::from_bits(bits as u16).into()),
            Shape::Half { brain: false } => Some(half::f16::from_bits(bits as u16).into()),
            _ => None,
        }
    }

    fn show_scalar(&self, bits: u64) -> String {
        match (self, self.float(bits)) {
            (Shape::Scalar(Ty::F64), Some(value)) => format!("{value:?}"),
            (_, Some(value)) => format!("{:?}", value as f32),
            (Shape::Scalar(Ty::Bool), _) => (bits != 0).to_string(),
            (Shape::Choice(ty, variants), _) => {
                let variant = variants.iter().find(|variant| variant.1 == ty.number(bits));
                variant.map_or_else(|| bits.to_string(), |variant| variant.0.to_owned())
            }
            _ => self.scalar().map_or(0, |ty| ty.number(bits)).to_string(),
        }
    }
}

/// The zero-extended bits of a scalar.
///
/// # Safety
///
/// `at` must be valid to read an initialised `ty`, aligned or not.
#[inline]
pub unsafe fn read_bits(at: *const u8, ty: Ty) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match ty.bytes() {
            1 => at.read().into(),
            2 => at.cast::<u16>().read_unaligned().into(),
            4 => at.cast::<u32>().read_unaligned().into(),
            _ => at.cast::<u64>().read_unaligned(),
        }
    }
}

/// Writes the low bits of `bits` as a scalar.
///
/// # Safety
///
/// `at` must be valid to write a `ty`, aligned or not.
#[inline]
pub unsafe fn write_bits(at: *mut u8, ty: Ty, bits: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        match ty.bytes() {
            1 => at.write(bits as u8),
            2 => at.cast::<u16>().write_unaligned(bits as u16),
            4 => at.cast::<u32>().write_unaligned(bits as u32),
            _ => at.cast::<u64>().write_unaligned(bits),
        }
    }
}
