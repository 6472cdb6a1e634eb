//! `mul_add` of `f32`s for a device that has `f64`, but no fused operation.

use zipwise_macros::kernel_fn;

use super::pair;

/// `x.mul_add(y, z)`. The product is exact in `f64`. The sum is rounded to odd, after which a second
/// rounding gives what a single one would.
#[kernel_fn(plain, kernel_only)]
pub(crate) fn fused(x: f32, y: f32, z: f32) -> f32 {
    let (sum, lost) = pair::sum(x as f64 * y as f64, z as f64);
    let inexact = lost.abs() > 0.0;
    let overshot = inexact & ((lost < 0.0) != (sum < 0.0));
    f64::from_bits((sum.to_bits() - overshot as u64) | inexact as u64) as f32
}
