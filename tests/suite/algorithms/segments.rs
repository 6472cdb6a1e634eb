//! Each segment gives what it gives alone.

use zipwise::prelude::*;

use super::cases::{assert_same, long, mix, pairs, random};
use super::faults::outcome;
use super::model::{Trees, tree};
use super::scan::stir;
use crate::common::{cpu, devices, gpu};

/// Some segments, and the rows of each.
struct Division {
    offsets: Vec<u32>,
    along: Option<(Vec<usize>, usize)>,
    rows: Vec<Vec<usize>>,
}

impl Division {
    fn listed(lens: impl IntoIterator<Item = usize>) -> Division {
        let mut offsets = vec![0];
        lens.into_iter().for_each(|len| offsets.push(offsets[offsets.len() - 1] + len as u32));
        let rows =
            offsets.windows(2).map(|ends| (ends[0] as usize..ends[1] as usize).collect()).collect();
        Division { offsets, along: None, rows }
    }

    fn along(shape: &[usize], axis: usize) -> Division {
        let (len, inner) = (shape[axis], shape[axis + 1..].iter().product::<usize>());
        let count = shape[..axis].iter().product::<usize>() * inner;
        let line = |at: usize| {
            (0..len).map(|rank| (at / inner * len + rank) * inner + at % inner).collect()
        };
        Division {
            offsets: Vec::new(),
            along: Some((shape.to_vec(), axis)),
            rows: (0..count).map(line).collect(),
        }
    }

    fn on(&self, dev: &Device) -> Segments {
        let along = self.along.as_ref().map(|(shape, axis)| Segments::along(shape, *axis));
        along.unwrap_or_else(|| Segments::from_offsets(dev, &self.offsets)).unwrap()
    }

    fn len(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }

    /// The values of each segment.
    fn split<T: Copy>(&self, values: &[T]) -> Vec<Vec<T>> {
        self.rows.iter().map(|rows| rows.iter().map(|&row| values[row]).collect()).collect()
    }
}

fn divisions() -> Vec<Division> {
    let uneven = (0..long(300) as u64).map(|at| (mix(at) % (1 << (mix(!at) % 8))) as usize);
    vec![
        Division::listed(uneven.chain([0, 17_001, 0, 1])),
        Division::listed([]),
        Division::listed([0, 0]),
        Division::along(&[long(70), 4], 1),
        Division::along(&[3, 9001], 1),
        Division::along(&[2, 16_384], 1),
        Division::along(&[2, 300, 7], 1),
        Division::along(&[5, long(600)], 0),
        Division::along(&[0, 3], 0),
    ]
}

#[test]
fn a_segment_is_reduced_as_it_is_alone() {
    let combine = kernel!(|a: u64, b: u64| stir(a, b));
    for division in divisions() {
        let words = random(division.len(), 1, |bits| bits);
        let wanted: Vec<_> =
            division.split(&words).iter().map(|own| tree(own, &stir).unwrap_or(7)).collect();
        for dev in devices() {
            let (segments, array) = (division.on(&dev), dev.upload(&words).unwrap());
            assert_eq!((segments.len(), segments.rows()), (wanted.len(), words.len()));
            let totals = zip((&array,)).reduce_segments(&dev, &segments, 7, combine).unwrap();
            assert_same(&dev, &totals.to_vec().unwrap(), &wanted);
        }
    }
}

#[test]
fn sums_of_segments_take_host_data_maps_and_several_columns() {
    for division in divisions().into_iter().step_by(3) {
        let small = random(division.len(), 2, |bits| (bits >> 56) as i8);
        let float = |x: i8| x as f32 / 7.0;
        let sums = |own: &Vec<i8>| {
            let floats: Vec<_> = own.iter().map(|&x| float(x)).collect();
            (
                own.iter().map(|&x| i32::from(x)).sum::<i32>(),
                tree(&floats, &|a, b| a + b).unwrap_or(0.0),
            )
        };
        let wanted: Vec<_> = division.split(&small).iter().map(sums).collect();
        let both = kernel!(|x: i8| (x as i32, x as f32 / 7.0));
        for dev in [cpu(), gpu()] {
            let (segments, padded) =
                (division.on(&dev), dev.upload(&[&[0], &small[..]].concat()).unwrap());
            assert_same(
                &dev,
                &pairs(zip((&small,)).map(both).sum_segments(&dev, &segments).unwrap()),
                &wanted,
            );
            let sums = zip((padded.slice(1..),)).map(both).sum_segments(&dev, &segments);
            assert_same(&dev, &pairs(sums.unwrap()), &wanted);
        }
    }
}

