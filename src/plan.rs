//! The public face of plans: their steps and terminals.

use frunk::HList;
use zipwise_core::element::row::{Arrays, List, OneColumn, Row, Shaped, Value, Vecs};
use zipwise_core::error::Result;
use zipwise_core::lang::kernel::Kernel;
use zipwise_core::lang::reducible::Reducible;
use zipwise_core::plan::outputs::Outputs;
use zipwise_core::plan::{
    FastMath, Filter, Indices, Indices2d, Indices3d, Inputs, Map, Steps, Zip, zip,
};

use crate::check::{self, Report};
use crate::device::Device;
use crate::run::{self, Builtin};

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
pub trait Plan: Steps<Columns = <Self as Plan>::Row> {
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
        run::to_vec(dev, self)
    }

    /// Computes the rows into an [`Array`](crate::Array) on `dev`, or a tuple of them for several
    /// columns.
    fn collect(self, dev: &Device) -> Result<Arrays<Self::Row>> {
        run::collect(dev, self)
    }

    /// Computes the rows into `outputs`, on the host or on `dev`: one, or a tuple with one for
    /// each column. Each must have one element for each row.
    fn write<O: Outputs<Self::Row>>(self, dev: &Device, outputs: O) -> Result<()> {
        // SAFETY: `Outputs` holds only for outputs of these columns.
        unsafe { run::write(dev, self, outputs) }
    }

    /// Runs `kernel` on each row. It takes each `&mut` input as a `&mut T`, to update in place.
    fn for_each<K: Kernel<Self::Row, Output = ()>>(self, dev: &Device, kernel: K) -> Result<()> {
        run::for_each(dev, self.map(kernel))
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
        K: Kernel<HList![Value<Self::Row>, Value<Self::Row>], Output = Value<Self::Row>>,
    {
        Ok(run::reduce(dev, self, kernel)?.unwrap_or(identity))
    }

    /// Adds up one column of numbers. No rows give 0.
    ///
    /// Floats add in the order of [`reduce`](Plan::reduce). A sum of integers is exact, or an
    /// overflow error if it does not fit in `T`.
    fn sum<T: Reducible>(self, dev: &Device) -> Result<T>
    where
        <Self::Row as List>::Args: OneColumn<T>,
    {
        run::sum(dev, self)
    }

    /// The number of rows that pass every filter.
    fn count(self, dev: &Device) -> Result<usize> {
        run::count(dev, self)
    }

    /// The least of one column of numbers, or `None` if there are no rows. NaN is ignored unless
    /// every row is one, and -0 is below +0.
    fn min<T: Reducible>(self, dev: &Device) -> Result<Option<T>>
    where
        <Self::Row as List>::Args: OneColumn<T>,
    {
        run::builtin::<{ Builtin::MIN }, T, Self>(dev, self)
    }

    /// The greatest of one column of numbers, with the rules of [`min`](Plan::min).
    fn max<T: Reducible>(self, dev: &Device) -> Result<Option<T>>
    where
        <Self::Row as List>::Args: OneColumn<T>,
    {
        run::builtin::<{ Builtin::MAX }, T, Self>(dev, self)
    }

    /// Whether any row of one `bool` column is true. Every row is computed.
    fn any(self, dev: &Device) -> Result<bool>
    where
        <Self::Row as List>::Args: OneColumn<bool>,
    {
        run::decide::<false, Self>(dev, self)
    }

    /// Whether every row of one `bool` column is true. Every row is computed.
    fn all(self, dev: &Device) -> Result<bool>
    where
        <Self::Row as List>::Args: OneColumn<bool>,
    {
        run::decide::<true, Self>(dev, self)
    }

    crate::algorithms::methods!();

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
        run::explain(dev, self)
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
