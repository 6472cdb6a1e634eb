//! Plans: lazy sequences of rows. Each source and step is a type in a file of its own.
//!
//! A plan is read in three ways, which visit its parts in one order. `bind` hands over its
//! columns and captures, `trace` records its IR, and `row` computes one row on the CPU.

mod apply;
mod bundle;
mod column;
mod columns;
pub mod combining;
pub mod comparing;
mod elements;
mod fast_math;
mod filter;
mod indices;
mod keying;
mod map;
pub mod outputs;
mod pairs;
mod position;
mod present;
mod repeat;
mod search;
pub mod sums;
mod view;
mod zip;

pub use apply::{
    Apply, Compose, Find, First, Nothing, OnFirst, OnRest, Only, Prepend, Rest, RowFn,
};
pub(crate) use apply::{captures_its_field, captures_nothing};
pub use column::{Owning, Prepared, Read, Update};
pub use columns::{Columns, Part, RawArrays};
pub(crate) use combining::scalars_of;
pub use combining::{Combines, Combining};
pub use elements::{Elements, ElementsMut};
pub use fast_math::FastMath;
pub use filter::{Filter, Flagged};
pub use indices::{Indices, Indices2d, Indices3d, Numbered, indices, indices_2d, indices_3d};
pub use keying::{ByKernel, Descending, Keying, NanFirst, Probe, ThenBy};
pub use map::Map;
pub use pairs::{Described, Pairwise};
pub use position::{Addressed, Below, Position, Widen};
pub use present::{Present, WherePresent};
pub use repeat::Repeat;
pub use search::{EqualRange, Falls, Height, NotAfter, RunsOfShare, Search, partition_point};
pub use view::{Gather, View};
pub use zip::{Input, Inputs, Zip, zip};

use crate::element::row::{self, Row};
use crate::error::fault::Fault;
use crate::lang::trace::{self, Node};
use crate::memory::bind::Bind;
use crate::memory::shape::Shape;

/// The first element in host memory of each column that `bind` passed, in order.
pub type Starts<'a> = std::slice::Iter<'a, *mut u8>;

/// One row, or `None` if a filter drops it.
pub type Computed<R> = Result<Option<R>, Fault>;

/// What backends need of a plan.
pub trait Steps: Bind + Sized {
    /// The columns of each row.
    #[doc(hidden)]
    type Columns: Row;
    /// Whether it may drop rows.
    #[doc(hidden)]
    const FILTERED: bool;
    /// Whether it allows fast math.
    #[doc(hidden)]
    const FAST_MATH: bool;
    /// Whether it has a `&mut` input.
    #[doc(hidden)]
    const IN_PLACE: bool;
    /// Whether its columns are those that it binds, as they stand.
    #[doc(hidden)]
    const STORED: bool = false;

    /// Tells it where its columns are, so that `row` loads nothing but elements.
    #[doc(hidden)]
    fn prepare(&mut self, starts: &mut Starts<'_>);

    /// Computes source row `at`.
    ///
    /// # Safety
    ///
    /// It must have been prepared with columns that are still valid, `at` must be in all of them,
    /// and no other thread may be computing the same row.
    #[doc(hidden)]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns>;

    /// Records a row, and appends a node for each column.
    #[doc(hidden)]
    fn trace(&self, columns: &mut Vec<Node>);
}

/// Records a row of `plan`, and gives each column's node and shape.
pub fn traced_columns<P: Steps>(plan: &P) -> Vec<(Node, &'static Shape)> {
    let mut nodes = Vec::new();
    plan.trace(&mut nodes);
    with_shapes(nodes, &row::shapes::<P::Columns>())
}

fn with_shapes(nodes: Vec<Node>, shapes: &[&'static Shape]) -> Vec<(Node, &'static Shape)> {
    nodes.into_iter().zip(shapes.iter().copied()).collect()
}

/// Records the row function of `plan`, within [`trace::program`].
pub fn trace_row<P: Steps>(plan: &P) {
    trace::row(traced_columns(plan));
}

/// A row's columns as one value: an element for one column, and a tuple for several.
pub fn value_node(mut columns: Vec<Node>) -> Node {
    if columns.len() == 1 { columns.remove(0) } else { Node::group(columns) }
}
