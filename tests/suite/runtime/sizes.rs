//! No size limit of a device reaches the user.

use zipwise::prelude::*;

use super::scrambled;
use crate::common::{cpu, gpu, tight_gpu};

#[test]
fn more_rows_than_65535_workgroups_of_256() {
    let n = 16_776_961;
    for dev in [cpu(), gpu()] {
        let out: Array<u32> = indices(n).map(kernel!(|i: usize| i as u32)).collect(&dev).unwrap();
        assert_eq!(out.slice(n - 2..).to_vec().unwrap(), [16_776_959, 16_776_960]);
        let wrong = zip((indices(n), &out)).filter(kernel!(|i: usize, x: u32| x as usize != i));
        assert_eq!(wrong.count(&dev).unwrap(), 0);
    }
}

#[test]
fn an_array_larger_than_the_guaranteed_binding() {
    let n = (1 << 25) + 1;
    for dev in [cpu(), gpu()] {
        let mut x = dev.filled(n, 1.5f32).unwrap();
        zip((&mut x,)).for_each(&dev, kernel!(|x: &mut f32| *x += 1.0)).unwrap();
        assert_eq!(x.slice(n - 2..).to_vec().unwrap(), [2.5, 2.5]);
        let last = indices(1).map(kernel!(|i: usize| x[x.len() - 1 - i]));
        assert_eq!(last.to_vec(&dev).unwrap(), [2.5]);
    }
}

/// Twelve-byte elements straddle the 256 KiB segments, and each view has another skew.
#[test]
fn views_of_inputs_and_outputs_span_allocations() {
    let dev = tight_gpu();
    let n = 70_000;
    let triples: Vec<[u32; 3]> = scrambled(3 * n).as_chunks().0.to_vec();
    let bytes: Vec<u8> = scrambled(n).iter().map(|&x| x as u8).collect();
    let (a, b) = (dev.upload(&triples).unwrap(), dev.upload(&bytes).unwrap());
    for (from, to, rows) in [(0, 0, n), (1, 21_845, 48_000), (21_844, 3, 3), (43_690, 21_845, 1)] {
        let mut out = dev.filled(n, [7u32; 3]).unwrap();
        let mix = kernel!(|t: [u32; 3], b: u8| [t[2], t[0] ^ b as u32, t[1]]);
        let inputs = (a.slice(from..from + rows), b.slice(to..to + rows));
        transform(&dev, inputs, out.slice_mut(to..to + rows), mix).unwrap();

        let mut expected = vec![[7; 3]; n];
        for (row, t) in (to..).zip(&triples[from..from + rows]) {
            expected[row] = [t[2], t[0] ^ bytes[row] as u32, t[1]];
        }
        assert!(out.to_vec().unwrap() == expected, "{rows} rows from {from} to {to}");
    }
}

#[test]
fn captures_span_allocations() {
    let dev = tight_gpu();
    let n = 70_000;
    let host: Vec<[u32; 3]> = scrambled(3 * n).as_chunks().0.to_vec();
    let device = dev.upload(&host).unwrap();
    let expected: Vec<[u32; 3]> = host.iter().rev().copied().collect();
    let from_device = indices(n).map(kernel!(|i: usize| device[n - 1 - i]));
    assert!(from_device.to_vec(&dev).unwrap() == expected);
    let from_host = indices(n).map(kernel!(|i: usize| host[n - 1 - i]));
    assert!(from_host.to_vec(&dev).unwrap() == expected);
}

#[test]
fn a_fault_in_a_late_piece_has_its_source_row() {
    let dev = tight_gpu();
    let mut divisors = vec![1u32; 200_000];
    (divisors[150_001], divisors[199_999]) = (0, 0);
    let resident = dev.upload(&divisors).unwrap();
    let divide = kernel!(|d: u32| 6 / d);
    assert_eq!(zip((&divisors,)).map(divide).to_vec(&dev).unwrap_err().row(), Some(150_001));
    let view = zip((resident.slice(1..),)).map(divide);
    assert_eq!(view.sum(&dev).unwrap_err().row(), Some(150_000));
}
