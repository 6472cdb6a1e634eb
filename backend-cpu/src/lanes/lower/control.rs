//! Walks statements. A branch on a scalar is a jump, and a branch on lanes runs both sides.
//!
//! Lanes that a mask leaves out compute on, and what they get is dropped where the sides join. A step
//! that reads memory or ends the run is reached only while some lane is active.

use std::collections::HashSet;

use zipwise_core::ir::{Binary, Function, Program, Stmt, Ty, Unary};

use super::arithmetic::Val;
use super::builder::{Builder, Piece};
use super::variables::Variables;
use crate::lanes::listing::{Class, Expr, Label, Reg, Step};

/// A side of up to this many plain steps costs less than asking whether any lane takes it.
const CHEAP_SIDE: usize = 16;

/// What a pass has found out about a loop, too late to act on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lesson {
    /// Rows may leave it in different rounds.
    Diverges(*const Stmt),
    /// This slot is not one line in every round.
    Varies(*const Stmt, usize),
}

pub(super) fn diverges(lessons: &HashSet<Lesson>) -> bool {
    lessons.iter().any(|lesson| matches!(lesson, Lesson::Diverges(_)))
}

struct OpenLoop {
    stmt: *const Stmt,
    /// Each slot that it writes, and its register at the start of a round.
    carried: Vec<(usize, Val)>,
    end: Label,
    /// If it diverges: the lanes still in it, and what those that left it had in each carried slot.
    diverged: Option<(Reg, Vec<Reg>)>,
    /// The `Break`s so far.
    breaks: usize,
}

/// One side of a branch: its steps, and its slots at the end if it gets there.
struct Side {
    pieces: Vec<Piece>,
    slots: Option<Vec<Val>>,
}

pub(super) struct Walk<'a, 'i> {
    pub(super) b: &'a mut Builder<'i>,
    pub(super) program: &'a Program,
    pub(super) function: &'a Function,
    pub(super) lessons: &'a mut HashSet<Lesson>,
    pub(super) variables: Variables,
    pub(super) values: Vec<Option<Val>>,
    pub(super) arguments: Vec<Val>,
    pub(super) slots: Vec<Val>,
    /// The active lanes, unless all are.
    pub(super) mask: Option<Val>,
    /// Where to go on when none is.
    idle: Label,
    loops: Vec<OpenLoop>,
}

impl<'a, 'i> Walk<'a, 'i> {
    pub(super) fn new(
        b: &'a mut Builder<'i>,
        program: &'a Program,
        function: &'a Function,
        lessons: &'a mut HashSet<Lesson>,
    ) -> Self {
        let variables = Variables::of(function, &mut b.arrays);
        let types = variables.owners.iter().map(|var| function.vars[var.0 as usize].ty);
        let slots = types.map(|ty| b.literal(ty, 0)).collect();
        let (values, idle) = (vec![None; function.values.len()], b.give_up);
        let (arguments, mask, loops) = Default::default();
        Walk {
            b,
            program,
            function,
            lessons,
            variables,
            values,
            arguments,
            slots,
            mask,
            idle,
            loops,
        }
    }

    /// Walks statements. Gives whether any row may reach their end.
    pub(super) fn block(&mut self, block: &[Stmt]) -> bool {
        block.iter().all(|stmt| match *stmt {
            Stmt::Let(value) => {
                self.values[value.0 as usize] = Some(self.compute(value));
                true
            }
            Stmt::Store { var, index, value } => {
                self.store(var, index, value);
                true
            }
            Stmt::Check { failed, .. } => {
                let failed = self.get(failed);
                self.check(failed);
                true
            }
            Stmt::If { cond, ref then, ref otherwise } => {
                let cond = self.get(cond);
                self.branch(stmt, cond, [then, otherwise])
            }
            Stmt::Loop(ref body) => {
                self.repeat(stmt, body);
                true
            }
            Stmt::Break => {
                self.leave();
                false
            }
        })
    }

    /// Ends the run if a row faults. The native copy then finds which, and why.
    fn check(&mut self, failed: Val) {
        if self.b.is_line(failed) {
            let passed = self.b.test(failed.reg).negated();
            self.b.require(passed);
        } else {
            let failed = self.among_active(failed);
            self.b.push(Step::JumpIfAny(failed.reg, true, self.b.give_up));
        }
    }

    fn among_active(&mut self, lanes: Val) -> Val {
        self.mask.map_or(lanes, |mask| self.b.binary(Binary::And, mask, lanes))
    }

