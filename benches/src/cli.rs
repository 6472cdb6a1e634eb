//! The command line.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};

use crate::Result;
use crate::contestant::Contestant;
use crate::settings::Settings;
use crate::workloads;

/// The hidden option that makes this process the measuring one. Its value is [`Settings`] as JSON.
pub(crate) const MEASURE: &str = "measure";

pub(crate) enum Task {
    Drive(Settings),
    Measure(Settings),
    Render { json: PathBuf, out: PathBuf },
}

fn command() -> Command {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let flag = |name: &'static str, help: &'static str| {
        Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
    };
    let mut list = "Workloads, by group:".to_owned();
    for group in Vec::from_iter(workloads::all()).chunk_by(|a, b| a.group == b.group) {
        let names: Vec<_> = group.iter().map(|workload| workload.name).collect();
        list += &format!("\n  {:<11} {}", group[0].group.key(), names.join(" "));
    }
    list += &format!("\n\nContestants: {}", Contestant::ALL.map(Contestant::key).join(" "));

    Command::new("zipwise-bench")
        .about("Cross-checks and times zipwise's workloads beside their peers")
        .after_help(list)
        .args([
            Arg::new("WORKLOAD")
                .num_args(0..)
                .help("Names, groups or prefixes such as 'triad*' [default: all]"),
            flag(
                "report",
                "Time smaller sizes too, and write report.html, report.md and report.json",
            ),
            flag("quick", "Use an eighth of the rows and shorter measurements"),
            option("with", "CONTESTANTS", "Time only these, such as gpu,cuda").value_delimiter(','),
            option("shrink", "N", "Divide the rows by 2^N [default: 0 with a GPU, else 4]")
                .value_parser(value_parser!(u32).range(0..=24)),
            option("time", "MS", "How long to measure each figure [default: 300, or 60 if quick]")
                .value_parser(value_parser!(u64).range(1..)),
            option("out", "FOLDER", "Where the report and the log go")
                .value_parser(value_parser!(PathBuf))
                .default_value("target/bench"),
            option("render", "JSON", "Measure nothing: write the report of an earlier report.json")
                .value_parser(value_parser!(PathBuf)),
            option(MEASURE, "SETTINGS", "").hide(true),
            flag("bench", "Passed by `cargo bench`").hide(true),
        ])
}

pub(crate) fn parse() -> Result<Task> {
    let mut args = command().get_matches();
    if let Some(json) = args.get_one::<String>(MEASURE) {
        return Ok(Task::Measure(serde_json::from_str(json)?));
    }
    let out = args.remove_one("out").expect("it has a default");
    if let Some(json) = args.remove_one("render") {
        return Ok(Task::Render { json, out });
    }
    let patterns: Vec<String> = args.remove_many("WORKLOAD").into_iter().flatten().collect();
    let contestants = match args.get_many::<String>("with") {
        Some(keys) => keys.map(|key| contestant(key)).collect::<Result<_>>()?,
        None => Contestant::ALL.to_vec(),
    };
    let quick = args.get_flag("quick");
    Ok(Task::Drive(Settings {
        workloads: workloads::select(&patterns)?,
        contestants,
        report: args.get_flag("report"),
        quick,
        shrink: args.remove_one("shrink"),
        millis: args.remove_one("time").unwrap_or(if quick { 60 } else { 300 }),
        out,
    }))
}

fn contestant(key: &str) -> Result<Contestant> {
    let found = Contestant::ALL.into_iter().find(|contestant| contestant.key() == key);
    Ok(found.ok_or_else(|| format!("no contestant is called `{key}`; --help lists them"))?)
}
