//! Reduces each of many short spans of rows on its own, in the order of the balanced tree.
//!
//! Every span has `most` *ranks*, of which its rows take the first. A thread reduces a *share* of
//! consecutive ranks, and the shares of a span are joined in shared memory. A thread whose ranks have
//! no row computes the nearest that exists and drops it, so that no load waits behind a branch.

use smallvec::SmallVec;
use zipwise_core::call::{Job, Memory, Spans};
use zipwise_core::element::array::data_of;
use zipwise_core::error::Result;
use zipwise_core::ir::{Binary, Role, Ty};
use zipwise_core::memory::Storage;

use super::columns::Columns;
use super::stored::with_stored;
use crate::launch::{Call, Launcher, MAX_PIECE_ROWS, Pass, Region, Tile, arguments};
use crate::runtime::{Buffer, Gpu, Lane, Piece, Range};
use crate::spirv::{Environment, Val};
use crate::tuning::Tiling;
use crate::tuning::spans::{SpanTiling, SpanWork};
use crate::workgroup::load;
use crate::workgroup::nodes::{Nodes, Slots, Variables, choose};
use crate::workgroup::reduce::tree;
use crate::workgroup::words::{join, split};

impl Gpu {
    /// For each of `spans`, the tree of its rows of `job`, or the value of `Init` if it has none. The
    /// job has no filter and no update. If rows or combinations fault, the error is any of those.
    pub fn reduce_spans(
        &self,
        job: &Job,
        spans: Spans<'_>,
    ) -> Result<(usize, Vec<Box<dyn Storage>>)> {
        let call = Call::new(self, job)?;
        let totals = Columns::new(self, &call.output_sizes(), spans.count())?;
        match bound_whole(&call) {
            _ if totals.len == 0 => {}
            Some(ranges) => reduce(&call, spans, Input::Source(&ranges), &totals)?,
            None => with_stored(&call, |rows| reduce(&call, spans, Input::Stored(rows), &totals))?,
        }
        call.check()?;
        Ok(totals.into_storage())
    }
}

/// A range for each column, if one piece can reach all rows.
fn bound_whole<'a>(call: &Call<'a>) -> Option<SmallVec<[Range<'a>; 8]>> {
    let whole = |lane: &Lane<'a>| match lane.memory {
        Memory::Device(storage, offset) => {
            Buffer::of(storage).binding(offset, call.rows * lane.stride)
        }
        Memory::Host(_) => None,
    };
    (1..=MAX_PIECE_ROWS).contains(&call.rows).then(|| call.columns.iter().map(whole).collect())?
}

/// Where the rows come from.
enum Input<'a> {
    /// The row function, whose columns are these.
    Source(&'a [Range<'a>]),
    /// A region for each column, of one row at least.
    Stored(&'a [Region<'a>]),
}

