//! `kernel!`: one closure, which Rust gives the captures of the user's.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Index, ReturnType};

use super::body;
use crate::check::{Body, Checks};
use crate::parse::closure::{self, Column};
use crate::tokens::{allow_lints, hidden, rt, runtime};

/// Rows of up to this many columns are tuples, which read better in errors than HLists do.
const LONGEST_TUPLE: usize = 32;

pub(crate) fn kernel(input: TokenStream) -> syn::Result<TokenStream> {
    let (closure, columns) = closure::parse(input)?;
    let output = match closure.output {
        ReturnType::Type(_, ty) => Some(*ty),
        ReturnType::Default => None,
    };
    let patterns = columns.iter().map(|column| column.pattern.clone()).collect();
    let body = Body::new(None, patterns, output, *closure.body, Checks::of_user())?;

    let (rt, moves) = (rt(), closure.capture);
    let [copies, request, row, result, viewer, held, kernel] =
        ["copies", "request", "row", "result", "viewer", "held", "kernel"].map(hidden);
    let Captures { copied, prologue, listed } = captures(&body);
    let (pattern, row_type, unwrap) = self::row(&columns, &body);
    let output = body.output.as_ref().map_or(quote!(_), |ty| quote!(#ty));
    let (native, twin) = (body::native(&body), body::twin(&body));
    let typed = twin.typed(quote!(let #pattern = #rt::learn::any(#row); #unwrap), Some(&result));
    let (code, notes) = (&twin.code, &twin.notes);
    let (allow, allow_more) = (allow_lints(true), allow_lints(false));
    Ok(quote!({
        #allow
        let #kernel = #rt::kernel::<#row_type, _, #output, _>(
            (#(#copied,)*),
            #[inline(always)]
            #moves |#copies, #request| {
                #prologue
                let #pattern = match #request {
                    #rt::Request::Row(#row) => #row,
                    #allow_more
                    #rt::Request::Show(#viewer) => {
                        let #held = [#(#listed),*];
                        // Each is borrowed from this closure or its copies, unless it is a constant.
                        let #held = unsafe { #rt::Captures::new(&#held) };
                        return #viewer.show(#code, #held, &|#row, #result| {
                            #typed
                            #rt::notes(&[#(#notes),*])
                        });
                    }
                };
                #unwrap
                #native
            },
        );
        #kernel
    }))
}

#[derive(Default)]
struct Captures {
    /// A copy of each, which is made before the closure.
    copied: Vec<TokenStream>,
    /// Statements that borrow each mention. Of those that mean one variable, the last hides the rest.
    prologue: TokenStream,
    listed: Vec<TokenStream>,
}

fn captures(body: &Body) -> Captures {
    let (mut all, copies) = (Captures::default(), hidden("copies"));
    for (index, capture) in body.names.captures.iter().enumerate() {
        let is_constant = hidden(format_args!("is_constant{index}"));
        let (first, _, first_use) = capture.mentions.last().expect("a capture has a mention");
        let (span, index) = (first.span(), Index::from(index));
        let rt = runtime(span);
        for (place, _, at) in &capture.mentions {
            let local = &body.names.uses[*at].name;
            all.prologue.extend(quote!(let #local = &#place;));
            let held = match place {
                Expr::Field(_) => quote_spanned!(span=> #rt::confirmed(&*#local, &#place)),
                _ => quote_spanned!(span=> #rt::captured(&*#local)),
            };
            all.listed.push(quote_spanned!(span=> (#held, #is_constant)));
        }
        let local = &body.names.uses[*first_use].name;
        all.copied.push(quote_spanned!(span=> #rt::copy(&#first)));
        // A closure that names a constant or a static captures nothing, so it has no size.
        all.prologue.extend(
            quote!(let #is_constant = ::core::mem::size_of_val(&|| #rt::mention(&#first)) == 0;),
        );
        let nearest = quote_spanned!(span=> #rt::nearest(&#copies.#index, &*#local, #is_constant));
        all.prologue.extend(quote!(let #local = #nearest;));
    }
    all
}

/// An HList of `items`: a type, or else a pattern.
fn list(items: Vec<TokenStream>, is_type: bool) -> TokenStream {
    let rt = rt();
    items.into_iter().rfold(quote!(#rt::HNil), |tail, head| match is_type {
        true => quote!(#rt::HCons<#head, #tail>),
        false => quote!(#rt::HCons { head: #head, tail: #tail }),
    })
}

/// The pattern and type of the row, and statements that bind its `&mut` columns.
fn row(columns: &[Column], body: &Body) -> (TokenStream, TokenStream, TokenStream) {
    let (rt, mut patterns, mut types, mut unwrap) =
        (rt(), Vec::new(), Vec::new(), TokenStream::new());
    for (at, (Column { ty, in_place, .. }, pattern)) in columns.iter().zip(&body.params).enumerate()
    {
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
    match columns.len() <= LONGEST_TUPLE {
        true => (quote!((#(#patterns,)*)), quote!((#(#types,)*)), unwrap),
        false => (list(patterns, false), list(types, true), unwrap),
    }
}
