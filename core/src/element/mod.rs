//! The types that kernels hold: elements, and whatever else they capture.

pub mod array;
pub mod checked;
mod compare;
mod composite;
mod data;
mod lists;
mod ranges;
pub mod row;
mod stand_in;
mod tuples;

pub use checked::NoOption;
pub use compare::{Compare, Compound, Equal, Ordered, PlainDefault, Specimen, Total};
pub use composite::{Composite, Field, identity_of};
pub(crate) use data::sized_shape;
pub(crate) use ranges::{RANGE, RANGE_INCLUSIVE};
pub use stand_in::StandIn;

use std::marker::PhantomData;

use frunk::{HCons, HNil};
use half::{bf16, f16};

use crate::element::row::Shaped;
use crate::ir::Ty;
use crate::memory::bind::{Binder, Data};
use crate::memory::shape::Shape;

/// Keeps a trait to the library and its derives.
pub trait Sealed {}

/// A type that the twin can hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    note = "use numbers, bools, arrays, tuples and options, or put `#[derive(Element)]` on a struct or an enum"
)]
pub trait Typed: Sized {
    /// Its structure.
    const SHAPE: &'static Shape;
}

/// A type that a column or an `Array` can hold.
///
/// These are `bool`, `char`, the integers, `f32`, `f64`, `f16`, `bf16`, arrays and `Option`s of
/// elements, and the structs and enums that derive `Element`. Tuples are rows, not elements.
///
/// # Safety
///
/// Derive it: only the derive may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element, so it cannot be in a column",
    note = "elements are numbers, bools, arrays and options of elements, and types with `#[derive(Element)]`",
    note = "in place of an address, store an index; for a struct of arrays, derive `Capture`"
)]
pub unsafe trait Element:
    Copy
    + Send
    + Sync
    + 'static
    + Typed
    + Specimen
    + checked::Checked
    + Capture<Target = Self>
    + Shaped<Row = HCons<Self, HNil>>
{
}

/// A type that a kernel can capture.
///
/// These are elements, `Array`s, `Vec`s, slices, `Grid`s, `Jagged`s, `Vec`s of `Array`s, ranges with both ends, tuples and arrays
/// of these, structs that derive `Capture`, and references to any of them.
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

/// The twin's type for `[T]`, `Vec<T>` and `Array<T>`.
pub struct Slice<T>(PhantomData<T>);

/// The twin's type for `&T`.
pub struct Reference<T>(PhantomData<T>);

macro_rules! values {
    ($($ty:ty: $shape:expr;)*) => {$(
        impl Sealed for $ty {}
        impl NoOption for $ty {}
        impl Typed for $ty {
            const SHAPE: &'static Shape = &$shape;
        }
        // SAFETY: the shape has this type's size and scalars, with just their valid values.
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
    u128: Shape::Wide { signed: false };
    i128: Shape::Wide { signed: true };
    char: Shape::Char;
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

// SAFETY: an array is its items, one after another.
unsafe impl<T: Element, const N: usize> Element for [T; N] {}

impl<C: Capture, const N: usize> Sealed for [C; N] {}
impl<T, const N: usize> NoOption for [T; N] {}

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

impl<T: Typed> Typed for Reference<T> {
    const SHAPE: &'static Shape = &Shape::Reference(T::SHAPE);
}

/// A cast to a reference changes nothing that the twin knows.
impl<T: ?Sized> Typed for &T {
    const SHAPE: &'static Shape = <Reference<()>>::SHAPE;
}

impl Sealed for str {}

impl Capture for str {
    type Target = Slice<u8>;

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        binder.slice(Data::of(this.as_bytes()));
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
    [C: Capture + ?Sized] &C => Reference<C::Target>;
    [C: Capture + ?Sized] &mut C => Reference<C::Target>;
}
