//! Where a GPU may flush subnormals, because the result is the same.
//!
//! A device that flushes them has to check each operation. The library's functions spare it that:
//! all their steps are *relaxed*, but for the few whose subnormal operand or result matters.

use zipwise_macros::intrinsics;

use crate::element::Element;
use crate::ir::Unary;

/// The two ends of relaxed arithmetic. Both give the number itself.
#[intrinsics(plain, f32, f64)]
pub trait Relax: Element {
    /// See [`Unary::Relax`].
    #[primitive]
    #[native(self)]
    fn relaxed(self) -> Self {
        Unary::Relax
    }

    /// See [`Unary::Restore`].
    #[primitive]
    #[native(self)]
    fn restored(self) -> Self {
        Unary::Restore
    }
}
