//! The syntax of a body, as the macros write it.
//!
//! Variables and labels are numbered together. A *use* is an index into [`Code::uses`], and a
//! *note* one into the body's notes.

#![expect(missing_docs, reason = "most variants are the syntax of their name")]

use std::ops::Range;

pub use crate::ir::Binary;

/// A variable or a label.
#[derive(Clone, Copy)]
pub struct Variable(pub usize);

/// A function's body, or a kernel's.
pub struct Code {
    pub name: &'static str,
    pub root: Closure,
    /// What each use of a name means. Where hygiene could matter, rustc has resolved it.
    pub uses: &'static [Variable],
    /// The variable and the use for each place where a kernel names something that it captures.
    pub captures: &'static [(usize, usize)],
    /// A use and the note of its type, for each variable that a coercion may leave a pointer in. The
    /// library's own code has none.
    pub typed: &'static [(usize, usize)],
    /// Whether integer overflow is a fault, unless that is the caller's choice.
    pub checks_overflow: Option<bool>,
    pub checks_bounds: bool,
    /// Whether its faults have the location of the call.
    pub faults_at_caller: bool,
}

pub struct Closure {
    pub params: &'static [Pattern],
    pub body: Expr,
    pub moves: bool,
    /// The variables that it declares.
    pub variables: Range<usize>,
    pub uses: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum Literal {
    /// Its bits, with the sign extended. Bools and chars are integers too.
    Int(u128),
    /// Its bits as an `f64`, and as an `f32`.
    Float(u64, u32),
}

type Part = &'static Expr;
type Parts = &'static [Expr];

pub enum Expr {
    Bool(bool),
    /// Whether the caller checks for overflow.
    ChecksOverflow,
    /// With the note of its type.
    Literal(Literal, usize),
    /// `1 as T`, with the note of `T`. The literal is a `T` if it can be.
    CastLiteral(Literal, usize),
    Constant(usize),
    /// A use.
    Variable(usize),
    Field(Part, &'static str),
    /// With the note of its location.
    Index(Part, Part, usize),
    /// With the note of the result's type.
    Deref(Part, usize),
    /// Whether it is mutable, and the place.
    Borrow(bool, Part),
    /// A value, and the note of the type that it is coerced to.
    Coerced(Part, usize),
    Cast(Part, usize),
    /// `Eq`, `Ne`, `Lt` or `Le`, and whether the operands change sides once they are evaluated.
    Compare(Binary, bool, Part, Part),
    /// `&&` if true, else `||`.
    Lazy(bool, Part, Part),
    Assign(Part, Part),
    /// `+=` and its like, with the note of the operator, and of the order where that matters.
    Update(Part, Part, usize, Option<usize>),
    Tuple(Parts),
    Array(Parts),
    /// With the note of its length.
    Repeat(Part, usize),
    /// Its start and end, and whether it is closed.
    Range(Option<Part>, Option<Part>, bool),
    /// A struct or a variant, its fields, and the `..base`.
    Record(usize, &'static [(&'static str, Expr)], Option<Part>),
    /// A function or an operator.
    Call(usize, Parts),
    /// The receiver is the first argument.
    Method(usize, Parts),
    /// A call of a closure.
    Invoke(Part, Parts),
    Closure(&'static Closure),
    /// Statements, and the value.
    Block(Parts, Part),
    /// The pattern, the value and the `else`.
    Let(&'static Pattern, Option<Part>, Option<Part>),
    /// Conditions that are joined by `&&`, and the two branches.
    If(&'static [Condition], Part, Part),
    Match(Part, &'static [Arm]),
    /// A label, and its block.
    Labelled(usize, Part),
    Loop(usize, Part),
    /// The label, the pattern, what it runs over and the note of that, and the body.
    For(usize, &'static Pattern, Part, usize, Part),
    /// With a use of a label.
    Break(usize, Part),
    Continue(usize),
    Return(Part),
    /// A panic, and the values that its message shows.
    Fault(usize, Parts),
}

/// An expression that is true, or that matches a pattern.
pub struct Condition(pub Option<Pattern>, pub Expr);

/// A pattern, its guard, and the body.
pub struct Arm(pub Pattern, pub &'static [Condition], pub Expr);

/// How a pattern binds a name.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// By reference within a reference, and else by value.
    Default,
    Mut,
    Ref,
    RefMut,
}

type Patterns = &'static [Pattern];

pub enum Pattern {
    Wild,
    /// The variable, and what follows `@`.
    Bind(usize, Mode, &'static Pattern),
    Literal(Literal),
    Constant(usize),
    /// Its ends, which are wild or values, and whether it is closed.
    Range(&'static Pattern, &'static Pattern, bool),
    Reference(&'static Pattern),
    /// The note of a variant if it may be one, and the fields by name.
    Named(Option<usize>, &'static [(&'static str, Pattern)]),
    /// Likewise, with the fields before a `..` and those after it.
    Positional(Option<usize>, Patterns, Patterns),
    /// The items before a `..`, what binds the rest, and the items after it.
    Slice(Patterns, Option<&'static Pattern>, Patterns),
    Or(Patterns),
}

impl Pattern {
    /// The patterns directly within it.
    pub(super) fn parts(&'static self) -> Vec<&'static Pattern> {
        match *self {
            Pattern::Bind(.., inner) | Pattern::Reference(inner) => vec![inner],
            Pattern::Named(_, fields) => fields.iter().map(|field| &field.1).collect(),
            Pattern::Positional(_, before, after) => before.iter().chain(after).collect(),
            Pattern::Slice(before, rest, after) => before.iter().chain(rest).chain(after).collect(),
            Pattern::Or(cases) => cases.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The variables that it binds, and how.
    pub(super) fn bindings(&'static self) -> Vec<(usize, Mode)> {
        let own = if let Pattern::Bind(variable, mode, _) = *self {
            Some((variable, mode))
        } else {
            None
        };
        let parts = if let Pattern::Or(cases) = self { vec![&cases[0]] } else { self.parts() };
        own.into_iter().chain(parts.into_iter().flat_map(Pattern::bindings)).collect()
    }

    /// Whether it has a `ref mut`.
    pub(super) fn borrows_mutably(&'static self) -> bool {
        self.bindings().iter().any(|binding| binding.1 == Mode::RefMut)
    }
}
