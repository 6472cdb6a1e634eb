//! Random functions of positions and sizes give the same results and faults in every form.

use super::uniform::param;
use super::{Arguments, Family};
use crate::error::fault::{Cause, Site};
use crate::ir::fold::compute;
use crate::ir::{
    Binary, Builder, Function, Layout, Op, Program, Stmt, Table, TableData, Ty, Unary, Value, Var,
    validate,
};

/// The `U64` parameters of a function. The first is the length of its table of `U32`s.
const SIZES: u32 = 3;

struct Rng(u64);

impl Rng {
    fn below(&mut self, end: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

struct Generator {
    rng: Rng,
    b: Builder,
    /// The `U64`s that are visible.
    values: Vec<Value>,
    vars: Vec<Var>,
    len: Value,
}

impl Generator {
    fn operand(&mut self) -> Value {
        match self.rng.below(6) {
            0 => self.b.constant(Ty::U64, self.rng.pick(&[0, 1, 2, 4, 1 << 31, u64::MAX])),
            1 | 2 => self.values[self.values.len() - 1],
            _ => self.rng.pick(&self.values),
        }
    }

    /// Two operands of some integer type.
    fn operands(&mut self) -> [Value; 2] {
        let ty = self.rng.pick(&[Ty::U64, Ty::U64, Ty::U64, Ty::I64, Ty::U32, Ty::I32]);
        [self.operand(), self.operand()].map(|x| self.b.cast(x, ty))
    }

    fn condition(&mut self) -> Value {
        let (op, [x, y]) =
            (self.rng.pick(&[Binary::Lt, Binary::Le, Binary::Eq, Binary::Ne]), self.operands());
        self.b.binary(op, x, y)
    }

    fn check(&mut self, failed: Value, details: [Value; 2]) {
        let details = details.map(|detail| self.b.cast(detail, Ty::U64));
        self.b.check(failed, 0, &details);
    }

    fn value(&mut self) -> Value {
        use Binary::*;
        let (op, [x, y]) = (
            self.rng.pick(&[Add, Add, Sub, Sub, Mul, Div, Rem, Min, Max, And, Xor]),
            self.operands(),
        );
        match self.rng.below(10) {
            0 => self.b.binary_const(self.rng.pick(&[Shl, Shr]), x, self.rng.pick(&[1, 2, 31, 33])),
            1 => self.b.get(self.rng.pick(&self.vars)),
            2 => {
                let span = self.b.binary(Sub, y, x);
                let half = self.b.binary_const(Div, span, 2);
                self.b.binary(Add, x, half)
            }
            3 => {
                let at = self.b.cast(x, Ty::U64);
                let failed = self.b.binary(Le, self.len, at);
                self.check(failed, [at, self.len]);
                let offset = self.b.binary_const(Mul, at, 4);
                self.b.emit(Ty::U32, Op::fetch(0, offset, 4))
            }
            _ => {
                if matches!(op, Div | Rem) {
                    let failed = self.b.binary_const(Eq, y, 0);
                    self.check(failed, [x, y]);
                }
                self.b.binary(op, x, y)
            }
        }
    }

    fn block(&mut self, depth: u32) {
        let visible = self.values.len();
        for _ in 0..1 + self.rng.below(4) {
            match self.rng.below(if depth == 0 { 1 } else { 5 }) {
                1 | 2 => {
                    let cond = self.condition();
                    self.b.open_if(cond);
                    self.block(depth - 1);
                    self.b.open_else();
                    self.block(depth - 1);
                    self.b.close();
                }
                3 => self.repeat(depth),
                _ => {
                    let value = self.value();
                    self.values.push(self.b.cast(value, Ty::U64));
                }
            }
        }
        self.b.set(self.rng.pick(&self.vars), self.values[self.values.len() - 1]);
        self.values.truncate(visible);
    }

    /// A loop that counts up to some bound, in three rounds at most.
    fn repeat(&mut self, depth: u32) {
        let (counter, start, end) = (self.b.var(Ty::U64, 1), self.operand(), self.operand());
        self.b.set(counter, start);
        let label = self.b.open_loop();
        let at = self.b.get(counter);
        let rounds = self.b.binary(Binary::Sub, at, start);
        for done in [self.b.binary(Binary::Le, end, at), self.b.binary_const(Binary::Eq, rounds, 3)]
        {
            self.b.open_if(done);
            self.b.exit(label);
            self.b.close();
        }
        self.values.push(at);
        self.block(depth - 1);
        self.values.pop();
        let next = self.b.binary_const(Binary::Add, at, 1);
        self.b.set(counter, next);
        self.b.close();
    }
}

fn program(seed: u64) -> Program {
    let mut b = Builder::default();
    let mut values = Vec::from_iter((0..SIZES).map(|at| b.emit(Ty::U64, Op::Param(2 * at))));
    values.push(b.emit(Ty::U64, Op::Row));
    let vars = vec![b.var(Ty::U64, 1), b.var(Ty::U64, 1)];
    let mut generator = Generator { rng: Rng(seed), b, len: values[0], values, vars };
    generator.block(2);
    let Generator { mut b, vars, .. } = generator;
    let results = vars.iter().map(|&var| b.get(var)).collect();
    Program {
        tables: vec![Table { stride: 4, align: 4, data: TableData::Captured(0) }],
        param_words: 2 * SIZES,
        sites: vec![Site::here(Cause::INDEX)],
        outputs: vec![Layout::scalar(Ty::U64); 2],
        row: Function { results, ..b.finish() }.pruned(),
        ..Program::default()
    }
}

/// Runs a row function. Each item of its table is a hash of its offset.
struct Interpreter<'a> {
    function: &'a Function,
    params: &'a [u32],
    row: u64,
    values: Vec<i128>,
    vars: Vec<i128>,
}

impl Interpreter<'_> {
    /// The results, or the details of the fault.
    fn run(function: &Function, params: &[u32], row: u64) -> Result<Vec<i128>, [i128; 2]> {
        let constant =
            |&(ty, op): &(Ty, Op)| if let Op::Const(bits) = op { ty.number(bits) } else { 0 };
        let (values, vars) =
            (function.values.iter().map(constant).collect(), vec![0; function.vars.len()]);
        let mut interpreter = Interpreter { function, params, row, values, vars };
        interpreter.block(&function.body)?;
        Ok(function.results.iter().map(|&value| interpreter.get(value)).collect())
    }

