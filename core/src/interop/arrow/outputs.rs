//! Results as Arrow's arrays.

use arrow_array::types::*;
use arrow_array::{BooleanArray, PrimitiveArray};
use arrow_schema::DataType;
use half::f16;

/// What `to_arrow` can give as Arrow's arrays: columns of numbers or bools, or of `Option`s of them. The
/// trait is sealed.
#[diagnostic::on_unimplemented(
    message = "Arrow has no array for these columns",
    note = "`map` the rows to numbers or bools, or to `Option`s of them"
)]
pub trait IntoArrow: Converted {
    /// An array for one column, and a tuple of them for several.
    type Arrays;

    #[doc(hidden)]
    fn into_arrow(this: Self) -> Self::Arrays;
}

/// Seals [`IntoArrow`].
pub trait Converted {}

macro_rules! columns {
    ($item:ty => $array:ty, |$this:ident| $convert:expr) => {
        impl Converted for Vec<$item> {}

        #[diagnostic::do_not_recommend]
        impl IntoArrow for Vec<$item> {
            type Arrays = $array;

            fn into_arrow($this: Self) -> $array {
                $convert
            }
        }
    };
    ($($ty:ty: $kind:ty $(= $data_type:expr)?,)*) => {$(
        columns!($ty => PrimitiveArray<$kind>, |this| {
            PrimitiveArray::new(Vec::from_iter(this.into_iter().map(|it| it as _)).into(), None)
                $(.with_data_type($data_type))?
        });
        columns!(Option<$ty> => PrimitiveArray<$kind>, |this| {
            PrimitiveArray::from_iter(this.into_iter().map(|it| it.map(|it| it as <$kind as ArrowPrimitiveType>::Native)))
                $(.with_data_type($data_type))?
        });
    )*};
}

columns!(bool => BooleanArray, |this| this.into());
columns!(Option<bool> => BooleanArray, |this| this.into());
columns! {
    u8: UInt8Type,
    u16: UInt16Type,
    u32: UInt32Type,
    u64: UInt64Type,
    usize: UInt64Type,
    i8: Int8Type,
    i16: Int16Type,
    i32: Int32Type,
    i64: Int64Type,
    isize: Int64Type,
    i128: Decimal128Type = DataType::Decimal128(Decimal128Type::MAX_PRECISION, 0),
    f16: Float16Type,
    f32: Float32Type,
    f64: Float64Type,
}

macro_rules! tuples {
    ($($ty:ident $at:tt)*) => {
        impl<$($ty),*> Converted for ($($ty,)*) {}

        #[doc(hidden)]
        impl<$($ty: IntoArrow),*> IntoArrow for ($($ty,)*) {
            type Arrays = ($($ty::Arrays,)*);

            fn into_arrow(this: Self) -> Self::Arrays {
                ($($ty::into_arrow(this.$at),)*)
            }
        }
    };
}

crate::for_each_tuple!(tuples);
