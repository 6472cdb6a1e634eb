//! Branches, loops and exits in the twin. Their values pass through variables.

use super::expr::{Expr, assign, literal, never, not, read, variable};
use super::pattern::all;
use super::{Node, build};
use crate::element::Typed;
use crate::ir::{Builder, Label};

fn allocate<T: Typed>() -> Expr<T> {
    Expr::new(Node::allocate(T::SHAPE))
}

/// Opens a block that runs if `cond` is true.
pub fn open_if(cond: Expr<bool>) {
    let cond = cond.value();
    build(|b| b.open_if(cond));
}

/// Closes the innermost block.
pub fn close() {
    build(Builder::close);
}

/// Opens the right side of `&&`, or of `||` if not `and`.
pub fn open_lazy(left: Expr<bool>, and: bool) -> Expr<bool> {
    let result = variable(read(left));
    open_if(if and { left } else { not(left) });
    result
}

/// Closes the right side of `&&` or `||`.
pub fn close_lazy(result: Expr<bool>, right: Expr<bool>) -> Expr<bool> {
    Slot(result).close(right)
}

/// The value of an `if`.
pub struct Slot<T>(Expr<T>);

impl<T: Typed> Slot<T> {
    /// Opens the first branch.
    pub fn open_if(cond: Expr<bool>) -> Self {
        open_if(cond);
        Slot(allocate())
    }

    /// Ends the first branch with `value`, and opens the second.
    pub fn or_else(self, value: Expr<T>) -> Self {
        assign(value, self.0);
        build(Builder::open_else);
        self
    }

    /// Ends the open block with `value`, and gives the value of whichever ran.
    pub fn close(self, value: Expr<T>) -> Expr<T> {
        assign(value, self.0);
        close();
        read(self.0)
    }
}

/// The value of a `match` or an `if let`, from the first arm that is taken.
pub struct Choice<T> {
    value: Expr<T>,
    taken: Expr<bool>,
}

impl<T: Typed> Choice<T> {
    /// No arm is taken yet.
    pub fn new() -> Self {
        Choice { value: allocate(), taken: variable(literal(false)) }
    }

    /// Opens an arm that runs if no earlier one was taken and `test` is true.
    pub fn open_arm(&self, test: Expr<bool>) {
        open_if(all(&[not(self.taken), test]));
    }

    /// Takes the open arm, whose value is `value`.
    pub fn take(&self, value: Expr<T>) {
        assign(value, self.value);
        assign(literal(true), self.taken);
    }

    /// Opens an `else`.
    pub fn open_last(&self) {
        self.open_arm(all(&[]));
    }

    /// Ends the `else` with `value`, and gives the value of whichever arm ran.
    pub fn close(self, value: Expr<T>) -> Expr<T> {
        Slot(self.value).close(value)
    }

    /// The value of whichever arm ran.
    pub fn value(self) -> Expr<T> {
        read(self.value)
    }
}

impl<T: Typed> Default for Choice<T> {
    fn default() -> Self {
        Choice::new()
    }
}

/// The way out of a function, a loop or a labelled block.
pub struct Exit<T> {
    label: Label,
    value: Expr<T>,
}

impl<T: Typed> Exit<T> {
    /// Opens a block that can be left early.
    pub fn open_scope() -> Self {
        Exit { label: build(Builder::open_scope), value: allocate() }
    }

    /// Opens a loop.
    pub fn open_loop() -> Self {
        Exit { label: build(Builder::open_loop), value: allocate() }
    }

    /// `break value`, `continue` or `return value`.
    pub fn leave<Any: Typed>(&self, value: Expr<T>) -> Expr<Any> {
        assign(value, self.value);
        build(|b| b.exit(self.label));
        never()
    }

    /// Ends the block with `value`, and gives the value that it was left with.
    pub fn close(&self, value: Expr<T>) -> Expr<T> {
        if build(|b| b.was_exited(self.label)) {
            return Slot(self.value).close(value);
        }
        close();
        value
    }

    /// Ends the loop, and gives the value that it was left with.
    pub fn close_loop(self) -> Expr<T> {
        close();
        read(self.value)
    }
}
