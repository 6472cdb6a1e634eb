//! The CPU backend's own parts. valgrind runs the `cpu_memory` tests, which never load Vulkan.

use std::sync::{Arc, Mutex};

use zipwise::prelude::*;

use crate::common::{cpu, cpu_in_lanes};

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C, align(32))]
struct Aligned {
    small: u8,
    large: u64,
}

const LENGTHS: [usize; 8] = [0, 1, 2, 63, 64, 65, 1000, 4099];

#[test]
fn cpu_memory_of_maps() {
    for len in LENGTHS {
        let plan = indices(len)
            .map(kernel!(|i: usize| (Aligned { small: i as u8, large: i as u64 }, i % 2 == 0)));
        let (padded, even) = plan.to_vec(&cpu()).unwrap();
        assert!(
            padded
                .iter()
                .copied()
                .eq((0..len).map(|i| Aligned { small: i as u8, large: i as u64 }))
        );
        assert!(padded.as_ptr().is_aligned() && plan.cross_check(&cpu()).unwrap().passed());

        let (mut array, _) = plan.collect(&cpu()).unwrap();
        let step = Aligned { small: 1, large: 2 };
        let bump = kernel!(
            |item: &mut Aligned, both: [bool; 2]| item.large += both[1] as u64 * step.large
        );
        zip((&mut array, [&even, &even])).for_each(&cpu(), bump).unwrap();
        let larges = indices(len).map(kernel!(|i: usize| array[i].large)).to_vec(&cpu()).unwrap();
        assert!(larges.into_iter().eq((0..len as u64).map(|i| i + 2 * (1 - i % 2))));
    }
}

#[test]
fn cpu_memory_of_reductions() {
    for len in LENGTHS {
        let odd = indices(len).filter(kernel!(|i: usize| i % 2 == 1));
        let items = odd.map(kernel!(|i: usize| Aligned { small: i as u8, large: 1 }));
        let join =
            kernel!(|a: Aligned, b: Aligned| Aligned { small: a.small, large: a.large + b.large });
        let all = items.reduce(&cpu(), Aligned { small: 1, large: 0 }, join).unwrap();
        assert_eq!(all, Aligned { small: 1, large: len as u64 / 2 });
        assert_eq!(odd.sum(&cpu()).unwrap(), (len / 2).pow(2));
        assert_eq!(indices(len).max(&cpu()).unwrap(), len.checked_sub(1));
    }
}

#[test]
fn cpu_memory_after_a_fault() {
    let plan = indices(4099).map(kernel!(|i: usize| (1 / (i ^ 3000)) as f32));
    assert_eq!(plan.to_vec(&cpu()).unwrap_err().row(), Some(3000));
    assert_eq!(plan.collect(&cpu()).unwrap_err().row(), Some(3000));
    assert_eq!(plan.sum(&cpu()).unwrap_err().row(), Some(3000));
}

#[test]
fn cpu_memory_of_threads_that_report_progress() {
    let told = Arc::new(Mutex::new(Vec::new()));
    let log = told.clone();
    let dev = cpu().with_progress(move |done, total| log.lock().unwrap().push((done, total)));
    assert!(indices(5000).to_vec(&dev).unwrap().into_iter().eq(0..5000));
    let told = told.lock().unwrap();
    assert!(told.is_sorted_by(|a, b| a.0 < b.0) && told.last() == Some(&(5000, 5000)), "{told:?}");
}

#[test]
fn the_lowest_fault_wins_on_any_number_of_threads() {
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let plan = indices(300_000).map(kernel!(|i: usize| 1 / ((i + 1) % 70_001)));
        let errors = pool.install(|| {
            [plan.to_vec(&cpu()).err(), plan.sum(&cpu()).err(), plan.min(&cpu()).err()]
        });
        assert_eq!(errors.map(|error| error.unwrap().row()), [Some(70_000); 3]);
    }
}

#[test]
fn an_early_fault_ends_a_call_that_would_never_finish() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let (all, dev) = (indices(1 << 60), cpu());
    let plan = all.map(kernel!(|i: usize| 1 / (i ^ 70_000)));
    let joined = kernel!(|a: usize, b: usize| if b == 70_001 { a / (b - 70_001) } else { a });
    let errors = pool.install(|| {
        [
            plan.for_each(&dev, kernel!(|_x: usize| {})).err(),
            plan.sum(&dev).err(),
            plan.count(&dev).err(),
            plan.max(&dev).err(),
            all.reduce(&dev, 0, joined).err(),
        ]
    });
    let rows = errors.map(|error| error.unwrap().row().unwrap());
    assert_eq!(rows, [70_000, 70_000, 70_000, 70_000, 70_001]);
}

#[test]
fn a_filtered_sum_that_is_long_enough_to_prefetch_is_exact() {
    let numbers: Vec<u32> = (0..(1 << 20) + 301).map(|at| at % 1000).collect();
    let large = zip((&numbers,)).filter(kernel!(|x: u32| x > 990));
    assert_eq!(large.sum(&cpu()).unwrap(), numbers.iter().filter(|&&x| x > 990).sum::<u32>());
}

#[test]
fn cpu_memory_of_enums_with_unused_bytes() {
    let sparse = kernel!(|at: usize| (at % 3 > 0).then_some([Some(at as u8), None]));
    let expected =
        Vec::from_iter((0..200).map(|at| (at % 3 > 0).then_some([Some(at as u8), None])));
    for dev in [cpu(), cpu_in_lanes()] {
        let options = indices(200).map(sparse).to_vec(&dev).unwrap();
        let same = kernel!(|it: Option<[Option<u8>; 2]>| it);
        assert_eq!(zip((&options,)).map(same).to_vec(&dev).unwrap(), expected);
        assert!(dev.cross_check(|dev| zip((&options,)).map(same).to_vec(dev)).unwrap().passed());
    }
}