#[test]
fn a_segment_is_scanned_and_sorted_as_it_is_alone_and_knows_its_number() {
    for (number, division) in
        divisions().into_iter().enumerate().filter(|(at, _)| ![4, 5].contains(at))
    {
        let words = random(division.len(), 3, |bits| bits);
        let split = division.split(&words);
        let scans: Vec<_> = split
            .iter()
            .map(|own| Trees::new(own.iter().copied().map(Some), stir).scan())
            .collect();
        let mut sorts = split.clone();
        sorts.iter_mut().for_each(|own| own.sort_by_key(|word| (word >> 61) as u8));
        for dev in devices().into_iter().take(if number == 0 { 3 } else { 2 }) {
            let (segments, plan) = (division.on(&dev), zip((&words,)));
            let scanned =
                plan.scan_segments(&dev, &segments, kernel!(|a: u64, b: u64| stir(a, b))).unwrap();
            assert_same(&dev, &division.split(&scanned.to_vec().unwrap()), &scans);
            let sorted = plan
                .sort_segments(&dev, &segments, kernel!(|word: u64| (word >> 61) as u8))
                .unwrap();
            assert_same(&dev, &division.split(&sorted.to_vec().unwrap()), &sorts);
            let ids = division.split(&zip((segments.ids(),)).to_vec(&dev).unwrap());
            assert!(ids.iter().enumerate().all(|(at, ids)| ids.iter().all(|&id| id == at)));
        }
    }
}

#[test]
fn a_fault_in_a_segment_has_its_lowest_source_row() {
    let add = kernel!(|a: u32, b: u32| {
        assert!(a + b != 256);
        a + b
    });
    let ones = |broken: usize| {
        indices(1500).map(kernel!(move |at: usize| (at != broken) as u32 / (at != broken) as u32))
    };
    let listed = |dev: &Device| Segments::from_offsets(dev, &[0_u16, 100, 103, 1500]).unwrap();
    let columns = Segments::along(&[300, 5], 0).unwrap();
    let row = |error: Option<Error>| error.map(|error| (error.kind(), error.row().unwrap()));
    assert_eq!(
        row(outcome(|dev| ones(900).reduce_segments(dev, &listed(dev), 0, add))),
        Some((ErrorKind::Assertion, 358))
    );
    assert_eq!(
        row(outcome(|dev| ones(900).scan_segments(dev, &listed(dev), add))),
        Some((ErrorKind::Assertion, 358))
    );
    assert_eq!(
        row(outcome(|dev| ones(900).reduce_segments(dev, &columns, 0, add))),
        Some((ErrorKind::DivideByZero, 900))
    );
    assert_eq!(
        row(outcome(|dev| ones(1400).reduce_segments(dev, &columns, 0, add))),
        Some((ErrorKind::Assertion, 1275))
    );
}

#[test]
fn bad_segments_are_errors_with_their_place() {
    let message =
        |error: Option<Error>| error.map(|error| (error.row(), error.to_string())).unwrap();
    let offsets = |offsets: &[u8]| message(outcome(|dev| Segments::from_offsets(dev, offsets)));
    assert_eq!(
        offsets(&[0, 4, 3, 2]),
        (Some(2), "offset 2 is 3, which is less than the 4 before it".into())
    );
    assert_eq!(offsets(&[1, 4]), (Some(0), "offset 0 is 1, but offsets start at 0".into()));
    assert!(offsets(&[]).1.starts_with("there are no offsets"));
    assert_eq!(
        message(Segments::along(&[2, 3], 2).err()).1,
        "axis 2 is past the rank of the shape [2, 3], which is 2"
    );
    assert!(message(Segments::along(&[usize::MAX, 3], 0).err()).1.ends_with("is too large"));

    let (bytes, rows) = (vec![1_u8, 2, 200, 100], Segments::along(&[2, 2], 1).unwrap());
    let short = outcome(|dev| zip((&bytes[1..],)).sum_segments(dev, &rows));
    assert_eq!(message(short).1, "the segments cover 4 rows, but the plan has 3");
    let overflow = outcome(|dev| zip((&bytes,)).sum_segments(dev, &rows)).unwrap();
    assert_eq!((overflow.kind(), overflow.row()), (ErrorKind::Overflow, Some(1)));

    let elsewhere = Segments::from_offsets(&gpu(), &[0_u8, 1, 4]).unwrap();
    let plan = zip((&bytes,)).map(kernel!(|byte: u8| byte as f32));
    assert_eq!(plan.sum_segments(&cpu(), &elsewhere).unwrap_err().kind(), ErrorKind::WrongDevice);
    assert!(gpu().cross_check(|dev| plan.sum_segments(dev, &elsewhere)).unwrap().passed());
}

#[test]
fn a_segment_s_rows_may_each_be_larger_than_a_batch() {
    let (dev, rows) = (Device::cpu(), Vec::from_iter((0..5).map(|at| [at; 2100])));
    let segments = Segments::from_offsets(&dev, &vec![0_u32, 2, 2, 5]).unwrap();
    let last = kernel!(|_earlier: [u64; 2100], later: [u64; 2100]| later);
    let found = zip((&rows,)).reduce_segments(&dev, &segments, [9; 2100], last).unwrap();
    assert!(found.to_vec().unwrap() == [[1; 2100], [9; 2100], [4; 2100]]);
}
