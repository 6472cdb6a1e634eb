//! What a closure does with each part of the variables around it.
//!
//! This is rustc's analysis of captures, with the structure of each value in place of its type. A path
//! leads through fields and mutable references. It ends at an array, at an enum with several variants,
//! and at a shared reference, behind which nothing can change.

use std::rc::Rc;

use super::Frame;
use super::code::{Closure, Condition, Expr, Mode, Pattern};
use super::function::Indirection;
use crate::lang::trace::Sym;
use crate::lang::trace::sym::{Kind, Outline};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    /// It is moved or copied. Only rustc knows which.
    Take,
    Change,
}

/// A part of a variable.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) variable: usize,
    /// The position of each field on the way, and 0 for each pointer.
    pub(super) path: Vec<usize>,
    /// How much of the path lies before its first pointer, if it has one.
    pub(super) owned: Option<usize>,
    /// Its place, unless what is named lies somewhere within it.
    place: Option<Sym>,
}

/// The fields of a value that a closure can capture one by one.
pub(super) fn fields(place: &Sym) -> Option<(Kind, Rc<[Sym]>)> {
    match (place.outline() == Outline::Record).then(|| place.open())? {
        Sym::Record(kind, fields) if kind.has_one_form() => Some((kind, fields)),
        _ => None,
    }
}

impl Part {
    fn within(self) -> Part {
        Part { place: None, ..self }
    }

    fn step(&self, at: usize, place: Sym) -> Part {
        Part { path: [&self.path[..], &[at]].concat(), place: Some(place), ..self.clone() }
    }

    /// The target of its mutable pointer.
    fn target(&self) -> Option<Part> {
        let (_, target) = self.place.as_ref()?.pointee().filter(|pointer| pointer.0)?;
        Some(Part { owned: self.owned.or(Some(self.path.len())), ..self.step(0, target) })
    }

    fn depth(&self) -> usize {
        self.place.as_ref().map_or(0, Sym::depth)
    }

    /// What is left once mutable pointers are followed until there are only `depth`.
    fn followed(self, depth: usize) -> Part {
        match self.target().filter(|_| self.depth() > depth) {
            Some(target) => target.followed(depth),
            None => self,
        }
    }

    /// Itself, unless it is a shared pointer.
    fn unless_shared(self) -> Option<Part> {
        (self.depth() == 0).then_some(self)
    }

    fn fields(&self) -> Option<(Kind, Rc<[Sym]>)> {
        fields(self.place.as_ref()?)
    }
}

/// Each part that `closure` uses, and how.
pub(super) fn accesses(frame: &Frame, closure: &'static Closure) -> Vec<(Part, Access)> {
    let mut finder = Finder { frame, closure, found: Vec::new() };
    finder.value(&closure.body, None);
    finder.found
}

struct Finder<'a> {
    frame: &'a Frame,
    closure: &'static Closure,
    found: Vec<(Part, Access)>,
}

