//! Lines: integers that rise by a constant from row to row, and the operations that keep them so.

use zipwise_core::ir::{Binary, Ty};

use super::Outlook;
use super::arithmetic::Val;
use super::builder::{Builder, FAR};
use crate::lanes::listing::{Expr, Reg, Relation, Scalar, Test};

/// A steeper line would wrap too often.
const STEEPEST: u64 = 1 << 16;
/// A line is not cut into pieces that are known to be shorter than this.
const SHORTEST_PIECE: u64 = 64;

impl Builder<'_> {
    /// `a op b` of two lines, if that is a line too.
    pub(super) fn line_binary(&mut self, op: Binary, a: Val, b: Val) -> Option<Val> {
        use Binary::*;
        let factor = |x: Val| self.known(x).map(|bits| bits as i64);
        let stride = match op {
            Eq | Ne | Lt | Le => return Some(self.line_compare(op, a, b)),
            _ if a.stride == 0 && b.stride == 0 => 0,
            Add => a.stride + b.stride,
            Sub => a.stride - b.stride,
            Mul if a.stride == 0 => b.stride.checked_mul(factor(a)?)?,
            Mul => a.stride.checked_mul(factor(b)?)?,
            Shl => a.stride.checked_mul(1 << (factor(b)? as u32 % a.ty.bits()).min(32))?,
            _ => return self.piecewise(op, a, b),
        };
        (stride.unsigned_abs() <= STEEPEST).then_some(())?;
        Some(Val { ty: a.ty, reg: self.starts_binary(op, a, b)?, stride })
    }

    /// `a op b` in the first row of the run, if scalars have that operation.
    fn starts_binary(&mut self, op: Binary, a: Val, b: Val) -> Option<Reg> {
        let is_signed = a.ty.is_signed();
        let (op, may_wrap) = match op {
            Binary::Add => (Scalar::Add, true),
            Binary::Sub => (Scalar::Sub, true),
            Binary::Mul => (Scalar::Mul, true),
            Binary::And => (Scalar::And, false),
            Binary::Or => (Scalar::Or, false),
            Binary::Xor => (Scalar::Xor, false),
            Binary::Shl => (Scalar::Shl, true),
            Binary::Shr => (if is_signed { Scalar::Sar } else { Scalar::Shr }, false),
            Binary::Min => return Some(self.choose(less(a, b), a.reg, b.reg)),
            Binary::Max => return Some(self.choose(less(a, b), b.reg, a.reg)),
            _ => return None,
        };
        let right = match op {
            Scalar::Shl | Scalar::Shr | Scalar::Sar => {
                self.scalar_by(Scalar::And, b.reg, u64::from(a.ty.bits() - 1))
            }
            _ => b.reg,
        };
        let result = self.scalar(op, a.reg, right);
        Some(if may_wrap { self.extend(a.ty, result) } else { result })
    }

    /// A comparison of two lines. The run ends where its outcome would change.
    fn line_compare(&mut self, op: Binary, a: Val, b: Val) -> Val {
        let test = match op {
            Binary::Lt => self.line_less(a, b),
            Binary::Le => self.line_less(b, a).negated(),
            _ => {
                if a.stride != b.stride {
                    _ = (self.line_less(a, b), self.line_less(b, a));
                }
                let equal = Test(Relation::Equal, a.reg, b.reg);
                if op == Binary::Eq { equal } else { equal.negated() }
            }
        };
        Val::uniform(Ty::Bool, self.choose_bits(test, 1, 0))
    }

    fn line_less(&mut self, a: Val, b: Val) -> Test {
        let (test, far) = (less(a, b), self.number(FAR));
        self.keep_from_wrapping(a);
        self.keep_from_wrapping(b);
        let [while_less, while_not] = self.crossing(a, b).map(|rows| rows.unwrap_or(far));
        let rows = self.choose(test, while_less, while_not);
        self.bend(rows);
        test
    }

    /// Lets only those rows go on for which `a < b` is `wanted`.
    pub(super) fn require_less(&mut self, a: Val, b: Val, wanted: bool) {
        let (test, far, none) = (less(a, b), self.number(FAR), self.number(0));
        let rows = self.crossing(a, b)[usize::from(!wanted)];
        // A line meets one that stands still before it can wrap.
        if rows.is_none() || (a.stride != 0 && b.stride != 0) {
            self.keep_from_wrapping(a);
            self.keep_from_wrapping(b);
        }
        let rows = rows.unwrap_or(far);
        let rows = self.choose(if wanted { test } else { test.negated() }, rows, none);
        self.limit(rows);
    }

    /// For how many rows `a < b` stays true if it starts so, and for how many it stays false. `None`
    /// is for ever. Neither line may wrap before then.
    fn crossing(&mut self, a: Val, b: Val) -> [Option<Reg>; 2] {
        let gain = a.stride - b.stride;
        let [lead, gap] = [(a, b), (b, a)].map(|(a, b)| self.scalar(Scalar::Sub, a.reg, b.reg));
        let while_less = match gain {
            ..=0 => None,
            1 => Some(gap),
            _ => {
                let distance = self.scalar_by(Scalar::Sub, gap, 1);
                Some(self.rows_within(a.ty, distance, gain))
            }
        };
        [while_less, (gain < 0).then(|| self.rows_within(a.ty, lead, gain))]
    }

    /// For how many rows a line of type `ty` stays within `distance` of its start.
    fn rows_within(&mut self, ty: Ty, distance: Reg, stride: i64) -> Reg {
        let far = self.number(FAR * 2 * STEEPEST);
        let distance = if ty.bytes() == 8 { self.least(distance, far) } else { distance };
        let steps = self.scalar_by(Scalar::Div, distance, stride.unsigned_abs());
        self.scalar_by(Scalar::Add, steps, 1)
    }

    /// Ends the run before `line` passes the end of its type.
    pub(super) fn keep_from_wrapping(&mut self, line: Val) {
        if line.stride != 0 {
            let (least, greatest) = line.ty.range();
            let [least, greatest] = [least, greatest].map(|end| self.number(end as u64));
            let (high, low) =
                if line.stride > 0 { (greatest, line.reg) } else { (line.reg, least) };
            let distance = self.scalar(Scalar::Sub, high, low);
            let rows = self.rows_within(line.ty, distance, line.stride);
            self.bend(rows);
        }
    }

    /// An operation that gives a line only for a while, such as a coordinate that is clamped or that
    /// wraps around.
    fn piecewise(&mut self, op: Binary, a: Val, b: Val) -> Option<Val> {
        if self.outlook == Outlook::General || (a.stride != 0 && b.stride != 0) {
            return None;
        }
        let (line, other) = if a.stride == 0 { (b, a) } else { (a, b) };
        let period = match op {
            // A line that falls is as a rule what is left of a slice, which `zip` or `take` cuts short.
            Binary::Min if line.stride < 0 && self.outlook == Outlook::Interior => {
                self.require_less(line, other, false);
                return Some(other);
            }
            Binary::Min | Binary::Max => {
                let (high, low) = if op == Binary::Min { (other, line) } else { (line, other) };
                self.require_less(high, low, false);
                return Some(line);
            }
            _ if line.stride != 1 => return None,
            Binary::And => self.scalar_by(Scalar::Add, other.reg, 1),
            Binary::Div | Binary::Rem if b.stride == 0 => b.reg,
            Binary::Shr if b.stride == 0 => self.number(1 << (self.known(b)? as u32 % a.ty.bits())),
            _ => return None,
        };
        let suits = |period: u64| {
            (SHORTEST_PIECE..FAR).contains(&period)
                && (op != Binary::And || period.is_power_of_two())
        };
        self.known_bits(period).is_none_or(suits).then_some(())?;
        let zero = self.number(0);
        self.require(Test(Relation::Less, zero, period));
        if op == Binary::And {
            let stray = self.scalar(Scalar::And, period, other.reg);
            self.require(Test(Relation::Equal, stray, zero));
        }
        if line.ty.is_signed() {
            self.require(Test(Relation::NotLess, line.reg, zero));
        }
        self.keep_from_wrapping(line);
        let (quotient, remainder) = self.cut(line.reg, period);
        Some(match op {
            Binary::Div | Binary::Shr => Val::uniform(line.ty, quotient),
            _ => Val { reg: remainder, ..line },
        })
    }

    /// The quotient and remainder of a line that starts at `start` and rises by one. The run ends
    /// where the quotient would change.
    pub(super) fn cut(&mut self, start: Reg, period: Reg) -> (Reg, Reg) {
        let period = self.not_zero(period);
        let (quotient, remainder) = self.divide_scalars(start, period);
        let rows = self.scalar(Scalar::Sub, period, remainder);
        self.bend(rows);
        (quotient, remainder)
    }

    /// The scalar `divisor`, or 1 for 0.
    pub(super) fn not_zero(&mut self, divisor: Reg) -> Reg {
        let (zero, one) = (self.number(0), self.number(1));
        self.choose(Test(Relation::Equal, divisor, zero), one, divisor)
    }

    /// The quotient and remainder of unsigned scalars. The divisor must not be zero.
    pub(super) fn divide_scalars(&mut self, a: Reg, divisor: Reg) -> (Reg, Reg) {
        let quotient = self.scalar(Scalar::Div, a, divisor);
        let whole = self.scalar(Scalar::Mul, quotient, divisor);
        (quotient, self.scalar(Scalar::Sub, a, whole))
    }

    /// `start` as it was before it was wrapped to its type, if the outlook is that this changed nothing.
    /// That shows which coordinates differ by a constant.
    fn unwrapped(&mut self, start: Reg) -> Reg {
        let mut plain = start;
        while let Some(Expr::Extend(_, inner)) = self.expr(plain) {
            plain = inner;
        }
        if plain == start || self.outlook == Outlook::General || !self.is_fixed(start) {
            return start;
        }
        self.require(Test(Relation::Equal, start, plain));
        plain
    }

    /// `line as ty`, for an integer type.
    pub(super) fn line_cast(&mut self, mut line: Val, ty: Ty) -> Val {
        let ((least, greatest), (floor, ceiling)) = (line.ty.range(), ty.range());
        if ty.bytes() > line.ty.bytes() && line.stride != 0 {
            self.keep_from_wrapping(line);
            line.reg = self.unwrapped(line.reg);
        }
        let fits = floor <= least && greatest <= ceiling;
        let cast = Val { ty, reg: if fits { line.reg } else { self.extend(ty, line.reg) }, ..line };
        // A narrow line would wrap too often.
        if ty.bytes() < 4 && line.stride != 0 { self.in_lanes(cast) } else { cast }
    }
}

/// Whether `a < b` in the first row of the run.
fn less(a: Val, b: Val) -> Test {
    Test(if a.ty.is_signed() { Relation::Less } else { Relation::Below }, a.reg, b.reg)
}
