//! `#[extension]`: the library's kernel methods of one generic type, such as `Option<T>`.
//!
//! `impl<T> Name<T> for Owner` declares the trait `Name`, which holds the native copies. Bodies and
//! their attributes are as in `intrinsics`. Every type parameter is `Typed` in the twin alone, since
//! in the native copy it may be a reference. The types in the attribute get the methods of `[T]`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Error, Generics, ImplItem, ItemImpl, Token, Type, parse_quote};

use super::copies::{Function, argument, overflow_param};
use super::intrinsics::{copies, names};
use crate::names::{Side, allow_lints, last, runtime};
use crate::types::{is_shared_slice, symbolic};

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let others =
        syn::parse::Parser::parse2(Punctuated::<Type, Token![,]>::parse_terminated, options)?;
    let block: ItemImpl = syn::parse2(item)?;
    let Some((_, path, _)) = &block.trait_ else {
        return Err(Error::new_spanned(&block.self_ty, "name the trait to declare"));
    };
    let (rt, name, owner) = (runtime(Span::call_site()), last(path), &*block.self_ty);
    let mut outer = typed(&block.generics);
    let (mut twin_owner, mut coercion) = (symbolic(owner), TokenStream::new());
    if let Type::Slice(syn::TypeSlice { elem, .. }) = owner {
        let this = argument(0);
        outer.params.push(parse_quote!(ZipwiseSelf: #rt::Sequence<Item = #elem>));
        (twin_owner, coercion) =
            (parse_quote!(ZipwiseSelf), quote!(let #this = #rt::as_slice(#this);));
    }
    let [mut declared, mut natives, mut forwarded, mut twins] = [const { Vec::new() }; 4];
    for item in &block.items {
        let ImplItem::Fn(item) = item else {
            return Err(Error::new_spanned(item, "expected a method"));
        };
        let (function, copies) =
            (Function::new(&item.sig, true)?, copies(&item.attrs, &item.sig, &item.block)?);
        declared.push(function.native_signature(false));
        natives.push(copies.native);
        forwarded.push(forward(&function));
        let signature = syn::Signature { generics: typed(&item.sig.generics), ..item.sig.clone() };
        let (function, recording) = (Function::new(&signature, true)?, copies.recording);
        twins.push(function.method_impl(
            &outer,
            &twin_owner,
            Some(name),
            Some(quote!(#coercion #recording)),
        ));
    }
    let (generics, allow, forwarded) =
        (&block.generics, allow_lints(false), quote!(#(#forwarded)*));
    let others = others.iter();
    Ok(quote!(
        #allow pub trait #name #generics { #(#[track_caller] #declared;)* }
        impl #generics #path for #owner { #(#natives)* }
        #(impl<T: #rt::Element> #path for #others { #forwarded })*
        #(#twins)*
    ))
}

fn typed(generics: &Generics) -> Generics {
    let (rt, mut generics) = (runtime(Span::call_site()), generics.clone());
    generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!(#rt::Typed)));
    generics
}

/// A native copy that calls the one of `[T]`.
fn forward(function: &Function<'_>) -> TokenStream {
    let (rt, signature) = (runtime(Span::call_site()), function.native_signature(true));
    let (name, overflow) = (Side::Native.name(&function.signature.ident), overflow_param());
    let args = function.params().zip(names(function)).enumerate().map(|(at, ((_, ty), name))| {
        let slice = argument(at);
        if is_shared_slice(ty) { quote!(#slice) } else { quote!(#name) }
    });
    let args: Vec<_> = args.collect();
    let (this, rest) = (&args[0], &args[1..]);
    quote!(#[inline(always)] #signature { #rt::items(#this).#name(#(#rest,)* #overflow) })
}
