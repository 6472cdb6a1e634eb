//! Compares the rows of two sides, scalar by scalar. Padding is never read.

use zipwise_core::ir::Ty;
use zipwise_core::memory::HostBuffer;
use zipwise_core::memory::bind::Data;
use zipwise_core::memory::read_bits;
use zipwise_core::memory::shape::Shape;

use super::report::{Distance, Report};

/// One side's columns.
pub(super) struct Side<'a> {
    columns: Vec<Data<'a>>,
    /// The source row of each row, after a filter.
    sources: Option<Data<'a>>,
    /// For each column whose scalars are words, those that a kernel sees, row by row.
    unfolded: Vec<Vec<u64>>,
}

impl<'a> Side<'a> {
    /// The first of the full `buffers` holds the source rows if they are `numbered`.
    pub(super) fn new(buffers: &'a [HostBuffer], numbered: bool) -> Self {
        // SAFETY: the buffers are full.
        let mut columns = buffers.iter().map(|buffer| unsafe { buffer.data() });
        let sources = if numbered { columns.next() } else { None };
        let unfolded = columns.clone().map(|column| {
            let mut scalars = Vec::new();
            let rows = (0..column.len()).take_while(|_| column.shape().has_words());
            rows.for_each(|row| column.unfold(row, &mut |_, bits| scalars.push(bits)));
            scalars
        });
        Side { sources, unfolded: unfolded.collect(), columns: columns.collect() }
    }

    fn len(&self) -> usize {
        self.sources.or(self.columns.first().copied()).map_or(0, |column| column.len())
    }

    /// The source row of row `at`, if there is such a row.
    fn source(&self, at: usize) -> Option<usize> {
        let mut source = (at < self.len()).then_some(at)?;
        self.sources
            .iter()
            .for_each(|sources| sources.visit(at, &mut |_, _, bits| source = bits as usize));
        Some(source)
    }
}

/// One scalar in every row of both sides.
struct Leaf {
    starts: [*const u8; 2],
    stride: usize,
    ty: Ty,
    /// The bits of a float's fraction.
    fraction: Option<u32>,
}

fn leaves(sides: &[Side<'_>; 2]) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    for (at, column) in sides[0].columns.iter().enumerate() {
        let mut add = |starts: [*const u8; 2], stride, scalar: &Shape| {
            let fraction = match scalar {
                Shape::Scalar(Ty::F64) => Some(52),
                Shape::Scalar(Ty::F32) => Some(23),
                Shape::Half { brain } => Some(if *brain { 7 } else { 10 }),
                _ => None,
            };
            leaves.push(Leaf { starts, stride, ty: scalar.scalar().expect("it is one"), fraction });
        };
        let (shape, sides) = (column.shape(), sides.each_ref());
        if !shape.has_words() {
            shape.visit(0, &mut |offset, _, scalar| {
                let start = |side: &Side<'_>| side.columns[at].host_start().wrapping_add(offset);
                add(sides.map(|side| start(side).cast_const()), shape.size(), scalar);
            });
        } else if !column.is_empty() {
            let (count, mut position) = (sides[0].unfolded[at].len() / column.len(), 0);
            column.unfold(0, &mut |scalar, _| {
                let starts =
                    sides.map(|side| side.unfolded[at].as_ptr().wrapping_add(position).cast());
                add(starts, count * size_of::<u64>(), scalar);
                position += 1;
            });
        }
    }
    leaves
}

impl Leaf {
    /// How far apart two scalars are, if they differ.
    fn distance(&self, a: u64, b: u64) -> Option<Distance> {
        let Some(fraction) = self.fraction else {
            return (a != b)
                .then(|| Distance::Exact(self.ty.number(a).abs_diff(self.ty.number(b))));
        };
        let magnitude = self.ty.mask() >> 1;
        let is_nan = |bits| bits & magnitude > magnitude >> fraction << fraction;
        let rank = |bits: u64| i128::from(bits & magnitude) * if bits > magnitude { -1 } else { 1 };
        match (is_nan(a), is_nan(b)) {
            (true, true) => None,
            // Zeros of opposite signs count as neighbours.
            (false, false) => {
                (a != b).then(|| Distance::Ulps(rank(a).abs_diff(rank(b)).max(1) as u64))
            }
            _ => Some(Distance::Unbounded),
        }
    }
}

/// Row `at` of `columns`, as `Debug` would show it.
fn show(columns: &[Data<'_>], at: usize) -> String {
    const MOST_COLUMNS: usize = 40;
    let shown = columns.iter().take(MOST_COLUMNS).map(|column| {
        let mut bits = Vec::new();
        column.unfold(at, &mut |_, scalar| bits.push(scalar));
        format!("{:?}", column.shape().shown(&mut bits.into_iter()))
    });
    let more = (columns.len() > MOST_COLUMNS).then(|| "..".to_owned());
    let text = shown.chain(more).collect::<Vec<_>>().join(", ");
    if columns.len() == 1 { text } else { format!("({text})") }
}

/// Adds the rows of the device's and the reference's table to `report`. `inputs` are on the host.
pub(super) fn sides(report: &mut Report, name: &str, sides: &[Side<'_>; 2], inputs: &[Data<'_>]) {
    let (leaves, mut next) = (leaves(sides), [0, 0]);
    loop {
        let sources = [sides[0].source(next[0]), sides[1].source(next[1])];
        let Some(source) = sources.into_iter().flatten().min() else { return };
        let rows = [0, 1].map(|side| (sources[side] == Some(source)).then_some(next[side]));
        let distance = match rows {
            [Some(a), Some(b)] => leaves.iter().fold(None, |worst, leaf| {
                // SAFETY: both rows exist, and this is a scalar in each.
                let (a, b) = unsafe {
                    let [ours, reference] = leaf.starts;
                    (
                        read_bits(ours.add(a * leaf.stride), leaf.ty),
                        read_bits(reference.add(b * leaf.stride), leaf.ty),
                    )
                };
                if a == b { worst } else { worst.max(leaf.distance(a, b)) }
            }),
            _ => Some(Distance::Unbounded),
        };
        report.compared += 1;
        if let Some(distance) = distance {
            report.add(distance, || {
                let [ours, reference] = [0, 1].map(|side| {
                    rows[side].map_or("no such row".to_owned(), |at| show(&sides[side].columns, at))
                });
                let place = if name == "row" {
                    format!("row {source}")
                } else {
                    format!("{name}[{source}]")
                };
                let inputs = if inputs.is_empty() {
                    String::new()
                } else {
                    format!(" inputs {},", show(inputs, source))
                };
                format!("{place}:{inputs} device {ours}, reference {reference}")
            });
        }
        next = [0, 1].map(|side| next[side] + usize::from(rows[side].is_some()));
    }
}
