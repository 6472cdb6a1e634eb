//! Faults get from any thread of any dispatch to the host, and drivers' caps are never silent.

use zipwise::ErrorKind;
use zipwise::prelude::*;

use crate::common::{cpu, devices};

#[test]
fn the_lowest_row_wins_when_all_later_ones_fault() {
    let (rows, table) = (100_000, vec![1_u8; 3]);
    for first in [0, 1, 15, 16, 126, 127, 128, 4095, 45_056, 99_998, 99_999] {
        // Later rows have lower bytes in their index, which must not leak into the message.
        let plan =
            indices(rows).map(kernel!(|row: usize| table[if row < first { 0 } else { !row }]));
        let expected = plan.to_vec(&cpu()).unwrap_err();
        assert_eq!(expected.row(), Some(first));
        assert!(
            expected.to_string().contains(&format!("the len is 3 but the index is {}", !first))
        );
        for dev in devices() {
            let mut output = dev.filled(rows + 1, 0_u8).unwrap();
            assert_eq!(plan.to_vec(&dev).unwrap_err(), expected, "{}", dev.name());
            assert_eq!(
                plan.write(&dev, output.slice_mut(1..)).unwrap_err(),
                expected,
                "{}",
                dev.name()
            );
            assert_eq!(plan.max(&dev).unwrap_err(), expected, "{}", dev.name());
        }
    }
}

#[test]
fn the_lowest_row_wins_when_a_lower_thread_has_a_later_one() {
    let rows = 9000;
    for dev in devices() {
        // Workgroups of 128 and 256 threads take turns at runs of four rows.
        for [first, second] in [[511, 512], [1023, 1024], [600, 2048], [4100, 8192], [8703, 8704]] {
            let mut divisors = vec![1_u32; rows];
            (divisors[first], divisors[second]) = (0, 0);
            let error = zip((&divisors,)).map(kernel!(|x: u32| 1 / x)).max(&dev).unwrap_err();
            assert_eq!(error.row(), Some(first), "{}", dev.name());
        }
    }
}

#[test]
fn a_row_that_faults_leaves_its_loops_and_reads_nothing_wild() {
    for dev in devices() {
        let (empty, huge) = (dev.filled(0, 0_u64).unwrap(), usize::MAX / 16);
        let plan = indices(1000).map(kernel!(|row: usize| {
            let mut sum = 0_u64;
            while row == 700 {
                sum = sum.wrapping_add(empty[huge]);
            }
            sum
        }));
        let error = plan.to_vec(&dev).unwrap_err();
        assert_eq!((error.kind(), error.row()), (ErrorKind::IndexOutOfBounds, Some(700)));
    }
}

#[kernel_fn]
fn churn(seed: u32, steps: u32) -> u32 {
    let mut state = seed;
    for step in 0..steps {
        state = state.rotate_left(3) ^ step;
    }
    state
}

#[test]
fn a_long_loop_is_finished_or_is_an_error() {
    for dev in devices() {
        for steps in [60_000, 65_534, 65_536, 150_000] {
            let plan = indices(300)
                .map(kernel!(|row: usize| churn(1, if row == 299 { steps } else { 0 })));
            let results =
                [plan.to_vec(&dev).map(|all| all[299]), plan.sum(&dev).map(|sum| sum - 299)];
            for result in results {
                match result {
                    Ok(state) => assert_eq!(state, churn(1, steps), "{steps} on {}", dev.name()),
                    Err(error) => {
                        assert!(steps > 60_000 && dev.name().contains("llvmpipe"), "{error}");
                        assert!(
                            error.kind() == ErrorKind::LoopLimit
                                && error.to_string().contains("loop")
                        );
                    }
                }
            }
        }
    }
}

/// An `if` whose `else` holds the next, one for each number. Each divides by `x - 95`.
macro_rules! ladder {
    ($($step:literal)*) => {
        kernel!(|x: i32| $(if x == $step { 1000 * $step / (x - 95) } else)* { -1 })
    };
}

#[test]
fn conditionals_nest_deeper_than_drivers_allow() {
    let ladder = ladder!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25
        26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50
        51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75
        76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99 100
    );
    let inputs: Vec<i32> = (1..120).filter(|&x| x != 95).collect();
    let expected: Vec<_> =
        inputs.iter().map(|&x| if x <= 100 { 1000 * x / (x - 95) } else { -1 }).collect();
    for dev in devices() {
        assert_eq!(zip((&inputs,)).map(ladder).to_vec(&dev).unwrap(), expected, "{}", dev.name());
        let error = zip((&vec![200, 96, 95],)).map(ladder).to_vec(&dev).unwrap_err();
        assert_eq!((error.kind(), error.row()), (ErrorKind::DivideByZero, Some(2)));
    }
}
