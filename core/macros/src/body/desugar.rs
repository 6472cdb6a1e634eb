//! Rewrites macros, `?` and methods that take closures into the rest of the kernel language.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ExprMethodCall, Macro, Pat, Stmt, Token, parse_quote_spanned};

use super::syntax::{Errors, FAULT, bare, contains};
use crate::names::{hidden, last};

pub(super) struct Desugar<'a> {
    pub(super) errors: &'a mut Errors,
}

impl VisitMut for Desugar<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match rewrite(expr) {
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

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
}

fn rewrite(expr: &Expr) -> syn::Result<Option<Expr>> {
    let (span, value) = (Span::call_site(), hidden("value"));
    Ok(Some(match expr {
        // rustc forgets the invisible groups of `macro_rules!`, and their precedence with them.
        Expr::Group(group) => match &*group.expr {
            inner @ (Expr::Lit(_) | Expr::Path(_) | Expr::Block(_)) => inner.clone(),
            inner => parse_quote_spanned!(span=> (#inner)),
        },
        Expr::Const(block) => Expr::Verbatim(block.to_token_stream()),
        Expr::Macro(call) if !call.mac.path.is_ident(FAULT) => expand_macro(&call.mac)?,
        Expr::Try(syn::ExprTry { expr, question_token, .. }) => {
            parse_quote_spanned!(question_token.span=>
                (match #expr { Some(#value) => #value, None => return None }))
        }
        Expr::Assign(assign) => return Ok(destructure(assign)),
        Expr::MethodCall(call) => return method(call),
        _ => return Ok(None),
    }))
}

fn fault(span: Span, text: &str) -> TokenStream {
    let name = Ident::new(FAULT, span);
    quote_spanned!(span=> #name!(#text))
}

fn string(expr: &Expr) -> Option<String> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

fn expand_macro(call: &Macro) -> syn::Result<Expr> {
    let (full_name, span) = (last(&call.path).to_string(), last(&call.path).span());
    let name = full_name.strip_prefix("debug_").unwrap_or(&full_name);
    let operands = match name {
        "matches" => {
            return (|input: ParseStream| matches(input, span)).parse2(call.tokens.clone());
        }
        "cfg" => return Ok(Expr::Verbatim(call.to_token_stream())),
        "panic" | "unreachable" => 0,
        "assert" => 1,
        "assert_eq" | "assert_ne" => 2,
        _ => {
            let message = format!(
                "`{full_name}!` cannot be used in a kernel, which knows `assert!`, `assert_eq!`, \
                 `assert_ne!`, `panic!`, `unreachable!` and `matches!`: write the code out, or \
                 use the macro outside the kernel"
            );
            return Err(Error::new_spanned(&call.path, message));
        }
    };
    let args = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
    if args.len() < operands {
        return Err(Error::new_spanned(call, format!("`{full_name}!` needs more arguments")));
    }
    let message = args.get(operands).and_then(string);
    let with_message = |text: &str| match &message {
        Some(message) => format!("{text}: {message}"),
        None => text.to_owned(),
    };
    let (left, right) = (args.get(0), args.get(1));
    let (holds, text) = match name {
        "panic" | "unreachable" => {
            let text = match name {
                "panic" => message.unwrap_or_else(|| "explicit panic".into()),
                _ => with_message("internal error: entered unreachable code"),
            };
            return syn::parse2(fault(span, &text));
        }
        "assert" => {
            let source = message.unwrap_or_else(|| left.to_token_stream().to_string());
            (left.to_token_stream(), format!("assertion failed: {source}"))
        }
        "assert_eq" => (
            quote_spanned!(span=> (#left) == (#right)),
            with_message("assertion `left == right` failed"),
        ),
        _ => (
            quote_spanned!(span=> (#left) != (#right)),
            with_message("assertion `left != right` failed"),
        ),
    };
    let fault = fault(span, &text);
    let enabled = (name != full_name).then(|| quote_spanned!(span=> cfg!(debug_assertions) &&));
    Ok(parse_quote_spanned!(span=> if #enabled !(#holds) { #fault; }))
}

fn matches(input: ParseStream, span: Span) -> syn::Result<Expr> {
    let subject: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = match input.parse::<Option<Token![if]>>()? {
        Some(word) => Some(input.parse::<Expr>().map(|test| quote_spanned!(span=> #word #test))?),
        None => None,
    };
    input.parse::<Option<Token![,]>>()?;
    Ok(parse_quote_spanned!(span=> (match (#subject) { #pattern #guard => true, _ => false })))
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
            Expr::Infer(_) | Expr::Range(_) => target.to_token_stream(),
            _ => {
                let part = hidden(format_args!("part{}", assignments.len()));
                assignments.push(quote_spanned!(span=> #target = #part;));
                part.to_token_stream()
            }
        }
    }
    if !matches!(bare(&assign.left), Expr::Tuple(_) | Expr::Array(_) | Expr::Infer(_)) {
        return None;
    }
    let (mut assignments, value) = (Vec::new(), &assign.right);
    let pattern = pattern(&assign.left, &mut assignments);
    Some(parse_quote_spanned!(assign.eq_token.span=> { let #pattern = #value; #(#assignments)* }))
}

fn method(call: &ExprMethodCall) -> syn::Result<Option<Expr>> {
    let (span, name) = (call.method.span(), call.method.to_string());
    let (receiver, first) = (&call.receiver, call.args.first());
    let [subject, value, low, high] = ["subject", "value", "low", "high"].map(hidden);
    if let ("contains", Expr::Range(range)) = (name.as_str(), bare(receiver)) {
        let (start, end) = (range.start.iter(), range.end.iter());
        let above = range.start.as_ref().map(|_| quote_spanned!(span=> & (#low <= #value)));
        let below = range.end.as_ref().map(|_| match range.limits {
            syn::RangeLimits::HalfOpen(_) => quote_spanned!(span=> & (#value < #high)),
            syn::RangeLimits::Closed(_) => quote_spanned!(span=> & (#value <= #high)),
        });
        return Ok(Some(parse_quote_spanned!(span=> ({
            #(let #low = #start;)* #(let #high = #end;)* let #value = *#first;
            true #above #below
        }))));
    }
    if let ("expect", Some(text)) = (name.as_str(), first.and_then(string)) {
        let fault = fault(span, &text);
        return Ok(Some(parse_quote_spanned!(span=>
            (match #receiver { Some(#value) => #value, None => #fault }))));
    }
    let Some(Expr::Closure(closure)) = call.args.last().map(bare) else { return Ok(None) };
    let (param, body) = (closure.inputs.first(), &closure.body);
    let (some, none) = match (name.as_str(), call.args.len(), closure.inputs.len()) {
        ("map", 1, 1) => (quote_spanned!(span=> Some(#body)), quote_spanned!(span=> None)),
        ("map_or", 2, 1) => (body.to_token_stream(), low.to_token_stream()),
        ("and_then", 1, 1) => (body.to_token_stream(), quote_spanned!(span=> None)),
        ("is_some_and", 1, 1) => (body.to_token_stream(), quote_spanned!(span=> false)),
        ("is_none_or", 1, 1) => (body.to_token_stream(), quote_spanned!(span=> true)),
        ("unwrap_or_else", 1, 0) => (value.to_token_stream(), body.to_token_stream()),
        ("partition_point", 1, 1) => Default::default(),
        _ => return Ok(None),
    };
    if contains(body, |inner| matches!(inner, Expr::Return(_) | Expr::Try(_))) {
        let message = "a closure in a kernel cannot use `return` or `?`: use `if` and `else`";
        return Err(Error::new_spanned(body, message));
    }
    if name == "partition_point" {
        return Ok(Some(parse_quote_spanned!(span=> ({
            let #subject = &#receiver;
            let (mut #low, mut #high) = (0_usize, #subject.len());
            while #low < #high {
                let #value = #low.wrapping_add(#high.wrapping_sub(#low) / 2);
                if { let #param = &#subject[#value]; #body } {
                    #low = #value.wrapping_add(1);
                } else {
                    #high = #value;
                }
            }
            #low
        }))));
    }
    let default = (call.args.len() == 2).then(|| quote_spanned!(span=> let #low = #first;));
    let param = param.iter();
    Ok(Some(parse_quote_spanned!(span=> ({
        let #subject = #receiver;
        #default
        match #subject { Some(#value) => { #(let #param = #value;)* #some } None => #none }
    }))))
}
