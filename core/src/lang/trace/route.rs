//! A pointer in two parts: what is known while tracing, and the values that variables must keep.

use std::rc::Rc;

use super::Sym;
use super::address::{Address, Origin};
use super::flow::Flow;
use super::store::{Local, Store};
use super::sym::Outline;
use crate::memory::shape::Shape;

/// The part of a pointer that is known while tracing.
#[derive(Clone)]
pub(super) enum Route {
    /// To a value that cannot change, which is copied.
    Copied(Outline),
    Local(Rc<Store>),
    /// With its alignment. A copy of a packed field stays in its table, and has less than its type's.
    Memory(Origin, &'static Shape, usize),
    Stretch(Origin, &'static Shape, usize),
    Run(Rc<Route>, Option<usize>),
}

impl PartialEq for Route {
    fn eq(&self, other: &Route) -> bool {
        match (self, other) {
            (Route::Copied(a), Route::Copied(b)) => a == b,
            (Route::Local(a), Route::Local(b)) => Rc::ptr_eq(a, b),
            (Route::Memory(a, x, m), Route::Memory(b, y, n))
            | (Route::Stretch(a, x, m), Route::Stretch(b, y, n)) => (a, x, m) == (b, y, n),
            (Route::Run(a, x), Route::Run(b, y)) => a == b && x == y,
            _ => false,
        }
    }
}

impl Route {
    /// The route to `place`, and the rest of the pointer.
    pub(super) fn to(place: &Sym) -> (Route, Sym) {
        match place {
            Sym::Local(local) | Sym::Array(_, Some(local)) => {
                (Route::Local(local.store.clone()), local.index.into())
            }
            Sym::Memory(address, shape) => (
                Route::Memory(address.origin.clone(), shape, address.align_of(shape)),
                address.offset.into(),
            ),
            Sym::Stretch(address, item, len) => {
                let rest = Sym::tuple([address.offset.into(), (*len).into()]);
                (Route::Stretch(address.origin.clone(), item, address.align_of(item)), rest)
            }
            Sym::Run(array, start, len, count) => {
                let (route, rest) = Route::to(array);
                (
                    Route::Run(route.into(), *count),
                    Sym::tuple([rest, (*start).into(), (*len).into()]),
                )
            }
            value => (Route::Copied(value.outline()), value.clone()),
        }
    }

    /// Undoes [`Route::to`].
    pub(super) fn follow(&self, rest: Sym) -> Sym {
        self.place(rest).unwrap_or(Sym::Absent)
    }

    fn place(&self, rest: Sym) -> Flow {
        let scalar = |name| rest.field(name)?.scalar();
        let at =
            |origin: &Origin, offset, &align: &usize| Address::new(origin.clone(), offset, align);
        Ok(match self {
            Route::Copied(_) => rest,
            Route::Local(store) => {
                Sym::Local(Local { store: store.clone(), index: rest.scalar()? })
            }
            Route::Memory(origin, shape, align) => {
                Sym::Memory(at(origin, rest.scalar()?, align), shape)
            }
            Route::Stretch(origin, item, align) => {
                Sym::Stretch(at(origin, scalar("0")?, align), item, scalar("1")?)
            }
            Route::Run(array, count) => {
                Sym::Run(array.place(rest.field("0")?)?.into(), scalar("1")?, scalar("2")?, *count)
            }
        })
    }

    /// When its target was declared. One from within a loop does not outlive its round.
    pub(super) fn born(&self) -> u32 {
        match self {
            Route::Local(store) => store.born,
            Route::Run(array, _) => array.born(),
            _ => 0,
        }
    }
}
