//! Exact sums of floats, rounded once, whatever the order of their rows.
//!
//! A float is an integer times a power of two. Each position has a *limb* for every 8 exponents from
//! the least in the data to the greatest, and a row adds its integer to one of them. Infinities and
//! NaNs are counted in three more. At the end the limbs of a position are carried into one number.
//! Floats come and go as their bits, so no device's arithmetic takes part.

use frunk::HList;
use zipwise_core::element::Typed;
use zipwise_core::element::array::Array;
use zipwise_core::element::row::into_value;
use zipwise_core::error::Result;
use zipwise_core::memory::shape::Shape;
use zipwise_core::plan::{ByKernel, Compose, Steps, indices};

use super::store::column;
use crate::device::Device;
use crate::primitives::{add_cells, few_to_tally, reduce};
use crate::{Element, kernel, kernel_fn};

/// So many limbs are always affordable. More are if they are few for each row and position.
const FEW_CELLS: usize = 1 << 20;
const CELLS_FOR_EACH: usize = 4;
/// Reading so many rows takes about as long as clearing a limb and adding it up, on every thread.
const ROWS_FOR_A_CELL: usize = 32;

/// A format of floats, and the exponents that some numbers have.
#[derive(Clone, Copy, Element)]
pub(super) struct Scale {
    /// The bits of a fraction.
    fraction: u32,
    /// The exponent field of infinity.
    infinite: u32,
    sign: u64,
    /// The least exponent field of a number that is not zero, but at least 1.
    least: u32,
    /// The limbs for finite numbers.
    limbs: u32,
    has_specials: bool,
}

/// The format of a float, as constants, which make its bits cheap to take apart.
pub(super) trait Format: Typed {
    const FRACTION: u32 = match (Self::SHAPE, Self::SHAPE.size()) {
        (Shape::Half { brain: true }, _) => 7,
        (Shape::Half { brain: false }, _) => 10,
        (_, 4) => 23,
        _ => 52,
    };
    const SIGN: u64 = 1_u64.wrapping_shl(8 * Self::SHAPE.size() as u32 - 1);
    const INFINITE: u32 = (Self::SIGN >> Self::FRACTION).wrapping_sub(1) as u32;
}

impl<T: Typed> Format for T {}

impl Scale {
    /// The scale of all floats of `T`.
    pub(super) fn whole<T: Format>() -> Scale {
        Scale::between::<T>(1, T::INFINITE - 1, true)
    }

    fn between<T: Format>(least: u32, most: u32, has_specials: bool) -> Scale {
        let (fraction, infinite, sign) = (T::FRACTION, T::INFINITE, T::SIGN);
        let limbs = most.saturating_sub(least) / 8 + 1;
        Scale { fraction, infinite, sign, least, limbs, has_specials }
    }

    /// The scale of the floats of `T` whose bits `plan` gives.
    pub(super) fn of<T: Format>(
        dev: &Device,
        plan: impl Steps<Columns = HList![u64]>,
    ) -> Result<Scale> {
        let exponents = plan.through(kernel!(|bits: u64| {
            let size = bits & T::SIGN.wrapping_sub(1);
            let exponent = size.wrapping_shr(T::FRACTION) as u32;
            let finite = if exponent == T::INFINITE { 0 } else { exponent };
            (if size == 0 { u32::MAX } else { exponent }, finite, exponent)
        }));
        let widen = kernel!(|a: (u32, u32, u32), b: (u32, u32, u32)| (
            a.0.min(b.0),
            a.1.max(b.1),
            a.2.max(b.2)
        ));
        let range = reduce(dev, exponents, ByKernel(widen))?;
        let (least, most, greatest) = range.map_or((1, 0, 0), into_value);
        Ok(Scale::between::<T>(least.min(most).max(1), most, greatest == T::INFINITE))
    }

    fn cells(self, positions: usize) -> usize {
        positions.saturating_mul((self.limbs + 3 * u32::from(self.has_specials)) as usize)
    }

    /// Whether the limbs of `positions` positions cost less than a pass over the rows that finds fewer.
    pub(super) fn is_cheap(self, dev: &Device, positions: usize, rows: usize) -> bool {
        self.cells(positions) <= few_to_tally(dev).min(rows / ROWS_FOR_A_CELL)
    }

    /// Whether the limbs of `positions` positions take memory in proportion to the work.
    pub(super) fn is_worth_it(self, positions: usize, rows: usize) -> bool {
        self.cells(positions)
            <= FEW_CELLS.max(CELLS_FOR_EACH.saturating_mul(rows.saturating_add(positions)))
    }

