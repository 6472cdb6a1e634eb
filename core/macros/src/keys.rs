//! The numbers that stand for fields and functions, and how a call finds a free function's.
//!
//! A function's type cannot be named, so `#[kernel_fn]` puts a macro of the same name beside it,
//! which every `use` of the function imports too. The macro gives a key, and the one impl of
//! `Lookup` for that key gives the copies. Unlike a module or a type, a macro cannot collide with
//! a module of the function's name. rustc then checks that the copies are those of the function.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Member, Visibility};

use crate::tokens::{rt, runtime};

/// FNV-1a, as in the library's `key`.
pub(crate) fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// A field's name or index.
pub(crate) fn label(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// The key of a function that has no macro beside it.
pub(crate) fn by_name(name: &Ident) -> TokenStream {
    let (rt, key) = (runtime(name.span()), hash(&name.unraw().to_string()));
    quote_spanned!(name.span()=> #rt::Id::<#key>)
}

/// Whether a macro of this name would clash with a built-in one.
fn is_reserved(name: &Ident) -> bool {
    "allow assert assert_eq assert_ne bench cfg cold column compile_error concat dbg deny \
     deprecated derive doc env eprint eprintln expect feature file forbid format format_args hlist \
     ignore include inline kernel kernel_fn line link matches panic path print println repr \
     stringify test todo unimplemented unreachable used vec warn write writeln"
        .split(' ')
        .any(|reserved| name == reserved)
}

/// The key of the free function at `path`.
pub(crate) fn of_callee(path: &syn::Path, name: &Ident) -> TokenStream {
    if is_reserved(name) {
        return by_name(name);
    }
    let rt = runtime(name.span());
    quote!({
        use #rt::unmarked as __zipwise_callee;
        { use #path as __zipwise_callee; __zipwise_callee!(#name) }
    })
}

/// The key of a new free function, and the macro that leads to it.
pub(crate) fn signpost(name: &Ident, visibility: &Visibility) -> (TokenStream, TokenStream) {
    if is_reserved(name) {
        return (by_name(name), TokenStream::new());
    }
    let (rt, mut key) = (rt(), TokenStream::new());
    let signpost = macro_beside(name, visibility, |number| {
        key = quote!(#rt::Id::<#number>);
        quote!(($name:ident) => { #key })
    });
    (key, signpost)
}

/// A macro of the same name as an item. It has one rule, which is made from a number of its own.
pub(crate) fn macro_beside(
    name: &Ident,
    visibility: &Visibility,
    rule: impl FnOnce(u64) -> TokenStream,
) -> TokenStream {
    let number = unique(name);
    let (unique, rule) = (format_ident!("__zipwise_{number:016x}"), rule(number));
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote!(
        #[doc(hidden)]
        #[allow(unused_macros, non_local_definitions)]
        #export
        macro_rules! #unique { #rule; }
        #[doc(hidden)]
        #[allow(unused_imports, unreachable_pub)]
        #visibility use #unique as #name;
    )
}

/// A key that no other function in the program has.
fn unique(name: &Ident) -> u64 {
    // One `macro_rules!` can define the same function in several modules.
    static SEEN: Mutex<BTreeMap<String, u32>> = Mutex::new(BTreeMap::new());
    let [package, version, target] = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"]
        .map(|name| std::env::var(name).unwrap_or_default());
    let identity =
        format!("{package} {version} {target} {} {name}", Span::call_site().unwrap().file());
    let mut seen = SEEN.lock().unwrap_or_else(PoisonError::into_inner);
    let count = seen.entry(identity.clone()).or_default();
    *count += 1;
    hash(&format!("{identity} {count}"))
}
