//! Every operator, method and cast of the integers and the half floats means what it does in Rust.
//!
//! Operands of 8 bits take every value. Wider ones take their edges, and seeded random values.

#[macro_use]
mod operations;

mod casts;
mod division;
mod halves;
mod idioms;
mod integers;

#[test]
fn this_package_has_the_assertions_that_its_name_says() {
    assert_eq!(cfg!(debug_assertions), !env!("CARGO_PKG_NAME").ends_with("wrapping"));
}
