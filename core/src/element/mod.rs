//! The types that kernels hold: elements, and whatever else they capture.

pub mod array;
mod data;
pub mod row;
mod tuples;

pub(crate) use data::sized_shape;

use std::marker::PhantomData;

use frunk::{HCons, HNil};
use half::{bf16, f16};

use crate::element::row::Shaped;
use crate::ir::Ty;
use crate::memory::bind::{Binder, Data};
use crate::memory::shape::{FieldShape, Shape};

/// Keeps a trait to the library and its derives.
pub trait Sealed {}

/// A type that the twin can hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    note = "use numbers, bools, arrays, tuples and options, or put `#[derive(Element)]` on a struct or a fieldless enum"
)]
pub trait Typed: Sized {
    /// Its structure.
    const SHAPE: &'static Shape;
}

/// A type that a column or an `Array` can hold.
///
/// These are `bool`, the integers up to 64 bits, `f32`, `f64`, `f16`, `bf16`, arrays of elements,
/// and the structs and fieldless enums that derive `Element`. Tuples are rows, not elements.
///
/// # Safety
///
/// Derive it: only the derive may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element, so it cannot be in a column",
    note = "elements are numbers, bools, arrays of elements, and types with `#[derive(Element)]`",
    note = "in place of an address, store an index; for a struct of arrays, derive `Capture`"
)]
pub unsafe trait Element:
    Copy + Send + Sync + 'static + Typed + Capture<Target = Self> + Shaped<Row = HCons<Self, HNil>>
{
}

/// A type that a kernel can capture.
///
/// These are elements, `Array`s, `Vec`s, slices, `Grid`s, `Jagged`s, tuples and arrays of these,
/// structs that derive `Capture`, and references to any of them.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot capture `{Self}`",
    note = "kernels capture elements, `Array`s, `Vec`s, slices, and structs with `#[derive(Element)]` or `#[derive(Capture)]`"
)]
pub trait Capture: Sync + Sealed {
    /// The twin's type for it.
    #[doc(hidden)]
    type Target: Typed;

    #[doc(hidden)]
    const IS_ELEMENT: IsElement<Self> = IsElement(false, PhantomData);

    /// Passes its values and arrays to `binder`, as one node.
    #[doc(hidden)]
    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>);
}

/// Whether `T` is an element. Only an element can claim so.
pub struct IsElement<T: ?Sized>(pub(crate) bool, PhantomData<fn(&T)>);

impl<T: Element> IsElement<T> {
    /// It is.
    pub const YES: Self = IsElement(true, PhantomData);
}

/// The shape of a field that must be an element.
pub const fn element_shape<T: Element>() -> &'static Shape {
    T::SHAPE
}

/// A type whose `==` the twin knows: scalar by scalar.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot compare `{Self}`",
    note = "derive `PartialEq` beside `Element`, or compare its parts"
)]
pub trait Compare: Typed {}

/// A type whose `<` the twin knows: the first scalars that differ decide.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot order `{Self}`",
    note = "derive `PartialEq` and `PartialOrd` beside `Element`, or compare its parts"
)]
pub trait Ordered: Compare {}

/// An ordered type that is no number, and so takes `min`, `max` and `clamp` from `Ord`.
pub trait Compound: Ordered + Copy {}

impl Compound for bool {}
impl Compound for std::cmp::Ordering {}

/// The twin's type for `&[T]`, `Vec<T>` and `Array<T>`.
pub struct Slice<T>(PhantomData<T>);

macro_rules! values {
    ($($ty:ty: $shape:expr;)*) => {$(
        impl Sealed for $ty {}
        impl Compare for $ty {}
        impl Ordered for $ty {}
        impl Typed for $ty {
            const SHAPE: &'static Shape = &$shape;
        }
        // SAFETY: the shape is one scalar of this type's size, with just its valid values.
        unsafe impl Element for $ty {}
        impl Capture for $ty {
            type Target = Self;
            const IS_ELEMENT: IsElement<Self> = IsElement::YES;
            #[inline]
            fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
                binder.value(Data::one(this));
            }
        }
    )*};
}

macro_rules! variants {
    ($ty:ty: $($name:ident)*) => {
        Shape::choice::<$ty>(&[$((stringify!($name), <$ty>::$name as i128)),*])
    };
}

