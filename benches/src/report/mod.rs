//! The results as text, Markdown, JSON and a self-contained HTML page.

mod chart;
mod html;
mod sections;
mod table;

use std::fs;
use std::path::Path;

use crate::Result;
use crate::contestant::Contestant;
use crate::results::Results;
use crate::workloads;
use sections::{METHOD, Section};

/// One workload's headline figures on one line.
pub(crate) fn line(results: &Results, name: &str) -> String {
    let figure = |who: Contestant| {
        let workload = workloads::find(name)?;
        Some(format!(
            "  {} {}",
            who.key(),
            sections::speed(workload, results.headline(workload, who)?)
        ))
    };
    format!("{name:<18}{}", Contestant::ALL.into_iter().filter_map(figure).collect::<String>())
}

pub(crate) fn text(results: &Results) -> String {
    let section = |s: Section| format!("{}\n{}", s.title, s.table.text());
    sections::all(results).into_iter().map(section).collect::<Vec<_>>().join("\n")
}

fn markdown(results: &Results) -> String {
    let mut page = "# Benchmark report\n".to_owned();
    for Section { title, note, table } in sections::all(results) {
        page += &format!("\n## {title}\n\n{note}\n\n{}", table.markdown());
    }
    page += &format!("\n## Method\n\n{METHOD}\n\n## Speed against size\n");
    for workload in results.workloads() {
        let sizes = sections::sizes(results, workload).markdown();
        page += &format!("\n### {}\n\n{}.\n\n{sizes}", workload.name, sections::about(workload));
    }
    page
}

pub(crate) fn read(json: &Path) -> Result<Results> {
    let parse = || -> Result<Results> { Ok(serde_json::from_slice(&fs::read(json)?)?) };
    Ok(parse().map_err(|why| format!("cannot read {}: {why}", json.display()))?)
}

pub(crate) fn write(results: &Results, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("report.json"), serde_json::to_string(results)?.replace("},{", "},\n{"))?;
    fs::write(folder.join("report.md"), markdown(results))?;
    Ok(fs::write(folder.join("report.html"), html::page(results))?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contestant::Contestant::*;
    use crate::events::Outcome;
    use crate::group::Group;

    /// `triad_f32` at two sizes, where the GPU loses the smaller one.
    fn results() -> Results {
        let triad = workloads::find("triad_f32").unwrap();
        let point = |(who, rows, outcome)| triad.point(who, rows, outcome);
        let points = [
            (Gpu, 1 << 20, Outcome::Seconds(12.582912e-6)),
            (Gpu, 1 << 10, Outcome::Seconds(4e-6)),
            (Cpu, 1 << 20, Outcome::Seconds(100e-6)),
            (Cpu, 1 << 10, Outcome::Seconds(1e-6)),
            (Streamed, 1 << 20, Outcome::Seconds(200e-6)),
            (Streamed, 1 << 10, Outcome::Seconds(30e-6)),
            (Cuda, 1 << 20, Outcome::Seconds(6.291456e-6)),
            (Torch, 1 << 20, Outcome::Missing("PyTorch is not installed".into())),
        ];
        Results { points: points.map(point).into(), ..Results::default() }
    }

    #[test]
    fn a_row_has_the_speed_the_ratios_and_the_missing_peer() {
        let page = markdown(&results());
        assert!(
            page.contains("| triad_f32 | 2^20 | 12.6 µs |  | 1000 |  | 0.500 (2000) | missing |"),
            "{page}"
        );
        assert!(page.contains("| triad_f32 | 2^20 | not up to 2^20 |"), "{page}");
    }

    #[test]
    fn a_failed_cross_check_hides_the_workloads_figures() {
        let mut results = results();
        results.points[1].outcome = Outcome::Failed("its bits differ".into());
        for page in [markdown(&results), html::page(&results)] {
            assert!(page.contains("its bits differ"));
            assert!(!page.contains("12.6 µs") && !page.contains("(2000)"), "{page}");
        }
    }

    #[test]
    fn the_headline_takes_every_everyday_workload_and_none_that_skips_work() {
        let mut results = Results::default();
        for workload in workloads::all().filter(|workload| workload.group != Group::Floats) {
            let theirs = if workload.skips_work { 100.0 } else { 2.0 };
            let points = [(Gpu, 1.0), (Cuda, theirs)];
            results
                .points
                .extend(points.map(|(who, s)| workload.point(who, 1, Outcome::Seconds(s))));
        }
        let page = markdown(&results);
        assert!(page.contains("| Everyday work | 2.000 | 2.000 ("), "{page}");
        assert!(page.contains("| Tuned maps and reductions | 2.000 |"), "{page}");
        results.points.retain(|point| point.workload != "transpose" || point.contestant == Gpu);
        assert!(!markdown(&results).contains("| Everyday work |"));
    }

    #[test]
    fn device_names_stay_text() {
        let mut results = results();
        results.machine.gpu = "<script>a|b</script> & co".into();
        assert!(html::page(&results).contains("&lt;script&gt;a|b&lt;/script&gt; &amp; co"));
        assert!(markdown(&results).contains(r"\<script\>a\|b\</script\> \& co"));
    }
}
