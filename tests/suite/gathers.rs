//! Captured arrays, structs of them, and rows of different lengths.

use zipwise::prelude::*;

use crate::common::{cpu, devices, gpu};

#[test]
fn captured_arrays_are_indexed_measured_and_looped_over() {
    for dev in devices() {
        for len in [0, 1, 5] {
            let host: Vec<i16> = (0..len).map(|at| at * 10 - 7).collect();
            let (array, slice) = (dev.upload(&host).unwrap(), &host[..]);
            let plan = indices(7).map(kernel!(|row: usize| {
                let mut sum = 0;
                for item in &array {
                    sum += *item;
                }
                let found = if let Some(&item) = array.get(row) { item } else { -1 };
                let indexed = if row < slice.len() { slice[row] + host[row] } else { -2 };
                [sum, found, indexed, array.len() as i16, array.is_empty() as i16]
            }));
            let expected = (0..7).map(|row| {
                let found = host.get(row).copied().unwrap_or(-1);
                [host.iter().sum(), found, 2 * found, len, (len == 0).into()]
            });
            assert_eq!(plan.to_vec(&dev).unwrap(), expected.collect::<Vec<_>>(), "{}", dev.name());
            assert!(plan.cross_check(&dev).unwrap().passed());
        }
    }
}

#[test]
fn a_view_ends_where_it_ends_and_not_where_its_array_does() {
    for dev in devices() {
        let array = dev.upload(&[1_u32, 2, 3, 4, 5, 6]).unwrap();
        for len in [0, 3] {
            let view = array.slice(1..1 + len);
            let error = indices(5).map(kernel!(|row: usize| view[row])).sum(&dev).unwrap_err();
            assert_eq!((error.kind(), error.row()), (ErrorKind::IndexOutOfBounds, Some(len)));
            let text = format!("the len is {len} but the index is {len}");
            assert!(error.to_string().contains(&text), "{error}");
        }
    }
}

#[derive(Capture)]
struct Pairs {
    rising: Array<i32>,
    falling: Vec<i32>,
    pairs: [[usize; 2]; 10],
}

#[test]
fn a_struct_points_into_itself_by_index() {
    for dev in devices() {
        let data = Pairs {
            rising: dev.upload(&Vec::from_iter(1..=10)).unwrap(),
            falling: (1..=10).rev().collect(),
            pairs: std::array::from_fn(|at| [at, at]),
        };
        let sums = indices(10).map(kernel!(|row: usize| {
            let [first, second] = data.pairs[row];
            data.rising[first] + data.falling[second]
        }));
        assert_eq!((sums.to_vec(&dev).unwrap(), sums.sum(&dev).unwrap()), (vec![11; 10], 110));
    }
}

#[derive(Capture)]
struct Network<'a> {
    layers: [Layer; 2],
    inputs: Jagged<f32>,
    bias: Grid<'a, f32>,
}

#[derive(Capture)]
struct Layer {
    weights: Table<f32>,
    gain: f32,
}

#[derive(Capture)]
struct Table<T: Element>(Array<T>, T);

#[kernel_fn(kernel_only)]
impl<T: Element> Table<T> {
    fn or_default(&self, at: usize) -> T {
        if at < self.0.len() { self.0[at] } else { self.1 }
    }
}

#[kernel_fn(kernel_only)]
impl Network<'_> {
    fn output(&self, row: usize) -> f32 {
        let layer = &self.layers[row % 2];
        let mut sum = self.bias.at(row as i32, 0);
        for (at, &input) in self.inputs.row(row).iter().enumerate() {
            sum += input * layer.weights.or_default(at);
        }
        sum * layer.gain
    }
}

#[test]
fn structs_of_arrays_nest_and_have_methods() {
    for dev in devices() {
        let layer = |weights: &[f32], default, gain| Layer {
            weights: Table(dev.upload(weights).unwrap(), default),
            gain,
        };
        let rows = [vec![1.0, 2.0, 3.0], vec![4.0, 5.0], vec![], vec![6.0]];
        let network = Network {
            layers: [layer(&[10.0, 100.0], 1000.0, 1.0), layer(&[], 2.0, -1.0)],
            inputs: Jagged::from_rows(&dev, &rows).unwrap(),
            bias: Grid::new(&[0.5, 0.25], 2, 1, Edge::Clamp).unwrap(),
        };
        let plan = indices(4).map(kernel!(|row: usize| network.output(row)));
        assert_eq!(plan.to_vec(&dev).unwrap(), [3210.5, -18.25, 0.25, -12.25], "{}", dev.name());
        assert!(plan.cross_check(&dev).unwrap().passed());
    }
}

