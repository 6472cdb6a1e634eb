//! Writes an IR function into a shader.

use zipwise_core::ir::{Binary, Function, Op, Stmt, Ty, Unary, Value, Var};

use super::float::Guess;
use super::{Array, Branches, Place, Shader, Val, float, opaque};

/// Conditionals nested deeper than this become predicates, since drivers limit nesting. A long
/// `match` is such a nest.
const MAX_BRANCH_NESTING: u32 = 40;

/// What a function reaches besides its inputs.
pub(crate) trait Environment<'s> {
    /// The value of a `Row`, `Cell`, `Read` or `Param`.
    fn leaf(&self, ty: Ty, op: Op) -> Val<'s>;

    /// The scalar at a `U64` byte offset in a table.
    fn fetch(&self, ty: Ty, table: u32, offset: Val<'s>, align: u32) -> Val<'s>;

    /// Records a fault if `failed` is true and there has been none.
    fn check(&self, failed: Val<'s>, site: u32, details: [Val<'s>; 2]);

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
        let vars = function.vars.iter().map(|var| match var.len {
            1 => Variable::Scalar(self.var(self.constant(var.ty, 0))),
            len => Variable::Array(self.array(var.ty, len), len),
        });
        let inliner = Inliner {
            shader: self,
            function,
            inputs,
            environment,
            guess,
            branches: opaque::branches(self, function),
            vars: vars.collect(),
            values: vec![Default::default(); function.values.len()],
        };
        inliner.block(&function.body, active);
        let values = |values: &[Value]| values.iter().map(|&value| inliner.get(value)).collect();
        Outcome {
            results: values(&function.results),
            keep: function.keep.map_or(self.bool(true), |keep| inliner.get(keep)),
            updates: function.updates.iter().map(|update| values(&update.leaves)).collect(),
        }
    }
}

enum Variable<'s> {
    Scalar(Place<'s>),
    Array(Array<'s>, u32),
}

struct Inliner<'s, 'f> {
    shader: &'s Shader<'s>,
    function: &'f Function,
    inputs: &'f [Val<'s>],
    environment: Option<&'f dyn Environment<'s>>,
    guess: Option<Guess<'s>>,
    branches: Branches,
    vars: Vec<Variable<'s>>,
    values: Vec<std::cell::Cell<Option<Val<'s>>>>,
}

impl<'s> Inliner<'s, '_> {
    fn get(&self, value: Value) -> Val<'s> {
        match self.function.op(value) {
            Op::Const(bits) => self.shader.constant(self.function.ty(value), bits),
            _ => self.values[value.0 as usize].get().expect("a value is defined before its use"),
        }
    }

    fn environment(&self) -> &dyn Environment<'s> {
        self.environment.expect("a function that reaches beyond its inputs has an environment")
    }

    fn faulted(&self) -> Val<'s> {
        self.environment.map_or(self.shader.bool(false), |environment| environment.faulted())
    }

    fn item(&self, var: Var, index: Value) -> Place<'s> {
        match self.vars[var.0 as usize] {
            Variable::Scalar(place) => place,
            Variable::Array(array, len) => {
                let index = self.get(index);
                let in_bounds = index.known.is_some_and(|index| index < len.into());
                array.at(if in_bounds { index } else { index.min(len - 1) })
            }
        }
    }

    /// Writes statements that have an effect only where `active` is true.
    fn block(&self, block: &[Stmt], active: Val<'s>) {
        let s = self.shader;
        for stmt in block {
            match *stmt {
                Stmt::Let(value) => {
                    self.values[value.0 as usize].set(Some(self.compute(value, active)));
                }
                Stmt::Store { var, index, value } => {
                    let (place, value) = (self.item(var, index), self.get(value));
                    let always = active.known == Some(1);
                    place.set(if always { value } else { active.select(value, place.get()) });
                }
                Stmt::If { cond, ref then, ref otherwise } => {
                    let cond = opaque::condition(self.get(cond), self.branches);
                    if s.nesting() < MAX_BRANCH_NESTING && self.branches != Branches::Predicated {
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
                Stmt::Loop(ref body) => s.repeat(|| {
                    s.break_if(!active | self.faulted());
                    self.block(body, s.bool(true));
                }),
                Stmt::Break => s.break_if(active),
                Stmt::Check { failed, site, details } => {
                    let details = details.map(|detail| self.get(detail));
                    self.environment().check(active & self.get(failed), site, details);
                }
            }
        }
    }

    fn compute(&self, value: Value, active: Val<'s>) -> Val<'s> {
        let (ty, op) = self.function.values[value.0 as usize];
        let get = |value| self.get(value);
        match op {
            Op::Const(_) => get(value),
            Op::Input(at) => self.inputs[at as usize],
            Op::Row | Op::Cell { .. } | Op::Read { .. } | Op::Param(_) => {
                self.environment().leaf(ty, op)
            }
            Op::Fetch { table, offset, align } => {
                let offset = (active & !self.faulted()).select(get(offset), 0);
                self.environment().fetch(ty, table, offset, align)
            }
            Op::Load(var, index) => self.item(var, index).get(),
            Op::Unary(Unary::Usual, a) => {
                self.shader.bool(self.guess.inspect(|guess| guess.assume(get(a))).is_some())
            }
            Op::Unary(Unary::Sqrt, a) => float::sqrt(get(a), self.guess),
            Op::Binary(Binary::Div, a, b) if ty.is_float() => {
                float::div(get(a), get(b), self.guess)
            }
            Op::Unary(op, a) => get(a).unary(op),
            Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), a, b)
                if self.environment.is_some() =>
            {
                opaque::mask(get(a)).binary(op, opaque::mask(get(b)))
            }
            Op::Binary(Binary::Shl, a, b) if get(b).known == Some(8) => {
                opaque::shifted_by_a_byte(get(a) << get(b))
            }
            Op::Binary(Binary::Mul, a, b)
                if ty.is_int() && [a, b].iter().any(|&x| get(x).known == Some(256)) =>
            {
                opaque::shifted_by_a_byte(get(a) * get(b))
            }
            Op::Binary(op, a, b) => get(a).binary(op, get(b)),
            Op::MulAdd(a, b, c) => float::mul_add(get(a), get(b), get(c)),
            Op::Select(cond, a, b) => get(cond).select(get(a), get(b)),
            Op::Cast(a) if ty.is_float() && get(a).ty.is_int() => {
                opaque::converted(get(a)).cast(ty)
            }
            Op::Cast(a) => get(a).cast(ty),
            Op::Bitcast(a) => get(a).bitcast(ty),
            Op::Approx(function, a, b) => float::approx(function, get(a), get(b)),
        }
    }
}
