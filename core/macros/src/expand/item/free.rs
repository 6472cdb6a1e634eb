//! A free function's copies, and the key that leads to them.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{ItemFn, parse_quote};

use super::Options;
use super::function::{Link, evaluated, inline, marker};
use crate::keys;
use crate::parse::signature::Signature;
use crate::tokens::{allow_lints, in_library, rt};

/// The parts of a free function.
pub(super) struct Free {
    /// The attributes and the block of its native copy, if it has one.
    pub(super) native: Option<(TokenStream, TokenStream)>,
    pub(super) twin: TokenStream,
    pub(super) original: Option<TokenStream>,
}

pub(super) fn expand(item: &ItemFn, options: &Options) -> syn::Result<TokenStream> {
    let signature = Signature::new(&item.sig, false)?;
    let (body, errors) = signature.body_or_stub(&item.block, &options.checks)?;
    let (name, allow, inline) =
        (&signature.name, allow_lints(options.kernel_only), inline(&options.checks));
    let block = match (options.plain, options.kernel_only) {
        (true, true) => quote!({ unreachable!("only twins call it") }),
        (true, false) => {
            let args = &signature.forwarded()[..signature.params.len()];
            quote!({ Ok(#name(#(#args),*)) })
        }
        _ => signature.native_block(&body),
    };
    let untouched = match options.kernel_only {
        true => signature.stub(&item.vis),
        // Only inlined code gets the vector instructions of the loop around it.
        false if options.plain => Some(
            quote!(#[allow(dead_code)] #[cfg_attr(not(debug_assertions), inline(always))] #item),
        ),
        false => Some(quote!(#[allow(dead_code)] #item)),
    };
    let original =
        untouched.as_ref().map(|_| signature.original(quote!(#name), options.kernel_only));
    let free = Free {
        native: Some((quote!(#allow #inline), block)),
        twin: signature.twin(&body),
        original,
    };
    let (key, signpost) = keys::signpost(name, &item.vis);
    let copies = copies(&signature, &key, free);
    Ok(quote!(#errors #untouched #signpost #copies))
}

/// The copies of a function, and the impl that leads to them from `key`.
pub(super) fn copies(signature: &Signature, key: &TokenStream, free: Free) -> TokenStream {
    let (rt, generics, owner) = (rt(), &signature.generics, parse_quote!(ZipwiseCopies));
    let (declaration, marker) = marker(&format_ident!("ZipwiseMarker"), generics);
    let Free { native, mut twin, original } = free;
    let native = native.map(|(attrs, block)| {
        let header = signature.native_signature(
            &format_ident!("native"),
            quote!(self,),
            quote!(Self, #marker),
        );
        quote!(#attrs pub #header #block)
    });
    // The library's twins are compiled once, and not in each crate that calls them.
    let compiled = (in_library() && generics.params.is_empty()).then(|| {
        let (allow, written) = (
            allow_lints(false),
            std::mem::replace(&mut twin, quote!(&#rt::Definition::Lazy(Self::written))),
        );
        quote!(
            #allow #[inline(never)] pub fn written() -> &'static #rt::Definition { const #written }
            pub fn twin(self) -> &'static #rt::Definition { Self::written() }
        )
    });
    let link = Link { generics, owner: &owner, marker: &marker, twin, original, rival: None };
    let (allow, evaluated) = (allow_lints(true), evaluated(generics, &owner, &marker));
    quote!(#allow const _: () = {
        pub struct ZipwiseCopies;
        #declaration
        impl ZipwiseCopies { #native #compiled }
        #[diagnostic::do_not_recommend]
        impl #rt::Lookup<ZipwiseCopies> for #key {
            const COPIES: ZipwiseCopies = ZipwiseCopies;
        }
        #link
        #evaluated
    };)
}
