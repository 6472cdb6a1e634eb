//! The listing: a row function as steps on scalars and on SIMD lanes, for no processor in particular.
//!
//! It computes a *run* of consecutive rows, a *block* at a time, with one row in each lane. It stops
//! before a block that it cannot compute, such as one with a fault, and has then written nothing of it.

use std::collections::HashSet;

use smallvec::{SmallVec, smallvec};
use zipwise_core::ir::{Binary, Ty, Unary};

/// A register, of which there are any number. Only [`Expr::Copy`] writes one a second time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reg(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Label(pub(crate) u32);

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    /// 64 bits. A narrower integer is extended as its type says, and a bool is 0 or 1.
    Scalar,
    /// Lanes that all hold one value.
    Same(Ty),
    /// A value for each row of the block. A bool is a mask, with all bits set or none.
    Lanes(Ty),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Register {
    pub(crate) class: Class,
    /// Its bits, or those of each lane, if they are known. No step sets such a register.
    pub(crate) constant: Option<u64>,
}

/// A wrapping operation on two scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    /// A shift that keeps the sign.
    Sar,
    /// Unsigned, and never by zero.
    Div,
    /// `(a << 64) / b`, where `a < b`.
    Fraction,
}

/// How two scalars compare. `Below` is unsigned, and `Less` is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Equal,
    NotEqual,
    Below,
    NotBelow,
    Less,
    NotLess,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Test(pub(crate) Relation, pub(crate) Reg, pub(crate) Reg);

/// Row `r` of the run has a scalar at the address `base + offset + stride * r`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) base: Reg,
    pub(crate) offset: i32,
    pub(crate) stride: i32,
}

/// How a register is computed. Operations on lanes mean what they do in the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    /// Another register of its kind.
    Copy(Reg),

    /// The rows of a block.
    Width,
    /// The scalar at this byte of the [inputs](super::inputs).
    Input(Ty, u32),
    /// The scalar at this distance from an address.
    Read(Ty, Reg, i32),
    Scalar(Scalar, Reg, Reg),
    LeadingZeros(Reg),
    /// The low bits of a scalar, as a number of this type.
    Extend(Ty, Reg),
    /// The first scalar if the test holds, and else the second.
    Choose(Test, Reg, Reg),

    /// The low bits of a scalar in each lane.
    Splat(Reg),
    /// Each lane's position in the block, times this.
    Steps(i64),
    Load(Place),
    /// What lies at an address plus each lane's `U64`.
    Gather(Reg, Reg),
    /// An item of one of the [`Listing::arrays`], at a scalar or at each lane's `U32`.
    Item(u32, Reg),
    /// No count or reversal of bits.
    Unary(Unary, Reg),
    /// `Div` is for floats, and for `U64`s that are not zero. `Rem` is for nothing, and `MulHigh` not
    /// for `I64`.
    Binary(Binary, Reg, Reg),
    /// `Shl` or `Shr`, by fewer bits than there are.
    Shift(Binary, Reg, u32),
    MulAdd(Reg, Reg, Reg),
    Select(Reg, Reg, Reg),
    /// Not from a 64-bit integer to `F32`, or back.
    Cast(Reg),
    Bitcast(Reg),
    /// From the bits of an `f16` to an `F32`, or the reverse.
    Half(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    Set(Reg, Expr),
    Store(Place, Reg),
    /// Writes an [`Expr::Item`].
    SetItem(u32, Reg, Reg),
    Label(Label),
    Jump(Label),
    JumpIf(Test, Label),
    /// Jumps if whether any lane of a mask is set equals the bool.
    JumpIfAny(Reg, bool, Label),
    /// Gives the [`Progress`] in two scalars.
    Return(Reg, Reg),
}

/// What a run has come to.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// The rows that it has computed.
    pub(crate) done: usize,
    /// The rows from its start before any line bends. No listing of its outlook gets further.
    pub(crate) straight: usize,
}

/// The code of one row function. A jump backwards closes a loop, and loops nest.
///
/// A register whose step was skipped may be read, and then holds anything.
#[derive(Debug, PartialEq)]
pub(crate) struct Listing {
    pub(crate) registers: Vec<Register>,
    pub(crate) steps: Vec<Step>,
    pub(crate) labels: u32,
    /// The row of the run with which the block starts.
    pub(crate) first: Reg,
    /// The lengths of the local arrays that are indexed at run time.
    pub(crate) arrays: Vec<u32>,
    /// Whether rows may leave a loop in different rounds.
    pub(crate) diverges: bool,
}

impl Class {
    /// The type of its lanes.
    pub(crate) fn ty(self) -> Option<Ty> {
        match self {
            Class::Scalar => None,
            Class::Same(ty) | Class::Lanes(ty) => Some(ty),
        }
    }
}

