//! The operations that compute values.

use super::{Ty, Value, Var};

/// How a value is computed. Its type is stored beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// These bits, zero-extended.
    Const(u64),
    /// An input of the function.
    Input(u32),
    /// The position of the source row, a `U64`.
    Row,
    /// The source row's position in a grid, an `I32`. The grid's width, from 1 to `i32::MAX`, is
    /// the parameter word `width`.
    Cell {
        /// `X` is `row % width`, and `Y` is `row / width`.
        axis: Axis,
        /// An index into the parameter words.
        width: u32,
    },
    /// A leaf of this row's element in a column, before any update.
    Read {
        /// An index into the program's columns.
        column: u32,
        /// An index into the leaves of the column's layout.
        leaf: u32,
    },
    /// A scalar of this row's element in a column, before any update. No trace has one.
    Item {
        /// An index into the program's columns.
        column: u32,
        /// A `U32`: its offset in the element, in multiples of its size. It is in bounds.
        at: Value,
    },
    /// A captured scalar: the zero-extended bits in this parameter word, and for 8-byte types the
    /// high half in the next.
    Param(u32),
    /// The scalar `at * scale + skip` bytes into a table. It is in bounds unless a check has failed.
    ///
    /// A trace counts in bytes. A backend gets `scale` equal to `align`, and so reads the units of
    /// that size from number `at` on.
    Fetch {
        /// An index into the program's tables.
        table: u32,
        /// A `U64` or a `U32`.
        at: Value,
        /// A power of two, at most `align`.
        scale: u8,
        /// Less than `scale`.
        skip: u8,
        /// A power of two, up to 16, that divides both `at * scale` and the table's start.
        align: u8,
    },
    /// `var[index]`, where `index` is a `U32`. It is in bounds unless a check has failed.
    Load(Var, Value),
    /// An operation on one value.
    Unary(Unary, Value),
    /// An operation on two values of one type, except for shifts.
    Binary(Binary, Value, Value),
    /// `a.mul_add(b, c)` on floats, rounded once.
    MulAdd(Value, Value, Value),
    /// `if cond { a } else { b }`.
    Select(Value, Value, Value),
    /// Rust's `as`, from any type to any number.
    Cast(Value),
    /// The same bits as another number type of the same size.
    Bitcast(Value),
    /// The second value, which is the first converted from `f16` bits to an `F32`, or the reverse. A
    /// backend that has an exact instruction for that may use it on the first.
    Converted(Value, Value),
    /// The driver's inexact function on `F32`s, only under fast math. Functions of one argument
    /// get it twice.
    Approx(Approx, Value, Value),
}

/// A direction in a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// Along a row of cells.
    X,
    /// From row to row.
    Y,
}

/// Operations on one value. The result has the operand's type, but bit counts are `U32`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `wrapping_neg` of an integer, `-` of a float.
    Neg,
    /// `!` of an integer or bool.
    Not,
    /// `abs` of a float.
    Abs,
    /// `sqrt`, correctly rounded.
    Sqrt,
    /// `floor`.
    Floor,
    /// `ceil`.
    Ceil,
    /// `trunc`.
    Trunc,
    /// `round_ties_even`.
    RoundEven,
    /// `count_ones`.
    CountOnes,
    /// `leading_zeros`.
    LeadingZeros,
    /// `trailing_zeros`.
    TrailingZeros,
    /// `reverse_bits`.
    ReverseBits,
    /// A bool that is nearly always true, or `false` where a backend prefers. It opens a shortcut
    /// that gives the same result as the long way.
    Usual,
    /// A float itself. Arithmetic on it, and on all that is computed from it or loaded from a variable
    /// that it was stored in, is *relaxed*: it may take a subnormal operand or result for zero.
    Relax,
    /// A float itself, which is no longer relaxed.
    Restore,
}

/// Operations on two values. Float results are correctly rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `wrapping_add`, or `+` of floats.
    Add,
    /// `wrapping_sub`, or `-` of floats.
    Sub,
    /// `wrapping_mul`, or `*` of floats.
    Mul,
    /// The high half of the double-width product of integers.
    MulHigh,
    /// `wrapping_div`, unspecified for a zero divisor; or `/` of floats.
    Div,
    /// `wrapping_rem`, unspecified for a zero divisor; or `%` of floats.
    Rem,
    /// `&` of integers or bools.
    And,
    /// `|` of integers or bools.
    Or,
    /// `^` of integers or bools.
    Xor,
    /// `wrapping_shl` by a `U32`.
    Shl,
    /// `wrapping_shr` by a `U32`.
    Shr,
    /// `min` of numbers. Floats ignore NaN, and -0 is below +0.
    Min,
    /// `max` of numbers, likewise.
    Max,
    /// `==` of any type.
    Eq,
    /// `!=` of any type.
    Ne,
    /// `<` of numbers.
    Lt,
    /// `<=` of numbers.
    Le,
}

