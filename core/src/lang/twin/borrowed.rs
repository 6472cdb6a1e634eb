//! What a closure without `move` holds of a variable.
//!
//! Rust borrows only the parts that it must: it follows a reference, and moves what the body consumes.
//! The variable may then change while the closure lives. So the closure gets the place of each part that
//! it changes, and the present value of the rest.

use super::access::{Access, fields};
use crate::lang::trace::Sym;
use crate::lang::trace::sym::Outline;

/// A longer array that the closure cannot consume stays where it is, since a copy would cost its length.
const LONGEST_COPIED: usize = 16;

/// A pointer to `place` or to its present value, or a record of such for its fields, or an array of one
/// for the target of a mutable pointer. Each of `accesses` has its path from there. If something around
/// it may be moved, it `is_taken`.
pub(super) fn held(place: &Sym, accesses: &[(&[usize], Access)], is_taken: bool) -> Sym {
    if accesses.contains(&(&[], Access::Change)) {
        return Sym::pointer(place.has_variables(), place.clone());
    }
    // Rust captures what it uses as a whole in the strongest way that any part of that needs.
    let is_taken = is_taken
        || (accesses.iter().any(|it| it.0.is_empty())
            && accesses.iter().any(|it| it.1 == Access::Take));
    let within = |at| {
        let rest = accesses.iter().filter_map(|it| Some((it.0.strip_prefix(&[at])?, it.1)));
        Vec::from_iter(rest)
    };
    match (place.pointee(), place.outline()) {
        (Some((false, _)), _) => Sym::pointer(false, pinned(place).indexable()),
        (Some((true, target)), _) if !is_taken && has_pointers(&target) => {
            Sym::array([held(&target, &within(0), false)])
        }
        (Some(_), _) => Sym::pointer(false, place.read()),
        _ if !place.has_variables() && !has_pointers(place) => Sym::pointer(false, place.clone()),
        (_, Outline::Array(len)) if len > LONGEST_COPIED && !is_taken => {
            Sym::pointer(true, place.clone())
        }
        _ if let Some((kind, fields)) = fields(place) => {
            let parts = fields.iter().enumerate();
            Sym::Record(kind, parts.map(|(at, it)| held(it, &within(at), is_taken)).collect())
        }
        _ => Sym::pointer(false, place.read().indexable()),
    }
}

/// Whether `place` holds a pointer, or a struct with one.
fn has_pointers(place: &Sym) -> bool {
    place.outline() == Outline::Pointer
        || fields(place).is_some_and(|(_, fields)| fields.iter().any(has_pointers))
}

/// `place` with the present value of each pointer in it. Nothing changes it, but a closure borrows only
/// what the last one leads to.
fn pinned(place: &Sym) -> Sym {
    match place.pointee() {
        Some((mutable, target)) => Sym::pointer(mutable, pinned(&target)),
        None if has_pointers(place)
            && let Some((kind, fields)) = fields(place) =>
        {
            Sym::Record(kind, fields.iter().map(pinned).collect())
        }
        _ => place.clone(),
    }
}

/// The variable that a closure sees, given what it holds.
pub(super) fn followed(held: &Sym) -> Sym {
    match (held.pointee(), held.open()) {
        (Some((_, target)), _) => target,
        (None, Sym::Record(kind, fields)) => {
            Sym::Record(kind, fields.iter().map(followed).collect())
        }
        (None, array) if array.outline() == Outline::Array(1) => {
            Sym::pointer(true, followed(&array.nth(0)))
        }
        (None, other) => other,
    }
}
