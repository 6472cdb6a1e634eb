//! Indices and divisions mean the same in every form of a program: whichever lengths, offsets and
//! divisors a call has, and whether or not its checks can be shown to pass.

use zipwise::prelude::*;

use crate::common::{cpu, devices, fresh_gpu, gpu, options};

fn noise(row: usize) -> u64 {
    (row as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23)
}

macro_rules! divisions {
    ($($name:ident: $ty:ty;)*) => {$(
        #[test]
        fn $name() {
            let edges = (0..<$ty>::BITS).flat_map(|bit| [!0, 0, 1].map(|by| ((1 as $ty) << bit).wrapping_add(by)));
            let mut numbers: Vec<$ty> = edges.flat_map(|n| [n, n.wrapping_neg()]).collect();
            numbers.extend((0..60).map(|row| (noise(row) >> row) as $ty));
            let (dev, all) = (gpu(), gpu().upload(&numbers).unwrap());
            for &by in numbers.iter().step_by(3).chain(&[1, !0]).filter(|&&by| by != 0) {
                let both = kernel!(|n: $ty| [n.wrapping_div(by), n.wrapping_rem(by)]);
                let expected = numbers.iter().map(|n| [n.wrapping_div(by), n.wrapping_rem(by)]);
                let got = zip((&all,)).map(both).to_vec(&dev).unwrap();
                assert!(got.into_iter().eq(expected), "by {by}");
            }
        }
    )*};
}

divisions! {
    captured_divisors_of_i8: i8;
    captured_divisors_of_u32: u32;
    captured_divisors_of_i32: i32;
    captured_divisors_of_u64: u64;
    captured_divisors_of_i64: i64;
}

#[test]
fn sizes_around_the_limits_of_32_bits_give_rusts_answers() {
    #[kernel_fn]
    fn mixed(i: usize, a: usize, b: usize) -> [u64; 6] {
        let (below, product) = (i.wrapping_sub(a), i.wrapping_mul(a).wrapping_add(b));
        let signed = (i as i64).wrapping_sub(b as i64);
        [
            (below < b) as u64 | ((signed < a as i64) as u64) << 1 | ((below == b) as u64) << 2,
            (product / b.max(1)) as u64,
            (below % a.max(1)) as u64,
            (below as f32).to_bits() as u64 ^ (signed as f64).to_bits(),
            i.wrapping_add(a).wrapping_add(b).wrapping_add(a).wrapping_add(b) as u64,
            below.min(b) as u64 ^ (below >> 3) as u64,
        ]
    }
    let sizes = [0, 1, 7, 1 << 30, (1 << 30) + 1, u32::MAX as usize, 1 << 32, usize::MAX];
    for (a, b) in sizes.into_iter().flat_map(|a| sizes.map(|b| (a, b))) {
        let got = indices(10).map(kernel!(|i: usize| mixed(i, a, b))).to_vec(&gpu()).unwrap();
        assert_eq!(got, Vec::from_iter((0..10).map(|i| mixed(i, a, b))), "{a}, {b}");
    }
}

#[test]
fn a_check_is_dropped_only_while_the_arguments_show_that_it_passes() {
    let cells: Vec<u32> = (0..400).collect();
    // Each case is a side, a number of rows, a length, and whether no read can fail.
    let cases =
        [(20, 400, 400, true), (20, 400, 399, false), (20, 420, 400, false), (0, 1, 9, false)];
    for (side, rows, len, is_safe) in cases {
        let u = &cells[..len];
        let across = indices(rows).map(kernel!(|i: usize| u[i % side * side + i / side]));
        let last = side.wrapping_sub(1);
        let around = indices(rows).map(kernel!(|i: usize| {
            let (x, y) = (i % side, i / side);
            if x == 0 || y == 0 || x == last || y == last {
                u[i]
            } else {
                u[i - 1] + u[i + 1] + u[i - side] + u[i + side]
            }
        }));
        for dev in devices() {
            assert_eq!(across.to_vec(&dev), across.to_vec(&cpu()), "{side}, {rows}, {len}");
            assert_eq!(around.to_vec(&dev), around.to_vec(&cpu()), "{side}, {rows}, {len}");
        }
        assert_eq!(across.to_vec(&cpu()).is_ok(), is_safe);
        assert_eq!(across.explain(&gpu()).unwrap().contains("faults: none possible"), is_safe);
    }
}

#[test]
fn a_loop_is_unchecked_only_if_its_last_round_is_in_bounds() {
    let signal: Vec<u32> = (0..100).collect();
    for (rows, taps, row) in
        [(61, 40, None), (62, 40, Some(61)), (61, 41, Some(60)), (100, 0, None)]
    {
        let sums = indices(rows).map(kernel!(|i: usize| {
            let mut sum = 0_u32;
            for k in 0..taps {
                sum = sum.wrapping_add(signal[i + k]);
            }
            sum
        }));
        assert_eq!(sums.to_vec(&gpu()), sums.to_vec(&cpu()));
        assert_eq!(sums.to_vec(&gpu()).err().and_then(|error| error.row()), row);
        assert_eq!(sums.explain(&gpu()).unwrap().contains("fault \""), row.is_some());
    }
}

