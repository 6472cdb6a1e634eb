//! Every rank gets the fault that one device meets first, with its row and its message.

use std::ops::Range;

use zipwise::prelude::*;
use zipwise_mpi::Cluster;

use crate::rig::shares;

const LEN: usize = 150;

pub(crate) fn check(cluster: &Cluster) {
    for own in shares(cluster, LEN) {
        // A row faults if it is 0, and a node if its total passes the limit. Either may come first.
        for (zero, limit) in
            [(0, 1000), (149, 1000), (70, 63), (120, 100), (33, 15), (LEN, 140), (LEN, 40)]
        {
            let rows =
                Vec::from_iter((0..LEN).map(|row| u32::from(row != zero && row != zero + 45)));
            compare(cluster, &rows, own.clone(), limit);
        }
    }
    in_a_stencil(cluster);
}

fn compare(cluster: &Cluster, rows: &[u32], own: Range<usize>, limit: u32) {
    let (cpu, case) = (&Device::cpu(), format!("{own:?} with the limit {limit}"));
    let [all, own] = [rows, &rows[own]].map(|rows| zip((rows,)).map(kernel!(|x: u32| 1 / x)));
    let add = kernel!(move |a: u32, b: u32| {
        assert!(a + b <= limit);
        a + b
    });
    let expected = all.reduce(cpu, 0, add).unwrap_err();
    assert_eq!(cluster.reduce(own, 0, add), Err(expected), "{case}");
    assert_eq!(cluster.scan(own, 2, add).err(), all.scan(cpu, 2, add).err(), "{case}");
    assert_eq!(cluster.sum(own), all.sum(cpu), "{case}");
    let same = kernel!(|x: u32| x);
    assert_eq!(cluster.histogram(own, 2, same).err(), all.histogram(cpu, 2, same).err(), "{case}");
    assert_eq!(cluster.sort_by_key(own, same).err(), all.sort_by_key(cpu, same).err(), "{case}");
    assert_eq!(
        cluster.group_by(own, same, add).err(),
        all.group_by(cpu, same, add).err(),
        "{case}"
    );
}

fn in_a_stencil(cluster: &Cluster) {
    let (dev, own) = (cluster.device(), cluster.share(20));
    let cells = Vec::from_iter(
        (own.start * 2..own.end * 2).map(|cell| u32::from(cell != 25 && cell != 39)),
    );
    let mut out = dev.upload(&cells).unwrap();
    let mut slab = cluster.slab(&out, [2], 1, Edge::Wrap).unwrap();
    let outcome = slab.stencil(out.slice_mut(..), |rows, out| {
        let grid = rows.grid()?;
        rows.indices().map(kernel!(|x: i32, y: i32| 1 / grid.at(x, y))).write(dev, out)
    });
    let fault = outcome.unwrap_err();
    assert_eq!((fault.kind(), fault.row()), (ErrorKind::DivideByZero, Some(25)));
    assert!(fault.to_string().contains("in row 25,"), "{fault}");
}
