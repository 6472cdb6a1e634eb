//! Writes an IR function into a shader.

mod groups;
mod loops;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use zipwise_core::error::fault::DETAILS;
use zipwise_core::ir::{Binary, Function, Op, Stmt, Ty, Unary, Value, Var};

use super::float::{Guess, Leeway};
use super::variable::Variable;
use super::{Branches, Shader, Target, Val, float, half, opaque};

/// Conditionals nested deeper than this become predicates, since drivers limit nesting. A long
/// `match` is such a nest.
const MAX_BRANCH_NESTING: u32 = 40;

/// A conditional that reads tables becomes a predicate if it has at most this many statements. A
/// driver moves no load out of a branch, so a thread would wait for each row's reads in turn.
const MAX_PREDICATED: usize = 64;

/// So does one of at most this many that is cheap. NVIDIA's driver makes a tree of branches of
/// `A | B => ..`, in which threads part.
const MAX_CHEAP: usize = 6;

/// What is known of an index into a table or into a row's array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// It may be any number.
    Stray,
    /// It is in bounds, unless the thread has faulted.
    Checked,
    /// It is in bounds, and is that of one of the rounds of a group.
    Sure,
}

/// What a function reaches besides its inputs.
pub(crate) trait Environment<'s> {
    /// The value of a `Row`, which may be asked for in 32 bits, or of a `Cell`, `Read` or `Param`.
    fn leaf(&self, ty: Ty, op: Op) -> Val<'s>;

    /// Reads the unit of `unit` bytes at a `U32` or `U64` index in a table, as
    /// [`Buffer::load`](super::Buffer::load) does.
    fn fetch(&self, table: u32, unit: u32, index: Val<'s>, reach: Reach) -> Vec<Val<'s>>;

    /// Whether a table has the unit at an index.
    fn holds(&self, table: u32, unit: u32, index: Val<'s>) -> Val<'s>;

    /// The value of an `Item`.
    fn item(&self, ty: Ty, column: u32, at: Val<'s>, reach: Reach) -> Val<'s>;

    /// Records a fault if `failed` is true and there has been none.
    fn check(&self, failed: Val<'s>, site: u32, details: [Val<'s>; DETAILS]);

    /// Whether this thread has faulted.
    fn faulted(&self) -> Val<'s>;
}

/// The results of an inlined function.
pub(crate) struct Outcome<'s> {
    pub(crate) results: Vec<Val<'s>>,
    /// Whether the row passed its filters: a constant if it has none.
    pub(crate) keep: Val<'s>,
    /// The new leaves for each of the function's updates.
    pub(crate) updates: Vec<Vec<Val<'s>>>,
}

impl<'s> Outcome<'s> {
    /// All that `function` computed.
    fn values(&mut self, function: &Function) -> impl Iterator<Item = &mut Val<'s>> {
        let keep = function.keep.map(|_| &mut self.keep);
        self.results.iter_mut().chain(keep).chain(self.updates.iter_mut().flatten())
    }
}

