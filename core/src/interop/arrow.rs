//! Arrow's primitive and boolean arrays, and their buffers, as inputs.

use arrow_array::{Array, ArrowPrimitiveType, BooleanArray, PrimitiveArray};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, NullBuffer, ScalarBuffer};

use crate::element::Element;
use crate::memory::bind::Data;
use crate::memory::foreign::Foreign;
use crate::plan::Elements;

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
