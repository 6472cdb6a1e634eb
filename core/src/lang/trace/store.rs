//! Variables, which take their structure from what is written to them.
//!
//! A loop may read a store before the write that shows what it can hold: a variant's fields, or
//! another target of a pointer. That loop is then stale, and is recorded again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::flow::{branch, count};
use super::recorder::{binary, binary_const, build, cast, constant, known, ty, with};
use super::route::Route;
use super::sym::{Kind, Outline};
use super::{LONGEST_UNROLLED, Sym};
use crate::ir::{Binary, Ty, Value, Var};

/// Arrays of up to this many scalars are filled by one store each, and longer ones by a loop.
const LONGEST_FILL: usize = 32;

/// Room for `count` values. Each scalar has a variable, in which those of all the values lie.
pub(super) struct Store {
    count: u32,
    /// The time of its declaration.
    pub(super) born: u32,
    last_read: Cell<u32>,
    form: RefCell<Form>,
}

#[derive(Clone)]
pub(super) enum Form {
    Unknown,
    Scalar(Var),
    Record(Kind, Rc<[Rc<Store>]>),
    Array(usize, Rc<Store>),
    Pointer(Rc<Targets>),
}

/// Where a stored pointer may lead.
pub(super) struct Targets {
    /// The position of the route that it takes.
    selector: Var,
    routes: RefCell<Vec<Target>>,
}

#[derive(Clone)]
struct Target {
    mutable: bool,
    route: Route,
    /// The part of the pointer that is known only at run time.
    rest: Rc<Store>,
}

/// One of a store's values.
#[derive(Clone)]
pub struct Local {
    pub(super) store: Rc<Store>,
    /// A `U32`.
    pub(super) index: Value,
}

impl Store {
    fn new(count: u32, born: u32) -> Rc<Store> {
        Rc::new(Store { count, born, last_read: Cell::new(0), form: Form::Unknown.into() })
    }

    /// Notes that it can now hold more, which is something declared at the time `born`.
    fn grow(&self, born: u32) {
        with(|recorder| {
            let was_missed = self.born.max(born) + 1..=self.last_read.get();
            let stale = recorder.loops.iter_mut().filter(|open| was_missed.contains(&open.opened));
            stale.for_each(|open| open.is_stale = true);
        });
    }

    /// Whether it was declared outside an open loop that something declared at the time `born` is in.
    fn outlives_round_of(&self, born: u32) -> bool {
        with(|recorder| {
            recorder.loops.iter().any(|open| (self.born + 1..=born).contains(&open.opened))
        })
    }

    /// Its form, which `value` gives it if it has none.
    fn form_for(&self, value: &Sym) -> Form {
        if let Form::Unknown = *self.form.borrow() {
            self.grow(0);
        } else {
            return self.form.borrow().clone();
        }
        let var = |ty| build(|b| b.var(ty, self.count));
        let part = |len: usize| Store::new(self.count * len.max(1) as u32, self.born);
        let form = match (value, value.outline()) {
            (Sym::Scalar(value), _) => Form::Scalar(var(ty(*value))),
            (Sym::Record(kind, fields), _) => {
                Form::Record(kind.clone(), fields.iter().map(|_| part(1)).collect())
            }
            (_, Outline::Array(len)) => {
                Form::Array(len, part(if is_void(value) { 1 } else { len }))
            }
            _ => Form::Pointer(Rc::new(Targets { selector: var(Ty::U32), routes: vec![].into() })),
        };
        self.form.replace(form.clone());
        form
    }
}

impl Local {
    pub(super) fn new() -> Local {
        Local { store: Store::new(1, with(|recorder| recorder.clock)), index: constant(Ty::U32, 0) }
    }

    /// Its form so far. Asking counts as a read.
    pub(super) fn form(&self) -> Form {
        self.store.last_read.set(with(|recorder| recorder.clock));
        self.store.form.borrow().clone()
    }

    fn beside(&self, store: &Rc<Store>) -> Local {
        Local { store: store.clone(), index: self.index }
    }

    /// See [`Sym::open`].
    pub(super) fn open(&self) -> Sym {
        match self.form() {
            Form::Unknown => Sym::Absent,
            Form::Scalar(var) => build(|b| b.load(var, self.index)).into(),
            Form::Record(kind, fields) => Sym::Record(
                kind,
                fields.iter().map(|field| Sym::Local(self.beside(field))).collect(),
            ),
            Form::Array(..) => Sym::Local(self.clone()),
            Form::Pointer(targets) => self.read_pointer(&targets),
        }
    }

    fn read_pointer(&self, targets: &Targets) -> Sym {
        let routes = targets.routes.borrow().clone();
        let selector = build(|b| b.load(targets.selector, self.index));
        let exists =
            |born| with(|recorder| !recorder.abandoned.iter().any(|it| it.contains(&born)));
        let live = (0..).zip(&routes).filter(|(_, target)| exists(target.route.born()));
        let place = live.fold(Sym::Absent, |others, (at, target)| {
            let place = target.route.follow(Sym::Local(self.beside(&target.rest)).read());
            match others {
                Sym::Absent => place,
                _ => Sym::either(binary_const(Binary::Eq, selector, at), place, others),
            }
        });
        Sym::pointer(routes.iter().any(|target| target.mutable), place)
    }

