//! What a backend that compiles IR receives: a way to get the program, and its arguments.
//!
//! Nothing here is generic, so such a backend is compiled once and not per kernel.

use std::any::TypeId;
use std::marker::PhantomData;

use smallvec::SmallVec;

use crate::element::row::Row;
use crate::error::Result;
use crate::ir::Program;
use crate::memory::bind::{Binder, Data};
use crate::memory::{Bytes, Storage};
use crate::plan::View;

/// Where an operand's first element is.
#[derive(Clone, Copy)]
pub enum Memory<'a> {
    /// In ordinary host memory.
    Host(*mut u8),
    /// This many bytes into an array of the device that runs the job.
    Device(&'a dyn Storage, usize),
}

/// Consecutive elements that a job reads or writes.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    memory: Memory<'a>,
    bytes: usize,
    borrow: PhantomData<&'a Bytes>,
}

impl<'a> Operand<'a> {
    /// Describes `bytes` bytes of `memory`.
    ///
    /// # Safety
    ///
    /// For `'a`, host memory must be valid to read. If the operand is used as an output or an
    /// updated column, it must be valid to write, and nothing else may access it.
    pub unsafe fn new(memory: Memory<'a>, bytes: usize) -> Self {
        Operand { memory, bytes, borrow: PhantomData }
    }

    /// Where it starts.
    pub fn memory(&self) -> Memory<'a> {
        self.memory
    }

    /// Its length in bytes, which may be 0.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

/// The values of one call. Lengths and devices have been checked.
#[derive(Default)]
pub struct Args<'a> {
    /// The number of source rows, which may be 0.
    pub rows: usize,
    /// One operand of `rows` elements for each of [`Program::columns`].
    pub columns: SmallVec<[Operand<'a>; 8]>,
    /// One operand for each [`TableData::Captured`](crate::ir::TableData::Captured).
    pub tables: SmallVec<[Operand<'a>; 4]>,
    /// The [`Program::param_words`] words of captured values.
    pub params: SmallVec<[u32; 16]>,
    /// The [`Program::lists`].
    pub lists: Vec<usize>,
}

/// One call of a terminal.
///
/// A backend may leave any bytes in host outputs: the caller repairs invalid bools and enums.
pub struct Job<'a> {
    /// Jobs with one key and the same [`Args::lists`] have one program, so a backend traces only on a cache miss.
    pub key: TypeId,
    /// Records the program. It may run on any thread, and takes no lock.
    pub trace: &'a dyn Fn() -> Result<Program>,
    /// The values of this call.
    pub args: Args<'a>,
    /// Told of finished rows, if the user asked for that.
    pub progress: Option<&'a Progress>,
}

/// A callback that gets the source rows finished so far, and the total. Within one call the first
/// number only rises, and ends at the total unless the call fails.
pub type Progress = dyn Fn(usize, usize) + Send + Sync;

/// Counters of a device since the process first opened it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Compute pipelines compiled for kernels. Always 0 on the CPU.
    pub pipelines_built: u64,
    /// Shader dispatches, or loops run on the CPU.
    pub dispatches: u64,
    /// Bytes moved from host memory to the device.
    pub bytes_uploaded: u64,
    /// Bytes moved from the device to host memory.
    pub bytes_downloaded: u64,
    /// Bytes allocated now: arrays, scratch space, staging and pools.
    pub bytes_held: u64,
    /// The most that `bytes_held` has been.
    pub peak_bytes_held: u64,
}

impl<'a> Binder<'a> for Args<'a> {
    fn column(&mut self, data: Data<'a>, _: bool) {
        // SAFETY: a backend writes only the columns that are updated, which are mutable borrows.
        self.columns.push(unsafe { data.operand() });
    }

    fn value(&mut self, data: Data<'a>) {
        if !data.is_param() {
            // SAFETY: tables are only read.
            return self.tables.push(unsafe { data.operand() });
        }
        data.visit(0, &mut |_, shape, bits| {
            self.params.push(bits as u32);
            if shape.size() == 8 {
                self.params.push((bits >> 32) as u32);
            }
        });
    }

    fn slice(&mut self, data: Data<'a>) {
        // SAFETY: tables are only read.
        self.tables.push(unsafe { data.operand() });
        self.params.extend([data.len() as u32, (data.len() as u64 >> 32) as u32]);
    }

    fn list(&mut self, len: usize) {
        self.lists.push(len);
    }
}

impl<'a> Data<'a> {
    /// The same elements for a backend.
    ///
    /// # Safety
    ///
    /// The operand may be written only if this is a mutable borrow.
    pub unsafe fn operand(&self) -> Operand<'a> {
        assert!(self.as_foreign().is_none(), "another library's column is packed first");
        let memory = match self.on_device() {
            Some((storage, offset)) => Memory::Device(storage, offset),
            None => Memory::Host(self.host_start()),
        };
        // SAFETY: the borrow covers these bytes, and the caller answers for writes.
        unsafe { Operand::new(memory, self.len() * self.shape().size()) }
    }
}

impl<R: Row> View<'_, R> {
    /// Its columns, for a GPU to read.
    pub fn operands(&self) -> SmallVec<[Operand<'_>; 4]> {
        // SAFETY: a backend only reads the second input of a call.
        self.columns().iter().map(|column: &Data<'_>| unsafe { column.operand() }).collect()
    }
}
