//! Writes the code for each macro.

mod body;
pub(crate) mod derive;
pub(crate) mod item;
mod kernel;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use crate::parse::hints::RIVALLED;
use crate::tokens::rt;
pub(crate) use kernel::kernel;

/// A trait for every type, whose methods Rust finds last. One that it finds earlier or beside them
/// makes a call of them an error.
pub(crate) fn rivals() -> TokenStream {
    let names = RIVALLED.split_whitespace().map(|name| Ident::new(name, Span::call_site()));
    let rt = rt();
    let advice = quote!(#rt::rival::PutKernelFnOnYourTraitOrRenameItsMethod);
    quote!(
        /// Finds a user's methods with the names of the library's.
        #[allow(missing_docs, clippy::all)]
        pub trait Rivals: Sized {
            #(fn #names(&mut self) -> #advice { #advice })*
        }

        impl<T> Rivals for T {}
    )
}
