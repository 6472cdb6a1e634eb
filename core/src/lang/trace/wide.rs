//! Integers of 128 bits, as two of 64.

use super::Sym;
use super::flow::{branch, count};
use super::number::Numeric;
use super::recorder::{binary, binary_const, cast, constant, not, select, ty, unary};
use crate::ir::Binary::{self, *};
use crate::ir::{Ty, Unary, Value};

/// A `u128`, or an `i128` if `signed`. Both halves are `U64`s.
#[derive(Clone, Copy)]
pub struct Wide {
    pub(super) low: Value,
    pub(super) high: Value,
    pub(super) signed: bool,
}

fn word(bits: u64) -> Value {
    constant(Ty::U64, bits)
}

/// `2^power` as a float of type `ty`.
fn two_to(ty: Ty, power: i32) -> Value {
    let (bias, digits) = if ty == Ty::F32 { (127, 23) } else { (1023, 52) };
    constant(ty, ((bias + power) as u64) << digits)
}

impl Wide {
    pub(super) fn constant(bits: u128, signed: bool) -> Wide {
        Wide { low: word(bits as u64), high: word((bits >> 64) as u64), signed }
    }

    /// `value as u128`, or `as i128` if `signed`.
    pub(super) fn from(value: Value, signed: bool) -> Wide {
        if ty(value).is_float() {
            return Wide::from_float(value, signed);
        }
        let sign = || cast(binary_const(Shr, cast(value, Ty::I64), 63), Ty::U64);
        let high = if ty(value).is_signed() { sign() } else { word(0) };
        Wide { low: cast(value, Ty::U64), high, signed }
    }

    fn from_float(value: Value, signed: bool) -> Wide {
        let float = ty(value);
        let size = if signed { unary(Unary::Abs, value) } else { value };
        // The high half has no more digits than the float, so each step is exact.
        let high = cast(binary(Mul, size, two_to(float, -64)), Ty::U64);
        let rest = binary(Sub, size, binary(Mul, cast(high, float), two_to(float, 64)));
        let whole = Wide { low: cast(rest, Ty::U64), high, signed };
        let limit = Wide::constant(u128::MAX >> u32::from(signed), signed);
        let is_beyond = binary(Le, binary_const(Add, limit.high, signed.into()), high);
        let is_negative = binary(Lt, value, constant(float, 0));
        match signed {
            true => {
                let limit = limit.each(|half| unary(Unary::Not, half)).select(is_negative, limit);
                limit.select(is_beyond, whole.negated_if(is_negative))
            }
            false => limit.select(is_beyond, whole),
        }
    }

    /// `self as to`.
    pub(super) fn narrowed(self, to: Ty) -> Value {
        if !to.is_float() {
            return cast(self.low, to);
        }
        // The top 64 bits round as all do, if the lowest of them says whether any more are set.
        let size = self.magnitude();
        let excess = binary(Sub, constant(Ty::U32, 64), unary(Unary::LeadingZeros, size.high));
        let top = size.shift(Shr, excess);
        let is_inexact = top.shift(Shl, excess).binary(Ne, size).low();
        let rounded = cast(binary(Or, top.low, cast(is_inexact, Ty::U64)), to);
        let halves =
            [binary_const(Shr, excess, 1), binary_const(Shr, binary_const(Add, excess, 1), 1)];
        let scaled = halves.map(|by| cast(binary(Shl, word(1), by), to));
        let result = binary(Mul, binary(Mul, rounded, scaled[0]), scaled[1]);
        select(self.is_negative(), unary(Unary::Neg, result), result)
    }

    fn each(self, change: impl Fn(Value) -> Value) -> Wide {
        Wide { low: change(self.low), high: change(self.high), ..self }
    }

    pub(super) fn select(self, cond: Value, other: Wide) -> Wide {
        let (low, high) = (select(cond, self.low, other.low), select(cond, self.high, other.high));
        Wide { low, high, ..self }
    }

    fn is_negative(self) -> Value {
        if self.signed { binary(Lt, word(u64::MAX >> 1), self.high) } else { constant(Ty::Bool, 0) }
    }

    fn negated_if(self, cond: Value) -> Wide {
        Wide::constant(0, self.signed).subtract(self).select(cond, self)
    }

    fn magnitude(self) -> Wide {
        Wide { signed: false, ..self.negated_if(self.is_negative()) }
    }

    fn add(self, other: Wide) -> Wide {
        let low = binary(Add, self.low, other.low);
        let carry = cast(binary(Lt, low, self.low), Ty::U64);
        Wide { low, high: binary(Add, binary(Add, self.high, other.high), carry), ..self }
    }

    fn subtract(self, other: Wide) -> Wide {
        let borrow = cast(binary(Lt, self.low, other.low), Ty::U64);
        let high = binary(Sub, binary(Sub, self.high, other.high), borrow);
        Wide { low: binary(Sub, self.low, other.low), high, ..self }
    }

    fn product(a: Value, b: Value) -> Wide {
        Wide { low: binary(Mul, a, b), high: binary(MulHigh, a, b), signed: false }
    }

    fn multiply(self, other: Wide) -> Wide {
        let Wide { low, high, .. } = Wide::product(self.low, other.low);
        let across =
            binary(Add, binary(Mul, self.low, other.high), binary(Mul, self.high, other.low));
        Wide { low, high: binary(Add, high, across), ..self }
    }

