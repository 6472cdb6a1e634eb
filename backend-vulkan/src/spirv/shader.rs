//! A compute shader under construction: its types, constants, built-ins and control flow.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::HashMap;

use rspirv::dr::Operand;
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, GlslStd450Op, LoopControl, MemorySemantics, Op,
    Scope, SelectionControl, StorageClass, Word,
};
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::ir::Ty;

use super::module::{GLSL, Module, ids};
use super::offset::Term;
use super::{FloatPolicy, Place, Val, opaque};
use crate::layout::BindingLayout;
use crate::runtime::Limits;

/// lavapipe ignores the conditions of constructs nested about 80 deep.
const MAX_SOFTWARE_NESTING: u32 = 72;

/// What a shader is compiled for.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) limits: &'a Limits,
    pub(crate) floats: FloatPolicy,
    /// Whether float operations may be contracted, and be the driver's inexact ones.
    pub(crate) fast_math: bool,
    /// The size of a workgroup.
    pub(crate) threads: u32,
    pub(crate) branches: Branches,
}

/// How a kernel's conditionals are written. Each is tried if the driver refuses the one before.
///
/// NVIDIA 580 fails to compile some long chains of tests on one value, such as a `match` whose arms
/// call `cmp`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Branches {
    Plain,
    /// The driver cannot see that two conditions test one value.
    Hidden,
    /// There are none: both sides run, under predicates.
    Predicated,
}

/// A global variable or type that is declared on first use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Global {
    BuiltIn(BuiltIn),
    PushConstants,
    /// A slot's buffer, seen as an array of units of this many bytes.
    View(usize, u32),
    /// The type of a pointer to a table's unit of this many bytes.
    Table(u32),
}

/// The id of a `U32`, and its bits if it is a constant.
type Half = (Word, Option<u64>);

/// A compute shader under construction.
pub(crate) struct Shader<'a> {
    pub(crate) target: Target<'a>,
    pub(super) layout: &'a BindingLayout,
    module: RefCell<Module>,
    globals: RefCell<HashMap<Global, Word>>,
    /// The words of each pair that was put together.
    pairs: RefCell<HashMap<Word, [Half; 2]>>,
    /// How each sum, difference and product of words was made.
    pub(super) terms: RefCell<HashMap<Word, Term>>,
    /// The units of spilled words that were loaded outside every branch and loop.
    spilled: RefCell<HashMap<u32, Vec<Word>>>,
    /// The merge block of each open loop.
    loops: RefCell<Vec<Word>>,
    nesting: Cell<u32>,
    deepest: Cell<u32>,
}

impl<'a> Shader<'a> {
    pub(crate) fn new(target: Target<'a>, layout: &'a BindingLayout) -> Self {
        Shader {
            target,
            layout,
            module: RefCell::new(Module::new()),
            globals: RefCell::default(),
            pairs: RefCell::default(),
            terms: RefCell::default(),
            spilled: RefCell::default(),
            loops: RefCell::default(),
            nesting: Cell::new(0),
            deepest: Cell::new(0),
        }
    }

    /// The finished module, or an error that names what the device lacks for it.
    pub(crate) fn finish(&self) -> Result<Vec<u32>> {
        let limits = self.target.limits;
        let mut module = self.module.replace(Module::new());
        if module.requires(Capability::Float64) && !limits.f64 {
            let message = "the kernel uses f64, which this device does not support";
            return Err(error(ErrorKind::Unsupported, message));
        }
        if limits.caps_loops && self.deepest.get() > MAX_SOFTWARE_NESTING {
            let message = "the kernel nests its loops deeper than this driver supports";
            return Err(error(ErrorKind::Unsupported, message));
        }
        module.mode(ExecutionMode::LocalSize, &[self.target.threads, 1, 1]);
        for (capability, mode, bits) in super::float::modes(&limits.floats, self.target.floats) {
            module.require(capability);
            module.mode(mode, &[bits]);
        }
        Ok(module.assemble())
    }

