//! Expressions that stand for places.

use super::Frame;
use super::code::Expr;
use super::note::Note;
use crate::error::fault::Cause;
use crate::ir::{Binary, Ty, Value};
use crate::lang::trace::flow::Flow;
use crate::lang::trace::number::Caller;
use crate::lang::trace::sym::{Kind, Outline};
use crate::lang::trace::{Sym, binary, binary_const, cast, constant, not, pointers_written};

impl Frame {
    /// The place of `expr`. If that is a temporary, it has variables only if it is to be `changed`.
    pub(super) fn place(&mut self, expr: &'static Expr, changed: bool) -> Flow {
        self.place_within(expr, if changed { usize::MAX } else { 0 })
    }

    /// The same, where a temporary is changed only if it has fewer references than `depth`.
    pub(super) fn place_within(&mut self, expr: &'static Expr, depth: usize) -> Flow {
        Ok(self.path(expr, depth)?.place)
    }

    fn path(&mut self, expr: &'static Expr, depth: usize) -> Flow<Path> {
        let root = match *expr {
            Expr::Variable(at) => self.variables[self.code.uses[at].0].clone(),
            Expr::Field(base, name) => {
                return self.path(base, depth.min(1))?.then(Step::Field(name));
            }
            Expr::Index(base, at, note) => return self.index(base, at, note, depth.min(1)),
            Expr::Deref(base, note) => {
                return self.path(base, 0)?.then(Step::Deref(self.indirection(note).pointers()));
            }
            _ => match self.value(expr)? {
                // `&mut []` is the one mutable borrow that outlives its temporary.
                empty if empty.outline() == Outline::Array(0) => empty,
                value if depth > 0 && value.depth() < depth => value.spilled(),
                value => value,
            },
        };
        Ok(Path::from(root))
    }

    /// Rust follows the references of a place after it has computed its indices, which may redirect them.
    fn index(
        &mut self,
        base: &'static Expr,
        at: &'static Expr,
        note: usize,
        depth: usize,
    ) -> Flow<Path> {
        let Note::Location(location) = self.notes[note] else { unreachable!("it is an index") };
        let (mut path, before) = (self.path(base, depth)?, pointers_written());
        let at = self.value(at)?;
        if pointers_written() != before {
            path = path.steps.into_iter().try_fold(Path::from(path.root), Path::then)?;
        }
        let checker = self.code.checks_bounds.then(|| self.at(location));
        path.place = indexed(&path.place.target(), &at, checker)?;
        path.steps.push(Step::Index(at));
        Ok(path)
    }
}

/// A place, and the way to it from a variable or a temporary.
struct Path {
    root: Sym,
    steps: Vec<Step>,
    place: Sym,
}

enum Step {
    Field(&'static str),
    /// One that has been checked.
    Index(Sym),
    /// With the pointers of the result.
    Deref(usize),
}

impl Path {
    fn from(root: Sym) -> Path {
        Path { place: root.clone(), root, steps: Vec::new() }
    }

    fn then(mut self, step: Step) -> Flow<Path> {
        self.place = match &step {
            Step::Field(name) => self.place.field(name)?,
            Step::Index(at) => indexed(&self.place.target(), at, None)?,
            Step::Deref(pointers) => dereferenced(self.place, *pointers),
        };
        self.steps.push(step);
        Ok(self)
    }
}

/// `*pointer`, whose type has `depth` references. A coercion may have left more.
fn dereferenced(pointer: Sym, depth: usize) -> Sym {
    if depth == 0 {
        return pointer.target();
    }
    let mut place = pointer.pointee().map_or(pointer, |pointer| pointer.1);
    while let Some((true, target)) = place.pointee().filter(|_| place.depth() > depth) {
        place = target;
    }
    place
}

/// A test for a position that does not fit, the fault's cause, and the numbers for its message.
type Misfit = (Value, &'static Cause, [Value; 2]);

/// The start of an index or a range, the length of a range, and the ways in which it may not fit.
fn extent(len: Value, at: &Sym) -> Flow<(Value, Option<Value>, Vec<Misfit>)> {
    let wide = |end: &Sym| Flow::Ok(cast(end.scalar()?, Ty::U64));
    let Sym::Record(Kind::Shaped(shape), ends) = at else {
        let at = wide(at)?;
        return Ok((at, None, vec![(binary(Binary::Le, len, at), Cause::INDEX, [at, len])]));
    };
    let closed = shape.is_closed_range();
    let (start, named) =
        (wide(&ends[0]).unwrap_or(constant(Ty::U64, 0)), wide(&ends[1]).unwrap_or(len));
    let end = binary_const(Binary::Add, named, closed.into());
    let past = if closed { Binary::Le } else { Binary::Lt };
    let misfits = vec![
        (binary(Binary::Lt, len, start), Cause::RANGE_START, [start, len]),
        (binary(past, len, named), Cause::RANGE_END, [named, len]),
        (binary(Binary::Lt, end, start), Cause::RANGE_ORDER, [start, end]),
    ];
    Ok((start, Some(binary(Binary::Sub, end, start)), misfits))
}

/// `sequence[at]`. Without a `checker`, it is trusted to fit.
pub(crate) fn indexed(sequence: &Sym, at: &Sym, checker: Option<Caller>) -> Flow {
    if sequence.outline() == Outline::Record {
        return cell(sequence, at, checker);
    }
    let (start, len, misfits) = extent(sequence.len(), at)?;
    if let Some(caller) = checker {
        misfits
            .into_iter()
            .for_each(|(failed, why, details)| caller.check(failed, why, Some(details)));
    }
    Ok(len.map_or_else(|| sequence.item(start), |len| sequence.run(start, len)))
}

/// `table[at]`, for a record of `cells` and their `sides`. `at` is a coordinate for each, or the only one.
fn cell(table: &Sym, at: &Sym, checker: Option<Caller>) -> Flow {
    let (sides, mut position) = (table.field("sides")?, constant(Ty::U64, 0));
    let Outline::Array(rank) = sides.outline() else { return Err(table.misfit()) };
    for axis in 0..rank {
        let coordinate = if at.outline() == Outline::Leaf { at.clone() } else { at.nth(axis) };
        let [coordinate, side] =
            [cast(coordinate.scalar()?, Ty::U64), cast(sides.nth(axis).scalar()?, Ty::U64)];
        if let Some(caller) = checker {
            caller.check(
                binary(Binary::Le, side, coordinate),
                Cause::INDEX,
                Some([coordinate, side]),
            );
        }
        position = binary(Binary::Add, binary(Binary::Mul, position, side), coordinate);
    }
    Ok(table.field("cells")?.target().item(position))
}

/// Whether `sequence[at]` is in bounds.
pub(crate) fn fits(sequence: &Sym, at: &Sym) -> Flow<Value> {
    let misfits = extent(sequence.len(), at)?.2.into_iter().map(|misfit| misfit.0);
    Ok(not(misfits.fold(constant(Ty::Bool, 0), |any, failed| binary(Binary::Or, any, failed))))
}
