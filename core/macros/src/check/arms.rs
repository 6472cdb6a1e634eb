//! Refuses patterns whose result hangs on an order that rustc chooses for itself.

use syn::{Arm, Expr, Lit, Pat};

use crate::parse::hints::{has_its_own_name, is_constant, is_unit_variant};
use crate::parse::syntax::{Number, any_pattern, contains, last, number, subpatterns};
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
    let has_one = match pattern {
        Pat::Lit(literal) => is_negative_zero(&Expr::Lit(literal.clone())),
        Pat::Range(range) => range.end.as_deref().is_some_and(is_negative_zero),
        _ => false,
    };
    if has_one {
        let message = "`0.0` matches both zeros: write it in place of `-0.0`, and give a tiny `f64` its suffix";
        errors.at(pattern, message);
    }
}

/// Whether a literal may be -0, to which a tiny `f32` is rounded too.
fn is_negative_zero(literal: &Expr) -> bool {
    let Some(Number::Float(double, single)) = number(literal) else { return false };
    let is_double =
        contains(literal, |part| matches!(part, Expr::Lit(it) if it.lit.suffix() == "f64"));
    double.is_sign_negative() && (double == 0.0 || (single == 0.0 && !is_double))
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
        Pat::Ident(name) => (name.ident == "None").then(|| name.ident.to_string()),
        Pat::Path(path) => is_unit_variant(&path.path).then(|| last(&path.path).to_string()),
        Pat::Struct(syn::PatStruct { path, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { path, .. }) => {
            has_its_own_name(path).then(|| last(path).to_string())
        }
        Pat::Lit(syn::PatLit { lit: Lit::Bool(value), .. }) => Some(value.value.to_string()),
        Pat::Lit(literal) => match number(&Expr::Lit(literal.clone()))? {
            Number::Int(value) => Some(value.to_string()),
            Number::Float(..) => None,
        },
        _ => None,
    }
}
