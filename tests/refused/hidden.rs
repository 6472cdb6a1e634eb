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

macro_rules! debug_unreachable {
    () => {};
}

fn main() {
    debug_unreachable!();
    kernel!(|x: u32| Some(x).is_some());
    kernel!(|x: u32| if x > 1 { debug_unreachable!() });
}
