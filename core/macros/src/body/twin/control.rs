//! Blocks, branches and loops in the twin.
//!
//! They are recorded by calls that open and close a construct, not by closures, so that an exit
//! can name any construct around it. A construct's value passes through a `Slot`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Ident, Lifetime, Stmt};

use super::Twin;
use crate::body::syntax::{bare, block_diverges, conjuncts, contains, diverges, iterator_method};
use crate::names::{hidden, runtime};

/// Where `break` and `continue` can go.
pub(super) struct Target {
    label: Option<Lifetime>,
    /// The exit that ends the construct.
    end: Ident,
    /// The exit that ends this round, if it is a loop.
    round: Option<Ident>,
}

fn rt() -> TokenStream {
    runtime(Span::call_site())
}

/// A statement that evaluates `value`, which has the type `()` or any type.
fn unit_statement(value: TokenStream) -> TokenStream {
    let rt = rt();
    quote!(let _: #rt::Expr<()> = #value;)
}

impl Twin<'_> {
    /// A function's body, with a way out for `return` if it needs one.
    pub(super) fn function(&mut self, body: &Expr) -> TokenStream {
        let (rt, exit, value) = (rt(), hidden("return"), self.returned(Some(body)));
        match contains(body, |expr| matches!(expr, Expr::Return(_))) {
            true => quote!(let #exit = #rt::Exit::open_scope(); #exit.close(#value)),
            false => quote!(#rt::read(#value)),
        }
    }

    fn returned(&mut self, expr: Option<&Expr>) -> TokenStream {
        let rt = rt();
        let value = expr.map_or(quote!(#rt::unit()), |expr| self.value(expr));
        let is_value = expr.is_some_and(|expr| !diverges(expr));
        if self.returns_slice && is_value { quote!(#rt::as_slice(#value)) } else { value }
    }

    pub(super) fn control(&mut self, expr: &Expr) -> TokenStream {
        let rt = rt();
        match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => self.block(block),
            Expr::Block(syn::ExprBlock { label: Some(label), block, .. }) => {
                let end = self.fresh();
                self.targets.push(Target {
                    label: Some(label.name.clone()),
                    end: end.clone(),
                    round: None,
                });
                let value = self.block(block);
                self.targets.pop();
                quote!({ let #end = #rt::Exit::open_scope(); #end.close(#value) })
            }
            Expr::If(branch) => {
                let then = self.block(&branch.then_branch);
                let otherwise = branch.else_branch.as_ref().map(|(_, other)| self.value(other));
                self.branch(&branch.cond, then, otherwise.unwrap_or(quote!(#rt::unit())))
            }
            Expr::Match(choice) => self.choose(choice),
            Expr::Loop(repeat) => self.repeat(&repeat.label, |this, _| this.block(&repeat.body)),
            Expr::While(repeat) => self.repeat(&repeat.label, |this, end| {
                let body = this.block(&repeat.body);
                this.branch(&repeat.cond, body, quote!(#end.leave(#rt::unit())))
            }),
            Expr::ForLoop(repeat) => {
                let (items, counter) = (self.iterator(&repeat.expr), self.fresh());
                let (end, round) = self.round(&repeat.label, |this, _| {
                    let item = this.bind(&repeat.pat, quote!(#counter.item()));
                    let body = this.block(&repeat.body);
                    quote!({ #item #body })
                });
                quote!({ let (#counter, #end) = #items.open(); #round #counter.close(#end) })
            }
            Expr::Break(exit) => {
                let value = exit.expr.as_ref().map_or(quote!(#rt::unit()), |e| self.value(e));
                let end = self.target(&exit.label).map(|target| &target.end);
                // Without a target, the native copy reports the error.
                end.map_or(quote!(#rt::never()), |end| quote!(#end.leave(#value)))
            }
            Expr::Continue(exit) => {
                let round = self.target(&exit.label).and_then(|target| target.round.as_ref());
                round.map_or(quote!(#rt::never()), |round| quote!(#round.leave(#rt::unit())))
            }
            Expr::Return(exit) => {
                let (end, value) = (hidden("return"), self.returned(exit.expr.as_deref()));
                quote!(#end.leave(#value))
            }
            other => syn::Error::new_spanned(other, "this is not part of the kernel language")
                .into_compile_error(),
        }
    }

    fn target(&self, label: &Option<Lifetime>) -> Option<&Target> {
        self.targets.iter().rev().find(|target| match label {
            Some(_) => target.label == *label,
            None => target.round.is_some(),
        })
    }

    fn block(&mut self, block: &Block) -> TokenStream {
        let rt = rt();
        let mut tail =
            if block_diverges(block) { quote!(#rt::never()) } else { quote!(#rt::unit()) };
        let mut statements = TokenStream::new();
        for (at, stmt) in block.stmts.iter().enumerate() {
            match stmt {
                Stmt::Local(local) => statements.extend(self.declare(local)),
                Stmt::Expr(expr, None) if at + 1 == block.stmts.len() => tail = self.value(expr),
                Stmt::Expr(expr, _) => {
                    let value = self.value(expr);
                    statements.extend(match diverges(expr) {
                        true => unit_statement(value),
                        false => quote!(let _ = #value;),
                    });
                }
                item => statements.extend(quote!(#item)),
            }
        }
        quote!({ #statements #tail })
    }

    fn declare(&mut self, local: &syn::Local) -> TokenStream {
        let rt = rt();
        let Some(init) = &local.init else { return self.declare_unset(&local.pat) };
        let value = self.place(&init.expr);
        let Some((_, otherwise)) = &init.diverge else { return self.bind(&local.pat, value) };
        let otherwise = unit_statement(self.value(otherwise));
        let (subject, test, bindings) = self.destructure(&local.pat, value);
        quote!(#subject #rt::open_if(#rt::not(#test)); #otherwise #rt::close(); #bindings)
    }

    /// Runs `inner` if each of `conditions` holds. Some may be `let`s, whose bindings it sees.
    fn when(&mut self, conditions: &[&Expr], inner: TokenStream) -> TokenStream {
        let rt = rt();
        conditions.iter().rev().fold(inner, |inner, condition| {
            let (subject, test, bindings) = match condition {
                Expr::Let(test) => {
                    let value = self.place(&test.expr);
                    self.destructure(&test.pat, value)
                }
                plain => (TokenStream::new(), self.value(plain), TokenStream::new()),
            };
            quote!({ #subject #rt::open_if(#test); #bindings #inner #rt::close(); })
        })
    }

    fn branch(&mut self, cond: &Expr, then: TokenStream, otherwise: TokenStream) -> TokenStream {
        let (rt, slot, conditions) = (rt(), self.fresh(), conjuncts(cond));
        if !conditions.iter().any(|condition| matches!(condition, Expr::Let(_))) {
            let cond = self.value(cond);
            return quote!(#rt::Slot::open_if(#cond).or_else(#then).close(#otherwise));
        }
        let first = self.when(&conditions, quote!(#slot.take(#then);));
        quote!({ let #slot = #rt::Choice::new(); #first #slot.open_last(); #slot.close(#otherwise) })
    }

    /// Arms follow one another and do not nest, since drivers limit the depth.
    fn choose(&mut self, choice: &syn::ExprMatch) -> TokenStream {
        let (rt, slot, subject) = (rt(), self.fresh(), self.fresh());
        let value = self.place(&choice.expr);
        let arms = choice.arms.iter().map(|arm| {
            let (test, bindings) = self.matches(&arm.pat, quote!(#subject));
            let body = self.value(&arm.body);
            let guard = arm.guard.as_ref().map_or(Vec::new(), |(_, guard)| conjuncts(guard));
            let taken = self.when(&guard, quote!(#slot.take(#body);));
            quote!({ #slot.open_arm(#test); #bindings #taken #rt::close(); })
        });
        quote!({ let #subject = #value; let #slot = #rt::Choice::new(); #(#arms)* #slot.value() })
    }

    /// One round of a loop, and the name of the exit that the caller must declare for `break`.
    fn round(
        &mut self,
        label: &Option<syn::Label>,
        body: impl FnOnce(&mut Self, &Ident) -> TokenStream,
    ) -> (Ident, TokenStream) {
        let (rt, end, round) = (rt(), self.fresh(), self.fresh());
        let label = label.as_ref().map(|label| label.name.clone());
        self.targets.push(Target { label, end: end.clone(), round: Some(round.clone()) });
        let body = body(self, &end);
        self.targets.pop();
        (end, quote!(let #round = #rt::Exit::<()>::open_scope(); #round.close(#body);))
    }

    fn repeat(
        &mut self,
        label: &Option<syn::Label>,
        body: impl FnOnce(&mut Self, &Ident) -> TokenStream,
    ) -> TokenStream {
        let (rt, (end, round)) = (rt(), self.round(label, body));
        quote!({ let #end = #rt::Exit::open_loop(); #round #end.close_loop() })
    }

    fn iterator(&mut self, expr: &Expr) -> TokenStream {
        let (span, rt) = (expr.span(), runtime(expr.span()));
        match bare(expr) {
            Expr::Range(range) => {
                let ends = self.values(range.start.iter().chain(&range.end).map(|end| &**end));
                let closed = matches!(range.limits, syn::RangeLimits::Closed(_));
                quote_spanned!(span=> #rt::Iter::range(#(#ends,)* #closed))
            }
            Expr::MethodCall(call) if iterator_method(&call.method).is_some() => {
                let name = &call.method;
                if name == "iter" || name == "iter_mut" {
                    let (place, mutable) = (self.place(&call.receiver), name == "iter_mut");
                    return quote_spanned!(span=> #rt::Iter::borrowing(#place, #mutable));
                }
                if iterator_method(name) == Some(true) && name != "into_iter" {
                    let (place, size) = (self.place(&call.receiver), self.values(&call.args));
                    let rt = runtime(name.span());
                    return quote_spanned!(name.span()=> #rt::Iter::#name(#place, #(#size),*));
                }
                let base = self.iterator(&call.receiver);
                if name == "into_iter" || name == "copied" || name == "cloned" {
                    return base;
                }
                let args = call.args.iter().map(|arg| match name == "zip" {
                    true => self.iterator(arg),
                    false => self.value(arg),
                });
                quote_spanned!(name.span()=> #base.#name(#(#args),*))
            }
            Expr::Reference(borrow) => {
                let (place, mutable) = (self.place(&borrow.expr), borrow.mutability.is_some());
                quote_spanned!(span=> #rt::Iter::borrowing(#place, #mutable))
            }
            other => {
                let value = self.value(other);
                quote_spanned!(span=> #rt::Iter::over(#value))
            }
        }
    }
}
