//! Compiles the reference for `f64`.

fn main() {
    println!("cargo::rerun-if-changed=src/long_double.c");
    cc::Build::new().file("src/long_double.c").compile("long_double");
}
