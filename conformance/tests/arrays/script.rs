//! A random script of operations on a few local arrays. It depends on its seed alone.

use zipwise_conformance::Rng;
use zipwise_core::ir::Ty;

/// A row's inputs. Those after the first two are below [`SHORTEST`], and so are valid indices.
pub(crate) type Row = [u32; 4];

/// The least length of an array. Shorter ones stay in registers.
pub(crate) const SHORTEST: u32 = 17;

/// An array of tuples.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shape {
    pub(crate) fields: Vec<Ty>,
    pub(crate) len: u32,
}

/// A `u32`.
#[derive(Clone, Debug)]
pub(crate) enum Word {
    Constant(u32),
    Input(usize),
    /// All that has been observed so far.
    Hash,
    /// The round of the loop at this depth.
    Round(usize),
    /// One field of an item.
    Field(Box<Item>, usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Index {
    Constant(u32),
    /// A word, modulo the length.
    Wrapped(Word),
    /// An input, with a bounds check.
    Checked(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) array: usize,
    pub(crate) index: Index,
}

/// Whether a word has this bit.
#[derive(Clone, Debug)]
pub(crate) struct Bit(pub(crate) Word, pub(crate) u32);

#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// Mixes a word into the hash.
    Observe(Word),
    /// Makes each field of an item from a word.
    Set(Item, Word),
    /// Does that for every item of an array.
    Fill(usize, Word),
    /// `(to[0], ..) = (from[0], ..)`: a copy or a swap of items.
    AssignItems {
        to: Vec<Item>,
        from: Vec<Item>,
    },
    /// The same for whole arrays.
    AssignArrays {
        to: Vec<usize>,
        from: Vec<usize>,
    },
    If(Bit, Vec<Step>, Vec<Step>),
    /// Runs as many rounds as the word's two lowest bits say.
    Loop(Word, Vec<Step>),
    /// Leaves the loop at this depth, or without one the script.
    LeaveIf(Bit, Option<usize>),
}

#[derive(Debug)]
pub(crate) struct Script {
    pub(crate) arrays: Vec<Shape>,
    pub(crate) steps: Vec<Step>,
}

impl Script {
    pub(crate) fn new(seed: u64) -> Script {
        let mut rng = Rng(seed);
        let shapes = [shape(&mut rng), shape(&mut rng)];
        let count = 2 + rng.below(3);
        let arrays = Vec::from_iter((0..count).map(|_| shapes[rng.below(5) / 4].clone()));
        let mut writer = Writer { rng, arrays, loops: 0, budget: 6 };

        let mut steps = Vec::from_iter((0..count).map(|at| Step::Fill(at, writer.plain_word())));
        // An array goes to memory only if it is often indexed at run time.
        for array in 0..count {
            match writer.rng.below(5) {
                0 => steps.push(writer.access(array)),
                1 | 2 => steps.extend((0..5).map(|_| writer.access(array))),
                _ => steps.push(Step::Loop(Word::Input(0), vec![writer.access(array)])),
            }
        }
        (0..2).for_each(|_| steps.extend(writer.block(0)));
        steps.extend((0..writer.rng.below(4)).map(|_| Step::Observe(writer.field())));
        Script { arrays: writer.arrays, steps }
    }

    /// Swaps two arrays of `len` items in a loop. Near 21 items, NVIDIA 580 runs out of registers
    /// here, and has lost the store that follows the copy.
    pub(crate) fn crowded(len: u32) -> Script {
        let item = |array, index| Item { array, index };
        let then = vec![
            Step::AssignArrays { to: vec![1], from: vec![2] },
            Step::Set(item(1, Index::Constant(0)), Word::Input(1)),
        ];
        let (to, from) = (vec![item(1, Index::Constant(1))], vec![item(0, Index::Constant(0))]);
        let otherwise = vec![
            Step::AssignItems { to, from },
            Step::Observe(Word::Constant(0)),
            Step::Set(item(0, Index::Checked(2)), Word::Constant(8)),
        ];
        let body = vec![
            Step::AssignArrays { to: vec![2, 1], from: vec![1, 2] },
            Step::If(Bit(Word::Input(0), 1), then, otherwise),
        ];
        let mut steps = Vec::from_iter(
            [2, 6, 1]
                .into_iter()
                .enumerate()
                .map(|(at, word)| Step::Fill(at, Word::Constant(word))),
        );
        steps.push(Step::Loop(Word::Input(1), body));
        let last = Word::Field(item(1, Index::Wrapped(Word::Input(3))).into(), 0);
        steps.extend(std::iter::repeat_n(Step::Observe(last), 5));
        Script { arrays: vec![Shape { fields: vec![Ty::U32], len }; 3], steps }
    }
}

fn shape(rng: &mut Rng) -> Shape {
    let types = [Ty::Bool, Ty::U8, Ty::I16, Ty::U32, Ty::U32, Ty::I64, Ty::F32, Ty::F64];
    let fields = Vec::from_iter((0..1 + rng.below(4) / 3).map(|_| rng.pick(&types)));
    let spread = if rng.chance(80) { 8 } else { 54 };
    Shape { fields, len: SHORTEST + rng.below(spread) as u32 }
}

struct Writer {
    rng: Rng,
    arrays: Vec<Shape>,
    /// How many loops are open.
    loops: usize,
    /// How many more `if`s and loops there may be.
    budget: usize,
}

impl Writer {
    fn block(&mut self, depth: usize) -> Vec<Step> {
        Vec::from_iter((0..1 + self.rng.below(3)).map(|_| self.step(depth)))
    }

