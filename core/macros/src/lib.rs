//! The procedural macros of zipwise. Use them through the `zipwise` crate.
//!
//! Each kernel body becomes two copies. The *native* copy is the user's code with whatever can
//! fault, and every method, routed through the library; the CPU inlines it. The *twin* runs once
//! over symbolic values and records IR. rustc infers the types and resolves the names of both.

mod body;
mod derive;
mod derived;
mod items;
mod kernel;
mod names;
mod types;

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
    kernel::expand(input.into())
        .unwrap_or_else(|error| {
            let errors = error.into_compile_error();
            quote::quote!({ #errors })
        })
        .into()
}

/// Lets kernels call a function, or the functions of an `impl` block.
///
/// The item stays callable from ordinary Rust, where it is untouched. One that reads device data,
/// such as an `Array` or a `Grid`, is not ordinary Rust: mark it `#[kernel_fn(kernel_only)]`.
#[proc_macro_attribute]
pub fn kernel_fn(options: TokenStream, item: TokenStream) -> TokenStream {
    items::kernel_fn(options.into(), item.into()).into()
}

/// Makes a `Copy` struct of elements, or a fieldless enum, an element.
#[proc_macro_derive(Element)]
pub fn derive_element(input: TokenStream) -> TokenStream {
    output(derive::element(&parse_macro_input!(input)))
}

/// Lets kernels capture a struct of elements, arrays, grids and other such structs.
#[proc_macro_derive(Capture)]
pub fn derive_capture(input: TokenStream) -> TokenStream {
    output(derive::capture(&parse_macro_input!(input)))
}

/// Defines the library's own kernel methods: see `items::intrinsics`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn intrinsics(options: TokenStream, item: TokenStream) -> TokenStream {
    output(items::intrinsics::expand(options.into(), item.into()))
}

/// Gives the library's kernel methods to a generic type: see `items::extension`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn extension(options: TokenStream, item: TokenStream) -> TokenStream {
    output(items::extension::expand(options.into(), item.into()))
}

/// Stands in for the macro that `#[kernel_fn]` would have put beside a function.
#[doc(hidden)]
#[proc_macro]
pub fn unmarked(name: TokenStream) -> TokenStream {
    let name = parse_macro_input!(name as syn::Ident);
    let advice = match name.to_string().as_str() {
        "min" | "max" => format!(", or write `a.{name}(b)`"),
        "swap" | "replace" | "take" => format!(", or write `std::mem::{name}` in full"),
        _ => String::new(),
    };
    let message =
        format!("a kernel cannot call `{name}`: put `#[kernel_fn]` on its definition{advice}");
    output(Err(Error::new(name.span(), message)))
}
