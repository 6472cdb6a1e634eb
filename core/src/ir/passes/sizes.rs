//! Finds the captured integers that are lengths, sides, offsets or divisors.
//!
//! Only their values say anything about a program's indices. A seed or an amount is left out, so that
//! changing it never leads to other code.

use crate::ir::{Binary, Function, Op, Stmt, Ty, Value};

/// The first word and the type of each parameter that is a divisor, or that integer arithmetic and
/// comparisons link with a position in the rows, in a table or among bins.
pub(super) fn sizes(function: &Function) -> Vec<(u32, Ty)> {
    // A set for each value, then for each variable, and last the one of positions.
    let (first_var, positions) =
        (function.values.len(), function.values.len() + function.vars.len());
    let mut sets = Sets((0..=positions).collect());
    let (at, mut found) = (|value: Value| value.0 as usize, Vec::new());
    function.any_stmt(|stmt| {
        let mut link = |set: usize, value: Value| {
            if function.ty(value).is_int() && !matches!(function.op(value), Op::Const(_)) {
                sets.join(set, at(value));
            }
        };
        match *stmt {
            Stmt::Store { var, value, .. } => link(first_var + var.0 as usize, value),
            Stmt::Check { failed, details: [index, len, ..], .. }
                if function.op(failed) == Op::Binary(Binary::Le, len, index)
                    && function.ty(len) == Ty::U64 =>
            {
                link(positions, len);
            }
            Stmt::Let(value) => match function.op(value) {
                Op::Row => link(positions, value),
                Op::Cell { width, .. } => {
                    found.push((width, Ty::U32));
                    link(positions, value);
                }
                Op::Fetch { at, .. } => link(positions, at),
                Op::Load(var, _) => link(first_var + var.0 as usize, value),
                Op::Binary(Binary::Xor | Binary::MulHigh, ..)
                | Op::Bitcast(_)
                | Op::Item { .. } => {}
                op => {
                    op.operands().for_each(|operand| link(at(value), operand));
                    if let Op::Binary(Binary::Div | Binary::Rem, _, divisor) = op
                        && let (ty, Op::Param(word)) = function.values[at(divisor)]
                    {
                        found.extend(ty.is_int().then_some((word, ty)));
                    }
                }
            },
            _ => {}
        }
        false
    });
    for value in function.computed() {
        if let Op::Param(word) = function.op(value)
            && sets.root(at(value)) == sets.root(positions)
        {
            found.push((word, function.ty(value)));
        }
    }
    found
}

/// Disjoint sets, as the parent of each member.
struct Sets(Vec<usize>);

impl Sets {
    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a] = b;
    }
}
