//! What a script computes, in plain Rust.

use std::ops::ControlFlow;

use zipwise_core::ir::Ty;

use crate::script::{Bit, Index, Item, Row, Script, Step, Word};

/// The hash of all that `script` observes in `row`.
pub(crate) fn hash(script: &Script, row: Row) -> u32 {
    let arrays = script.arrays.iter().map(|shape| vec![0; shape.len as usize]).collect();
    let mut model = Model { script, row, arrays, rounds: Vec::new(), hash: 0 };
    _ = model.block(&script.steps);
    model.hash
}

/// What is read from a field that was made from `word`.
fn kept(ty: Ty, word: u32) -> u32 {
    match ty {
        Ty::Bool => word & 1,
        Ty::U8 => (word as u8).into(),
        Ty::I16 => word as i16 as u32,
        Ty::U32 => word,
        Ty::I64 => ((i64::from(word) << 7) >> 9) as u32,
        Ty::F32 => word as f32 as u32,
        Ty::F64 => f64::from(word) as u32,
        _ => unreachable!("no script has a field of type {ty:?}"),
    }
}

struct Model<'a> {
    script: &'a Script,
    row: Row,
    /// Each item, as the word that it was made from.
    arrays: Vec<Vec<u32>>,
    rounds: Vec<u32>,
    hash: u32,
}

impl Model<'_> {
    /// Breaks with the target of a `LeaveIf`.
    fn block(&mut self, steps: &[Step]) -> ControlFlow<Option<usize>> {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &Step) -> ControlFlow<Option<usize>> {
        match step {
            Step::Observe(word) => self.hash = self.hash.wrapping_mul(31) ^ self.word(word),
            Step::Set(item, word) => {
                let (at, word) = (self.index(item), self.word(word));
                self.arrays[item.array][at] = word;
            }
            Step::Fill(array, word) => {
                let word = self.word(word);
                self.arrays[*array].fill(word);
            }
            Step::AssignItems { to, from } => {
                let pair = |(to, from): (&Item, &Item)| (to.array, self.index(to), self.item(from));
                for (array, at, word) in Vec::from_iter(to.iter().zip(from).map(pair)) {
                    self.arrays[array][at] = word;
                }
            }
            Step::AssignArrays { to, from } => {
                let copies = Vec::from_iter(from.iter().map(|&from| self.arrays[from].clone()));
                to.iter().zip(copies).for_each(|(&to, copy)| self.arrays[to] = copy);
            }
            Step::If(bit, then, otherwise) => {
                self.block(if self.bit(bit) { then } else { otherwise })?;
            }
            Step::Loop(rounds, body) => {
                let depth = self.rounds.len();
                let ended = (0..self.word(rounds) & 3).try_for_each(|round| {
                    self.rounds.push(round);
                    let ended = self.block(body);
                    self.rounds.pop();
                    ended
                });
                if ended != ControlFlow::Break(Some(depth)) {
                    ended?;
                }
            }
            Step::LeaveIf(bit, target) if self.bit(bit) => return ControlFlow::Break(*target),
            Step::LeaveIf(..) => {}
        }
        ControlFlow::Continue(())
    }

    fn bit(&self, Bit(word, bit): &Bit) -> bool {
        self.word(word) >> bit & 1 == 1
    }

    fn word(&self, word: &Word) -> u32 {
        match *word {
            Word::Constant(word) => word,
            Word::Input(at) => self.row[at],
            Word::Hash => self.hash,
            Word::Round(depth) => self.rounds[depth],
            Word::Field(ref item, field) => {
                kept(self.script.arrays[item.array].fields[field], self.item(item))
            }
        }
    }

    fn item(&self, item: &Item) -> u32 {
        self.arrays[item.array][self.index(item)]
    }

    fn index(&self, item: &Item) -> usize {
        match item.index {
            Index::Constant(at) => at as usize,
            Index::Wrapped(ref word) => self.word(word) as usize % self.arrays[item.array].len(),
            Index::Checked(input) => self.row[input] as usize,
        }
    }
}
