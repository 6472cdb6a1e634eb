//! Patterns: a test without effects, and then the bindings.

use std::ops::Range;

use super::Frame;
use super::code::{Literal, Mode, Pattern};
use super::note::Note;
use crate::ir::{Binary, Ty, Value};
use crate::lang::trace::compare::relate;
use crate::lang::trace::flow::{Flow, and_then, branch};
use crate::lang::trace::number::Numeric;
use crate::lang::trace::sym::{Kind, Outline};
use crate::lang::trace::{Sym, binary, binary_const, constant, not};
use crate::memory::shape::Shape;

/// The case that is chosen for some of the `|` within a pattern.
pub(super) type Cases = Vec<(*const Pattern, &'static Pattern)>;

type Chosen<'a> = &'a [(*const Pattern, &'static Pattern)];

impl Pattern {
    /// Each way in which it can match, in Rust's order.
    pub(super) fn ways(&'static self) -> Vec<Cases> {
        if let Pattern::Or(cases) = self {
            let bits = |case: &Pattern| match case {
                Pattern::Literal(Literal::Int(bits)) => Some(*bits as u8),
                _ => None,
            };
            // No value matches two integers that differ in the narrowest type, to which a literal may wrap.
            let integers = std::collections::BTreeSet::from_iter(cases.iter().filter_map(bits));
            if integers.len() == cases.len() {
                return vec![Cases::new()];
            }
            let chosen = |case: &'static Pattern| {
                case.ways()
                    .into_iter()
                    .map(move |within| [vec![(&raw const *self, case)], within].concat())
            };
            return cases.iter().flat_map(chosen).collect();
        }
        self.parts().into_iter().fold(vec![Cases::new()], |earlier, part| {
            let own = part.ways();
            earlier
                .iter()
                .flat_map(|way| own.iter().map(move |own| [&way[..], own].concat()))
                .collect()
        })
    }

    fn chosen(&'static self, cases: Chosen<'_>) -> &'static Pattern {
        cases
            .iter()
            .find(|case| std::ptr::eq(case.0, self))
            .map_or(self, |case| case.1.chosen(cases))
    }

    fn always_matches(&'static self) -> bool {
        matches!(
            self,
            Pattern::Wild
                | Pattern::Bind(..)
                | Pattern::Reference(_)
                | Pattern::Positional(None, ..)
        ) && self.parts().into_iter().all(Pattern::always_matches)
    }
}

fn position(at: usize) -> Value {
    constant(Ty::U64, at as u64)
}

impl Frame {
    /// Whether `subject` matches.
    pub(super) fn test(
        &self,
        pattern: &'static Pattern,
        subject: &Sym,
        cases: Chosen<'_>,
    ) -> Value {
        self.try_test(pattern.chosen(cases), subject, cases)
            .unwrap_or_else(|_| constant(Ty::Bool, 0))
    }

    fn try_test(&self, pattern: &'static Pattern, subject: &Sym, cases: Chosen<'_>) -> Flow<Value> {
        let yes = constant(Ty::Bool, 1);
        let holds = |op, end: &Pattern, is_start| {
            let end = match *end {
                Pattern::Literal(literal) => literal.number(&Numeric::of(subject)?.shape()).into(),
                Pattern::Constant(note) => self.constant(note),
                _ => return Ok(yes),
            };
            if is_start { relate(op, &end, subject) } else { relate(op, subject, &end) }
        };
        match *pattern {
            Pattern::Wild => Ok(yes),
            Pattern::Bind(.., inner) | Pattern::Reference(inner) => {
                Ok(self.test(inner, subject, cases))
            }
            Pattern::Literal(_) | Pattern::Constant(_) => holds(Binary::Eq, pattern, false),
            Pattern::Range(start, end, closed) => {
                let above = holds(Binary::Le, start, true)?;
                Ok(binary(
                    Binary::And,
                    above,
                    holds(if closed { Binary::Le } else { Binary::Lt }, end, false)?,
                ))
            }
            Pattern::Or(each) => Ok(each.iter().fold(constant(Ty::Bool, 0), |any, case| {
                binary(Binary::Or, any, self.test(case, subject, cases))
            })),
            _ => {
                let subject = subject.target();
                let fits = self.has_parts(pattern, &subject)?;
                if pattern.parts().into_iter().all(Pattern::always_matches) {
                    return Ok(fits);
                }
                // The parts may be read only if they are there.
                Ok(and_then(fits, &mut || {
                    let parts = self.parts(pattern, &subject)?;
                    let tests = parts.iter().map(|(part, place)| self.test(part, place, cases));
                    Ok(tests.fold(yes, |all, test| binary(Binary::And, all, test)))
                }))
            }
        }
    }

    /// Whether `subject` has the variant or the length of `pattern`.
    fn has_parts(&self, pattern: &Pattern, subject: &Sym) -> Flow<Value> {
        match *pattern {
            Pattern::Slice(before, rest, after) => {
                let relation = if rest.is_some() { Binary::Le } else { Binary::Eq };
                Ok(binary(relation, position(before.len() + after.len()), subject.len()))
            }
            Pattern::Named(Some(note), _) | Pattern::Positional(Some(note), ..)
                if let (shape, variant) = self.variant(note)
                    && let Some((ty, bits)) = shape.tag(variant) =>
            {
                let tag = subject.record()?.1[0].scalar()?;
                Ok(match (ty, bits) {
                    (Ty::Bool, 1) => tag,
                    (Ty::Bool, _) => not(tag),
                    _ => binary_const(Binary::Eq, tag, bits),
                })
            }
            _ => Ok(constant(Ty::Bool, 1)),
        }
    }

    /// The patterns within `pattern`, each with its place in a `subject` that has them.
    fn parts(
        &self,
        pattern: &'static Pattern,
        subject: &Sym,
    ) -> Flow<Vec<(&'static Pattern, Sym)>> {
        let places: Vec<_> = match *pattern {
            Pattern::Named(..) | Pattern::Positional(..) => {
                let (kind, fields) = subject.record()?;
                let positions = self.positions(pattern, &kind, &fields);
                let positions = positions.ok_or_else(|| subject.misfit())?;
                positions.into_iter().map(|at| fields[at].clone()).collect()
            }
            Pattern::Slice(before, rest, after) => {
                let end = binary_const(Binary::Sub, subject.len(), after.len() as u64);
                let rest = rest.map(|_| subject.rest(before.len(), after.len()));
                let last =
                    (0..after.len()).map(|at| subject.item(binary(Binary::Add, end, position(at))));
                (0..before.len()).map(|at| subject.nth(at)).chain(rest).chain(last).collect()
            }
            _ => Vec::new(),
        };
        Ok(pattern.parts().into_iter().zip(places).collect())
    }

    /// Where each part of `pattern` lies among the `fields` of a record.
    pub(super) fn positions(
        &self,
        pattern: &Pattern,
        kind: &Kind,
        fields: &[Sym],
    ) -> Option<Vec<usize>> {
        match *pattern {
            Pattern::Named(note, named) => {
                let variant = self.variant_of(note, kind, fields);
                let find = |name| match variant {
                    Some((shape, variant)) => Some(shape.field_of(variant, name)),
                    None => kind.position(name),
                };
                named.iter().map(|field| find(field.0)).collect()
            }
            Pattern::Positional(note, before, after) => {
                let variant = self.variant_of(note, kind, fields);
                let own = variant.and_then(|(shape, at)| shape.variants().get(at).cloned());
                let Range { start, end } = own.unwrap_or(0..fields.len());
                Some((start..start + before.len()).chain(end - after.len()..end).collect())
            }
            _ => None,
        }
    }

    /// The shape and the variant that a pattern names. One that cannot fail has no `note`, and names the only
    /// variant that has values, if it is of an enum.
    fn variant_of(
        &self,
        note: Option<usize>,
        kind: &Kind,
        fields: &[Sym],
    ) -> Option<(&'static Shape, usize)> {
        note.map(|note| self.variant(note)).or_else(|| {
            let &Kind::Shaped(shape) = kind else { return None };
            let is_there = |field: &Sym| field.outline() != Outline::Absent;
            let at =
                shape.variants().iter().position(|own| fields[own.clone()].iter().all(is_there))?;
            Some((shape, at))
        })
    }

    /// What `&pattern` sees. A coercion may have left a pointer too many. Each binding drops that if its
    /// type is noted, and otherwise nothing but an array needs to keep one.
    fn behind_reference(&self, subject: &Sym) -> Sym {
        let is_array = matches!(subject.target().outline(), Outline::Array(_) | Outline::Unsized);
        match is_array || !self.code.typed.is_empty() {
            true => subject.pointee().map_or(subject.clone(), |pointer| pointer.1),
            false => subject.target(),
        }
    }

    /// `value` as the type of `variable` has it, if that is noted.
    pub(super) fn fitted(&self, variable: usize, value: Sym) -> Sym {
        let typed = self.code.typed.iter().find(|typed| self.code.uses[typed.0].0 == variable);
        match typed.map(|typed| self.notes[typed.1]) {
            Some(Note::Indirection(ty)) => {
                ty.coerced(value).map_or(Sym::Absent, |value| ty.fit(value))
            }
            _ => value,
        }
    }

    /// Binds the names of a pattern that matches.
    pub(super) fn bind(&mut self, pattern: &'static Pattern, subject: &Sym) -> Flow<()> {
        self.bind_cases(pattern, subject, &[])
    }

    pub(super) fn bind_cases(
        &mut self,
        pattern: &'static Pattern,
        subject: &Sym,
        cases: Chosen<'_>,
    ) -> Flow<()> {
        let mut values = Vec::new();
        self.gather(pattern, subject, None, cases, &mut values)?;
        let mut bindings = pattern.bindings();
        bindings.sort_by_key(|binding| binding.0);
        values.sort_by_key(|value| value.0);
        for ((variable, mode), (_, value)) in bindings.into_iter().zip(values) {
            let value = if let Mode::Ref | Mode::RefMut = mode {
                value
            } else {
                self.fitted(variable, value)
            };
            self.variables[variable] =
                if mode == Mode::Mut { value.spilled() } else { value.indexable() };
        }
        Ok(())
    }

    /// Appends the value of each name. Within a reference, `borrowed` says whether that is mutable.
    fn gather(
        &self,
        pattern: &'static Pattern,
        subject: &Sym,
        mut borrowed: Option<bool>,
        cases: Chosen<'_>,
        values: &mut Vec<(usize, Sym)>,
    ) -> Flow<()> {
        let pattern = pattern.chosen(cases);
        match *pattern {
            _ if pattern.bindings().is_empty() => Ok(()),
            Pattern::Bind(variable, mode, inner) => {
                let value = match (mode, borrowed) {
                    (Mode::Ref | Mode::RefMut, _) => {
                        Sym::pointer(mode == Mode::RefMut, subject.clone())
                    }
                    (Mode::Default, Some(mutable)) => Sym::pointer(mutable, subject.clone()),
                    _ => subject.read().present()?,
                };
                values.push((variable, value));
                self.gather(inner, subject, borrowed, cases, values)
            }
            Pattern::Reference(inner) => {
                self.gather(inner, &self.behind_reference(subject), None, cases, values)
            }
            Pattern::Or(each) => {
                let joined = self.first_case(each, subject, borrowed)?.record()?.1;
                let mut variables =
                    Vec::from_iter(pattern.bindings().iter().map(|binding| binding.0));
                variables.sort_unstable();
                values.extend(variables.into_iter().zip(joined.iter().cloned()));
                Ok(())
            }
            _ => {
                let mut subject = subject.clone();
                while let Some((mutable, target)) = subject.pointee() {
                    (borrowed, subject) = (Some(mutable && borrowed != Some(false)), target);
                }
                for (part, place) in self.parts(pattern, &subject)? {
                    self.gather(part, &place, borrowed, cases, values)?;
                }
                Ok(())
            }
        }
    }

    /// The values of the names in the first case that matches, in the order of their variables.
    fn first_case(&self, cases: &'static [Pattern], subject: &Sym, borrowed: Option<bool>) -> Flow {
        let (first, rest) = cases.split_first().expect("`|` has cases");
        let test =
            if rest.is_empty() { constant(Ty::Bool, 1) } else { self.test(first, subject, &[]) };
        branch(test, &mut |matches| {
            if !matches {
                return self.first_case(rest, subject, borrowed);
            }
            let mut values = Vec::new();
            self.gather(first, subject, borrowed, &[], &mut values)?;
            values.sort_by_key(|value| value.0);
            Ok(Sym::tuple(values.into_iter().map(|value| value.1)))
        })
    }
}
