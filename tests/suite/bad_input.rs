//! Operands that do not fit are errors that name the cause, and nothing is written.

use zipwise::prelude::*;

use crate::common::{cpu, devices, gpu, tight_gpu};

#[test]
fn unequal_lengths_name_the_operand_and_both_lengths() {
    for dev in devices() {
        let (mut five, four, mut out) =
            (vec![1_u8; 5], dev.filled(4, 1_u8).unwrap(), vec![7_u8; 5]);
        let add = kernel!(|a: &mut u8, i: usize, b: u8| *a += b + i as u8);
        let error = zip((&mut five, indices(5), &four)).for_each(&dev, add).unwrap_err();
        assert_eq!((error.kind(), error.row()), (ErrorKind::LengthMismatch, None));
        assert_eq!(error.to_string(), "input 2 has length 4, but input 0 has length 5");

        let error = zip((&five, &five)).write(&dev, (&mut out, &mut [0; 6])).unwrap_err();
        assert_eq!(error.to_string(), "output 1 has length 6, but the plan has 5 rows");
        assert_eq!((five, out), (vec![1; 5], vec![7; 5]));
    }
}

#[test]
fn an_array_of_another_device_is_an_error_that_names_both() {
    for (home, other) in [(gpu(), cpu()), (cpu(), gpu()), (gpu(), tight_gpu())] {
        let mut array = home.upload(&[1_u32, 2]).unwrap();
        let errors = [
            ("input 1", zip((indices(2), &array)).count(&other).unwrap_err()),
            ("a capture", indices(2).map(kernel!(|i: usize| array[i])).sum(&other).unwrap_err()),
            (
                "a capture",
                zip((&[1_u32],))
                    .reduce(&other, 0, kernel!(|a: u32, b: u32| a + b + array[0]))
                    .unwrap_err(),
            ),
            ("output 0", zip((&[5_u32, 6],)).write(&other, &mut array).unwrap_err()),
        ];
        for (operand, error) in errors {
            assert_eq!(error.kind(), ErrorKind::WrongDevice);
            let expected = format!("{operand} is an array on {home}, but the call runs on {other}");
            assert!(error.to_string().starts_with(&expected), "{error}");
        }
        assert_eq!(array.to_vec().unwrap(), [1, 2]);
    }
}

#[test]
fn impossible_sizes_are_errors_before_anything_is_allocated() {
    for dev in devices() {
        for len in [usize::MAX, usize::MAX / 8 + 1, 1 << 55] {
            let errors =
                [dev.filled(len, 0_u64).unwrap_err(), indices(len).to_vec(&dev).unwrap_err()];
            for error in errors {
                assert_eq!(error.kind(), ErrorKind::OutOfMemory);
                assert!(error.to_string().contains(&(len as u128 * 8).to_string()), "{error}");
            }
        }
    }
}
