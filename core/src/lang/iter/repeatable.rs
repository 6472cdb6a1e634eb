//! The iterators that `cycle` may start again. A kernel does that by a copy, so their `clone` must be one.

use std::ops::{Range, RangeFrom, RangeInclusive};

use super::adaptors::{Chain, Copied, Cycle, Enumerate, Fuse, Rev, Zip};
use super::closures::{
    Filter, FilterMap, Flatten, Map, MapWhile, Peekable, Repeat, Scan, Successors, While,
};
use super::jumps::{Skip, StepBy, Take};
use super::slices::{Chunks, Each, Once, Owned, Split, Windows};
use super::text::{Chars, Parts};

/// An iterator whose closures, states and stored items are all `Copy`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot `cycle` a `{Self}`",
    note = "its closures and all that it holds must be `Copy`: or else use `(0..).flat_map(|_| ..)`"
)]
pub trait Repeatable: Clone {}

/// Each line has the parameters that are iterators, those that must be `Copy`, and any constant.
macro_rules! repeatable {
    ($([$($inner:ident)*; $($part:ident)* $(; $value:ident: $kind:ty)?] $($name:ident)+,)*) => {$(
        repeatable!(@each [$($inner: Repeatable,)* $($part: Copy,)* $(const $value: $kind)?]
            [$($inner,)* $($part,)* $($value)?] $($name)+);
    )*};
    (@each $params:tt $args:tt $($name:ident)+) => { $(repeatable!(@one $params $args $name);)+ };
    (@one [$($params:tt)*] [$($args:tt)*] $name:ident) => {
        #[diagnostic::do_not_recommend]
        impl<$($params)*> Repeatable for $name<$($args)*> {}
    };
}

repeatable! {
    [; T] Range RangeFrom RangeInclusive Each Windows Once Repeat Chars Parts,
    [; T F] Split Successors,
    [; T; N: usize] Owned,
    [; T; EXACT: bool] Chunks,
    [I;] Copied Cycle Enumerate Fuse Rev Skip StepBy Take,
    [I J;] Chain Flatten Zip,
    [I; F] Filter FilterMap Map MapWhile Peekable,
    [I; F; TAKES: bool] While,
    [I; S F] Scan,
}
