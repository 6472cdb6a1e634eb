//! Sources that hold only the position of each row.

use frunk::{HCons, HList, hlist};

use super::{Computed, Starts, Steps};
use crate::error::{ErrorKind, error};
use crate::ir::{Axis, Binary, Op, Ty, Value};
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

/// A side of a grid, as a divisor.
#[derive(Clone, Copy, Debug)]
struct Side {
    /// Its length, but at least 1.
    len: u32,
    /// `u64::MAX / len`, which makes the division a multiplication.
    reciprocal: u64,
}

impl Side {
    fn new(len: usize) -> Side {
        let len = len.clamp(1, i32::MAX as usize) as u32;
        Side { len, reciprocal: u64::MAX / u64::from(len) }
    }

    /// The remainder and the quotient of `at`, which both fit.
    #[inline(always)]
    fn split(self, at: usize) -> (i32, i32) {
        // The estimate is the quotient, or one less.
        let across = ((at as u128 * u128::from(self.reciprocal)) >> 64) as u32;
        let along = (at as u32).wrapping_sub(across.wrapping_mul(self.len));
        let short = along >= self.len;
        let (along, across) = if short { (along - self.len, across + 1) } else { (along, across) };
        (along as i32, across as i32)
    }
}

/// Hands over the rows of a grid, whose `sides` are slowest first.
fn bind_cells<'a>(sides: &[usize], divisors: &'a [Side], binder: &mut dyn Binder<'a>) {
    let fits = |count: &usize| *count <= i32::MAX as usize;
    let (width, across) = sides.split_last().expect("a grid has sides");
    let lines = across.iter().try_fold(1, |lines: usize, &side| lines.checked_mul(side));
    match lines.filter(fits).and_then(|lines| lines.checked_mul(*width)) {
        Some(len) if sides.iter().all(fits) => {
            binder.sides(sides);
            binder.rows(len);
        }
        _ => {
            let arguments = Vec::from_iter(sides.iter().rev().map(usize::to_string)).join(", ");
            let (rank, most) = (sides.len(), i32::MAX);
            let limited = if rank == 2 { "a side" } else { "a side, and height times depth," };
            let message = format_args!(
                "indices_{rank}d({arguments}) is too large: coordinates are `i32`s, so {limited} is at most {most}"
            );
            binder.refuse(error(ErrorKind::InvalidArgument, message));
        }
    }
    divisors.iter().for_each(|side| binder.value(Data::one(&side.len)));
}

/// Declares a width, and gives this row's place in its line, and that line.
fn trace_cell() -> [Value; 2] {
    let width = trace::next_param(Ty::U32);
    [Axis::X, Axis::Y].map(|axis| trace::build(|b| b.emit(Ty::I32, Op::Cell { axis, width })))
}

/// The plan that [`indices_2d`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a plan does nothing until a terminal runs it"]
pub struct Indices2d {
    sides: [usize; 2],
    divisors: [Side; 1],
}

/// Makes a plan of `width * height` rows with the columns `x: i32, y: i32`, where `x` counts
/// fastest. It takes no memory.
///
/// It has the shape `[height, width]`, which a two-dimensional ndarray among the same call's inputs
/// or outputs must share. A side longer than `i32::MAX` is an error when the plan runs.
pub fn indices_2d(width: usize, height: usize) -> Indices2d {
    Indices2d { sides: [height, width], divisors: [Side::new(width)] }
}

impl Bind for Indices2d {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        bind_cells(&self.sides, &self.divisors, binder);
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
        let (x, y) = self.divisors[0].split(at);
        Ok(Some(hlist![x, y]))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        columns.extend(trace_cell().map(Node::Scalar));
    }
}

/// The plan that [`indices_3d`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a plan does nothing until a terminal runs it"]
pub struct Indices3d {
    sides: [usize; 3],
    divisors: [Side; 2],
}

/// Makes a plan of `width * height * depth` rows with the columns `x: i32, y: i32, z: i32`, where
/// `x` counts fastest and `z` slowest. It takes no memory.
///
/// It has the shape `[depth, height, width]`, which a three-dimensional ndarray among the same call's
/// inputs or outputs must share. If a side or `height * depth` is more than `i32::MAX`, that is an
/// error when the plan runs.
pub fn indices_3d(width: usize, height: usize, depth: usize) -> Indices3d {
    Indices3d { sides: [depth, height, width], divisors: [width, height].map(Side::new) }
}

impl Bind for Indices3d {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        bind_cells(&self.sides, &self.divisors, binder);
    }
}

impl Steps for Indices3d {
    type Columns = HList![i32, i32, i32];
    const FILTERED: bool = false;
    const FAST_MATH: bool = false;
    const IN_PLACE: bool = false;

    #[inline]
    fn prepare(&mut self, _: &mut Starts<'_>) {}

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
        let (x, line) = self.divisors[0].split(at);
        let (y, z) = self.divisors[1].split(line as usize);
        Ok(Some(hlist![x, y, z]))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let ([x, line], height) = (trace_cell(), trace::next_param(Ty::U32));
        let [y, z] = trace::build(|b| {
            let (line, height) = (b.cast(line, Ty::U32), b.emit(Ty::U32, Op::Param(height)));
            // The bound shows the ranges of the results.
            let height = b.binary_const(Binary::Max, height, 1);
            [Binary::Rem, Binary::Div].map(|op| {
                let part = b.binary(op, line, height);
                b.cast(part, Ty::I32)
            })
        });
        columns.extend([x, y, z].map(Node::Scalar));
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
        // SAFETY: the caller has prepared this plan, and so its source, with row `at`, which no other thread computes.
        Ok(unsafe { self.0.row(at) }?.map(|tail| HCons { head: at, tail }))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        columns.push(position());
        self.0.trace(columns);
    }
}
