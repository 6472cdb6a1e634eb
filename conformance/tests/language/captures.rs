//! What kernels capture, by reference and with `move`.

use std::sync::{Arc, LazyLock};

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[derive(Clone, Copy, Element)]
struct Line {
    slope: f32,
    offsets: [f32; 2],
}

#[test]
fn values_of_any_shape_are_captured() {
    let (untyped, count, flag) = (0.2, 3, true);
    let (line, pair, limit) =
        (Line { slope: 2.0, offsets: [1.0, -1.0] }, (1_u8, -5_i64), Some(4_u16));
    let (long, reference) = (std::array::from_fn::<u32, 100, _>(|i| i as u32 * 7), &&line);
    let shared = Arc::new(vec![1_u8, 2]);
    agree!(|x: f32, at: usize| {
        let y = x * untyped + line.offsets[at % 2] * reference.slope;
        let whole = pair;
        (
            y,
            at % count,
            flag && at > 2,
            whole.1,
            limit.unwrap_or(0),
            long[at % 100] + shared[at % 2] as u32,
        )
    });
}

#[test]
fn a_local_hides_a_capture_only_in_its_scope() {
    let (gain, step) = (3_u32, 5_u32);
    agree!(|a: u8| {
        let before = gain;
        let gain = gain + a as u32;
        let inner = match a {
            step @ 0..=3 => step as u32,
            _ => step,
        };
        (before, gain, inner + step)
    });
}

/// It cannot be captured whole.
struct Filter {
    name: String,
    gain: f32,
    taps: Vec<f32>,
}

impl Filter {
    fn borrowing(&self, dev: &Device) -> Vec<f32> {
        indices(2).map(kernel!(|at: usize| self.taps[at] * self.gain)).to_vec(dev).unwrap()
    }

    fn moving(&self) -> impl Kernel<HList![usize], Output = f32> {
        kernel!(move |at: usize| self.taps[at] + self.gain)
    }

    fn owning(self) -> impl Kernel<HList![usize], Output = f32> + 'static {
        kernel!(move |at: usize| self.taps[at] - self.gain)
    }
}

#[test]
fn the_longest_field_path_is_captured() {
    for dev in devices() {
        let mut filter = Filter { name: String::new(), gain: 2.0, taps: vec![1.0, 3.0] };
        let kernel = kernel!(|at: usize| filter.gain + at as f32);
        filter.name.push('a');
        assert_eq!(indices(2).map(kernel).to_vec(&dev).unwrap(), [2.0, 3.0]);
        assert_eq!(filter.borrowing(&dev), [2.0, 6.0]);
        assert_eq!(indices(2).map(filter.moving()).to_vec(&dev).unwrap(), [3.0, 5.0]);
        assert_eq!(indices(2).map(filter.owning()).to_vec(&dev).unwrap(), [-1.0, 1.0]);
    }
}

fn lookup(table: Array<u8>, offset: u8) -> impl Kernel<HList![usize], Output = u8> {
    kernel!(move |at: usize| table[at] + offset)
}

#[test]
fn a_function_returns_a_kernel_that_owns_its_captures() {
    for dev in devices() {
        for offset in [1, 2] {
            let kernel = lookup(dev.upload(&[10, 20 * offset]).unwrap(), offset);
            assert_eq!(indices(2).map(kernel).to_vec(&dev).unwrap(), [10 + offset, 21 * offset]);
        }
    }
}

#[test]
fn a_capture_with_a_capital_is_no_constant() {
    for dev in devices() {
        #[expect(non_snake_case)]
        for N in [1_usize, 2] {
            assert_eq!(indices(1).map(kernel!(|at: usize| at + N)).to_vec(&dev).unwrap(), [N]);
        }
    }
}

#[derive(Capture)]
struct Numbers {
    up: Array<i32>,
    down: Vec<i32>,
    pairs: Array<[u32; 2]>,
}

#[derive(Capture)]
struct Shelf<'a, T: Element> {
    numbers: &'a Numbers,
    empty: Array<T>,
    lanes: [&'a [T]; 2],
}

