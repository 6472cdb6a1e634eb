//! What joins one step of a program to the next.

use zipwise::prelude::*;

use super::faults::outcome;
use crate::common::devices;

#[test]
fn what_collect_gave_can_be_zipped_and_written() {
    for dev in devices() {
        let mut both =
            indices(3).map(kernel!(|at: usize| (at as u8, at as f32))).collect(&dev).unwrap();
        zip(&mut both).for_each(&dev, kernel!(|a: &mut u8, b: &mut f32| *b += *a as f32)).unwrap();
        let sums =
            zip((&both, &[10_u8; 3])).map(kernel!(|a: u8, b: f32, c: u8| (a + c) as f32 + b));
        assert_eq!(sums.to_vec(&dev).unwrap(), [10.0, 13.0, 16.0]);
        assert_eq!(zip(both).to_vec(&dev).unwrap(), (vec![0, 1, 2], vec![0.0, 2.0, 4.0]));
    }
}

#[test]
fn a_function_may_return_a_plan_that_is_zipped_and_mapped_further() {
    fn scaled(x: &Array<f32>, by: f32) -> impl Plan<Row = HList![f32]> {
        zip((x,)).map(kernel!(move |x: f32| x * by))
    }

    for dev in devices() {
        let x = dev.upload(&[1.0, 2.0]).unwrap();
        let plan = zip((scaled(&x, 2.0), scaled(&x, 10.0).map(kernel!(|x: f32| x + 1.0))));
        assert_eq!(plan.map(kernel!(|a: f32, b: f32| a + b)).to_vec(&dev).unwrap(), [13.0, 25.0]);
    }
}

#[test]
fn sums_take_several_columns_and_arrays() {
    let (points, weights) =
        (vec![[1_i16, -2], [30_000, 5], [-29_000, 1]], vec![0.5_f32, 0.25, 2.0]);
    for dev in devices() {
        assert_eq!(zip((&points, &weights)).sum(&dev), Ok(([1001, 4], 2.75)));
        assert_eq!(zip((&points[..0], &weights[..0])).sum(&dev), Ok(([0, 0], 0.0)));
    }
    let overflow = outcome(|dev| zip((&[[30_000_i16, 0]; 2],)).sum(dev)).unwrap();
    assert_eq!(
        overflow.to_string(),
        "attempt to add with overflow: the sums do not fit in `[i16; 2]`"
    );
}

#[test]
fn an_array_is_copied_and_split_on_its_device() {
    for dev in devices() {
        let mut array = indices(70_001).map(kernel!(|at: usize| at as u32)).collect(&dev).unwrap();
        let (copy, part) = (array.clone(), array.slice(69_999..).to_array().unwrap());
        let (front, mut back) = array.split_at_mut(35_000);
        zip((&front,)).map(kernel!(|x: u32| x + 7)).write(&dev, back.slice_mut(1..)).unwrap();
        back.slice_mut(..1).copy_from(&[1]).unwrap();
        assert!(array.to_vec().unwrap().into_iter().eq((0..35_000).chain([1]).chain(7..35_007)));
        assert!(copy.to_vec().unwrap().into_iter().eq(0..70_001));
        assert_eq!(part.to_vec().unwrap(), [69_999, 70_000]);
    }
}
