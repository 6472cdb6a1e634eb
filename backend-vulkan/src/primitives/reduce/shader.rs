//! The shader that reduces a tile: a tree within each thread, then one across the workgroup.
//!
//! Where a combination can fault, each thread visits its nodes in post-order, so that its first fault
//! is the one that a sequential walk would meet first.

use zipwise_core::ir::{Role, Ty};

use super::partial::{Format, Partial};
use crate::launch::{Context, Pass, Region, Run, Tile, arguments};
use crate::runtime::Range;
use crate::spirv::{Environment, Opcode, Shader, Val};
use crate::tuning::Tiling;
use crate::workgroup::load;
use crate::workgroup::nodes::{Nodes, Slots, Variables, choose};
use crate::workgroup::reduce::{in_fans, in_pairs, tree};
use crate::workgroup::words::{self, join, split};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Reduce {
    pub(super) tiling: Tiling,
    /// See [`Reduction::tiling`](crate::tuning::reduce::Reduction::tiling).
    pub(super) fan: Option<u32>,
    /// Whether the items are source rows, and not partials.
    pub(super) source: bool,
}

arguments! {
    /// Where the tiles' partials go.
    pub(super) struct Results<'a> => ResultVals {
        partials: Option<Region<'a>>,
        /// The index of the dispatch's first.
        first: u32,
        /// Or else the columns that get the root, if it has a row.
        row: &'a [Region<'a>],
        /// If the dispatch also joins its tiles' partials, so that only the root goes there.
        joint: Option<Joint<'a>>,
    }
}

arguments! {
    /// What lets the last workgroup to finish reduce the partials of all. No workgroup waits.
    pub(super) struct Joint<'a> => JointVals {
        /// At most one for each run of a tile.
        partials: Region<'a>,
        tiles: u32,
        /// The workgroups that have finished.
        counter: Range<'a>,
    }
}

impl Pass for Reduce {
    const NAME: &'static str = "reduce";
    type Args<'a> = Results<'a>;

    fn tiling(&self) -> Tiling {
        self.tiling
    }

    fn computes_rows(&self) -> bool {
        self.source
    }

    fn ranks(&self) -> u32 {
        self.tiling.threads * if self.fan.is_some() { self.tiling.runs } else { 1 }
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, results: ResultVals<'s>) {
        let Tile { s, context, tiling, end, .. } = *tile;
        let format = &Format::of(&context.traced);
        let reducer = Reducer { s, context, format, tiling, source: self.source, end };
        let own = if results.joint.is_some() { s.u32(0) } else { s.group() };
        let emit = |root: Partial<'s>| match results.partials {
            Some(partials) => {
                let words = words::pack(s, &format.layout, &format.pack(root));
                partials.store(results.first + own, &words);
            }
            None => s.when(root.present, || {
                let columns = results.row.iter().zip(load::columns(tile, &root.leaves));
                columns.for_each(|(view, words)| view.store(s.u32(0), &words));
            }),
        };
        if let Some(fan) = self.fan {
            context.rank_faults_by_run(tiling.run);
            let slots = reducer.interleaved(tile.start);
            return match &results.joint {
                Some(joint) => in_one_dispatch(tile, &slots, fan, joint, emit),
                None => in_fans(tile, &slots, fan, emit),
            };
        }
        let own = reducer
            .unpack_leaves(reducer.thread(tile.start + s.thread() * tiling.span(), tiling.runs));
        if tiling.threads == 1 {
            return emit(own);
        }
        let slots = Slots::new(s, reducer, tiling.threads, 0);
        slots.set(s.thread(), &own);
        in_pairs(tile, &slots, emit);
    }
}

/// Reduces the `slots` of a tile. The last workgroup to do so reduces all tiles, and `emit`s the root.
fn in_one_dispatch<'s>(
    tile: &Tile<'s, '_>,
    slots: &Slots<'s, Reducer<'s, '_>>,
    fan: u32,
    joint: &JointVals<'s>,
    emit: impl FnOnce(Partial<'s>),
) {
    let (s, format, Tiling { threads, runs, .. }) = (tile.s, slots.nodes.format, tile.tiling);
    let (counter, finished) = (joint.counter.word(s.u32(0)), s.shared(Ty::U32, 1).at(s.u32(0)));
    in_fans(tile, slots, fan, |partial| {
        let words = words::pack(s, &format.layout, &format.pack(partial));
        (0..)
            .zip(words)
            .for_each(|(at, word)| joint.partials.word(s.group(), at).set_atomically(word));
        s.fence();
        finished.set(counter.atomic(Opcode::AtomicIAdd, s.u32(1)) + 1);
        s.fence();
    });
    s.barrier();
    s.when(finished.get().eq(joint.tiles), || {
        s.for_each((joint.tiles + (threads - 1)) / threads, |turn| {
            let slot = turn * threads + s.thread();
            let word = |at| joint.partials.word(slot.min(joint.tiles - 1), at).get_atomically();
            let words: Vec<_> = (0..format.layout.size / 4).map(word).collect();
            slots.set(slot, &slots.nodes.unpack_leaves(words::unpack(&format.layout, &words)));
        });
        let tiles = Tile {
            start: s.u32(0),
            end: joint.tiles,
            tiling: Tiling { threads, run: 1, runs },
            ..*tile
        };
        in_fans(&tiles, slots, fan, |root| {
            counter.set_atomically(s.u32(0));
            emit(root);
        });
    });
}

#[derive(Clone, Copy)]
struct Reducer<'s, 'a> {
    s: &'s Shader<'s>,
    context: &'a Context<'s>,
    format: &'a Format,
    tiling: Tiling,
    source: bool,
    end: Val<'s>,
}

