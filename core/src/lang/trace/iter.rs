//! `for` loops in the twin. Every iterator is a count and a function from position to item.

use std::marker::PhantomData;

use super::control::{Exit, close, open_if};
use super::expr::{Expr, Sequence, as_slice, binding, unit};
use super::{Node, binary, binary_const, build, cast, check, constant};
use crate::element::{Slice, Typed};
use crate::error::fault::Cause;
use crate::ir::{Binary, Ty, Value, Var};
use crate::lang::number::Integer;
use crate::memory::shape::Shape;

/// An iterator without its type.
struct Items {
    /// A `Bool`: whether there are any.
    any: Value,
    /// A `U64`: the position of the last. A count would not fit for `0..=u64::MAX`.
    last: Value,
    item: Box<dyn Fn(Value) -> Node>,
}

/// An iterator over `T`.
pub struct Iter<T>(Items, PhantomData<fn() -> T>);

fn range(start: Value, end: Value, closed: bool) -> Items {
    let ty = build(|b| b.ty(start));
    let span = cast(binary(Binary::Sub, end, start), ty.unsigned());
    let relation = if closed { Binary::Le } else { Binary::Lt };
    Items {
        any: binary(relation, start, end),
        last: cast(binary_const(Binary::Sub, span, (!closed).into()), Ty::U64),
        item: Box::new(move |at| {
            let item = binary(Binary::Add, start, cast(at, ty));
            let is_within = binary(relation, item, end);
            build(|b| b.assume(is_within, true));
            Node::Scalar(item)
        }),
    }
}

fn slice(slice: Node, item: &'static Shape, mutable: bool) -> Items {
    let positions = range(constant(Ty::U64, 0), slice.len(), false);
    let item = move |at| match slice.item(item, at) {
        place if mutable => Node::Mut(place.into()),
        place => place.read(item),
    };
    Items { item: Box::new(item), ..positions }
}

impl Items {
    /// The same items, with position `at` taken from position `source(at)`.
    fn reindexed(self, last: Value, source: impl Fn(Value) -> Value + 'static) -> Items {
        Items { any: self.any, last, item: Box::new(move |at| (self.item)(source(at))) }
    }

    fn step_by(self, step: Value) -> Items {
        let last = binary(Binary::Div, self.last, step);
        self.reindexed(last, move |at| binary(Binary::Mul, at, step))
    }

    fn zip(self, other: Items) -> Items {
        Items {
            any: binary(Binary::And, self.any, other.any),
            last: binary(Binary::Min, self.last, other.last),
            item: Box::new(move |at| Node::group([(self.item)(at), (other.item)(at)])),
        }
    }

    fn open(self) -> (Counter<()>, Exit<()>) {
        open_if(Expr::of(self.any));
        let (least, greatest) = build(|b| b.range(self.last));
        let ty = if greatest <= u32::MAX.into() { Ty::U32 } else { Ty::U64 };
        let (var, zero, last) = (build(|b| b.var(ty, 1)), constant(ty, 0), cast(self.last, ty));
        build(|b| b.set(var, zero));
        let end = Exit::open_loop();
        let at = build(|b| b.get(var));
        // The bound changes nothing, but it shows that `array[i]` is in bounds.
        let bounded = if least == greatest { binary(Binary::Min, at, last) } else { at };
        (Counter { var, at, last, item: Expr::new((self.item)(cast(bounded, Ty::U64))) }, end)
    }
}

/// Records a loop that runs `body` for each `U64` below `end`.
pub(super) fn count(end: usize, body: &dyn Fn(Value)) {
    let (counter, exit) = range(constant(Ty::U64, 0), constant(Ty::U64, end as u64), false).open();
    body(counter.item.retype::<u64>().value());
    counter.close(exit);
}

fn wide(count: Expr<usize>) -> Value {
    cast(count.value(), Ty::U64)
}

#[track_caller]
fn nonzero(count: Expr<usize>, cause: &'static Cause) -> Value {
    check(binary_const(Binary::Eq, wide(count), 0), cause, None);
    wide(count)
}

/// Each run of `size` items in a slice. Unless they must be `whole`, those at the end are shorter.
fn runs(slice: Node, item: &'static Shape, size: Value, whole: bool) -> Items {
    let (len, least) = (slice.len(), if whole { size } else { constant(Ty::U64, 1) });
    let run = move |at| {
        let count =
            if whole { size } else { binary(Binary::Min, size, binary(Binary::Sub, len, at)) };
        slice.subslice(item, at, count)
    };
    Items {
        any: binary(Binary::Le, least, len),
        last: binary(Binary::Sub, len, least),
        item: Box::new(run),
    }
}

