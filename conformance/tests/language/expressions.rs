//! Literals, inference, operators on references, the order of evaluation, and std's helpers.

use std::cmp::Ordering;

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[test]
fn the_remainder_keeps_the_sign_of_the_dividend() {
    for dev in devices() {
        let found = zip((&vec![-1, -5, -768, -769],)).map(kernel!(|x: i32| x % 768)).to_vec(&dev);
        assert_eq!(found.unwrap(), [-1, -5, 0, -1]);
        let found = zip((&vec![-5.5_f32],)).map(kernel!(|x: f32| x % 2.0)).to_vec(&dev);
        assert_eq!(found.unwrap(), [-1.5]);
    }
}

#[test]
fn casts_saturate() {
    let values = vec![-1.0, 300.0, f32::NAN, 3e9];
    for dev in devices() {
        let plan = zip((&values,)).map(kernel!(|x: f32| (x as u8, x as i32)));
        assert_eq!(plan.to_vec(&dev).unwrap(), (vec![0, 255, 0, 255], vec![-1, 300, 0, i32::MAX]));
    }
}

#[test]
fn literals_get_the_types_that_rust_gives_them() {
    agree!(|a: u8, x: f32| {
        let (plain, float, later) = (7, 0.1, 200);
        let mut sum = 0.0;
        sum += x;
        let shifted = 1 << (a % 31);
        let wide: u64 = 1 << (a % 64);
        let guessed: i16 = a as _;
        let casts = [3_000_000_000 as u64, -1 as i64 as u64, 300 as f32 as u64, 2.9 as u64, !0];
        (plain + shifted / 2, float * 3.0, a.wrapping_add(later), sum, wide ^ guessed as u64, casts)
    });
    agree!(|a: i8, x: f64| (
        -128 == a,
        -x,
        2.0 * -1.5 - x,
        b'a' + 1,
        1e-3 * x,
        -(-3) ^ i8::MIN ^ a
    ));
}

#[test]
fn operators_take_references() {
    agree!(|a: [f32; 3], n: [u8; 2]| {
        let (mut sum, mut bits) = (0.0, 1_u32);
        for x in &a {
            sum += x;
            sum = x * 2.0 + 0.5 * x - x * x + -x + sum / x.abs().max(1.0);
        }
        for by in n.iter() {
            bits = bits << (by % 4) ^ u32::from(!by) ^ *by as u32;
            bits >>= &(by & 1);
        }
        let first = &a[0];
        (sum, bits, first < &a[1], *first == a[2], first.clone())
    });
}

#[test]
fn operands_are_evaluated_in_rusts_order() {
    agree!(|a: u8| {
        let mut x = a as u32;
        let sum = x + {
            x += 1;
            x
        } * {
            x *= 2;
            x
        };
        x += {
            x = 5;
            1
        };
        let mut items = [0; 4];
        let mut at = 0;
        items[{
            at += 1;
            at
        }] = {
            at += 1;
            at * 10
        };
        let least = x.min({
            x = 0;
            9
        });
        (
            sum,
            least,
            items,
            [
                x,
                {
                    x = 3;
                    x
                },
                x,
            ],
        )
    });
}

#[test]
fn logic_short_circuits() {
    agree!(|a: i32, b: i32| {
        let mut calls = 0;
        let divides = b > 0 && a % b == 0;
        let either = b <= 0
            || {
                calls += 1;
                a / b > 1
            }
            || {
                calls += 10;
                false
            };
        (divides, either, calls)
    });
}

#[test]
fn assignments_take_any_place() {
    agree!(|a: u16, b: u16| {
        let (mut x, mut y) = (a, b);
        (x, y) = (y, x ^ y);
        let mut nested = ((x, [y; 2]), true);
        nested.0.1[usize::from(a & 1)] /= 3;
        [x, _] = nested.0.1;
        let late;
        if a > b {
            late = 1
        } else {
            late = 2
        }
        let pointer = &mut nested.0.0;
        *pointer |= 8;
        let x = x as u32 + late;
        (x, y, nested.0.0, nested.0.1)
    });
}

#[test]
fn compound_values_compare_in_order() {
    agree!(|a: [u8; 2], b: [u8; 2], x: f32| {
        let (left, right) = ((a[0] % 2, x), (b[0] % 2, 1.0));
        let options = (a[0].checked_sub(3), b[0].checked_sub(3));
        let order = (a[0] % 2, a[1]).cmp(&(b[0] % 2, b[1])).then(a.cmp(&b).reverse());
        let least = (a[0], b[1]).min((b[0], a[1]));
        ([a == b, a < b, left <= right, left != right, options.0 > options.1], order, least.1)
    });
}

#[test]
fn orderings_have_their_methods() {
    agree!(|a: i8, b: i8| {
        let order = (a / 4).cmp(&(b / 4));
        let tests = [order.is_lt(), order.is_le(), order.is_eq(), order.is_ne(), order.is_gt()];
        let word = match order.then_with(|| b.cmp(&a)) {
            Ordering::Less => -1,
            Ordering::Equal => 0,
            Ordering::Greater => 1,
        };
        (tests, order.is_ge(), word, order as i32, order == Ordering::Less)
    });
}

#[test]
fn helpers_of_std_work_by_their_paths() {
    agree!(|a: u32, b: u32| {
        let (mut x, mut y) = (a, b);
        if x > y {
            std::mem::swap(&mut x, &mut y);
        }
        let old = core::mem::replace(&mut y, std::cmp::max(a / 2, 3));
        let taken = std::mem::take(&mut x);
        let sizes = size_of::<u64>() + std::mem::align_of::<u16>();
        (x, y, old ^ taken, std::cmp::min(a, b), u32::min(a, 4) + u32::default(), sizes)
    });
}

#[test]
fn conversions_are_inferred() {
    agree!(|a: u8, b: i64| {
        let wide: u32 = a.into();
        let narrow: Option<u16> = b.try_into().ok();
        let checked = match u8::try_from(b) {
            Ok(byte) => byte,
            Err(_) => 1,
        };
        let clipped = i8::try_from(b).unwrap_or(i8::MAX);
        (
            wide,
            f32::from(a) / 255.0,
            narrow.unwrap_or(0),
            checked,
            clipped,
            usize::try_from(b).is_ok(),
        )
    });
}

#[test]
fn constants_come_from_anywhere() {
    const SCALE: f32 = 0.25;
    static OFFSETS: [(i32, i32); 3] = [(-1, 0), (0, 1), (2, 2)];
    agree!(|x: f32, at: usize| {
        use std::f32::consts::TAU;
        const LOCAL: usize = 3;
        let (dx, dy) = OFFSETS[at % LOCAL];
        let angle = x * SCALE * TAU + std::f32::consts::PI + f32::EPSILON;
        (angle, dx - dy, [const { 2 + 2 }; LOCAL], b"0123456789abcdef"[at % 16], cfg!(test))
    });
}

#[test]
fn a_macro_can_write_a_kernel() {
    macro_rules! scaled {
        ($ty:ty, $factor:expr) => {
            agree!(|x: $ty| x * $factor)
        };
    }
    scaled!(f32, 1.0 + 2.0);
    scaled!(u8, 1 + 1);
}

#[test]
fn a_macro_and_its_caller_capture_their_own_variables() {
    macro_rules! plus_ten {
        ($value:expr) => {{
            let step = 10;
            agree!(|x: u8| x / 2 + step + $value)
        }};
    }
    let step = 1;
    plus_ten!(step);
}
