//! Symbolic values and places. Each carries its own structure, so no operation needs a type.

use std::any::Any;
use std::rc::Rc;

use super::address::Address;
use super::flow::{Diverged, Flow, branch};
use super::recorder::{constant, known, select, unsupported};
use super::store::{Form, Local, is_void};
use crate::ir::{Ty, Value};
use crate::memory::shape::Shape;

/// What an expression of a kernel stands for: a value, or the place of one.
#[derive(Clone)]
pub enum Sym {
    /// Nothing: a field of a variant that the value cannot be, or what unreachable code reads.
    Absent,
    /// An integer, a float, a bool or a char.
    Scalar(Value),
    /// The fields of anything else that is no array. An enum's first field is its tag.
    Record(Kind, Rc<[Sym]>),
    /// An array's items, and perhaps a copy in variables for indices that are not constant.
    Array(Rc<[Sym]>, Option<Local>),
    /// An array of this many equal items.
    Repeat(Rc<Sym>, usize),
    /// A reference, which is mutable or not, to a place.
    Pointer(bool, Rc<Sym>),
    /// A place in variables.
    Local(Local),
    /// An element in a table. Tables do not change, so it is fetched only when it is needed.
    Memory(Address, &'static Shape),
    /// A run of elements in a table, and its length.
    Stretch(Address, &'static Shape, Value),
    /// A run of items in any other array: the first, and their number. The rest of an array in a
    /// pattern is an array itself, and has that number as a constant too.
    Run(Rc<Sym>, Value, Value, Option<usize>),
    /// The first place if the condition holds, and else the second.
    Either(Value, Rc<[Sym; 2]>),
}

/// What a record's fields mean.
#[derive(Clone)]
pub enum Kind {
    /// They go by their positions.
    Tuple,
    /// They are the parts of this shape.
    Shaped(&'static Shape),
    /// They are what a closure captures.
    Closure {
        /// What the interpreter needs to run it.
        code: Rc<dyn Any>,
        /// Whether a call may change them.
        has_state: bool,
    },
}

/// The kind of thing that a place holds, which can be told without reading it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outline {
    Absent,
    /// A scalar, or a record that is fetched as one.
    Leaf,
    Record,
    Array(usize),
    /// A slice itself, which only a pointer can hold.
    Unsized,
    Pointer,
}

impl From<Value> for Sym {
    fn from(value: Value) -> Sym {
        Sym::Scalar(value)
    }
}

impl Kind {
    /// Whether all its fields are always there: it is no closure, and no enum with several variants.
    pub(crate) fn has_one_form(&self) -> bool {
        match self {
            Kind::Shaped(shape) => shape.variants().len() <= 1,
            _ => matches!(self, Kind::Tuple),
        }
    }

    /// The position of the field `name`.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        match self {
            Kind::Shaped(shape) => shape.fields().iter().position(|field| field.name == name),
            _ => name.parse().ok(),
        }
    }
}

impl Sym {
    /// Whether it is a place that can change, or has one as a field.
    pub(crate) fn has_variables(&self) -> bool {
        match self {
            Sym::Record(_, fields) => fields.iter().any(Sym::has_variables),
            Sym::Either(_, both) => both.iter().any(Sym::has_variables),
            _ => matches!(self, Sym::Local(_)),
        }
    }

    pub(crate) fn unit() -> Sym {
        Sym::tuple([])
    }

    pub(crate) fn bool(value: bool) -> Sym {
        constant(Ty::Bool, value.into()).into()
    }

    pub(crate) fn tuple(fields: impl IntoIterator<Item = Sym>) -> Sym {
        Sym::Record(Kind::Tuple, fields.into_iter().collect())
    }

    pub(crate) fn shaped(shape: &'static Shape, fields: impl IntoIterator<Item = Sym>) -> Sym {
        Sym::Record(Kind::Shaped(shape), fields.into_iter().collect())
    }

    pub(crate) fn array(items: impl IntoIterator<Item = Sym>) -> Sym {
        Sym::Array(items.into_iter().collect(), None)
    }

    /// A shared pointer to a pointer takes the value of that. Rust may have coerced the outer one away,
    /// and the place is then free to change.
    pub(crate) fn pointer(mutable: bool, place: Sym) -> Sym {
        let is_read = !mutable && place.has_variables() && place.outline() == Outline::Pointer;
        Sym::Pointer(mutable, if is_read { place.read() } else { place }.into())
    }

