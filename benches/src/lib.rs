//! zipwise's benchmarks: each workload through the public API, beside its peers.
//!
//! The program starts a copy of itself that does the measuring (`measure`), and turns that copy's
//! `events` into a table or a report (`report`). Criterion's own output goes to a log,
//! and a workload that crashes costs only its own figures.

mod cli;
mod contestant;
mod driver;
mod events;
mod group;
mod measure;
mod report;
mod results;
mod settings;
mod workloads;

use std::process::ExitCode;

use cli::Task;
use zipwise_peer::Result;

/// Does what the command line asks. It fails if zipwise failed a workload or its cross-check.
pub fn main() -> ExitCode {
    let outcome = cli::parse().and_then(|task| match task {
        Task::Drive(settings) => driver::run(settings),
        Task::Measure(settings) => {
            let chosen = settings.workloads.iter().filter_map(|name| workloads::find(name));
            measure::run(&settings, &Vec::from_iter(chosen));
            Ok(())
        }
        Task::Render { json, out } => report::write(&report::read(&json)?, &out),
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
