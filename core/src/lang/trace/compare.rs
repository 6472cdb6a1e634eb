//! Comparisons by structure, as Rust derives them: the first parts that are not equal decide.

use super::flow::{Flow, branch, counted, when};
use super::number::Numeric;
use super::recorder::{binary, binary_const, cast, constant, not, select, ty, unary};
use super::sym::{Kind, Outline};
use super::{LONGEST_UNROLLED, Sym};
use crate::ir::{Binary, Ty, Unary, Value};
use crate::memory::shape::Shape;

/// Whether two values are equal, and whether the relation in question holds between them.
#[derive(Clone, Copy)]
struct Verdict {
    equal: Value,
    holds: Value,
}

/// `a op b`, where `op` is `Eq`, `Ne`, `Lt` or `Le`.
pub(crate) fn relate(op: Binary, a: &Sym, b: &Sym) -> Flow<Value> {
    Ok(compare(op, a, b)?.holds)
}

impl Verdict {
    /// That of two equal values.
    fn tie(op: Binary) -> Verdict {
        let holds = matches!(op, Binary::Eq | Binary::Le);
        Verdict { equal: constant(Ty::Bool, 1), holds: constant(Ty::Bool, holds.into()) }
    }

    fn of(op: Binary, a: Numeric, b: Numeric) -> Verdict {
        Verdict { equal: a.test(Binary::Eq, b), holds: a.test(op, b) }
    }

    /// That of parts in this order.
    fn first(op: Binary, parts: Vec<Verdict>) -> Verdict {
        let decided = parts.into_iter().rev().reduce(|rest, here| Verdict {
            equal: binary(Binary::And, here.equal, rest.equal),
            holds: select(here.equal, rest.holds, here.holds),
        });
        decided.unwrap_or_else(|| Verdict::tie(op))
    }

    fn stored(self) -> Sym {
        Sym::tuple([self.equal.into(), self.holds.into()])
    }

    fn loaded(place: &Sym) -> Flow<Verdict> {
        Ok(Verdict { equal: place.field("0")?.scalar()?, holds: place.field("1")?.scalar()? })
    }
}

fn compare(op: Binary, a: &Sym, b: &Sym) -> Flow<Verdict> {
    let (a, b) = (a.target().open().present()?, b.target().open().present()?);
    let Sym::Record(kind, left) = &a else {
        return match a.outline() {
            Outline::Leaf => Ok(Verdict::of(op, orderable(&a)?, orderable(&b)?)),
            _ => sequences(op, &a, &b),
        };
    };
    let right = b.record()?.1;
    let fields = |range: std::ops::Range<usize>| {
        let parts = range.map(|at| compare(op, &left[at], &right[at]));
        Ok(Verdict::first(op, parts.collect::<Flow<_>>()?))
    };
    match kind {
        Kind::Shaped(Shape::Half { brain }) => Ok(halves(op, a.scalar()?, b.scalar()?, *brain)),
        Kind::Shaped(Shape::Wide { .. }) => Ok(Verdict::of(op, Numeric::of(&a)?, Numeric::of(&b)?)),
        Kind::Shaped(shape) if !shape.variants().is_empty() => {
            let (tag, mut parts) = (left[0].scalar()?, vec![fields(0..1)?]);
            for (at, variant) in (0..).zip(shape.variants()) {
                // The fields of another variant may be pointers to nowhere.
                let are_both =
                    binary(Binary::And, parts[0].equal, binary_const(Binary::Eq, tag, at));
                let verdict = branch(are_both, &mut |both| {
                    let verdict = both.then(|| fields(variant.clone()).ok()).flatten();
                    Ok(verdict.unwrap_or_else(|| Verdict::tie(op)).stored())
                });
                parts.push(Verdict::loaded(&verdict?)?);
            }
            Ok(Verdict::first(op, parts))
        }
        Kind::Shaped(shape) if shape.is_reversed() => compare(op, &right[0], &left[0]),
        _ => fields(0..left.len()),
    }
}

/// A scalar as a number, since the IR does not order bools.
fn orderable(scalar: &Sym) -> Flow<Numeric> {
    let value = scalar.scalar()?;
    Ok(Numeric::Narrow(if ty(value) == Ty::Bool { cast(value, Ty::U32) } else { value }))
}

/// Compares the bits of two halves as the numbers that they are.
fn halves(op: Binary, a: Value, b: Value, brain: bool) -> Verdict {
    let size = |half| cast(binary_const(Binary::And, half, 0x7fff), Ty::I32);
    let [left, right] = [a, b].map(|half| {
        let is_positive = binary_const(Binary::Lt, half, 0x8000);
        Numeric::Narrow(select(is_positive, size(half), unary(Unary::Neg, size(half))))
    });
    let infinity = if brain { 0x7f80 } else { 0x7c00 };
    let are_numbers = binary_const(Binary::Le, binary(Binary::Max, size(a), size(b)), infinity);
    let Verdict { equal, holds } = Verdict::of(op, left, right);
    let equal = binary(Binary::And, are_numbers, equal);
    let holds = if op == Binary::Ne { not(equal) } else { binary(Binary::And, are_numbers, holds) };
    Verdict { equal, holds }
}

fn sequences(op: Binary, a: &Sym, b: &Sym) -> Flow<Verdict> {
    if let (Outline::Array(len @ ..=LONGEST_UNROLLED), true) =
        (a.outline(), a.outline() == b.outline())
    {
        let items = (0..len).map(|at| compare(op, &a.nth(at), &b.nth(at)));
        return Ok(Verdict::first(op, items.collect::<Flow<_>>()?));
    }
    let lengths = Verdict::of(op, Numeric::Narrow(a.len()), Numeric::Narrow(b.len()));
    let (verdict, shared) = (lengths.stored().spilled(), binary(Binary::Min, a.len(), b.len()));
    let (a, b) = (a.indexable(), b.indexable());
    let (any, last) = (binary_const(Binary::Ne, shared, 0), binary_const(Binary::Sub, shared, 1));
    counted(any, last, &mut |exit, at| {
        let items = compare(op, &a.item(at), &b.item(at))?;
        when(not(items.equal), &mut || {
            verdict.write(&items.stored());
            Err(exit.leave(Sym::unit()))
        })
    })?;
    Verdict::loaded(&verdict)
}
