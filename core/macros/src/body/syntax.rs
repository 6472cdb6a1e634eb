//! Questions about syntax that several passes ask.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::{BinOp, Error, Expr, ExprMacro, Lifetime, Pat, Stmt};

use crate::names::{self, Callee, is_capitalized, runtime};

/// The macro that desugaring leaves where Rust would panic. It holds the message, or in the
/// library the name of a cause.
pub(super) const FAULT: &str = "__zipwise_fault";

/// The cause of a [`FAULT`], and where the user wrote it.
pub(super) fn fault_cause(fault: &ExprMacro) -> (TokenStream, Span) {
    let (text, span) = (&fault.mac.tokens, names::last(&fault.mac.path).span());
    let rt = runtime(span);
    if fault.mac.parse_body::<syn::Ident>().is_ok() {
        return (quote!(#rt::Cause::#text), span);
    }
    (quote_spanned!(span=> &#rt::Cause { kind: #rt::ErrorKind::Assertion, text: #text }), span)
}

/// Collects errors, so that the user sees them all at once.
#[derive(Default)]
pub(crate) struct Errors(Option<Error>);

impl Errors {
    pub(crate) fn at(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.push(Error::new_spanned(tokens, message));
    }

    pub(crate) fn push(&mut self, error: Error) {
        match &mut self.0 {
            Some(first) => first.combine(error),
            None => self.0 = Some(error),
        }
    }

    pub(crate) fn finish(self) -> syn::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}

/// `expr` without parentheses.
pub(super) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

/// The place that a field, an index or a dereference is part of.
pub(super) fn parent_place(expr: &Expr) -> Option<&Expr> {
    match bare(expr) {
        Expr::Field(field) => Some(&field.base),
        Expr::Index(index) => Some(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => Some(&unary.expr),
        _ => None,
    }
}

/// The place that `expr` assigns to or borrows mutably.
pub(super) fn changed_place(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Assign(assign) => Some(&assign.left),
        Expr::Binary(binary) if names::operator(&binary.op)?.1 => Some(&binary.left),
        Expr::Reference(reference) if reference.mutability.is_some() => Some(&reference.expr),
        _ => None,
    }
}

/// Whether `test` holds for `expr` or an expression within it.
pub(super) fn contains(expr: &Expr, mut test: impl FnMut(&Expr) -> bool) -> bool {
    struct Search<'a>(&'a mut dyn FnMut(&Expr) -> bool, bool);
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.1 = self.1 || (self.0)(expr);
            if !self.1 {
                visit::visit_expr(self, expr);
            }
        }
        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut search = Search(&mut test, false);
    search.visit_expr(expr);
    search.1
}

/// The paths of the free functions that `expr` calls, without generic arguments. It is empty if
/// `expr` declares items, since its paths may then mean nothing outside it.
pub(crate) fn callees(expr: &Expr) -> Vec<syn::Path> {
    #[derive(Default)]
    struct Calls(Vec<syn::Path>, bool);
    impl Visit<'_> for Calls {
        fn visit_expr_call(&mut self, call: &syn::ExprCall) {
            if let Expr::Path(function) = bare(&call.func)
                && let Callee::Free = Callee::of(function)
            {
                let mut path = function.path.clone();
                path.segments.iter_mut().for_each(|s| s.arguments = syn::PathArguments::None);
                self.0.push(path);
            }
            visit::visit_expr_call(self, call);
        }
        fn visit_item(&mut self, item: &syn::Item) {
            self.1 |= matches!(item, syn::Item::Use(_));
        }
    }
    let mut calls = Calls::default();
    calls.visit_expr(expr);
    if calls.1 { Vec::new() } else { calls.0 }
}

/// The operands of a chain of `&&`.
pub(super) fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Binary(and) if matches!(and.op, BinOp::And(_)) => {
            [conjuncts(&and.left), conjuncts(&and.right)].concat()
        }
        _ => vec![expr],
    }
}

/// Whether a name in a pattern is a constant and not a binding.
pub(super) fn is_constant(pattern: &syn::PatIdent) -> bool {
    let plain = pattern.by_ref.is_none() && pattern.mutability.is_none();
    plain && pattern.subpat.is_none() && is_capitalized(&pattern.ident)
}

/// Whether a pattern is `..`.
pub(super) fn is_rest(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Rest(_))
}

/// Whether `expr` never gives a value, so that Rust lets it have any type.
pub(super) fn diverges(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Macro(_) => true,
        Expr::Block(block) => {
            let label = block.label.as_ref().map(|label| &label.name);
            block_diverges(&block.block) && !breaks(&block.block, label, false)
        }
        Expr::If(branch) => {
            block_diverges(&branch.then_branch)
                && branch.else_branch.as_ref().is_some_and(|(_, other)| diverges(other))
        }
        Expr::Match(choice) => choice.arms.iter().all(|arm| diverges(&arm.body)),
        Expr::Loop(repeat) => !breaks(&repeat.body, repeat.label.as_ref().map(|l| &l.name), true),
        _ => false,
    }
}

/// Whether one of a block's statements never ends.
pub(super) fn block_diverges(block: &syn::Block) -> bool {
    block.stmts.iter().any(|stmt| matches!(stmt, Stmt::Expr(expr, _) if diverges(expr)))
}

/// Whether `body` breaks to `label`, or without a label if it is a loop's.
fn breaks(body: &syn::Block, label: Option<&Lifetime>, is_loop: bool) -> bool {
    struct Search<'a> {
        label: Option<&'a Lifetime>,
        innermost: bool,
        found: bool,
    }
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let outer = self.innermost;
            match expr {
                Expr::Break(exit) => {
                    self.found |= exit.label.as_ref().map_or(outer, |to| Some(to) == self.label);
                }
                Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => self.innermost = false,
                _ => {}
            }
            visit::visit_expr(self, expr);
            self.innermost = outer;
        }
    }
    let mut search = Search { label, innermost: is_loop, found: false };
    search.visit_block(body);
    search.found
}

/// The iterator methods that may follow `for .. in`, and whether each starts an iterator.
pub(super) fn iterator_method(name: &syn::Ident) -> Option<bool> {
    match name.to_string().as_str() {
        "iter" | "iter_mut" | "into_iter" | "windows" | "chunks" | "chunks_exact" => Some(true),
        "rev" | "step_by" | "enumerate" | "zip" | "take" | "skip" | "copied" | "cloned" => {
            Some(false)
        }
        _ => None,
    }
}

/// Whether `expr` is a range, or ends in an iterator method.
pub(super) fn is_iterator(expr: &Expr) -> bool {
    match bare(expr) {
        // Options have some of these names too.
        Expr::MethodCall(call) => iterator_method(&call.method)
            .is_some_and(|starts| starts || is_iterator(&call.receiver)),
        other => matches!(other, Expr::Range(_)),
    }
}

/// The cause of the fault when the iterator method `name` is given a zero, if it has one.
pub(super) fn zero_cause(name: &syn::Ident) -> Option<syn::Ident> {
    let cause = match name.to_string().as_str() {
        "step_by" => "STEP",
        "windows" => "WINDOW",
        "chunks" | "chunks_exact" => "CHUNK",
        _ => return None,
    };
    Some(syn::Ident::new(cause, name.span()))
}

/// The closure of `subject.map(|item| ..)`, which is the only kind that desugaring leaves.
pub(super) fn mapping(call: &syn::ExprMethodCall) -> Option<&syn::ExprClosure> {
    match bare(call.args.first()?) {
        Expr::Closure(closure) if call.method == "map" && closure.inputs.len() == 1 => {
            Some(closure)
        }
        _ => None,
    }
}
