//! Turns branches into straight code, which computes both sides and chooses between their results.

use super::copy::{Copier, Rewrite};
use crate::ir::{Binary, Builder, Function, Op, Stmt, Ty, Unary, Value};

/// `function` without the branches that `chosen` picks, or `None` if it picks none. It sees the copy so
/// far, and only the branches that [can go](can_go).
pub(super) fn flattened(
    function: &Function,
    chosen: impl FnMut(&mut Copier, &Stmt) -> bool,
) -> Option<Function> {
    if !function.any_stmt(|stmt| matches!(stmt, Stmt::If { .. })) {
        return None;
    }
    let mut rewrite =
        Flattener { copier: Copier::new(function), chosen, path: None, changed: false };
    rewrite.block(&function.body);
    rewrite.changed.then(|| rewrite.copier.finish())
}

/// Whether `branch` has at most `most` statements, itself included, and each is `allowed`.
pub(super) fn is_made_of(
    branch: &Stmt,
    mut most: usize,
    mut allowed: impl FnMut(&Stmt) -> bool,
) -> bool {
    !Stmt::any(std::slice::from_ref(branch), &mut |stmt| {
        most.checked_sub(1).inspect(|&left| most = left).is_none() || !allowed(stmt)
    })
}

/// Whether a branch has no loop, exit or array.
fn can_go(function: &Function, branch: &Stmt) -> bool {
    is_made_of(branch, usize::MAX, |stmt| match *stmt {
        Stmt::Loop(_) | Stmt::Break => false,
        Stmt::Store { var, .. } => function.vars[var.0 as usize].len == 1,
        Stmt::Let(value) => match function.op(value) {
            Op::Load(var, _) => function.vars[var.0 as usize].len == 1,
            op => !matches!(op, Op::Item { .. }),
        },
        Stmt::If { .. } | Stmt::Check { .. } => true,
    })
}

struct Flattener<'a, F> {
    copier: Copier<'a>,
    chosen: F,
    /// Within a branch that goes, whether the original would get here.
    path: Option<Value>,
    changed: bool,
}

impl<'a, F: FnMut(&mut Copier, &Stmt) -> bool> Rewrite<'a> for Flattener<'a, F> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    /// Off the path, it reads the start of a table.
    fn value(&mut self, value: Value) -> Value {
        let (ty, op) = self.copier.original.values[value.0 as usize];
        let (Some(path), Op::Fetch { at, .. }) = (self.path, op) else {
            return self.copier.same(value);
        };
        let (at, b) = (self.copier.get(at), &mut self.copier.builder);
        let start = b.constant(b.ty(at), 0);
        let at = b.select(path, at, start);
        b.emit(ty, op.with_operands(|_| at))
    }

    fn statement(&mut self, stmt: &Stmt) {
        match (stmt, self.path) {
            (Stmt::If { cond, then, otherwise }, path)
                if path.is_some()
                    || ((self.chosen)(&mut self.copier, stmt)
                        && can_go(self.copier.original, stmt)) =>
            {
                self.changed = true;
                self.both(*cond, [then, otherwise]);
            }
            (&Stmt::Check { failed, site, details }, Some(path)) => {
                let (failed, details) =
                    (self.copier.get(failed), details.map(|x| self.copier.get(x)));
                let failed = self.copier.builder.binary(Binary::And, path, failed);
                self.copier.builder.check(failed, site, &details);
            }
            _ => self.same_statement(stmt),
        }
    }
}

impl<F: FnMut(&mut Copier, &Stmt) -> bool> Flattener<'_, F> {
    fn both(&mut self, cond: Value, arms: [&[Stmt]; 2]) {
        let mut vars = Vec::new();
        for arm in arms {
            Stmt::any(arm, &mut |stmt| {
                if let Stmt::Store { var, .. } = *stmt {
                    vars.extend((!vars.contains(&var)).then_some(var));
                }
                false
            });
        }
        let (cond, outer, b) = (self.copier.get(cond), self.path, &mut self.copier.builder);
        let before: Vec<_> = vars.iter().map(|&var| b.get(var)).collect();
        let taken = [cond, b.unary(Unary::Not, cond)];
        let paths =
            taken.map(|taken| outer.map_or(taken, |outer| b.binary(Binary::And, outer, taken)));
        let [yes, no] = [0, 1].map(|arm| {
            self.path = Some(paths[arm]);
            self.block(arms[arm]);
            let b = &mut self.copier.builder;
            let after: Vec<_> = vars.iter().map(|&var| b.get(var)).collect();
            vars.iter().zip(&before).for_each(|(&var, &old)| b.set(var, old));
            after
        });
        self.path = outer;
        for ((var, yes), no) in vars.into_iter().zip(yes).zip(no) {
            let value = choose(&mut self.copier.builder, cond, yes, no);
            self.copier.builder.set(var, value);
        }
    }
}

/// `if cond { yes } else { no }`, of bools as `&` or `|` where that is the same.
fn choose(b: &mut Builder, cond: Value, yes: Value, no: Value) -> Value {
    match b.op(cond) {
        _ if b.ty(yes) != Ty::Bool => b.select(cond, yes, no),
        _ if cond == no || b.as_const(no) == Some(0) => b.binary(Binary::And, cond, yes),
        _ if cond == yes || b.as_const(yes) == Some(1) => b.binary(Binary::Or, cond, no),
        Op::Unary(Unary::Not, negated) if negated == no => b.binary(Binary::Or, no, yes),
        _ => b.select(cond, yes, no),
    }
}
