//! Closures as values, and iterator chains.

use std::cmp::Reverse;
use std::ops::{Add, Mul};

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[kernel_fn]
fn twice(f: impl Fn(f32) -> f32, x: f32) -> f32 {
    f(f(x))
}

#[kernel_fn]
fn each<F>(count: u8, mut visit: F)
where
    F: FnMut(u8),
{
    for at in 0..count {
        visit(at);
    }
}

#[kernel_fn]
fn total<T: Copy + Default + Add<Output = T> + Mul<Output = T>>(
    items: impl Iterator<Item = T>,
) -> T {
    items.fold(T::default(), |sum, x| sum + x * x)
}

#[kernel_fn]
fn halve(x: f32) -> f32 {
    x / 2.0
}

#[test]
fn closures_are_values() {
    agree!(|x: f32, n: u8| {
        let scale = |y: f32| y * x;
        let ratio = |a: u8, b: u8| -> Option<u8> {
            if a == 0 {
                return None;
            }
            Some(b.checked_sub(2)? / (a - 1))
        };
        let mut sum = 0_u32;
        each(n % 9, |at| sum += at as u32);
        (twice(scale, 3.0), twice(|y| scale(y) + 1.0, x), ratio(n, 7).unwrap_or(9), sum)
    });
}

#[test]
fn functions_stand_for_closures() {
    agree!(|v: [f32; 3]| {
        let greatest = v.iter().copied().map(f32::abs).map(halve).fold(0.0, f32::max);
        let least = v.into_iter().filter(|x| !x.is_nan()).min_by(f32::total_cmp);
        (greatest, least.map(Some).flatten().unwrap_or_else(f32::default), total(v.into_iter()))
    });
}

#[test]
fn sums_have_rusts_order_and_overflow() {
    let weights = vec![0.5_f32, -1.25, 3.0, 1e8, 0.1];
    let tally = agree!(|v: [f32; 4], b: [u8; 3], n: usize| {
        let dot: f32 = v.iter().zip(&weights).map(|(x, w)| x * w).sum();
        let empty = weights[..n % 2].iter().sum::<f32>();
        (dot, empty, b.iter().sum::<u8>(), (1..=n as u64 % 6).product::<u64>())
    });
    assert!(tally.faults > 10);
}

#[test]
fn extremes_have_rusts_ties() {
    agree!(|v: [u8; 5], n: usize| {
        let items = || v[..n % 6].iter().enumerate();
        let at = |found: Option<(usize, &u8)>| found.map_or(9, |(at, _)| at);
        let by_key =
            [at(items().min_by_key(|it| it.1 % 2)), at(items().max_by_key(|it| Reverse(it.1 % 3)))];
        let by = [at(items().min_by(|a, b| a.1.cmp(b.1))), at(items().max_by(|a, b| a.1.cmp(b.1)))];
        let window = v.windows(2).max_by_key(|w| w[0] ^ w[1]).unwrap();
        (
            by_key,
            by,
            *v.iter().min().unwrap(),
            items().map(|it| *it.1).max().unwrap_or(0),
            window[1],
        )
    });
}

#[test]
fn searches_stop_early_and_leave_the_rest() {
    agree!(|v: [u8; 5]| {
        let (mut rest, mut calls) = (v.iter(), 0);
        let at = rest
            .position(|&x| {
                calls += 1;
                x % 2 == 0
            })
            .unwrap_or(9);
        let found = rest.find(|x| **x > 3).copied().unwrap_or(0);
        let tests = [v.iter().any(|x| 7 / x == 1), v.iter().all(|&x| x > 0)];
        (at, calls, found, rest.count(), tests, v.iter().rposition(|&x| x < 3).unwrap_or(9))
    });
}

#[test]
fn adaptors_are_as_lazy_as_rusts() {
    agree!(|n: usize, k: usize| {
        let (n, k, mut log) = (n % 7, k % 4, 0_u64);
        let mut note = |x: usize| {
            log = log.wrapping_mul(11).wrapping_add(x as u64 + 1);
            x
        };
        let a: usize = (0..n).map(&mut note).skip(k).step_by(2).sum();
        let b = (0..n).map(&mut note).rev().take(k).last().unwrap_or(9);
        let c = (0..n).map(&mut note).zip(0..k).count();
        let d = (0..=n).map(&mut note).zip(0..k).count();
        let e = (0..n).chain(k..5).filter_map(|x| note(x).checked_sub(2)).nth(k).unwrap_or(9);
        ([a, b, c, d, e], log)
    });
}

