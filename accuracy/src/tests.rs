//! A quick sample of what the program measures, on the CPU and the best Vulkan device.

use zipwise::__private::testing::{self, FloatMethod, Options};
use zipwise::prelude::*;

use crate::catalog::{Function, Listed};
use crate::measure::Samples;
use crate::truth::Truth;
use crate::{chosen, fast, require_long_double, sample};

const COUNT: u32 = 20_000;

fn options() -> Options {
    Options::from_env(true).unwrap()
}

fn gpu() -> Device {
    testing::open(&options()).unwrap()
}

fn named<T: Listed>(names: &str) -> Vec<Function<T>> {
    chosen(&names.split(' ').map(String::from).collect::<Vec<_>>()).unwrap()
}

#[test]
fn f32_functions_are_accurate_and_the_same_on_both_backends() {
    assert!(sample(&gpu(), COUNT, &f32::approximate()).unwrap());
}

#[test]
fn f64_functions_are_accurate_and_the_same_on_both_backends() {
    require_long_double().unwrap();
    assert!(sample(&gpu(), COUNT, &f64::approximate()).unwrap());
}

#[test]
fn exact_operations_give_the_bits_of_plain_rust() {
    let dev = gpu();
    assert!(sample(&dev, COUNT, &f32::exact()).unwrap());
    assert!(sample(&dev, COUNT, &f64::exact()).unwrap());
}

#[test]
fn the_emulations_for_any_device_are_exact() {
    let dev = testing::open_with_floats(&options(), FloatMethod::Integer).unwrap();
    assert!(sample(&dev, COUNT, &f32::exact()).unwrap());
    assert!(sample::<f64>(&dev, COUNT, &named("add sub mul div rem sqrt mul_add")).unwrap());
}

#[test]
fn the_lowerings_for_other_devices_are_exact_too() {
    for (method, names, for_f64) in [
        (FloatMethod::Verified, "div sqrt div_or_sqrt", true),
        (FloatMethod::Refined, "div recip sqrt div_or_sqrt exp exp2 ln", false),
    ] {
        let dev = testing::open_with_floats(&options(), method).unwrap();
        assert!(sample::<f32>(&dev, COUNT, &named(names)).unwrap(), "{method:?}");
        assert!(!for_f64 || sample::<f64>(&dev, COUNT, &named(names)).unwrap(), "{method:?}");
    }
}

#[test]
fn a_row_whose_guess_was_wrong_is_computed_again() {
    let dev = testing::open_with_floats(&options(), FloatMethod::Refined).unwrap();
    let arguments =
        [0.0, -0.0, 2.0, -2.0, 1e-30, 1e30, 88.0, -95.0, 1e-40, f32::INFINITY, f32::NAN];
    let rows: Vec<_> = arguments.into_iter().flat_map(|x| [[x, 3.0], [0.5, x]]).collect();
    let report = dev.cross_check(|dev| {
        let mut updated = rows.clone();
        zip((&mut updated,)).for_each(
            dev,
            kernel!(|row: &mut [f32; 2]| {
                let [x, y] = *row;
                *row = [if x > 1.0 { y.exp() } else { y.ln() }, x / y];
            }),
        )?;
        let kept = zip((&rows,))
            .filter(kernel!(|row: [f32; 2]| row[0].exp() / row[1] < 1.0))
            .map(kernel!(|row: [f32; 2]| row[1].sqrt()));
        Ok((updated, kept.to_vec(dev)?))
    });
    let report = report.unwrap();
    assert!(report.passed(), "{report}");
}

#[test]
fn a_wrong_guess_in_a_loop_reads_nothing_out_of_bounds() {
    let dev = testing::open_with_floats(&options(), FloatMethod::Verified).unwrap();
    let (table, rounds) = (vec![5_u32, 6], vec![8_u32, 16]);
    let sums = zip((&rounds,)).map(kernel!(|rounds: u32| {
        let place = |at: u32| usize::from((1.0 / at as f32).is_nan()) * 400_000_000;
        (0..rounds).fold(0_u32, |sum, at| sum.wrapping_add(table[place(at)]))
    }));
    assert_eq!(sums.to_vec(&dev).unwrap(), [40, 80]);
}

#[test]
fn quotients_in_a_group_of_rounds_are_exact() {
    let dev = testing::open_with_floats(&options(), FloatMethod::Native).unwrap();
    let mut random = zipwise::random::Philox::new(1, 0);
    let [above, below] =
        [(); 2].map(|()| Vec::from_iter((0..2048).map(|_| f32::from_bits(random.next_u32()))));
    let hashes = zip((&above,)).map(kernel!(|x: f32| {
        below.iter().fold(0_u32, |hash, y| hash.rotate_left(5) ^ (x / y).max(f32::MIN).to_bits())
    }));
    let report = hashes.cross_check(&dev).unwrap();
    assert!(report.passed(), "{report}");
}

#[test]
fn fast_math_stays_close() {
    for fast::Loss { name, error, .. } in fast::losses(&gpu(), COUNT).unwrap() {
        // Vulkan allows its sine an error of 2^-11.
        assert!(error < 1e-3, "{name} is off by {error}");
    }
}

#[test]
fn a_wrong_function_fails() {
    let [exp, exp2] = named::<f32>("exp exp2").try_into().ok().unwrap();
    let wrong = Function { run: exp2.run, ..exp };
    let samples = Samples::new(&Device::cpu(), 0).unwrap();
    assert!(!samples.measure(&wrong).unwrap().verdict(&wrong).passed);
}

#[test]
fn errors_are_counted_in_the_true_values_last_place() {
    let below_two = Truth::for_f32(2.0 - f64::from(f32::EPSILON) / 4.0);
    assert_eq!(below_two.error(2f32), 0.25);
    assert_eq!(below_two.error(2f32.next_up()), 2.25);
    assert_eq!(below_two.error(2f32.next_down()), 0.75);
    for (truth, result) in [(0.0, -0.0), (1.0, f32::NAN), (f64::NAN, 1.0), (1e39, f32::MAX)] {
        assert_eq!(Truth::for_f32(truth).error(result), f64::INFINITY);
    }
}
