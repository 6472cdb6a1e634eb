//! A function's loops.
//!
//! A driver moves no load from one round to the one before, so a thread would wait for each read in
//! turn. A short counted loop therefore runs in *groups* of rounds, and then once more for the rest.
//! A group first computes, side by side, all that its rounds do not take from each other. It also
//! shares one [guess](Guess) that its floats are ordinary.

use std::collections::HashMap;

use zipwise_core::ir::passes::Counted;
use zipwise_core::ir::{Op, Stmt, Value};

use super::Inliner;
use crate::spirv::float::{Guess, saves_branches};
use crate::spirv::{Place, Val, opaque};

/// The most rounds of a group, and the most statements. The second figures are for software drivers,
/// which gain nothing, and take this path so that tests cover it.
const ROUNDS: [u32; 2] = [8, 2];
const STATEMENTS: [u32; 2] = [384, 48];

impl<'s> Inliner<'s, '_> {
    /// Writes a loop that runs only where `active` is true.
    pub(super) fn repeat(&self, body: &[Stmt], mut active: Val<'s>) {
        let (s, counted) = (self.shader, Counted::of(self.function, body));
        let outer = self.counter.replace(counted.as_ref().map(|counted| counted.counter));
        if let Some(counted) = counted {
            let (rounds, saved) = (self.rounds_in_a_group(body), self.saved_for_a_guess(body));
            if rounds > 1 && (saved.is_some() || self.reads_a_table(body)) {
                let goes_on = s.var(active);
                self.one_loop(active, || self.group(&counted, rounds, saved.as_deref(), goes_on));
                active = goes_on.get();
            }
        }
        self.one_loop(active, || self.block(body, s.bool(true)));
        self.counter.set(outer);
    }

    fn one_loop(&self, active: Val<'s>, body: impl FnOnce()) {
        let (s, earlier) = (self.shader, self.loops.replace(self.loops.get() + 1));
        opaque::apart(s, earlier, || {
            s.repeat(|| {
                s.break_if(!active | self.faulted() | opaque::first_exit(s));
                body();
            });
        });
    }

    /// Runs `rounds` rounds, or leaves the loop if there are fewer. After the last, it also clears
    /// `goes_on`. With `saved` it guesses, and if that was wrong restores those and runs them in turn.
    fn group(
        &self,
        counted: &Counted,
        rounds: u32,
        saved: Option<&[Place<'s>]>,
        goes_on: Place<'s>,
    ) {
        let s = self.shader;
        let at = self.vars[counted.counter.0 as usize].load(s.u32(0));
        let last = match self.function.op(counted.last) {
            Op::Cast(_) => self.compute(counted.last, s.bool(true)),
            _ => self.get(counted.last),
        };
        s.break_if(at.gt(last) | (last - at).lt(rounds - 1));

        let before: Vec<_> =
            saved.into_iter().flatten().map(|&place| (place, place.get())).collect();
        self.guess.set(saved.map(|_| Guess::new(s)));
        self.side_by_side(counted, at, rounds);
        let held = self.guess.take().map_or(s.bool(true), Guess::held);
        s.when(!held, || {
            before.iter().for_each(|&(place, value)| place.set(value));
            s.for_each_rolled(rounds, |_| {
                self.block(counted.round.into_iter().flatten(), s.bool(true));
            });
        });
        goes_on.set((last - at).ge(rounds));
        s.break_if(!goes_on.get());
    }

    /// Runs `rounds` rounds, the first of which has the counter `at`.
    fn side_by_side(&self, counted: &Counted, at: Val<'s>, rounds: u32) {
        let (yes, units) = (self.shader.bool(true), self.units.borrow().len());
        let restore =
            |(value, own): (&Value, &Val<'s>)| self.values[value.0 as usize].set(Some(*own));
        let mut known = vec![HashMap::new(); rounds as usize];
        for value in counted.independent(self.function) {
            let op = self.function.op(value);
            for (nth, known) in (0_u32..).zip(&mut known) {
                op.operands().filter_map(|operand| known.get_key_value(&operand)).for_each(restore);
                let is_counter = matches!(op, Op::Load(..));
                known.insert(value, if is_counter { at + nth } else { self.compute(value, yes) });
            }
        }
        self.units.borrow_mut().truncate(units);
        for known in &known {
            known.iter().for_each(restore);
            let is_left =
                |stmt: &&Stmt| !matches!(stmt, Stmt::Let(value) if known.contains_key(value));
            self.block(counted.round.into_iter().flatten().filter(is_left), yes);
        }
    }

    fn rounds_in_a_group(&self, body: &[Stmt]) -> u32 {
        let (software, mut statements) = (usize::from(self.shader.target.limits.software), 0);
        Stmt::any(body, &mut |_| {
            statements += 1;
            false
        });
        ROUNDS[software].min(STATEMENTS[software] / statements)
    }

    /// The places that `body` writes, if it gains by a guess and can be run again after a wrong one.
    fn saved_for_a_guess(&self, body: &[Stmt]) -> Option<Vec<Place<'s>>> {
        let mut written = vec![false; self.vars.len()];
        let checks = Stmt::any(body, &mut |stmt| {
            if let Stmt::Store { var, .. } = stmt {
                written[var.0 as usize] = true;
            }
            matches!(stmt, Stmt::Check { .. })
        });
        if checks || saves_branches(self.function, body, self.shader.target) == 0 {
            return None;
        }
        let written = self.vars.iter().zip(written).filter(|&(_, written)| written);
        written.map(|(var, _)| var.scalars()).collect::<Option<Vec<_>>>().map(|all| all.concat())
    }
}