    /// For each position, the bits of the sum of the floats of the rows that name it. A sum of zero is
    /// -0, which changes nothing that it is added to.
    pub(super) fn sums<T: Format>(
        self,
        dev: &Device,
        plan: impl Steps<Columns = HList![u64, u64]>,
        positions: usize,
    ) -> Result<Array<u64>> {
        let scale = self;
        let terms = plan.through(kernel!(|position: u64, bits: u64| {
            let (limb, number) = term(
                Scale { fraction: T::FRACTION, infinite: T::INFINITE, sign: T::SIGN, ..scale },
                bits,
            );
            (position.wrapping_add((limb as u64).wrapping_mul(positions as u64)), number)
        }));
        self.round(
            dev,
            add_cells::<i64, _>(dev, terms, self.cells(positions))?.into_arrays(),
            positions,
        )
    }

    fn round(
        self,
        dev: &Device,
        (low, high): (Array<u64>, Array<u64>),
        positions: usize,
    ) -> Result<Array<u64>> {
        let scale = self;
        let totals = indices(positions).through(kernel!(|position: usize| {
            let infinity = (scale.infinite as u64) << scale.fraction;
            if scale.has_specials {
                let first = scale.limbs as usize * positions + position;
                let (above, below) = (low[first] != 0, low[first + positions] != 0);
                if low[first + 2 * positions] != 0 || (above && below) {
                    return infinity | 1 << (scale.fraction - 1);
                } else if above || below {
                    return infinity | if below { scale.sign } else { 0 };
                }
            }
            let mut carry = [0, 0];
            for limb in 0..scale.limbs as usize {
                let cell = limb * positions + position;
                carry = next_byte(add(carry, [low[cell], high[cell]], false));
            }
            let is_negative = (carry[1] as i64) < 0;

            // The bytes of the magnitude pass through a window, lowest first.
            let (mut window, mut lost, mut limb) = (0_u64, false, 0_u32);
            let (mut top, mut is_inexact, mut top_limb) = (0_u64, false, 0_u32);
            carry = [0, 0];
            while limb < scale.limbs || carry[0] | carry[1] != 0 {
                if limb < scale.limbs {
                    let cell = limb as usize * positions + position;
                    carry = add(carry, [low[cell], high[cell]], is_negative);
                }
                lost |= window & 0xff != 0;
                window = window >> 8 | carry[0] << 56;
                if carry[0] & 0xff != 0 {
                    top = window;
                    is_inexact = lost;
                    top_limb = limb;
                }
                carry = next_byte(carry);
                limb += 1;
            }
            if top == 0 {
                return scale.sign;
            }
            nearest(scale, top, is_inexact, top_limb).min(infinity)
                | if is_negative { scale.sign } else { 0 }
        }));
        column(dev, totals)
    }
}

/// The limb of a float, and what it adds there.
#[kernel_fn]
#[inline(always)]
fn term(scale: Scale, bits: u64) -> (u32, i64) {
    let (unit, is_negative) = (1_u64.wrapping_shl(scale.fraction), bits & scale.sign != 0);
    let (exponent, fraction) =
        ((bits & !scale.sign).wrapping_shr(scale.fraction) as u32, bits & unit.wrapping_sub(1));
    if exponent == scale.infinite {
        return (scale.limbs.wrapping_add(if fraction != 0 { 2 } else { is_negative as u32 }), 1);
    }
    let above = exponent.max(scale.least).wrapping_sub(scale.least);
    let size = (fraction | if exponent == 0 { 0 } else { unit }).wrapping_shl(above & 7);
    let number = if is_negative { size.wrapping_neg() } else { size };
    (above >> 3, number as i64)
}

/// `a + b`, or `a - b`, of the halves of two `i128`s.
#[kernel_fn]
fn add(a: [u64; 2], b: [u64; 2], subtracts: bool) -> [u64; 2] {
    if subtracts {
        return [
            a[0].wrapping_sub(b[0]),
            a[1].wrapping_sub(b[1]).wrapping_sub((a[0] < b[0]) as u64),
        ];
    }
    let low = a[0].wrapping_add(b[0]);
    [low, a[1].wrapping_add(b[1]).wrapping_add((low < a[0]) as u64)]
}

/// `a >> 8`, of the halves of an `i128`.
#[kernel_fn]
fn next_byte(a: [u64; 2]) -> [u64; 2] {
    [a[0] >> 8 | a[1] << 56, ((a[1] as i64) >> 8) as u64]
}

/// The bits of the float nearest to a number whose 8 highest bytes are `top`, of which the first is at
/// `limb`. They may be past those of infinity.
#[kernel_fn]
fn nearest(scale: Scale, top: u64, is_inexact: bool, limb: u32) -> u64 {
    let zeros = top.leading_zeros();
    let digits = top << zeros | is_inexact as u64;
    let exponent = (scale.least + 8 * limb + 7 - zeros) as i32 - scale.fraction as i32;
    let dropped = 63 - scale.fraction + (1 - exponent).max(0) as u32;
    let (kept, rest) = (digits >> dropped, digits << (64 - dropped));
    let rounds_up = rest > 1 << 63 || (rest == 1 << 63 && kept & 1 == 1);
    (((exponent.max(1) as u32).min(scale.infinite) as u64 - 1) << scale.fraction)
        + kept
        + rounds_up as u64
}
