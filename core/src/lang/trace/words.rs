//! Scalars packed into words. An enum lies in memory so, since its variants share bytes.

use super::Node;
use super::recorder::{binary, binary_const, build, cast, constant, select, ty};
use crate::ir::{Binary, Op, Ty, Value};
use crate::memory::shape::Shape;
use crate::memory::tag::Tag;

/// Consecutive unsigned integers of one type, as little-endian bytes.
pub(crate) struct Words {
    unit: Ty,
    pub(crate) values: Vec<Value>,
}

impl Words {
    /// `bytes` bytes that are zero.
    pub(crate) fn zeros(unit: Ty, bytes: usize) -> Words {
        Words { unit, values: vec![constant(unit, 0); bytes / unit.bytes() as usize] }
    }

    /// Each word that holds part of a `scalar` at `offset`, and how many bits later the scalar starts.
    fn spanned(&self, offset: usize, scalar: Ty) -> impl Iterator<Item = (usize, i64)> + use<> {
        let unit = self.unit.bytes() as usize;
        let words = offset / unit..(offset + scalar.bytes() as usize).div_ceil(unit);
        words.map(move |at| (at, 8 * (offset as i64 - (at * unit) as i64)))
    }

    /// Sets the bits of `value` at `offset`.
    pub(crate) fn insert(&mut self, offset: usize, value: Value) {
        let bits = match ty(value) {
            float if float.is_float() => build(|b| b.emit(float.unsigned(), Op::Bitcast(value))),
            other => cast(value, other.unsigned()),
        };
        for (at, later) in self.spanned(offset, ty(value)) {
            let part = match later {
                0.. => binary_const(Binary::Shl, cast(bits, self.unit), later as u64),
                _ => cast(binary_const(Binary::Shr, bits, -later as u64), self.unit),
            };
            self.values[at] = binary(Binary::Or, self.values[at], part);
        }
    }

    /// The `scalar` at `offset`.
    fn extract(&self, offset: usize, scalar: Ty) -> Value {
        let unsigned = scalar.unsigned();
        let parts = self.spanned(offset, scalar).map(|(at, later)| match later {
            0.. => cast(binary_const(Binary::Shr, self.values[at], later as u64), unsigned),
            _ => binary_const(Binary::Shl, cast(self.values[at], unsigned), -later as u64),
        });
        let bits = parts.reduce(|low, high| binary(Binary::Or, low, high)).expect("it has a byte");
        match scalar {
            Ty::Bool => binary_const(Binary::Ne, bits, 0),
            _ if scalar.is_float() => build(|b| b.emit(scalar, Op::Bitcast(bits))),
            _ => cast(bits, scalar),
        }
    }
}

impl Tag {
    /// The position of the variant, as its enum's first field. `read` gives an integer of the tag.
    pub(super) fn position(&self, read: impl FnOnce(usize, Ty) -> Value) -> Value {
        if self.names.len() == 1 {
            return constant(Ty::U32, 0);
        }
        // The numbers of a tag of 16 bytes are small, so its low half tells them apart.
        let integer = Ty::int(self.width.min(8), false);
        let (bits, first) = (read(self.offset, integer), self.first() as u64 & integer.mask());
        match (self.names.len(), self.untagged) {
            (2, Some(0)) => binary_const(Binary::Eq, bits, first.wrapping_add(1) & integer.mask()),
            (2, _) => binary_const(Binary::Ne, bits, first),
            (count, untagged) => {
                let position = binary_const(Binary::Sub, bits, first);
                let is_listed = binary_const(Binary::Le, position, count as u64 - 1);
                let otherwise = constant(Ty::U32, untagged.unwrap_or(0) as u64);
                select(is_listed, cast(position, Ty::U32), otherwise)
            }
        }
    }

    fn insert(&self, position: Value, words: &mut Words) {
        for start in (0..self.width).step_by(8) {
            let integer = Ty::int(self.width.min(8), false);
            let bits =
                (0..self.names.len()).fold(constant(integer, 0), |others, variant| {
                    match self.number(variant).map_or(0, |number| (number >> (8 * start)) as u64) {
                        0 => others,
                        own => {
                            let is_it = binary_const(Binary::Eq, position, variant as u64);
                            select(is_it, constant(integer, own), others)
                        }
                    }
                });
            words.insert(self.offset + start, bits);
        }
    }
}

/// The value of `shape` that is stored as `values`. The fields of other variants are garbage.
pub(super) fn unpack(shape: &Shape, unit: Ty, values: Vec<Value>) -> Node {
    let (words, tag) = (Words { unit, values }, shape.stored_tag());
    let position = tag.map(|tag| Node::Scalar(tag.position(|at, ty| words.extract(at, ty))));
    let fields = shape.fields()[usize::from(tag.is_some())..].iter().map(|field| {
        let mut leaves = Vec::new();
        field.shape.visit(field.offset, &mut |at, ty, _| leaves.push(words.extract(at, ty)));
        let mut leaves = leaves.into_iter();
        Node::assemble(field.shape, &mut |_| leaves.next().expect("the shape is the same"))
    });
    Node::group(position.into_iter().chain(fields))
}

/// The words of a `shape`, from the leaves of each field in turn. Those of other variants are zeros.
pub(super) fn pack(shape: &Shape, unit: Ty, leaves: Vec<Value>) -> Vec<Value> {
    let (mut words, mut leaves) = (Words::zeros(unit, shape.size()), leaves.into_iter());
    let (mut next, tag) = (|| leaves.next().expect("the shape is the same"), shape.stored_tag());
    if let Some(tag) = tag {
        tag.insert(next(), &mut words);
    }
    for field in &shape.fields()[usize::from(tag.is_some())..] {
        field.shape.visit(field.offset, &mut |at, _, _| words.insert(at, next()));
    }
    words.values
}