values! {
    bool: Shape::Scalar(Ty::Bool);
    u8: Shape::Scalar(Ty::U8);
    u16: Shape::Scalar(Ty::U16);
    u32: Shape::Scalar(Ty::U32);
    u64: Shape::Scalar(Ty::U64);
    usize: Shape::Scalar(Ty::int(size_of::<usize>(), false));
    i8: Shape::Scalar(Ty::I8);
    i16: Shape::Scalar(Ty::I16);
    i32: Shape::Scalar(Ty::I32);
    i64: Shape::Scalar(Ty::I64);
    isize: Shape::Scalar(Ty::int(size_of::<isize>(), true));
    f32: Shape::Scalar(Ty::F32);
    f64: Shape::Scalar(Ty::F64);
    f16: Shape::Half { brain: false };
    bf16: Shape::Half { brain: true };
    std::cmp::Ordering: variants!(std::cmp::Ordering: Less Equal Greater);
    std::num::FpCategory: variants!(std::num::FpCategory: Nan Infinite Zero Subnormal Normal);
}

impl<T: Typed, const N: usize> Typed for [T; N] {
    const SHAPE: &'static Shape = &Shape::Array(T::SHAPE, N);
}

impl<T: Compare, const N: usize> Compare for [T; N] {}
impl<T: Ordered, const N: usize> Ordered for [T; N] {}
impl<T: Ordered + Copy, const N: usize> Compound for [T; N] {}

// SAFETY: an array is its items, one after another.
unsafe impl<T: Element, const N: usize> Element for [T; N] {}

impl<C: Capture, const N: usize> Sealed for [C; N] {}

impl<C: Capture, const N: usize> Capture for [C; N] {
    type Target = [C::Target; N];
    const IS_ELEMENT: IsElement<Self> = IsElement(C::IS_ELEMENT.0, PhantomData);

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        if C::IS_ELEMENT.0 && N > 0 {
            // SAFETY: an element is its own target, so that is the shape of `this`.
            binder.value(unsafe { Data::host(Self::Target::SHAPE, this.as_ptr().cast(), 1) });
        } else {
            this.iter().for_each(|item| C::bind(item, binder));
            binder.group(N);
        }
    }
}

impl<T: Typed> Typed for Option<T> {
    /// `None` has zeros for its value.
    const SHAPE: &'static Shape = &Shape::record::<Self>(
        "Option",
        &[
            FieldShape { name: "is_some", offset: 0, shape: bool::SHAPE },
            FieldShape { name: "value", offset: 0, shape: T::SHAPE },
        ],
    );
}

impl<T: Compare> Compare for Option<T> {}
impl<T: Ordered> Ordered for Option<T> {}
impl<T: Ordered + Copy> Compound for Option<T> {}

impl<T: Typed, E: Typed> Typed for Result<T, E> {
    /// The side that it does not hold is zeros.
    const SHAPE: &'static Shape = &Shape::record::<Self>(
        "Result",
        &[
            FieldShape { name: "is_ok", offset: 0, shape: bool::SHAPE },
            FieldShape { name: "value", offset: 0, shape: T::SHAPE },
            FieldShape { name: "error", offset: 0, shape: E::SHAPE },
        ],
    );
}

impl<T: Compare, E: Compare> Compare for Result<T, E> {}

impl Typed for std::num::TryFromIntError {
    const SHAPE: &'static Shape = &Shape::record::<Self>("TryFromIntError", &[]);
}

impl Compare for std::num::TryFromIntError {}

impl<T: Element> Sealed for Option<T> {}

impl<T: Element> Capture for Option<T> {
    type Target = Self;

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        binder.value(Data::one(if this.is_some() { &true } else { &false }));
        binder.value(this.as_ref().map_or(Data::zeroed::<T>(), Data::one));
        binder.group(2);
    }
}

impl<T: Typed> Typed for Slice<T> {
    const SHAPE: &'static Shape = &Shape::Slice(T::SHAPE);
}

impl<T: Element> Sealed for [T] {}

impl<T: Element> Capture for [T] {
    type Target = Slice<T>;

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        binder.slice(Data::of(this));
    }
}

macro_rules! pointers {
    ($([$($param:tt)*] $ty:ty => $target:ty;)*) => {$(
        impl<$($param)*> Sealed for $ty {}
        impl<$($param)*> Capture for $ty {
            type Target = $target;
            fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
                Capture::bind(&**this, binder);
            }
        }
    )*};
}

pointers! {
    [T: Element] Vec<T> => Slice<T>;
    [C: Capture + ?Sized] Box<C> => C::Target;
    [C: Capture + Send + ?Sized] std::sync::Arc<C> => C::Target;
    [C: Capture + ?Sized] &C => C::Target;
    [C: Capture + ?Sized] &mut C => C::Target;
}
