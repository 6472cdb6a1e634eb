//! The public face of plans: their steps and terminals.

mod groups;
mod order;
mod scans;
mod segmented;

use frunk::HList;
use zipwise_core::element::array::Array;
use zipwise_core::element::row::{
    Arrays, List, OneColumn, Row, Shaped, Tuple, Value, Vecs, from_value, into_value,
};
use zipwise_core::error::Result;
use zipwise_core::lang::kernel::Kernel;
use zipwise_core::lang::key::Key;
use zipwise_core::lang::reducible::Reducible;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::combining::{MAX, MIN};
use zipwise_core::plan::outputs::Outputs;
use zipwise_core::plan::sums::Summands;
use zipwise_core::plan::{
    Addressed, ByKernel, Compose, FastMath, Filter, Indices, Indices2d, Indices3d, Input, Inputs,
    Map, Only, Position, Steps, Zip, zip,
};

use crate::algorithms::expand::Expanded;
use crate::algorithms::scatter_add::Addends;
use crate::algorithms::segments::Segments;
use crate::algorithms::{
    expand, extremes, group_by, histogram, join, later, merge, partition, position,
    reduce_segments, scan_segments, scatter, scatter_add, scatter_reduce, sets, shuffle, sort_by,
    sort_segments, store, sum, top_k,
};
use crate::check::{self, Report};
use crate::device::Device;
use crate::pending::Pending;
use crate::primitives;

/// The parameters of a kernel that takes two rows of `R`, each as one value.
pub type Pair<R> = HList![Value<R>, Value<R>];

/// The arrays of the kept rows of `R`, and those of the rest.
pub type Sides<R> = (Arrays<R>, Arrays<R>);

/// A lazy sequence of rows. [`zip`], [`indices`](crate::indices) and
/// [`indices_2d`](crate::indices_2d) start one.
///
/// *Steps* give another plan, and fuse into one shader or one CPU loop. *Terminals* take a
/// [`Device`] and run it. A plan that only reads is `Copy`, so it can run many times. The trait
/// is sealed.
///
/// # Errors
///
/// Every terminal fails, before it writes anything, if lengths differ, an array is on another
/// device, or memory runs out. Where Rust would panic in a kernel, it returns the first fault of
/// the lowest failing source row.
pub trait Plan: Steps<Columns = <Self as Plan>::Row> + Input<Step = Self> {
    /// The HList of its columns, such as `HList![f32, u8]`.
    type Row: Row;

    /// Replaces each row with what `kernel` returns for it. A tuple makes several columns.
    fn map<K: Kernel<Self::Row>>(self, kernel: K) -> Map<Self, K> {
        Map::__new(self, kernel)
    }

    /// Keeps the rows for which `kernel` is true, in their order.
    fn filter<K: Kernel<Self::Row, Output = bool>>(self, kernel: K) -> Filter<Self, K> {
        Filter::__new(self, kernel)
    }

    /// Lets a GPU use its driver's float functions, and fuse multiplications with additions, in
    /// the whole plan. That is faster, but no longer gives the CPU's bits.
    fn fast_math(self) -> FastMath<Self> {
        FastMath::__new(self)
    }

    /// Computes the rows into a `Vec`, or a tuple of them for several columns.
    fn to_vec(self, dev: &Device) -> Result<Vecs<Self::Row>> {
        let _turn = dev.turn();
        store::for_host(dev, self)?.into_vecs()
    }

    /// Computes the rows into one of Arrow's arrays, or a tuple of them for several columns. `None` is a
    /// null. An `i128` is a decimal of scale 0, which `with_precision_and_scale` can relabel.
    #[cfg(feature = "arrow")]
    fn to_arrow(self, dev: &Device) -> Result<<Vecs<Self::Row> as crate::IntoArrow>::Arrays>
    where
        Vecs<Self::Row>: crate::IntoArrow,
    {
        self.to_vec(dev).map(crate::IntoArrow::into_arrow)
    }

    /// Computes the rows into an [`Array`] on `dev`, or a tuple of them for several
    /// columns.
    fn collect(self, dev: &Device) -> Result<Arrays<Self::Row>> {
        Ok(store::collect(dev, self)?.into_arrays())
    }

    /// Computes the rows into `outputs`, on the host or on `dev`: one, or a tuple with one for
    /// each column. Each must have one element for each row.
    fn write<O: Outputs<Self::Row>>(self, dev: &Device, outputs: O) -> Result<()> {
        store::write(dev, self, outputs)
    }

    /// Runs `kernel` on each row. It takes each `&mut` input as a `&mut T`, to update in place.
    fn for_each<K: Kernel<Self::Row, Output = ()>>(self, dev: &Device, kernel: K) -> Result<()> {
        store::for_each(dev, self.map(kernel))
    }

    /// Combines all rows with `kernel`, which takes two values: elements, or tuples for several
    /// columns.
    ///
    /// The order is the balanced tree over source rows on every device, so `kernel` need not
    /// commute. `identity` is the result when there are no rows, and is never combined.
    fn reduce<K>(
        self,
        dev: &Device,
        identity: Value<Self::Row>,
        kernel: K,
    ) -> Result<Value<Self::Row>>
    where
        K: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
    {
        Ok(primitives::reduce(dev, self, ByKernel(kernel))?.map_or(identity, into_value))
    }

