//! The scalars of elements in memory, as bits.

use smallvec::SmallVec;

use super::shape::Shape;
use crate::ir::Ty;

/// The zero-extended bits of a scalar.
///
/// # Safety
///
/// `at` must be valid to read an initialised `ty`, aligned or not.
#[inline]
pub const unsafe fn read_bits(at: *const u8, ty: Ty) -> u64 {
    // SAFETY: the caller's `at` has an initialised `ty`, and each read is of that size and unaligned.
    unsafe {
        match ty.bytes() {
            1 => at.read() as u64,
            2 => at.cast::<u16>().read_unaligned() as u64,
            4 => at.cast::<u32>().read_unaligned() as u64,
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
pub const unsafe fn write_bits(at: *mut u8, ty: Ty, bits: u64) {
    // SAFETY: the caller's `at` has room for a `ty`, and each write is of that size and unaligned.
    unsafe {
        match ty.bytes() {
            1 => at.write(bits as u8),
            2 => at.cast::<u16>().write_unaligned(bits as u16),
            4 => at.cast::<u32>().write_unaligned(bits as u32),
            _ => at.cast::<u64>().write_unaligned(bits),
        }
    }
}

impl Shape {
    /// The position of an element's variant, or 0 if it has none that is valid.
    ///
    /// # Safety
    ///
    /// `element` must be valid to read, with its tag initialised.
    const unsafe fn variant_at(&self, element: *const u8) -> usize {
        let Some(tag) = self.stored_tag() else { return 0 };
        // SAFETY: the caller's element has an initialised tag.
        if let Some(variant) = unsafe { tag.variant(element) } { variant } else { 0 }
    }

    /// Gives the offset, shape and bits of each scalar that [`Shape::visit`] does, for the value at
    /// `start` within `element`. It reads no padding.
    ///
    /// # Safety
    ///
    /// That value must be valid to read, and be valid or all zeros.
    pub(crate) unsafe fn read(
        &self,
        (element, start): (*const u8, usize),
        leaf: &mut dyn FnMut(usize, &Shape, u64),
    ) {
        let own = element.wrapping_add(start);
        if let Some(ty) = self.scalar() {
            // SAFETY: it is a scalar of the caller's value.
            return leaf(start, self, unsafe { read_bits(own, ty) });
        } else if self.word().is_none() {
            let parts = (0..self.parts()).map(|at| self.part(at));
            // SAFETY: each is a part of the caller's value.
            return parts.for_each(|(at, part)| unsafe { part.read((element, start + at), leaf) });
        }
        let mut bytes = SmallVec::<[u8; 32]>::from_elem(0, self.size());
        let copy = bytes.as_mut_ptr();
        // SAFETY: only the tag and the variant's own fields are read, into a copy of the same size.
        unsafe {
            let variant = self.variant_at(own);
            self.stored_tag().inspect(|tag| tag.write(copy, variant));
            for field in self.fields_of(variant) {
                field.shape.read((own, field.offset), &mut |at, scalar, bits| {
                    write_bits(copy.add(at), scalar.scalar().expect("it is a scalar"), bits);
                });
            }
        }
        self.visit(0, &mut |at, ty, word| {
            // SAFETY: the words are within the copy, all of which is initialised.
            leaf(start + at, word, unsafe { read_bits(copy.add(at), ty) })
        });
    }

    /// Gives the shape and bits of each scalar as a kernel sees it. An enum has the position of its
    /// variant and the fields of all its variants. Those that are not there are zeros, as is all of a
    /// missing `element`.
    ///
    /// # Safety
    ///
    /// `element` must be a valid one.
    pub unsafe fn unfold(&self, element: Option<*const u8>, leaf: &mut dyn FnMut(&Shape, u64)) {
        if let Some(ty) = self.scalar() {
            // SAFETY: it is a scalar of the caller's element.
            return leaf(self, element.map_or(0, |at| unsafe { read_bits(at, ty) }));
        }
        // SAFETY: a valid element's tag is initialised.
        let variant = element.map_or(0, |element| unsafe { self.variant_at(element) });
        for at in 0..self.parts() {
            let ((offset, part), own) = (self.part(at), self.variants().get(variant));
            if at == 0 && own.is_some() {
                leaf(part, variant as u64);
                continue;
            }
            let whole = element.filter(|_| own.is_none_or(|own| own.contains(&at)));
            // SAFETY: the part is read only if the element's variant has it.
            unsafe { part.unfold(whole.map(|whole| whole.add(offset)), leaf) };
        }
    }

    /// The bits of the scalars of a valid element, which are zeros wherever they can be.
    pub(crate) fn blank(&self) -> Vec<u64> {
        let (mut element, mut all) = (vec![0; self.size()], Vec::new());
        // SAFETY: the element has this shape's size, and is valid once it is repaired.
        unsafe {
            self.repair_one(element.as_mut_ptr());
            self.read((element.as_ptr(), 0), &mut |_, _, bits| all.push(bits));
        }
        all
    }

    /// Whether some bytes are no valid element.
    pub(super) const fn is_picky(&self) -> bool {
        match *self {
            Shape::Scalar(Ty::Bool) | Shape::Char | Shape::Choice(..) => true,
            Shape::Record { variants: [_, ..], .. } => true,
            Shape::Record { fields, .. } => {
                let mut at = 0;
                while at < fields.len() && !fields[at].shape.is_picky() {
                    at += 1;
                }
                at < fields.len()
            }
            Shape::Array(item, _) => item.is_picky(),
            _ => false,
        }
    }

    /// Makes every bool, char and enum valid in elements that a device wrote.
    ///
    /// # Safety
    ///
    /// `start` must be valid to read and write `len` elements, each of which is valid or has its
    /// scalars initialised.
    pub unsafe fn repair(&self, start: *mut u8, len: usize) {
        // SAFETY: the caller's elements lie one after another.
        unsafe { self.repair_each(start, self.size(), len) }
    }

    /// [`Shape::repair`] for values that are `stride` bytes apart.
    unsafe fn repair_each(&self, start: *mut u8, stride: usize, len: usize) {
        let places = (0..len).map(|row| start.wrapping_add(row * stride));
        match self {
            _ if !self.is_picky() => {}
            // SAFETY: each place is a bool of one of the caller's elements.
            Shape::Scalar(_) => places.for_each(|at| unsafe { *at = (*at).min(1) }),
            Shape::Array(..) | Shape::Record { variants: [], .. } => {
                for (offset, part) in (0..self.parts()).map(|at| self.part(at)) {
                    // SAFETY: each of the caller's values has this part.
                    unsafe { part.repair_each(start.wrapping_add(offset), stride, len) };
                }
            }
            // SAFETY: each place is one of the caller's values.
            _ => places.for_each(|at| unsafe { self.repair_one(at) }),
        }
    }

    /// [`Shape::repair`] for one element.
    ///
    /// # Safety
    ///
    /// As for that.
    pub(crate) const unsafe fn repair_one(&self, element: *mut u8) {
        let mut at = 0;
        // SAFETY: each access is to a scalar of the caller's element, or to a field of its variant.
        unsafe {
            match *self {
                Shape::Scalar(Ty::Bool) => *element = (*element != 0) as u8,
                Shape::Char if char::from_u32(read_bits(element, Ty::U32) as u32).is_none() => {
                    write_bits(element, Ty::U32, char::REPLACEMENT_CHARACTER as u64);
                }
                Shape::Choice(ty, variants, _) => {
                    while at < variants.len() && variants[at].1 != ty.number(read_bits(element, ty))
                    {
                        at += 1;
                    }
                    if at == variants.len() {
                        write_bits(element, ty, variants[0].1 as u64);
                    }
                }
                Shape::Array(item, len) if item.is_picky() => {
                    while at < len {
                        item.repair_one(element.add(at * item.size()));
                        at += 1;
                    }
                }
                Shape::Record { .. } => {
                    let variant = self.variant_at(element);
                    if let Some(tag) = self.stored_tag()
                        && tag.variant(element).is_none()
                    {
                        tag.write(element, variant);
                    }
                    let fields = self.fields_of(variant);
                    while at < fields.len() {
                        fields[at].shape.repair_one(element.add(fields[at].offset));
                        at += 1;
                    }
                }
                _ => {}
            }
        }
    }
}
