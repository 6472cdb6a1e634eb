//! Several rounds of a counted loop as straight code.
//!
//! A group first computes, side by side, all that its rounds do not take from each other. It shares one
//! [guess](Guess) that its floats are ordinary. It makes the checks that depend on the counter alone beforehand,
//! and leaves a round that fails one to the plain loop. Neighbouring reads then share an address or a whole unit.

use std::collections::HashMap;

use zipwise_core::ir::passes::{Counted, Foresight};
use zipwise_core::ir::{Op, Stmt, Value};

use super::{Inliner, Reach};
use crate::spirv::float::{Guess, saves_branches};
use crate::spirv::{Place, Val};

/// The most rounds of a group, and the most statements. The second figures are for software drivers,
/// which gain nothing, and take this path so that tests cover it.
const ROUNDS: [u32; 2] = [8, 2];
const STATEMENTS: [u32; 2] = [512, 64];

/// The groups of one loop.
pub(super) struct Groups<'s, 'a> {
    inliner: &'a Inliner<'s, 'a>,
    counted: &'a Counted<'a>,
    /// The rounds of each, a power of two.
    rounds: u32,
    independent: Vec<Value>,
    foresight: Foresight,
    /// If they guess, the places to restore after a wrong one.
    saved: Option<Vec<Place<'s>>>,
    goes_on: Place<'s>,
}

impl<'s, 'a> Groups<'s, 'a> {
    /// Those of the loop with this `body`, if it gains by them. It runs only where `active` is true.
    pub(super) fn of(
        inliner: &'a Inliner<'s, 'a>,
        counted: &'a Counted<'a>,
        body: &[Stmt],
        active: Val<'s>,
    ) -> Option<Self> {
        let Inliner { shader: s, function, ref vars, .. } = *inliner;
        let (mut statements, mut reads, mut written) = (0, false, vec![false; vars.len()]);
        Stmt::any(body, &mut |stmt| {
            statements += 1;
            match *stmt {
                Stmt::Let(value) => {
                    reads |= matches!(function.op(value), Op::Fetch { .. } | Op::Item { .. })
                }
                Stmt::Store { var, .. } => written[var.0 as usize] = true,
                _ => {}
            }
            false
        });
        let software = usize::from(s.target.limits.software);
        let rounds =
            1 << ROUNDS[software].min(STATEMENTS[software] / statements).checked_ilog2()?;
        let foresight = counted.foresight(function);
        // A wrong guess must reach no check, and no index whose check is gone.
        let guesses = foresight.unproved.is_none()
            && foresight.values.iter().all(|&value| !function.ty(value).is_float())
            && saves_branches(function, body, s.target, true) > 0;
        let written = vars.iter().zip(written).filter(|&(_, written)| written);
        let saved = written.map(|(var, _)| var.scalars()).collect::<Option<Vec<_>>>();
        let saved = saved.filter(|_| guesses).map(|all| all.concat());
        (rounds > 1 && (reads || saved.is_some())).then(|| {
            let (independent, goes_on) = (counted.independent(function), s.var(active));
            Groups { inliner, counted, rounds, independent, foresight, saved, goes_on }
        })
    }

