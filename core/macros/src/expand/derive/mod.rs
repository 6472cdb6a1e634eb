//! `#[derive(Element)]`, `#[derive(Capture)]`, and `#[kernel_fn]` on a type.

mod enums;
mod stand_in;
mod standard;
mod structs;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Field, Generics, parse_quote};

use crate::tokens::{allow_lints, in_library, rt};
pub(crate) use standard::vouch;

pub(crate) fn element(input: &DeriveInput) -> syn::Result<TokenStream> {
    let rt = rt();
    let generics = bounded(&input.generics, quote!(#rt::Element));
    let own = match &input.data {
        Data::Struct(record) => structs::element(input, &generics, &record.fields)?,
        Data::Enum(choice) => enums::element(input, &generics, choice)?,
        Data::Union(_) => TokenStream::new(),
    };
    let stand_in = stand_in::impls(input)?;
    finish(input, &generics, Some(quote!(#own #stand_in)))
}

pub(crate) fn capture(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(record) = &input.data else {
        let message = "only a struct can derive `Capture`: derive `Element` for an enum";
        return Err(Error::new_spanned(&input.ident, message));
    };
    let rt = rt();
    let generics = bounded(&input.generics, quote!(#rt::Capture));
    finish(input, &generics, Some(structs::capture(input, &generics, &record.fields)))
}

pub(crate) fn composite(input: &DeriveInput) -> syn::Result<TokenStream> {
    match &input.data {
        // Its name is a constant, and kernels capture those.
        Data::Struct(record) if record.fields.is_empty() => capture(input),
        _ => finish(input, &input.generics, None),
    }
}

/// What lets kernels make, match and compare any type, with the impls that let them `capture` it.
fn finish(
    input: &DeriveInput,
    generics: &Generics,
    capture: Option<TokenStream>,
) -> syn::Result<TokenStream> {
    let composite = match &input.data {
        Data::Struct(record) => structs::composite(input, generics, &record.fields),
        Data::Enum(choice) => enums::composite(input, generics, choice)?,
        Data::Union(union) => {
            let message = "a kernel cannot use a union: use a struct, and `to_bits` or `from_bits`";
            return Err(Error::new_spanned(union.union_token, message));
        }
    };
    let (allow, comparisons) = (allow_lints(false), standard::comparisons(input, generics)?);
    let default = standard::default(input, generics, capture.is_some())?;
    let (rt, free) = (rt(), &input.generics);
    let own = header(input, free, quote!(#rt::hiding::Own), None);
    Ok(quote!(#allow const _: () = { #capture #composite #comparisons #default #own {} };))
}

/// `shape`, with the name of its type if that is one of the user's.
fn declared(shape: TokenStream) -> TokenStream {
    if in_library() { shape } else { quote!(#shape.declared_as::<Self>()) }
}

fn bounded(generics: &Generics, bound: TokenStream) -> Generics {
    let mut generics = generics.clone();
    generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!(#bound)));
    generics
}

/// The fields of a struct, or of all the variants of an enum.
fn fields(input: &DeriveInput) -> Vec<&Field> {
    match &input.data {
        Data::Struct(record) => record.fields.iter().collect(),
        Data::Enum(choice) => choice.variants.iter().flat_map(|variant| &variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    }
}

/// The header of an impl of `name`, which holds only if each field's type has the `bound`.
fn header(
    input: &DeriveInput,
    generics: &Generics,
    name: TokenStream,
    bound: Option<TokenStream>,
) -> TokenStream {
    let (mut generics, owner) = (generics.clone(), &input.ident);
    for Field { ty, .. } in fields(input).into_iter().filter(|_| bound.is_some()) {
        // The lifetime lets a bound be false.
        generics.make_where_clause().predicates.push(parse_quote!(for<'zipwise> #ty: #bound));
    }
    let (params, args, bounds) = generics.split_for_impl();
    quote!(impl #params #name for #owner #args #bounds)
}

/// The impls that make a type an element, given its shape. They hold only if each field's type has
/// the `bound`, if there is one.
fn as_element(
    input: &DeriveInput,
    generics: &Generics,
    shape: TokenStream,
    bound: Option<TokenStream>,
) -> TokenStream {
    let (rt, name) = (rt(), &input.ident);
    let [typed, element, sealed, capture, no_option] =
        [quote!(Typed), quote!(Element), quote!(Sealed), quote!(Capture), quote!(NoOption)]
            .map(|name| header(input, generics, quote!(#rt::#name), bound.clone()));
    let sized = (generics.params.is_empty() && bound.is_none()).then(|| {
        let message = "an element cannot have size zero: add a field or a variant";
        quote::quote_spanned!(name.span()=> ::core::assert!(::core::mem::size_of::<#name>() != 0, #message);)
    });
    // The impl is sound because the shape comes from rustc's layout and the fields' own shapes.
    quote!(
        #typed { const SHAPE: &'static #rt::Shape = &#shape; }
        #[diagnostic::do_not_recommend]
        unsafe #element {}
        #sealed {}
        #[diagnostic::do_not_recommend]
        #no_option {}
        #[diagnostic::do_not_recommend]
        #capture {
            type Target = Self;
            const IS_ELEMENT: #rt::IsElement<Self> = #rt::IsElement::YES;
            fn bind<'zipwise>(this: &'zipwise Self, binder: &mut dyn #rt::Binder<'zipwise>) {
                binder.value(#rt::Data::one(this));
            }
        }
        #sized
    )
}

/// A value of the struct or the variant `path`, with a sample in each field.
fn sample(path: TokenStream, fields: &syn::Fields) -> TokenStream {
    let (rt, members) = (rt(), fields.members());
    quote!(#path { #(#members: #rt::Specimen::VALUE),* })
}