fn reduce(call: &Call, spans: Spans<'_>, input: Input<'_>, totals: &Columns) -> Result<()> {
    let (ranges, stored, source) = match input {
        Input::Source(ranges) => (ranges, &[][..], true),
        Input::Stored(regions) => (&[][..], regions, false),
    };
    let (most, mut bounds) = (spans.most(), None);
    let (cut, len, inner) = match spans {
        Spans::Lines { len, inner: 1, .. } if len <= most || len % most == 0 => {
            (Cut::Even, len.min(most), 1)
        }
        Spans::Lines { len, inner, .. } => {
            (if inner == 1 { Cut::Ragged } else { Cut::Spaced }, len, inner)
        }
        Spans::Listed { bounds: listed, .. } => {
            let (storage, offset) =
                data_of(listed).on_device().expect("the bounds are on the device");
            let size = size_of::<usize>() as u32;
            bounds = Some(Region { buffer: Buffer::of(storage), offset, size, len: listed.len() });
            (Cut::Listed, 0, 1)
        }
    };
    let strides: SmallVec<[u32; 8]> = match source {
        true => call.columns.iter().map(|lane| lane.stride as u32).collect(),
        false => call.output_sizes(),
    };
    let (row, own) = (&call.program().row, call.traced.traits(false));
    let node_bytes = 4 + row.results.iter().map(|&value| row.ty(value).bytes().max(4)).sum::<u32>();
    let costs = [call.traced.traits(source).cost, own.cost];
    let work = SpanWork {
        strides: &strides,
        most: most as u32,
        is_dense: cut != Cut::Spaced,
        reads_by_position: source && call.traced.pattern.by_position > 0,
        mean: if cut == Cut::Listed { call.rows / spans.count() } else { most },
        costs,
        node_bytes,
    };
    let shape = work.tiling(call.gpu.limits());
    let in_runs = cut == Cut::Even && len > 0 && len % shape.tiling.run as usize == 0;
    let is_full = cut == Cut::Even && len == most && !own.checks && !own.loops;
    let launcher =
        call.launcher(Reduce { shape, most: most as u32, cut, source, in_runs, is_full }).quiet();

    let (piece, totals) = (Piece { first: 0, rows: call.rows, ranges }, &totals.regions());
    let (count, cuts, last_row) =
        (spans.count(), len.div_ceil(most).max(1), call.rows.saturating_sub(1));
    // The walk counts a run for each share, as the tiling does.
    let per_span = most / shape.share as usize * shape.tiling.run as usize;
    let tile = shape.tiling.tile();
    Launcher { lanes: &[], ..launcher }.walk(count * per_span, |items| {
        let step = launcher.max_groups() as usize * tile;
        (0..items.rows).step_by(step).try_for_each(|start| {
            let (first, groups) =
                ((items.first + start) / per_span, step.min(items.rows - start).div_ceil(tile));
            let args = Args { first, count, len, cuts, inner, last_row, bounds, stored, totals };
            launcher.dispatch(&piece, 0, groups as u32, &args)
        })
    })
}

/// How a span finds its rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cut {
    /// All have `len` consecutive rows.
    Even,
    /// They are the cuts of lines of `len` consecutive rows,
    Ragged,
    /// or of rows that are `inner` apart.
    Spaced,
    Listed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reduce {
    shape: SpanTiling,
    most: u32,
    cut: Cut,
    source: bool,
    /// Whether every span is whole runs, which are aligned.
    in_runs: bool,
    /// Whether every rank has a row, and any rows may be combined.
    is_full: bool,
}

arguments! {
    struct Args<'a> => Vals {
        /// The first span of the dispatch, and the number of all spans.
        first: usize,
        count: usize,
        len: usize,
        /// The spans of a line.
        cuts: usize,
        inner: usize,
        last_row: usize,
        bounds: Option<Region<'a>>,
        stored: &'a [Region<'a>],
        totals: &'a [Region<'a>],
    }
}

impl Pass for Reduce {
    const NAME: &'static str = "reduce spans";
    type Args<'a> = Args<'a>;

    fn tiling(&self) -> Tiling {
        self.shape.tiling
    }

    fn computes_rows(&self) -> bool {
        self.source
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, args: Vals<'s>) {
        let (s, SpanTiling { tiling: Tiling { threads, runs, .. }, share, fan }) =
            (tile.s, self.shape);
        let reducer = Reducer { tile, pass: self, args: &args };
        let (nodes, per_span) = (threads * runs, self.most / share);
        let first = args.first.cast(tile.index) + s.group().cast(tile.index) * (nodes / per_span);
        let span_of = |node: Val<'s>| first + (node >> per_span.ilog2()).cast(tile.index);
        let own: Vec<_> = (0..runs).map(|turn| s.thread() + turn * threads).collect();
        let shares: Vec<_> = own
            .iter()
            .map(|&node| (reducer.span(span_of(node)), (node & (per_span - 1)) * share))
            .collect();
        let roots = reducer.shares(&shares);
        if per_span == 1 {
            return own
                .iter()
                .zip(roots)
                .for_each(|(&node, root)| reducer.emit(span_of(node), root));
        }

        let slots = Slots::new(s, reducer, nodes, 0);
        own.iter().zip(&roots).for_each(|(&node, root)| slots.set(node, root));
        let mut stride = 1;
        while stride < per_span {
            let count = fan.min(per_span / stride);
            s.barrier();
            tile.for_each_below(nodes / (stride * count), |at| {
                let (first, mut parts) = (at * (stride * count), 0..);
                let mut leaf = || slots.get(first + parts.next().unwrap_or(0) * stride);
                let root = tree((s.u32(0), 0), count, &mut leaf, &|a, b, _| reducer.join(a, b));
                if stride * count == per_span {
                    reducer.emit(span_of(first), root)
                } else {
                    slots.set(first, &root)
                }
            });
            stride *= count;
        }
    }
}

