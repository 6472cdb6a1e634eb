//! Arrays and slices.

use zipwise::prelude::*;
use zipwise_conformance::agree;

#[test]
fn arrays_take_run_time_indices() {
    agree!(|digits: [u8; 12], at: usize| {
        let (mut counts, mut grid) = ([0_u16; 10], [[0_u8; 3]; 4]);
        for i in 0..digits.len() {
            counts[digits[i] as usize % 10] += 1;
            grid[i / 3][(i + at % 3) % 3] = digits[i];
        }
        let copy = grid;
        grid[at % 4] = [1, 2, 3];
        (counts, grid, copy[at % 4], [10, 20, 30][at % 3], digits[at % 12])
    });
}

#[test]
fn a_long_array_is_filled_and_indexed() {
    agree!(|a: u8, b: u8| {
        let (mut bins, same) = ([[a; 2]; 40], [b; 50]);
        let mut counts = [0_u8; 100];
        counts[a as usize % 100] += same[b as usize % 50] / 2;
        bins[b as usize % 40][1] = 7;
        (counts[b as usize % 100], bins[a as usize % 40])
    });
}

#[test]
fn loops_visit_arrays_and_slices() {
    let weights = vec![0.5_f32, -2.0, 3.0, 8.0, 0.25];
    agree!(|a: [f32; 4], from: usize| {
        let (mut a, mut sum) = (a, 0.0);
        for (x, w) in a.iter_mut().zip(&weights) {
            *x *= w;
        }
        for (i, &w) in weights[from % 6..].iter().enumerate().rev() {
            sum = sum * w + i as f32;
        }
        for x in &mut a[1..] {
            *x += sum;
        }
        for w in weights.iter().copied().step_by(2) {
            sum -= w;
        }
        for pair in weights.windows(2) {
            sum += pair[1] - pair[0] * 0.5;
        }
        for chunk in a.chunks(from % 3 + 1) {
            sum += chunk[chunk.len() - 1];
        }
        for chunk in weights.chunks_exact(2) {
            sum += chunk[1];
        }
        (a, sum)
    });
}

#[test]
fn slices_have_their_methods() {
    let (sorted, empty) = (vec![1_u8, 3, 3, 4, 8, 9, 200], Vec::<u8>::new());
    agree!(|at: usize, x: u8| {
        let (left, right) = sorted.split_at(at % 8);
        let ends = [left.first(), left.last(), sorted.get(at), empty.get(at), empty.last()];
        let mut found = [0; 5];
        for i in 0..5 {
            found[i] = *ends[i].unwrap_or(&77);
        }
        let searched = match sorted.binary_search(&x) {
            Ok(at) => at as isize,
            Err(at) => -1 - at as isize,
        };
        let tests = [
            right.is_empty(),
            right.contains(&x),
            left.starts_with(&[1, 3]),
            right.ends_with(&[9, 200]),
        ];
        let part = sorted.get(1..at).map_or(99, |part| part.len());
        (found, searched, tests, sorted.partition_point(|&v| v < x), part)
    });
}

#[test]
fn local_arrays_change_in_place() {
    agree!(|a: [i16; 9], i: usize, j: usize| {
        let (mut swapped, mut sorted, mut filled) = (a, a, a);
        swapped.swap(i % 9, j % 9);
        swapped[..i % 10].reverse();
        sorted.sort_unstable();
        filled[j % 9..].fill(-1);
        filled[..2].copy_from_slice(&a[3..5]);
        (
            swapped,
            sorted,
            filled,
            sorted.is_sorted() && !a.is_sorted(),
            a.contains(&3),
            a.as_slice().len(),
        )
    });
}

#[test]
fn closures_build_arrays() {
    agree!(|a: [u8; 3], x: f32| {
        let mut sum = 0_u32;
        let running = a.map(|v| {
            sum += v as u32;
            sum
        });
        let powers: [f32; 4] = std::array::from_fn(|i| x * i as f32);
        (running, powers, a.map(|v| 100 / v))
    });
}

#[kernel_fn]
fn total(items: &[i32]) -> i32 {
    let mut sum = 0_i32;
    for item in items {
        sum = sum.wrapping_mul(3).wrapping_add(*item);
    }
    sum
}

#[kernel_fn]
fn tail(items: &[i32]) -> &[i32] {
    if items.is_empty() {
        return items;
    }
    &items[1..]
}