#[test]
fn a_zip_reads_past_its_end_only_where_rusts_does() {
    agree!(|v: [u8; 4], n: usize, way: u8| {
        let read = |at: usize| v[at] as usize;
        let pairs = (0..=n % 6).map(read).zip(0..4_usize);
        match way % 6 {
            0 => pairs.map(|(a, b)| a * b).sum(),
            1 => pairs.enumerate().filter(|(at, _)| at % 2 == 0).count(),
            2 => (0..).map(read).zip((0..2).chain(0..=1)).fold(0, |sum, (a, b)| sum + a * b),
            3 => (0..=n % 6).map(read).zip((0..8).step_by(2)).count(),
            4 => (0..=n % 6).map(read).zip((0..8).filter(|x| x % 2 == 0)).count(),
            _ => {
                let mut sum = 0;
                for (a, b) in pairs {
                    sum += a * b;
                }
                sum
            }
        }
    });
}

#[test]
fn rows_that_leave_a_loop_early_keep_their_values() {
    agree!(|a: u8| {
        let (a, mut counts) = (a as u32, 1_usize);
        for _ in 0..(a + 1) % 6 {
            let mixed =
                (0..a % 6).chain(0..a * 2 % 3).rev().enumerate().map(|(at, x)| x ^ at as u32);
            counts = counts * 10 + mixed.filter(|x| x % 3 != 1).count();
        }
        counts
    });
}

#[test]
fn adaptors_run_backwards() {
    agree!(|v: [u8; 7], k: usize| {
        let mix = |hash: u64, x: u64| hash.wrapping_mul(257).wrapping_add(x);
        let k = k % 4;
        let a = v
            .iter()
            .skip(k)
            .step_by(2)
            .enumerate()
            .rev()
            .map(|(at, x)| at as u64 * *x as u64)
            .fold(0, mix);
        let b = v
            .chunks(k + 1)
            .zip(3..6_u32)
            .rev()
            .map(|(c, n)| c.len() as u64 + n as u64)
            .fold(0, mix);
        let c = v
            .iter()
            .map(|&x| x as u64)
            .take(k + 2)
            .step_by(k + 1)
            .rev()
            .chain([1, 2])
            .rev()
            .fold(0, mix);
        let chunks = v.chunks_exact(k + 1);
        (a, b, c, chunks.remainder().len(), chunks.map(|c| c[k] as u64).fold(0, mix))
    });
}

#[test]
fn chains_nest_and_hold_state() {
    agree!(|v: [u8; 4], n: u8| {
        let n = n as u32 % 4;
        let pairs: u32 = (0..n).flat_map(|i| (0..i).map(move |j| i * 10 + j)).sum();
        let running = v.iter().scan(0_u32, |sum, &x| {
            *sum += x as u32;
            Some(*sum)
        });
        let last = running.skip_while(|&x| x < 3).take_while(|&x| x < 300).last().unwrap_or(0);
        let mut changed = v;
        changed.iter_mut().zip([1, 2].iter().cycle()).for_each(|(x, key)| *x ^= key);
        changed.sort_by_key(|x| x % 4);
        let checked = v.iter().try_fold(0_u8, |sum, &x| sum.checked_add(x));
        (
            pairs,
            last,
            changed,
            checked.unwrap_or(0),
            (1_u32..).zip(v).map(|(k, x)| k * x as u32).sum::<u32>(),
        )
    });
}

fn shifted(
    f: impl Kernel<HList![u32, u32], Output = u32>,
    by: u32,
) -> impl Kernel<HList![u32], Output = u32> {
    kernel!(move |x: u32| f.call((x, by)) + f.call((1, 1)))
}

#[test]
fn a_kernel_calls_a_kernel() {
    for dev in devices() {
        for offset in [1, 2] {
            let table = dev.upload(&[10_u32, 20, 30]).unwrap();
            let inner = kernel!(|a: u32, b: u32| table[(a * b) as usize] + offset);
            let run = |rows: &[u32]| zip((rows,)).map(shifted(&inner, 2)).to_vec(&dev);
            assert_eq!(run(&[0, 1]).unwrap(), [30 + 2 * offset, 50 + 2 * offset]);
            assert_eq!(run(&[0, 2]).unwrap_err().row(), Some(1));
        }
    }
}

#[test]
fn an_open_range_overflows_under_any_adaptor() {
    let tally = agree!(|n: u8, way: u8| match (usize::from(n % 12), way % 4) {
        (n, 0) => (250_u8..).take(n).map(u32::from).sum(),
        (n, 1) => (250_u8..).nth(n).map_or(0, u32::from),
        (n, 2) => (120_i8..).enumerate().skip(n).next().map_or(0, |(at, x)| at as u32 + x as u32),
        (n, _) => (n as u32..).step_by(1_000_000).take(3).sum(),
    });
    assert!(tally.faults > 10);
    assert!(agree!(|x: u8| (0..=u64::MAX - u64::from(x)).count()).faults > 5);
}

