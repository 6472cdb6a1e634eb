//! The half floats in generic code, and stand-ins for another crate's structs.

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[kernel_fn]
fn blend<T: Float>(a: T, b: T) -> [T; 6] {
    let half = T::from_f64(0.5);
    [
        a * half + b,
        (a - b).abs().sqrt(),
        a.max(b),
        a.floor(),
        a.mul_add(b, half),
        a.recip().min(T::ONE),
    ]
}

#[test]
fn the_halves_are_floats() {
    agree!(|a: f16, b: f16, c: bf16, d: bf16| (blend(a, b), blend(c, d)));
}

#[test]
fn the_halves_add_up_as_their_crate_does() {
    agree!(|a: [f16; 4], b: [bf16; 3]| (a.iter().sum::<f16>(), b.into_iter().product::<bf16>()));
}

mod other {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(super) struct Pixel {
        pub(super) level: u8,
        pub(super) depth: f32,
    }
}

#[derive(Clone, Copy, Element)]
#[element(stands_for = other::Pixel)]
struct Pixel {
    level: u8,
    depth: f32,
}

#[test]
fn a_stand_in_reads_and_writes_the_originals() {
    let pixel = |level, depth| other::Pixel { level, depth };
    let far = Pixel::from(pixel(1, 9.0));
    for dev in devices() {
        let mut pixels = vec![pixel(3, 0.5), pixel(4, 12.0)];
        let clip = kernel!(|it: &mut Pixel| it.depth = it.depth.min(far.depth));
        zip((Pixel::view_mut(&mut pixels),)).for_each(&dev, clip).unwrap();
        let plan = zip((Pixel::view(&pixels),))
            .map(kernel!(|it: Pixel| Pixel { level: it.level * 2, ..it }));
        let doubled = plan.to_vec(&dev).unwrap();
        assert_eq!(Pixel::originals(&doubled), [pixel(6, 0.5), pixel(8, 9.0)]);
        assert_eq!(other::Pixel::from(doubled[0]), pixel(6, 0.5));
    }
}

#[kernel_fn]
fn extremes<T: Ord + Copy>(a: T, b: T, c: T) -> [T; 3] {
    [a.min(b), a.max(b), c.clamp(a, b)]
}

#[test]
fn a_bound_of_ord_gives_its_methods() {
    agree!(|a: i8, b: i8, c: i8| extremes(a, b, c));
    agree!(|a: u8, b: u8| extremes(Some(a), b.checked_sub(9), Some(40)));
    agree!(|a: u8, b: u8| (a as char).clamp('0', b as char));
}
