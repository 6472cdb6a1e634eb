//! Arrow's primitive and boolean arrays, and their buffers, as inputs.

use std::mem::MaybeUninit;

use arrow_array::{Array, ArrayAccessor, ArrowPrimitiveType, BooleanArray, PrimitiveArray};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, NullBuffer, ScalarBuffer};

use crate::element::Element;
use crate::memory::bind::Data;
use crate::memory::foreign::{Decode, Foreign};
use crate::plan::{Elements, Read, Zip};

/// `values`, unless `array` has a null.
fn unless_null<'a, T: Element>(array: &dyn Array, values: Data<'a>) -> Data<'a> {
    let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
    match nulls.and_then(|nulls| nulls.iter().position(|valid| !valid)) {
        // SAFETY: such a column is never read.
        Some(row) => unsafe { Data::foreign::<T>(Foreign::Null(row), array.len()) },
        None => values,
    }
}

impl<T: ArrowNativeType + Element> Elements for ScalarBuffer<T> {
    type Item = T;

    fn data(this: &Self) -> Data<'_> {
        Data::of::<T>(this)
    }
}

impl Elements for BooleanBuffer {
    type Item = bool;

    fn data(this: &Self) -> Data<'_> {
        let bits = Foreign::Bits { bytes: this.values(), offset: this.offset() };
        // SAFETY: bits are bools, and are read with bounds checks.
        unsafe { Data::foreign::<bool>(bits, this.len()) }
    }
}

/// A row is true where it is valid.
impl Elements for NullBuffer {
    type Item = bool;

    fn data(this: &Self) -> Data<'_> {
        Elements::data(this.inner())
    }
}

impl<T: ArrowPrimitiveType<Native: Element>> Elements for PrimitiveArray<T> {
    type Item = T::Native;

    fn data(this: &Self) -> Data<'_> {
        unless_null::<T::Native>(this, Elements::data(this.values()))
    }
}

impl Elements for BooleanArray {
    type Item = bool;

    fn data(this: &Self) -> Data<'_> {
        unless_null::<bool>(this, Elements::data(this.values()))
    }
}

/// One of Arrow's primitive or boolean arrays. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`nullable` takes one of Arrow's primitive or boolean arrays, not `{Self}`",
    note = "downcast an `ArrayRef` first, as with `as_primitive::<Float64Type>()`"
)]
pub trait Nullable: Decode + Elements {}

macro_rules! nullables {
    ($([$($params:tt)*] $ty:ty;)*) => {$(
        impl<$($params)*> Nullable for $ty {}

        // SAFETY: it writes an option of its item for each row that is asked for.
        unsafe impl<$($params)*> Decode for $ty {
            fn decode(&self, first: usize, to: &mut [MaybeUninit<u8>]) {
                // SAFETY: any bytes are a valid `MaybeUninit`.
                let ([], options, []) = (unsafe { to.align_to_mut::<MaybeUninit<Option<<Self as Elements>::Item>>>() }) else {
                    unreachable!("the bytes are those of whole elements");
                };
                for (row, option) in (first..).zip(options) {
                    option.write(self.is_valid(row).then(|| ArrayAccessor::value(&self, row)));
                }
            }
        }
    )*};
}

nullables! {
    [T: ArrowPrimitiveType<Native: Element>] PrimitiveArray<T>;
    [] BooleanArray;
}

/// An Arrow array as one column of `Option`s, which are `None` where it is null. It is a plan, and an
/// input of `zip`. Each call unpacks it on the host, so `collect` it if it is used again.
pub fn nullable<A: Nullable>(array: &A) -> Zip<frunk::HList![Read<'_, Option<A::Item>>]> {
    // SAFETY: a `Nullable` decodes into options of its items, and has this many.
    let data =
        unsafe { Data::foreign::<Option<A::Item>>(Foreign::Encoded(array), A::data(array).len()) };
    Zip(frunk::hlist![Read::new(data)])
}