/// The rows of a span.
#[derive(Clone, Copy)]
struct Rows<'s> {
    start: Val<'s>,
    /// A `U32`, which is 0 past the last span.
    len: Val<'s>,
}

/// The tree of some ranks.
#[derive(Clone)]
struct Partial<'s> {
    /// Garbage unless `present`.
    leaves: Vec<Val<'s>>,
    /// Whether the first rank has a row, and no fault has made garbage of it.
    present: Val<'s>,
}

#[derive(Clone, Copy)]
struct Reducer<'s, 'a> {
    tile: &'a Tile<'s, 'a>,
    pass: &'a Reduce,
    args: &'a Vals<'s>,
}

impl<'s> Reducer<'s, '_> {
    fn span(&self, number: Val<'s>) -> Rows<'s> {
        let (&Vals { count, len, cuts, inner, .. }, most) = (self.args, self.pass.most);
        let [count, len, cuts, inner] = [count, len, cuts, inner].map(|x| x.cast(self.tile.index));
        let at = number.min(count - 1);
        let cut_of = |cuts_before: Val<'s>| {
            let line = cuts_before / cuts;
            let skipped = (cuts_before - line * cuts) * most;
            (line * len + skipped, (len - skipped).min(most))
        };
        let (start, len) = match (self.pass.cut, self.args.bounds) {
            (_, Some(bounds)) => {
                let ty = Ty::int(bounds.size as usize, false);
                let [start, end] = [at, at + 1]
                    .map(|at| join(ty, &mut bounds.load(at).into_iter()).cast(self.tile.index));
                (start, end - start)
            }
            (Cut::Spaced, _) => {
                let (step, len) = cut_of(at / inner);
                (step * inner + (at - at / inner * inner), len)
            }
            (Cut::Ragged, _) => cut_of(at),
            _ => (at * len, len),
        };
        Rows { start, len: number.lt(count).select(len.cast(Ty::U32), 0) }
    }

    /// The tree of each share, given its span and its first rank.
    fn shares(&self, shares: &[(Rows<'s>, Val<'s>)]) -> Vec<Partial<'s>> {
        let SpanTiling { tiling, share, .. } = self.pass.shape;
        match share == tiling.run {
            true => self.runs(shares),
            false => shares.iter().map(|&(rows, rank)| self.looped(rows, rank, share)).collect(),
        }
    }

    /// The tree of `count` ranks, in a nest of loops with one copy of the code for a run.
    fn looped(&self, rows: Rows<'s>, rank: Val<'s>, count: u32) -> Partial<'s> {
        let s = self.tile.s;
        if count == self.pass.shape.tiling.run {
            return self.runs(&[(rows, rank)]).remove(0);
        }
        let (result, next) = (Variables::zeros(s, self.words()), s.var(rank));
        s.repeat_rolled(|| {
            s.guard_variables();
            let at = next.get();
            let (left, own) = (self.unpack(&result.get()), self.looped(rows, at, count / 2));
            let (is_first, right) = (at.eq(rank), self.only_if(at.ne(rank), own.clone()));
            result.set(choose(is_first, &self.pack(&own), &self.pack(&self.join(&left, &right))));
            s.break_if(!is_first | (at + count / 2).ge(rows.len));
            let following = at + count / 2;
            next.set(if self.pass.cut == Cut::Listed { s.afresh(following) } else { following });
        });
        self.unpack(&result.get())
    }

    /// The tree of a run from each of `starts`, with all loads first.
    fn runs(&self, starts: &[(Rows<'s>, Val<'s>)]) -> Vec<Partial<'s>> {
        let (Tile { s, context, index, .. }, run) = (*self.tile, self.pass.shape.tiling.run);
        let together = if self.pass.in_runs { run } else { 1 };
        let step = if self.pass.cut == Cut::Spaced {
            self.args.inner.cast(index)
        } else {
            s.constant(index, 1)
        };
        let place = |rows: Rows<'s>, rank: Val<'s>| {
            let rank = rank.min(rows.len.binary(Binary::Max, together) - together).cast(index);
            (rows.start + rank * step).min(self.args.last_row.cast(index) - (together - 1))
        };
        let places = starts.iter().flat_map(|&(rows, rank)| {
            (0..run).step_by(together as usize).map(move |at| place(rows, rank + at))
        });
        let mut leaves = Vec::new();
        if self.pass.source {
            let items: Vec<_> = places.map(|place| place.cast(Ty::U32)).collect();
            for mut source in context.sources(&items, together) {
                leaves.extend((0..together).map(|_| source.next_row().0));
            }
        } else {
            let places = places.flat_map(|place| (0..together).map(move |at| place + at));
            leaves.extend(places.map(|place| load::stored(self.tile, &self.args.stored, place)));
        }
        let mut leaves = leaves.into_iter();
        let root = |&(rows, rank): &(Rows<'s>, Val<'s>)| {
            let mut ranks = 0..;
            let mut leaf = || {
                let at = ranks.next().unwrap_or(0) / together * together;
                let leaves = leaves.next().expect("each rank has been computed");
                self.only_if((rank + at).lt(rows.len), Partial { leaves, present: s.bool(true) })
            };
            tree((s.u32(0), 0), run, &mut leaf, &|left, right, _| self.join(left, right))
        };
        starts.iter().map(root).collect()
    }

    fn join(&self, left: &Partial<'s>, right: &Partial<'s>) -> Partial<'s> {
        let (Tile { s, context, .. }, inputs) =
            (*self.tile, [&left.leaves[..], &right.leaves].concat());
        let combined = context.call(Role::Combine, &inputs, left.present & right.present, s.u32(0));
        let leaves = choose(right.present, &combined, &left.leaves);
        self.only_if(s.bool(true), Partial { leaves, present: left.present })
    }

    fn emit(&self, span: Val<'s>, root: Partial<'s>) {
        let Tile { s, context, index, .. } = *self.tile;
        s.when(span.lt(self.args.count.cast(index)), || {
            let identity = context.call(Role::Init, &[], s.bool(true), s.u32(0));
            let columns = load::columns(self.tile, &choose(root.present, &root.leaves, &identity));
            self.args.totals.iter().zip(columns).for_each(|(view, words)| view.store(span, &words));
        });
    }

    fn types(&self) -> impl Iterator<Item = Ty> {
        let row = &self.tile.context.program().row;
        row.results.iter().map(|&value| row.ty(value))
    }
}

