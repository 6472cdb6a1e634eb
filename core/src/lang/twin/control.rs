//! Blocks, branches and loops.

use std::rc::Rc;

use super::Frame;
use super::call::with_state_in_variables;
use super::code::{Arm, Condition, Expr, Pattern};
use super::note::Note;
use super::pattern::Cases;
use crate::ir::Value;
use crate::lang::trace::flow::{Arms, Diverged, Exit, Flow, branch, counted, repeat, scope, when};
use crate::lang::trace::{Sym, not};

/// A `match` of up to this many arms becomes nested branches, if it has no guard.
const DEEPEST_MATCH: usize = 3;

impl Frame {
    pub(super) fn block(&mut self, statements: &'static [Expr], value: &'static Expr) -> Flow {
        for statement in statements {
            self.value(statement)?;
        }
        self.value(value)
    }

    pub(super) fn declare(
        &mut self,
        pattern: &'static Pattern,
        value: Option<&'static Expr>,
        otherwise: Option<&'static Expr>,
    ) -> Flow {
        let Some(value) = value else {
            pattern.bindings().iter().for_each(|name| self.variables[name.0] = Sym::variable());
            return Ok(Sym::unit());
        };
        let subject = self.place(value, pattern.borrows_mutably())?;
        if let Some(otherwise) = otherwise {
            when(not(self.test(pattern, &subject, &[])), &mut || self.value(otherwise))?;
        }
        self.bind(pattern, &subject).map(|()| Sym::unit())
    }

    /// Evaluates a condition. It gives the test, and what its pattern is to bind.
    fn condition(&mut self, Condition(pattern, expr): &'static Condition) -> Flow<(Value, Sym)> {
        let Some(pattern) = pattern else { return Ok((self.value(expr)?.scalar()?, Sym::Absent)) };
        let subject = self.place(expr, pattern.borrows_mutably())?;
        Ok((self.test(pattern, &subject, &[]), subject))
    }

    /// Takes an arm, if each of `conditions` holds.
    fn take_if(
        &mut self,
        conditions: &'static [Condition],
        arms: &Arms,
        body: &'static Expr,
    ) -> Flow {
        let [first, rest @ ..] = conditions else { return arms.take(&mut || self.value(body)) };
        let (test, subject) = self.condition(first)?;
        when(test, &mut || {
            first.0.iter().try_for_each(|pattern| self.bind(pattern, &subject))?;
            self.take_if(rest, arms, body)
        })
    }

    pub(super) fn branch(
        &mut self,
        conditions: &'static [Condition],
        then: &'static Expr,
        otherwise: &'static Expr,
    ) -> Flow {
        let [only] = conditions else {
            let arms = Arms::new();
            self.take_if(conditions, &arms, then)?;
            let always = Sym::bool(true).scalar()?;
            arms.attempt(always, &mut || self.take_if(&[], &arms, otherwise))?;
            return arms.value();
        };
        let (test, subject) = self.condition(only)?;
        branch(test, &mut |holds| {
            only.0.iter().filter(|_| holds).try_for_each(|pattern| self.bind(pattern, &subject))?;
            self.value(if holds { then } else { otherwise })
        })
    }

    pub(super) fn choose(&mut self, subject: &'static Expr, arms: &'static [Arm]) -> Flow {
        let subject = self.place(subject, arms.iter().any(|arm| arm.0.borrows_mutably()))?;
        if arms.len() <= DEEPEST_MATCH && arms.iter().all(|arm| arm.1.is_empty()) {
            return self.first_match(&subject, arms);
        }
        let taken = Arms::new();
        for Arm(pattern, guard, body) in arms {
            // A guard is tried for each way in which its pattern can match.
            let ways = if guard.is_empty() { vec![Cases::new()] } else { pattern.ways() };
            for cases in ways {
                taken.attempt(self.test(pattern, &subject, &cases), &mut || {
                    self.bind_cases(pattern, &subject, &cases)?;
                    self.take_if(guard, &taken, body)
                })?;
            }
        }
        taken.value()
    }

    fn first_match(&mut self, subject: &Sym, arms: &'static [Arm]) -> Flow {
        let [Arm(pattern, _, body), rest @ ..] = arms else { return Err(Diverged) };
        let test = if rest.is_empty() {
            Sym::bool(true).scalar()?
        } else {
            self.test(pattern, subject, &[])
        };
        branch(test, &mut |matches| match matches {
            true => self.bind(pattern, subject).and_then(|()| self.value(body)),
            false => self.first_match(subject, rest),
        })
    }

    pub(super) fn labelled(&mut self, label: usize, body: &'static Expr) -> Flow {
        scope(&mut |exit| {
            self.labels[label] = [Some(exit), None];
            self.value(body)
        })
    }

    pub(super) fn leave(
        &mut self,
        label: usize,
        continues: bool,
        value: Option<&'static Expr>,
    ) -> Flow {
        let value = value.map_or(Ok(Sym::unit()), |value| self.value(value))?;
        let exit = &self.labels[self.code.uses[label].0][usize::from(continues)];
        Err(exit.as_ref().expect("rustc has checked the label").leave(value))
    }

    fn round(&mut self, label: usize, end: Rc<Exit>, body: &'static Expr) -> Flow {
        scope(&mut |next| {
            self.labels[label] = [Some(end.clone()), Some(next)];
            self.value(body)
        })
    }

    pub(super) fn repeat(&mut self, label: usize, body: &'static Expr) -> Flow {
        repeat(&mut |end| _ = self.round(label, end, body))
    }

    pub(super) fn iterate(
        &mut self,
        label: usize,
        pattern: &'static Pattern,
        over: &'static Expr,
        note: usize,
        body: &'static Expr,
    ) -> Flow {
        let Note::Iteration(how, location) = self.notes[note] else { unreachable!("it is a loop") };
        let caller = self.at(location);
        let iterator = how.start.apply(caller, &[self.value(over)?])?.indexable();
        // Runs the body for an `Option` that is `Some`.
        let mut round = |end: Rc<Exit>, item: Sym, otherwise: &dyn Fn() -> Flow| {
            let parts = item.record()?.1;
            branch(parts[0].scalar()?, &mut |is_some| {
                if !is_some {
                    return otherwise();
                }
                let item =
                    if pattern.borrows_mutably() { parts[1].spilled() } else { parts[1].clone() };
                self.bind(pattern, &item)?;
                self.round(label, end.clone(), body)
            })
        };
        let Some([extent, at]) = &how.counted else {
            let this = [Sym::pointer(true, iterator.spilled())];
            return repeat(&mut |end| {
                let next = how.next.apply(caller, &this);
                _ = next.and_then(|next| round(end.clone(), next, &|| Err(end.leave(Sym::unit()))));
            });
        };
        // `_at` changes nothing but closures, so the rest needs no variables and stays known.
        let this = Sym::pointer(true, with_state_in_variables(&iterator));
        let extent = extent.apply(caller, std::slice::from_ref(&this))?;
        counted(extent.field("0")?.scalar()?, extent.field("1")?.scalar()?, &mut |end, position| {
            round(end, at.apply(caller, &[this.clone(), position.into()])?, &|| Ok(Sym::unit()))
        })
    }
}
