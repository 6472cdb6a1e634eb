//! The methods of ranges that do not iterate.

use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use zipwise_macros::extension;

use crate::element::Ordered;
use crate::ir::{Binary, Ty};
use crate::lang::trace::compare::relate;
use crate::lang::trace::sym::Kind;
use crate::lang::trace::{Sym, binary, constant};

/// A range of `Self::End`s.
pub trait Interval: RangeBounds<Self::End> {
    /// The type of its ends.
    type End;
}

macro_rules! intervals {
    ($($name:ident)*) => {$(
        impl<T> Interval for $name<T> {
            type End = T;
        }
    )*};
}

intervals!(Range RangeFrom RangeTo RangeInclusive RangeToInclusive);

/// Whether a range of this kind includes its end.
fn is_closed(kind: &Kind) -> bool {
    matches!(*kind, Kind::Shaped(shape) if shape.is_closed_range())
}

/// An end of a range of indices, or 0 if the range lacks it.
fn or_zero(end: &Sym) -> Sym {
    end.read().present().unwrap_or(constant(Ty::int(size_of::<usize>(), false), 0).into())
}

#[extension]
impl<T, R: Interval<End = T>> RangeMethods<T> for R {
    /// Its start, or 0.
    #[twin]
    #[native(if let Bound::Included(&start) = self.start_bound() { start.into() } else { 0 })]
    fn _first(&self) -> usize
    where
        T: Copy + Into<usize>,
    {
        Ok(or_zero(&this.record()?.1[0]))
    }

    /// Its end as it is written, or 0, and whether it includes that.
    #[twin]
    #[native(match self.end_bound() {
        Bound::Included(&end) => (end.into(), true),
        Bound::Excluded(&end) => (end.into(), false),
        Bound::Unbounded => (0, false),
    })]
    fn _last(&self) -> (usize, bool)
    where
        T: Copy + Into<usize>,
    {
        let (kind, ends) = this.record()?;
        Ok(Sym::tuple([or_zero(&ends[1]), Sym::bool(is_closed(&kind))]))
    }

    #[twin]
    #[native(RangeBounds::contains(self, item))]
    fn contains(&self, item: &T) -> bool
    where
        T: PartialOrd + Ordered,
    {
        let (kind, ends) = this.record()?;
        let below = if is_closed(&kind) { Binary::Le } else { Binary::Lt };
        let open = constant(Ty::Bool, 1);
        let above = relate(Binary::Le, &ends[0], item).unwrap_or(open);
        Ok(binary(Binary::And, above, relate(below, item, &ends[1]).unwrap_or(open)).into())
    }
}

#[extension]
impl<T> ClosedRangeMethods<T> for RangeInclusive<T> {
    #[twin]
    fn start(&self) -> &T {
        Ok(Sym::pointer(false, this.field("start")?))
    }

    #[twin]
    fn end(&self) -> &T {
        Ok(Sym::pointer(false, this.field("end")?))
    }

    fn is_empty(&self) -> bool
    where
        T: PartialOrd + Ordered,
    {
        !(self.start() <= self.end())
    }
}

#[extension]
impl<T> OpenRangeMethods<T> for Range<T> {
    fn is_empty(&self) -> bool
    where
        T: PartialOrd + Ordered,
    {
        !(self.start < self.end)
    }
}
