//! A body's syntax as the library's data.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::{BinOp, Block, Expr, Lit, Pat, RangeLimits, Stmt, UnOp};

use super::pattern::{is_unit, is_value};
use super::{About, Notes};
use crate::check::{Body, Meaning, address};
use crate::keys::label;
use crate::parse::hints::{Callee, is_unit_variant};
use crate::parse::syntax::{
    CHECKS_OVERFLOW, Number, bare, cast_literal, conditions, is_rest, number, operator,
};
use crate::tokens::{hidden, rt};

/// An expression for the `&'static Code` of `body`.
pub(super) fn write(body: &Body, notes: &Notes) -> TokenStream {
    let (rt, names, code) = (rt(), &body.names, Code { body, notes });
    let root = code.closure(body.params.iter(), &body.expr, false, (0..names.declared, 0..0));
    let name = body.name.as_ref().map_or("a kernel".into(), ToString::to_string);
    let mentions = names.captures.iter().flat_map(|capture| &capture.mentions);
    let captures = mentions.map(|(_, variable, at)| quote!((#variable, #at)));
    let typed = notes.typed.iter().map(|(at, note)| quote!((#at, #note)));
    let overflow = optional(body.checks.overflow.clone());
    let (uses, bounds, at_caller) = (uses(body), body.checks.bounds, body.checks.at_caller);
    quote!({
        use #rt::code::{self as c, Expr as E, Pattern as P};
        const ZIPWISE_CODE: &c::Code = &c::Code {
            name: #name,
            root: #root,
            uses: &#uses,
            captures: &[#(#captures),*],
            typed: &[#(#typed),*],
            checks_overflow: #overflow,
            checks_bounds: #bounds,
            faults_at_caller: #at_caller,
        };
        ZIPWISE_CODE
    })
}

/// The array of what each use means. Where hygiene could matter, it declares the candidates again,
/// so that rustc picks the same one as in the body.
fn uses(body: &Body) -> TokenStream {
    let (table, mut groups) = (hidden("uses"), BTreeMap::<_, (TokenStream, TokenStream)>::new());
    let mut innermost = Vec::new();
    for (at, found) in body.names.uses.iter().enumerate() {
        let (name, variable) =
            (&found.name, found.candidates.last().expect("a use has a candidate").1);
        innermost.push(quote!(c::Variable(#variable)));
        // In a kernel, a name whose only candidate is out of reach would be a capture.
        let may_be_free = body.name.is_none() && !name.to_string().starts_with("__");
        if body.is_verified && (found.candidates.len() > 1 || may_be_free) {
            let (names, variables): (Vec<_>, Vec<_>) = found.candidates.iter().cloned().unzip();
            let declared = quote!(#(let #names = c::Variable(#variables);)*);
            groups
                .entry(variables)
                .or_insert((declared, quote!()))
                .1
                .extend(quote!(#table[#at] = #name;));
        }
    }
    let (declared, assigned): (Vec<_>, Vec<_>) = groups.into_values().unzip();
    quote!({
        let mut #table = [#(#innermost),*];
        #({ #declared #assigned })*
        #table
    })
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or(
        quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}

fn literal(number: Number) -> TokenStream {
    match number {
        Number::Int(bits) => quote!(c::Literal::Int(#bits)),
        Number::Float(double, single) => {
            let (double, single) = (double.to_bits(), single.to_bits());
            quote!(c::Literal::Float(#double, #single))
        }
    }
}

struct Code<'a> {
    body: &'a Body,
    notes: &'a Notes,
}

impl Code<'_> {
    fn find<T>(&self, syntax: &T, about: About) -> Option<TokenStream> {
        let note = Literal::usize_unsuffixed(*self.notes.numbers.get(&(address(syntax), about))?);
        Some(quote!(#note))
    }

    fn closure<'p>(
        &self,
        params: impl Iterator<Item = &'p Pat>,
        body: &Expr,
        moves: bool,
        (variables, uses): (std::ops::Range<usize>, std::ops::Range<usize>),
    ) -> TokenStream {
        let (params, body) = (self.patterns(params), self.expr(body));
        let [a, b, c, d] = [variables.start, variables.end, uses.start, uses.end];
        quote!(c::Closure { params: #params, body: #body, moves: #moves, variables: #a..#b, uses: #c..#d })
    }

    fn exprs<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> TokenStream {
        let each = exprs.into_iter().map(|expr| self.expr(expr));
        quote!(&[#(#each),*])
    }

    fn part(&self, expr: &Expr) -> TokenStream {
        let expr = self.expr(expr);
        quote!(&#expr)
    }

    fn part_or_unit(&self, expr: Option<&Expr>) -> TokenStream {
        expr.map_or(quote!(&E::Tuple(&[])), |expr| self.part(expr))
    }

    fn expr(&self, expr: &Expr) -> TokenStream {
        let code = self.uncoerced(expr);
        match self.notes.coerced.get(&address(bare(expr))) {
            Some(Some(note)) => quote!(E::Coerced(&#code, #note)),
            _ => code,
        }
    }

    fn uncoerced(&self, expr: &Expr) -> TokenStream {
        let (expr, names) = (bare(expr), &self.body.names);
        let note = self.find(expr, About::Expression);
        let named = names.meanings.get(&address(expr));
        let at = named.map(|(Meaning::Local(at) | Meaning::Captured(at))| at);
        let (variant, args): (_, Vec<TokenStream>) = match expr {
            Expr::Path(_) | Expr::Field(_) if at.is_some() => (quote!(Variable), vec![quote!(#at)]),
            _ if let Some(value) = number(expr) => {
                (quote!(Literal), vec![literal(value), quote!(#note)])
            }
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(value), .. }) => {
                (quote!(Bool), vec![quote!(#value)])
            }
            Expr::Path(path) if is_unit_variant(&path.path) => {
                (quote!(Record), vec![quote!(#note, &[]), optional(None)])
            }
            Expr::Path(_) | Expr::Lit(_) | Expr::Verbatim(_) => {
                (quote!(Constant), vec![quote!(#note)])
            }
            Expr::Field(field) => {
                let name = label(&field.member);
                (quote!(Field), vec![self.part(&field.base), quote!(#name)])
            }
            Expr::Index(index) => (
                quote!(Index),
                vec![self.part(&index.expr), self.part(&index.index), quote!(#note)],
            ),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                (quote!(Deref), vec![self.part(&unary.expr), quote!(#note)])
            }
            Expr::Unary(unary) => {
                let operand = self.expr(&unary.expr);
                (quote!(Call), vec![quote!(#note, &[#operand, E::Tuple(&[])])])
            }
            Expr::Reference(borrow) => {
                let mutable = borrow.mutability.is_some();
                (quote!(Borrow), vec![quote!(#mutable), self.part(&borrow.expr)])
            }
            Expr::Binary(binary) => return self.binary(expr, binary),
            Expr::Assign(assign) => {
                (quote!(Assign), vec![self.part(&assign.left), self.part(&assign.right)])
            }
            Expr::Cast(cast) => match cast_literal(cast) {
                Some(value) => (quote!(CastLiteral), vec![literal(value), quote!(#note)]),
                _ => (quote!(Cast), vec![self.part(&cast.expr), quote!(#note)]),
            },
            Expr::Tuple(tuple) => (quote!(Tuple), vec![self.exprs(&tuple.elems)]),
            Expr::Array(array) => (quote!(Array), vec![self.exprs(&array.elems)]),
            Expr::Repeat(repeat) => (quote!(Repeat), vec![self.part(&repeat.expr), quote!(#note)]),
            Expr::Range(range) => {
                let [start, end] = [&range.start, &range.end]
                    .map(|end| optional(end.as_ref().map(|end| self.part(end))));
                let closed = matches!(range.limits, RangeLimits::Closed(_));
                (quote!(Range), vec![start, end, quote!(#closed)])
            }
            Expr::Struct(record) => {
                let fields = self
                    .fields(record.fields.iter().map(|field| (label(&field.member), &field.expr)));
                (
                    quote!(Record),
                    vec![
                        quote!(#note),
                        fields,
                        optional(record.rest.as_ref().map(|base| self.part(base))),
                    ],
                )
            }
            Expr::Call(call) => match bare(&call.func) {
                Expr::Path(function)
                    if note.is_some() && matches!(Callee::of(function), Callee::Constructor) =>
                {
                    let fields = self.fields(
                        call.args.iter().enumerate().map(|(at, arg)| (at.to_string(), arg)),
                    );
                    (quote!(Record), vec![quote!(#note), fields, optional(None)])
                }
                Expr::Macro(_) => (quote!(Fault), vec![quote!(#note), self.exprs(&call.args)]),
                _ if note.is_some() => (quote!(Call), vec![quote!(#note), self.exprs(&call.args)]),
                // Only a `mut` variable is called in place. Rust may call a copy of any other.
                closure @ Expr::Path(_) if !self.body.names.may_change(closure) => {
                    let variable = self.part(closure);
                    (
                        quote!(Invoke),
                        vec![quote!(&E::Block(&[], #variable)), self.exprs(&call.args)],
                    )
                }
                closure => (quote!(Invoke), vec![self.part(closure), self.exprs(&call.args)]),
            },
            Expr::MethodCall(call) => (
                quote!(Method),
                vec![quote!(#note), self.exprs([&*call.receiver].into_iter().chain(&call.args))],
            ),
            Expr::Closure(closure) => {
                let within = names.closures[&address(closure)].clone();
                let closure = self.closure(
                    closure.inputs.iter(),
                    &closure.body,
                    closure.capture.is_some(),
                    within,
                );
                (quote!(Closure), vec![quote!(&#closure)])
            }
            Expr::Macro(call) if call.mac.path.is_ident(CHECKS_OVERFLOW) => {
                return quote!(E::ChecksOverflow);
            }
            Expr::Macro(_) => (quote!(Fault), vec![quote!(#note, &[])]),
            Expr::Break(exit) => {
                (quote!(Break), vec![quote!(#at), self.part_or_unit(exit.expr.as_deref())])
            }
            Expr::Continue(_) => (quote!(Continue), vec![quote!(#at)]),
            Expr::Return(exit) => (quote!(Return), vec![self.part_or_unit(exit.expr.as_deref())]),
            _ => return self.control(expr, note, at),
        };
        quote!(E::#variant(#(#args),*))
    }

    fn fields<'e>(&self, fields: impl Iterator<Item = (String, &'e Expr)>) -> TokenStream {
        let (names, values): (Vec<_>, Vec<_>) =
            fields.map(|(name, value)| (name, self.expr(value))).unzip();
        quote!(&[#((#names, #values)),*])
    }

    fn binary(&self, expr: &Expr, binary: &syn::ExprBinary) -> TokenStream {
        let (left, right, note) =
            (self.expr(&binary.left), self.expr(&binary.right), self.find(expr, About::Expression));
        let (relation, swapped) = match (operator(&binary.op), binary.op) {
            (Some((_, false)), _) => return quote!(E::Call(#note, &[#left, #right])),
            (Some(_), _) => {
                let order = optional(self.find(expr, About::Order));
                return quote!(E::Update(&#left, &#right, #note, #order));
            }
            (_, BinOp::And(_)) => return quote!(E::Lazy(true, &#left, &#right)),
            (_, BinOp::Or(_)) => return quote!(E::Lazy(false, &#left, &#right)),
            (_, BinOp::Eq(_)) => (quote!(Eq), false),
            (_, BinOp::Ne(_)) => (quote!(Ne), false),
            (_, BinOp::Lt(_)) => (quote!(Lt), false),
            (_, BinOp::Le(_)) => (quote!(Le), false),
            (_, BinOp::Gt(_)) => (quote!(Lt), true),
            _ => (quote!(Le), true),
        };
        quote!(E::Compare(c::Binary::#relation, #swapped, &#left, &#right))
    }

    fn control(&self, expr: &Expr, note: Option<TokenStream>, at: Option<&usize>) -> TokenStream {
        let label = self.body.names.labels.get(&address(expr));
        match expr {
            Expr::Block(syn::ExprBlock { block, .. }) => {
                // Even a block of one place gives a value.
                let block = self.block(block);
                label.map_or(
                    quote!(E::Block(&[], &#block)),
                    |label| quote!(E::Labelled(#label, &#block)),
                )
            }
            Expr::If(branch) => {
                let (conditions, then) =
                    (self.conditions(Some(&branch.cond)), self.block(&branch.then_branch));
                let otherwise =
                    self.part_or_unit(branch.else_branch.as_ref().map(|(_, other)| &**other));
                quote!(E::If(#conditions, &#then, #otherwise))
            }
            Expr::Match(choice) => {
                let arms = choice.arms.iter().map(|arm| {
                    let guard = self.conditions(arm.guard.as_ref().map(|(_, guard)| &**guard));
                    let (pattern, body) = (self.pattern(&arm.pat), self.expr(&arm.body));
                    quote!(c::Arm(#pattern, #guard, #body))
                });
                let subject = self.part(&choice.expr);
                quote!(E::Match(#subject, &[#(#arms),*]))
            }
            Expr::Loop(repeat) => {
                let body = self.block(&repeat.body);
                quote!(E::Loop(#label, &#body))
            }
            Expr::While(repeat) => {
                let (conditions, body) =
                    (self.conditions(Some(&repeat.cond)), self.block(&repeat.body));
                quote!(E::Loop(#label, &E::If(#conditions, &#body, &E::Break(#at, &E::Tuple(&[])))))
            }
            Expr::ForLoop(repeat) => {
                let (pattern, over, body) =
                    (self.pattern(&repeat.pat), self.part(&repeat.expr), self.block(&repeat.body));
                quote!(E::For(#label, &#pattern, #over, #note, &#body))
            }
            // The native copy has the error.
            _ => quote!(E::Tuple(&[])),
        }
    }

    fn conditions(&self, expr: Option<&Expr>) -> TokenStream {
        let each = expr.into_iter().flat_map(conditions).map(|condition| {
            let (pattern, expr) = match condition {
                Expr::Let(test) => (optional(Some(self.pattern(&test.pat))), self.expr(&test.expr)),
                plain => (optional(None), self.expr(plain)),
            };
            quote!(c::Condition(#pattern, #expr))
        });
        quote!(&[#(#each),*])
    }

    fn block(&self, block: &Block) -> TokenStream {
        let (statements, tail) = match &block.stmts[..] {
            [Stmt::Expr(only, None)] => return self.expr(only),
            [before @ .., Stmt::Expr(tail, None)] => (before, Some(tail)),
            all => (all, None),
        };
        let statements = statements.iter().filter_map(|stmt| match stmt {
            Stmt::Expr(expr, _) => Some(self.expr(expr)),
            Stmt::Local(syn::Local { pat, init, .. }) => {
                let otherwise =
                    init.as_ref().and_then(|init| Some(self.part(&init.diverge.as_ref()?.1)));
                let value = optional(init.as_ref().map(|init| self.part(&init.expr)));
                let (pattern, otherwise) = (self.pattern(pat), optional(otherwise));
                Some(quote!(E::Let(&#pattern, #value, #otherwise)))
            }
            _ => None,
        });
        let tail = self.part_or_unit(tail);
        quote!(E::Block(&[#(#statements),*], #tail))
    }

    fn patterns<'p>(&self, patterns: impl IntoIterator<Item = &'p Pat>) -> TokenStream {
        let each = patterns.into_iter().map(|pattern| self.pattern(pattern));
        quote!(&[#(#each),*])
    }

    /// The patterns before a `..`, the `..` itself, and those after it.
    fn around_rest<'p>(&self, parts: impl IntoIterator<Item = &'p Pat>) -> [TokenStream; 3] {
        let parts = Vec::from_iter(parts);
        let (before, after) =
            parts.split_at(parts.iter().position(|part| is_rest(part)).unwrap_or(parts.len()));
        let rest = after.first().map(|rest| self.pattern(rest)).map(|rest| quote!(&#rest));
        [
            self.patterns(before.iter().copied()),
            optional(rest),
            self.patterns(after.iter().skip(1).copied()),
        ]
    }

    fn pattern(&self, pattern: &Pat) -> TokenStream {
        let note = self.find(pattern, About::Pattern);
        let variant = optional(note.clone());
        match pattern {
            _ if is_unit(pattern) => quote!(P::Named(#variant, &[])),
            _ if is_value(pattern) && note.is_some() => quote!(P::Constant(#note)),
            Pat::Ident(name)
                if let Some(variable) = self.body.names.bindings.get(&address(name)) =>
            {
                let mode = match (name.by_ref, name.mutability) {
                    (None, None) => quote!(Default),
                    (None, Some(_)) => quote!(Mut),
                    (Some(_), None) => quote!(Ref),
                    (Some(_), Some(_)) => quote!(RefMut),
                };
                let inner =
                    name.subpat.as_ref().map_or(quote!(P::Wild), |(_, inner)| self.pattern(inner));
                quote!(P::Bind(#variable, c::Mode::#mode, &#inner))
            }
            Pat::Lit(literal) => self.end(Some(&Expr::Lit(literal.clone()))),
            Pat::Range(range) => {
                let [start, end] = [&range.start, &range.end].map(|end| self.end(end.as_deref()));
                let closed = matches!(range.limits, RangeLimits::Closed(_));
                quote!(P::Range(&#start, &#end, #closed))
            }
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }) => {
                self.pattern(pat)
            }
            Pat::Reference(reference) => {
                let inner = self.pattern(&reference.pat);
                quote!(P::Reference(&#inner))
            }
            Pat::Struct(record) => {
                let names = record.fields.iter().map(|field| label(&field.member));
                let fields = record.fields.iter().map(|field| self.pattern(&field.pat));
                quote!(P::Named(#variant, &[#((#names, #fields)),*]))
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                let [before, _, after] = self.around_rest(elems);
                quote!(P::Positional(#variant, #before, #after))
            }
            Pat::Slice(items) => {
                let [before, rest, after] = self.around_rest(&items.elems);
                quote!(P::Slice(#before, #rest, #after))
            }
            Pat::Or(either) => {
                let cases = self.patterns(&either.cases);
                quote!(P::Or(#cases))
            }
            _ => quote!(P::Wild),
        }
    }

    /// A literal in a pattern, or an end of a range.
    fn end(&self, end: Option<&Expr>) -> TokenStream {
        let Some(end) = end else { return quote!(P::Wild) };
        let value = match end {
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(value), .. }) => {
                Some(Number::Int(value.value.into()))
            }
            _ => number(end),
        };
        let note = self.find(end, About::Expression);
        value.map(literal).map_or(quote!(P::Constant(#note)), |value| quote!(P::Literal(#value)))
    }
}
