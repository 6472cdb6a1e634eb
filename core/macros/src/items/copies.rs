//! The two copies of one function, and the impl through which the twin finds a method.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse_quote;
use syn::{Block, Expr, FnArg, GenericParam, Generics, Ident, Pat, ReturnType, Signature, Type};

use crate::body::{Body, Checks, Errors, Owner};
use crate::names::{self, Side, hidden, runtime};
use crate::types::{bare, expr_of, is_shared_slice, slice_reference, symbolic};

/// The last parameter of both copies: whether the caller checks for overflow.
pub(super) fn overflow_param() -> Ident {
    hidden("overflow")
}

fn rt() -> TokenStream {
    runtime(Span::call_site())
}

/// A function's signature, checked for use in kernels.
pub(super) struct Function<'a> {
    pub(super) signature: &'a Signature,
    /// Whether it is in an `impl` block or a trait. If not, its copies take a dummy `self`.
    associated: bool,
}

impl<'a> Function<'a> {
    pub(super) fn new(signature: &'a Signature, associated: bool) -> syn::Result<Self> {
        let mut errors = Errors::default();
        if signature.asyncness.is_some() || signature.unsafety.is_some() {
            errors.at(signature.fn_token, "a kernel function cannot be `async` or `unsafe`");
        }
        if let ReturnType::Type(_, never) = &signature.output
            && matches!(**never, Type::Never(_))
        {
            errors
                .at(never, "a kernel function must return: write the `panic!` where it is called");
        }
        for input in &signature.inputs {
            match input {
                FnArg::Receiver(receiver) if !associated => {
                    errors.at(receiver, "put `#[kernel_fn]` on the `impl` block, not the method");
                }
                FnArg::Typed(typed) if matches!(bare(&typed.ty), Type::ImplTrait(_)) => {
                    errors.at(&typed.ty, "use a named type parameter, such as `T: Number`");
                }
                _ => {}
            }
        }
        errors.finish().map(|()| Function { signature, associated })
    }

