//! A function's loops.
//!
//! A driver moves no load from one round to the one before, so a thread would wait for each read in
//! turn. A short counted loop therefore runs in [groups](Groups) of rounds, and then once more for the rest.
//!
//! Threads that walk one table together all miss the cache at each of its lines, and with few rows there
//! is no other work to do meanwhile. So they also read ahead.

use std::collections::HashSet;

use zipwise_core::ir::passes::Counted;
use zipwise_core::ir::{Op, Stmt, Ty, Value};

use super::Inliner;
use super::groups::Groups;
use crate::spirv::{Place, Val, opaque};

/// The rounds that a workgroup reads ahead at once, one for each thread.
const STRETCH: u32 = 256;
/// How many rounds ahead the first of those is.
const LEAD: u32 = 64;

impl<'s> Inliner<'s, '_> {
    /// Writes a loop that runs only where `active` is true.
    pub(super) fn repeat(&self, body: &[Stmt], active: Val<'s>) {
        let counted = Counted::of(self.function, body);
        let outer = self.counter.replace(counted.as_ref().map(|counted| counted.counter));
        let rest = |active| self.one_loop(active, || self.block(body, self.shader.bool(true)));
        match &counted {
            Some(counted) if let Some(groups) = Groups::of(self, counted, body, active) => {
                rest(self.in_groups(counted, &groups, active & groups.can_start()));
                groups.finish(active);
            }
            _ => rest(active),
        }
        self.counter.set(outer);
    }

    /// Runs whole groups where `active` is true, and tells whether rounds are left.
    fn in_groups(&self, counted: &Counted, groups: &Groups<'s, '_>, active: Val<'s>) -> Val<'s> {
        let reads = counted.shared_reads(self.function);
        let is_short = self.function.ty(counted.last).bytes() < 2
            || matches!(self.function.op(counted.last), Op::Const(last) if last < STRETCH.into());
        if reads.is_empty() || is_short {
            self.one_loop(active, || groups.write_one(None));
            return groups.goes_on();
        }
        let seen = self.shader.var(self.shader.u32(0));
        self.one_loop(active, || self.stretch(groups, &reads, seen));
        groups.goes_on() & opaque::ignored(seen.get())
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

    /// Runs the groups of one stretch, and leaves the loop unless that was whole. First each thread makes
    /// the `reads` of another of the rounds to come. They go into `seen`, so that the driver keeps them.
    fn stretch(&self, groups: &Groups<'s, '_>, reads: &[Value], seen: Place<'s>) {
        let (s, [at, last]) = (self.shader, groups.position());
        s.break_if(at.gt(last));
        s.when((last - at).ge(STRETCH), || {
            let later = at + (s.thread() + LEAD).cast(at.ty).min(last - at);
            let (known, mut places) = (groups.ahead(reads, &[later]), HashSet::new());
            for value in reads {
                if matches!(self.function.op(*value), Op::Fetch { table, at, .. } if places.insert((table, at))) {
                    seen.set(seen.get() ^ known[0][value].bits().cast(Ty::U32));
                }
            }
        });
        let end = at + (last - at).min(STRETCH - 1);
        self.one_loop(s.bool(true), || groups.write_one(Some(end)));
        s.break_if(!groups.goes_on() | groups.position()[0].le(end));
    }
}