    fn multiply_high(self, other: Wide) -> Wide {
        let half = |value| Wide::from(value, false);
        let first =
            Wide::product(self.high, other.low).add(half(binary(MulHigh, self.low, other.low)));
        let second = Wide::product(self.low, other.high).add(half(first.low));
        let top = Wide::product(self.high, other.high).add(half(first.high)).add(half(second.high));
        let (top, zero) = (Wide { signed: self.signed, ..top }, Wide::constant(0, self.signed));
        top.subtract(other.select(self.is_negative(), zero))
            .subtract(self.select(other.is_negative(), zero))
    }

    fn is_less(self, other: Wide) -> Value {
        let top = |wide: Wide| cast(wide.high, Ty::int(8, self.signed));
        let same = binary(Eq, self.high, other.high);
        select(same, binary(Lt, self.low, other.low), binary(Lt, top(self), top(other)))
    }

    /// `wrapping_shl` or `wrapping_shr` by a `U32`.
    pub(super) fn shift(self, op: Binary, by: Value) -> Wide {
        let (is_far, by) =
            (binary_const(Ne, binary_const(And, by, 64), 0), binary_const(And, by, 63));
        let back = binary_const(Xor, by, 63);
        if op == Shl {
            let carried = binary(Shr, binary_const(Shr, self.low, 1), back);
            let (low, high) = (binary(Shl, self.low, by), binary(Shl, self.high, by));
            let near = Wide { low, high: binary(Or, high, carried), ..self };
            return Wide { low: word(0), high: low, ..self }.select(is_far, near);
        }
        let carried = binary(Shl, binary_const(Shl, self.high, 1), back);
        let high = cast(binary(Shr, cast(self.high, Ty::int(8, self.signed)), by), Ty::U64);
        let near = Wide { low: binary(Or, binary(Shr, self.low, by), carried), high, ..self };
        let fill = select(self.is_negative(), word(u64::MAX), word(0));
        Wide { low: high, high: fill, ..self }.select(is_far, near)
    }

    /// The quotient or the remainder of unsigned numbers: at once if both fit 64 bits, and else bit
    /// by bit.
    fn divide(self, op: Binary, divisor: Wide) -> Wide {
        let stored = |wide| Sym::from(Numeric::Wide(wide));
        let loaded = |place: &Sym| match Numeric::of(place) {
            Ok(Numeric::Wide(wide)) => wide,
            _ => unreachable!("a wide number was stored"),
        };
        let are_short = binary_const(Eq, binary(Or, self.high, divisor.high), 0);
        let result = branch(are_short, &mut |short| {
            if short {
                return Ok(stored(Wide::from(binary(op, self.low, divisor.low), false)));
            }
            let (quotient, rest) =
                (stored(self).spilled(), stored(Wide::constant(0, false)).spilled());
            count(128, &|_| {
                let (digits, before, one) =
                    (loaded(&quotient), loaded(&rest), constant(Ty::U32, 1));
                let next = Wide::from(binary_const(Shr, digits.high, 63), false);
                let doubled = before.shift(Shl, one).add(next);
                let is_carried = Wide { signed: true, ..before }.is_negative();
                let fits = binary(Or, is_carried, not(doubled.is_less(divisor)));
                rest.write(&stored(doubled.subtract(divisor).select(fits, doubled)));
                quotient.write(&stored(digits.shift(Shl, one).add(Wide::from(fits, false))));
            });
            Ok(if op == Div { quotient } else { rest }.read())
        });
        result.map_or(self, |result| loaded(&result))
    }

    pub(super) fn binary(self, op: Binary, other: Wide) -> Numeric {
        let differ =
            || binary(Or, binary(Xor, self.low, other.low), binary(Xor, self.high, other.high));
        Numeric::Wide(match op {
            Eq | Ne => return Numeric::Narrow(binary_const(op, differ(), 0)),
            Lt => return Numeric::Narrow(self.is_less(other)),
            Le => return Numeric::Narrow(not(other.is_less(self))),
            Add => self.add(other),
            Sub => self.subtract(other),
            Mul => self.multiply(other),
            MulHigh => self.multiply_high(other),
            Min => self.select(self.is_less(other), other),
            Max => other.select(self.is_less(other), self),
            Shl | Shr => self.shift(op, cast(other.low, Ty::U32)),
            Div | Rem => {
                let size = self.magnitude().divide(op, other.magnitude());
                let flips = if op == Div { other.is_negative() } else { constant(Ty::Bool, 0) };
                Wide { signed: self.signed, ..size }.negated_if(binary(
                    Xor,
                    self.is_negative(),
                    flips,
                ))
            }
            _ => Wide {
                low: binary(op, self.low, other.low),
                high: binary(op, self.high, other.high),
                ..self
            },
        })
    }

    pub(super) fn unary(self, op: Unary) -> Numeric {
        if op == Unary::Neg {
            return Numeric::Wide(self.negated_if(constant(Ty::Bool, 1)));
        }
        let Wide { low, high, .. } = self.each(|half| unary(op, half));
        let both = || binary(Add, low, high);
        Numeric::Narrow(match op {
            Unary::CountOnes => both(),
            Unary::LeadingZeros => select(binary_const(Eq, self.high, 0), both(), high),
            Unary::TrailingZeros => select(binary_const(Eq, self.low, 0), both(), low),
            Unary::ReverseBits => return Numeric::Wide(Wide { low: high, high: low, ..self }),
            _ => return Numeric::Wide(Wide { low, high, ..self }),
        })
    }
}
