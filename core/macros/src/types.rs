//! The twin's view of the types that the user writes.
//!
//! A twin's types have no references: a shared one is its target's value, and the tracer follows
//! mutable ones itself. Every kind of slice is one type. The native copy checks the rest.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, PathArguments, Type};

use crate::names::runtime;

/// `ty` as the twin sees it.
pub(crate) fn symbolic(ty: &Type) -> Type {
    let mut ty = ty.clone();
    Symbolic.visit_type_mut(&mut ty);
    ty
}

/// The twin's type for a value of `ty`.
pub(crate) fn expr_of(ty: &Type) -> TokenStream {
    let (rt, ty) = (runtime(ty.span()), symbolic(ty));
    quote!(#rt::Expr<#ty>)
}

/// `ty` without parentheses.
pub(crate) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare(&inner.elem),
        Type::Group(inner) => bare(&inner.elem),
        _ => ty,
    }
}

/// The reference and the `T` of `&[T]` or `&mut [T]`.
pub(crate) fn slice_reference(ty: &Type) -> Option<(&syn::TypeReference, &Type)> {
    let Type::Reference(reference) = bare(ty) else { return None };
    let Type::Slice(slice) = bare(&reference.elem) else { return None };
    Some((reference, &slice.elem))
}

/// Whether `ty` is `&[T]`, to which the library coerces its own arrays too.
pub(crate) fn is_shared_slice(ty: &Type) -> bool {
    slice_reference(ty).is_some_and(|(reference, _)| reference.mutability.is_none())
}

struct Symbolic;

impl VisitMut for Symbolic {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::Reference(reference) = ty {
            *ty = (*reference.elem).clone();
        } else if let Some(item) = slice_item(ty) {
            let rt = runtime(ty.span());
            *ty = Type::Verbatim(quote!(#rt::Slice<#item>));
        }
    }
}

fn slice_item(ty: &Type) -> Option<&Type> {
    let segment = match ty {
        Type::Slice(slice) => return Some(&slice.elem),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let PathArguments::AngleBracketed(generics) = &segment.arguments else { return None };
    let Some(GenericArgument::Type(item)) = generics.args.last() else { return None };
    ["Vec", "Array", "ArraySlice"].iter().any(|name| segment.ident == name).then_some(item)
}
