//! The two copies of each kind of expression.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Lit, ReturnType, UnOp};

use super::coercion::{beside, stand_in};
use super::{About, Notes, Writer};
use crate::check::{Meaning, address};
use crate::parse::hints::is_unit_variant;
use crate::parse::syntax::{
    CHECKS_OVERFLOW, bare, cast_literal, is_indexed, last, number, operator,
};
use crate::tokens::{hidden, rt, runtime};

/// A closure that tells whether a value is the struct or the variant `path`.
pub(super) fn is_variant(path: &dyn ToTokens) -> TokenStream {
    let value = hidden("value");
    quote!(|#value| match #value { #path { .. } => true, _ => false })
}

/// The call that notes a constant.
pub(super) fn constant(witness: &Ident, value: &dyn ToTokens) -> TokenStream {
    let (span, sight) = (value.span(), hidden("sight"));
    let rt = runtime(span);
    quote_spanned!(span=> #rt::learn::constant(#witness, |#sight| #sight.of(&#value)))
}

/// A path as it is written in a struct literal or a pattern.
pub(super) fn qualified(qself: &Option<syn::QSelf>, path: &syn::Path) -> TokenStream {
    syn::ExprPath { attrs: Vec::new(), qself: qself.clone(), path: path.clone() }
        .into_token_stream()
}

impl Writer<'_> {
    pub(super) fn values<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Vec<TokenStream> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    /// The copy of `expr`, which needs no parentheses. Without an index, a place stays one.
    pub(super) fn value(&mut self, expr: &Expr) -> TokenStream {
        let (expr, span) = (bare(expr), expr.span());
        if let Some(Meaning::Captured(at)) = self.body.names.meanings.get(&address(expr)) {
            let local = &self.body.names.uses[*at].name;
            return quote_spanned!(span=> (*#local));
        }
        if number(expr).is_some() {
            return self.typed(expr, "shape", quote_spanned!(span=> (#expr)));
        }
        let inner = match expr {
            Expr::Path(_)
                if let Some(&Meaning::Local(at)) = self.body.names.meanings.get(&address(expr)) =>
            {
                return self.variable(expr, at);
            }
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(_), .. }) => return quote!(#expr),
            Expr::Path(path) if is_unit_variant(&path.path) => {
                return self.braced(expr, path, quote!(#path));
            }
            Expr::Path(_) | Expr::Lit(_) | Expr::Verbatim(_) => {
                match self.witness(expr, "constant", span) {
                    Some(witness) => {
                        let constant = constant(&witness, expr);
                        quote!(*#constant)
                    }
                    None => quote!(#expr),
                }
            }
            Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                return self.using(expr, false, |_, place| place);
            }
            Expr::Reference(borrow) => {
                let syn::ExprReference { and_token, mutability, expr: place, .. } = borrow;
                let written = |_: &mut Self, place| quote!((#and_token #mutability #place));
                return self.using(place, mutability.is_some(), written);
            }
            Expr::Unary(unary) => {
                let name = if matches!(unary.op, UnOp::Neg(_)) { "Neg" } else { "Not" };
                let operand = self.value(&unary.expr);
                return self.operate(expr, (name, false), unary.op.span(), quote!(#operand, ()));
            }
            Expr::Binary(binary) => return self.binary(expr, binary),
            Expr::Assign(assign) => return self.assign(&assign.left, &assign.right),
            Expr::Cast(cast) => return self.cast(expr, cast),
            Expr::Tuple(tuple) => {
                return self.made_of(&tuple.elems, |parts| quote_spanned!(span=> (#(#parts,)*)));
            }
            Expr::Array(array) => {
                let (witness, items) = (self.coercion(&array.elems), self.values(&array.elems));
                let real = quote_spanned!(span=> [#(#items),*]);
                let Some(witness) = witness else { return real };
                let others = items.iter().map(|_| stand_in(Some(&witness)));
                return beside(real, quote!([#(#others),*]));
            }
            Expr::Repeat(syn::ExprRepeat { expr: item, len, .. }) => {
                let write = |item: Vec<_>| quote_spanned!(span=> [#(#item)*; #len]);
                let array = self.made_of([&**item], write);
                return self.typed(expr, "length", array);
            }
            Expr::Range(syn::ExprRange { start, limits, end, .. }) => {
                return self.made_of(start.iter().chain(end).map(|end| &**end), |ends| {
                    let (start, end) = ends.split_at(start.iter().len());
                    quote_spanned!(span=> (#(#start)* #limits #(#end)*))
                });
            }
            Expr::Struct(record) => return self.record(expr, record),
            Expr::Call(call) => return self.call(expr, call),
            Expr::MethodCall(call) => return self.method(expr, call),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Macro(call) if call.mac.path.is_ident(CHECKS_OVERFLOW) => self.overflow(),
            Expr::Macro(fault) => self.fault(expr, &fault.mac),
            _ => self.control(expr),
        };
        quote_spanned!(span=> (#inner))
    }

    fn record(&mut self, expr: &Expr, record: &syn::ExprStruct) -> TokenStream {
        let (span, dots) = (expr.span(), record.dot2_token);
        let path = qualified(&record.qself, &record.path);
        // The base is a place.
        self.no_coercion(record.rest.as_deref().as_slice());
        let parts = record.fields.iter().map(|field| &field.expr).chain(record.rest.as_deref());
        let value = self.made_of(parts, |values| {
            let (values, base) = values.split_at(record.fields.len());
            let members = record.fields.iter().map(|field| &field.member);
            quote_spanned!(span=> (#path { #(#members: #values,)* #dots #(#base)* }))
        });
        self.braced(expr, &path, value)
    }

    /// The use `at` of a variable. The typed copy notes its type, if the twin needs that and may lack it.
    fn variable(&mut self, expr: &Expr, at: usize) -> TokenStream {
        let (names, span) = (&self.body.names, expr.span());
        let candidates = |at: usize| names.uses[at].candidates.iter().map(|it| it.1);
        let is_needed = self.body.is_verified && candidates(at).any(|it| names.typed.contains(&it));
        let is_known = |notes: &Notes| {
            candidates(at).len() == 1
                && notes.typed.iter().any(|it| candidates(it.0).eq(candidates(at)))
        };
        let Some(notes) = self.notes.as_mut().filter(|notes| is_needed && !is_known(notes)) else {
            return quote!(#expr);
        };
        notes.typed.push((at, notes.makers.len()));
        let (rt, witness) =
            (runtime(span), notes.witness(expr, About::Expression, "indirection", span));
        quote_spanned!(span=> (*#rt::learn::target(#witness, &#expr)))
    }

    /// `value`, whose type the typed copy notes.
    fn typed(&mut self, expr: &Expr, maker: &str, value: TokenStream) -> TokenStream {
        let (span, rt) = (expr.span(), runtime(expr.span()));
        match self.witness(expr, maker, span) {
            Some(witness) => quote_spanned!(span=> #rt::learn::typed(#witness, #value)),
            None => value,
        }
    }

    /// `value`, whose variant `path` the typed copy notes.
    fn braced(&mut self, expr: &Expr, path: &dyn ToTokens, value: TokenStream) -> TokenStream {
        let (span, rt, test) = (path.span(), runtime(path.span()), is_variant(path));
        match self.witness(expr, "new braced", span) {
            Some(witness) => quote_spanned!(span=> #rt::learn::braced(#witness, #value, #test)),
            None => value,
        }
    }

    fn cast(&mut self, expr: &Expr, cast: &syn::ExprCast) -> TokenStream {
        let syn::ExprCast { expr: operand, as_token, ty, .. } = cast;
        // A literal takes its type from the cast only if nothing stands between them.
        let is_literal = cast_literal(cast).is_some();
        let operand = if is_literal { quote!((#operand)) } else { self.value(operand) };
        if !self.body.checks.runs {
            let (rt, witness) = (rt(), self.witness(expr, "cast", ty.span()));
            return quote!(#rt::learn::cast::<#ty>(#witness, #operand));
        }
        self.typed(expr, "cast", quote_spanned!(expr.span()=> (#operand #as_token #ty)))
    }

    /// A call of an operator, whose operands are written already.
    pub(super) fn operate(
        &mut self,
        expr: &Expr,
        op: (&str, bool),
        span: Span,
        operands: TokenStream,
    ) -> TokenStream {
        let (rt, name, assigns) = (runtime(span), Ident::new(op.0, span), op.1);
        let (witness, overflow) = (self.witness(expr, "call", span), self.overflow());
        let call = quote_spanned!(span=>
            <_ as #rt::Operator<#rt::op::#name, #assigns, _, _>>::operate(#operands, #overflow));
        self.attempt(call, witness.as_ref())
    }

    fn binary(&mut self, expr: &Expr, binary: &syn::ExprBinary) -> TokenStream {
        let syn::ExprBinary { left, op, right, .. } = binary;
        match operator(op) {
            Some((name, true)) => self.update(expr, binary, name),
            Some(operator) => {
                let operands = self.values([&**left, right]);
                self.operate(expr, operator, op.span(), quote!(#(#operands),*))
            }
            None if matches!(op, BinOp::And(_) | BinOp::Or(_)) => {
                let (left, right) = (self.value(left), self.value(right));
                quote_spanned!(expr.span()=> (#left #op #right))
            }
            None => self.compare(binary),
        }
    }

    fn compare(&mut self, binary: &syn::ExprBinary) -> TokenStream {
        let (op, span, rt) = (binary.op, binary.op.span(), runtime(binary.op.span()));
        let [left, right] = [&binary.left, &binary.right].map(|side| match bare(side) {
            Expr::Index(index) if matches!(bare(&index.index), Expr::Range(_)) => {
                self.borrowed(side, false)
            }
            _ => self.value(side),
        });
        if !(self.is_typed() && self.body.is_verified) {
            return quote_spanned!(span=> (#left #op #right));
        }
        let [a, b, result] = ["left", "right", "result"].map(hidden);
        let has_literal = [&binary.left, &binary.right].iter().any(|side| number(side).is_some());
        let check = match op {
            BinOp::Eq(_) | BinOp::Ne(_) if has_literal => {
                quote_spanned!(span=> #rt::learn::equated(#a, #b);)
            }
            BinOp::Eq(_) | BinOp::Ne(_) => quote_spanned!(span=>
                if let <_ as #rt::Specimen>::VALUE = #rt::learn::equated(#a, #b) {}),
            _ => quote_spanned!(span=> #rt::learn::ordered(#a, #b);),
        };
        quote_spanned!(span=> ({
            let (#a, #b) = (#rt::Unknown, #rt::Unknown);
            let #result = (*#rt::learn::target(#a, &#left)) #op (*#rt::learn::target(#b, &#right));
            #check
            #result
        }))
    }

    fn assign(&mut self, target: &Expr, value: &Expr) -> TokenStream {
        let (span, witness, value) = (target.span(), self.coercion([value]), self.value(value));
        if let Some(witness) = witness {
            let (rt, target) = (runtime(span), self.value(target));
            return quote_spanned!(span=> ((*#rt::learn::target(#witness, &#target)) = #value));
        }
        if self.is_typed() || !is_indexed(target) {
            let leases = self.body.leases.ended.get(&address(target)).filter(|_| !self.is_typed());
            let target = self.value(target);
            return match leases {
                Some(leases) => {
                    quote_spanned!(span=> ({ #target = #value; #(let _ = &mut #leases;)* }))
                }
                None => quote_spanned!(span=> (#target = #value)),
            };
        }
        let name = self.fresh(value.span());
        let assignment = self.using(target, true, |_, place| quote_spanned!(span=> #place = #name));
        quote_spanned!(span=> ({ let #name = #value; #assignment }))
    }

    fn closure(&mut self, closure: &syn::ExprClosure) -> TokenStream {
        let syn::ExprClosure { capture, or1_token, inputs, or2_token, output, .. } = closure;
        let returns_slice = std::mem::replace(&mut self.returns_slice, false);
        let is_in_closure = std::mem::replace(&mut self.is_in_closure, true);
        let (rt, anchor, result) = (rt(), hidden("anchor"), self.function(&closure.body));
        (self.returns_slice, self.is_in_closure) = (returns_slice, is_in_closure);
        let output = match output {
            ReturnType::Type(_, ty) => quote!(#ty),
            ReturnType::Default => quote!(_),
        };
        // A closure that captures cannot become a function pointer, which would hide which it is.
        let start = match self.body.leases.borrowed.get(&address(closure)) {
            _ if self.is_typed() => quote!(loop {} let _ = &#anchor;),
            Some(lease) => quote_spanned!(lease.span()=> let _ = &#lease;),
            None => quote!(),
        };
        let leases = self.leases(&*closure.body);
        quote!(#capture #or1_token #inputs #or2_token -> ::core::result::Result<#output, #rt::Raised> {
            #start #leases #result
        })
    }

    fn fault(&mut self, expr: &Expr, fault: &syn::Macro) -> TokenStream {
        let (span, cause) = (last(&fault.path).span(), &fault.tokens);
        let rt = runtime(span);
        let Some(notes) = &mut self.notes else {
            return quote_spanned!(span=> return ::core::result::Result::Err(#rt::Raised::here(#cause)));
        };
        notes.add(expr, About::Expression, quote_spanned!(span=> #rt::note::fault(#cause)));
        quote!(loop {})
    }
}
