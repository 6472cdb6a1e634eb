//! Places, borrows, order of evaluation, guards and inference are Rust's.

use std::ops::AddAssign;

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct V(u32);

#[kernel_fn]
impl AddAssign for V {
    fn add_assign(&mut self, other: V) {
        self.0 = self.0 * 10 + other.0;
    }
}

#[kernel_fn]
pub(crate) fn next(count: &mut usize) -> usize {
    *count += 1;
    *count - 1
}

#[test]
fn ref_mut_borrows_the_place_itself() {
    agree!(|i: usize| {
        let (mut a, mut options, mut named) = ([1, 2], [Some(1), None], [V(1), V(2)]);
        let ref mut v = a[i % 3];
        *v += 10;
        match a[1 - i % 2] {
            ref mut other @ 1 => *other += 100,
            _ => {}
        }
        if let Some(ref mut inner) = options[i % 2] {
            *inner += 5;
        }
        let V(ref mut field) = named[i % 2];
        *field += 7;
        (a, options[0].unwrap(), named)
    });
}

#[kernel_fn]
fn both(s: &mut usize) -> usize {
    s.wrapping_add(next(s) * 100)
}

#[test]
fn a_receiver_is_read_before_the_arguments() {
    agree!(|a: u8| {
        let (mut n, t) = (a as usize, [1, 20, 30]);
        let mut s = &t[..];
        let got = *s
            .get({
                s = &s[1..];
                1
            })
            .unwrap();
        let mut x = a;
        (
            both(&mut n),
            got,
            s.len(),
            x.max({
                x = 200;
                3
            }),
            x,
        )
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

#[kernel_fn]
fn generic_update<T: Number>(items: &mut [T; 3], values: [T; 3]) {
    let mut at = 0;
    items[next(&mut at)] += values[next(&mut at)];
}

#[test]
fn the_sides_of_an_update_run_in_rusts_order() {
    agree!(|a: u8| {
        let (mut at, mut own, mut plain, mut generic) = (0, [V(a.into()); 2], [0; 4], [0_u32; 3]);
        own[next(&mut at)] += V(next(&mut at) as u32);
        plain[next(&mut at)] += next(&mut at);
        generic_update(&mut generic, [1, 2, 3]);
        (own, plain, generic)
    });
}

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

#[test]
fn a_double_rounds_once_to_a_subnormal_brain_float() {
    agree!(|n: u16| {
        let tiny = 4.591779399674368e-41 * (1 + n % 700) as f64;
        [tiny, -tiny * 1.5, tiny * n as f64 * 1e76].map(|x| bf16::from_f64(x).to_bits())
    });
}

#[kernel_fn]
fn with_a_large_array(at: usize) -> u32 {
    let mut items = [1_u32; 4096];
    items[at] = 2;
    items[7]
}

#[test]
fn many_calls_share_their_stack() {
    macro_rules! doubled {
        ([] $($call:tt)*) => { kernel!(|_: usize| 0 $($call)*) };
        ([$first:tt $($more:tt)*] $($call:tt)*) => { doubled!([$($more)*] $($call)* $($call)*) };
    }
    let kernel = doubled!([1 2 3 4 5 6 7] + with_a_large_array(7));
    assert_eq!(indices(1).map(kernel).to_vec(&devices()[0]).unwrap(), [256]);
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
fn a_folded_zip_takes_no_more_of_a_borrowed_iterator_than_it_gives() {
    agree!(|x: u8| {
        let mut steps = 0..200_u8;
        (steps.by_ref().zip(0..x % 9).count(), steps.next())
    });
}

#[test]
fn the_only_possible_variant_need_not_be_the_first() {
    agree!(|x: u8| {
        let Err(error) = Result::<std::convert::Infallible, u8>::Err(x);
        error
    });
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

#[test]
fn a_struct_literal_may_start_the_receiver_of_expect() {
    let tally = agree!(|x: u8| V { 0: u32::MAX - u32::from(x) }.0.checked_add(9).expect("room"));
    assert!(tally.faults > 0);
}

#[test]
fn a_char_changes_its_case_in_place() {
    agree!(|x: u8| {
        let (mut upper, mut lower) = (x as char, x as char);
        upper.make_ascii_uppercase();
        lower.make_ascii_lowercase();
        (upper, lower)
    });
}

#[kernel_fn]
fn between<T: Integer>(x: T, low: T, high: T) -> [T; 3] {
    [x.max(low).min(high), x.clamp(T::ONE, T::MAX), [x, low].into_iter().max().unwrap_or(T::MIN)]
}

#[test]
fn a_generic_integer_has_one_min_and_max() {
    agree!(|x: i8| between(x, -3, 40));
}

#[test]
fn a_place_is_called_where_it_is() {
    agree!(|x: u8| {
        let mut count = u32::from(x);
        let mut counters = [move || {
            count += 1;
            count
        }];
        counters[0]();
        counters[0]()
    });
}

#[test]
fn the_arguments_of_any_message_are_evaluated() {
    let tally = agree!(|x: u8| if x == 0 { panic!("{:1$}", 10 / x, 4) } else { x });
    assert!(tally.faults > 5);
}

#[test]
fn what_a_branch_chooses_is_still_copied_and_changed() {
    agree!(|x: u8| {
        let make = |mut n: u8| {
            move || {
                let next = move |_| {
                    n = n.wrapping_add(1);
                    n
                };
                (0..3).map(next).fold(0, |all, n| all ^ n)
            }
        };
        let (mut f, mut g, mut a, mut b) = (make(x), make(3), [x; 3], [5; 3]);
        let (call, items) = if x > 1 { (&mut f, &mut a) } else { (&mut g, &mut b) };
        let [_, rest @ ..] = *items;
        items[1] = 9;
        let mut backwards = 5..x;
        backwards.nth(9);
        (call(), rest, backwards.start, a.each_ref().map(|item| *item ^ 1))
    });
}

#[test]
fn a_range_that_starts_empty_keeps_its_ends() {
    agree!(|x: u8| {
        let (mut up, mut down) = (x.max(9)..=3, x.max(7)..=2);
        (up.next(), down.next_back(), *up.start(), *up.end(), *down.start(), *down.end())
    });
}

#[test]
fn a_constant_table_may_have_empty_items() {
    const NOTHING: [[u8; 0]; 300] = [[]; 300];
    agree!(|x: u8| NOTHING[x as usize].len());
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

#[test]
fn equal_references_are_told_apart_as_std_does() {
    agree!(|x: u8| {
        let (mut own, mut low, mut high) = (1, 1, 1 + x % 2);
        *Some(&mut own).clamp(Some(&mut low), Some(&mut high)).unwrap() = 9;
        let mut values: [u8; 33] = std::array::from_fn(|at| (at * 7 % 3) as u8);
        let mut each = values.iter_mut();
        let mut places: [&mut u8; 33] = std::array::from_fn(|_| each.next().unwrap());
        places.sort();
        *places[3] = 9;
        (own, low, high, values.iter().position(|&value| value == 9))
    });
}

#[test]
fn take_counts_what_it_skips_even_past_a_gap() {
    agree!(|x: u8| {
        let mut gapped = (0..9).map_while(|at| (at != x % 5).then_some(at)).take(3);
        (gapped.nth(x as usize / 5 % 5), gapped.next())
    });
}

#[kernel_fn]
#[derive(Copy)]
struct Fickle(u8);

#[expect(clippy::non_canonical_clone_impl, reason = "it is what this test is about")]
impl Clone for Fickle {
    fn clone(&self) -> Fickle {
        Fickle(!self.0)
    }
}

#[test]
fn a_clone_is_a_copy_on_every_device() {
    for dev in zipwise_conformance::devices() {
        let rows = vec![5_u8];
        let copies = zip((&rows,)).map(kernel!(|x: u8| {
            let mut filled = [Fickle(0); 2];
            filled.fill(Fickle(x));
            [Fickle(x).clone().0, filled[0].0, filled[1].0]
        }));
        assert_eq!(copies.to_vec(&dev).unwrap(), [[5; 3]]);
    }
}

#[test]
fn an_index_may_assign_the_right_side_of_an_update() {
    agree!(|x: u8| {
        let (mut sums, mut term) = ([0_u32; 2], &1);
        sums[0] += term;
        sums[(term = &2, usize::from(x % 2)).1] += term;
        let (mut halves, mut half) = ([f16::ZERO; 2], f16::ONE);
        halves[(half += f16::ONE, 0).1] += half;
        let mut plain = 1;
        sums[(plain += 1, 0).1] += plain;
        (sums, halves[0], plain)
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
