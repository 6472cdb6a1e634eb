//! A function's signature as its copies have it: closures can fault, and every type has a name.

use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, GenericArgument, Generics, Ident, Pat, PathArguments, ReturnType, Token, TraitBound,
    Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::hints;
use super::sugar::this;
use crate::tokens::{Errors, in_library, rt};

type Bounds = Punctuated<TypeParamBound, Token![+]>;

pub(crate) struct Signature {
    pub(crate) name: Ident,
    /// Its own, with a parameter for each `impl Trait` after those that are declared.
    pub(crate) generics: Generics,
    /// How many of the parameters are declared.
    pub(crate) declared: usize,
    /// For each parameter that is a closure or an iterator, one that the function itself takes.
    pub(crate) stand_ins: Vec<(Ident, Type)>,
    pub(crate) receiver: Option<syn::Receiver>,
    /// The pattern and type of each parameter, the receiver included.
    pub(crate) params: Vec<(Pat, Type)>,
    pub(crate) output: Type,
}

impl Signature {
    pub(crate) fn new(source: &syn::Signature, is_associated: bool) -> syn::Result<Signature> {
        let mut errors = Errors::default();
        if source.asyncness.is_some() || source.unsafety.is_some() {
            errors.at(source.fn_token, "a kernel function cannot be `async` or `unsafe`");
        }
        if let Some(receiver) = source.receiver().filter(|_| !is_associated) {
            errors.at(receiver, "put `#[kernel_fn]` on the `impl` block, not the method");
        }
        let mut output = match &source.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote!(()),
        };
        if let Type::Never(never) = output {
            errors
                .at(never, "a kernel function must return: write the `panic!` where it is called");
            return Err(errors.finish().expect_err("there is an error"));
        }
        let mut types = Types { generics: source.generics.clone(), errors, is_output: false };
        let mut params = Vec::from_iter(source.inputs.iter().map(param));
        params.iter_mut().for_each(|(_, ty)| types.visit_type_mut(ty));
        types.is_output = true;
        types.visit_type_mut(&mut output);
        let Types { mut generics, errors, .. } = types;
        let stand_ins = stand_ins(&generics);
        adapt(&mut generics);
        let (name, receiver) = (source.ident.clone(), source.receiver().cloned());
        let declared = source.generics.params.len();
        errors.finish().map(|()| Signature {
            name,
            generics,
            declared,
            stand_ins,
            receiver,
            params,
            output,
        })
    }
}

fn param(input: &FnArg) -> (Pat, Type) {
    match input {
        FnArg::Typed(typed) => ((*typed.pat).clone(), (*typed.ty).clone()),
        FnArg::Receiver(receiver) => {
            let mutability = receiver.mutability.filter(|_| receiver.reference.is_none());
            let name = this(receiver.self_token.span);
            (parse_quote!(#mutability #name), (*receiver.ty).clone())
        }
    }
}

/// Names each `impl Trait`, and refuses the types that hide which function they call.
struct Types {
    generics: Generics,
    errors: Errors,
    is_output: bool,
}

impl VisitMut for Types {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        match ty {
            Type::ImplTrait(_) if self.is_output => {
                self.errors.at(ty, "a kernel function cannot return `impl Trait`: name the type, or take a closure and call it");
            }
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) => {
                let name =
                    format_ident!("Impl{}", self.generics.params.len(), span = bounds.span());
                self.generics.params.push(parse_quote!(#name: #bounds));
                *ty = parse_quote!(#name);
            }
            Type::BareFn(_) | Type::TraitObject(_) => {
                self.errors
                    .at(ty, "a kernel must know which function it calls: take `impl Fn(..)`");
            }
            _ => {}
        }
    }
}

/// Each list of bounds, with the type that it is on.
fn bounds_mut(generics: &mut Generics) -> impl Iterator<Item = (Type, &mut Bounds)> {
    let inline = generics.params.iter_mut().filter_map(|param| match param {
        syn::GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
            Some((parse_quote!(#ident), bounds))
        }
        _ => None,
    });
    let clauses = generics.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates);
    inline.chain(clauses.filter_map(|predicate| match predicate {
        WherePredicate::Type(bounded) => Some((bounded.bounded_ty.clone(), &mut bounded.bounds)),
        _ => None,
    }))
}

fn stand_ins(generics: &Generics) -> Vec<(Ident, Type)> {
    let mut found = Vec::new();
    for (ty, bounds) in bounds_mut(&mut generics.clone()) {
        let Type::Path(syn::TypePath { path, .. }) = ty else { continue };
        let stand_in = bounds.iter().find_map(|bound| {
            let TypeParamBound::Trait(TraitBound { lifetimes, path, .. }) = bound else {
                return None;
            };
            let segment = path.segments.last()?;
            match &segment.arguments {
                PathArguments::Parenthesized(call) => Some(parse_quote!(#lifetimes fn #call)),
                _ if hints::iterator(&segment.ident).is_none() => None,
                PathArguments::AngleBracketed(args)
                    if let Some(GenericArgument::AssocType(item)) = args.args.first() =>
                {
                    let ty = &item.ty;
                    Some(parse_quote!(::core::iter::Empty<#ty>))
                }
                // Where the items may be any, a number meets the most bounds.
                _ => Some(parse_quote!(::core::iter::Empty<u32>)),
            }
        });
        found.extend(path.get_ident().cloned().zip(stand_in));
    }
    found
}

/// Turns Rust's bounds into those that the copies need.
pub(crate) fn adapt(generics: &mut Generics) {
    let rt = rt();
    for (ty, bounds) in bounds_mut(generics) {
        let mut more = Vec::<TypeParamBound>::new();
        for bound in bounds.iter_mut() {
            let TypeParamBound::Trait(TraitBound { path, lifetimes, .. }) = bound else { continue };
            let syn::PathSegment { ident, arguments } =
                path.segments.last_mut().expect("a path has a segment");
            if let PathArguments::Parenthesized(call) = arguments {
                let output = match &call.output {
                    ReturnType::Type(_, ty) => quote!(#ty),
                    ReturnType::Default => quote!(()),
                };
                call.output = parse_quote!(-> ::core::result::Result<#output, #rt::Raised>);
            } else if in_library() || lifetimes.is_some() {
                continue;
            } else if let Some(name) = hints::iterator(ident) {
                let name = Ident::new(name, ident.span());
                *path = parse_quote!(#rt::#name #arguments);
            } else if let Some(name) = hints::companion(ident) {
                let (arguments, name) = (
                    Some(&arguments).filter(|_| name == "Convert"),
                    Ident::new(name, ident.span()),
                );
                more.push(parse_quote!(#rt::#name #arguments));
            } else if let Some(operator) = hints::operator(ident) {
                more.push(operator_bound(&ty, operator, arguments));
            }
        }
        bounds.extend(more);
    }
}

fn operator_bound(
    ty: &Type,
    (name, assigns): (Ident, bool),
    args: &PathArguments,
) -> TypeParamBound {
    let args = match args {
        PathArguments::AngleBracketed(args) => Vec::from_iter(&args.args),
        _ => Vec::new(),
    };
    let right = match args.first() {
        Some(GenericArgument::Type(right)) => quote!(#right),
        _ if name == "Neg" || name == "Not" => quote!(()),
        _ => quote!(#ty),
    };
    let output = args.iter().find(|arg| matches!(arg, GenericArgument::AssocType(_)));
    let output = if assigns { quote!(Output = #ty) } else { quote!(#output) };
    let rt = rt();
    parse_quote!(#rt::Operator<#rt::op::#name, #assigns, #right, (), #output>)
}
