//! `agree!`: one closure, as a kernel and untouched, over sampled inputs.

use std::fmt::Debug;

use crate::{Case, Tally, hold};

/// Holds a closure of sampled columns against itself as a kernel, and gives the [`Tally`].
/// Results are compared as `Debug` shows them, so NaNs are equal and the zeros are not.
/// The prelude must be in scope.
#[macro_export]
macro_rules! agree {
    (|$($name:ident: $ty:ty),*| $($body:tt)*) => {{
        let rust = |$($name: $ty),*| $($body)*;
        let kernel = kernel!(|$($name: $ty),*| $($body)*);
        let (mut rng, rows) = ($crate::Rng(line!().into()), 300);
        $(let $name = $crate::samples::<$ty>(&mut rng, rows);)*
        $crate::hold_shown(&$crate::Case {
            name: concat!(file!(), ":", line!()),
            rows,
            show: &|row| format!("{:?}", ($($name[row],)*)),
            rust: &|row| format!("{:?}", rust($($name[row]),*)),
            kernel: &|dev, rows| {
                $(let $name: Vec<$ty> = rows.iter().map(|&row| $name[row]).collect();)*
                let plan = zip(($(&$name,)*)).map(kernel);
                plan.to_vec(dev).map(|columns| $crate::Columns::show(&columns))
            },
        })
    }};
}

/// [`hold`], for a case in which some rows must have a value.
pub fn hold_shown(case: &Case<'_, String>) -> Tally {
    let tally = hold(case);
    assert!(tally.values >= 5, "{}: nearly every row faults", case.name);
    tally
}

/// What `to_vec` returns.
pub trait Columns {
    /// Each row, as `Debug` shows it.
    fn show(&self) -> Vec<String>;
}

impl<T: Debug> Columns for Vec<T> {
    fn show(&self) -> Vec<String> {
        self.iter().map(|value| format!("{value:?}")).collect()
    }
}

macro_rules! tuples {
    ($($($ty:ident $at:tt)*;)*) => {$(
        impl<$($ty: Debug),*> Columns for ($(Vec<$ty>),*) {
            fn show(&self) -> Vec<String> {
                (0..self.0.len()).map(|row| format!("{:?}", ($(&self.$at[row]),*))).collect()
            }
        }
    )*};
}

tuples! {
    A 0 B 1;
    A 0 B 1 C 2;
    A 0 B 1 C 2 D 3;
    A 0 B 1 C 2 D 3 E 4;
    A 0 B 1 C 2 D 3 E 4 F 5;
}
