//! `#[intrinsics]`: the library's own traits and functions for kernels, such as `sqrt` and `next`.
//!
//! On a trait, it declares both copies of each function. Types in the attribute implement the
//! trait. The bodies are compiled once, generically, or for each type after the word `concrete`. The
//! word `plain` adds a trait `plain::Plain` with the methods under their own names, for generic code
//! outside kernels. With the word `lanes`, each method is the type's own, and its body is the twin as plain
//! Rust over `Lanes`. It also goes on an impl of such a trait, and on a free function.
//!
//! A body is in the kernel language, and inherits its caller's overflow checks and location.
//! A closure in it does not inherit the location, so it must have no fault of its own.
//! A body may use `fault!(CAUSE)` and `checks_overflow!()`.
//! - `#[unchecked]`: integers wrap, in the library's functions that it calls too, and indices are trusted.
//!   So it must not advance an iterator that could be an open range.
//! - `#[native]`: the native copy is std's method of that name, which must not panic. The body is
//!   only the twin. It is unchecked, and free of the borrow checker.
//! - `#[native(expr)]`: likewise, but the native copy is `expr`.
//! - `#[fallible(expr)]`: likewise, but `expr` is a `Result`, and may use `overflow`.
//! - `#[traced]`: likewise, but only twins call it.
//! - `#[primitive]`: the body is the IR operation of the twin. It implies `#[native]`.
//! - `#[twin]`: the body is plain Rust over `&Sym`s, with `this` for `self`, and with `caller`. It
//!   implies `#[native]`.
//! - `#[is(path)]`: a call by path must name this function. A free one is found by its name.
//! - `#[apart]`: its plain method is in the trait `plain::Apart`, which a bound may go without.
//! - `#[rival(Type)]`: see `Twin::Rival`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Block, Error, Ident, ImplItem, Item, Meta, Token, TraitItem, Type, parse_quote,
};

use super::free::{self, Free};
use super::function::{Link, substitute};
use crate::check::{Checks, overflow_param};
use crate::keys::{self, hash};
use crate::parse::signature::{Signature, adapt};
use crate::parse::sugar::this;
use crate::parse::syntax::last;
use crate::tokens::{allow_lints, native_name, rt};

/// One function's copies.
pub(super) struct Copies {
    /// The block of the native copy.
    pub(super) native: TokenStream,
    pub(super) twin: TokenStream,
    /// Whether `native` is plain Rust, which needs a concrete type.
    native_is_rust: bool,
}

/// What is in the parentheses of the attribute `name`, or nothing, if the attribute is there.
pub(super) fn option(attrs: &[Attribute], name: &str) -> Option<TokenStream> {
    attrs.iter().find(|attr| attr.path().is_ident(name)).map(|attr| match &attr.meta {
        Meta::List(list) => list.tokens.clone(),
        _ => TokenStream::new(),
    })
}

