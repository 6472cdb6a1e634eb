//! The integer operations that lanes lack, made of those that they have.

use zipwise_core::ir::Binary::{self, *};
use zipwise_core::ir::{Ty, Unary};

use super::arithmetic::Val;
use super::builder::Builder;
use crate::lanes::listing::{Class, Expr, Relation, Scalar, Test};

/// The bits whose position has bit `level` clear: `0x55..`, `0x33..`, `0x0f..` and so on.
fn lower_halves(level: u32) -> u64 {
    u64::MAX / ((1 << (1 << level)) + 1)
}

impl Builder<'_> {
    /// `Div` or `Rem` of integers. A zero divisor gives anything.
    pub(super) fn divide(&mut self, op: Binary, a: Val, b: Val) -> Val {
        if !a.ty.is_signed() {
            return self.divide_unsigned(op, a, b);
        }
        let signs = [a, b].map(|x| self.binary_by(Shr, x, (a.ty.bits() - 1).into()));
        let [above, below] = [(a, signs[0]), (b, signs[1])].map(|(x, sign)| {
            let magnitude = self.negated_by(sign, x);
            self.cast(magnitude, a.ty.unsigned())
        });
        let magnitude = self.divide_unsigned(op, above, below);
        let sign = if op == Div { self.binary(Xor, signs[0], signs[1]) } else { signs[0] };
        let magnitude = self.cast(magnitude, a.ty);
        self.negated_by(sign, magnitude)
    }

    /// `-x` where `sign` is -1, and `x` where it is 0.
    fn negated_by(&mut self, sign: Val, x: Val) -> Val {
        let flipped = self.binary(Xor, x, sign);
        self.binary(Sub, flipped, sign)
    }

    fn divide_unsigned(&mut self, op: Binary, a: Val, b: Val) -> Val {
        if let Some(bits) = self.known(b).filter(|bits| bits.is_power_of_two()) {
            let (op, by) = if op == Div { (Shr, bits.ilog2().into()) } else { (And, bits - 1) };
            return self.binary_by(op, a, by);
        }
        let quotient = if self.is_uniform(b) {
            let divisor = self.not_zero(b.reg);
            match self.is_uniform(a) {
                true => Val::uniform(a.ty, self.divide_scalars(a.reg, divisor).0),
                false => self.divide_by_shared(a, Val::uniform(b.ty, divisor)),
            }
        } else if a.ty == Ty::U64 {
            let (a, b) = (self.in_lanes(a), self.in_lanes(b));
            let b = self.binary_by(Max, b, 1);
            self.lanes(a.ty, Expr::Binary(Div, a.reg, b.reg))
        } else {
            // With this many bits to spare, no quotient rounds up to the next whole number.
            let float = if a.ty == Ty::U32 { Ty::F64 } else { Ty::F32 };
            let (above, below) = (self.cast(a, float), self.cast(b, float));
            let ratio = self.binary(Div, above, below);
            self.cast(ratio, a.ty)
        };
        if op == Div {
            return quotient;
        }
        let whole = self.binary(Mul, quotient, b);
        self.binary(Sub, a, whole)
    }

    /// Multiplies by the rounded-up reciprocal of a scalar, which has one bit more than a lane.
    fn divide_by_shared(&mut self, a: Val, divisor: Val) -> Val {
        let (zero, one, all) = (self.number(0), self.number(1), self.number(64));
        let below = self.scalar(Scalar::Sub, divisor.reg, one);
        let zeros = match self.known_bits(below) {
            Some(bits) => self.number(bits.leading_zeros().into()),
            None => self.emit(Class::Scalar, Expr::LeadingZeros(below)),
        };
        let log = self.scalar(Scalar::Sub, all, zeros);
        let power = self.scalar(Scalar::Shl, one, log);
        let power = self.choose(Test(Relation::Equal, log, all), zero, power);
        let excess = self.scalar(Scalar::Sub, power, divisor.reg);
        let fraction = self.scalar(Scalar::Fraction, excess, divisor.reg);
        let factor = self.scalar_by(Scalar::Shr, fraction, (64 - a.ty.bits()).into());
        let factor = self.scalar(Scalar::Add, factor, one);
        let early = self.least(log, one);
        let late = self.scalar(Scalar::Sub, log, early);

        let a = self.in_lanes(a);
        let high = self.binary(MulHigh, a, Val::uniform(a.ty, factor));
        let rest = self.binary(Sub, a, high);
        let rest = self.binary(Shr, rest, Val::uniform(Ty::U32, early));
        let sum = self.binary(Add, high, rest);
        self.binary(Shr, sum, Val::uniform(Ty::U32, late))
    }

    /// `MulHigh` of `I64`s.
    pub(super) fn signed_high_half(&mut self, a: Val, b: Val) -> Val {
        let [left, right] = [a, b].map(|x| self.cast(x, Ty::U64));
        let high = self.binary(MulHigh, left, right);
        let high = self.cast(high, Ty::I64);
        [(a, b), (b, a)].into_iter().fold(high, |high, (x, other)| {
            let sign = self.binary_by(Shr, x, 63);
            let surplus = self.binary(And, sign, other);
            self.binary(Sub, high, surplus)
        })
    }

    /// A 64-bit integer as an `F64` that rounds to the same `F32`: what does not fit sets the last bit.
    pub(super) fn rounded_to_odd(&mut self, a: Val) -> Val {
        const LOST: u64 = (1 << 11) - 1;
        let a = self.in_lanes(a);
        let lost = self.binary_by(And, a, LOST);
        let carry = self.binary_by(Add, lost, LOST);
        let odd = self.binary(Or, a, carry);
        let odd = self.binary_by(And, odd, !LOST);
        let centred = self.binary_by(Add, a, u64::from(a.ty.is_signed()) << 52);
        let high = self.binary_by(And, centred, u64::MAX << 53);
        let fits = self.binary_by(Eq, high, 0);
        let exact = self.select(fits, a, odd);
        self.cast(exact, Ty::F64)
    }

    /// `CountOnes`, `LeadingZeros` or `TrailingZeros`.
    pub(super) fn count_bits(&mut self, op: Unary, a: Val) -> Val {
        let (levels, a) = (0..a.ty.bits().ilog2(), self.unsigned_bits(a));
        let counted = match op {
            Unary::CountOnes => a,
            Unary::LeadingZeros => {
                let smeared = levels.clone().fold(a, |x, level| {
                    let lower = self.binary_by(Shr, x, 1 << level);
                    self.binary(Or, x, lower)
                });
                self.unary(Unary::Not, smeared)
            }
            _ => {
                let (clear, below) = (self.unary(Unary::Not, a), self.binary_by(Sub, a, 1));
                self.binary(And, clear, below)
            }
        };
        let count = levels.fold(counted, |x, level| {
            let [low, high] = self.halves(x, level);
            self.binary(Add, low, high)
        });
        self.cast(count, Ty::U32)
    }

    pub(super) fn reverse_bits(&mut self, a: Val) -> Val {
        let unsigned = self.unsigned_bits(a);
        let reversed = (0..a.ty.bits().ilog2()).fold(unsigned, |x, level| {
            let [low, high] = self.halves(x, level);
            let low = self.binary_by(Shl, low, 1 << level);
            self.binary(Or, low, high)
        });
        self.cast(reversed, a.ty)
    }

    fn unsigned_bits(&mut self, a: Val) -> Val {
        let a = if self.is_uniform(a) { a } else { self.in_lanes(a) };
        self.cast(a, a.ty.unsigned())
    }

    /// The halves of each field of `2 << level` bits, both in the place of the lower one.
    fn halves(&mut self, x: Val, level: u32) -> [Val; 2] {
        [x, self.binary_by(Shr, x, 1 << level)].map(|x| self.binary_by(And, x, lower_halves(level)))
    }
}