    pub(super) fn module(&self) -> RefMut<'_, Module> {
        self.module.borrow_mut()
    }

    pub(super) fn global(&self, which: Global, declare: impl FnOnce(&mut Module) -> Word) -> Word {
        *self.globals.borrow_mut().entry(which).or_insert_with(|| declare(&mut self.module()))
    }

    /// The words of the unit `at` of a launch's spilled ones, which `load` reads. With hundreds of
    /// inputs, a load for each word would take a software driver most of its time to compile.
    pub(super) fn spilled_unit<'s>(
        &'s self,
        at: u32,
        load: impl FnOnce() -> Vec<Val<'s>>,
    ) -> Vec<Val<'s>> {
        if let Some(ids) = self.spilled.borrow().get(&at) {
            return ids
                .iter()
                .map(|&id| Val { shader: self, id, ty: Ty::U32, known: None })
                .collect();
        }
        let words = load();
        if self.nesting() == 0 {
            self.spilled.borrow_mut().insert(at, words.iter().map(|word| word.id).collect());
        }
        words
    }

    /// The SPIR-V type that holds a `ty`. All integers are made of unsigned 32-bit words.
    pub(super) fn type_of(&self, ty: Ty) -> Word {
        let mut module = self.module();
        if ty == Ty::F64 {
            module.require(Capability::Float64);
        }
        match ty {
            Ty::Bool => module.intern(Op::TypeBool, None, Vec::new()),
            Ty::F32 | Ty::F64 => module.intern(Op::TypeFloat, None, vec![ty.bits().into()]),
            Ty::U64 | Ty::I64 => module.uvec(2),
            _ => module.uint(32),
        }
    }

    /// The constant with the low bits of `bits`.
    pub(crate) fn constant(&self, ty: Ty, bits: u64) -> Val<'_> {
        let bits = bits & ty.mask();
        let (op, operands) = match ty {
            Ty::Bool if bits == 0 => (Op::ConstantFalse, Vec::new()),
            Ty::Bool => (Op::ConstantTrue, Vec::new()),
            Ty::F64 => (Op::Constant, vec![Operand::LiteralBit64(bits)]),
            Ty::U64 | Ty::I64 => {
                let words = [bits, bits >> 32].map(|word| self.u32(word as u32).id);
                (Op::ConstantComposite, ids(&words))
            }
            _ => (Op::Constant, vec![Operand::LiteralBit32(ty.number(bits) as u32)]),
        };
        let type_id = self.type_of(ty);
        let id = self.module().intern(op, Some(type_id), operands);
        Val { shader: self, id, ty, known: Some(bits) }
    }

    pub(crate) fn u32(&self, value: u32) -> Val<'_> {
        self.constant(Ty::U32, value.into())
    }

    pub(crate) fn bool(&self, value: bool) -> Val<'_> {
        self.constant(Ty::Bool, value.into())
    }

    /// The `F32` or `F64` nearest to `value`.
    pub(crate) fn float(&self, ty: Ty, value: f64) -> Val<'_> {
        let bits = if ty == Ty::F32 { (value as f32).to_bits().into() } else { value.to_bits() };
        self.constant(ty, bits)
    }

    /// A plain SPIR-V instruction, with SPIR-V's meaning.
    pub(crate) fn op(&self, op: Op, ty: Ty, operands: &[Val]) -> Val<'_> {
        self.emit(op, ty, operands.iter().map(|value| Operand::IdRef(value.id)).collect())
    }

    /// A plain `GLSL.std.450` instruction, whose result has the type of its first operand.
    pub(crate) fn glsl(&self, op: GlslStd450Op, operands: &[Val]) -> Val<'_> {
        let mut all = vec![Operand::IdRef(GLSL), Operand::LiteralExtInstInteger(op as u32)];
        all.extend(operands.iter().map(|value| Operand::IdRef(value.id)));
        self.emit(Op::ExtInst, operands[0].ty, all)
    }

    pub(super) fn emit(&self, op: Op, ty: Ty, operands: Vec<Operand>) -> Val<'_> {
        let type_id = self.type_of(ty);
        let id = self.module().compute(op, type_id, operands);
        // Even under fast math: the library's functions break if the driver reorders their steps.
        let arithmetic = !matches!(op, Op::Load | Op::Select | Op::Bitcast);
        if ty.is_float() && arithmetic {
            self.module().decorate(id, Decoration::NoContraction, None);
        }
        Val { shader: self, id, ty, known: None }
    }

    /// This thread's index in its workgroup.
    pub(crate) fn thread(&self) -> Val<'_> {
        self.built_in(BuiltIn::LocalInvocationId)
    }

    /// This workgroup's index in the dispatch.
    pub(crate) fn group(&self) -> Val<'_> {
        self.built_in(BuiltIn::WorkgroupId)
    }

    /// This thread's index in the dispatch.
    pub(crate) fn global_thread(&self) -> Val<'_> {
        self.built_in(BuiltIn::GlobalInvocationId)
    }

    /// How many workgroups the dispatch has along one of the three axes.
    pub(super) fn groups_on_axis(&self, axis: u32) -> Val<'_> {
        self.component(self.built_in_vector(BuiltIn::NumWorkgroups), axis)
    }

    /// The x component of a built-in vector.
    fn built_in(&self, which: BuiltIn) -> Val<'_> {
        self.component(self.built_in_vector(which), 0)
    }

    fn built_in_vector(&self, which: BuiltIn) -> Word {
        let vector = self.module().uvec(3);
        let variable = self.global(Global::BuiltIn(which), |module| {
            let variable = module.variable(StorageClass::Input, vector);
            module.decorate(variable, Decoration::BuiltIn, Some(which.into()));
            variable
        });
        self.module().compute(Op::Load, vector, ids(&[variable]))
    }

    pub(super) fn component(&self, vector: Word, at: u32) -> Val<'_> {
        self.emit(Op::CompositeExtract, Ty::U32, vec![Operand::IdRef(vector), at.into()])
    }

    /// The `U64` that holds two `U32`s.
    pub(super) fn pair(&self, words: [Val; 2]) -> Val<'_> {
        let pair = self.op(Op::CompositeConstruct, Ty::U64, &words);
        self.pairs.borrow_mut().insert(pair.id, words.map(|word| (word.id, word.known)));
        pair
    }

    /// The words that [`Shader::pair`] took, if it made `pair`.
    pub(super) fn words_of(&self, pair: Word) -> Option<[Val<'_>; 2]> {
        let words = *self.pairs.borrow().get(&pair)?;
        Some(words.map(|(id, known)| Val { shader: self, id, ty: Ty::U32, known }))
    }

    /// Waits for the whole workgroup, and makes its writes to shared memory visible.
    pub(crate) fn barrier(&self) {
        let scope = self.u32(Scope::Workgroup as u32).id;
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        let semantics = self.u32(semantics.bits()).id;
        self.module().perform(Op::ControlBarrier, ids(&[scope, scope, semantics]));
    }

    /// Keeps this thread's accesses to device memory on their side of it, for all other threads.
    pub(crate) fn fence(&self) {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::UNIFORM_MEMORY;
        let operands = [Scope::Device as u32, semantics.bits()].map(|word| self.u32(word).id);
        self.module().perform(Op::MemoryBarrier, ids(&operands));
    }

    /// `if cond { then() }`.
    pub(crate) fn when(&self, cond: Val, then: impl FnOnce()) {
        self.branch(cond, then, || ());
    }

    /// `if cond { then() } else { otherwise() }`. Values do not outlive the block that made them.
    pub(crate) fn branch(&self, cond: Val, then: impl FnOnce(), otherwise: impl FnOnce()) {
        match cond.known {
            Some(0) => return otherwise(),
            Some(_) => return then(),
            None => {}
        }
        let [yes, no, merge] = self.labels();
        self.fork(cond, [yes, no], merge);
        self.nested(then);
        self.jump(merge, no);
        self.nested(otherwise);
        self.jump(merge, merge);
    }

    /// Repeats `body` until it calls [`Shader::break_if`].
    pub(crate) fn repeat(&self, body: impl FnOnce()) {
        self.repeat_with(LoopControl::NONE, body);
    }

    /// [`Shader::repeat`] for a body that the driver should not copy.
    pub(crate) fn repeat_rolled(&self, body: impl FnOnce()) {
        self.repeat_with(LoopControl::DONT_UNROLL, body);
    }

    fn repeat_with(&self, control: LoopControl, body: impl FnOnce()) {
        let [header, start, again, merge] = self.labels();
        self.jump(header, header);
        let operands = vec![Operand::IdRef(merge), Operand::IdRef(again), control.into()];
        self.module().perform(Op::LoopMerge, operands);
        self.jump(start, start);
        self.loops.borrow_mut().push(merge);
        self.nested(body);
        self.loops.borrow_mut().pop();
        self.jump(again, again);
        self.jump(header, merge);
    }

    /// Leaves the innermost loop if `cond` is true.
    pub(crate) fn break_if(&self, cond: Val) {
        if cond.known == Some(0) {
            return;
        }
        let exit = *self.loops.borrow().last().expect("a loop is open");
        let [leave, stay] = self.labels();
        self.fork(cond, [leave, stay], stay);
        self.jump(exit, stay);
    }

    /// `for index in 0..count { body(index) }`, over `U32`s.
    pub(crate) fn for_each<'s>(&'s self, count: Val<'s>, body: impl FnOnce(Val<'s>)) {
        let counter: Place = self.var(self.u32(0));
        self.repeat(|| {
            let index = counter.get();
            self.break_if(index.ge(count));
            body(index);
            counter.set(index + 1);
        });
    }

    /// [`Shader::for_each`] for a body that the driver should not copy. `count` is not 0.
    pub(crate) fn for_each_rolled<'s>(&'s self, count: u32, body: impl FnOnce(Val<'s>)) {
        if count == 1 {
            return body(self.u32(0));
        }
        let counter: Place = self.var(self.u32(0));
        self.repeat_rolled(|| {
            let index = counter.get();
            body(index);
            counter.set(self.afresh(index + 1));
            self.break_if(index.eq(count - 1));
        });
    }

    /// Starts a loop that threads leave in different rounds, and whose variables they read after it.
    pub(crate) fn guard_variables(&self) {
        self.break_if(opaque::first_exit(self));
    }

    /// A `U32` that a driver cannot relate to the code before. So it neither counts the rounds of a loop by
    /// it, nor keeps in registers what it computed from the same number earlier.
    pub(crate) fn afresh<'s>(&'s self, number: Val<'s>) -> Val<'s> {
        opaque::unrelated(number)
    }

    /// How many conditionals and loops are open.
    pub(super) fn nesting(&self) -> u32 {
        self.nesting.get()
    }

    fn nested(&self, body: impl FnOnce()) {
        self.nesting.set(self.nesting() + 1);
        self.deepest.set(self.deepest.get().max(self.nesting()));
        body();
        self.nesting.set(self.nesting() - 1);
    }

    fn labels<const N: usize>(&self) -> [Word; N] {
        std::array::from_fn(|_| self.module().id())
    }

    /// Ends the block with a branch to one of two others, and starts the first of them.
    fn fork(&self, cond: Val, [yes, no]: [Word; 2], merge: Word) {
        let mut module = self.module();
        let operands = vec![Operand::IdRef(merge), SelectionControl::NONE.into()];
        module.perform(Op::SelectionMerge, operands);
        module.perform(Op::BranchConditional, ids(&[cond.id, yes, no]));
        module.label(yes);
    }

    /// Ends the block with a branch to `target`, and starts the block `next`.
    fn jump(&self, target: Word, next: Word) {
        let mut module = self.module();
        module.perform(Op::Branch, ids(&[target]));
        module.label(next);
    }
}
