//! The words that a listing reads: where a run starts, and the operands of the call.

use smallvec::SmallVec;
use zipwise_core::call::{Args, Memory};
use zipwise_core::ir::{Program, Table, TableData};
use zipwise_core::memory::bind::{Bind, Binder, Data};

use crate::source::Sink;

/// One word of the inputs.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    /// The source row with which the run starts.
    Row,
    /// The most rows of the run.
    Len,
    /// The element of each output that the first row goes to.
    At,
    /// The address of the flags of kept rows.
    Kept,
    /// The address of an output.
    Output(usize),
    /// The address of a column.
    Column(u32),
    /// The address of a table.
    Table(u32),
    /// The size of a table.
    TableBytes(u32),
    /// The first two of the program's parameter words. The others follow.
    Params,
}

/// The inputs of one call.
pub(crate) type Words = SmallVec<[u64; 32]>;

/// The order of a program's inputs.
pub(crate) struct Inputs {
    outputs: usize,
    columns: usize,
    tables: Vec<Table>,
    param_words: usize,
    lists: Vec<usize>,
}

impl Inputs {
    pub(crate) fn of(program: &Program) -> Inputs {
        Inputs {
            outputs: program.outputs.len(),
            columns: program.columns.len(),
            tables: program.tables.clone(),
            param_words: program.param_words as usize,
            lists: program.lists.clone(),
        }
    }

    /// The position of a word.
    pub(crate) fn at(&self, input: Input) -> usize {
        let columns = 4 + self.outputs;
        let tables = columns + self.columns;
        match input {
            Input::Row => 0,
            Input::Len => 1,
            Input::At => 2,
            Input::Kept => 3,
            Input::Output(at) => 4 + at,
            Input::Column(at) => columns + at as usize,
            Input::Table(at) => tables + 2 * at as usize,
            Input::TableBytes(at) => tables + 2 * at as usize + 1,
            Input::Params => tables + 2 * self.tables.len(),
        }
    }

    /// The words of a call, but for those of its runs and its sink. `plan` must have been prepared.
    /// Gives `None` if it does not show all that its program reads in host memory.
    pub(crate) fn bind(&self, plan: &dyn Bind) -> Option<Box<[u64]>> {
        let mut found = Operands::default();
        plan.bind(&mut found);
        if (found.starts.len(), found.args.params.len()) != (self.columns, self.param_words)
            || found.args.lists != self.lists
        {
            return None;
        }
        let mut words = Words::from_elem(0, self.at(Input::Column(0)));
        words.extend(found.starts);
        for table in &self.tables {
            words.extend(match &table.data {
                TableData::Constant(bytes) => [address(bytes.as_ptr()), bytes.len() as u64],
                TableData::Captured(at) => {
                    let operand = found.args.tables.get(*at as usize)?;
                    let Memory::Host(start) = operand.memory() else { return None };
                    [address(start), operand.bytes() as u64]
                }
            });
        }
        let pair = |pair: &[u32]| pair.iter().rfold(0, |high, &low| high << 32 | u64::from(low));
        words.extend(found.args.params.chunks(2).map(pair));
        Some(words[..].into())
    }

    /// Fills in where rows go.
    pub(crate) fn direct(&self, words: &mut Words, sink: Sink<'_>) {
        words[self.at(Input::Kept)] = address(sink.kept);
        for (at, &start) in sink.columns[..self.outputs].iter().enumerate() {
            words[self.at(Input::Output(at))] = address(start);
        }
    }
}

fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

/// A plan's captures, and the addresses of its columns.
#[derive(Default)]
struct Operands<'a> {
    starts: SmallVec<[u64; 8]>,
    args: Args<'a>,
}

impl<'a> Binder<'a> for Operands<'a> {
    fn prepared(&mut self, start: *mut u8) {
        self.starts.push(address(start));
    }

    fn value(&mut self, data: Data<'a>) {
        self.args.value(data);
    }

    fn slice(&mut self, data: Data<'a>) {
        // A strided view is left out, and then only the native copy can run.
        if data.as_foreign().is_none() {
            self.args.slice(data);
        }
    }

    fn list(&mut self, len: usize) {
        self.args.list(len);
    }
}
