//! A small shader language, embedded in Rust, that emits SPIR-V.
//!
//! A [`Shader`] is one compute entry point under construction. Its values ([`Val`]) are the IR's
//! scalars, and their operations have the IR's meaning, which is Rust's. Control flow takes
//! closures, which run once, while the shader is written.

mod cast;
mod division;
mod float;
mod half;
mod ieee;
mod inline;
mod int;
mod memory;
mod module;
mod offset;
mod opaque;
mod rows;
mod shader;
mod subgroup;
mod validate;
mod value;
mod variable;
mod wide;

pub use float::FloatMethod;
pub(crate) use float::{FloatPolicy, contract};
pub(crate) use half::converts_halves;
pub(crate) use inline::{Environment, Outcome, Reach};
pub(crate) use memory::{Array, Buffer, Place};
pub(crate) use rows::{Rows, unit_of};
pub(crate) use rspirv::spirv::Op as Opcode;
pub(crate) use shader::{Branches, Shader, Target};
pub(crate) use validate::validate;
pub(crate) use value::Val;
