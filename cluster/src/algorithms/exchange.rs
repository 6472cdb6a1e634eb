//! Moving rows between ranks, through host memory.

use std::any::type_name;
use std::ops::Range;

use zipwise::__private::internals;
use zipwise::{Array, Device, Element, Result, zip};
use zipwise_core::element::row::Row;
use zipwise_core::plan::{Columns, View};

use super::host::{bytes_of, download, filled, upload};
use crate::cluster::Cluster;
use crate::talk::Layout;

impl Cluster {
    /// All ranks' parts, in rank order, on every rank's device.
    pub fn all_gather<T: Element>(&self, part: &Array<T>) -> Result<Array<T>> {
        let call = format_args!("`all_gather` of `{}`", type_name::<T>());
        let (_, items) = self.link.open(call, part.len(), part.to_vec())?;
        let plan = zip((&items,));
        let rows = internals::view_of(&Device::cpu(), &plan).expect("a `Vec` is on the host");
        Ok(self.exchange(&rows, &vec![0..items.len(); self.size()])?.split().0)
    }

    /// This rank's even share of all ranks' `rows`.
    pub(super) fn evened<R: Row>(&self, rows: Columns<R>) -> Result<Columns<R>> {
        let layout = Layout::of(self.link.gather(&[rows.len()]), self.rank());
        let shares =
            (0..self.size()).map(|rank| Layout::even_share(layout.total(), rank, self.size()));
        if shares.clone().eq(layout.shares()) {
            return Ok(rows);
        }
        let own = layout.own();
        let place = |row: usize| row.clamp(own.start, own.end) - own.start;
        let ranges = Vec::from_iter(shares.map(|share| place(share.start)..place(share.end)));
        self.exchange(&self.link.agree_from(0, download(rows))?.view(), &ranges)
    }

    /// Sends each rank its range of `rows`, which are on the host. Gives what this rank gets, in the
    /// order of the senders and on its device.
    pub(super) fn exchange<R: Row>(
        &self,
        rows: &View<'_, R>,
        ranges: &[Range<usize>],
    ) -> Result<Columns<R>> {
        let counts = self.link.transpose(&Vec::from_iter(ranges.iter().map(Range::len)));
        // SAFETY: it is filled below, before anything reads it.
        let room = unsafe { internals::allocate::<R>(&Device::cpu(), counts.iter().sum()) };
        let room = self.link.agree_from(0, room)?;
        let transfer = |rooms: Vec<&mut [_]>| {
            let (mut outgoing, mut incoming) = (Vec::new(), Vec::new());
            for (column, mut room) in rows.columns().iter().zip(rooms) {
                for (peer, (range, count)) in ranges.iter().zip(&counts).enumerate() {
                    let part = room.split_off_mut(..count * column.shape().size());
                    incoming.push((peer, part.expect("there is room for all")));
                    outgoing.push((peer, bytes_of(column.slice(range.clone()))));
                }
            }
            self.link.transfer(outgoing, incoming, || Ok(()))
        };
        // SAFETY: it is on the CPU, and the ranks send elements of the same types for all its rows.
        let received = unsafe { filled(room, transfer) };
        self.link.agree_from(0, received.and_then(|rows| upload(self.device(), rows)))
    }
}