impl Shader<'_> {
    /// Inlines `function`. Where `active` is false its results are garbage, but it does not fault,
    /// loop or read out of bounds. A function of its inputs alone needs no `environment`.
    pub(crate) fn inline<'s>(
        &'s self,
        function: &Function,
        inputs: &[Val<'s>],
        environment: Option<&dyn Environment<'s>>,
        active: Val<'s>,
    ) -> Outcome<'s> {
        let write = |guess| self.write(function, inputs, environment, active, guess);
        if !float::is_worth_guessing(function, self.target) {
            return write(None);
        }
        let guess = Guess::new(self);
        let mut outcome = write(Some(guess));
        let places: Vec<_> = outcome.values(function).map(|value| self.var(*value)).collect();
        self.when(active & !guess.held(), || {
            write(None).values(function).zip(&places).for_each(|(value, place)| place.set(*value));
        });
        outcome.values(function).zip(places).for_each(|(value, place)| *value = place.get());
        outcome
    }

    fn write<'s>(
        &'s self,
        function: &Function,
        inputs: &[Val<'s>],
        environment: Option<&dyn Environment<'s>>,
        active: Val<'s>,
        guess: Option<Guess<'s>>,
    ) -> Outcome<'s> {
        let inliner = Inliner {
            shader: self,
            function,
            inputs,
            environment,
            guess: Cell::new(guess),
            relaxed: float::relaxed_values(function),
            has_wide_ints: function.any_op(is_wide),
            counter: Cell::new(None),
            reach: Cell::new(Reach::Checked),
            neighbourhoods: neighbourhoods(function),
            vars: Variable::all(self, function),
            values: vec![Default::default(); function.values.len()],
            units: RefCell::default(),
            loops: Cell::new(0),
        };
        inliner.block(&function.body, active);
        let never = opaque::last_read(self, inliner.vars.iter().filter_map(Variable::array));
        let get = |value| {
            let value = inliner.get(value);
            never.select(value.like(0), value)
        };
        let values = |values: &[Value]| values.iter().copied().map(get).collect();
        Outcome {
            results: values(&function.results),
            keep: function.keep.map_or(self.bool(true), get),
            updates: function.updates.iter().map(|update| values(&update.leaves)).collect(),
        }
    }
}

/// Each table and [stem](Function::stem) that `function` reads both outside its conditionals and within
/// one, as `x[i] < x[i + 1] && x[i + 1] > x[i + 2]` does.
fn neighbourhoods(function: &Function) -> Vec<(u32, Value)> {
    let read = |stmt: &Stmt| match *stmt {
        Stmt::Let(value) if let Op::Fetch { table, at, .. } = function.op(value) => {
            Some((table, function.stem(at).0))
        }
        _ => None,
    };
    let (always, mut found) =
        (HashSet::<_>::from_iter(function.body.iter().filter_map(read)), Vec::new());
    for branch in function.body.iter().filter(|stmt| matches!(stmt, Stmt::If { .. })) {
        Stmt::any(std::slice::from_ref(branch), &mut |stmt| {
            found.extend(read(stmt).filter(|read| always.contains(read) && !found.contains(read)));
            false
        });
    }
    found
}

/// Whether an operation may take 64-bit arithmetic.
fn is_wide(ty: Ty, op: Op) -> bool {
    match op {
        Op::Param(_) => false,
        Op::Binary(Binary::MulHigh, ..) => true,
        _ => ty.is_wide_int(),
    }
}

struct Inliner<'s, 'f> {
    shader: &'s Shader<'s>,
    function: &'f Function,
    inputs: &'f [Val<'s>],
    environment: Option<&'f dyn Environment<'s>>,
    guess: Cell<Option<Guess<'s>>>,
    relaxed: Vec<bool>,
    has_wide_ints: bool,
    /// The counter of the innermost loop, if it has one.
    counter: Cell<Option<Var>>,
    /// That of the indices in the code being written.
    reach: Cell<Reach>,
    neighbourhoods: Vec<(u32, Value)>,
    vars: Vec<Variable<'s>>,
    values: Vec<Cell<Option<Val<'s>>>>,
    /// The units that the open blocks have read.
    units: RefCell<Vec<Unit<'s>>>,
    /// How many loops it has written.
    loops: Cell<u32>,
}

/// What one read of a table gave.
struct Unit<'s> {
    table: u32,
    /// The id of its index.
    index: u32,
    bytes: u32,
    words: Vec<Val<'s>>,
}

