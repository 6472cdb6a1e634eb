//! The value of each kind of expression.

use super::Frame;
use super::code::{Expr, Literal};
use super::function::Indirection;
use super::note::Note;
use crate::element::{RANGE, RANGE_INCLUSIVE};
use crate::error::fault::Site;
use crate::ir::{Binary, Ty};
use crate::lang::trace::compare::relate;
use crate::lang::trace::flow::{Diverged, Flow, branch};
use crate::lang::trace::number::Numeric;
use crate::lang::trace::sym::Kind;
use crate::lang::trace::{Sym, check_at, constant};
use crate::memory::shape::Shape;

impl Literal {
    /// Its value as a `shape`.
    pub(super) fn number(self, shape: &Shape) -> Numeric {
        match self {
            Literal::Int(bits) => Numeric::constant(shape, bits),
            Literal::Float(_, single) if shape.size() == 4 => {
                Numeric::Narrow(constant(Ty::F32, single.into()))
            }
            Literal::Float(double, _) => Numeric::Narrow(constant(Ty::F64, double)),
        }
    }

    /// `self as shape`.
    fn cast(self, shape: &Shape) -> Numeric {
        match (self, shape.scalar().is_some_and(Ty::is_float)) {
            _ if matches!(shape, Shape::Char)
                && matches!(self, Literal::Int(bits) if bits > char::MAX.into()) =>
            {
                self.number(&Shape::Scalar(Ty::U8)).cast(shape)
            }
            (Literal::Int(_), true) => self.number(&Shape::Scalar(Ty::I32)).cast(shape),
            (Literal::Float(..), false) => self.number(&Shape::Scalar(Ty::F64)).cast(shape),
            _ => self.number(shape),
        }
    }
}

impl Frame {
    pub(super) fn values(&mut self, exprs: &'static [Expr]) -> Flow<Vec<Sym>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    /// Each arm is one call, which keeps the frames of this recursion small.
    pub(super) fn value(&mut self, expr: &'static Expr) -> Flow {
        match *expr {
            Expr::Call(note, args) => self.call(note, args),
            Expr::Method(note, args) => self.method(note, args),
            Expr::Invoke(callee, args) => self.invoke(callee, args),
            Expr::Coerced(value, note) => self.coerced(value, note),
            Expr::Block(statements, value) => self.block(statements, value),
            Expr::Let(pattern, value, otherwise) => self.declare(pattern, value, otherwise),
            Expr::If(conditions, then, otherwise) => self.branch(conditions, then, otherwise),
            Expr::Match(subject, arms) => self.choose(subject, arms),
            Expr::Labelled(label, body) => self.labelled(label, body),
            Expr::Loop(label, body) => self.repeat(label, body),
            Expr::For(label, pattern, over, note, body) => {
                self.iterate(label, pattern, over, note, body)
            }
            _ => self.simple(expr),
        }
    }

    fn simple(&mut self, expr: &'static Expr) -> Flow {
        Ok(match *expr {
            Expr::Bool(value) => Sym::bool(value),
            Expr::ChecksOverflow => Sym::bool(self.caller.checks_overflow),
            Expr::Literal(literal, note) => literal.number(self.shape(note)).into(),
            Expr::CastLiteral(literal, note) => literal.cast(self.shape(note)).into(),
            Expr::Constant(note) => self.constant(note),
            Expr::Borrow(mutable, place) => Sym::pointer(mutable, self.place(place, mutable)?),
            Expr::Cast(value, note) => self.cast(value, note)?,
            Expr::Compare(op, swapped, left, right) => self.compare(op, swapped, [left, right])?,
            Expr::Lazy(is_and, left, right) => branch(self.value(left)?.scalar()?, &mut |holds| {
                if holds == is_and { self.value(right) } else { Ok(Sym::bool(holds)) }
            })?,
            Expr::Assign(target, value) => {
                let value = self.value(value)?;
                let value = match *target {
                    Expr::Variable(at) => self.fitted(self.code.uses[at].0, value),
                    _ => value,
                };
                self.place(target, true)?.write(&value);
                Sym::unit()
            }
            Expr::Update(target, value, note, order) => self.update(target, value, note, order)?,
            Expr::Tuple(parts) => Sym::tuple(self.values(parts)?),
            Expr::Array(items) => Sym::array(self.values(items)?),
            Expr::Repeat(item, note) => {
                let Note::Length(len) = self.notes[note] else { unreachable!("it is an array") };
                Sym::Repeat(self.value(item)?.into(), len)
            }
            Expr::Range(start, end, closed) => self.range([start, end], closed)?,
            Expr::Record(note, fields, base) => self.record(note, fields, base)?,
            Expr::Closure(closure) => self.closure(closure),
            Expr::Break(label, value) => return self.leave(label, false, Some(value)),
            Expr::Continue(label) => return self.leave(label, true, None),
            Expr::Return(value) => {
                let value = self.value(value)?;
                return Err(self.exit.as_ref().expect("a body is running").leave(value));
            }
            Expr::Fault(note, shown) => return self.fault(note, shown),
            _ => self.place(expr, false)?.read().present()?,
        })
    }

    fn shape(&self, note: usize) -> &'static Shape {
        let (Note::Shape(shape) | Note::Cast(shape, _)) = self.notes[note] else {
            unreachable!("it is a type")
        };
        shape
    }

