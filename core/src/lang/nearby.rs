//! Copies of small captures, which a kernel keeps beside its closure.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::kernel::Captured;
use super::trace::Sym;
use crate::element::{Capture, Typed};
use crate::error::{ErrorKind, error};
use crate::memory::bind::{Binder, Data};

type Inline = MaybeUninit<[u64; 2]>;

/// A copy of a capture that is a small element. Behind a reference, every row would load it again,
/// because the optimiser cannot tell that no store changes it.
pub struct Nearby<C>(Inline, PhantomData<fn(C) -> C>);

impl<C> Clone for Nearby<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Nearby<C> {}

impl<C: Capture> Nearby<C> {
    const FITS: bool = C::IS_ELEMENT.0
        && size_of::<C>() <= size_of::<Inline>()
        && align_of::<C>() <= align_of::<Inline>();
}

/// Copies `capture`, if it is a small element.
#[inline]
pub fn copy<C: Capture>(capture: &C) -> Nearby<C> {
    let mut copy = Inline::uninit();
    if Nearby::<C>::FITS {
        // SAFETY: the copy has room for a `C` and is aligned for one, and an element is `Copy`.
        unsafe { std::ptr::from_ref(capture).copy_to_nonoverlapping(copy.as_mut_ptr().cast(), 1) };
    }
    Nearby(copy, PhantomData)
}

/// The copy if there is one, unless naming a constant directly lets the optimiser see its value.
#[inline(always)]
pub fn nearest<'a, C: Capture>(copy: &'a Nearby<C>, capture: &'a C, is_constant: bool) -> &'a C {
    if is_constant || !Nearby::<C>::FITS {
        return capture;
    }
    // SAFETY: `copy` put a `C` there, since it fits.
    unsafe { &*copy.0.as_ptr().cast() }
}

/// `held`, unless it is a copy of a `field` that now has another value. Only a `Deref` can cause that.
pub fn confirmed<'a, C: Capture>(held: &'a C, field: &C) -> &'a dyn Captured {
    let bits = |value: &C| {
        // SAFETY: what fits is an element, which is its own target.
        let data = unsafe { Data::host(C::Target::SHAPE, std::ptr::from_ref(value).cast(), 1) };
        let mut bits = SmallVec::<[u64; 4]>::new();
        data.unfold(0, &mut |_, scalar| bits.push(scalar));
        bits
    };
    if Nearby::<C>::FITS && bits(held) != bits(field) { &Changed } else { held }
}

/// Stands for a capture whose copy is stale.
struct Changed;

impl Captured for Changed {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        let message = "a captured field has changed behind a `Deref` since its kernel was made: make the kernel again";
        binder.refuse(error(ErrorKind::InvalidArgument, message));
    }

    fn declare(&self, _: bool) -> Sym {
        Sym::Absent
    }
}
