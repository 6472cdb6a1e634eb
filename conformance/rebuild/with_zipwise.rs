//! Fifty maps as kernels. `measure` compares its build time with that of `with_rayon.rs`.

use std::hint::black_box;

use zipwise::prelude::*;

type Run = fn(&Device, usize);

macro_rules! map {
    ($name:ident, |$($column:ident: $ty:ty),*| $($body:tt)*) => {
        fn $name(dev: &Device, rows: usize) {
            $(let $column = vec![<$ty>::default(); rows];)*
            let plan = zip(($(&$column,)*)).map(kernel!(|$($column: $ty),*| $($body)*));
            black_box(plan.to_vec(dev).unwrap());
        }
    };
}

include!("closures.rs");

fn main() {
    let dev = Device::best().unwrap();
    ALL.iter().for_each(|run| run(&dev, 1000));
}
