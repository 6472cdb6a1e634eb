//! `#[kernel_fn]` on functions and `impl` blocks, and the library's own methods.

mod copies;
pub(crate) mod extension;
mod free;
mod implementation;
pub(crate) mod intrinsics;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Ident, ImplItem, Item};

use crate::body::Checks;
use crate::names::in_library;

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
        } else if (word == "unchecked" || word == "plain") && in_library() {
            options.plain = word == "plain";
            // Integers wrap and indices are trusted, so the function cannot fault.
            options.checks = Checks::none();
        } else {
            return Err(Error::new(word.span(), "the only option of `kernel_fn` is `kernel_only`"));
        }
    }
    Ok(options)
}

/// The item, and its copies. After an error the item still stands, so that its users compile.
pub(crate) fn kernel_fn(option_tokens: TokenStream, tokens: TokenStream) -> TokenStream {
    let parsed =
        options(option_tokens).and_then(|options| Ok((options, syn::parse2(tokens.clone())?)));
    let (options, item) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return [error.into_compile_error(), tokens].into_iter().collect(),
    };
    let (copies, untouched) = match item {
        Item::Fn(function) => {
            // Only inlined code gets the vector instructions of the loop around it.
            let inline = quote!(#[cfg_attr(not(debug_assertions), inline(always))]);
            let inline = options.plain.then_some(inline);
            let untouched = (!options.kernel_only).then(|| quote!(#inline #function));
            (free::expand(&function, &options), untouched)
        }
        Item::Impl(mut block) => {
            let copies = implementation::expand(&block, &options);
            block.items.retain(|item| !(options.kernel_only && matches!(item, ImplItem::Fn(_))));
            let is_needed = !(options.kernel_only && block.trait_.is_some());
            (copies, is_needed.then(|| quote!(#block)))
        }
        other => {
            let message = "`#[kernel_fn]` goes on a function or an `impl` block";
            (Err(Error::new_spanned(&other, message)), Some(tokens))
        }
    };
    let (copies, untouched) = (copies.unwrap_or_else(Error::into_compile_error), untouched.iter());
    quote!(#(#[allow(dead_code)] #untouched)* #copies)
}
