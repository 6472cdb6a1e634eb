//! What a closure without `move` holds of a variable.
//!
//! Rust borrows only the parts that it must: it follows a reference, and moves what the body consumes.
//! The variable may then change while the closure lives. So the closure gets the place of each part that
//! it changes, and the present value of the rest.

use std::rc::Rc;

use super::Frame;
use super::code::{Closure, Condition, Expr, Pattern};
use super::function::Indirection;
use crate::lang::trace::Sym;
use crate::lang::trace::sym::{Kind, Outline};

/// A longer array that the closure cannot consume stays where it is, since a copy would cost its length.
const LONGEST_COPIED: usize = 16;

/// A part of a variable that a closure may change.
#[derive(Clone)]
pub(super) struct Change {
    variable: usize,
    /// The fields that lead to it, last first. One with a minus sign counts from the end.
    path: Vec<&'static str>,
    /// If the part has this many references, only their target changes. With [`CONSUMED`] it does not
    /// change, but may be moved.
    depth: usize,
    way: Way,
}

/// How a closure gets at the part that it may consume.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Direct,
    /// A `move` closure within it takes the first reference on the path.
    Moved,
    /// It takes a target of the part. That is a copy, but a pattern may borrow anew from references in it.
    Behind,
}

const CONSUMED: usize = 0;

impl Expr {
    /// Whether it is a variable, or a field or a target of one.
    fn is_named(&self) -> bool {
        match self {
            Expr::Field(base, _) | Expr::Deref(base, _) => base.is_named(),
            _ => matches!(self, Expr::Variable(_)),
        }
    }

    /// The expressions directly within it.
    fn parts(&'static self) -> Vec<&'static Expr> {
        use Expr::*;
        let tested = |conditions: &'static [Condition]| conditions.iter().map(|it| &it.1);
        match *self {
            Bool(_) | ChecksOverflow | Literal(..) | CastLiteral(..) | Constant(_) => Vec::new(),
            Variable(_) | Continue(_) => Vec::new(),
            Field(a, _) | Deref(a, _) | Borrow(_, a) | Cast(a, _) | Repeat(a, _) => vec![a],
            Coerced(a, _) | Labelled(_, a) | Loop(_, a) | Break(_, a) | Return(a) => vec![a],
            Index(a, b, _) | Compare(_, _, a, b) | Lazy(_, a, b) | Assign(a, b) => vec![a, b],
            Update(a, b, ..) | For(_, _, a, _, b) => vec![a, b],
            Tuple(all) | Array(all) | Call(_, all) | Method(_, all) | Fault(_, all) => {
                all.iter().collect()
            }
            Invoke(a, all) | Block(all, a) => all.iter().chain([a]).collect(),
            Range(a, b, _) | Let(_, a, b) => a.into_iter().chain(b).collect(),
            Record(_, fields, base) => fields.iter().map(|field| &field.1).chain(base).collect(),
            Closure(closure) => vec![&closure.body],
            If(conditions, a, b) => tested(conditions).chain([a, b]).collect(),
            Match(a, arms) => {
                arms.iter().flat_map(|arm| tested(arm.1).chain([&arm.2])).chain([a]).collect()
            }
        }
    }
}

impl Pattern {
    /// The path, last field first, to each part of its subject that a `ref mut` lies within.
    fn borrowed_mutably(&'static self) -> Vec<Vec<&'static str>> {
        const POSITIONS: [&str; 8] = ["0", "1", "2", "3", "4", "5", "6", "7"];
        const FROM_THE_END: [&str; 8] = ["-1", "-2", "-3", "-4", "-5", "-6", "-7", "-8"];
        let within = |(name, part): (&'static str, &'static Pattern)| {
            part.borrowed_mutably().into_iter().map(move |path| [path, vec![name]].concat())
        };
        match *self {
            Pattern::Reference(_) => Vec::new(),
            Pattern::Named(_, fields) => {
                fields.iter().map(|it| (it.0, &it.1)).flat_map(within).collect()
            }
            Pattern::Positional(_, before, after)
                if before.len().max(after.len()) <= POSITIONS.len() =>
            {
                let after = FROM_THE_END.into_iter().zip(after.iter().rev());
                POSITIONS.into_iter().zip(before).chain(after).flat_map(within).collect()
            }
            Pattern::Or(cases) => cases.iter().flat_map(Pattern::borrowed_mutably).collect(),
            _ => Vec::from_iter(self.borrows_mutably().then(Vec::new)),
        }
    }
}

impl Frame {
    /// All that `closure` may change or consume.
    pub(super) fn changes(&self, closure: &'static Closure) -> Vec<Change> {
        // With each expression: how it is taken, and whether it is within a `move` closure.
        let (mut changes, mut left) = (Vec::new(), vec![(&closure.body, Some(CONSUMED), false)]);
        while let Some((expr, taken, is_moved)) = left.pop() {
            if expr.is_named() {
                let (depth, way) = match (expr, taken) {
                    _ if is_moved => (Some(CONSUMED), Way::Moved),
                    (&Expr::Deref(_, note), Some(CONSUMED)) => {
                        (taken_as(self.indirection(note)), Way::Behind)
                    }
                    _ => (taken, Way::Direct),
                };
                let change = depth.and_then(|depth| self.change(expr, Vec::new(), depth));
                changes.extend(change.map(|change| Change { way, ..change }));
                continue;
            }
            // A `move` closure changes only its own copy.
            changes.extend(self.changed_by(expr).into_iter().filter(|_| !is_moved));
            let is_moved = is_moved || matches!(expr, Expr::Closure(inner) if inner.moves);
            let parts = expr.parts().into_iter().enumerate();
            left.extend(parts.map(|(at, part)| (part, self.taken(expr, at), is_moved)));
        }
        changes
    }

