//! The structure of a kernel's types, known at compile time.

use std::fmt;
use std::ops::Range;

use super::tag::Tag;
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
    /// A `char`, which is a `U32`.
    Char,
    /// `i128` if `signed`, else `u128`. Its parts are its low and its high `u64`.
    Wide {
        /// Whether it is `i128`.
        signed: bool,
    },
    /// A fieldless enum: its tag's type, each variant's name and discriminant, and its own type.
    Choice(Ty, &'static [(&'static str, i128)], Declared),
    /// A struct, a tuple, or an enum with fields. An enum's first field is its variant's position.
    Record {
        /// Its name, for reports.
        name: &'static str,
        /// Its size in bytes.
        size: usize,
        /// Its alignment in bytes.
        align: usize,
        /// Its fields, in the order of their declaration.
        fields: &'static [FieldShape],
        /// The fields of each variant, if it is an enum.
        variants: &'static [Range<usize>],
        /// How it lies in memory.
        stored: Stored,
        /// Its type.
        declared: Declared,
    },
    /// This many items.
    Array(&'static Shape, usize),
    /// A borrowed run of items.
    Slice(&'static Shape),
    /// A shared reference.
    Reference(&'static Shape),
}

/// rustc's name for a type, if it is one of the user's. It is no part of the structure, so all are equal.
#[derive(Clone, Copy)]
pub struct Declared(Option<fn() -> &'static str>);

impl PartialEq for Declared {
    fn eq(&self, _: &Declared) -> bool {
        true
    }
}

impl fmt::Debug for Declared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map(|name| name()).fmt(f)
    }
}

/// How a record lies in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    /// It is no element.
    Nowhere,
    /// Its scalars are those of its fields.
    Fields,
    /// Its scalars are unsigned words that cover all its bytes. Those that no field of its variant
    /// holds may be uninitialised on the host, and are written as zeros.
    Words {
        /// The bytes of a word.
        unit: usize,
        /// What tells its variant, if it is an enum.
        tag: Option<Tag>,
    },
}

/// One field of a record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FieldShape {
    /// Its name or index.
    pub name: &'static str,
    /// Its byte offset.
    pub offset: usize,
    /// Its structure.
    pub shape: &'static Shape,
}

impl FieldShape {
    /// A field of which only the name counts.
    pub const fn named(name: &'static str) -> FieldShape {
        FieldShape { name, offset: 0, shape: &Shape::Scalar(Ty::Bool) }
    }
}

impl Shape {
    /// The name of `Reverse`, which no type of a user's can have.
    pub(crate) const REVERSE: &str = "cmp::Reverse";
    /// That of `RangeInclusive`.
    pub(crate) const CLOSED_RANGE: &str = "..=";

    /// The shape of the record `T`.
    pub const fn record<T>(name: &'static str, fields: &'static [FieldShape]) -> Shape {
        Shape::tagged::<T>(name, fields, &[])
    }

    /// The shape of the enum `T`, which has fields.
    pub const fn tagged<T>(
        name: &'static str,
        fields: &'static [FieldShape],
        variants: &'static [Range<usize>],
    ) -> Shape {
        let (size, align) = (size_of::<T>(), align_of::<T>());
        Shape::Record {
            name,
            size,
            align,
            fields,
            variants,
            stored: Stored::Nowhere,
            declared: Declared(None),
        }
    }

    /// The same record or enum, as the user's type `T`.
    pub const fn declared_as<T: ?Sized>(mut self) -> Shape {
        if let Shape::Record { declared, .. } | Shape::Choice(.., declared) = &mut self {
            *declared = Declared(Some(std::any::type_name::<T>));
        }
        self
    }

