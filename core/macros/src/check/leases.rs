//! Refuses a closure without `move` that may change and consume a variable, and is then called after
//! that variable has ended or has been assigned again.
//!
//! The twin gives a closure the place of what it changes. That is wrong only if Rust moved the value
//! out of it, and the place has got another since. So such a closure also borrows a *lease*: a `()`
//! that ends with the variable's round of a loop, and is changed wherever the variable is assigned. The borrow
//! checker does the rest, and the lease's name is its advice.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span};
use syn::visit::{self, Visit};
use syn::{Expr, Pat};

use super::{Meaning, Names, address};
use crate::keys::label;
use crate::parse::hints::is_constant;
use crate::parse::syntax::{ancestors, any_pattern, bare, operator};

/// The leases of a body, by the address of a piece of syntax.
#[derive(Default)]
pub(crate) struct Leases {
    /// Those that the body of a loop or a closure declares.
    pub(crate) declared: HashMap<usize, Vec<Ident>>,
    /// The one that a closure borrows.
    pub(crate) borrowed: HashMap<usize, Ident>,
    /// Those that the target of an assignment ends.
    pub(crate) ended: HashMap<usize, Vec<Ident>>,
}

/// The variables that a name may mean, and the fields that lead to a part of one.
type Part = (Vec<usize>, Vec<String>);

fn overlap(a: &Part, b: &Part) -> bool {
    a.0.iter().any(|variable| b.0.contains(variable)) && a.1.iter().zip(&b.1).all(|(a, b)| a == b)
}

/// Code that may run many times: the body of a loop, of a closure, or of the whole function.
struct Round {
    body: usize,
    is_closure: bool,
    mutable: HashSet<usize>,
    /// The targets of its assignments, those of its loops included.
    assigned: Vec<(usize, Part)>,
    /// The closures that need a lease if one of their parts is assigned, or if their flag is set.
    closures: Vec<(usize, Span, Vec<Part>, bool)>,
}

/// How a closure uses the variables around it.
#[derive(Default)]
struct Uses {
    /// One for each mention.
    parts: Vec<Part>,
    changed: Vec<Part>,
}

struct Finder<'a> {
    names: &'a Names,
    rounds: Vec<Round>,
    /// Those of the closures that are open.
    uses: Vec<Uses>,
    leases: Leases,
}

pub(super) fn find(params: &[Pat], body: &Expr, names: &Names) -> Leases {
    let mut finder = Finder { names, rounds: vec![], uses: vec![], leases: Leases::default() };
    finder.round(address(body), true, |this| {
        params.iter().for_each(|param| this.visit_pat(param));
        this.visit_expr(body);
    });
    finder.leases
}

