//! The rayon backend of zipwise, which is the reference for every other.
//!
//! `schedule` splits the rows among threads, and is compiled once. Only the loop over one range is
//! generic: it has the kernel inlined, and is compiled for each width of vector.

/// Compiles a function for each width of vector, and picks the widest that the CPU has.
///
/// Pass the plan as a `&` parameter: the optimiser then knows that no store changes it.
/// Unoptimised builds do not vectorise, so they get one copy.
macro_rules! vectorized {
    ($function:item) => {
        #[cfg_attr(
            not(debug_assertions),
            multiversion::multiversion(targets(
                "x86_64+avx2+bmi1+bmi2+f16c+fma+lzcnt+popcnt+avx512f+avx512bw+avx512cd+avx512dq+avx512vl",
                "x86_64+avx2+bmi1+bmi2+f16c+fma+lzcnt+popcnt",
            ))
        )]
        $function
    };
}

mod block;
mod eights;
mod fusing;
mod lanes;
mod map;
mod native;
mod primitives;
mod records;
mod reduce;
mod schedule;
mod source;
mod sum;
mod tree;

pub use primitives::{FEW_CELLS, Merged, PerRun, Work};
pub use schedule::{Code, stats};
