//! Variables, shared memory, buffers and the words of a launch.

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, MemoryAccess, Op, Scope, StorageClass, Word};
use zipwise_core::ir::Ty;

use super::module::{Module, ids};
use super::shader::Global;
use super::{Shader, Val};
use crate::layout::Binding;
use crate::runtime::Access;

/// Where one scalar is kept.
#[derive(Clone, Copy)]
pub(crate) struct Place<'s> {
    shader: &'s Shader<'s>,
    pointer: Word,
    /// The high word of a 64-bit integer variable. As one vector, lavapipe 22.3 can give it a wrong
    /// value after a loop.
    high: Option<Word>,
    class: StorageClass,
    ty: Ty,
}

/// Scalars of one type, private to a thread or shared by a workgroup.
#[derive(Clone, Copy)]
pub(crate) struct Array<'s> {
    /// The array as a whole, with the type of an item.
    whole: Place<'s>,
}

/// 16-byte units that a workgroup shares.
#[derive(Clone, Copy)]
pub(crate) struct SharedUnits<'s> {
    shader: &'s Shader<'s>,
    variable: Word,
}

/// Device memory, reached through a descriptor or an address.
#[derive(Clone, Copy)]
pub(crate) struct Buffer<'s> {
    shader: &'s Shader<'s>,
    base: Base<'s>,
}

#[derive(Clone, Copy)]
enum Base<'s> {
    Descriptor {
        slot: usize,
        set: u32,
        binding: u32,
    },
    Address(Val<'s>),
    /// Memory that no thread writes. If it is short, it has at most 2^30 units.
    Table {
        address: Val<'s>,
        is_short: bool,
    },
}

impl Shader<'_> {
    /// A variable that holds `value` from here on.
    pub(crate) fn var<'s>(&'s self, value: Val<'s>) -> Place<'s> {
        if value.ty.is_wide_int() {
            let [low, high] = value.halves().map(|word| self.var(word));
            return Place { high: Some(high.pointer), ty: value.ty, ..low };
        }
        let (class, ty) = (StorageClass::Function, self.type_of(value.ty));
        let pointer = self.module().variable(class, ty);
        let place = Place::new(self, pointer, class, value.ty);
        place.set(value);
        place
    }

    /// An uninitialised array of this thread's own. lavapipe takes a minute to compile the zeroing
    /// of a thousand items.
    pub(crate) fn array(&self, ty: Ty, len: u32) -> Array<'_> {
        self.declare_array(StorageClass::Function, ty, len)
    }

    /// An uninitialised array that the workgroup shares. An item takes at least 4 bytes.
    pub(crate) fn shared(&self, ty: Ty, len: u32) -> Array<'_> {
        self.declare_array(StorageClass::Workgroup, ty, len)
    }

    /// `len` uninitialised units that the workgroup shares.
    pub(crate) fn shared_units(&self, len: u32) -> SharedUnits<'_> {
        let len = self.u32(len).id;
        let mut module = self.module();
        let unit = module.uvec(4);
        let array = module.intern(Op::TypeArray, None, ids(&[unit, len]));
        SharedUnits { shader: self, variable: module.variable(StorageClass::Workgroup, array) }
    }

    fn declare_array(&self, class: StorageClass, ty: Ty, len: u32) -> Array<'_> {
        let operands = ids(&[self.type_of(ty), self.u32(len).id]);
        let array_type = self.module().intern(Op::TypeArray, None, operands);
        let pointer = self.module().variable(class, array_type);
        Array { whole: Place::new(self, pointer, class, ty) }
    }

    /// The buffer in a slot of the layout.
    pub(crate) fn buffer(&self, slot: usize) -> Buffer<'_> {
        match self.layout.slots[slot].1 {
            Binding::Descriptor { set, binding } => {
                Buffer { shader: self, base: Base::Descriptor { slot, set, binding } }
            }
            Binding::Address { word } => self.memory_at(self.wide_word(word)),
        }
    }

    /// The memory from a `U64` device address on.
    pub(crate) fn memory_at<'s>(&'s self, address: Val<'s>) -> Buffer<'s> {
        Buffer { shader: self, base: Base::Address(address) }
    }

    /// [`Shader::memory_at`] for memory that is only read, by indices up to 2^30 if it `is_short`.
    pub(crate) fn table_at<'s>(&'s self, address: Val<'s>, is_short: bool) -> Buffer<'s> {
        Buffer { shader: self, base: Base::Table { address, is_short } }
    }

    /// One of the launch's words, a `U32`.
    pub(crate) fn word(&self, at: u32) -> Val<'_> {
        let pushed = self.layout.pushed_words;
        match at.checked_sub(pushed) {
            None => self.push_constant(at),
            Some(spilled) => {
                let address = Val::join(self.push_constant(pushed), self.push_constant(pushed + 1));
                let load = || self.memory_at(address).load(16, self.u32(spilled / 4));
                self.spilled_unit(spilled / 4, load)[spilled as usize % 4]
            }
        }
    }

    /// Two of the launch's words as a `U64`, the low half first.
    pub(crate) fn wide_word(&self, at: u32) -> Val<'_> {
        Val::join(self.word(at), self.word(at + 1))
    }

    fn push_constant(&self, at: u32) -> Val<'_> {
        let class = StorageClass::PushConstant;
        let block = self.global(Global::PushConstants, |module| {
            let word = module.uint(32);
            let offsets = (0..self.layout.push_bytes()).step_by(4);
            let block = module.block(&offsets.map(|offset| (word, offset)).collect::<Vec<_>>());
            module.variable(class, block)
        });
        Place::new(self, block, class, Ty::U32).member(self.u32(at)).get()
    }
}

