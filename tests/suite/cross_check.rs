//! Cross-checks pass when results are equal, and fail with the details when they are not.

use zipwise::prelude::*;

use crate::common::{cpu, devices, gpu};

#[derive(Clone, Copy, Element)]
struct Padded {
    flag: bool,
    weight: f64,
}

/// The report on a program that gives `ours` on the device and `reference` on the CPU.
fn compare<T: zipwise::Checked + Clone>(ours: T, reference: T) -> Report {
    let side = |dev: &Device| Ok(if dev.name() == "CPU" { &reference } else { &ours }.clone());
    gpu().cross_check(side).unwrap()
}

#[test]
fn equal_results_pass_on_every_device() {
    for dev in devices() {
        let (x, table) =
            (dev.upload(&[0.1_f64, -2.0, f64::NAN]).unwrap(), dev.upload(&[true, false]).unwrap());
        let plan = zip((&x, indices(3)))
            .map(kernel!(|x: f64, i: usize| (Padded { flag: table[i % 2], weight: x / 3.0 }, i)));
        let report = plan.cross_check(&dev).unwrap();
        assert!(report.passed() && report.within(0));
        assert_eq!(
            report.to_string(),
            format!("cross-check passed: {dev} and the CPU reference agree on 3 rows")
        );

        let report = dev.cross_check(|dev| {
            let mut doubled = zip((&x,)).collect(dev)?;
            zip((&mut doubled,)).for_each(dev, kernel!(|x: &mut f64| *x *= 2.0))?;
            Ok((zip((&doubled,)).max(dev)?, plan.to_vec(dev)?, doubled))
        });
        assert!(report.unwrap().passed());
    }
}

#[test]
fn floats_are_measured_in_ulps() {
    let near = compare(vec![1.0_f32, f32::from_bits(2.0_f32.to_bits() + 3)], vec![1.0, 2.0]);
    assert!(!near.passed() && near.within(3) && !near.within(2));
    let text = near.to_string();
    for part in ["FAILED", "1 of 2 rows", "3 ULP", "result[1]: device 2.0000007, reference 2.0"] {
        assert!(text.contains(part), "{text}");
    }
    let least = f64::from_bits(1);
    assert!(compare(-least, least).within(2) && !compare(-least, least).within(1));
    assert!(!compare(-0.0_f32, 0.0).passed() && compare(-0.0_f32, 0.0).within(1));
    assert!(compare(f16::ONE, f16::from_bits(0x3c01)).within(1));
    assert!(compare((f32::NAN, bf16::NAN), (-f32::NAN, -bf16::NAN)).passed());
    assert!(!compare(f32::NAN, f32::INFINITY).within(u64::MAX));
}

#[test]
fn any_other_difference_is_within_no_distance() {
    let reports = [
        (compare((1.0_f32, 5_u8), (1.0, 6)), "result.1[0]: device 5, reference 6"),
        (compare(vec![1_u8, 2], vec![1]), "result[1]: device 2, reference no such row"),
        (compare(None, Some(1_u8)), "result: the device gave None, the reference Some"),
        (
            compare(Some(None), None::<Option<u8>>),
            "result: the device gave Some, the reference None",
        ),
        (
            compare(Padded { flag: true, weight: 1.0 }, Padded { flag: false, weight: 1.0 }),
            "device Padded { flag: true, weight: 1.0 }",
        ),
        (compare(vec![1_i64; 20], vec![-2; 20]), "and 12 more"),
    ];
    for (report, line) in reports {
        assert!(!report.passed() && !report.within(u64::MAX));
        assert!(report.to_string().contains(line), "{report}");
    }
}

/// A kernel whose native copy adds 1 to 7, and whose twin does not: a fault of the library.
fn inconsistent() -> impl Kernel<HList![u32, bool], Output = u32> + Copy {
    use zipwise::__private::{Request, kernel, reply};
    let twin = kernel!(|x: u32, _: bool| x);
    kernel((), move |(), request| match request {
        Request::Row((x, _)) => Ok(x + u32::from(x == 7)),
        // SAFETY: the closure owns `twin`.
        show => unsafe { reply(&twin, show) },
    })
}

#[test]
fn a_failing_plan_shows_the_inputs_and_both_outputs() {
    let (x, flags) = (gpu().upload(&[1_u32, 7, 2, 7]).unwrap(), [true, false, true, true]);
    let report = zip((&x, &flags)).map(inconsistent()).cross_check(&gpu()).unwrap();
    let text = report.to_string();
    assert!(
        !report.passed() && text.contains("differ in 2 of 4 rows\nworst distance: 1,"),
        "{text}"
    );
    assert!(
        text.contains(
            "\n  row 1: inputs (7, false), device 7, reference 8\n  row 3: inputs (7, true),"
        ),
        "{text}"
    );
}

#[test]
fn a_fault_is_the_error_only_if_both_sides_have_it() {
    let plan = zip((&[1_u32, 7], &[true; 2])).map(inconsistent());
    let error = plan.map(kernel!(|x: u32| 1 / (x - 1))).cross_check(&gpu()).unwrap_err();
    assert_eq!((error.kind(), error.row()), (ErrorKind::DivideByZero, Some(0)));
    let report = plan.map(kernel!(|x: u32| 1 / (x ^ 7))).cross_check(&gpu()).unwrap();
    assert!(
        !report.passed() && report.to_string().contains("but the reference succeeded"),
        "{report}"
    );
}

#[test]
fn the_reference_never_writes_a_device_array() {
    let mut outside = gpu().filled(2, 0_usize).unwrap();
    let error =
        gpu().cross_check(|dev| indices(2).write(dev, &mut outside).map(|()| 0)).unwrap_err();
    assert!(
        error.kind() == ErrorKind::WrongDevice && error.to_string().contains("runs twice"),
        "{error}"
    );
    // Outside a cross-check, the CPU does not read one either.
    assert_eq!(zip((&outside,)).sum(&cpu()).unwrap_err().kind(), ErrorKind::WrongDevice);
}

#[test]
fn explain_shows_the_program_and_runs_nothing() {
    for dev in devices() {
        let text = indices(3).map(kernel!(|i: usize| 1 / i)).explain(&dev).unwrap();
        assert!(text.starts_with(&format!("3 rows on {dev}")), "{text}");
        assert!(text.contains("tiling: ") && text.contains("divide by zero"), "{text}");
    }
}
