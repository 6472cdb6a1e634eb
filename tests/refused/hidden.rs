use zipwise::prelude::*;

#[allow(non_upper_case_globals)]
mod settings {
    pub const gain: u32 = 100;
}

#[kernel_fn]
fn raised(gain: u32) -> u32 {
    let before = gain;
    {
        use settings::*;
        gain + before
    }
}

trait Doubt {
    fn is_some(self) -> bool;
}

impl Doubt for Option<u32> {
    fn is_some(self) -> bool {
        false
    }
}

trait Blunt {
    fn abs(&self) -> u8 {
        0
    }

    fn trim(self) -> u8
    where
        Self: Sized,
    {
        0
    }
}

impl Blunt for f32 {}
impl Blunt for Edge {}

#[derive(Clone, Copy, Element)]
struct Edge(u8);

#[kernel_fn]
impl Edge {
    fn trim(&self) -> u8 {
        self.0
    }
}

#[kernel_fn]
trait Width {
    fn width(&self) -> u8 {
        1
    }
}

#[kernel_fn]
impl Width for Edge {}

impl Edge {
    fn width(&self) -> u8 {
        self.0
    }
}

#[kernel_fn]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u8);

impl Rank {
    fn max(self, _: Rank) -> Rank {
        self
    }
}

macro_rules! debug_unreachable {
    () => {};
}

fn main() {
    debug_unreachable!();
    kernel!(|x: u32| Some(x).is_some());
    kernel!(|x: f32| x.abs());
    kernel!(|x: f32| [x].iter().filter(|x| x.abs() > 0.0).count());
    kernel!(|edge: Edge| edge.trim());
    kernel!(|edge: Edge| (&edge).trim());
    kernel!(|x: u32| if x > 1 { debug_unreachable!() });
}
