//! Elements and keys as 32-bit words, the form in which they move.

use zipwise_core::ir::{Layout, Ty};

use crate::spirv::{Shader, Val};

/// The `U32`s of a scalar, low half first.
pub(crate) fn split(value: Val<'_>) -> Vec<Val<'_>> {
    if value.ty.bytes() == 8 { value.halves().into() } else { vec![value.bits()] }
}

/// The reverse of [`split`], which takes its words from `words`.
pub(crate) fn join<'s>(ty: Ty, words: &mut impl Iterator<Item = Val<'s>>) -> Val<'s> {
    let mut next = || words.next().expect("a scalar has all its words");
    if ty.bytes() == 8 { Val::join(next(), next()) } else { next() }.read_as(ty)
}

/// The bytes of an element. Padding is zero.
pub(crate) fn pack<'s>(s: &'s Shader<'s>, layout: &Layout, leaves: &[Val<'s>]) -> Vec<Val<'s>> {
    let mut words = vec![s.u32(0); layout.size.div_ceil(4) as usize];
    for (&(start, ty), &leaf) in layout.leaves.iter().zip(leaves) {
        for (at, part) in (start as usize / 4..).zip(split(leaf)) {
            words[at] = words[at] | (part << (start % 4 * 8));
            if straddles(start, ty) {
                words[at + 1] = words[at + 1] | (part >> (32 - start % 4 * 8));
            }
        }
    }
    words
}

/// The leaves of the element with these bytes.
pub(crate) fn unpack<'s>(layout: &Layout, words: &[Val<'s>]) -> Vec<Val<'s>> {
    let leaf = |&(start, ty): &(u32, Ty)| {
        let part = |at: usize| {
            let low = words[at] >> (start % 4 * 8);
            if straddles(start, ty) { low | (words[at + 1] << (32 - start % 4 * 8)) } else { low }
        };
        join(ty, &mut (start as usize / 4..).map(part))
    };
    layout.leaves.iter().map(leaf).collect()
}

/// The bytes of consecutive elements of `size` bytes, each of which is packed.
pub(crate) fn concatenate<'s: 'e, 'e>(
    size: u32,
    elements: impl Iterator<Item = &'e [Val<'s>]>,
) -> Vec<Val<'s>> {
    let mut words: Vec<Val> = Vec::new();
    for (start, element) in (0..).step_by(size as usize).zip(elements) {
        let shift = start % 4 * 8;
        for &word in element {
            match words.last_mut().filter(|_| shift != 0) {
                Some(last) => {
                    *last = *last | (word << shift);
                    words.push(word >> (32 - shift));
                }
                None => words.push(word),
            }
        }
        words.truncate((start + size).div_ceil(4) as usize);
    }
    words
}

fn straddles(start: u32, ty: Ty) -> bool {
    start % 4 + ty.bytes().min(4) > 4
}

/// The layout of a key with these scalars as one little-endian number: the last is the lowest.
pub(crate) fn key_layout(types: impl DoubleEndedIterator<Item = Ty>) -> Layout {
    let mut layout = Layout { size: 0, leaves: Vec::new() };
    for ty in types.rev() {
        layout.leaves.insert(0, (layout.size, ty.unsigned()));
        layout.size += ty.bytes();
    }
    layout
}

/// The words of the number that sorts as a key does, lowest first. Its scalars are unsigned.
pub(crate) fn key<'s>(s: &'s Shader<'s>, leaves: &[Val<'s>]) -> Vec<Val<'s>> {
    let layout = key_layout(leaves.iter().map(|leaf| leaf.ty));
    pack(s, &layout, leaves)
}
