//! Assembles a [`Program`] from a row function and the terminal's own functions.

use std::panic::Location;

use super::recorder::{Recorder, build, recording, with};
use super::{Node, Sym};
use crate::error::Result;
use crate::ir::{Column, Function, Op, Program, Role, Ty, Update, Value};
use crate::memory::shape::Shape;

/// Records a program. `record` records a row and calls [`row`], and then [`function`] for each other function.
pub fn program(fast_math: bool, record: &dyn Fn()) -> Result<Program> {
    let program = Program { fast_math, ..Program::default() };
    let recorder = recording(Recorder { program, ..Recorder::default() }, record);
    recorder.error.map_or(Ok(recorder.program), Err)
}

/// Closes the filters that the row runs in, and brings `results` out of them. It gives whether the
/// row passed them, if there are any.
pub(crate) fn end_filters(results: &mut Vec<Value>) -> Option<Value> {
    let filters = with(|recorder| std::mem::take(&mut recorder.filters));
    if filters == 0 {
        return None;
    }
    build(|b| {
        results.push(b.constant(Ty::Bool, 1));
        let vars = Vec::from_iter(results.iter().map(|&value| b.var(b.ty(value), 1)));
        vars.iter().zip(&*results).for_each(|(&var, &value)| b.set(var, value));
        (0..filters).for_each(|_| b.close());
        *results = vars.iter().map(|&var| b.get(var)).collect();
    });
    results.pop()
}

/// Ends the row function, whose result is `columns`.
pub fn row(columns: Vec<(Node, &'static Shape)>) {
    let mut results = columns.iter().flat_map(|(node, shape)| node.leaves(shape)).collect();
    let keep = end_filters(&mut results);
    let updates = with(|recorder| std::mem::take(&mut recorder.updates));
    let updates = updates
        .into_iter()
        .map(|(column, place, shape)| Update { column, leaves: Node::Held(place).leaves(shape) });
    let updates = updates.collect();
    with(|Recorder { program, builder, .. }| {
        program.outputs = columns.iter().map(|(_, shape)| shape.layout()).collect();
        program.row =
            Function { results, keep, updates, ..std::mem::take(builder).finish() }.pruned();
    });
}

/// [`row`], but a row that a filter drops is kept, with zeros for its result.
pub fn row_or_zeros(columns: Vec<(Node, &'static Shape)>) {
    // The results leave the filters' blocks through variables, which start as zeros.
    row(columns);
    with(|recorder| recorder.program.row.keep = None);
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
    with(|Recorder { program, builder, .. }| {
        program
            .functions
            .insert(role, Function { results, ..std::mem::take(builder).finish() }.pruned());
    });
}

/// Declares the next column, and gives this row's element of it.
pub(crate) fn column(shape: &'static Shape, updated: bool) -> Node {
    let column = with(|Recorder { program, .. }| {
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
    let place = value.typed(shape).spilled();
    with(|recorder| recorder.updates.push((column, place.clone(), shape)));
    Node::Held(Sym::pointer(true, place))
}

/// Runs the rest of the row only if `keep` is true.
pub(crate) fn filter(keep: &Node) {
    let keep = keep.scalar(&Shape::Scalar(Ty::Bool));
    build(|b| b.open_if(keep));
    with(|recorder| recorder.filters += 1);
}

/// Names the program after the kernel that was written at `location`.
pub(crate) fn name_program(location: &Location<'_>) {
    with(|recorder| recorder.program.name = format!("{}:{}", location.file(), location.line()));
}
