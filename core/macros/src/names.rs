//! How the two copies of a body name the library, and find the copies of what they call.
//!
//! A function's type cannot be named, so `#[kernel_fn]` puts a macro of the same name beside it,
//! which every `use` of the function imports too. The macro gives a key, and the one impl of
//! `Lookup` for that key gives the copies. Unlike a module or a type, a macro cannot collide with
//! a module of the function's name.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{BinOp, ExprPath, Member, PathArguments};

/// The library's hidden module. Calls through it report `span` as their location.
pub(crate) fn runtime(span: Span) -> TokenStream {
    quote_spanned!(span=> ::zipwise::__private)
}

/// A local that the user's code cannot see.
pub(crate) fn hidden(name: impl std::fmt::Display) -> Ident {
    Ident::new(&format!("__zipwise_{name}"), Span::mixed_site())
}

/// Whether the library itself is being compiled.
pub(crate) fn in_library() -> bool {
    std::env::var("CARGO_PKG_NAME").is_ok_and(|name| name == "zipwise-core")
}

/// FNV-1a, as in the library's `key`.
pub(crate) fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// The const argument that stands for a method or a named field.
pub(crate) fn key(name: &Ident) -> u64 {
    hash(&name.unraw().to_string())
}

/// The const argument that stands for a field.
pub(crate) fn member_key(member: &Member) -> u64 {
    match member {
        Member::Named(name) => key(name),
        Member::Unnamed(index) => index.index.into(),
    }
}

/// One of the two copies of a body.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Native,
    Twin,
}

impl Side {
    /// The name of this copy of a function.
    pub(crate) fn name(self, function: &Ident) -> Ident {
        match self {
            Side::Native => format_ident!("__kernel_fn_{}", function, span = function.span()),
            Side::Twin => format_ident!("__kernel_twin_{}", function, span = function.span()),
        }
    }
}

