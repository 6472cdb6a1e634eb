//! The variables of an IR function.

use zipwise_core::ir::{Function, Op, Stmt, VarType};

use super::{Array, Place, Shader, Val, opaque};

/// An array of up to this many items is as many scalars, which stay in registers. So is a longer
/// one whose indices are all constant.
const MAX_SCALARS: u32 = 16;
/// An array of up to this many items is scalars too, if it is seldom indexed at run time.
const MAX_SELDOM_INDEXED: u32 = 64;
/// The most accesses at a run-time index that count as seldom. Each one tests every item.
const SELDOM: u32 = 4;

/// An index that is out of bounds reaches some item, or none.
pub(super) enum Variable<'s> {
    Scalars(Vec<Place<'s>>),
    Array(Array<'s>, u32),
}

impl<'s> Variable<'s> {
    /// Declares the variables of `function`.
    pub(super) fn all(s: &'s Shader<'s>, function: &Function) -> Vec<Self> {
        let declare = |(&VarType { ty, len }, in_memory)| match in_memory {
            true => Variable::Array(s.array(ty, len), len),
            false => Variable::Scalars((0..len).map(|_| s.var(s.constant(ty, 0))).collect()),
        };
        function.vars.iter().zip(in_memory(function)).map(declare).collect()
    }

    pub(super) fn array(&self) -> Option<Array<'s>> {
        if let Variable::Array(array, _) = *self { Some(array) } else { None }
    }

    pub(super) fn scalars(&self) -> Option<&[Place<'s>]> {
        if let Variable::Scalars(places) = self { Some(places) } else { None }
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

/// For each variable, whether it is an array in the shader too.
fn in_memory(function: &Function) -> Vec<bool> {
    let mut accesses = vec![0; function.vars.len()];
    count_indexed(function, &function.body, 1, &mut accesses);
    let decide = |(var, accesses): (&VarType, u32)| {
        var.len > MAX_SCALARS && accesses > if var.len > MAX_SELDOM_INDEXED { 0 } else { SELDOM }
    };
    function.vars.iter().zip(accesses).map(decide).collect()
}

/// Adds `weight` for each access whose index is not constant. One in a loop is not seldom.
fn count_indexed(function: &Function, block: &[Stmt], weight: u32, accesses: &mut [u32]) {
    for stmt in block {
        let (var, index) = match *stmt {
            Stmt::Store { var, index, .. } => (var, index),
            Stmt::Let(value) if let Op::Load(var, index) = function.op(value) => (var, index),
            Stmt::If { ref then, ref otherwise, .. } => {
                count_indexed(function, then, weight, accesses);
                count_indexed(function, otherwise, weight, accesses);
                continue;
            }
            Stmt::Loop(ref body) => {
                count_indexed(function, body, SELDOM + 1, accesses);
                continue;
            }
            _ => continue,
        };
        if !matches!(function.op(index), Op::Const(_)) {
            accesses[var.0 as usize] += weight;
        }
    }
}

#[cfg(test)]
mod tests {
    use zipwise_core::ir::{Builder, Ty};

    /// Whether an array is in memory, if it has `reads` at a run-time index in a branch or a loop.
    fn in_memory(len: u32, reads: u32, in_loop: bool) -> bool {
        let mut b = Builder::default();
        let (array, index, cond) = (b.var(Ty::U32, len), b.input(Ty::U32), b.input(Ty::Bool));
        b.set(array, index);
        match in_loop {
            true => _ = b.open_loop(),
            false => b.open_if(cond),
        }
        (0..reads).for_each(|_| _ = b.load(array, index));
        b.close();
        super::in_memory(&b.finish())[0]
    }

    #[test]
    fn only_long_arrays_that_are_indexed_often_go_to_memory() {
        assert!(!in_memory(16, 9, true) && in_memory(17, 1, true));
        assert!(!in_memory(64, 4, false) && in_memory(64, 5, false));
        assert!(!in_memory(65, 0, true) && in_memory(65, 1, false));
    }
}
