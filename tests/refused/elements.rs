use zipwise::prelude::*;

#[derive(Clone, Copy, Element)]
struct Pointer {
    next: *const Pointer,
}

#[derive(Clone, Copy, Element)]
struct Reference {
    values: &'static [f32],
}

#[derive(Clone, Element)]
struct Owner {
    values: Vec<f32>,
}

mod other {
    #[derive(Clone, Copy)]
    pub struct Point {
        pub x: f32,
        pub y: f32,
    }
}

#[derive(Clone, Copy, Element)]
#[element(stands_for = other::Point)]
struct Point {
    x: f32,
    y: u32,
}

#[derive(Clone, Copy, Element)]
union Bits {
    float: f32,
    word: u32,
}

#[derive(Clone, Copy, Element)]
struct Nothing;

fn main() {}
