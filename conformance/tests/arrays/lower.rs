//! A script as IR, in the forms that tracing gives the same Rust.

use zipwise_core::error::fault::{Cause, Site};
use zipwise_core::ir::{
    Binary, Builder, Column, Function, Label, Layout, Op, Program, Ty, Value, Var,
};

use crate::script::{Bit, Index, Item, Row, Script, Step, Word};

/// A map from a column of [`Row`]s to a column of hashes.
pub(crate) fn program(script: &Script) -> Program {
    let mut b = Builder::default();
    let arrays = Vec::from_iter(
        script
            .arrays
            .iter()
            .map(|shape| shape.fields.iter().map(|&ty| b.var(ty, shape.len)).collect()),
    );
    let row = [0, 1, 2, 3].map(|leaf| b.emit(Ty::U32, Op::Read { column: 0, leaf }));
    let (hash, end) = (b.var(Ty::U32, 1), b.open_scope());
    let mut lowering = Lowering { b, script, arrays, row, hash, end, loops: Vec::new() };
    lowering.block(&script.steps);
    let mut b = lowering.b;
    b.close();
    let results = vec![b.get(hash)];

    let leaves = (0..4).map(|leaf| (4 * leaf, Ty::U32)).collect();
    let layout = Layout { size: size_of::<Row>() as u32, leaves };
    Program {
        columns: vec![Column { layout, updated: false }],
        sites: vec![Site { cause: Cause::INDEX, location: std::panic::Location::caller() }],
        outputs: vec![Layout::scalar(Ty::U32)],
        row: Function { results, ..b.finish() }.pruned(),
        ..Program::default()
    }
}

/// An array, and an index into it.
type Place = (usize, Value);

struct Lowering<'a> {
    b: Builder,
    script: &'a Script,
    /// For each array, a variable for each field.
    arrays: Vec<Vec<Var>>,
    row: [Value; 4],
    hash: Var,
    end: Label,
    /// Each open loop, and its round.
    loops: Vec<(Label, Value)>,
}

