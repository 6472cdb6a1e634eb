//! Places. An index is checked before its place is used, so that the place stays Rust's own.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, UnOp};

use super::{About, Writer};
use crate::check::{Meaning, address};
use crate::keys::{hash, label};
use crate::parse::syntax::{ancestors, bare, contains, is_indexed, number, root};
use crate::tokens::{hidden, rt, runtime};

/// Whether `expr` has a part that may change a variable. An operator may be a user's.
fn has_effects(expr: &Expr) -> bool {
    use Expr::{Cast, Field, Group, Index, Lit, Paren, Path, Range, Unary};
    contains(expr, |part| match part {
        Unary(unary) => !matches!(unary.op, UnOp::Deref(_)),
        Cast(_) | Field(_) | Group(_) | Index(_) | Lit(_) | Paren(_) | Path(_) | Range(_) => false,
        _ => true,
    })
}

/// The statements that evaluate and check the indices of a place.
struct Setup {
    statements: TokenStream,
    /// If an index may redirect the place: what holds each sequence so far that Rust would have borrowed.
    loans: Option<Vec<Ident>>,
}

impl ToTokens for Setup {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.statements.to_tokens(tokens);
    }
}

impl Writer<'_> {
    fn setup(&self, place: &Expr) -> Setup {
        let is_root = |part: &Expr| self.body.names.is_same(root(place), part);
        let may_redirect = self.body.is_verified
            && ancestors(place).any(|part| {
                matches!(part, Expr::Index(it) if has_effects(&it.index) && contains(&it.index, is_root))
            });
        Setup { statements: TokenStream::new(), loans: may_redirect.then(Vec::new) }
    }

    fn is_captured(&self, expr: &Expr) -> bool {
        matches!(self.body.names.meanings.get(&address(expr)), Some(Meaning::Captured(_)))
    }

    /// Whether a place is part of a variable or a capture, and not of a temporary.
    fn is_named(&self, place: &Expr) -> bool {
        let is_variable = matches!(root(place), Expr::Path(_));
        is_variable
            && ancestors(place).any(|part| self.body.names.meanings.contains_key(&address(part)))
    }

    /// `consume` of `expr`, which stays a place if it is one. It may be `changed`.
    pub(super) fn using(
        &mut self,
        expr: &Expr,
        changed: bool,
        consume: impl FnOnce(&mut Self, TokenStream) -> TokenStream,
    ) -> TokenStream {
        let needs_setup = changed || self.is_named(expr) || !self.body.checks.bounds;
        if self.is_typed() || !is_indexed(expr) || !needs_setup {
            let place = self.place(expr, None);
            return consume(self, place);
        }
        let mut setup = self.setup(expr);
        let place = self.place(expr, Some(&mut setup));
        let consumed = consume(self, place);
        quote_spanned!(expr.span()=> ({ #setup #consumed }))
    }

    /// `expr` as a place, even if it has an index.
    pub(super) fn borrowed(&mut self, expr: &Expr, changed: bool) -> TokenStream {
        if self.is_typed() || !is_indexed(expr) {
            return self.value(expr);
        }
        let mutability = changed.then(|| quote!(mut));
        let reference = self.using(expr, changed, |_, place| quote!(&#mutability #place));
        quote_spanned!(expr.span()=> (*#reference))
    }

    fn temporary(&mut self, value: TokenStream, setup: &mut Setup) -> TokenStream {
        let name = self.fresh(value.span());
        setup.statements.extend(quote!(#[allow(unused_mut)] let mut #name = #value;));
        quote!(#name)
    }

    /// A place. With `setup` it is free of effects and cannot panic: the statements added there
    /// evaluate and check its indices, in Rust's order.
    fn place(&mut self, expr: &Expr, mut setup: Option<&mut Setup>) -> TokenStream {
        let (expr, span) = (bare(expr), expr.span());
        match expr {
            _ if self.is_captured(expr) => self.value(expr),
            Expr::Field(syn::ExprField { base, member, .. }) => {
                let (base, key) = (self.place(base, setup), hash(&label(member)));
                if !(self.is_typed() && self.body.is_verified) {
                    return quote!(#base.#member);
                }
                let rt = runtime(member.span());
                quote_spanned!(member.span()=> (*#rt::learn::owner::<#key, _>(&#base)).#member)
            }
            Expr::Unary(syn::ExprUnary { op: star @ UnOp::Deref(_), expr: base, .. }) => {
                let (base, rt) = (self.place(base, setup), runtime(span));
                match self.witness(expr, "indirection", span) {
                    Some(witness) => quote_spanned!(span=>
                        (*#rt::learn::target(#witness, &**#rt::learn::pointer(&#base)))),
                    None => quote_spanned!(span=> (#star #base)),
                }
            }
            Expr::Index(index) => {
                let base = self.place(&index.expr, setup.as_deref_mut());
                self.index(expr, index, base, setup)
            }
            Expr::Path(_) | Expr::Verbatim(_) => self.value(expr),
            _ => {
                let value = self.value(expr);
                setup.map_or(value.clone(), |setup| self.temporary(value, setup))
            }
        }
    }

    fn index(
        &mut self,
        expr: &Expr,
        index: &syn::ExprIndex,
        base: TokenStream,
        setup: Option<&mut Setup>,
    ) -> TokenStream {
        let (span, at) = (index.bracket_token.span.join(), self.value(&index.index));
        let rt = runtime(span);
        // Like an index, a method makes a closure capture the target of a reference.
        let whole = match self.is_in_closure && !self.is_typed() {
            true => quote_spanned!(span=> #base.__whole()),
            false => quote_spanned!(span=> &#base),
        };
        let Some(setup) = setup else {
            let name = if self.is_named(expr) { "checked_index" } else { "checked_pair" };
            let name = Ident::new(name, span);
            let checked = quote_spanned!(span=> #rt::#name(#whole, #at));
            let Some(notes) = &mut self.notes else {
                let pair = self.attempt(checked, None);
                return quote_spanned!(span=> (*#rt::select(#pair)));
            };
            notes.add(expr, About::Expression, quote_spanned!(span=> #rt::note::location()));
            return quote_spanned!(span=> (*#rt::selected(#checked)));
        };
        // Rust borrows some sequences first. This finds them last, so nothing may redirect them meanwhile.
        let at = match &mut setup.loans {
            Some(loans) => {
                let [kind, loan, value] = [(); 3].map(|()| self.fresh(span));
                loans.push(loan.clone());
                setup.statements.extend(quote_spanned!(span=>
                    let #kind = #rt::Unknown;
                    let #loan = #rt::loan(&#base, #kind);));
                quote_spanned!(span=> {
                    let #value = #rt::learn::typed(#kind, #at);
                    #(::core::convert::identity(#loans);)*
                    #value
                })
            }
            None => at,
        };
        let at = self.temporary(at, setup);
        let checked = match self.body.checks.bounds {
            true => self.attempt(quote_spanned!(span=> #rt::checked_index(#whole, #at)), None),
            false => quote_spanned!(span=> #rt::trusted_index(&#base, #at)),
        };
        let at = self.temporary(checked, setup);
        quote_spanned!(span=> #base[::core::clone::Clone::clone(&#at)])
    }

    /// `target += value` and its like. Rust evaluates `value` first only for primitive types.
    pub(super) fn update(
        &mut self,
        expr: &Expr,
        binary: &syn::ExprBinary,
        name: &str,
    ) -> TokenStream {
        let syn::ExprBinary { left: target, op, right: value, .. } = binary;
        let (span, rt) = (op.span(), runtime(op.span()));
        let [left, right, old] = ["left", "right", "old"].map(hidden);
        let order = self.order(target, value);
        // This runs the operator on nothing, and ends at whichever side Rust evaluates first.
        let probe = quote_spanned!(span=> ('__zipwise_order: {
            *{ if true { break '__zipwise_order false } #rt::learn::place(#left) }
                #op { if true { break '__zipwise_order true } #rt::learn::any(#right) };
            false
        }));
        let operands = |place: &TokenStream, value: &Ident| match order {
            Order::Irrelevant => quote!(#place, #value),
            Order::Open => {
                quote!(#rt::learn::typed(#left, #place), #rt::learn::typed(#right, #value))
            }
            Order::MustBeRightFirst => {
                quote_spanned!(span=> #rt::builtin(#place), #rt::builtin(#value))
            }
        };
        let witnesses = (order == Order::Open)
            .then(|| quote!(let (#left, #right) = (#rt::Unknown, #rt::Unknown);));
        let (given, value) = (self.fresh(value.span()), self.value(value));
        let (mut setup, evaluate) = (self.setup(target), quote!(let #given = #value;));
        let place = match self.is_typed() {
            true => {
                let place = self.value(target);
                setup.statements = quote!(let #old = &mut #place;);
                quote!((*#old))
            }
            false => self.place(target, Some(&mut setup)),
        };
        let result = self.operate(expr, (name, true), span, operands(&place, &given));
        let assign = quote_spanned!(target.span()=> #place = #result;);
        match (&mut self.notes, order) {
            (Some(notes), Order::Open) => {
                let (rt, witness) = (self::rt(), notes.witness(expr, About::Order, "order", span));
                quote!(({ #witnesses #evaluate #setup #assign #rt::learn::typed(#witness, move || #probe); }))
            }
            (None, Order::Open) => {
                quote!(({ #witnesses if #probe { #evaluate #setup #assign } else { #setup #evaluate #assign } }))
            }
            _ => quote_spanned!(span=> ({ #evaluate #setup #assign })),
        }
    }

    fn order(&self, target: &Expr, value: &Expr) -> Order {
        let is_plain = |place: &Expr| matches!(root(place), Expr::Path(_)) && !is_indexed(place);
        let is_fixed = matches!(bare(value), Expr::Path(_))
            && !self.body.names.may_change(value)
            && !contains(target, |part| matches!(part, Expr::Assign(_)));
        let is_silent =
            number(value).is_some() || is_fixed || (is_plain(value) && !has_effects(target));
        if self.body.is_verified && self.body.names.redirects(value, target, true) {
            return Order::MustBeRightFirst;
        }
        if is_plain(target) || is_silent || !self.body.is_verified {
            return Order::Irrelevant;
        }
        let (mut names, name) = (HashSet::new(), |part: &Expr| match part {
            Expr::Path(path) if self.body.names.meanings.contains_key(&address(part)) => {
                path.path.get_ident().cloned()
            }
            _ => None,
        });
        contains(root(target), |part| {
            names.extend(name(part));
            false
        });
        let is_shared =
            contains(value, |part| name(part).is_some_and(|name| names.contains(&name)));
        if is_shared && !matches!(root(target), Expr::Path(_)) {
            Order::MustBeRightFirst
        } else {
            Order::Open
        }
    }
}

/// Which side of `+=` runs first.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Irrelevant,
    /// rustc decides.
    Open,
    /// The other order might not pass the borrow checker, so it cannot be written too.
    MustBeRightFirst,
}
