//! Copies a function with its short loops unrolled, or with some of its conditions taken as true.
//!
//! The copy goes through the IR's builder, which folds what has become constant. A kernel without
//! loops can take several rows in a thread, and so move whole 16-byte units.

use crate::ir::{Builder, Function, Label, Op, Stmt, Ty, Update, Value};

/// The most rounds of a loop that is unrolled,
const MAX_ROUNDS: u32 = 32;
/// and the most statements that they may have together.
const MAX_STATEMENTS: u32 = 3000;

/// `function` with each loop unrolled that is short and ends after a constant number of rounds.
/// Gives `None` if there is none.
pub fn unroll(function: &Function) -> Option<Function> {
    let mut loops = 0;
    function.any_stmt(|stmt| {
        loops += usize::from(matches!(stmt, Stmt::Loop(_)));
        false
    });
    let mut kept = Vec::new();
    while kept.len() < loops {
        match Copier::new(function, &kept, &[]).finish() {
            Ok(copy) => return Some(copy),
            Err(stays) => kept.push(stays),
        }
    }
    None
}

/// `function`, which has no loop, for the calls where all of `conditions` are true.
pub(super) fn assume(function: &Function, conditions: &[Value]) -> Function {
    Copier::new(function, &[], conditions).finish().expect("the function has no loop")
}

/// `op` with each value that it reads replaced.
pub(super) fn with_operands(op: Op, mut new: impl FnMut(Value) -> Value) -> Op {
    match op {
        Op::Const(_) | Op::Input(_) | Op::Row | Op::Param(_) => op,
        Op::Cell { .. } | Op::Read { .. } => op,
        Op::Fetch { table, offset, align } => Op::Fetch { table, offset: new(offset), align },
        Op::Load(var, index) => Op::Load(var, new(index)),
        Op::Unary(op, a) => Op::Unary(op, new(a)),
        Op::Binary(op, a, b) => Op::Binary(op, new(a), new(b)),
        Op::MulAdd(a, b, c) => Op::MulAdd(new(a), new(b), new(c)),
        Op::Select(a, b, c) => Op::Select(new(a), new(b), new(c)),
        Op::Cast(a) => Op::Cast(new(a)),
        Op::Bitcast(a) => Op::Bitcast(new(a)),
        Op::Approx(op, a, b) => Op::Approx(op, new(a), new(b)),
    }
}

/// Identifies a loop of the original.
type LoopId = *const Stmt;

/// What a `Break` leaves.
#[derive(Clone, Copy)]
enum Within {
    Function,
    Kept(Label),
    /// An unrolled loop. `surely` says that only constant conditions lie in between.
    Unrolled {
        id: LoopId,
        surely: bool,
    },
}

struct Copier<'a> {
    original: &'a Function,
    kept: &'a [LoopId],
    assumed: &'a [Value],
    builder: Builder,
    /// The copy of each value of the original.
    values: Vec<Option<Value>>,
    statements: u32,
}

impl<'a> Copier<'a> {
    fn new(original: &'a Function, kept: &'a [LoopId], assumed: &'a [Value]) -> Self {
        let mut builder = Builder::default();
        for var in &original.vars {
            builder.var(var.ty, var.len);
        }
        let values = vec![None; original.values.len()];
        Copier { original, kept, assumed, builder, values, statements: 0 }
    }

    /// The copy, or else a loop that has to be kept.
    fn finish(mut self) -> Result<Function, LoopId> {
        let original = self.original;
        self.block(&original.body, Within::Function)?;
        let results = original.results.iter().map(|&value| self.get(value)).collect();
        let keep = original.keep.map(|keep| self.get(keep));
        let updates = original.updates.iter().map(|Update { column, leaves }| Update {
            column: *column,
            leaves: leaves.iter().map(|&leaf| self.get(leaf)).collect(),
        });
        let (updates, inputs) = (updates.collect(), original.inputs.clone());
        Ok(Function { inputs, results, keep, updates, ..self.builder.finish() }.pruned())
    }

    fn get(&mut self, value: Value) -> Value {
        match self.original.op(value) {
            Op::Const(bits) => self.builder.constant(self.original.ty(value), bits),
            _ => self.values[value.0 as usize].expect("a value is defined before its use"),
        }
    }

    /// Copies statements. Gives whether they end in a `Break`.
    fn block(&mut self, block: &[Stmt], within: Within) -> Result<bool, LoopId> {
        for stmt in block {
            self.statements += 1;
            match *stmt {
                Stmt::Let(value) => self.values[value.0 as usize] = Some(self.compute(value)),
                Stmt::Store { var, index, value } => {
                    let (index, value) = (self.get(index), self.get(value));
                    self.builder.store(var, index, value);
                }
                Stmt::If { cond, ref then, ref otherwise } => {
                    if self.branch(cond, [then, otherwise], within)? {
                        return Ok(true);
                    }
                }
                Stmt::Loop(ref body) if self.kept.contains(&(stmt as LoopId)) => self.keep(body)?,
                Stmt::Loop(ref body) => self.unroll(stmt, body)?,
                Stmt::Break => {
                    match within {
                        Within::Kept(label) => self.builder.exit(label),
                        Within::Unrolled { id, surely: false } => return Err(id),
                        _ => {}
                    }
                    return Ok(true);
                }
                Stmt::Check { failed, site, details } => {
                    let (failed, details) = (self.get(failed), details.map(|x| self.get(x)));
                    self.builder.check(failed, site, details);
                }
            }
        }
        Ok(false)
    }

    fn compute(&mut self, value: Value) -> Value {
        match self.original.values[value.0 as usize] {
            _ if self.assumed.contains(&value) => self.builder.constant(Ty::Bool, 1),
            (_, Op::Load(var, index)) => {
                let index = self.get(index);
                self.builder.load(var, index)
            }
            (ty, op) => {
                let op = with_operands(op, |operand| self.get(operand));
                self.builder.emit(ty, op)
            }
        }
    }

    fn branch(
        &mut self,
        cond: Value,
        arms: [&[Stmt]; 2],
        mut within: Within,
    ) -> Result<bool, LoopId> {
        let cond = self.get(cond);
        if let Some(bits) = self.builder.as_const(cond) {
            return self.block(arms[usize::from(bits == 0)], within);
        }
        if let Within::Unrolled { surely, .. } = &mut within {
            *surely = false;
        }
        self.builder.open_if(cond);
        self.block(arms[0], within)?;
        self.builder.open_else();
        self.block(arms[1], within)?;
        self.builder.close();
        Ok(false)
    }

    fn keep(&mut self, body: &[Stmt]) -> Result<(), LoopId> {
        let label = self.builder.open_loop();
        self.block(body, Within::Kept(label))?;
        self.builder.close();
        Ok(())
    }

    fn unroll(&mut self, id: LoopId, body: &[Stmt]) -> Result<(), LoopId> {
        let start = self.statements;
        for _ in 0..=MAX_ROUNDS {
            let ended = self.block(body, Within::Unrolled { id, surely: true })?;
            if self.statements - start > MAX_STATEMENTS {
                break;
            } else if ended {
                return Ok(());
            }
        }
        Err(id)
    }
}
