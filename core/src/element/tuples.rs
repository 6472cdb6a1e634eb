//! The macro that implements a trait for tuples of every length.

/// Calls `$apply!` with `Type index` pairs, for tuples of 1 to 32 fields.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_tuple {
    ($apply:ident) => {
        $crate::for_each_tuple!($apply []
            T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10 T11 11 T12 12 T13 13 T14 14
            T15 15 T16 16 T17 17 T18 18 T19 19 T20 20 T21 21 T22 22 T23 23 T24 24 T25 25 T26 26
            T27 27 T28 28 T29 29 T30 30 T31 31);
    };
    ($apply:ident [$($done:tt)*]) => {};
    ($apply:ident [$($done:tt)*] $ty:ident $at:tt $($rest:tt)*) => {
        $apply!($($done)* $ty $at);
        $crate::for_each_tuple!($apply [$($done)* $ty $at] $($rest)*);
    };
}
