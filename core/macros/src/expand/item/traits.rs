//! The user's traits.
//!
//! A trait with `#[kernel_fn]` holds the copies of its methods, so kernels find them wherever Rust
//! finds the methods: through bounds too. A macro of the trait's name tells its impls so. The copies
//! in an impl of any other trait are methods of the type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Ident, ImplItem, ItemImpl, ItemTrait, Path, TraitItem, parse_quote};

use super::Options;
use super::function::{Link, arguments, conditions, inline, joined, marker, substitute};
use crate::keys;
use crate::parse::signature::Signature;
use crate::parse::syntax::{bare_type, last, with_lifetime, without_arguments};
use crate::tokens::{allow_lints, native_name, rt, runtime};

fn body_name(method: &Ident) -> Ident {
    format_ident!("__put_kernel_fn_on_the_impl_of_{}", method, span = method.span())
}

fn twin_name(method: &Ident) -> Ident {
    format_ident!("__twin_of_{}", method, span = method.span())
}

/// A function that each impl needs. One without copies would leave kernels with the trait's own methods.
fn demand() -> TokenStream {
    quote!(fn __put_kernel_fn_on_this_impl() where Self: ::core::marker::Sized)
}

/// A method's signature for its copies, which leave the trait fit for `dyn`.
fn sized(source: &syn::Signature) -> syn::Result<Signature> {
    let mut signature = Signature::new(source, true)?;
    signature
        .generics
        .make_where_clause()
        .predicates
        .push(parse_quote!(Self: ::core::marker::Sized));
    Ok(signature)
}

