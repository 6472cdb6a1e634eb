//! Subgroups: the threads that a device runs in step. All threads of one must reach these together.

use rspirv::spirv::{BuiltIn, Capability, Decoration, MemorySemantics, Op, Scope, StorageClass};
use zipwise_core::ir::Ty;

use super::module::ids;
use super::shader::Global;
use super::{Shader, Val};

impl<'s> Shader<'s> {
    /// This subgroup's index in its workgroup.
    pub(crate) fn subgroup(&self) -> Val<'_> {
        self.subgroup_built_in(BuiltIn::SubgroupId)
    }

    /// This thread's index in its subgroup.
    pub(crate) fn subgroup_thread(&self) -> Val<'_> {
        self.subgroup_built_in(BuiltIn::SubgroupLocalInvocationId)
    }

    /// A bit for each thread of the subgroup, in `words` `U32`s: whether its `vote` is true.
    pub(crate) fn ballot(&'s self, vote: Val<'s>, words: u32) -> Vec<Val<'s>> {
        let operands = ids(&[self.subgroup_scope(Capability::GroupNonUniformBallot), vote.id]);
        let vector = self.module().uvec(4);
        let votes = self.module().compute(Op::GroupNonUniformBallot, vector, operands);
        (0..words).map(|at| self.component(votes, at)).collect()
    }

    /// The sum of the `U32` `value` over the `size` threads of the subgroup. When NVIDIA 580 is short of
    /// predicates, it can put the wrong one on its own instruction for this, and give -1.
    pub(crate) fn subgroup_sum(&'s self, value: Val<'s>, size: u32) -> Val<'s> {
        let own = self.subgroup_thread();
        (0..size.ilog2()).fold(value, |sum, bit| sum + self.subgroup_shuffle(sum, own ^ (1 << bit)))
    }

    /// The same, over the threads up to this one.
    pub(crate) fn subgroup_sum_through(&'s self, value: Val<'s>, size: u32) -> Val<'s> {
        let own = self.subgroup_thread();
        (0..size.ilog2()).map(|bit| 1 << bit).fold(value, |sum, back| {
            sum + own.ge(back).select(self.subgroup_shuffle(sum, (own - back) & (size - 1)), 0)
        })
    }

    /// The `U32` `value` of the subgroup's thread `from`.
    pub(crate) fn subgroup_shuffle(&'s self, value: Val<'s>, from: Val<'s>) -> Val<'s> {
        let scope = self.subgroup_scope(Capability::GroupNonUniformShuffle);
        self.emit(Op::GroupNonUniformShuffle, Ty::U32, ids(&[scope, value.id, from.id]))
    }

    /// Waits for the subgroup, and makes its writes to shared memory visible to it.
    pub(crate) fn subgroup_barrier(&self) {
        let scope = self.subgroup_scope(Capability::GroupNonUniform);
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        let semantics = self.u32(semantics.bits()).id;
        self.module().perform(Op::ControlBarrier, ids(&[scope, scope, semantics]));
    }

    fn subgroup_scope(&self, needs: Capability) -> u32 {
        self.module().require(needs);
        self.u32(Scope::Subgroup as u32).id
    }

    fn subgroup_built_in(&self, which: BuiltIn) -> Val<'_> {
        let variable = self.global(Global::BuiltIn(which), |module| {
            module.require(Capability::GroupNonUniform);
            let word = module.uint(32);
            let variable = module.variable(StorageClass::Input, word);
            module.decorate(variable, Decoration::BuiltIn, Some(which.into()));
            variable
        });
        self.emit(Op::Load, Ty::U32, ids(&[variable]))
    }
}
