//! One device's part in a trial, for a workload that is written once over `Array`s.

use rayon::prelude::*;
use zipwise::{Array, Device, Element};
use zipwise_peer::Result;
use zipwise_peer::inputs::random_bits;

use super::{Output, Trial};
use crate::contestant::Contestant;

pub(crate) struct Turn<'t, 'a> {
    trial: &'t mut Trial<'a>,
    who: Contestant,
    pub(crate) dev: &'t Device,
    pub(crate) rows: usize,
    /// Whether the workload asks for `fast_math`.
    pub(crate) fast: bool,
    inputs: u32,
}

impl<'t, 'a> Turn<'t, 'a> {
    pub(super) fn new(trial: &'t mut Trial<'a>, who: Contestant, dev: &'t Device) -> Self {
        let (rows, fast) = (trial.rows, !trial.workload.exact);
        Turn { trial, who, dev, rows, fast, inputs: 0 }
    }

    /// The workload's next input, with an element for each row.
    pub(crate) fn column<T: Element>(&mut self, value: fn(u32) -> T) -> Result<Array<T>> {
        self.table(self.rows, |_, bits| value(bits))
    }

    /// The workload's next input: `len` elements, each from its index and its random bits.
    pub(crate) fn table<T: Element>(
        &mut self,
        len: usize,
        value: impl Fn(u32, u32) -> T + Sync,
    ) -> Result<Array<T>> {
        self.inputs += 1;
        Ok(self.dev.upload(&generate(self.inputs - 1, len, &value))?)
    }

    /// Checks and times `call`, which leaves its result in `out`.
    pub(crate) fn time<O: Output>(
        &mut self,
        mut out: O,
        mut call: impl FnMut(&mut O) -> zipwise::Result<()>,
    ) -> Result<()> {
        let call: &mut dyn FnMut(&Device, &mut O) -> _ = &mut |_, out| call(out);
        match self.who {
            Contestant::Cpu => self.trial.on_cpu(&mut out, call)?,
            who => self.trial.on_gpu(who, &mut out, call),
        }
        Ok(())
    }

    /// Checks and times a `call` that makes its result. The last one is dropped first, as a loop in
    /// a program would.
    pub(crate) fn time_new<O: Output>(
        &mut self,
        mut call: impl FnMut() -> zipwise::Result<O>,
    ) -> Result<()> {
        self.time(None, |out| {
            *out = None;
            call().map(|made| *out = Some(made))
        })
    }
}

fn generate<T: Send>(input: u32, len: usize, value: &(dyn Fn(u32, u32) -> T + Sync)) -> Vec<T> {
    (0..len as u32).into_par_iter().map(|index| value(index, random_bits(input, index))).collect()
}
