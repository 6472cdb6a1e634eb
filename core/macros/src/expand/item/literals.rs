//! Keeps the impls that kernels see from giving a literal another type than Rust does.
//!
//! If only one impl fits a literal, rustc gives it that type. With several it takes `i32` or `f64`. So
//! kernels that have an impl for another number need the one for those too, if Rust has it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, ItemImpl, Path, PathArguments, Type, parse_quote};

use super::function::substitute;
use crate::parse::hints::literal_type;
use crate::parse::syntax::{bare_type, last};
use crate::tokens::{in_library, rt};

/// The impl that Rust would fall back to in place of this one of the trait `path`: its type and its trait.
pub(super) fn sibling(block: &ItemImpl, path: &Path) -> Option<(Type, Path)> {
    let widen = |ty: &mut Type| {
        let Type::Path(number) = bare_type(ty) else { return None };
        literal_type(number.path.get_ident()?).map(|wider| *ty = parse_quote!(#wider))
    };
    let (mut owner, mut path) = (Type::clone(&block.self_ty), path.clone());
    let on_the_left = if last(&path) == "From" { None } else { widen(&mut owner) };
    let on_the_right = match &mut path.segments.last_mut()?.arguments {
        PathArguments::AngleBracketed(all) => match all.args.first_mut() {
            Some(GenericArgument::Type(ty)) => widen(ty),
            _ => None,
        },
        _ => None,
    };
    on_the_left.or(on_the_right).filter(|()| !in_library() && block.generics.params.is_empty())?;
    Some((owner, path))
}

/// Has rustc check that if `owner` has the trait `path`, it has the library's trait `copy` too. Without one
/// the trait is the user's, of which kernels see only one impl for each type.
pub(super) fn check(owner: &Type, path: &Path, copy: Option<TokenStream>) -> TokenStream {
    let message = format!(
        "put `#[kernel_fn]` on {}`impl {} for {}` too, since Rust gives a literal that type",
        if copy.is_some() { "" } else { "the trait and on " },
        quote!(#path).to_string().replace(' ', ""),
        quote!(#owner)
    );
    let outside = |tokens| substitute(tokens, &|word| (word == "Self").then(|| quote!(#owner)));
    let (rt, real, copy) = (rt(), outside(quote!(#path)), copy.map(outside).into_iter());
    quote_spanned!(path.span()=> const _: () = {
        struct ZipwiseHas<T>(T);
        trait ZipwiseLacks { const IN_RUST: bool = false; const IN_KERNELS: bool = false; }
        impl<T> ZipwiseLacks for ZipwiseHas<T> {}
        impl<Zipwise: #real> ZipwiseHas<Zipwise> { const IN_RUST: bool = true; }
        #(impl<Zipwise: #rt::#copy> ZipwiseHas<Zipwise> { const IN_KERNELS: bool = true; })*
        ::core::assert!(!ZipwiseHas::<#owner>::IN_RUST || ZipwiseHas::<#owner>::IN_KERNELS, "{}", #message);
    };)
}