    /// The value of a shape that is one scalar. A half or an enum keeps its shape beside it.
    pub(crate) fn leaf(shape: &'static Shape, value: Value) -> Sym {
        match shape {
            Shape::Scalar(_) | Shape::Char => value.into(),
            _ => Sym::shaped(shape, [value.into()]),
        }
    }

    pub(crate) fn outline(&self) -> Outline {
        match self {
            Sym::Absent => Outline::Absent,
            Sym::Scalar(_) => Outline::Leaf,
            Sym::Record(..) => Outline::Record,
            Sym::Array(items, _) => Outline::Array(items.len()),
            Sym::Repeat(_, len) | Sym::Memory(_, Shape::Array(_, len)) => Outline::Array(*len),
            Sym::Memory(_, shape) if shape.scalar().is_some() => Outline::Leaf,
            Sym::Memory(..) => Outline::Record,
            Sym::Pointer(..) => Outline::Pointer,
            Sym::Stretch(..) | Sym::Run(..) => Outline::Unsized,
            Sym::Local(local) => match local.form() {
                Form::Unknown => Outline::Absent,
                Form::Scalar(_) => Outline::Leaf,
                Form::Record(..) => Outline::Record,
                Form::Array(len, _) => Outline::Array(len),
                Form::Pointer(_) => Outline::Pointer,
            },
            Sym::Either(_, both) => match [&both[0], &both[1]].map(Sym::outline) {
                [Outline::Absent, other] | [other, Outline::Absent] => other,
                [first, second] if first == second => first,
                [Outline::Pointer, _] | [_, Outline::Pointer] => Outline::Pointer,
                [Outline::Leaf | Outline::Record, _] => Outline::Leaf,
                _ => Outline::Unsized,
            },
        }
    }

    /// The first place if `cond` holds, and else the second.
    pub(super) fn either(cond: Value, first: Sym, second: Sym) -> Sym {
        match (known(cond), first, second) {
            (Some(0), _, only) | (Some(_), only, _) => only,
            (_, Sym::Absent, only) | (_, only, Sym::Absent) => only,
            (_, first, second) => Sym::Either(cond, Rc::new([first, second])),
        }
    }

    /// Shows what is in a place: a scalar, a pointer, or a record of places. An array stays as it is.
    pub(crate) fn open(&self) -> Sym {
        match (self, self.outline()) {
            (_, Outline::Absent) => Sym::Absent,
            (_, Outline::Array(_) | Outline::Unsized) => self.clone(),
            (Sym::Local(local), _) => local.open(),
            (Sym::Memory(address, shape), _) => match shape.scalar() {
                Some(ty) => Sym::leaf(shape, address.fetch(ty)),
                None => {
                    let parts = (0..shape.parts()).map(|at| shape.part(at));
                    let parts = parts.map(|(at, part)| Sym::Memory(address.field(at), part));
                    let fetch = |at, ty| address.field(at).fetch(ty);
                    let tag = shape.stored_tag().map(|tag| Sym::from(tag.position(fetch)));
                    let skipped = usize::from(tag.is_some());
                    Sym::shaped(shape, tag.into_iter().chain(parts.skip(skipped)))
                }
            },
            (Sym::Either(cond, both), Outline::Record) => match [both[0].open(), both[1].open()] {
                [Sym::Record(kind, first), Sym::Record(_, second)] => {
                    let pairs = first.iter().cloned().zip(second.iter().cloned());
                    Sym::Record(kind, pairs.map(|(a, b)| Sym::either(*cond, a, b)).collect())
                }
                [first, second] => Sym::either(*cond, first, second),
            },
            (Sym::Either(..), _) => self.read(),
            _ => self.clone(),
        }
    }

    /// The value in a place.
    pub(crate) fn read(&self) -> Sym {
        match (self, self.outline()) {
            (_, Outline::Unsized) => match self.array_len() {
                Some(len) => Sym::array((0..len).map(|at| self.nth(at).read())),
                None => self.clone(),
            },
            (Sym::Either(cond, both), _) => {
                let read = branch(*cond, &mut |first| both[usize::from(!first)].read().present());
                read.unwrap_or(Sym::Absent)
            }
            (Sym::Local(_), Outline::Array(len)) => match self.nth(0).read() {
                item if is_void(&item) => Sym::Repeat(item.into(), len),
                first => {
                    let others = (1..len).map(|at| self.nth(at).read());
                    Sym::array(std::iter::once(first).chain(others).take(len))
                }
            },
            (Sym::Local(local), _) => match local.open() {
                Sym::Record(kind, fields) => {
                    Sym::Record(kind, fields.iter().map(Sym::read).collect())
                }
                other => other,
            },
            (Sym::Record(kind, fields), _) if self.has_variables() => {
                Sym::Record(kind.clone(), fields.iter().map(Sym::read).collect())
            }
            (Sym::Memory(..), Outline::Leaf) => self.open(),
            _ => self.clone(),
        }
    }

