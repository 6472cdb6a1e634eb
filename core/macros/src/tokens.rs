//! The names that generated code uses, and the errors that the macros give.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Error;

/// The library's hidden module. Calls through it report `span` as their location.
pub(crate) fn runtime(span: Span) -> TokenStream {
    quote_spanned!(span=> ::zipwise::__private)
}

/// [`runtime`], where no location matters.
pub(crate) fn rt() -> TokenStream {
    runtime(Span::call_site())
}

/// A local that the user's code cannot see.
pub(crate) fn hidden(name: impl std::fmt::Display) -> Ident {
    Ident::new(&format!("__zipwise_{name}"), Span::mixed_site())
}

/// The name of a function's native copy. It reads as advice where rustc finds none.
pub(crate) fn native_name(function: &Ident) -> Ident {
    format_ident!("_put_kernel_fn_on_{}", function, span = function.span())
}

/// Whether the library itself is being compiled.
pub(crate) fn in_library() -> bool {
    std::env::var("CARGO_PKG_NAME").is_ok_and(|name| name == "zipwise-core")
}

/// Silences the lints that generated code would raise at the user's tokens. Those about the
/// user's own variables stay on where `reports`, which holds for one copy of each body.
pub(crate) fn allow_lints(reports: bool) -> TokenStream {
    let duplicates = (!reports).then(|| {
        quote!(
            unused,
            nonstandard_style,
            deprecated,
            irrefutable_let_patterns,
            unstable_name_collisions,
            unconditional_panic,
        )
    });
    quote!(#[allow(
        #duplicates unused_parens, non_shorthand_field_patterns, unused_braces, unused_imports, unused_qualifications,
        unreachable_code, dead_code, private_interfaces, private_bounds, unreachable_pub,
        non_local_definitions, trivial_numeric_casts, missing_docs, refining_impl_trait,
        clippy::all, clippy::pedantic, clippy::nursery, clippy::undocumented_unsafe_blocks
    )])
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
