use zipwise::prelude::*;

#[kernel_fn]
trait Weighed {
    fn weight(&self) -> u32 {
        1
    }
}

impl Weighed for u8 {
    fn weight(&self) -> u32 {
        2
    }
}

macro_rules! heavy {
    () => {
        fn weight(&self) -> u32 {
            3
        }
    };
}

#[kernel_fn]
impl Weighed for u16 {
    heavy!();
}

#[kernel_fn]
struct Length(f64);

type Real = f32;

#[kernel_fn]
impl From<Real> for Length {
    fn from(metres: Real) -> Length {
        Length(metres.into())
    }
}

impl From<f64> for Length {
    fn from(metres: f64) -> Length {
        Length(metres)
    }
}

trait Scaled<T> {
    fn scaled(&self, by: T) -> f64;
}

#[kernel_fn]
impl Scaled<u8> for Length {
    fn scaled(&self, by: u8) -> f64 {
        self.0 * by as f64
    }
}

impl Scaled<i32> for Length {
    fn scaled(&self, by: i32) -> f64 {
        self.0 / by as f64
    }
}

#[kernel_fn]
#[derive(Clone, Copy, PartialEq)]
struct Code(u8);

impl PartialEq<&Code> for Code {
    fn eq(&self, _: &&Code) -> bool {
        true
    }
}

fn main() {
    kernel!(|x: u8| Code(x) == &Code(1));
}