#[test]
fn jagged_rows_act_as_slices() {
    let ragged = (0..3000_u64).map(|row| (0..row * 7 % 40).map(|at| row << 32 | at).collect());
    for rows in [vec![], vec![vec![], vec![]], ragged.collect::<Vec<Vec<u64>>>()] {
        let expected: Vec<_> = rows
            .iter()
            .map(|row| [row.iter().sum(), row.last().copied().unwrap_or(0), rows.len() as u64])
            .collect();
        for dev in devices() {
            let jagged = Jagged::from_rows(&dev, &rows).unwrap();
            assert_eq!((jagged.len(), jagged.is_empty()), (rows.len(), rows.is_empty()));
            let plan = indices(rows.len()).map(kernel!(|at: usize| {
                let (row, mut sum) = (jagged.row(at), 0);
                for &item in row {
                    sum += item;
                }
                [sum, if row.is_empty() { 0 } else { row[row.len() - 1] }, jagged.len() as u64]
            }));
            assert!(plan.to_vec(&dev).unwrap() == expected, "{}", dev.name());
        }
    }
}

#[test]
fn a_missing_row_or_item_is_an_error_at_the_callers_line() {
    let cases = [
        (vec![], 0, "the len is 0 but the index is 0"),
        (vec![vec![1, 2], vec![3, 4]], 2, "the len is 2 but the index is 2"),
        (vec![vec![1_u8, 2], vec![3], vec![4, 5]], 1, "the len is 1 but the index is 1"),
    ];
    for (rows, row, text) in cases {
        let [expected, others @ ..] = devices().map(|dev| {
            let jagged = Jagged::from_rows(&dev, &rows).unwrap();
            indices(3).map(kernel!(|at: usize| jagged.row(at)[1])).to_vec(&dev).unwrap_err()
        });
        assert_eq!((expected.kind(), expected.row()), (ErrorKind::IndexOutOfBounds, Some(row)));
        let message = expected.to_string();
        assert!(message.contains(text) && message.contains("gathers.rs"), "{message}");
        assert!(others.iter().all(|other| *other == expected), "{others:?}");
    }
}

#[test]
fn captured_data_belongs_to_its_device() {
    let (jagged, cells) =
        (Jagged::from_rows(&gpu(), &[vec![1_u8]]).unwrap(), gpu().filled(1, 1_u8).unwrap());
    let grid = Grid::new(&cells, 1, 1, Edge::Wrap).unwrap();
    let errors = [
        indices(1).map(kernel!(|at: usize| jagged.row(at)[0])).to_vec(&cpu()),
        indices_2d(1, 1).map(kernel!(|x: i32, y: i32| grid.at(x, y))).to_vec(&cpu()),
    ];
    assert_eq!(errors.map(|error| error.unwrap_err().kind()), [ErrorKind::WrongDevice; 2]);
}

#[test]
fn a_kernel_indexes_a_captured_list_of_arrays() {
    for dev in devices() {
        let upload = |at: usize| {
            dev.upload(&Vec::from_iter((0..=at).map(|x| (100 * at + x) as u32))).unwrap()
        };
        for count in [12, 0, 3] {
            let list = Vec::from_iter((0..count).map(upload));
            let last = kernel!(|at: usize| list[at][list[at].len() - 1] + list.len() as u32);
            let expected = Vec::from_iter((0..count).map(|at| (101 * at + count) as u32));
            assert_eq!(indices(count).map(last).to_vec(&dev).unwrap(), expected);
            let error = indices(20).map(last).to_vec(&dev).unwrap_err();
            assert_eq!((error.kind(), error.row()), (ErrorKind::IndexOutOfBounds, Some(count)));
        }
        let list = Vec::from_iter((0..65).map(upload));
        let error = indices(1).map(kernel!(|at: usize| list[at][0])).to_vec(&dev).unwrap_err();
        assert!(error.to_string().contains("at most 64 arrays, not 65"), "{error}");
    }
}

