//! A free function's copies, and the macro that leads to them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{ItemFn, Visibility};

use super::Options;
use super::copies::Function;
use crate::body::callees;
use crate::names::{self, allow_lints, is_reserved, last, runtime};

pub(super) fn expand(item: &ItemFn, options: &Options) -> syn::Result<TokenStream> {
    let function = Function::new(&item.sig, false)?;
    let (body, errors) = function.body_or_stub(&item.block, &options.checks)?;
    let (rt, name, visibility) = (runtime(Span::call_site()), &item.sig.ident, &item.vis);
    let key = if is_reserved(name) { names::key(name) } else { unique_key(item) };
    let signpost = (!is_reserved(name)).then(|| {
        let unique = format_ident!("__zipwise_{key:016x}");
        let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
        quote!(
            #[doc(hidden)]
            #[allow(unused_macros, non_local_definitions)]
            #export
            macro_rules! #unique { ($name:ident) => { #rt::Key::<#key> }; }
            #[doc(hidden)]
            #[allow(unused_imports, unreachable_pub)]
            #visibility use #unique as #name;
        )
    });
    // Functions that call one another make these constants a cycle, which rustc refuses.
    let calls = callees(body.expr()).into_iter().map(|path| {
        let (span, key) = (last(&path).span(), names::free_key(&path));
        let rt = runtime(span);
        quote_spanned!(span=> #rt::calls(#key);)
    });
    let acyclic = syn::Ident::new("KERNEL_FUNCTIONS_CANNOT_RECURSE_SO_USE_A_LOOP", name.span());
    let (allow_native, allow) = (allow_lints(options.kernel_only), allow_lints(false));
    let (allow_generated, twin) = (allow_lints(true), function.twin(&body));
    let copies = if options.plain {
        let (signature, args) = (function.native_signature(true), function.params().map(|p| p.0));
        let native = quote!(#allow #[inline(always)] pub #signature { Ok(#name(#(#args),*)) });
        let native = (!options.kernel_only).then_some(native);
        quote!(#native #allow #[inline(never)] pub #twin)
    } else {
        let native = function.native(&body);
        quote!(#allow_native #[inline(always)] pub #native #allow #[inline] pub #twin)
    };
    Ok(quote!(
        #errors
        #signpost
        #allow_generated
        const _: () = {
            pub struct ZipwiseCopies;
            impl ZipwiseCopies { #copies }
            impl #rt::Lookup<ZipwiseCopies> for #rt::Key<#key> {
                const COPIES: ZipwiseCopies = ZipwiseCopies;
                const #acyclic: () = { #(#calls)* };
            }
            #rt::calls(#rt::Key::<#key>);
        };
    ))
}

/// A key that no other function in the program has.
fn unique_key(item: &ItemFn) -> u64 {
    // One `macro_rules!` can define the same function in several modules.
    static SEEN: Mutex<BTreeMap<String, u32>> = Mutex::new(BTreeMap::new());
    let [package, version, target] = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"]
        .map(|name| std::env::var(name).unwrap_or_default());
    let file = Span::call_site().unwrap().file();
    let identity = format!("{package} {version} {target} {file} {}", item.sig.ident);
    let mut seen = SEEN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let count = seen.entry(identity.clone()).or_default();
    *count += 1;
    names::hash(&format!("{identity} {count}"))
}
