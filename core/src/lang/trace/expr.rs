//! The typed expressions of the twin. Each function is one piece of Rust's syntax.

use std::marker::PhantomData;

use super::arithmetic::{self, Relation};
use super::node::LONGEST_SELECT;
use super::{Node, binary, binary_const, captured, check, with};
use crate::element::{Capture, Compare, Ordered, Slice, Typed};
use crate::error::fault::Cause;
use crate::ir::{Binary, Ty, Value};
use crate::lang::number::Arithmetic;
use crate::memory::shape::Shape;

/// A symbolic value or place of type `T`.
pub struct Expr<T>(u32, PhantomData<fn() -> T>);

impl<T> Clone for Expr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Expr<T> {}

fn intern(node: Node) -> u32 {
    with(|tracer| {
        tracer.nodes.push(node);
        tracer.nodes.len() as u32 - 1
    })
}

fn lookup(index: u32) -> Node {
    with(|tracer| tracer.nodes[index as usize].clone())
}

impl<T> Expr<T> {
    /// Gives a node its type.
    pub fn new(node: Node) -> Self {
        Expr(intern(node), PhantomData)
    }

    /// What it stands for.
    pub fn node(self) -> Node {
        lookup(self.0)
    }

    pub(crate) fn of(value: Value) -> Self {
        Expr::new(Node::Scalar(value))
    }

    pub(crate) fn retype<U>(self) -> Expr<U> {
        Expr(self.0, PhantomData)
    }
}

impl<T: Typed> Expr<T> {
    /// Its one scalar.
    pub fn value(self) -> Value {
        self.node().scalar(T::SHAPE)
    }

    /// A struct literal's field.
    pub fn with<const KEY: u64, F>(self, value: Expr<F>) -> Self
    where
        T: Field<KEY, F>,
    {
        Expr::new(replace_part(&self.node(), T::SHAPE, T::INDEX, &value.node()))
    }
}

fn replace_part(record: &Node, shape: &Shape, index: usize, value: &Node) -> Node {
    Node::group(
        (0..shape.parts())
            .map(|at| if at == index { value.clone() } else { record.part(shape, at) }),
    )
}

/// A record has a field of type `F`. `KEY` is its index in a tuple, or else the hash of its name.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot read this field of `{Self}`",
    note = "a struct needs `#[derive(Element)]` or `#[derive(Capture)]`"
)]
pub trait Field<const KEY: u64, F>: Typed {
    /// Its position among the fields.
    const INDEX: usize;
}

/// A type has a method whose name has the hash `KEY`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this method on `{Self}`",
    label = "not a kernel method, or its arguments do not fit",
    note = "put `#[kernel_fn]` on the `impl` block of a method of your own"
)]
pub trait Method<const KEY: u64, Generics, Args, Output>: Sized {
    /// Records the call.
    #[track_caller]
    fn call(this: Expr<Self>, args: Args, overflow: bool) -> Expr<Output>;
}

/// The hash of a name: FNV-1a, as in the macros.
pub const fn key(name: &str) -> u64 {
    let (mut hash, mut at) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while at < name.len() {
        hash = (hash ^ name.as_bytes()[at] as u64).wrapping_mul(0x100_0000_01b3);
        at += 1;
    }
    hash
}

/// An array or a slice.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an array or a slice")]
pub trait Sequence: Typed {
    /// The type of its items.
    type Item: Typed;
}

impl<T: Typed> Sequence for Slice<T> {
    type Item = T;
}

impl<T: Typed, const N: usize> Sequence for [T; N] {
    type Item = T;
}

/// A tuple of expressions.
pub trait Parts {
    /// The tuple of their types.
    type Tuple;
    /// Their nodes.
    fn nodes(self) -> Vec<Node>;
}

/// `this.method(args)`.
#[track_caller]
pub fn method<const KEY: u64, T, G, A, R>(this: Expr<T>, args: A, overflow: bool) -> Expr<R>
where
    T: Method<KEY, G, A, R>,
{
    T::call(this, args, overflow)
}

