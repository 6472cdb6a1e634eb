//! What kernels may take for granted of a type's comparisons and default.
//!
//! `#[kernel_fn]` on a type sees its derives. It makes them std's by their full paths, and lists them
//! in an attribute for the library's own derive.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Generics, Ident, Path, Token, parse_quote, parse_quote_spanned};

use super::header;
use crate::parse::syntax::last;
use crate::tokens::{hidden, native_name, rt, runtime};

const LIST: &str = "__zipwise_derives";

/// `#[kernel_fn]` on a struct or an enum.
pub(crate) fn vouch(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let (rt, mut vouched, mut has_derive) = (rt(), Vec::new(), false);
    for attr in input.attrs.iter_mut().filter(|attr| attr.path().is_ident("derive")) {
        let mut paths = attr.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)?;
        for path in &mut paths {
            let name = last(path).clone();
            has_derive |= name == "Element" || name == "Capture";
            let module = match name.to_string().as_str() {
                _ if path.get_ident().is_none() => continue,
                "PartialEq" | "PartialOrd" | "Ord" => quote!(cmp),
                "Default" => quote!(default),
                _ => continue,
            };
            *path = parse_quote_spanned!(name.span()=> ::core::#module::#name);
            vouched.push(name);
        }
        *attr = parse_quote!(#[derive(#paths)]);
    }
    let list = format_ident!("{LIST}");
    input.attrs.extend((!has_derive).then(|| parse_quote!(#[derive(#rt::Composite)])));
    input.attrs.push(parse_quote!(#[#list(#(#vouched),*)]));
    Ok(input.into_token_stream())
}

/// The derives that [`vouch`] has listed.
fn vouched(input: &DeriveInput) -> syn::Result<Punctuated<Ident, Token![,]>> {
    let list = input.attrs.iter().find(|attr| attr.path().is_ident(LIST));
    list.map_or(Ok(Punctuated::new()), |attr| attr.parse_args_with(Punctuated::parse_terminated))
}

/// The impls that let kernels compare a type.
pub(super) fn comparisons(input: &DeriveInput, generics: &Generics) -> syn::Result<TokenStream> {
    let list = vouched(input)?;
    let (rt, derives) = (rt(), |name: &str| list.iter().any(|derived| derived == name));
    let conditional = |name: TokenStream| {
        let header = header(input, generics, quote!(#rt::#name), Some(quote!(#rt::#name)));
        quote!(#[diagnostic::do_not_recommend] #header {})
    };
    // A constant proves the types of its fields too, but only of its own variant.
    let is_enum = matches!(input.data, Data::Enum(_));
    let (bound, proof) = match derives("PartialEq") {
        true => (quote!(#rt::Equal), quote!(())),
        false if is_enum => (quote!(#rt::Equal + #rt::Specimen), quote!(Self)),
        false => (quote!(#rt::Compare + #rt::Specimen), quote!(Self)),
    };
    let compare = header(input, generics, quote!(#rt::Compare), Some(bound));
    let compound = header(input, generics, quote!(#rt::Compound), None);
    let mut impls = quote!(
        #[diagnostic::do_not_recommend]
        #compare {
            type Plain = Self;
            type Borrowed<ZipwisePlain: ?::core::marker::Sized> = #rt::Unknown<ZipwisePlain>;
            type Proof = #proof;
        }
        #compound {}
    );
    if derives("PartialEq") && derives("PartialOrd") {
        impls.extend(conditional(quote!(Ordered)));
        impls.extend(unhidden(
            input,
            generics,
            "PartialOrd",
            &[("partial_cmp", "PartialOrdMethods")],
        ));
        if derives("Ord") {
            impls.extend(conditional(quote!(Total)));
            let methods = ["min", "max", "clamp"].map(|method| (method, "CompoundMethods"));
            impls.extend(unhidden(
                input,
                generics,
                "Ord",
                &[&methods[..], &[("cmp", "OrdMethods")]].concat(),
            ));
        }
    }
    Ok(impls)
}

/// The impl that lets kernels take a derived default. That of a struct which kernels cannot capture is
/// made field by field, and any other is a constant.
pub(super) fn default(
    input: &DeriveInput,
    generics: &Generics,
    is_captured: bool,
) -> syn::Result<TokenStream> {
    if !vouched(input)?.iter().any(|derived| derived == "Default") {
        return Ok(TokenStream::new());
    }
    let (rt, name, (_, args, _)) = (rt(), &input.ident, generics.split_for_impl());
    let with = |bounds: TokenStream| {
        let mut generics = generics.clone();
        let own = parse_quote!(for<'zipwise> #name #args: #bounds ::core::default::Default);
        generics.make_where_clause().predicates.push(own);
        generics
    };
    let items = match &input.data {
        Data::Struct(record) if !is_captured => {
            let initial = quote!(#rt::Initial);
            let header = header(input, &with(quote!()), initial.clone(), Some(initial.clone()));
            let (members, types) = (record.fields.members(), record.fields.iter().map(|it| &it.ty));
            let overflow = hidden("overflow");
            quote!(#header {
                const TWIN: &'static #rt::Definition = &#rt::Definition::Primitive(
                    |caller, _| #rt::fieldwise::<Self>(caller, &[#(<#types as #initial>::TWIN),*]),
                    &[],
                );
                #[inline(always)]
                fn initial(#overflow: bool) -> ::core::result::Result<Self, #rt::Raised> {
                    ::core::result::Result::Ok(Self { #(#members: #initial::initial(#overflow)?),* })
                }
            })
        }
        data => {
            let plain = quote!(#rt::PlainDefault);
            let bound = matches!(data, Data::Struct(_)).then(|| plain.clone());
            let header = header(input, &with(quote!(#rt::Capture +)), plain, bound);
            quote!(#header {})
        }
    };
    Ok(quote!(#[diagnostic::do_not_recommend] #items))
}

/// Has rustc check that where the type's own method hides one of `standard`'s, its copy hides the
/// library's too.
fn unhidden(
    input: &DeriveInput,
    generics: &Generics,
    standard: &str,
    methods: &[(&str, &str)],
) -> TokenStream {
    let (name, span) = (&input.ident, input.ident.span());
    let (rt, mut all, (_, args, _)) = (runtime(span), generics.clone(), generics.split_for_impl());
    let marker = format_ident!("{}", if standard == "Ord" { "Total" } else { "Ordered" });
    let (owner, standard) = (quote!(#name #args), Ident::new(standard, span));
    all.make_where_clause()
        .predicates
        .push(parse_quote!(for<'zipwise> #owner: ::core::cmp::#standard + #rt::#marker));
    let checks = methods.iter().map(|(method, library)| {
        let (method, library) = (Ident::new(method, span), Ident::new(library, span));
        let copy = native_name(&method);
        quote_spanned!(span=> #rt::hiding::agree((
            (&#rt::Same(<#owner>::#method, <#owner as ::core::cmp::#standard>::#method)).sameness(),
            (&#rt::Same(<#owner>::#copy, <#owner as #rt::#library>::#copy)).sameness(),
        ));)
    });
    let (params, _, bounds) = all.split_for_impl();
    quote!(const _: () = {
        use #rt::{hiding::*, CompoundMethods as _, OrdMethods as _, PartialOrdMethods as _};
        fn check #params() #bounds { #(#checks)* }
    };)
}
