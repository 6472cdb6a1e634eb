//! Appends steps. It folds scalars, reuses equal results, and moves what is the same for every block
//! of a run to a prologue.

use std::collections::HashMap;

use zipwise_core::ir::Ty;

use super::Outlook;
use crate::lanes::inputs::{Input, Inputs};
use crate::lanes::listing::{
    Class, Expr, Label, Listing, Reg, Register, Relation, Scalar, Step, Test, needed,
};

/// More rows than any run has.
pub(super) const FAR: u64 = 1 << 32;

/// A step, or a number of rows past which the run cannot go on from here.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Piece {
    Step(Step),
    Limit(Reg),
}

/// What a register is, unless steps copy to it.
#[derive(Clone, Copy, Default)]
struct Origin {
    expr: Option<Expr>,
    /// Whether it is the same for every block of the run.
    is_fixed: bool,
}

pub(super) struct Builder<'a> {
    pub(super) outlook: Outlook,
    /// The row of the run with which the block starts.
    pub(super) first: Reg,
    /// Ends the run before this block.
    pub(super) give_up: Label,
    pub(super) arrays: Vec<u32>,
    inputs: &'a Inputs,
    registers: Vec<Register>,
    origins: Vec<Origin>,
    labels: u32,
    prologue: Vec<Step>,
    /// The innermost open branch or loop.
    pieces: Vec<Piece>,
    /// Those around it, each with its share of `scoped`.
    outer: Vec<(Vec<Piece>, usize)>,
    constants: HashMap<(Class, u64), Reg>,
    known: HashMap<(Class, Expr), Reg>,
    /// The keys of `known` that last only as long as their branch or loop.
    scoped: Vec<(Class, Expr)>,
    /// Numbers of rows after which some line changes its course.
    bends: Vec<Reg>,
    /// Numbers of rows for which something holds that every row needs.
    limits: Vec<Reg>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(inputs: &'a Inputs, outlook: Outlook) -> Self {
        Builder {
            outlook,
            first: Reg(0),
            give_up: Label(0),
            arrays: Vec::new(),
            inputs,
            registers: vec![Register { class: Class::Scalar, constant: None }],
            origins: vec![Origin::default()],
            labels: 1,
            prologue: Vec::new(),
            pieces: Vec::new(),
            outer: Vec::new(),
            constants: HashMap::new(),
            known: HashMap::new(),
            scoped: Vec::new(),
            bends: Vec::new(),
            limits: Vec::new(),
        }
    }

    pub(super) fn class(&self, reg: Reg) -> Class {
        self.registers[reg.0 as usize].class
    }

    pub(super) fn known_bits(&self, reg: Reg) -> Option<u64> {
        self.registers[reg.0 as usize].constant
    }

    pub(super) fn expr(&self, reg: Reg) -> Option<Expr> {
        self.origins[reg.0 as usize].expr
    }

    pub(super) fn is_fixed(&self, reg: Reg) -> bool {
        self.origins[reg.0 as usize].is_fixed
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// A register for steps to copy to.
    pub(super) fn variable(&mut self, class: Class) -> Reg {
        self.define(Register { class, constant: None }, Origin::default())
    }

    fn define(&mut self, register: Register, origin: Origin) -> Reg {
        self.registers.push(register);
        self.origins.push(origin);
        Reg(self.registers.len() as u32 - 1)
    }

    pub(super) fn push(&mut self, step: Step) {
        self.pieces.push(Piece::Step(step));
    }

    pub(super) fn append(&mut self, pieces: Vec<Piece>) {
        self.pieces.extend(pieces);
    }

    pub(super) fn copy(&mut self, to: Reg, from: Reg) {
        if to != from {
            self.push(Step::Set(to, Expr::Copy(from)));
        }
    }

    /// What `reg` holds now, whatever is copied to it later.
    pub(super) fn snapshot(&mut self, reg: Reg) -> Reg {
        let copy = self.variable(self.class(reg));
        self.copy(copy, reg);
        copy
    }

    /// Goes on with `pieces`, a branch or a loop.
    pub(super) fn open(&mut self, pieces: Vec<Piece>) {
        self.outer.push((std::mem::replace(&mut self.pieces, pieces), self.scoped.len()));
    }

    /// Gives the innermost branch or loop. Nothing outside it reuses what it computes.
    pub(super) fn close(&mut self) -> Vec<Piece> {
        let (outer, scoped) = self.outer.pop().expect("it was opened");
        self.scoped.drain(scoped..).for_each(|key| _ = self.known.remove(&key));
        std::mem::replace(&mut self.pieces, outer)
    }

    /// A register of `class` with these bits.
    pub(super) fn constant(&mut self, class: Class, bits: u64) -> Reg {
        if let Some(&reg) = self.constants.get(&(class, bits)) {
            return reg;
        }
        let origin = Origin { expr: None, is_fixed: true };
        let reg = self.define(Register { class, constant: Some(bits) }, origin);
        self.constants.insert((class, bits), reg);
        reg
    }

    pub(super) fn number(&mut self, bits: u64) -> Reg {
        self.constant(Class::Scalar, bits)
    }

    /// Computes `expr`, or finds where that has been done.
    pub(super) fn emit(&mut self, class: Class, expr: Expr) -> Reg {
        if let Some(&reg) = self.known.get(&(class, expr)) {
            return reg;
        }
        let is_fixed = !expr.reads_memory() && expr.operands().iter().all(|&a| self.is_fixed(a));
        let reg =
            self.define(Register { class, constant: None }, Origin { expr: Some(expr), is_fixed });
        if is_fixed {
            self.prologue.push(Step::Set(reg, expr));
        } else {
            self.push(Step::Set(reg, expr));
            self.scoped.push((class, expr));
        }
        if !matches!(expr, Expr::Item(..)) {
            self.known.insert((class, expr), reg);
        }
        reg
    }

    /// The scalar that lies `bytes` after the start of `input`.
    pub(super) fn input_at(&mut self, ty: Ty, input: Input, bytes: u32) -> Reg {
        self.emit(Class::Scalar, Expr::Input(ty, 8 * self.inputs.at(input) as u32 + bytes))
    }

    pub(super) fn input(&mut self, input: Input) -> Reg {
        self.input_at(Ty::U64, input, 0)
    }

    /// Ends the run after `rows`, at least one, because a line changes its course there.
    pub(super) fn bend(&mut self, rows: Reg) {
        if !self.is_fixed(rows) {
            self.limit(rows);
        } else if !self.bends.contains(&rows) {
            self.bends.push(rows);
        }
    }

    /// Lets no row of the run get past this point but the first `rows`, which may be none.
    pub(super) fn limit(&mut self, rows: Reg) {
        if self.known_bits(rows).is_some_and(|rows| rows >= FAR) {
            return;
        }
        if self.is_fixed(rows) {
            if self.outer.is_empty() {
                return self.limits.extend((!self.limits.contains(&rows)).then_some(rows));
            }
            // One test serves all the limits between two jumps.
            let is_plain = |piece: &Piece| matches!(piece, Piece::Step(Step::Set(..)));
            if let Some(at) = self.pieces.iter().rposition(|piece| !is_plain(piece))
                && let Piece::Limit(earlier) = self.pieces[at]
                && self.is_fixed(earlier)
            {
                self.pieces[at] = Piece::Limit(self.least(earlier, rows));
                return;
            }
        }
        self.pieces.push(Piece::Limit(rows));
    }

    /// Lets no row get past this point unless `test` holds.
    pub(super) fn require(&mut self, test: Test) {
        let rows = self.choose_bits(test, FAR, 0);
        self.limit(rows);
    }

    /// Puts the loop over blocks around the steps. If rows `may_repeat`, the last block ends with the
    /// run, and overlaps the one before it.
    pub(super) fn finish(mut self, may_repeat: bool, diverges: bool) -> Listing {
        let body = std::mem::take(&mut self.pieces);
        let [done, limit, end] = [(); 3].map(|()| self.variable(Class::Scalar));
        let (head, next, first) = (self.label(), self.label(), self.first);
        let (zero, width) = (self.number(0), self.emit(Class::Scalar, Expr::Width));
        let len = self.input(Input::Len);
        let straight = self.bends.clone().into_iter().fold(len, |a, b| self.least(a, b));
        let allowed = self.limits.clone().into_iter().fold(straight, |a, b| self.least(a, b));

        // A run that is too short ends after as little of the prologue as shows that.
        self.copy(done, zero);
        for rows in [straight, allowed] {
            let is_needed = needed(&self.prologue, self.registers.len(), vec![rows, width]);
            let is_early =
                |step: &mut Step| matches!(step, Step::Set(reg, _) if is_needed[reg.0 as usize]);
            self.pieces.extend(self.prologue.extract_if(.., is_early).map(Piece::Step));
            self.push(Step::JumpIf(Test(Relation::Below, rows, width), self.give_up));
        }
        self.pieces.extend(self.prologue.drain(..).map(Piece::Step));
        self.copy(limit, allowed);
        self.copy(first, zero);
        self.copy(end, width);
        self.push(Step::Label(head));
        for piece in body {
            let Piece::Limit(rows) = piece else {
                self.pieces.push(piece);
                continue;
            };
            let allowed = self.label();
            self.push(Step::JumpIf(Test(Relation::NotBelow, rows, end), allowed));
            self.copy(limit, rows);
            self.push(Step::Jump(next));
            self.push(Step::Label(allowed));
        }
        self.copy(done, end);
        self.push(Step::Label(next));
        let further = self.fresh(Class::Scalar, Expr::Scalar(Scalar::Add, done, width));
        self.copy(first, done);
        self.copy(end, further);
        self.push(Step::JumpIf(Test(Relation::NotBelow, limit, end), head));
        if may_repeat {
            let last = self.fresh(Class::Scalar, Expr::Scalar(Scalar::Sub, limit, width));
            self.push(Step::JumpIf(Test(Relation::Below, limit, width), self.give_up));
            self.copy(first, last);
            self.copy(end, limit);
            self.push(Step::JumpIf(Test(Relation::Below, done, limit), head));
        }
        self.push(Step::Label(self.give_up));
        self.push(Step::Return(done, straight));

        let Builder { registers, labels, arrays, pieces, .. } = self;
        let step = |piece| if let Piece::Step(step) = piece { Some(step) } else { None };
        let steps = pieces.into_iter().filter_map(step).collect();
        Listing { registers, steps, labels, first, arrays, diverges }.pruned()
    }

    /// Computes `expr` here, from registers that change.
    pub(super) fn fresh(&mut self, class: Class, expr: Expr) -> Reg {
        let reg = self.variable(class);
        self.push(Step::Set(reg, expr));
        reg
    }
}
