//! An estimate of the work in a function.

use crate::ir::{Binary, Function, Op, Stmt, Ty, Unary};

/// A variable larger than this is in memory, where copies of it gain nothing.
const LARGE_VARIABLE: u32 = 16;

/// What one call of a function costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Roughly, the instructions of its code.
    pub operations: u32,
    /// Whether it has a loop or a large variable, so that a thread should call it only once.
    pub heavy: bool,
}

impl Cost {
    /// The cost of `function`.
    pub fn of(function: &Function) -> Cost {
        let mut operations = function.results.len() as u32;
        function.any_stmt(|stmt| {
            operations += match *stmt {
                Stmt::Let(value) => weight(function.ty(value), function.op(value)),
                _ => 2,
            };
            false
        });
        let large = function.vars.iter().any(|var| var.len > LARGE_VARIABLE);
        Cost { operations, heavy: large || function.has_loop() }
    }

    /// The cost of calling both.
    pub fn and(self, other: Cost) -> Cost {
        Cost { operations: self.operations + other.operations, heavy: self.heavy || other.heavy }
    }
}

pub(super) fn weight(ty: Ty, op: Op) -> u32 {
    match op {
        Op::Binary(Binary::Rem, ..) if ty.is_float() => 100,
        Op::Binary(Binary::Div | Binary::Rem, ..) if ty.is_wide_int() => 60,
        Op::Binary(Binary::Div | Binary::Rem, ..) | Op::Unary(Unary::Sqrt, _) => 20,
        _ => 1,
    }
}