/// The attributes of a native copy.
pub(super) fn native_attrs() -> TokenStream {
    let allow = allow_lints(false);
    quote!(#allow #[doc(hidden)] #[inline(always)] #[track_caller])
}

/// The type that stands for the method `name` of the trait `family`.
pub(super) fn key(family: &Ident, name: &Ident) -> TokenStream {
    let (rt, key) = (rt(), hash(&format!("{family}::{name}")));
    quote!(#rt::Id<#key>)
}

fn twin_name(name: &Ident) -> Ident {
    format_ident!("__twin_of_{name}")
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let options =
        syn::parse::Parser::parse2(Punctuated::<Type, Token![,]>::parse_terminated, options)?;
    let is = |ty: &Type, word: &str| matches!(ty, Type::Path(path) if path.path.is_ident(word));
    let words = ["concrete", "plain", "lanes"];
    let [concrete, plain, lanes] = words.map(|word| options.iter().any(|ty| is(ty, word)));
    let types = Vec::from_iter(options.iter().filter(|ty| !words.iter().any(|word| is(ty, word))));
    match syn::parse2(item)? {
        Item::Trait(item) if lanes => declare(&over_lanes(item)?, &types, concrete, plain),
        Item::Trait(item) => declare(&item, &types, concrete, plain),
        Item::Impl(item) => implement(item, &types),
        Item::Fn(item) => {
            let (signature, original) =
                (Signature::new(&item.sig, false)?, option(&item.attrs, "is"));
            let Copies { native, twin, .. } = copies(&item.attrs, &signature, &item.block, None)?;
            let (key, signpost) = match original {
                Some(_) => (keys::by_name(&item.sig.ident), quote!()),
                None => keys::signpost(&item.sig.ident, &item.vis),
            };
            let copies = free::copies(
                &signature,
                &key,
                Free { native: Some((native_attrs(), native)), twin, original },
            );
            Ok(quote!(#signpost #copies))
        }
        other => Err(Error::new_spanned(other, "expected a trait, an impl or a function")),
    }
}

/// Turns each body into a `#[twin]` that sees its arguments as `Lanes`.
fn over_lanes(mut declaration: syn::ItemTrait) -> syn::Result<syn::ItemTrait> {
    for item in &mut declaration.items {
        let TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(block), .. }) = item else {
            continue;
        };
        let (rt, signature) = (rt(), Signature::new(sig, true)?);
        let (args, output) = (names(&signature), &signature.output);
        let twin = quote!({
            #(let #args = Lanes::of(caller, #args)?;)*
            Ok(Lanes::into_value(#block, <#output as #rt::Typed>::SHAPE))
        });
        *block = syn::parse2(substitute(twin, &|word| (word == "self").then(|| quote!(this))))?;
        attrs.push(parse_quote!(#[twin]));
    }
    Ok(declaration)
}

/// The headers of a method's native copy, and of the function that gives its twin.
fn headers(family: &Ident, signature: &Signature) -> [TokenStream; 2] {
    let (rt, key, twin) = (rt(), key(family, &signature.name), twin_name(&signature.name));
    let native =
        signature.native_signature(&native_name(&signature.name), quote!(), quote!(Self, #key));
    [native, quote!(fn #twin() -> &'static #rt::Definition)]
}

fn defined(
    family: &Ident,
    signature: &Signature,
    Copies { native, twin, .. }: &Copies,
) -> [TokenStream; 2] {
    let ([native_header, twin_header], attrs, allow) =
        (headers(family, signature), native_attrs(), allow_lints(false));
    [
        quote!(#attrs #native_header #native),
        quote!(#allow #[doc(hidden)] #twin_header { const #twin }),
    ]
}

fn implement(mut block: syn::ItemImpl, types: &[&Type]) -> syn::Result<TokenStream> {
    let Some((_, path, _)) = &block.trait_ else {
        return Err(Error::new_spanned(block, "name the trait"));
    };
    let mut items = TokenStream::new();
    for item in &block.items {
        let ImplItem::Fn(function) = item else {
            item.to_tokens(&mut items);
            continue;
        };
        let signature = Signature::new(&function.sig, true)?;
        items.extend(defined(
            last(path),
            &signature,
            &copies(&function.attrs, &signature, &function.block, None)?,
        ));
    }
    adapt(&mut block.generics);
    let ((params, _, bounds), attrs) = (block.generics.split_for_impl(), &block.attrs);
    let types = if types.is_empty() { &[&*block.self_ty] } else { types };
    Ok(types
        .iter()
        .map(|ty| quote!(#(#attrs)* impl #params #path for #ty #bounds { #items }))
        .collect())
}

fn declare(
    item: &syn::ItemTrait,
    types: &[&Type],
    concrete: bool,
    plain: bool,
) -> syn::Result<TokenStream> {
    let syn::ItemTrait { attrs, vis, ident: name, supertraits, .. } = item;
    let [mut declared, mut implemented, mut links, mut plains, mut apart] =
        [(); 5].map(|()| TokenStream::new());
    for item in &item.items {
        let TraitItem::Fn(syn::TraitItemFn { attrs, sig, default, .. }) = item else {
            item.to_tokens(&mut declared);
            continue;
        };
        let (rt, signature, twin) = (rt(), Signature::new(sig, true)?, twin_name(&sig.ident));
        let link = Link {
            generics: &parse_quote!(<ZipwiseSelf: #name>),
            owner: &parse_quote!(ZipwiseSelf),
            marker: &key(name, &sig.ident),
            twin: quote!(&#rt::Definition::Lazy(<Self as #name>::#twin)),
            original: None,
            rival: option(attrs, "rival").or(signature.takes(quote!(Self))),
        };
        link.to_tokens(&mut links);
        if plain && !sig.ident.to_string().starts_with('_') {
            let methods = if option(attrs, "apart").is_some() { &mut apart } else { &mut plains };
            methods.extend(plain_method(sig, &signature, attrs));
        }
        let copies =
            default.as_ref().map(|block| copies(attrs, &signature, block, None)).transpose()?;
        let is_generic =
            types.is_empty() || !copies.as_ref().is_some_and(|copies| copies.native_is_rust);
        let bodies = copies.map(|copies| defined(name, &signature, &copies));
        for (at, header) in headers(name, &signature).into_iter().enumerate() {
            let (body, location) =
                (bodies.as_ref().map(|both| &both[at]), (at == 0).then(|| quote!(#[track_caller])));
            match body.filter(|_| !concrete && (at == 1 || is_generic)) {
                Some(shared) => shared.to_tokens(&mut declared),
                None => {
                    declared.extend(quote!(#[doc(hidden)] #location #header;));
                    body.to_tokens(&mut implemented);
                }
            }
        }
    }
    let allow = allow_lints(false);
    let plain = plain.then(|| {
        quote!(#allow pub(crate) mod plain {
            pub(crate) use super::#name as _;
            use super::*;
            pub trait Plain: #name { #plains }
            impl<T: #name> Plain for T {}
            pub trait Apart: #name { #apart }
            impl<T: #name> Apart for T {}
        })
    });
    Ok(quote!(
        #(#attrs)* #allow #vis trait #name: #supertraits { #declared }
        #(impl #name for #types { #implemented })*
        #links
        #plain
    ))
}

/// The parameters' names, with `self` for the receiver.
fn names(signature: &Signature) -> Vec<TokenStream> {
    let each = signature.params.iter().enumerate().map(|(at, (pattern, _))| {
        match (&signature.receiver, pattern) {
            (Some(receiver), _) if at == 0 => receiver.self_token.to_token_stream(),
            (_, syn::Pat::Ident(name)) => name.ident.to_token_stream(),
            (_, other) => other.to_token_stream(),
        }
    });
    each.collect()
}

fn plain_method(
    source: &syn::Signature,
    signature: &Signature,
    attrs: &[Attribute],
) -> TokenStream {
    let (args, native) = (names(signature), native_name(&source.ident));
    let docs = attrs.iter().filter(|attr| attr.path().is_ident("doc"));
    quote!(#(#docs)* #[inline] #[track_caller] #source {
        match Self::#native(#(#args,)* cfg!(debug_assertions)) {
            Ok(value) => value,
            Err(raised) => panic!("{}", raised.0.site.cause.text),
        }
    })
}

/// A function's copies. The native one first passes its receiver through `coercion`.
pub(super) fn copies(
    attrs: &[Attribute],
    signature: &Signature,
    block: &Block,
    coercion: Option<TokenStream>,
) -> syn::Result<Copies> {
    let (rt, has) = (rt(), |name| option(attrs, name).is_some());
    let (name, args, overflow) = (&signature.name, names(signature), overflow_param());
    let is_kernel_code = !has("primitive") && !has("twin");
    let rust = match (option(attrs, "native"), option(attrs, "fallible")) {
        (_, Some(result)) => Some(quote!({ let overflow = #overflow; #rt::retyped(#result) })),
        _ if has("traced") => Some(quote!(unreachable!("only twins call it"))),
        (Some(value), _) if !value.is_empty() => Some(quote!(Ok(#value))),
        (None, _) if is_kernel_code => None,
        _ if let (Some(_), [this, rest @ ..]) = (&signature.receiver, &args[..]) => {
            Some(quote!(Ok(#this.#name(#(#rest),*))))
        }
        _ => Some(quote!(Ok(Self::#name(#(#args),*)))),
    };
    let checks = Checks { overflow: None, bounds: true, at_caller: true, runs: rust.is_none() };
    let checks = if has("unchecked") || rust.is_some() { checks.unchecked() } else { checks };
    let body = is_kernel_code.then(|| signature.body(block, &checks)).transpose()?;
    let patterns = Vec::from_iter(signature.params.iter().map(|param| param.0.clone()));
    let (bindings, this) = (
        signature.bindings(body.as_ref().map_or(&patterns, |body| &body.params)),
        this(name.span()),
    );
    let coercion = coercion.map(|coerce| quote!(let #this = #coerce(#this);));
    let value = match (&rust, &body) {
        (Some(rust), _) => {
            substitute(rust.clone(), &|word| (word == "self").then(|| quote!(#this)))
        }
        (_, body) => {
            crate::expand::body::native(body.as_ref().expect("it is in the kernel language"))
        }
    };
    let (params, output) = (signature.indirections(), &signature.output);
    let twin = match &body {
        Some(body) => signature.twin(body),
        None if has("twin") => {
            let args =
                substitute(quote!(#(#args),*), &|word| (word == "self").then(|| quote!(this)));
            quote!({ &#rt::Definition::Primitive(|caller, args| {
                let [#args] = args else { unreachable!("rustc has checked the call") };
                #block
            }, #params) })
        }
        None => quote!({ &#rt::Definition::Primitive(
            |_, args| #rt::primitive(#block, args, <#output as #rt::Typed>::SHAPE), #params) }),
    };
    Ok(Copies {
        native: quote!({ #bindings #coercion #value }),
        twin,
        native_is_rust: rust.is_some(),
    })
}
