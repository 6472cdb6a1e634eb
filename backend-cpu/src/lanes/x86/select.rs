//! Chooses the instructions for each step.
//!
//! All lanes have one size, and a narrower integer is extended to it. An `F32` in a lane of eight bytes
//! is the low half, and the high half holds anything.

use std::collections::HashMap;

use iced_x86::Code::{self, *};
use iced_x86::Register;
use smallvec::SmallVec;
use zipwise_core::ir::{Binary, Ty};

use super::VECTOR;
use super::instruction::Operand::{self, *};
use super::instruction::{Address, Base, Instruction, Selected, View, Virtual};
use crate::lanes::listing::{Class, Expr, Listing, Reg, Step};

/// The bytes at the start of the frame, through which single lanes pass.
const SCRATCH: u32 = 2 * VECTOR;

/// The bits of a register, as far as the instructions are concerned.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    In(Virtual),
    /// A scalar.
    Number(u64),
    /// A vector that has not been loaded.
    At(Address),
}

pub(super) struct Selector<'a> {
    pub(super) listing: &'a Listing,
    /// The bytes of a lane.
    pub(super) lane: u32,
    /// The vectors of a register of [`Class::Lanes`].
    pub(super) parts: u32,
    /// Where each of the listing's arrays starts in the frame.
    pub(super) arrays: Vec<u32>,
    /// The addresses of the block's first row since the last label, by base and stride.
    pub(super) addresses: HashMap<(Reg, i32), Virtual>,
    is_read_at_once: Vec<bool>,
    /// The parts of each register that has been set.
    values: Vec<SmallVec<[Value; 4]>>,
    pooled: HashMap<[u8; VECTOR as usize], u32>,
    selected: Selected,
}

/// The size of the widest value in lanes.
fn lane_bytes(listing: &Listing) -> u32 {
    let registers = listing.steps.iter().flat_map(|step| step.registers());
    let sizes = registers.filter_map(|reg| listing.register(reg).class.ty()).map(Ty::bytes);
    // There is no multiplication of bytes.
    let multiplies =
        |step: &Step| matches!(step, Step::Set(_, Expr::Binary(Binary::Mul | Binary::MulHigh, ..)));
    sizes.fold(if listing.steps.iter().any(multiplies) { 2 } else { 1 }, u32::max)
}

/// For each register, whether just one step reads it, with no jump or store since it was set.
fn read_at_once(listing: &Listing) -> Vec<bool> {
    // For each register: the stretch of plain steps that sets it, and its reads there and elsewhere.
    let (mut notes, mut stretch) = (vec![(0, 0, 0); listing.registers.len()], 0);
    for step in &listing.steps {
        for reg in step.operands() {
            let (home, near, far) = &mut notes[reg.0 as usize];
            *(if *home == stretch { near } else { far }) += 1;
        }
        match step {
            Step::Set(reg, _) => notes[reg.0 as usize].0 = stretch,
            _ => stretch += 1,
        }
    }
    notes.into_iter().map(|(_, near, far)| (near, far) == (1, 0)).collect()
}

/// The instructions of `listing`, with this many vectors for each of its registers of lanes.
pub(super) fn select(listing: &Listing, parts: u32) -> Selected {
    let lane = lane_bytes(listing);
    let (mut arrays, mut frame_bytes) = (Vec::new(), SCRATCH);
    for &len in &listing.arrays {
        arrays.push(frame_bytes);
        frame_bytes += len * parts * VECTOR;
    }
    let (labels, width) = (listing.labels, parts * VECTOR / lane);
    let selected = Selected { labels, frame_bytes, width, ..Selected::default() };
    let (values, pooled) = (vec![SmallVec::new(); listing.registers.len()], HashMap::new());
    let (addresses, is_read_at_once) = (HashMap::new(), read_at_once(listing));
    let mut selector = Selector {
        listing,
        lane,
        parts,
        arrays,
        addresses,
        is_read_at_once,
        values,
        pooled,
        selected,
    };
    listing.steps.iter().for_each(|&step| selector.step(step));
    selector.selected
}