/// Whether a name starts with a capital, as constants, variants and types do.
pub(crate) fn is_capitalized(name: &Ident) -> bool {
    name.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

/// The last name of a path.
pub(crate) fn last(path: &syn::Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// Whether a macro of this name would clash with a built-in one. Such a function goes by the hash
/// of its name instead.
pub(crate) fn is_reserved(name: &Ident) -> bool {
    "allow assert assert_eq assert_ne bench cfg cold column compile_error concat dbg deny \
     deprecated derive doc env eprint eprintln expect feature file forbid format format_args hlist \
     ignore include inline kernel kernel_fn line link matches panic path print println repr \
     stringify test todo unimplemented unreachable used vec warn write writeln"
        .split(' ')
        .any(|reserved| name == reserved)
}

/// Whether `path` is `Some`, `Ok` or `Err`.
pub(crate) fn is_variant(path: &syn::Path) -> bool {
    ["Some", "Ok", "Err"].iter().any(|variant| last(path) == variant)
}

/// What a call's path names.
pub(crate) enum Callee {
    /// `Some`, `Ok` or `Err`.
    Variant,
    /// A function of types alone, such as `default`, which runs as it is.
    Constant,
    TupleStruct,
    Associated,
    Free,
}

impl Callee {
    pub(crate) fn of(function: &ExprPath) -> Callee {
        const PRIMITIVES: &str = "bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f16 bf16 f32 f64";
        let is_type =
            |name: &Ident| is_capitalized(name) || PRIMITIVES.split(' ').any(|p| name == p);
        let (name, owner) = (last(&function.path), function.path.segments.iter().nth_back(1));
        let has_type = function.qself.is_some() || owner.is_some_and(|owner| is_type(&owner.ident));
        if is_variant(&function.path) {
            Callee::Variant
        } else if (name == "default" && has_type) || name == "size_of" || name == "align_of" {
            Callee::Constant
        } else if is_capitalized(name) {
            Callee::TupleStruct
        } else if has_type {
            Callee::Associated
        } else {
            Callee::Free
        }
    }
}

/// A call of one copy of a free or associated function.
pub(crate) fn call(
    side: Side,
    function: &ExprPath,
    args: &[TokenStream],
    checks: &TokenStream,
) -> TokenStream {
    let name = last(&function.path);
    let span = name.span();
    let mut function = function.clone();
    let is_free = matches!(Callee::of(&function), Callee::Free);
    let segment = function.path.segments.last_mut().expect("a path has a segment");
    if !is_free {
        segment.ident = side.name(name);
        let advice = advice(side, name, args.len()).filter(|_| may_be_users(&function));
        let call = quote_spanned!(span=> #function(#(#args,)* #checks));
        return advice.map_or(call.clone(), |advice| quote!(({ #advice #call })));
    }
    let turbofish = std::mem::replace(&mut segment.arguments, PathArguments::None);
    let (rt, key) = (runtime(span), free_key(&function.path));
    let copy = side.name(&Ident::new("call", span));
    quote_spanned!(span=> #rt::find(#key).#copy #turbofish(#(#args,)* #checks))
}

/// Whether an associated function's type may be the user's.
fn may_be_users(function: &ExprPath) -> bool {
    function.path.segments.iter().nth_back(1).is_some_and(|owner| is_capitalized(&owner.ident))
}

/// A stand-in for the associated function `name` of the user's types, which fails with advice. A
/// copy from `#[kernel_fn]` takes precedence over it.
fn advice(side: Side, name: &Ident, args: usize) -> Option<TokenStream> {
    let is_librarys = "clamp clone cmp from into max min partial_cmp try_into"
        .split(' ')
        .any(|known| name == known);
    let (rt, copy, types) =
        (runtime(Span::call_site()), side.name(name), (0..args).map(|at| format_ident!("A{at}")));
    let types: Vec<_> = types.collect();
    (!is_librarys && !in_library()).then(|| quote!(
        trait Unmarked {
            fn #copy<#(#types,)* R>(#(_: #types,)* _: bool) -> R where Self: #rt::Marked { loop {} }
        }
        impl<T: #rt::Derived> Unmarked for T {}
    ))
}

/// The key of the free function at `path`, or an error at its name if it is not marked.
pub(crate) fn free_key(path: &syn::Path) -> TokenStream {
    let name = last(path);
    let rt = runtime(name.span());
    if is_reserved(name) {
        let key = key(name);
        return quote!({ use #path as _; #rt::Key::<#key> });
    }
    quote!({
        use #rt::unmarked as __zipwise_callee;
        { use #path as __zipwise_callee; __zipwise_callee!(#name) }
    })
}

/// The library's name for an arithmetic or bit operator, and whether it assigns.
pub(crate) fn operator(op: &BinOp) -> Option<(&'static str, bool)> {
    Some(match op {
        BinOp::Add(_) => ("Add", false),
        BinOp::Sub(_) => ("Sub", false),
        BinOp::Mul(_) => ("Mul", false),
        BinOp::Div(_) => ("Div", false),
        BinOp::Rem(_) => ("Rem", false),
        BinOp::BitAnd(_) => ("BitAnd", false),
        BinOp::BitOr(_) => ("BitOr", false),
        BinOp::BitXor(_) => ("BitXor", false),
        BinOp::Shl(_) => ("Shl", false),
        BinOp::Shr(_) => ("Shr", false),
        BinOp::AddAssign(_) => ("Add", true),
        BinOp::SubAssign(_) => ("Sub", true),
        BinOp::MulAssign(_) => ("Mul", true),
        BinOp::DivAssign(_) => ("Div", true),
        BinOp::RemAssign(_) => ("Rem", true),
        BinOp::BitAndAssign(_) => ("BitAnd", true),
        BinOp::BitOrAssign(_) => ("BitOr", true),
        BinOp::BitXorAssign(_) => ("BitXor", true),
        BinOp::ShlAssign(_) => ("Shl", true),
        BinOp::ShrAssign(_) => ("Shr", true),
        _ => return None,
    })
}

/// A call of one copy of an operator. `operands` ends with the overflow flag.
pub(crate) fn operate(
    side: Side,
    (name, assigns): (&str, bool),
    span: Span,
    operands: TokenStream,
) -> TokenStream {
    let (rt, name) = (runtime(span), Ident::new(name, span));
    let copy = side.name(&Ident::new("operate", span));
    quote_spanned!(span=> <_ as #rt::Operator<#rt::op::#name, #assigns, _, _>>::#copy(#operands))
}

/// Silences the lints that generated code would raise at the user's tokens. Those about the
/// user's own variables stay on where `reports`, which holds for one copy of each body.
pub(crate) fn allow_lints(reports: bool) -> TokenStream {
    let duplicates = (!reports).then(|| quote!(unused, nonstandard_style, deprecated,));
    quote!(#[allow(
        #duplicates unused_parens, unused_braces, unused_imports, unused_qualifications,
        unreachable_code, dead_code, private_interfaces, private_bounds, unreachable_pub,
        non_local_definitions, trivial_numeric_casts, missing_docs,
        clippy::all, clippy::pedantic, clippy::nursery
    )])
}
