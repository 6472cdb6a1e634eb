//! A compiled shader, and how to launch it.

use smallvec::SmallVec;
use zipwise_core::error::Result;

use crate::layout::BindingLayout;
use crate::runtime::{Dispatch, Gpu, Pipeline, PipelineDesc, Range, as_bytes};
use crate::spirv::{Shader, Target, validate};

/// A pipeline and its interface.
pub(crate) struct Kernel {
    pipeline: Pipeline,
    layout: BindingLayout,
}

impl Kernel {
    /// Compiles the shader that `body` writes. `counted` says whether the device's statistics
    /// should count it.
    pub(crate) fn build(
        gpu: &Gpu,
        name: &str,
        counted: bool,
        target: Target,
        layout: BindingLayout,
        body: impl for<'s> FnOnce(&'s Shader<'s>),
    ) -> Result<Kernel> {
        let _span = tracing::debug_span!("compile", name).entered();
        let shader = Shader::new(target, &layout);
        body(&shader);
        let spirv = &shader.finish()?;
        if gpu.validates() {
            validate(spirv, name)?;
        }
        let (sets, push_bytes) = (&layout.sets, layout.push_bytes());
        let entry = gpu.entry_point_of(spirv)?;
        let pipeline = gpu.pipeline(&PipelineDesc { entry, name, sets, push_bytes, counted })?;
        Ok(Kernel { pipeline, layout })
    }

    /// Queues `groups` workgroups, with one range for each slot and the shader's own words.
    /// `reached` is the memory that the shader finds through addresses of its own.
    /// `awaited` says that another command or a wait follows at once, and can share its submission.
    pub(crate) fn launch(
        &self,
        gpu: &Gpu,
        slots: &[Range],
        words: &[u32],
        reached: &[Range],
        groups: u32,
        awaited: bool,
    ) -> Result<()> {
        let spilled;
        let (bindings, by_address) = slots.split_at(self.layout.descriptors());
        let mut words = SmallVec::<[u32; 64]>::from_slice(words);
        words.extend(by_address.iter().flat_map(|range| split(range.address())));
        debug_assert_eq!(slots.len(), self.layout.slots.len());
        debug_assert_eq!(words.len(), self.layout.words as usize);

        let mut addressed: SmallVec<[Range; 4]> =
            by_address.iter().chain(reached).copied().collect();
        if self.layout.spills() {
            let pushed = self.layout.pushed_words as usize;
            spilled = gpu.upload(as_bytes(&words[pushed..]))?;
            words.truncate(pushed);
            words.extend(split(spilled.whole().address()));
            addressed.push(spilled.whole());
        }
        let dispatch = Dispatch {
            pipeline: &self.pipeline,
            bindings,
            addressed: &addressed,
            push: bytemuck::cast_slice(&words),
            groups: [groups, 1, 1],
        };
        if awaited { gpu.dispatch_ahead(&dispatch) } else { gpu.dispatch(&dispatch) }
    }
}

/// The two words that [`Shader::wide_word`] joins.
pub(super) fn split(wide: u64) -> [u32; 2] {
    [wide as u32, (wide >> 32) as u32]
}