    fn step(&mut self, depth: usize) -> Step {
        if depth < 3 && self.budget > 0 && self.rng.chance(45) {
            self.budget -= 1;
            return self.nested(depth + 1);
        }
        let array = self.rng.below(self.arrays.len());
        let (item, other) = (self.item(array), self.like(array));
        match self.rng.below(16) {
            0 | 1 => Step::Observe(self.field()),
            2..5 => Step::Set(item, self.word()),
            5 => Step::Fill(array, self.word()),
            6 | 7 => Step::AssignItems { to: vec![item], from: vec![self.item(other)] },
            8 => Step::AssignItems { to: vec![item.clone()], from: vec![item] },
            9 => {
                let other = self.item(other);
                Step::AssignItems { to: vec![item.clone(), other.clone()], from: vec![other, item] }
            }
            10 => Step::AssignArrays { to: vec![array, other], from: vec![other, array] },
            11 => Step::LeaveIf(self.bit(), self.rng.below(self.loops + 1).checked_sub(1)),
            _ => Step::AssignArrays { to: vec![array], from: vec![other] },
        }
    }

    fn nested(&mut self, depth: usize) -> Step {
        if self.rng.chance(55) {
            let (bit, then) = (self.bit(), self.block(depth));
            let otherwise = if self.rng.chance(40) { self.block(depth) } else { Vec::new() };
            return Step::If(bit, then, otherwise);
        }
        let rounds = self.word();
        self.loops += 1;
        let body = self.block(depth);
        self.loops -= 1;
        Step::Loop(rounds, body)
    }

    /// A read or a write at an index that is not constant.
    fn access(&mut self, array: usize) -> Step {
        let item = Item { array, index: Index::Wrapped(Word::Input(self.rng.below(4))) };
        match self.rng.chance(50) {
            true => Step::Set(item, self.plain_word()),
            false => Step::Observe(Word::Field(item.into(), 0)),
        }
    }

    /// An array of the same shape, which may be the same one.
    fn like(&mut self, array: usize) -> usize {
        let alike = (0..self.arrays.len()).filter(|&at| self.arrays[at] == self.arrays[array]);
        self.rng.pick(&Vec::from_iter(alike))
    }

    fn item(&mut self, array: usize) -> Item {
        let index = match self.rng.below(10) {
            0..2 => Index::Constant(self.rng.below(2) as u32),
            2 => Index::Constant(self.rng.below(self.arrays[array].len as usize) as u32),
            3 => Index::Checked(2 + self.rng.below(2)),
            _ => Index::Wrapped(self.word()),
        };
        Item { array, index }
    }

    fn field(&mut self) -> Word {
        let array = self.rng.below(self.arrays.len());
        Word::Field(self.item(array).into(), self.rng.below(self.arrays[array].fields.len()))
    }

    fn bit(&mut self) -> Bit {
        Bit(self.word(), self.rng.below(3) as u32)
    }

    fn word(&mut self) -> Word {
        match self.rng.below(8) {
            0 => self.field(),
            1 => Word::Hash,
            2 | 3 if self.loops > 0 => Word::Round(self.rng.below(self.loops)),
            _ => self.plain_word(),
        }
    }

    /// A word that reads no array.
    fn plain_word(&mut self) -> Word {
        match self.rng.chance(20) {
            true => Word::Constant(self.rng.magnitude(32) as u32),
            false => Word::Input(self.rng.below(4)),
        }
    }
}
