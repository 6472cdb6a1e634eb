use std::cmp::max;

use zipwise::prelude::*;

fn double(x: f32) -> f32 {
    x * 2.0
}

#[derive(Clone, Copy, Element)]
struct Point {
    x: f32,
}

impl Point {
    fn new(x: f32) -> Point {
        Point { x }
    }

    fn len(&self) -> f32 {
        self.x.abs()
    }
}

impl std::ops::Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        Point { x: self.x + other.x }
    }
}

fn main() {
    kernel!(|x: f32| double(x));
    kernel!(|x: i32| max(x, 0));
    kernel!(|x: f32| Point::new(x));
    kernel!(|p: Point| p.len());
    kernel!(|p: Point| p + p);
}
