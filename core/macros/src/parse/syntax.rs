//! Questions about syntax that several passes ask.

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, Ident, Lifetime, Lit, Pat, Type, UnOp};

/// The macro that desugaring leaves where Rust would panic. It holds the cause. If it is called, the
/// arguments are references to the values of a message, and it holds the closure that words that.
pub(crate) const FAULT: &str = "__zipwise_fault";
/// The library's macro that tells whether the caller checks for overflow.
pub(crate) const CHECKS_OVERFLOW: &str = "checks_overflow";

/// The last name of a path.
pub(crate) fn last(path: &syn::Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// Whether two names are one, with or without `r#`.
pub(crate) fn is_same(a: &Ident, b: &Ident) -> bool {
    a.unraw() == b.unraw()
}

/// `path` as a `use` can name it.
pub(crate) fn without_arguments(path: &syn::Path) -> syn::Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    path
}

/// `expr` without parentheses.
pub(crate) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

/// `ty` without parentheses.
pub(crate) fn bare_type(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare_type(&inner.elem),
        Type::Group(inner) => bare_type(&inner.elem),
        _ => ty,
    }
}

/// `ty` with `lifetime` in place of each that it names.
pub(crate) fn with_lifetime(ty: &Type, lifetime: &Lifetime) -> Type {
    struct Replace<'a>(&'a Lifetime);
    impl VisitMut for Replace<'_> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = self.0.clone();
        }
    }
    let mut ty = ty.clone();
    Replace(lifetime).visit_type_mut(&mut ty);
    ty
}

/// The reference and the `T` of `&[T]`, to which the library coerces its own arrays too.
pub(crate) fn shared_slice(ty: &Type) -> Option<(&syn::TypeReference, &Type)> {
    let Type::Reference(reference) = bare_type(ty) else { return None };
    let Type::Slice(slice) = bare_type(&reference.elem) else { return None };
    reference.mutability.is_none().then_some((reference, &slice.elem))
}

/// The place that a field, an index or a dereference is part of.
fn parent_place(expr: &Expr) -> Option<&Expr> {
    match bare(expr) {
        Expr::Field(field) => Some(&field.base),
        Expr::Index(index) => Some(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(&unary.expr),
        _ => None,
    }
}

/// A place, and each that it is part of.
pub(crate) fn ancestors(place: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(place), |place| parent_place(place)).map(bare)
}

/// The variable or the value that a place is part of.
pub(crate) fn root(place: &Expr) -> &Expr {
    ancestors(place).last().expect("a place is its own first ancestor")
}

/// Whether `expr` is a place with an index in it.
pub(crate) fn is_indexed(expr: &Expr) -> bool {
    ancestors(expr).any(|place| matches!(place, Expr::Index(_)))
}

/// Whether `test` holds for `expr` or an expression within it.
pub(crate) fn contains(expr: &Expr, mut test: impl FnMut(&Expr) -> bool) -> bool {
    struct Search<'a>(&'a mut dyn FnMut(&Expr) -> bool, bool);
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.1 = self.1 || (self.0)(expr);
            if !self.1 {
                visit::visit_expr(self, expr);
            }
        }
        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut search = Search(&mut test, false);
    search.visit_expr(expr);
    search.1
}

/// The patterns directly within `pattern`.
pub(crate) fn subpatterns(pattern: &Pat) -> Vec<&Pat> {
    match pattern {
        Pat::Ident(name) => name.subpat.iter().map(|(_, inner)| &**inner).collect(),
        Pat::Paren(syn::PatParen { pat, .. })
        | Pat::Reference(syn::PatReference { pat, .. })
        | Pat::Type(syn::PatType { pat, .. }) => vec![pat],
        Pat::Or(either) => either.cases.iter().collect(),
        Pat::Slice(syn::PatSlice { elems, .. })
        | Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => elems.iter().collect(),
        Pat::Struct(record) => record.fields.iter().map(|field| &*field.pat).collect(),
        _ => Vec::new(),
    }
}

/// Whether `test` holds for `pattern` or a pattern within it.
pub(crate) fn any_pattern(pattern: &Pat, test: &dyn Fn(&Pat) -> bool) -> bool {
    test(pattern) || subpatterns(pattern).into_iter().any(|inner| any_pattern(inner, test))
}

/// Whether `pattern` binds a name with `ref`.
pub(crate) fn has_ref(pattern: &Pat) -> bool {
    any_pattern(pattern, &|part| matches!(part, Pat::Ident(name) if name.by_ref.is_some()))
}

/// Whether an item of a pattern is `..` or `name @ ..`.
pub(crate) fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        other => matches!(other, Pat::Rest(_)),
    }
}

