//! Runs the measuring process, and shows its progress and results.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write, stdout};
use std::process::{Command, Stdio};

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::MEASURE;
use crate::contestant::Contestant;
use crate::events::{EVENT_PREFIX, Event, Outcome, Point};
use crate::results::Results;
use crate::settings::Settings;
use crate::{Result, report, workloads};

/// A first call has to compile, so NVIDIA's and Mesa's drivers get no cache unless the user sets these.
const NO_CACHES: [(&str, &str); 2] =
    [("__GL_SHADER_DISK_CACHE", "0"), ("MESA_SHADER_CACHE_DISABLE", "true")];

pub(crate) fn run(mut settings: Settings) -> Result<()> {
    let out = settings.out.clone();
    fs::create_dir_all(&out).map_err(|why| format!("cannot create {}: {why}", out.display()))?;
    let mut log = File::create(out.join("bench.log"))?;
    let style = ProgressStyle::with_template("{bar:32} {pos}/{len} {elapsed} {msg}")?;
    let bar = ProgressBar::new(settings.workloads.len() as u64).with_style(style);
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let command = format!("zipwise-bench {}", arguments.join(" "));
    let mut results =
        Results { command, version: env!("CARGO_PKG_VERSION").to_owned(), ..Results::default() };

    while !settings.workloads.is_empty() {
        let mut child = Command::new(std::env::current_exe()?)
            .args([format!("--{MEASURE}"), serde_json::to_string(&settings)?])
            .env("CRITERION_HOME", out.join("criterion"))
            .envs(NO_CACHES.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()))
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?)
            .spawn()?;
        for line in BufReader::new(child.stdout.take().expect("it is piped")).lines() {
            let line = line?;
            writeln!(log, "{line}")?;
            let Some(event) = line.strip_prefix(EVENT_PREFIX) else { continue };
            match serde_json::from_str(event)? {
                Event::Machine(machine) => results.machine = machine,
                Event::Point(point) => {
                    bar.set_message(format!("{}, {} rows", point.workload, point.rows));
                    results.points.push(point);
                }
                Event::Finished => {
                    let name = settings.workloads.remove(0);
                    bar.suspend(|| writeln!(stdout(), "{}", report::line(&results, &name)))?;
                    bar.inc(1);
                    // An interrupted run leaves a report of what it got through.
                    if settings.report {
                        report::write(&results, &out)?;
                    }
                }
            }
        }
        let status = child.wait()?;
        if !settings.workloads.is_empty() {
            let workload = workloads::find(&settings.workloads.remove(0)).expect("it was selected");
            let outcome = Outcome::Failed(format!("the measuring process ended with {status}"));
            results.points.push(workload.point(Contestant::Gpu, 0, outcome));
            bar.inc(1);
        }
    }
    bar.finish_and_clear();

    writeln!(stdout(), "\n{}", report::text(&results))?;
    if settings.report {
        report::write(&results, &out)?;
        writeln!(stdout(), "The report is {}", out.join("report.html").display())?;
    }
    if results.points.iter().any(Point::is_zipwise_failure) {
        return Err(format!("a workload failed; see {}", out.join("bench.log").display()).into());
    }
    Ok(())
}
