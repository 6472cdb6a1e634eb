//! The report as one page that loads nothing and runs no script.

use super::chart;
use super::sections::{self, METHOD, Section};
use super::table::escape_html;
use crate::contestant::Contestant::{Cpu, Gpu};
use crate::events::Outcome;
use crate::measure::Workload;
use crate::results::Results;

pub(super) fn page(results: &Results) -> String {
    let section = |Section { title, note, table }| {
        format!("<h2>{title}</h2>\n<p>{note}</p>\n{}", table.html())
    };
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <title>zipwise on {gpu}</title>\n<style>\n{style}</style>\n<h1>zipwise on {gpu}</h1>\n\
         <p>zipwise's speed over that of the fastest peer in each workload. Bars are logarithmic, \
         and end at half and double.</p>\n<div class=charts>\n{overview}</div>\n\
         {sections}<h2>Method</h2>\n<p>{METHOD}</p>\n<h2>Workloads</h2>\n{workloads}</html>\n",
        gpu = escape_html(&results.machine.gpu),
        style = include_str!("style.css"),
        overview = [Gpu, Cpu].map(|who| chart::overview(results, who).unwrap_or_default()).concat(),
        sections = sections::all(results).into_iter().map(section).collect::<String>(),
        workloads = results.workloads().map(|workload| card(results, workload)).collect::<String>(),
    )
}

fn card(results: &Results, workload: &Workload) -> String {
    let mut missing = String::new();
    for point in results.points_of(workload) {
        if let Outcome::Missing(why) = &point.outcome {
            let note = escape_html(&format!("{} is missing: {why}. ", point.contestant.label()));
            missing += if missing.contains(&note) { "" } else { &note };
        }
    }
    format!(
        "<section>\n<h3>{}</h3>\n<p>{}.</p>\n<div class=charts>\n{}{}</div>\n\
         <p class=faint>{missing}</p>\n</section>\n",
        workload.name,
        escape_html(&sections::about(workload)),
        chart::bars(results, workload),
        chart::curves(results, workload).unwrap_or_default(),
    )
}