impl<'s> Place<'s> {
    fn new(shader: &'s Shader<'s>, pointer: Word, class: StorageClass, ty: Ty) -> Self {
        Place { shader, pointer, high: None, class, ty }
    }

    /// The places of its low and high word, if it is kept in two.
    fn halves(self) -> Option<[Place<'s>; 2]> {
        Some(
            [self.pointer, self.high?]
                .map(|word| Place::new(self.shader, word, self.class, Ty::U32)),
        )
    }

    pub(crate) fn get(self) -> Val<'s> {
        if let Some([low, high]) = self.halves() {
            return Val::join(low.get(), high.get()).cast(self.ty);
        }
        self.shader.emit(Op::Load, self.ty, access(self.class, 4, &[self.pointer]))
    }

    pub(crate) fn set(self, value: Val<'s>) {
        debug_assert_eq!(value.ty, self.ty);
        if let Some(places) = self.halves() {
            return places
                .into_iter()
                .zip(value.halves())
                .for_each(|(place, word)| place.set(word));
        }
        self.shader.module().perform(Op::Store, access(self.class, 4, &[self.pointer, value.id]));
    }

    /// Applies a relaxed atomic, such as `AtomicIAdd`, to a `U32`, and gives what it held before.
    pub(crate) fn atomic(self, op: Op, value: Val<'s>) -> Val<'s> {
        self.shader.emit(op, self.ty, self.atomic_operands(Some(value)))
    }

    /// Reads a `U32` that other threads may be writing.
    pub(crate) fn get_atomically(self) -> Val<'s> {
        self.shader.emit(Op::AtomicLoad, self.ty, self.atomic_operands(None))
    }

    /// Writes a `U32` that other threads may be reading.
    pub(crate) fn set_atomically(self, value: Val<'s>) {
        let operands = self.atomic_operands(Some(value));
        self.shader.module().perform(Op::AtomicStore, operands);
    }

    fn atomic_operands(self, value: Option<Val<'s>>) -> Vec<Operand> {
        let (s, shared) = (self.shader, self.class == StorageClass::Workgroup);
        let scope = s.u32(if shared { Scope::Workgroup } else { Scope::Device } as u32);
        let words = [self.pointer, scope.id, s.u32(0).id].into_iter();
        words.chain(value.map(|value| value.id)).map(Operand::IdRef).collect()
    }

    fn member(self, index: Val<'s>) -> Place<'s> {
        let item = self.shader.type_of(self.ty);
        let mut module = self.shader.module();
        let ty = module.pointer(self.class, item);
        Place {
            pointer: module.compute(Op::AccessChain, ty, ids(&[self.pointer, index.id])),
            ..self
        }
    }
}

