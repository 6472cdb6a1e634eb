//! Refuses whatever is not in the kernel language, at the user's token and with a remedy.

use syn::visit::{self, Visit};
use syn::{Expr, Item, Lit, Pat, Stmt, Type};

use super::{Names, arms};
use crate::parse::hints::is_provided_by_ord;
use crate::parse::syntax::{any_pattern, contains};
use crate::tokens::Errors;

pub(super) fn check(params: &[Pat], body: &Expr, errors: &mut Errors) {
    let mut refuser = Refuser(errors);
    params.iter().for_each(|param| refuser.parameter(param));
    refuser.visit_expr(body);
}

/// Refuses `#[cfg]` in a body as it was written, since its sugar has no place for one.
pub(super) fn conditions(body: &Expr) -> syn::Result<()> {
    let mut errors = Errors::default();
    Conditions(&mut errors).visit_expr(body);
    errors.finish()
}

/// Refuses an index that assigns what it indexes.
pub(super) fn redirections(body: &Expr, names: &Names) -> syn::Result<()> {
    let mut errors = Errors::default();
    contains(body, |expr| {
        if matches!(expr, Expr::Index(index) if names.redirects(&index.index, expr, false)) {
            errors.at(
                expr,
                "an index cannot assign what it indexes: compute it in a statement before",
            );
        }
        false
    });
    errors.finish()
}

struct Conditions<'a>(&'a mut Errors);

impl Visit<'_> for Conditions<'_> {
    fn visit_attribute(&mut self, attr: &syn::Attribute) {
        if attr.path().is_ident("cfg") || attr.path().is_ident("cfg_attr") {
            self.0.at(attr, "a kernel cannot hold `#[cfg]`: use `if cfg!(..)`");
        }
    }

    fn visit_item(&mut self, _: &Item) {}
}

struct Refuser<'a>(&'a mut Errors);

impl Refuser<'_> {
    fn parameter(&mut self, pattern: &Pat) {
        if any_pattern(pattern, &|part| matches!(part, Pat::Or(_))) {
            self.0.at(
                pattern,
                "a kernel cannot have `|` here: bind a name, and use `let` or `match`",
            );
        }
        self.visit_pat(pattern);
    }
}

impl Visit<'_> for Refuser<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let message = match expr {
            Expr::Repeat(repeat) => return self.visit_expr(&repeat.expr),
            Expr::ForLoop(repeat) => {
                self.parameter(&repeat.pat);
                self.visit_expr(&repeat.expr);
                return self.visit_block(&repeat.body);
            }
            Expr::Closure(closure) if closure.asyncness.is_none() => {
                closure.inputs.iter().for_each(|param| self.parameter(param));
                return self.visit_expr(&closure.body);
            }
            Expr::Unsafe(_) | Expr::RawAddr(_) => {
                "a kernel has no `unsafe` code or pointers: use an index into a captured array"
            }
            Expr::Async(_)
            | Expr::Await(_)
            | Expr::Closure(_)
            | Expr::Yield(_)
            | Expr::TryBlock(_) => {
                "this is not part of the kernel language: move it out of the kernel"
            }
            Expr::Path(function) if is_provided_by_ord(function) => {
                "a kernel cannot call this through `Ord`: write `a.max(b)`, or name the type, as in `i32::max`"
            }
            Expr::Infer(_) => "`_` is no value: write one",
            _ => return visit::visit_expr(self, expr),
        };
        self.0.at(expr, message);
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Item(Item::Const(_) | Item::Static(_) | Item::Use(_) | Item::Fn(_) | Item::Type(_)) => {}
            Stmt::Item(item) => self.0.at(
                item,
                "a kernel can declare only `const`, `static`, `fn`, `type` and `use` items: move this one out",
            ),
            _ => visit::visit_stmt(self, stmt),
        }
    }

    fn visit_attribute(&mut self, attr: &syn::Attribute) {
        Conditions(self.0).visit_attribute(attr);
    }

    fn visit_lit(&mut self, literal: &Lit) {
        if let Lit::CStr(_) | Lit::Verbatim(_) = literal {
            self.0.at(literal, "a kernel cannot hold this literal: use bytes, such as `b\"text\"`");
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        arms::check_guard(arm, self.0);
        visit::visit_arm(self, arm);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        arms::check_zero(pattern, self.0);
        match pattern {
            Pat::Macro(_) | Pat::Verbatim(_) | Pat::Const(_) => {
                self.0.at(pattern, "this pattern is not part of the kernel language: write it out");
            }
            _ => visit::visit_pat(self, pattern),
        }
    }

    fn visit_type(&mut self, ty: &Type) {
        let message = match ty {
            Type::Ptr(_) => "a kernel has no pointers: use an index into a captured array",
            Type::BareFn(_) | Type::TraitObject(_) => {
                "a kernel must know which function it calls: call one in each branch"
            }
            Type::Array(array) => return self.visit_type(&array.elem),
            _ => return visit::visit_type(self, ty),
        };
        self.0.at(ty, message);
    }

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
}
