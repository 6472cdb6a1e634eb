//! Branches, loops and exits. Their values pass through variables.

use std::cell::Cell;
use std::rc::Rc;

use super::Sym;
use super::recorder::{OpenLoop, binary, binary_const, build, cast, constant, known, not, with};
use crate::ir::{Binary, Builder, Label, Ty, Value};

/// The code that follows cannot be reached.
#[derive(Clone, Copy)]
pub struct Diverged;

/// What recording an expression gives.
pub(crate) type Flow<T = Sym> = Result<T, Diverged>;

/// Where several ways meet, each with a value.
struct Join {
    value: Sym,
    is_reached: Cell<bool>,
}

impl Join {
    fn new() -> Join {
        Join { value: Sym::variable(), is_reached: Cell::new(false) }
    }

    fn arrive(&self, outcome: Flow) {
        if let Ok(value) = outcome {
            self.value.write(&value);
            self.is_reached.set(true);
        }
    }

    fn value(&self) -> Flow {
        if self.is_reached.get() { self.value.read().present() } else { Err(Diverged) }
    }
}

/// `if cond { arm(true) } else { arm(false) }`.
pub(crate) fn branch(cond: Value, arm: &mut dyn FnMut(bool) -> Flow) -> Flow {
    if let Some(bits) = known(cond) {
        return arm(bits != 0);
    }
    let join = Join::new();
    build(|b| b.open_if(cond));
    join.arrive(arm(true));
    build(Builder::open_else);
    join.arrive(arm(false));
    build(Builder::close);
    join.value()
}

/// `if cond { then() }`.
pub(crate) fn when(cond: Value, then: &mut dyn FnMut() -> Flow) -> Flow {
    branch(cond, &mut |holds| if holds { then().map(|_| Sym::unit()) } else { Ok(Sym::unit()) })
}

/// `first && second()`. If `second` cannot be reached, it is false.
pub(crate) fn and_then(first: Value, second: &mut dyn FnMut() -> Flow<Value>) -> Value {
    let no = constant(Ty::Bool, 0);
    let both =
        branch(first, &mut |holds| Ok(if holds { second().unwrap_or(no) } else { no }.into()));
    both.and_then(|both| both.scalar()).unwrap_or(no)
}

/// The first of several arms that is taken. They do not nest, since drivers limit the depth.
pub(crate) struct Arms {
    join: Join,
    taken: Sym,
}

impl Arms {
    pub(crate) fn new() -> Arms {
        Arms { join: Join::new(), taken: Sym::bool(false).spilled() }
    }

    /// Runs `arm` if no earlier one was taken and `test` is true.
    pub(crate) fn attempt(&self, test: Value, arm: &mut dyn FnMut() -> Flow) -> Flow {
        _ = when(binary(Binary::And, not(self.taken.scalar()?), test), arm);
        Ok(Sym::unit())
    }

    /// Takes the arm being attempted.
    pub(crate) fn take(&self, body: &mut dyn FnMut() -> Flow) -> Flow {
        self.taken.write(&Sym::bool(true));
        self.join.arrive(body());
        Ok(Sym::unit())
    }

    /// The value of whichever arm was taken.
    pub(crate) fn value(self) -> Flow {
        self.join.value()
    }
}

/// The way out of a function, a loop or a labelled block.
pub(crate) struct Exit {
    label: Label,
    join: Join,
}

impl Exit {
    /// `break value`, `continue` or `return value`.
    pub(crate) fn leave(&self, value: Sym) -> Diverged {
        self.join.arrive(Ok(value));
        build(|b| b.exit(self.label));
        Diverged
    }
}

/// Records a block that can be left early.
pub(crate) fn scope(body: &mut dyn FnMut(Rc<Exit>) -> Flow) -> Flow {
    let exit = Rc::new(Exit { label: build(Builder::open_scope), join: Join::new() });
    let outcome = body(exit.clone());
    if !build(|b| b.was_exited(exit.label)) {
        build(Builder::close);
        return outcome;
    }
    exit.join.arrive(outcome);
    build(Builder::close);
    exit.join.value()
}

/// Records a loop, as often as it takes to learn all that its variables can hold.
pub(crate) fn repeat(round: &mut dyn FnMut(Rc<Exit>)) -> Flow {
    loop {
        let exit = Rc::new(Exit { join: Join::new(), label: build(Builder::open_loop) });
        with(|recorder| {
            recorder.clock += 1;
            recorder.loops.push(OpenLoop { opened: recorder.clock, is_stale: false });
        });
        round(exit.clone());
        if let Some(stale) = with(|recorder| recorder.loops.pop()).filter(|open| open.is_stale) {
            with(|recorder| recorder.abandoned.push(stale.opened..=recorder.clock));
            build(|b| b.abandon(exit.label));
        } else {
            build(Builder::close);
            return exit.join.value();
        }
    }
}

/// Records a loop with a round for each `U64` from 0 to `last`, if there are `any`. A count would
/// not fit for `0..=u64::MAX`.
pub(crate) fn counted(
    any: Value,
    last: Value,
    round: &mut dyn FnMut(Rc<Exit>, Value) -> Flow,
) -> Flow {
    when(any, &mut || {
        let (least, greatest) = build(|b| b.range(last));
        let ty = if greatest <= u32::MAX.into() { Ty::U32 } else { Ty::U64 };
        let (counter, last) = (Sym::from(constant(ty, 0)).spilled(), cast(last, ty));
        repeat(&mut |exit| {
            let Ok(at) = counter.scalar() else { return };
            // The bound changes nothing, but it shows that `array[i]` is in bounds.
            let bounded = if least == greatest { binary(Binary::Min, at, last) } else { at };
            if round(exit.clone(), cast(bounded, Ty::U64)).is_ok() {
                _ = when(binary(Binary::Le, last, at), &mut || Err(exit.leave(Sym::unit())));
                counter.write(&binary_const(Binary::Add, at, 1).into());
            }
        })
    })
}

/// Records a loop that runs `body` for each `U64` below `end`, which is not 0.
pub(crate) fn count(end: usize, body: &dyn Fn(Value)) {
    let (any, last) = (constant(Ty::Bool, 1), constant(Ty::U64, end as u64 - 1));
    _ = counted(any, last, &mut |_, at| {
        body(at);
        Ok(Sym::unit())
    });
}
