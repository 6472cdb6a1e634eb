//! Assembles instructions, with the loads and stores of the registers that live in the frame.

use iced_x86::Code::{self, *};
use iced_x86::{Encoder, MemoryOperand, Register};
use smallvec::SmallVec;

use super::allocate::Home;
use super::instruction::{Address, Base, FRAME, Instruction, Operand, Selected, View, Virtual};

/// The registers that a function has to preserve.
const SAVED: [Register; 6] =
    [Register::RBX, Register::RBP, Register::R12, Register::R13, Register::R14, Register::R15];
/// The general and the vector registers that stand in for those in the frame, for one instruction.
const STAND_INS: [[Register; 2]; 2] =
    [[Register::RAX, Register::RDX], [Register::YMM14, Register::YMM15]];

/// An operand, as the assembler takes it.
#[derive(Clone, Copy)]
enum Real {
    Reg(Register),
    Mem(MemoryOperand),
    Imm(i64),
}

use Real::*;

struct Assembler<'a> {
    homes: &'a [Home],
    encoder: Encoder,
    /// The bytes so far.
    len: usize,
    /// How many stand-ins of each kind this instruction has taken.
    taken: [usize; 2],
}

/// The constants, and then a function that takes the frame and the inputs.
pub(super) fn encode(selected: &Selected, homes: &[Home]) -> Vec<u8> {
    let (mut encoder, len) = (Encoder::new(64), selected.pool.len());
    encoder.set_buffer(selected.pool.clone());
    let mut assembler = Assembler { homes, encoder, len, taken: [0; 2] };
    let (mut labels, mut jumps) = (vec![0; selected.labels as usize], Vec::new());
    SAVED.iter().for_each(|&register| assembler.emit(Push_r64, &[Reg(register)]));
    for instruction in &selected.instructions {
        assembler.taken = [0; 2];
        match *instruction {
            Instruction::Plain(code, ref operands) => assembler.plain(code, operands),
            Instruction::Move(to, from) => assembler.transfer(to, from),
            Instruction::Label(label) => labels[label.0 as usize] = assembler.len,
            Instruction::Jump(code, label) => {
                assembler.append(iced_x86::Instruction::with_branch(code, 0));
                jumps.push((assembler.len, label));
            }
            Instruction::Return => {
                SAVED.iter().rev().for_each(|&register| assembler.emit(Pop_r64, &[Reg(register)]));
                [VEX_Vzeroupper, Retnq].into_iter().for_each(|code| assembler.emit(code, &[]));
            }
        }
    }
    let mut code = assembler.encoder.take_buffer();
    for (end, label) in jumps {
        let distance = labels[label.0 as usize] as i32 - end as i32;
        code[end - 4..end].copy_from_slice(&distance.to_le_bytes());
    }
    code
}

/// That much of a whole register.
fn viewed(register: Register, view: View) -> Register {
    match view {
        View::Dword => Register::EAX + (register as u32 - Register::RAX as u32),
        View::Xmm => Register::XMM0 + (register as u32 - Register::YMM0 as u32),
        View::Qword | View::Ymm => register,
    }
}

fn in_frame(offset: u32) -> Real {
    Mem(MemoryOperand::with_base_displ(FRAME, offset.into()))
}

/// The instructions that load and store a whole register.
fn moves(reg: Virtual) -> [Code; 2] {
    match reg.is_vector() {
        true => [VEX_Vmovaps_ymm_ymmm256, VEX_Vmovaps_ymmm256_ymm],
        false => [Mov_r64_rm64, Mov_rm64_r64],
    }
}

