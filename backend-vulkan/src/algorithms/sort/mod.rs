//! The stable radix sort, lowest digit first.
//!
//! A pass counts the digits in each tile, turns the counts into offsets, and moves the rows from one
//! copy of the columns to another. Keys are computed from the rows wherever they are needed, so they
//! take no memory. The first count also finds the digits in which all keys agree, which need no pass.

mod exchange;
mod keys;
mod offsets;
mod shader;

use zipwise_core::call::{Job, Memory, Operand};
use zipwise_core::error::Result;
use zipwise_core::ir::{Op, Program};
use zipwise_core::memory::Storage;

use self::offsets::Offsets;
use super::Prefix;
use super::region::{Region, allocate, halves};
use super::step::{Spec, Step};
use super::tiling;
use super::words::key_layout;
use crate::kernel::{Call, Stage};
use crate::runtime::{Buffer, Gpu, Lane};
use crate::tiling::Tiling;

impl Gpu {
    /// Sorts the kept rows of `job` by the keys that its first function gives. Gives their number,
    /// and the memory of each column. The row function must fault wherever the key's does.
    pub fn sort(&self, job: &Job) -> Result<(usize, Vec<Box<dyn Storage>>)> {
        let call = Call::new(self, job)?;
        let (program, lanes) = (&call.traced.program, call.columns());
        let sizes: Vec<_> = program.outputs.iter().map(|layout| layout.size).collect();
        let stored = stored_columns(program, &lanes, call.rows).filter(|_| call.rows > 0);
        let (rows, gathered) = match stored {
            Some(_) => (call.rows, Vec::new()),
            None => self.gather(job, program, &sizes)?,
        };
        let columns = match rows {
            0 => gathered,
            _ => {
                let (tiling, bits) =
                    tiling::sort(&sizes, call.traced.traits(false).cost, self.limits());
                Sort { call: &call, sizes: &sizes, rows, tiling, bits }
                    .run(stored.as_deref(), gathered)?
            }
        };
        call.check()?;
        if let Some(progress) = job.progress.filter(|_| stored.is_some()) {
            self.sync()?;
            progress(rows, rows);
        }
        Ok((rows, columns.into_iter().map(|column| Box::new(column) as _).collect()))
    }

    /// Computes the kept rows into new columns.
    fn gather(&self, job: &Job, program: &Program, sizes: &[u32]) -> Result<(usize, Vec<Buffer>)> {
        if program.row.keep.is_some() {
            let pending = self.prefix(job, Prefix::Compact)?;
            let columns = new_columns(self, sizes, pending.rows())?;
            pending.write_to(&regions(&columns, sizes, pending.rows()))?;
            return Ok((pending.rows(), columns));
        }
        let (rows, columns) = (job.args.rows, new_columns(self, sizes, job.args.rows)?);
        let outputs = columns.iter().zip(sizes).map(|(column, &size)| {
            // SAFETY: it is not host memory.
            unsafe { Operand::new(Memory::Device(column, 0), rows * size as usize) }
        });
        self.map(job, &outputs.collect::<Vec<_>>())?;
        Ok((rows, columns))
    }
}

/// The columns of the result, if each is an input on the device as it stands.
fn stored_columns<'a>(
    program: &Program,
    lanes: &[Lane<'a>],
    len: usize,
) -> Option<Vec<Region<'a>>> {
    let row = &program.row;
    if row.keep.is_some() || row.can_fault() || !row.updates.is_empty() {
        return None;
    }
    let mut results = row.results.iter().map(|&value| row.op(value)).peekable();
    let stored = |layout: &zipwise_core::ir::Layout| {
        let &Op::Read { column, .. } = results.peek()? else { return None };
        let Memory::Device(storage, offset) = lanes[column as usize].memory else { return None };
        let mut reads = (0..layout.leaves.len() as u32).map(|leaf| Op::Read { column, leaf });
        let same = program.columns[column as usize].layout == *layout
            && reads.all(|read| results.next() == Some(read));
        same.then(|| Region { buffer: Buffer::of(storage), offset, size: layout.size, len })
    };
    program.outputs.iter().map(stored).collect()
}

fn new_columns(gpu: &Gpu, sizes: &[u32], rows: usize) -> Result<Vec<Buffer>> {
    sizes.iter().map(|&size| allocate(gpu, size, rows)).collect()
}

fn regions<'a>(columns: &'a [Buffer], sizes: &[u32], rows: usize) -> Vec<Region<'a>> {
    columns.iter().zip(sizes).map(|(column, &size)| Region::of(column, size, rows)).collect()
}