#[derive(Capture)]
struct Store<'a>(Shelf<'a, u8>, i32);

#[kernel_fn(kernel_only)]
impl Numbers {
    fn sum(&self, pair: usize) -> i32 {
        let [a, b] = self.pairs[pair];
        self.up[a as usize] + self.down[b as usize]
    }
}

#[kernel_fn(kernel_only)]
fn weigh(store: &Store<'_>, at: usize) -> i32 {
    let Store(shelf, factor) = store;
    let extra = shelf.empty.len() + shelf.lanes[at % 2].len() + shelf.lanes[at % 2][0] as usize;
    shelf.numbers.sum(at) * factor + extra as i32
}

#[test]
fn structs_of_arrays_nest() {
    for dev in devices() {
        let numbers = Numbers {
            up: dev.upload(&Vec::from_iter(1..=10)).unwrap(),
            down: (1..=10).rev().collect(),
            pairs: dev.upload(&Vec::from_iter((0..10).map(|at| [at, at]))).unwrap(),
        };
        let sums = indices(10).map(kernel!(|at: usize| numbers.sum(at)));
        assert_eq!((sums.to_vec(&dev).unwrap(), sums.sum(&dev).unwrap()), (vec![11; 10], 110));
        let empty = dev.upload(&[]).unwrap();
        let store = Store(Shelf { numbers: &numbers, empty, lanes: [&[5], &[7, 8]] }, 100);
        let weights = indices(2).map(kernel!(|at: usize| weigh(&store, at))).to_vec(&dev);
        assert_eq!(weights.unwrap(), [1106, 1109]);
    }
}

#[test]
fn a_closed_range_is_captured_or_a_constant() {
    const MIDDLE: std::ops::RangeInclusive<usize> = 1..=3;
    let (valid, warm, steps, table) = (10_u8..=200, -0.5_f32..=4.0, 2_u64..=5, [3_u8, 1, 4, 1, 5]);
    agree!(|x: u8, y: f32| {
        let chosen = if x > 99 { steps.clone() } else { 0..=u64::from(x % 4) };
        let part = &table[MIDDLE.clone()];
        (
            valid.contains(&x),
            warm.contains(&y),
            chosen.sum::<u64>(),
            part[x as usize % 4],
            *valid.end(),
        )
    });
}

#[test]
fn a_captured_range_that_has_run_out_is_refused() {
    let mut spent = 7_u8..=7;
    assert_eq!(spent.next(), Some(7));
    for dev in devices() {
        let plan = indices(9).map(kernel!(|i: usize| spent.contains(&(i as u8))));
        let error = plan.to_vec(&dev).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains("iterated to its end"), "{error}");
    }
}

#[test]
fn a_lazy_static_is_compiled_in_or_refused() {
    struct Model {
        table: Vec<u32>,
        none: Vec<Array<u32>>,
        weights: Array<u32>,
        spent: std::ops::RangeInclusive<usize>,
    }
    static MODEL: LazyLock<Model> = LazyLock::new(|| {
        let (weights, mut spent) = (devices()[1].upload(&[4, 5]).unwrap(), 1..=1);
        spent.next();
        Model { table: vec![1, 2, 3], none: Vec::new(), weights, spent }
    });
    agree!(|at: u8| (MODEL.table[at as usize % 4], MODEL.none.len()));
    for dev in devices() {
        let error = indices(2).map(kernel!(|i: usize| MODEL.weights[i])).to_vec(&dev).unwrap_err();
        assert!(error.to_string().contains("borrow that first"), "{error}");
        let plan = indices(2).map(kernel!(|i: usize| MODEL.spent.contains(&i)));
        assert_eq!(plan.to_vec(&dev).unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
    let weights = &MODEL.weights;
    assert_eq!(
        indices(2).map(kernel!(|i: usize| weights[i])).to_vec(&devices()[1]).unwrap(),
        [4, 5]
    );
}

#[test]
fn a_constant_array_holds_slices_of_different_lengths() {
    const ROWS: [&[u32]; 2] = [&[1, 2], &[4]];
    agree!(|x: u8| ROWS[x as usize % 2].iter().sum::<u32>());
}
