//! The benchmarks for `cargo bench`.

fn main() -> std::process::ExitCode {
    zipwise_benches::main()
}
