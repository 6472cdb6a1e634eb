//! The methods and functions of std that take closures, ranges or text.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprCall, ExprClosure, ExprMethodCall, PathArguments, parse_quote_spanned};

use super::macros::{fault, string};
use crate::body::syntax::{bare, contains, is_iterator};
use crate::names::{hidden, last};

pub(super) fn method(call: &ExprMethodCall) -> syn::Result<Option<Expr>> {
    let (span, name) = (call.method.span(), call.method.to_string());
    let (receiver, first) = (&call.receiver, call.args.first());
    let [value, low, high] = ["value", "low", "high"].map(hidden);
    if let ("contains", Expr::Range(range)) = (name.as_str(), bare(receiver)) {
        let (start, end) = (range.start.iter(), range.end.iter());
        let above = range.start.as_ref().map(|_| quote_spanned!(span=> & (#low <= #value)));
        let below = range.end.as_ref().map(|_| match range.limits {
            syn::RangeLimits::HalfOpen(_) => quote_spanned!(span=> & (#value < #high)),
            syn::RangeLimits::Closed(_) => quote_spanned!(span=> & (#value <= #high)),
        });
        return Ok(Some(parse_quote_spanned!(span=> ({
            #(let #low = #start;)* #(let #high = #end;)* let #value = *#first;
            true #above #below
        }))));
    }
    if let ("get", Some(Expr::Range(range))) = (name.as_str(), first.map(bare)) {
        let start =
            range.start.as_ref().map_or(quote_spanned!(span=> 0), ToTokens::to_token_stream);
        let end = range
            .end
            .as_ref()
            .map_or(quote_spanned!(span=> None), |end| quote_spanned!(span=> Some(#end)));
        let closed = matches!(range.limits, syn::RangeLimits::Closed(_));
        return Ok(Some(parse_quote_spanned!(span=> #receiver._get_range(#start, #end, #closed))));
    }
    if let ("expect", Some(text)) = (name.as_str(), first.and_then(string)) {
        let fault = fault(span, &text);
        return Ok(Some(parse_quote_spanned!(span=>
            ({ let Some(#value) = #receiver._present() else { #fault }; #value }))));
    }
    let Some(Expr::Closure(closure)) = call.args.last().map(bare) else { return Ok(None) };
    if contains(&closure.body, |inner| matches!(inner, Expr::Return(_) | Expr::Try(_))) {
        let message = "a closure in a kernel cannot use `return` or `?`: use `if` and `else`";
        return Err(Error::new_spanned(&closure.body, message));
    }
    // The receiver may be a reference, which only a method call sees through.
    let is_value = matches!(&**receiver, Expr::MethodCall(inner) if inner.method == "_value");
    if name == "map" && !is_value && !is_iterator(receiver) {
        return Ok(Some(parse_quote_spanned!(span=> #receiver._value().map(#closure))));
    }
    Ok(with_closure(call, closure).map(|tokens| parse_quote_spanned!(span=> ({ #tokens }))))
}

/// The statements for a method whose last argument is `closure`.
fn with_closure(call: &ExprMethodCall, closure: &ExprClosure) -> Option<TokenStream> {
    let (span, receiver, first) = (call.method.span(), &call.receiver, call.args.first());
    let [subject, value, low, high] = ["subject", "value", "low", "high"].map(hidden);
    let (param, body) = (closure.inputs.first(), &closure.body);
    let applied = quote_spanned!(span=> { let #param = #value; #body });
    let by_reference = quote_spanned!(span=> ({ let #param = &#value; #body }));
    let option = |some: &dyn ToTokens, none: TokenStream| quote_spanned!(span=> match #subject { Some(#value) => #some, None => #none });
    let rest = match (call.method.to_string().as_str(), call.args.len(), closure.inputs.len()) {
        ("and_then", 1, 1) => option(&applied, quote_spanned!(span=> None)),
        ("is_some_and", 1, 1) => option(&applied, quote_spanned!(span=> false)),
        ("is_none_or", 1, 1) => option(&applied, quote_spanned!(span=> true)),
        ("unwrap_or_else", 1, 0) => option(&value, body.to_token_stream()),
        ("or_else", 1, 0) => option(&subject, body.to_token_stream()),
        ("filter", 1, 1) => option(
            &quote_spanned!(span=> #by_reference.then_some(#value)),
            quote_spanned!(span=> None),
        ),
        ("map_or", 2, 1) => {
            let chosen = option(&applied, low.to_token_stream());
            quote_spanned!(span=> let #low = #first; #chosen)
        }
        ("map_or_else", 2, 1) => {
            let Expr::Closure(otherwise) = bare(first?) else { return None };
            option(&applied, otherwise.body.to_token_stream())
        }
        ("unwrap_or_else", 1, 1) => {
            quote_spanned!(span=> match #subject { Ok(#value) => #value, Err(#value) => #applied })
        }
        ("then", 1, 0) => quote_spanned!(span=> if #subject { Some(#body) } else { None }),
        ("then_with", 1, 0) => {
            quote_spanned!(span=> if #subject.is_eq() { #body } else { #subject })
        }
        ("partition_point", 1, 1) => {
            return Some(quote_spanned!(span=>
                let #subject = &#receiver;
                let (mut #low, mut #high) = (0_usize, #subject.len());
                while #low < #high {
                    let #value = #low.midpoint(#high);
                    if { let #param = #subject._item(#value); #body } {
                        #low = #value.wrapping_add(1);
                    } else {
                        #high = #value;
                    }
                }
                #low
            ));
        }
        _ => return None,
    };
    Some(quote_spanned!(span=> let #subject = #receiver._value(); #rest))
}

/// The functions of std that are known by the name of their module.
pub(super) fn function(call: &ExprCall) -> Option<Expr> {
    let Expr::Path(function) = bare(&call.func) else { return None };
    let (name, module) = (last(&function.path), &function.path.segments.iter().nth_back(1)?.ident);
    let (span, [left, right, old]) = (name.span(), ["left", "right", "old"].map(hidden));
    let reborrow = |arg: &Expr| match bare(arg) {
        Expr::Reference(_) => arg.to_token_stream(),
        _ => quote_spanned!(arg.span()=> &mut *#arg),
    };
    let replace = |place: &Expr, value: &dyn ToTokens| {
        let place = reborrow(place);
        parse_quote_spanned!(span=> ({
            let (#left, #right) = (#place, #value);
            let #old = *#left;
            *#left = #right;
            #old
        }))
    };
    Some(match (format!("{module}::{name}").as_str(), &Vec::from_iter(&call.args)[..]) {
        ("cmp::min" | "cmp::max", [a, b]) => parse_quote_spanned!(span=> (#a).#name(#b)),
        ("mem::replace", [place, value]) => replace(place, value),
        ("mem::take", [place]) => replace(place, &quote_spanned!(span=> Default::default())),
        ("mem::swap", [a, b]) => {
            let (a, b) = (reborrow(a), reborrow(b));
            parse_quote_spanned!(span=> ({
                let (#left, #right) = (#a, #b);
                (*#left, *#right) = (*#right, *#left);
            }))
        }
        ("array::from_fn", [closure]) => {
            let len = match &function.path.segments.last()?.arguments {
                PathArguments::AngleBracketed(generics) => generics.args.get(1)?.to_token_stream(),
                _ => quote_spanned!(span=> _),
            };
            let rt = crate::names::runtime(span);
            parse_quote_spanned!(span=> (const { #rt::positions::<#len>() }).map(#closure))
        }
        _ => return None,
    })
}
