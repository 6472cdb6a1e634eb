//! Hands tiles to workgroups in the order in which they start.
//!
//! A workgroup that needs something from the tiles before its own then finds them all begun.

use std::cell::Cell;

use zipwise_core::error::Result;
use zipwise_core::ir::Ty;

use crate::launch::{Region, Tile, arguments};
use crate::runtime::{Buffer, Gpu};
use crate::spirv::Opcode;
use crate::tuning;

/// The counter of one call, if its device needs one.
pub(crate) struct Tickets {
    counter: Option<Buffer>,
    drawn: Cell<u32>,
}

arguments! {
    pub(crate) struct Ticket<'a> => TicketVals {
        counter: Region<'a>,
        /// The first ticket of the dispatch.
        first: u32,
    }
}

impl Tickets {
    pub(crate) fn new(gpu: &Gpu) -> Result<Tickets> {
        let counter = tuning::draws_tickets(gpu.limits()).then(|| gpu.buffer(4)).transpose()?;
        counter.iter().try_for_each(|counter| gpu.fill(counter.whole(), 0))?;
        Ok(Tickets { counter, drawn: Cell::new(0) })
    }

    /// The argument for the next dispatch, which has `groups` workgroups.
    pub(crate) fn next(&self, groups: usize) -> Option<Ticket<'_>> {
        let first = self.drawn.replace(self.drawn.get().wrapping_add(groups as u32));
        Some(Ticket { counter: Region::of(self.counter.as_ref()?, 4, 1), first })
    }
}

/// The tile that this workgroup takes: with no ticket, its own.
pub(crate) fn draw<'s, 'c>(tile: &Tile<'s, 'c>, ticket: Option<TicketVals<'s>>) -> Tile<'s, 'c> {
    let (s, Some(TicketVals { counter, first })) = (tile.s, ticket) else { return *tile };
    let drawn = s.shared(Ty::U32, 1).at(s.u32(0));
    s.when(s.thread().eq(0), || {
        drawn.set(counter.word(s.u32(0), 0).atomic(Opcode::AtomicIAdd, s.u32(1)) - first);
    });
    s.barrier();
    Tile { start: tile.context.start() + drawn.get() * tile.tiling.tile() as u32, ..*tile }
}
