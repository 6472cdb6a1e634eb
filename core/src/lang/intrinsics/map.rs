//! `map` of an array or an `Option`, in both copies.

use crate::element::Typed;
use crate::error::fault::Fault;
use crate::lang::trace::Node;
use crate::lang::trace::control::Slot;
use crate::lang::trace::expr::{Expr, none, read, receive, some};
use crate::lang::trace::pattern::{is_some, payload};

/// What has a `map` to items of type `U`.
#[diagnostic::on_unimplemented(
    message = "a kernel can `map` only an array or an `Option`, not `{Self}`",
    note = "write a `for` loop"
)]
pub trait Mappable<T, U>: Sized {
    /// The same kind of thing, of `U`s.
    type Output;
    /// Maps each item, up to the first fault.
    fn run(self, step: impl FnMut(T) -> Result<U, Fault>) -> Result<Self::Output, Fault>;
    /// Records that.
    fn record(this: Expr<Self>, step: &mut dyn FnMut(Expr<T>) -> Expr<U>) -> Expr<Self::Output>
    where
        T: Typed,
        U: Typed;
}

impl<T, U> Mappable<T, U> for Option<T> {
    type Output = Option<U>;

    #[inline(always)]
    fn run(self, step: impl FnMut(T) -> Result<U, Fault>) -> Result<Option<U>, Fault> {
        self.map(step).transpose()
    }

    fn record(this: Expr<Self>, step: &mut dyn FnMut(Expr<T>) -> Expr<U>) -> Expr<Option<U>>
    where
        T: Typed,
        U: Typed,
    {
        let this = receive(this);
        Slot::open_if(is_some(this)).or_else(some(step(payload(this)))).close(none())
    }
}

impl<T: Copy, U, const N: usize> Mappable<T, U> for [T; N] {
    type Output = [U; N];

    #[inline(always)]
    fn run(self, mut step: impl FnMut(T) -> Result<U, Fault>) -> Result<[U; N], Fault> {
        let mut results = [const { None }; N];
        for (result, &item) in results.iter_mut().zip(&self) {
            *result = Some(step(item)?);
        }
        Ok(results.map(|result| result.expect("the loop has filled it")))
    }

    fn record(this: Expr<Self>, step: &mut dyn FnMut(Expr<T>) -> Expr<U>) -> Expr<[U; N]>
    where
        T: Typed,
        U: Typed,
    {
        let array = this.node().copied(Self::SHAPE);
        let item = |at| step(read(Expr::new(array.part(Self::SHAPE, at)))).node();
        Expr::new(Node::group((0..N).map(item)))
    }
}

/// The native copy.
#[inline(always)]
pub fn try_map<M: Mappable<T, U>, T, U>(
    subject: M,
    step: impl FnMut(T) -> Result<U, Fault>,
) -> Result<M::Output, Fault> {
    subject.run(step)
}

/// The twin.
pub fn map<M: Mappable<T, U>, T: Typed, U: Typed>(
    subject: Expr<M>,
    mut step: impl FnMut(Expr<T>) -> Expr<U>,
) -> Expr<M::Output> {
    M::record(subject, &mut step)
}

/// `[0, 1, ..]`, which `array::from_fn` maps.
pub const fn positions<const N: usize>() -> [usize; N] {
    let (mut positions, mut at) = ([0; N], 0);
    while at < N {
        positions[at] = at;
        at += 1;
    }
    positions
}
