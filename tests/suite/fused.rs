//! On the CPU, fused loops give the bits and the faults of those that read a buffer.

use std::fmt::Debug;

use zipwise::__private::testing::{Code, cpu_with};
use zipwise::prelude::*;

#[track_caller]
fn agree<T: Debug + PartialEq>(call: impl Fn(&Device) -> Result<T, Error>) {
    let [buffered, fused] = [Code::Native, Code::Fused]
        .map(|code| call(&cpu_with(code)).map_err(|error| error.to_string()));
    assert!(fused == buffered, "{:.300}", format!("{:?}, {:?}", fused.err(), buffered.err()));
}

/// Neither associative nor commutative, so any other order shows.
fn mix() -> impl Kernel<HList![u32, u32], Output = u32> + Copy {
    kernel!(|a: u32, b: u32| a.rotate_left(5).wrapping_mul(0x9e37_79b9).wrapping_add(b))
}

/// `len` rows, of which the one at `bad` faults.
fn rows(len: usize, bad: usize) -> impl Plan<Row = HList![u32]> + Copy {
    indices(len).map(kernel!(move |at: usize| {
        assert!(at != bad);
        (at as u32).wrapping_mul(0x7feb_352d) >> 8
    }))
}

const SOUND: usize = usize::MAX;

#[test]
fn reductions_keep_their_tree() {
    for len in (0..20).chain([63, 64, 65, 511, 4097, 70_001]) {
        let odd = rows(len, SOUND).filter(kernel!(|x: u32| x % 3 == 1));
        agree(|dev| rows(len, SOUND).reduce(dev, 7, mix()));
        agree(|dev| odd.reduce(dev, 7, mix()));
        agree(|dev| odd.map(kernel!(|x: u32| x as f32)).sum::<f32>(dev).map(f32::to_bits));
        agree(|dev| odd.max(dev));
    }
}

#[test]
fn sums_and_counts_are_exact_and_fault_alike() {
    for (len, bad) in [(0, SOUND), (9, SOUND), (140_001, SOUND), (140_001, 70_000)] {
        let odd = rows(len, bad).filter(kernel!(|x: u32| x % 3 == 1));
        agree(|dev| odd.count(dev));
        agree(|dev| odd.map(kernel!(|x: u32| (x as i64 - (1 << 23)) << 20)).sum::<i64>(dev));
        agree(|dev| odd.sum::<u32>(dev));
    }
}

#[test]
fn scans_keep_their_order() {
    for len in [5, 1024, 3072, 5000, 140_000] {
        agree(|dev| rows(len, SOUND).scan(dev, 7, mix())?.to_vec());
        agree(|dev| rows(len, SOUND).exclusive_scan(dev, 7, mix())?.to_vec());
    }
}

#[test]
fn segments_keep_their_trees() {
    let mut offsets = vec![0_usize];
    for len in (0..140).chain([0, 9000, 0]) {
        offsets.push(offsets[offsets.len() - 1] + len);
    }
    let len = offsets[offsets.len() - 1];
    for bad in [SOUND, 12_345] {
        agree(|dev| {
            let segments = Segments::from_offsets(dev, &offsets)?;
            rows(len, bad).reduce_segments(dev, &segments, 7, mix())?.to_vec()
        });
    }
    for shape in [[300, 7], [3, 9001]] {
        let (plan, lines) = (rows(shape[0] * shape[1], SOUND), Segments::along(&shape, 1).unwrap());
        agree(|dev| plan.reduce_segments(dev, &lines, 7, mix())?.to_vec());
    }
}

#[test]
fn the_first_fault_is_that_of_a_row_or_of_a_combination() {
    let add = kernel!(|a: u32, b: u32| a.strict_add(b));
    for (bad, shift) in [(3, 0), (9000, 0), (9000, 4), (9000, 5), (9000, 12), (SOUND, 5)] {
        let plan = rows(20_000, bad).map(kernel!(|x: u32| x >> shift));
        agree(|dev| plan.reduce(dev, 0, add));
        agree(|dev| plan.scan(dev, 0, add)?.to_vec());
    }
}

#[test]
fn tallies_carry_past_their_words() {
    for cells in [3, 66_000] {
        // Each cell passes the range of an `i32` before it comes back.
        let amount = |at: usize| if at < 3 * cells { 2_000_000_000 } else { -2_000_000_000 };
        let rows = (0..6 * cells).map(|at| (at % cells, amount(at))).chain([(1, -5)]);
        let (places, amounts): (Vec<usize>, Vec<i32>) = rows.unzip();
        let mut wanted = vec![0; cells];
        wanted[1] = -5;
        for dev in [Code::Native, Code::Fused].map(cpu_with) {
            let mut totals = vec![0; cells];
            zip((&places, &amounts)).scatter_add(&dev, &mut totals).unwrap();
            assert!(totals == wanted);
        }
    }
}

#[test]
fn a_histogram_counts_and_faults_alike() {
    for (len, bins) in [(5003, 16), (5003, 15), (9, 16)] {
        agree(|dev| rows(len, SOUND).histogram(dev, bins, kernel!(|x: u32| x % 16))?.to_vec());
    }
}
