//! What a report says, whatever its notation.

use std::collections::BTreeSet;

use super::table::Table;
use crate::contestant::Contestant::{self, *};
use crate::events::{Outcome, Point};
use crate::group::Group;
use crate::measure::Workload;
use crate::results::{Figure, Results};

pub(super) const METHOD: &str = "\
A time is criterion's median wall time of one call, over ten batches of calls. A batch ends when its \
last call has finished. Peers in other processes run their batches at criterion's request. GB/s counts \
each input read once and each output written once, so sizes that fit a cache can pass the memory's \
bandwidth. All contestants get the same random inputs. Before it is timed at a size, each zipwise backend \
must give the CPU backend's bits in every row. Peers and fast_math() must agree with it, but for \
rounding, in 64 rows spread over each output. A workload that zipwise fails shows no figure.";

pub(super) struct Section {
    pub(super) title: &'static str,
    pub(super) note: &'static str,
    pub(super) table: Table,
}

/// The sections that have something to say.
pub(super) fn all(results: &Results) -> Vec<Section> {
    let sections = [
        Section {
            title: "Against CUDA",
            note: "zipwise's speed over that of CUB, or of a plain CUDA kernel where CUB lacks the \
                   algorithm. A workload in which zipwise skips work that its peer does enters no mean.",
            table: against_cuda(results),
        },
        Section {
            title: "From a cold start",
            note: "A first call compiles its shaders, with the driver's cache off. After 4 idle \
                   seconds, 15 triads are timed against the same when warm.",
            table: cold(results),
        },
        Section { title: "Machine", note: "Where this report was made.", table: machine(results) },
        Section {
            title: "GPU",
            note: "A peer's column is zipwise's speed over the peer's, so above 1 zipwise is faster. \
                   The peer's own figure is in brackets.",
            table: backend(results, Gpu),
        },
        Section { title: "CPU", note: "Read as the GPU's table.", table: backend(results, Cpu) },
        Section {
            title: "Rows from which the GPU pays",
            note: "The smallest size measured from which the GPU stays ahead of zipwise on the CPU. \
                   With transfers, every call moves its inputs and outputs.",
            table: payoff(results),
        },
        Section { title: "Failures", note: "These were not timed.", table: failures(results) },
    ];
    sections.into_iter().filter(|section| !section.table.rows.is_empty()).collect()
}

fn machine(results: &Results) -> Table {
    let machine = &results.machine;
    let row = |part: &str, value: &str| vec![part.to_owned(), value.to_owned()];
    let mut rows = vec![
        row("Command", &results.command),
        row("zipwise", &results.version),
        row("GPU", &machine.gpu),
        row("Driver", &machine.driver),
        row("CPU", &machine.cpu),
    ];
    rows.extend(machine.peers.iter().map(|(who, about)| row(who.label(), about)));
    for (who, part) in [(Gpu, "Fastest GPU copy"), (Cpu, "Fastest CPU copy")] {
        rows.extend(
            results.copy_bandwidth(who).map(|gb| row(part, &format!("{} GB/s", number(gb)))),
        );
    }
    Table::new(["Part", "Description"], rows)
}

fn backend(results: &Results, who: Contestant) -> Table {
    let took_part =
        |peer: &Contestant| results.points.iter().any(|point| point.contestant == *peer);
    let peers: Vec<_> = who.peers().iter().copied().filter(took_part).collect();
    let row = |workload: &Workload| {
        let ours = results.headline(workload, who)?;
        let streams = !workload.group.is_per_call();
        let copy = results.copy_bandwidth(who).filter(|_| streams);
        let mut row = vec![
            workload.name.to_owned(),
            count(ours.rows),
            time(ours.seconds),
            if streams { number(ours.gb_per_s) } else { String::new() },
            copy.map_or(String::new(), |copy| format!("{:.0}%", 100.0 * ours.gb_per_s / copy)),
        ];
        if who == Gpu {
            row.insert(3, results.first_call(workload).map(time).unwrap_or_default());
        }
        row.extend(peers.iter().map(|&peer| comparison(results, workload, who, peer)));
        Some(row)
    };
    let mut head = vec!["Workload", "Rows", "Time", "GB/s", "Of copy"];
    if who == Gpu {
        head.insert(3, "First call");
    }
    let head = head.into_iter().chain(peers.iter().map(|peer| peer.label()));
    Table::new(head, results.workloads().filter_map(row).collect())
}

fn comparison(results: &Results, workload: &Workload, who: Contestant, peer: Contestant) -> String {
    let theirs = results.headline(workload, peer);
    if let Some((ratio, theirs)) = results.ratio(workload, who, peer).zip(theirs) {
        let digits = if ratio < 2.0 { 3 } else { 1 };
        return format!("{ratio:.digits$} ({})", speed(workload, theirs));
    }
    let point = results.points_of(workload).find(|point| point.contestant == peer);
    match point.map(|point| &point.outcome) {
        Some(Outcome::Missing(_)) => "missing",
        Some(Outcome::Failed(_)) => "failed",
        _ => "",
    }
    .to_owned()
}

