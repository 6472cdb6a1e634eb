//! The scalars of elements in memory, as bits.

use super::shape::Shape;
use crate::ir::Ty;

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

impl Shape {
    /// Whether some bytes are no valid element.
    fn is_picky(&self) -> bool {
        match *self {
            Shape::Scalar(Ty::Bool) | Shape::Char | Shape::Choice(..) => true,
            Shape::Record { fields, .. } => fields.iter().any(|field| field.shape.is_picky()),
            Shape::Array(item, _) => item.is_picky(),
            _ => false,
        }
    }

    /// Makes every bool, char and enum valid in elements that a device wrote.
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
                Shape::Char => places.for_each(|at| {
                    // SAFETY: the place is a `char` of one of the caller's elements.
                    if char::from_u32(unsafe { read_bits(at, ty) } as u32).is_none() {
                        // SAFETY: the place is a `char` of one of the caller's elements.
                        unsafe { write_bits(at, ty, char::REPLACEMENT_CHARACTER.into()) };
                    }
                }),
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
}
