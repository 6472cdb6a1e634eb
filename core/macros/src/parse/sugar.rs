//! Rewrites macros, `?`, destructuring assignments and functions as values into the rest of Rust.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Item, Pat, Stmt, Token, parse_quote, parse_quote_spanned};

use super::hints::{self, is_constant};
use super::macros;
use super::syntax::{CHECKS_OVERFLOW, FAULT, bare, cast_literal, last, types_a_literal};
use crate::tokens::{Errors, hidden, in_library};

/// What stands for a function's `self`, which the typed copy cannot have.
pub(crate) fn this(span: Span) -> Ident {
    Ident::new("__zipwise_self", Span::mixed_site().located_at(span))
}

/// Simplifies a body in place. It gives a harmless call of each macro that the body used.
pub(crate) fn simplify(
    params: &mut [Pat],
    body: &mut Expr,
    renames_self: bool,
    errors: &mut Errors,
) -> Vec<TokenStream> {
    struct Names(HashSet<Ident>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
            self.0.insert(name.ident.clone());
            syn::visit::visit_pat_ident(self, name);
        }
    }
    let mut names = Names(HashSet::new());
    params.iter().for_each(|param| names.visit_pat(param));
    names.visit_expr(body);
    params.iter_mut().for_each(bind_every_name);
    let mut sugar = Sugar { errors, renames_self, variables: names.0, macros: Vec::new() };
    sugar.visit_expr_mut(body);
    let mut seen = HashSet::new();
    sugar.macros.into_iter().filter(|call| seen.insert(call.to_string())).collect()
}

struct Sugar<'a> {
    errors: &'a mut Errors,
    renames_self: bool,
    /// The names that the body binds anywhere.
    variables: HashSet<Ident>,
    macros: Vec<TokenStream>,
}

