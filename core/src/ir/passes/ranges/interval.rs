//! Arithmetic on ranges that may have wrapped.

use crate::ir::Ty;
use crate::ir::fold::{Range, fits};

/// The range that holds both.
pub(in crate::ir) fn union(a: Range, b: Range) -> Range {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The range of the numbers themselves, after wrapping to `ty`.
pub(super) fn wrapped(range: Range, ty: Ty) -> Range {
    let moved = |by: i128| (range.0.saturating_add(by), range.1.saturating_add(by));
    let modulus = i128::from(ty.mask()) + 1;
    [0, modulus, -modulus]
        .map(moved)
        .into_iter()
        .find(|&range| fits(range, ty))
        .unwrap_or(ty.range())
}

/// `range` as it is kept for a value of type `ty`: a 64-bit one as near to zero as it can be.
pub(super) fn kept(range: Range, ty: Ty) -> Range {
    let (own, signed) = (wrapped(range, ty), wrapped(range, Ty::I64));
    let is_nearer = ty == Ty::U64 && signed != Ty::I64.range() && signed.0 < 0;
    if is_nearer { signed } else { own }
}

/// A range for a value that lies in both of these.
pub(super) fn both(a: Range, b: Range, ty: Ty) -> Range {
    let common = (a.0.max(b.0), a.1.min(b.1));
    let are_alike = [ty, Ty::I64].iter().any(|&ty| fits(a, ty) && fits(b, ty));
    match () {
        () if are_alike && common.0 <= common.1 => common,
        () if a.1 - a.0 <= b.1 - b.0 => a,
        () => b,
    }
}
