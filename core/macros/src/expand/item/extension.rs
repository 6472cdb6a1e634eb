//! `#[extension]`: the library's kernel methods of one generic type, such as `Option<T>`.
//!
//! `impl<T> Name<T> for Owner` declares the trait `Name`, which holds the native copies. Bodies and
//! their attributes are as in `intrinsics`. With the word `slices`, the methods of `[T]` go to every
//! `Sequence`, and `T` stands for its item.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, ImplItem, ItemImpl, parse_quote};

use super::function::{Link, joined, substitute};
use super::intrinsics::{Copies, copies, key, native_attrs, option};
use crate::parse::signature::Signature;
use crate::parse::syntax::last;
use crate::tokens::{allow_lints, native_name, rt};

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let (rt, of_slices) = (rt(), !options.is_empty());
    let item_type =
        |word: &syn::Ident| (of_slices && word == "T").then(|| quote!(<Self as #rt::Items>::Item));
    let mut block = syn::parse2::<ItemImpl>(substitute(item, &item_type))?;
    let Some((_, path, _)) = &block.trait_ else {
        return Err(Error::new_spanned(&block.self_ty, "name the trait to declare"));
    };
    if of_slices {
        block.generics.params.push(parse_quote!(ZipwiseSelf: #rt::Sequence + ?Sized));
        block.self_ty = parse_quote!(ZipwiseSelf);
    }
    let (name, owner) = (last(path), &*block.self_ty);
    let (mut declared, mut natives, mut links) =
        (TokenStream::new(), TokenStream::new(), TokenStream::new());
    for item in &block.items {
        let ImplItem::Fn(item) = item else {
            return Err(Error::new_spanned(item, "expected a method"));
        };
        let mut signature = Signature::new(&item.sig, true)?;
        let is_mutable = signature.receiver.as_ref().is_some_and(|it| it.mutability.is_some());
        if of_slices && is_mutable {
            signature
                .generics
                .make_where_clause()
                .predicates
                .push(parse_quote!(Self: #rt::SequenceMut));
        }
        let (key, types) =
            (key(name, &signature.name), signature.generics.type_params().map(|it| &it.ident));
        let lengths = signature.generics.const_params().map(|it| &it.ident);
        let marker = quote!((#key, #(::core::marker::PhantomData<#types>,)* #([(); #lengths],)*));
        let header = signature.native_signature(
            &native_name(&signature.name),
            quote!(),
            quote!(Self, #marker),
        );
        let coercion = of_slices.then(|| {
            if is_mutable { quote!(#rt::SequenceMut::items_mut) } else { quote!(#rt::items) }
        });
        if of_slices {
            let mutability = is_mutable.then(|| quote!(mut));
            signature.params[0].1 = parse_quote!(&#mutability [<Self as #rt::Items>::Item]);
        }
        let Copies { native, twin, .. } = copies(&item.attrs, &signature, &item.block, coercion)?;
        let attrs = native_attrs();
        declared.extend(quote!(#[track_caller] #header;));
        natives.extend(quote!(#attrs #header #native));
        let link = Link {
            generics: &joined(&block.generics, &signature.generics),
            owner,
            marker: &marker,
            twin,
            original: option(&item.attrs, "is"),
            rival: option(&item.attrs, "rival")
                .or(of_slices.then(|| quote!(<Self as #rt::Sequence>::Rival)))
                .or(signature.takes(quote!(Self))),
        };
        links.extend(quote!(#link));
    }
    let (allow, (params, _, bounds)) = (allow_lints(false), block.generics.split_for_impl());
    let declaration = declaration(&block, declared);
    Ok(quote!(#allow #declaration #allow impl #params #path for #owner #bounds { #natives } #links))
}

/// The trait. Where the owner is a parameter, that is its `Self`, and its bounds are supertraits.
fn declaration(block: &ItemImpl, items: TokenStream) -> TokenStream {
    let (path, owner) = (block.trait_.as_ref().map(|it| &it.1), &block.self_ty);
    let (name, used) = (path.map(last), quote!(#path).to_string());
    let is_used = |ident: &syn::Ident| used.split([' ', ',', '\'']).any(|word| ident == word);
    let own = block.generics.type_params().find(|param| param.ident == quote!(#owner).to_string());
    let params = block.generics.params.iter().filter(|param| match param {
        syn::GenericParam::Type(param) => is_used(&param.ident),
        syn::GenericParam::Const(param) => is_used(&param.ident),
        syn::GenericParam::Lifetime(param) => is_used(&param.lifetime.ident),
    });
    let is_relaxed = |bound: &&syn::TypeParamBound| quote!(#bound).to_string().starts_with('?');
    let is_sized = own.is_some_and(|param| !param.bounds.iter().any(|bound| is_relaxed(&bound)));
    let supertraits = own.iter().flat_map(|param| &param.bounds).filter(|bound| !is_relaxed(bound));
    let sized = is_sized.then(|| quote!(Sized));
    let declaration = quote!(pub trait #name<#(#params),*>: #(#supertraits +)* #sized { #items });
    let is_owner = |word: &syn::Ident| own.is_some_and(|param| param.ident == *word);
    substitute(declaration, &|word| is_owner(word).then(|| quote!(Self)))
}
