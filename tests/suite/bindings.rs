//! Any number of inputs, tables and captured values reach a shader, whatever the device's limits.

use zipwise::prelude::*;

use crate::common::{devices, fresh_gpu, gpu, options, tight_gpu};

const ROWS: usize = 777;

/// Input `k` of a test. Every input differs from the others in every row.
fn column<T>(k: usize, convert: fn(u8) -> T) -> Vec<T> {
    (0..ROWS).map(|row| convert(value(k, row))).collect()
}

fn value(k: usize, row: usize) -> u8 {
    ((row * 7 + k) % 101) as u8
}

/// A hash of the first `inputs` inputs that changes if two of them trade places.
fn expected(inputs: usize) -> Vec<u32> {
    let hash = |row| (0..inputs).fold(0, |hash, k| mix(hash, value(k, row).into()));
    (0..ROWS).map(hash).collect()
}

#[kernel_fn]
fn mix(hash: u32, value: u32) -> u32 {
    hash.wrapping_mul(31).wrapping_add(value)
}

/// Checks a map over the named inputs, on the device and on the host.
macro_rules! mixed_inputs {
    ($($name:ident: $ty:ty),+) => {
        for dev in devices() {
            let mut inputs = 0;
            $(
                let host = column(inputs, |value| value as $ty);
                let $name = (dev.upload(&host).unwrap(), host);
                inputs += 1;
            )+
            let hash = kernel!(|$($name: $ty),+| {
                let mut hash = 0_u32;
                $(hash = mix(hash, $name as u32);)+
                hash
            });
            let on_device = zip(hlist![$(&$name.0),+]).map(hash);
            assert_eq!(on_device.to_vec(&dev).unwrap(), expected(inputs), "{}", dev.name());
            let on_host = zip(hlist![$(&$name.1),+]).map(hash);
            assert_eq!(on_host.to_vec(&dev).unwrap(), expected(inputs), "{}", dev.name());
        }
    };
}

#[test]
fn one_input() {
    mixed_inputs!(a: u8);
}

#[test]
fn nine_mixed_inputs() {
    mixed_inputs!(a: u8, b: f32, c: i16, d: f64, e: u64, f: i8, g: i32, h: u16, i: usize);
}

#[test]
fn thirty_three_mixed_inputs() {
    mixed_inputs!(
        a0: u8, a1: f32, a2: i16, a3: f64, a4: u64, a5: i8, a6: i32, a7: u16, a8: i64, a9: u32,
        b0: f32, b1: i16, b2: f64, b3: u64, b4: i8, b5: i32, b6: u16, b7: i64, b8: u32, b9: u8,
        c0: i16, c1: f64, c2: u64, c3: i8, c4: i32, c5: u16, c6: i64, c7: u32, c8: u8, c9: f32,
        d0: f64, d1: u64, d2: i8
    );
}

#[test]
fn a_hundred_mixed_inputs() {
    mixed_inputs!(
        a0: u8, a1: f32, a2: i16, a3: f64, a4: u64, a5: i8, a6: i32, a7: u16, a8: i64, a9: u32,
        b0: f32, b1: i16, b2: f64, b3: u64, b4: i8, b5: i32, b6: u16, b7: i64, b8: u32, b9: u8,
        c0: i16, c1: f64, c2: u64, c3: i8, c4: i32, c5: u16, c6: i64, c7: u32, c8: u8, c9: f32,
        d0: f64, d1: u64, d2: i8, d3: i32, d4: u16, d5: i64, d6: u32, d7: u8, d8: f32, d9: i16,
        e0: u64, e1: i8, e2: i32, e3: u16, e4: i64, e5: u32, e6: u8, e7: f32, e8: i16, e9: f64,
        f0: i8, f1: i32, f2: u16, f3: i64, f4: u32, f5: u8, f6: f32, f7: i16, f8: f64, f9: u64,
        g0: i32, g1: u16, g2: i64, g3: u32, g4: u8, g5: f32, g6: i16, g7: f64, g8: u64, g9: i8,
        h0: u16, h1: i64, h2: u32, h3: u8, h4: f32, h5: i16, h6: f64, h7: u64, h8: i8, h9: i32,
        i0: i64, i1: u32, i2: u8, i3: f32, i4: i16, i5: f64, i6: u64, i7: i8, i8: i32, i9: u16,
        j0: u32, j1: u8, j2: f32, j3: i16, j4: f64, j5: u64, j6: i8, j7: i32, j8: u16, j9: i64
    );
}

