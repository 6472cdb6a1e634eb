//! Reductions, scans and histograms.

use zipwise::prelude::*;
use zipwise_mpi::Cluster;

use crate::rig::{cases, floats, tangled, words};

/// It has no variant 0, which is what a device leaves in a dropped row.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(u8)]
enum Side {
    Left = 3,
    Right = 7,
}

pub(crate) fn check(cluster: &Cluster) {
    for (len, own) in cases(cluster, &[0, 1, 6, 77, 20_011]) {
        let (case, words, floats) = (format!("{own:?} of {len}"), words(len), floats(len));
        numbers(cluster, &floats, &floats[own.clone()], &case);
        totals(cluster, &words, &words[own.clone()], &case);
        trees(cluster, &words, own, &case);
    }
    few_bytes_are_sent(cluster);
}

fn numbers(cluster: &Cluster, all: &[f32], own: &[f32], case: &str) {
    let (cpu, all, own) = (&Device::cpu(), zip((all,)), zip((own,)));
    assert_eq!(cluster.sum(own).map(f32::to_bits), all.sum(cpu).map(f32::to_bits), "{case}");
    assert_eq!((cluster.min(own), cluster.max(own)), (all.min(cpu), all.max(cpu)), "{case}");
    let (large, wide) = (kernel!(|x: f32| x > 1e6), kernel!(|x: f32| (x, x as i64)));
    assert_eq!(
        cluster.sum(own.filter(large).map(wide)),
        all.filter(large).map(wide).sum(cpu),
        "{case}"
    );
}

fn totals(cluster: &Cluster, all: &[u32], own: &[u32], case: &str) {
    let (cpu, all, own) = (&Device::cpu(), zip((all,)), zip((own,)));
    let (rare, common) = (kernel!(|x: u32| x % 64 == 0), kernel!(|x: u32| x % 64 != 0));
    assert_eq!(cluster.count(own.filter(rare)), all.filter(rare).count(cpu), "{case}");
    assert_eq!(cluster.any(own.map(rare)), all.map(rare).any(cpu), "{case}");
    assert_eq!(cluster.all(own.map(common)), all.map(common).all(cpu), "{case}");
    // The larger sums overflow.
    assert_eq!(cluster.sum(own), all.sum(cpu), "{case}");
    let bin = kernel!(|x: u32| x % 13);
    let counts = cluster.histogram(own, 13, bin).unwrap().to_vec();
    assert_eq!(counts, all.histogram(cpu, 13, bin).unwrap().to_vec(), "{case}");
}

fn trees(cluster: &Cluster, words: &[u32], own: std::ops::Range<usize>, case: &str) {
    let (cpu, dev) = (&Device::cpu(), cluster.device());
    let mut array = dev.upload(&words[own.clone()]).unwrap();
    let (all, part, tangle) =
        (zip((words,)), zip((&array,)), kernel!(|a: u32, b: u32| tangled(a, b)));
    let gathered = |part: zipwise::Result<Array<u32>>| cluster.all_gather(&part?)?.to_vec();
    assert_eq!(cluster.reduce(part, 9, tangle), all.reduce(cpu, 9, tangle), "{case}");
    let scanned = all.scan(cpu, 9, tangle).unwrap().to_vec().unwrap();
    assert_eq!(cluster.scan(part, 9, tangle).unwrap().to_vec().unwrap(), scanned[own], "{case}");

    let some = kernel!(|x: u32| x % 3 == 0);
    let expected = all.filter(some).scan(cpu, 9, tangle).unwrap().to_vec();
    assert_eq!(gathered(cluster.scan(part.filter(some), 9, tangle)), expected, "{case}");

    // The host combines too, and so must reach what the kernel captures.
    let table = [5_u32, 11, 17];
    let sided = kernel!(|x: u32| (x, if x % 2 == 0 { Side::Left } else { Side::Right }));
    let [expected, got] = [(cpu, None), (dev, Some(cluster))].map(|(dev, cluster)| {
        let table = dev.upload(&table).unwrap();
        let combine = kernel!(|a: (u32, Side), b: (u32, Side)| (
            tangled(a.0, b.0) ^ table[b.0 as usize % 3],
            b.1
        ));
        match cluster {
            Some(cluster) => cluster.reduce(part.filter(some).map(sided), (0, Side::Left), combine),
            None => all.filter(some).map(sided).reduce(dev, (0, Side::Left), combine),
        }
    });
    assert_eq!(got, expected, "{case}");

    // A row is updated once, however often its value is needed.
    let flip = kernel!(|x: &mut u32| {
        *x = !*x;
        !*x
    });
    assert_eq!(
        cluster.reduce(zip((&mut array,)).map(flip), 9, tangle),
        all.reduce(cpu, 9, tangle),
        "{case}"
    );
    assert_eq!(
        gathered(Ok(array)).unwrap(),
        Vec::from_iter(words.iter().map(|word| !word)),
        "{case}"
    );
}

fn few_bytes_are_sent(cluster: &Cluster) {
    let (rows, before) = (floats(100_003), cluster.bytes_sent());
    cluster.sum(zip((&rows[..],))).unwrap();
    // There are at most four messages, each of 24 bytes for two blocks of each size.
    assert!(cluster.bytes_sent() - before <= 4 * (2 * 19 * 24 + 64));
}