    /// Whether the counter is a multiple of the rounds, as it is in a loop that starts at 0.
    pub(super) fn can_start(&self) -> Val<'s> {
        (self.position()[0] & (self.rounds - 1)).eq(0)
    }

    /// Whether the loop has rounds left.
    pub(super) fn goes_on(&self) -> Val<'s> {
        self.goes_on.get()
    }

    /// Ends a loop that was `active`. If a group ran its last round, this takes back the step that followed it.
    pub(super) fn finish(&self, active: Val<'s>) {
        let counter = &self.inliner.vars[self.counted.counter.0 as usize];
        counter.store(self.inliner.shader.u32(0), self.position()[1], active & !self.goes_on());
    }

    /// The counter, and that of the last round.
    pub(super) fn position(&self) -> [Val<'s>; 2] {
        let (inliner, &Counted { counter, last, .. }) = (self.inliner, self.counted);
        let last = match inliner.function.op(last) {
            Op::Cast(_) => inliner.compute(last, inliner.shader.bool(true)),
            _ => inliner.get(last),
        };
        [inliner.vars[counter.0 as usize].load(inliner.shader.u32(0)), last]
    }

    /// Runs one group, or leaves the loop if none fits up to the round `end`, which is the last by default.
    pub(super) fn write_one(&self, end: Option<Val<'s>>) {
        let (inliner, s, [at, last]) = (self.inliner, self.inliner.shader, self.position());
        let ceiling = |&value: &Value| self.counted.ceiling(inliner.function, value);
        let (end, ceiling) =
            (end.unwrap_or(last), self.independent.iter().filter_map(ceiling).min());
        let end = ceiling.map_or(end, |most| end.min(end.like(most)));
        s.break_if(at.gt(end) | (end - at).lt(self.rounds - 1));
        let counters =
            Vec::from_iter((0..self.rounds).map(|nth| at.multiple_of(self.rounds) + nth));
        s.break_if(self.foresees_trouble(&counters));

        let before = Vec::from_iter(self.saved.iter().flatten().map(|&place| (place, place.get())));
        inliner.guess.set(self.saved.as_ref().map(|_| Guess::for_rounds(s)));
        self.side_by_side(&counters);
        let held = inliner.guess.take().map_or(s.bool(true), Guess::held);
        s.when(!held, || {
            before.iter().for_each(|&(place, value)| place.set(value));
            s.for_each_rolled(self.rounds, |_| inliner.block(self.statements(), s.bool(true)));
        });
        self.goes_on.set((last - at).ge(self.rounds));
        s.break_if(!self.goes_on());
    }

    /// Whether one of the rounds of `counters` would fail a check that is foreseen, or read outside a table.
    fn foresees_trouble(&self, counters: &[Val<'s>]) -> Val<'s> {
        let (inliner, Foresight { values, failures, unproved }) = (self.inliner, &self.foresight);
        let mut trouble = inliner.shader.bool(false);
        for known in self.ahead(values, counters) {
            let get = |value| known.get(&value).copied().unwrap_or_else(|| inliner.get(value));
            trouble = failures.iter().fold(trouble, |any, &failed| any | get(failed));
            for &read in unproved.iter().flatten() {
                if let Op::Fetch { table, at, scale, .. } = inliner.function.op(read) {
                    trouble = trouble | !inliner.environment().holds(table, scale.into(), get(at));
                }
            }
        }
        trouble
    }

    /// The statements of a round, without its exit and the checks that are foreseen.
    fn statements(&self) -> impl Iterator<Item = &'a Stmt> {
        let is_foreseen = |stmt: &Stmt| matches!(stmt, Stmt::Check { failed, .. } if self.foresight.failures.contains(failed));
        self.counted.round.into_iter().flatten().filter(move |stmt| !is_foreseen(stmt))
    }

    fn side_by_side(&self, counters: &[Val<'s>]) {
        let (inliner, yes, unproved) =
            (self.inliner, self.inliner.shader.bool(true), &self.foresight.unproved);
        let reach = |is_sure| inliner.reach.set(if is_sure { Reach::Sure } else { Reach::Checked });
        let all = self.computed(&self.independent, counters, |value, counter| {
            reach(unproved.as_ref().is_none_or(|reads| reads.contains(&value)));
            let counts = self.counted.ceiling(inliner.function, value).is_some();
            if counts { counter } else { inliner.compute(value, yes) }
        });
        reach(unproved.is_none());
        for known in all {
            known.iter().for_each(|(&value, &own)| inliner.set(value, own));
            let is_left =
                |stmt: &&Stmt| !matches!(stmt, Stmt::Let(value) if known.contains_key(value));
            inliner.block(self.statements().filter(is_left), yes);
        }
        reach(false);
    }

    /// Some independent `values`, for the round of each of `counters`. Its checks need not pass.
    pub(super) fn ahead(
        &self,
        values: &[Value],
        counters: &[Val<'s>],
    ) -> Vec<HashMap<Value, Val<'s>>> {
        self.computed(values, counters, |value, _| {
            self.inliner.compute(value, self.inliner.shader.bool(true))
        })
    }

    /// [`Groups::ahead`], where `compute` gives a value for the round of a counter.
    fn computed(
        &self,
        values: &[Value],
        counters: &[Val<'s>],
        compute: impl Fn(Value, Val<'s>) -> Val<'s>,
    ) -> Vec<HashMap<Value, Val<'s>>> {
        let inliner = self.inliner;
        let units = inliner.units.borrow().len();
        let mut known = vec![HashMap::new(); counters.len()];
        for &value in values {
            let op = inliner.function.op(value);
            for (&counter, known) in counters.iter().zip(&mut known) {
                let operands = op.operands().filter_map(|operand| known.get_key_value(&operand));
                operands.for_each(|(&operand, &own)| inliner.set(operand, own));
                let counts = matches!(op, Op::Load(..));
                known.insert(value, if counts { counter } else { compute(value, counter) });
            }
        }
        inliner.units.borrow_mut().truncate(units);
        known
    }
}
