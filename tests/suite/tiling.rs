//! Maps reach every row once and no byte beside, at any length, offset and element size.

use std::fmt::Debug;

use zipwise::prelude::*;

use crate::common::devices;

/// 0, and the neighbours of every power of two that a run, a workgroup or a small dispatch can be.
fn lengths() -> impl Iterator<Item = usize> {
    let around =
        (0..=13).flat_map(|power| [-1, 0, 1].map(|by| (1_usize << power).strict_add_signed(by)));
    around.chain([767, 769, 45_055, 45_056, 45_057, 70_001])
}

fn noise(row: usize) -> u64 {
    (row as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23)
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Padded {
    flag: bool,
    wide: i64,
    short: i16,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C, packed)]
struct Packed {
    byte: i8,
    wide: u64,
    float: f32,
}

/// Views of `len` elements at these offsets: the input's and the output's.
fn views() -> impl Iterator<Item = (usize, usize, usize)> {
    let offsets = [(1, 0), (3, 3), (258, 15)];
    let moved = offsets
        .into_iter()
        .flat_map(|(from, to)| [1, 4, 127, 300, 5000].map(|len| (from, to, len)));
    lengths().map(|len| (0, 0, len)).chain(moved).chain([(1, 0, 70_001)])
}

/// Writes `kernel` of each view into a view of another array, which must otherwise stay as it was.
fn check_views<A, B, K>(input: fn(u64) -> A, kernel: K, plain: fn(A) -> B)
where
    A: Element,
    B: Element + PartialEq + Debug,
    K: Copy + Kernel<zipwise::HList![A], Output = B>,
{
    let inputs: Vec<A> = (0..70_300).map(|row| input(noise(row))).collect();
    let results: Vec<B> = inputs.iter().map(|&input| plain(input)).collect();
    let before: Vec<B> = results.iter().rev().copied().collect();
    for dev in devices() {
        let array = dev.upload(&inputs).unwrap();
        for (from, to, len) in views() {
            let mut expected = before[..to + len + 40].to_vec();
            let mut output = dev.upload(&expected).unwrap();
            expected[to..to + len].copy_from_slice(&results[from..from + len]);
            let plan = zip((array.slice(from..from + len),)).map(kernel);
            plan.write(&dev, output.slice_mut(to..to + len)).unwrap();
            assert!(
                output.to_vec().unwrap() == expected,
                "{len} from {from} to {to} on {}",
                dev.name()
            );
        }
    }
}

macro_rules! view_tests {
    ($($name:ident: $input:expr, |$x:ident: $ty:ty| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            check_views($input, kernel!(|$x: $ty| $body), |$x: $ty| $body);
        }
    )*};
}

view_tests! {
    bytes_to_bools: |bits| bits as u8, |x: u8| x > 100;
    shorts: |bits| bits as i16, |x: i16| x >> 1;
    floats: |bits| bits as i16 as f32, |x: f32| x * 0.5;
    bytes_to_doubles: |bits| bits as i8, |x: i8| x as f64;
    triples_of_words_to_triples_of_bytes: |bits| [bits as u32, 7, (bits >> 32) as u32],
        |x: [u32; 3]| [x[2] as u8, x[1] as u8, x[0] as u8];
    words_to_twenty_bytes: |bits| bits as u32, |x: u32| [x, !x, x >> 1, x >> 2, x >> 3];
    words_to_cache_lines: |bits| bits as u32, |x: u32| [[x as u64, !x as u64]; 4];
    padded_structs_to_packed_ones: |bits| Padded { flag: bits & 1 == 0, wide: bits as i64, short: (bits >> 9) as i16 },
        |x: Padded| Packed { byte: x.flag as i8, wide: x.wide as u64, float: x.short as f32 };
    packed_structs_to_padded_ones: |bits| Packed { byte: bits as i8, wide: bits, float: (bits >> 50) as f32 },
        |x: Packed| Padded { flag: x.byte < 0, wide: x.wide as i64, short: x.float as i16 };
}

