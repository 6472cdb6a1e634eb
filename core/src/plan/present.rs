//! Filtered rows that keep their places, behind a flag that says whether each is there.

use frunk::HCons;

use super::combining::{nodes_of, record_if, scalars_of};
use super::{Combining, Computed, Starts, Steps, captures_its_field};
use crate::element::Typed;
use crate::element::row::{self, Row};
use crate::error::fault::Fault;
use crate::ir::{Binary, Ty, Value};
use crate::lang::trace::{self, Node, build};
use crate::memory::bind::{Bind, Binder};
use crate::memory::shape::Shape;

/// Every source row of a plan, behind a flag that is false if a filter drops it. The other columns of
/// such a row are valid, but mean nothing. [`Compose::flagged`](super::Compose::flagged) undoes it.
///
/// It ends every filter of the row so far, so it must not be zipped behind one.
pub struct Present<P: Steps> {
    source: P,
    absent: P::Columns,
}

impl<P: Steps> Present<P> {
    /// The rows of `source`.
    pub fn new(source: P) -> Self {
        Present { source, absent: row::from_bits([]) }
    }
}

impl<P: Steps> Bind for Present<P> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.source.bind(binder);
    }
}

impl<P: Steps> Steps for Present<P> {
    type Columns = HCons<bool, P::Columns>;
    const FILTERED: bool = false;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.source.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<Self::Columns> {
        // SAFETY: the source was prepared with this plan, and has the same rows.
        let row = unsafe { self.source.row(at) }?;
        Ok(Some(HCons { head: row.is_some(), tail: row.unwrap_or(self.absent) }))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let mut row = Vec::new();
        self.source.trace(&mut row);
        let mut scalars = scalars_of::<P::Columns>(&row);
        let kept = trace::end_filters(&mut scalars).unwrap_or(trace::constant(Ty::Bool, 1));
        // A dropped row's scalars are zeros, which need not be a variant of an enum.
        let blank = row::shapes::<P::Columns>().into_iter().flat_map(Shape::blank);
        for (scalar, bits) in scalars.iter_mut().zip(blank).filter(|(_, bits)| *bits != 0) {
            *scalar = build(|b| {
                let valid = b.constant(b.ty(*scalar), bits);
                b.select(kept, *scalar, valid)
            });
        }
        columns.push(Node::Scalar(kept));
        columns.extend(nodes_of::<P::Columns>(scalars));
    }
}

captures_its_field!(WherePresent);

/// Combines the rows of a [`Present`]. Where one side is not there, the result is the other.
pub struct WherePresent<C>(pub C);

impl<R: Row, C: Combining<R>> Combining<HCons<bool, R>> for WherePresent<C> {
    #[inline(always)]
    fn combine(
        &self,
        left: HCons<bool, R>,
        right: HCons<bool, R>,
    ) -> Result<HCons<bool, R>, Fault> {
        Ok(match (left.head, right.head) {
            (true, true) => HCons { head: true, tail: self.0.combine(left.tail, right.tail)? },
            (true, false) => left,
            (false, _) => right,
        })
    }

    fn record_combine(&self, mut left: Vec<Node>, mut right: Vec<Node>) -> Vec<Value> {
        let flags = [&mut left, &mut right].map(|row| row.remove(0).scalar(bool::SHAPE));
        let sides = scalars_of::<R>(&left).into_iter().zip(scalars_of::<R>(&right));
        let alone = sides.map(|(left, right)| build(|b| b.select(flags[0], left, right))).collect();
        let [both, either] =
            [Binary::And, Binary::Or].map(|op| trace::binary(op, flags[0], flags[1]));
        [vec![either], record_if(both, || self.0.record_combine(left, right), || alone)].concat()
    }
}
