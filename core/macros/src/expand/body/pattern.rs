//! Patterns stay as they are. The typed copy notes which variant or constant each path in them is.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lit, Pat, parse_quote};

use super::call::tupled;
use super::expression::{constant, is_variant, qualified};
use super::{About, Notes, Writer};
use crate::parse::hints::{is_constant, is_unit_variant};
use crate::parse::syntax::{any_pattern, has_ref, is_rest, number, subpatterns};
use crate::tokens::{hidden, rt};

/// Whether a pattern is a variant without fields.
pub(super) fn is_unit(pattern: &Pat) -> bool {
    match pattern {
        Pat::Path(path) => is_unit_variant(&path.path),
        Pat::Ident(name) => is_constant(name) && is_unit_variant(&name.ident.clone().into()),
        _ => false,
    }
}

/// Whether a pattern is a constant that needs a note.
pub(super) fn is_value(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => is_constant(name),
        Pat::Lit(literal) => matches!(literal.lit, Lit::Str(_) | Lit::ByteStr(_)),
        other => matches!(other, Pat::Path(_)),
    }
}

impl Writer<'_> {
    /// A pattern that can fail. In the typed copy, each binding shows that it is one.
    pub(super) fn refutable(&self, pattern: &Pat) -> TokenStream {
        struct Bindings;
        impl VisitMut for Bindings {
            fn visit_pat_ident_mut(&mut self, name: &mut syn::PatIdent) {
                visit_mut::visit_pat_ident_mut(self, name);
                if !is_constant(name) {
                    name.subpat.get_or_insert_with(|| (Default::default(), parse_quote!(_)));
                }
            }

            fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
                field.colon_token.get_or_insert_default();
                self.visit_pat_mut(&mut field.pat);
            }
        }
        let mut pattern = pattern.clone();
        if self.is_typed() {
            Bindings.visit_pat_mut(&mut pattern);
        }
        pattern.into_token_stream()
    }

    /// What `patterns` are matched against. They need notes only if one `can_fail`.
    pub(super) fn subject(
        &mut self,
        expr: &Expr,
        patterns: &[&Pat],
        can_fail: bool,
    ) -> TokenStream {
        let is_moved = |pattern: &Pat| match pattern {
            Pat::Type(_) => !has_ref(pattern),
            Pat::Ident(name) => name.by_ref.is_none() && name.subpat.is_none(),
            _ => false,
        };
        let is_ref_mut = |part: &Pat| matches!(part, Pat::Ident(name) if name.by_ref.is_some() && name.mutability.is_some());
        let subject = match patterns {
            [only] if is_moved(only) => self.value(expr),
            _ => self
                .borrowed(expr, patterns.iter().any(|pattern| any_pattern(pattern, &is_ref_mut))),
        };
        let Some(notes) = self.notes.as_mut().filter(|_| can_fail) else { return subject };
        let mut arms = Vec::new();
        patterns.iter().for_each(|pattern| note_paths(pattern, &|inner| inner, notes, &mut arms));
        if arms.is_empty() {
            return subject;
        }
        let value = hidden("value");
        quote!((*match &#subject { #(#arms)* #value => #value }))
    }
}

/// Adds an arm for each path within `pattern`, which binds the part of the subject that the path
/// stands for. `around` gives the whole pattern that has another in this one's place.
fn note_paths(
    pattern: &Pat,
    around: &dyn Fn(TokenStream) -> TokenStream,
    notes: &mut Notes,
    arms: &mut Vec<TokenStream>,
) {
    let (rt, part, span) = (rt(), hidden("part"), pattern.span());
    let mut arm = |matched: TokenStream, note| {
        let whole = around(quote!((#part @ #matched)));
        arms.push(quote!(&#whole => { #note; loop {} }));
    };
    let mut witness = |maker| notes.witness(pattern, About::Pattern, maker, span);
    let braced = |witness, path: &TokenStream| {
        let test = is_variant(path);
        quote!(#rt::learn::braced(#witness, *#part.__composite(), #test))
    };
    match pattern {
        _ if is_unit(pattern) => {
            arm(quote!(#pattern { .. }), braced(witness("braced"), &quote!(#pattern)))
        }
        _ if is_value(pattern) => {
            let note = constant(&witness("constant"), pattern);
            arms.push(quote!(_ => { #note; loop {} }));
        }
        Pat::Struct(record) => {
            let path = qualified(&record.qself, &record.path);
            arm(quote!(#path { .. }), braced(witness("braced"), &path));
        }
        Pat::TupleStruct(record) => {
            let path = qualified(&record.qself, &record.path);
            let fields = Some(record.elems.len()).filter(|_| !record.elems.iter().any(is_rest));
            arm(
                quote!(#path(..)),
                tupled(&witness("tupled"), quote!(#part.__composite()), path.clone(), fields),
            );
        }
        Pat::Range(range) => {
            for end in range.start.iter().chain(&range.end).filter(|end| number(end).is_none()) {
                let note = constant(
                    &notes.witness(&**end, About::Expression, "constant", end.span()),
                    end,
                );
                arms.push(quote!(_ => { #note; loop {} }));
            }
        }
        _ => {}
    }
    let parts = subpatterns(pattern);
    for (at, inner) in parts.iter().enumerate() {
        note_paths(inner, &|found| around(only(pattern, &parts, at, found)), notes, arms);
    }
}

/// `pattern` with `found` as its part `at`, and nothing else to match or bind.
fn only(pattern: &Pat, parts: &[&Pat], at: usize, found: TokenStream) -> TokenStream {
    let each = parts.iter().enumerate().map(|(other, part)| match other == at {
        true => found.clone(),
        false if is_rest(part) => quote!(..),
        false => quote!(_),
    });
    match pattern {
        Pat::Reference(syn::PatReference { and_token, mutability, .. }) => {
            quote!(#and_token #mutability #found)
        }
        Pat::Slice(_) => quote!([#(#each),*]),
        Pat::Tuple(_) => quote!((#(#each,)*)),
        Pat::TupleStruct(record) => {
            let path = qualified(&record.qself, &record.path);
            quote!(#path(#(#each),*))
        }
        Pat::Struct(record) => {
            let (path, member) =
                (qualified(&record.qself, &record.path), &record.fields[at].member);
            quote!(#path { #member: #found, .. })
        }
        _ => found,
    }
}