#[kernel_fn]
fn negate(items: &mut [i32]) {
    for i in 0..items.len() {
        items[i] = items[i].wrapping_neg();
    }
}

#[test]
fn anything_with_items_passes_as_a_slice() {
    const FIXED: [i32; 3] = [4, 5, 6];
    static NAMED: &[i32] = &[7, 8];
    let (vector, boxed) = (vec![1, 2, 3], Box::<[i32]>::from([9, 10]));
    let slice = &vector[1..];
    agree!(|a: [i32; 3], flag: bool| {
        let mut local = a;
        negate(&mut local);
        negate(&mut local[1..]);
        let mut chosen: &[i32] = if flag { &vector } else { slice };
        let mut rounds = 0;
        while !chosen.is_empty() {
            rounds += chosen[0];
            chosen = &chosen[1..];
        }
        let totals = [total(&vector), total(slice), total(&FIXED), total(NAMED), total(&boxed)];
        (totals, total(&local), total(&[1, a[0]]), total(tail(&vector)), rounds)
    });
}

#[test]
fn a_step_or_a_size_of_zero_is_a_fault() {
    let tally = agree!(|a: [u8; 3], n: usize, which: u8| {
        let mut sum = 0;
        match which % 3 {
            0 => {
                for i in (0..5).step_by(n % 3) {
                    sum += i
                }
            }
            1 => {
                for run in a.windows(n % 5) {
                    sum += run.len()
                }
            }
            _ => {
                for run in a.chunks(n % 5) {
                    sum += run.len()
                }
            }
        }
        sum
    });
    assert!(tally.faults > 20);
}

#[test]
fn bad_indices_and_ranges_are_faults() {
    let table = vec![1_u8, 2, 3, 4, 5, 6];
    let tally = agree!(|a: [u8; 3], i: usize, j: usize, which: u8| match which % 9 {
        0 => a[i],
        1 => table[i],
        2 => table[i..j].len() as u8,
        3 => table[i..=j].len() as u8,
        4 => a[..j].len() as u8,
        5 => table[i..].len() as u8,
        6 => table.split_at(i).1.len() as u8,
        7 => {
            let mut b = a;
            b.swap(i, j);
            b[0]
        }
        _ => {
            let mut b = [a; 2];
            b[i][j] = 1;
            b[0][0]
        }
    });
    assert!(tally.faults > 50);
}

#[test]
fn a_constant_table_may_have_empty_items() {
    const NOTHING: [[u8; 0]; 300] = [[]; 300];
    agree!(|x: u8| NOTHING[x as usize].len());
}

#[test]
fn sorts_of_few_and_of_many_items_agree() {
    agree!(|few: [u8; 9], many: [u8; 17], count: u8| {
        let (mut few, mut many, mut by_key, mut some) = (few, many, few, many);
        few.sort();
        many.sort();
        by_key.sort_by_key(|item| item % 4);
        some[..count as usize % 18].sort_by(|a, b| (b / 16).cmp(&(a / 16)));
        (few, many, by_key, some)
    });
}

#[test]
fn copy_within_checks_the_end_first() {
    agree!(|start: u8, end: u8, is_closed: bool| {
        let (mut items, start, end) = ([1_u8, 2, 3], usize::from(start % 6), usize::from(end % 6));
        if is_closed {
            items.copy_within(start..=end, 0)
        } else {
            items.copy_within(start..end, 0)
        }
        items
    });
}

#[test]
fn a_long_array_from_a_function_is_a_value() {
    agree!(|x: u8| {
        let make = |seed: u8| std::array::from_fn::<_, 70, _>(|at| [at as u8 ^ seed; 10]);
        let (at, mut kept, mut sum) = (usize::from(x % 70), make(0), 0_u8);
        for round in 1..x % 4 {
            let (fresh, old) = (make(round), kept[at][at % 10]);
            kept = fresh;
            kept[at][3] = old;
            sum = sum.wrapping_add(fresh[at][3]).wrapping_add(fresh[69][at % 10]);
        }
        (kept[at], sum)
    });
}

#[test]
fn an_array_without_bytes_may_be_of_any_length() {
    agree!(|x: u8| {
        let mut units = [(); 1 << 40];
        units[usize::from(x)] = ();
        let copy = units;
        (copy.len(), copy.chunks(usize::from(x)).len())
    });
}