    fn branch(&mut self, stmt: &Stmt, cond: Val, blocks: [&[Stmt]; 2]) -> bool {
        if let Some(truth) = self.b.known(cond) {
            return self.block(blocks[usize::from(truth == 0)]);
        }
        let breaks = self.loops.last().map(|open| open.breaks);
        let slots = match self.b.is_line(cond) {
            true => self.jump(stmt, cond, blocks),
            false => {
                let [then, otherwise] = [0, 1].map(|at| self.masked(cond, at == 0, blocks[at]));
                self.joined(stmt, cond, [then, otherwise])
            }
        };
        let Some(slots) = slots else {
            self.b.push(Step::Jump(self.idle));
            return false;
        };
        self.slots = slots;
        if let Some(&OpenLoop { diverged: Some((staying, _)), breaks: now, .. }) = self.loops.last()
            && Some(now) != breaks
        {
            let staying = Val::uniform(Ty::Bool, self.b.snapshot(staying));
            let mask = self.among_active(staying);
            self.b.push(Step::JumpIfAny(mask.reg, false, self.idle));
            self.mask = Some(mask);
        }
        true
    }

    fn side(&mut self, block: &[Stmt], mask: Option<Val>, idle: Label) -> Side {
        let before = (self.slots.clone(), self.mask, self.idle);
        (self.mask, self.idle) = (mask, idle);
        self.b.open(Vec::new());
        let ends = self.block(block);
        let (pieces, slots) = (self.b.close(), ends.then(|| std::mem::take(&mut self.slots)));
        (self.slots, self.mask, self.idle) = before;
        Side { pieces, slots }
    }

    /// Runs `block` in the lanes where `cond` is `wanted`, and gives the slots at its end.
    fn masked(&mut self, cond: Val, wanted: bool, block: &[Stmt]) -> Option<Vec<Val>> {
        let cond = if wanted { cond } else { self.b.unary(Unary::Not, cond) };
        let (mask, end) = (self.among_active(cond), self.b.label());
        let Side { mut pieces, slots } = self.side(block, Some(mask), end);
        pieces.pop_if(|last| *last == Piece::Step(Step::Jump(end)));
        let is_plain = |piece: &Piece| matches!(piece, Piece::Step(Step::Set(_, expr)) if !expr.reads_memory());
        if pieces.len() > CHEAP_SIDE || !pieces.iter().all(is_plain) {
            self.b.push(Step::JumpIfAny(mask.reg, false, end));
            pieces.push(Piece::Step(Step::Label(end)));
        }
        self.b.append(pieces);
        slots
    }

    /// The slots after two sides that have both run.
    fn joined(&mut self, stmt: &Stmt, cond: Val, sides: [Option<Vec<Val>>; 2]) -> Option<Vec<Val>> {
        let [Some(mut then), Some(otherwise)] = sides else {
            return sides.into_iter().flatten().next();
        };
        for slot in self.differing(stmt, &then, &otherwise) {
            then[slot] = self.b.select(cond, then[slot], otherwise[slot]);
        }
        Some(then)
    }

    /// The slots in which two sides differ, and which matter afterwards.
    fn differing(&self, stmt: &Stmt, then: &[Val], otherwise: &[Val]) -> Vec<usize> {
        let matters = |&slot: &usize| self.variables.is_read_after(stmt, slot);
        (0..then.len()).filter(|&slot| then[slot] != otherwise[slot]).filter(matters).collect()
    }

    /// A branch that all rows take alike. Gives the slots after it.
    fn jump(&mut self, stmt: &Stmt, cond: Val, blocks: [&[Stmt]; 2]) -> Option<Vec<Val>> {
        let [mut then, mut otherwise] = blocks.map(|block| self.side(block, self.mask, self.idle));
        if then.pieces.is_empty() && otherwise.pieces.is_empty() {
            return self.joined(stmt, cond, [then.slots, otherwise.slots]);
        }
        if let (Some(slots), Some(others)) = (&mut then.slots, &otherwise.slots) {
            for slot in self.differing(stmt, slots, others) {
                let (one, other) = (slots[slot], others[slot]);
                let joint = self.home_for(one, self.are_parallel(one, other));
                for (pieces, value) in [(&mut then.pieces, one), (&mut otherwise.pieces, other)] {
                    self.b.open(std::mem::take(pieces));
                    let value = self.fitted(joint, value);
                    self.b.copy(joint.reg, value);
                    *pieces = self.b.close();
                }
                slots[slot] = joint;
            }
        }
        let (test, middle, end) = (self.b.test(cond.reg), self.b.label(), self.b.label());
        self.b.push(Step::JumpIf(test.negated(), middle));
        self.b.append(then.pieces);
        if !otherwise.pieces.is_empty() {
            self.b.push(Step::Jump(end));
        }
        self.b.push(Step::Label(middle));
        self.b.append(otherwise.pieces);
        self.b.push(Step::Label(end));
        then.slots.or(otherwise.slots)
    }

