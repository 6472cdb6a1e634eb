//! Rewrites macros, `?` and methods that take closures into the rest of the kernel language.

mod calls;
mod macros;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Stmt, Token, parse_quote_spanned};

use super::Checks;
use super::syntax::{Errors, FAULT, bare, diverges, is_constant};
use crate::names::hidden;
use crate::types::is_shared_slice;

pub(super) struct Desugar<'a> {
    pub(super) errors: &'a mut Errors,
    pub(super) checks: &'a Checks,
    /// Whether `?` is a `Result`'s, and not an `Option`'s.
    pub(super) returns_result: bool,
}

impl VisitMut for Desugar<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match rewrite(expr, self) {
            Ok(Some(simpler)) => {
                *expr = simpler;
                self.visit_expr_mut(expr);
            }
            Ok(None) => visit_mut::visit_expr_mut(self, expr),
            Err(error) => {
                self.errors.push(error);
                *expr = Expr::Verbatim(TokenStream::new());
            }
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) = stmt {
            let call = syn::ExprMacro { attrs: attrs.clone(), mac: mac.clone() };
            *stmt = Stmt::Expr(Expr::Macro(call), *semi_token);
        }
        visit_mut::visit_stmt_mut(self, stmt);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if let (Pat::Type(typed), Some(init)) = (&local.pat, &mut local.init)
            && is_shared_slice(&typed.ty)
        {
            coerce_branches(&mut init.expr, false);
        }
        if local.init.as_ref().is_none_or(|init| init.diverge.is_none()) {
            bind_every_name(&mut local.pat);
        }
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_expr_for_loop_mut(&mut self, repeat: &mut syn::ExprForLoop) {
        bind_every_name(&mut repeat.pat);
        visit_mut::visit_expr_for_loop_mut(self, repeat);
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        closure.inputs.iter_mut().for_each(bind_every_name);
        visit_mut::visit_expr_closure_mut(self, closure);
    }

    /// A guard is tried for each alternative of its pattern, so each gets an arm.
    fn visit_expr_match_mut(&mut self, choice: &mut syn::ExprMatch) {
        visit_mut::visit_expr_match_mut(self, choice);
        let arms = std::mem::take(&mut choice.arms).into_iter().flat_map(|arm| {
            let patterns =
                if arm.guard.is_some() { alternatives(&arm.pat) } else { vec![arm.pat.clone()] };
            patterns.into_iter().map(move |pat| syn::Arm {
                pat,
                comma: Some(Default::default()),
                ..arm.clone()
            })
        });
        choice.arms = arms.collect();
    }

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
}

