//! A panic's message: its words, and the values that it shows.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

use super::macros::{fault, fault_of, string};
use super::syntax::bare;
use crate::tokens::{hidden, in_library};

/// The names that a format string has in its braces, or `None` if it takes a width or a precision
/// from an argument.
fn names(format: &str) -> Option<Vec<String>> {
    let (unescaped, mut names) = (format.replace("{{", ""), Vec::new());
    for (inside, _) in unescaped.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
        let (name, style) = inside.split_once(':').unwrap_or((inside, ""));
        if style.contains('$') || style.contains(".*") || style.ends_with('p') {
            return None;
        }
        let name = name.trim().to_owned();
        if !name.starts_with(|first: char| first.is_ascii_digit()) && !names.contains(&name) {
            names.push(name);
        }
    }
    Some(names.into_iter().filter(|name| !name.is_empty()).collect())
}

/// A panic that says `prefix`, and then what the arguments of `format!` in `args` give. It also shows the
/// `compared` values of `assert_eq!`, if there are any.
pub(super) fn panic(span: Span, prefix: &str, args: &[&Expr], compared: &[Ident]) -> TokenStream {
    let format = args.first().and_then(|first| string(first));
    // A format that a macro makes can name no variable, and only rustc can read it.
    let is_made = format.is_none() && !args.is_empty();
    let names = format.as_deref().and_then(names).filter(|_| !in_library());
    let names = if is_made { Some(Vec::new()) } else { names };
    let is_plain = !is_made && args.len() <= 1 && names.as_ref().is_none_or(Vec::is_empty);
    let written = format.as_deref().unwrap_or_default().replace("{{", "{").replace("}}", "}");
    // Rust computes the arguments even of a format that a kernel shows as it is written.
    let unshown = args.iter().skip(1).filter(|_| names.is_none());
    let unshown = Vec::from_iter(
        unshown.map(|&arg| if let Expr::Assign(named) = arg { &named.right } else { arg }),
    );
    let after_unshown = |fault| match unshown.is_empty() {
        true => fault,
        false => quote_spanned!(span=> { #(let _ = &(#unshown);)* #fault }),
    };
    if compared.is_empty() && (is_plain || names.is_none()) {
        return after_unshown(fault(span, &format!("{prefix}{written}")));
    }

    let (all, mut values) =
        (hidden("shown"), Vec::from_iter(compared.iter().map(Ident::to_token_stream)));
    let mut shown = |value: &Expr| match bare(value) {
        Expr::Lit(literal) => quote!(#literal),
        _ => {
            values.push(quote_spanned!(span=> &(#value)));
            let at = values.len() - 1;
            quote!(#all[#at])
        }
    };
    let message = match (names, args) {
        (Some(mut names), [format, rest @ ..]) => {
            let mut passed = Vec::new();
            for &arg in rest {
                passed.push(match arg {
                    Expr::Assign(syn::ExprAssign { left, right, .. }) => {
                        names.retain(|name| *name != left.to_token_stream().to_string());
                        let value = shown(right);
                        quote!(#left = #value)
                    }
                    _ => shown(arg),
                });
            }
            for name in names.iter().filter_map(|name| syn::parse_str::<Ident>(name).ok()) {
                let name = Ident::new(&name.to_string(), syn::spanned::Spanned::span(bare(format)));
                let value = shown(&syn::parse_quote!(#name));
                passed.push(quote!(#name = #value));
            }
            quote!(::core::format_args!(#format #(, #passed)*))
        }
        _ => quote!(#written),
    };
    let text = match compared {
        [] => quote!(::std::format!("{}{}", #prefix, #message)),
        _ => quote!(
            ::std::format!("{}{}\n  left: {:?}\n right: {:?}", #prefix, #message, #all[0], #all[1])
        ),
    };
    let fault = fault_of(span, quote!(|#all| #text));
    after_unshown(quote_spanned!(span=> (#fault)(#(#values),*)))
}