/// Where `explain` says that each of 40 inputs is.
fn places_of_forty_inputs(dev: &Device) -> Vec<String> {
    let arrays: [_; 40] = std::array::from_fn(|k| dev.filled(ROWS, k as u32 + 1).unwrap());
    let plan = zip((arrays.each_ref(),)).map(kernel!(|inputs: [u32; 40]| {
        let mut sum = 0;
        for k in 0..40 {
            sum += inputs[k];
        }
        sum
    }));
    assert_eq!(plan.to_vec(dev).unwrap(), [820; ROWS]);
    let text = plan.explain(dev).unwrap().to_string();
    let place = |k| text.lines().find_map(|line| line.strip_prefix(&format!("input {k}: ")));
    (0..40)
        .map(|k| place(k).unwrap_or_else(|| panic!("no input {k} in {text}")).to_owned())
        .collect()
}

#[test]
fn input_i_is_in_set_i_while_sets_last() {
    for dev in [gpu(), tight_gpu()] {
        let limits = dev.info().limits.unwrap();
        let last_set = limits.descriptor_sets - 1;
        for (k, place) in (0..).zip(places_of_forty_inputs(&dev)) {
            let expected = match k {
                _ if k >= limits.storage_buffers => "device address".to_owned(),
                _ if k <= last_set => format!("set {k}, binding 0"),
                _ => format!("set {last_set}, binding {}", k - last_set),
            };
            assert_eq!(place, expected, "input {k} on {}", dev.name());
        }
    }
}

#[test]
fn captured_values_spill_to_a_buffer() {
    for dev in devices() {
        for round in 0..3_u64 {
            let wide: [u64; 40] = std::array::from_fn(|k| ((k as u64) << 40) + round);
            let narrow = -3_i8;
            let plan = indices(40).map(kernel!(|k: usize| wide[k] as i64 * narrow as i64));
            assert_eq!(plan.to_vec(&dev).unwrap(), wide.map(|wide| wide as i64 * -3));
        }
    }
}

#[test]
fn tables_are_read_at_any_offset_and_across_allocations() {
    let len = 150_001;
    let wide: Vec<u64> = (0..len as u64).map(|at| at.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
    let triples: Vec<[u8; 3]> =
        wide.iter().map(|&x| [x as u8, (x >> 8) as u8, (x >> 16) as u8]).collect();
    for dev in devices() {
        let (all_wide, all_triples) = (dev.upload(&wide).unwrap(), dev.upload(&triples).unwrap());
        for range in [0..len, 1..len, 33..70, 32_767..32_770, 87_381..len - 1] {
            let (a, b) = (all_wide.slice(range.clone()), all_triples.slice(range.clone()));
            let host = &wide[range.clone()];
            let backwards = indices(range.len()).map(kernel!(|row: usize| {
                let at = a.len() - 1 - row;
                (a[at], b[at], host[at])
            }));
            let (mut x, mut y, mut z) = backwards.to_vec(&dev).unwrap();
            x.reverse();
            y.reverse();
            z.reverse();
            assert!(
                x == host && z == host && y == triples[range.clone()],
                "{range:?} on {}",
                dev.name()
            );
        }
    }
    let array = tight_gpu().upload(&wide).unwrap();
    let plan = indices(1).map(kernel!(|at: usize| array[at]));
    assert!(plan.explain(&tight_gpu()).unwrap().to_string().contains("page table"));
}

#[test]
fn values_lengths_and_offsets_do_not_each_build_a_pipeline() {
    let dev = fresh_gpu(options());
    let (input, mut output) =
        (dev.upload(&[1_u32; 2000]).unwrap(), dev.upload(&[0_u32; 2000]).unwrap());
    let mut add = |from: usize, to: usize, len: usize, amount: u32| {
        let plan =
            zip((input.slice(from..from + len),)).map(kernel!(|x: u32| x.wrapping_add(amount)));
        plan.write(&dev, output.slice_mut(to..to + len)).unwrap();
        dev.stats().pipelines_built
    };
    for k in 0..1000 {
        assert_eq!(add(k, k, k + 1, k as u32), 1);
    }
    // Four ways for the input to lie within 16 bytes.
    assert_eq!((0..100).map(|k| add(k, 0, 500, 0)).last(), Some(4));
    assert_eq!(output.to_vec().unwrap()[1998], 1000);
}
