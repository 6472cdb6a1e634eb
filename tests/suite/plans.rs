//! Sources, steps and the terminals that store rows.

use zipwise::prelude::*;

use crate::common::devices;

#[test]
fn the_bill_of_the_readme() {
    for dev in devices() {
        let price = dev.upload(&[1.5_f32, 2.0, 4.0]).unwrap();
        let (quantities, exempt) = (vec![2_u16, 3, 1], vec![true, false, false]);
        let tax = 0.25;
        let bill =
            zip((&price, &quantities, &exempt)).map(kernel!(|p: f32, q: u16, exempt: bool| {
                let net = p * q as f32;
                if exempt { net } else { net * (1.0 + tax) }
            }));
        assert!(bill.cross_check(&dev).unwrap().passed());
        assert_eq!(bill.to_vec(&dev).unwrap(), [3.0, 7.5, 5.0]);
        assert_eq!(bill.collect(&dev).unwrap().to_vec().unwrap(), [3.0, 7.5, 5.0]);
        assert_eq!(bill.sum(&dev).unwrap(), 15.5);
    }
}

#[test]
fn a_tuple_makes_several_columns_for_the_next_step_and_for_outputs() {
    for dev in devices() {
        let split = indices(4).map(kernel!(|i: usize| (i as u8, i % 2 == 1, i as f64 / 2.0)));
        let expected = (vec![0, 1, 2, 3], vec![false, true, false, true], vec![0.0, 0.5, 1.0, 1.5]);
        assert_eq!(split.to_vec(&dev).unwrap(), expected);

        let (mut bytes, mut odd, mut halves) =
            ([9_u8; 4], vec![true; 4], dev.filled(6, -1.0).unwrap());
        split.write(&dev, (&mut bytes, &mut odd[..], halves.slice_mut(1..5))).unwrap();
        assert_eq!((bytes.to_vec(), odd), (expected.0, expected.1));
        assert_eq!(halves.to_vec().unwrap(), [-1.0, 0.0, 0.5, 1.0, 1.5, -1.0]);

        let joined =
            split.map(kernel!(|a: u8, odd: bool, half: f64| if odd { half } else { a as f64 }));
        assert_eq!(joined.to_vec(&dev).unwrap(), [0.0, 0.5, 2.0, 1.5]);
    }
}

#[test]
fn for_each_updates_host_and_device_inputs_in_place() {
    for dev in devices() {
        let (mut a, mut b) = (dev.upload(&[1_i32, 2, 3, 4]).unwrap(), vec![10_i64, 20, 30]);
        let swap = kernel!(|a: &mut i32, b: &mut i64, i: usize| {
            let old = *a;
            *a = *b as i32;
            *b += old as i64 + i as i64;
        });
        zip((a.slice_mut(1..), &mut b, indices(3))).for_each(&dev, swap).unwrap();
        assert_eq!((a.to_vec().unwrap(), b), (vec![1, 10, 20, 30], vec![12, 24, 36]));

        let large = zip((&mut a,)).filter(kernel!(|a: &mut i32| *a > 10));
        large.for_each(&dev, kernel!(|a: &mut i32| *a = -*a)).unwrap();
        assert_eq!(a.to_vec().unwrap(), [1, 10, -20, -30]);
    }
}

#[test]
fn plans_and_arrays_of_inputs_splice_into_a_zip() {
    for dev in devices() {
        let (x, y) = (dev.upload(&[1_u16, 2, 3, 4, 5, 6]).unwrap(), vec![10_u16; 6]);
        let scale = 3_u16;
        let scaled = zip((&x,)).map(kernel!(|x: u16| x * scale));
        let plan = zip((indices_2d(3, 2), [&y[..], &y[..]], scaled));
        let rows = plan.map(kernel!(|x: i32, y: i32, pair: [u16; 2], scaled: u16| {
            100 * y + x + (pair[0] + pair[1] + scaled) as i32 * 1000
        }));
        assert_eq!(rows.to_vec(&dev).unwrap(), [23000, 26001, 29002, 32100, 35101, 38102]);
    }
}

#[test]
fn indices_2d_count_row_by_row_for_any_width() {
    for dev in devices() {
        for (width, height) in [(1, 70), (7, 5), (64, 3), (1000, 2), (0, 4), (4, 0)] {
            let cells = (0..height as i32).flat_map(|y| (0..width as i32).map(move |x| (x, y)));
            assert_eq!(indices_2d(width, height).to_vec(&dev).unwrap(), cells.unzip());
        }
        let error = indices_2d(1 << 31, 1).count(&dev).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains("2147483648"), "{error}");
    }
}

fn apply<I: Inputs, K: Kernel<I::Row>, O: Outputs<K::Output>>(
    dev: &Device,
    inputs: I,
    out: O,
    kernel: K,
) {
    zip(inputs).map(kernel).write(dev, out).unwrap();
}

fn mapped<I: Inputs, K: Kernel<I::Row>>(dev: &Device, inputs: I, kernel: K) -> Vec<K::Output>
where
    K::Output: Element,
{
    zip(inputs).map(kernel).to_vec(dev).unwrap()
}

fn store<P: Plan, O: Outputs<P::Row>>(dev: &Device, plan: P, out: O) {
    plan.write(dev, out).unwrap();
}

fn total<T: Number, P: Plan<Row = HList![T]>>(dev: &Device, plan: P) -> T {
    plan.map(kernel!(|x: T| x + T::ONE)).sum(dev).unwrap()
}

fn scaled(factor: f32) -> impl Kernel<HList![f32], Output = f32> + Copy {
    kernel!(move |x: f32| x * factor)
}

#[test]
fn generic_functions_need_only_the_public_traits() {
    for dev in devices() {
        let (a, b) = (vec![1.0_f32, 2.0], dev.upload(&[3_u8, 4]).unwrap());
        let (mut sums, mut bigger) = (vec![0.0; 2], vec![false; 2]);
        apply(
            &dev,
            (&a, &b),
            (&mut sums, &mut bigger),
            kernel!(|a: f32, b: u8| (a + b as f32, a > 1.0)),
        );
        assert_eq!((&sums[..], &bigger[..]), (&[4.0, 6.0][..], &[false, true][..]));
        assert_eq!(mapped(&dev, hlist![&a], scaled(3.0)), [3.0, 6.0]);
        store(&dev, zip((&a,)).map(scaled(0.5)), &mut sums);
        assert_eq!(sums, [0.5, 1.0]);
        assert_eq!((total(&dev, zip((&a,))), total(&dev, zip((&b,)))), (5.0, 9));
    }
}