impl Lowering<'_> {
    fn block(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| self.step(step));
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Observe(word) => {
                let (hash, word) = (self.b.get(self.hash), self.word(word));
                let hash = self.b.binary_const(Binary::Mul, hash, 31);
                let hash = self.b.binary(Binary::Xor, hash, word);
                self.b.set(self.hash, hash);
            }
            Step::Set(item, word) => {
                let (fields, place) = (self.fields(item.array, word), self.place(item));
                self.store(place, &fields);
            }
            &Step::Fill(array, ref word) => {
                let (fields, len) = (self.fields(array, word), self.script.arrays[array].len);
                if len as usize * fields.len() > 32 {
                    let len = self.b.constant(Ty::U32, len.into());
                    return self.repeat(len, |this, at| this.store((array, at), &fields));
                }
                self.places(&[array]).into_iter().for_each(|place| self.store(place, &fields));
            }
            Step::AssignItems { to, from } => {
                let [to, from] =
                    [to, from].map(|items| items.iter().map(|item| self.place(item)).collect());
                self.assign(to, from);
            }
            Step::AssignArrays { to, from } => {
                let [to, from] = [to, from].map(|arrays| self.places(arrays));
                self.assign(to, from);
            }
            Step::If(bit, then, otherwise) => {
                let cond = self.bit(bit);
                self.b.open_if(cond);
                self.block(then);
                self.b.open_else();
                self.block(otherwise);
                self.b.close();
            }
            Step::Loop(rounds, body) => {
                let rounds = self.word(rounds);
                let rounds = self.b.binary_const(Binary::And, rounds, 3);
                self.repeat(rounds, |this, _| this.block(body));
            }
            Step::LeaveIf(bit, target) => {
                let cond = self.bit(bit);
                self.leave_if(cond, target.map_or(self.end, |depth| self.loops[depth].0));
            }
        }
    }

    fn repeat(&mut self, rounds: Value, body: impl FnOnce(&mut Self, Value)) {
        let (counter, zero) = (self.b.var(Ty::U32, 1), self.b.constant(Ty::U32, 0));
        self.b.set(counter, zero);
        let label = self.b.open_loop();
        let round = self.b.get(counter);
        let done = self.b.binary(Binary::Le, rounds, round);
        self.leave_if(done, label);
        self.loops.push((label, round));
        body(self, round);
        self.loops.pop();
        let next = self.b.binary_const(Binary::Add, round, 1);
        self.b.set(counter, next);
        self.b.close();
    }

    fn leave_if(&mut self, cond: Value, target: Label) {
        self.b.open_if(cond);
        self.b.exit(target);
        self.b.close();
    }

    /// Makes all the loads, and then all the stores.
    fn assign(&mut self, to: Vec<Place>, from: Vec<Place>) {
        let load = |(array, at): Place| {
            Vec::from_iter(self.arrays[array].iter().map(|&var| self.b.load(var, at)))
        };
        let items = Vec::from_iter(from.into_iter().map(load));
        to.into_iter().zip(items).for_each(|(place, fields)| self.store(place, &fields));
    }

    fn store(&mut self, (array, at): Place, fields: &[Value]) {
        for (&var, &field) in self.arrays[array].iter().zip(fields) {
            self.b.store(var, at, field);
        }
    }

    /// Every item of `arrays`.
    fn places(&mut self, arrays: &[usize]) -> Vec<Place> {
        let items = |&array: &usize| (0..self.script.arrays[array].len).map(move |at| (array, at));
        let places = arrays.iter().flat_map(items);
        places.map(|(array, at)| (array, self.b.constant(Ty::U32, at.into()))).collect()
    }

    fn place(&mut self, &Item { array, ref index }: &Item) -> Place {
        let len = self.b.constant(Ty::U32, self.script.arrays[array].len.into());
        let at = match *index {
            Index::Constant(at) => self.b.constant(Ty::U32, at.into()),
            Index::Wrapped(ref word) => {
                let word = self.word(word);
                self.b.binary(Binary::Rem, word, len)
            }
            Index::Checked(input) => {
                let failed = self.b.binary(Binary::Le, len, self.row[input]);
                let details = [self.row[input], len].map(|detail| self.b.cast(detail, Ty::U64));
                self.b.check(failed, 0, &details);
                self.row[input]
            }
        };
        (array, at)
    }

    /// An item of `array`, made from `word`.
    fn fields(&mut self, array: usize, word: &Word) -> Vec<Value> {
        let word = self.word(word);
        let field = |&ty| match ty {
            Ty::Bool => {
                let bit = self.b.binary_const(Binary::And, word, 1);
                self.b.binary_const(Binary::Ne, bit, 0)
            }
            // The shift puts some bits in each half.
            Ty::I64 => {
                let wide = self.b.cast(word, ty);
                self.b.binary_const(Binary::Shl, wide, 7)
            }
            _ => self.b.cast(word, ty),
        };
        self.script.arrays[array].fields.iter().map(field).collect()
    }

    fn bit(&mut self, Bit(word, bit): &Bit) -> Value {
        let word = self.word(word);
        let masked = self.b.binary_const(Binary::And, word, 1 << bit);
        self.b.binary_const(Binary::Ne, masked, 0)
    }

    fn word(&mut self, word: &Word) -> Value {
        match *word {
            Word::Constant(word) => self.b.constant(Ty::U32, word.into()),
            Word::Input(at) => self.row[at],
            Word::Hash => self.b.get(self.hash),
            Word::Round(depth) => self.loops[depth].1,
            Word::Field(ref item, field) => {
                let (array, at) = self.place(item);
                let mut field = self.b.load(self.arrays[array][field], at);
                if self.b.ty(field) == Ty::I64 {
                    field = self.b.binary_const(Binary::Shr, field, 9);
                }
                self.b.cast(field, Ty::U32)
            }
        }
    }
}
