//! Calls of functions, methods and closures.

use std::panic::Location;
use std::rc::Rc;

use super::Frame;
use super::access::{Access, Part, accesses};
use super::borrowed::{followed, held};
use super::code::{Closure, Code, Expr};
use super::function::{Definition, Indirection};
use super::note::Note;
use crate::lang::trace::flow::{Diverged, Flow, scope};
use crate::lang::trace::number::Caller;
use crate::lang::trace::sym::Kind;
use crate::lang::trace::{Sym, has_failed, unsupported};

/// Deeper calls would take too much of the stack. Hardly anything but recursion has them.
const DEEPEST: u32 = 96;

/// What a closure is besides the values that it captures.
pub(crate) struct Lambda {
    code: &'static Code,
    notes: Rc<[Note]>,
    closure: &'static Closure,
    caller: Caller,
    /// The variable of each capture.
    captured: Vec<usize>,
    /// Whether it holds pointers to them, and not their values.
    borrows: bool,
}

impl Lambda {
    /// A kernel as a closure, from the variable and value of each capture.
    pub(crate) fn kernel(code: &'static Code, notes: Rc<[Note]>, held: Vec<(usize, Sym)>) -> Sym {
        let (captured, values): (_, Vec<_>) = held.into_iter().unzip();
        let caller = Caller::outermost().within(code);
        let lambda = Lambda { code, notes, closure: &code.root, caller, captured, borrows: false };
        let values = values.iter().map(Sym::indexable).collect();
        Sym::Record(Kind::Closure { code: Rc::new(lambda), has_state: false }, values)
    }

    fn run(&self, captures: &[Sym], args: &[Sym], depth: u32) -> Flow {
        if depth == DEEPEST {
            let name = self.code.name;
            unsupported(format_args!("`{name}` is recursive, or {DEEPEST} calls deep: use a loop"));
        }
        if has_failed() {
            return Err(Diverged);
        }
        let count = self.code.root.variables.end + self.code.captures.len();
        let mut frame = Frame {
            code: self.code,
            notes: self.notes.clone(),
            caller: Caller { depth: depth + 1, ..self.caller },
            variables: vec![Sym::Absent; count],
            labels: vec![[None, None]; count],
            exit: None,
        };
        for (&variable, capture) in self.captured.iter().zip(captures) {
            frame.variables[variable] =
                if self.borrows { followed(capture) } else { capture.clone() };
        }
        for (param, arg) in self.closure.params.iter().zip(args) {
            frame
                .bind(param, &if param.borrows_mutably() { arg.spilled() } else { arg.clone() })?;
        }
        scope(&mut |exit| {
            frame.exit = Some(exit);
            frame.value(&self.closure.body)
        })
    }
}

impl Caller {
    /// The library itself, whose integers wrap.
    #[track_caller]
    pub(crate) fn outermost() -> Caller {
        Caller { location: Location::caller(), checks_overflow: false, depth: 0 }
    }

    fn within(self, code: &Code) -> Caller {
        Caller { checks_overflow: code.checks_overflow.unwrap_or(self.checks_overflow), ..self }
    }
}

impl Definition {
    /// Records a call.
    pub(crate) fn apply(&self, caller: Caller, args: &[Sym]) -> Flow {
        match *self {
            Definition::Lazy(find) => find().apply(caller, args),
            Definition::Primitive(record, _) => record(caller, args),
            Definition::Written(code, notes, _) => {
                let (notes, closure, captured) = (notes.into(), &code.root, Vec::new());
                let lambda = Lambda {
                    code,
                    notes,
                    closure,
                    caller: caller.within(code),
                    captured,
                    borrows: false,
                };
                lambda.run(&[], args, caller.depth)
            }
        }
    }
}

/// Records a call of the closure that is in `place`, or behind it.
pub(crate) fn invoke(caller: Caller, place: &Sym, args: &[Sym]) -> Flow {
    let (Kind::Closure { code, .. }, captures) =
        with_state_in_variables(&place.target()).record()?
    else {
        return Err(place.misfit());
    };
    code.downcast_ref::<Lambda>().expect("a closure holds a lambda").run(
        &captures,
        args,
        caller.depth,
    )
}

