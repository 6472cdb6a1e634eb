//! What each value of a function is computed from.

use crate::ir::{Function, Op, Stmt, Value};

/// The things besides constants and captured values that a value is computed from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Depends {
    /// The position of the row.
    pub(super) position: bool,
    /// An input, a column or a table. What a table gives counts as this alone.
    pub(super) memory: bool,
    /// A variable, and so perhaps a branch or the round of a loop.
    pub(super) variable: bool,
}

impl Depends {
    /// For each value of `function`.
    pub(super) fn of(function: &Function) -> Vec<Depends> {
        let none = Depends::default();
        spread(function, Depends::or, |value, operands| match function.op(value) {
            Op::Row | Op::Cell { .. } => Depends { position: true, ..none },
            Op::Input(_) | Op::Read { .. } | Op::Item { .. } | Op::Fetch { .. } => {
                Depends { memory: true, ..none }
            }
            Op::Load(..) => Depends { variable: true, ..operands },
            _ => operands,
        })
    }

    /// Whether the value is the same in every row of a call.
    pub(super) fn is_uniform(self) -> bool {
        self == Depends::default()
    }

    fn or(self, other: Depends) -> Depends {
        Depends {
            position: self.position | other.position,
            memory: self.memory | other.memory,
            variable: self.variable | other.variable,
        }
    }
}

/// Spreads marks from values to their users, also through variables, until none changes. `mark`
/// gives a value's own from those of its operands, which `join` has put together.
pub(super) fn spread<M: Copy + Default + PartialEq>(
    function: &Function,
    join: fn(M, M) -> M,
    mark: impl Fn(Value, M) -> M,
) -> Vec<M> {
    let mut marks = vec![M::default(); function.values.len()];
    let mut vars = vec![M::default(); function.vars.len()];
    loop {
        let before = vars.clone();
        function.any_stmt(|stmt| {
            match *stmt {
                Stmt::Let(value) => {
                    let op = function.op(value);
                    let held =
                        if let Op::Load(var, _) = op { vars[var.0 as usize] } else { M::default() };
                    let operands = op.operands().map(|operand| marks[operand.0 as usize]);
                    marks[value.0 as usize] = mark(value, operands.fold(held, join));
                }
                Stmt::Store { var, value, .. } => {
                    vars[var.0 as usize] = join(vars[var.0 as usize], marks[value.0 as usize]);
                }
                _ => {}
            }
            false
        });
        if vars == before {
            return marks;
        }
    }
}
