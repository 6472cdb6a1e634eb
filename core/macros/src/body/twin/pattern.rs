//! Patterns in the twin: a test without effects, and a projection for each binding.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, Pat};

use super::{Twin, local};
use crate::body::syntax::{bare, is_constant, is_rest};
use crate::names::{is_variant, last, member_key, runtime};
use crate::types::{expr_of, slice_reference};

struct Binding {
    name: Ident,
    mutable: bool,
    value: TokenStream,
}

#[derive(Default)]
struct Parts {
    tests: Vec<TokenStream>,
    bindings: Vec<Binding>,
}

impl Twin<'_> {
    /// Statements that bind a pattern that always matches.
    pub(super) fn bind(&mut self, pattern: &Pat, value: TokenStream) -> TokenStream {
        let (subject, _, bindings) = self.destructure(pattern, value);
        quote!(#subject #bindings)
    }

    /// Statements that declare variables to be assigned later.
    pub(super) fn declare_unset(&mut self, pattern: &Pat) -> TokenStream {
        let rt = runtime(Span::call_site());
        let (subject, statement) = self.subject(pattern, quote!(#rt::never()), false);
        let mut parts = Parts::of(pattern, subject);
        parts.bindings.iter_mut().for_each(|binding| binding.mutable = true);
        let bindings = parts.finish().1;
        quote!(#statement #bindings)
    }

    /// A statement that evaluates `value`, the test, and statements that bind.
    pub(super) fn destructure(
        &mut self,
        pattern: &Pat,
        value: TokenStream,
    ) -> (TokenStream, TokenStream, TokenStream) {
        let (subject, statement) = self.subject(pattern, value, true);
        let (test, bindings) = self.matches(pattern, subject);
        (statement, test, bindings)
    }

    /// The test of `pattern` against the local `subject`, and statements that bind.
    pub(super) fn matches(
        &self,
        pattern: &Pat,
        subject: TokenStream,
    ) -> (TokenStream, TokenStream) {
        Parts::of(pattern, subject).finish()
    }

    fn subject(
        &mut self,
        pattern: &Pat,
        value: TokenStream,
        coerce: bool,
    ) -> (TokenStream, TokenStream) {
        let (rt, name) = (runtime(Span::call_site()), self.fresh());
        let Pat::Type(typed) = pattern else { return (quote!(#name), quote!(let #name = #value;)) };
        let to_slice = coerce && slice_reference(&typed.ty).is_some();
        let (value, ty) =
            (if to_slice { quote!(#rt::as_slice(#value)) } else { value }, expr_of(&typed.ty));
        (quote!(#name), quote!(let #name: #ty = #value;))
    }
}

impl Parts {
    fn of(pattern: &Pat, subject: TokenStream) -> Parts {
        let mut parts = Parts::default();
        parts.add(pattern, subject);
        parts
    }

    fn test(&self) -> TokenStream {
        let (rt, tests) = (runtime(Span::call_site()), &self.tests);
        quote!(#rt::all(&[#(#tests),*]))
    }

    fn finish(self) -> (TokenStream, TokenStream) {
        let rt = runtime(Span::call_site());
        let bindings = self.bindings.iter().map(|Binding { name, mutable, value }| match mutable {
            true => quote!(let #name = #rt::variable(#value);),
            false => quote!(let #name = #rt::binding(#value);),
        });
        (self.test(), bindings.collect())
    }

    fn compare(&mut self, relation: &str, subject: &TokenStream, constant: &dyn ToTokens) {
        let span = constant.span();
        let (rt, relation) = (runtime(span), Ident::new(relation, span));
        let is_number = |expr: &Expr| match bare(expr) {
            Expr::Lit(literal) => !matches!(literal.lit, syn::Lit::ByteStr(_)),
            other => matches!(other, Expr::Unary(_)),
        };
        let value = match syn::parse2(constant.to_token_stream()).is_ok_and(|e| is_number(&e)) {
            true => quote_spanned!(span=> #rt::literal(#constant)),
            false => quote_spanned!(span=> #rt::constant(&#constant)),
        };
        self.tests
            .push(quote_spanned!(span=> #rt::relate(#rt::Relation::#relation, #subject, #value)));
    }

    fn fields<'p>(&mut self, fields: impl Iterator<Item = (u64, &'p Pat)>, subject: &TokenStream) {
        for (key, pattern) in fields.filter(|(_, pattern)| !is_rest(pattern)) {
            let (span, rt) = (pattern.span(), runtime(pattern.span()));
            self.add(pattern, quote_spanned!(span=> #rt::field::<#key, _, _>(#subject)));
        }
    }

    fn add(&mut self, pattern: &Pat, subject: TokenStream) {
        let (span, rt) = (pattern.span(), runtime(pattern.span()));
        let is_none = quote_spanned!(span=> #rt::not(#rt::is_some(#subject)));
        match pattern {
            Pat::Ident(name) if name.ident == "None" => self.tests.push(is_none),
            Pat::Path(path) if last(&path.path) == "None" => self.tests.push(is_none),
            Pat::Ident(name) if is_constant(name) => self.compare("Eq", &subject, name),
            Pat::Path(_) | Pat::Lit(_) => self.compare("Eq", &subject, pattern),
            Pat::Ident(name) => {
                name.subpat.iter().for_each(|(_, inner)| self.add(inner, subject.clone()));
                let borrows = name.by_ref.is_some() && name.mutability.is_some();
                let value = if borrows { quote!(#rt::borrow_mut(#subject)) } else { subject };
                let mutable = name.mutability.is_some();
                self.bindings.push(Binding { name: local(&name.ident), mutable, value });
            }
            Pat::Range(range) => {
                let closed = matches!(range.limits, syn::RangeLimits::Closed(_));
                range.start.iter().for_each(|start| self.compare("Ge", &subject, start));
                let relation = if closed { "Le" } else { "Lt" };
                range.end.iter().for_each(|end| self.compare(relation, &subject, end));
            }
            Pat::Paren(inner) => self.add(&inner.pat, subject),
            Pat::Type(typed) => self.add(&typed.pat, subject),
            Pat::Reference(inner) => self.add(&inner.pat, quote!(#rt::deref(#subject))),
            Pat::TupleStruct(variant) if is_variant(&variant.path) => {
                let (test, payload) = match last(&variant.path).to_string().as_str() {
                    "Some" => ("is_some", "payload"),
                    "Ok" => ("is_ok", "ok_payload"),
                    _ => ("is_err", "err_payload"),
                };
                let [test, payload] = [test, payload].map(|name| Ident::new(name, span));
                self.tests.push(quote_spanned!(span=> #rt::#test(#subject)));
                for inner in &variant.elems {
                    self.add(inner, quote_spanned!(span=> #rt::#payload(#subject)));
                }
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                self.fields((0..).zip(elems), &subject);
            }
            Pat::Struct(record) => {
                self.fields(
                    record.fields.iter().map(|f| (member_key(&f.member), &*f.pat)),
                    &subject,
                );
            }
            Pat::Slice(items) => self.items(items, &subject),
            Pat::Or(cases) => {
                self.either(cases.cases.iter().map(|c| Parts::of(c, subject.clone())))
            }
            _ => {}
        }
    }

    fn items(&mut self, items: &syn::PatSlice, subject: &TokenStream) {
        let (span, rt, count) = (items.span(), runtime(items.span()), items.elems.len());
        let rest = items.elems.iter().position(|item| match item {
            Pat::Ident(name) => name.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
            other => is_rest(other),
        });
        let (least, exact) = (count - rest.iter().len(), rest.is_none());
        self.tests.push(quote_spanned!(span=> #rt::has_items(#subject, #least, #exact)));
        for (at, inner) in items.elems.iter().enumerate() {
            let after = count - 1 - at;
            let part = match rest {
                Some(rest) if at == rest => quote!(#rt::rest_items(#subject, #at, #after)),
                Some(rest) if at > rest => quote!(#rt::item_from_end(#subject, #after)),
                _ => quote!(#rt::item_from_start(#subject, #at)),
            };
            self.add(inner, part);
        }
    }

    /// Each binding comes from the first case that matches.
    fn either(&mut self, cases: impl DoubleEndedIterator<Item = Parts>) {
        let rt = runtime(Span::call_site());
        let (mut tests, mut bindings) = (Vec::new(), Vec::<Binding>::new());
        for case in cases.rev() {
            let test = case.test();
            for binding in case.bindings {
                match bindings.iter_mut().find(|later| later.name == binding.name) {
                    Some(Binding { value: later, .. }) => {
                        let value = binding.value;
                        *later = quote!(#rt::select(#test, #value, #later));
                    }
                    None => bindings.push(binding),
                }
            }
            tests.push(test);
        }
        self.tests.push(quote!(#rt::any(&[#(#tests),*])));
        self.bindings.extend(bindings);
    }
}
