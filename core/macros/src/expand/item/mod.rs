//! `#[kernel_fn]` on each kind of item, and the library's own functions.

pub(crate) mod extension;
mod free;
mod function;
mod implementation;
pub(crate) mod intrinsics;
mod literals;
mod traits;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Ident, Item};

use super::derive;
use crate::check::Checks;
use crate::tokens::in_library;

struct Options {
    /// Whether to leave the untouched functions out.
    kernel_only: bool,
    /// Whether the native copy just calls the untouched function.
    plain: bool,
    checks: Checks,
}

fn options(tokens: TokenStream) -> syn::Result<Options> {
    let parser = syn::punctuated::Punctuated::<Ident, syn::Token![,]>::parse_terminated;
    let mut options = Options { kernel_only: false, plain: false, checks: Checks::of_user() };
    for word in syn::parse::Parser::parse2(parser, tokens)? {
        if word == "kernel_only" {
            options.kernel_only = true;
        } else if word == "__faults_at_caller" {
            options.checks.at_caller = true;
        } else if (word == "unchecked" || word == "plain") && in_library() {
            options.plain = word == "plain";
            options.checks = options.checks.unchecked();
        } else {
            return Err(Error::new(word.span(), "the only option of `kernel_fn` is `kernel_only`"));
        }
    }
    Ok(options)
}

/// The item, and its copies. After an error the item still stands, so that its users compile.
pub(crate) fn kernel_fn(option_tokens: TokenStream, tokens: TokenStream) -> TokenStream {
    let expanded = options(option_tokens).and_then(|options| match syn::parse2(tokens.clone())? {
        Item::Fn(function) => free::expand(&function, &options),
        Item::Impl(block) => implementation::expand(block, &options),
        Item::Trait(declaration) => traits::declare(declaration, &options),
        Item::Struct(_) | Item::Enum(_) => derive::vouch(syn::parse2(tokens.clone())?),
        other => {
            let message = "`#[kernel_fn]` goes on a function, an `impl` block, a trait or a type";
            Err(Error::new_spanned(&other, message))
        }
    });
    expanded.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #[allow(dead_code)] #tokens)
    })
}