/// The operands of a chain of `&&` that has a `let`. Any other condition is its own.
pub(crate) fn conditions(expr: &Expr) -> Vec<&Expr> {
    fn conjuncts(expr: &Expr) -> Vec<&Expr> {
        match expr {
            Expr::Binary(and) if matches!(and.op, BinOp::And(_)) => {
                [conjuncts(&and.left), conjuncts(&and.right)].concat()
            }
            _ => vec![expr],
        }
    }
    let all = conjuncts(expr);
    if all.iter().any(|part| matches!(part, Expr::Let(_))) { all } else { vec![expr] }
}

/// A number that is written out, perhaps after `-` or `!`.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    Int(u128),
    Float(f64, f32),
}

/// The value of a literal that is no bool and no text.
pub(crate) fn number(expr: &Expr) -> Option<Number> {
    literal(expr).filter(|_| !matches!(bare(expr), Expr::Block(_)))
}

/// The value of a literal that takes its type from `cast`, which then names that type.
pub(crate) fn cast_literal(cast: &syn::ExprCast) -> Option<Number> {
    literal(&cast.expr).filter(|_| types_a_literal(cast))
}

/// The value of a block, if it has one.
pub(crate) fn tail(block: &syn::Block) -> Option<&Expr> {
    if let Some(syn::Stmt::Expr(tail, None)) = block.stmts.last() { Some(tail) } else { None }
}

/// Whether `cast` names the type of a literal. rustc passes that through signs, and to a block's end.
pub(crate) fn types_a_literal(cast: &syn::ExprCast) -> bool {
    fn is_open(expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Lit(syn::ExprLit { lit: lit @ (Lit::Int(_) | Lit::Float(_)), .. }) => {
                lit.suffix().is_empty()
            }
            Expr::Unary(unary) => is_open(&unary.expr),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Const(syn::ExprConst { block, .. }) => tail(block).is_some_and(is_open),
            _ => false,
        }
    }
    !matches!(bare_type(&cast.ty), Type::Infer(_)) && is_open(&cast.expr)
}

fn literal(expr: &Expr) -> Option<Number> {
    let float = |digits: &str| Some(Number::Float(digits.parse().ok()?, digits.parse().ok()?));
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit, .. }) => match lit {
            Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits()),
            Lit::Int(int) => {
                let negative = || int.base10_parse::<i128>().map(i128::cast_unsigned);
                int.base10_parse().or_else(|_| negative()).ok().map(Number::Int)
            }
            Lit::Float(real) => float(real.base10_digits()),
            Lit::Byte(byte) => Some(Number::Int(byte.value().into())),
            Lit::Char(letter) => Some(Number::Int(letter.value().into())),
            _ => None,
        },
        Expr::Unary(unary) => {
            let is_direct = matches!(bare(&unary.expr), Expr::Lit(_));
            Some(match (unary.op, literal(&unary.expr)?) {
                // Only a literal itself can be negated without overflow.
                (UnOp::Neg(_), Number::Int(bits)) if is_direct => Number::Int(bits.wrapping_neg()),
                (UnOp::Neg(_), Number::Float(double, single)) => Number::Float(-double, -single),
                (UnOp::Not(_), Number::Int(bits)) => Number::Int(!bits),
                _ => return None,
            })
        }
        Expr::Block(block) if block.label.is_none() => match &block.block.stmts[..] {
            [syn::Stmt::Expr(only, None)] => literal(only),
            _ => None,
        },
        _ => None,
    }
}

/// The library's name for an arithmetic or bit operator, and whether it assigns.
pub(crate) fn operator(op: &BinOp) -> Option<(&'static str, bool)> {
    Some(match op {
        BinOp::Add(_) => ("Add", false),
        BinOp::Sub(_) => ("Sub", false),
        BinOp::Mul(_) => ("Mul", false),
        BinOp::Div(_) => ("Div", false),
        BinOp::Rem(_) => ("Rem", false),
        BinOp::BitAnd(_) => ("BitAnd", false),
        BinOp::BitOr(_) => ("BitOr", false),
        BinOp::BitXor(_) => ("BitXor", false),
        BinOp::Shl(_) => ("Shl", false),
        BinOp::Shr(_) => ("Shr", false),
        BinOp::AddAssign(_) => ("Add", true),
        BinOp::SubAssign(_) => ("Sub", true),
        BinOp::MulAssign(_) => ("Mul", true),
        BinOp::DivAssign(_) => ("Div", true),
        BinOp::RemAssign(_) => ("Rem", true),
        BinOp::BitAndAssign(_) => ("BitAnd", true),
        BinOp::BitOrAssign(_) => ("BitOr", true),
        BinOp::BitXorAssign(_) => ("BitXor", true),
        BinOp::ShlAssign(_) => ("Shl", true),
        BinOp::ShrAssign(_) => ("Shr", true),
        _ => return None,
    })
}