    fn get(&self, value: Value) -> i128 {
        self.values[value.0 as usize]
    }

    /// Gives whether the block breaks.
    fn block(&mut self, block: &[Stmt]) -> Result<bool, [i128; 2]> {
        for stmt in block {
            match *stmt {
                Stmt::Let(value) => {
                    let ty = self.function.ty(value);
                    self.values[value.0 as usize] =
                        ty.number(self.compute(value) as u64 & ty.mask());
                }
                Stmt::Store { var, value, .. } => self.vars[var.0 as usize] = self.get(value),
                Stmt::If { cond, ref then, ref otherwise } => {
                    if self.block(if self.get(cond) == 1 { then } else { otherwise })? {
                        return Ok(true);
                    }
                }
                Stmt::Loop(ref body) => while !self.block(body)? {},
                Stmt::Break => return Ok(true),
                Stmt::Check { failed, details, .. } if self.get(failed) == 1 => {
                    return Err([0, 1].map(|at| self.get(details[at])));
                }
                Stmt::Check { .. } => {}
            }
        }
        Ok(false)
    }

    fn compute(&self, value: Value) -> i128 {
        match self.function.op(value) {
            Op::Row => self.row.into(),
            Op::Param(word) => param(self.params, word, self.function.ty(value)),
            Op::Fetch { at, scale, skip, .. } => {
                (self.get(at) * i128::from(scale) + i128::from(skip)) as u64 as i128 % 1009
                    * 4_256_249
            }
            Op::Load(var, _) => self.vars[var.0 as usize],
            Op::Unary(Unary::Neg, a) => -self.get(a),
            Op::Unary(Unary::Not, a) => !self.get(a),
            Op::Binary(op, a, b) => {
                compute(op, self.function.ty(a), self.get(a), self.get(b)).unwrap_or(0)
            }
            Op::Select(cond, a, b) => self.get(if self.get(cond) == 1 { a } else { b }),
            Op::Cast(a) => self.get(a),
            op => unreachable!("no function has {op:?}"),
        }
    }
}

#[test]
fn every_form_means_what_its_program_means() {
    let (mut proved, mut faulted) = (0, 0);
    for seed in 0..200 {
        let (program, mut rng) = (program(seed), Rng(!seed));
        let family = Family::new(program.clone());
        for _ in 0..4 {
            let mut size = || {
                rng.pick(&[
                    0,
                    1,
                    2,
                    3,
                    7,
                    8,
                    50,
                    64,
                    1 << 30,
                    1 << 30,
                    (1 << 30) + 1,
                    1 << 32,
                    1 << 40,
                ])
            };
            let (sizes, rows): ([u64; SIZES as usize], _) =
                ([size(), size(), size()], size().max(1));
            let mut params =
                Vec::from_iter(sizes.iter().flat_map(|&size| [size as u32, (size >> 32) as u32]));
            params.extend(family.derived_words(&params));
            let table = &|_| 0..4 * sizes[0] as usize;
            let form = family.form(family.assumptions(&Arguments {
                positions: 0..rows,
                params: &params,
                table,
            }));
            assert_eq!(validate(&form), Ok(()), "seed {seed}: {form}");
            proved += usize::from(program.row.can_fault() && !form.row.can_fault());
            for row in [0, 1, 2, 7, 49, rows / 2, rows - 1].into_iter().filter(|&row| row < rows) {
                let [expected, got] =
                    [&program, &form].map(|program| Interpreter::run(&program.row, &params, row));
                assert_eq!(
                    got, expected,
                    "seed {seed}, row {row} of {rows}, {sizes:?}:\n{program}\n{form}"
                );
                faulted += usize::from(got.is_err());
            }
        }
    }
    assert!(proved > 60 && faulted > 60, "the mix is too thin: {proved}, {faulted}");
}

#[test]
fn a_function_that_has_lost_all_its_variables_is_pruned_again() {
    let mut b = Builder::default();
    let (unread, zero) = (b.var(Ty::U32, 2), b.constant(Ty::U32, 0));
    b.load(unread, zero);
    assert!(b.finish().pruned().pruned().vars.is_empty());
}
