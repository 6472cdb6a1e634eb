//! Each construct of the kernel language means what it does in Rust.

// These tests write things the long way on purpose.
#![allow(clippy::all)]

mod aliasing;
mod captures;
mod casts;
mod chains;
mod closures;
mod complex;
mod control;
mod derefs;
mod elements;
mod enums;
mod evaluation;
mod everyday;
mod expressions;
mod faults;
mod functions;
mod generic;
mod glam;
mod loops;
mod names;
mod optimised;
mod options;
mod patterns;
mod references;
mod refusing_driver;
mod sequences;
mod strings;
mod types;
