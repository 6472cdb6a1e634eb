//! Uses the ranges of integers: what they decide becomes a constant, what fits is computed in 32
//! bits, and a division by a parameter becomes a multiplication.
//!
//! Each 64-bit value gets a twin that computes its low word alone. Whichever has no use is pruned.

use std::collections::HashMap;

use super::copy::{Copier, Rewrite};
use super::division;
use super::ranges::{Ranges, union};
use crate::ir::fold::{Range, fits};
use crate::ir::{Binary, Function, Op, Stmt, Ty, Unary, Value, VarType};

/// What is known besides the ranges.
pub(super) struct Known<'a> {
    /// For a divisor's parameter word, that of its reciprocal.
    pub(super) reciprocals: &'a HashMap<u32, u32>,
    /// Whether every table has fewer than 2^32 bytes.
    pub(super) small_tables: bool,
    /// Whether no check fails.
    pub(super) faultless: bool,
}

pub(super) fn narrow(function: &Function, ranges: &Ranges, known: &Known) -> Function {
    let narrowed = |(var, &range): (&VarType, &Range)| VarType {
        ty: word_for(range).filter(|_| var.ty.is_wide_int()).map_or(var.ty, |_| Ty::U32),
        ..*var
    };
    let vars: Vec<_> = function.vars.iter().zip(&ranges.vars).map(narrowed).collect();
    let copier = Copier::with_vars(function, vars.iter().copied());
    let mut rewrite = Narrow { copier, ranges, known, vars, lows: HashMap::new() };
    rewrite.block(&function.body);
    rewrite.copier.finish()
}

/// The 32-bit type that holds all of `range`.
fn word_for(range: Range) -> Option<Ty> {
    [Ty::U32, Ty::I32].into_iter().find(|&ty| fits(range, ty))
}

struct Narrow<'a> {
    copier: Copier<'a>,
    ranges: &'a Ranges,
    known: &'a Known<'a>,
    vars: Vec<VarType>,
    /// The `U32` twin of each 64-bit value.
    lows: HashMap<Value, Value>,
}

impl<'a> Rewrite<'a> for Narrow<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn statement(&mut self, stmt: &Stmt) {
        match *stmt {
            Stmt::Store { var, value, .. }
                if self.vars[var.0 as usize].ty != self.copier.original.ty(value) =>
            {
                let low = self.low(value);
                self.copier.builder.set(var, low);
            }
            Stmt::Check { .. } if self.known.faultless => {}
            _ => self.same_statement(stmt),
        }
    }

    fn value(&mut self, value: Value) -> Value {
        let (ty, range) = (self.copier.original.ty(value), self.ranges.values[value.0 as usize]);
        if !ty.is_float() && range.0 == range.1 {
            return self.copier.builder.constant(ty, range.0 as u64);
        } else if !ty.is_wide_int() {
            return self.of_lows(value).unwrap_or_else(|| self.whole(value));
        }
        let Some(low) = self.low_alone(value) else { return self.whole(value) };
        self.lows.insert(value, low);
        let Some(word) = word_for(range) else { return self.whole(value) };
        let word = self.copier.builder.cast(low, word);
        self.copier.builder.cast(word, ty)
    }
}

