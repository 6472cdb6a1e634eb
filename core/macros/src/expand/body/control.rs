//! Blocks, branches, loops and exits.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Pat, Stmt};

use super::Writer;
use super::coercion::{beside, results, stand_in};
use crate::check::address;
use crate::parse::syntax::{any_pattern, bare, conditions, has_ref, root, shared_slice};
use crate::tokens::{hidden, native_name, rt, runtime};

impl Writer<'_> {
    /// Statements that give the result of a function with this `body`.
    pub(super) fn function(&mut self, body: &Expr) -> TokenStream {
        let stand_in = self.coercion(results(body)).map(|witness| stand_in(Some(&witness)));
        let (stand_in, result) = (stand_in.iter(), self.result(Some(body)));
        quote!(#(return ::core::result::Result::Ok(#stand_in);)* #result)
    }

    /// What a function gives for `expr`.
    fn result(&mut self, expr: Option<&Expr>) -> TokenStream {
        let value = expr.map_or(quote!(()), |expr| self.coerced(expr, self.returns_slice));
        quote!(::core::result::Result::Ok(#value))
    }

    /// The statements that declare the leases of `body`, which is a loop's or a function's.
    pub(super) fn leases<T>(&self, body: &T) -> TokenStream {
        let leases = self.body.leases.declared.get(&address(body)).filter(|_| !self.is_typed());
        // rustc names a variable in its errors only if the user's code declares it.
        let declare = |name: &syn::Ident| quote_spanned!(name.span()=> #[allow(unused_mut)] let mut #name = (););
        leases.into_iter().flatten().map(declare).collect()
    }

    /// `expr`, which becomes a `&[T]` if `to_slice`. Rust would not coerce the library's arrays.
    fn coerced(&mut self, expr: &Expr, to_slice: bool) -> TokenStream {
        let (span, rt) = (expr.span(), runtime(expr.span()));
        match bare(expr) {
            _ if !to_slice => self.value(expr),
            inner @ (Expr::Block(_) | Expr::If(_) | Expr::Match(_)) => {
                let inner = self.structure(inner, true);
                quote_spanned!(span=> (#inner))
            }
            Expr::Return(_)
            | Expr::Break(_)
            | Expr::Continue(_)
            | Expr::Macro(_)
            | Expr::Loop(_) => self.value(expr),
            // A borrowed temporary lives on only if no call is around it.
            Expr::Reference(borrow) if !matches!(root(&borrow.expr), Expr::Path(_)) => {
                self.value(expr)
            }
            _ => {
                let value = self.value(expr);
                quote_spanned!(span=> #rt::items(#value))
            }
        }
    }

    pub(super) fn control(&mut self, expr: &Expr) -> TokenStream {
        // Its ways have one type, and a plain block has one way.
        let is_plain = matches!(expr, Expr::Block(block) if block.label.is_none());
        let (witness, copy) = (self.coercion((!is_plain).then_some(expr)), self.flow(expr));
        match witness {
            Some(witness) => beside(copy, stand_in(Some(&witness))),
            None => copy,
        }
    }

    fn flow(&mut self, expr: &Expr) -> TokenStream {
        match expr {
            Expr::Loop(syn::ExprLoop { label, loop_token, body, .. }) => {
                let body = self.round(body);
                quote!(#label #loop_token #body)
            }
            Expr::While(syn::ExprWhile { label, while_token, cond, body, .. }) => {
                let leases = self.leases(body);
                let (cond, body) = (self.condition(cond), self.block(body, false));
                match leases.is_empty() {
                    true => quote!(#label #while_token #cond #body),
                    false => quote!(#label loop { #leases if #cond #body else { break } }),
                }
            }
            Expr::ForLoop(repeat) => self.iterate(expr, repeat),
            Expr::Break(syn::ExprBreak { break_token, label, expr, .. }) => {
                let value = expr.as_ref().map(|value| self.value(value));
                quote!(#break_token #label #value)
            }
            Expr::Continue(_) => quote!(#expr),
            Expr::Return(syn::ExprReturn { return_token, expr, .. }) => {
                let result = self.result(expr.as_deref());
                quote!(#return_token #result)
            }
            _ => self.structure(expr, false),
        }
    }

    /// An expression whose value is that of a part.
    fn structure(&mut self, expr: &Expr, to_slice: bool) -> TokenStream {
        match expr {
            Expr::Block(syn::ExprBlock { label, block, .. }) => {
                let block = self.block(block, to_slice);
                quote!(#label #block)
            }
            Expr::If(syn::ExprIf { if_token, cond, then_branch, else_branch, .. }) => {
                let (cond, then) = (self.condition(cond), self.block(then_branch, to_slice));
                let otherwise = else_branch.as_ref().map(|(word, other)| {
                    let other = self.structure(other, to_slice);
                    quote!(#word #other)
                });
                quote!(#if_token #cond #then #otherwise)
            }
            Expr::Match(syn::ExprMatch { match_token, expr, arms, .. }) => {
                let subject =
                    self.subject(expr, &Vec::from_iter(arms.iter().map(|arm| &arm.pat)), true);
                let arms =
                    arms.iter().map(|syn::Arm { pat, guard, fat_arrow_token, body, .. }| {
                        let guard = guard.as_ref().map(|(word, guard)| {
                            let guard = self.condition(guard);
                            quote!(#word #guard)
                        });
                        let (pattern, body) = (self.refutable(pat), self.coerced(body, to_slice));
                        quote!(#pattern #guard #fat_arrow_token #body,)
                    });
                let arms = TokenStream::from_iter(arms);
                quote!(#match_token #subject { #arms })
            }
            other => syn::Error::new_spanned(other, "this is not part of the kernel language")
                .into_compile_error(),
        }
    }

    fn condition(&mut self, expr: &Expr) -> TokenStream {
        match expr {
            Expr::Let(syn::ExprLet { let_token, pat, eq_token, expr, .. }) => {
                let (pattern, subject) = (self.refutable(pat), self.subject(expr, &[pat], true));
                quote!(#let_token #pattern #eq_token #subject)
            }
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) if conditions(expr).len() > 1 => {
                let (left, right) = (self.condition(left), self.condition(right));
                quote!(#left #op #right)
            }
            _ => self.value(expr),
        }
    }

    /// The body of a loop.
    fn round(&mut self, body: &Block) -> TokenStream {
        let (leases, block) = (self.leases(body), self.block(body, false));
        if leases.is_empty() { block } else { quote!({ #leases #block }) }
    }

    fn block(&mut self, block: &Block, to_slice: bool) -> TokenStream {
        let mut statements = TokenStream::new();
        for (at, stmt) in block.stmts.iter().enumerate() {
            statements.extend(match stmt {
                Stmt::Local(local) => self.declare(local),
                Stmt::Expr(expr, None) if at + 1 == block.stmts.len() => {
                    self.coerced(expr, to_slice)
                }
                Stmt::Expr(expr, _) => {
                    let value = self.value(expr);
                    quote!(#[allow(unused_must_use)] { #value; };)
                }
                Stmt::Item(syn::Item::Use(import))
                    if self.is_typed()
                        && let Some(names) = self.body.names.globs.get(&address(import)) =>
                {
                    let unhidden = quote!(RenameTheVariableThatThisImportHides);
                    let (rt, each) = (
                        rt(),
                        names.iter().map(|name| {
                            quote!({
                                let #name = #unhidden;
                                { #import let #unhidden = #name; }
                            })
                        }),
                    );
                    quote!(#import { use #rt::#unhidden; #(#each)* })
                }
                item => quote!(#item),
            });
        }
        quote_spanned!(block.brace_token.span.join()=> { #statements })
    }

    fn declare(&mut self, local: &syn::Local) -> TokenStream {
        let syn::Local { attrs, let_token, pat, init: Some(init), .. } = local else {
            return quote!(#local);
        };
        let can_fail =
            init.diverge.is_some() || any_pattern(pat, &|part| matches!(part, Pat::Or(_)));
        let value = match pat {
            Pat::Type(typed) if shared_slice(&typed.ty).is_some() && !can_fail => {
                self.coerced(&init.expr, true)
            }
            // What a closure borrows hangs on this coercion.
            Pat::Type(_) if self.is_in_closure && !can_fail && !has_ref(pat) => {
                let (witness, value) = (self.coercion([&*init.expr]), self.value(&init.expr));
                witness.map_or(value.clone(), |witness| beside(value, stand_in(Some(&witness))))
            }
            _ => self.subject(&init.expr, &[pat], can_fail),
        };
        let pattern = if can_fail { self.refutable(pat) } else { quote!(#pat) };
        let otherwise = init.diverge.as_ref().map(|(word, other)| {
            let other = self.structure(other, false);
            quote!(#word #other)
        });
        quote!(#(#attrs)* #let_token #pattern = #value #otherwise;)
    }

    fn iterate(&mut self, expr: &Expr, repeat: &syn::ExprForLoop) -> TokenStream {
        let syn::ExprForLoop { label, pat, expr: over, body, .. } = repeat;
        let (span, overflow, [iterator, item]) =
            (over.span(), self.overflow(), ["iterator", "item"].map(hidden));
        let (library, mut over) = (runtime(span), self.value(over));
        if let Some(witness) = self.witness(expr, "iteration", span) {
            over = quote_spanned!(span=> #library::learn::typed(#witness, #over));
        }
        let [start, next] =
            ["into_iter", "next"].map(|name| native_name(&syn::Ident::new(name, span)));
        let start = quote_spanned!(span=> #library::IntoIterate::#start(#over, #overflow));
        let next = quote_spanned!(span=> #library::Iterate::#next(&mut #iterator, #overflow));
        let [start, next] = [start, next].map(|call| match self.is_typed() {
            true => {
                let rt = rt();
                quote!(#rt::learn::call(#rt::Unknown, #call))
            }
            false => self.attempt(call, None),
        });
        let body = self.round(body);
        quote!(match #start {
            mut #iterator => #label while let ::core::option::Option::Some(#item) = #next {
                let #pat = { #item };
                #body
            },
        })
    }
}
