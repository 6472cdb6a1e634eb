//! Instructions that move lanes from and to memory: together where they lie together, and else singly.

use iced_x86::Code::*;
use zipwise_core::ir::Ty;

use super::VECTOR;
use super::codes::{BROADCAST, EXTRACT, INSERT, extending, sized};
use super::instruction::Operand::*;
use super::instruction::{Address, Base, FRAME, View, Virtual};
use super::select::{Selector, Value};
use crate::lanes::listing::{Place, Reg, Scalar};

/// The bytes of each half of a vector. Few instructions move anything from one to the other.
const HALF: u32 = VECTOR / 2;

/// Gives the address of a lane.
type Scattered<'f, 'a> = &'f dyn Fn(&mut Selector<'a>, u32) -> Address;

fn in_frame(offset: u32) -> Address {
    Address::new(Base::Fixed(FRAME), offset as i32)
}

impl<'a> Selector<'a> {
    /// The address of the block's first row.
    pub(super) fn address(&mut self, Place { base, offset, stride }: Place) -> Address {
        let start = match self.addresses.get(&(base, stride)) {
            Some(&start) => start,
            None if stride == 0 => self.general(base),
            None => {
                let first = self.general(self.listing.first);
                let index = Some(match stride {
                    1 | 2 | 4 | 8 => (first, stride as u32),
                    _ => (
                        self.arithmetic(
                            Scalar::Mul,
                            Value::In(first),
                            Value::Number(stride as u64),
                        ),
                        1,
                    ),
                });
                let address = Address { base: Base::Virtual(self.general(base)), index, offset: 0 };
                self.compute(Lea_r64_m, View::Qword, [Memory(address)])
            }
        };
        self.addresses.insert((base, stride), start);
        Address::new(Base::Virtual(start), offset)
    }

    /// One part of the rows that lie `stride` bytes apart, from `first` on.
    pub(super) fn load(&mut self, ty: Ty, first: Address, stride: i32, part: u32) -> Value {
        let (size, lanes) = (ty.bytes() as i32, self.lanes() as i32);
        let first = first.plus(part as i32 * lanes * stride);
        match stride {
            0 => {
                let all = Value::In(self.compute(
                    sized(BROADCAST, ty.bytes()),
                    View::Ymm,
                    [Memory(first)],
                ));
                if ty.bytes() < self.lane { self.and_bits(all, ty.mask()) } else { all }
            }
            _ if stride == size => self.load_together(ty, first),
            _ if stride == -size => {
                let (backwards, lane) =
                    (self.load_together(ty, first.plus((lanes - 1) * stride)), self.lane);
                let order = self.bytes(|at| ((at % HALF) ^ (HALF - lane)) as u8);
                let halves = self.op(VEX_Vpshufb_ymm_ymm_ymmm256, backwards, order);
                self.op_by(VEX_Vpermq_ymm_ymmm256_imm8, halves, 0b0100_1110)
            }
            _ => self.load_singly(ty, &|_, lane| first.plus(lane as i32 * stride)),
        }
    }

    fn load_together(&mut self, ty: Ty, first: Address) -> Value {
        let loaded = match ty.bytes() {
            size if size == self.lane => Value::At(first),
            size => {
                let code = extending(size, self.lane, ty.is_signed());
                Value::In(self.compute(code, View::Ymm, [Memory(first)]))
            }
        };
        self.mask_if_bool(ty, loaded)
    }

