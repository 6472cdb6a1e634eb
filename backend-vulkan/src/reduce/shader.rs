//! The shader that reduces a tile: a tree within each thread, then one across the workgroup.
//!
//! Where a combination can fault, each thread visits its nodes in post-order, so that its first fault
//! is the one that a sequential walk would meet first.

use zipwise_core::ir::Role;

use super::partial::{Format, Partial};
use crate::kernel::{Context, Run};
use crate::spirv::{Environment, Place, Rows, Shader, Val};
use crate::tiling::Tiling;

/// The words of a launch: its first item, the end of the piece, and the index of its first partial.
pub(super) const WORDS: u32 = 3;

pub(super) fn write<'s>(
    context: &Context<'s>,
    format: &Format,
    tiling: Tiling,
    fan: Option<u32>,
    source: bool,
) {
    let s = context.shader;
    let [start, end, first_partial] = [0, 1, 2].map(|at| s.word(at));
    let reducer = Reducer { s, context, format, tiling, source, end };
    let tile = start + s.group() * tiling.tile() as u32;
    let emit = |partial| {
        let (layout, buffer) = (&format.layout, context.buffer(0));
        let offset = (first_partial + s.group()) * layout.size;
        Rows { buffer, layout, offset, residue: 0, count: 1 }.store([partial]);
    };
    match fan {
        Some(fan) => {
            context.rank_faults_by_run(start, tiling.run);
            reducer.interleaved(tile, fan, emit);
        }
        None => {
            let own = reducer.thread(tile + s.thread() * tiling.span(), tiling.runs);
            reducer.workgroup(tile, own, emit);
        }
    }
}