impl Finder<'_> {
    fn part(&self, place: &Expr) -> Option<Part> {
        match (bare(place), self.names.meanings.get(&address(bare(place)))) {
            (Expr::Path(_), Some(&Meaning::Local(at))) => {
                Some((self.names.uses[at].candidates.iter().map(|it| it.1).collect(), Vec::new()))
            }
            (Expr::Field(field), _) => {
                let (variable, path) = self.part(&field.base)?;
                Some((variable, [path, vec![label(&field.member)]].concat()))
            }
            _ => None,
        }
    }

    fn may_change(&mut self, place: &Expr) {
        let part = ancestors(place).find_map(|place| self.part(place));
        self.uses.iter_mut().for_each(|uses| uses.changed.extend(part.clone()));
    }

    /// Counts a place twice, for a use that may both change and consume it.
    fn mention_again(&mut self, place: &Expr) {
        let part = self.part(place);
        self.uses.iter_mut().for_each(|uses| uses.parts.extend(part.clone()));
    }

    /// A pattern with `ref mut` changes its subject, and one that binds a value may consume it.
    fn matched(&mut self, subject: &Expr, patterns: &[&Pat]) {
        let binds = |test: fn(&syn::PatIdent) -> bool| {
            let is_one = |part: &Pat| matches!(part, Pat::Ident(name) if test(name));
            patterns.iter().any(|pattern| any_pattern(pattern, &is_one))
        };
        if binds(|name| name.by_ref.is_some() && name.mutability.is_some()) {
            self.may_change(subject);
            if binds(|name| name.by_ref.is_none() && !is_constant(name)) {
                self.mention_again(subject);
            }
        }
    }

    fn innermost(&mut self) -> &mut Round {
        self.rounds.last_mut().expect("the function is a round")
    }

    fn round(&mut self, body: usize, is_closure: bool, visit: impl FnOnce(&mut Self)) {
        let (mutable, assigned, closures) = Default::default();
        self.rounds.push(Round { body, is_closure, mutable, assigned, closures });
        visit(self);
        let round = self.rounds.pop().expect("it was pushed");
        for (closure, span, parts, may_end) in round.closures {
            let is_held = |target: &&(usize, Part)| parts.iter().any(|it| overlap(it, &target.1));
            let targets = Vec::from_iter(round.assigned.iter().filter(is_held));
            if may_end || !targets.is_empty() {
                let name = format!("write_move_on_closure_{}", self.leases.borrowed.len() + 1);
                let lease = Ident::new(&name, span);
                for target in targets {
                    self.leases.ended.entry(target.0).or_default().push(lease.clone());
                }
                self.leases.declared.entry(round.body).or_default().push(lease.clone());
                self.leases.borrowed.insert(closure, lease);
            }
        }
        if !is_closure {
            self.innermost().assigned.extend(round.assigned);
        }
    }

    /// Leaves `closure` with the innermost round that declares a variable that it may have moved.
    fn close(&mut self, closure: &syn::ExprClosure, uses: Uses) {
        let declares =
            |round: &Round, part: &Part| part.0.iter().any(|it| round.mutable.contains(it));
        // One mention changes the part, so only another can consume it.
        let around = |changed: &Part| {
            let mentions =
                Vec::from_iter(uses.parts.iter().filter(|it| overlap(it, changed)).cloned());
            let is_outer = self.rounds.iter().any(|round| declares(round, changed));
            Some(mentions).filter(|mentions| is_outer && mentions.len() > 1)
        };
        let parts = Vec::from_iter(uses.changed.iter().filter_map(around).flatten());
        let owns = |round: &Round| parts.iter().any(|part| declares(round, part));
        let at = self.rounds.iter().rposition(|round| round.is_closure || owns(round));
        if let Some(at) = at.filter(|_| closure.capture.is_none() && !parts.is_empty()) {
            let may_end = at > 0 && owns(&self.rounds[at]);
            self.rounds[at].closures.push((
                address(closure),
                closure.or1_token.span,
                parts,
                may_end,
            ));
        }
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        if let Some(part) = self.part(expr) {
            return self.uses.iter_mut().for_each(|uses| uses.parts.push(part.clone()));
        }
        match expr {
            Expr::Assign(assign) => {
                let target = self.part(&assign.left).map(|part| (address(&*assign.left), part));
                self.innermost().assigned.extend(target);
                self.may_change(&assign.left);
            }
            Expr::Binary(binary) if operator(&binary.op).is_some_and(|op| op.1) => {
                self.may_change(&binary.left)
            }
            Expr::Reference(borrow) if borrow.mutability.is_some() => self.may_change(&borrow.expr),
            Expr::MethodCall(call) => self.may_change(&call.receiver),
            Expr::Call(call) => {
                self.may_change(&call.func);
                self.mention_again(&call.func);
            }
            Expr::Let(test) => self.matched(&test.expr, &[&test.pat]),
            Expr::Match(choice) => {
                self.matched(&choice.expr, &Vec::from_iter(choice.arms.iter().map(|arm| &arm.pat)))
            }
            _ => {}
        }
        match expr {
            Expr::Closure(closure) => {
                self.uses.push(Uses::default());
                self.round(address(&*closure.body), true, |this| visit::visit_expr(this, expr));
                let uses = self.uses.pop().expect("it was pushed");
                self.close(closure, uses);
            }
            Expr::Loop(syn::ExprLoop { body, .. }) | Expr::While(syn::ExprWhile { body, .. }) => {
                self.round(address(body), false, |this| visit::visit_expr(this, expr));
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.round(address(&repeat.body), false, |this| {
                    this.visit_pat(&repeat.pat);
                    this.visit_block(&repeat.body);
                });
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_pat_ident(&mut self, name: &'a syn::PatIdent) {
        if name.by_ref.is_none() && name.mutability.is_some() {
            let variable = self.names.bindings.get(&address(name)).copied();
            self.innermost().mutable.extend(variable);
        }
        visit::visit_pat_ident(self, name);
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        local.init.iter().for_each(|init| self.matched(&init.expr, &[&local.pat]));
        visit::visit_local(self, local);
    }

    fn visit_item(&mut self, _: &'a syn::Item) {}
}