    pub(super) fn output(&self) -> Type {
        match &self.signature.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote!(()),
        }
    }

    /// The pattern and type of each parameter, `self` included.
    pub(super) fn params(&self) -> impl Iterator<Item = (Pat, &Type)> {
        self.signature.inputs.iter().map(|input| match input {
            FnArg::Typed(typed) => ((*typed.pat).clone(), &*typed.ty),
            FnArg::Receiver(receiver) => {
                let pattern = syn::PatIdent {
                    attrs: Vec::new(),
                    by_ref: None,
                    mutability: receiver.mutability.filter(|_| receiver.reference.is_none()),
                    ident: Ident::new("self", receiver.self_token.span),
                    subpat: None,
                };
                (Pat::Ident(pattern), &*receiver.ty)
            }
        })
    }

    pub(super) fn body(&self, block: &Block, checks: &Checks) -> syn::Result<Body> {
        let Signature { ident: name, generics, .. } = self.signature;
        let owner = Owner::Function { name, generics, associated: self.associated };
        let params = self.params().map(|(pattern, _)| pattern).collect();
        let block =
            Expr::Block(syn::ExprBlock { attrs: vec![], label: None, block: block.clone() });
        Body::new(owner, params, Some(self.output()), block, checks.clone())
    }

    /// The body, or after an error a stub, so that its callers raise no more.
    pub(super) fn body_or_stub(
        &self,
        block: &Block,
        checks: &Checks,
    ) -> syn::Result<(Body, TokenStream)> {
        match self.body(block, checks) {
            Ok(body) => Ok((body, TokenStream::new())),
            Err(error) => match self.body(&parse_quote!({ panic!() }), checks) {
                Ok(stub) => Ok((stub, error.into_compile_error())),
                Err(_) => Err(error),
            },
        }
    }

    fn signature(&self, side: Side, params: &[TokenStream], output: TokenStream) -> TokenStream {
        let call = Ident::new("call", self.signature.ident.span());
        let name = side.name(if self.associated { &self.signature.ident } else { &call });
        let (generics, overflow) = (&self.signature.generics, overflow_param());
        let (bounds, this) = (&generics.where_clause, (!self.associated).then(|| quote!(self,)));
        quote!(fn #name #generics(#this #(#params,)* #overflow: bool) -> #output #bounds)
    }

    /// The native copy's signature. A `&[T]` parameter takes device arrays too.
    pub(super) fn native_signature(&self, with_patterns: bool) -> TokenStream {
        let (rt, output) = (rt(), self.output());
        let params = self.signature.inputs.iter().enumerate().map(|(at, input)| match input {
            FnArg::Typed(typed) if is_shared_slice(&typed.ty) => {
                let (reference, item) = slice_reference(&typed.ty).expect("it is a slice");
                let (name, lifetime) = (argument(at), &reference.lifetime);
                quote!(#name: &#lifetime (impl #rt::Items<Item = #item> + ?::core::marker::Sized))
            }
            FnArg::Typed(syn::PatType { ty, .. }) if !with_patterns => quote!(_: #ty),
            FnArg::Receiver(receiver) if !with_patterns && receiver.reference.is_none() => {
                receiver.self_token.to_token_stream()
            }
            _ => quote!(#input),
        });
        let output = quote!(::core::result::Result<#output, #rt::Fault>);
        self.signature(Side::Native, &params.collect::<Vec<_>>(), output)
    }

    pub(super) fn native(&self, body: &Body) -> TokenStream {
        self.native_with(body.native())
    }

    /// The native copy, with `body` as its statements.
    pub(super) fn native_with(&self, body: TokenStream) -> TokenStream {
        let (rt, signature) = (rt(), self.native_signature(true));
        let slices = self.params().enumerate().filter(|(_, (_, ty))| is_shared_slice(ty));
        let slices = slices.map(|(at, (pattern, _))| {
            let name = argument(at);
            quote!(let #pattern = #rt::items(#name);)
        });
        quote!(#signature { #(#slices)* #body })
    }

    pub(super) fn twin_signature(&self) -> TokenStream {
        let rt = rt();
        let params = self.params().enumerate().map(|(at, (_, ty))| {
            let name = argument(at);
            let ty = slice_reference(ty).map_or(expr_of(ty), |(_, item)| {
                let item = symbolic(item);
                quote!(#rt::Expr<impl #rt::Sequence<Item = #item>>)
            });
            quote!(#name: #ty)
        });
        self.signature(Side::Twin, &params.collect::<Vec<_>>(), expr_of(&self.output()))
    }

    /// The twin's arguments, each as its parameter takes it, and whether that is by reference.
    pub(super) fn twin_args(&self) -> Vec<(TokenStream, bool)> {
        let rt = rt();
        let args = self.params().enumerate().map(|(at, (_, ty))| {
            let name = argument(at);
            let arg = slice_reference(ty).map_or(quote!(#name), |_| quote!(#rt::as_slice(#name)));
            match bare(ty) {
                Type::Reference(to) if to.mutability.is_some() => {
                    (quote!(#rt::borrow_mut(#arg)), true)
                }
                Type::Reference(_) => (quote!(#rt::deref(#arg)), true),
                _ if at == 0 && self.signature.receiver().is_some() => {
                    (quote!(#rt::receive(#arg)), false)
                }
                _ => (arg, false),
            }
        });
        args.collect()
    }

    pub(super) fn twin(&self, body: &Body) -> TokenStream {
        let (rt, signature, body) = (rt(), self.twin_signature(), body.twin(&self.twin_args()));
        let (name, call) = (self.signature.ident.to_string(), hidden("call"));
        quote!(#signature {
            let ::core::option::Option::Some(#call) = #rt::Call::enter(#name) else {
                return #rt::never();
            };
            #body
        })
    }

    /// The impl of `Method` that leads to the twin, if the function has a receiver.
    ///
    /// The library's methods have a `family`, which keeps two blanket impls of one name apart. The
    /// impl holds `twin`, if given, and else calls the function's own.
    pub(super) fn method_impl(
        &self,
        outer: &Generics,
        owner: &Type,
        family: Option<&Ident>,
        twin: Option<TokenStream>,
    ) -> TokenStream {
        if self.signature.receiver().is_none() {
            return TokenStream::new();
        }
        let (rt, own, mut generics) = (rt(), &self.signature.generics, outer.clone());
        generics.params.extend(own.params.iter().cloned());
        let bounds = own.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned());
        generics.make_where_clause().predicates.extend(bounds);
        let mut types = Vec::new();
        for (at, (_, ty)) in self.params().enumerate().skip(1) {
            types.push(slice_reference(ty).map_or(expr_of(ty), |(_, item)| {
                let (name, item) = (format_ident!("ZipwiseSlice{at}"), symbolic(item));
                generics.params.push(parse_quote!(#name: #rt::Sequence<Item = #item>));
                quote!(#rt::Expr<#name>)
            }));
        }
        let (mut named, mut passed) = (Vec::<Type>::new(), Vec::new());
        for param in &own.params {
            match param {
                GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    named.push(parse_quote!(#ident));
                    passed.push(ident);
                }
                GenericParam::Const(syn::ConstParam { ident, .. }) => {
                    named.push(parse_quote!([(); #ident]));
                    passed.push(ident);
                }
                GenericParam::Lifetime(_) => {}
            }
        }
        let (params, _, bounds) = generics.split_for_impl();
        let (key, name) =
            (names::key(&self.signature.ident), Side::Twin.name(&self.signature.ident));
        let args: Vec<_> = (1..=types.len()).map(argument).collect();
        let (this, overflow, output) = (argument(0), overflow_param(), symbolic(&self.output()));
        let allow = names::allow_lints(false);
        let named = match family.map(names::key) {
            Some(family) => quote!(#rt::Key<#family>),
            None => quote!((#(#named,)*)),
        };
        let twin = twin.unwrap_or(quote!(Self::#name::<#(#passed),*>(#this, #(#args,)* #overflow)));
        quote!(
            #allow
            #[diagnostic::do_not_recommend]
            impl #params #rt::Method<#key, #named, (#(#types,)*), #output> for #owner #bounds {
                fn call(
                    #this: #rt::Expr<Self>, (#(#args,)*): (#(#types,)*), #overflow: bool,
                ) -> #rt::Expr<#output> {
                    #twin
                }
            }
        )
    }
}

/// The name of parameter `at`, where its pattern cannot stand.
pub(super) fn argument(at: usize) -> Ident {
    hidden(format_args!("argument{at}"))
}
