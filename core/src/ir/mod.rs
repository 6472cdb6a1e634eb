//! The IR: what one row computes.
//!
//! The rules, which [`validate`] checks where it can:
//!
//! - Every value is a scalar. Structs, tuples, arrays and options are flattened to their *leaves*.
//! - A value is defined once, by [`Stmt::Let`], and is visible in the rest of that block and the
//!   blocks within it. Constants need no `Let`, and are visible everywhere. Data leaves a block
//!   through a variable. A variable of one item is zero when the function starts; the items of a
//!   longer one are unspecified until they are written.
//! - Control flow is structured: `If`, `Loop`, and `Break` from the innermost loop.
//! - Every operation has the meaning of the Rust operation that its docs name. Where Rust would
//!   panic, a [`Stmt::Check`] comes first and the result is unspecified, but never undefined
//!   behaviour: a backend makes the operands safe.
//! - The first failed `Check` is the function's fault. A backend may run on after it, if it leaves
//!   every loop, keeps each [`Op::Fetch`] and variable index in bounds, and ignores later checks.
//! - A function has no effect but its results. Indexing of rows, tiling and vector width belong to
//!   the backend.

mod builder;
mod evaluate;
mod facts;
mod fold;
mod op;
pub mod passes;
mod text;
mod ty;
mod validate;

pub use builder::{Builder, Label};
pub use op::{Approx, Axis, Binary, Op, Unary};
pub use ty::{Layout, Ty};
pub use validate::validate;

use std::collections::BTreeMap;

use crate::error::fault::{DETAILS, Site};

/// A handle into [`Function::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

/// A handle into [`Function::vars`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var(pub u32);

/// A mutable array of scalars, private to one call of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VarType {
    /// The type of each item.
    pub ty: Ty,
    /// The number of items, at least 1.
    pub len: u32,
}

/// One step of a function.
#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    /// Computes a value.
    Let(Value),
    /// `var[index] = value`.
    Store {
        /// The variable.
        var: Var,
        /// A `U32`.
        index: Value,
        /// What to store.
        value: Value,
    },
    /// Runs one of two blocks.
    If {
        /// A `Bool`.
        cond: Value,
        /// Runs if it is true.
        then: Vec<Stmt>,
        /// Runs if it is false.
        otherwise: Vec<Stmt>,
    },
    /// Repeats a block until it breaks.
    Loop(Vec<Stmt>),
    /// Leaves the innermost loop. It is the last statement of its block.
    Break,
    /// Faults if `failed` is true.
    Check {
        /// A `Bool`.
        failed: Value,
        /// An index into [`Program::sites`].
        site: u32,
        /// The `U64`s for [`Fault::details`](crate::error::fault::Fault::details).
        details: [Value; DETAILS],
    },
}

/// The new contents of this row's element in a column that is updated in place.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    /// An index into [`Program::columns`].
    pub column: u32,
    /// One value for each leaf of the column's layout.
    pub leaves: Vec<Value>,
}

/// Straight-line code with structured control flow, from scalars to scalars.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// The types of [`Op::Input`].
    pub inputs: Vec<Ty>,
    /// The type and operation of each value. Those without a `Let` are constants, or unused.
    pub values: Vec<(Ty, Op)>,
    /// The variables.
    pub vars: Vec<VarType>,
    /// The code.
    pub body: Vec<Stmt>,
    /// The results, visible at the end of `body`.
    pub results: Vec<Value>,
    /// A `Bool`: whether the row passed its filters. If not, `results` mean nothing.
    pub keep: Option<Value>,
    /// Updates of columns, which hold whether or not the row is kept.
    pub updates: Vec<Update>,
}

/// An input with one element for each source row.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The layout of an element.
    pub layout: Layout,
    /// Whether the row function has an [`Update`] for it.
    pub updated: bool,
}

/// Where the bytes of a table come from.
#[derive(Clone, Debug, PartialEq)]
pub enum TableData {
    /// From this index of a call's tables.
    Captured(u32),
    /// From a `const` or `static`: they are the same in every call.
    Constant(Vec<u8>),
}

/// A read-only array that any row may read anywhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The size of an element in bytes.
    pub stride: u32,
    /// The table starts at a multiple of this many bytes into its array.
    pub align: u32,
    /// Its contents.
    pub data: TableData,
}

/// What one of a terminal's own functions is for. It is that function's handle in a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    /// From the leaves of a row to those of its key.
    Key,
    /// From the leaves of a left and then a right row to those of their combination.
    Combine,
    /// From the leaves of two rows to whether the first belongs strictly before the second.
    Compare,
    /// From nothing to the leaves of a row: the first value of a scan, which is combined on the left
    /// of every output, or the total of no rows.
    Init,
    /// From nothing to the leaves of the prefix before a scan's first row.
    Carry,
    /// One of the library's float routines.
    Routine,
}

