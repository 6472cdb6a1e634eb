//! A name means what rustc says it does, whatever its spelling and whichever macro wrote it.

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[test]
fn a_macro_and_its_caller_keep_their_names_apart() {
    macro_rules! mixed {
        ($label:lifetime, $x:ident, $k:expr) => {{
            let k = 3_u32;
            agree!(|a: u8| {
                let (x, $x) = (1_u32, a as u32);
                let mut steps = 0;
                $label: for _ in 0..3 {
                    'same: for _ in 0..3 {
                        steps += 1;
                        if a % 2 == 0 {
                            break $label;
                        }
                        continue 'same;
                    }
                }
                (steps, x, $x, k * 10 + $k)
            })
        }};
    }
    let k = 5;
    mixed!('same, x, k);
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
enum Mode {
    Some,
    None,
    Ok,
}

#[test]
fn a_variant_is_what_rustc_says_it_is() {
    use Mode::Ok as Fine;
    use Result::{Err as Ok, Ok as Err};
    agree!(|a: u8| {
        let m = [Mode::Some, Mode::None, Fine][a as usize % 3];
        let swapped: Result<u8, u8> = if a > 3 { Ok(1) } else { Err(2) };
        let value = match swapped {
            Ok(x) => x + 10,
            Err(x) => x,
        };
        (m == Mode::None, matches!(m, Mode::None | Fine), swapped.is_ok(), value)
    });
}

mod cmp {
    #[zipwise::kernel_fn]
    pub(super) fn max(a: f32, b: f32) -> f32 {
        if a.abs() > b.abs() { a } else { b }
    }
}

#[kernel_fn]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Element)]
struct Pair(u8, u8);

#[kernel_fn]
impl Pair {
    fn min(self, other: Pair) -> Pair {
        Pair(self.0.min(other.0), self.1.min(other.1))
    }

    fn map(self, change: impl Fn(u8) -> u8) -> Pair {
        Pair(change(self.1), change(self.0))
    }

    fn sum(self) -> u8 {
        self.0 ^ self.1
    }
}

#[kernel_fn]
trait Shaped {
    fn size(&self) -> u32;

    fn twice(&self) -> u32 {
        2 * self.size()
    }
}

#[kernel_fn]
impl Shaped for f32 {
    fn size(&self) -> u32 {
        *self as u8 as u32
    }
}

#[kernel_fn]
impl Shaped for Pair {
    fn size(&self) -> u32 {
        self.0.into()
    }

    fn twice(&self) -> u32 {
        self.1.into()
    }
}

#[kernel_fn]
fn measure<S: Shaped>(shape: S) -> u32 {
    shape.twice() + S::size(&shape)
}

#[test]
fn a_call_leads_to_the_function_that_rust_calls() {
    use std::cmp::max as larger;
    let _ = larger(1, 2);
    agree!(|a: u8, b: u8, x: f32| {
        let (v, w) = (Pair(a, b), Pair(b, a));
        let pairs = [std::cmp::min(v, w), v.min(w), v.max(w), v.map(|n| n / 2), Pair::default()];
        (pairs, cmp::max(-5.0, x), v.sum(), measure(x) + measure(v))
    });
}

#[test]
#[expect(non_upper_case_globals, non_snake_case)]
fn letter_case_decides_nothing() {
    struct Settings {
        taps: &'static [u8],
    }
    const gain: u8 = 3;
    const settings: Settings = Settings { taps: &[1, 2] };
    for dev in devices() {
        for Scale in [vec![1_u8], vec![2]] {
            let wanted = [3 + 2 + Scale[0]];
            let kernel = kernel!(move |at: usize| {
                let Total = gain + settings.taps[at + 1];
                Total + Scale[at]
            });
            assert_eq!(indices(1).map(kernel).to_vec(&dev).unwrap(), wanted);
        }
    }
}

#[test]
fn a_fragment_of_a_macro_keeps_its_precedence() {
    macro_rules! check {
        ($sum:expr, $negative:expr, $cases:pat, $function:path) => {
            #[kernel_fn]
            fn scaled(x: i32) -> [i32; 2] {
                [x * $sum, $negative.abs()]
            }
            assert_eq!(scaled(10), [30, 7]);
            agree!(|x: u8| {
                const TWICE: usize = $sum * 2;
                let found = if let found @ $cases = x { found } else { 0 };
                let ranged = matches!(x as i32 - 9, $negative..=3);
                (
                    scaled(x.into()),
                    [[x; $sum * 2].len(), TWICE],
                    found,
                    ranged,
                    Some(x).map($function),
                )
            });
        };
    }
    check!(1 + 2, -7_i32, 1 | 2 | 5, u8::count_ones);
}

#[test]
fn a_raw_name_is_the_plain_one() {
    agree!(|x: u8| {
        let y = 5_u8;
        let before = r#y;
        let r#y = x;
        (before, y)
    });
}

macro_rules! or_true {
    ($flag:ident, $exit:expr) => {
        #[kernel_fn]
        #[allow(unreachable_code, clippy::diverging_sub_expression)]
        fn leaves_early($flag: bool) -> bool {
            $exit || true
        }
    };
}

or_true!(flag, return flag);

#[test]
fn a_fragment_that_returns_takes_no_more_than_it_was_given() {
    assert!(!leaves_early(false));
    agree!(|x: u8| leaves_early(x > 1));
}

#[kernel_fn]
trait Moving {
    fn r#move(&self) -> i32 {
        1
    }
}

#[kernel_fn]
impl Moving for Pair {
    #[cfg(not(test))]
    fn r#move(&self) -> i32 {
        2
    }
}

#[kernel_fn]
impl std::ops::Neg for Pair {
    #[cfg(not(test))]
    type Output = u8;
    #[cfg(test)]
    type Output = i32;

    fn neg(self) -> i32 {
        -(self.0 as i32) as Self::Output as i32
    }
}

#[test]
fn an_item_that_is_configured_out_does_not_count() {
    agree!(|x: u8| (Pair(x, 1).r#move(), -Pair(x, 1)));
}

#[test]
fn a_variant_is_no_function_of_nothing() {
    agree!(|x: u8| x.cmp(&2).then(std::cmp::Ordering::Less));
}
