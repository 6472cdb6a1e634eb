//! Describes how a job would run, without running it.

use std::fmt::{self, Display, Formatter};

use zipwise_core::call::{Job, Memory};
use zipwise_core::error::Result;

use crate::launch::Call;
use crate::layout::BindingLayout;
use crate::primitives::map::{self, Shares};
use crate::runtime::{Access, Gpu, Lane};
use crate::tuning::Tiling;

impl Gpu {
    /// The bindings, tiling and IR of `job` as a map: one line for each operand, then the program.
    pub fn explain(&self, job: &Job) -> Result<String> {
        let call = Call::unstarted(self, job)?;
        let mut lanes = call.columns.clone();
        // Outputs are described as new arrays would be, and are never accessed.
        lanes.extend(call.traced.program.outputs.iter().map(|layout| Lane {
            memory: Memory::Host(std::ptr::null_mut()),
            stride: layout.size as usize,
            access: Access::Write,
        }));
        let launcher = map::launcher(&call, &lanes);
        let (layout, first_param) = launcher.describe(&Shares::default())?;
        let (tiling, can_fail) = (launcher.pass.0.tiling, launcher.can_fail());
        Ok(Explanation { call: &call, layout, first_param, tiling, can_fail }.to_string())
    }
}

struct Explanation<'a> {
    call: &'a Call<'a>,
    layout: BindingLayout,
    first_param: u32,
    tiling: Tiling,
    can_fail: bool,
}

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let program = self.call.program();
        let mut bindings = self.layout.slots.iter().map(|slot| slot.1);
        let mut binding = || bindings.next().expect("each buffer has a slot");
        for at in 0..program.columns.len() {
            writeln!(f, "input {at}: {}", binding())?;
        }
        for at in 0..program.outputs.len() {
            writeln!(f, "output {at}: {}", binding())?;
        }
        for (at, is_near) in self.call.near_tables().enumerate() {
            let way = if is_near { "device address" } else { "a page table of device addresses" };
            writeln!(f, "table {at}: {way}")?;
        }
        match self.can_fail {
            true => writeln!(f, "faults: {}", binding())?,
            false => writeln!(f, "faults: none possible")?,
        }
        let pushed =
            self.layout.pushed_words.saturating_sub(self.first_param).min(program.param_words);
        write!(f, "captured values: {} bytes in push constants", 4 * pushed)?;
        if pushed < program.param_words {
            write!(f, ", {} bytes in a buffer", 4 * (program.param_words - pushed))?;
        }
        let payload = self.call.traced.payload.iter().flat_map(|payload| &payload.columns);
        for (at, _) in payload.enumerate().filter(|(_, is)| **is) {
            write!(f, "\na reduction loads input {at} only where a row reads it")?;
        }
        write!(f, "\ntiling: {}\n\n{program}", self.tiling)
    }
}
