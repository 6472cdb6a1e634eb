//! Refuses patterns whose result hangs on an order that rustc chooses for itself.

use syn::{Arm, Expr, Lit, Pat};

use crate::parse::hints::is_constant;
use crate::parse::syntax::{Number, any_pattern, last, number, subpatterns};
use crate::tokens::Errors;

pub(super) fn check_guard(arm: &Arm, errors: &mut Errors) {
    let overlapping = overlapping(&arm.pat);
    let binds = |part: &Pat| matches!(part, Pat::Ident(name) if !is_constant(name));
    if arm.guard.is_some()
        && overlapping.len() > 1
        && overlapping.iter().any(|cases| any_pattern(cases, &binds))
    {
        let message = "rustc chooses in which order the guard sees these `|`s: write an arm for \
                       each case of one";
        errors.at(&arm.pat, message);
    }
}

/// Once one zero has matched, rustc takes it that the other cannot.
pub(super) fn check_zero(pattern: &Pat, errors: &mut Errors) {
    let is_negative_zero = |literal: &Expr| matches!(number(literal), Some(Number::Float(it, _)) if it == 0.0 && it.is_sign_negative());
    let has_one = match pattern {
        Pat::Lit(literal) => is_negative_zero(&Expr::Lit(literal.clone())),
        Pat::Range(range) => range.end.as_deref().is_some_and(is_negative_zero),
        _ => false,
    };
    if has_one {
        errors.at(pattern, "`0.0` matches both zeros: write it in place of `-0.0`");
    }
}

/// Each `|` within `pattern` of which two cases may match one value.
fn overlapping(pattern: &Pat) -> Vec<&Pat> {
    let parts = subpatterns(pattern);
    let may_overlap = |(at, case): (usize, &&Pat)| {
        head(case)
            .is_none_or(|own| parts[..at].iter().any(|other| head(other) == Some(own.clone())))
    };
    let is_one = matches!(pattern, Pat::Or(_)) && parts.iter().enumerate().any(may_overlap);
    parts.into_iter().flat_map(overlapping).chain(is_one.then_some(pattern)).collect()
}

/// The variant or the literal that a pattern asks for.
fn head(pattern: &Pat) -> Option<String> {
    match pattern {
        Pat::Ident(name) if is_constant(name) => Some(name.ident.to_string()),
        Pat::Path(syn::PatPath { path, .. })
        | Pat::Struct(syn::PatStruct { path, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { path, .. }) => Some(last(path).to_string()),
        Pat::Lit(syn::PatLit { lit: Lit::Bool(value), .. }) => Some(value.value.to_string()),
        Pat::Lit(literal) => match number(&Expr::Lit(literal.clone()))? {
            Number::Int(value) => Some(value.to_string()),
            Number::Float(..) => None,
        },
        _ => None,
    }
}