struct Sort<'a> {
    call: &'a Call<'a>,
    sizes: &'a [u32],
    rows: usize,
    tiling: Tiling,
    /// Of a digit.
    bits: u32,
}

impl Sort<'_> {
    /// Sorts the `stored` columns, which it leaves as they are, or else those in `current`.
    fn run(&self, stored: Option<&[Region]>, mut current: Vec<Buffer>) -> Result<Vec<Buffer>> {
        let Sort { call: Call { gpu, .. }, sizes, rows, .. } = *self;
        let mut spare = new_columns(gpu, sizes, rows)?;
        let first = stored.map_or_else(|| regions(&current, sizes, rows), <[_]>::to_vec);
        // The counts are smaller than the widest column unless there are very many columns.
        let tiles = rows.div_ceil(self.tiling.tile());
        let many_counts = (2 * tiles) << self.bits > gpu.limits().max_allocation;
        let far =
            many_counts || first.iter().chain(&regions(&spare, sizes, rows)).any(Region::is_far);
        let offsets = Offsets::new(gpu, tiles, 1 << self.bits, far)?;

        let mut digits = self.survey(&offsets, &first)?;
        if digits.is_empty() && current.is_empty() {
            digits.push(0);
        }
        for bit in digits {
            if spare.is_empty() {
                spare = new_columns(gpu, sizes, rows)?;
            }
            let from = match stored.filter(|_| current.is_empty()) {
                Some(stored) => stored.to_vec(),
                None => regions(&current, sizes, rows),
            };
            // The survey has counted the lowest digit.
            if bit > 0 {
                self.count(&offsets, &from, bit, None)?;
            }
            offsets.accumulate(gpu)?;
            self.spread(&offsets, &from, &regions(&spare, sizes, rows), bit)?;
            std::mem::swap(&mut current, &mut spare);
        }
        Ok(current)
    }

    /// The words of a key.
    fn key_words(&self) -> usize {
        let key = keys::function(&self.call.traced.program);
        key_layout(key.results.iter().map(|&value| key.ty(value))).size.div_ceil(4) as usize
    }

    /// Counts the lowest digit, and gives the lowest bit of each digit in which keys differ.
    fn survey(&self, offsets: &Offsets, columns: &[Region]) -> Result<Vec<u32>> {
        let (gpu, words) = (self.call.gpu, self.key_words());
        let (seen, copy) = (gpu.buffer(8 * words)?, gpu.readback(8 * words)?);
        gpu.fill(seen.whole(), 0)?;
        self.count(offsets, columns, 0, Some(Region::of(&seen, 4, 2 * words)))?;
        gpu.copy(seen.whole(), copy.whole())?;
        let mut digits = Vec::new();
        for word in 0..words {
            let [set, clear]: [u32; 2] = copy.read_value(8 * word)?;
            let varies = |bit: &u32| (set & clear) >> bit & ((1 << self.bits) - 1) != 0;
            let bits = (0..32).step_by(self.bits as usize).filter(varies);
            digits.extend(bits.map(|bit| 32 * word as u32 + bit));
        }
        Ok(digits)
    }

    fn count(
        &self,
        offsets: &Offsets,
        columns: &[Region],
        bit: u32,
        seen: Option<Region>,
    ) -> Result<()> {
        let counts = offsets.regions()[0];
        let nowhere = Region::of(counts.buffer, 4, 0);
        let regions = [&[counts, seen.unwrap_or(nowhere)], columns].concat();
        let spec = self.spec("count digits", &regions, offsets.far, 2);
        let step = Step::new(self.call, spec, |tile| shader::count(tile, 1 << self.bits))?;
        step.run(self.rows, &[bit, seen.is_some().into()])
    }

    fn spread(&self, offsets: &Offsets, from: &[Region], to: &[Region], bit: u32) -> Result<()> {
        let regions = [&offsets.regions(), from, to].concat();
        let spec = Spec { awaited: false, ..self.spec("spread rows", &regions, offsets.far, 4) };
        let step = Step::new(self.call, spec, |tile| shader::spread(tile, 1 << self.bits))?;
        let [low, high] = halves(self.rows as u64);
        step.run(self.rows, &[bit, offsets.middle_shift, low, high])
    }

    fn spec<'r>(
        &self,
        name: &'static str,
        regions: &'r [Region],
        far: bool,
        words: u32,
    ) -> Spec<'r> {
        let (tiling, stage) = (self.tiling, Stage::default());
        Spec { name, tiling, source: None, regions, far, choices: &[], words, stage, awaited: true }
    }
}
