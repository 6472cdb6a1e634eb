//! The tests and projections of patterns. A projection is safe even where its test fails.

use super::control::Slot;
use super::expr::{Expr, Sequence, as_slice, never, read, receive};
use super::{Node, binary, binary_const, build, constant};
use crate::element::{Slice, Typed};
use crate::ir::{Binary, Ty, Value};

/// Whether an option matches `Some(_)`.
pub fn is_some<T: Typed>(option: Expr<Option<T>>) -> Expr<bool> {
    receive(Expr::new(option.node().part(Option::<T>::SHAPE, 0)))
}

/// The `value` of `Some(value)`.
pub fn payload<T: Typed>(option: Expr<Option<T>>) -> Expr<T> {
    Expr::new(option.node().part(Option::<T>::SHAPE, 1))
}

/// Whether a result matches `Ok(_)`.
pub fn is_ok<T: Typed, E: Typed>(result: Expr<Result<T, E>>) -> Expr<bool> {
    receive(Expr::new(result.node().part(Result::<T, E>::SHAPE, 0)))
}

/// Whether a result matches `Err(_)`.
pub fn is_err<T: Typed, E: Typed>(result: Expr<Result<T, E>>) -> Expr<bool> {
    super::expr::not(is_ok(result))
}

/// The `value` of `Ok(value)`.
pub fn ok_payload<T: Typed, E: Typed>(result: Expr<Result<T, E>>) -> Expr<T> {
    Expr::new(result.node().part(Result::<T, E>::SHAPE, 1))
}

/// The `error` of `Err(error)`.
pub fn err_payload<T: Typed, E: Typed>(result: Expr<Result<T, E>>) -> Expr<E> {
    Expr::new(result.node().part(Result::<T, E>::SHAPE, 2))
}

fn count(items: usize) -> Value {
    constant(Ty::U64, items as u64)
}

/// Whether there are at least `least` items, or just so many if `exact`.
pub fn has_items<S: Sequence>(items: Expr<S>, least: usize, exact: bool) -> Expr<bool> {
    let relation = if exact { Binary::Eq } else { Binary::Le };
    Expr::of(binary(relation, count(least), as_slice(items).node().len()))
}

/// Item `at` of a slice, or anything if there is none.
fn item<T: Typed>(slice: &Node, at: Value) -> Expr<T> {
    let is_there = binary(Binary::Lt, at, slice.len());
    if let Node::Slice(..) = slice.target() {
        let found = Slot::open_if(Expr::of(is_there));
        return found.or_else(read(Expr::new(slice.item(T::SHAPE, at)))).close(never());
    }
    let none = count(0);
    let place = slice.item(T::SHAPE, build(|b| b.select(is_there, at, none)));
    Expr::new(if let Node::Mut(_) = slice { Node::Mut(place.into()) } else { place })
}

/// The item after `before` others.
pub fn item_from_start<S: Sequence>(items: Expr<S>, before: usize) -> Expr<S::Item> {
    item(&as_slice(items).node(), count(before))
}

/// The item before `after` others.
pub fn item_from_end<S: Sequence>(items: Expr<S>, after: usize) -> Expr<S::Item> {
    let slice = as_slice(items).node();
    item(&slice, binary_const(Binary::Sub, slice.len(), after as u64 + 1))
}

/// The items between the first `before` and the last `after`.
pub fn rest_items<S: Sequence>(
    items: Expr<S>,
    before: usize,
    after: usize,
) -> Expr<Slice<S::Item>> {
    let slice = as_slice(items).node();
    let len = binary_const(Binary::Sub, slice.len(), (before + after) as u64);
    let rest = slice.subslice(S::Item::SHAPE, count(before), len);
    Expr::new(if let Node::Mut(_) = slice { Node::Mut(rest.into()) } else { rest })
}

fn join(op: Binary, tests: &[Expr<bool>]) -> Expr<bool> {
    let first = constant(Ty::Bool, (op == Binary::And).into());
    Expr::of(tests.iter().fold(first, |all, test| binary(op, all, test.value())))
}

/// Whether every test of a pattern holds.
pub fn all(tests: &[Expr<bool>]) -> Expr<bool> {
    join(Binary::And, tests)
}

/// Whether any case of a pattern matches.
pub fn any(tests: &[Expr<bool>]) -> Expr<bool> {
    join(Binary::Or, tests)
}

/// `if cond { a } else { b }`, of values that exist already.
pub fn select<T: Typed>(cond: Expr<bool>, a: Expr<T>, b: Expr<T>) -> Expr<T> {
    Expr::new(a.node().select(T::SHAPE, cond.value(), &b.node()))
}
