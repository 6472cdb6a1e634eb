//! The copies of one function, and the impl through which a call finds its twin.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Block, Expr, GenericParam, Generics, Ident, Type, parse_quote};

use crate::check::{Body, Checks, overflow_param};
use crate::expand::body;
use crate::parse::signature::Signature;
use crate::parse::syntax::{bare_type, has_ref, shared_slice, with_lifetime};
use crate::tokens::{allow_lints, hidden, in_library, rt};

/// The name of parameter `at`, where its pattern cannot stand.
pub(super) fn argument(at: usize) -> Ident {
    hidden(format_args!("argument{at}"))
}

/// `tokens`, with what `replacement` gives in place of some names.
pub(super) fn substitute(
    tokens: TokenStream,
    replacement: &dyn Fn(&Ident) -> Option<TokenStream>,
) -> TokenStream {
    let each = tokens.into_iter().map(|token| match &token {
        TokenTree::Ident(name) => replacement(name).unwrap_or_else(|| token.into()),
        TokenTree::Group(group) => {
            let mut new = Group::new(group.delimiter(), substitute(group.stream(), replacement));
            new.set_span(group.span());
            new.into_token_stream()
        }
        _ => token.into(),
    });
    each.collect()
}

/// The names of the type and const parameters.
pub(super) fn arguments<'a>(params: impl IntoIterator<Item = &'a GenericParam>) -> Vec<&'a Ident> {
    let names = params.into_iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    });
    names.collect()
}

/// The parameters and the bounds of both.
pub(super) fn joined(outer: &Generics, own: &Generics) -> Generics {
    let mut all = outer.clone();
    all.params.extend(own.params.iter().cloned());
    let bounds = own.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned());
    all.make_where_clause().predicates.extend(bounds);
    all
}

/// The type and const parameters, without their bounds.
pub(super) fn unbounded<'a>(params: impl IntoIterator<Item = &'a GenericParam>) -> TokenStream {
    let each = params.into_iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. }) => {
            Some(quote!(#ident: ?::core::marker::Sized))
        }
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
        GenericParam::Lifetime(_) => None,
    });
    quote!(#(#each),*)
}

