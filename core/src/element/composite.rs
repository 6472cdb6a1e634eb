//! Structs and enums as kernels make and match them, and those of std.

use std::any::TypeId;
use std::cmp::{Ordering, Reverse};
use std::mem::MaybeUninit;
use std::num::{FpCategory, TryFromIntError};
use std::ops::{Range, RangeFrom, RangeTo};

use super::{Capture, Element, IsElement, NoOption, Sealed, Typed};
use crate::memory::bind::{Binder, Data};
use crate::memory::shape::{FieldShape, Shape};
use crate::memory::tag::offset_within;

/// A struct or an enum. It tells which of its variants a path names, whatever that path is called.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot make or match `{Self}`",
    note = "put `#[derive(Element)]` on the type, or `#[kernel_fn]` if it is only used within kernels"
)]
pub trait Composite: Sized {
    /// Its shape, in which only the names and the variants count.
    const OUTLINE: &'static Shape;

    /// The position of the variant that passes `test`.
    fn variant_where(_test: &dyn Fn(&Self) -> bool) -> usize {
        0
    }

    /// The position of the variant whose constructor has this type.
    fn variant_made_by(_constructor: TypeId) -> usize {
        0
    }

    /// Itself, from behind any references.
    fn __composite(&self) -> &Self {
        self
    }
}

/// The type of a constructor, whatever its lifetimes.
pub fn identity_of<F>(_constructor: F) -> TypeId {
    typeid::of::<F>()
}

/// A type has the field `KEY`, which is the hash of its name.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot read this field of `{Self}`",
    note = "a struct needs `#[derive(Element)]` or `#[derive(Capture)]`, and must have the field itself"
)]
pub trait Field<const KEY: u64> {}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<const KEY: u64, T: Field<KEY> + ?Sized> Field<KEY> for $ty {}
    )*};
}

pointers!(&T, &mut T, Box<T>, std::sync::Arc<T>);

impl<const KEY: u64, T> Field<KEY> for Range<T> {}
impl<const KEY: u64, T> Field<KEY> for RangeFrom<T> {}
impl<const KEY: u64, T> Field<KEY> for RangeTo<T> {}
impl<const KEY: u64, T> Field<KEY> for Reverse<T> {}

pub(super) const fn field<T: Typed>(name: &'static str) -> FieldShape {
    FieldShape { name, offset: 0, shape: T::SHAPE }
}

impl<T: Typed> Typed for Reverse<T> {
    const SHAPE: &'static Shape =
        &Shape::record::<Self>(Shape::REVERSE, &[field::<T>("0")]).of_elements();
}

// SAFETY: it is transparent, so its one field is at its start.
unsafe impl<T: Element> Element for Reverse<T> {}

impl<T: Element> Sealed for Reverse<T> {}
impl<T> NoOption for Reverse<T> {}

impl<T: Element> Capture for Reverse<T> {
    type Target = Self;
    const IS_ELEMENT: IsElement<Self> = IsElement::YES;

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        binder.value(Data::one(this));
    }
}

impl<T> Composite for Reverse<T> {
    const OUTLINE: &'static Shape = <Reverse<()>>::SHAPE;
}

/// `Some` of a valid `T`, which is an element.
const fn some<T: Typed>() -> MaybeUninit<Option<T>> {
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: zeros are initialised scalars, and an element is valid once it is repaired.
    unsafe {
        T::SHAPE.repair_one(value.as_mut_ptr().cast());
        MaybeUninit::new(Some(value.assume_init()))
    }
}

impl<T: Typed> Typed for Option<T> {
    const SHAPE: &'static Shape = &{
        let fields = &const {
            let mut value = field::<T>("0");
            // SAFETY: this is a constant, and `some` gives a valid option.
            unsafe {
                if T::SHAPE.is_element()
                    && let whole @ Some(inner) = some::<T>().assume_init_ref()
                {
                    value.offset = offset_within(whole, inner);
                }
            }
            [field::<bool>("is_some"), value]
        };
        let shape = Shape::tagged::<Self>("Option", fields, &[1..1, 1..2]);
        if T::SHAPE.is_element() {
            // SAFETY: this is a constant.
            unsafe { shape.with_tag(&[MaybeUninit::new(None), some::<T>()], &["None", "Some"], 0) }
        } else {
            shape
        }
    };
}

// SAFETY: the shape has the layout that rustc shows, and the value's own shape.
unsafe impl<T: Element> Element for Option<T> {}

impl<T> Composite for Option<T> {
    const OUTLINE: &'static Shape = <Option<()>>::SHAPE;

    fn variant_where(test: &dyn Fn(&Self) -> bool) -> usize {
        usize::from(!test(&None))
    }

    fn variant_made_by(_: TypeId) -> usize {
        1
    }
}

impl<T: Element> Sealed for Option<T> {}

impl<T: Element> Capture for Option<T> {
    type Target = Self;
    const IS_ELEMENT: IsElement<Self> = IsElement::YES;

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        binder.value(Data::one(this));
    }
}

impl<T: Typed, E: Typed> Typed for Result<T, E> {
    const SHAPE: &'static Shape = &Shape::tagged::<Self>(
        "Result",
        &[field::<bool>("is_err"), field::<T>("0"), field::<E>("0")],
        &[1..2, 2..3],
    );
}

impl<T, E> Composite for Result<T, E> {
    const OUTLINE: &'static Shape = <Result<(), ()>>::SHAPE;

    fn variant_where(_: &dyn Fn(&Self) -> bool) -> usize {
        // Unless it depends on `Self`, an optimised build evaluates it even where it is never used.
        const {
            assert!(
                align_of::<Self>() == 0,
                "in a kernel, write `Ok(..)` and `Err(..)` with parentheses"
            );
            0
        }
    }

    fn variant_made_by(constructor: TypeId) -> usize {
        usize::from(constructor == identity_of(Self::Err))
    }
}

impl Typed for TryFromIntError {
    const SHAPE: &'static Shape = &Shape::record::<Self>("TryFromIntError", &[]);
}

macro_rules! choices {
    ($($ty:ty: $($variant:ident)*;)*) => {$(
        impl Composite for $ty {
            const OUTLINE: &'static Shape = Self::SHAPE;

            fn variant_where(test: &dyn Fn(&Self) -> bool) -> usize {
                [$(Self::$variant),*].iter().take_while(|variant| !test(variant)).count()
            }
        }
    )*};
}

choices! {
    Ordering: Less Equal Greater;
    FpCategory: Nan Infinite Zero Subnormal Normal;
}
