//! `kernel!`: a closure's captures, its native copy and its twin, as one value.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprClosure, Pat, ReturnType, Type};

use crate::body::{Body, Capture, Checks, Errors, Owner, capture_local};
use crate::names::{allow_lints, hidden, runtime};
use crate::types::{bare, expr_of, symbolic};

/// Rows of up to this many columns are tuples, which read better in errors than HLists do.
const LONGEST_TUPLE: usize = 32;

struct Param {
    pattern: Pat,
    /// The column's type, without `&mut`.
    ty: Type,
    in_place: bool,
}

pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let closure = parse(input)?;
    let params = params(&closure)?;
    let output = match &closure.output {
        ReturnType::Type(_, ty) => Some((**ty).clone()),
        ReturnType::Default => None,
    };
    let patterns = params.iter().map(|param| param.pattern.clone()).collect();
    let expr = (*closure.body).clone();
    let body = Body::new(Owner::Kernel, patterns, output.clone(), expr, Checks::of_user())?;

    let (rt, moves) = (runtime(Span::call_site()), closure.capture);
    let held = list(body.captures.iter().map(|capture| hold(capture, moves.is_some())), false);
    let locals: Vec<_> = (0..body.captures.len()).map(capture_local).collect();
    let unpacked = list(locals.iter().map(|local| quote!(#local)), false);
    let borrowed = body.captures.iter().zip(&locals).map(|(capture, local)| {
        let place = &capture.place;
        // Naming a constant directly lets the optimiser see its value.
        if capture.capitalized {
            quote!(&#place)
        } else {
            quote_spanned!(place.span()=> #local.get())
        }
    });

    let declared = body.captures.iter().zip(&locals);
    let declared =
        declared.map(|(capture, local)| quote_spanned!(capture.place.span()=> #local.declare()));

    let (row, row_type, unwrap) = native_row(&params);
    let args = params.iter().enumerate().map(|(at, param)| {
        let (span, rt, ty) = (param.ty.span(), runtime(param.ty.span()), symbolic(&param.ty));
        (quote_spanned!(span=> #rt::argument::<#ty>(#at)), param.in_place)
    });
    let (native, twin) = (body.native(), body.twin(&args.collect::<Vec<_>>()));
    let native_output = output.iter();
    let twin_output = output.iter().map(expr_of);
    let (allow, allow_more) = (allow_lints(true), allow_lints(false));
    let [captures, kernel, result] = ["captures", "kernel", "result"].map(hidden);
    Ok(quote!({
        #allow
        let #kernel = #rt::kernel::<#row_type, _, _, _>(
            #held,
            #[inline(always)]
            #moves |#captures, #row| #(-> ::core::result::Result<#native_output, #rt::Fault>)* {
                let #unpacked = #captures;
                #(let _ = #locals; let #locals = #borrowed;)*
                #unwrap
                #native
            },
            |#captures| #(-> #twin_output)* {
                #allow_more
                let #result = {
                    let #unpacked = #captures;
                    #(let #locals = #declared;)*
                    #twin
                };
                #result
            },
        );
        #kernel
    }))
}

fn parse(input: TokenStream) -> syn::Result<ExprClosure> {
    let parser = |input: syn::parse::ParseStream| {
        let expr = input.parse::<Expr>()?;
        input.parse::<Option<syn::Token![,]>>().map(|_| expr)
    };
    let mut expr = syn::parse::Parser::parse2(parser, input)?;
    while let Expr::Group(group) = expr {
        expr = *group.expr;
    }
    match expr {
        Expr::Closure(closure) if closure.asyncness.is_none() => Ok(closure),
        other => {
            Err(Error::new_spanned(other, "`kernel!` takes a closure, such as `|x: f32| x * 2.0`"))
        }
    }
}

fn params(closure: &ExprClosure) -> syn::Result<Vec<Param>> {
    let (mut params, mut errors) = (Vec::new(), Errors::default());
    for input in &closure.inputs {
        let Pat::Type(typed) = input else {
            errors.at(input, "give this kernel parameter its column's type, as in `x: f32`");
            continue;
        };
        let (ty, in_place) = match bare(&typed.ty) {
            Type::Reference(reference) if reference.mutability.is_some() => {
                (&*reference.elem, true)
            }
            Type::Reference(reference) => {
                errors.at(reference, "a kernel takes a column by value: remove the `&`");
                continue;
            }
            ty => (ty, false),
        };
        params.push(Param { pattern: (*typed.pat).clone(), ty: ty.clone(), in_place });
    }
    errors.finish().map(|()| params)
}

/// An HList of `items`: a type, or else an expression or a pattern.
fn list(items: impl DoubleEndedIterator<Item = TokenStream>, is_type: bool) -> TokenStream {
    let rt = runtime(Span::call_site());
    items.rfold(quote!(#rt::HNil), |tail, head| match is_type {
        true => quote!(#rt::HCons<#head, #tail>),
        false => quote!(#rt::HCons { head: #head, tail: #tail }),
    })
}

fn hold(capture: &Capture, moves: bool) -> TokenStream {
    let place = &capture.place;
    let (span, rt) = (place.span(), runtime(place.span()));
    // A closure that names a constant or a static captures nothing, so it has no size.
    let is_constant = match capture.capitalized && matches!(place, Expr::Path(_)) {
        true => quote!(::core::mem::size_of_val(&|| { #rt::mention(&#place) }) == 0),
        false => quote!(false),
    };
    match moves {
        // Only Rust's own closure knows whether to move the field, or the reference that it is behind.
        true if capture.is_borrowed_field && !capture.capitalized => {
            let locate = hidden("locate");
            quote!({
                let #locate = move || ::core::ptr::from_ref(&#place);
                unsafe { #rt::Located::new(#locate) }
            })
        }
        true => quote_spanned!(span=> #rt::Owned::new(#is_constant, #place)),
        false => quote_spanned!(span=> #rt::Borrowed::new(#is_constant, &#place)),
    }
}

/// The pattern and type of the native copy's row, and statements that bind its `&mut` columns.
fn native_row(params: &[Param]) -> (TokenStream, TokenStream, TokenStream) {
    let rt = runtime(Span::call_site());
    let (mut patterns, mut types, mut unwrap) = (Vec::new(), Vec::new(), TokenStream::new());
    for (at, Param { pattern, ty, in_place }) in params.iter().enumerate() {
        if *in_place {
            let column = hidden(format_args!("column{at}"));
            patterns.push(quote!(mut #column));
            types.push(quote!(#rt::InPlace<#ty>));
            unwrap.extend(quote!(let #pattern = #column.get();));
        } else {
            patterns.push(quote!(#pattern));
            types.push(quote!(#ty));
        }
    }
    match params.len() <= LONGEST_TUPLE {
        true => (quote!((#(#patterns,)*)), quote!((#(#types,)*)), unwrap),
        false => (list(patterns.into_iter(), false), list(types.into_iter(), true), unwrap),
    }
}