    /// The [depth](Change::depth) of the change that `expr` makes by taking its part `at`, unless it only
    /// borrows that.
    fn taken(&self, expr: &Expr, at: usize) -> Option<usize> {
        let param = |note| self.callee(note).0.params().get(at).copied();
        match (expr, at) {
            (Expr::Index(..) | Expr::Deref(..) | Expr::Borrow(..) | Expr::Assign(..), 0) => None,
            (Expr::Compare(..), _) => None,
            (&Expr::Coerced(_, note), _) => taken_as(self.indirection(note)),
            // What a method takes by value from behind a reference is a copy.
            (&Expr::Method(note, &[Expr::Variable(receiver), ..]), 0)
                if param(note).is_none_or(|ty| ty.depth() == 0)
                    && self.variables[self.code.uses[receiver].0].depth() > 0 =>
            {
                None
            }
            (&Expr::Call(note, _) | &Expr::Method(note, _), _) => {
                param(note).map_or(Some(CONSUMED), taken_as)
            }
            _ => Some(CONSUMED),
        }
    }

    /// What `expr` itself may change.
    fn changed_by(&self, expr: &'static Expr) -> Vec<Change> {
        let whole = |place, depth| Vec::from_iter(self.change(place, Vec::new(), depth));
        let matched = |pattern: &'static Pattern, place: &'static Expr| {
            let paths = pattern.borrowed_mutably().into_iter();
            paths.filter_map(move |path| self.change(place, path, usize::MAX))
        };
        let tested = |conditions: &'static [Condition]| {
            conditions
                .iter()
                .flat_map(move |it| it.0.iter().flat_map(move |own| matched(own, &it.1)))
        };
        match *expr {
            Expr::Assign(place, _) | Expr::Update(place, ..) | Expr::Borrow(true, place) => {
                whole(place, usize::MAX)
            }
            Expr::Invoke(callee, _) => whole(callee, 1),
            Expr::Method(note, args) => match self.callee(note).0.receiver() {
                wanted if wanted.is_mutable() => whole(&args[0], wanted.depth()),
                _ => Vec::new(),
            },
            Expr::Let(pattern, Some(value), _) => matched(pattern, value).collect(),
            Expr::If(conditions, ..) => tested(conditions).collect(),
            Expr::Match(subject, arms) => {
                arms.iter().flat_map(|arm| tested(arm.1).chain(matched(&arm.0, subject))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A change of the part at `path` within `place`, if that is in a variable.
    fn change(&self, place: &Expr, path: Vec<&'static str>, depth: usize) -> Option<Change> {
        match *place {
            Expr::Variable(at) => {
                Some(Change { variable: self.code.uses[at].0, path, depth, way: Way::Direct })
            }
            Expr::Field(base, name) => self.change(base, [path, vec![name]].concat(), depth),
            Expr::Index(base, ..) => self.change(base, Vec::new(), 1),
            Expr::Deref(base, note) if path.is_empty() => {
                self.change(base, path, depth.min(self.indirection(note).pointers() + 1))
            }
            Expr::Deref(base, _) => self.change(base, path, depth),
            _ => None,
        }
    }

    /// Whether a `move` closure that makes these `changes` may change its copy of `variable`.
    pub(super) fn can_change(&self, variable: usize, changes: &[Change]) -> bool {
        let place = &self.variables[variable];
        let reaches = |change: &Change| match change.path.is_empty() {
            true => place.depth() < change.depth,
            false => place.depth() == 0 && change.depth != CONSUMED,
        };
        place.has_variables() || changes.iter().filter(|it| it.variable == variable).any(reaches)
    }

    /// What a closure that makes these `changes` holds of `variable`.
    pub(super) fn borrowed(&self, variable: usize, changes: &[Change]) -> Sym {
        let own = changes.iter().filter(|change| change.variable == variable);
        held(&self.variables[variable], own.cloned().collect(), false)
    }
}

/// The [depth](Change::depth) of the change that taking a value as a `ty` makes. A reference borrows anew.
fn taken_as(ty: Indirection) -> Option<usize> {
    match ty.depth() {
        0 => Some(CONSUMED),
        _ => ty.is_mutable().then(|| ty.pointers()),
    }
}

/// A pointer to `place` or to its present value, or a record of such for its fields, or an array of one
/// for the target of a mutable pointer. Of a place that `is_behind` one, only pointers are copied.
fn held(place: &Sym, changes: Vec<Change>, is_behind: bool) -> Sym {
    let whole = || changes.iter().filter(|change| change.path.is_empty());
    if whole().any(|change| place.depth() < change.depth) {
        return Sym::pointer(place.has_variables(), place.clone());
    }
    let consumes = |part: &Sym| {
        whole()
            .any(|it| it.depth == CONSUMED && (it.way != Way::Behind || has_mutable_pointers(part)))
    };
    let (is_consumed, is_moved) = (consumes(place), changes.iter().any(|it| it.way == Way::Moved));
    let is_changed = changes.iter().any(|change| change.depth != CONSUMED);
    match place.pointee() {
        Some((false, _)) => return Sym::pointer(false, pinned(place).indexable()),
        Some((true, target))
            if !(is_moved || consumes(&target))
                && has_pointers(&target)
                && whole().all(|change| change.depth <= target.depth()) =>
        {
            return Sym::array([held(&target, changes, true)]);
        }
        Some(_) => return Sym::pointer(false, place.read()),
        None if !place.has_variables() && !has_pointers(place) => {
            return Sym::pointer(false, place.clone());
        }
        None if is_behind && (is_consumed || !has_pointers(place)) => {
            return Sym::pointer(true, place.clone());
        }
        None => {}
    }
    match place.outline() {
        _ if !is_changed && is_consumed => Sym::pointer(false, place.read().indexable()),
        Outline::Array(len) if len > LONGEST_COPIED => Sym::pointer(true, place.clone()),
        Outline::Record if let Some((kind, fields)) = fields(place) => {
            let within = |at| {
                let rest = |mut change: Change| {
                    let Some(name) = change.path.pop() else {
                        return (change.depth == CONSUMED).then_some(change);
                    };
                    let from_the_end = name
                        .strip_prefix('-')
                        .and_then(|nth| fields.len().checked_sub(nth.parse().ok()?));
                    (from_the_end.or(kind.position(name))? == at).then_some(change)
                };
                changes.iter().cloned().filter_map(rest).collect()
            };
            let parts = fields.iter().enumerate();
            let parts = parts.map(|(at, field)| held(field, within(at), is_behind)).collect();
            Sym::Record(kind.clone(), parts)
        }
        Outline::Record if is_changed => Sym::pointer(true, place.clone()),
        _ => Sym::pointer(false, place.read().indexable()),
    }
}

/// The fields of a struct or a tuple.
fn fields(place: &Sym) -> Option<(Kind, Rc<[Sym]>)> {
    match (place.outline() == Outline::Record).then(|| place.open())? {
        Sym::Record(kind, fields) if kind.is_struct() => Some((kind, fields)),
        _ => None,
    }
}

/// Whether `place` holds a pointer, or a struct with one.
fn has_pointers(place: &Sym) -> bool {
    place.outline() == Outline::Pointer
        || fields(place).is_some_and(|(_, fields)| fields.iter().any(has_pointers))
}

/// Whether `place` holds a mutable pointer, or any record with one.
fn has_mutable_pointers(place: &Sym) -> bool {
    match place.outline() {
        Outline::Pointer => place.pointee().is_some_and(|pointer| pointer.0),
        Outline::Record => {
            place.record().is_ok_and(|(_, fields)| fields.iter().any(has_mutable_pointers))
        }
        _ => false,
    }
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
