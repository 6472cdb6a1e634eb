use zipwise::prelude::*;

use super::cases::{Padded, assert_same, for_cases, triples};
use crate::common::devices;

#[test]
fn a_filter_keeps_its_rows_in_order() {
    for_cases(|case| {
        let keys = case.keys(|key| (key >> 32) as u32);
        let wanted: Vec<_> = keys.iter().filter(|&&key| key < 1 << 31).map(|key| key ^ 5).collect();
        for dev in devices() {
            let plan = zip((&keys,)).filter(kernel!(|key: u32| key < 1 << 31));
            assert_same(
                &dev,
                &plan.map(kernel!(|key: u32| key ^ 5)).to_vec(&dev).unwrap(),
                &wanted,
            );
        }
    });
}

#[test]
fn a_filter_carries_columns_of_any_size() {
    for_cases(|case| {
        let keys = case.keys(|key| (key >> 56) as u8);
        let colours = case.values(|bits| [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8]);
        let (structs, below) = (case.values(Padded::of), case.seed as u8);
        let rows = (0..case.len()).map(|at| (keys[at], colours[at], structs[at]));
        let wanted: Vec<_> = rows.filter(|row| row.0 <= below).collect();
        for dev in devices() {
            let structs = dev.upload(&structs).unwrap();
            let plan = zip((&keys, &colours, &structs))
                .filter(kernel!(|key: u8, _colour: [u8; 3], _struct: Padded| key <= below));
            assert_same(&dev, &triples(plan.collect(&dev).unwrap()), &wanted);
        }
    });
}

#[test]
fn a_filter_writes_outputs_of_just_its_length() {
    for dev in devices() {
        let plan = indices(1000)
            .filter(kernel!(|at: usize| at % 3 == 1))
            .map(kernel!(|at: usize| (at as u16, at as f32)));
        let (mut array, mut host) = (dev.filled(340, 9_u16).unwrap(), vec![0.0_f32; 333]);
        plan.write(&dev, (array.slice_mut(3..336), &mut host)).unwrap();
        let kept = || (1..1000_u16).step_by(3);
        let wanted: Vec<_> = [9; 3].into_iter().chain(kept()).chain([9; 4]).collect();
        assert_same(&dev, &array.to_vec().unwrap(), &wanted);
        assert_same(&dev, &host, &kept().map(f32::from).collect::<Vec<_>>());

        let error = plan.write(&dev, (&mut array, &mut host)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LengthMismatch);
        assert_eq!(error.to_string(), "output 0 has length 340, but the plan has 333 rows");
        assert_same(&dev, &array.to_vec().unwrap(), &wanted);
    }
}

#[test]
fn inputs_are_updated_once() {
    let count_up = kernel!(|x: &mut u32| {
        *x += 1;
        *x
    });
    for dev in devices() {
        let mut counters: Vec<u32> = (0..700).collect();
        let plan = zip((&mut counters,)).map(count_up).filter(kernel!(|x: u32| x > 698));
        assert_eq!(plan.to_vec(&dev).unwrap(), [699, 700]);
        let sums =
            zip((&mut counters,)).map(count_up).scan(&dev, 0, kernel!(|a: u32, b: u32| a + b));
        assert_eq!(sums.unwrap().to_vec().unwrap()[699], (2..702).sum::<u32>());
        assert_same(&dev, &counters, &(2..702).collect::<Vec<_>>());

        let mut array = dev.upload(&[3_u32, 1, 2]).unwrap();
        let take = kernel!(|x: &mut u32| std::mem::replace(x, 0));
        let sorted = zip((&mut array,)).map(take).sort_by_key(&dev, kernel!(|x: u32| x)).unwrap();
        assert_eq!([sorted, array].map(|array| array.to_vec().unwrap()), [[1, 2, 3], [0; 3]]);
    }
}
