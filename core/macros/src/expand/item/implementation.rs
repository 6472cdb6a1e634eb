//! The copies of the functions in an `impl` block: hidden methods, an operator or a conversion.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Generics, Ident, ImplItem, ImplItemFn, ItemImpl, Path, Type, parse_quote};

use super::function::{Link, conditions, evaluated, inline, joined, marker};
use super::{Options, literals, traits};
use crate::check::overflow_param;
use crate::parse::hints;
use crate::parse::signature::{Signature, adapt};
use crate::parse::syntax::{last, without_arguments};
use crate::tokens::{Errors, allow_lints, hidden, in_library, native_name, rt, runtime};

pub(super) fn expand(block: ItemImpl, options: &Options) -> syn::Result<TokenStream> {
    let mut named = block.clone();
    name_lifetimes(&mut named);
    adapt(&mut named.generics);
    let (mut copies, mut errors) = (TokenStream::new(), Errors::default());
    let mut untouched = ItemImpl { items: Vec::new(), ..block.clone() };
    for item in &block.items {
        let ImplItem::Fn(function) = item else {
            untouched.items.push(item.clone());
            continue;
        };
        let mut own = function.clone();
        AssociatedTypes(&block).visit_impl_item_fn_mut(&mut own);
        let conditions = conditions(&own.attrs);
        match Signature::new(&own.sig, true)
            .and_then(|it| Ok((method(&named, &own, &it, options)?, it)))
        {
            Ok((items, signature)) => {
                let allow = allow_lints(true);
                copies.extend(quote!(#conditions #allow const _: () = { #items };));
                let stub = signature
                    .stub(&own.vis)
                    .map(|stub| ImplItem::Verbatim(quote!(#conditions #stub)));
                untouched.items.extend(if options.kernel_only { stub } else { Some(item.clone()) });
            }
            Err(error) => errors.push(error),
        }
    }
    errors.finish()?;
    let is_needed = !(options.kernel_only && block.trait_.is_some());
    let untouched = is_needed.then(|| quote!(#[allow(dead_code)] #untouched));
    match &block.trait_ {
        Some((_, path, _)) if !is_standard(last(path)) => {
            let check = named.trait_.as_ref().and_then(|it| literals::check(&named, &it.1, None));
            traits::implement(&block, path, quote!(#untouched #copies #check), options)
        }
        _ => Ok(quote!(#untouched #copies)),
    }
}

/// Whether a trait's impl is reached by syntax or by inference, and not by the type's methods.
fn is_standard(name: &Ident) -> bool {
    hints::operator(name).is_some() || name == "From" || name == "Default"
}

fn method(
    block: &ItemImpl,
    item: &ImplItemFn,
    signature: &Signature,
    options: &Options,
) -> syn::Result<TokenStream> {
    let (body, errors) = signature.body_or_stub(&item.block, &options.checks)?;
    let (generics, owner, name) =
        (joined(&block.generics, &signature.generics), &*block.self_ty, &signature.name);
    let (declaration, marker) = marker(&format_ident!("ZipwiseMarker"), &generics);
    let header = signature.native_signature(&native_name(name), quote!(), quote!(Self, #marker));
    let (allow, inline, native) =
        (allow_lints(options.kernel_only), inline(&options.checks), signature.native_block(&body));
    let ((params, arguments, bounds), implemented) =
        (block.generics.split_for_impl(), block.trait_.as_ref().map(|it| &it.1));
    let has_original = !options.kernel_only || (implemented.is_none() && !in_library());
    let path = implemented.map_or(quote!(Self::#name), |path| quote!(<Self as #path>::#name));
    let original = has_original.then(|| signature.original(path, options.kernel_only));
    let link = Link {
        generics: &generics,
        owner,
        marker: &marker,
        twin: signature.twin(&body),
        original,
        rival: signature.takes(quote!(Self)),
    };
    let evaluated = evaluated(&generics, owner, &marker);
    let shared = quote!(#errors #declaration #link #evaluated);
    let Some(path) = implemented.filter(|path| is_standard(last(path))) else {
        implemented.map_or(Ok(()), |path| refuse_trait(last(path)))?;
        let visibility =
            if implemented.is_some() { quote!(pub) } else { item.vis.to_token_stream() };
        let check = implemented.filter(|_| has_original).map(|path| {
            let own = signature.original(quote!(Self::#name), false);
            let of_trait = signature.original(quote!(<Self as #path>::#name), false);
            let import = without_arguments(path);
            same(&generics, owner, name, quote!(use #import as _;), [own, of_trait])
        });
        return Ok(quote!(#shared #check
            impl #params #owner #bounds { #allow #[doc(hidden)] #inline #visibility #header #native }));
    };
    // The type may be foreign, as in `impl Mul<Vec3> for f32`, so a local trait holds the copy.
    let copy = native_name(name);
    let standard = standard(
        block,
        path,
        signature,
        quote!(<Self as ZipwiseCopies #arguments>::#copy),
        &marker,
    );
    let check = has_original.then(|| {
        let segment = path.segments.last();
        let module = if last(path) == "From" {
            quote!(convert)
        } else if last(path) == "Default" {
            quote!(default)
        } else {
            quote!(ops)
        };
        same(
            &generics,
            owner,
            name,
            quote!(),
            [quote!(<Self as #path>::#name), quote!(<Self as ::core::#module::#segment>::#name)],
        )
    });
    Ok(quote!(
        #shared #check #standard
        trait ZipwiseCopies #params: ::core::marker::Sized #bounds { #header; }
        impl #params ZipwiseCopies #arguments for #owner #bounds { #allow #inline #header #native }
    ))
}

/// Items that have rustc check that two paths from `Self` are one function.
fn same(
    generics: &Generics,
    owner: &Type,
    name: &Ident,
    imports: TokenStream,
    [a, b]: [TokenStream; 2],
) -> TokenStream {
    let (rt, (params, _, bounds)) = (runtime(name.span()), generics.split_for_impl());
    let marker = marker(&format_ident!("ZipwiseMarker"), generics).1;
    let check = quote_spanned!(name.span()=> #rt::learn::is_marked(#rt::Same(#a, #b)));
    quote!(
        trait ZipwiseCheck<M> { fn check(); }
        impl #params ZipwiseCheck<#marker> for #owner #bounds { fn check() { #imports #check } }
    )
}

/// Refuses the impls whose syntax a kernel would not lead to.
fn refuse_trait(name: &Ident) -> syn::Result<()> {
    let message = match name.to_string().as_str() {
        "PartialEq" | "PartialOrd" => {
            "a kernel compares field by field: derive this trait, or write a method with another name"
        }
        "Index" | "IndexMut" | "Deref" | "DerefMut" | "Drop" => {
            "a kernel cannot use this trait of your own type: write a method instead"
        }
        _ => return Ok(()),
    };
    Err(Error::new(name.span(), message))
}

/// The impl of `Operator`, `Convert` or `Initial` that calls `native`.
fn standard(
    block: &ItemImpl,
    path: &Path,
    signature: &Signature,
    native: TokenStream,
    marker: &TokenStream,
) -> TokenStream {
    let (rt, (params, _, bounds), owner) = (rt(), block.generics.split_for_impl(), &block.self_ty);
    let (a, b, overflow) = (hidden("left"), hidden("right"), overflow_param());
    let argument = operand(owner, path);
    let result = quote!(::core::result::Result);
    let (name, items, call) = match hints::operator(last(path)) {
        None if last(path) == "From" => (
            library_trait(path, argument.clone()),
            quote!(fn convert(#a: #argument, #overflow: bool) -> #result<Self, #rt::Raised>),
            quote!(#native(#a, #overflow)),
        ),
        None => (
            quote!(Initial),
            quote!(fn initial(#overflow: bool) -> #result<Self, #rt::Raised>),
            quote!(#native(#overflow)),
        ),
        Some((op, assigns)) => {
            let (right, rest) = if signature.params.len() == 1 {
                (quote!(()), quote!(#overflow))
            } else {
                (argument, quote!(#b, #overflow))
            };
            let output = if assigns { quote!(Self) } else { signature.output.to_token_stream() };
            let operation = quote!(#rt::op::#op, #assigns, #right, ());
            let call = match assigns {
                true => quote!({ let mut #a = #a; #native(&mut #a, #rest).map(|()| #a) }),
                false => quote!(#native(#a, #rest)),
            };
            let header = quote!(fn operate(#a: Self, #b: #right, #overflow: bool)
                -> #result<#output, #rt::Raised<Self, #rt::Operation<#operation>>>);
            (
                library_trait(path, right),
                quote!(type Output = #output; #[inline(always)] #header),
                call,
            )
        }
    };
    let allow = allow_lints(false);
    let check =
        literals::check(block, path, Some(|owner, path| library_trait(path, operand(owner, path))));
    quote!(#check #allow impl #params #rt::#name for #owner #bounds {
        const TWIN: &'static #rt::Definition = #rt::twin::<Self, #marker>();
        #items { #rt::retyped(#call) }
    })
}

/// The argument of the trait `path`, which is the type itself by default.
fn operand(owner: &Type, path: &Path) -> TokenStream {
    match &path.segments.last().expect("a path has a segment").arguments {
        syn::PathArguments::AngleBracketed(generics) => generics.args.first().to_token_stream(),
        _ => quote!(#owner),
    }
}

/// The library's trait for `From` or an operator, with this right side.
fn library_trait(path: &Path, right: TokenStream) -> TokenStream {
    let rt = rt();
    match hints::operator(last(path)) {
        Some((op, assigns)) => quote!(Operator<#rt::op::#op, #assigns, #right, ()>),
        None => quote!(Convert<#right>),
    }
}

/// Names the lifetimes that the header of an impl leaves out, so that other impls can repeat them.
fn name_lifetimes(block: &mut ItemImpl) {
    struct Namer<'a>(&'a mut Generics);
    impl VisitMut for Namer<'_> {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert_with(|| parse_quote!('_));
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            if lifetime.ident == "_" {
                lifetime.ident = format_ident!("zipwise{}", self.0.params.len());
                self.0.params.insert(0, parse_quote!(#lifetime));
            }
        }
    }
    let mut namer = Namer(&mut block.generics);
    namer.visit_type_mut(&mut block.self_ty);
    block.trait_.iter_mut().for_each(|(_, path, _)| namer.visit_path_mut(path));
}

/// Replaces `Self::Output` and its like, which the copies cannot name outside the trait's impl.
struct AssociatedTypes<'a>(&'a ItemImpl);

impl VisitMut for AssociatedTypes<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        let Type::Path(syn::TypePath { qself: None, path }) = ty else { return };
        if path.segments.len() != 2 || path.segments[0].ident != "Self" {
            return;
        }
        let defined = self.0.items.iter().find_map(|item| match item {
            ImplItem::Type(alias) if alias.ident == *last(path) => Some(match &self.0.trait_ {
                Some((_, implemented, _)) if !conditions(&alias.attrs).is_empty() => {
                    let name = &path.segments[1];
                    parse_quote!(<Self as #implemented>::#name)
                }
                _ => alias.ty.clone(),
            }),
            _ => None,
        });
        if let Some(defined) = defined {
            *ty = defined;
        }
    }
}
