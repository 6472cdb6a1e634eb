//! A workload's two charts, as inline SVG.

use std::collections::BTreeSet;

use super::sections::{count, speed};
use crate::contestant::Contestant::{self, *};
use crate::measure::Workload;
use crate::results::{Figure, Results};

const WIDTH: f64 = 520.0;

fn svg(label: &str, height: f64, body: &str) -> String {
    format!(
        "<svg viewBox=\"0 0 {WIDTH} {height}\" role=img aria-label=\"{label}\">\n{body}</svg>\n"
    )
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x={x:.1} y={y:.1} text-anchor={anchor}>{words}</text>\n")
}

fn coloured(who: Contestant, body: &str) -> String {
    let class = if who.is_zipwise() { who.key() } else { "peer".to_owned() };
    format!("<g class={class}>{body}</g>\n")
}

/// A backend's speed over that of its fastest peer, for each workload: bars to either side of 1.
pub(super) fn overview(results: &Results, backend: Contestant) -> Option<String> {
    let (middle, doubling, pitch) = (255.0, 115.0, 20.0);
    let (mut body, mut y) = (text(middle, 12.0, "middle", "1"), 20.0);
    body += &text(middle - 14.0, 12.0, "end", "← slower");
    body += &text(middle + 14.0, 12.0, "start", &format!("{} is faster →", backend.label()));
    let top = y;
    for workload in results.workloads().filter(|workload| workload.offset() == 0) {
        let ratio = |&peer: &Contestant| Some((peer, results.ratio(workload, backend, peer)?));
        let ratios = backend.peers().iter().filter_map(ratio);
        let Some((peer, ratio)) = ratios.min_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
        let reach = doubling * ratio.log2().clamp(-1.0, 1.0);
        let (x, width) = (middle + reach.min(0.0), reach.abs().max(1.0));
        body += &text(0.0, y + 12.0, "start", workload.name);
        body += &coloured(backend, &format!("<rect x={x:.1} y={y} width={width:.1} height=15 />"));
        let label = format!("{ratio:.2} of {}", peer.label());
        body += &text(middle + reach.max(0.0) + 6.0, y + 12.0, "start", &label);
        y += pitch;
    }
    body += &format!("<line x1={middle} x2={middle} y1={top} y2={y} />");
    (y > top).then(|| svg("Speed over the fastest peer's", y, &body))
}

/// Each backend beside its peers, at their largest sizes. Each backend has a scale of its own.
pub(super) fn bars(results: &Results, workload: &Workload) -> String {
    let (left, longest, pitch) = (100.0, 320.0, 24.0);
    let length = |figure: &Figure| match workload.group.is_per_call() {
        true => figure.seconds,
        false => figure.gb_per_s,
    };
    let (mut body, mut y) = (String::new(), 0.0);
    for backend in [Gpu, Cpu] {
        let all = [backend].into_iter().chain(backend.peers().iter().copied());
        let figures: Vec<_> =
            all.filter_map(|who| Some((who, results.headline(workload, who)?))).collect();
        let Some(most) = figures.iter().map(|(_, figure)| length(figure)).reduce(f64::max) else {
            continue;
        };
        for (who, figure) in figures {
            let width = longest * length(&figure) / most;
            let value = format!("{} at {}", speed(workload, figure), count(figure.rows));
            body += &text(left - 8.0, y + 14.0, "end", who.label());
            body += &coloured(who, &format!("<rect x={left} y={y} width={width:.1} height=19 />"));
            body += &text(left + width + 6.0, y + 14.0, "start", &value);
            y += pitch;
        }
        y += pitch / 2.0;
    }
    svg("Each backend beside its peers", y, &body)
}

/// GB/s against rows for each backend, on logarithmic axes. It needs two sizes.
pub(super) fn curves(results: &Results, workload: &Workload) -> Option<String> {
    let (left, right, top, bottom) = (52.0, WIDTH - 24.0, 30.0, 200.0);
    let series = Contestant::ZIPWISE.map(|who| (who, results.series(workload, who)));
    let all = || series.iter().flat_map(|(_, figures)| figures);
    let sizes: BTreeSet<usize> = all().map(|figure| figure.rows).collect();
    let (fewest, most) = ((*sizes.first()? as f64).log2(), (*sizes.last()? as f64).log2());
    if fewest == most {
        return None;
    }
    let decades = || all().map(|figure| figure.gb_per_s.log10());
    let (low, high) =
        (decades().reduce(f64::min)?.floor(), decades().reduce(f64::max)?.floor() + 1.0);
    let x = |rows: usize| left + (right - left) * ((rows as f64).log2() - fewest) / (most - fewest);
    let y = |decade: f64| bottom - (bottom - top) * (decade - low) / (high - low);

    let mut body = text(left - 8.0, 12.0, "end", "GB/s");
    body += &text((left + right) / 2.0, bottom + 34.0, "middle", "rows");
    for decade in low as i32..=high as i32 {
        let y = y(decade.into());
        body += &format!("<line x1={left} x2={right} y1={y:.1} y2={y:.1} />");
        let decimals = (-decade).max(0) as usize;
        body += &text(left - 8.0, y + 4.0, "end", &format!("{:.decimals$}", 10_f64.powi(decade)));
    }
    // Labels come from the largest size down, and one that would touch its neighbour is left out.
    let mut free = f64::INFINITY;
    for &rows in sizes.iter().rev() {
        if x(rows) < free {
            body += &text(x(rows), bottom + 18.0, "middle", &count(rows));
            free = x(rows) - 36.0;
        }
    }
    for (slot, (who, figures)) in
        series.iter().filter(|(_, figures)| !figures.is_empty()).enumerate()
    {
        let mut marks = text(left + 80.0 + 140.0 * slot as f64, 12.0, "middle", who.label());
        let mut points = String::new();
        for &figure in figures {
            let (x, y) = (x(figure.rows), y(figure.gb_per_s.log10()));
            let tip = format!("{} GB/s at {} rows", speed(workload, figure), count(figure.rows));
            marks += &format!("<circle cx={x:.1} cy={y:.1} r=3.5><title>{tip}</title></circle>");
            points += &format!("{x:.1},{y:.1} ");
        }
        body += &coloured(*who, &format!("<polyline points=\"{points}\" />{marks}"));
    }
    Some(svg("GB/s against rows", bottom + 40.0, &body))
}
