//! The divisions that are hardest to round, for those who test a device.

/// Integers of `digits` bits, picked by `seed`, whose quotient is as close to halfway between two
/// floats of that precision as any can be.
pub fn almost_halfway_quotient(digits: u32, seed: u64) -> (u64, u64) {
    let (least, mask) = (1_u64 << (digits - 1), (2_u64 << digits) - 1);
    let mut state = seed;
    loop {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        let y = state >> (64 - digits) | least | 1;
        // Each step of Newton's method doubles the bits of `y`'s inverse modulo a power of two.
        let inverse = (0..5).fold(y, |i, _| i.wrapping_mul(2_u64.wrapping_sub(y.wrapping_mul(i))));
        // `halfway` is odd, and `halfway * y` is one away from `x << (digits + 1)`.
        let halfway =
            if inverse & 1 << digits == 0 { inverse.wrapping_neg() } else { inverse } & mask;
        let x = ((u128::from(halfway) * u128::from(y) + 1) >> (digits + 1)) as u64;
        if x >= least {
            return (x, y);
        }
    }
}
