//! Sorts and groups.

use zipwise::prelude::*;
use zipwise_mpi::Cluster;

use crate::rig::{cases, tangled, words};

/// Keys that are all different, all equal, few, and mostly one.
const KEYS: [fn(u32) -> u32; 4] =
    [|word| word, |_| 7, |word| word % 3, |word| if word % 8 == 0 { word >> 24 } else { 100 }];

pub(crate) fn check(cluster: &Cluster) {
    for (at, (len, own)) in cases(cluster, &[0, 2, 41, 5003]).into_iter().enumerate() {
        // Every way to share rows meets every kind of key, in one length or another.
        let kinds = if len < 100 { &KEYS[..] } else { &KEYS[at % 4..][..1] };
        for key_of in kinds {
            let (case, values) = (format!("{own:?} of {len}"), words(len));
            let keys = Vec::from_iter(values.iter().map(|&word| key_of(word)));
            let [all, part] =
                [0..len, own.clone()].map(|rows| (&keys[rows.clone()], &values[rows]));
            sorts_and_groups(cluster, all, part, &case);
        }
    }
}

fn sorts_and_groups(cluster: &Cluster, all: (&[u32], &[u32]), own: (&[u32], &[u32]), case: &str) {
    let (cpu, all, own) = (&Device::cpu(), zip(all), zip(own));
    let is_share = |got: (Array<u32>, Array<u32>), whole: (Array<u32>, Array<u32>)| {
        let share = cluster.share(whole.0.len());
        assert_eq!(got.0.to_vec(), whole.0.slice(share.clone()).to_vec(), "{case}");
        assert_eq!(got.1.to_vec(), whole.1.slice(share).to_vec(), "{case}");
    };
    let key = kernel!(|key: u32, _value: u32| key);
    is_share(cluster.sort_by_key(own, key).unwrap(), all.sort_by_key(cpu, key).unwrap());

    let some = kernel!(|_key: u32, value: u32| value % 5 != 0);
    let mixed = kernel!(|key: u32, value: u32| (key as i32 as f32, (value % 4) as u8));
    let sorted = cluster.sort_by_key(own.filter(some), mixed).unwrap();
    is_share(sorted, all.filter(some).sort_by_key(cpu, mixed).unwrap());

    let combine = kernel!(|a: (u32, u32), b: (u32, u32)| (a.0, tangled(a.1, b.1)));
    is_share(
        cluster.group_by(own, key, combine).unwrap(),
        all.group_by(cpu, key, combine).unwrap(),
    );
}
