//! Tuples as values in kernels, and the macro that implements a trait for every length.

use crate::bind::Binder;
use crate::element::{Capture, Compare, Compound, Ordered, Sealed, Typed};
use crate::shape::{FieldShape, Shape};
use crate::trace::Node;
use crate::trace::expr::{Expr, Field, Parts};

/// Calls `$apply!` with `Type index` pairs, for tuples of 1 to 32 fields.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_tuple {
    ($apply:ident) => {
        $crate::for_each_tuple!($apply []
            T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10 T11 11 T12 12 T13 13 T14 14
            T15 15 T16 16 T17 17 T18 18 T19 19 T20 20 T21 21 T22 22 T23 23 T24 24 T25 25 T26 26
            T27 27 T28 28 T29 29 T30 30 T31 31);
    };
    ($apply:ident [$($done:tt)*]) => {};
    ($apply:ident [$($done:tt)*] $ty:ident $at:tt $($rest:tt)*) => {
        $apply!($($done)* $ty $at);
        $crate::for_each_tuple!($apply [$($done)* $ty $at] $($rest)*);
    };
}

macro_rules! field {
    ([$($all:ident)*] $ty:ident $at:tt) => {
        #[diagnostic::do_not_recommend]
        impl<$($all: Typed),*> Field<$at, $ty> for ($($all,)*) {
            const INDEX: usize = $at;
        }
    };
}

macro_rules! fields {
    ($all:tt $($ty:ident $at:tt)*) => { $(field!($all $ty $at);)* };
}

macro_rules! values {
    ($($ty:ident $at:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($ty: Typed),*> Typed for ($($ty,)*) {
            const SHAPE: &'static Shape = &Shape::record::<Self>(
                "",
                &[$(FieldShape { name: stringify!($at), offset: 0, shape: $ty::SHAPE }),*],
            );
        }

        #[diagnostic::do_not_recommend]
        impl<$($ty: Compare),*> Compare for ($($ty,)*) {}
        #[diagnostic::do_not_recommend]
        impl<$($ty: Ordered),*> Ordered for ($($ty,)*) {}
        impl<$($ty: Ordered + Copy),*> Compound for ($($ty,)*) {}
        impl<$($ty: Capture),*> Sealed for ($($ty,)*) {}

        #[diagnostic::do_not_recommend]
        impl<$($ty: Capture),*> Capture for ($($ty,)*) {
            type Target = ($($ty::Target,)*);

            fn bind<'a>(_this: &'a Self, binder: &mut dyn Binder<'a>) {
                $($ty::bind(&_this.$at, binder);)*
                binder.group(Self::Target::SHAPE.parts());
            }
        }

        impl<$($ty),*> Parts for ($(Expr<$ty>,)*) {
            type Tuple = ($($ty,)*);

            fn nodes(self) -> Vec<Node> {
                vec![$(self.$at.node()),*]
            }
        }

        fields!([$($ty)*] $($ty $at)*);
    };
}

values!();
for_each_tuple!(values);
