//! Cuts a pass's items into pieces and tiles, and queues its dispatches.

use std::ops::Range as Interval;
use std::sync::Arc;

use smallvec::SmallVec;
use zipwise_core::call::Progress;
use zipwise_core::error::{ErrorKind, Result};
use zipwise_core::ir::Ty;

use super::arguments::{Constant, Slot, Unread};
use super::context::{CellArgs, Frame, LaneArgs, RecordArgs};
use super::faults::Report;
use super::{Argument, Call, Context, Kernel, Packet, Pass, Receiver, Stage, Tile, faults};
use crate::layout::BindingLayout;
use crate::runtime::{Access, Buffer, Lane, Piece, Walk, Work};
use crate::spirv::{Branches, Target, unit_of};

/// Positions within a piece are `U32`s, and are added to a grid's width.
pub(crate) const MAX_PIECE_ROWS: usize = 1 << 30;

const CANARY_TRIPS: u32 = 2;

/// A pass of a call, and how to launch it.
#[derive(Clone, Copy)]
pub(crate) struct Launcher<'a, P> {
    pub(crate) call: &'a Call<'a>,
    pub(crate) pass: P,
    /// The operands that have an element for each of its items.
    pub(crate) lanes: &'a [Lane<'a>],
    pub(crate) progress: Option<&'a Progress>,
    /// Its runs start this many items past a multiple of their length.
    pub(crate) head: u32,
    pub(crate) stage: Stage,
    /// Whether another command or a wait follows each dispatch at once, even if nothing can fault.
    pub(crate) awaited: bool,
}

impl<'a, P: Pass> Launcher<'a, P> {
    /// The same launcher, which reports no progress.
    pub(crate) fn quiet(self) -> Self {
        Launcher { progress: None, ..self }
    }

    /// The same launcher, for dispatches that another command or a wait follows at once.
    pub(crate) fn awaited(self) -> Self {
        Launcher { awaited: true, ..self }
    }

    /// Runs on the first `items` items.
    pub(crate) fn run(&self, items: usize, args: &P::Args<'_>) -> Result<()> {
        self.walk(items, |piece| self.launch(piece, args))
    }

    /// Cuts the first `items` items into pieces of whole tiles. A long walk ends soon after a fault,
    /// with its error.
    pub(crate) fn walk(
        &self,
        items: usize,
        mut each: impl FnMut(&Piece) -> Result<()>,
    ) -> Result<()> {
        self.call.gpu.walk(&self.tiles(items, &|| self.call.check()), &mut each)
    }

