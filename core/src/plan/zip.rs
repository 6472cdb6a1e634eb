//! `zip`: inputs side by side.

use frunk::{HCons, HList, HNil, hlist};

use super::{Computed, Read, Starts, Steps, Update};
use crate::element::Element;
use crate::element::array::Array;
use crate::element::row::Row;
use crate::lang::kernel::Kernel;
use crate::lang::trace::Node;
use crate::memory::bind::{Bind, Binder};

/// One input of [`zip`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an input of `zip`",
    note = "an input is `&` or `&mut` of a slice, a `Vec` or an `Array`, an array of inputs, or a plan without `filter`"
)]
pub trait Input {
    /// The source that it becomes, which has no filter.
    type Step: Steps;
    /// Converts it.
    fn into_step(this: Self) -> Self::Step;
}

/// What [`zip`] takes: a tuple of 1 to 32 inputs, an `hlist!` of any number, or a reference to the
/// arrays that `collect` gave.
///
/// The trait is sealed. It serves as a bound in functions that take any inputs.
#[diagnostic::on_unimplemented(
    message = "`zip` takes a tuple of inputs, not `{Self}`",
    note = "write one input as `(&a,)`, with the comma, and more than 32 as `hlist![..]`"
)]
pub trait Inputs: InputList {
    /// The HList of their columns, such as `HList![f32, u8]`.
    type Row: Row;
    #[doc(hidden)]
    type Sources: Steps<Columns = Self::Row>;
    #[doc(hidden)]
    fn into_sources(this: Self) -> Self::Sources;
}

/// Seals [`Inputs`]: `zip` trusts that no source has a filter.
pub trait InputList {}

impl InputList for HNil {}
impl<H, T> InputList for HCons<H, T> {}
impl<T> InputList for &Array<T> {}

/// What `collect` gives for one column.
impl<'a, T: Element> Inputs for &'a Array<T> {
    type Row = HList![T];
    type Sources = <&'a Array<T> as Input>::Step;

    #[inline]
    fn into_sources(this: Self) -> Self::Sources {
        Input::into_step(this)
    }
}

impl Inputs for HNil {
    type Row = HNil;
    type Sources = HNil;

    #[inline]
    fn into_sources(this: HNil) -> HNil {
        this
    }
}

impl<H: Input, T: Inputs> Inputs for HCons<H, T> {
    type Row = <<H::Step as Steps>::Columns as Row>::Then<T::Row>;
    type Sources = HCons<H::Step, T::Sources>;

    #[inline]
    fn into_sources(this: Self) -> Self::Sources {
        HCons { head: H::into_step(this.head), tail: T::into_sources(this.tail) }
    }
}

