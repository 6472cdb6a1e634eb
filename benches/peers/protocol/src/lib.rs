//! The line protocol between the benchmarks and a peer in another process.
//!
//! A peer only runs calls and reads a clock. Criterion decides how many calls make a sample and
//! does the statistics, so every contestant is timed by one method. The peer starts by printing
//! `peer DESCRIPTION`, then answers each line of its standard input with one line:
//!
//! | Request | What the peer does | Answer |
//! | --- | --- | --- |
//! | `prepare NAME ROWS OFFSET` | Makes the data and runs one call | `ready PROBES..`, or `missing WHY` |
//! | `time CALLS` | Makes that many calls and waits for the last | `took NANOSECONDS` |
//! | `release` | Frees the data | `released` |
//!
//! Each input has `OFFSET + ROWS` elements made as [`inputs`] says, and a call skips the first
//! `OFFSET`. The probes are each output's values at [`probe_positions`]: they show that the peer
//! computes what zipwise does.

pub mod inputs;

use std::error::Error;
use std::io::{BufRead, Write};
use std::time::Duration;

/// The result of a peer's step.
pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Up to 64 evenly spread positions in an output of `len` values, the first and last among them.
pub fn probe_positions(len: usize) -> impl Iterator<Item = usize> {
    let count = len.min(64);
    (0..count).map(move |probe| probe * (len - 1) / (count - 1).max(1))
}

/// A workload whose data is ready, and which has run once.
pub struct Prepared {
    /// The outputs' values at [`probe_positions`].
    pub probes: Vec<f64>,
    /// Makes a number of calls, waits for the last, and says how long that took.
    pub time: Box<dyn FnMut(u64) -> Result<Duration>>,
}

/// Answers requests until `input` ends. `prepare` takes a workload's name, rows and offset.
pub fn serve(
    description: &str,
    input: impl BufRead,
    mut output: impl Write,
    mut prepare: impl FnMut(&str, usize, usize) -> Result<Prepared>,
) -> Result<()> {
    writeln!(output, "peer {description}")?;
    let mut current = None;
    for line in input.lines() {
        let line = line?;
        let answer = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["prepare", name, rows, offset] => {
                match prepare(name, rows.parse()?, offset.parse()?) {
                    Ok(Prepared { probes, time }) => {
                        current = Some(time);
                        probes
                            .iter()
                            .fold("ready".to_owned(), |line, probe| format!("{line} {probe}"))
                    }
                    Err(why) => format!("missing {}", why.to_string().replace('\n', " ")),
                }
            }
            ["time", calls] => {
                let time = current.as_mut().ok_or("`time` came before `prepare`")?;
                format!("took {}", time(calls.parse()?)?.as_nanos())
            }
            ["release"] => {
                current = None;
                "released".to_owned()
            }
            _ => return Err(format!("unknown request `{line}`").into()),
        };
        writeln!(output, "{answer}")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answers(requests: &str) -> Result<String> {
        let mut output = Vec::new();
        serve("test", requests.as_bytes(), &mut output, |name, rows, offset| match name {
            "known" => Ok(Prepared {
                probes: vec![rows as f64, offset as f64 + 0.5],
                time: Box::new(|calls| Ok(Duration::from_micros(calls))),
            }),
            _ => Err("not\nhere".into()),
        })?;
        Ok(String::from_utf8(output)?)
    }

    #[test]
    fn each_request_gets_one_line() {
        assert_eq!(
            answers("prepare other 1 0\nprepare known 8 1\ntime 3\nrelease\n").unwrap(),
            "peer test\nmissing not here\nready 8 1.5\ntook 3000\nreleased\n"
        );
        assert!(answers("prepare known 8 0\nrelease\ntime 1\n").is_err());
    }

    #[test]
    fn probes_include_both_ends() {
        assert_eq!(probe_positions(0).count(), 0);
        assert_eq!(probe_positions(1).collect::<Vec<_>>(), [0]);
        assert_eq!(probe_positions(3).collect::<Vec<_>>(), [0, 1, 2]);
        assert_eq!(probe_positions(1000).last(), Some(999));
    }
}