    /// The walk of [`Launcher::walk`], which calls `faulted` between its stretches.
    pub(crate) fn tiles<'w>(&self, items: usize, faulted: &'w dyn Fn() -> Result<()>) -> Walk<'w>
    where
        'a: 'w,
    {
        let Call { traced, params, .. } = self.call;
        let traits = traced.traits(self.pass.computes_rows());
        let work = Work {
            steps: traits.cost.operations,
            loops: traits.loops,
            pace: &traced.paces[usize::from(self.pass.computes_rows())],
            params,
            faulted: Some(faulted),
        };
        let (lanes, progress, granule) = (self.lanes, self.progress, self.pass.tiling().tile());
        Walk { rows: items, lanes, granule, max_rows: MAX_PIECE_ROWS, progress, work }
    }

    /// Runs on all of `piece`.
    pub(crate) fn launch(&self, piece: &Piece, args: &P::Args<'_>) -> Result<()> {
        let most = self.max_groups() as usize * self.pass.tiling().tile();
        let mut starts = (0..piece.rows).step_by(most);
        starts.try_for_each(|start| self.cover(piece, start..piece.rows.min(start + most), args))
    }

    /// Runs on some items of `piece`: at most [`Launcher::max_groups`] tiles.
    pub(crate) fn cover(
        &self,
        piece: &Piece,
        items: Interval<usize>,
        args: &P::Args<'_>,
    ) -> Result<()> {
        let groups = items.len().div_ceil(self.pass.tiling().tile());
        self.dispatch(piece, items.start as u32, groups as u32, args)
    }

    /// The most workgroups that one dispatch may have.
    pub(crate) fn max_groups(&self) -> u32 {
        let most = if self.can_fail() { faults::MAX_RANKS } else { MAX_PIECE_ROWS as u32 };
        self.call.gpu.limits().max_groups[0].min(most / self.pass.ranks())
    }

    /// Queues `groups` workgroups, whose first tile is at the item `start` of `piece`.
    pub(crate) fn dispatch(
        &self,
        piece: &Piece,
        start: u32,
        groups: u32,
        args: &P::Args<'_>,
    ) -> Result<()> {
        let Call { gpu, records, .. } = self.call;
        let record = self.can_fail().then(|| records.next(gpu, self.stage)).transpose()?;
        self.with_packet(piece, start, record.as_ref(), args, |packet| {
            let kernel = self.kernel(packet)?;
            let slots: SmallVec<[_; 16]> =
                packet.slots.iter().flat_map(|slot| slot.range).collect();
            let tables = packet.page_tables.iter().map(Buffer::whole);
            let alarm = record.as_ref().map(|report| report.alarm.whole());
            let reached: SmallVec<[_; 8]> =
                packet.reached.iter().copied().chain(tables).chain(alarm).collect();
            let awaited = self.awaited || record.is_some();
            kernel.launch(gpu, &slots, &packet.words, &reached, groups, awaited)
        })
    }

    /// The interface that a dispatch with `args` would have, and its first word of captured values.
    /// Its slots are the lanes and the fault record.
    pub(crate) fn describe(&self, args: &P::Args<'_>) -> Result<(BindingLayout, u32)> {
        self.with_packet(&Piece { first: 0, rows: 0, ranges: &[] }, 0, None, args, |packet| {
            Ok((self.layout(packet), (packet.words.len() - self.call.params.len()) as u32))
        })
    }

    /// Whether it has a fault record.
    pub(crate) fn can_fail(&self) -> bool {
        let traits = self.call.traced.traits(self.pass.computes_rows());
        traits.checks || (traits.loops && self.call.gpu.limits().caps_loops)
    }

    fn with_packet<T>(
        &self,
        piece: &Piece,
        start: u32,
        report: Option<&Report>,
        args: &P::Args<'_>,
        then: impl FnOnce(&Packet) -> Result<T>,
    ) -> Result<T> {
        let Call { gpu, traced, params, tables, .. } = self.call;
        let lane = |(at, lane): (usize, &Lane)| {
            let (skew, stride) = (lane.skew(gpu.limits()) as u32, lane.stride as u32);
            let unit = unit_of(self.pass.tiling().run * stride);
            LaneArgs {
                buffer: Slot { access: lane.access, range: piece.ranges.get(at).copied() },
                skew,
                residue: Constant(skew.wrapping_add(self.head.wrapping_mul(stride)) % unit),
            }
        };
        let cell = |&word: &u32| {
            let width = (params[word as usize] as usize).max(1);
            CellArgs {
                x: (piece.first % width) as u32,
                y: (piece.first / width) as u32,
                reciprocal: u32::MAX / width as u32,
            }
        };
        let lanes: SmallVec<[_; 8]> = self.lanes.iter().enumerate().map(lane).collect();
        let cells: SmallVec<[_; 2]> = traced.widths.iter().map(cell).collect();
        let record = self.can_fail().then(|| RecordArgs {
            buffer: Slot {
                access: Access::Update,
                range: report.map(|report| report.record.whole()),
            },
            alarm: report.map_or(0, |report| report.alarm.whole().address()),
            dispatch: report.map_or(0, |report| report.dispatch),
            canary_trips: CANARY_TRIPS,
        });
        let run = self.pass.tiling().run;
        let is_in_step = self.pass.computes_rows()
            && self.call.step() >= run
            && (piece.first + self.head as usize).is_multiple_of(run as usize);
        let frame = Frame {
            step: Constant(if is_in_step { run } else { 1 }),
            start,
            end: piece.rows as u32,
            first: piece.first,
            lanes: &lanes,
            cells: &cells,
            tables,
            record,
            params: Unread(params),
        };
        let mut packet = Packet::default();
        args.send(&mut packet)?;
        frame.send(&mut packet)?;
        then(&packet)
    }

    fn layout(&self, packet: &Packet) -> BindingLayout {
        let slots = packet.slots.iter().map(|slot| slot.access);
        BindingLayout::new(slots, packet.words.len() as u32, self.call.gpu.limits())
    }

    fn kernel(&self, packet: &Packet) -> Result<Arc<Kernel>> {
        let retry = |built: Result<Kernel>, branches| match built {
            Err(error) if error.kind() == ErrorKind::Driver => self.build(packet, branches),
            built => built,
        };
        self.call.traced.variants.get_or_build((self.pass, packet.shape.clone()), || {
            let plain = self.build(packet, Branches::Plain);
            [Branches::Hidden, Branches::Predicated].into_iter().fold(plain, retry)
        })
    }

    fn build(&self, packet: &Packet, branches: Branches) -> Result<Kernel> {
        let (Call { gpu, traced, .. }, tiling) = (self.call, self.pass.tiling());
        let (limits, fast_math, threads) = (gpu.limits(), traced.program.fast_math, tiling.threads);
        let target = Target { limits, floats: traced.floats, fast_math, threads, branches };
        let name = format!("{} {}", P::NAME, traced.program.name);
        Kernel::build(gpu, &name, true, target, self.layout(packet), |s| {
            let mut from = Receiver::new(s, packet.shape.clone());
            let args = P::Args::receive(&mut from);
            let index = if from.far { Ty::U64 } else { Ty::U32 };
            let frame = Frame::receive(&mut from);
            let (start, end) = (frame.start + s.group() * tiling.tile() as u32, frame.end);
            let context = &Context::new(s, traced.clone(), frame, self.pass.computes_rows());
            self.pass.write(&Tile { s, context, tiling, start, end, index }, args);
            context.report_faults();
        })
    }
}
