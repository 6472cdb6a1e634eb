//! Starting programs under Open MPI's `mpirun`.

use std::env;
use std::path::Path;
use std::process::Command;

/// The variable that makes the test program a rank, and says what that does.
pub(crate) const PART: &str = "ZIPWISE_TEST_PART";

/// A job that is left waiting fails after this long.
const TIMEOUT_SECONDS: &str = "900";

#[derive(Clone, Copy)]
pub(crate) enum Transport {
    Memory,
    /// On the loopback interface.
    Tcp,
}

/// Runs the tests whose names hold an argument, or all if none names any.
pub(crate) fn run_chosen(tests: &[(&str, fn())]) {
    // They take every core themselves, so a runner that spreads listed tests is given none.
    if env::args().any(|word| word == "--list") {
        return;
    }
    let filters = Vec::from_iter(env::args().skip(1).filter(|word| !word.starts_with('-')));
    for (name, test) in tests {
        if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
            test();
            println!("test {name} ... ok");
        }
    }
}

/// Open MPI reads its settings from the environment too, which also serves a program started alone.
fn on_this_machine(program: impl AsRef<Path>, transport: Transport) -> Command {
    let transports = match transport {
        Transport::Memory => "self,vader",
        Transport::Tcp => "self,tcp",
    };
    let mut command = Command::new(program.as_ref());
    command.envs([
        ("OMPI_MCA_pml", "ob1"),
        ("OMPI_MCA_btl", transports),
        ("OMPI_MCA_btl_tcp_if_include", "lo"),
        ("OMPI_MCA_oob_tcp_if_include", "lo"),
        ("OMPI_MCA_mpi_yield_when_idle", "1"),
    ]);
    command
}

fn mpirun(program: &Path, ranks: usize, transport: Transport) -> Command {
    let mut command = on_this_machine("mpirun", transport);
    command.args(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]);
    command.args(["--timeout", TIMEOUT_SECONDS, "-n", &ranks.to_string()]).arg(program);
    command
}

/// This program, as `ranks` ranks that do `part`.
pub(crate) fn itself(part: &str, ranks: usize, transport: Transport) -> Command {
    let mut command = mpirun(&env::current_exe().unwrap(), ranks, transport);
    command.env(PART, part);
    command
}

/// An example, under `mpirun` if there is a number of `ranks`.
pub(crate) fn example(name: &str, arguments: &[&str], ranks: Option<usize>) -> Command {
    let program =
        env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(name);
    assert!(
        program.exists(),
        "`cargo test` builds the examples only if it is given no `--test` or name"
    );
    let mut command = match ranks {
        Some(ranks) => mpirun(&program, ranks, Transport::Memory),
        None => on_this_machine(program, Transport::Memory),
    };
    command.args(arguments);
    command
}

/// What `command` prints, if it succeeds.
pub(crate) fn output_of(mut command: Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    let [printed, errors] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}: {}\n{printed}{errors}", output.status);
    printed.into_owned()
}
