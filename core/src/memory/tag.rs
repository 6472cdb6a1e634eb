//! Where rustc keeps an enum's variant, found and checked while the program compiles.
//!
//! Rust promises no layout for enums. So the compiler's own interpreter is shown values of each
//! variant with some bytes exchanged or left out, and asked which variant it sees. It refuses to read
//! padding or an invalid tag, so a wrong guess here is a compile error.

use std::mem::MaybeUninit;

use super::shape::{FieldShape, Shape, Stored};
use crate::ir::Ty;

/// The bytes that tell an enum's variant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tag {
    /// Their byte offset.
    pub(crate) offset: usize,
    /// Their number, which is 0 if an only variant needs none.
    pub(crate) width: usize,
    /// The number in them for the variant at position 0. Each later one has the next.
    first: u128,
    /// The variant that has no number: the bytes are one of its fields, which never holds one.
    pub(crate) untagged: Option<usize>,
    /// The name of each variant.
    pub(crate) names: &'static [&'static str],
}

impl Tag {
    const fn wrapped(&self, number: u128) -> u128 {
        if self.width == 16 { number } else { number & ((1 << (8 * self.width)) - 1) }
    }

    /// The number that stands for `variant`, if one does.
    pub(crate) const fn number(&self, variant: usize) -> Option<u128> {
        match self.untagged {
            Some(untagged) if untagged == variant => None,
            _ => Some(self.wrapped(self.first.wrapping_add(variant as u128))),
        }
    }

    /// The number of the variant at position 0, even if that goes without.
    pub(crate) fn first(&self) -> u128 {
        self.first
    }

    /// # Safety
    ///
    /// `element` must be valid to read, with its tag initialised.
    const unsafe fn read(&self, element: *const u8) -> u128 {
        let mut bytes = [0; 16];
        let low = if cfg!(target_endian = "big") { 16 - self.width } else { 0 };
        // SAFETY: the tag is within the caller's element, and has at most 16 bytes.
        unsafe { element.add(self.offset).copy_to(bytes.as_mut_ptr().add(low), self.width) };
        u128::from_ne_bytes(bytes)
    }

    /// The position of the variant of `element`, unless its tag is invalid.
    ///
    /// # Safety
    ///
    /// `element` must be valid to read, with its tag initialised.
    pub(crate) const unsafe fn variant(&self, element: *const u8) -> Option<usize> {
        // SAFETY: the caller's element has an initialised tag.
        let position = self.wrapped(unsafe { self.read(element) }.wrapping_sub(self.first));
        if position < self.names.len() as u128 { Some(position as usize) } else { self.untagged }
    }

    /// Writes the number of `variant`, if it has one.
    ///
    /// # Safety
    ///
    /// `element` must be valid to write.
    pub(crate) const unsafe fn write(&self, element: *mut u8, variant: usize) {
        let Some(number) = self.number(variant) else { return };
        let low = if cfg!(target_endian = "big") { 16 - self.width } else { 0 };
        let bytes = number.to_ne_bytes();
        // SAFETY: the tag is within the caller's element, and has at most 16 bytes.
        unsafe { element.add(self.offset).copy_from(bytes.as_ptr().add(low), self.width) };
    }
}

/// The byte offset of `field`, which is within `whole`.
///
/// # Safety
///
/// Only a constant may call it.
pub const unsafe fn offset_within<T, F>(whole: &T, field: &F) -> usize {
    let (whole, field) = (std::ptr::from_ref(whole), std::ptr::from_ref(field));
    // SAFETY: the interpreter refuses pointers into different values.
    unsafe { field.byte_offset_from_unsigned(whole) }
}

/// Whether rustc takes two images for the same variant. It reads only their tags.
const unsafe fn same_variant<T>(a: &MaybeUninit<T>, b: &MaybeUninit<T>) -> bool {
    // SAFETY: the interpreter refuses a tag that is not valid, and a byte that is not initialised.
    unsafe {
        let both = [a.assume_init_ref(), b.assume_init_ref()];
        let both = [std::mem::discriminant(both[0]), std::mem::discriminant(both[1])];
        let (bytes, size) = (both.as_ptr().cast::<u8>(), size_of_val(&both[0]));
        let mut at = 0;
        while at < size && *bytes.add(at) == *bytes.add(size + at) {
            at += 1;
        }
        at == size
    }
}

/// Whether `width` bytes of `sample` at `offset`, laid over `base`, make that its variant.
const unsafe fn decides<T>(
    (offset, width): (usize, usize),
    sample: &MaybeUninit<T>,
    base: &MaybeUninit<T>,
) -> bool {
    // SAFETY: the interpreter refuses bytes outside the images.
    unsafe {
        let mut image = std::ptr::read(base);
        let bytes = sample.as_ptr().cast::<u8>().add(offset);
        bytes.copy_to(image.as_mut_ptr().cast::<u8>().add(offset), width);
        same_variant(&image, sample)
    }
}