impl Selector<'_> {
    fn step(&mut self, step: Step) {
        match step {
            Step::Set(to, Expr::Copy(from)) => self.copy(to, from),
            Step::Set(reg, expr) => {
                self.values[reg.0 as usize] = match self.listing.register(reg).class {
                    Class::Scalar => [self.scalar(expr)].into_iter().collect(),
                    Class::Same(ty) => self.vectors(reg, ty, expr, 1),
                    Class::Lanes(ty) => self.vectors(reg, ty, expr, self.parts),
                };
            }
            Step::Store(place, value) => self.store(place, value),
            Step::SetItem(array, index, value) => self.set_item(array, index, value),
            Step::Label(label) => {
                self.addresses.clear();
                self.push(Instruction::Label(label));
            }
            Step::Jump(label) => self.push(Instruction::Jump(Jmp_rel32_64, label)),
            Step::JumpIf(test, label) => {
                let [jump, _] = self.compare_scalars(test);
                self.push(Instruction::Jump(jump, label));
            }
            Step::JumpIfAny(mask, wanted, label) => {
                let parts = Vec::from_iter((0..self.parts_of(mask)).map(|at| self.part(mask, at)));
                let all = parts.into_iter().reduce(|a, b| self.or(a, b)).expect("it has a part");
                let all = self.held(all);
                self.emit(VEX_Vptest_ymm_ymmm256, [Read(all), Anywhere(all)]);
                self.push(Instruction::Jump(
                    if wanted { Jne_rel32_64 } else { Je_rel32_64 },
                    label,
                ));
            }
            Step::Return(first, second) => {
                for (register, reg) in [(Register::RAX, first), (Register::RDX, second)] {
                    let value = self.general(reg);
                    self.emit(Mov_r64_rm64, [Fixed(register), Anywhere(value)]);
                }
                self.push(Instruction::Return);
            }
        }
    }

    /// The parts of a register of lanes.
    fn vectors(&mut self, reg: Reg, ty: Ty, expr: Expr, parts: u32) -> SmallVec<[Value; 4]> {
        if let Expr::Load(place) = expr {
            let address = self.address(place);
            let load = |part| match self.load(ty, address, place.stride, part) {
                // The instruction that reads it can load it.
                value if self.is_read_at_once[reg.0 as usize] => value,
                value => Value::In(self.held(value)),
            };
            return (0..parts).map(load).collect();
        }
        // What all parts share is likely to be in memory, and is loaded once for all of them.
        let mut operands = expr.operands().into_iter().map(|reg| (reg, None)).collect::<Vec<_>>();
        for (reg, shared) in &mut operands {
            if parts > 2 && matches!(self.listing.register(*reg).class, Class::Same(_)) {
                let value = self.part(*reg, 0);
                *shared = Some(Value::In(self.copied(value)));
            }
        }
        let one = |part| {
            let value = |&(reg, shared): &(Reg, Option<Value>)| {
                shared.unwrap_or_else(|| self.part(reg, part))
            };
            let values: SmallVec<[Value; 4]> = operands.iter().map(value).collect();
            let result = self.vector(ty, expr, &values, part);
            Value::In(self.held(result))
        };
        (0..parts).map(one).collect()
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        let is_scalar = self.listing.register(to).class == Class::Scalar;
        for part in 0..self.parts_of(to) {
            if self.values[to.0 as usize].len() <= part as usize {
                let home = self.new_register(if is_scalar { View::Qword } else { View::Ymm });
                self.values[to.0 as usize].push(Value::In(home));
            }
            let (home, value) = (self.part(to, part), self.part(from, part));
            let home = self.held(home);
            self.assign(home, value);
        }
    }

    fn parts_of(&self, reg: Reg) -> u32 {
        if let Class::Lanes(_) = self.listing.register(reg).class { self.parts } else { 1 }
    }

    /// The type of a register of lanes.
    pub(super) fn ty(&self, reg: Reg) -> Ty {
        self.listing.register(reg).class.ty().expect("it holds lanes")
    }

    /// The lanes of one vector.
    pub(super) fn lanes(&self) -> u32 {
        VECTOR / self.lane
    }

    pub(super) fn part(&mut self, reg: Reg, part: u32) -> Value {
        let register = self.listing.register(reg);
        match (register.class, register.constant) {
            (Class::Scalar, Some(bits)) => Value::Number(bits),
            (_, Some(bits)) => self.splat(bits),
            (Class::Lanes(_), None) => self.values[reg.0 as usize][part as usize],
            _ => self.values[reg.0 as usize][0],
        }
    }

    /// The constant with these bytes.
    pub(super) fn bytes(&mut self, byte: impl Fn(u32) -> u8) -> Value {
        let (bytes, pool) = (std::array::from_fn(|at| byte(at as u32)), &mut self.selected.pool);
        let offset = self.pooled.entry(bytes).or_insert_with(|| {
            pool.extend(bytes);
            pool.len() as u32 - VECTOR
        });
        Value::At(Address::new(Base::Pool, *offset as i32))
    }

    /// The constant whose lanes have the low bits of what `bits` gives for their positions.
    pub(super) fn constant(&mut self, bits: impl Fn(u32) -> u64) -> Value {
        let lane = self.lane;
        self.bytes(|at| (bits(at / lane) >> (at % lane * 8)) as u8)
    }

    pub(super) fn splat(&mut self, bits: u64) -> Value {
        self.constant(|_| bits)
    }

    pub(super) fn push(&mut self, instruction: Instruction) {
        self.selected.instructions.push(instruction);
    }

    pub(super) fn emit(&mut self, code: Code, operands: impl IntoIterator<Item = Operand>) {
        self.push(Instruction::Plain(code, operands.into_iter().collect()));
    }

    pub(super) fn new_register(&mut self, view: View) -> Virtual {
        self.selected.registers += 1;
        Virtual { id: self.selected.registers - 1, view }
    }

    /// An instruction that writes this much of a new register, and reads `operands`.
    pub(super) fn compute<const N: usize>(
        &mut self,
        code: Code,
        view: View,
        operands: [Operand; N],
    ) -> Virtual {
        let is_vector = matches!(view, View::Xmm | View::Ymm);
        let whole = self.new_register(if is_vector { View::Ymm } else { View::Qword });
        self.emit(code, [Write(Virtual { view, ..whole })].into_iter().chain(operands));
        whole
    }

    /// Puts `value` in a register. It leaves the flags alone.
    fn assign(&mut self, to: Virtual, value: Value) {
        match value {
            Value::In(from) => self.push(Instruction::Move(to, from)),
            Value::Number(bits) => match u32::try_from(bits) {
                Ok(bits) => self.emit(Mov_r32_imm32, [Write(to.low()), Immediate(bits.into())]),
                Err(_) => self.emit(Mov_r64_imm64, [Write(to), Immediate(bits as i64)]),
            },
            Value::At(from) => self.emit(VEX_Vmovdqu_ymm_ymmm256, [Write(to), Memory(from)]),
        }
    }

    /// A new register with `value`, for an instruction to change.
    pub(super) fn copied(&mut self, value: Value) -> Virtual {
        let copy = self.new_register(match value {
            Value::In(from) => from.view,
            Value::Number(_) => View::Qword,
            Value::At(_) => View::Ymm,
        });
        self.assign(copy, value);
        copy
    }

    /// A register with `value`.
    pub(super) fn held(&mut self, value: Value) -> Virtual {
        if let Value::In(register) = value { register } else { self.copied(value) }
    }

    /// The register that holds a scalar.
    pub(super) fn general(&mut self, reg: Reg) -> Virtual {
        let value = self.part(reg, 0);
        self.held(value)
    }

    /// `value` as an operand that may be in a register or in memory.
    pub(super) fn anywhere(&mut self, value: Value) -> Operand {
        match value {
            Value::At(address) => Memory(address),
            _ => Anywhere(self.held(value)),
        }
    }
}