impl<'s> Inliner<'s, '_> {
    fn get(&self, value: Value) -> Val<'s> {
        match self.function.op(value) {
            Op::Const(bits) => self.shader.constant(self.function.ty(value), bits),
            _ => self.values[value.0 as usize].get().expect("a value is defined before its use"),
        }
    }

    fn set(&self, value: Value, own: Val<'s>) {
        self.values[value.0 as usize].set(Some(own));
    }

    fn environment(&self) -> &dyn Environment<'s> {
        self.environment.expect("a function that reaches beyond its inputs has an environment")
    }

    fn faulted(&self) -> Val<'s> {
        self.environment.map_or(self.shader.bool(false), |environment| environment.faulted())
    }

    /// Whether a compiler could find that `value` is one bit out of 64-bit arithmetic. It looks `depth`
    /// operations back.
    fn may_be_a_wide_bit(&self, value: Value, depth: u32) -> bool {
        let may = |operand| depth == 0 || self.may_be_a_wide_bit(operand, depth - 1);
        let is_constant = |operand| matches!(self.function.op(operand), Op::Const(_));
        self.has_wide_ints
            && match self.function.op(value) {
                Op::Row | Op::Cell { .. } | Op::Read { .. } | Op::Param(_) | Op::Fetch { .. } => {
                    false
                }
                Op::Load(var, _) => self.counter.get() != Some(var),
                Op::Cast(a) => self.function.ty(a).is_float() || may(a),
                Op::Binary(Binary::Sub, a, _) => may(a),
                Op::Binary(Binary::Add | Binary::Mul, a, b) => may(a) && may(b),
                Op::Binary(Binary::MulHigh, a, b) => is_constant(a) || is_constant(b),
                Op::Binary(Binary::Min, a, b) | Op::Select(_, a, b) => may(a) || may(b),
                _ => true,
            }
    }

    /// Writes statements that have an effect only where `active` is true.
    fn block<'b>(&self, block: impl IntoIterator<Item = &'b Stmt>, active: Val<'s>) {
        let (s, units) = (self.shader, self.units.borrow().len());
        for stmt in block {
            match *stmt {
                Stmt::Let(value) => self.set(value, self.compute(value, active)),
                Stmt::Store { var, index, value } => {
                    let value = opaque::choice(self.get(value));
                    self.vars[var.0 as usize].store(self.get(index), value, active);
                }
                Stmt::If { cond, ref then, ref otherwise } => {
                    let cond = opaque::condition(self.get(cond));
                    if s.nesting() < MAX_BRANCH_NESTING
                        && s.target.branches != Branches::Predicated
                        && !self.is_predicated([then, otherwise])
                    {
                        s.branch(
                            cond,
                            || self.block(then, active),
                            || self.block(otherwise, active),
                        );
                    } else {
                        self.block(then, active & cond);
                        self.block(otherwise, active & !cond);
                    }
                }
                Stmt::Loop(ref body) => self.repeat(body, active),
                Stmt::Break => s.break_if(active),
                Stmt::Check { failed, site, details } => {
                    let details = details.map(|detail| self.get(detail));
                    self.environment().check(active & self.get(failed), site, details);
                }
            }
        }
        self.units.borrow_mut().truncate(units);
    }

    /// Whether a conditional is short and straight, and either reads a table or is cheap.
    fn is_predicated(&self, arms: [&[Stmt]; 2]) -> bool {
        let (function, statements) = (self.function, || arms.into_iter().flatten());
        let is_read = |stmt: &Stmt| matches!(*stmt, Stmt::Let(value) if matches!(function.op(value), Op::Fetch { .. }));
        let is_cheap = |stmt: &Stmt| match *stmt {
            Stmt::Store { var, .. } => function.vars[var.0 as usize].len == 1,
            Stmt::Let(value) => match function.op(value) {
                Op::Binary(op, ..) => {
                    !matches!(op, Binary::Div | Binary::Rem) && function.ty(value).is_int()
                }
                Op::Load(var, _) => function.vars[var.0 as usize].len == 1,
                _ => false,
            },
            _ => false,
        };
        let is_jump = |stmt: &Stmt| matches!(stmt, Stmt::If { .. } | Stmt::Loop(_) | Stmt::Break);
        match statements().count() {
            ..=MAX_CHEAP if statements().all(is_cheap) => true,
            ..=MAX_PREDICATED => statements().any(is_read) && !statements().any(is_jump),
            _ => false,
        }
    }

    /// The scalar that starts `skip` bytes into the unit `at` of a table. A row that is not active
    /// reads the first unit instead. But reads in a [neighbourhood](neighbourhoods) are only held in
    /// bounds, so that none waits for another, and the rows of a run share them.
    fn fetch(
        &self,
        ty: Ty,
        (table, at, unit): (u32, Value, u32),
        skip: u32,
        active: Val<'s>,
    ) -> Val<'s> {
        let strays = self.neighbourhoods.contains(&(table, self.function.stem(at).0));
        let load = |index| match strays {
            true => self.environment().fetch(table, unit, index, Reach::Stray),
            false => {
                self.environment().fetch(table, unit, active.select(index, 0), self.reach.get())
            }
        };
        if unit < ty.bytes() {
            let word = if ty.bytes() == 8 { Ty::U64 } else { Ty::U32 };
            let piece = |nth: u32| load(self.get(at) + nth)[0].cast(word) << (8 * unit * nth);
            let bits = (1..ty.bytes() / unit).fold(piece(0), |bits, nth| bits | piece(nth));
            return bits.read_as(ty);
        }
        let (mut units, index) = (self.units.borrow_mut(), self.get(at));
        let is_it =
            |known: &Unit| (known.table, known.index, known.bytes) == (table, index.id, unit);
        let known = units.iter().rposition(is_it).unwrap_or_else(|| {
            units.push(Unit { table, index: index.id, bytes: unit, words: load(index) });
            units.len() - 1
        });
        match units[known].words[skip as usize / 4..] {
            [low, high, ..] if ty.bytes() == 8 => Val::join(low, high),
            ref words => words[0] >> (skip % 4 * 8),
        }
        .read_as(ty)
    }

    fn compute(&self, value: Value, active: Val<'s>) -> Val<'s> {
        let (ty, op) = self.function.values[value.0 as usize];
        let get = |value| self.get(value);
        let leeway = Leeway { guess: self.guess.get(), relaxed: self.relaxed[value.0 as usize] };
        if let Some(result) = float::compute(ty, op, get, leeway) {
            return result;
        }
        match op {
            Op::Const(_) => get(value),
            Op::Input(at) => self.inputs[at as usize],
            Op::Row | Op::Cell { .. } | Op::Read { .. } | Op::Param(_) => {
                self.environment().leaf(ty, op)
            }
            Op::Fetch { table, at, scale, skip, align } => {
                debug_assert_eq!(scale, align, "a fetch is counted in units");
                self.fetch(ty, (table, at, scale.into()), skip.into(), active)
            }
            Op::Item { column, at } => {
                self.environment().item(ty, column, get(at), self.reach.get())
            }
            Op::Load(var, index) => self.vars[var.0 as usize].load(get(index)),
            Op::Unary(Unary::Usual, a) => {
                self.shader.bool(self.guess.get().inspect(|guess| guess.assume(get(a))).is_some())
            }
            Op::Unary(op, a) => get(a).unary(op),
            Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), a, b)
                if self.environment.is_some() =>
            {
                opaque::mask(get(a)).binary(op, opaque::mask(get(b)))
            }
            Op::Binary(Binary::Shl, a, b) => opaque::shift_left(get(a), get(b)),
            Op::Binary(op @ (Binary::Mul | Binary::MulHigh), a, b) if ty.is_int() => {
                let [a, b] = [a, b].map(|x| opaque::factor(get(x), self.may_be_a_wide_bit(x, 6)));
                a.binary(op, b)
            }
            Op::Binary(op, a, b) => get(a).binary(op, get(b)),
            Op::Select(cond, a, b) => get(cond).select(get(a), get(b)),
            Op::Cast(a) if ty.is_float() && get(a).ty.is_int() => {
                opaque::converted(get(a)).cast(ty)
            }
            Op::Cast(a) if ty == Ty::U32 && self.function.op(a) == Op::Row => {
                self.environment().leaf(ty, Op::Row)
            }
            Op::Cast(a) => get(a).cast(ty),
            Op::Converted(from, exact) => {
                let Target { limits, floats, fast_math, .. } = self.shader.target;
                let is_native = half::converts_halves(limits, floats, fast_math);
                if is_native { half::convert(get(from)) } else { get(exact) }
            }
            Op::Bitcast(a) => get(a).bitcast(ty),
            Op::MulAdd(..) | Op::Approx(..) => unreachable!("{op:?} is float arithmetic"),
        }
    }
}
