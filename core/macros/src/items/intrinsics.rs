//! `#[intrinsics]`: the library's own kernel methods, such as `sqrt` and `checked_add`.
//!
//! On a trait, it declares both copies of each function, and lets twins find them for every
//! implementor. Types in the attribute implement the trait. The bodies are compiled once,
//! generically, or for each type after the word `concrete`. The word `plain` adds a trait
//! `plain::Plain` with the methods under their own names, for generic code outside kernels.
//! On `impl Trait for _`, it implements such a trait for each type in the attribute.
//!
//! A body is in the kernel language, and inherits its caller's overflow checks and location.
//! It may use `fault!(CAUSE)` and `checks_overflow!()`.
//! - `#[unchecked]`: integers wrap, and indices are trusted.
//! - `#[native]`: the native copy is std's method of that name, which must not panic. The body is
//!   only the twin, and is unchecked.
//! - `#[native(expr)]`: likewise, but the native copy is `expr`.
//! - `#[primitive]`: the body is the IR operation of the twin. It implies `#[native]`.
//! - `#[twin]`: the body is plain Rust over `Expr`s, with `this` for `self`. It implies `#[native]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse_quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Error, ImplItem, Item, Meta, Signature, Token, TraitItem, Type};

use super::copies::{Function, argument, overflow_param};
use crate::body::Checks;
use crate::names::{Side, allow_lints, runtime};

