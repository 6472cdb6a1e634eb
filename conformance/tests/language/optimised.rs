//! Floats, bytes and local arrays, in the forms that a driver's optimiser has got wrong.

use zipwise::prelude::*;
use zipwise_conformance::agree;

macro_rules! floats {
    ($($test:ident: $float:ident;)*) => {$(
        #[test]
        #[expect(clippy::zero_divided_by_zero, reason = "the driver folds these")]
        fn $test() {
            agree!(|x: $float, c: bool| {
                let zeros: [$float; 4] = [
                    if c { 0.0 } else { -1.0 },
                    if c { 1.0 } else { -0.0 },
                    if x == 1.0 { x } else { -0.0 },
                    $float::min(0.0, if c { -1.0 } else { 1.0 }),
                ];
                let maybe_nan = if c { x } else { x * $float::NAN };
                let ordered = [maybe_nan.abs() >= 0.0, maybe_nan.abs() > -1.0];
                let quotients: [$float; 3] = [0.0 / 0.0, $float::NAN / 3.0, 0.0 / $float::NAN];
                (zeros, ordered, maybe_nan.abs().max(-1.0) < 0.0, quotients.map(|q| q != q))
            });
        }
    )*};
}

floats! {
    f32s_keep_their_zeros_and_nans: f32;
    f64s_keep_their_zeros_and_nans: f64;
}

#[test]
fn two_bytes_are_stored_swapped() {
    agree!(|pair: [u8; 2]| [pair[1], pair[0]]);
    agree!(|word: u16| word.to_be_bytes());
    agree!(|word: u32| [(word >> 8) as u8, word as u8, 0, 0]);
}

macro_rules! arrays {
    ($($test:ident: $len:literal;)*) => {$(
        #[test]
        fn $test() {
            agree!(|i: usize, j: usize, x: u8, c: bool| {
                let (i, j) = (i % $len, j % $len);
                let (mut a, mut b) = ([(x, x as i64); $len], [(3_u8, 8_i64); $len]);
                a[i] = (31, -1);
                let first = b[j];
                // Nothing reads these copies.
                if c {
                    b = a;
                }
                b[i] = a[j];
                for _ in 0..x % 3 {
                    a[i] = (x, j as i64);
                    for _ in 0..j % 3 {
                        a[0] = a[0];
                        a[1] = a[1];
                        if c {
                            a = a;
                        }
                    }
                }
                (first.0, first.1, a[j].0, a[j].1)
            });
        }
    )*};
}

#[expect(unused_assignments, clippy::self_assignment, reason = "the driver removes these")]
mod needless_stores {
    use super::*;

    arrays! {
        to_a_short_array: 3;
        to_the_longest_array_in_registers: 16;
        to_a_long_array: 17;
        to_arrays_that_are_both_in_memory: 65;
    }
}