#[test]
fn a_kernel_chooses_among_lists_of_different_lengths() {
    #[derive(Capture)]
    struct Table {
        columns: Vec<Array<usize>>,
    }
    for dev in devices() {
        let list = |len: usize| Vec::from_iter((0..len).map(|at| dev.upload(&[len, at]).unwrap()));
        let tables = [3, 0, 12, 1].map(|len| Table { columns: list(len) });
        let chosen = kernel!(|at: usize| {
            let columns = &tables[at].columns;
            let other = if at < 2 { &tables[3] } else { &tables[0] };
            let all: usize = tables.iter().map(|table| table.columns.len()).sum();
            [columns.len(), columns.last().map_or(99, |last| last[1]), other.columns[0][0], all]
        });
        let found = indices(4).map(chosen).to_vec(&dev).unwrap();
        assert_eq!(found, [[3, 2, 1, 16], [0, 99, 1, 16], [12, 11, 3, 16], [1, 0, 3, 16]]);

        let counters = [1, 3].map(list).map(|list| kernel!(move |_at: usize| list.len()));
        let counted = indices(2).map(kernel!(|at: usize| counters[at].call((at,))));
        assert_eq!(counted.to_vec(&dev).unwrap(), [1, 3]);
    }
}

/// Calls this long have runs that are in step with their tables, if lines and starts allow it.
fn neighbours_agree<T: Element + PartialEq>(cell: fn(usize) -> T) {
    let cells =
        Vec::from_iter((0..70_000).map(|at: usize| cell(at.wrapping_mul(0x9e37_79b9) >> 7)));
    let (dev, height) = (gpu(), 257);
    let array = dev.upload(&cells).unwrap();
    for (start, width, pitch) in
        [(0, 256, 256), (16, 256, 272), (0, 256, 258), (1, 256, 256), (0, 258, 256)]
    {
        let (table, cells) = (array.slice(start..), &cells[start..]);
        let far = kernel!(|x: i32, y: i32| {
            let (x, y) = (x as usize, y as usize);
            table[y * pitch + x + 17]
        });
        let mirrored = kernel!(|x: i32, y: i32| table[(y as usize + 1) * pitch + 15 - x as usize]);
        let each = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let found = indices_2d(width, height).map(far).to_vec(&dev).unwrap();
        assert!(found.into_iter().eq(each().map(|(x, y)| cells[y * pitch + x + 17])));
        let found = indices_2d(width, height).map(mirrored).to_vec(&dev).unwrap();
        assert!(found.into_iter().eq(each().map(|(x, y)| cells[(y + 1) * pitch + 15 - x])));
    }
}

#[test]
fn neighbouring_rows_share_the_units_of_a_table() {
    neighbours_agree(|bits| bits as u8);
    neighbours_agree(|bits| bits as i16);
}

#[test]
fn a_reduction_reads_its_neighbours_in_whole_units_up_to_the_end() {
    let dev = gpu();
    for len in [70_000, 70_001, 70_003] {
        let words = Vec::from_iter((0..len as u32).map(|at| at.wrapping_mul(0x9e37_79b9)));
        let longs = Vec::from_iter(words.iter().map(|&word| u64::from(word) << 7));
        let (x, y) = (dev.upload(&words).unwrap(), dev.upload(&longs).unwrap());
        let is_peak = kernel!(|i: usize| x[i] < x[i + 1] && y[i + 1] > y[i + 2]);
        let peaks = words.windows(3).filter(|w| w[0] < w[1] && w[1] > w[2]).count();
        assert_eq!(indices(len - 2).filter(is_peak).count(&dev).unwrap(), peaks);
        let past = indices(len).map(kernel!(|i: usize| x[i] ^ x[i + 1])).max(&dev).unwrap_err();
        assert_eq!((past.kind(), past.row()), (ErrorKind::IndexOutOfBounds, Some(len - 1)));
    }
}

#[test]
fn a_stencil_in_step_has_the_cells_of_any_other() {
    let (dev, side) = (gpu(), 272);
    let bytes = Vec::from_iter((0..side * side).map(|at| (at * at / 7) as u8));
    let floats = Vec::from_iter(bytes.iter().map(|&byte| f32::from(byte)));
    let bytes = Grid::new(&bytes, side, side, Edge::Wrap).unwrap();
    let floats = Grid::new(&floats, side, side, Edge::Clamp).unwrap();
    let corners = kernel!(|x: i32, y: i32| bytes.at(x - 1, y - 1) ^ bytes.at(x + 17, y + 1));
    let star = kernel!(|x: i32, y: i32| floats.at(x - 1, y) + 3.0 * floats.at(x + 1, y - 1));
    assert!(indices_2d(side, side).map(corners).cross_check(&dev).unwrap().passed());
    assert!(indices_2d(side, side).map(star).cross_check(&dev).unwrap().passed());
}