    fn load_singly(&mut self, ty: Ty, address: Scattered<'_, 'a>) -> Value {
        let (size, count) = (ty.bytes(), HALF / self.lane);
        let [low, high] = [0, count].map(|first| {
            let start = address(self, first);
            let start = self.read(ty.unsigned(), start);
            let mut half = self.compute(VEX_Vmovq_xmm_rm64, View::Xmm, [Anywhere(start)]);
            for at in 1..count {
                let position = Immediate((at * self.lane / size).into());
                let operands = [Read(half.low()), Memory(address(self, first + at)), position];
                half = self.compute(sized(INSERT, size), View::Xmm, operands);
            }
            half
        });
        let operands = [Read(low), Anywhere(high.low()), Immediate(1)];
        let all =
            Value::In(self.compute(VEX_Vinserti128_ymm_ymm_xmmm128_imm8, View::Ymm, operands));
        match ty.is_signed() && size < self.lane {
            true => self.sign_extended(all, ty.bits() - 1),
            false => self.mask_if_bool(ty, all),
        }
    }

    fn mask_if_bool(&mut self, ty: Ty, loaded: Value) -> Value {
        if ty != Ty::Bool {
            return loaded;
        }
        let zero = self.splat(0);
        self.subtract(zero, loaded)
    }

    pub(super) fn gather(&mut self, ty: Ty, start: Value, offsets: Value) -> Value {
        let start = Base::Virtual(self.held(start));
        self.spill(offsets, 0);
        self.load_singly(ty, &|this, lane| {
            let offset = this.read(Ty::U64, in_frame(8 * lane));
            Address { base: start, index: Some((offset, 1)), offset: 0 }
        })
    }

    /// Puts a vector in one of the two places at the start of the frame.
    fn spill(&mut self, value: Value, place: u32) {
        let value = self.held(value);
        self.emit(VEX_Vmovdqu_ymmm256_ymm, [Memory(in_frame(place * VECTOR)), Read(value)]);
    }

    /// The quotients of `U64`s, one by one.
    pub(super) fn divide_each(&mut self, a: Value, b: Value) -> Value {
        self.spill(a, 0);
        self.spill(b, 1);
        self.load_singly(Ty::U64, &|this, lane| {
            let [a, b] =
                [0, VECTOR].map(|at| Value::In(this.read(Ty::U64, in_frame(at + 8 * lane))));
            let quotient = this.arithmetic(Scalar::Div, a, b);
            this.emit(Mov_rm64_r64, [Memory(in_frame(8 * lane)), Read(quotient)]);
            in_frame(8 * lane)
        })
    }

    pub(super) fn store(&mut self, place: Place, reg: Reg) {
        let (ty, first, mut lane) = (self.ty(reg), self.address(place), self.lane);
        let mut values = Vec::from_iter((0..self.parts).map(|part| self.part(reg, part)));
        let (size, is_together) = (ty.bytes(), place.stride == ty.bytes() as i32);
        while is_together && lane > size && values.len() > 1 {
            values = values.chunks(2).map(|pair| self.packed(ty, lane, pair[0], pair[1])).collect();
            lane /= 2;
        }
        for (part, mut value) in (0..).zip(values) {
            let first = first.plus((part * VECTOR / lane) as i32 * place.stride);
            if ty == Ty::Bool {
                let ones = self.bytes(|_| 1);
                value = self.and(value, ones);
            }
            if !is_together {
                self.store_singly(size, value, &|_, at| first.plus(at as i32 * place.stride));
            } else if size == lane {
                let value = self.held(value);
                self.emit(VEX_Vmovdqu_ymmm256_ymm, [Memory(first), Read(value)]);
            } else {
                let order = self.bytes(|at| ((at % HALF / size * lane + at % size) % HALF) as u8);
                let packed = self.op(VEX_Vpshufb_ymm_ymm_ymmm256, value, order);
                let bytes = HALF / lane * size;
                for (at, half) in (0..).zip(self.halves(packed)) {
                    let to = Memory(first.plus(at * bytes as i32));
                    self.emit(sized(EXTRACT, bytes), [to, Read(half), Immediate(0)]);
                }
            }
        }
    }

