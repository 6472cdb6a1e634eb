//! A peer in another process. `zipwise_peer` describes the protocol.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use crate::Result;
use crate::contestant::Contestant;

const TORCH_SCRIPT: &str = include_str!("../../peers/torch_peer.py");

pub(super) struct Peer {
    pub(super) description: String,
    pub(super) ended: bool,
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    /// Starts the peers side by side, and waits until each is idle.
    pub(super) fn start_all(
        chosen: impl Iterator<Item = Contestant>,
        out: &Path,
    ) -> BTreeMap<Contestant, Result<Self>> {
        let started: Vec<_> = chosen.map(|who| (who, Self::start(who, out))).collect();
        let greet = |mut peer: Self| {
            peer.description = peer.answer("peer")?;
            Ok(peer)
        };
        started.into_iter().map(|(who, peer)| (who, peer.and_then(greet))).collect()
    }

    /// Starts again each peer that has crashed, so that it loses one workload only.
    pub(super) fn revive(peers: &mut BTreeMap<Contestant, Result<Self>>, out: &Path) {
        let crashed = peers.iter().filter(|(_, peer)| peer.as_ref().is_ok_and(|peer| peer.ended));
        let revived = Self::start_all(crashed.map(|(&who, _)| who), out);
        peers.extend(revived);
    }

    fn start(who: Contestant, out: &Path) -> Result<Self> {
        let mut command;
        if who == Contestant::Torch {
            let script = out.join("torch_peer.py");
            std::fs::write(&script, TORCH_SCRIPT)?;
            command = Command::new("python3");
            command.arg(script);
        } else {
            let name = format!("zipwise-peer-{}{}", who.key(), std::env::consts::EXE_SUFFIX);
            // `cargo bench` runs this program from a folder below the other programs.
            let this = std::env::current_exe()?;
            let mut places = this.ancestors().skip(1).take(2).map(|folder| folder.join(&name));
            let program = places.find(|path| path.is_file());
            command = Command::new(program.ok_or(format!("{name} has not been built"))?);
        }
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self { description: String::new(), ended: false, child, answers })
    }

    /// The probes of the workload's first call, or why the peer does not run it.
    pub(super) fn prepare(&mut self, name: &str, rows: usize, offset: usize) -> Result<Vec<f64>> {
        let probes = self.ask(&format!("prepare {name} {rows} {offset}"), "ready")?;
        Ok(probes.split_whitespace().map(str::parse).collect::<std::result::Result<_, _>>()?)
    }

    pub(super) fn time(&mut self, calls: u64) -> Result<Duration> {
        Ok(Duration::from_nanos(self.ask(&format!("time {calls}"), "took")?.parse()?))
    }

    pub(super) fn release(&mut self) -> Result<()> {
        self.ask("release", "released").map(drop)
    }

    fn ask(&mut self, request: &str, expected: &str) -> Result<String> {
        let requests = self.child.stdin.as_mut().expect("it is piped");
        // A peer that has ended cannot be written to. Reading its answer reports that.
        let _ = requests.write_all(format!("{request}\n").as_bytes());
        self.answer(expected)
    }

    /// The rest of the next line that starts with `expected`. Libraries' stray lines go to the log.
    fn answer(&mut self, expected: &str) -> Result<String> {
        for line in (&mut self.answers).lines() {
            let line = line?;
            match line.split_once(' ').unwrap_or((&line, "")) {
                (word, rest) if word == expected => return Ok(rest.to_owned()),
                ("missing", why) => return Err(why.into()),
                _ => eprintln!("{line}"),
            }
        }
        self.ended = true;
        Err(format!("its process ended with {}", self.child.wait()?).into())
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes the peer's input, which ends it.
        let _ = self.child.wait();
    }
}
