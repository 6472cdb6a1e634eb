//! `#[kernel_fn]` on functions and `impl` blocks.

use std::ops::{Add, AddAssign, Mul, Neg};

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};
use zipwise_wrapping::{Counter, blend, triple};

mod geometry {
    use zipwise::prelude::*;

    const HALF: f32 = 0.5;

    #[kernel_fn]
    fn halve(x: f32) -> f32 {
        x * HALF
    }

    #[kernel_fn]
    pub(super) fn triangle(base: f32, height: f32) -> f32 {
        halve(base * height)
    }
}

use geometry::triangle as area;

#[test]
fn functions_come_from_other_modules_and_crates() {
    agree!(|x: f32, y: f64, a: u8| {
        let mut counter = Counter::new(a.into());
        let counts = [counter.bump(), counter.bump(), Counter::bump(&mut counter)];
        let blends = (blend(x, 2.0, 0.25), zipwise_wrapping::blend::blend::<f64>(y, 1.0, 0.5));
        (area(x, 3.0) + geometry::triangle(1.0, x), blends.0, blends.1, counts)
    });
}

#[test]
fn a_function_checks_for_overflow_if_its_own_crate_does() {
    assert_eq!(agree!(|a: u8| triple(a)).faults, 0);
}

#[test]
fn a_constant_from_another_crate_bounds_a_loop() {
    use zipwise_wrapping::{BOUND, PRIMES};
    for dev in devices() {
        let plan = indices(1).map(kernel!(|at: usize| {
            let mut sum = 0;
            for i in 0..BOUND {
                sum += i;
            }
            (sum, PRIMES[at + 19], zipwise_wrapping::PRIMES[at])
        }));
        assert_eq!(plan.to_vec(&dev).unwrap(), (vec![21], vec![71], vec![2]));
    }
}

#[kernel_fn]
fn next(state: &mut u32) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    *state
}

#[kernel_fn]
fn order(low: &mut u32, high: &mut u32) {
    if *low <= *high {
        return;
    }
    (*low, *high) = (*high, *low);
    next(high);
}

#[test]
fn functions_change_their_mutable_parameters() {
    agree!(|seed: u32, at: usize| {
        let mut state = seed | 1;
        let mut draws = [next(&mut state), next(&mut state), state];
        order(&mut draws[at % 3], &mut state);
        (draws, state)
    });
}

#[kernel_fn]
fn dot<T: Number, const N: usize>(a: [T; N], b: &[T; N]) -> T {
    let mut sum = T::ZERO;
    for i in 0..N {
        sum += a[i] * b[i];
    }
    if sum < T::ONE { sum.max(a[0]) } else { sum.min(T::MAX) }
}

#[kernel_fn]
fn norm<T>(v: [T; 2]) -> T
where
    T: Float,
{
    -dot(v, &v).abs().sqrt() / (T::ONE + T::ONE)
}

#[test]
fn functions_are_generic() {
    agree!(|a: [i16; 3], x: [f32; 2], y: [f64; 2]| (dot(a, &[1, 2, 3]), norm(x), norm(y)));
}

fn scaled<T: Number>(dev: &Device, values: &[T], factor: T) -> Vec<T> {
    zip((values,)).map(kernel!(|x: T| x * factor + T::ONE)).to_vec(dev).unwrap()
}

fn shifted<const BY: u32>(dev: &Device) -> Vec<u32> {
    zip((&vec![1_u32],)).map(kernel!(|x: u32| x << BY)).to_vec(dev).unwrap()
}

#[test]
fn each_instance_of_a_generic_kernel_is_its_own() {
    for dev in devices() {
        assert_eq!(scaled(&dev, &[1_u8, 2], 3), [4, 7]);
        assert_eq!(scaled(&dev, &[1.5_f32], 3.0), [5.5]);
        assert_eq!(scaled(&dev, &[-2_i64], 4), [-7]);
        assert_eq!([shifted::<1>(&dev), shifted::<4>(&dev)], [[2], [16]]);
    }
}

