//! Rust's operators and casts on numbers of any width, each after the checks that Rust makes.

use std::panic::Location;

use super::Sym;
use super::flow::{Flow, repeat, when};
use super::recorder::{
    binary, binary_const, build, cast, check_at, constant, known, not, select, ty, unary,
};
use super::sym::Kind;
use super::wide::Wide;
use crate::error::fault::{Cause, Site};
use crate::ir::{Binary, Ty, Unary, Value};
use crate::memory::shape::Shape;

/// Where an operation stands in the user's source, and whether overflow is a fault there.
#[derive(Clone, Copy)]
pub struct Caller {
    pub(crate) location: &'static Location<'static>,
    pub(crate) checks_overflow: bool,
    /// How many calls lead to it.
    pub(crate) depth: u32,
}

impl Caller {
    /// Faults here if `failed`.
    pub(crate) fn check(self, failed: Value, cause: &'static Cause, details: Option<[Value; 2]>) {
        check_at(
            Site { cause, location: self.location },
            failed,
            details.as_slice().as_flattened(),
        );
    }
}

/// An integer, a float or a bool.
#[derive(Clone, Copy)]
pub enum Numeric {
    Narrow(Value),
    Wide(Wide),
}

impl From<Numeric> for Sym {
    fn from(number: Numeric) -> Sym {
        match number {
            Numeric::Narrow(value) => value.into(),
            Numeric::Wide(Wide { low, high, signed }) => {
                let shape = match signed {
                    true => &Shape::Wide { signed: true },
                    false => &Shape::Wide { signed: false },
                };
                Sym::shaped(shape, [low.into(), high.into()])
            }
        }
    }
}

impl Numeric {
    /// The number behind all pointers. A half gives its bits, and an enum its discriminant.
    pub(crate) fn of(place: &Sym) -> Flow<Numeric> {
        Ok(match place.target().open() {
            Sym::Record(Kind::Shaped(&Shape::Wide { signed }), halves) => {
                Numeric::Wide(Wide { low: halves[0].scalar()?, high: halves[1].scalar()?, signed })
            }
            other => Numeric::Narrow(other.scalar()?),
        })
    }

    /// The integer of `shape` that has the low bits of `bits`.
    pub(crate) fn constant(shape: &Shape, bits: u128) -> Numeric {
        match (shape, shape.scalar()) {
            (_, Some(ty)) => Numeric::Narrow(constant(ty, bits as u64)),
            _ => Numeric::Wide(Wide::constant(bits, *shape == Shape::Wide { signed: true })),
        }
    }

    pub(crate) fn shape(self) -> Shape {
        match self {
            Numeric::Narrow(value) => Shape::Scalar(ty(value)),
            Numeric::Wide(wide) => Shape::Wide { signed: wide.signed },
        }
    }

    fn like(self, bits: u128) -> Numeric {
        Numeric::constant(&self.shape(), bits)
    }

    fn bits(self) -> u32 {
        8 * self.shape().size() as u32
    }

    fn is_int(self) -> bool {
        self.shape().scalar().is_none_or(Ty::is_int)
    }

    fn is_signed(self) -> bool {
        match self {
            Numeric::Narrow(value) => ty(value).is_signed(),
            Numeric::Wide(wide) => wide.signed,
        }
    }

    /// Its lowest scalar.
    pub(crate) fn low(self) -> Value {
        match self {
            Numeric::Narrow(low) | Numeric::Wide(Wide { low, .. }) => low,
        }
    }

    pub(crate) fn unary(self, op: Unary) -> Numeric {
        match self {
            Numeric::Narrow(a) => Numeric::Narrow(unary(op, a)),
            Numeric::Wide(a) => a.unary(op),
        }
    }

    pub(crate) fn binary(self, op: Binary, other: Numeric) -> Numeric {
        match (self, other) {
            (Numeric::Wide(a), Numeric::Wide(b)) => a.binary(op, b),
            (Numeric::Wide(a), Numeric::Narrow(by)) => Numeric::Wide(a.shift(op, by)),
            (Numeric::Narrow(a), b) => Numeric::Narrow(binary(op, a, b.low())),
        }
    }

    /// A comparison.
    pub(crate) fn test(self, op: Binary, other: Numeric) -> Value {
        self.binary(op, other).low()
    }

    fn select(self, cond: Value, other: Numeric) -> Numeric {
        match (self, other) {
            (Numeric::Wide(a), Numeric::Wide(b)) => Numeric::Wide(a.select(cond, b)),
            (a, b) => Numeric::Narrow(select(cond, a.low(), b.low())),
        }
    }

    /// `self as shape`.
    pub(crate) fn cast(self, shape: &Shape) -> Numeric {
        let signed = *shape == Shape::Wide { signed: true };
        match (self, shape.scalar()) {
            (Numeric::Narrow(a), Some(ty)) => Numeric::Narrow(cast(a, ty)),
            (Numeric::Narrow(a), None) => Numeric::Wide(Wide::from(a, signed)),
            (Numeric::Wide(a), Some(ty)) => Numeric::Narrow(a.narrowed(ty)),
            (Numeric::Wide(a), None) => Numeric::Wide(Wide { signed, ..a }),
        }
    }

