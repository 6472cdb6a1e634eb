//! Whatever goes wrong on one rank, all get the same error, and the cluster goes on working.

use zipwise::__private::testing::{Failure, Injection, inject};
use zipwise::Result;
use zipwise::prelude::*;
use zipwise_mpi::Cluster;

use crate::rig::{vulkan, words};

/// `outcome` is this error on every rank, and the next call works.
#[track_caller]
fn refused<T>(cluster: &Cluster, outcome: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = outcome.err().expect("the call fails");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
    assert_eq!(cluster.agree(Err::<(), _>(error.clone())).unwrap_err().kind(), kind);
    assert_eq!(cluster.agree(Ok(7)), Ok(7));
}

pub(crate) fn check(cluster: Cluster) {
    if cluster.size() == 1 {
        return;
    }
    different_calls(&cluster);
    let cluster = failing_device(cluster);
    if cluster.rank() != 1 {
        for _ in 0..2 {
            let error = cluster.count(indices(1)).unwrap_err().to_string();
            assert!(error.contains("rank 1 calls `drop`"), "{error}");
        }
    }
}

fn different_calls(cluster: &Cluster) {
    let (is_odd, rows, invalid) = (cluster.rank() == 1, words(10), ErrorKind::InvalidArgument);
    let plan = zip((&rows[..],));
    let outcome = if is_odd { cluster.sum(plan).map(drop) } else { cluster.min(plan).map(drop) };
    refused(
        cluster,
        outcome,
        invalid,
        &["rank 0 calls `min` of `u32`", "rank 1 calls `sum` of `u32`"],
    );
    let outcome = if is_odd {
        cluster.sum(zip((&[1_f32][..],))).map(drop)
    } else {
        cluster.sum(plan).map(drop)
    };
    refused(cluster, outcome, invalid, &["`u32`", "`f32`"]);
    let outcome = cluster.histogram(plan, 4 + usize::from(is_odd), kernel!(|x: u32| x % 4));
    refused(cluster, outcome, invalid, &["4 bins", "5 bins"]);

    let outcome = cluster.count(zip((&rows[..], &rows[usize::from(is_odd)..])));
    refused(cluster, outcome, ErrorKind::LengthMismatch, &["length 9", "on rank 1"]);
    let cells = cluster.device().upload(&rows[usize::from(is_odd)..]).unwrap();
    let outcome = cluster.slab(&cells, [5], 1, Edge::Wrap);
    refused(cluster, outcome, ErrorKind::LengthMismatch, &["9 cells", "on rank 1"]);
    let outcome = cluster.slab(&cells, [1], 1, if is_odd { Edge::Wrap } else { Edge::Clamp });
    refused(cluster, outcome, invalid, &["`Wrap`", "`Clamp`"]);
}

/// Rank 1 runs out of memory, and then loses its device.
fn failing_device(cluster: Cluster) -> Cluster {
    let is_odd = cluster.rank() == 1;
    let cluster = cluster.with_device(if is_odd { vulkan() } else { Device::cpu() });
    let (dev, key) = (cluster.device(), kernel!(|x: u32| x));
    // It has few rows, so it fails only when it gets those of the others.
    let part = dev.filled(if is_odd { 1 } else { 4 << 20 }, 1_u32).unwrap();
    dev.set_memory_budget(Some(8 << 20)).unwrap();
    refused(&cluster, cluster.all_gather(&part), ErrorKind::OutOfMemory, &["on rank 1"]);
    dev.set_memory_budget(None).unwrap();

    let rows = words(100);
    let plan = zip((&rows[..],));
    assert_eq!(cluster.sort_by_key(plan, key).unwrap().len(), 100);
    inject(
        dev,
        Some(Injection { function: "vkQueueSubmit", failure: Failure::Lost, skip: 0, count: 1 }),
    );
    refused(&cluster, cluster.sort_by_key(plan, key), ErrorKind::DeviceLost, &["on rank 1"]);
    refused(&cluster, cluster.sum(zip((&[1_f32][..],))), ErrorKind::DeviceLost, &["on rank 1"]);

    let cluster = cluster.with_device(Device::cpu());
    assert_eq!(cluster.count(indices(3)), Ok(3 * cluster.size()));
    cluster
}
