//! Bilinear blends of cells.

use half::{bf16, f16};
use zipwise_macros::{Element, intrinsics, kernel_fn};

use crate::element::Element;
use crate::lang::number::Float;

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
#[intrinsics]
pub trait Sample: Element {
    /// The type of `x` and `y`.
    type Coordinate: Float;
    /// The type of a blend.
    type Output: Sample<Coordinate = Self::Coordinate, Output = Self::Output>;

    fn blend(corners: [Self; 4], across: Self::Coordinate, down: Self::Coordinate) -> Self::Output;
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

#[intrinsics(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f16, bf16, f32)]
impl Sample for _ {
    type Coordinate = f32;
    type Output = f32;

    fn blend(corners: [Self; 4], across: f32, down: f32) -> f32 {
        let [a, b, c, d] = corners;
        Between::bilinear([a.to_f32(), b.to_f32(), c.to_f32(), d.to_f32()], across, down)
    }
}

#[intrinsics]
impl Sample for f64 {
    type Coordinate = f64;
    type Output = f64;

    fn blend(corners: [f64; 4], across: f64, down: f64) -> f64 {
        Between::bilinear(corners, across, down)
    }
}

#[intrinsics]
impl<T: Sample, const N: usize> Sample for [T; N] {
    type Coordinate = T::Coordinate;
    type Output = [T::Output; N];

    #[unchecked]
    fn blend(corners: [Self; 4], across: T::Coordinate, down: T::Coordinate) -> Self::Output {
        let [a, b, c, d] = corners;
        std::array::from_fn(|at| T::blend([a[at], b[at], c[at], d[at]], across, down))
    }
}
