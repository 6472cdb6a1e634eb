//! The maps of `with_zipwise.rs`, under rayon.

use std::hint::black_box;

use rayon::prelude::*;

type Run = fn(usize);

macro_rules! map {
    ($name:ident, |$column:ident: $ty:ty| $($body:tt)*) => {
        fn $name(rows: usize) {
            let $column = vec![<$ty>::default(); rows];
            black_box($column.par_iter().map(|&$column| $($body)*).collect::<Vec<_>>());
        }
    };
    ($name:ident, |$($column:ident: $ty:ty),*| $($body:tt)*) => {
        fn $name(rows: usize) {
            $(let $column = vec![<$ty>::default(); rows];)*
            let zipped = ($(&$column,)*).into_par_iter();
            black_box(zipped.map(|($(&$column,)*)| $($body)*).collect::<Vec<_>>());
        }
    };
}

include!("closures.rs");

fn main() {
    ALL.iter().for_each(|run| run(1000));
}
