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
    Memory(Origin, &'static Shape),
    Stretch(Origin, &'static Shape),
    Run(Rc<Route>, Option<usize>),
}

impl PartialEq for Route {
    fn eq(&self, other: &Route) -> bool {
        match (self, other) {
            (Route::Copied(a), Route::Copied(b)) => a == b,
            (Route::Local(a), Route::Local(b)) => Rc::ptr_eq(a, b),
            (Route::Memory(a, x), Route::Memory(b, y))
            | (Route::Stretch(a, x), Route::Stretch(b, y)) => a == b && x == y,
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
            Sym::Memory(address, shape) => {
                (Route::Memory(address.origin.clone(), shape), address.offset.into())
            }
            Sym::Stretch(address, item, len) => {
                let rest = Sym::tuple([address.offset.into(), (*len).into()]);
                (Route::Stretch(address.origin.clone(), item), rest)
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
        // A reference is aligned, even in a packed struct.
        let at = |origin: &Origin, offset, shape: &Shape| {
            Address::new(origin.clone(), offset, shape.align())
        };
        Ok(match self {
            Route::Copied(_) => rest,
            Route::Local(store) => {
                Sym::Local(Local { store: store.clone(), index: rest.scalar()? })
            }
            Route::Memory(origin, shape) => Sym::Memory(at(origin, rest.scalar()?, shape), shape),
            Route::Stretch(origin, item) => {
                Sym::Stretch(at(origin, scalar("0")?, item), item, scalar("1")?)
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