impl Narrow<'_> {
    /// An integer as a `U32`.
    fn low(&mut self, value: Value) -> Value {
        self.lows.get(&value).copied().unwrap_or_else(|| {
            let copy = self.copier.get(value);
            self.copier.builder.cast(copy, Ty::U32)
        })
    }

    /// The low word of a 64-bit `value`, if that takes only the low words of its operands.
    fn low_alone(&mut self, value: Value) -> Option<Value> {
        use Binary::*;
        let (original, [x, y]) = (self.copier.original, self.ranges.operands[value.0 as usize]);
        let op = match original.op(value) {
            Op::Load(var, _) if self.vars[var.0 as usize].ty == Ty::U32 => {
                return Some(self.copier.builder.get(var));
            }
            Op::Row | Op::Param(_) => Op::Cast(self.copier.same(value)),
            Op::Cast(a) if !original.ty(a).is_float() => return Some(self.low(a)),
            Op::Select(cond, a, b) => Op::Select(self.copier.get(cond), self.low(a), self.low(b)),
            Op::Unary(op @ (Unary::Neg | Unary::Not), a) => Op::Unary(op, self.low(a)),
            Op::Binary(op, a, b) => {
                let are_words = fits(x, Ty::U32) && fits(y, Ty::U32);
                match op {
                    Add | Sub | Mul | And | Or | Xor => {}
                    Shl if y.1 < 32 => {}
                    Shr if are_words && y.1 < 32 => {}
                    Min | Max if are_words => {}
                    Div | Rem if are_words => {
                        let operands = [self.low(a), self.low(b)];
                        return Some(self.divide(op, operands, b));
                    }
                    _ => return None,
                }
                Op::Binary(op, self.low(a), self.low(b))
            }
            _ => return None,
        };
        Some(self.copier.builder.emit(Ty::U32, op))
    }

    /// A `value` that is no 64-bit integer, if it takes only the low words of those that it reads.
    fn of_lows(&mut self, value: Value) -> Option<Value> {
        let (original, [x, y]) = (self.copier.original, self.ranges.operands[value.0 as usize]);
        let (ty, op) = original.values[value.0 as usize];
        let wide = op.operands().next().map(|a| original.ty(a)).filter(|ty| ty.is_wide_int())?;
        let word = match op {
            Op::Cast(_) => word_for(x)?,
            Op::Binary(..) if wide.is_signed() => word_for(union(x, y))?,
            // Wrapping keeps the order of unsigned numbers that lie within 2^32 around zero.
            Op::Binary(..) => {
                let (least, most) = union(union(x, y), (0, 0));
                (most - least < 1 << 32).then_some(Ty::U32)?
            }
            _ => return None,
        };
        let op = op.with_operands(|operand| {
            let low = self.low(operand);
            self.copier.builder.cast(low, word)
        });
        // An unsigned number that has wrapped below zero is no small float.
        let is_wrapped = ty.is_float() && !wide.is_signed() && word == Ty::I32;
        (!is_wrapped).then(|| self.copier.builder.emit(ty, op))
    }

    /// `value` in its own type.
    fn whole(&mut self, value: Value) -> Value {
        match self.copier.original.values[value.0 as usize] {
            (ty, Op::Binary(op @ (Binary::Div | Binary::Rem), a, b)) if ty.is_int() => {
                let operands = [a, b].map(|operand| self.copier.get(operand));
                self.divide(op, operands, b)
            }
            (ty, op @ Op::Fetch { .. }) if self.known.small_tables => {
                let op = op.with_operands(|at| self.low(at));
                self.copier.builder.emit(ty, op)
            }
            (ty, Op::Load(var, _)) if self.vars[var.0 as usize].ty != ty => {
                let held = self.ranges.vars[var.0 as usize];
                let b = &mut self.copier.builder;
                let low = b.get(var);
                let word = b.cast(low, word_for(held).expect("the variable was narrowed"));
                b.cast(word, ty)
            }
            _ => self.copier.same(value),
        }
    }

    /// `Div` or `Rem` of two values of the copy. `divisor` is the second in the original.
    fn divide(&mut self, op: Binary, [a, b]: [Value; 2], divisor: Value) -> Value {
        let ((ty, origin), builder) =
            (self.copier.original.values[divisor.0 as usize], &mut self.copier.builder);
        let word =
            if let Op::Param(word) = origin { self.known.reciprocals.get(&word) } else { None };
        let Some(&word) = word else { return builder.binary(op, a, b) };
        let width = division::word_of(builder.ty(a));
        let high_word = u32::from(width != division::word_of(ty));
        let reciprocal = builder.emit(width, Op::Param(word + high_word));
        division::divide(builder, op, [a, b, reciprocal])
    }
}