#[test]
fn a_row_that_updates_its_own_index_reports_the_index_that_it_read() {
    let table = vec![5_u32, 6, 7];
    for dev in devices() {
        let mut places = dev.upload(&Vec::from_iter((0..3000).map(|row| row / 700))).unwrap();
        let follow = kernel!(|at: &mut u32| *at = table[*at as usize] & 1);
        let error = zip((&mut places,)).for_each(&dev, follow).unwrap_err();
        assert_eq!(error.row(), Some(2100));
        assert!(error.to_string().contains("the len is 3 but the index is 3"), "{error}");
    }
}

#[test]
fn patches_reach_every_row_of_any_shape() {
    let cells: Vec<u32> = (0..70_000).map(|row| noise(row) as u32).collect();
    for dev in devices() {
        let u = dev.upload(&cells).unwrap();
        for (width, height) in
            [(1, 1), (3, 50), (32, 32), (250, 33), (264, 257), (1000, 3), (2, 30_000)]
        {
            let across = kernel!(|i: usize| u[i % width * height + i / width]);
            let expected = (0..width * height).map(|i| cells[i % width * height + i / width]);
            let got = indices(width * height).map(across).to_vec(&dev).unwrap();
            assert!(got.into_iter().eq(expected), "{width} x {height} on {}", dev.name());
        }
    }
}

#[test]
fn neighbouring_scalars_are_read_from_any_start() {
    let bytes: Vec<u16> = (0..200).map(|at| noise(at) as u16).collect();
    for dev in devices() {
        let array = dev.upload(&bytes).unwrap();
        for start in [0, 1, 4, 8] {
            let view = array.slice(start..);
            let eights = kernel!(|i: usize| [
                view[8 * i + 7],
                view[8 * i],
                view[8 * i + 1],
                view[8 * i + 9]
            ]);
            let expected = (0..20).map(|i| [7, 0, 1, 9].map(|at| bytes[start + 8 * i + at]));
            assert!(
                indices(20).map(eights).to_vec(&dev).unwrap().into_iter().eq(expected),
                "{start}"
            );
        }
    }
}

#[derive(Clone, Copy, Element)]
struct Pair(u16, u64);

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Long {
    tag: u8,
    pairs: [Pair; 200],
}

#[test]
fn a_long_array_in_a_row_is_not_copied() {
    let row = |row: usize| Long {
        tag: row as u8,
        pairs: std::array::from_fn(|at| Pair(at as u16, noise(row + at))),
    };
    let rows: Vec<Long> = (0..40).map(row).collect();
    #[kernel_fn]
    fn total(row: Long) -> u64 {
        let mut sum = row.pairs[199].1;
        for at in row.tag as usize..200 {
            sum = sum.wrapping_add(row.pairs[at].1 ^ row.pairs[at].0 as u64);
        }
        sum
    }
    let totals = zip((&rows,)).map(kernel!(|row: Long| total(row)));
    for dev in devices() {
        assert!(totals.to_vec(&dev).unwrap().into_iter().eq(rows.iter().map(|&row| total(row))));
    }
    let text = totals.explain(&gpu()).unwrap();
    assert!(text.lines().count() < 100, "{text}");
}

#[test]
fn a_costly_function_of_halves_is_looked_up_with_the_same_bits() {
    let (dev, rows) = (fresh_gpu(options()), 1 << 22);
    let every = Vec::from_iter((0..=u16::MAX).map(f16::from_bits).filter(|x| !x.is_nan()));
    let inputs = dev.upload(&Vec::from_iter(every.iter().copied().cycle().take(rows))).unwrap();
    for scale in [0.5_f32, 3.0] {
        let gated =
            kernel!(|x: f16, i: usize| (x.to_f32() * scale).tanh().to_bits() ^ (i as u32 & 1));
        let plan = zip((&inputs, indices(rows))).map(gated);
        assert!(plan.explain(&dev).unwrap().contains("table 0"));
        let got = plan.collect(&dev).unwrap().slice(..every.len()).to_vec().unwrap();
        assert!(got == zip((&every, indices(every.len()))).map(gated).to_vec(&cpu()).unwrap());
    }
}

#[test]
fn constants_in_an_index_may_take_the_rest_of_it_out_of_bounds() {
    let (bytes, words) = (Vec::from_iter(0..=255_u8), Vec::from_iter((0..256).map(noise)));
    let places = Vec::from_iter(0..200_u32);
    let far = kernel!(|at: u32, i: usize| {
        let below = at.wrapping_sub(1 << 29).wrapping_mul(2);
        let above = at.wrapping_add(3 << 30);
        let beside = if i > 0 && words[i] > 1 << 63 { words[i - 1] } else { words[255 - i] };
        let bit = (words[i].wrapping_add(beside) & 1) as usize;
        (
            bytes[below.wrapping_add(1 << 30) as usize / 2],
            bytes[above.wrapping_add(1 << 30) as usize],
            beside,
            words[bit],
        )
    });
    let near = kernel!(|i: usize| {
        let before = i as i32 - 9;
        (
            bytes[(before + 9) as usize],
            words[(before + 12) as usize],
            words[(200 - before) as usize],
        )
    });
    for dev in devices() {
        assert!(zip((&places, indices(200))).map(far).cross_check(&dev).unwrap().passed());
        assert!(indices(200).map(near).cross_check(&dev).unwrap().passed());
    }
    assert!(indices(200).map(near).explain(&gpu()).unwrap().contains("faults: none possible"));
}
