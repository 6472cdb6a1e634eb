//! The random inputs of the workloads. Every contestant makes the same ones.

/// The random bits behind element `index` of input number `column`.
pub fn random_bits(column: u32, index: u32) -> u32 {
    let x = index.wrapping_add(column.wrapping_mul(0x9e37_79b9));
    let x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    let x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// A float from -1 to 1.
pub fn signed(bits: u32) -> f32 {
    (bits >> 8) as f32 / 8_388_608.0 - 1.0
}

/// [`signed`] as an `f64`.
pub fn signed_f64(bits: u32) -> f64 {
    signed(bits).into()
}

/// Any byte.
pub fn byte(bits: u32) -> u8 {
    bits as u8
}

/// An integer from -128 to 127.
pub fn small_int(bits: u32) -> i32 {
    (bits >> 24) as i32 - 128
}

/// A share's price, from 5 to 30.
pub fn price(bits: u32) -> f32 {
    17.5 + 12.5 * signed(bits)
}

/// An option's strike, from 1 to 100.
pub fn strike(bits: u32) -> f32 {
    50.5 + 49.5 * signed(bits)
}

/// An option's years, from 0.25 to 10.
pub fn years(bits: u32) -> f32 {
    5.125 + 4.875 * signed(bits)
}

/// A line item's shipping day since 1970, from 1992 to 1998.
pub fn ship_day(bits: u32) -> i32 {
    (8036 + bits % 2526) as i32
}

/// A line item's discount in percent, from 0 to 10.
pub fn discount(bits: u32) -> u8 {
    (bits % 11) as u8
}

/// A line item's quantity, from 1 to 50.
pub fn quantity(bits: u32) -> u8 {
    (1 + bits % 50) as u8
}

/// A line item's price in cents.
pub fn cents(bits: u32) -> i64 {
    (90_000 + bits % 10_000_000).into()
}

/// A `u64` that is random in all its bytes.
pub fn wide(bits: u32) -> u64 {
    u64::from(bits).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Where a random-looking permutation of `len` positions, a power of two, sends `index`.
pub fn permuted(index: u32, len: usize) -> u32 {
    let mask = len as u32 - 1;
    let x = index.wrapping_mul(0x9e37_79b1) & mask;
    (x ^ (x >> (len.ilog2() / 2))).wrapping_mul(0x85eb_ca6b) & mask
}

/// The width and height of a picture of `cells`, a power of two, that is as square as can be.
pub fn rectangle(cells: usize) -> (usize, usize) {
    let width = 1 << cells.ilog2().div_ceil(2);
    (width, cells / width)
}

/// The side and the depth of a box of `cells`, a power of two, whose layers are square.
pub fn cuboid(cells: usize) -> (usize, usize) {
    let side = 1 << (cells.ilog2() / 3);
    (side, cells / side / side)
}
