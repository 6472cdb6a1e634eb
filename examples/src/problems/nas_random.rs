//! The random numbers of the NAS Parallel Benchmarks.

/// Their stream of numbers between 0 and 1: each state is the last times 5^13, modulo 2^46.
pub(super) fn stream() -> impl FnMut() -> f64 {
    const MODULUS: u64 = 1 << 46;
    let mut state = 314_159_265_u64;
    move || {
        state = state.wrapping_mul(5_u64.pow(13)) % MODULUS;
        state as f64 / MODULUS as f64
    }
}
