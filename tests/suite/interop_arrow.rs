//! Arrow's arrays as inputs.

use zipwise::arrow_array::{
    Array as _, BooleanArray, Date32Array, Decimal128Array, Float64Array, Int16Array,
};
use zipwise::nullable;
use zipwise::prelude::*;

use crate::common::devices;

#[test]
fn sliced_primitive_and_boolean_arrays_are_columns() {
    let (numbers, days) = (
        Float64Array::from_iter_values((0..40).map(f64::from)),
        Date32Array::from_iter_values(100..140),
    );
    let flags: BooleanArray = (0..40).map(|i| Some(i % 3 == 0)).collect();
    for dev in devices() {
        for (start, len) in [(0, 40), (3, 30), (8, 8), (39, 1), (17, 0)] {
            let columns =
                (&numbers.slice(start, len), &flags.slice(start, len), &days.slice(start, len));
            let plan = zip(columns).map(kernel!(|x: f64, flag: bool, day: i32| if flag {
                x
            } else {
                day as f64
            }));
            let expected =
                (start..start + len).map(|i| if i % 3 == 0 { i } else { 100 + i } as f64);
            assert_eq!(plan.to_vec(&dev).unwrap(), expected.collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_null_is_an_error_with_its_row() {
    let numbers = Int16Array::from(vec![Some(1), Some(2), None, Some(4), Some(5)]);
    let flags = BooleanArray::from(vec![Some(true), None, Some(false), None, Some(true)]);
    for dev in devices() {
        let mut out = vec![9_i16; 5];
        let error = zip((&numbers,)).write(&dev, &mut out).unwrap_err();
        assert_eq!(
            (error.kind(), error.row(), out),
            (ErrorKind::InvalidArgument, Some(2), vec![9; 5])
        );
        assert!(error.to_string().starts_with("input 0 is null in row 2"), "{error}");
        let error = zip((indices(3), &flags.slice(2, 3))).count(&dev).unwrap_err();
        assert!(error.to_string().starts_with("input 1 is null in row 1"), "{error}");
        assert_eq!(zip((&numbers.slice(3, 2),)).sum(&dev).unwrap(), 9);
    }
}

#[test]
fn values_zipped_with_their_validity_skip_nulls() {
    let numbers =
        Int16Array::new(vec![1, 2, 999, 4].into(), Some(vec![true, true, false, true].into()));
    let numbers = numbers.slice(1, 3);
    let valid = zip((numbers.values(), numbers.nulls().unwrap()))
        .filter(kernel!(|_: i16, valid: bool| valid));
    for dev in devices() {
        assert_eq!(valid.map(kernel!(|x: i16, _: bool| x)).sum(&dev).unwrap(), 6);
    }
}

#[test]
fn nulls_go_in_and_out_as_options() {
    let numbers = Int16Array::from_iter((0..70).map(|i| (i % 3 > 0).then_some(i)));
    let flags = BooleanArray::from_iter((0..70).map(|i| (i % 5 > 0).then_some(i % 2 == 0)));
    let halve = kernel!(|x: Option<i16>, flag: Option<bool>| (
        x.filter(|_| flag != Some(false)).map(|x| f64::from(x) / 2.0),
        x.is_some()
    ));
    for dev in devices() {
        for (start, len) in [(0, 70), (11, 50), (1, 2), (9, 0)] {
            let (numbers, flags) = (numbers.slice(start, len), flags.slice(start, len));
            let plan = zip((nullable(&numbers), nullable(&flags))).map(halve);
            let (halves, known) = plan.to_arrow(&dev).unwrap();
            let kept =
                numbers.iter().zip(&flags).map(|(x, flag)| x.filter(|_| flag != Some(false)));
            assert_eq!(halves, kept.map(|x| x.map(|x| f64::from(x) / 2.0)).collect());
            assert_eq!(known, BooleanArray::from_iter(numbers.iter().map(|x| Some(x.is_some()))));
            assert_eq!(nullable(&flags).to_arrow(&dev).unwrap(), flags);
        }
        let without_a_buffer = Int16Array::from(vec![4, 5]);
        assert_eq!(nullable(&without_a_buffer).to_vec(&dev).unwrap(), [Some(4), Some(5)]);
    }
}

#[test]
fn decimals_are_columns_of_i128() {
    let big = 10_i128.pow(30);
    let prices = Decimal128Array::from(vec![Some(7), Some(big), None, Some(-big)]).slice(1, 3);
    for dev in devices() {
        let tripled = nullable(&prices).map(kernel!(|price: Option<i128>| price.map(|it| it * 3)));
        let found = tripled.to_arrow(&dev).unwrap();
        assert_eq!(Vec::from_iter(&found), [Some(3 * big), None, Some(-3 * big)]);
        assert_eq!(zip((&prices.slice(0, 1),)).sum(&dev).unwrap(), big);
    }
}