impl<T: Typed> Iter<Slice<T>> {
    /// `windows`.
    #[track_caller]
    pub fn windows<S: Sequence<Item = T>>(place: Expr<S>, size: Expr<usize>) -> Self {
        Iter::new(runs(as_slice(place).node(), T::SHAPE, nonzero(size, Cause::WINDOW), true))
    }

    /// `chunks`.
    #[track_caller]
    pub fn chunks<S: Sequence<Item = T>>(place: Expr<S>, size: Expr<usize>) -> Self {
        let size = nonzero(size, Cause::CHUNK);
        Iter::new(runs(as_slice(place).node(), T::SHAPE, size, false).step_by(size))
    }

    /// `chunks_exact`.
    #[track_caller]
    pub fn chunks_exact<S: Sequence<Item = T>>(place: Expr<S>, size: Expr<usize>) -> Self {
        let size = nonzero(size, Cause::CHUNK);
        Iter::new(runs(as_slice(place).node(), T::SHAPE, size, true).step_by(size))
    }
}

impl<T: Typed> Iter<T> {
    fn new(items: Items) -> Self {
        Iter(items, PhantomData)
    }

    /// `start..end`, or `..=` if `closed`.
    pub fn range(start: Expr<T>, end: Expr<T>, closed: bool) -> Self
    where
        T: Integer,
    {
        Iter::new(range(start.value(), end.value(), closed))
    }

    /// `place.iter()`, or `iter_mut` if `mutable`.
    pub fn borrowing<S: Sequence<Item = T>>(place: Expr<S>, mutable: bool) -> Self {
        Iter::new(slice(as_slice(place).node(), T::SHAPE, mutable))
    }

    /// An array, a slice or a reference to one.
    pub fn over<S: Sequence<Item = T>>(value: Expr<S>) -> Self {
        Iter::borrowing(binding(value), matches!(value.node(), Node::Mut(_)))
    }

    /// `rev`.
    pub fn rev(self) -> Self {
        let last = self.0.last;
        Iter::new(self.0.reindexed(last, move |at| binary(Binary::Sub, last, at)))
    }

    /// `step_by`.
    #[track_caller]
    pub fn step_by(self, step: Expr<usize>) -> Self {
        Iter::new(self.0.step_by(nonzero(step, Cause::STEP)))
    }

    /// `skip`.
    pub fn skip(mut self, count: Expr<usize>) -> Self {
        let count = wide(count);
        self.0.any = binary(Binary::And, self.0.any, binary(Binary::Le, count, self.0.last));
        let last = binary(Binary::Sub, self.0.last, count);
        Iter::new(self.0.reindexed(last, move |at| binary(Binary::Add, at, count)))
    }

    /// `take`.
    pub fn take(mut self, count: Expr<usize>) -> Self {
        let first = range(constant(Ty::U64, 0), wide(count), false);
        self.0.any = binary(Binary::And, self.0.any, first.any);
        self.0.last = binary(Binary::Min, self.0.last, first.last);
        self
    }

    /// `enumerate`.
    pub fn enumerate(self) -> Iter<(usize, T)> {
        let ty = Ty::int(size_of::<usize>(), false);
        let item = Box::new(move |at| Node::Scalar(cast(at, ty)));
        Iter::new(Items { item, ..self.0 }.zip(self.0))
    }

    /// `zip`.
    pub fn zip<U: Typed>(self, other: Iter<U>) -> Iter<(T, U)> {
        Iter::new(self.0.zip(other.0))
    }

    /// Opens the loop.
    pub fn open(self) -> (Counter<T>, Exit<()>) {
        let (Counter { var, at, last, item }, end) = self.0.open();
        (Counter { var, at, last, item: item.retype() }, end)
    }
}

/// An open `for` loop.
pub struct Counter<T> {
    var: Var,
    at: Value,
    last: Value,
    item: Expr<T>,
}

impl<T> Counter<T> {
    /// This round's item.
    pub fn item(&self) -> Expr<T> {
        self.item
    }

    /// Goes on to the next item, and closes the loop.
    pub fn close(self, end: Exit<()>) -> Expr<()> {
        open_if(Expr::of(binary(Binary::Le, self.last, self.at)));
        end.leave::<()>(unit());
        close();
        let next = binary_const(Binary::Add, self.at, 1);
        build(|b| b.set(self.var, next));
        end.close_loop();
        close();
        unit()
    }
}