impl Finder<'_> {
    fn note(&mut self, part: Option<Part>, access: Access) {
        let Some(part) = part else { return };
        // Nothing can be moved out of an index.
        let is_copied = access == Access::Take && part.place.is_none();
        self.found.push((part, if is_copied { Access::Read } else { access }));
    }

    /// The part that `expr` names, if it is one. Whatever else is in it is visited.
    fn place(&mut self, expr: &'static Expr) -> Option<Part> {
        match *expr {
            Expr::Variable(at) => {
                let variable = self.frame.code.uses[at].0;
                let place = Some(self.frame.variables[variable].clone());
                let is_outer = !self.closure.variables.contains(&variable);
                is_outer.then_some(Part { variable, path: Vec::new(), owned: None, place })
            }
            Expr::Field(base, name) => {
                let base = self.place(base)?.followed(0).unless_shared()?;
                let field = base.fields().and_then(|(kind, fields)| {
                    let at = kind.position(name)?;
                    Some(base.step(at, fields.get(at)?.clone()))
                });
                Some(field.unwrap_or(base.within()))
            }
            Expr::Index(base, at, _) => {
                self.value(at, None);
                Some(self.place(base)?.followed(0).unless_shared()?.within())
            }
            Expr::Deref(base, note) => {
                let base = self.place(base)?;
                match base.target() {
                    Some(target) => Some(target.followed(self.frame.indirection(note).pointers())),
                    None => base.unless_shared(),
                }
            }
            // The type of a `let` coerces only references.
            Expr::Coerced(place, note) if self.frame.indirection(note).depth() == 0 => {
                self.place(place)
            }
            _ => {
                self.value(expr, None);
                None
            }
        }
    }

    fn access(&mut self, place: &'static Expr, access: Access) {
        let part = self.place(place);
        self.note(part, access);
    }

    /// Notes that `part` becomes a value of the type `ty`, by a borrow or a coercion if need be.
    fn adjust(&mut self, part: Part, ty: Indirection) {
        let part = part.followed(ty.depth());
        let is_lent = part.depth() == ty.depth() && part.target().is_some();
        let access = match ty.is_mutable() {
            true if !is_lent => Access::Change,
            false if ty.depth() > 0 => Access::Read,
            _ => Access::Take,
        };
        self.note(Some(part), access);
    }

    fn arguments(&mut self, note: usize, args: &'static [Expr], first: usize) {
        let params = self.frame.callee(note).0.params();
        for (at, arg) in args.iter().enumerate().skip(first) {
            self.value(arg, params.get(at).copied());
        }
    }

    fn values(&mut self, exprs: impl IntoIterator<Item = &'static Expr>) {
        exprs.into_iter().for_each(|expr| self.value(expr, None));
    }

    /// Visits an expression whose value is used, perhaps as the type `wanted`.
    fn value(&mut self, expr: &'static Expr, wanted: Option<Indirection>) {
        use Expr::*;
        match *expr {
            Bool(_) | ChecksOverflow | Literal(..) | CastLiteral(..) | Constant(_) => {}
            Continue(_) => {}
            Variable(_) | Field(..) | Index(..) | Deref(..) => {
                let Some(part) = self.place(expr) else { return };
                match wanted.filter(|ty| ty.depth() > 0) {
                    Some(ty) => self.adjust(part, ty),
                    None => self.note(Some(part), Access::Take),
                }
            }
            Coerced(value, note) | Cast(value, note) => {
                self.value(value, Some(self.frame.indirection(note)))
            }
            Borrow(true, place) => self.access(place, Access::Change),
            Borrow(false, place) => self.access(place, Access::Read),
            Compare(_, _, left, right) => {
                self.access(left, Access::Read);
                self.access(right, Access::Read);
            }
            Assign(place, value) => {
                self.access(place, Access::Change);
                self.value(value, None);
            }
            Update(place, value, note, _) => {
                self.access(place, Access::Change);
                self.value(value, self.frame.callee(note).0.params().get(1).copied());
            }
            Call(note, args) => self.arguments(note, args, 0),
            Method(note, args) => {
                if let Some(receiver) = self.place(&args[0]) {
                    self.adjust(receiver, self.frame.callee(note).0.receiver());
                }
                self.arguments(note, args, 1);
            }
            Invoke(callee, args) => {
                let callee = self.place(callee).and_then(|it| it.followed(0).unless_shared());
                self.note(callee, Access::Change);
                self.values(args);
            }
            Record(_, given, base) => {
                self.values(given.iter().map(|field| &field.1));
                if let Some(base) = base.and_then(|base| self.place(base)) {
                    self.rest(base, given);
                }
            }
            Closure(inner) => self.closure(inner),
            Block(statements, value) => {
                self.values(statements);
                self.value(value, wanted);
            }
            Let(pattern, value, otherwise) => {
                value.into_iter().for_each(|value| self.subject(value, [pattern]));
                self.values(otherwise);
            }
            If(conditions, then, otherwise) => {
                self.conditions(conditions);
                self.values([then, otherwise]);
            }
            Match(subject, arms) => {
                self.subject(subject, arms.iter().map(|arm| &arm.0));
                arms.iter().for_each(|arm| self.conditions(arm.1));
                self.values(arms.iter().map(|arm| &arm.2));
            }
            Tuple(all) | Array(all) | Fault(_, all) => self.values(all),
            Range(start, end, _) => self.values(start.into_iter().chain(end)),
            Lazy(_, first, second) | For(_, _, first, _, second) => self.values([first, second]),
            Repeat(only, _) | Labelled(_, only) | Loop(_, only) | Break(_, only) | Return(only) => {
                self.value(only, None)
            }
        }
    }

    /// `..base` takes the fields that are not `given`.
    fn rest(&mut self, base: Part, given: &[(&str, Expr)]) {
        let Some((kind, fields)) = base.fields() else {
            return self.note(Some(base), Access::Read);
        };
        for (at, field) in fields.iter().enumerate() {
            if given.iter().all(|own| kind.position(own.0) != Some(at)) {
                self.note(Some(base.step(at, field.clone())), Access::Take);
            }
        }
    }

    /// A closure within. With `move` it takes each part, or the first pointer on the way to it.
    fn closure(&mut self, inner: &'static Closure) {
        let first = self.found.len();
        self.value(&inner.body, None);
        for (part, access) in self.found[first..].iter_mut().filter(|_| inner.moves) {
            part.path.truncate(part.owned.take().unwrap_or(usize::MAX));
            *access = Access::Take;
        }
    }

    fn conditions(&mut self, conditions: &'static [Condition]) {
        for Condition(pattern, expr) in conditions {
            match pattern {
                Some(pattern) => self.subject(expr, [pattern]),
                None => self.value(expr, None),
            }
        }
    }

    fn subject(
        &mut self,
        subject: &'static Expr,
        patterns: impl IntoIterator<Item = &'static Pattern>,
    ) {
        if let Some(part) = self.place(subject) {
            patterns.into_iter().for_each(|pattern| self.matched(pattern, part.clone(), false));
        }
    }

    /// If `is_borrowed`, a plain name binds a mutable reference.
    fn matched(&mut self, pattern: &'static Pattern, part: Part, is_borrowed: bool) {
        match *pattern {
            Pattern::Bind(_, mode, inner) => {
                self.note(Some(part.clone()), mode.access(is_borrowed));
                self.matched(inner, part, is_borrowed);
            }
            Pattern::Or(cases) => {
                cases.iter().for_each(|case| self.matched(case, part.clone(), is_borrowed))
            }
            Pattern::Reference(inner) => {
                if let Some(target) = part.target().or(part.unless_shared()) {
                    self.matched(inner, target, false);
                }
            }
            _ => {
                let is_borrowed = is_borrowed || part.depth() > 0;
                let Some(part) = part.followed(0).unless_shared() else { return };
                let Some((kind, fields)) = part.fields() else {
                    for (_, mode) in pattern.bindings() {
                        self.note(Some(part.clone()), mode.access(is_borrowed));
                    }
                    return;
                };
                let positions = self.frame.positions(pattern, &kind, &fields).unwrap_or_default();
                for (inner, at) in pattern.parts().into_iter().zip(positions) {
                    self.matched(inner, part.step(at, fields[at].clone()), is_borrowed);
                }
            }
        }
    }
}

impl Mode {
    fn access(self, is_borrowed: bool) -> Access {
        match self {
            Mode::Ref => Access::Read,
            Mode::RefMut => Access::Change,
            Mode::Default if is_borrowed => Access::Change,
            Mode::Default | Mode::Mut => Access::Take,
        }
    }
}
