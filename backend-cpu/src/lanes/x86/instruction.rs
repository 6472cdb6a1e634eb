//! Instructions whose registers are yet to be chosen.

use iced_x86::{Code, Register};
use smallvec::SmallVec;

use crate::lanes::listing::Label;

/// Holds the address of the frame.
pub(super) const FRAME: Register = Register::RDI;
/// Holds the address of the inputs.
pub(super) const INPUTS: Register = Register::RSI;

/// A register, of which there are any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Virtual {
    pub(super) id: u32,
    /// How much of it an instruction means.
    pub(super) view: View,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum View {
    Dword,
    Qword,
    Xmm,
    Ymm,
}

impl Virtual {
    pub(super) fn is_vector(self) -> bool {
        matches!(self.view, View::Xmm | View::Ymm)
    }

    /// Its low half.
    pub(super) fn low(self) -> Virtual {
        Virtual { view: if self.is_vector() { View::Xmm } else { View::Dword }, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Base {
    Virtual(Virtual),
    Fixed(Register),
    /// The first constant.
    Pool,
}

/// `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Address {
    pub(super) base: Base,
    pub(super) index: Option<(Virtual, u32)>,
    pub(super) offset: i32,
}

impl Address {
    pub(super) fn new(base: Base, offset: i32) -> Address {
        Address { base, index: None, offset }
    }

    pub(super) fn plus(self, bytes: i32) -> Address {
        Address { offset: self.offset + bytes, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Write(Virtual),
    Modify(Virtual),
    Read(Virtual),
    /// It is read, and may as well be in memory.
    Anywhere(Virtual),
    Fixed(Register),
    Memory(Address),
    Immediate(i64),
}

pub(super) enum Instruction {
    Plain(Code, SmallVec<[Operand; 4]>),
    /// Copies the second register to the first. It leaves the flags alone.
    Move(Virtual, Virtual),
    Label(Label),
    Jump(Code, Label),
    Return,
}

impl Instruction {
    /// Visits each register, and whether it is only written.
    pub(super) fn each_register(&self, mut visit: impl FnMut(Virtual, bool)) {
        let operands = match *self {
            Instruction::Plain(_, ref operands) => &operands[..],
            Instruction::Move(to, from) => &[Operand::Write(to), Operand::Read(from)],
            _ => &[],
        };
        for operand in operands {
            match *operand {
                Operand::Write(reg) => visit(reg, true),
                Operand::Modify(reg) | Operand::Read(reg) | Operand::Anywhere(reg) => {
                    visit(reg, false)
                }
                Operand::Memory(Address { base, index, .. }) => {
                    let base = if let Base::Virtual(reg) = base { Some(reg) } else { None };
                    base.into_iter().chain(index.map(|x| x.0)).for_each(|reg| visit(reg, false));
                }
                Operand::Fixed(_) | Operand::Immediate(_) => {}
            }
        }
    }
}

/// A listing's instructions.
#[derive(Default)]
pub(super) struct Selected {
    pub(super) instructions: Vec<Instruction>,
    pub(super) registers: u32,
    pub(super) labels: u32,
    /// The constant vectors.
    pub(super) pool: Vec<u8>,
    /// The bytes at the start of the frame that the instructions use already.
    pub(super) frame_bytes: u32,
    /// The rows of a block.
    pub(super) width: u32,
}