    /// Itself, unless it is absent, as it is only in code that cannot be reached.
    pub(crate) fn present(self) -> Flow {
        if let Sym::Absent = self { Err(Diverged) } else { Ok(self) }
    }

    /// Writes `value` to this place. A temporary that nothing reads again ignores it.
    pub(crate) fn write(&self, value: &Sym) {
        match self {
            Sym::Local(local) => local.write(value),
            Sym::Run(.., Some(len)) => {
                (0..*len).for_each(|at| self.nth(at).write(&value.target().nth(at).read()))
            }
            Sym::Either(cond, both) => {
                _ = branch(*cond, &mut |first| {
                    both[usize::from(!first)].write(value);
                    Ok(Sym::unit())
                });
            }
            _ => {}
        }
    }

    /// A new place that holds this value.
    pub(crate) fn spilled(&self) -> Sym {
        let place = Sym::variable();
        place.write(self);
        place
    }

    /// A new place, which takes the structure of what is written to it.
    pub(crate) fn variable() -> Sym {
        Sym::Local(Local::new())
    }

    /// Whether the place holds a mutable pointer, and its target, if it holds a pointer.
    pub(crate) fn pointee(&self) -> Option<(bool, Sym)> {
        match (self.outline() == Outline::Pointer).then(|| self.open())? {
            Sym::Pointer(mutable, target) => Some((mutable, Sym::clone(&target))),
            // One of two places held a pointer to the value, and the other held the value.
            value => Some((false, value)),
        }
    }

    /// The place behind all pointers.
    pub(crate) fn target(&self) -> Sym {
        self.pointee().map_or_else(|| self.clone(), |(_, target)| target.target())
    }

    /// How many pointers lead to its target.
    pub(crate) fn depth(&self) -> usize {
        self.pointee().map_or(0, |(_, target)| 1 + target.depth())
    }

    /// The kind of the record behind all pointers, and the places of its fields.
    pub(crate) fn record(&self) -> Flow<(Kind, Rc<[Sym]>)> {
        match self.target().open() {
            Sym::Record(kind, fields) => Ok((kind, fields)),
            other => Err(other.misfit()),
        }
    }

    /// The place of a field, which goes by its name or its position.
    pub(crate) fn field(&self, name: &str) -> Flow {
        let (kind, fields) = self.record()?;
        let at = kind.position(name);
        at.and_then(|at| fields.get(at).cloned()).ok_or_else(|| self.misfit())
    }

    /// The one scalar of a number, a bool or a fieldless enum, behind all pointers.
    pub(crate) fn scalar(&self) -> Flow<Value> {
        match self.target().open() {
            Sym::Scalar(value) => Ok(value),
            Sym::Record(Kind::Shaped(shape), fields) if shape.scalar().is_some() => {
                fields[0].scalar()
            }
            other => Err(other.misfit()),
        }
    }

    /// Gives up on a value that lacks the structure of its type. Only a `Deref` can cause that.
    pub(crate) fn misfit(&self) -> Diverged {
        if self.outline() != Outline::Absent {
            unsupported("it relies on a `Deref` impl of your own: name the field instead");
        }
        Diverged
    }

    /// `if cond { self } else { other }`, of values that exist already.
    pub(crate) fn select(&self, cond: Value, other: &Sym) -> Sym {
        let pairs = |a: &[Sym], b: &[Sym]| -> Rc<[Sym]> {
            a.iter().zip(b).map(|(a, b)| a.select(cond, b)).collect()
        };
        match (self, other) {
            (Sym::Scalar(a), Sym::Scalar(b)) => select(cond, *a, *b).into(),
            (Sym::Record(kind, a), Sym::Record(_, b)) => Sym::Record(kind.clone(), pairs(a, b)),
            (Sym::Array(a, _), Sym::Array(b, _)) => Sym::Array(pairs(a, b), None),
            _ => Sym::either(cond, self.clone(), other.clone()).read(),
        }
    }
}