#[kernel_fn]
#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
struct Vector<T> {
    x: T,
    y: T,
}

#[kernel_fn]
impl<T: Float> Vector<T> {
    const UP: Self = Vector { x: T::ZERO, y: T::ONE };

    fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y
    }

    fn len(&self) -> T {
        self.dot(*self).sqrt()
    }

    fn turn(&mut self) -> &mut Self {
        *self = Self::new(-self.y, self.x + Self::UP.y);
        self
    }

    fn max(mut self, floor: T) -> Self {
        self.x = self.x.max(floor);
        self
    }
}

#[kernel_fn]
impl<T: Float> Add for Vector<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Vector::new(self.x + other.x, self.y + other.y)
    }
}

#[kernel_fn]
impl<T: Float> AddAssign for Vector<T> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[kernel_fn]
impl Mul<Vector<f32>> for f32 {
    type Output = Vector<f32>;

    fn mul(self, v: Vector<f32>) -> Vector<f32> {
        Vector { x: self * v.x, y: self * v.y }
    }
}

#[kernel_fn]
impl Neg for Vector<f32> {
    type Output = Self;

    fn neg(self) -> Self {
        -1.0 * self
    }
}

#[kernel_fn]
impl From<f32> for Vector<f32> {
    fn from(both: f32) -> Self {
        Vector::new(both, both)
    }
}

#[test]
fn types_have_methods_and_operators() {
    agree!(|x: f32, y: f32| {
        let mut v = Vector::new(x, y) + Vector::UP;
        v += 2.0 * -v + Vector::from(y);
        v.turn().turn();
        let mut pair = [v, Vector { x, ..Default::default() }];
        pair[usize::from(x > y)].turn();
        (v.max(1.0), v.len(), Vector::dot(v, pair[0]), pair, v == Vector::default())
    });
}

trait Area {
    fn area(&self) -> f32;
}

#[kernel_fn]
impl Area for Vector<f32> {
    fn area(&self) -> f32 {
        self.x * self.y
    }
}

#[test]
fn a_traits_methods_work_on_a_known_type() {
    agree!(|x: f32| Vector { x, y: 2.0_f32 }.area());
}

#[kernel_fn(kernel_only)]
fn lookup(table: &Array<u16>, at: usize) -> u16 {
    table[at % table.len()]
}

#[kernel_fn]
fn last(items: &[u16]) -> u16 {
    items[items.len() - 1]
}

#[test]
fn functions_read_device_arrays() {
    for dev in devices() {
        let table = dev.upload(&[5_u16, 6, 7]).unwrap();
        let plan = indices(4).map(kernel!(|at: usize| lookup(&table, at) + last(&table)));
        assert_eq!(plan.to_vec(&dev).unwrap(), [12, 13, 14, 12]);
    }
}

#[kernel_fn]
fn with_a_large_array(at: usize) -> u32 {
    let mut items = [1_u32; 4096];
    items[at] = 2;
    items[7]
}

#[test]
fn many_calls_share_their_stack() {
    macro_rules! doubled {
        ([] $($call:tt)*) => { kernel!(|_: usize| 0 $($call)*) };
        ([$first:tt $($more:tt)*] $($call:tt)*) => { doubled!([$($more)*] $($call)* $($call)*) };
    }
    let kernel = doubled!([1 2 3 4 5 6 7] + with_a_large_array(7));
    assert_eq!(indices(1).map(kernel).to_vec(&devices()[0]).unwrap(), [256]);
}

#[kernel_fn]
#[expect(clippy::toplevel_ref_arg, reason = "that is what is tested")]
fn bound_by_reference(ref mut changed: u8, (ref read, _): (u8, bool)) -> u8 {
    *changed /= 2;
    *changed ^ *read
}

#[test]
fn a_parameter_may_be_bound_by_reference() {
    agree!(|x: u8, y: u8| (bound_by_reference(x, (y, true)), x));
}
