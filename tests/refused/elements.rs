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

#[derive(Clone, Copy, Element)]
struct Letter {
    value: char,
}

#[derive(Clone, Copy, Element)]
enum Shape {
    Point,
    Circle(f32),
}

#[derive(Clone, Copy, Element)]
union Bits {
    float: f32,
    word: u32,
}

#[derive(Clone, Copy, Element)]
struct Nothing;

fn main() {}
