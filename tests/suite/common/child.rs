//! Runs a test's body in a process of its own, to change its environment or measure it alone.

use std::process::{Command, Output};

const MARK: &str = "ZIPWISE_TEST_CHILD";

/// In the parent, runs the calling test again with `env`, and returns how that went. In the child,
/// runs `body` and returns `None`.
pub(crate) fn output_of(env: &[(&str, &str)], body: impl FnOnce()) -> Option<Output> {
    // A test may start several children. Each runs only the body that goes with its environment.
    let mark = format!("{env:?}");
    if let Ok(own) = std::env::var(MARK) {
        if own == mark {
            body();
        }
        return None;
    }
    let thread = std::thread::current();
    let test = thread.name().expect("the harness names each thread after its test");
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test, "--nocapture"]).env(MARK, mark).envs(env.iter().copied());
    Some(command.output().unwrap())
}

/// Fails unless `body` passes in a process with `env`.
pub(crate) fn passes_with(env: &[(&str, &str)], body: impl FnOnce()) {
    let Some(output) = output_of(env, body) else { return };
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("1 passed"), "with {env:?}:\n{out}\n{err}");
}
