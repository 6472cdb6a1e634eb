//! Computes both sides of `&&` and `||` where the right one is a few integer operations.
//!
//! A trace gives them as a variable and a branch, behind which the ranges of integers cannot see
//! what a condition says.

use super::copy::{Copier, Rewrite};
use crate::ir::{Binary, Builder, Function, Op, Stmt, Ty, Unary, Value, Var};

/// The most statements of a right side.
const MAX_STATEMENTS: usize = 12;

/// `function` without the branches that only set bools, or `None` if it has none.
pub(super) fn eager(function: &Function) -> Option<Function> {
    function.any_stmt(|stmt| sets_bools(function, stmt).is_some()).then(|| {
        let mut rewrite = Eager(Copier::new(function));
        rewrite.block(&function.body);
        rewrite.0.finish()
    })
}

/// The variables that `stmt` sets, if it is a short branch that does nothing else.
fn sets_bools(function: &Function, stmt: &Stmt) -> Option<Vec<Var>> {
    let mut pending = matches!(stmt, Stmt::If { .. }).then(|| vec![stmt])?;
    let mut vars = Vec::new();
    for _ in 0..=MAX_STATEMENTS + 1 {
        match pending.pop() {
            None => return Some(vars),
            Some(Stmt::If { then, otherwise, .. }) => pending.extend(then.iter().chain(otherwise)),
            Some(&Stmt::Store { var, value, .. })
                if function.ty(value) == Ty::Bool && function.vars[var.0 as usize].len == 1 =>
            {
                vars.extend((!vars.contains(&var)).then_some(var));
            }
            Some(&Stmt::Let(value)) if is_cheap(function, value) => {}
            Some(_) => return None,
        }
    }
    None
}

fn is_cheap(function: &Function, value: Value) -> bool {
    let op = function.op(value);
    let is_costly = matches!(
        op,
        Op::Item { .. } | Op::Fetch { .. } | Op::Binary(Binary::Div | Binary::Rem, ..)
    );
    let is_item = matches!(op, Op::Load(var, _) if function.vars[var.0 as usize].len > 1);
    !is_costly && !is_item && op.operands().chain([value]).all(|x| !function.ty(x).is_float())
}

struct Eager<'a>(Copier<'a>);

impl<'a> Rewrite<'a> for Eager<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.0
    }

    fn statement(&mut self, stmt: &Stmt) {
        let (Stmt::If { cond, then, otherwise }, Some(vars)) =
            (stmt, sets_bools(self.0.original, stmt))
        else {
            return self.same_statement(stmt);
        };
        let cond = self.0.get(*cond);
        let before: Vec<_> = vars.iter().map(|&var| self.0.builder.get(var)).collect();
        let [yes, no] = [then, otherwise].map(|arm| {
            self.block(arm);
            let b = &mut self.0.builder;
            let after: Vec<_> = vars.iter().map(|&var| b.get(var)).collect();
            vars.iter().zip(&before).for_each(|(&var, &old)| b.set(var, old));
            after
        });
        for ((var, yes), no) in vars.into_iter().zip(yes).zip(no) {
            let chosen = choose(&mut self.0.builder, cond, yes, no);
            self.0.builder.set(var, chosen);
        }
    }
}

/// `if cond { yes } else { no }` of bools.
fn choose(b: &mut Builder, cond: Value, yes: Value, no: Value) -> Value {
    match b.op(cond) {
        _ if cond == no || b.as_const(no) == Some(0) => b.binary(Binary::And, cond, yes),
        _ if cond == yes || b.as_const(yes) == Some(1) => b.binary(Binary::Or, cond, no),
        Op::Unary(Unary::Not, negated) if negated == no => b.binary(Binary::Or, no, yes),
        _ => b.select(cond, yes, no),
    }
}