    /// rustc's name for its type, if that is one of the user's.
    pub(crate) fn declared_name(&self) -> Option<&'static str> {
        let (Shape::Record { declared, .. } | Shape::Choice(.., declared)) = self else {
            return None;
        };
        declared.0.map(|name| name())
    }

    /// The same record, stored in another way.
    pub(crate) const fn kept(mut self, way: Stored) -> Shape {
        if let Shape::Record { stored, .. } = &mut self {
            *stored = way;
        }
        self
    }

    /// The same struct as an element, if its fields are elements. They have their offsets.
    pub const fn of_elements(self) -> Shape {
        let mut at = 0;
        while at < self.parts() && self.part(at).1.is_element() {
            at += 1;
        }
        if at == self.parts() { self.kept(Stored::Fields) } else { self }
    }

    /// Whether it is that of an element.
    pub(crate) const fn is_element(&self) -> bool {
        match self {
            Shape::Record { stored: Stored::Nowhere, .. }
            | Shape::Slice(_)
            | Shape::Reference(_) => false,
            Shape::Array(item, _) => item.is_element(),
            _ => true,
        }
    }

    /// What tells its variant, if it is an element and an enum with fields.
    pub(crate) const fn stored_tag(&self) -> Option<&Tag> {
        match self {
            Shape::Record { stored: Stored::Words { tag, .. }, .. } => tag.as_ref(),
            _ => None,
        }
    }

    /// The type of its words, if it is stored as words.
    pub(crate) fn word(&self) -> Option<Ty> {
        match *self {
            Shape::Record { stored: Stored::Words { unit, .. }, .. } => Some(Ty::int(unit, false)),
            _ => None,
        }
    }

    /// Whether some of its scalars are words, whose bytes may be uninitialised on the host.
    pub fn has_words(&self) -> bool {
        match self {
            Shape::Array(item, _) => item.has_words(),
            _ => self.word().is_some() || self.fields().iter().any(|field| field.shape.has_words()),
        }
    }

    /// The shape of the fieldless enum `T`, which is stored as its discriminant.
    pub const fn choice<T>(variants: &'static [(&'static str, i128)]) -> Shape {
        let (mut at, mut signed) = (0, false);
        while at < variants.len() {
            signed |= variants[at].1 < 0;
            at += 1;
        }
        // An enum of one variant takes no room, whatever its discriminant.
        let size = match size_of::<T>() {
            0 if variants[0].1 == 0 => 1,
            0 => 8,
            size => size,
        };
        Shape::Choice(Ty::int(size, signed), variants, Declared(None))
    }

    /// An element's size in bytes.
    pub const fn size(&self) -> usize {
        match *self {
            Shape::Scalar(ty) | Shape::Choice(ty, ..) => ty.bytes() as usize,
            Shape::Half { .. } => 2,
            Shape::Char => 4,
            Shape::Wide { .. } => 16,
            Shape::Record { size, .. } => size,
            Shape::Array(item, len) => item.size() * len,
            Shape::Slice(_) | Shape::Reference(_) => 0,
        }
    }

    /// An element's alignment in bytes.
    pub const fn align(&self) -> usize {
        match *self {
            Shape::Scalar(Ty::U64 | Ty::I64 | Ty::F64) | Shape::Choice(Ty::U64 | Ty::I64, ..) => {
                align_of::<u64>()
            }
            Shape::Wide { .. } => align_of::<u128>(),
            Shape::Record { align, .. } => align,
            Shape::Array(item, _) | Shape::Slice(item) => item.align(),
            _ => self.size(),
        }
    }

    /// Its type in the IR, if it is one scalar.
    pub const fn scalar(&self) -> Option<Ty> {
        match *self {
            Shape::Scalar(ty) | Shape::Choice(ty, ..) => Some(ty),
            Shape::Half { .. } => Some(Ty::U16),
            Shape::Char => Some(Ty::U32),
            _ => None,
        }
    }

    /// Whether it is an integer.
    pub const fn is_integer(&self) -> bool {
        matches!(self, Shape::Scalar(ty) if ty.is_int())
    }

    /// A record's fields.
    pub(crate) const fn fields(&self) -> &'static [FieldShape] {
        if let Shape::Record { fields, .. } = self { fields } else { &[] }
    }

    /// The fields of each variant, if it is an enum that has any.
    pub(crate) const fn variants(&self) -> &'static [Range<usize>] {
        if let Shape::Record { variants, .. } = self { variants } else { &[] }
    }

    /// The fields of a struct, or of an enum's `variant`.
    pub(crate) const fn fields_of(&self, variant: usize) -> &'static [FieldShape] {
        match self.variants() {
            [] => self.fields(),
            all => self.fields().split_at(all[variant].end).0.split_at(all[variant].start).1,
        }
    }

    /// The position of a struct's field, or of one in an enum's `variant`.
    pub(crate) fn field_of(&self, variant: usize, name: &str) -> usize {
        let mut own = self.variants().get(variant).cloned().unwrap_or(0..self.fields().len());
        own.find(|&at| self.fields()[at].name == name).expect("rustc has checked the field")
    }

    /// The type and bits of the tag of an enum's `variant`.
    pub(crate) fn tag(&self, variant: usize) -> Option<(Ty, u64)> {
        match *self {
            Shape::Choice(ty, variants, _) => Some((ty, variants[variant].1 as u64)),
            Shape::Record { fields, variants: [_, ..], .. } => {
                Some((fields[0].shape.scalar()?, variant as u64))
            }
            _ => None,
        }
    }

    /// Whether it is that of a `Reverse`.
    pub(crate) fn is_reversed(&self) -> bool {
        matches!(self, Shape::Record { name: Shape::REVERSE, .. })
    }

    /// Whether it is a range that includes its end.
    pub(crate) fn is_closed_range(&self) -> bool {
        matches!(self, Shape::Record { name: Shape::CLOSED_RANGE, .. })
    }

    /// How many fields or items it has.
    pub(crate) const fn parts(&self) -> usize {
        match *self {
            Shape::Record { fields, .. } => fields.len(),
            Shape::Array(_, len) => len,
            Shape::Wide { .. } => 2,
            _ => 0,
        }
    }

    /// The byte offset and shape of a field or an item.
    pub(crate) const fn part(&self, at: usize) -> (usize, &'static Shape) {
        match *self {
            Shape::Record { fields, .. } => (fields[at].offset, fields[at].shape),
            Shape::Array(item, _) => (item.size() * at, item),
            Shape::Wide { .. } => {
                (8 * (at ^ cfg!(target_endian = "big") as usize), &Shape::Scalar(Ty::U64))
            }
            _ => panic!("only records and arrays have parts"),
        }
    }

    /// Visits the byte offset, type and shape of each scalar of an element, in order.
    pub fn visit(&self, start: usize, leaf: &mut dyn FnMut(usize, Ty, &Shape)) {
        match (self.scalar(), self.word()) {
            (Some(ty), _) => leaf(start, ty, self),
            (_, Some(word)) => (start..start + self.size())
                .step_by(word.bytes() as usize)
                .for_each(|offset| leaf(offset, word, &Shape::Scalar(word))),
            _ => (0..self.parts())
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
