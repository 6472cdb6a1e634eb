//! The native copy: the user's code, with faults as early returns of `Err`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Type, UnOp};

use super::Checks;
use super::syntax::{bare, fault_cause, iterator_method, mapping, parent_place, zero_cause};
use crate::names::{self, Callee, Side, hidden, runtime};
use crate::types::is_shared_slice;

pub(super) fn body(expr: Expr, output: Option<&Type>, checks: &Checks) -> TokenStream {
    let returns_slice = output.is_some_and(is_shared_slice);
    let mut native = Native { checks, returns_slice, temporaries: 0 };
    native.result(Some(&expr))
}

struct Native<'a> {
    checks: &'a Checks,
    returns_slice: bool,
    temporaries: usize,
}

/// `call?`, spelled out, which is less work for the compiler.
fn attempt(call: TokenStream) -> TokenStream {
    let (value, result) = (hidden("value"), quote!(::core::result::Result));
    quote!((match #call {
        #result::Ok(#value) => #value,
        #result::Err(#value) => return #result::Err(#value),
    }))
}

fn as_slice(expr: TokenStream) -> TokenStream {
    let rt = runtime(expr.span());
    quote!(#rt::items(#expr))
}

impl Native<'_> {
    fn value(&mut self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        self.visit_expr_mut(&mut expr);
        expr.into_token_stream()
    }

    fn result(&mut self, expr: Option<&Expr>) -> TokenStream {
        let value = expr.map_or(quote!(()), |expr| self.value(expr));
        let value = if self.returns_slice { as_slice(value) } else { value };
        quote!(::core::result::Result::Ok(#value))
    }

    fn temporary(&mut self, value: TokenStream, setup: &mut TokenStream) -> TokenStream {
        self.temporaries += 1;
        let mut name = hidden(self.temporaries);
        name.set_span(name.span().located_at(value.span()));
        setup.extend(quote!(let #name = #value;));
        name.into_token_stream()
    }

    /// A place that is free of effects and cannot panic. Its indices are evaluated and checked,
    /// in Rust's order, by the statements added to `setup`.
    fn place(&mut self, expr: &Expr, setup: &mut TokenStream) -> TokenStream {
        match bare(expr) {
            Expr::Field(field) => {
                let (base, member) = (self.place(&field.base, setup), &field.member);
                quote!(#base.#member)
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let (star, base) = (&unary.op, self.place(&unary.expr, setup));
                quote_spanned!(star.span()=> (#star #base))
            }
            Expr::Index(index) => {
                let span = index.bracket_token.span.join();
                let (rt, base) = (runtime(span), self.place(&index.expr, setup));
                let at = self.value(&index.index);
                let at = self.temporary(at, setup);
                let checked = match self.checks.bounds {
                    true => attempt(quote_spanned!(span=> #rt::checked_index(&#base, #at))),
                    false => quote_spanned!(span=> #rt::trusted_index(&#base, #at)),
                };
                let at = self.temporary(checked, setup);
                quote_spanned!(span=> #base[::core::clone::Clone::clone(&#at)])
            }
            Expr::Path(_) | Expr::Verbatim(_) => expr.to_token_stream(),
            other => {
                let value = self.value(other);
                self.temporary(value, setup)
            }
        }
    }

    /// `consume` of `expr`, which stays a place if it is one.
    fn using(
        &mut self,
        expr: &Expr,
        consume: impl FnOnce(&mut Self, TokenStream) -> TokenStream,
    ) -> TokenStream {
        if !is_indexed(expr) {
            let value = self.value(expr);
            return consume(self, value);
        }
        let mut setup = TokenStream::new();
        let place = self.place(expr, &mut setup);
        let consumed = consume(self, place);
        quote!(({ #setup #consumed }))
    }

    fn operate(&self, op: (&str, bool), span: Span, operands: TokenStream) -> TokenStream {
        let overflow = &self.checks.overflow;
        attempt(names::operate(Side::Native, op, span, quote!(#operands, #overflow)))
    }

    /// `target = combine(target, value)`, with `value` evaluated first.
    fn assign(
        &mut self,
        target: &Expr,
        value: &Expr,
        combine: impl FnOnce(&Self, &TokenStream, TokenStream) -> TokenStream,
    ) -> TokenStream {
        let (mut setup, value) = (TokenStream::new(), self.value(value));
        let value = self.temporary(value, &mut setup);
        let place = self.place(target, &mut setup);
        let value = combine(self, &place, value);
        quote_spanned!(target.span()=> ({ #setup #place = #value; }))
    }

    fn iterator(&mut self, expr: &Expr) -> TokenStream {
        let rt = runtime(expr.span());
        match bare(expr) {
            Expr::MethodCall(call) if iterator_method(&call.method).is_some() => {
                let (name, span) = (&call.method, call.method.span());
                if name == "into_iter" {
                    return self.iterator(&call.receiver);
                } else if name == "iter" {
                    return self.using(&call.receiver, |_, base| quote!(#rt::iterate(&#base)));
                } else if name == "iter_mut" {
                    return self.using(&call.receiver, |_, base| quote!(#base.#name()));
                }
                let rt = runtime(span);
                let base = match iterator_method(name) {
                    Some(true) => self.using(&call.receiver, |_, base| quote!(#rt::items(&#base))),
                    _ => self.iterator(&call.receiver),
                };
                let args = call.args.iter().map(|arg| {
                    if name == "zip" {
                        return self.iterator(arg);
                    }
                    let arg = self.value(arg);
                    zero_cause(name).map_or(arg.clone(), |cause| {
                        attempt(quote_spanned!(span=> #rt::nonzero(#arg, #rt::Cause::#cause)))
                    })
                });
                quote!(#base.#name(#(#args),*))
            }
            range @ Expr::Range(_) => {
                let range = self.value(range);
                quote!((#range))
            }
            other => {
                let value = self.value(other);
                quote!(#rt::iterate(#value))
            }
        }
    }

    /// The replacement for `expr`, if it is more than its parts replaced.
    fn rewrite(&mut self, expr: &Expr) -> Option<TokenStream> {
        Some(match expr {
            Expr::Binary(binary) => {
                let (op, span) = (names::operator(&binary.op)?, binary.op.span());
                if op.1 {
                    return Some(self.assign(&binary.left, &binary.right, |this, old, value| {
                        this.operate(op, span, quote!(#old, #value))
                    }));
                }
                let (left, right) = (self.value(&binary.left), self.value(&binary.right));
                self.operate(op, span, quote!(#left, #right))
            }
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
                let name = if matches!(unary.op, UnOp::Neg(_)) { "Neg" } else { "Not" };
                if let Expr::Lit(_) = bare(&unary.expr) {
                    return None;
                }
                let operand = self.value(&unary.expr);
                self.operate((name, false), unary.op.span(), quote!(#operand, ()))
            }
            Expr::Assign(assign) if is_indexed(&assign.left) => {
                self.assign(&assign.left, &assign.right, |_, _, value| value)
            }
            Expr::Reference(syn::ExprReference { and_token, mutability, expr, .. }) => {
                self.using(expr, |_, place| quote!(#and_token #mutability #place))
            }
            Expr::MethodCall(call) if let Some(closure) = mapping(call) => {
                let (rt, params) = (runtime(call.method.span()), &closure.inputs);
                let (subject, body) = (self.value(&call.receiver), self.value(&closure.body));
                let body = quote!(::core::result::Result::Ok(#body));
                attempt(
                    quote_spanned!(call.method.span()=> #rt::try_map(#subject, |#params| #body)),
                )
            }
            Expr::MethodCall(call) => attempt(self.using(&call.receiver, |this, receiver| {
                let (name, turbofish) = (Side::Native.name(&call.method), &call.turbofish);
                let args: Vec<_> = call.args.iter().map(|arg| this.value(arg)).collect();
                let overflow = &this.checks.overflow;
                quote_spanned!(name.span()=> #receiver.#name #turbofish(#(#args,)* #overflow))
            })),
            Expr::Call(call) => {
                let Expr::Path(function) = bare(&call.func) else { return None };
                if !matches!(Callee::of(function), Callee::Associated | Callee::Free) {
                    return None;
                }
                let args: Vec<_> = call.args.iter().map(|arg| self.value(arg)).collect();
                attempt(names::call(Side::Native, function, &args, &self.checks.overflow))
            }
            Expr::Return(exit) => {
                let (word, result) = (exit.return_token, self.result(exit.expr.as_deref()));
                quote!(#word #result)
            }
            Expr::Macro(fault) => {
                let (cause, span) = fault_cause(fault);
                let rt = runtime(span);
                quote_spanned!(span=> return ::core::result::Result::Err(#rt::Fault::here(#cause)))
            }
            _ if is_indexed(expr) => self.using(expr, |_, place| place),
            _ => return None,
        })
    }
}

/// Whether `expr` is a place with an index in it.
fn is_indexed(expr: &Expr) -> bool {
    std::iter::successors(Some(expr), |place| parent_place(place))
        .any(|place| matches!(bare(place), Expr::Index(_)))
}

impl VisitMut for Native<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(tokens) = self.rewrite(expr) {
            *expr = Expr::Verbatim(tokens);
        } else {
            visit_mut::visit_expr_mut(self, expr);
        }
        // It may end up first in a `match`.
        if let Expr::Struct(record) = expr {
            *expr = Expr::Verbatim(quote_spanned!(record.span()=> (#record)));
        }
    }

    fn visit_expr_for_loop_mut(&mut self, repeat: &mut syn::ExprForLoop) {
        *repeat.expr = Expr::Verbatim(self.iterator(&repeat.expr));
        self.visit_block_mut(&mut repeat.body);
    }

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let Some(init) = &mut local.init else { return };
        let is_slice = matches!(&local.pat, Pat::Type(typed) if is_shared_slice(&typed.ty));
        // A borrowed temporary lives on only if no call is around it.
        let is_temporary = matches!(bare(&init.expr), Expr::Reference(borrow)
            if matches!(bare(&borrow.expr), Expr::Array(_) | Expr::Repeat(_)));
        self.visit_local_init_mut(init);
        if is_slice && !is_temporary {
            *init.expr = Expr::Verbatim(as_slice(init.expr.to_token_stream()));
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_type_mut(&mut self, _: &mut Type) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}
