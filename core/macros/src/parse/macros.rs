//! The macros that a kernel knows. rustc checks that each is std's.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Macro, Pat, Token, parse_quote_spanned};

use super::message;
use super::syntax::{FAULT, bare, last};
use crate::tokens::{hidden, in_library, runtime};

pub(super) fn fault_of(span: Span, cause: TokenStream) -> TokenStream {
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
    let name = full_name.strip_prefix("debug_").filter(|rest| rest.starts_with("assert"));
    let name = name.unwrap_or(&full_name);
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
    let (args, both) = (Vec::from_iter(&args), ["compared_left", "compared_right"].map(hidden));
    let (operands, rest) = args.split_at(operands);
    let has_message = !rest.is_empty();
    let panic = |words: &str, compared: &[Ident]| {
        let prefix =
            if has_message && !words.is_empty() { format!("{words}: ") } else { words.to_owned() };
        message::panic(span, &prefix, rest, compared)
    };
    let check = match (name, operands) {
        ("panic", _) => {
            return syn::parse2(panic(if has_message { "" } else { "explicit panic" }, &[]));
        }
        ("todo", _) => return syn::parse2(panic("not yet implemented", &[])),
        ("unimplemented", _) => return syn::parse2(panic("not implemented", &[])),
        (_, []) => return syn::parse2(panic("internal error: entered unreachable code", &[])),
        (_, [holds]) => {
            let source =
                if has_message { String::new() } else { format!(": {}", holds.to_token_stream()) };
            let fault = panic(&format!("assertion failed{source}"), &[]);
            quote_spanned!(span=> if !(#holds) { #fault; })
        }
        (_, [left, right, ..]) => {
            let op = if name == "assert_eq" {
                quote_spanned!(span=> ==)
            } else {
                quote_spanned!(span=> !=)
            };
            let (fault, [a, b]) =
                (panic(&format!("assertion `left {op} right` failed"), &both), &both);
            quote_spanned!(span=> match (&(#left), &(#right)) { (#a, #b) => if !(*#a #op *#b) { #fault; } })
        }
    };
    Ok(match name == full_name {
        true => parse_quote_spanned!(span=> #check),
        false => parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { #check }),
    })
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
