//! The closure in `kernel!`.

use proc_macro2::TokenStream;
use syn::{Error, Expr, ExprClosure, Pat, Type};

use super::syntax::bare_type;
use crate::tokens::Errors;

pub(crate) struct Column {
    pub(crate) pattern: Pat,
    /// Its type, without `&mut`.
    pub(crate) ty: Type,
    pub(crate) in_place: bool,
}

pub(crate) fn parse(input: TokenStream) -> syn::Result<(ExprClosure, Vec<Column>)> {
    let parser = |input: syn::parse::ParseStream| {
        let expr = input.parse::<Expr>()?;
        input.parse::<Option<syn::Token![,]>>().map(|_| expr)
    };
    let mut expr = syn::parse::Parser::parse2(parser, input)?;
    while let Expr::Group(group) = expr {
        expr = *group.expr;
    }
    match expr {
        Expr::Closure(closure) if closure.asyncness.is_none() => {
            columns(&closure).map(|columns| (closure, columns))
        }
        other => {
            Err(Error::new_spanned(other, "`kernel!` takes a closure, such as `|x: f32| x * 2.0`"))
        }
    }
}

fn columns(closure: &ExprClosure) -> syn::Result<Vec<Column>> {
    let (mut columns, mut errors) = (Vec::new(), Errors::default());
    for input in &closure.inputs {
        let Pat::Type(typed) = input else {
            errors.at(input, "give this kernel parameter its column's type, as in `x: f32`");
            continue;
        };
        let (ty, in_place) = match bare_type(&typed.ty) {
            Type::Reference(reference) if reference.mutability.is_some() => {
                (&*reference.elem, true)
            }
            Type::Reference(reference) => {
                errors.at(reference, "a kernel takes a column by value: remove the `&`");
                continue;
            }
            ty => (ty, false),
        };
        columns.push(Column { pattern: (*typed.pat).clone(), ty: ty.clone(), in_place });
    }
    errors.finish().map(|()| columns)
}
