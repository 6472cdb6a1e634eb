//! Covers a range of rows with runs in lanes, and with the native copy in between.

use std::ops::Range;

use zipwise_core::ir::passes;

use super::inputs::{Input, Inputs, Words};
use super::listing::Listing;
use super::lower::{Outlook, lower};
use super::machine::{Executable, Frame};
use crate::schedule::Failure;
use crate::source::{AnyPlan, Sink};

/// A longer row function takes too long to compile.
const MOST_VALUES: usize = 20_000;
/// After this many rows without a run, short runs are no longer taken for the edges of long ones.
const PATIENCE: usize = 16;

/// What a run has come to.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// The rows that it has computed.
    done: usize,
    /// The rows from its start before any line bends. No listing of its outlook gets further.
    straight: usize,
}

/// A plan's row function as machine code.
pub(crate) struct Compiled {
    pub(crate) inputs: Inputs,
    /// To be tried in this order. The last has the fewest lanes.
    preferred: Vec<Executable>,
    /// For the rows where those fail again and again, if they take anything for granted.
    general: Option<Executable>,
}

/// How many vectors a block should span. More of them hide the latency of each, while they fit in
/// registers, but wait longer for their slowest row.
fn parts(listing: &Listing, has_loop: bool) -> u32 {
    match listing.pressure() {
        _ if listing.diverges => 2,
        ..=2 if has_loop => 8,
        ..=5 => 4,
        _ => 2,
    }
}

impl Compiled {
    /// Gives `None` if the processor or the program does not allow it.
    pub(crate) fn new(plan: &dyn AnyPlan) -> Option<Compiled> {
        Executable::is_supported().then_some(())?;
        let mut program = plan.program().ok()?;
        (program.row.values.len() <= MOST_VALUES).then_some(())?;
        for pass in [passes::hoist_copies, passes::unroll] {
            program.row = pass(&program.row).unwrap_or(program.row);
        }
        let inputs = Inputs::of(&program);
        let [interior, lines, general] = [Outlook::Interior, Outlook::Lines, Outlook::General]
            .map(|outlook| lower(&program, &inputs, outlook));
        let wide = |listing| Executable::new(listing, parts(listing, program.row.has_loop()));
        let mut preferred = vec![wide(&interior)?];
        if interior != lines {
            preferred.push(wide(&lines)?);
        }
        preferred.push(Executable::new(&lines, 1)?);
        let general = if lines != general { Executable::new(&general, 1) } else { None };
        Some(Compiled { inputs, preferred, general })
    }

    /// The fewest rows that lanes can take.
    pub(crate) fn narrowest(&self) -> usize {
        self.preferred.last().map_or(usize::MAX, |code| code.width)
    }

    /// Computes `range`, and gives how many of its rows were computed in lanes.
    ///
    /// # Safety
    ///
    /// As for [`AnyPlan::native`]. This must be the code of `plan`, and `words` must be bound to it.
    pub(crate) unsafe fn compute(
        &self,
        (plan, words): (&dyn AnyPlan, &Words),
        range: Range<usize>,
        sink: Sink<'_>,
    ) -> Result<usize, Failure> {
        let (mut words, mut frame) = (Words::from_slice(words), Frame::new());
        self.inputs.direct(&mut words, sink);
        let mut run = |code: &Executable, row: usize, len: usize| {
            let at = sink.at + (row - range.start);
            for (input, word) in [(Input::Row, row), (Input::Len, len), (Input::At, at)] {
                words[self.inputs.at(input)] = word as u64;
            }
            // SAFETY: the caller's promise, for rows within the range.
            unsafe { code.run(&mut frame, &words) }
        };
        let (narrowest, mut row, mut in_lanes) = (self.narrowest(), range.start, 0);
        // The rows since the last run.
        let mut missed = 0;
        while row < range.end {
            let mut progress = Progress { done: 0, straight: range.end - row };
            for code in &self.preferred {
                if progress.done == 0 && progress.straight >= code.width {
                    progress = run(code, row, range.end - row);
                }
            }
            let (done, rest) = (progress.done, progress.straight - progress.done);
            (row, in_lanes) = (row + done, in_lanes + done);
            let len = if done > 0 {
                // The edges between the lines of a grid are all alike.
                let gap = Some(std::mem::take(&mut missed)).filter(|&gap| gap < PATIENCE);
                gap.unwrap_or(0).max(if rest < narrowest { rest } else { 0 })
            } else if rest < narrowest && missed < PATIENCE {
                rest
            } else {
                // The longer no run has started, the more rows pass before the next try.
                missed.max(1)
            };
            let len = len.min(range.end - row);
            let general = self.general.as_ref().filter(|code| len >= code.width);
            let done = general.map_or(0, |code| run(code, row, len).done);
            if done < len {
                let sink = sink.after(row + done - range.start);
                // SAFETY: the caller's promise, for rows within the range.
                unsafe { plan.native(row + done..row + len, sink) }?;
            }
            (row, missed, in_lanes) = (row + len, missed + len, in_lanes + done);
        }
        Ok(in_lanes)
    }
}
