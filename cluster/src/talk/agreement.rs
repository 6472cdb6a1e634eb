//! How ranks stay in step.
//!
//! Every call starts with [`Link::open`], whose message has one form whatever the call is. After that a
//! rank may only return an error that all ranks have: each step that can fail on one rank ends in
//! [`Link::agree`], or in a sweep that carries the error.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};

use mpi::collective::SystemOperation;
use zipwise_core::error::{Error, ErrorKind, Result, error};

use super::{Layout, Link, first_of};

impl Link {
    /// Starts a `call` on `rows` rows of this rank, and gives those of all. It fails unless every rank
    /// describes its call in the same words, and is `ready`.
    pub(crate) fn open<T>(
        &self,
        call: impl Display,
        rows: usize,
        ready: Result<T>,
    ) -> Result<(Layout, T)> {
        let (call, mut hasher) = (call.to_string(), DefaultHasher::new());
        call.hash(&mut hasher);
        let all = self.gather(&[hasher.finish(), rows as u64, ready.is_err().into()]);
        let all: &[[u64; 3]] = all.as_chunks().0;
        if let Some(rank) = all.iter().position(|[hash, ..]| *hash != all[0][0]) {
            let [first, other] = [0, rank].map(|root| self.text_of(root, &call));
            let message = format_args!(
                "the ranks make different calls: rank 0 calls {first}, but rank {rank} calls {other}"
            );
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        if all.iter().any(|&[.., failed]| failed != 0) {
            return Err(self.first_error(ready.err().map(|met| self.blame(met, 0))));
        }
        let lens = all.iter().map(|&[_, rows, _]| rows as usize);
        if lens.clone().try_fold(0, usize::checked_add).is_none() {
            return Err(error(
                ErrorKind::InvalidArgument,
                "the ranks have more rows than a `usize` counts",
            ));
        }
        Ok((Layout::of(lens, self.rank), ready?))
    }

    /// `own`, if every rank's is `Ok`. Otherwise all get the same error.
    pub(crate) fn agree<T>(&self, own: Result<T>) -> Result<T> {
        let mut failed = [u8::from(own.is_err())];
        self.reduce(&mut failed, SystemOperation::max());
        if failed == [0] { own } else { Err(self.first_error(own.err())) }
    }

    /// [`Link::agree`] for a result of this rank's rows, the first of which is row `start` of all.
    pub(crate) fn agree_from<T>(&self, start: usize, own: Result<T>) -> Result<T> {
        self.agree(own.map_err(|met| self.blame(met, start)))
    }

    fn first_error(&self, own: Option<Error>) -> Error {
        self.sweep(own, &first_of).all.expect("some rank has failed")
    }
}