impl<'s> Reducer<'s, '_> {
    /// The packed partial of the thread whose first item is `item`: garbage if that is past the end.
    fn thread(&self, item: Val<'s>, runs: u32) -> Vec<Val<'s>> {
        let (s, run) = (self.s, self.tiling.run);
        let result = self.variables();
        let ragged = || s.when(item.lt(self.end), || result.set(self.runs(item, run * runs, 1)));
        if run == 1 {
            ragged();
        } else {
            let whole = || result.set(self.runs(item, runs, run));
            s.branch((item + run * runs).le(self.end), whole, ragged);
        }
        result.get()
    }

    /// Reduces `count` runs of `run` items, in a nest of loops with one copy of the code for a run.
    /// Runs of one item may reach past the end, though not the first.
    fn runs(&self, item: Val<'s>, count: u32, run: u32) -> Vec<Val<'s>> {
        if count == 1 {
            return self.format.pack(self.run(item, run));
        }
        let (s, half) = (self.s, count / 2 * run);
        let (result, start) = (self.variables(), s.var(item));
        s.repeat_rolled(|| {
            s.guard_variables();
            let (at, next) = (start.get(), start.get() + half);
            let (left, right) = (self.unpack_leaves(result.get()), self.runs(at, count / 2, run));
            let left = Partial { present: left.present & at.ne(item), ..left };
            result.set(self.format.pack(self.merge(
                &left,
                &self.unpack_leaves(right),
                [at, next - 1],
            )));
            s.break_if(at.ne(item) | next.ge(self.end));
            start.set(s.afresh(next));
        });
        result.get()
    }

    /// Reduces `count` items that are loaded together.
    fn run(&self, item: Val<'s>, count: u32) -> Partial<'s> {
        self.each_run(&[item], count).remove(0)
    }

    /// [`Reducer::run`] from each of `items`, with all loads first.
    fn each_run(&self, items: &[Val<'s>], count: u32) -> Vec<Partial<'s>> {
        if !self.source {
            let reduce = |&item| {
                let mut partials =
                    self.context.lane(0, &self.format.layout, item, count).load().into_iter();
                let mut next =
                    || self.unpack_leaves(partials.next().expect("the tree has `count` leaves"));
                self.tree(item, count, &mut next)
            };
            return items.iter().map(reduce).collect();
        }
        let reduce = |mut source: Run<'s, '_>| {
            let partial = self.tree(source.item(), count, &mut || {
                let (leaves, present) = source.next_row();
                self.unless_faulted(Partial { leaves, present })
            });
            source.store_updates();
            partial
        };
        self.context.sources(items, count).into_iter().map(reduce).collect()
    }

    fn tree(
        &self,
        item: Val<'s>,
        count: u32,
        next: &mut dyn FnMut() -> Partial<'s>,
    ) -> Partial<'s> {
        tree((item, 1), count, next, &|left, right, items| self.merge(left, right, items))
    }

    fn unless_faulted(&self, mut partial: Partial<'s>) -> Partial<'s> {
        if self.format.drops_faulted {
            partial.present = partial.present & !self.context.faulted();
        }
        partial
    }

    /// A slot for each run of the tile at `start`. The runs go to the threads in turn, so that loads
    /// are contiguous.
    fn interleaved(self, start: Val<'s>) -> Slots<'s, Self> {
        let (s, Tiling { threads, run, runs }) = (self.s, self.tiling);
        let slots = Slots::new(s, self, threads * runs, 0);
        let whole = || {
            let own: Vec<_> = (0..runs).map(|turn| s.thread() + turn * threads).collect();
            let items: Vec<_> = own.iter().map(|&at| start + at * run).collect();
            own.into_iter()
                .zip(self.each_run(&items, run))
                .for_each(|(at, partial)| slots.set(at, &partial));
        };
        let ragged = || {
            s.for_each_rolled(runs, |turn| {
                let at = s.thread() + turn * threads;
                slots.set(at, &self.unpack_leaves(self.thread(start + at * run, 1)));
            });
        };
        s.branch((start + threads * runs * run).le(self.end), whole, ragged);
        slots
    }

    fn variables(&self) -> Variables<'s> {
        Variables::new(self.format.types().map(|ty| self.s.constant(ty, 0)))
    }

    fn unpack_leaves(&self, packed: Vec<Val<'s>>) -> Partial<'s> {
        self.format.unpack(packed, self.s.bool(true))
    }
}

impl<'s> Nodes<'s> for Reducer<'s, '_> {
    type Node = Partial<'s>;

    fn words(&self) -> u32 {
        self.format.words()
    }

    fn pack(&self, partial: &Partial<'s>) -> Vec<Val<'s>> {
        self.format.pack(partial.clone()).into_iter().flat_map(split).collect()
    }

    fn unpack(&self, words: &[Val<'s>]) -> Partial<'s> {
        let words = &mut words.iter().copied();
        self.unpack_leaves(self.format.types().map(|ty| join(ty, words)).collect())
    }

    fn merge(
        &self,
        left: &Partial<'s>,
        right: &Partial<'s>,
        [_, last]: [Val<'s>; 2],
    ) -> Partial<'s> {
        let inputs = [&left.leaves[..], &right.leaves].concat();
        let combined =
            self.context.call(Role::Combine, &inputs, left.present & right.present, last);
        let leaves =
            choose(left.present, &choose(right.present, &combined, &left.leaves), &right.leaves);
        self.unless_faulted(Partial { leaves, present: left.present | right.present })
    }

    fn only_if(&self, exists: Val<'s>, partial: Partial<'s>) -> Partial<'s> {
        Partial { present: partial.present & exists, ..partial }
    }
}
