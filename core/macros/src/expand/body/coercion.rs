//! The coercions that matter: a `&mut &T` or a `&&T` that becomes a `&T` lets go of the inner reference,
//! which may then change.
//!
//! The twin knows the types of parameters and of variables. For any other value that rustc may coerce, the
//! typed copy has a *stand-in*: a value of any type, in a like position in a branch that is never taken.
//! The user's own expression stays as it is, so that rustc reports a mistake in it once.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, UnOp};

use super::{About, Writer};
use crate::check::{Meaning, address};
use crate::parse::hints::{Callee, is_unit_variant};
use crate::parse::syntax::{bare, contains, number, operator, tail};
use crate::tokens::rt;

impl Writer<'_> {
    /// The addresses of the parts that give `expr` its value, and may be references.
    fn sources(&self, expr: &Expr) -> Vec<usize> {
        let (expr, names) = (bare(expr), &self.body.names);
        let mut found = Vec::new();
        if let Some(&label) = names.labels.get(&address(expr)) {
            contains(expr, |part| {
                if let Expr::Break(syn::ExprBreak { expr: Some(value), .. }) = part
                    && names.variable(part) == Some(label)
                {
                    found.extend(self.sources(value));
                }
                false
            });
        }
        let parts: Vec<&Expr> = match expr {
            Expr::Block(block) => Vec::from_iter(tail(&block.block)),
            Expr::If(syn::ExprIf { then_branch, else_branch: Some((_, other)), .. }) => {
                tail(then_branch).into_iter().chain([&**other]).collect()
            }
            Expr::Match(choice) => choice.arms.iter().map(|arm| &*arm.body).collect(),
            _ => Vec::new(),
        };
        found.extend(parts.into_iter().flat_map(|part| self.sources(part)));
        found.extend(self.may_be_a_reference(expr).then_some(address(expr)));
        found
    }

    fn may_be_a_reference(&self, expr: &Expr) -> bool {
        let names = &self.body.names;
        match (expr, names.meanings.get(&address(expr))) {
            (_, Some(Meaning::Captured(_))) => true,
            (Expr::Path(path), None) => !is_unit_variant(&path.path),
            (Expr::Path(_), _) => names.variable(expr).is_none_or(|it| it >= names.columns),
            (Expr::Reference(_), _) => true,
            (Expr::Binary(binary), _) => operator(&binary.op).is_some_and(|op| !op.1),
            (Expr::Unary(unary), _) => matches!(unary.op, UnOp::Deref(_)) || number(expr).is_none(),
            (Expr::Call(call), _) => match bare(&call.func) {
                path @ Expr::Path(function) if !names.meanings.contains_key(&address(path)) => {
                    !matches!(Callee::of(function), Callee::Constructor)
                }
                other => !matches!(other, Expr::Macro(_)),
            },
            _ => matches!(
                expr,
                Expr::Field(_) | Expr::Index(_) | Expr::MethodCall(_) | Expr::Cast(_)
            ),
        }
    }

    /// A witness of the one type that all of `values` are coerced to, if the twin needs that.
    pub(super) fn coercion<'e>(
        &mut self,
        values: impl IntoIterator<Item = &'e Expr>,
    ) -> Option<Ident> {
        let values = Vec::from_iter(values);
        let sources = self.claim(&values);
        let (notes, first) = (self.notes.as_mut().filter(|_| !sources.is_empty())?, values[0]);
        let note = notes.makers.len();
        notes.coerced.extend(sources.into_iter().map(|source| (source, Some(note))));
        Some(notes.witness(first, About::Coercion, "indirection", first.span()))
    }

    /// Notes that `values` are elements, which need no stand-in.
    pub(super) fn no_coercion(&mut self, values: &[&Expr]) {
        let sources = self.claim(values).into_iter().map(|source| (source, None));
        if let Some(notes) = &mut self.notes {
            notes.coerced.extend(sources);
        }
    }

    /// The sources of `values` that nothing around them has a stand-in for.
    fn claim(&self, values: &[&Expr]) -> Vec<usize> {
        let Some(notes) = self.notes.as_ref().filter(|_| self.body.is_verified) else {
            return Vec::new();
        };
        let sources = values.iter().flat_map(|value| self.sources(value));
        sources.filter(|source| !notes.coerced.contains_key(source)).collect()
    }

    /// What `write` makes of the copies of `parts`, each of which has a type of its own.
    pub(super) fn made_of<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr>,
        write: impl Fn(Vec<TokenStream>) -> TokenStream,
    ) -> TokenStream {
        let parts = Vec::from_iter(parts);
        let witnesses = Vec::from_iter(parts.iter().map(|&part| self.coercion([part])));
        let real = write(self.values(parts));
        match witnesses.iter().any(Option::is_some) {
            true => beside(real, write(witnesses.iter().map(|it| stand_in(it.as_ref())).collect())),
            false => real,
        }
    }
}

/// A value of the type that `witness` stands for, or of any.
pub(super) fn stand_in(witness: Option<&Ident>) -> TokenStream {
    let rt = rt();
    let witness = witness.map_or(quote!(#rt::Unknown), |witness| quote!(#witness));
    quote!(#rt::learn::any(#witness))
}

/// `real`, with which rustc gives `other` one type.
pub(super) fn beside(real: TokenStream, other: TokenStream) -> TokenStream {
    quote!((if true { #real } else { #other }))
}

/// The value of a function's `body`, and each that it returns.
pub(super) fn results(body: &Expr) -> Vec<&Expr> {
    struct Returns<'e>(Vec<&'e Expr>);
    impl<'e> syn::visit::Visit<'e> for Returns<'e> {
        fn visit_expr_return(&mut self, exit: &'e syn::ExprReturn) {
            self.0.extend(exit.expr.as_deref());
            syn::visit::visit_expr_return(self, exit);
        }
        fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {}
        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut returns = Returns(vec![body]);
    syn::visit::Visit::visit_expr(&mut returns, body);
    returns.0
}
