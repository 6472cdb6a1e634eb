//! What the names of a body may mean.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use syn::{Expr, Ident};

use crate::keys::label;
use crate::parse::syntax::{ancestors, bare, contains};

/// What identifies a piece of syntax, while its body stays as it is.
pub(crate) fn address<T>(syntax: &T) -> usize {
    std::ptr::from_ref(syntax).addr()
}

/// A name and the variable that it declares.
pub(crate) type Declaration = (Ident, usize);

/// One use of a name.
pub(crate) struct Use {
    pub(crate) name: Ident,
    /// The declarations of its spelling that are in scope, outermost first.
    pub(crate) candidates: Vec<Declaration>,
}

/// What a path, a field of one, a `break` or a `continue` stands for. Other paths are constants.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// This use of a variable or a label.
    Local(usize),
    /// This use of a capture.
    Captured(usize),
}

/// A place that a kernel names and does not declare, each time that it does.
pub(crate) struct Capture {
    /// The place, its variable and its use. The first that was written comes last.
    pub(crate) mentions: Vec<(Expr, usize, usize)>,
}

#[derive(Default)]
pub(crate) struct Names {
    pub(crate) uses: Vec<Use>,
    pub(crate) captures: Vec<Capture>,
    /// How many variables and labels the body declares.
    pub(crate) declared: usize,
    /// How many of those are a kernel's parameters, which come first.
    pub(crate) columns: usize,
    pub(crate) meanings: HashMap<usize, Meaning>,
    /// The variable of each binding in a pattern.
    pub(crate) bindings: HashMap<usize, usize>,
    /// The variables that are `mut`.
    pub(super) mutable: HashSet<usize>,
    /// Those, and the ones that are given a type, assigned later or bound behind a `&`. The twin needs their types.
    pub(crate) typed: HashSet<usize>,
    /// The label of each loop and labelled block.
    pub(crate) labels: HashMap<usize, usize>,
    /// The variables that each import with a `*` must not hide.
    pub(crate) globs: HashMap<usize, Vec<Ident>>,
    /// The variables and the uses within each closure.
    pub(crate) closures: HashMap<usize, (Range<usize>, Range<usize>)>,
}

impl Names {
    /// The variables or labels that `expr` may mean.
    fn candidates(&self, expr: &Expr) -> impl Iterator<Item = usize> {
        let candidates = match self.meanings.get(&address(bare(expr))) {
            Some(&Meaning::Local(at)) => &self.uses[at].candidates[..],
            _ => &[],
        };
        candidates.iter().map(|candidate| candidate.1)
    }

    /// The variable or label that `expr` means, unless a macro has hidden that with one of its own.
    pub(crate) fn variable(&self, expr: &Expr) -> Option<usize> {
        self.candidates(expr).last()
    }

    /// Whether `expr` may mean a variable that is `mut`.
    pub(crate) fn may_change(&self, expr: &Expr) -> bool {
        self.candidates(expr).any(|variable| self.mutable.contains(&variable))
    }

    /// Whether two places may be one.
    pub(crate) fn is_same(&self, a: &Expr, b: &Expr) -> bool {
        match (bare(a), bare(b)) {
            (Expr::Field(a), Expr::Field(b)) => {
                label(&a.member) == label(&b.member) && self.is_same(&a.base, &b.base)
            }
            (Expr::Index(a), Expr::Index(b)) => self.is_same(&a.expr, &b.expr),
            (Expr::Unary(a), Expr::Unary(b)) => self.is_same(&a.expr, &b.expr),
            (a @ Expr::Path(_), b) => {
                self.variable(a).is_some_and(|it| self.variable(b) == Some(it))
            }
            _ => false,
        }
    }

    /// Whether `expr` assigns a place that `place` lies behind or within, or perhaps `borrows` one mutably.
    pub(crate) fn redirects(&self, expr: &Expr, place: &Expr, borrows: bool) -> bool {
        let is_outer =
            |other: &Expr| ancestors(place).skip(1).any(|outer| self.is_same(outer, other));
        contains(expr, |part| match part {
            Expr::Assign(assign) => is_outer(&assign.left),
            Expr::Reference(it) => borrows && it.mutability.is_some() && is_outer(&it.expr),
            _ => false,
        })
    }
}