    /// Adds up each column, of numbers or of arrays of numbers. Several columns give a tuple, and no
    /// rows give 0.
    ///
    /// Floats add in the order of [`reduce`](Plan::reduce). A sum of integers is exact, or an
    /// overflow error if it does not fit in their type.
    fn sum<T>(self, dev: &Device) -> Result<T>
    where
        Self::Row: Summands,
        <Self::Row as List>::Args: Tuple<Lone = T>,
    {
        sum::sum(dev, self).map(into_value)
    }

    /// [`reduce`](Plan::reduce), whose result stays on the device. It is queued as a map is: it waits
    /// only if it can fault, or reads host memory. A fault is left in the [`Pending`].
    fn reduce_later<K>(
        self,
        dev: &Device,
        identity: Value<Self::Row>,
        combine: K,
    ) -> Result<Pending<Value<Self::Row>>>
    where
        K: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
    {
        later::reduce_later(dev, self, (ByKernel(combine), from_value(identity)))
    }

    /// [`sum`](Plan::sum), whose result stays on the device, under the rules of
    /// [`reduce_later`](Plan::reduce_later). A sum of integers can overflow, and so waits.
    fn sum_later(self, dev: &Device) -> Result<Pending<Value<Self::Row>>>
    where
        Self::Row: Summands,
    {
        later::sum_later(dev, self)
    }

    /// The number of rows that pass every filter.
    fn count(self, dev: &Device) -> Result<usize> {
        primitives::count(dev, self)
    }

    /// The least of one column of numbers, or `None` if there are no rows. NaN is ignored unless
    /// every row is one, and -0 is below +0.
    fn min<T: Reducible>(self, dev: &Device) -> Result<Option<T>>
    where
        <Self::Row as List>::Args: OneColumn<T>,
    {
        primitives::operate::<MIN, T, _>(dev, self.apply(Only::<T>::IT))
    }

    /// The greatest of one column of numbers, with the rules of [`min`](Plan::min).
    fn max<T: Reducible>(self, dev: &Device) -> Result<Option<T>>
    where
        <Self::Row as List>::Args: OneColumn<T>,
    {
        primitives::operate::<MAX, T, _>(dev, self.apply(Only::<T>::IT))
    }

    /// Whether any row of one `bool` column is true. It stops early, unless a row can fault or
    /// has a `&mut` input.
    fn any(self, dev: &Device) -> Result<bool>
    where
        <Self::Row as List>::Args: OneColumn<bool>,
    {
        position::any(dev, self.apply(Only::<bool>::IT))
    }

    /// Whether every row of one `bool` column is true. It stops early where [`any`](Plan::any) does.
    fn all(self, dev: &Device) -> Result<bool>
    where
        <Self::Row as List>::Args: OneColumn<bool>,
    {
        position::all(dev, self.apply(Only::<bool>::IT))
    }

    scans::methods!();
    order::methods!();
    groups::methods!();
    segmented::methods!();

    /// Computes the rows on `dev` and on the CPU, copying device arrays there, and compares their
    /// bits. The plan must have no `&mut` input.
    ///
    /// Results that differ are no error: ask the [`Report`]. A fault that both sides agree on is
    /// returned as the error.
    fn cross_check(self, dev: &Device) -> Result<Report> {
        check::plan(dev, self)
    }

    /// Describes how `dev` would compute the rows: bindings, tiling and IR. Nothing runs. The text
    /// is for people, and may change in any release.
    fn explain(&self, dev: &Device) -> Result<String> {
        primitives::explain(dev, self)
    }
}

impl<S: Steps> Plan for Zip<S> {
    type Row = S::Columns;
}

impl Plan for Indices {
    type Row = HList![usize];
}

impl Plan for Indices2d {
    type Row = HList![i32, i32];
}

impl Plan for Indices3d {
    type Row = HList![i32, i32, i32];
}

impl<P: Plan, K: Kernel<P::Row>> Plan for Map<P, K> {
    type Row = <K::Output as Shaped>::Row;
}

impl<P: Plan, K: Kernel<P::Row, Output = bool>> Plan for Filter<P, K> {
    type Row = P::Row;
}

impl<P: Plan> Plan for FastMath<P> {
    type Row = P::Row;
}

/// Fills `outputs` with what `kernel` returns for each row of `inputs`. It is short for
/// `zip(inputs).map(kernel).write(dev, outputs)`.
///
/// ```
/// use zipwise::prelude::*;
///
/// let (a, b, mut sums) = (vec![1_u8, 2], vec![0.5_f32, 0.25], vec![0.0; 2]);
/// transform(&Device::cpu(), (&a, &b), &mut sums, kernel!(|a: u8, b: f32| a as f32 + b))?;
/// assert_eq!(sums, [1.5, 2.25]);
/// # Ok::<(), zipwise::Error>(())
/// ```
pub fn transform<I, O, K>(dev: &Device, inputs: I, outputs: O, kernel: K) -> Result<()>
where
    I: Inputs,
    K: Kernel<I::Row>,
    O: Outputs<K::Output>,
{
    zip(inputs).map(kernel).write(dev, outputs)
}
