//! The build script: writes random kernels as Rust source, for `tests/random`.
//!
//! Each kernel goes to two files, line for line: as a `kernel!`, and as an untouched closure. It
//! depends on its seed alone. Floats keep clear of what the promises leave open: the bits of a NaN.

mod expression;
mod kinds;
mod statement;
mod types;
mod writer;

#[path = "../src/rng.rs"]
#[expect(unreachable_pub, reason = "the library exports it")]
mod rng;
#[path = "../src/settings.rs"]
#[expect(unreachable_pub, reason = "the library exports it")]
mod settings;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use writer::{Source, Writer};

/// Seeds that always run. In the first two a pass removes every variable, and in the others an idle SIMD
/// lane indexes a local array with stale bits.
const KEPT: [u64; 4] = [1143, 1152, 1347, 1436];

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    settings::setting(name, default)
}

fn main() {
    let count = setting("ZIPWISE_KERNELS", 100);
    // The two packages take turns, so that no seed is in both.
    let turn = u64::from(env::var("CARGO_PKG_NAME").is_ok_and(|name| name.ends_with("wrapping")));
    let first = setting("ZIPWISE_SEED", 0) + turn;
    println!("cargo::rerun-if-env-changed=ZIPWISE_KINDS");
    let kinds = env::var("ZIPWISE_KINDS").ok();
    let kept = KEPT.into_iter().filter(|seed| seed % 2 == first % 2);
    let seeds = BTreeSet::from_iter((0..count).map(|at| first + 2 * at).chain(kept));

    let (mut rust, mut kernels, mut list) = (String::new(), String::new(), String::new());
    for seed in seeds {
        let Source { helper, closure, in_macro } = Writer::new(seed, kinds.clone()).source();
        // The macro and its caller each have an `x`, a `k` and a `'same`.
        let (open, close) = match in_macro {
            true => (
                "let k = gain as u32; macro_rules! run { ($x:ident, $k:expr, $label:lifetime) => {{ let k = 3_u32;",
                "}} } run!(x, k, 'same)",
            ),
            false => ("", ""),
        };
        let captures = "table: &[i32], gain: u16";
        let marker = if helper.is_empty() { "" } else { "#[kernel_fn(kernel_only)]" };
        let _ = writeln!(
            rust,
            "pub(crate) mod seed{seed} {{ use crate::items::*;\n{helper}\n\
             pub(crate) fn run(row: Input, {captures}) -> u64 {{\n{open} ({closure})(row) {close} }} }}"
        );
        let _ = writeln!(
            kernels,
            "pub(crate) mod seed{seed} {{ use crate::items::*;\n{marker} {helper}\n\
             pub(crate) fn run(dev: &Device, rows: &[Input], {captures}) -> Words {{\n\
             {open} zip((rows,)).map(kernel!({closure})).to_vec(dev) {close} }} }}"
        );
        let _ = writeln!(list, "({seed}, rust::seed{seed}::run, kernels::seed{seed}::run),");
    }
    let folder = env::var_os("OUT_DIR").expect("cargo runs this");
    for (name, text) in [("rust", rust), ("kernels", kernels), ("list", format!("&[{list}]"))] {
        fs::write(Path::new(&folder).join(name).with_extension("rs"), text)
            .expect("it is writable");
    }
}