/// The functions that fast math takes from the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant is the float method of its name")]
pub enum Approx {
    Exp,
    Exp2,
    Ln,
    Log2,
    /// Defined for a positive base only.
    Powf,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
}

impl Unary {
    /// The type of the result, if `operand` is allowed.
    pub fn result(self, operand: Ty) -> Option<Ty> {
        use Unary::*;
        match self {
            Neg => (operand != Ty::Bool).then_some(operand),
            Not => (!operand.is_float()).then_some(operand),
            Abs | Sqrt | Floor | Ceil | Trunc | RoundEven => operand.is_float().then_some(operand),
            Relax | Restore => operand.is_float().then_some(operand),
            CountOnes | LeadingZeros | TrailingZeros => operand.is_int().then_some(Ty::U32),
            ReverseBits => operand.is_int().then_some(operand),
            Usual => (operand == Ty::Bool).then_some(operand),
        }
    }
}

impl Binary {
    /// The type of the result, if the operands are allowed.
    pub fn result(self, left: Ty, right: Ty) -> Option<Ty> {
        use Binary::*;
        match self {
            Shl | Shr => (left.is_int() && right == Ty::U32).then_some(left),
            _ if left != right => None,
            Add | Sub | Mul | Div | Rem | Min | Max => (left != Ty::Bool).then_some(left),
            MulHigh => left.is_int().then_some(left),
            And | Or | Xor => (!left.is_float()).then_some(left),
            Eq | Ne => Some(Ty::Bool),
            Lt | Le => (left != Ty::Bool).then_some(Ty::Bool),
        }
    }
}

impl Op {
    /// The scalar at a `U64` byte `offset` in a table. `align` divides that and the table's start.
    pub fn fetch(table: u32, offset: Value, align: u32) -> Op {
        Op::Fetch { table, at: offset, scale: 1, skip: 0, align: align.min(16) as u8 }
    }

    /// The same operation, with each value that it reads replaced.
    pub fn with_operands(self, mut new: impl FnMut(Value) -> Value) -> Op {
        match self {
            Op::Const(_) | Op::Input(_) | Op::Row | Op::Param(_) => self,
            Op::Cell { .. } | Op::Read { .. } => self,
            Op::Fetch { table, at, scale, skip, align } => {
                Op::Fetch { table, at: new(at), scale, skip, align }
            }
            Op::Item { column, at } => Op::Item { column, at: new(at) },
            Op::Load(var, index) => Op::Load(var, new(index)),
            Op::Unary(op, a) => Op::Unary(op, new(a)),
            Op::Binary(op, a, b) => Op::Binary(op, new(a), new(b)),
            Op::MulAdd(a, b, c) => Op::MulAdd(new(a), new(b), new(c)),
            Op::Select(a, b, c) => Op::Select(new(a), new(b), new(c)),
            Op::Cast(a) => Op::Cast(new(a)),
            Op::Bitcast(a) => Op::Bitcast(new(a)),
            Op::Converted(a, b) => Op::Converted(new(a), new(b)),
            Op::Approx(op, a, b) => Op::Approx(op, new(a), new(b)),
        }
    }

    /// The values that it reads.
    pub fn operands(self) -> impl Iterator<Item = Value> {
        let operands = match self {
            Op::Const(_) | Op::Input(_) | Op::Row | Op::Param(_) => [None; 3],
            Op::Cell { .. } | Op::Read { .. } => [None; 3],
            Op::Item { at: a, .. } | Op::Fetch { at: a, .. } | Op::Load(_, a) => {
                [Some(a), None, None]
            }
            Op::Unary(_, a) | Op::Cast(a) | Op::Bitcast(a) => [Some(a), None, None],
            Op::Binary(_, a, b) | Op::Converted(a, b) | Op::Approx(_, a, b) => {
                [Some(a), Some(b), None]
            }
            Op::MulAdd(a, b, c) | Op::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        operands.into_iter().flatten()
    }
}
