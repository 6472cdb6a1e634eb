//! Turns a row function into a [`Listing`].
//!
//! An integer that rises by a constant from row to row, or stays the same, is a *line*, and stays in a
//! scalar. So a stencil's coordinates, bounds tests and addresses are computed once for a run, and
//! its reads are plain vector loads. Where a line would wrap, or a test of it would change its
//! outcome, the run ends. Every other value is in lanes, and branches on those become masks.

mod arithmetic;
mod builder;
mod control;
mod expansions;
mod leaves;
mod lines;
mod scalars;
mod variables;

use std::collections::HashSet;

use zipwise_core::ir::Program;

use self::builder::Builder;
use self::control::Walk;
use super::inputs::Inputs;
use super::listing::Listing;

/// What a listing takes for granted. Where that fails, it computes no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outlook {
    /// Nothing.
    General,
    /// Lines stay lines through `%`, `min` and the like, and lie within the grids that they index.
    Lines,
    /// So do a grid's other coordinates, and the end of a slice is far.
    Interior,
}

/// The listing of the row function of `program`.
pub(crate) fn lower(program: &Program, inputs: &Inputs, outlook: Outlook) -> Listing {
    // Each pass takes what loops carry for lines, unless an earlier pass has seen otherwise.
    let mut lessons = HashSet::new();
    loop {
        let (known, mut builder) = (lessons.len(), Builder::new(inputs, outlook));
        Walk::new(&mut builder, program, &program.row, &mut lessons).row();
        if lessons.len() == known {
            return builder.finish(program.row.updates.is_empty(), control::diverges(&lessons));
        }
    }
}
