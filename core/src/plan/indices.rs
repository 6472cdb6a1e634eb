//! Sources that hold only the position of each row.

use frunk::{HCons, HList, hlist};

use super::{Computed, Starts, Steps};
use crate::error::{ErrorKind, error};
use crate::ir::{Axis, Op, Ty};
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder, Data};

/// The plan that [`indices`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a plan does nothing until a terminal runs it"]
pub struct Indices(usize);

/// Makes a plan of `len` rows, whose one `usize` column counts from 0. It takes no memory.
pub fn indices(len: usize) -> Indices {
    Indices(len)
}

impl Bind for Indices {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.rows(self.0);
    }
}

fn position() -> Node {
    let row = trace::build(|b| b.emit(Ty::U64, Op::Row));
    Node::Scalar(trace::cast(row, Ty::int(size_of::<usize>(), false)))
}

impl Steps for Indices {
    type Columns = HList![usize];
    const FILTERED: bool = false;
    const FAST_MATH: bool = false;
    const IN_PLACE: bool = false;

    #[inline]
    fn prepare(&mut self, _: &mut Starts<'_>) {}

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
        Ok(Some(hlist![at]))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        columns.push(position());
    }
}

/// The plan that [`indices_2d`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a plan does nothing until a terminal runs it"]
pub struct Indices2d {
    size: [usize; 2],
    /// The width, but at least 1.
    divisor: u32,
    /// `u64::MAX / divisor`, which makes the division a multiplication.
    reciprocal: u64,
}

/// Makes a plan of `width * height` rows with the columns `x: i32, y: i32`, where `x` counts
/// fastest. It takes no memory.
///
/// A side longer than `i32::MAX` is an error when the plan runs.
pub fn indices_2d(width: usize, height: usize) -> Indices2d {
    let divisor = width.clamp(1, i32::MAX as usize) as u32;
    Indices2d { size: [width, height], divisor, reciprocal: u64::MAX / u64::from(divisor) }
}

impl Bind for Indices2d {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        let [width, height] = self.size;
        match width.checked_mul(height).filter(|_| width.max(height) <= i32::MAX as usize) {
            Some(len) => binder.rows(len),
            None => binder.refuse(error(
                ErrorKind::InvalidArgument,
                format_args!("indices_2d({width}, {height}) is too large: coordinates are `i32`s, so a side is at most {}", i32::MAX),
            )),
        }
        binder.value(Data::one(&self.divisor));
    }
}

impl Steps for Indices2d {
    type Columns = HList![i32, i32];
    const FILTERED: bool = false;
    const FAST_MATH: bool = false;
    const IN_PLACE: bool = false;

    #[inline]
    fn prepare(&mut self, _: &mut Starts<'_>) {}

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
        // The estimate is the quotient, or one less.
        let y = ((at as u128 * u128::from(self.reciprocal)) >> 64) as u32;
        let x = (at as u32).wrapping_sub(y.wrapping_mul(self.divisor));
        let (x, y) = if x >= self.divisor { (x - self.divisor, y + 1) } else { (x, y) };
        Ok(Some(hlist![x as i32, y as i32]))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let width = trace::next_param(Ty::U32);
        let cell = |axis| Node::Scalar(trace::build(|b| b.emit(Ty::I32, Op::Cell { axis, width })));
        columns.extend([Axis::X, Axis::Y].map(cell));
    }
}

/// A plan's rows, each with its source row in front.
pub struct Numbered<P>(pub P);

impl<P: Bind> Bind for Numbered<P> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder);
    }
}

impl<P: Steps> Steps for Numbered<P> {
    type Columns = HCons<usize, P::Columns>;
    const FILTERED: bool = P::FILTERED;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.0.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.0.row(at) }?.map(|tail| HCons { head: at, tail }))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        columns.push(position());
        self.0.trace(columns);
    }
}
