//! What a plan's program shows without running it.

use std::any::TypeId;
use std::collections::BTreeMap;

use parking_lot::Mutex;
use zipwise_core::call::{Call, Parts};
use zipwise_core::error::Result;
use zipwise_core::ir::Program;
use zipwise_core::memory::bind::rows_of;
use zipwise_core::plan::{Described, Steps};

use super::driver::drive;
use crate::device::Device;

/// Whether some row of `plan` may fault.
pub(crate) fn can_fault<P: Steps>(plan: &P) -> Result<bool> {
    let call = Call::on(Described(plan));
    remembered(typeid::of::<P>(), &|| call.record())
}

fn remembered(key: TypeId, record: &dyn Fn() -> Result<Program>) -> Result<bool> {
    static KNOWN: Mutex<BTreeMap<TypeId, bool>> = Mutex::new(BTreeMap::new());
    if let Some(&known) = KNOWN.lock().get(&key) {
        return Ok(known);
    }
    let can_fault = record()?.row.can_fault();
    KNOWN.lock().insert(key, can_fault);
    Ok(can_fault)
}

/// How `dev` would compute the rows of `plan`.
pub(crate) fn explain<P: Steps>(dev: &Device, plan: &P) -> Result<String> {
    let details = drive(
        dev,
        Call::on(Described(plan)),
        |_, call| {
            let threads = rayon::current_num_threads();
            Ok(format!(
                "bindings: none, the kernel is inlined\ntiling: chunks of rows on up to {threads} threads\n\n{}",
                call.record()?
            ))
        },
        |gpu, job| gpu.explain(job),
    )?;
    Ok(format!("{} rows on {}\n{details}", rows_of(plan), dev.name()))
}
