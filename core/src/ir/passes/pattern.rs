//! How a row function's reads of tables follow the position of the row.

use super::depends::{Depends, spread};
use crate::ir::{Axis, Binary, Function, Op, Value};

/// A constant factor from here on leaves neighbouring rows in different cache lines.
const FAR: u64 = 128;

/// How neighbouring rows read tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pattern {
    /// How many of its reads go by the row's position, and not by data.
    pub by_position: u32,
    /// The length of the lines into which it splits positions, if it does.
    pub line: Option<Line>,
    /// Whether a read takes long steps along a line, as in a transpose.
    pub crosses: bool,
}

/// Where the length of a line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    /// In this parameter word, unless it does not fit one.
    Param(u32),
    /// In the program.
    Fixed(u64),
}

impl Pattern {
    pub(super) fn of(row: &Function) -> Pattern {
        let (depends, computed) = (Depends::of(row), row.computed());
        // Whether each value follows the place along a line, and whether it does so in long steps.
        let steps = spread(
            row,
            |a: [bool; 2], b| [a[0] | b[0], a[1] | b[1]],
            |value, [along, far]| match row.op(value) {
                Op::Fetch { .. } => [false; 2],
                _ if line_of(row, value).is_some() => [true, false],
                Op::Binary(Binary::Mul, a, b) => {
                    let is_far = |factor: Value| match row.op(factor) {
                        Op::Const(factor) => factor >= FAR,
                        _ => depends[factor.0 as usize].is_uniform(),
                    };
                    [along, far || (along && (is_far(a) || is_far(b)))]
                }
                _ => [along, far],
            },
        );
        let reads = computed.iter().filter_map(|&value| match row.op(value) {
            Op::Fetch { at, .. } => Some(at.0 as usize),
            _ => None,
        });
        let reads: Vec<_> =
            reads.filter(|&at| depends[at].position && !depends[at].memory).collect();
        Pattern {
            by_position: reads.len() as u32,
            line: computed.iter().find_map(|&value| line_of(row, value)),
            crosses: reads.iter().any(|&at| steps[at][1]),
        }
    }

    /// The parameter words that `row` multiplies into an index that goes by position, as the `w` of
    /// `cells[y * w + x]`.
    pub fn pitches(row: &Function) -> Vec<u32> {
        let (depends, mut pitches) = (Depends::of(row), Vec::new());
        let mut in_index = vec![false; row.values.len()];
        for value in row.computed().into_iter().rev() {
            match row.op(value) {
                Op::Fetch { at, .. } => {
                    let Depends { position, memory, .. } = depends[at.0 as usize];
                    in_index[at.0 as usize] |= position && !memory;
                }
                op @ (Op::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..) | Op::Cast(_))
                    if in_index[value.0 as usize] =>
                {
                    for operand in op.operands() {
                        in_index[operand.0 as usize] = true;
                        if let (Op::Binary(Binary::Mul, ..), Op::Param(word)) =
                            (op, row.op(uncast(row, operand)))
                        {
                            pitches.extend((!pitches.contains(&word)).then_some(word));
                        }
                    }
                }
                _ => {}
            }
        }
        pitches
    }
}

/// The line along which `value` is the row's place.
fn line_of(row: &Function, value: Value) -> Option<Line> {
    match row.op(value) {
        Op::Cell { axis: Axis::X, width } => Some(Line::Param(width)),
        Op::Binary(Binary::Rem, position, length) if row.op(uncast(row, position)) == Op::Row => {
            match row.op(length) {
                Op::Param(word) => Some(Line::Param(word)),
                Op::Const(length) => Some(Line::Fixed(length)),
                _ => None,
            }
        }
        _ => None,
    }
}

fn uncast(row: &Function, value: Value) -> Value {
    if let Op::Cast(inner) = row.op(value) { inner } else { value }
}