/// The two items that implement a method, or that only declare it if it has no `block`. Each has the
/// conditions among its `attrs`.
fn copies(
    attrs: &[syn::Attribute],
    signature: &Signature,
    block: Option<&syn::Block>,
    options: &Options,
) -> syn::Result<TokenStream> {
    let (rt, allow, name, generics) =
        (rt(), allow_lints(false), twin_name(&signature.name), &signature.generics);
    let header = signature.native_signature(&body_name(&signature.name), quote!(), quote!());
    let (native, twin, inline) =
        match block.map(|block| signature.body(block, &options.checks)).transpose()? {
            Some(body) => {
                let twin = signature.twin(&body);
                (signature.native_block(&body), quote!({ const #twin }), inline(&options.checks))
            }
            None => (quote!(;), quote!(;), quote!()),
        };
    let (bounds, conditions) = (&generics.where_clause, conditions(attrs));
    Ok(quote!(
        #conditions #allow #[doc(hidden)] #inline #header #native
        #conditions #allow #[doc(hidden)] fn #name #generics() -> &'static #rt::Definition #bounds #twin
    ))
}

pub(super) fn declare(mut item: ItemTrait, options: &Options) -> syn::Result<TokenStream> {
    if options.kernel_only {
        return Err(Error::new_spanned(
            &item.ident,
            "a trait cannot be `kernel_only`: use functions",
        ));
    }
    let (rt, allow, name, (_, trait_args, _)) =
        (rt(), allow_lints(false), &item.ident, item.generics.split_for_impl());
    let (mut added, mut beside, path) =
        (TokenStream::new(), TokenStream::new(), quote!(#name #trait_args));
    let outside =
        |tokens| substitute(tokens, &|word| (word == "Self").then(|| quote!(ZipwiseSelf)));
    let (mut methods, demand) = (Vec::new(), demand());
    for function in &item.items {
        let TraitItem::Fn(syn::TraitItemFn { sig, default, .. }) = function else { continue };
        let (signature, method) = (sized(sig)?, &sig.ident);
        methods.extend(signature.receiver.as_ref().map(|_| (method.clone(), native_name(method))));
        let mut generics = joined(&item.generics, &signature.generics);
        generics.params.push(parse_quote!(ZipwiseSelf: #path));
        let bounds = &generics.where_clause;
        let bounds = syn::parse2(outside(quote!(#bounds)))?;
        let generics =
            syn::Generics { where_clause: bounds, ..syn::parse2(outside(quote!(#generics)))? };
        let (declaration, owner) =
            marker(&format_ident!("__Zipwise_{}_{}", name, method), &generics);
        let within =
            substitute(owner.clone(), &|word| (word == "ZipwiseSelf").then(|| quote!(Self)));
        let header = signature.native_signature(&native_name(method), quote!(), within);
        let (body, twin, args) = (body_name(method), twin_name(method), signature.forwarded());
        let own = arguments(&signature.generics.params);
        added.extend(copies(&[], &signature, default.as_ref(), options)?);
        added.extend(quote!(#allow #[doc(hidden)] #[inline(always)] #header {
            #rt::retyped(<Self as #path>::#body::<#(#own),*>(#(#args),*))
        }));
        let link = Link {
            generics: &generics,
            owner: &syn::parse2(owner)?,
            marker: &quote!(()),
            twin: quote!(&#rt::Definition::Lazy(<ZipwiseSelf as #path>::#twin::<#(#own),*>)),
            original: Some(outside(signature.original(quote!(<Self as #path>::#method), false))),
            rival: signature.takes(quote!(ZipwiseSelf)),
        };
        beside.extend(quote!(#allow #[doc(hidden)] #declaration #link));
    }
    item.items.push(TraitItem::Verbatim(quote!(#added #[doc(hidden)] #demand;)));
    let (methods, copies): (Vec<_>, Vec<_>) = methods.into_iter().unzip();
    let rule = quote!(({ $($marked:tt)* } $plain:tt $($check:ident)?) => {{
        $($marked)*
        $($check!(#(#methods #copies)*);)?
    }});
    let signpost = keys::macro_beside(&item.ident, &item.vis, |_| rule);
    Ok(quote!(#[allow(dead_code)] #item #beside #signpost))
}

/// `block` with the copies in it if its trait has `#[kernel_fn]`, and else `plain`.
pub(super) fn implement(
    block: &ItemImpl,
    path: &Path,
    plain: TokenStream,
    options: &Options,
) -> syn::Result<TokenStream> {
    // These names are derives too, which cannot be called.
    if options.kernel_only
        || ["Clone", "Debug", "Hash", "Ord"].iter().any(|name| last(path) == name)
    {
        return Ok(plain);
    }
    let mut marked = block.clone();
    for item in &block.items {
        let added = match item {
            ImplItem::Fn(it) => copies(&it.attrs, &sized(&it.sig)?, Some(&it.block), options)?,
            ImplItem::Macro(call) => {
                let message =
                    "kernels cannot see what a macro writes here: have it write the whole `impl`";
                Error::new_spanned(call, message).into_compile_error()
            }
            _ => continue,
        };
        marked.items.push(ImplItem::Verbatim(added));
    }
    let demand = demand();
    marked.items.push(ImplItem::Verbatim(quote!(#demand {})));
    let (rt, allow, path) = (rt(), allow_lints(true), without_arguments(path));
    let (check, name) = unhidden(block).unzip();
    Ok(quote!(#allow const _: () = {
        #check
        use #rt::unmarked_trait as __zipwise_trait;
        { use #path as __zipwise_trait; let () = __zipwise_trait!({ #marked } { #plain } #name); }
    };))
}

/// A macro and its name. Given the trait's methods, it has rustc check that one of the type's own that
/// hides any has copies too. It looks where no trait is in scope, and no generic type can be named there.
fn unhidden(block: &ItemImpl) -> Option<(TokenStream, TokenStream)> {
    let owner = with_lifetime(bare_type(&block.self_ty), &parse_quote!('static));
    if !arguments(&block.generics.params).is_empty() || !matches!(owner, syn::Type::Path(_)) {
        return None;
    }
    let (rt, name) = (runtime(owner.span()), quote!(__zipwise_unhidden));
    let check = quote_spanned!(owner.span()=> (&#rt::hiding::Type::<Owner>(#rt::Unknown)).agree((
        (&#rt::Same(Owner::$method, Absent)).sameness(),
        (&#rt::Same(Owner::$copy, Absent)).sameness(),
    )));
    let definition = quote!(macro_rules! #name { ($($method:ident $copy:ident)*) => {
        #[no_implicit_prelude]
        #[allow(non_upper_case_globals, deprecated)]
        mod __zipwise_apart {
            use #rt::hiding::*;
            pub(super) trait Names { type Owner: ?::core::marker::Sized; }
            type Owner = <() as Names>::Owner;
            struct Absent;
            trait Fallback { $(const $method: Absent = Absent; const $copy: Absent = Absent;)* }
            impl<T: ?::core::marker::Sized> Fallback for T {}
            fn check() { $(#check;)* }
        }
        impl __zipwise_apart::Names for () { type Owner = #owner; }
    }});
    Some((definition, name))
}
