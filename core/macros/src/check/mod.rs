//! Refuses what is outside the language, and works out what each name of a body may mean.

mod arms;
mod leases;
mod names;
mod refuse;
mod resolve;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, Pat, Type};

use crate::parse::sugar;
use crate::tokens::{Errors, hidden, in_library};
use leases::Leases;
pub(crate) use names::{Meaning, Names, address};

/// How a body treats what can go wrong.
#[derive(Clone)]
pub(crate) struct Checks {
    /// A `bool` expression: whether integer overflow is a fault. Without one, the caller says.
    pub(crate) overflow: Option<TokenStream>,
    /// Whether indices are checked. Only the library's own functions go without.
    pub(crate) bounds: bool,
    /// Whether its faults have the location of the call.
    pub(crate) at_caller: bool,
    /// Whether it has a native copy. If not, it may cast generic numbers.
    pub(crate) runs: bool,
}

impl Checks {
    /// The checks of the user's code.
    pub(crate) fn of_user() -> Checks {
        let overflow = Some(quote!(::core::cfg!(debug_assertions)));
        Checks { overflow, bounds: true, at_caller: false, runs: true }
    }

    /// The same, but integers wrap and indices are trusted.
    pub(crate) fn unchecked(self) -> Checks {
        Checks { overflow: Some(quote!(false)), bounds: false, ..self }
    }

    /// Whether integer overflow is a fault, in the native copy.
    pub(crate) fn overflow(&self) -> TokenStream {
        let inherited = overflow_param();
        self.overflow.clone().unwrap_or(quote!(#inherited))
    }
}

/// The last parameter of a native copy: whether the caller checks for overflow.
pub(crate) fn overflow_param() -> Ident {
    hidden("overflow")
}

/// A body that is ready to be expanded. Its names are known by the addresses of their syntax.
pub(crate) struct Body {
    /// The function's name. A kernel has none, and its free names are captures.
    pub(crate) name: Option<Ident>,
    pub(crate) params: Vec<Pat>,
    pub(crate) expr: Box<Expr>,
    pub(crate) output: Option<Type>,
    pub(crate) checks: Checks,
    pub(crate) names: Names,
    pub(crate) leases: Leases,
    /// A harmless call of each macro that it used.
    pub(crate) macros: Vec<TokenStream>,
    /// Whether rustc must check the macros' guesses. The library's own code is tested instead.
    pub(crate) is_verified: bool,
}

impl Body {
    pub(crate) fn new(
        name: Option<&Ident>,
        mut params: Vec<Pat>,
        output: Option<Type>,
        expr: Expr,
        checks: Checks,
    ) -> syn::Result<Body> {
        refuse::conditions(&expr)?;
        let (mut expr, mut errors) = (Box::new(expr), Errors::default());
        let macros = sugar::simplify(&mut params, &mut expr, name.is_some(), &mut errors);
        refuse::check(&params, &expr, &mut errors);
        errors.finish()?;
        let names = resolve::resolve(name.is_none(), &params, &expr)?;
        refuse::redirections(&expr, &names)?;
        let (name, is_verified) = (name.cloned(), !in_library());
        let leases =
            if is_verified { leases::find(&params, &expr, &names) } else { Leases::default() };
        Ok(Body { name, params, expr, output, checks, names, leases, macros, is_verified })
    }
}