impl Scalar {
    pub(crate) fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Scalar::Add => a.wrapping_add(b),
            Scalar::Sub => a.wrapping_sub(b),
            Scalar::Mul => a.wrapping_mul(b),
            Scalar::And => a & b,
            Scalar::Or => a | b,
            Scalar::Xor => a ^ b,
            Scalar::Shl => a.wrapping_shl(b as u32),
            Scalar::Shr => a.wrapping_shr(b as u32),
            Scalar::Sar => (a as i64).wrapping_shr(b as u32) as u64,
            Scalar::Div => a / b,
            Scalar::Fraction => ((u128::from(a) << 64) / u128::from(b)) as u64,
        }
    }
}

impl Relation {
    pub(crate) fn holds(self, a: u64, b: u64) -> bool {
        match self {
            Relation::Equal => a == b,
            Relation::NotEqual => a != b,
            Relation::Below => a < b,
            Relation::NotBelow => a >= b,
            Relation::Less => (a as i64) < b as i64,
            Relation::NotLess => a as i64 >= b as i64,
        }
    }
}

impl Test {
    pub(crate) fn negated(self) -> Test {
        let relation = match self.0 {
            Relation::Equal => Relation::NotEqual,
            Relation::NotEqual => Relation::Equal,
            Relation::Below => Relation::NotBelow,
            Relation::NotBelow => Relation::Below,
            Relation::Less => Relation::NotLess,
            Relation::NotLess => Relation::Less,
        };
        Test(relation, self.1, self.2)
    }
}

/// The registers that something reads.
type Operands = SmallVec<[Reg; 4]>;

impl Expr {
    pub(crate) fn operands(self) -> Operands {
        use Expr::*;
        match self {
            Width | Input(..) | Steps(_) => smallvec![],
            Copy(a) | Read(_, a, _) | LeadingZeros(a) | Extend(_, a) | Splat(a) => smallvec![a],
            Item(_, a) | Unary(_, a) | Shift(_, a, _) | Cast(a) | Bitcast(a) | Half(a) => {
                smallvec![a]
            }
            Load(place) => smallvec![place.base],
            Scalar(_, a, b) | Gather(a, b) | Binary(_, a, b) => smallvec![a, b],
            MulAdd(a, b, c) | Select(a, b, c) => smallvec![a, b, c],
            Choose(Test(_, a, b), c, d) => smallvec![a, b, c, d],
        }
    }

    /// Whether it reads memory that is there only when its row gets so far.
    pub(crate) fn reads_memory(self) -> bool {
        matches!(self, Expr::Read(..) | Expr::Load(_) | Expr::Gather(..) | Expr::Item(..))
    }
}

impl Step {
    /// The registers that it reads or sets.
    pub(crate) fn registers(self) -> impl Iterator<Item = Reg> {
        let set = if let Step::Set(reg, _) = self { Some(reg) } else { None };
        self.operands().into_iter().chain(set)
    }

    pub(crate) fn operands(self) -> Operands {
        match self {
            Step::Set(_, expr) => expr.operands(),
            Step::Label(_) | Step::Jump(_) => Operands::new(),
            Step::JumpIfAny(a, ..) => smallvec![a],
            Step::Store(Place { base: a, .. }, b) | Step::JumpIf(Test(_, a, b), _) => {
                smallvec![a, b]
            }
            Step::SetItem(_, a, b) | Step::Return(a, b) => smallvec![a, b],
        }
    }
}

/// For each of `registers`, whether it is among `roots` or is read on the way to one in `steps`.
pub(crate) fn needed(steps: &[Step], registers: usize, mut roots: Vec<Reg>) -> Vec<bool> {
    let mut sources = vec![Operands::new(); registers];
    for step in steps {
        if let Step::Set(reg, expr) = *step {
            sources[reg.0 as usize].extend(expr.operands());
        }
    }
    let mut is_needed = vec![false; registers];
    while let Some(Reg(reg)) = roots.pop() {
        if !std::mem::replace(&mut is_needed[reg as usize], true) {
            roots.extend(&sources[reg as usize]);
        }
    }
    is_needed
}

impl Listing {
    pub(crate) fn register(&self, reg: Reg) -> Register {
        self.registers[reg.0 as usize]
    }

    /// Drops the steps whose registers nothing needs.
    pub(crate) fn pruned(mut self) -> Listing {
        let effects = self.steps.iter().filter(|step| !matches!(step, Step::Set(..)));
        let roots = effects.flat_map(|step| step.operands()).chain([self.first]).collect();
        let is_needed = needed(&self.steps, self.registers.len(), roots);
        self.steps.retain(|step| !matches!(step, Step::Set(reg, _) if !is_needed[reg.0 as usize]));
        self
    }

    /// About how many registers of lanes are in use at once.
    pub(crate) fn pressure(&self) -> usize {
        let mut live = HashSet::new();
        let back = |step: &Step| {
            if let Step::Set(reg, _) = step {
                live.remove(reg);
            }
            let is_lanes = |reg: &Reg| matches!(self.register(*reg).class, Class::Lanes(_));
            live.extend(step.operands().into_iter().filter(is_lanes));
            live.len()
        };
        self.steps.iter().rev().map(back).max().unwrap_or(0)
    }
}
