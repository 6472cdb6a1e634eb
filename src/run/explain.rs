//! Describes how a plan would run.

use zipwise_core::error::Result;
use zipwise_core::lang::trace;
use zipwise_core::plan::{Steps, trace_row};

use super::Setup;
use crate::device::{Backend, Device};

pub(crate) fn explain<P: Steps>(dev: &Device, plan: &P) -> Result<String> {
    let setup = Setup::check(dev, plan, &[])?;
    let trace = || trace::program(P::FAST_MATH, &|| trace_row(plan));
    let details = match dev.backend() {
        Backend::Vulkan(gpu) => gpu.explain(&setup.job(typeid::of::<P>(), &[plan], &trace))?,
        Backend::Cpu => {
            let threads = rayon::current_num_threads();
            format!(
                "bindings: none, the kernel is inlined\ntiling: chunks of rows on up to {threads} threads\n\n{}",
                trace()?
            )
        }
    };
    Ok(format!("{} rows on {}\n{details}", setup.len(), dev.name()))
}
