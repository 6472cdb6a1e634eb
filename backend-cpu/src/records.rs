//! What the process has learnt about each type of plan.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

/// A record for each key, which lives until the process ends.
pub(crate) struct Records<K, T: 'static>(RwLock<BTreeMap<K, &'static T>>);

impl<K: Ord, T: Default> Records<K, T> {
    pub(crate) const fn new() -> Self {
        Records(RwLock::new(BTreeMap::new()))
    }

    pub(crate) fn of(&self, key: K) -> &'static T {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
        known.unwrap_or_else(|| {
            let mut records = self.0.write().unwrap_or_else(PoisonError::into_inner);
            records.entry(key).or_insert_with(|| Box::leak(Box::default()))
        })
    }
}
