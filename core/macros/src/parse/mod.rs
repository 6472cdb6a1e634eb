//! Reads the user's items, and rewrites their sugar into a smaller language.

pub(crate) mod closure;
pub(crate) mod hints;
mod macros;
mod message;
pub(crate) mod signature;
pub(crate) mod sugar;
pub(crate) mod syntax;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// `tokens` without the invisible group around each `$label`, in which syn sees no label.
pub(crate) fn with_bare_lifetimes(tokens: TokenStream) -> TokenStream {
    let each = tokens.into_iter().map(|token| match token {
        TokenTree::Group(group) => {
            let inner = with_bare_lifetimes(group.stream());
            if group.delimiter() == Delimiter::None
                && syn::parse2::<syn::Lifetime>(inner.clone()).is_ok()
            {
                return inner;
            }
            let mut new = Group::new(group.delimiter(), inner);
            new.set_span(group.span());
            TokenTree::Group(new).into()
        }
        other => TokenStream::from(other),
    });
    each.collect()
}
