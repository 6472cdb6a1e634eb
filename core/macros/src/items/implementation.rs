//! The copies of the functions in an `impl` block: hidden methods, or an operator.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Ident, ImplItem, ImplItemFn, ItemImpl, Type};

use super::Options;
use super::copies::{Function, overflow_param};
use crate::body::Errors;
use crate::names::{Side, allow_lints, hidden, last, runtime};
use crate::types::bare;

const OPERATORS: &str = "Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not";

pub(super) fn expand(block: &ItemImpl, options: &Options) -> syn::Result<TokenStream> {
    let (mut output, mut errors) = (TokenStream::new(), Errors::default());
    for item in &block.items {
        if let ImplItem::Fn(item) = item {
            let mut item = item.clone();
            AssociatedTypes(block).visit_impl_item_fn_mut(&mut item);
            match function(block, &item, options) {
                Ok(copies) => {
                    let conditions = item.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
                    let allow = allow_lints(true);
                    output.extend(quote!(#(#conditions)* #allow const _: () = { #copies };));
                }
                Err(error) => errors.push(error),
            }
        }
    }
    errors.finish().map(|()| output)
}

fn function(block: &ItemImpl, item: &ImplItemFn, options: &Options) -> syn::Result<TokenStream> {
    let function = Function::new(&item.sig, true)?;
    let (body, errors) = function.body_or_stub(&item.block, &options.checks)?;
    let (native, twin) = (function.native(&body), function.twin(&body));
    let (allow_native, allow) = (allow_lints(options.kernel_only), allow_lints(false));
    let ((generics, _, bounds), owner) = (block.generics.split_for_impl(), &block.self_ty);
    let trait_name = block.trait_.as_ref().map(|(_, path, _)| last(path));
    trait_name.map_or(Ok(()), |name| refuse_trait(block, name, &function))?;
    if let Some(operator) = trait_name.and_then(|name| {
        operator(block, name, &function).or_else(|| conversion(block, name, &function))
    }) {
        // The type may be foreign, as in `impl Mul<Vec3> for f32`, so a local trait holds them.
        let (signature, twin_signature) =
            (function.native_signature(false), function.twin_signature());
        let (_, arguments, _) = block.generics.split_for_impl();
        return Ok(quote!(
            #errors
            trait ZipwiseCopies #generics: ::core::marker::Sized #bounds { #signature; #twin_signature; }
            impl #generics ZipwiseCopies #arguments for #owner #bounds {
                #allow_native #[inline(always)] #native
                #allow #[inline] #twin
            }
            #operator
        ));
    }
    let visibility = if trait_name.is_some() { quote!(pub) } else { item.vis.to_token_stream() };
    let method = function.method_impl(&block.generics, owner, None, None);
    Ok(quote!(
        #errors
        impl #generics #owner #bounds {
            #allow_native #[doc(hidden)] #[inline(always)] #visibility #native
            #allow #[doc(hidden)] #[inline] #visibility #twin
        }
        #method
    ))
}

fn is_operator(name: &Ident) -> bool {
    OPERATORS.split(' ').any(|known| name == known || *name == format!("{known}Assign"))
}

/// Refuses the impls whose syntax a kernel would not lead to.
fn refuse_trait(block: &ItemImpl, name: &Ident, function: &Function<'_>) -> syn::Result<()> {
    let mut operands =
        [&*block.self_ty].into_iter().chain(function.params().nth(1).map(|(_, ty)| ty));
    let message = match name.to_string().as_str() {
        "PartialEq" | "PartialOrd" => {
            "a kernel compares field by field: derive this trait, or write a method with another name"
        }
        "Index" | "IndexMut" | "Deref" | "DerefMut" => {
            "a kernel cannot use this trait of your own type: write a method instead"
        }
        _ if is_operator(name) && operands.any(|ty| matches!(bare(ty), Type::Reference(_))) => {
            "a kernel's operators take values: implement this one without `&`"
        }
        _ => return Ok(()),
    };
    Err(Error::new(name.span(), message))
}

/// The impl of `Operator`, if `name` is one of the operator traits.
fn operator(block: &ItemImpl, name: &Ident, function: &Function<'_>) -> Option<TokenStream> {
    let text = is_operator(name).then(|| name.to_string())?;
    let base = text.strip_suffix("Assign").unwrap_or(&text);
    let (rt, assigns, op) =
        (runtime(Span::call_site()), base != text, Ident::new(base, name.span()));
    let ((generics, arguments, bounds), owner) = (block.generics.split_for_impl(), &block.self_ty);
    let right = function.params().nth(1).map(|(_, ty)| ty.clone());
    let (a, b, overflow) = (hidden("left"), hidden("right"), overflow_param());
    let rest = right.as_ref().map_or(quote!(#overflow), |_| quote!(#b, #overflow));
    let right = right.map_or(quote!(()), |ty| quote!(#ty));
    let [native, twin] = [Side::Native, Side::Twin].map(|side| {
        let name = side.name(&function.signature.ident);
        quote!(<Self as ZipwiseCopies #arguments>::#name)
    });
    let (output, native, twin) = match assigns {
        true => (
            syn::parse_quote!(Self),
            quote!(let mut #a = #a; #native(&mut #a, #rest).map(|()| #a)),
            quote!(let #a = #rt::variable(#a); #twin(#a, #rest); #rt::read(#a)),
        ),
        false => (function.output(), quote!(#native(#a, #rest)), quote!(#twin(#a, #rest))),
    };
    let allow = allow_lints(false);
    Some(quote!(
        #allow
        impl #generics #rt::Operator<#rt::op::#op, #assigns, #right> for #owner #bounds {
            type Output = #output;
            #[inline(always)]
            fn __kernel_fn_operate(
                #a: Self, #b: #right, #overflow: bool,
            ) -> ::core::result::Result<#output, #rt::Fault> {
                #native
            }
            fn __kernel_twin_operate(
                #a: #rt::Expr<Self>, #b: #rt::Expr<#right>, #overflow: bool,
            ) -> #rt::Expr<#output> {
                #twin
            }
        }
    ))
}

/// The impl of `Convert`, if `name` is `From`.
fn conversion(block: &ItemImpl, name: &Ident, function: &Function<'_>) -> Option<TokenStream> {
    let (_, source) = function.params().next().filter(|_| name == "From")?;
    let (rt, value, overflow) = (runtime(Span::call_site()), hidden("value"), overflow_param());
    let ((generics, arguments, bounds), owner) = (block.generics.split_for_impl(), &block.self_ty);
    let [native, twin] =
        [Side::Native, Side::Twin].map(|side| side.name(&function.signature.ident));
    Some(quote!(
        impl #generics #rt::Convert<#source> for #owner #bounds {
            #[inline(always)]
            fn #native(#value: #source, #overflow: bool) -> ::core::result::Result<Self, #rt::Fault> {
                <Self as ZipwiseCopies #arguments>::#native(#value, #overflow)
            }
            fn #twin(#value: #rt::Expr<#source>, #overflow: bool) -> #rt::Expr<Self> {
                <Self as ZipwiseCopies #arguments>::#twin(#value, #overflow)
            }
        }
    ))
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
            ImplItem::Type(alias) if alias.ident == *last(path) => Some(alias.ty.clone()),
            _ => None,
        });
        if let Some(defined) = defined {
            *ty = defined;
        }
    }
}