/// A receiver, with the value that it has now.
pub fn snapshot<T: Typed>(place: Expr<T>) -> Expr<T> {
    let place = place.node();
    let value = place.copied(T::SHAPE);
    Expr::new(Node::Receiver([place, value].into()))
}

/// The receiver of a method that takes `self`.
pub fn receive<T: Typed>(this: Expr<T>) -> Expr<T> {
    Expr::new(this.node().copied(T::SHAPE))
}

/// Parameter `at` of the running kernel.
pub fn argument<T>(at: usize) -> Expr<T> {
    Expr::new(with(|tracer| tracer.arguments[at].clone()))
}

/// A literal.
pub fn literal<T: Capture>(value: T) -> Expr<T> {
    Expr::new(captured(&value, true))
}

/// A const or a static.
pub fn constant<C: Capture + ?Sized>(value: &C) -> Expr<C::Target> {
    Expr::new(captured(value, true))
}

/// `()`.
pub fn unit() -> Expr<()> {
    Expr::new(Node::group([]))
}

/// The value of an expression that never has one.
pub fn never<T: Typed>() -> Expr<T> {
    Expr::new(Node::zero(T::SHAPE))
}

/// `panic!`.
#[track_caller]
pub fn fault<T: Typed>(cause: &'static Cause) -> Expr<T> {
    check(super::constant(Ty::Bool, 1), cause, None);
    never()
}

/// The value in a place.
pub fn read<T: Typed>(place: Expr<T>) -> Expr<T> {
    Expr::new(place.node().read(T::SHAPE))
}

/// `*reference`.
pub fn deref<T>(reference: Expr<T>) -> Expr<T> {
    Expr::new(reference.node().target().clone())
}

/// `&mut place`.
pub fn borrow_mut<T>(place: Expr<T>) -> Expr<T> {
    Expr::new(Node::Mut(place.node().target().clone().into()))
}

/// `place = value`.
pub fn assign<T: Typed>(value: Expr<T>, place: Expr<T>) -> Expr<()> {
    place.node().store(T::SHAPE, &value.node());
    unit()
}

/// `let mut name = value`.
pub fn variable<T: Typed>(value: Expr<T>) -> Expr<T> {
    match value.node() {
        Node::Mut(_) | Node::View(_) => value,
        node => Expr::new(node.spilled(T::SHAPE)),
    }
}

/// `let name = value`. A long array goes to a variable once, and not at each index.
pub fn binding<T: Typed>(value: Expr<T>) -> Expr<T> {
    fn bind(node: Node, shape: &Shape) -> Node {
        match (node.read(shape), shape) {
            (node @ Node::Group(_), Shape::Array(_, len)) if *len > LONGEST_SELECT => {
                node.spilled(shape)
            }
            (node, _) => node,
        }
    }
    Expr::new(bind(value.node(), T::SHAPE))
}

/// `record.field`.
pub fn field<const KEY: u64, T: Field<KEY, F>, F>(record: Expr<T>) -> Expr<F> {
    Expr::new(record.node().part(T::SHAPE, T::INDEX))
}

/// The start of a struct literal. The function is never called: it names the type.
pub fn record<T>(base: Expr<T>, _: fn(T)) -> Expr<T> {
    base
}

/// `(a, b, ..)`.
pub fn tuple<P: Parts>(parts: P) -> Expr<P::Tuple> {
    Expr::new(Node::group(parts.nodes()))
}

/// `[a, b, ..]`.
pub fn array<T, const N: usize>(items: [Expr<T>; N]) -> Expr<[T; N]> {
    Expr::new(Node::group(items.iter().map(|item| item.node())))
}

/// `[item; N]`. The other array is never read: it gives `N`.
pub fn repeat<T, const N: usize>(item: Expr<T>, _: [(); N]) -> Expr<[T; N]> {
    Expr::new(Node::Repeat(item.node().into()))
}