/// A new type `name` that stands for one function with these generics, and its use.
pub(super) fn marker(name: &Ident, generics: &Generics) -> (TokenStream, TokenStream) {
    let (params, args) = (unbounded(&generics.params), arguments(&generics.params));
    let lives = Vec::from_iter(generics.lifetimes().map(|param| &param.lifetime));
    let types = generics.type_params().map(|param| &param.ident);
    let declaration = quote!(pub struct #name<#(#lives,)* #params>(#(&#lives (),)* #(::core::marker::PhantomData<#types>),*););
    (declaration, quote!(#name<#(#lives,)* #(#args),*>))
}

/// Inlining is what vectorises a loop. Unoptimised, it would give each call its own stack.
pub(super) fn inline(checks: &Checks) -> TokenStream {
    let location = checks.at_caller.then(|| quote!(#[track_caller]));
    match in_library() {
        true => quote!(#location #[inline(always)]),
        false => quote!(#location #[cfg_attr(not(debug_assertions), inline(always))]),
    }
}

impl Signature {
    pub(super) fn body(&self, block: &Block, checks: &Checks) -> syn::Result<Body> {
        let params = self.params.iter().map(|(pattern, _)| pattern.clone()).collect();
        let block =
            Expr::Block(syn::ExprBlock { attrs: vec![], label: None, block: block.clone() });
        Body::new(Some(&self.name), params, Some(self.output.clone()), block, checks.clone())
    }

    /// The body, or after an error a stub, so that its callers raise no more.
    pub(super) fn body_or_stub(
        &self,
        block: &Block,
        checks: &Checks,
    ) -> syn::Result<(Body, TokenStream)> {
        match self.body(block, checks) {
            Ok(body) => Ok((body, TokenStream::new())),
            Err(error) => match self.body(&parse_quote!({ loop {} }), checks) {
                Ok(stub) => Ok((stub, error.into_compile_error())),
                Err(_) => Err(error),
            },
        }
    }

    /// What a native copy passes on to another with the same parameters.
    pub(super) fn forwarded(&self) -> Vec<TokenStream> {
        let each = (0..self.params.len()).map(|at| match &self.receiver {
            Some(receiver) if at == 0 => receiver.self_token.to_token_stream(),
            _ => argument(at).into_token_stream(),
        });
        each.chain([overflow_param().into_token_stream()]).collect()
    }

    /// The signature of a native copy, whose fault is a `Raised` of `raised`. A `&[T]`
    /// parameter takes device arrays too. The copy of a free function has a dummy `receiver`.
    pub(super) fn native_signature(
        &self,
        name: &Ident,
        receiver: TokenStream,
        raised: TokenStream,
    ) -> TokenStream {
        let Signature { generics, output, .. } = self;
        let (rt, bounds, overflow) = (rt(), &generics.where_clause, overflow_param());
        let params = self.params.iter().zip(self.forwarded()).enumerate().map(|(at, ((_, ty), name))| {
            match shared_slice(ty).filter(|_| at > 0 || self.receiver.is_none()) {
                Some((syn::TypeReference { lifetime, .. }, item)) => {
                    quote!(#name: &#lifetime (impl #rt::Items<Item = #item> + ?::core::marker::Sized))
                }
                None => quote!(#name: #ty),
            }
        });
        quote!(fn #name #generics(#receiver #(#params,)* #overflow: bool)
            -> ::core::result::Result<#output, #rt::Raised<#raised>> #bounds)
    }

    /// Statements that bind the patterns of a native copy's parameters.
    pub(super) fn bindings(&self, patterns: &[syn::Pat]) -> TokenStream {
        let rt = rt();
        let each = patterns.iter().zip(&self.params).zip(self.forwarded()).map(
            |((pattern, (_, ty)), name)| {
                let value =
                    if shared_slice(ty).is_some() { quote!(#rt::items(#name)) } else { name };
                // `ref mut` may change a temporary, but not the parameter.
                let value = if has_ref(pattern) { quote!({ #value }) } else { value };
                quote!(let #pattern = #value;)
            },
        );
        each.collect()
    }

    /// The block of the native copy of `body`.
    pub(super) fn native_block(&self, body: &Body) -> TokenStream {
        let (bindings, native) = (self.bindings(&body.params), body::native(body));
        quote!({ #bindings #native })
    }

    /// The `Indirection` of each of its parameters.
    pub(super) fn indirections(&self) -> TokenStream {
        // A constant has none of the bounds on lifetimes that a signature implies.
        let (rt, any) = (rt(), parse_quote!('_));
        let types = self.params.iter().map(|param| with_lifetime(&param.1, &any));
        quote!(&[#(#rt::Indirection::of::<#types>()),*])
    }

    /// A constant expression for the `&'static Definition` of `body`.
    pub(super) fn twin(&self, body: &Body) -> TokenStream {
        let (rt, twin, params) = (rt(), body::twin(body), self.indirections());
        let (patterns, types) = (&body.params, self.params.iter().map(|param| &param.1));
        let typed =
            twin.typed(quote!(#(let #patterns: #types = #rt::learn::any(#rt::Unknown);)*), None);
        let (code, notes) = (&twin.code, &twin.notes);
        quote!({ #typed &#rt::Definition::Written(#code, &[#(#notes),*], #params) })
    }

    /// An expression for the function at `path` that the copies were made from.
    pub(super) fn original(&self, path: TokenStream, is_stub: bool) -> TokenStream {
        let stand_in = |name: &Ident| {
            let found = self.stand_ins.iter().find(|known| known.0 == *name && !is_stub);
            found.map(|known| known.1.to_token_stream())
        };
        let declared = arguments(self.generics.params.iter().take(self.declared));
        let declared = substitute(quote!(#(#declared),*), &stand_in);
        if is_stub || self.declared == self.generics.params.len() {
            return quote!(#path::<#declared>);
        }
        // Only a call gives a type to an `impl Trait`.
        let (rt, function) = (rt(), hidden("function"));
        let types = self.params.iter().map(|(_, ty)| substitute(ty.to_token_stream(), &stand_in));
        quote!({
            let #function = #path::<#declared>;
            if false { #function(#(#rt::learn::any::<#types>(#rt::Unknown)),*); }
            #function
        })
    }

    /// What ordinary Rust has of a `kernel_only` function, so that its name still hides others.
    pub(super) fn stub(&self, visibility: &syn::Visibility) -> Option<TokenStream> {
        let (rt, name, allow) = (rt(), &self.name, allow_lints(false));
        let params = unbounded(self.generics.params.iter().take(self.declared));
        let stub = quote!(#allow #[doc(hidden)] #visibility fn #name<#params>(_: #rt::OnlyKernelsCanCallThis) {});
        (!in_library()).then_some(stub)
    }
}

impl Signature {
    /// The `Twin::Rival` of a method of `owner`.
    pub(super) fn takes(&self, owner: TokenStream) -> Option<TokenStream> {
        let (rt, receiver) = (rt(), self.receiver.as_ref()?);
        Some(match bare_type(&receiver.ty) {
            Type::Reference(borrow) if borrow.mutability.is_some() => {
                quote!(#rt::rival::TakesMut<#owner>)
            }
            Type::Reference(_) => quote!(#rt::rival::TakesRef<#owner>),
            _ => quote!(#rt::rival::TakesSelf<#owner>),
        })
    }
}

/// The impl of `Twin` for one function.
pub(super) struct Link<'a> {
    pub(super) generics: &'a Generics,
    pub(super) owner: &'a Type,
    pub(super) marker: &'a TokenStream,
    pub(super) twin: TokenStream,
    /// The function that the twin was made from, if a path can name it.
    pub(super) original: Option<TokenStream>,
    pub(super) rival: Option<TokenStream>,
}

impl ToTokens for Link<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Link { owner, marker, twin, .. } = self;
        let (rt, allow, (params, _, bounds)) =
            (rt(), allow_lints(false), self.generics.split_for_impl());
        let (named, original) = (hidden("named"), self.original.iter());
        let rival = self.rival.clone().unwrap_or(quote!(#rt::NoRival));
        tokens.extend(quote!(
            #allow
            #[diagnostic::do_not_recommend]
            impl #params #rt::Twin<#marker> for #owner #bounds {
                const RECURSION_IS_NOT_POSSIBLE_IN_KERNELS_SO_USE_A_LOOP: &'static #rt::Definition = #twin;
                type Rival = #rival;
                #(fn identify<ZipwiseNamed>(#named: ZipwiseNamed) -> impl ::core::marker::Sized {
                    #rt::Same(#named, #original)
                })*
            }
        ));
    }
}

/// An item that has rustc evaluate the twin now, and so find recursion, if it is not generic.
pub(super) fn evaluated(
    generics: &Generics,
    owner: &Type,
    marker: &TokenStream,
) -> Option<TokenStream> {
    let rt = rt();
    (generics.params.is_empty() && !in_library())
        .then(|| quote!(const _: &#rt::Definition = #rt::twin::<#owner, #marker>();))
}

/// The `#[cfg]`s among `attrs`.
pub(super) fn conditions(attrs: &[syn::Attribute]) -> TokenStream {
    let each = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
    quote!(#(#each)*)
}