#[test]
fn columns_at_different_offsets_are_updated_in_place_once() {
    for dev in devices() {
        for (first, second, len) in views() {
            let mut bytes = dev.filled(first + len + 20, 1_u8).unwrap();
            let mut words = dev.filled(second + len + 20, 2_u32).unwrap();
            let columns = (
                bytes.slice_mut(first..first + len),
                words.slice_mut(second..second + len),
                indices(len),
            );
            let update = kernel!(|byte: &mut u8, word: &mut u32, row: usize| {
                *word += *byte as u32 + row as u32;
                *byte += 1;
            });
            zip(columns).for_each(&dev, update).unwrap();

            let row = |start: usize, at: usize| at.checked_sub(start).filter(|&row| row < len);
            let byte = |at| row(first, at).map_or(1, |_| 2);
            let word = |at| row(second, at).map_or(2, |row| row as u32 + 3);
            let place = format!("{len} at {first} and {second} on {}", dev.name());
            assert!(bytes.to_vec().unwrap().into_iter().eq((0..bytes.len()).map(byte)), "{place}");
            assert!(words.to_vec().unwrap().into_iter().eq((0..words.len()).map(word)), "{place}");
        }
    }
}

#[test]
fn structs_are_updated_in_place_once() {
    let padded = |row: usize| Padded { flag: row & 1 == 0, wide: row as i64, short: row as i16 };
    for dev in devices() {
        for (start, len) in [(0, 512), (0, 3000), (5, 2990)] {
            let mut expected: Vec<_> = (0..3000).map(padded).collect();
            let mut array = dev.upload(&expected).unwrap();
            let update = kernel!(|item: &mut Padded| item.wide += item.short as i64);
            zip((array.slice_mut(start..start + len),)).for_each(&dev, update).unwrap();
            expected[start..start + len].iter_mut().for_each(|item| item.wide *= 2);
            assert!(array.to_vec().unwrap() == expected, "{len} at {start} on {}", dev.name());
        }
    }
}

#[kernel_fn]
fn short_loops(x: u32) -> u32 {
    let mut hash = x;
    for outer in (0..4_u32).rev() {
        for inner in outer..3 {
            if (hash ^ inner) & 3 == 0 {
                continue;
            }
            hash = hash.wrapping_mul(31) ^ outer;
        }
    }
    hash
}

#[kernel_fn]
fn loops_that_end_early(x: u32) -> u32 {
    let mut hash = x;
    'rounds: for round in 0..3_u32 {
        for _ in 0..x % 3 {
            hash = hash.wrapping_mul(7) ^ round;
            if hash & 7 == 0 {
                break 'rounds;
            }
        }
        for shift in 1..3_u32 {
            hash ^= hash >> shift;
        }
    }
    hash
}

#[test]
fn loops_of_constant_length_leave_a_thread_several_rows() {
    let inputs: Vec<u32> = (0..1500).map(|row| noise(row) as u32).collect();
    let short = zip((&inputs,)).map(kernel!(|x: u32| short_loops(x)));
    let early = zip((&inputs,)).map(kernel!(|x: u32| loops_that_end_early(x)));
    let dev = crate::common::gpu();
    assert!(short.to_vec(&dev).unwrap().into_iter().eq(inputs.iter().map(|&x| short_loops(x))));
    assert!(
        early.to_vec(&dev).unwrap().into_iter().eq(inputs.iter().map(|&x| loops_that_end_early(x)))
    );
    let (short, early) = (short.explain(&dev).unwrap(), early.explain(&dev).unwrap());
    assert!(!short.contains("loop") && !short.contains(" 1 rows per thread"), "{short}");
    assert!(early.contains("loop") && early.contains(" 1 rows per thread"), "{early}");
}

#[test]
fn cells_follow_their_rows_through_runs_and_pieces() {
    for dev in devices() {
        for (width, height) in [(1, 70), (2, 9), (3, 1000), (16, 16), (17, 4001), (50_001, 2)] {
            let cells =
                indices_2d(width, height).map(kernel!(|x: i32, y: i32| (x as u16, y as u16)));
            let (xs, ys) = cells.to_vec(&dev).unwrap();
            let expected =
                (0..width * height).map(|row| ((row % width) as u16, (row / width) as u16));
            assert!(xs.into_iter().zip(ys).eq(expected), "{width} x {height} on {}", dev.name());
        }
    }
}

#[test]
fn rows_past_the_limit_on_workgroups_are_reached() {
    let (dev, rows) = (crate::common::gpu(), 16_776_961);
    let positions = indices(rows).map(kernel!(|row: usize| {
        // A loop gives each row a thread of its own.
        let mut position = 0;
        while position != row as u32 {
            position = row as u32;
        }
        position
    }));
    let positions = positions.collect(&dev).unwrap();
    let right =
        zip((&positions, indices(rows))).map(kernel!(|got: u32, row: usize| got as usize == row));
    assert!(right.all(&dev).unwrap());
    assert_eq!(positions.slice(rows - 1..).to_vec().unwrap(), [rows as u32 - 1]);
}
