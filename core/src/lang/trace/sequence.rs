//! The lengths, items and runs of arrays and slices.

use super::Sym;
use super::recorder::{binary, binary_const, cast, constant, known, select};
use super::store::Local;
use crate::ir::{Binary, Ty, Value};
use crate::memory::shape::Shape;

/// Arrays of up to this many items are indexed by selects, and longer ones through variables.
const LONGEST_SELECT: usize = 8;

impl Sym {
    /// The length of the array or slice in this place, a `U64`.
    pub(crate) fn len(&self) -> Value {
        match (self, self.outline()) {
            (_, super::sym::Outline::Array(len)) => constant(Ty::U64, len as u64),
            (Sym::Stretch(.., len) | Sym::Run(_, _, len, _), _) => *len,
            (Sym::Either(cond, both), _) => {
                select(*cond, both[0].target().len(), both[1].target().len())
            }
            _ => {
                _ = self.misfit();
                constant(Ty::U64, 0)
            }
        }
    }

    /// The place of `len` items from `start` on, which are in bounds.
    pub(crate) fn run(&self, start: Value, len: Value) -> Sym {
        match self {
            Sym::Stretch(address, item, _) | Sym::Memory(address, Shape::Array(item, _)) => {
                Sym::Stretch(address.item(item, start), item, len)
            }
            Sym::Run(array, first, ..) => {
                Sym::Run(array.clone(), binary(Binary::Add, *first, start), len, None)
            }
            Sym::Either(cond, both) => {
                let [first, second] = [0, 1].map(|at| both[at].target().run(start, len));
                Sym::either(*cond, first, second)
            }
            Sym::Absent => Sym::Absent,
            _ => Sym::Run(self.clone().into(), start, len, None),
        }
    }

    /// The place of all items but `before` and `after` many. It is an array if this is one.
    pub(crate) fn rest(&self, before: usize, after: usize) -> Sym {
        let (start, others) = (constant(Ty::U64, before as u64), before + after);
        let len = binary_const(Binary::Sub, self.len(), others as u64);
        match (self, self.array_len().and_then(|all| all.checked_sub(others))) {
            (Sym::Either(cond, both), Some(_)) => {
                let [first, second] = [0, 1].map(|at| both[at].target().rest(before, after));
                Sym::either(*cond, first, second)
            }
            (Sym::Run(array, first, ..), count @ Some(_)) => {
                Sym::Run(array.clone(), binary(Binary::Add, *first, start), len, count)
            }
            (_, count @ Some(_)) => Sym::Run(self.clone().into(), start, len, count),
            _ => self.run(start, len),
        }
    }

    /// Its length, if it is an array.
    pub(super) fn array_len(&self) -> Option<usize> {
        match (self, self.outline()) {
            (_, super::sym::Outline::Array(len)) => Some(len),
            (Sym::Run(.., len), _) => *len,
            (Sym::Either(_, both), _) => {
                both[0].array_len().filter(|&len| both[1].array_len() == Some(len))
            }
            _ => None,
        }
    }

    /// The place of an item at a constant position.
    pub(crate) fn nth(&self, at: usize) -> Sym {
        match self {
            Sym::Array(items, _) => items.get(at).cloned().unwrap_or(Sym::Absent),
            _ => self.item(constant(Ty::U64, at as u64)),
        }
    }

    /// The place of the item at a `U64`, which is in bounds unless a check has failed.
    pub(crate) fn item(&self, at: Value) -> Sym {
        match self {
            Sym::Stretch(address, item, _) | Sym::Memory(address, Shape::Array(item, _)) => {
                Sym::Memory(address.item(item, at), item)
            }
            Sym::Run(array, start, ..) => array.item(binary(Binary::Add, *start, at)),
            Sym::Either(cond, both) => {
                Sym::either(*cond, both[0].target().item(at), both[1].target().item(at))
            }
            Sym::Local(local) => local.item(at),
            Sym::Repeat(item, 1..) => Sym::clone(item),
            Sym::Array(..) if let Some(at) = known(at) => self.nth(at as usize),
            Sym::Array(_, Some(copy)) => copy.item(at),
            Sym::Array(items, None) if items.len() > LONGEST_SELECT => self.spilled().item(at),
            Sym::Array(items, None) => {
                let at = cast(at, Ty::U32);
                (0..).zip(items.iter()).fold(Sym::Absent, |found, (candidate, item)| match found {
                    Sym::Absent => item.clone(),
                    _ => item.select(binary_const(Binary::Eq, at, candidate), &found),
                })
            }
            _ => Sym::Absent,
        }
    }

    /// The same value, with each long array copied to variables now, and not at each index. A copy
    /// that no index needs is dead code.
    pub(crate) fn indexable(&self) -> Sym {
        match self {
            Sym::Record(kind, fields) => {
                Sym::Record(kind.clone(), fields.iter().map(Sym::indexable).collect())
            }
            Sym::Array(items, None) if items.iter().any(Sym::is_long) || self.is_long() => {
                let copy = Local::new();
                copy.write(self);
                Sym::Array(items.iter().map(Sym::indexable).collect(), Some(copy))
            }
            Sym::Repeat(item, len) => Sym::Repeat(item.indexable().into(), *len),
            Sym::Run(array, start, len, count) => {
                Sym::Run(array.indexable().into(), *start, *len, *count)
            }
            Sym::Pointer(false, target) => Sym::pointer(false, target.indexable()),
            _ => self.clone(),
        }
    }

    /// The value in this place, which nothing writes again. So it is its own [`indexable`](Sym::indexable) copy.
    pub(crate) fn settled(&self) -> Sym {
        match (self, self.read()) {
            (Sym::Local(local), Sym::Array(items, _)) => Sym::Array(items, Some(local.clone())),
            (_, value) => value,
        }
    }

    /// Whether the value holds an array that is too long for selects.
    fn is_long(&self) -> bool {
        match self {
            Sym::Array(items, _) if items.len() > LONGEST_SELECT => true,
            Sym::Array(parts, _) | Sym::Record(_, parts) => parts.iter().any(Sym::is_long),
            _ => false,
        }
    }
}
