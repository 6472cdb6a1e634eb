//! Tuples as values in kernels.

use crate::element::{Capture, Compare, Compound, Ordered, Sealed, Typed};
use crate::lang::trace::Node;
use crate::lang::trace::expr::{Expr, Field, Parts};
use crate::memory::bind::Binder;
use crate::memory::shape::{FieldShape, Shape};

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
crate::for_each_tuple!(values);
