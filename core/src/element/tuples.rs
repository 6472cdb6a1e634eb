//! Tuples as values in kernels, and the macro that implements a trait for every length.

use super::{
    Capture, Compare, Compound, Field, Ordered, PlainDefault, Sealed, Specimen, Total, Typed,
};
use crate::memory::bind::Binder;
use crate::memory::shape::{FieldShape, Shape};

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

macro_rules! values {
    ($($ty:ident $at:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($ty: Typed),*> Typed for ($($ty,)*) {
            const SHAPE: &'static Shape = &Shape::record::<Self>(
                "",
                &[$(FieldShape { name: stringify!($at), offset: 0, shape: $ty::SHAPE }),*],
            );
        }

        impl<$($ty: Capture),*> Sealed for ($($ty,)*) {}

        #[diagnostic::do_not_recommend]
        impl<$($ty: Capture),*> Capture for ($($ty,)*) {
            type Target = ($($ty::Target,)*);

            fn bind<'a>(_this: &'a Self, binder: &mut dyn Binder<'a>) {
                $($ty::bind(&_this.$at, binder);)*
                binder.group(Self::Target::SHAPE.parts());
            }
        }

        impl<const KEY: u64, $($ty),*> Field<KEY> for ($($ty,)*) {}
    };
}

values!();
crate::for_each_tuple!(values);

/// The proofs of several types as one.
macro_rules! proof {
    () => { () };
    ($first:ident $($rest:ident)*) => { <$first::Proof as Specimen>::And<proof!($($rest)*)> };
}

/// std compares tuples of up to twelve fields.
macro_rules! comparable {
    () => {};
    ($first:ident $($rest:ident)*) => {
        comparable!(@for $first $($rest)*);
        comparable!($($rest)*);
    };
    (@for $($ty:ident)*) => {
        impl<$($ty: Compare),*> Compare for ($($ty,)*) {
            type Plain = ($(std::marker::PhantomData<$ty::Plain>,)*);
            type Borrowed<Plain: ?Sized> = std::marker::PhantomData<Plain>;
            type Proof = proof!($($ty)*);
        }

        impl<$($ty: Specimen),*> Specimen for ($($ty,)*) {
            const VALUE: Self = ($($ty::VALUE,)*);
            type And<P: Specimen> = (Self, P);
        }

        impl<$($ty: Ordered),*> Ordered for ($($ty,)*) {}
        impl<$($ty: Total),*> Total for ($($ty,)*) {}
        impl<$($ty: PlainDefault),*> PlainDefault for ($($ty,)*) {}
        impl<$($ty),*> Compound for ($($ty,)*) {}
    };
}

comparable!(A B C D E F G H I J K L);