impl<'s> Array<'s> {
    /// The item at a `U32` index, which must be in bounds.
    pub(crate) fn at(self, index: Val<'s>) -> Place<'s> {
        self.whole.member(index)
    }
}

impl<'s> SharedUnits<'s> {
    /// The four `U32`s of the unit at `index`.
    pub(crate) fn load(self, index: Val<'s>) -> Vec<Val<'s>> {
        let (s, (unit, pointer)) = (self.shader, self.pointer(index));
        let loaded = s.module().compute(Op::Load, unit, ids(&[pointer]));
        (0..4).map(|at| s.component(loaded, at)).collect()
    }

    pub(crate) fn store(self, index: Val<'s>, words: &[Val<'s>]) {
        let ((unit, pointer), mut module) = (self.pointer(index), self.shader.module());
        let words = words.iter().map(|word| Operand::IdRef(word.id)).collect();
        let value = module.compute(Op::CompositeConstruct, unit, words);
        module.perform(Op::Store, ids(&[pointer, value]));
    }

    /// The type of a unit, and a pointer to the one at `index`.
    fn pointer(self, index: Val<'s>) -> (Word, Word) {
        let mut module = self.shader.module();
        let unit = module.uvec(4);
        let ty = module.pointer(StorageClass::Workgroup, unit);
        (unit, module.compute(Op::AccessChain, ty, ids(&[self.variable, index.id])))
    }
}

/// A *unit* is 1, 2, 4, 8 or 16 bytes at a multiple of its size. Units are counted from the start
/// of the buffer by `U32`s, which must be in bounds.
impl<'s> Buffer<'s> {
    /// The 4-byte unit at `index`, as a `U32`.
    pub(crate) fn word(self, index: Val<'s>) -> Place<'s> {
        let pointer = self.pointer(4, index);
        Place::new(self.shader, pointer, self.class(), Ty::U32)
    }

    /// Reads a unit as `U32`s: one for each 4 bytes, or one that is zero-extended.
    pub(crate) fn load(self, unit: u32, index: Val<'s>) -> Vec<Val<'s>> {
        let s = self.shader;
        if unit == 2 && !s.target.limits.storage16 {
            let [low, high] = [0, 1].map(|at| self.load(1, index * 2 + at)[0]);
            return vec![low | (high << 8)];
        }
        if unit == 4 {
            return vec![self.word(index).get()];
        }
        let operands = access(self.class(), unit, &[self.pointer(unit, index)]);
        let ty = unit_type(&mut s.module(), unit);
        let loaded = s.module().compute(Op::Load, ty, operands);
        if unit < 4 {
            return vec![s.emit(Op::UConvert, Ty::U32, ids(&[loaded]))];
        }
        (0..unit / 4).map(|at| s.component(loaded, at)).collect()
    }

    /// Writes a unit from `U32`s: one for each 4 bytes, or the low bytes of one.
    pub(crate) fn store(self, unit: u32, index: Val<'s>, words: &[Val<'s>]) {
        let s = self.shader;
        if unit == 2 && !s.target.limits.storage16 {
            return (0..2).for_each(|at| self.store(1, index * 2 + at, &[words[0] >> (8 * at)]));
        }
        if unit == 4 {
            return self.word(index).set(words[0]);
        }
        let pointer = self.pointer(unit, index);
        let mut module = s.module();
        let ty = unit_type(&mut module, unit);
        let op = if unit < 4 { Op::UConvert } else { Op::CompositeConstruct };
        let value = module.compute(op, ty, words.iter().map(|w| Operand::IdRef(w.id)).collect());
        module.perform(Op::Store, access(self.class(), unit, &[pointer, value]));
    }

    /// Adds a `U64` to the unit of 8 bytes at this address by a relaxed atomic, and gives what it held
    /// before. The device must have such atomics.
    pub(crate) fn add_wide(self, value: Val<'s>) -> Val<'s> {
        let (s, Base::Address(address)) = (self.shader, self.base) else {
            unreachable!("it is bound")
        };
        let ([address, value], scope, relaxed) =
            ([address, value].map(Val::undivided), s.u32(Scope::Device as u32).id, s.u32(0).id);
        let before = {
            let mut module = s.module();
            module.require(Capability::PhysicalStorageBufferAddresses);
            module.require(Capability::Int64Atomics);
            let wide = module.uint(64);
            let ty = module.pointer(self.class(), wide);
            let pointer = module.compute(Op::ConvertUToPtr, ty, ids(&[address]));
            module.compute(Op::AtomicIAdd, wide, ids(&[pointer, scope, relaxed, value]))
        };
        s.emit(Op::Bitcast, Ty::U64, ids(&[before]))
    }

    fn class(self) -> StorageClass {
        match self.base {
            Base::Descriptor { .. } => StorageClass::StorageBuffer,
            Base::Address(_) | Base::Table { .. } => StorageClass::PhysicalStorageBuffer,
        }
    }

    fn pointer(self, unit: u32, index: Val<'s>) -> Word {
        let s = self.shader;
        let item = unit_type(&mut s.module(), unit);
        let ty = s.module().pointer(self.class(), item);
        let (op, operands) = match self.base {
            Base::Address(address) => {
                let (start, offset) = (address.undivided(), (index * unit).undivided());
                let mut module = s.module();
                module.require(Capability::PhysicalStorageBufferAddresses);
                let wide = module.uint(64);
                (Op::ConvertUToPtr, ids(&[module.compute(Op::IAdd, wide, ids(&[start, offset]))]))
            }
            Base::Table { address, is_short } => {
                let (index, offset) = if is_short { index.without_offset() } else { (index, 0) };
                let (start, zero) = (address.undivided(), s.u32(0).id);
                let block = s.global(Global::Table(unit), |module| declare_table(module, item));
                let address =
                    unit_address(&mut s.module(), start, (index.id, is_short), unit, offset);
                let unit = s.module().compute(Op::ConvertUToPtr, block, ids(&[address]));
                (Op::AccessChain, ids(&[unit, zero]))
            }
            Base::Descriptor { slot, set, binding } => {
                let view = s.global(Global::View(slot, unit), |module| {
                    declare_view(module, unit, [set, binding], s.layout.slots[slot].0)
                });
                (Op::AccessChain, ids(&[view, s.u32(0).id, index.id]))
            }
        };
        s.module().compute(op, ty, operands)
    }
}

/// The 64-bit address of the unit `index + offset` from `start` on. The index may be signed.
fn unit_address(
    module: &mut Module,
    start: Word,
    (index, is_signed): (Word, bool),
    unit: u32,
    offset: i32,
) -> Word {
    let wide = module.uint(64);
    let [unit, offset] = [1, offset].map(|units| {
        let bytes = i64::from(units) * i64::from(unit);
        module.intern(Op::Constant, Some(wide), vec![Operand::LiteralBit64(bytes as u64)])
    });
    let index =
        module.compute(if is_signed { Op::SConvert } else { Op::UConvert }, wide, ids(&[index]));
    let steps = [(Op::IMul, unit), (Op::IAdd, start), (Op::IAdd, offset)];
    steps
        .into_iter()
        .fold(index, |sum, (op, operand)| module.compute(op, wide, ids(&[sum, operand])))
}

/// Declares the type of a pointer to an `item` that is only read.
fn declare_table(module: &mut Module, item: Word) -> Word {
    module.require(Capability::PhysicalStorageBufferAddresses);
    let block = module.block(&[(item, 0)]);
    module.decorate_member(block, 0, Decoration::NonWritable, None);
    module.pointer(StorageClass::PhysicalStorageBuffer, block)
}

/// Declares a binding as an array of units. One binding may have a view for each size of unit.
fn declare_view(module: &mut Module, unit: u32, [set, binding]: [u32; 2], access: Access) -> Word {
    let item = unit_type(module, unit);
    let array = module.declare(Op::TypeRuntimeArray, None, ids(&[item]));
    module.decorate(array, Decoration::ArrayStride, Some(unit.into()));
    let block = module.block(&[(array, 0)]);
    let view = module.variable(StorageClass::StorageBuffer, block);
    module.decorate(view, Decoration::DescriptorSet, Some(set.into()));
    module.decorate(view, Decoration::Binding, Some(binding.into()));
    let promise = match access {
        Access::Read => Decoration::NonWritable,
        Access::Write => Decoration::NonReadable,
        Access::Update => Decoration::Aliased,
    };
    module.decorate(view, promise, None);
    view
}

fn unit_type(module: &mut Module, unit: u32) -> Word {
    match unit {
        1 => module.require(Capability::StorageBuffer8BitAccess),
        2 => module.require(Capability::StorageBuffer16BitAccess),
        _ => {}
    }
    if unit <= 4 { module.uint(unit * 8) } else { module.uvec(unit / 4) }
}

/// The operands of a load or store. One through an address has to state its alignment.
fn access(class: StorageClass, align: u32, operands: &[Word]) -> Vec<Operand> {
    let mut operands = ids(operands);
    if class == StorageClass::PhysicalStorageBuffer {
        operands.extend([MemoryAccess::ALIGNED.into(), Operand::from(align)]);
    }
    operands
}
