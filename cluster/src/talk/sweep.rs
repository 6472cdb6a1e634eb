//! Merges a value of each rank, in rank order, by recursive doubling.
//!
//! MPI's own reductions need one length on all ranks, known beforehand. These values differ in theirs.

use super::Link;
use super::wire::{Wire, decode, encode};

/// What a sweep leaves on each rank.
pub(crate) struct Swept<T> {
    /// The values of the earlier ranks, unless this is the first.
    pub(crate) before: Option<T>,
    /// Those of all ranks.
    pub(crate) all: T,
}

impl Link {
    /// Merges every rank's `own` value in logarithmically many messages. `merge` must be associative.
    pub(crate) fn sweep<T: Wire + Clone>(&self, own: T, merge: &dyn Fn(T, T) -> T) -> Swept<T> {
        // The first ranks pair up, until a power of two of places is left. The first of a pair acts for both.
        let (rank, levels) = (self.rank, self.size.ilog2());
        let pairs = self.size - (1 << levels);
        let is_paired = rank < 2 * pairs;
        if is_paired && rank % 2 == 1 {
            self.send(rank - 1, &encode(&own));
            let [before, all] = [(); 2].map(|()| decode(&self.receive(rank - 1)));
            return Swept { before: Some(before), all };
        }
        let (place, mut all) = match is_paired {
            true => (rank / 2, merge(own.clone(), decode(&self.receive(rank + 1)))),
            false => (rank - pairs, own.clone()),
        };
        let mut before = None;
        for other in (0..levels).map(|level| place ^ (1 << level)) {
            let theirs: T = decode(&self.trade(other + other.min(pairs), &encode(&all)));
            if other < place {
                before = Some(before.into_iter().fold(theirs.clone(), merge));
                all = merge(theirs, all);
            } else {
                all = merge(all, theirs);
            }
        }
        if is_paired {
            let up_to_own = before.iter().fold(own, |own, before| merge(before.clone(), own));
            self.send(rank + 1, &encode(&up_to_own));
            self.send(rank + 1, &encode(&all));
        }
        Swept { before, all }
    }
}
