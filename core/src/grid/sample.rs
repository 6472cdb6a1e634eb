//! Bilinear blends of cells.

use half::{bf16, f16};
use zipwise_macros::{Element, kernel_fn};

use crate::element::Element;
use crate::error::fault::Fault;
use crate::lang::intrinsics::HalfMethods;
use crate::lang::number::Float;
use crate::lang::trace::expr::{Expr, array, cast, read};
use crate::lang::trace::pattern::item_from_start;

/// The cells that a `Grid` or a `Grid3` can blend: numbers, and arrays of them. The trait is sealed.
///
/// | Cell | Coordinates | Result |
/// | --- | --- | --- |
/// | `f64` | `f64` | `f64` |
/// | any other number | `f32` | `f32` |
/// | `[T; N]` | those of `T` | `N` results of `T` |
///
/// Whole coordinates are the centres of cells, and give that cell whatever its neighbours hold.
/// A coordinate beyond the range of `i32` counts as the end of that range, and a NaN gives NaN.
#[diagnostic::on_unimplemented(
    message = "a grid of `{Self}` cannot be sampled",
    note = "`sample` blends numbers and arrays of them: read other cells with `at`"
)]
pub trait Sample: Element {
    /// The type of `x` and `y`.
    type Coordinate: Float;
    /// The type of a blend.
    type Output: Sample<Coordinate = Self::Coordinate, Output = Self::Output>;

    #[doc(hidden)]
    fn __kernel_fn_blend(
        corners: [Self; 4],
        across: Self::Coordinate,
        down: Self::Coordinate,
        overflow: bool,
    ) -> Result<Self::Output, Fault>;

    #[doc(hidden)]
    fn __kernel_twin_blend(
        corners: Expr<[Self; 4]>,
        across: Expr<Self::Coordinate>,
        down: Expr<Self::Coordinate>,
        overflow: bool,
    ) -> Expr<Self::Output>;
}

/// A position along one axis.
#[derive(Clone, Copy, Element)]
pub(super) struct Between<F: Float> {
    pub(super) before: i32,
    pub(super) after: i32,
    /// How far it is past `before`, from 0 to 1.
    pub(super) fraction: F,
}

#[kernel_fn(kernel_only, unchecked)]
impl<F: Float> Between<F> {
    pub(super) fn cells(at: F) -> Self {
        let (least, greatest) = (F::from_i64(-1 << 31), F::from_i64(1 << 31));
        let at = if at < least { least } else { at };
        let at = if at > greatest { greatest } else { at };
        let whole = at.to_i64();
        let floor = whole - (at < F::from_i64(whole)) as i64;
        Between::<F> {
            before: floor.min(i32::MAX as i64) as i32,
            after: (floor + 1).min(i32::MAX as i64) as i32,
            fraction: at - F::from_i64(floor),
        }
    }

    /// Exact at a cell, and between equal cells.
    fn linear(from: F, to: F, fraction: F) -> F {
        let blend = from * (F::ONE - fraction) + to * fraction;
        if (fraction == F::ZERO) | ((from == to) & (fraction <= F::ONE)) { from } else { blend }
    }

    fn bilinear(corners: [F; 4], across: F, down: F) -> F {
        let upper = Self::linear(corners[0], corners[1], across);
        Self::linear(upper, Self::linear(corners[2], corners[3], across), down)
    }
}

/// The items of a symbolic array.
fn each<T: Element, const N: usize>(items: Expr<[T; N]>) -> [Expr<T>; N] {
    std::array::from_fn(|at| read(item_from_start(items, at)))
}

macro_rules! numbers {
    ($($($ty:ident)* => $real:ident, |$cell:ident| $native:expr, $twin:expr;)*) => {$($(
        impl Sample for $ty {
            type Coordinate = $real;
            type Output = $real;

            #[inline(always)]
            fn __kernel_fn_blend(
                corners: [$ty; 4],
                across: $real,
                down: $real,
                overflow: bool,
            ) -> Result<$real, Fault> {
                Between::__kernel_fn_bilinear(corners.map(|$cell| $native), across, down, overflow)
            }

            #[inline]
            fn __kernel_twin_blend(
                corners: Expr<[$ty; 4]>,
                across: Expr<$real>,
                down: Expr<$real>,
                overflow: bool,
            ) -> Expr<$real> {
                let corners = array(each(corners).map(|$cell| $twin));
                Between::__kernel_twin_bilinear(corners, across, down, overflow)
            }
        }
    )*)*};
}

numbers! {
    u8 u16 u32 u64 usize i8 i16 i32 i64 isize => f32, |cell| cell as f32, cast(cell);
    f16 bf16 => f32, |cell| f32::from(cell), Self::__kernel_twin_to_f32(cell, false);
    f32 => f32, |cell| cell, cell;
    f64 => f64, |cell| cell, cell;
}

impl<T: Sample, const N: usize> Sample for [T; N] {
    type Coordinate = T::Coordinate;
    type Output = [T::Output; N];

    #[inline(always)]
    fn __kernel_fn_blend(
        corners: [Self; 4],
        across: T::Coordinate,
        down: T::Coordinate,
        overflow: bool,
    ) -> Result<Self::Output, Fault> {
        Ok(std::array::from_fn(|channel| {
            T::__kernel_fn_blend(corners.map(|cell| cell[channel]), across, down, overflow)
                .unwrap_or_else(|_| unreachable!("a blend cannot fault"))
        }))
    }

    fn __kernel_twin_blend(
        corners: Expr<[Self; 4]>,
        across: Expr<T::Coordinate>,
        down: Expr<T::Coordinate>,
        overflow: bool,
    ) -> Expr<Self::Output> {
        let corners = each(corners).map(each);
        array(std::array::from_fn(|channel| {
            T::__kernel_twin_blend(array(corners.map(|cell| cell[channel])), across, down, overflow)
        }))
    }
}
