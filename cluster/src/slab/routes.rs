//! Where each layer of a halo comes from. That may be any rank, since shares can be thin or empty.

use zipwise::{Device, Edge, Element, Plan, Result, zip};

use super::layers::Padded;
use crate::talk::{Layout, Link};

/// A layer that goes to another rank, or comes from one.
struct Route<T> {
    peer: usize,
    /// Its place on this rank, counted from the start of the first halo.
    place: usize,
    /// Its cells on the way.
    staged: Vec<T>,
}

/// What one rank does to renew all ranks' halos.
pub(super) struct Routes<T> {
    outgoing: Vec<Route<T>>,
    incoming: Vec<Route<T>>,
    /// The places from and to which a layer is copied within this rank.
    copies: Vec<(usize, usize)>,
}

/// The layer that stands for `at` in a grid of `depth` layers, unless a constant does.
fn folded<T>(edge: &Edge<T>, at: isize, depth: isize) -> Option<usize> {
    let layer = match edge {
        Edge::Wrap => at.rem_euclid(depth),
        Edge::Clamp => at.clamp(0, depth - 1),
        Edge::Mirror => at.rem_euclid(2 * depth).min((!at).rem_euclid(2 * depth)),
        _ => at,
    };
    (0..depth).contains(&layer).then_some(layer as usize)
}

impl<T: Element> Routes<T> {
    pub(super) fn new<const N: usize>(
        padded: &Padded<T, N>,
        layout: &Layout,
        rank: usize,
    ) -> Result<Self> {
        let mut routes = Routes { outgoing: Vec::new(), incoming: Vec::new(), copies: Vec::new() };
        let route = |peer, place| -> Result<_> {
            Ok(Route { peer, place, staged: padded.cells.slice(padded.cells_at(place)).to_vec()? })
        };
        let reach = padded.reach;
        for (reader, own) in layout.shares().enumerate().filter(|(_, own)| !own.is_empty()) {
            for place in (0..reach).chain(reach + own.len()..2 * reach + own.len()) {
                let at = (own.start + place) as isize - reach as isize;
                let Some(layer) = folded(&padded.edge, at, layout.total() as isize) else {
                    continue;
                };
                let (owner, source) = layout.locate(layer);
                match (owner == rank, reader == rank) {
                    (true, true) => routes.copies.push((reach + source, place)),
                    (true, false) => routes.outgoing.push(route(reader, reach + source)?),
                    (false, true) => routes.incoming.push(route(owner, place)?),
                    (false, false) => {}
                }
            }
        }
        Ok(routes)
    }

    /// Fetches the layers that other ranks need, and copies those that this one does.
    pub(super) fn prepare<const N: usize>(
        &mut self,
        dev: &Device,
        padded: &mut Padded<T, N>,
    ) -> Result<()> {
        for Route { place, staged, .. } in &mut self.outgoing {
            padded.cells.slice(padded.cells_at(*place)).copy_to(staged)?;
        }
        let layer = padded.layer();
        for &(from, to) in &self.copies {
            let (mut low, mut high) = padded.cells.split_at_mut(from.max(to) * layer);
            let earlier = from.min(to) * layer;
            let (low, high) = (low.slice_mut(earlier..earlier + layer), high.slice_mut(..layer));
            let (source, target) = if from < to { (low, high) } else { (high, low) };
            zip((source.slice(..),)).write(dev, target)?;
        }
        Ok(())
    }

    /// Sends and receives the layers while `meanwhile` runs.
    pub(super) fn transfer<R>(&mut self, link: &Link, meanwhile: impl FnOnce() -> R) -> R {
        let outgoing = self.outgoing.iter().map(|Route { peer, staged, .. }| {
            // SAFETY: any memory may be seen as bytes that are perhaps uninitialised.
            (*peer, unsafe {
                std::slice::from_raw_parts(staged.as_ptr().cast(), size_of_val(&staged[..]))
            })
        });
        let incoming = self.incoming.iter_mut().map(|Route { peer, staged, .. }| {
            let bytes = size_of_val(&staged[..]);
            // SAFETY: the peer has a slab of `T` too, so only the bytes of valid elements arrive.
            (*peer, unsafe { std::slice::from_raw_parts_mut(staged.as_mut_ptr().cast(), bytes) })
        });
        link.transfer(outgoing.collect(), incoming.collect(), meanwhile)
    }

    /// Puts the layers that have arrived in the halos.
    pub(super) fn deliver<const N: usize>(&self, padded: &mut Padded<T, N>) -> Result<()> {
        self.incoming.iter().try_for_each(|Route { place, staged, .. }| {
            let cells = padded.cells_at(*place);
            padded.cells.slice_mut(cells).copy_from(staged)
        })
    }
}
