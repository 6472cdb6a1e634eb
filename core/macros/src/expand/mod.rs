//! Writes the code for each macro.

mod body;
pub(crate) mod derive;
pub(crate) mod item;
mod kernel;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use crate::parse::hints::{RIVALLED, RIVALLED_BY_VALUE};
pub(crate) use kernel::kernel;

/// A trait for every type, whose methods Rust finds last. One that it finds earlier or beside them
/// makes a call of them an error.
pub(crate) fn rivals() -> TokenStream {
    let [names, by_value] = [RIVALLED, RIVALLED_BY_VALUE]
        .map(|names| names.split_whitespace().map(|name| Ident::new(name, Span::call_site())));
    quote!(
        /// What the methods of [`Rivals`] give.
        pub struct PutKernelFnOnYourTraitOrRenameItsMethod;

        /// Finds a user's methods with the names of the library's.
        #[allow(missing_docs, clippy::all)]
        pub trait Rivals: Sized {
            #(fn #by_value(self) -> PutKernelFnOnYourTraitOrRenameItsMethod {
                PutKernelFnOnYourTraitOrRenameItsMethod
            })*
            #(fn #names(&mut self) -> PutKernelFnOnYourTraitOrRenameItsMethod {
                PutKernelFnOnYourTraitOrRenameItsMethod
            })*
        }

        impl<T> Rivals for T {}
    )
}
