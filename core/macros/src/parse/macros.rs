//! The macros that a kernel knows. rustc checks that each is std's.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Macro, Pat, Token, parse_quote_spanned};

use super::syntax::{FAULT, bare, last};
use crate::tokens::{in_library, runtime};

fn fault_of(span: Span, cause: TokenStream) -> TokenStream {
    let name = Ident::new(FAULT, span);
    quote_spanned!(span=> #name!(#cause))
}

/// A panic with this text.
pub(super) fn fault(span: Span, text: &str) -> TokenStream {
    let rt = runtime(span);
    fault_of(span, quote!(const { &#rt::Cause::assertion(#text) }))
}

pub(super) fn string(expr: &Expr) -> Option<String> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

/// What `call` means. A harmless call of the same macro goes to `used`.
pub(super) fn expand(call: &Macro, used: &mut Vec<TokenStream>) -> syn::Result<Expr> {
    let (ident, span) = (last(&call.path), last(&call.path).span());
    let (full_name, rt) = (ident.to_string(), runtime(span));
    let name = full_name.strip_prefix("debug_").unwrap_or(&full_name);
    let (operands, harmless) = match name {
        "cfg" => return Ok(Expr::Verbatim(call.to_token_stream())),
        "fault" if in_library() => {
            let cause = &call.tokens;
            return syn::parse2(fault_of(span, quote!(#rt::Cause::#cause)));
        }
        "panic" | "unreachable" | "todo" | "unimplemented" => (0, quote!()),
        "assert" => (1, quote!(true)),
        "assert_eq" | "assert_ne" => (2, quote!((), ())),
        "matches" => (2, quote!((), ())),
        _ => {
            let message = format!(
                "`{full_name}!` cannot be used in a kernel, which knows `assert!`, `assert_eq!`, \
                 `assert_ne!`, `panic!`, `unreachable!` and `matches!`: write the code out, or \
                 use the macro outside the kernel"
            );
            return Err(Error::new_spanned(&call.path, message));
        }
    };
    let path = &call.path;
    used.push(match path.segments.len() {
        // If the name means another macro here, the glob makes it ambiguous.
        1 => quote!({ use #rt::macros::*; #ident!(#harmless); }),
        2 if ["std", "core"].iter().any(|name| path.segments[0].ident == name) => quote!(),
        _ => return Err(Error::new_spanned(path, "a kernel knows only std's macro of this name")),
    });
    if name == "matches" {
        return (|input: ParseStream| matches(input, span)).parse2(call.tokens.clone());
    }
    let args = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
    if args.len() < operands {
        return Err(Error::new_spanned(call, format!("`{full_name}!` needs more arguments")));
    }
    let message = args.get(operands).and_then(string);
    let with_message = |text: &str| match &message {
        Some(message) => format!("{text}: {message}"),
        None => text.to_owned(),
    };
    let (left, right) = (args.get(0), args.get(1));
    let (holds, text) = match name {
        _ if operands == 0 => {
            let text = match name {
                "panic" => message.unwrap_or_else(|| "explicit panic".into()),
                "todo" => with_message("not yet implemented"),
                "unimplemented" => with_message("not implemented"),
                _ => with_message("internal error: entered unreachable code"),
            };
            return syn::parse2(fault(span, &text));
        }
        "assert" => {
            let source = message.unwrap_or_else(|| left.to_token_stream().to_string());
            (left.to_token_stream(), format!("assertion failed: {source}"))
        }
        "assert_eq" => (
            quote_spanned!(span=> (#left) == (#right)),
            with_message("assertion `left == right` failed"),
        ),
        _ => (
            quote_spanned!(span=> (#left) != (#right)),
            with_message("assertion `left != right` failed"),
        ),
    };
    let fault = fault(span, &text);
    let enabled =
        (name != full_name).then(|| quote_spanned!(span=> ::core::cfg!(debug_assertions) &&));
    Ok(parse_quote_spanned!(span=> if #enabled !(#holds) { #fault; }))
}

fn matches(input: ParseStream, span: Span) -> syn::Result<Expr> {
    let subject: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = match input.parse::<Option<Token![if]>>()? {
        Some(word) => Some(input.parse::<Expr>().map(|test| quote_spanned!(span=> #word #test))?),
        None => None,
    };
    input.parse::<Option<Token![,]>>()?;
    Ok(parse_quote_spanned!(span=> (match (#subject) { #pattern #guard => true, _ => false })))
}
