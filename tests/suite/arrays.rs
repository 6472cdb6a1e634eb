//! Arrays and their views.

use std::panic::catch_unwind;

use zipwise::prelude::*;

use crate::common::{cpu, devices};

#[test]
fn views_copy_at_any_offset() {
    for dev in devices() {
        let mut array = dev.filled(9, 7_u8).unwrap();
        array.slice_mut(1..).slice_mut(2..=4).copy_from(&[1, 2, 3]).unwrap();
        assert_eq!(array.to_vec().unwrap(), [7, 7, 7, 1, 2, 3, 7, 7, 7]);
        let (view, mut out) = (array.slice(2..).slice(..3), [0; 3]);
        view.copy_to(&mut out).unwrap();
        assert_eq!((out, view.len(), array.slice(9..).is_empty()), ([7, 1, 2], 3, true));

        let errors =
            [view.copy_to(&mut [0; 2]).unwrap_err(), array.copy_from(&[0; 2]).unwrap_err()];
        assert_eq!(errors[0].to_string(), "the array has 3 elements, but the slice has 2");
        assert_eq!(errors[1].kind(), ErrorKind::LengthMismatch);
        assert_eq!(array.slice(..2).to_vec().unwrap(), [7, 7]);
    }
}

#[test]
fn a_bad_range_panics_as_in_std() {
    let array = cpu().upload(&[1_u8, 2, 3]).unwrap();
    for (start, end) in [(0, 4), (3, 2), (4, 4)] {
        assert!(catch_unwind(|| array.slice(start..end)).is_err());
    }
}

#[test]
fn large_elements_fill_an_array() {
    let value: [u16; 150] = std::array::from_fn(|at| at as u16);
    for dev in devices() {
        assert_eq!(dev.filled(3, value).unwrap().to_vec().unwrap(), [value; 3]);
    }
}

#[test]
fn the_public_types_have_their_auto_traits() {
    fn shared<T: Send + Sync + 'static>() {}
    fn reusable<T: Copy + Send + Sync>(_: T) {}
    shared::<(Array<f32>, Device, Error, Report)>();
    let (array, table) = (cpu().filled(1, 0_usize).unwrap(), vec![1_u8]);
    reusable(
        zip((&array, array.slice(..))).map(kernel!(|a: usize, b: usize| table[a + b])).fast_math(),
    );
}