    /// See [`Sym::item`].
    pub(super) fn item(&self, at: Value) -> Sym {
        match self.form() {
            Form::Array(len, items) if known(at).unwrap_or(0) < len as u64 => {
                Sym::Local(self.array_item(len, &items, at))
            }
            _ => Sym::Absent,
        }
    }

    fn array_item(&self, len: usize, items: &Rc<Store>, at: Value) -> Local {
        let first = binary_const(Binary::Mul, self.index, len as u64);
        Local { store: items.clone(), index: binary(Binary::Add, first, cast(at, Ty::U32)) }
    }

    /// The coercions of shared references are not recorded, so one and its target may meet here.
    pub(super) fn write(&self, value: &Sym) {
        let value = match value.outline() {
            Outline::Absent => return,
            Outline::Unsized => Sym::pointer(false, value.clone()),
            _ => value.open(),
        };
        match (self.store.form_for(&value), value) {
            (Form::Pointer(targets), Sym::Pointer(mutable, place)) => {
                self.write_pointer(&targets, mutable, &place);
            }
            (Form::Pointer(targets), value) => self.write_pointer(&targets, false, &value),
            (_, Sym::Pointer(_, place)) => match place.read() {
                slice if slice.outline() == Outline::Unsized => _ = slice.misfit(),
                value => self.write(&value),
            },
            (Form::Scalar(var), Sym::Scalar(value)) => build(|b| b.store(var, self.index, value)),
            (Form::Record(_, stores), Sym::Record(_, fields)) => {
                let pairs = stores.iter().zip(fields.iter());
                pairs.for_each(|(store, field)| self.beside(store).write(field));
            }
            (Form::Array(len, items), array) if array.outline() == Outline::Array(len) => {
                let copy = |at| self.array_item(len, &items, at).write(&array.item(at));
                match array {
                    _ if is_void(&array) => {
                        (0..len.min(1)).for_each(|_| copy(constant(Ty::U64, 0)))
                    }
                    Sym::Repeat(..) | Sym::Memory(..) if scalars(&array) > LONGEST_FILL => {
                        count(len, &copy);
                    }
                    Sym::Array(_, Some(_)) if len > LONGEST_UNROLLED => count(len, &copy),
                    _ => (0..len).for_each(|at| copy(constant(Ty::U64, at as u64))),
                }
            }
            (_, value) => _ = value.misfit(),
        }
    }

    fn write_pointer(&self, targets: &Targets, mutable: bool, place: &Sym) {
        if let Sym::Either(cond, both) = place {
            _ = branch(*cond, &mut |first| {
                self.write_pointer(targets, mutable, &both[usize::from(!first)]);
                Ok(Sym::unit())
            });
            return;
        }
        // A coercion left this one over, and `p.0 = &p.0` in a loop would add one in each round.
        if !mutable
            && let Some((_, target)) = place.pointee()
            && !targets.routes.borrow().is_empty()
            && place.depth() >= Sym::Local(self.clone()).depth()
        {
            return self.write_pointer(targets, false, &target);
        }
        let place = if mutable { place.clone() } else { place.indexable() };
        let (mut route, mut rest) = Route::to(&place);
        // The copy that makes a long array indexable is made again in each round of its loop, though
        // a reference to that array may last. Nothing changes behind a shared one, so it takes the value.
        if !mutable && self.store.outlives_round_of(route.born()) {
            (route, rest) = Route::to(&snapshot(&place));
        }
        let mut routes = targets.routes.borrow_mut();
        let known = routes.iter().position(|old| old.mutable == mutable && old.route == route);
        let at = known.unwrap_or_else(|| {
            self.store.grow(route.born());
            routes.push(Target {
                mutable,
                route,
                rest: Store::new(self.store.count, self.store.born),
            });
            routes.len() - 1
        });
        let (store, selector) = (routes[at].rest.clone(), constant(Ty::U32, at as u64));
        drop(routes);
        with(|recorder| recorder.pointers_written += 1);
        build(|b| b.store(targets.selector, self.index, selector));
        self.beside(&store).write(&rest);
    }
}

/// What is in `place` now, apart from any variable.
fn snapshot(place: &Sym) -> Sym {
    match place {
        Sym::Run(array, start, len, count) => {
            Sym::Run(snapshot(array).into(), *start, *len, *count)
        }
        Sym::Array(items, _) => Sym::Array(items.clone(), None),
        _ => place.read(),
    }
}

/// Whether a value has no scalars. Such an array may have more items than could be visited.
pub(super) fn is_void(value: &Sym) -> bool {
    scalars(value) == 0
}

/// About how many scalars a value has.
fn scalars(value: &Sym) -> usize {
    match value {
        Sym::Repeat(item, len) => len.saturating_mul(scalars(item)),
        Sym::Array(parts, _) | Sym::Record(_, parts) => parts.iter().map(scalars).sum(),
        Sym::Memory(_, shape) => shape.size() / shape.align(),
        _ => 1,
    }
}