/// All the code of one terminal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// The `file:line` of the last kernel, for debug names.
    pub name: String,
    /// The inputs, in the order of the `zip`.
    pub columns: Vec<Column>,
    /// Captured arrays and constant tables.
    pub tables: Vec<Table>,
    /// How many words [`Op::Param`] reads from.
    pub param_words: u32,
    /// The length of each captured list of arrays. It serves only calls with the same.
    pub lists: Vec<usize>,
    /// The places that can fault.
    pub sites: Vec<Site>,
    /// Whether float operations may be contracted, and be the driver's inexact ones.
    pub fast_math: bool,
    /// The columns of the result. Their leaves, in order, are the results of `row`.
    pub outputs: Vec<Layout>,
    /// Computes one row. It has no inputs, and alone may use `Row`, `Cell`, `Read` and `Item`.
    pub row: Function,
    /// The terminal's own functions.
    pub functions: BTreeMap<Role, Function>,
}

impl Stmt {
    /// Whether `test` holds for a statement of `block`, at any depth.
    pub fn any(block: &[Stmt], test: &mut dyn FnMut(&Stmt) -> bool) -> bool {
        block.iter().any(|stmt| {
            test(stmt)
                || match stmt {
                    Stmt::If { then, otherwise, .. } => {
                        Stmt::any(then, test) || Stmt::any(otherwise, test)
                    }
                    Stmt::Loop(body) => Stmt::any(body, test),
                    _ => false,
                }
        })
    }
}

impl Function {
    /// A value and a constant whose sum is `value`, in 32 bits. Any other `value` is its own.
    pub fn stem(&self, mut value: Value) -> (Value, i32) {
        let (is_word, mut offset) = (|x| matches!(self.ty(x), Ty::U32 | Ty::I32), 0_i32);
        while is_word(value) {
            let (inner, more) = match self.op(value) {
                Op::Cast(a) if is_word(a) => (a, 0),
                Op::Binary(op, a, b) => match (op, self.op(a), self.op(b)) {
                    (Binary::Add, _, Op::Const(bits)) => (a, bits),
                    (Binary::Add, Op::Const(bits), _) => (b, bits),
                    (Binary::Sub, _, Op::Const(bits)) => (a, bits.wrapping_neg()),
                    _ => break,
                },
                _ => break,
            };
            (value, offset) = (inner, offset.wrapping_add(more as i32));
        }
        (value, offset)
    }

    /// The type of `value`.
    pub fn ty(&self, value: Value) -> Ty {
        self.values[value.0 as usize].0
    }

    /// The operation that computes `value`.
    pub fn op(&self, value: Value) -> Op {
        self.values[value.0 as usize].1
    }

    /// Whether `test` holds for a statement at any depth.
    pub fn any_stmt(&self, mut test: impl FnMut(&Stmt) -> bool) -> bool {
        Stmt::any(&self.body, &mut test)
    }

    /// The values that it computes, each after its operands.
    pub fn computed(&self) -> Vec<Value> {
        let mut values = Vec::new();
        self.any_stmt(|stmt| {
            values.extend(if let Stmt::Let(value) = *stmt { Some(value) } else { None });
            false
        });
        values
    }

    /// Whether `test` holds for the type and operation of a value that it computes.
    pub fn any_op(&self, mut test: impl FnMut(Ty, Op) -> bool) -> bool {
        self.any_stmt(|stmt| matches!(*stmt, Stmt::Let(x) if test(self.ty(x), self.op(x))))
    }

    /// Whether it reads a table.
    pub fn fetches(&self) -> bool {
        self.any_op(|_, op| matches!(op, Op::Fetch { .. }))
    }

    /// Whether it has a check.
    pub fn can_fault(&self) -> bool {
        self.any_stmt(|stmt| matches!(stmt, Stmt::Check { .. }))
    }

    /// Whether it has a loop.
    pub fn has_loop(&self) -> bool {
        self.any_stmt(|stmt| matches!(stmt, Stmt::Loop(_)))
    }
}

impl Program {
    /// The row function, then the terminal's own.
    pub fn all_functions(&self) -> impl Iterator<Item = &Function> {
        std::iter::once(&self.row).chain(self.functions.values())
    }

    /// [`Program::all_functions`], to change them.
    pub fn all_functions_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        std::iter::once(&mut self.row).chain(self.functions.values_mut())
    }

    /// The terminal's function for `role`, which it has.
    pub fn function(&self, role: Role) -> &Function {
        &self.functions[&role]
    }
}
