//! The twin: code that runs once, on symbolic values, and records what the body computes.

mod control;
mod pattern;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, GenericArgument, Ident, Lit, Pat, Type, UnOp};

use super::Checks;
use super::syntax::{bare, changed_place, contains, fault_cause, mapping, parent_place};
use crate::names::{self, Callee, Side, hidden, last, member_key, runtime};
use crate::types::{slice_reference, symbolic};

pub(super) fn body(
    params: &[Pat],
    args: &[(TokenStream, bool)],
    expr: &Expr,
    output: Option<&Type>,
    checks: &Checks,
) -> TokenStream {
    let returns_slice = output.is_some_and(|ty| slice_reference(ty).is_some());
    let mut twin = Twin { checks, returns_slice, targets: Vec::new(), locals: 0 };
    let params: TokenStream = params
        .iter()
        .zip(args)
        .map(|(param, (arg, by_reference))| match param {
            // What a reference points to cannot change under it, so it need not be copied.
            Pat::Ident(name) if *by_reference && name.mutability.is_none() => {
                let name = local(&name.ident);
                quote!(let #name = #arg;)
            }
            _ => twin.bind(param, arg.clone()),
        })
        .collect();
    let body = twin.function(expr);
    quote!(#params #body)
}

struct Twin<'a> {
    checks: &'a Checks,
    returns_slice: bool,
    /// The loops and labelled blocks around the current expression.
    targets: Vec<control::Target>,
    locals: usize,
}

/// The twin's name for a local. It has no `self`.
fn local(name: &Ident) -> Ident {
    if name == "self" { hidden("self") } else { name.clone() }
}

/// The turbofish of a variant, wherever it stands in the path.
fn type_arguments(path: &syn::Path) -> Option<&syn::PathArguments> {
    path.segments.iter().map(|segment| &segment.arguments).find(|arguments| !arguments.is_none())
}

/// The unsuffixed literal, if any, that takes its type from a cast of `expr`.
fn cast_literal(expr: &Expr) -> Option<&Lit> {
    match bare(expr) {
        Expr::Lit(literal) => literal.lit.suffix().is_empty().then_some(&literal.lit),
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => cast_literal(&unary.expr),
        Expr::Block(block) if block.label.is_none() => match block.block.stmts.last()? {
            syn::Stmt::Expr(tail, None) => cast_literal(tail),
            _ => None,
        },
        _ => None,
    }
}

impl Twin<'_> {
    fn fresh(&mut self) -> Ident {
        self.locals += 1;
        hidden(self.locals)
    }

    /// `expr` without reading it, if it is a place.
    fn place(&mut self, expr: &Expr) -> TokenStream {
        let rt = runtime(Span::call_site());
        match bare(expr) {
            Expr::Path(path) if last(&path.path) != "None" => {
                local(last(&path.path)).into_token_stream()
            }
            Expr::Field(field) => {
                let (base, key) = (self.place(&field.base), member_key(&field.member));
                let (span, rt) = (field.member.span(), runtime(field.member.span()));
                quote_spanned!(span=> #rt::field::<#key, _, _>(#rt::deref(#base)))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let base = self.place(&unary.expr);
                quote!(#rt::deref(#base))
            }
            Expr::Index(index) => {
                let (base, span) = (self.place(&index.expr), index.bracket_token.span.join());
                let (rt, bounds) = (runtime(span), self.checks.bounds);
                let Expr::Range(range) = bare(&index.index) else {
                    let at = self.value(&index.index);
                    return quote_spanned!(span=> #rt::index(#base, #at, #bounds));
                };
                let [start, end] = [&range.start, &range.end].map(|end| match end {
                    Some(end) => {
                        let end = self.value(end);
                        quote!(::core::option::Option::Some(#end))
                    }
                    None => quote!(::core::option::Option::None),
                });
                let closed = matches!(range.limits, syn::RangeLimits::Closed(_));
                quote_spanned!(span=> #rt::subslice(#base, #start, #end, #closed, #bounds))
            }
            other => self.value(other),
        }
    }

    /// An argument. A shared borrow lasts for the call, so its place is not copied.
    fn argument(&mut self, expr: &Expr) -> TokenStream {
        match bare(expr) {
            Expr::Reference(borrow) if borrow.mutability.is_none() => self.place(&borrow.expr),
            other => self.value(other),
        }
    }

    fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<TokenStream> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    fn operate(&self, op: (&str, bool), span: Span, operands: TokenStream) -> TokenStream {
        let overflow = &self.checks.overflow;
        names::operate(Side::Twin, op, span, quote!(#operands, #overflow))
    }

    fn value(&mut self, expr: &Expr) -> TokenStream {
        let (expr, rt) = (bare(expr), runtime(Span::call_site()));
        match expr {
            Expr::Path(path) if last(&path.path) == "None" => {
                let generics = type_arguments(&path.path);
                quote!(#rt::none #generics())
            }
            _ if matches!(expr, Expr::Path(_)) || parent_place(expr).is_some() => {
                let place = self.place(expr);
                quote!(#rt::read(#place))
            }
            Expr::Lit(syn::ExprLit { lit: Lit::ByteStr(_), .. }) | Expr::Verbatim(_) => {
                let (span, rt) = (expr.span(), runtime(expr.span()));
                quote_spanned!(span=> #rt::constant(&#expr))
            }
            Expr::Lit(_) => quote!(#rt::literal(#expr)),
            Expr::Unary(unary) if matches!(bare(&unary.expr), Expr::Lit(_)) => {
                quote!(#rt::literal(#expr))
            }
            Expr::Unary(unary) => {
                let name = if matches!(unary.op, UnOp::Neg(_)) { "Neg" } else { "Not" };
                let operand = self.value(&unary.expr);
                self.operate((name, false), unary.op.span(), quote!(#operand, #rt::unit()))
            }
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => {
                let (value, place) = (self.value(&assign.right), self.place(&assign.left));
                quote!(#rt::assign(#value, #place))
            }
            Expr::Cast(cast) => {
                let (value, ty) = (self.value(&cast.expr), &cast.ty);
                match cast_literal(&cast.expr).filter(|_| !matches!(**ty, Type::Infer(_))) {
                    Some(Lit::Int(_)) => quote!(#rt::cast_int_literal::<#ty>(#value)),
                    Some(Lit::Float(_)) => quote!(#rt::cast_float_literal::<#ty>(#value)),
                    _ => quote!(#rt::cast::<_, #ty>(#value)),
                }
            }
            Expr::Reference(borrow) => {
                let place = self.place(&borrow.expr);
                match borrow.mutability {
                    Some(_) => quote!(#rt::borrow_mut(#place)),
                    None => quote!(#rt::read(#place)),
                }
            }
            Expr::Tuple(tuple) => {
                let parts = self.values(&tuple.elems);
                quote!(#rt::tuple((#(#parts,)*)))
            }
            Expr::Array(array) => {
                let items = self.values(&array.elems);
                quote!(#rt::array([#(#items),*]))
            }
            Expr::Repeat(repeat) => {
                let (item, len) = (self.value(&repeat.expr), &repeat.len);
                quote!(#rt::repeat(#item, [(); #len]))
            }
            Expr::Struct(record) => {
                let fields = record.fields.iter().map(|f| (member_key(&f.member), &f.expr));
                self.record(&record.path, fields.collect(), record.rest.as_deref())
            }
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method(call),
            Expr::Macro(fault) => {
                let (cause, span) = fault_cause(fault);
                let rt = runtime(span);
                quote_spanned!(span=> #rt::fault(#cause))
            }
            _ => self.control(expr),
        }
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> TokenStream {
        let span = binary.op.span();
        let (rt, right) = (runtime(span), self.value(&binary.right));
        let operator = names::operator(&binary.op);
        if let Some(op @ (_, true)) = operator {
            let (value, target, place) = (self.fresh(), self.fresh(), self.place(&binary.left));
            let result = self.operate(op, span, quote!(#rt::read(#target), #value));
            return quote!({ let #value = #right; let #target = #place; #rt::assign(#result, #target) });
        }
        let left = self.value(&binary.left);
        if let Some(op) = operator {
            return self.operate(op, span, quote!(#left, #right));
        }
        let name = match binary.op {
            BinOp::And(_) => return quote!(#rt::close_lazy(#rt::open_lazy(#left, true), #right)),
            BinOp::Or(_) => return quote!(#rt::close_lazy(#rt::open_lazy(#left, false), #right)),
            BinOp::Eq(_) => "Eq",
            BinOp::Ne(_) => "Ne",
            BinOp::Lt(_) => "Lt",
            BinOp::Le(_) => "Le",
            BinOp::Gt(_) => "Gt",
            _ => "Ge",
        };
        let function = Ident::new(if let "Eq" | "Ne" = name { "compare" } else { "order" }, span);
        let name = Ident::new(name, span);
        quote_spanned!(span=> #rt::#function(#rt::Relation::#name, #left, #right))
    }

    fn record(
        &mut self,
        path: &syn::Path,
        fields: Vec<(u64, &Expr)>,
        rest: Option<&Expr>,
    ) -> TokenStream {
        let (span, rt, witness) = (path.span(), runtime(path.span()), hidden("witness"));
        let names: Vec<_> = fields.iter().map(|_| self.fresh()).collect();
        let values = self.values(fields.iter().map(|field| field.1));
        let keys = fields.iter().map(|field| field.0);
        let base = rest.map_or(quote!(#rt::never()), |rest| self.value(rest));
        quote_spanned!(span=> ({
            #(let #names = #values;)*
            #rt::record(#base, |#witness| { let #path { .. } = #witness; })
                #(.with::<#keys, _>(#names))*
        }))
    }

    fn call(&mut self, call: &syn::ExprCall) -> TokenStream {
        let Expr::Path(function) = bare(&call.func) else { unreachable!("refused earlier") };
        match Callee::of(function) {
            Callee::Variant => {
                let (rt, args) = (runtime(function.span()), self.values(&call.args));
                let name = last(&function.path);
                let name = Ident::new(&name.to_string().to_lowercase(), name.span());
                let generics = type_arguments(&function.path);
                quote!(#rt::#name #generics(#(#args),*))
            }
            Callee::Constant => {
                let rt = runtime(function.span());
                quote!(#rt::literal(#call))
            }
            Callee::TupleStruct => {
                self.record(&function.path, (0..).zip(&call.args).collect(), None)
            }
            Callee::Associated | Callee::Free => {
                let args: Vec<_> = call.args.iter().map(|arg| self.argument(arg)).collect();
                names::call(Side::Twin, function, &args, &self.checks.overflow)
            }
        }
    }

    fn method(&mut self, call: &syn::ExprMethodCall) -> TokenStream {
        let span = call.method.span();
        if let Some(closure) = mapping(call) {
            let (rt, item, subject) = (runtime(span), self.fresh(), self.value(&call.receiver));
            let (bindings, body) =
                (self.bind(&closure.inputs[0], quote!(#item)), self.value(&closure.body));
            return quote_spanned!(span=> #rt::map(#subject, |#item| { #bindings #body }));
        }
        let (rt, key, mut receiver) =
            (runtime(span), names::key(&call.method), self.place(&call.receiver));
        // A method that takes `self` sees the receiver as it was before the arguments ran.
        let may_change = |e: &Expr| changed_place(e).is_some() || matches!(e, Expr::MethodCall(_));
        if call.args.iter().any(|arg| contains(arg, may_change)) {
            receiver = quote!(#rt::snapshot(#receiver));
        }
        let args: Vec<_> = call.args.iter().map(|arg| self.argument(arg)).collect();
        let generics = call.turbofish.as_ref().map_or(quote!(_), |turbofish| {
            let args = turbofish.args.iter().filter_map(|arg| match arg {
                GenericArgument::Type(ty) => Some(symbolic(ty).into_token_stream()),
                GenericArgument::Const(value) => Some(quote!([(); #value])),
                _ => None,
            });
            quote!((#(#args,)*))
        });
        let overflow = &self.checks.overflow;
        quote_spanned!(span=>
            #rt::method::<#key, _, #generics, _, _>(#receiver, (#(#args,)*), #overflow))
    }
}