    /// Whether integer `Add`, `Sub` or `Mul` wraps.
    pub(crate) fn overflows(self, op: Binary, b: Numeric) -> Value {
        use Binary::*;
        if let Numeric::Narrow(a) = self
            && build(|builder| builder.cannot_overflow(op, a, b.low()))
        {
            return constant(Ty::Bool, 0);
        }
        let (a, result, zero) = (self, self.binary(op, b), self.like(0));
        let signs = |x: Numeric, y| x.binary(And, y).test(Lt, zero);
        match (op, a.is_signed()) {
            (Add, false) => result.test(Lt, a),
            (Sub, false) => a.test(Lt, b),
            (Add, true) => signs(a.binary(Xor, result), b.binary(Xor, result)),
            (Sub, true) => signs(a.binary(Xor, result), a.binary(Xor, b)),
            (_, false) => a.binary(MulHigh, b).test(Ne, zero),
            (_, true) => {
                let top = Numeric::Narrow(constant(Ty::U32, (a.bits() - 1).into()));
                a.binary(MulHigh, b).test(Ne, result.binary(Shr, top))
            }
        }
    }

    fn is_least(self) -> Value {
        self.test(Binary::Eq, self.like(1 << (self.bits() - 1)))
    }

    /// `self op b`, as Rust's operator.
    pub(crate) fn operate(self, op: Binary, mut b: Numeric, caller: Caller) -> Numeric {
        use Binary::*;
        let (checked, check) =
            (caller.checks_overflow, |failed, why| caller.check(failed, why, None));
        match op {
            _ if !self.is_int() => {}
            Add if checked => check(self.overflows(op, b), Cause::ADD),
            Sub if checked => check(self.overflows(op, b), Cause::SUB),
            Mul if checked => check(self.overflows(op, b), Cause::MUL),
            Div | Rem => {
                let [zero, overflow] = match op {
                    Div => [Cause::DIV_BY_ZERO, Cause::DIV],
                    _ => [Cause::REM_BY_ZERO, Cause::REM],
                };
                check(b.test(Eq, b.like(0)), zero);
                if self.is_signed() {
                    check(binary(And, b.test(Eq, b.like(u128::MAX)), self.is_least()), overflow);
                }
            }
            Shl | Shr => {
                if checked {
                    let unsigned = b.shape().scalar().map(|ty| Shape::Scalar(ty.unsigned()));
                    let amount = b.cast(&unsigned.unwrap_or(Shape::Wide { signed: false }));
                    let fits = amount.test(Lt, amount.like(self.bits().into()));
                    check(not(fits), if op == Shl { Cause::SHL } else { Cause::SHR });
                }
                b = b.cast(&Shape::Scalar(Ty::U32));
            }
            _ => {}
        }
        self.binary(op, b)
    }

    /// `-self`, as Rust's operator.
    pub(crate) fn negate(self, caller: Caller) -> Numeric {
        if caller.checks_overflow && self.is_int() {
            caller.check(self.is_least(), Cause::NEG, None);
        }
        self.unary(Unary::Neg)
    }

    /// `overflowing_pow`, which needs no loop for a constant exponent.
    pub(crate) fn overflowing_pow(self, exponent: Value) -> Flow {
        let no = constant(Ty::Bool, 0);
        let start = [(self.like(1), no), (self, no)];
        let pair =
            |(number, wrapped): (Numeric, Value)| Sym::tuple([number.into(), wrapped.into()]);
        if let Some(exponent) = known(exponent) {
            let bits = 0..u64::BITS - exponent.leading_zeros();
            let end =
                bits.fold(start, |state, bit| raise(constant(Ty::Bool, exponent >> bit), state));
            return Ok(pair(end[0]));
        }
        let (state, rest) = (start.map(|part| pair(part).spilled()), Sym::from(exponent).spilled());
        let part =
            |place: &Sym| Ok((Numeric::of(&place.field("0")?)?, place.field("1")?.scalar()?));
        let round = |exit: &super::flow::Exit| {
            let bits = rest.scalar()?;
            when(binary_const(Binary::Eq, bits, 0), &mut || Err(exit.leave(Sym::unit())))?;
            let odd = binary_const(Binary::Ne, binary_const(Binary::And, bits, 1), 0);
            let next = raise(odd, [part(&state[0])?, part(&state[1])?]);
            state.iter().zip(next).for_each(|(place, part)| place.write(&pair(part)));
            rest.write(&binary_const(Binary::Shr, bits, 1).into());
            Flow::Ok(())
        };
        repeat(&mut |exit| _ = round(&exit))?;
        Ok(state[0].read())
    }
}

/// One bit of an exponent, on the result and the running square, each with whether it has wrapped.
fn raise(odd: Value, state: [(Numeric, Value); 2]) -> [(Numeric, Value); 2] {
    use Binary::{And, Mul, Or};
    let [(result, wrapped), (square, square_wrapped)] = state;
    let wraps = binary(Or, square_wrapped, result.overflows(Mul, square));
    [
        (
            result.binary(Mul, square).select(odd, result),
            binary(Or, wrapped, binary(And, odd, wraps)),
        ),
        (square.binary(Mul, square), binary(Or, square_wrapped, square.overflows(Mul, square))),
    ]
}