    /// Two vectors of `ty`s in lanes of `lane` bytes, as one with lanes of half that size.
    fn packed(&mut self, ty: Ty, lane: u32, a: Value, b: Value) -> Value {
        let interleaved = match (lane, ty.is_signed() || ty == Ty::Bool) {
            (2, true) => self.op(VEX_Vpacksswb_ymm_ymm_ymmm256, a, b),
            (2, false) => self.op(VEX_Vpackuswb_ymm_ymm_ymmm256, a, b),
            (4, true) => self.op(VEX_Vpackssdw_ymm_ymm_ymmm256, a, b),
            (4, false) => self.op(VEX_Vpackusdw_ymm_ymm_ymmm256, a, b),
            _ => {
                let operands = [Read(self.held(a)), self.anywhere(b), Immediate(0b1000_1000)];
                Value::In(self.compute(VEX_Vshufps_ymm_ymm_ymmm256_imm8, View::Ymm, operands))
            }
        };
        self.op_by(VEX_Vpermq_ymm_ymmm256_imm8, interleaved, 0b1101_1000)
    }

    /// Writes the low `size` bytes of each lane.
    fn store_singly(&mut self, size: u32, value: Value, address: Scattered<'_, 'a>) {
        let count = HALF / self.lane;
        for (first, half) in [0, count].into_iter().zip(self.halves(value)) {
            for at in 0..count {
                let (to, position) = (address(self, first + at), at * self.lane / size);
                self.emit(
                    sized(EXTRACT, size),
                    [Memory(to), Read(half), Immediate(position.into())],
                );
            }
        }
    }

    fn halves(&mut self, value: Value) -> [Virtual; 2] {
        let value = self.held(value);
        let operands = [Read(value), Immediate(1)];
        [value, self.compute(VEX_Vextracti128_xmmm128_ymm_imm8, View::Xmm, operands)]
            .map(Virtual::low)
    }

    /// One part of an item of a local array. An item has the bytes of its register.
    pub(super) fn item(&mut self, array: u32, index: Value, part: u32) -> Value {
        match self.item_address(array, index, part) {
            Ok(all) => Value::In(self.compute(VEX_Vmovdqu_ymm_ymmm256, View::Ymm, [Memory(all)])),
            Err(each) => self.load_singly(Ty::int(self.lane as usize, false), &each),
        }
    }

    pub(super) fn set_item(&mut self, array: u32, index: Reg, value: Reg) {
        for part in 0..self.parts {
            let (index, value) = (self.part(index, part), self.part(value, part));
            match self.item_address(array, index, part) {
                Ok(all) => {
                    let value = self.held(value);
                    self.emit(VEX_Vmovdqu_ymmm256_ymm, [Memory(all), Read(value)]);
                }
                Err(each) => self.store_singly(self.lane, value, &each),
            }
        }
    }

    /// The address of all the lanes for a scalar index, or else what gives each lane's.
    fn item_address(
        &mut self,
        array: u32,
        index: Value,
        part: u32,
    ) -> Result<Address, impl Fn(&mut Selector<'a>, u32) -> Address + use<'a>> {
        let start = in_frame(self.arrays[array as usize] + part * VECTOR);
        let item_bytes = Value::Number((self.parts * VECTOR).into());
        let at = move |this: &mut Self, index| Address {
            index: Some((this.arithmetic(Scalar::Mul, index, item_bytes), 1)),
            ..start
        };
        if matches!(index, Value::Number(_) | Value::In(Virtual { view: View::Qword, .. })) {
            return Ok(at(self, index));
        }
        // An idle lane may hold stale bits that are no `U32`, and those pass a comparison of whole lanes.
        let last = self.splat((self.listing.arrays[array as usize] - 1).into());
        let index = self.op(VEX_Vpminud_ymm_ymm_ymmm256, index, last);
        self.spill(index, 0);
        Err(move |this: &mut Self, lane| {
            let index = this.read(Ty::U32, in_frame(lane * this.lane));
            at(this, Value::In(index)).plus((lane * this.lane) as i32)
        })
    }
}
