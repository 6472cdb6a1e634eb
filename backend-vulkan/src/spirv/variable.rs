//! The variables of an IR function.

use zipwise_core::ir::{Function, Op, Stmt, VarType};

use super::{Array, Place, Shader, Val, opaque};

/// An array of up to this many items is as many scalars, which stay in registers. So is a longer
/// one whose indices are all constant.
const MAX_SCALARS: u32 = 16;

/// An index that is out of bounds reaches some item, or none.
pub(super) enum Variable<'s> {
    Scalars(Vec<Place<'s>>),
    Array(Array<'s>, u32),
}

impl<'s> Variable<'s> {
    /// Declares the variables of `function`.
    pub(super) fn all(s: &'s Shader<'s>, function: &Function) -> Vec<Self> {
        let mut is_indexed = vec![false; function.vars.len()];
        function.any_stmt(|stmt| {
            let (var, index) = match *stmt {
                Stmt::Store { var, index, .. } => (var, index),
                Stmt::Let(value) if let Op::Load(var, index) = function.op(value) => (var, index),
                _ => return false,
            };
            is_indexed[var.0 as usize] |= !matches!(function.op(index), Op::Const(_));
            false
        });
        let declare = |(&VarType { ty, len }, is_indexed)| match is_indexed && len > MAX_SCALARS {
            true => Variable::Array(s.array(ty, len), len),
            false => Variable::Scalars((0..len).map(|_| s.var(s.constant(ty, 0))).collect()),
        };
        function.vars.iter().zip(is_indexed).map(declare).collect()
    }

    pub(super) fn array(&self) -> Option<Array<'s>> {
        if let Variable::Array(array, _) = *self { Some(array) } else { None }
    }

    /// Each place that `index` may name, with whether it does.
    fn places(&self, index: Val<'s>) -> Vec<(Val<'s>, Place<'s>)> {
        let yes = index.shader.bool(true);
        match *self {
            Variable::Scalars(ref places) => match index.known {
                None if places.len() > 1 => {
                    (0..).zip(places).map(|(at, &place)| (index.eq(at), place)).collect()
                }
                known => vec![(yes, places[known.unwrap_or(0) as usize % places.len()])],
            },
            Variable::Array(array, len) => {
                let in_bounds = index.known.is_some_and(|index| index < len.into());
                let index = if in_bounds { index } else { index.min(len - 1) };
                vec![(yes, array.at(opaque::index(index, len)))]
            }
        }
    }

    pub(super) fn load(&self, index: Val<'s>) -> Val<'s> {
        let places = self.places(index);
        let pick =
            |others, &(named, place): &(Val<'s>, Place<'s>)| named.select(place.get(), others);
        places[1..].iter().fold(places[0].1.get(), pick)
    }

    /// Stores `value` if `active` is true.
    pub(super) fn store(&self, index: Val<'s>, value: Val<'s>, active: Val<'s>) {
        for (named, place) in self.places(index) {
            let stores = active & named;
            let always = stores.known == Some(1);
            place.set(if always { value } else { stores.select(value, place.get()) });
        }
    }
}