    fn are_parallel(&self, a: Val, b: Val) -> bool {
        self.b.is_line(a) && self.b.is_line(b) && a.stride == b.stride
    }

    /// A new register for values like `value`: lines of its stride, or else lanes.
    fn home_for(&mut self, value: Val, as_line: bool) -> Val {
        match as_line {
            true => Val { reg: self.b.variable(Class::Scalar), ..value },
            false => Val::uniform(value.ty, self.b.variable(Class::Lanes(value.ty))),
        }
    }

    /// `value` in the kind of register that `home` is.
    fn fitted(&mut self, home: Val, value: Val) -> Reg {
        if self.b.is_line(home) { value.reg } else { self.b.in_lanes(value).reg }
    }

    /// A new register that starts as `value`.
    fn started(&mut self, value: Val, as_line: bool) -> Val {
        let home = self.home_for(value, as_line);
        let value = self.fitted(home, value);
        self.b.copy(home.reg, value);
        home
    }

    fn repeat(&mut self, stmt: *const Stmt, body: &[Stmt]) {
        let mut carried = Vec::new();
        for slot in self.variables.written(self.function, body) {
            let value = self.slots[slot];
            let as_line =
                self.b.is_line(value) && !self.lessons.contains(&Lesson::Varies(stmt, slot));
            self.slots[slot] = self.started(value, as_line);
            carried.push((slot, self.slots[slot]));
        }
        let diverged = self.lessons.contains(&Lesson::Diverges(stmt)).then(|| {
            let active = self.mask.unwrap_or_else(|| self.b.literal(Ty::Bool, 1));
            let zeros = Vec::from_iter(carried.iter().map(|(_, home)| self.b.literal(home.ty, 0)));
            let left = zeros.into_iter().map(|zero| self.started(zero, false).reg).collect();
            (self.started(active, false).reg, left)
        });
        let (head, end, outer) = (self.b.label(), self.b.label(), (self.mask, self.idle));
        let before = self.slots.clone();
        self.b.open(Vec::new());
        self.b.push(Step::Label(head));
        if let Some((staying, _)) = diverged {
            self.mask = Some(Val::uniform(Ty::Bool, self.b.snapshot(staying)));
        }
        self.idle = end;
        self.loops.push(OpenLoop { stmt, carried, end, diverged, breaks: 0 });
        if self.block(body) {
            self.carry();
            self.b.push(Step::Jump(head));
        }
        self.b.push(Step::Label(end));
        let pieces = self.b.close();
        self.b.append(pieces);

        (self.slots, self.mask, self.idle) = (before, outer.0, outer.1);
        let OpenLoop { carried, diverged, .. } = self.loops.pop().expect("it was opened");
        for ((slot, home), left) in carried.into_iter().zip(diverged.into_iter().flat_map(|x| x.1))
        {
            self.slots[slot] = Val::uniform(home.ty, left);
        }
    }

    /// Copies the slots to the registers that the innermost loop carries, as if all at once.
    fn carry(&mut self) {
        let OpenLoop { stmt, ref carried, .. } = *self.loops.last().expect("a loop is open");
        let (carried, mut copies) = (carried.clone(), Vec::new());
        for &(slot, home) in carried.iter().filter(|(slot, home)| self.slots[*slot] != *home) {
            let value = self.slots[slot];
            if self.b.is_line(home) && !self.are_parallel(home, value) {
                self.lessons.insert(Lesson::Varies(stmt, slot));
                continue;
            }
            let value = if self.b.is_line(home) { value } else { self.b.in_lanes(value) }.reg;
            let is_overwritten = carried.iter().any(|(_, home)| home.reg == value);
            copies.push((home.reg, if is_overwritten { self.b.snapshot(value) } else { value }));
        }
        copies.into_iter().for_each(|(home, value)| self.b.copy(home, value));
    }

    /// The active lanes leave the innermost loop.
    fn leave(&mut self) {
        let open = self.loops.last_mut().expect("a `Break` is in a loop");
        open.breaks += 1;
        if let (Some((staying, left)), Some(mask)) = (&open.diverged, self.mask) {
            // These registers change, so nothing may take an earlier result for this one.
            for (&(slot, home), &left) in open.carried.iter().zip(left) {
                let value = self.b.in_lanes(self.slots[slot]).reg;
                let new = self.b.fresh(Class::Lanes(home.ty), Expr::Select(mask.reg, value, left));
                self.b.copy(left, new);
            }
            let rest = Expr::Binary(Binary::Xor, *staying, mask.reg);
            let rest = self.b.fresh(Class::Lanes(Ty::Bool), rest);
            self.b.copy(*staying, rest);
        } else if self.idle == open.end {
            self.carry();
        } else {
            self.lessons.insert(Lesson::Diverges(open.stmt));
        }
        self.b.push(Step::Jump(self.idle));
    }
}
