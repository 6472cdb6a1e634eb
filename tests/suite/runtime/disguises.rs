//! A device that seems to be another vendor's is exact, or is passed over with the reason.

use zipwise::__private::testing::{Failure, Limits, Options, open};
use zipwise::ErrorKind;
use zipwise::prelude::*;

use crate::common::child::passes_with;
use crate::common::{devices, fresh_gpu, options};

/// MoltenVK: its shaders can ask for no rounding mode, and for no subnormals.
pub(super) fn molten(limits: &mut Limits) {
    (limits.metal, limits.f64) = (true, false);
    limits.floats.rounding.widths = [false; 3];
    limits.floats.subnormals.widths = [false; 3];
}

fn disguised(disguise: fn(&mut Limits)) -> Options {
    Options { disguise: Some(disguise), ..options() }
}

#[test]
fn subnormals_are_exact() {
    let x = vec![1e-45_f32, -3e-39, 1.5e-38, -0.0];
    let plan = zip((&x,)).map(kernel!(|x: f32| {
        let wide = x as f64 * 1e-270;
        let half = bf16::from_f32(x) * bf16::from_f32(0.5);
        let single = [x * 0.5, x - 1.4e-38, x / 3.0, x.mul_add(2.0, x), x.abs().sqrt(), x.floor()];
        (x > 0.0, single, [wide, wide + wide, wide / 3.0], half.to_bits(), (x as f64) as f32)
    }));
    let expected = x.iter().map(|&x| {
        let wide = x as f64 * 1e-270;
        let half = bf16::from_f32(x) * bf16::from_f32(0.5);
        let single = [x * 0.5, x - 1.4e-38, x / 3.0, x.mul_add(2.0, x), x.abs().sqrt(), x.floor()];
        (x > 0.0, single, [wide, wide + wide, wide / 3.0], half.to_bits(), x)
    });
    let expected: (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) = expected.collect();
    let round_trip = kernel!(|x: f32| x.exp().ln());
    for dev in devices() {
        assert_eq!(format!("{:?}", plan.to_vec(&dev).unwrap()), format!("{expected:?}"), "{dev}");
        assert_eq!(zip((&[-88.0_f32][..],)).map(round_trip).to_vec(&dev).unwrap(), [-88.0]);
        assert_eq!(zip((&x,)).sum(&dev).unwrap(), (x[0] + x[1]) + (x[2] + x[3]), "{dev}");
        assert_eq!(zip((&x,)).min(&dev).unwrap(), Some(-3e-39), "{dev}");
    }
}

#[test]
fn a_device_without_optional_modes_is_exact() {
    let x = vec![-0.0_f32, 1e-40, 0.1, f32::INFINITY, -3.0];
    let plan = zip((&x,)).map(kernel!(|x: f32| [x * 3.0, x * 0.0, x - x, x / 7.0]));
    let expected = Vec::from_iter(x.iter().map(|x| [x * 3.0, x * 0.0, x + -x, x / 7.0]));
    let found = plan.to_vec(&fresh_gpu(disguised(molten))).unwrap();
    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
}

#[test]
fn a_device_that_may_lose_special_values_is_passed_over() {
    let error = open(&disguised(|limits| limits.floats.specials.widths = [false; 3])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoDevice);
    assert!(error.to_string().contains("may lose NaN, infinity and -0"), "{error}");

    let dev = fresh_gpu(disguised(|limits| limits.floats.specials.widths[2] = false));
    assert_eq!(indices(2).map(kernel!(|i: usize| i as f32)).to_vec(&dev).unwrap(), [0.0, 1.0]);
    let error = indices(2).map(kernel!(|i: usize| i as f64)).to_vec(&dev).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("f64"), "{error}");
}

#[test]
fn a_device_that_builds_no_pipeline_is_passed_over() {
    // A process tries each kind of device out only once.
    passes_with(&[], || {
        let failing = Some(("vkCreateComputePipelines", Failure::Other("no compiler".to_owned())));
        let error = open(&Options { failing, ..options() }).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoDevice);
        assert!(error.to_string().contains("no compiler"), "{error}");
    });
}

#[test]
fn there_may_be_more_large_arrays_than_allocations() {
    let dev = fresh_gpu(disguised(|limits| limits.max_allocations = 12));
    dev.set_memory_budget(Some(400 << 20)).unwrap();
    let sizes = (0..30).map(|at| (1 << 20) + 20_000 * (at % 10 + 1));
    let arrays: Vec<_> = sizes.map(|len| dev.filled(len, len as u32).unwrap()).collect();
    for array in &arrays {
        assert_eq!(array.slice(array.len() - 1..).to_vec().unwrap(), [array.len() as u32]);
    }
}
