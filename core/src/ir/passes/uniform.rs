//! Moves the costly arithmetic on captured values to the host, which does it once a call.
//!
//! Each result becomes a parameter after the captured ones. So does the reciprocal of each divisor,
//! with which `division` multiplies.

use std::collections::HashMap;

use super::copy::replacing;
use super::depends::Depends;
use super::{division, settled};
use crate::ir::evaluate::{can_evaluate, evaluate};
use crate::ir::{Binary, Builder, Function, Op, Program, Ty, Value};

/// The most words that are added for integers. More could push others out of a device's push constants.
/// A float saves enough to be worth that.
const MAX_WORDS: u32 = 16;

/// The parameters that the host computes.
#[derive(Default)]
pub(super) struct Derived {
    /// Each step's type and operation. Its operands are earlier steps.
    steps: Vec<(Ty, Op)>,
    /// The steps that become parameters, in order.
    results: Vec<Value>,
    /// For a divisor's first word, that of its reciprocal.
    pub(super) reciprocals: HashMap<u32, u32>,
}

impl Derived {
    /// Adds parameters to `program`, and has its functions read them.
    pub(super) fn hoist(program: &mut Program) -> Derived {
        let mut hoister = Hoister {
            host: Builder::default(),
            derived: Derived::default(),
            words: HashMap::new(),
            free: program.param_words..u32::MAX,
        };
        program.all_functions_mut().for_each(|function| hoister.floats(function));
        hoister.free.end = hoister.free.start + MAX_WORDS;
        program.all_functions_mut().for_each(|function| hoister.integers(function));
        program.param_words = hoister.free.start;
        Derived { steps: hoister.host.finish().values, ..hoister.derived }
    }

    /// The words that follow the captured ones, `params`.
    pub(super) fn words(&self, params: &[u32]) -> Vec<u32> {
        let mut values = Vec::<(Ty, u64)>::with_capacity(self.steps.len());
        for &(ty, op) in &self.steps {
            let bits = match op {
                Op::Param(word) => param_bits(params, word, ty),
                _ => evaluate(ty, op, |value| values[value.0 as usize]),
            };
            values.push((ty, bits));
        }
        let words = self.results.iter().flat_map(|result| {
            let (ty, bits) = values[result.0 as usize];
            [bits as u32, (bits >> 32) as u32].into_iter().take(ty.bytes().div_ceil(4) as usize)
        });
        words.collect()
    }
}

/// The integer or bool that `Op::Param(word)` gives.
pub(super) fn param(params: &[u32], word: u32, ty: Ty) -> i128 {
    ty.number(param_bits(params, word, ty))
}

fn param_bits(params: &[u32], word: u32, ty: Ty) -> u64 {
    let high = if ty.bytes() == 8 { params[word as usize + 1] } else { 0 };
    (u64::from(high) << 32 | u64::from(params[word as usize])) & ty.mask()
}

struct Hoister {
    host: Builder,
    derived: Derived,
    /// The parameter that holds each of the host's results.
    words: HashMap<Value, u32>,
    free: std::ops::Range<u32>,
}

impl Hoister {
    fn floats(&mut self, function: &mut Function) {
        if let Some(straight) = settled::straightened(function) {
            *function = straight;
        }
        let ((costly, shortcuts), mut on_host) = (settled::costly(function), HashMap::new());
        let mut word =
            |value| self.copy(function, value, &mut on_host).and_then(|copy| self.word(copy));
        let hoisted: HashMap<_, _> =
            costly.into_iter().filter_map(|x| Some((x, word(x)?))).collect();
        if !hoisted.is_empty() || !shortcuts.is_empty() {
            *function = replacing(function, |copier, value| match shortcuts.contains(&value) {
                true => Some(copier.builder.constant(Ty::Bool, 0)),
                false => {
                    Some(copier.builder.emit(function.ty(value), Op::Param(*hoisted.get(&value)?)))
                }
            });
        }
    }

    fn integers(&mut self, function: &mut Function) {
        let (depends, mut hoisted) = (Depends::of(function), HashMap::new());
        let mut on_host = HashMap::new();
        for value in function.computed() {
            let is_uniform = depends[value.0 as usize].is_uniform();
            let (ty, Op::Binary(op, a, b)) = function.values[value.0 as usize] else { continue };
            let are_variable = [a, b].map(|x| !matches!(function.op(x), Op::Const(_)));
            let divides = ty.is_int() && matches!(op, Binary::Div | Binary::Rem);
            let multiplies = ty.is_wide_int() && op == Binary::Mul && are_variable == [true; 2];
            let moved = match is_uniform {
                true if divides || multiplies => value,
                false if divides && are_variable[1] && depends[b.0 as usize].is_uniform() => b,
                _ => continue,
            };
            let Some(result) = self.copy(function, moved, &mut on_host) else { continue };
            let Some(word) = self.word(result) else { continue };
            hoisted.insert(moved, word);
            if !is_uniform {
                let reciprocal = division::reciprocal(&mut self.host, result);
                let found = self.word(reciprocal).map(|reciprocal| (word, reciprocal));
                self.derived.reciprocals.extend(found);
            }
        }
        if hoisted.iter().any(|(&value, &word)| function.op(value) != Op::Param(word)) {
            *function = replacing(function, |copier, value| {
                Some(copier.builder.emit(function.ty(value), Op::Param(*hoisted.get(&value)?)))
            });
        }
    }

    /// Has the host compute a uniform `value`, if it can.
    fn copy(
        &mut self,
        function: &Function,
        value: Value,
        known: &mut HashMap<Value, Option<Value>>,
    ) -> Option<Value> {
        if let Some(&known) = known.get(&value) {
            return known;
        }
        let (ty, op) = function.values[value.0 as usize];
        let can = (can_evaluate(op) || matches!(op, Op::Param(_)))
            && op.operands().all(|operand| self.copy(function, operand, known).is_some());
        let copied = |operand| known[&operand].expect("it was copied");
        let copy = can.then(|| self.host.emit(ty, op.with_operands(copied)));
        known.insert(value, copy);
        copy
    }

    /// The parameter that holds one of the host's values, if there is room for it.
    fn word(&mut self, result: Value) -> Option<u32> {
        if let Op::Param(word) = self.host.op(result) {
            return Some(word);
        }
        let size = self.host.ty(result).bytes().div_ceil(4);
        if !self.words.contains_key(&result) && self.free.len() >= size as usize {
            self.words.insert(result, self.free.start);
            self.derived.results.push(result);
            self.free.start += size;
        }
        self.words.get(&result).copied()
    }
}
