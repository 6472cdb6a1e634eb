//! A body's native copy, its typed copy and its code.
//!
//! One [`Writer`] writes both copies, so that rustc infers the same types in each, and reports a
//! mistake once.

mod call;
mod code;
mod coercion;
mod control;
mod expression;
mod pattern;
mod place;

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::check::{Body, address};
use crate::parse::syntax::shared_slice;
use crate::tokens::{hidden, rt, runtime};

/// What a note is about. One piece of syntax may have several.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum About {
    Expression,
    Pattern,
    Order,
    Coercion,
}

/// The notes that the typed copy has taken so far.
#[derive(Default)]
struct Notes {
    numbers: HashMap<(usize, About), usize>,
    /// The expression that makes each.
    makers: Vec<TokenStream>,
    witnesses: Vec<Ident>,
    /// A use and the note of its type, for the variables that need one.
    typed: Vec<(usize, usize)>,
    /// For each value that rustc may coerce, the note of its new type, unless that is an element.
    coerced: HashMap<usize, Option<usize>>,
    /// The name of each method that it calls.
    methods: BTreeSet<Ident>,
}

impl Notes {
    fn add<T>(&mut self, syntax: &T, about: About, maker: TokenStream) {
        self.numbers.insert((address(syntax), about), self.makers.len());
        self.makers.push(maker);
    }

    /// Adds the note that the library's function `maker` makes from a new witness.
    fn witness<T>(&mut self, syntax: &T, about: About, maker: &str, span: Span) -> Ident {
        let mut witness = hidden(format_args!("witness{}", self.witnesses.len()));
        witness.set_span(witness.span().located_at(span));
        let (rt, name) = (runtime(span), Ident::new(maker.trim_start_matches("new "), span));
        let note = quote_spanned!(span=> #rt::note::#name(#witness));
        let made = quote_spanned!(span=> #rt::note::made(#witness, #note));
        self.add(syntax, about, if maker.starts_with("new ") { made } else { note });
        self.witnesses.push(witness.clone());
        witness
    }
}

struct Writer<'a> {
    body: &'a Body,
    /// The notes, if this is the typed copy.
    notes: Option<&'a mut Notes>,
    /// Whether the function being written returns `&[T]`.
    returns_slice: bool,
    is_in_closure: bool,
    temporaries: usize,
}

impl<'a> Writer<'a> {
    /// Statements that compute a `Result` from the parameters.
    fn write(body: &'a Body, notes: Option<&'a mut Notes>) -> TokenStream {
        let returns_slice = body.output.as_ref().and_then(shared_slice).is_some();
        let mut writer =
            Writer { body, notes, returns_slice, is_in_closure: false, temporaries: 0 };
        let (rt, leases) = (rt(), writer.leases(&*body.expr));
        if body.name.is_none() {
            writer.no_coercion(&coercion::results(&body.expr));
        }
        let result = writer.function(&body.expr);
        quote!({ use #rt::methods::*; #leases #result })
    }

    fn is_typed(&self) -> bool {
        self.notes.is_some()
    }

    /// In the typed copy, a witness for a note about the expression `syntax`.
    fn witness<T>(&mut self, syntax: &T, maker: &str, span: Span) -> Option<Ident> {
        Some(self.notes.as_mut()?.witness(syntax, About::Expression, maker, span))
    }

    fn fresh(&mut self, span: Span) -> Ident {
        self.temporaries += 1;
        Ident::new(&format!("__zipwise_{}", self.temporaries), Span::mixed_site().located_at(span))
    }

    /// The last argument of a call.
    fn overflow(&self) -> TokenStream {
        if self.is_typed() { quote!(false) } else { self.body.checks.overflow() }
    }

    /// `call?`, spelled out, which is less work for the compiler. The typed copy notes the callee.
    fn attempt(&self, call: TokenStream, witness: Option<&Ident>) -> TokenStream {
        let (rt, value, result) = (rt(), hidden("value"), quote!(::core::result::Result));
        match witness {
            Some(witness) => quote!(#rt::learn::call(#witness, #call)),
            None => quote!((match #call {
                #result::Ok(#value) => #value,
                #result::Err(#rt::Raised(#value, _)) => {
                    return #result::Err(#rt::Raised(#value, #rt::Unknown));
                }
            })),
        }
    }
}

/// Statements that compute a `Result` from the parameters, which the caller binds.
pub(super) fn native(body: &Body) -> TokenStream {
    Writer::write(body, None)
}

/// The parts of a twin.
pub(super) struct Twin<'a> {
    body: &'a Body,
    typed: TokenStream,
    witnesses: Vec<Ident>,
    /// An expression for the `&'static Code`.
    pub(super) code: TokenStream,
    /// An expression for each note, which follows [`Twin::typed`].
    pub(super) notes: Vec<TokenStream>,
}

pub(super) fn twin(body: &Body) -> Twin<'_> {
    let mut notes = Notes::default();
    let typed = Writer::write(body, Some(&mut notes));
    let (code, rivals) = (code::write(body, &notes), call::rivals(&notes.methods));
    let typed = quote!(#rivals #typed);
    Twin { body, typed, witnesses: notes.witnesses, code, notes: notes.makers }
}

impl Twin<'_> {
    /// Statements that give each witness its type. `params` binds the parameters, and `output` is a
    /// witness of the result's type.
    ///
    /// rustc checks the types of code after `loop {}`, but not its borrows, and compiles none of it.
    pub(super) fn typed(&self, params: TokenStream, output: Option<&Ident>) -> TokenStream {
        let Twin { body, typed, witnesses, .. } = self;
        let (rt, anchor, copy) = (rt(), hidden("anchor"), hidden("copy"));
        let ty = body.output.as_ref().map_or(quote!(_), |ty| quote!(#ty));
        let macros = body.macros.iter().filter(|_| body.is_verified);
        let output = output.iter();
        quote!(
            #(let #witnesses = #rt::Unknown;)*
            if false {
                loop {}
                let #anchor = ();
                let #copy = || -> ::core::result::Result<#ty, #rt::Raised> {
                    loop {}
                    #(#macros)*
                    #params
                    #typed
                };
                #(#rt::learn::typed(#output, #rt::learn::result(#copy()));)*
            }
        )
    }
}
