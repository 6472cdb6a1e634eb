//! The map: one output element for each source row, and updates in place.
//!
//! Its threads take the rows in [`runs`], [`patches`] or [`bands`], as [`tuning::shape`] says.

mod bands;
mod edges;
mod patches;
mod runs;

use smallvec::SmallVec;
use zipwise_core::call::{Job, Operand};
use zipwise_core::error::Result;
use zipwise_core::ir::Layout;

use crate::launch::{Call, Context, Launcher, Pass, Run, Tile, arguments};
use crate::runtime::{Access, Gpu, Lane};
use crate::spirv::{Rows, Val};
use crate::tuning::Tiling;
use crate::tuning::map::{self as tuning, MapWork, Order, Shape, Stride};

impl Gpu {
    /// Computes every row of `job` into `outputs`, one for each of the program's.
    pub fn map(&self, job: &Job, outputs: &[Operand]) -> Result<()> {
        let call = Call::new(self, job)?;
        let outputs = outputs.iter().zip(&call.program().outputs);
        let lane = |(operand, layout): (_, &Layout)| {
            Lane::new(operand, layout.size as usize, Access::Write)
        };
        map(&call, outputs.map(lane))
    }
}

/// Computes every row of `call` into `outputs`.
pub(super) fn map<'a>(call: &'a Call<'a>, outputs: impl Iterator<Item = Lane<'a>>) -> Result<()> {
    if call.rows == 0 {
        return Ok(());
    }
    let lanes: SmallVec<[_; 8]> = call.columns.iter().copied().chain(outputs).collect();
    let launcher = launcher(call, &lanes);
    match launcher.pass.0.order {
        Order::Runs { together } => runs::launch(&launcher, together)?,
        Order::Patches(patch) => patches::launch(&launcher, patch)?,
        Order::Bands => bands::launch(&launcher)?,
    }
    call.check()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Map(pub(crate) Shape);

arguments! {
    /// How the rows of a piece are shared among the threads: one of these, as the order says.
    #[derive(Default)]
    pub(crate) struct Shares => SharesVals {
        runs: Option<runs::Split>,
        patches: Option<patches::Lines>,
        bands: Option<bands::Columns>,
    }
}

/// What launches a map of these lanes: the columns, then the outputs.
pub(crate) fn launcher<'a>(call: &'a Call<'a>, lanes: &'a [Lane<'a>]) -> Launcher<'a, Map> {
    let stride =
        |lane: &Lane| Stride { bytes: lane.stride as u32, written: lane.access != Access::Read };
    let operands: &SmallVec<[_; 20]> = &lanes.iter().map(stride).collect();
    let (pattern, interior) = (call.traced.pattern, call.traced.interior.as_ref());
    let cost = interior.map_or(call.traced.traits(true).cost, |interior| interior.cost);
    let work = MapWork {
        operands,
        cost,
        pattern,
        stencil_reads: interior.map_or(0, |interior| interior.reads),
        grids: call.traced.widths.len(),
        step: call.step(),
    };
    let shape = tuning::shape(&work, call.gpu.limits());
    let head = if shape.tiling.run > 1 { runs::head_of(lanes) } else { 0 };
    Launcher { lanes, head, ..call.launcher(Map(shape)) }
}

impl Pass for Map {
    const NAME: &'static str = "map";
    type Args<'a> = Shares;

    fn tiling(&self) -> Tiling {
        self.0.tiling
    }

    fn ranks(&self) -> u32 {
        self.0.tiling.threads * self.0.tiling.runs
    }

    fn write<'s>(&self, tile: &Tile<'s, '_>, shares: SharesVals<'s>) {
        match (self.0.order, shares) {
            (Order::Runs { together }, SharesVals { runs: Some(split), .. }) => {
                runs::write(tile, split, together)
            }
            (Order::Patches(patch), SharesVals { patches: Some(lines), .. }) => {
                patches::write(tile, lines, patch)
            }
            (Order::Bands, SharesVals { bands: Some(columns), .. }) => bands::write(tile, columns),
            _ => unreachable!("the shares are those of the order"),
        }
    }
}

/// Computes and stores the row `item`.
fn one_row<'s>(context: &Context<'s>, item: Val<'s>) {
    compute(context, vec![context.source(item, 1).at_an_edge()], false);
}

/// Computes the rows of `sources`, and then stores them all. `together` says that the whole workgroup
/// does.
fn compute<'s>(context: &Context<'s>, mut sources: Vec<Run<'s, '_>>, together: bool) {
    let results =
        |source: &mut Run<'s, '_>| Vec::from_iter((0..source.count()).map(|_| source.next_row().0));
    let results: Vec<_> = sources.iter_mut().map(results).collect();
    let store = |place: Rows<'s, '_>, elements: &[&[Val<'s>]]| {
        if together { place.store_together(elements) } else { place.store(elements) }
    };
    let program = context.program();
    for (source, rows) in sources.into_iter().zip(results) {
        let (item, count, mut leaves) = (source.item(), source.count(), 0..0);
        source.store_updates_with(store);
        for (lane, layout) in (program.columns.len()..).zip(&program.outputs) {
            leaves = leaves.end..leaves.end + layout.leaves.len();
            let elements: Vec<_> = rows.iter().map(|row| &row[leaves.clone()]).collect();
            store(context.lane(lane, layout, item, count), &elements);
        }
    }
}
