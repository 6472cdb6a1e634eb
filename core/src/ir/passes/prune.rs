//! Removes the code that nothing depends on.

use crate::ir::{Function, Op, Stmt, Value, Var};

impl Function {
    /// Drops unused values and variables, and the branches that this leaves empty. Loops and
    /// checks stay.
    pub fn pruned(mut self) -> Function {
        let mut live = Live {
            values: vec![false; self.values.len()],
            vars: vec![false; self.vars.len()],
            grew: true,
        };
        let updates = self.updates.iter().flat_map(|update| &update.leaves);
        self.results.iter().chain(&self.keep).chain(updates).for_each(|&value| live.mark(value));
        // A store that comes late in a loop may feed a load that comes early.
        while std::mem::take(&mut live.grew) {
            live.block(&self, &self.body);
        }
        let mut next = 0..;
        let renamed: Vec<_> =
            live.vars.iter().map(|&is| is.then(|| Var(next.next().unwrap_or(0)))).collect();
        sweep(&mut self.body, &live.values, &renamed);
        // A load that is no longer computed may name a variable that is gone.
        for (_, op) in &mut self.values {
            if let Op::Load(var, _) = op {
                *var = renamed.get(var.0 as usize).copied().flatten().unwrap_or(Var(0));
            }
        }
        let mut kept = live.vars.iter();
        self.vars.retain(|_| kept.next() == Some(&true));
        self
    }

    /// For each input, whether its code reads it.
    pub fn inputs_read(&self) -> Vec<bool> {
        let mut read = vec![false; self.inputs.len()];
        for value in self.computed() {
            if let Op::Input(at) = self.op(value) {
                read[at as usize] = true;
            }
        }
        read
    }
}

struct Live {
    values: Vec<bool>,
    vars: Vec<bool>,
    /// Whether this walk found another variable.
    grew: bool,
}

impl Live {
    fn mark(&mut self, value: Value) {
        self.values[value.0 as usize] = true;
    }

    /// Walks a block backwards, and tells whether any of it is needed.
    fn block(&mut self, function: &Function, block: &[Stmt]) -> bool {
        block.iter().rev().fold(false, |needed, stmt| self.statement(function, stmt) | needed)
    }

    fn statement(&mut self, function: &Function, stmt: &Stmt) -> bool {
        match *stmt {
            Stmt::Let(value) if self.values[value.0 as usize] => {
                function.op(value).operands().for_each(|operand| self.mark(operand));
                if let Op::Load(var, _) = function.op(value) {
                    self.grew |= !std::mem::replace(&mut self.vars[var.0 as usize], true);
                }
            }
            Stmt::Store { var, index, value } if self.vars[var.0 as usize] => {
                self.mark(index);
                self.mark(value);
            }
            Stmt::If { cond, ref then, ref otherwise }
                if self.block(function, then) | self.block(function, otherwise) =>
            {
                self.mark(cond);
            }
            Stmt::Loop(ref body) => _ = self.block(function, body),
            Stmt::Check { failed, details, .. } => {
                details.into_iter().chain([failed]).for_each(|value| self.mark(value))
            }
            Stmt::Break => {}
            Stmt::Let(_) | Stmt::Store { .. } | Stmt::If { .. } => return false,
        }
        true
    }
}

fn sweep(block: &mut Vec<Stmt>, values: &[bool], vars: &[Option<Var>]) {
    block.retain_mut(|stmt| match stmt {
        Stmt::Let(value) => values[value.0 as usize],
        Stmt::Store { var, .. } => vars[var.0 as usize].map(|renamed| *var = renamed).is_some(),
        Stmt::If { then, otherwise, .. } => {
            sweep(then, values, vars);
            sweep(otherwise, values, vars);
            !then.is_empty() || !otherwise.is_empty()
        }
        Stmt::Loop(body) => {
            sweep(body, values, vars);
            true
        }
        Stmt::Break | Stmt::Check { .. } => true,
    });
}
