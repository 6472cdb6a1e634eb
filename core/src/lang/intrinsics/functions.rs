//! The free functions of std. A call finds one by its name, and rustc checks that it is std's.

use std::cell::Cell;

use zipwise_macros::intrinsics;

use super::convert::Initial;
use crate::element::{Total, Typed};
use crate::ir::{Binary, Ty, Value};
use crate::lang::trace::compare::relate;
use crate::lang::trace::flow::{Flow, count};
use crate::lang::trace::number::Numeric;
use crate::lang::trace::{LONGEST_UNROLLED, Sym, cast, constant};
use crate::lang::twin::function::Raised;
use crate::lang::twin::{invoke, with_state_in_variables};

/// `a.min(b)` or `a.max(b)`. For integers that is one operation, whose range the builder knows.
fn extreme(op: Binary, a: &Sym, b: &Sym) -> Flow {
    if let (Sym::Scalar(x), Sym::Scalar(y)) = (a, b)
        && Numeric::Narrow(*x).shape() != *bool::SHAPE
    {
        return Ok(Numeric::Narrow(*x).binary(op, Numeric::Narrow(*y)).into());
    }
    let is_reversed = relate(Binary::Lt, b, a)?;
    Ok(if op == Binary::Min { b.select(is_reversed, a) } else { a.select(is_reversed, b) })
}

#[intrinsics]
#[twin]
#[native(std::cmp::min(a, b))]
#[is(std::cmp::min::<T>)]
fn min<T: Ord + Total>(a: T, b: T) -> T {
    extreme(Binary::Min, a, b)
}

#[intrinsics]
#[twin]
#[native(std::cmp::max(a, b))]
#[is(std::cmp::max::<T>)]
fn max<T: Ord + Total>(a: T, b: T) -> T {
    extreme(Binary::Max, a, b)
}

#[intrinsics]
#[native(std::mem::replace(place, value))]
#[is(std::mem::replace::<T>)]
fn replace<T>(place: &mut T, value: T) -> T {
    let old = *place;
    *place = value;
    old
}

#[intrinsics]
#[native(std::mem::swap(a, b))]
#[is(std::mem::swap::<T>)]
fn swap<T>(a: &mut T, b: &mut T) {
    (*a, *b) = (*b, *a);
}

#[intrinsics]
#[is(std::mem::take::<T>)]
fn take<T: Initial>(place: &mut T) -> T {
    std::mem::replace(place, T::default())
}

#[intrinsics]
#[is(std::mem::size_of::<T>)]
fn size_of<T>() -> usize {
    const { std::mem::size_of::<T>() }
}

#[intrinsics]
#[is(std::mem::align_of::<T>)]
fn align_of<T>() -> usize {
    const { std::mem::align_of::<T>() }
}

#[intrinsics]
#[is(std::convert::identity::<T>)]
fn identity<T>(value: T) -> T {
    value
}

#[intrinsics]
#[twin]
#[fallible(try_from_fn(make))]
#[is(std::array::from_fn::<T, N, fn(usize) -> T>)]
fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(make: F) -> [T; N] {
    let (make, ty) = (with_state_in_variables(make), Ty::int(std::mem::size_of::<usize>(), false));
    array_of(N, &|at| invoke(caller, &make, &[cast(at, ty).into()]))
}

/// The array of what `item` gives for each position, in order.
pub(super) fn array_of(len: usize, item: &dyn Fn(Value) -> Flow) -> Flow {
    if len <= LONGEST_UNROLLED {
        return (0..len)
            .map(|at| item(constant(Ty::U64, at as u64)))
            .collect::<Flow<Vec<_>>>()
            .map(Sym::array);
    }
    let (array, is_reached) = (Sym::Repeat(Sym::Absent.into(), len).spilled(), Cell::new(false));
    count(len, &|at| is_reached.set(item(at).map(|value| array.item(at).write(&value)).is_ok()));
    if is_reached.get() { array.settled().present() } else { Sym::Absent.present() }
}

/// `array::from_fn`, up to the first fault.
#[inline(always)]
pub(super) fn try_from_fn<T, const N: usize>(
    mut make: impl FnMut(usize) -> Result<T, Raised>,
) -> Result<[T; N], Raised> {
    let mut items = [const { None }; N];
    for (at, item) in items.iter_mut().enumerate() {
        *item = Some(make(at)?);
    }
    Ok(items.map(|item| item.expect("the loop has filled it")))
}
