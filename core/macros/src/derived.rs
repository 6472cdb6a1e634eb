//! Tells whether an element's `PartialEq` and `PartialOrd` are the derived ones.
//!
//! The twin compares field by field, which is right only for those. No bound says so, and rustc
//! hides an item's other derives from a derive, so they are read from the source file.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{Data, DeriveInput};

pub(crate) struct Derived {
    /// The item's attributes.
    head: String,
    presumed: bool,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn without_comments(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_once("//").map_or(line, |parts| parts.0));
    lines.collect::<Vec<_>>().join("\n")
}

impl Derived {
    pub(crate) fn of(input: &DeriveInput) -> Self {
        let site = Span::call_site().unwrap();
        let text = site.local_file().and_then(|file| std::fs::read_to_string(file).ok());
        let text = text.unwrap_or_default();
        let line: usize =
            text.split_inclusive('\n').take(site.line().saturating_sub(1)).map(str::len).sum();
        let column = text[line..].char_indices().nth(site.column().saturating_sub(1));
        let (before, after) = text.split_at(line + column.map_or(0, |(at, _)| at));
        let (before, after) = (without_comments(before), without_comments(after));
        let before = before.rsplit(['{', '}', ';']).next().filter(|head| head.contains("derive"));
        let list =
            before.map(|before| format!("{before} {}", after.split(')').next().unwrap_or("")));
        let presumed = list.is_none() && matches!(input.data, Data::Enum(_));
        // Derives in later attributes are not hidden.
        let later = input.attrs.iter().filter(|attr| attr.path().is_ident("derive"));
        let head = list.into_iter().chain(later.map(|attr| attr.to_token_stream().to_string()));
        Derived { head: head.collect::<Vec<_>>().join(" "), presumed }
    }

    /// Whether the trait `name` is derived. If the source cannot be read, an enum's is taken to be.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.presumed || words(&self.head).any(|word| word == name)
    }
}
