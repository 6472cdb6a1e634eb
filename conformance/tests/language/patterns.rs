//! Patterns, in `match`, `let` and parameters.

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

use crate::evaluation::next;

const LIMIT: i32 = 7;

#[test]
fn numbers_match_literals_ranges_and_constants() {
    agree!(|a: i32, x: f32, byte: u8| {
        let kind = match a {
            i32::MIN..=-5 => 0,
            -1 | 1 | 3 => 1,
            LIMIT => 2,
            n @ (2 | 4..LIMIT) if n != 5 => n * 10,
            n if n % 2 == 0 => 4,
            100.. => 5,
            _ => 6,
        };
        let size = match x {
            0.0 => 0,
            ..0.0 => 1,
            0.0..=2.5 => 2,
            _ => 3,
        };
        (kind, size, matches!(byte, b'a'..=b'z' | 0), matches!(a, n if n > LIMIT))
    });
}

#[test]
fn tuples_and_arrays_come_apart() {
    agree!(|a: [u8; 4], flag: bool| {
        let [first, .., last] = a;
        let (mut low, (_, high), ..) = (first, (0, last), 1.5, flag);
        low /= 2;
        let [_, middle @ .., _] = a;
        let picked = match (flag, a) {
            (true, [0, x, ..]) | (false, [x, 0, ..]) => x,
            (_, whole @ [1..=5, ..]) => whole[2],
            (true, _) => 100,
            (false, [.., ref x]) => *x,
        };
        (low, high, picked, middle[1])
    });
}

#[test]
fn a_guard_is_tried_for_each_alternative() {
    agree!(|a: u8, b: u8| match (a, b) {
        (x, _) | (_, x) if x % 2 == 1 => x,
        _ => 0,
    });
}

#[test]
fn a_mutable_reference_comes_apart() {
    agree!(|a: u8, b: u8| {
        let mut state = (a.checked_sub(3), [b, 1]);
        if let (Some(count), [x, y]) = &mut state {
            *count /= 2;
            *y = *x;
        }
        match state.0 {
            Some(ref mut count) if *count > 1 => *count -= 1,
            ref mut other => *other = Some(77),
        }
        (state.0.unwrap(), state.1)
    });
}

#[test]
fn a_slice_matches_by_its_length() {
    agree!(|a: [u8; 4], len: usize| match &a[..len % 5] {
        [] => 0,
        [x] => *x as usize,
        [0, .., last] => *last as usize + 1000,
        [first, rest @ ..] => *first as usize + rest.len() * 2000 + rest[0] as usize,
    });
}

#[test]
fn parameters_are_patterns() {
    let (points, steps) = (vec![[1, 2], [3, 4]], vec![10_u8, 20]);
    for dev in devices() {
        let plan =
            zip((&points, &steps, &steps)).map(kernel!(|[x, y]: [i32; 2], mut n: u8, _: u8| {
                n += 1;
                (x * y, n)
            }));
        let sums = plan.reduce(
            &dev,
            (0, 0),
            kernel!(|(a, b): (i32, u8), r: (i32, u8)| (a + r.0, b + r.1)),
        );
        assert_eq!(sums.unwrap(), (14, 32));
    }
}

#[test]
#[expect(non_snake_case)]
fn a_capital_is_a_binding_where_the_pattern_cannot_fail() {
    agree!(|S: f32, K: [f32; 2]| {
        let (T, mut V) = (S * 2.0, 0.0);
        for X in K.map(|Y| Y + T) {
            V += X;
        }
        V
    });
}

#[test]
fn constants_are_patterns_for_slices() {
    const GET: &[u8] = b"GET";
    const PAIR: [u8; 2] = [1, 2];
    agree!(|a: u8| {
        let text = [b'G', b'E', b'S' + a % 3, 0];
        let kind = match &text[..3 + (a as usize & 4) / 4] {
            GET => 1,
            b"GES" => 2,
            [b'G', .., 0] => 3,
            _ => 4,
        };
        (kind, matches!([a, 2], PAIR))
    });
}

#[test]
fn a_guard_runs_for_each_case_that_matches() {
    agree!(|a: u8, b: u8| {
        let mut n = 0;
        let first = match (a % 2, b % 2) {
            (0, _) | (_, 0) if next(&mut n) > 0 => 1,
            (1 | _, x @ (0 | 0..2)) if next(&mut n) > 3 + x as usize => 2,
            _ => 3,
        };
        (first, n)
    });
}

#[test]
fn the_only_possible_variant_need_not_be_the_first() {
    agree!(|x: u8| {
        let Err(error) = Result::<std::convert::Infallible, u8>::Err(x);
        let Err { 0: braced } = Result::<std::convert::Infallible, u8>::Err(x / 2);
        let mut wide = u16::try_from(x);
        for _ in 0..x % 3 {
            wide = u16::try_from(x / 3);
        }
        let Err((_, paired)) = wide.err().map(|never| (never, 4)).ok_or((0, x));
        (error, braced, paired, wide.unwrap())
    });
}

#[test]
fn a_loop_may_borrow_its_item() {
    agree!(|x: u8| {
        let mut sum = 0;
        for (ref mut step, weight) in (0..u32::from(x % 5)).zip(2..) {
            *step += weight;
            sum += *step;
        }
        sum
    });
}

#[test]
fn a_guard_may_follow_several_choices_of_variant() {
    agree!(|x: u8, y: u8| match (i8::try_from(x).map_err(|_| 1), i8::try_from(y).map_err(|_| 2)) {
        (Ok(a) | Err(a), Ok(b) | Err(b)) if a < b => a,
        _ => -1,
    });
}

#[test]
#[expect(overflowing_literals, reason = "that is what is tested")]
fn a_guard_runs_for_each_literal_that_wraps_to_the_value() {
    agree!(|x: i8| {
        let mut tries = 0_u8;
        match x % 2 {
            0xFF | -1
                if {
                    tries += 1;
                    false
                } =>
            {
                9
            }
            _ => tries,
        }
    });
}
