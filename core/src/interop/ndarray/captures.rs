//! ndarray's arrays and views as captures, which a kernel indexes as ndarray does.

use std::marker::PhantomData;

use ndarray::{ArrayBase, Dim, Dimension, Ix1, Ix2, NdIndex};
use zipwise_macros::extension;

use crate::element::{Capture, Element, Sealed, Slice, Typed};
use crate::error::fault::Cause;
use crate::lang::native::{Indexed, Misfit};
use crate::lang::trace::Sym;
use crate::memory::bind::{Binder, Data};
use crate::memory::shape::{FieldShape, Shape};
use crate::plan::Elements;

type Ranked<S, const N: usize> = ArrayBase<S, Dim<[usize; N]>>;

/// The twin's type for an array of `N` axes: its cells in logical order, and its sides.
pub struct Table<T, const N: usize>(PhantomData<T>);

impl<T: Typed, const N: usize> Typed for Table<T, N> {
    const SHAPE: &'static Shape = &Shape::record::<Self>(
        "ndarray",
        &[
            FieldShape { name: "cells", offset: 0, shape: <Slice<T>>::SHAPE },
            FieldShape { name: "sides", offset: 0, shape: <[usize; N]>::SHAPE },
        ],
    );
}

impl<S: ndarray::Data, const N: usize> Sealed for Ranked<S, N> {}

impl<T: Element, S: ndarray::Data<Elem = T> + Sync, const N: usize> Capture for Ranked<S, N>
where
    Dim<[usize; N]>: Dimension,
{
    type Target = Table<T, N>;

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        binder.slice(this.as_slice().map_or_else(|| Elements::data(this), Data::of));
        binder.value(Data::one::<[usize; N]>(this.shape().try_into().expect("it has `N` axes")));
        binder.group(2);
    }
}

fn misfit(coordinates: &[usize], sides: &[usize]) -> Option<Misfit> {
    let (&at, &len) = coordinates.iter().zip(sides).find(|(at, len)| at >= len)?;
    Some((Cause::INDEX, [at, len]))
}

macro_rules! indexed {
    ($([$($params:tt)*] $dim:ty, $index:ty, |$at:ident| $coordinates:expr;)*) => {$(
        indexed!(@for [$($params)*] ArrayBase<S, $dim>, $dim, $index, |$at| $coordinates);
        indexed!(@for [$($params)*] &ArrayBase<S, $dim>, $dim, $index, |$at| $coordinates);
    )*};
    (@for [$($params:tt)*] $ty:ty, $dim:ty, $index:ty, |$at:ident| $coordinates:expr) => {
        #[diagnostic::do_not_recommend]
        impl<T: Element, S: ndarray::Data<Elem = T>, $($params)*> Indexed<$index> for $ty
        where
            $dim: Dimension,
            $index: NdIndex<$dim>,
        {
            type At = $index;
            type Loan<'a> = std::marker::PhantomData<&'a ()>;
            type Output = T;

            #[inline]
            fn misfit(this: &Self, $at: &$index) -> Option<Misfit> {
                misfit($coordinates, this.shape())
            }

            #[inline(always)]
            fn at(position: $index) -> $index {
                position
            }

            #[inline]
            fn select(this: &Self, position: $index) -> &T {
                &this[position]
            }
        }
    };
}

indexed! {
    [const N: usize] Dim<[usize; N]>, [usize; N], |at| at;
    [] Ix1, usize, |at| std::slice::from_ref(at);
}

#[extension]
impl<S: ndarray::Data, D: Dimension> TableMethods for ArrayBase<S, D> {
    #[twin]
    fn len(&self) -> usize {
        Ok(this.field("cells")?.target().len().into())
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[twin]
    fn shape(&self) -> &[usize] {
        Ok(Sym::pointer(false, this.field("sides")?))
    }
}

#[extension]
impl<S: ndarray::Data> MatrixSideMethods for ArrayBase<S, Ix2> {
    fn nrows(&self) -> usize {
        self.shape()[0]
    }

    fn ncols(&self) -> usize {
        self.shape()[1]
    }

    fn dim(&self) -> (usize, usize) {
        (self.nrows(), self.ncols())
    }
}
