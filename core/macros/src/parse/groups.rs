//! The invisible groups that `macro_rules!` puts around its fragments. rustc forgets them in whatever a
//! procedural macro gives back, and their precedence with them.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::Expr;

/// `tokens`, with parentheses around each fragment that needs them. A `$label` loses its group, in which
/// syn sees no label.
pub(crate) fn with_visible_groups(tokens: TokenStream) -> TokenStream {
    let (mut tokens, mut all) = (tokens.into_iter().peekable(), TokenStream::new());
    while let Some(token) = tokens.next() {
        let TokenTree::Group(group) = token else {
            all.extend([token]);
            continue;
        };
        let inner = with_visible_groups(group.stream());
        let delimiter = match group.delimiter() {
            Delimiter::None if syn::parse2::<syn::Lifetime>(inner.clone()).is_ok() => {
                all.extend(inner);
                continue;
            }
            Delimiter::None if binds_loosely(&inner, tokens.peek()) => Delimiter::Parenthesis,
            delimiter => delimiter,
        };
        let mut new = Group::new(delimiter, inner);
        new.set_span(group.span());
        all.extend([TokenTree::Group(new)]);
    }
    all
}

/// Whether a neighbour could take a part of `fragment`. A pattern or a type that looks like such an
/// expression may have parentheses too.
fn binds_loosely(fragment: &TokenStream, next: Option<&TokenTree>) -> bool {
    let is_receiver = matches!(next, Some(TokenTree::Punct(dot)) if dot.as_char() == '.' && dot.spacing() == Spacing::Alone);
    // A negative number may be the end of a range in a pattern, which can have no parentheses.
    if syn::parse2::<syn::Lit>(fragment.clone()).is_ok() {
        return is_receiver;
    }
    match syn::parse2(fragment.clone()) {
        Ok(Expr::Range(range)) => range.start.is_some() || range.end.is_some(),
        // An attribute's `name = value` looks the same, but no operator follows it.
        Ok(Expr::Assign(_)) => {
            matches!(next, Some(TokenTree::Punct(op)) if !",;".contains(op.as_char()))
        }
        Ok(expr) => matches!(
            expr,
            Expr::Binary(_)
                | Expr::Break(_)
                | Expr::Return(_)
                | Expr::Cast(_)
                | Expr::Closure(_)
                | Expr::Reference(_)
                | Expr::Unary(_)
        ),
        Err(_) => false,
    }
}
