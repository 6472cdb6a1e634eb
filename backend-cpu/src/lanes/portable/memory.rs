//! Moves lanes from and to memory.

use zipwise_core::ir::Ty;

use super::operations::with_type;
use super::{Action, Home, State, Translator};
use crate::lanes::listing::{Class, Place, Reg};

/// The memory at an address of the inputs.
pub(super) fn pointer(address: u64) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

impl Translator<'_> {
    /// Gives what finds the block's first row at `place`.
    fn first(&self, place: Place) -> impl Fn(&State<'_>) -> *mut u8 + use<> {
        let (base, first) = (self.home(place.base), self.home(self.listing.first));
        move |state| {
            let distance =
                state.scalar(first) as isize * place.stride as isize + place.offset as isize;
            pointer(state.scalar(base)).wrapping_offset(distance)
        }
    }

    pub(super) fn load(&self, to: Home, ty: Ty, place: Place) -> Action {
        let (first, stride) = (self.first(place), place.stride as isize);
        // SAFETY: each row of the block has a scalar of this type at the place, outside the frame.
        with_type!(ty, T in bits => Box::new(move |state| unsafe {
            let (lanes, first) = (&mut *state.numbers::<T>(to, state.width), first(state));
            match stride {
                0 => lanes.fill(first.cast::<T>().read_unaligned()),
                _ if stride == size_of::<T>() as isize => {
                    first.copy_to_nonoverlapping(lanes.as_mut_ptr().cast(), size_of_val(lanes));
                }
                _ => (0..).zip(lanes).for_each(|(at, lane)| *lane = first.offset(at * stride).cast::<T>().read_unaligned()),
            }
        }))
    }

    pub(super) fn store(&self, place: Place, value: Reg) -> Action {
        let (first, stride, from) = (self.first(place), place.stride as isize, self.home(value));
        // SAFETY: each row of the block has room for such a scalar at the place, outside the frame.
        with_type!(self.ty(value), T in bits => Box::new(move |state| unsafe {
            let (lanes, first) = (&*state.numbers::<T>(from, state.width), first(state));
            match stride == size_of::<T>() as isize {
                true => first.copy_from_nonoverlapping(lanes.as_ptr().cast(), size_of_val(lanes)),
                false => (0..).zip(lanes).for_each(|(at, lane)| first.offset(at * stride).cast::<T>().write_unaligned(*lane)),
            }
        }))
    }

    pub(super) fn gather(&self, to: Home, ty: Ty, start: Reg, offsets: Reg) -> Action {
        let (start, offsets) = (self.home(start), self.home(offsets));
        // SAFETY: the offset of each lane is that of such a scalar in the table.
        with_type!(ty, T in bits => Box::new(move |state| unsafe {
            let (start, offsets) = (pointer(state.scalar(start)), &*state.numbers::<u64>(offsets, state.width));
            for (lane, &offset) in (*state.numbers::<T>(to, state.width)).iter_mut().zip(offsets) {
                *lane = start.add(offset as usize).cast::<T>().read_unaligned();
            }
        }))
    }

    /// Copies the `lanes` of a register from an item of `array`, or to it if it `is_set`.
    pub(super) fn item(&self, array: u32, index: Reg, lanes: Home, ty: Ty, is_set: bool) -> Action {
        let (items, len) =
            (self.arrays[array as usize], self.listing.arrays[array as usize] as usize);
        let (is_scalar, index) =
            (self.listing.register(index).class == Class::Scalar, self.home(index));
        // SAFETY: the array has room for `len` registers. Each reference ends before the next begins.
        with_type!(ty, T in bits => Box::new(move |state| unsafe {
            let (items, lanes) = (state.numbers::<T>(items, len * state.width), state.numbers::<T>(lanes, state.width));
            for lane in 0..state.width {
                let item = match is_scalar {
                    true => state.scalar(index) as usize,
                    false => (*state.numbers::<u32>(index, state.width))[lane] as usize,
                };
                let at = item * state.width + lane;
                if is_set { (*items)[at] = (*lanes)[lane] } else { (*lanes)[lane] = (*items)[at] }
            }
        }))
    }
}