/// The coercion to `&[T]`.
pub fn as_slice<S: Sequence>(sequence: Expr<S>) -> Expr<Slice<S::Item>> {
    Expr::new(sequence.node().as_slice(S::SHAPE))
}

/// `sequence[at]`.
#[track_caller]
pub fn index<S: Sequence>(sequence: Expr<S>, at: Expr<usize>, checked: bool) -> Expr<S::Item> {
    let (slice, at) = (as_slice(sequence).node(), super::cast(at.value(), Ty::U64));
    if checked {
        check(binary(Binary::Le, slice.len(), at), Cause::INDEX, Some([at, slice.len()]));
    }
    Expr::new(slice.item(S::Item::SHAPE, at))
}

/// `sequence[start..end]`, or `..=` if `closed`.
#[track_caller]
pub fn subslice<S: Sequence>(
    sequence: Expr<S>,
    start: Option<Expr<usize>>,
    end: Option<Expr<usize>>,
    closed: bool,
    checked: bool,
) -> Expr<Slice<S::Item>> {
    let slice = as_slice(sequence).node();
    let (len, wide) = (slice.len(), |end: Expr<usize>| super::cast(end.value(), Ty::U64));
    let (start, named) = (start.map_or(super::constant(Ty::U64, 0), wide), end.map_or(len, wide));
    let end = binary_const(Binary::Add, named, closed.into());
    if checked {
        let past = if closed { Binary::Le } else { Binary::Lt };
        check(binary(Binary::Lt, len, start), Cause::RANGE_START, Some([start, len]));
        check(binary(past, len, named), Cause::RANGE_END, Some([named, len]));
        check(binary(Binary::Lt, end, start), Cause::RANGE_ORDER, Some([start, end]));
    }
    Expr::new(slice.subslice(S::Item::SHAPE, start, binary(Binary::Sub, end, start)))
}

/// `Some(value)`.
pub fn some<T>(value: Expr<T>) -> Expr<Option<T>> {
    Expr::new(Node::group([literal(true).node(), value.node()]))
}

/// `None`.
pub fn none<T: Typed>() -> Expr<Option<T>> {
    never()
}

/// `Ok(value)`.
pub fn ok<T, E: Typed>(value: Expr<T>) -> Expr<Result<T, E>> {
    Expr::new(Node::group([literal(true).node(), value.node(), Node::zero(E::SHAPE)]))
}

/// `Err(error)`.
pub fn err<T: Typed, E>(error: Expr<E>) -> Expr<Result<T, E>> {
    Expr::new(Node::group([literal(false).node(), Node::zero(T::SHAPE), error.node()]))
}

/// `value as B`.
pub fn cast<A: Typed, B: Typed>(value: Expr<A>) -> Expr<B> {
    B::SHAPE.scalar().map_or(value.retype(), |ty| Expr::of(super::cast(value.value(), ty)))
}

/// `1 as T`. As in Rust, the literal is a `T` if it can be.
pub fn cast_int_literal<T: Arithmetic>(value: Expr<T::IntLiteral>) -> Expr<T> {
    cast(value)
}

/// `1.0 as T`, likewise.
pub fn cast_float_literal<T: Arithmetic>(value: Expr<T::FloatLiteral>) -> Expr<T> {
    cast(value)
}

/// `a < b` and its like.
pub fn order<T: Ordered>(relation: Relation, a: Expr<T>, b: Expr<T>) -> Expr<bool> {
    relate(relation, a, b)
}

/// `a == b` or `a != b`.
pub fn compare<T: Compare>(relation: Relation, a: Expr<T>, b: Expr<T>) -> Expr<bool> {
    relate(relation, a, b)
}

/// The comparison of a pattern, which is always by structure.
pub fn relate<T: Typed>(relation: Relation, a: Expr<T>, b: Expr<T>) -> Expr<bool> {
    Expr::of(arithmetic::relate(relation, T::SHAPE, &a.node(), &b.node()))
}

/// `!test`.
pub fn not(test: Expr<bool>) -> Expr<bool> {
    Expr::of(super::not(test.value()))
}
