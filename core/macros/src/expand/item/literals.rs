//! Keeps the impls that kernels see from giving a literal another type than Rust does.
//!
//! If only one impl fits a literal, rustc gives it that type. With several it takes `i32` or `f64`. So
//! kernels that have an impl for another number need the one for those too, if Rust has it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, ItemImpl, Path, PathArguments, Type, parse_quote};

use super::function::{arguments, substitute};
use crate::parse::syntax::{bare_type, last, with_lifetime};
use crate::tokens::{in_library, rt};

/// Has rustc check that if Rust would fall back to another impl of the trait `path` in place of `block`,
/// the type has what `copy` makes of that impl's type and trait too. Without a `copy` the trait is the user's,
/// of which kernels see only one impl for each type.
pub(super) fn check(
    block: &ItemImpl,
    path: &Path,
    copy: Option<fn(&Type, &Path) -> TokenStream>,
) -> Option<TokenStream> {
    if in_library() || !arguments(&block.generics.params).is_empty() {
        return None;
    }
    let (rt, own, mut fallbacks) = (rt(), &block.self_ty, Vec::new());
    let mut widen = |ty: &mut Type, may_be_a_literal: bool| {
        let named = substitute(quote!(#ty), &|word| (word == "Self").then(|| quote!(#own)));
        *ty = with_lifetime(&parse_quote!(#named), &parse_quote!('static));
        if may_be_a_literal && matches!(bare_type(ty), Type::Path(_)) {
            let fallback = quote!(#rt::literal::Literal::<#ty>::FALLBACK);
            *ty = parse_quote!(<#ty as #rt::literal::FallsBack<{ #fallback }>>::To);
            fallbacks.push(fallback);
        }
    };
    let (mut owner, mut sibling) = (Type::clone(own), path.clone());
    widen(&mut owner, last(path) != "From");
    if let PathArguments::AngleBracketed(all) = &mut sibling.segments.last_mut()?.arguments {
        for (at, argument) in all.args.iter_mut().enumerate() {
            match argument {
                GenericArgument::Type(ty) => widen(ty, at == 0),
                GenericArgument::Lifetime(lifetime) => *lifetime = parse_quote!('static),
                _ => {}
            }
        }
    }
    let message = format!(
        "put `#[kernel_fn]` on {}its impl for `f64` or `i32` too, since Rust gives a literal that type",
        if copy.is_some() { "" } else { "the trait and on " },
    );
    let copy = copy.map(|copy| copy(&owner, &sibling)).into_iter();
    Some(quote_spanned!(path.span()=> const _: () = {
        use #rt::literal::WhenOther as _;
        struct ZipwiseHas<T: ?::core::marker::Sized>(T);
        trait ZipwiseLacks { const IN_RUST: bool = false; const IN_KERNELS: bool = false; }
        impl<T: ?::core::marker::Sized> ZipwiseLacks for ZipwiseHas<T> {}
        impl<Zipwise: #sibling> ZipwiseHas<Zipwise> { const IN_RUST: bool = true; }
        #(impl<Zipwise: #rt::#copy> ZipwiseHas<Zipwise> { const IN_KERNELS: bool = true; })*
        ::core::assert!(
            0 #(| #fallbacks)* == 0 || !ZipwiseHas::<#owner>::IN_RUST || ZipwiseHas::<#owner>::IN_KERNELS,
            "{}",
            #message
        );
    };))
}
