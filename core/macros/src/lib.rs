//! The procedural macros of zipwise. Use them through the `zipwise` crate.
//!
//! A body goes through `parse`, `check` and `expand`, and comes out three times:
//!
//! - The *native* copy is the user's code, with calls and whatever can fault routed through the
//!   library. The CPU runs it.
//! - The *typed* copy is alike, but never runs. rustc infers its types and resolves its names, and
//!   the library takes *notes* of the results.
//! - The *code* is its syntax as data. With the notes it makes the *twin*, which records IR.
//!
//! The macros decide nothing by spelling. Where they must guess, rustc checks the guess, so that a
//! wrong one is a compile error: see `parse::hints`.

mod check;
mod expand;
mod keys;
mod parse;
mod tokens;

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input};

fn output(result: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    result.unwrap_or_else(Error::into_compile_error).into()
}

/// Turns a closure into a kernel, which runs on any device.
///
/// The closure takes one typed parameter for each column of a row, and `&mut T` for a `&mut`
/// input. It returns an element, or a tuple of them to make several columns. It captures as a
/// Rust closure does, by reference or with `move`, but cannot change what it captures.
#[proc_macro]
pub fn kernel(input: TokenStream) -> TokenStream {
    // Several errors are several statements, so they need a block to be an expression.
    expand::kernel(parse::with_visible_groups(input.into()))
        .unwrap_or_else(|error| {
            let errors = error.into_compile_error();
            quote::quote!({ #errors })
        })
        .into()
}

/// Lets kernels use a function, a trait, the functions of an `impl` block, or a type's derives.
///
/// The item stays as it is for ordinary Rust. A function that reads device data, such as an `Array`
/// or a `Grid`, is not ordinary Rust: mark it `#[kernel_fn(kernel_only)]`.
///
/// On a struct or an enum it goes above the derives. Kernels can then use the type's derived
/// `PartialEq`, `PartialOrd`, `Ord` and `Default`, and make its values even if it is no element.
#[proc_macro_attribute]
pub fn kernel_fn(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::item::kernel_fn(options.into(), parse::with_visible_groups(item.into())).into()
}

/// Makes a `Copy` struct or enum of elements an element.
///
/// With `#[element(stands_for = other::Type)]` it is also a `StandIn` for that struct of another crate.
#[proc_macro_derive(Element, attributes(element, __zipwise_derives))]
pub fn derive_element(input: TokenStream) -> TokenStream {
    output(expand::derive::element(&parse_macro_input!(input)))
}

/// Lets kernels capture a struct of elements, arrays, grids and other such structs.
#[proc_macro_derive(Capture, attributes(__zipwise_derives))]
pub fn derive_capture(input: TokenStream) -> TokenStream {
    output(expand::derive::capture(&parse_macro_input!(input)))
}

/// Lets kernels make and match a type that is neither an element nor a capture.
#[doc(hidden)]
#[proc_macro_derive(Composite, attributes(__zipwise_derives))]
pub fn derive_composite(input: TokenStream) -> TokenStream {
    output(expand::derive::composite(&parse_macro_input!(input)))
}

/// Defines the library's own traits and functions for kernels: see `expand::item::intrinsics`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn intrinsics(options: TokenStream, item: TokenStream) -> TokenStream {
    output(expand::item::intrinsics::expand(options.into(), item.into()))
}

/// Gives the library's kernel methods to a generic type: see `expand::item::extension`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn extension(options: TokenStream, item: TokenStream) -> TokenStream {
    output(expand::item::extension::expand(options.into(), item.into()))
}

/// Stands in for the macro that `#[kernel_fn]` puts beside a function. std's go by their names.
#[doc(hidden)]
#[proc_macro]
pub fn unmarked(name: TokenStream) -> TokenStream {
    keys::by_name(&parse_macro_input!(name as syn::Ident)).into()
}

/// Stands in for the macro that `#[kernel_fn]` puts beside a trait: it keeps the second group.
#[doc(hidden)]
#[proc_macro]
pub fn unmarked_trait(choices: TokenStream) -> TokenStream {
    choices.into_iter().skip(1).take(1).collect()
}

/// Declares the trait that finds a user's methods with the names of the library's.
#[doc(hidden)]
#[proc_macro]
pub fn rivals(_: TokenStream) -> TokenStream {
    expand::rivals().into()
}
