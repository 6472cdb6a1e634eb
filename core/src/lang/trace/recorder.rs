//! The state of a trace. It is thread-local, and borrowed for one step at a time.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use super::Sym;
use crate::error::fault::{Cause, Site};
use crate::error::{Error, ErrorKind, error};
use crate::ir::{Binary, Builder, Program, Ty, Unary, Value};
use crate::memory::shape::Shape;

#[derive(Default)]
pub(super) struct Recorder {
    pub(super) program: Program,
    pub(super) builder: Builder,
    /// The variables that stand for the columns updated in place.
    pub(super) updates: Vec<(u32, Sym, &'static Shape)>,
    /// How many filters have opened an `if` that the rest of the row runs in.
    pub(super) filters: usize,
    /// The loops being recorded, outermost first.
    pub(super) loops: Vec<OpenLoop>,
    /// How many loops have been opened, which is the time that stores go by.
    pub(super) clock: u32,
    /// The times of the loops that were recorded again. Their stores are gone.
    pub(super) abandoned: Vec<std::ops::RangeInclusive<u32>>,
    /// How often a pointer has been written to a variable.
    pub(super) pointers_written: u64,
    pub(super) error: Option<Error>,
}

pub(super) struct OpenLoop {
    pub(super) opened: u32,
    /// Whether it has read a store that has since learnt to hold more.
    pub(super) is_stale: bool,
}

thread_local! {
    // It has no destructor, so that other thread-locals' destructors can trace.
    static RECORDER: RefCell<ManuallyDrop<Option<Recorder>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
}

/// Runs `record` with `recorder`, and gives it back.
pub(super) fn recording(recorder: Recorder, record: &dyn Fn()) -> Recorder {
    let swap = |new| RECORDER.with_borrow_mut(|slot| std::mem::replace(&mut **slot, new));
    let outer = swap(Some(recorder));
    record();
    swap(outer).expect("every trace within it has ended")
}

pub(super) fn with<R>(step: impl FnOnce(&mut Recorder) -> R) -> R {
    RECORDER.with_borrow_mut(|slot| step(slot.as_mut().expect("a program is being traced")))
}

/// Appends to the function being traced.
pub fn build<R>(step: impl FnOnce(&mut Builder) -> R) -> R {
    with(|recorder| step(&mut recorder.builder))
}

/// A number that changes whenever a variable may have come to point elsewhere.
pub(crate) fn pointers_written() -> u64 {
    with(|recorder| recorder.pointers_written)
}

pub(crate) fn constant(ty: Ty, bits: u64) -> Value {
    build(|b| b.constant(ty, bits))
}

/// The bits of `value`, if it is a constant.
pub(crate) fn known(value: Value) -> Option<u64> {
    build(|b| b.as_const(value))
}

pub(super) fn ty(value: Value) -> Ty {
    build(|b| b.ty(value))
}

pub(crate) fn binary(op: Binary, a: Value, b: Value) -> Value {
    build(|builder| builder.binary(op, a, b))
}

pub(crate) fn binary_const(op: Binary, a: Value, bits: u64) -> Value {
    build(|b| b.binary_const(op, a, bits))
}

pub(super) fn unary(op: Unary, a: Value) -> Value {
    build(|b| b.unary(op, a))
}

pub(crate) fn not(a: Value) -> Value {
    unary(Unary::Not, a)
}

pub(super) fn select(cond: Value, a: Value, other: Value) -> Value {
    build(|b| b.select(cond, a, other))
}

pub(crate) fn cast(a: Value, ty: Ty) -> Value {
    build(|b| b.cast(a, ty))
}

/// Faults at the caller's location if `failed`.
#[track_caller]
pub(crate) fn check(failed: Value, cause: &'static Cause, details: Option<[Value; 2]>) {
    check_at(Site::here(cause), failed, details.as_slice().as_flattened());
}

/// Faults at `site` if `failed`.
pub(crate) fn check_at(site: Site, failed: Value, details: &[Value]) {
    with(|Recorder { program, builder, .. }| {
        if builder.as_const(failed) != Some(0) {
            let known = program.sites.iter().position(|known| *known == site);
            let at = known.unwrap_or_else(|| {
                program.sites.push(site);
                program.sites.len() - 1
            });
            builder.check(failed, at as u32, details);
        }
    });
}

/// Ends the trace in an error, for what is outside the language and has escaped the compiler.
pub(crate) fn unsupported(what: impl std::fmt::Display) {
    with(|Recorder { program, error: first, .. }| {
        let message = format!("the kernel at {} cannot run on a GPU: {what}", program.name);
        first.get_or_insert(error(ErrorKind::Unsupported, message));
    });
}

/// Whether the trace will end in an error.
pub(crate) fn has_failed() -> bool {
    with(|recorder| recorder.error.is_some())
}

/// Whether the program being traced allows fast math.
pub fn is_fast_math() -> bool {
    with(|recorder| recorder.program.fast_math)
}
