use zipwise::prelude::*;

#[derive(Clone, Copy, Element)]
struct Pair {
    numbers: [i32; 10],
    chosen: *const i32,
}

fn main() {}
