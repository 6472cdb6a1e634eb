//! The sections of a SPIR-V module with one function, and its interned types and constants.

use std::collections::HashMap;

use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl,
    MemoryModel, Op, StorageClass, Word,
};

/// The id of the `GLSL.std.450` instruction set.
pub(super) const GLSL: Word = 1;
const MAIN: Word = 2;

pub(super) struct Module {
    sections: dr::Module,
    next_id: Word,
    capabilities: Vec<Capability>,
    interned: HashMap<(Op, Option<Word>, Vec<Operand>), Word>,
    globals: Vec<Word>,
    locals: Vec<Instruction>,
    blocks: Vec<dr::Block>,
}

impl Module {
    pub(super) fn new() -> Module {
        let mut module = Module {
            sections: dr::Module::new(),
            next_id: MAIN + 1,
            capabilities: vec![Capability::Shader, Capability::Int64],
            interned: HashMap::new(),
            globals: Vec::new(),
            locals: Vec::new(),
            blocks: Vec::new(),
        };
        let entry = module.id();
        module.label(entry);
        module
    }

    pub(super) fn id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    pub(super) fn require(&mut self, capability: Capability) {
        if !self.requires(capability) {
            self.capabilities.push(capability);
        }
    }

    pub(super) fn requires(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// Declares a type or constant that is distinct from all others, so that it can be decorated.
    pub(super) fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.sections.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    /// Declares a type or constant once.
    pub(super) fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = (op, ty, operands);
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.declare(op, ty, key.2.clone());
        self.interned.insert(key, id);
        id
    }

    pub(super) fn uint(&mut self, bits: u32) -> Word {
        self.intern(Op::TypeInt, None, vec![bits.into(), 0u32.into()])
    }

    pub(super) fn uvec(&mut self, len: u32) -> Word {
        let word = self.uint(32);
        self.intern(Op::TypeVector, None, vec![Operand::IdRef(word), len.into()])
    }

    pub(super) fn pointer(&mut self, class: StorageClass, to: Word) -> Word {
        self.intern(Op::TypePointer, None, vec![class.into(), Operand::IdRef(to)])
    }

    /// A struct of these types at these byte offsets, for a buffer or for push constants.
    pub(super) fn block(&mut self, members: &[(Word, u32)]) -> Word {
        let types = members.iter().map(|member| Operand::IdRef(member.0)).collect();
        let block = self.declare(Op::TypeStruct, None, types);
        self.decorate(block, Decoration::Block, None);
        for (at, &(_, offset)) in (0u32..).zip(members) {
            self.decorate_member(block, at, Decoration::Offset, Some(offset.into()));
        }
        block
    }

    pub(super) fn decorate_member(
        &mut self,
        block: Word,
        at: u32,
        decoration: Decoration,
        value: Option<Operand>,
    ) {
        let operands =
            [Operand::IdRef(block), at.into(), decoration.into()].into_iter().chain(value);
        self.sections.annotations.push(bare(Op::MemberDecorate, operands.collect()));
    }

    pub(super) fn variable(&mut self, class: StorageClass, ty: Word) -> Word {
        let pointer = Some(self.pointer(class, ty));
        if class == StorageClass::Function {
            let id = self.id();
            self.locals.push(Instruction::new(Op::Variable, pointer, Some(id), vec![class.into()]));
            return id;
        }
        let id = self.declare(Op::Variable, pointer, vec![class.into()]);
        self.globals.push(id);
        id
    }

    pub(super) fn decorate(&mut self, id: Word, decoration: Decoration, value: Option<Operand>) {
        let operands = [Operand::IdRef(id), decoration.into()].into_iter().chain(value).collect();
        self.sections.annotations.push(bare(Op::Decorate, operands));
    }

    pub(super) fn mode(&mut self, mode: ExecutionMode, values: &[u32]) {
        let mut operands = vec![Operand::IdRef(MAIN), mode.into()];
        operands.extend(values.iter().map(|&value| Operand::from(value)));
        self.sections.execution_modes.push(bare(Op::ExecutionMode, operands));
    }

    /// Starts a basic block. The one before it must have ended in a branch.
    pub(super) fn label(&mut self, id: Word) {
        let label = Some(Instruction::new(Op::Label, None, Some(id), Vec::new()));
        self.blocks.push(dr::Block { label, instructions: Vec::new() });
    }

    /// Appends an instruction that has a result.
    pub(super) fn compute(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.append(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// Appends an instruction that has no result.
    pub(super) fn perform(&mut self, op: Op, operands: Vec<Operand>) {
        self.append(bare(op, operands));
    }

    fn append(&mut self, instruction: Instruction) {
        self.blocks.last_mut().expect("the entry block exists").instructions.push(instruction);
    }

    pub(super) fn assemble(mut self) -> Vec<u32> {
        self.perform(Op::Return, Vec::new());
        let void = self.intern(Op::TypeVoid, None, Vec::new());
        let signature = self.intern(Op::TypeFunction, None, ids(&[void]));
        let addressing = if self.requires(Capability::PhysicalStorageBufferAddresses) {
            AddressingModel::PhysicalStorageBuffer64
        } else {
            AddressingModel::Logical
        };
        let Module { mut sections, next_id, capabilities, globals, locals, mut blocks, .. } = self;

        let mut header = dr::ModuleHeader::new(next_id);
        header.set_version(1, 5);
        sections.header = Some(header);
        sections.capabilities =
            capabilities.into_iter().map(|c| bare(Op::Capability, vec![c.into()])).collect();
        let glsl = vec!["GLSL.std.450".into()];
        sections.ext_inst_imports.push(Instruction::new(Op::ExtInstImport, None, Some(GLSL), glsl));
        sections.memory_model =
            Some(bare(Op::MemoryModel, vec![addressing.into(), MemoryModel::GLSL450.into()]));
        let mut entry = vec![ExecutionModel::GLCompute.into(), Operand::IdRef(MAIN), "main".into()];
        entry.extend(ids(&globals));
        sections.entry_points.push(bare(Op::EntryPoint, entry));

        blocks[0].instructions.splice(0..0, locals);
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
        sections.functions.push(dr::Function {
            def: Some(Instruction::new(Op::Function, Some(void), Some(MAIN), operands)),
            end: Some(bare(Op::FunctionEnd, Vec::new())),
            parameters: Vec::new(),
            blocks,
        });
        sections.assemble()
    }
}

fn bare(op: Op, operands: Vec<Operand>) -> Instruction {
    Instruction::new(op, None, None, operands)
}

/// Operands that refer to these ids.
pub(super) fn ids(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}