fn rewrite(expr: &Expr, desugar: &Desugar<'_>) -> syn::Result<Option<Expr>> {
    let (span, value) = (Span::call_site(), hidden("value"));
    Ok(Some(match expr {
        // rustc forgets the invisible groups of `macro_rules!`, and their precedence with them.
        Expr::Group(group) => match &*group.expr {
            inner @ (Expr::Lit(_) | Expr::Path(_) | Expr::Block(_)) => inner.clone(),
            inner => parse_quote_spanned!(span=> (#inner)),
        },
        Expr::Const(block) => Expr::Verbatim(block.to_token_stream()),
        Expr::Macro(call) if !call.mac.path.is_ident(FAULT) => {
            macros::expand(&call.mac, desugar.checks)?
        }
        Expr::Try(syn::ExprTry { expr, question_token, .. }) if desugar.returns_result => {
            parse_quote_spanned!(question_token.span=>
                (match #expr { Ok(#value) => #value, Err(#value) => return Err(#value) }))
        }
        Expr::Try(syn::ExprTry { expr, question_token, .. }) => {
            parse_quote_spanned!(question_token.span=>
                (match #expr { Some(#value) => #value, None => return None }))
        }
        Expr::Assign(assign) => return Ok(destructure(assign)),
        Expr::MethodCall(call) => return calls::method(call),
        Expr::Call(call) => return Ok(calls::function(call)),
        Expr::ForLoop(syn::ExprForLoop { label, pat, expr, body, .. })
            if let Expr::Range(syn::ExprRange {
                start: Some(start), end: None, limits, ..
            }) = bare(expr) =>
        {
            let step = quote_spanned!(limits.span()=> #value += 1);
            parse_quote_spanned!(span=> { let mut #value = #start; #label while true { let #pat = #value; #step; #body } })
        }
        _ => return Ok(None),
    }))
}

/// `(a, b) = value` binds the parts, then assigns them from left to right.
fn destructure(assign: &syn::ExprAssign) -> Option<Expr> {
    fn pattern(target: &Expr, assignments: &mut Vec<TokenStream>) -> TokenStream {
        let span = target.span();
        let mut parts = |parts: &Punctuated<Expr, Token![,]>| -> Vec<_> {
            parts.iter().map(|part| pattern(part, assignments)).collect()
        };
        match bare(target) {
            Expr::Tuple(tuple) => {
                let parts = parts(&tuple.elems);
                quote_spanned!(span=> (#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = parts(&array.elems);
                quote_spanned!(span=> [#(#parts),*])
            }
            Expr::Infer(_) | Expr::Range(_) => target.to_token_stream(),
            _ => {
                let part = hidden(format_args!("part{}", assignments.len()));
                assignments.push(quote_spanned!(span=> #target = #part;));
                part.to_token_stream()
            }
        }
    }
    if !matches!(bare(&assign.left), Expr::Tuple(_) | Expr::Array(_) | Expr::Infer(_)) {
        return None;
    }
    let (mut assignments, value) = (Vec::new(), &assign.right);
    let pattern = pattern(&assign.left, &mut assignments);
    Some(parse_quote_spanned!(assign.eq_token.span=> { let #pattern = #value; #(#assignments)* }))
}

/// Marks the capitalised names in a pattern that cannot fail as bindings, by making them `NAME @ _`.
pub(super) fn bind_every_name(pattern: &mut Pat) {
    struct Names;
    impl VisitMut for Names {
        fn visit_pat_ident_mut(&mut self, name: &mut syn::PatIdent) {
            visit_mut::visit_pat_ident_mut(self, name);
            if is_constant(name) {
                name.subpat = Some((Default::default(), syn::parse_quote!(_)));
            }
        }

        /// Each case alone may fail.
        fn visit_pat_or_mut(&mut self, _: &mut syn::PatOr) {}
    }
    Names.visit_pat_mut(pattern);
}

/// Makes a slice of the value of each branch, as Rust does where it expects one.
pub(super) fn coerce_branches(expr: &mut Expr, in_branch: bool) {
    fn tail(block: &mut syn::Block, in_branch: bool) {
        if let Some(Stmt::Expr(value, None)) = block.stmts.last_mut() {
            coerce_branches(value, in_branch);
        }
    }
    match expr {
        Expr::Block(block) => tail(&mut block.block, in_branch),
        Expr::Match(choice) => {
            choice.arms.iter_mut().for_each(|arm| coerce_branches(&mut arm.body, true))
        }
        Expr::If(branch) => {
            tail(&mut branch.then_branch, true);
            branch.else_branch.iter_mut().for_each(|(_, other)| coerce_branches(other, true));
        }
        _ if in_branch && !diverges(expr) => {
            *expr = parse_quote_spanned!(expr.span()=> (#expr).as_slice())
        }
        _ => {}
    }
}

/// The patterns that together are `pattern`, in Rust's order, with no `|` around a binding.
fn alternatives(pattern: &Pat) -> Vec<Pat> {
    /// Replaces the first such `|` by its case `chosen`, and notes how many it has.
    struct Choose {
        chosen: usize,
        cases: usize,
        bindings: usize,
    }
    impl VisitMut for Choose {
        fn visit_pat_mut(&mut self, pattern: &mut Pat) {
            let before = self.bindings;
            self.bindings += usize::from(matches!(pattern, Pat::Ident(name) if !is_constant(name)));
            visit_mut::visit_pat_mut(self, pattern);
            if let Pat::Or(either) = pattern
                && self.cases == 0
                && self.bindings > before
            {
                self.cases = either.cases.len();
                *pattern = either.cases[self.chosen].clone();
            }
        }
    }
    let choose = |chosen| {
        let (mut pattern, mut choose) = (pattern.clone(), Choose { chosen, cases: 0, bindings: 0 });
        choose.visit_pat_mut(&mut pattern);
        (pattern, choose.cases)
    };
    match choose(0) {
        (pattern, 0) => vec![pattern],
        (_, cases) => (0..cases).flat_map(|chosen| alternatives(&choose(chosen).0)).collect(),
    }
}