/// One method's copies.
pub(super) struct Copies {
    pub(super) native: TokenStream,
    twin: TokenStream,
    /// The body of `twin`.
    pub(super) recording: TokenStream,
    /// Whether `native` is plain Rust, which needs a concrete type.
    native_is_rust: bool,
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let options =
        syn::parse::Parser::parse2(Punctuated::<Type, Token![,]>::parse_terminated, options)?;
    let is = |ty: &Type, word: &str| matches!(ty, Type::Path(path) if path.path.is_ident(word));
    let [concrete, plain] = ["concrete", "plain"].map(|word| options.iter().any(|ty| is(ty, word)));
    let types: Vec<_> =
        options.iter().filter(|ty| !is(ty, "concrete") && !is(ty, "plain")).collect();
    match syn::parse2(item)? {
        Item::Trait(item) => declare(&item, &types, concrete, plain),
        Item::Impl(item) => {
            let (mut functions, name) = (TokenStream::new(), item.trait_.as_ref().map(|t| &t.1));
            for function in &item.items {
                if let ImplItem::Fn(function) = function {
                    let copies = copies(&function.attrs, &function.sig, &function.block)?;
                    functions.extend([copies.native, copies.twin]);
                }
            }
            let types = if types.is_empty() { vec![&*item.self_ty] } else { types };
            Ok(quote!(#(impl #name for #types { #functions })*))
        }
        other => Err(Error::new_spanned(other, "expected a trait or an impl")),
    }
}

fn declare(
    item: &syn::ItemTrait,
    types: &[&Type],
    concrete: bool,
    plain: bool,
) -> syn::Result<TokenStream> {
    let syn::ItemTrait { attrs, vis, ident: name, supertraits, .. } = item;
    let [mut declared, mut implemented, mut methods, mut plains] = [const { Vec::new() }; 4];
    for function in &item.items {
        let TraitItem::Fn(syn::TraitItemFn { attrs, sig, default, .. }) = function else {
            return Err(Error::new_spanned(function, "expected a function"));
        };
        let function = Function::new(sig, true)?;
        let (generics, owner) = (parse_quote!(<ZipwiseSelf: #name>), parse_quote!(ZipwiseSelf));
        methods.push(function.method_impl(&generics, &owner, Some(name), None));
        if plain && !sig.ident.to_string().starts_with('_') {
            plains.push(plain_method(&function, attrs));
        }
        let copies = default.as_ref().map(|block| copies(attrs, sig, block)).transpose()?;
        let shared = copies.as_ref().filter(|_| !concrete);
        let (native, twin) = (function.native_signature(false), function.twin_signature());
        let (shared_native, shared_twin) = (shared.filter(|copies| !copies.native_is_rust), shared);
        declared.push(shared_native.map_or(quote!(#[track_caller] #native;), |c| c.native.clone()));
        declared.push(shared_twin.map_or(quote!(#[track_caller] #twin;), |c| c.twin.clone()));
        implemented
            .extend(copies.iter().filter(|_| shared_native.is_none()).map(|c| c.native.clone()));
        implemented.extend(copies.iter().filter(|_| shared_twin.is_none()).map(|c| c.twin.clone()));
    }
    let (allow, implemented) = (allow_lints(false), TokenStream::from_iter(implemented));
    let plain = plain.then(|| {
        quote!(#allow pub(crate) mod plain {
            use super::*;
            pub trait Plain: #name { #(#plains)* }
            impl<T: #name> Plain for T {}
        })
    });
    Ok(quote!(
        #(#attrs)* #allow #vis trait #name: #supertraits { #(#declared)* }
        #(impl #name for #types { #implemented })*
        #(#methods)*
        #plain
    ))
}

/// The parameters' patterns, which are plain names here.
pub(super) fn names(function: &Function<'_>) -> Vec<syn::Pat> {
    function.params().map(|(pattern, _)| pattern).collect()
}

fn plain_method(function: &Function<'_>, attrs: &[Attribute]) -> TokenStream {
    let (signature, args) = (function.signature, names(function));
    let (docs, native) =
        (attrs.iter().filter(|a| a.path().is_ident("doc")), Side::Native.name(&signature.ident));
    quote!(#(#docs)* #[inline] #[track_caller] #signature {
        match Self::#native(#(#args,)* cfg!(debug_assertions)) {
            Ok(value) => value,
            Err(fault) => panic!("{}", fault.site.cause.text),
        }
    })
}

pub(super) fn copies(
    attrs: &[Attribute],
    signature: &Signature,
    block: &Block,
) -> syn::Result<Copies> {
    let (rt, function) = (runtime(Span::call_site()), Function::new(signature, true)?);
    let find = |name: &str| attrs.iter().find(|attr| attr.path().is_ident(name));
    let checks = match find("native").or(find("unchecked")) {
        Some(_) => Checks::none(),
        None => Checks { overflow: overflow_param().into_token_stream(), bounds: true },
    };
    let is_kernel_code = find("primitive").or(find("twin")).is_none();
    let body = is_kernel_code.then(|| function.body(block, &checks)).transpose()?;
    let (name, args) = (&signature.ident, names(&function));
    let rust = match find("native").map(|attr| &attr.meta) {
        Some(Meta::List(list)) => Some(list.tokens.clone()),
        None if body.is_some() => None,
        _ if signature.receiver().is_some() => {
            let (this, rest) = (&args[0], &args[1..]);
            Some(quote!(#this.#name(#(#rest),*)))
        }
        _ => Some(quote!(Self::#name(#(#args),*))),
    };
    let native = match (&rust, &body) {
        (None, Some(body)) => function.native(body),
        _ => function.native_with(quote!(Ok(#rust))),
    };
    let twin = match &body {
        Some(body) => body.twin(&function.twin_args()),
        None if find("twin").is_some() => {
            let receiver = signature.receiver().map(|_| quote!(this));
            let rest = args.iter().skip(receiver.iter().len()).map(ToTokens::to_token_stream);
            let (names, values) = (receiver.clone().into_iter().chain(rest), function.twin_args());
            let values = values.iter().map(|value| &value.0);
            quote!(#(let #names = #values;)* #block)
        }
        None => {
            let args = (0..args.len()).map(argument);
            quote!(#rt::primitive(#block, &[#(#rt::scalar(#rt::receive(#args))),*]))
        }
    };
    let (allow, twin_signature) = (allow_lints(false), function.twin_signature());
    Ok(Copies {
        native: quote!(#allow #[inline(always)] #[track_caller] #native),
        twin: quote!(#allow #[inline] #[track_caller] #twin_signature { #twin }),
        recording: twin,
        native_is_rust: rust.is_some(),
    })
}