impl<'s> Nodes<'s> for Reducer<'s, '_> {
    type Node = Partial<'s>;

    fn words(&self) -> u32 {
        self.types().map(|ty| ty.bytes().div_ceil(4)).sum::<u32>() + u32::from(!self.pass.is_full)
    }

    fn pack(&self, node: &Partial<'s>) -> Vec<Val<'s>> {
        let flag = (!self.pass.is_full).then_some(node.present);
        node.leaves.iter().copied().chain(flag).flat_map(split).collect()
    }

    fn unpack(&self, words: &[Val<'s>]) -> Partial<'s> {
        let words = &mut words.iter().copied();
        let leaves = self.types().map(|ty| join(ty, words)).collect();
        Partial { leaves, present: words.next().map_or(self.tile.s.bool(true), |flag| flag.ne(0)) }
    }

    fn merge(&self, left: &Partial<'s>, right: &Partial<'s>, _: [Val<'s>; 2]) -> Partial<'s> {
        self.join(left, right)
    }

    /// The garbage of a thread that has faulted is absent too: a combination might loop on it for ever.
    fn only_if(&self, exists: Val<'s>, node: Partial<'s>) -> Partial<'s> {
        if self.pass.is_full {
            return node;
        }
        Partial { present: node.present & exists & !self.tile.context.faulted(), ..node }
    }
}