    pub(super) fn constant(&self, note: usize) -> Sym {
        let Note::Constant(value) = self.notes[note] else { unreachable!("it is a constant") };
        value()
    }

    /// A struct's or an enum's shape, and the position of the variant.
    pub(super) fn variant(&self, note: usize) -> (&'static Shape, usize) {
        let Note::Variant(shape, find) = self.notes[note] else { unreachable!("it is a variant") };
        (shape, find())
    }

    /// The type that `note` has.
    pub(super) fn indirection(&self, note: usize) -> Indirection {
        let (Note::Indirection(ty) | Note::Cast(_, ty)) = self.notes[note] else {
            unreachable!("it is a type")
        };
        ty
    }

    fn coerced(&mut self, value: &'static Expr, note: usize) -> Flow {
        self.value(value).and_then(|value| self.indirection(note).coerced(value))
    }

    fn cast(&mut self, value: &'static Expr, note: usize) -> Flow {
        let (value, shape) = (self.coerced(value, note)?, self.shape(note));
        match shape {
            _ if self.indirection(note).depth() > 0 => Ok(value),
            Shape::Scalar(_) | Shape::Char | Shape::Wide { .. } => {
                // An enum whose variants are written `A()` or `A {}` is a record, and its tag comes first.
                let number = match value.target().open() {
                    Sym::Record(Kind::Shaped(Shape::Record { .. }), fields) => fields[0].clone(),
                    number => number,
                };
                Ok(Numeric::of(&number)?.cast(shape).into())
            }
            _ => Ok(value),
        }
    }

    fn compare(&mut self, op: Binary, swapped: bool, sides: [&'static Expr; 2]) -> Flow {
        let (left, right) = (self.value(sides[0])?, self.value(sides[1])?);
        if swapped { relate(op, &right, &left) } else { relate(op, &left, &right) }.map(Sym::from)
    }

    fn update(
        &mut self,
        target: &'static Expr,
        value: &'static Expr,
        note: usize,
        order: Option<usize>,
    ) -> Flow {
        let (value, place) = match order.map(|order| self.notes[order]) {
            Some(Note::Order(is_right_first)) if !is_right_first() => {
                let place = self.place(target, true)?;
                (self.value(value)?, place)
            }
            _ => (self.value(value)?, self.place(target, true)?),
        };
        let (operator, caller) = self.callee(note);
        if operator.receiver().is_mutable() {
            return operator.apply(caller, &[Sym::pointer(true, place), value]);
        }
        place.write(&operator.apply(caller, &[place.read().present()?, value])?);
        Ok(Sym::unit())
    }

    fn range(&mut self, ends: [Option<&'static Expr>; 2], closed: bool) -> Flow {
        let mut end = |at: usize| ends[at].map_or(Ok(Sym::Absent), |end| self.value(end));
        let (start, end) = (end(0)?, end(1)?);
        Ok(Sym::shaped(if closed { RANGE_INCLUSIVE } else { RANGE }, [start, end]))
    }

    fn record(
        &mut self,
        note: usize,
        given: &'static [(&'static str, Expr)],
        base: Option<&'static Expr>,
    ) -> Flow {
        let (shape, variant) = self.variant(note);
        let mut fields =
            vec![Sym::Absent; shape.fields().len().max(shape.tag(variant).iter().len())];
        for (name, value) in given {
            fields[shape.field_of(variant, name)] = self.value(value)?;
        }
        if let Some(base) = base {
            let rest = self.place(base, false)?.record()?.1;
            let missing = fields.iter_mut().zip(rest.iter()).filter(|f| matches!(f.0, Sym::Absent));
            missing.for_each(|(field, place)| *field = place.read());
        }
        if let Some((ty, tag)) = shape.tag(variant) {
            fields[0] = constant(ty, tag).into();
        }
        Ok(Sym::shaped(shape, fields))
    }

    fn fault(&mut self, note: usize, shown: &'static [Expr]) -> Flow {
        let Note::Fault(site, shapes) = self.notes[note] else { unreachable!("it is a fault") };
        let details = super::shown::record(&shapes(), &self.values(shown)?);
        let site = Site { location: self.at(site.location).location, ..site };
        check_at(site, constant(Ty::Bool, 1), &details);
        Err(Diverged)
    }
}