impl Assembler<'_> {
    fn plain(&mut self, code: Code, operands: &[Operand]) {
        let mut written = None;
        let real = |operand: &Operand| match *operand {
            Operand::Read(reg) => Reg(viewed(self.loaded(reg), reg.view)),
            Operand::Anywhere(reg) => match self.homes[reg.id as usize] {
                Home::Register(register) => Reg(viewed(register, reg.view)),
                Home::Frame(offset) => in_frame(offset),
            },
            Operand::Write(reg) | Operand::Modify(reg) => {
                let register = match (operand, self.homes[reg.id as usize]) {
                    (Operand::Write(_), Home::Frame(_)) => {
                        STAND_INS[usize::from(reg.is_vector())][0]
                    }
                    _ => self.loaded(reg),
                };
                written = Some((reg, register));
                Reg(viewed(register, reg.view))
            }
            Operand::Fixed(register) => Reg(register),
            Operand::Memory(address) => Mem(self.memory(address)),
            Operand::Immediate(number) => Imm(number),
        };
        let operands: SmallVec<[Real; 4]> = operands.iter().map(real).collect();
        self.emit(code, &operands);
        written.inspect(|&(reg, register)| self.save(reg, register));
    }

    fn transfer(&mut self, to: Virtual, from: Virtual) {
        match (self.homes[to.id as usize], self.homes[from.id as usize]) {
            (target, source) if target == source => {}
            (Home::Register(_), _) => {
                self.plain(moves(to)[0], &[Operand::Write(to), Operand::Anywhere(from)])
            }
            (Home::Frame(_), _) => {
                let register = self.loaded(from);
                self.save(to, register);
            }
        }
    }

    /// A whole register that holds `reg`.
    fn loaded(&mut self, reg: Virtual) -> Register {
        match self.homes[reg.id as usize] {
            Home::Register(register) => register,
            Home::Frame(offset) => {
                let kind = usize::from(reg.is_vector());
                let register = STAND_INS[kind][self.taken[kind]];
                self.taken[kind] += 1;
                self.emit(moves(reg)[0], &[Reg(register), in_frame(offset)]);
                register
            }
        }
    }

    /// Writes the `register` that stands in for `reg` to the frame, if that is its home.
    fn save(&mut self, reg: Virtual, register: Register) {
        if let Home::Frame(offset) = self.homes[reg.id as usize] {
            self.emit(moves(reg)[1], &[in_frame(offset), Reg(register)]);
        }
    }

    fn memory(&mut self, Address { base, index, offset }: Address) -> MemoryOperand {
        let base = match base {
            Base::Virtual(reg) => self.loaded(reg),
            Base::Fixed(register) => register,
            // The assembler takes the target, and the code is assembled as if the pool lay at zero.
            Base::Pool => Register::RIP,
        };
        let (index, scale) =
            index.map_or((Register::None, 1), |(reg, scale)| (self.loaded(reg), scale));
        MemoryOperand::with_base_index_scale_displ_size(base, index, scale, offset.into(), 1)
    }

    fn emit(&mut self, code: Code, operands: &[Real]) {
        use iced_x86::Instruction as I;
        self.append(match *operands {
            [] => Ok(I::with(code)),
            [Reg(a)] => I::with1(code, a),
            [Mem(a)] => I::with1(code, a),
            [Reg(a), Reg(b)] => I::with2(code, a, b),
            [Reg(a), Mem(b)] => I::with2(code, a, b),
            [Mem(a), Reg(b)] => I::with2(code, a, b),
            [Reg(a), Imm(b)] => I::with2(code, a, b),
            [Mem(a), Imm(b)] => I::with2(code, a, b as i32),
            [Reg(a), Reg(b), Reg(c)] => I::with3(code, a, b, c),
            [Reg(a), Reg(b), Mem(c)] => I::with3(code, a, b, c),
            [Reg(a), Mem(b), Reg(c)] => I::with3(code, a, b, c),
            [Reg(a), Reg(b), Imm(c)] => I::with3(code, a, b, c as i32),
            [Reg(a), Mem(b), Imm(c)] => I::with3(code, a, b, c as i32),
            [Mem(a), Reg(b), Imm(c)] => I::with3(code, a, b, c as i32),
            [Reg(a), Reg(b), Reg(c), Reg(d)] => I::with4(code, a, b, c, d),
            [Reg(a), Reg(b), Mem(c), Reg(d)] => I::with4(code, a, b, c, d),
            [Reg(a), Reg(b), Reg(c), Imm(d)] => I::with4(code, a, b, c, d as i32),
            [Reg(a), Reg(b), Mem(c), Imm(d)] => I::with4(code, a, b, c, d as i32),
            _ => unreachable!("{code:?} has no such operands"),
        });
    }

    fn append(&mut self, instruction: Result<iced_x86::Instruction, iced_x86::IcedError>) {
        let len =
            instruction.and_then(|instruction| self.encoder.encode(&instruction, self.len as u64));
        self.len += len.expect("the operands suit the instruction");
    }
}