#[test]
fn a_fused_source_stays_ended() {
    agree!(|x: u8| {
        let gap = |at: u8| (at != x % 4).then_some(at);
        let mut flat = (0..4).map_while(gap).map(Some).flatten();
        let mut fused = (0..4).map_while(gap).fuse();
        [(); 4].map(|()| [flat.next(), fused.next()])
    });
}

#[test]
fn bytes_and_text_are_taken_apart() {
    agree!(|bytes: [u8; 8], len: u8| {
        let text = bytes.map(|byte| b" a,B\t\xf0"[usize::from(byte % 6)]);
        let text = &text[..usize::from(len % 9)];
        let mut letters = "aé€😀z".chars();
        (
            text.split(|&byte| byte == b',').fold(0, |all, run| all * 9 + run.len() + 1),
            [text.trim_ascii().len(), text.trim_ascii_end().len()],
            [
                text.is_ascii(),
                text.eq_ignore_ascii_case(b"A"),
                text.iter().is_sorted(),
                (3..=len).is_empty(),
            ],
            [text.first_chunk::<2>().copied(), text.last_chunk().copied()],
            text.split_first_chunk()
                .map_or(0, |(head, rest)| u16::from_le_bytes(*head) ^ rest.len() as u16),
            [letters.nth(usize::from(len % 5)), letters.next_back(), letters.next_back()],
        )
    });
}

#[test]
fn items_move_within_an_array() {
    let tally = agree!(|items: [u8; 6], from: u8, to: u8| {
        let (mut items, mut other, mut count) = (items, [0; 2], 0);
        let (from, to) = (usize::from(from % 8), usize::from(to % 4));
        items.copy_within(from / 2..from, to);
        items.copy_within(..2, to);
        other.fill_with(|| {
            count += 1;
            count
        });
        items[4..].swap_with_slice(&mut other);
        if let Some((first, rest)) = items.split_first_mut() {
            *first ^= rest[0];
        }
        let mut rest = items.into_iter().peekable();
        (items, other, rest.next_if_eq(&0), rest.next(), other.iter().rfold(0_u8, |a, b| a / 2 ^ b))
    });
    assert!(tally.faults > 5);
}

#[test]
fn skipping_and_stepping_jump_as_std_does() {
    agree!(|x: u8| {
        let broken = || (0..20_u8).map_while(move |v| (v != x % 8).then_some(v));
        let (n, mut thirds) = (usize::from(x / 8 % 4), broken().step_by(3));
        (broken().step_by(2).skip(n).next(), thirds.nth(n), thirds.nth(1), broken().skip(2).nth(n))
    });
    agree!(|x: u32| {
        let far = (0..u128::MAX).skip(usize::MAX).step_by(usize::MAX / 2).nth(x as usize % 5);
        (far, (0..i64::MAX).step_by(1000).nth(x as usize), (0..u128::MAX).skip(usize::MAX).nth(7))
    });
}

#[test]
fn a_folded_zip_takes_no_more_of_a_borrowed_iterator_than_it_gives() {
    agree!(|x: u8| {
        let mut steps = 0..200_u8;
        (steps.by_ref().zip(0..x % 9).count(), steps.next())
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
fn take_counts_what_it_skips_even_past_a_gap() {
    agree!(|x: u8| {
        let mut gapped = (0..9).map_while(|at| (at != x % 5).then_some(at)).take(3);
        (gapped.nth(x as usize / 5 % 5), gapped.next())
    });
}

#[test]
fn skipping_nothing_leaves_an_empty_range_as_it_is() {
    agree!(|x: u8| {
        let mut steps = 5..x.min(9);
        for _ in steps.by_ref().skip(0) {}
        steps.start
    });
}

#[test]
fn jumps_end_where_stds_do() {
    agree!(|x: u8| (0..x).step_by(1 << 40).nth(usize::MAX));
    agree!(|kept: u8, skipped: u8| {
        let mut range = 0..7_u8;
        let item = range.by_ref().take(usize::from(kept % 9)).nth_back(usize::from(skipped % 9));
        (item, range.len())
    });
}

#[test]
fn an_open_range_overflows_under_any_jump() {
    agree!(|x: u8| (x..).step_by(4).nth(1));
    agree!(|x: u8| (x..).skip(1).nth(3));
    agree!(|x: u8| (x..).skip(1).step_by(2).take(3).map(u32::from).sum::<u32>());
}

#[kernel_fn]
fn count_both<I: Iterator>(first: I, second: impl IntoIterator) -> usize {
    first.count() + second.into_iter().count()
}

#[test]
fn an_iterators_items_may_be_of_any_type() {
    agree!(|options: [Option<u8>; 3]| {
        let mut options = options;
        options.iter_mut().flatten().for_each(|item| *item /= 2);
        (options, count_both(options.iter().flatten(), [0.5, 1.5]))
    });
}
