//! The twin of a body: its syntax as data, and the interpreter that records it.
//!
//! [`code`] has no types and names no item. For each thing that rustc decides, it has the number of
//! a [`note`]: a literal's type, a constant's value, the function that a call leads to. The macros
//! take the notes from a copy of the body that is type-checked but never runs.

mod access;
mod borrowed;
mod call;
pub mod code;
mod control;
mod expression;
pub(crate) mod function;
pub mod hiding;
pub mod literal;
pub(crate) mod note;
mod pattern;
mod place;
pub(crate) mod rival;
pub(crate) mod shown;

use std::rc::Rc;

pub(crate) use call::{Lambda, invoke, with_state_in_variables};
use code::Code;
use note::Note;
pub(crate) use place::{fits, indexed};

use super::trace::Sym;
use super::trace::flow::Exit;
use super::trace::number::Caller;

/// One call of a function or a closure.
struct Frame {
    code: &'static Code,
    notes: Rc<[Note]>,
    caller: Caller,
    /// The place of each variable. One that cannot change is its value.
    variables: Vec<Sym>,
    /// Where `break` goes for each label, and `continue` if it is a loop's.
    labels: Vec<[Option<Rc<Exit>>; 2]>,
    /// Where `return` goes.
    exit: Option<Rc<Exit>>,
}
