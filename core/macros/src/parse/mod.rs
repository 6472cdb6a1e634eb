//! Reads the user's items, and rewrites their sugar into a smaller language.

pub(crate) mod closure;
mod groups;
pub(crate) mod hints;
mod macros;
mod message;
pub(crate) mod signature;
pub(crate) mod sugar;
pub(crate) mod syntax;

pub(crate) use groups::with_visible_groups;
