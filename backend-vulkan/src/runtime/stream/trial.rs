//! Shaders that try a device out, and leave no trace in its counters.

use parking_lot::Mutex;
use zipwise_core::error::Result;
use zipwise_core::memory::Storage;

use crate::runtime::gpu::{Dispatch, Gpu, PipelineDesc, as_bytes};

impl Gpu {
    /// Runs `trial`, which finds out for itself whether its work ran. If nobody has used the device
    /// yet, it forgets the memory that the trial took.
    pub(crate) fn on_trial<T>(&self, trial: impl FnOnce() -> Result<T>) -> Result<T> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let (_alone, context) = (ONE_AT_A_TIME.lock(), self.context());
        if self.stats().peak_bytes_held > 0 {
            return trial();
        }
        let outcome = context.driver.tolerating_dropped_work(trial)?;
        context.queue.let_sleep();
        context.pool.trim(&context.queue)?;
        context.pool.forget_peak();
        Ok(outcome)
    }

    /// Runs a valid module once for each of `pieces`. Its only binding holds the piece, which is
    /// changed in place.
    pub(crate) fn run_on_each<'a>(
        &self,
        name: &str,
        spirv: &[u32],
        groups: u32,
        pieces: impl IntoIterator<Item = &'a mut [u64]>,
    ) -> Result<()> {
        let entry = self.entry_point_of(spirv)?;
        let pipeline = self.pipeline(&PipelineDesc {
            entry,
            name,
            sets: &[1],
            push_bytes: 0,
            counted: false,
        })?;
        pieces.into_iter().try_for_each(|data| {
            let buffer = self.readback(size_of_val(data))?;
            buffer.write(0, as_bytes(data))?;
            self.dispatch(&Dispatch {
                pipeline: &pipeline,
                bindings: &[buffer.whole()],
                addressed: &[],
                push: &[],
                groups: [groups, 1, 1],
            })?;
            buffer.read_values(0, data)
        })
    }
}
