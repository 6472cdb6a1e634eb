//! Covers a range of rows with runs in lanes, and with the native copy in between.

use std::ops::Range;

use zipwise_core::ir::{Function, Stmt, passes};

use super::executable::{Executable, Frame};
use super::inputs::{Input, Inputs, Words};
use super::listing::{Listing, Progress};
use super::lower::{Outlook, lower};
use super::portable::Interpreted;
use crate::schedule::Failure;
use crate::source::{AnyPlan, Sink};

/// A row function with more statements, items in variables or levels of nesting takes too long to
/// compile, or too much of the stack.
const MOST_STATEMENTS: usize = 20_000;
const MOST_ITEMS: u64 = 1 << 15;
const DEEPEST: usize = 96;
/// The most statements of an unrolled loop. Most of a stencil's are for its edges, and never run.
const UNROLLED_STATEMENTS: u32 = 8000;
/// The most bytes of registers and arrays.
const LARGEST_FRAME: usize = 4 << 20;
/// After this many rows without a run, short runs are no longer taken for the edges of long ones.
const PATIENCE: usize = 16;

/// A plan's row function, ready to run in lanes.
pub(crate) struct Compiled {
    pub(crate) inputs: Inputs,
    /// To be tried in this order. The last has the fewest lanes.
    preferred: Vec<Box<dyn Executable>>,
    /// For the rows where those fail again and again, if they take anything for granted.
    general: Option<Box<dyn Executable>>,
}

fn is_modest(row: &Function) -> bool {
    /// The statements of a block, unless it nests too deeply.
    fn count(block: &[Stmt], depth: usize) -> Option<usize> {
        let within = |stmt: &Stmt| match stmt {
            Stmt::If { then, otherwise, .. } => {
                Some(count(then, depth + 1)? + count(otherwise, depth + 1)?)
            }
            Stmt::Loop(body) => count(body, depth + 1),
            _ => Some(0),
        };
        (depth <= DEEPEST).then(|| block.iter().map(|stmt| Some(1 + within(stmt)?)).sum())?
    }
    row.vars.iter().map(|var| u64::from(var.len)).sum::<u64>() <= MOST_ITEMS
        && count(&row.body, 0).is_some_and(|count| count <= MOST_STATEMENTS)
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

/// `listing`, with blocks of `parts` times the narrowest. It is interpreted if that is asked for, on
/// other processors than x86-64 with AVX2, and where memory cannot be made executable.
fn executable(listing: &Listing, parts: u32, interpret: bool) -> Option<Box<dyn Executable>> {
    let compiled: Option<Box<dyn Executable>> = match interpret {
        #[cfg(target_arch = "x86_64")]
        false => super::x86::MachineCode::new(listing, parts).map(|code| Box::new(code) as _),
        _ => None,
    };
    let code = compiled.unwrap_or_else(|| Box::new(Interpreted::new(listing, parts)));
    (code.frame_bytes() <= LARGEST_FRAME).then_some(code)
}

impl Compiled {
    /// Gives `None` if the plan has no IR, or too much of it.
    pub(crate) fn new(plan: &dyn AnyPlan, interpret: bool) -> Option<Compiled> {
        let mut program = plan.program().ok()?;
        is_modest(&program.row).then_some(())?;
        for pass in [passes::hoist_copies, passes::unroll::<UNROLLED_STATEMENTS>] {
            program.row = pass(&program.row).unwrap_or(program.row);
        }
        let inputs = Inputs::of(&program);
        let [interior, lines, general] = [Outlook::Interior, Outlook::Lines, Outlook::General]
            .map(|outlook| lower(&program, &inputs, outlook));
        let wide = |listing| executable(listing, parts(listing, program.row.has_loop()), interpret);
        let mut preferred = vec![wide(&interior)?];
        if interior != lines {
            preferred.push(wide(&lines)?);
        }
        preferred.push(executable(&lines, 1, interpret)?);
        let general = if lines != general { executable(&general, 1, interpret) } else { None };
        Some(Compiled { inputs, preferred, general })
    }

    /// The fewest rows that lanes can take.
    pub(crate) fn narrowest(&self) -> usize {
        self.preferred.last().map_or(usize::MAX, |code| code.width())
    }

    /// Computes `range`, and gives how many of its rows were computed in lanes.
    ///
    /// # Safety
    ///
    /// As for [`AnyPlan::native`]. This must be the code of `plan`, and `words` must be bound to it.
    pub(crate) unsafe fn compute(
        &self,
        (plan, words): (&dyn AnyPlan, &[u64]),
        range: Range<usize>,
        sink: Sink<'_>,
    ) -> Result<usize, Failure> {
        let (mut words, mut frame) = (Words::from_slice(words), Frame::new());
        self.inputs.direct(&mut words, sink);
        let mut run = |code: &dyn Executable, row: usize, len: usize| {
            let at = sink.at + (row - range.start);
            for (input, word) in [(Input::Row, row), (Input::Len, len), (Input::At, at)] {
                words[self.inputs.at(input)] = word as u64;
            }
            // SAFETY: the code and `words` are this plan's, and the frame's rows are within the caller's range.
            unsafe { code.run(&mut frame, &words) }
        };
        let (narrowest, mut row, mut in_lanes) = (self.narrowest(), range.start, 0);
        // The rows since the last run.
        let mut missed = 0;
        while row < range.end {
            let mut progress = Progress { done: 0, straight: range.end - row };
            for code in &self.preferred {
                if progress.done == 0 && progress.straight >= code.width() {
                    progress = run(&**code, row, range.end - row);
                }
            }
            let (done, rest) = (progress.done, progress.straight - progress.done);
            (row, in_lanes) = (row + done, in_lanes + done);
            let len = if done > 0 {
                // The edges between the lines of a grid are all alike.
                let gap = Some(std::mem::take(&mut missed)).filter(|&gap| gap < PATIENCE);
                gap.unwrap_or(0).max(if rest < narrowest { rest } else { 0 })
            } else if rest < narrowest && missed < PATIENCE {
                rest.max(1)
            } else {
                // The longer no run has started, the more rows pass before the next try.
                missed.max(1)
            };
            let len = len.min(range.end - row);
            let general = self.general.as_ref().filter(|code| len >= code.width());
            let done = general.map_or(0, |code| run(&**code, row, len).done);
            if done < len {
                let sink = sink.after(row + done - range.start);
                // SAFETY: these rows are within the caller's range, for which `sink` has room.
                unsafe { plan.native(row + done..row + len, sink) }?;
            }
            (row, missed, in_lanes) = (row + len, missed + len, in_lanes + done);
        }
        Ok(in_lanes)
    }
}
