//! Runs twins, and assembles what they record into a [`Program`].
//!
//! The state is thread-local, so that a twin passes nothing around. It is borrowed for one step at
//! a time. `node` and `arithmetic` are untyped and compiled once; `expr`, `control` and `iter`
//! are the thin typed layer that twins call.

pub(crate) mod arithmetic;
mod capture;
pub(crate) mod control;
pub(crate) mod expr;
pub(crate) mod iter;
mod memory;
pub(crate) mod node;
pub(crate) mod pattern;
pub(crate) mod primitive;

use std::cell::RefCell;
use std::panic::Location;

pub(crate) use capture::{bound, captured, next_param};
pub use node::Node;

use crate::error::fault::{Cause, Site};
use crate::error::{Error, ErrorKind, Result, error};
use crate::ir::{Binary, Builder, Column, Function, Op, Program, Role, Ty, Unary, Update, Value};
use crate::memory::shape::Shape;

#[derive(Default)]
struct Tracer {
    program: Program,
    builder: Builder,
    /// What each `Expr` stands for.
    nodes: Vec<Node>,
    /// The columns that the running kernel takes.
    arguments: Vec<Node>,
    /// The variables that stand for the columns updated in place.
    updates: Vec<(u32, Node, &'static Shape)>,
    /// How many filters have opened an `if` that the rest of the row runs in.
    filters: usize,
    /// How many functions are being traced, to catch recursion through methods.
    depth: usize,
    tables: memory::Tables,
    error: Option<Error>,
}

thread_local! {
    static TRACER: RefCell<Tracer> = RefCell::default();
}

fn with<R>(step: impl FnOnce(&mut Tracer) -> R) -> R {
    TRACER.with_borrow_mut(step)
}

/// Appends to the function being traced.
pub fn build<R>(step: impl FnOnce(&mut Builder) -> R) -> R {
    with(|tracer| step(&mut tracer.builder))
}

pub(crate) fn constant(ty: Ty, bits: u64) -> Value {
    build(|b| b.constant(ty, bits))
}

pub(crate) fn binary(op: Binary, a: Value, b: Value) -> Value {
    build(|builder| builder.binary(op, a, b))
}

pub(crate) fn binary_const(op: Binary, a: Value, bits: u64) -> Value {
    build(|b| b.binary_const(op, a, bits))
}

pub(crate) fn not(a: Value) -> Value {
    build(|b| b.unary(Unary::Not, a))
}

pub(crate) fn cast(a: Value, ty: Ty) -> Value {
    build(|b| b.cast(a, ty))
}

/// Faults at the caller's location if `failed`.
#[track_caller]
pub(crate) fn check(failed: Value, cause: &'static Cause, details: Option<[Value; 2]>) {
    let (site, details) = (Site::here(cause), details.unwrap_or([constant(Ty::U64, 0); 2]));
    with(|Tracer { program, builder, .. }| {
        if builder.as_const(failed) != Some(0) {
            let known = program.sites.iter().position(|known| *known == site);
            let at = known.unwrap_or_else(|| {
                program.sites.push(site);
                program.sites.len() - 1
            });
            builder.check(failed, at as u32, details);
        }
    });
}

/// Ends the trace in an error, for valid Rust that a shader cannot express.
fn unsupported(what: impl std::fmt::Display) {
    with(|tracer| {
        let message = format!("the kernel at {} cannot run on a GPU: {what}", tracer.program.name);
        tracer.error.get_or_insert(error(ErrorKind::Unsupported, message));
    });
}

/// Whether the program being traced allows fast math.
pub fn is_fast_math() -> bool {
    with(|tracer| tracer.program.fast_math)
}

/// Records a program. `record` records a row and calls [`row`], and then [`function`] for each other function.
pub fn program(fast_math: bool, record: &dyn Fn()) -> Result<Program> {
    let mut tables = memory::Tables::default();
    loop {
        let program = Program { fast_math, ..Program::default() };
        let outer = TRACER.replace(Tracer { program, tables, ..Tracer::default() });
        record();
        let tracer = TRACER.replace(outer);
        match (tracer.error, tracer.tables.for_another_pass()) {
            (Some(error), _) => return Err(error),
            (None, Some(known)) => tables = known,
            (None, None) => return Ok(tracer.program),
        }
    }
}

/// Ends the row function, whose result is `columns`.
pub fn row(mut columns: Vec<(Node, &'static Shape)>) {
    let filters = with(|tracer| std::mem::take(&mut tracer.filters));
    let mut keep = None;
    if filters > 0 {
        let kept = build(|b| b.var(Ty::Bool, 1));
        let yes = constant(Ty::Bool, 1);
        build(|b| b.set(kept, yes));
        columns.iter_mut().for_each(|(node, shape)| *node = node.copied(shape).spilled(shape));
        (0..filters).for_each(|_| build(Builder::close));
        keep = Some(build(|b| b.get(kept)));
    }
    let results =
        columns.iter().flat_map(|(node, shape)| node.copied(shape).leaves(shape)).collect();
    let updates = with(|tracer| std::mem::take(&mut tracer.updates));
    let updates = updates
        .iter()
        .map(|(column, node, shape)| Update { column: *column, leaves: node.leaves(shape) });
    let updates = updates.collect();
    with(|Tracer { program, builder, .. }| {
        program.outputs = columns.iter().map(|(_, shape)| shape.layout()).collect();
        program.row =
            Function { results, keep, updates, ..std::mem::take(builder).finish() }.pruned();
    });
}

/// [`row`], but a row that a filter drops is kept, with zeros for its result.
pub fn row_or_zeros(columns: Vec<(Node, &'static Shape)>) {
    // The results leave the filters' blocks through variables, which start as zeros.
    row(columns);
    with(|tracer| tracer.program.row.keep = None);
}

/// Records one of the terminal's own functions. It takes values of the shapes `inputs`.
pub fn function(
    role: Role,
    inputs: &[&'static Shape],
    record: impl FnOnce(Vec<Node>) -> (Node, &'static Shape),
) {
    function_of_leaves(role, inputs, |nodes| {
        let (result, shape) = record(nodes);
        result.leaves(shape)
    });
}

/// [`function`] for a `record` that gives the scalars of its result.
pub fn function_of_leaves(
    role: Role,
    inputs: &[&'static Shape],
    record: impl FnOnce(Vec<Node>) -> Vec<Value>,
) {
    let input = |shape: &&'static Shape| Node::assemble(shape, &mut |ty| build(|b| b.input(ty)));
    let results = record(inputs.iter().map(input).collect());
    with(|Tracer { program, builder, .. }| {
        program
            .functions
            .insert(role, Function { results, ..std::mem::take(builder).finish() }.pruned());
    });
}

/// Declares the next column, and gives this row's element of it.
pub(crate) fn column(shape: &'static Shape, updated: bool) -> Node {
    let column = with(|Tracer { program, .. }| {
        program.columns.push(Column { layout: shape.layout(), updated });
        program.columns.len() as u32 - 1
    });
    let mut leaves = 0..;
    let mut read =
        |ty| build(|b| b.emit(ty, Op::Read { column, leaf: leaves.next().unwrap_or(0) }));
    let value = Node::assemble(shape, &mut read);
    if !updated {
        return value;
    }
    let place = value.spilled(shape);
    with(|tracer| tracer.updates.push((column, place.clone(), shape)));
    Node::Mut(place.into())
}

/// Runs the rest of the row only if `keep` is true.
pub(crate) fn filter(keep: &Node) {
    let keep = keep.scalar(&Shape::Scalar(Ty::Bool));
    with(|tracer| {
        tracer.builder.open_if(keep);
        tracer.filters += 1;
    });
}

/// Starts a kernel, which takes `arguments` and was written at `location`.
pub(crate) fn enter_kernel(arguments: Vec<Node>, location: &Location<'_>) {
    with(|tracer| {
        tracer.arguments = arguments;
        tracer.program.name = format!("{}:{}", location.file(), location.line());
    });
}

/// Marks a function as being traced, until it is dropped.
pub struct Call(());

impl Call {
    /// Enters the caller, unless that is recursion.
    pub fn enter(name: &'static str) -> Option<Call> {
        /// Only recursion nests calls this deep.
        const DEEPEST: usize = 128;
        let (depth, failed) = with(|tracer| (tracer.depth, tracer.error.is_some()));
        if depth == DEEPEST {
            unsupported(format_args!("`{name}` is recursive: use a loop"));
        }
        (depth < DEEPEST && !failed).then(|| {
            with(|tracer| tracer.depth += 1);
            Call(())
        })
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        with(|tracer| tracer.depth -= 1);
    }
}
