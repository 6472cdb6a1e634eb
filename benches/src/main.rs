//! The benchmarks as a program.

fn main() -> std::process::ExitCode {
    zipwise_benches::main()
}
