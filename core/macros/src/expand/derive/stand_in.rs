//! `#[element(stands_for = Type)]`: an element with the fields of another crate's struct.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Type};

use crate::tokens::rt;

/// The impls that the attribute asks for, if it is there.
pub(super) fn impls(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Some(attr) = input.attrs.iter().find(|attr| attr.path().is_ident("element")) else {
        return Ok(TokenStream::new());
    };
    let mut original = None;
    attr.parse_nested_meta(|option| match option.path.is_ident("stands_for") {
        true => option.value()?.parse::<Type>().map(|ty| original = Some(ty)),
        false => Err(option.error("the only option is `stands_for = Type`")),
    })?;
    let (Some(original), Data::Struct(record), true) =
        (original, &input.data, input.generics.params.is_empty())
    else {
        let message = "write `#[element(stands_for = Type)]` on a struct without generics";
        return Err(Error::new_spanned(attr, message));
    };
    let (rt, name, members) = (rt(), &input.ident, Vec::from_iter(record.fields.members()));
    let message = format!(
        "`{name}` is not laid out as its original is: give it the same `repr` and order of fields"
    );
    let same_layout = quote_spanned!(original.span()=> ::core::assert!(
        ::core::mem::size_of::<#name>() == ::core::mem::size_of::<ZipwiseOriginal>()
            && ::core::mem::align_of::<#name>() == ::core::mem::align_of::<ZipwiseOriginal>()
            #(&& ::core::mem::offset_of!(#name, #members) == ::core::mem::offset_of!(ZipwiseOriginal, #members))*,
        #message
    ););
    // The impl is sound because each type can be made from the other's fields, which are in the same places.
    Ok(quote!(
        type ZipwiseOriginal = #original;
        #same_layout
        unsafe impl #rt::StandIn for #name { type Original = #original; }
        impl ::core::convert::From<#original> for #name {
            fn from(value: #original) -> Self {
                let ZipwiseOriginal { #(#members: _),* } = value;
                Self { #(#members: value.#members),* }
            }
        }
        impl ::core::convert::From<#name> for #original {
            fn from(value: #name) -> Self {
                Self { #(#members: value.#members),* }
            }
        }
    ))
}