fn against_cuda(results: &Results) -> Table {
    let row = |(work, groups): (&str, &[Group])| {
        let (mean, (least, name)) = results.against_cuda(groups)?;
        Some(vec![work.to_owned(), format!("{mean:.3}"), format!("{least:.3} ({name})")])
    };
    let sets: [(_, &[_]); _] = [
        ("Everyday work", &[Group::Everyday]),
        ("Tuned maps and reductions", &[Group::Maps, Group::Reductions]),
        ("The same, with inputs offset by one", &[Group::Offset]),
    ];
    Table::new(["Work", "Geometric mean", "Lowest"], sets.into_iter().filter_map(row).collect())
}

fn cold(results: &Results) -> Table {
    let everyday = results.workloads().filter(|workload| workload.group == Group::Everyday);
    let first_calls = everyday.filter_map(|work| Some((results.first_call(work)?, work.name)));
    let slowest = first_calls.max_by(|a, b| a.0.total_cmp(&b.0));
    let rows = [
        ("Speed after a pause", results.after_pause().map(|share| format!("{share:.3}"))),
        (
            "Slowest first call of everyday work",
            slowest.map(|(seconds, name)| format!("{} ({name})", time(seconds))),
        ),
    ];
    let row = |(what, figure): (&str, Option<String>)| Some(vec![what.to_owned(), figure?]);
    Table::new(["Measure", "Figure"], rows.into_iter().filter_map(row).collect())
}

fn payoff(results: &Results) -> Table {
    let row = |workload: &Workload| {
        let largest = count(results.headline(workload, Cpu)?.rows);
        let cell = |who| {
            Some(results.pays_from(workload, who)?.map_or(format!("not up to {largest}"), count))
        };
        Some(vec![workload.name.to_owned(), cell(Gpu)?, cell(Streamed).unwrap_or_default()])
    };
    let head = ["Workload", "Data on the GPU", "With transfers"];
    Table::new(head, results.workloads().filter_map(row).collect())
}

fn failures(results: &Results) -> Table {
    let row = |Point { workload, contestant, rows, outcome, .. }: &Point| match outcome {
        Outcome::Failed(why) => {
            Some(vec![workload.clone(), contestant.label().to_owned(), count(*rows), why.clone()])
        }
        _ => None,
    };
    let head = ["Workload", "Contestant", "Rows", "Why"];
    Table::new(head, results.points.iter().filter_map(row).collect())
}

/// A workload's speed on each backend at each size.
pub(super) fn sizes(results: &Results, workload: &Workload) -> Table {
    let series = Contestant::ZIPWISE.map(|who| (who, results.series(workload, who)));
    let series: Vec<_> = series.into_iter().filter(|(_, figures)| !figures.is_empty()).collect();
    let all = series.iter().flat_map(|(_, figures)| figures);
    let row = |rows: usize| {
        let cell = |(_, figures): &(_, Vec<Figure>)| {
            let figure = figures.iter().find(|figure| figure.rows == rows);
            figure.map_or(String::new(), |&figure| speed(workload, figure))
        };
        [count(rows)].into_iter().chain(series.iter().map(cell)).collect()
    };
    let rows =
        all.map(|figure| figure.rows).collect::<BTreeSet<_>>().into_iter().map(row).collect();
    Table::new(["Rows"].into_iter().chain(series.iter().map(|(who, _)| who.label())), rows)
}

pub(super) fn about(workload: &Workload) -> String {
    let offset = if workload.offset() > 0 { ", with inputs offset by one element" } else { "" };
    let unit = match workload.group.is_per_call() {
        true => "Time per call".to_owned(),
        false => format!("GB/s, at {} bytes a row", workload.row_bytes),
    };
    let flags = match workload.group {
        Group::Floats if workload.exact => ". CUDA is built with -fmad=false",
        Group::Floats => ". Both sides use their fast math",
        _ => "",
    };
    format!("{}{offset}{flags}. {unit}", workload.about)
}

/// GB/s, or the time where that is what matters.
pub(super) fn speed(workload: &Workload, figure: Figure) -> String {
    if workload.group.is_per_call() { time(figure.seconds) } else { number(figure.gb_per_s) }
}

pub(super) fn count(rows: usize) -> String {
    if rows.is_power_of_two() { format!("2^{}", rows.ilog2()) } else { rows.to_string() }
}

/// At least three significant digits.
fn number(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) =
        units.into_iter().find(|(scale, _)| seconds >= *scale).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", number(seconds / scale))
}