macro_rules! inputs {
    (@borrowed [$($borrow:tt)*] $($ty:ident $at:tt)*) => {
        impl<'a, $($ty),*> InputList for $($borrow)* ($(Array<$ty>,)*) {}

        #[doc(hidden)]
        impl<'a, $($ty: Element),*> Inputs for $($borrow)* ($(Array<$ty>,)*) {
            type Row = <Self::Sources as Steps>::Columns;
            type Sources = <Self as Input>::Step;

            #[inline]
            fn into_sources(this: Self) -> Self::Sources {
                Input::into_step(this)
            }
        }
    };
    ($($ty:ident $at:tt)*) => {
        impl<$($ty),*> InputList for ($($ty,)*) {}
        inputs!(@borrowed [&'a] $($ty $at)*);
        inputs!(@borrowed [&'a mut] $($ty $at)*);

        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<'a, $($ty: Element),*> Input for &'a ($(Array<$ty>,)*) {
            type Step = HList![$(Read<'a, $ty>),*];

            #[inline]
            fn into_step(this: Self) -> Self::Step {
                hlist![$(Input::into_step(&this.$at)),*]
            }
        }

        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<'a, $($ty: Element),*> Input for &'a mut ($(Array<$ty>,)*) {
            type Step = HList![$(Update<'a, $ty>),*];

            #[inline]
            fn into_step(this: Self) -> Self::Step {
                hlist![$(Input::into_step(&mut this.$at)),*]
            }
        }

        #[doc(hidden)]
        impl<$($ty: Input),*> Inputs for ($($ty,)*) {
            type Row = <Self::Sources as Steps>::Columns;
            type Sources = HList![$($ty::Step),*];

            #[inline]
            fn into_sources(this: Self) -> Self::Sources {
                hlist![$($ty::into_step(this.$at)),*]
            }
        }
    };
}

crate::for_each_tuple!(inputs);

impl Steps for HNil {
    type Columns = HNil;
    const FILTERED: bool = false;
    const FAST_MATH: bool = false;
    const IN_PLACE: bool = false;
    const STORED: bool = true;

    #[inline]
    fn prepare(&mut self, _: &mut Starts<'_>) {}

    #[inline(always)]
    unsafe fn row(&self, _: usize) -> Computed<HNil> {
        Ok(Some(HNil))
    }

    fn trace(&self, _: &mut Vec<Node>) {}
}

impl<H: Steps, T: Steps> Steps for HCons<H, T> {
    type Columns = <H::Columns as Row>::Then<T::Columns>;
    const FILTERED: bool = false;
    const FAST_MATH: bool = H::FAST_MATH || T::FAST_MATH;
    const IN_PLACE: bool = H::IN_PLACE || T::IN_PLACE;
    const STORED: bool = H::STORED && T::STORED;

    #[inline]
    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.head.prepare(starts);
        self.tail.prepare(starts);
    }

    // Without optimisation, forced inlining would copy the whole tail into every level.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
        // SAFETY: the caller has prepared this plan, and so each input, with row `at`, which no other thread computes.
        match unsafe { self.head.row(at) } {
            // SAFETY: as above.
            Ok(Some(head)) => match unsafe { self.tail.row(at) } {
                Ok(Some(tail)) => Ok(Some(Row::then(head, tail))),
                Ok(None) => Ok(None),
                Err(fault) => Err(fault),
            },
            Ok(None) => Ok(None),
            Err(fault) => Err(fault),
        }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        self.head.trace(columns);
        self.tail.trace(columns);
    }
}

/// The plan that [`zip`] makes.
#[derive(Clone, Copy)]
#[must_use = "a plan does nothing until a terminal runs it"]
pub struct Zip<S>(pub(crate) S);

/// Makes a plan whose row `i` holds element `i` of each input.
///
/// `inputs` is a tuple, or an `hlist!` for more than 32. Host and device inputs mix freely, and
/// all must have one length. Each is one of these:
///
/// | Input | Its columns |
/// | --- | --- |
/// | `&[T]`, `&Vec<T>`, `&Array<T>`, `array.slice(..)` | one of `T` |
/// | the same with `&mut`, `array.slice_mut(..)` | one that a kernel takes as `&mut T` |
/// | an `Array`, or `&` or `&mut` of a tuple of them | one for each array |
/// | `[input; N]` | one of `[T; N]` |
/// | a plan without `filter` | all of the plan's |
#[inline]
pub fn zip<I: Inputs>(inputs: I) -> Zip<I::Sources> {
    Zip(I::into_sources(inputs))
}

impl<S: Bind> Bind for Zip<S> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder);
    }
}

impl<S: Steps> Steps for Zip<S> {
    type Columns = S::Columns;
    const FILTERED: bool = false;
    const FAST_MATH: bool = S::FAST_MATH;
    const IN_PLACE: bool = S::IN_PLACE;
    const STORED: bool = S::STORED;

    #[inline]
    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.0.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<S::Columns> {
        // SAFETY: the caller has prepared this plan, and so its source, with row `at`, which no other thread computes.
        unsafe { self.0.row(at) }
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        self.0.trace(columns);
    }
}

/// Makes plans inputs of `zip`.
macro_rules! splices {
    ($([$($params:tt)*] $plan:ty;)*) => {$(
        impl<$($params)*> Input for $plan {
            type Step = Self;

            #[inline]
            fn into_step(this: Self) -> Self {
                const { assert!(!<Self as Steps>::FILTERED, "a filtered plan cannot be zipped: `collect` it first") };
                this
            }
        }
    )*};
}

splices! {
    [S: Steps] Zip<S>;
    [] super::Indices;
    [] super::Indices2d;
    [] super::Indices3d;
    [P: Steps, K: Kernel<P::Columns>] super::Map<P, K>;
    [P: Steps, K: Kernel<P::Columns, Output = bool>] super::Filter<P, K>;
    [P: Steps] super::FastMath<P>;
}
