//! Describes how a job would run, without running it.

use std::fmt::{self, Display, Formatter};

use zipwise_core::call::{Job, Memory};
use zipwise_core::error::Result;

use crate::kernel::{Call, Pass};
use crate::map;
use crate::runtime::{Access, Gpu, Lane};

impl Gpu {
    /// The bindings, tiling and IR of `job` as a map: one line for each operand, then the program.
    pub fn explain(&self, job: &Job) -> Result<String> {
        let call = Call::new(self, job)?;
        let mut lanes = call.columns();
        // Outputs are described as new arrays would be, and are never accessed.
        lanes.extend(call.traced.program.outputs.iter().map(|layout| Lane {
            memory: Memory::Host(std::ptr::null_mut()),
            stride: layout.size as usize,
            access: Access::Write,
        }));
        Ok(Explanation { call: &call, pass: map::pass(&call, &lanes) }.to_string())
    }
}

struct Explanation<'a> {
    call: &'a Call<'a>,
    pass: Pass<'a>,
}

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (program, frame) = (&self.call.traced.program, self.call.frame(&self.pass));
        let binding = |slot: usize| frame.layout.slots[slot].1;
        let inputs = program.columns.len();
        for at in 0..inputs {
            writeln!(f, "input {at}: {}", binding(at))?;
        }
        for at in 0..program.outputs.len() {
            writeln!(f, "output {at}: {}", binding(inputs + at))?;
        }
        for (at, table) in frame.tables.iter().enumerate() {
            let paged = if table.paged { ", a page table of device addresses" } else { "" };
            writeln!(f, "table {at}: {}{paged}", binding(table.slot))?;
        }
        match frame.record {
            Some(slot) => writeln!(f, "faults: {}", binding(slot))?,
            None => writeln!(f, "faults: none possible")?,
        }
        let pushed =
            frame.layout.pushed_words.saturating_sub(frame.params).min(program.param_words);
        write!(f, "captured values: {} bytes in push constants", 4 * pushed)?;
        if pushed < program.param_words {
            write!(f, ", {} bytes in a buffer", 4 * (program.param_words - pushed))?;
        }
        let payload = self.call.traced.payload.iter().flat_map(|payload| &payload.columns);
        for (at, _) in payload.enumerate().filter(|(_, is)| **is) {
            write!(f, "\na reduction loads input {at} only where a row reads it")?;
        }
        write!(f, "\ntiling: {}\n\n{program}", self.pass.tiling)
    }
}
