//! What the derives write for an enum.
//!
//! One without fields is its discriminant. Any other is a record of a tag, which is the position of
//! its variant, and the fields of all its variants.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    DataEnum, DeriveInput, Error, Fields, Generics, Member, Meta, Token, Type, Variant, parse_quote,
};

use super::{as_element, declared, header, sample};
use crate::keys::label;
use crate::tokens::rt;

fn is_fieldless(choice: &DataEnum) -> bool {
    choice.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit))
}

/// The shape of an enum, given the offset and shape of each field of each variant.
fn shape(
    input: &DeriveInput,
    choice: &DataEnum,
    of: impl Fn(&Variant, &Member, &Type) -> [TokenStream; 2],
) -> TokenStream {
    let (rt, name) = (rt(), input.ident.unraw().to_string());
    if is_fieldless(choice) {
        let names = Vec::from_iter(choice.variants.iter().map(|variant| &variant.ident));
        let labels = names.iter().map(|name| name.unraw().to_string());
        return declared(
            quote!(#rt::Shape::choice::<Self>(&[#((#labels, Self::#names as i128)),*])),
        );
    }
    let (mut each, mut ranges) = (Vec::new(), Vec::new());
    let tag = if choice.variants.len() == 2 { quote!(bool) } else { quote!(u32) };
    each.push(quote!(#rt::FieldShape { name: "", offset: 0, shape: <#tag as #rt::Typed>::SHAPE }));
    for variant in &choice.variants {
        let first = each.len();
        each.extend(variant.fields.iter().zip(variant.fields.members()).map(|(field, member)| {
            let (name, [offset, shape]) = (label(&member), of(variant, &member, &field.ty));
            quote!(#rt::FieldShape { name: #name, offset: #offset, shape: #shape })
        }));
        let end = each.len();
        ranges.push(quote!(#first..#end));
    }
    declared(quote!(#rt::Shape::tagged::<Self>(#name, &[#(#each),*], &[#(#ranges),*])))
}

/// The size that a `repr` gives the tag, or 0.
fn tag_size(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut size = None;
    for repr in input.attrs.iter().filter(|attr| attr.path().is_ident("repr")) {
        for word in repr.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)? {
            let Meta::Path(word) = word else { continue };
            if word.is_ident("C") {
                size.get_or_insert(quote!(::core::ffi::c_int));
            } else if !word.is_ident("Rust") && !word.is_ident("transparent") {
                size = Some(quote!(::core::primitive::#word));
            }
        }
    }
    Ok(size.map_or(quote!(0), |integer| quote!(::core::mem::size_of::<#integer>())))
}

pub(super) fn element(
    input: &DeriveInput,
    generics: &Generics,
    choice: &DataEnum,
) -> syn::Result<TokenStream> {
    let rt = rt();
    let value_of = |Variant { ident, fields, .. }: &Variant| sample(quote!(Self::#ident), fields);
    let shape = shape(input, choice, |variant, member, ty| {
        let (name, value) = (&variant.ident, value_of(variant));
        let offset = quote!(const {
            let zipwise_value = #value;
            let zipwise_offset = match &zipwise_value {
                Self::#name { #member: zipwise_field, .. } => unsafe {
                    #rt::offset_within(&zipwise_value, zipwise_field)
                },
                _ => 0,
            };
            ::core::mem::forget(zipwise_value);
            zipwise_offset
        });
        [offset, quote!(<#ty as #rt::Typed>::SHAPE)]
    });
    if is_fieldless(choice) {
        let mut reprs = input.attrs.iter().filter(|attr| attr.path().is_ident("repr"));
        return match reprs.find(|repr| repr.to_token_stream().to_string().contains("align")) {
            Some(repr) => Err(Error::new_spanned(
                repr,
                "an enum that is an element cannot be aligned: wrap it in a struct",
            )),
            None => {
                let (element, key) = (
                    as_element(input, generics, shape, None),
                    header(input, generics, quote!(#rt::Fieldless), None),
                );
                Ok(quote!(#element #key { fn discriminant(this: Self) -> i128 { this as i128 } }))
            }
        };
    }
    let (values, repr) = (choice.variants.iter().map(value_of), tag_size(input)?);
    let names = choice.variants.iter().map(|variant| variant.ident.unraw().to_string());
    // The calls are sound because they stand in a constant.
    let shape = quote!(unsafe {
        #shape.with_tag(&[#(::core::mem::MaybeUninit::<Self>::new(#values)),*], &[#(#names),*], #repr)
    });
    // One that is not `Copy`, or holds something else than elements, still serves as a local.
    let (name, (_, args, _), mut copied) =
        (&input.ident, generics.split_for_impl(), generics.clone());
    copied
        .make_where_clause()
        .predicates
        .push(parse_quote!(for<'zipwise> #name #args: ::core::marker::Copy));
    Ok(as_element(input, &copied, shape, Some(quote!(#rt::Element))))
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
    let outline = shape(input, choice, |_, _, _| [quote!(0), quote!(<() as #rt::Typed>::SHAPE)]);
    let of = |Variant { ident, fields, .. }: &Variant| sample(quote!(Self::#ident), fields);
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
