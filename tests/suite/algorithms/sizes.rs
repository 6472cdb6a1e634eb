//! Rows that are very wide, very many or without columns.

use std::sync::{Arc, Mutex};

use zipwise::__private::testing::{Limits, Options};
use zipwise::DeviceKind;
use zipwise::prelude::*;

use super::cases::{assert_same, mix, pairs};
use super::model::Trees;
use super::scan::stir;
use crate::common::{cpu, fresh_gpu, gpu, options, tight_gpu};

#[test]
fn elements_may_be_wide() {
    type Wide = [u64; 41];
    let dev = tight_gpu();
    let rows: Vec<Wide> =
        (0..900).map(|at| std::array::from_fn(|item| mix(at + 1000 * item as u64))).collect();
    let plan = zip((&rows,));

    let kept: Vec<_> = rows.iter().copied().filter(|row| row[40] < 1 << 63).collect();
    let filtered = plan.filter(kernel!(|row: Wide| row[40] < 1 << 63));
    assert_same(&dev, &filtered.to_vec(&dev).unwrap(), &kept);

    let mut sorted = rows.clone();
    sorted.sort_by_key(|row| row[17] as u8);
    let array = dev.upload(&rows).unwrap();
    let on_device = zip((&array,)).sort_by_key(&dev, kernel!(|row: Wide| row[17] as u8)).unwrap();
    assert_same(&dev, &on_device.to_vec().unwrap(), &sorted);
}

#[test]
fn a_scan_needs_no_room_in_shared_memory() {
    let limits = Some(Limits { shared_bytes: 16, ..Limits::tiny() });
    let dev = fresh_gpu(Options { limits, ..options() });
    let words: Vec<_> = (0..333).map(mix).collect();
    let scanned = zip((&words,)).scan(&dev, 0, kernel!(|a: u64, b: u64| stir(a, b))).unwrap();
    assert_same(
        &dev,
        &scanned.to_vec().unwrap(),
        &Trees::new(words.into_iter().map(Some), stir)
            .scan()
            .into_iter()
            .map(|prefix| stir(0, prefix))
            .collect::<Vec<_>>(),
    );
}

#[test]
fn rows_may_have_no_columns() {
    for dev in [cpu(), gpu()] {
        let plan = indices(500).map(kernel!(|at: usize| assert!(at < 500)));
        plan.filter(kernel!(|| true)).collect(&dev).unwrap();
        plan.sort_by_key(&dev, kernel!(|| 1_u8)).unwrap();
        plan.scan(&dev, (), kernel!(|_a: (), _b: ()| ())).unwrap();
        assert_eq!(plan.histogram(&dev, 2, kernel!(|| 1_u8)).unwrap().to_vec().unwrap(), [0, 500]);
    }
}

/// On hardware, positions and counts pass 2^32.
#[test]
fn positions_have_64_bits() {
    let dev = gpu();
    let rows: usize = if dev.info().kind == DeviceKind::Software { 50_003 } else { (5 << 30) + 3 };
    let (plan, last) = (indices(rows), rows - 1);

    let ends = plan.filter(kernel!(|at: usize| at == 1 || at == last));
    assert_eq!(ends.to_vec(&dev).unwrap(), [1, last]);

    let counts = plan.histogram(&dev, 2, kernel!(|at: usize| (at == 7) as u8)).unwrap();
    assert_eq!(counts.to_vec().unwrap(), [last, 1]);

    let halves = plan.map(kernel!(|at: usize| (at == last, 1_usize))).reduce_by_key(
        &dev,
        kernel!(|is_last: bool, _count: usize| is_last),
        kernel!(|a: (bool, usize), b: (bool, usize)| (a.0, a.1.wrapping_add(b.1))),
    );
    assert_eq!(pairs(halves.unwrap()), [(false, last), (true, 1)]);

    let (mut latest, step) = (vec![0_usize; 2], rows / 1000);
    let some = plan.filter(kernel!(|at: usize| at % step == 0 || at == last));
    some.map(kernel!(|at: usize| ((at == last) as u8, at))).scatter(&dev, &mut latest).unwrap();
    assert_eq!(latest, [(last - 1) / step * step, last]);
}

#[test]
fn progress_rises_to_the_number_of_source_rows() {
    type Call<'a> = dyn Fn(&Device) -> Result<(), Error> + 'a;
    const ROWS: usize = 20_000;
    let (key, add) = (kernel!(|at: usize| at as u8), kernel!(|a: usize, b: usize| a ^ b));
    let calls: [&Call; 4] = [
        &|dev| indices(ROWS).scan(dev, 0, add).map(drop),
        &|dev| indices(ROWS).unique_by_key(dev, key).map(drop),
        &|dev| indices(ROWS).histogram(dev, 256, key).map(drop),
        &|dev| indices(ROWS).sort_by_key(dev, key).map(drop),
    ];
    for (dev, call) in [cpu(), gpu()].iter().flat_map(|dev| calls.map(|call| (dev, call))) {
        let reports = Arc::new(Mutex::new(Vec::new()));
        let heard = reports.clone();
        call(&dev.with_progress(move |done, total| heard.lock().unwrap().push((done, total))))
            .unwrap();
        let reports = reports.lock().unwrap();
        assert!(reports.is_sorted_by(|a, b| a < b), "{reports:?} on {}", dev.name());
        assert!(reports.iter().all(|&(_, total)| total == ROWS), "{reports:?} on {}", dev.name());
        assert_eq!(reports.last(), Some(&(ROWS, ROWS)), "on {}", dev.name());
    }
}
