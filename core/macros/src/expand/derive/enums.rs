//! What the derives write for an enum.
//!
//! One without fields is its discriminant. Any other is a record of a tag, which is the position of
//! its variant, and the fields of all its variants.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DataEnum, DeriveInput, Error, Fields, Generics, Type};

use super::{as_element, fields, header, sample};
use crate::keys::label;
use crate::tokens::rt;

fn is_fieldless(choice: &DataEnum) -> bool {
    choice.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit))
}

fn tag(choice: &DataEnum, at: usize) -> TokenStream {
    let (is_second, at) = (at == 1, at as u32);
    if choice.variants.len() == 2 { quote!(#is_second) } else { quote!(#at) }
}

/// The shape of an enum, given that of each field's type.
fn shape(input: &DeriveInput, choice: &DataEnum, of: impl Fn(&Type) -> TokenStream) -> TokenStream {
    let (rt, name) = (rt(), input.ident.to_string());
    if is_fieldless(choice) {
        let names = Vec::from_iter(choice.variants.iter().map(|variant| &variant.ident));
        let labels = names.iter().map(ToString::to_string);
        return quote!(#rt::Shape::choice::<Self>(&[#((#labels, Self::#names as i128)),*]));
    }
    let (mut each, mut ranges) = (Vec::new(), Vec::new());
    let tag = if choice.variants.len() == 2 { quote!(bool) } else { quote!(u32) };
    each.push(quote!(#rt::FieldShape { name: "", offset: 0, shape: <#tag as #rt::Typed>::SHAPE }));
    for variant in &choice.variants {
        let first = each.len();
        each.extend(variant.fields.iter().zip(variant.fields.members()).map(|(field, member)| {
            let (name, shape) = (label(&member), of(&field.ty));
            quote!(#rt::FieldShape { name: #name, offset: 0, shape: #shape })
        }));
        let end = each.len();
        ranges.push(quote!(#first..#end));
    }
    quote!(#rt::Shape::tagged::<Self>(#name, &[#(#each),*], &[#(#ranges),*]))
}

pub(super) fn element(
    input: &DeriveInput,
    generics: &Generics,
    choice: &DataEnum,
) -> syn::Result<TokenStream> {
    let rt = rt();
    let shape = shape(input, choice, |ty| quote!(<#ty as #rt::Typed>::SHAPE));
    if is_fieldless(choice) {
        let mut reprs = input.attrs.iter().filter(|attr| attr.path().is_ident("repr"));
        return match reprs.find(|repr| repr.to_token_stream().to_string().contains("align")) {
            Some(repr) => Err(Error::new_spanned(
                repr,
                "an enum that is an element cannot be aligned: wrap it in a struct",
            )),
            None => {
                let (element, key) = (
                    as_element(input, generics, shape),
                    header(input, generics, quote!(#rt::Fieldless), None),
                );
                Ok(quote!(#element #key { fn discriminant(this: Self) -> i128 { this as i128 } }))
            }
        };
    }
    let [typed, sealed, capture] = [quote!(Typed), quote!(Sealed), quote!(Capture)]
        .map(|name| header(input, generics, quote!(#rt::#name), Some(quote!(#rt::Element))));
    let names = choice.variants.iter().map(|variant| &variant.ident);
    let (tags, count) = ((0..names.len()).map(|at| tag(choice, at)), 1 + fields(input).len());
    let values = choice.variants.iter().flat_map(|syn::Variant { ident, fields, .. }| {
        fields.members().map(move |member| quote!(match this { Self::#ident { #member: field, .. } => Some(field), _ => None }))
    });
    Ok(quote!(
        use ::core::option::Option::{None, Some};
        #typed { const SHAPE: &'static #rt::Shape = &#shape; }
        #sealed {}
        #[diagnostic::do_not_recommend]
        #capture {
            type Target = Self;
            fn bind<'zipwise>(this: &'zipwise Self, binder: &mut dyn #rt::Binder<'zipwise>) {
                binder.value(#rt::Data::one(match this { #(Self::#names { .. } => &#tags),* }));
                #(binder.value(#rt::Data::one_or_zeros(#values));)*
                binder.group(#count);
            }
        }
    ))
}

pub(super) fn composite(
    input: &DeriveInput,
    generics: &Generics,
    choice: &DataEnum,
) -> syn::Result<TokenStream> {
    let Some(first) = choice.variants.first() else {
        return Err(Error::new_spanned(
            &input.ident,
            "a kernel cannot use an enum without variants",
        ));
    };
    if let Some((_, number)) = choice
        .variants
        .iter()
        .find_map(|it| it.discriminant.as_ref().filter(|_| !is_fieldless(choice)))
    {
        return Err(Error::new_spanned(
            number,
            "a kernel cannot use an enum with both fields and discriminants: remove these",
        ));
    }
    let rt = rt();
    let outline = shape(input, choice, |_| quote!(<() as #rt::Typed>::SHAPE));
    let of =
        |syn::Variant { ident, fields, .. }: &syn::Variant| sample(quote!(Self::#ident), fields);
    let (value, samples, positions) =
        (of(first), choice.variants.iter().map(of), 0..choice.variants.len());
    let tuples = choice
        .variants
        .iter()
        .enumerate()
        .filter(|(_, it)| matches!(it.fields, Fields::Unnamed(_)));
    let (tuple_positions, constructors): (Vec<_>, Vec<_>) =
        tuples.map(|(at, it)| (at, &it.ident)).unzip();
    let [composite, sample] = [quote!(Composite), quote!(Specimen)]
        .map(|name| header(input, generics, quote!(#rt::#name), Some(quote!(#rt::Specimen))));
    Ok(quote!(
        #[diagnostic::do_not_recommend]
        #composite {
            const OUTLINE: &'static #rt::Shape = &#outline;
            fn variant_where(test: &dyn ::core::ops::Fn(&Self) -> bool) -> usize {
                #(if test(&#samples) { return #positions; })*
                0
            }
            fn variant_made_by(constructor: ::core::any::TypeId) -> usize {
                #(if constructor == #rt::identity_of(Self::#constructors) { return #tuple_positions; })*
                0
            }
        }
        #sample {
            const VALUE: Self = #value;
            type And<ZipwiseRest: #rt::Specimen> = (Self, ZipwiseRest);
        }
    ))
}