/// The same value, with a place for each closure in it that may change what it holds.
pub(crate) fn with_state_in_variables(value: &Sym) -> Sym {
    match value {
        Sym::Record(Kind::Closure { has_state: true, .. }, _) => value.spilled(),
        Sym::Record(kind, fields) => {
            Sym::Record(kind.clone(), fields.iter().map(with_state_in_variables).collect())
        }
        _ => value.clone(),
    }
}

/// The receiver in `place`, after the dereferences or the borrow that lead to the type `wanted`.
fn adjusted(place: Sym, wanted: Indirection) -> Flow {
    let (depth, mutable) = (wanted.depth(), wanted.is_mutable());
    let mut place = place;
    while let Some((is_mutable, target)) = place.pointee().filter(|_| place.depth() > depth) {
        if mutable && !(is_mutable && target.pointee().is_some_and(|inner| inner.0)) {
            break;
        }
        place = target;
    }
    let is_shared = place.pointee().is_some_and(|pointer| !pointer.0);
    match place.depth() < depth || (mutable && is_shared) {
        true => Ok(Sym::pointer(mutable, place)),
        false => wanted.coerced(place.read().present()?),
    }
}

impl Frame {
    /// The caller, for something that stands at `location`.
    pub(super) fn at(&self, location: &'static Location<'static>) -> Caller {
        if self.code.faults_at_caller { self.caller } else { Caller { location, ..self.caller } }
    }

    pub(super) fn callee(&self, note: usize) -> (&'static Definition, Caller) {
        let Note::Call(function, location) = self.notes[note] else { unreachable!("it is a call") };
        (function, self.at(location))
    }

    pub(super) fn call(&mut self, note: usize, args: &'static [Expr]) -> Flow {
        let (function, caller) = self.callee(note);
        function.apply(caller, &self.arguments(function, args, Vec::new())?)
    }

    /// Appends the rest of the `args` of `function` to the `values` of the first ones.
    fn arguments(
        &mut self,
        function: &Definition,
        args: &'static [Expr],
        mut values: Vec<Sym>,
    ) -> Flow<Vec<Sym>> {
        for (at, arg) in args.iter().enumerate().skip(values.len()) {
            let value = self.value(arg)?;
            values.push(match function.params().get(at) {
                Some(param) => param.coerced(value)?,
                None => value,
            });
        }
        Ok(values)
    }

    pub(super) fn method(&mut self, note: usize, args: &'static [Expr]) -> Flow {
        let (function, caller) = self.callee(note);
        let wanted = function.receiver();
        let depth = if wanted.is_mutable() { wanted.depth() } else { 0 };
        let receiver = adjusted(self.place_within(&args[0], depth)?, wanted)?;
        function.apply(caller, &self.arguments(function, args, vec![receiver])?)
    }

    pub(super) fn invoke(&mut self, callee: &'static Expr, args: &'static [Expr]) -> Flow {
        let closure = self.place(callee, false)?.target();
        invoke(self.caller, &closure, &self.values(args)?)
    }

    pub(super) fn closure(&self, closure: &'static Closure) -> Sym {
        let mut captured = Vec::from_iter(self.code.uses[closure.uses.clone()].iter().map(|v| v.0));
        captured.retain(|variable| !closure.variables.contains(variable));
        captured.sort_unstable();
        captured.dedup();
        let accesses = accesses(self, closure);
        let values = captured.iter().map(|&variable| {
            let place = &self.variables[variable];
            let own = accesses.iter().filter(|it| it.0.variable == variable);
            let paths = own.map(|(part, access)| (&part.path[..], *access));
            match closure.moves {
                true => place.read().indexable(),
                false => held(place, &Vec::from_iter(paths), false),
            }
        });
        let is_own_change = |it: &(Part, Access)| it.1 == Access::Change && it.0.owned.is_none();
        let (values, has_state) =
            (values.collect(), closure.moves && accesses.iter().any(is_own_change));
        let (code, notes, caller) = (self.code, self.notes.clone(), self.caller);
        let lambda = Lambda { code, notes, closure, caller, captured, borrows: !closure.moves };
        Sym::Record(Kind::Closure { code: Rc::new(lambda), has_state }, values)
    }
}