impl VisitMut for Sugar<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.rewrite(expr) {
            Ok(Some(simpler)) => {
                *expr = simpler;
                self.visit_expr_mut(expr);
            }
            Ok(None) => visit_mut::visit_expr_mut(self, expr),
            Err(error) => {
                self.errors.push(error);
                *expr = Expr::Verbatim(TokenStream::new());
            }
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) = stmt {
            let call = syn::ExprMacro { attrs: attrs.clone(), mac: mac.clone() };
            *stmt = Stmt::Expr(Expr::Macro(call), *semi_token);
        }
        visit_mut::visit_stmt_mut(self, stmt);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if local.init.as_ref().is_none_or(|init| init.diverge.is_none()) {
            bind_every_name(&mut local.pat);
        }
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_expr_for_loop_mut(&mut self, repeat: &mut syn::ExprForLoop) {
        bind_every_name(&mut repeat.pat);
        visit_mut::visit_expr_for_loop_mut(self, repeat);
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        closure.inputs.iter_mut().for_each(bind_every_name);
        visit_mut::visit_expr_closure_mut(self, closure);
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        self.wrap_function(&call.method, call.args.last_mut());
        visit_mut::visit_expr_method_call_mut(self, call);
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        if let Expr::Path(function) = &*call.func
            && hints::takes_a_function(&function.path)
        {
            self.wrap_function(last(&function.path), call.args.last_mut());
        }
        visit_mut::visit_expr_call_mut(self, call);
    }

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    /// A function within a body is a kernel function too.
    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Fn(function) = item
            && !function.attrs.iter().any(|attr| last(attr.path()) == "kernel_fn")
        {
            function.attrs.insert(0, parse_quote!(#[::zipwise::__private::kernel_fn]));
        }
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}

impl Sugar<'_> {
    fn rewrite(&mut self, expr: &Expr) -> syn::Result<Option<Expr>> {
        let (span, value) = (Span::call_site(), hidden("value"));
        Ok(Some(match expr {
            // The copies put a fragment of a `macro_rules!` in new places.
            Expr::Group(group) => match &*group.expr {
                inner @ (Expr::Lit(_) | Expr::Path(_) | Expr::Block(_)) => inner.clone(),
                inner => parse_quote_spanned!(span=> (#inner)),
            },
            Expr::Path(path) if self.renames_self && path.path.is_ident("self") => {
                let this = this(path.span());
                parse_quote!(#this)
            }
            Expr::Const(block) => Expr::Verbatim(block.to_token_stream()),
            Expr::Macro(call) if call.mac.path.is_ident(CHECKS_OVERFLOW) && in_library() => {
                return Ok(None);
            }
            Expr::Macro(call) if !call.mac.path.is_ident(FAULT) => {
                macros::expand(&call.mac, &mut self.macros)?
            }
            Expr::Try(syn::ExprTry { expr, question_token, .. }) => {
                parse_quote_spanned!(question_token.span=> (match (#expr)._branch() {
                    ::core::result::Result::Ok(#value) => #value,
                    ::core::result::Result::Err(#value) => return #value._escape(),
                }))
            }
            // Only `Option` and `Result` have `_present`.
            Expr::MethodCall(call)
                if call.method == "expect"
                    && let Some(text) = call.args.first().and_then(macros::string) =>
            {
                let (span, receiver) = (call.method.span(), &call.receiver);
                let fault = macros::fault(span, &text);
                parse_quote_spanned!(span=> (match (#receiver._present()) {
                    ::core::option::Option::Some(#value) => #value,
                    _ => #fault,
                }))
            }
            Expr::Assign(assign) => return Ok(destructure(assign)),
            Expr::Cast(cast) if types_a_literal(cast) && cast_literal(cast).is_none() => {
                cast_the_end(cast)?
            }
            _ => return Ok(None),
        }))
    }

    /// Turns `f` into `|x| f(x)`, if it is a function that `method` takes.
    fn wrap_function(&self, method: &Ident, argument: Option<&mut Expr>) {
        if let Some(argument) = argument
            && let Expr::Path(function) = bare(argument)
            && function.path.get_ident().is_none_or(|name| !self.variables.contains(name))
            && !function.path.is_ident("self")
            && let Some(arity) = hints::arity(method, &function.path)
        {
            let args = Vec::from_iter((0..arity).map(|at| hidden(format_args!("operand{at}"))));
            *argument = parse_quote_spanned!(function.span()=> |#(#args),*| #function(#(#args),*));
        }
    }
}

/// Moves a cast into its block, so that nothing stands between it and the literal that it types.
fn cast_the_end(cast: &syn::ExprCast) -> syn::Result<Expr> {
    let (mut operand, ty) = (bare(&cast.expr).clone(), &cast.ty);
    if let Expr::Block(syn::ExprBlock { label: None, block, .. })
    | Expr::Const(syn::ExprConst { block, .. }) = &mut operand
        && !block.stmts.iter().any(|stmt| matches!(stmt, Stmt::Item(_)))
        && let Some(Stmt::Expr(end, None)) = block.stmts.last_mut()
    {
        *end = parse_quote_spanned!(cast.span()=> (#end) as #ty);
        return Ok(parse_quote_spanned!(cast.span()=> (#operand)));
    }
    let message = "this ends in a literal that takes its type from the cast: give that a suffix";
    Err(syn::Error::new_spanned(&cast.expr, message))
}

/// `(a, b) = value` binds the parts, then assigns them from left to right.
fn destructure(assign: &syn::ExprAssign) -> Option<Expr> {
    fn pattern(target: &Expr, assignments: &mut Vec<TokenStream>) -> TokenStream {
        let span = target.span();
        let mut parts = |parts: &Punctuated<Expr, Token![,]>| -> Vec<_> {
            parts.iter().map(|part| pattern(part, assignments)).collect()
        };
        match bare(target) {
            Expr::Tuple(tuple) => {
                let parts = parts(&tuple.elems);
                quote_spanned!(span=> (#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = parts(&array.elems);
                quote_spanned!(span=> [#(#parts),*])
            }
            Expr::Call(syn::ExprCall { func, args, .. }) => {
                let parts = parts(args);
                quote_spanned!(span=> #func(#(#parts),*))
            }
            Expr::Struct(syn::ExprStruct { path, fields, dot2_token, .. }) => {
                let members = fields.iter().map(|field| &field.member);
                let parts = Vec::from_iter(fields.iter().map(|f| pattern(&f.expr, assignments)));
                quote_spanned!(span=> #path { #(#members: #parts,)* #dot2_token })
            }
            Expr::Infer(_) | Expr::Range(_) => target.to_token_stream(),
            _ => {
                let part = hidden(format_args!("part{}", assignments.len()));
                assignments.push(quote_spanned!(span=> #target = #part;));
                part.to_token_stream()
            }
        }
    }
    let (Expr::Tuple(_) | Expr::Array(_) | Expr::Infer(_) | Expr::Call(_) | Expr::Struct(_)) =
        bare(&assign.left)
    else {
        return None;
    };
    let (mut assignments, value) = (Vec::new(), &assign.right);
    let pattern = pattern(&assign.left, &mut assignments);
    Some(parse_quote_spanned!(assign.eq_token.span=> { let #pattern = #value; #(#assignments)* }))
}

/// Marks the capitalised names in a pattern that cannot fail as bindings, by making them `NAME @ _`.
fn bind_every_name(pattern: &mut Pat) {
    struct Names;
    impl VisitMut for Names {
        fn visit_pat_ident_mut(&mut self, name: &mut syn::PatIdent) {
            visit_mut::visit_pat_ident_mut(self, name);
            if is_constant(name) {
                name.subpat = Some((Default::default(), parse_quote!(_)));
            }
        }

        fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
            field.colon_token.get_or_insert_default();
            self.visit_pat_mut(&mut field.pat);
        }

        /// Each case alone may fail.
        fn visit_pat_or_mut(&mut self, _: &mut syn::PatOr) {}
    }
    Names.visit_pat_mut(pattern);
}
