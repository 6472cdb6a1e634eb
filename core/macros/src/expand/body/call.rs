//! Calls of functions, constructors, closures and methods.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, PathArguments};

use super::Writer;
use super::coercion::stand_in;
use crate::check::address;
use crate::keys;
use crate::parse::hints::{Callee, is_rivalled};
use crate::parse::syntax::{ancestors, bare, last};
use crate::tokens::{hidden, native_name, rt, runtime};

/// The call that notes the constructor `path` of `value`, which has so many `fields` if that is known.
pub(super) fn tupled(
    witness: &Ident,
    value: TokenStream,
    path: TokenStream,
    fields: Option<usize>,
) -> TokenStream {
    let (span, rt) = (path.span(), runtime(path.span()));
    let fields = fields.map_or(quote!(_), |count| {
        let each = std::iter::repeat_n(quote!(_), count);
        quote!((#(#each,)*))
    });
    quote_spanned!(span=> #rt::learn::tupled::<_, _, #fields>(#witness, #value, #path))
}

impl Writer<'_> {
    pub(super) fn call(&mut self, expr: &Expr, call: &syn::ExprCall) -> TokenStream {
        let span = call.paren_token.span.join();
        let function = match bare(&call.func) {
            path @ Expr::Path(function)
                if !self.body.names.meanings.contains_key(&address(path)) =>
            {
                function
            }
            Expr::Macro(fault) => return self.panic(expr, &fault.mac, call),
            closure => return self.invoke(closure, call),
        };
        if let Callee::Constructor = Callee::of(function) {
            let constructor = self.constructor(expr, function, call.args.len());
            return self
                .made_of(&call.args, |args| quote_spanned!(span=> #constructor(#(#args),*)));
        }
        let (args, overflow, name) =
            (self.values(&call.args), self.overflow(), last(&function.path));
        let (copy, at) = match Callee::of(function) {
            Callee::Free => (free_copy(function), name.span()),
            callee => (
                associated_copy(function, matches!(callee, Callee::Inferred)),
                first_span(function),
            ),
        };
        let call = quote_spanned!(name.span()=> #copy(#(#args,)* #overflow));
        let witness = self.witness(expr, "call", at);
        if witness.is_none() || !self.body.is_verified {
            return self.attempt(call, witness.as_ref());
        }
        let rt = runtime(name.span());
        let check = quote_spanned!(name.span()=>
            #rt::learn::is_marked(#rt::learn::identify(#witness, { use #rt::extras::*; #function })));
        self.attempt(quote!({ #check; #call }), witness.as_ref())
    }

    /// A call of `closure`. The typed copy learns its parameters, and checks that the twin may call it
    /// where it lies.
    fn invoke(&mut self, closure: &Expr, call: &syn::ExprCall) -> TokenStream {
        let (span, [callee, value]) =
            (call.paren_token.span.join(), ["callee", "value"].map(hidden));
        let (is_checked, rt) = (self.is_typed() && self.body.is_verified, runtime(closure.span()));
        let witnesses = Vec::from_iter(call.args.iter().map(|arg| self.coercion([arg])));
        let call = self.using(closure, false, |this, closure| {
            let args = this.values(&call.args);
            match is_checked {
                true => {
                    quote_spanned!(span=> (*#rt::learn::target(#callee, &#closure))(#(#args),*))
                }
                false => quote_spanned!(span=> (#closure)(#(#args),*)),
            }
        });
        let result = match self.is_typed() {
            true => quote!(#rt::learn::result(#call)),
            false => self.attempt(call, None),
        };
        if !is_checked {
            return result;
        }
        let is_in_place = match closure {
            Expr::Path(_) => self.body.names.may_change(closure),
            _ => ancestors(closure).count() > 1,
        };
        let check = if is_in_place { quote!(called_in_place) } else { quote!(called) };
        let args = witnesses.iter().map(|witness| stand_in(witness.as_ref()));
        quote_spanned!(closure.span()=> ({
            let #callee = #rt::Unknown;
            let #value = #result;
            #rt::learn::#check(#callee, (#(#args,)*));
            #value
        }))
    }

    /// A panic that shows the arguments of `call`.
    fn panic(&mut self, expr: &Expr, fault: &syn::Macro, call: &syn::ExprCall) -> TokenStream {
        let (span, message) = (last(&fault.path).span(), &fault.tokens);
        let rt = runtime(span);
        let values = self.values(&call.args).into_iter().rfold(
            quote!(()),
            |rest, value| quote_spanned!(span=> ((&#rt::shown::Probe(#value)).__shown(), #rest)),
        );
        let panic = match self.witness(expr, "showing", span) {
            Some(witness) => quote_spanned!(span=> #rt::shown::learn(#witness, #values, #message)),
            None => quote_spanned!(span=>
                return ::core::result::Result::Err(#rt::shown::raise(#values, #message))),
        };
        quote_spanned!(span=> ({ use #rt::shown::methods::*; #panic }))
    }

    fn constructor(&mut self, expr: &Expr, path: &ExprPath, fields: usize) -> TokenStream {
        let Some(witness) = self.witness(expr, "new tupled", path.span()) else {
            return quote!(#path);
        };
        let (rt, value) = (rt(), hidden("value"));
        let sample = quote!({
            let #value = #rt::learn::sample(#witness);
            if let #path(..) = #value {}
            #value
        });
        tupled(&witness, sample, quote!(#path), Some(fields))
    }

    pub(super) fn method(&mut self, expr: &Expr, call: &syn::ExprMethodCall) -> TokenStream {
        let syn::ExprMethodCall { method, turbofish, .. } = call;
        let (span, name) = (method.span(), native_name(method));
        let is_checked = self.is_typed() && self.body.is_verified;
        let (rt, [given, value, first, second, third]) =
            (runtime(span), ["receiver", "value", "first", "second", "third"].map(hidden));
        let copy = self.using(&call.receiver, false, |this, mut receiver| {
            if is_checked {
                receiver = quote_spanned!(span=> (*#rt::learn::target(#given, &#receiver)));
            }
            let (args, overflow) = (this.values(&call.args), this.overflow());
            quote_spanned!(span=> #receiver.#name #turbofish(#(#args,)* #overflow))
        });
        let witness = self.witness(expr, "call", span);
        let result = self.attempt(copy, witness.as_ref());
        let Some(notes) = self.notes.as_mut().filter(|_| is_checked) else { return result };
        notes.methods.insert(Ident::new_raw(&method.unraw().to_string(), Span::call_site()));
        let advice = quote_spanned!(span=> #rt::rival::PutKernelFnOnYourTraitOrRenameItsMethod);
        let of_owner = is_rivalled(method).then(|| {
            quote_spanned!(span=> {
                use #rt::rivals::*;
                let #advice = #rt::learn::rival(#witness).#method();
            })
        });
        quote_spanned!(span=> ({
            let #given = #rt::Unknown;
            let #value = #result;
            {
                use #rt::rival::methods::*;
                use __zipwise_rivals::PutKernelFnOnYourTraitOrRenameItsMethod as _;
                let (#first, #second, #third) =
                    #rt::rival::call(#witness, #given).__tried(__zipwise_rivals::Direct);
                let #advice = #first.#method();
                let #advice = #second.#method();
                let #advice = #third.#method();
            }
            #of_owner
            #value
        }))
    }
}

/// What the checks of calls of these `methods` need: see the library's `rival.rs`.
pub(super) fn rivals(methods: &BTreeSet<Ident>) -> Option<TokenStream> {
    let (rt, methods) = (rt(), Vec::from_iter(methods));
    let advice = quote!(#rt::rival::PutKernelFnOnYourTraitOrRenameItsMethod);
    (!methods.is_empty()).then(|| {
        quote!(mod __zipwise_rivals {
            pub trait PutKernelFnOnYourTraitOrRenameItsMethod: ::core::marker::Sized {
                #(fn #methods(self) -> #advice { #advice })*
            }
            impl<T> PutKernelFnOnYourTraitOrRenameItsMethod for T {}
            pub struct Direct;
            impl Direct {
                #(pub fn #methods(self) -> #advice { #advice })*
            }
        })
    })
}

/// Where a path starts, which is the location of its call.
fn first_span(function: &ExprPath) -> Span {
    quote!(#function).into_iter().next().map_or(function.span(), |token| token.span())
}

fn associated_copy(function: &ExprPath, is_of_trait: bool) -> TokenStream {
    let mut copy = function.clone();
    let segment = copy.path.segments.last_mut().expect("a path has a segment");
    segment.ident = native_name(&segment.ident);
    match (&function.qself, is_of_trait) {
        (Some(syn::QSelf { ty, .. }), true) => {
            quote_spanned!(first_span(function)=> <#ty>::#segment)
        }
        (None, true) => quote_spanned!(first_span(function)=> <_>::#segment),
        (_, false) => quote!(#copy),
    }
}

fn free_copy(function: &ExprPath) -> TokenStream {
    let (name, mut path) = (last(&function.path), function.path.clone());
    let segment = path.segments.last_mut().expect("a path has a segment");
    let turbofish = std::mem::replace(&mut segment.arguments, PathArguments::None);
    let (rt, key) = (runtime(name.span()), keys::of_callee(&path, name));
    quote_spanned!(name.span()=> #rt::find(#key).native #turbofish)
}
