//! Where Rust panics, a call returns an error.

use zipwise::ErrorKind;
use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[test]
fn assertions_and_panics_are_faults() {
    let tally = agree!(|a: u8, b: u8| {
        assert!(a != 1);
        assert!(a != 2, "two will not do");
        assert_eq!(a == 3, false);
        assert_ne!(a, 4);
        debug_assert!(a != 5 || b > 4);
        match a {
            6 => panic!("six"),
            7 => unreachable!(),
            8 if b < 5 => todo!(),
            8 => unimplemented!("eight"),
            _ => b,
        }
    });
    assert!(tally.faults > 50);
}

#[test]
fn a_message_shows_its_values() {
    let tally = agree!(|a: u8, x: f32, wide: i64| {
        let limit = 2_usize;
        assert!(a != 1, "{a} is not above {}", limit);
        assert!(a != 2, "{x:8.2} {0:#x} {other:?} {{}}", wide, other = x < 0.0);
        assert_eq!(a % 8 == 3, wide == 77);
        assert_ne!(a, 4, "while x is {x:e}");
        match a {
            5 => panic!("{:?} {:?} {}", (a, x), wide.checked_sub(1), char::from(a + 60)),
            6 => unreachable!("{wide}"),
            _ => a,
        }
    });
    assert!(tally.faults > 50);
}

#[derive(Clone, Copy, Debug, Element)]
struct Offset(i8, f32);

#[test]
fn a_format_reaches_the_parts_of_a_value() {
    let tally = agree!(|a: u8, x: f32| {
        assert!(a % 4 != 1, "{:02x?} {:.1?} {:?}", [a, 255], Some(x), (a,));
        assert!(a % 4 != 2, "{:+x?} {:?}", Offset(-3, x), a..9);
        assert!(a % 4 != 3, "{:#?}", Some(Offset(1, 2.0)));
        std::iter::successors(Some(a), halve).count()
    });
    assert!(tally.faults > 50);
}

#[kernel_fn]
fn halve(number: &u8) -> Option<u8> {
    (*number > 0).then_some(*number / 2)
}

#[test]
fn a_macro_may_make_the_format() {
    let tally = agree!(|a: u8| {
        assert!(a % 4 != 1, concat!("{} is above ", stringify!(four)), a);
        assert_ne!(a % 4, 2, stringify!(even));
        if a % 4 == 3 {
            panic!(concat!("three", 3));
        }
        a
    });
    assert!(tally.faults > 50);
}

#[kernel_fn]
fn halved<T: Integer>(even: T, limit: u8) -> T {
    assert_ne!(limit, 3, "the limit is odd");
    assert!(limit != 4, "{} is too low", limit);
    even / (T::ONE + T::ONE)
}

#[test]
fn a_function_s_message_shows_its_values() {
    assert!(agree!(|a: u8, b: i64| halved(b, a)).faults > 10);
}

#[test]
fn a_message_has_room_for_32_bytes() {
    for dev in devices() {
        let plan = indices(3).map(kernel!(|at: usize| {
            let many = [at as u64; 4];
            assert!(at < 2, "{at}, {many:?} and {}", at as f32 / 4.0);
            at
        }));
        let text = plan.to_vec(&dev).unwrap_err().to_string();
        assert!(text.starts_with("assertion failed: 2, .. and 0.5, in row 2"), "{text}");
    }
}

#[test]
fn the_first_fault_of_a_row_is_the_one() {
    let table = vec![1_i32, 0, -1];
    let tally = agree!(|a: i32, b: i32, at: usize| {
        let quotient = a / table[at % 4];
        let sum = quotient + b;
        sum << (b % 40)
    });
    assert!(tally.faults > 50);
}

#[test]
fn a_fault_ends_a_loop_that_would_not_end() {
    let tally = agree!(|a: u8, b: u8| {
        let mut left = a;
        while left != 0 {
            left -= (b % 2 + 1) / (b % 3).min(1);
        }
        left
    });
    assert!(tally.faults > 50);
}

#[test]
fn an_error_names_the_kind_the_lowest_row_and_the_place() {
    let mut divisors = vec![1_i32; 100_000];
    (divisors[70_001], divisors[99_999]) = (0, 0);
    for dev in devices() {
        let (kernel, line) = (kernel!(|d: i32| 7 / d), line!());
        let error = zip((&divisors,)).map(kernel).to_vec(&dev).unwrap_err();
        assert_eq!((error.kind(), error.row()), (ErrorKind::DivideByZero, Some(70_001)));
        let text = format!("attempt to divide by zero, in row 70001, at {}:{line}:50", file!());
        assert_eq!(error.to_string(), text);
        assert_eq!(zip((&divisors[..2],)).map(kernel).to_vec(&dev).unwrap(), [7, 7]);
    }
}

#[test]
fn a_kernel_that_cannot_fault_has_no_check() {
    let [_, dev] = devices();
    let checks =
        |text: String| text.lines().filter(|line| line.trim().starts_with("fault ")).count();
    let bytes = vec![1_u8];
    let safe = kernel!(|a: u8| {
        let weights = [1.0_f32, 2.0, 3.0, 4.0];
        let mut sum = weights[a as usize % 4] / a as f32;
        for i in 0..4 {
            sum += weights[i];
        }
        (sum, (a as i32 * 3 - 7) / 5 >> 1, a.rem_euclid(3).clamp(1, 2), (a as i16).abs())
    });
    assert_eq!(checks(zip((&bytes,)).map(safe).explain(&dev).unwrap().to_string()), 0);
    let risky = kernel!(|a: u8| 9 / a);
    assert_eq!(checks(zip((&bytes,)).map(risky).explain(&dev).unwrap().to_string()), 1);
}

#[test]
fn a_long_loop_is_finished_or_an_error() {
    let kernel = kernel!(|rounds: u32| {
        let mut state = 1_u32;
        for _ in 0..rounds {
            state = state.wrapping_mul(3);
        }
        state
    });
    for dev in devices() {
        match zip((&vec![200_000_u32],)).map(kernel).to_vec(&dev) {
            Ok(found) => assert_eq!(found, [3_u32.wrapping_pow(200_000)]),
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::LoopLimit);
                assert!(error.to_string().contains("loop"), "{error}");
            }
        }
    }
}

#[test]
fn an_endless_iterator_has_no_count_and_no_last() {
    let tally = agree!(|x: u8| match x % 3 {
        0 => std::iter::repeat(x).count(),
        1 => std::iter::repeat(x).last().map_or(0, usize::from),
        _ => 7,
    });
    assert!(tally.faults > 5);
}

#[kernel_fn]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[expect(non_camel_case_types)]
enum r#type {
    r#Raw(u8),
}

#[test]
fn a_value_is_shown_with_rusts_names_and_formats() {
    agree!(|x: u8| match x % 3 {
        0 => panic!("{:?}", std::cmp::Reverse(x)),
        1 => panic!("{:?}", r#type::r#Raw(x)),
        _ if x > 9 => panic!("{:x} {:b}", f16::from_f32(x as f32), bf16::ONE),
        _ => x,
    });
}

#[test]
fn a_format_that_is_shown_as_written_still_computes_its_arguments() {
    agree!(|x: u8| {
        assert_eq!(x % 3, 1, "{:1$}", if x % 3 == 2 { return 7 } else { 10 / (x % 3) }, 3);
        x
    });
}
