//! From a body to its two copies: desugar, refuse what is unsupported, resolve names, then emit.

mod desugar;
mod native;
mod refuse;
mod resolve;
mod syntax;
mod twin;

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Expr, Generics, Ident, Pat, Type};

use crate::names::{allow_lints, last, runtime};
use crate::types::is_shared_slice;
pub(crate) use resolve::{Capture, capture_local};
pub(crate) use syntax::{Errors, callees};

/// How a body treats what can go wrong.
#[derive(Clone)]
pub(crate) struct Checks {
    /// A `bool` expression: whether integer overflow is a fault.
    pub(crate) overflow: TokenStream,
    /// Whether indices are checked. Only the library's own functions go without.
    pub(crate) bounds: bool,
}

impl Checks {
    /// Integers wrap and indices are trusted.
    pub(crate) fn none() -> Checks {
        Checks { overflow: quote!(false), bounds: false }
    }

    /// The checks of the user's code.
    pub(crate) fn of_user() -> Checks {
        Checks { overflow: quote!(::core::cfg!(debug_assertions)), bounds: true }
    }
}

/// Whose body it is.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    /// A closure, whose free names are captures.
    Kernel,
    /// A function, whose free names are constants. It must not call itself.
    Function { name: &'a Ident, generics: &'a Generics, associated: bool },
}

/// A body that is ready to be emitted.
pub(crate) struct Body {
    expr: Expr,
    params: Vec<Pat>,
    output: Option<Type>,
    checks: Checks,
    /// What a kernel captures, in the order of [`capture_local`].
    pub(crate) captures: Vec<Capture>,
}

impl Body {
    pub(crate) fn new(
        owner: Owner<'_>,
        mut params: Vec<Pat>,
        output: Option<Type>,
        mut expr: Expr,
        checks: Checks,
    ) -> syn::Result<Body> {
        let mut errors = Errors::default();
        if output.as_ref().is_some_and(is_shared_slice) {
            desugar::coerce_branches(&mut expr, false);
        }
        params.iter_mut().for_each(desugar::bind_every_name);
        let returns_result = matches!(&output, Some(Type::Path(ty)) if last(&ty.path) == "Result");
        desugar::Desugar { errors: &mut errors, checks: &checks, returns_result }
            .visit_expr_mut(&mut expr);
        refuse::check(owner, &params, &expr, &mut errors);
        errors.finish()?;
        let captures = resolve::resolve(owner, &mut params, &mut expr)?;
        Ok(Body { expr, params, output, checks, captures })
    }

    /// Statements that compute a `Result` from the parameters, which the caller binds.
    pub(crate) fn native(&self) -> TokenStream {
        let body = native::body(self.expr.clone(), self.output.as_ref(), &self.checks);
        let methods = import_methods();
        quote!(#methods #body)
    }

    /// Statements that record the body, given an `Expr` for each parameter and whether it is a
    /// reference.
    pub(crate) fn twin(&self, args: &[(TokenStream, bool)]) -> TokenStream {
        let body = twin::body(&self.params, args, &self.expr, self.output.as_ref(), &self.checks);
        let methods = import_methods();
        quote!(#methods #body)
    }

    /// The desugared expression.
    pub(crate) fn expr(&self) -> &Expr {
        &self.expr
    }
}

fn import_methods() -> TokenStream {
    let (allow, rt) = (allow_lints(true), runtime(proc_macro2::Span::call_site()));
    quote!(#allow use #rt::methods::*;)
}