/// The scalar or the inner tag, within the `shape` at `start` of `sample`, whose spare values stand for
/// the variant of `other`.
const unsafe fn niche<T>(
    (shape, start): (&Shape, usize),
    sample: &MaybeUninit<T>,
    other: &MaybeUninit<T>,
) -> Option<(usize, usize)> {
    let place = match (shape, shape.stored_tag()) {
        (Shape::Scalar(Ty::Bool) | Shape::Char | Shape::Choice(..), _) => (start, shape.size()),
        (_, Some(tag)) if tag.width > 0 => (start + tag.offset, tag.width),
        _ if !shape.is_picky() => return None,
        _ => {
            // An only variant's fields follow the position of that variant.
            let mut at = shape.stored_tag().is_some() as usize;
            while at < shape.parts() {
                let (offset, part) = shape.part(at);
                // SAFETY: the caller is a constant.
                if let Some(found) = unsafe { niche((part, start + offset), sample, other) } {
                    return Some(found);
                }
                at += 1;
            }
            return None;
        }
    };
    // SAFETY: the caller is a constant.
    if unsafe { decides(place, sample, other) } { Some(place) } else { None }
}

/// The width of a tag at the start of an enum, or `None` if a field is there. Without a `repr`, rustc
/// widens the tag up to the first field.
const fn leading_width(fields: &[FieldShape], variants: usize, repr: usize) -> Option<usize> {
    let (mut at, mut gap) = (1, usize::MAX);
    while at < fields.len() {
        let FieldShape { offset, shape, .. } = fields[at];
        if (shape.size() > 0 || shape.align() > 1) && offset < gap {
            gap = offset;
        }
        at += 1;
    }
    match gap {
        0 => None,
        _ if repr > 0 => Some(repr),
        1 | 2 | 4 | 8 | 16 => Some(gap),
        _ => Some(if variants <= 256 { 1 } else { 2 }),
    }
}

impl Shape {
    /// The shape of the enum `T` as an element. Its fields have their offsets, `samples` has a value
    /// of each variant, and `repr` is the size that an attribute gives its tag, or 0.
    ///
    /// # Safety
    ///
    /// Only a constant may call it.
    pub const unsafe fn with_tag<T>(
        self,
        samples: &[MaybeUninit<T>],
        names: &'static [&'static str],
        repr: usize,
    ) -> Shape {
        let (fields, variants) = (self.fields(), self.variants());
        let mut tag = Tag { offset: 0, width: 0, first: 0, untagged: None, names };
        match leading_width(fields, variants.len(), repr) {
            Some(width) if size_of::<T>() > 0 => tag.width = width,
            _ if variants.len() == 1 => tag.untagged = Some(0),
            _ => {
                let (mut variant, mut at) = (0, 1);
                while tag.untagged.is_none() {
                    assert!(
                        at < fields.len(),
                        "zipwise does not know this enum's layout: give it `#[repr(u32)]`"
                    );
                    while at >= variants[variant].end {
                        variant += 1;
                    }
                    let (field, other) = (&fields[at], &samples[(variant + 1) % samples.len()]);
                    // SAFETY: the caller is a constant.
                    let found =
                        unsafe { niche((field.shape, field.offset), &samples[variant], other) };
                    if let Some((offset, width)) = found {
                        tag = Tag { offset, width, untagged: Some(variant), ..tag };
                    }
                    at += 1;
                }
            }
        }
        // SAFETY: the caller is a constant.
        let tag = unsafe { numbered(tag, samples) };
        let unit = if align_of::<T>() < 8 { align_of::<T>() } else { 8 };
        self.kept(Stored::Words { unit, tag: Some(tag) })
    }
}

/// `tag` with its first number. It checks that those bytes alone tell each variant.
const unsafe fn numbered<T>(mut tag: Tag, samples: &[MaybeUninit<T>]) -> Tag {
    if tag.width == 0 {
        return tag;
    }
    let lowest = matches!(tag.untagged, Some(0)) as usize;
    // SAFETY: the interpreter refuses a byte that is not initialised.
    unsafe {
        tag.first =
            tag.wrapped(tag.read(samples[lowest].as_ptr().cast()).wrapping_sub(lowest as u128));
        let mut at = 0;
        while at < samples.len() {
            let is_read = matches!(tag.variant(samples[at].as_ptr().cast()), Some(it) if it == at);
            let is_whole = decides((tag.offset, tag.width), &samples[at], &MaybeUninit::uninit());
            assert!(
                is_read && is_whole,
                "zipwise does not know this enum's layout: give it `#[repr(u32)]`"
            );
            at += 1;
        }
    }
    tag
}