struct Reducer<'s, 'a> {
    s: &'s Shader<'s>,
    context: &'a Context<'s>,
    format: &'a Format,
    tiling: Tiling,
    /// Whether the items are source rows, and not partials.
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
            let (at, next) = (start.get(), start.get() + half);
            let (left, right) = (self.unpack(result.get()), self.runs(at, count / 2, run));
            let left = Partial { present: left.present & at.ne(item), ..left };
            result.set(self.format.pack(self.merge(left, self.unpack(right), next - 1)));
            s.break_if(at.ne(item) | next.ge(self.end));
            start.set(next);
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
                    || self.unpack(partials.next().expect("the tree has `count` leaves"));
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
        if count == 1 {
            return next();
        }
        let left = self.tree(item, count / 2, next);
        let right = self.tree(item + count / 2, count / 2, next);
        self.merge(left, right, item + (count - 1))
    }

    /// The parent of two nodes, whose last item is `last`.
    fn merge(&self, left: Partial<'s>, right: Partial<'s>, last: Val<'s>) -> Partial<'s> {
        let both = left.present & right.present;
        let combined = self.context.call(
            Role::Combine,
            &[&left.leaves[..], &right.leaves].concat(),
            both,
            last,
        );
        let sides = left.leaves.iter().zip(&right.leaves);
        let leaves = sides
            .zip(combined)
            .map(|((&l, &r), combined)| left.present.select(right.present.select(combined, l), r));
        self.unless_faulted(Partial {
            leaves: leaves.collect(),
            present: left.present | right.present,
        })
    }

    fn unless_faulted(&self, mut partial: Partial<'s>) -> Partial<'s> {
        if self.format.drops_faulted {
            partial.present = partial.present & !self.context.faulted();
        }
        partial
    }

    /// Reduces the threads' packed partials, and has one thread `emit` the result.
    ///
    /// A node is kept at the index of its first thread, so one whose right side lies past the end
    /// needs no work.
    fn workgroup(&self, tile: Val<'s>, own: Vec<Val<'s>>, emit: impl FnOnce(Vec<Val<'s>>)) {
        let (s, threads, span) = (self.s, self.tiling.threads, self.tiling.span());
        if threads == 1 {
            return emit(own);
        }
        let (node, thread) = (self.shared_nodes(threads), s.thread());
        node(thread).set(own);

        let round = |level: Val<'s>| {
            s.barrier();
            let half = s.u32(1) << level;
            let (left, mine) = if self.context.traced.traits(false).checks {
                // Faults rank by thread, so a node that can fault is the work of its last thread.
                (thread + 1 - half * 2, ((thread + 1) & (half * 2 - 1)).eq(0))
            } else {
                (thread * half * 2, (thread * half * 2).lt(threads))
            };
            s.when(mine & (tile + (left + half) * span).lt(self.end), || {
                let [a, b] = [left, left + half].map(|at| self.unpack(node(at).get()));
                let last = tile + (left + half * 2) * span - 1;
                node(left).set(self.format.pack(self.merge(a, b, last)));
            });
        };
        if self.context.loops_may_be_cut() {
            (0..threads.ilog2()).for_each(|level| round(s.u32(level)));
        } else {
            s.for_each(s.u32(threads.ilog2()), round);
        }
        s.barrier();
        s.when(thread.eq(0), || emit(node(s.u32(0)).get()));
    }

    /// Reduces a tile whose runs go to the threads in turn, so that loads are contiguous, in rounds
    /// that each join up to `fan` nodes. The combination must have no check and no loop.
    fn interleaved(&self, tile: Val<'s>, fan: u32, emit: impl FnOnce(Vec<Val<'s>>)) {
        let (s, Tiling { threads, run, runs }) = (self.s, self.tiling);
        let (nodes, thread) = (threads * runs, s.thread());
        let node = self.shared_nodes(nodes);
        let whole = || {
            let own: Vec<_> = (0..runs).map(|turn| thread + turn * threads).collect();
            let items: Vec<_> = own.iter().map(|&at| tile + at * run).collect();
            for (at, partial) in own.into_iter().zip(self.each_run(&items, run)) {
                node(at).set(self.format.pack(partial));
            }
        };
        let ragged = || {
            s.for_each(s.u32(runs), |turn| {
                let at = thread + turn * threads;
                node(at).set(self.thread(tile + at * run, 1));
            });
        };
        s.branch((tile + nodes * run).le(self.end), whole, ragged);

        // A node is kept at the index of its first run. Nothing here can fault, so no item is named.
        let join = |first: Val<'s>, stride: u32, count: u32| {
            let mut parts = (0..count).map(|part| first + part * stride);
            self.format.pack(self.tree(tile, count, &mut || {
                let at = parts.next().expect("the tree has `count` leaves");
                let Partial { leaves, present } = self.unpack(node(at).get());
                Partial { leaves, present: present & (tile + at * run).lt(self.end) }
            }))
        };
        let mut stride = 1;
        while stride * fan < nodes {
            let first = thread * (stride * fan);
            s.barrier();
            s.when(first.lt(nodes), || node(first).set(join(first, stride, fan)));
            stride *= fan;
        }
        s.barrier();
        s.when(thread.eq(0), || emit(join(s.u32(0), stride, nodes / stride)));
    }

    /// Declares `len` packed partials in shared memory, and gives the way to each.
    fn shared_nodes(&self, len: u32) -> impl Fn(Val<'s>) -> Places<'s> {
        // A spare item after every 32 spreads strided accesses over the banks.
        let shared: Vec<_> =
            self.format.types().map(|ty| self.s.shared(ty, len + len / 32)).collect();
        move |at| {
            let at = at + (at >> 5);
            Places(shared.iter().map(|array| array.at(at)).collect())
        }
    }

    fn variables(&self) -> Places<'s> {
        Places(self.format.types().map(|ty| self.s.var(self.s.constant(ty, 0))).collect())
    }

    fn unpack(&self, packed: Vec<Val<'s>>) -> Partial<'s> {
        self.format.unpack(packed, self.s.bool(true))
    }
}

/// Where the scalars of a packed partial are kept.
struct Places<'s>(Vec<Place<'s>>);

impl<'s> Places<'s> {
    fn get(&self) -> Vec<Val<'s>> {
        self.0.iter().map(|place| place.get()).collect()
    }

    fn set(&self, values: Vec<Val<'s>>) {
        self.0.iter().zip(values).for_each(|(place, value)| place.set(value));
    }
}
