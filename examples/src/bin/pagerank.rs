//! PageRank on a power-law graph. The links into each page are a segment, so one page with a million
//! of them is shared out like a million pages with one.
//!
//! Usage: `pagerank [LOG2_OF_PAGES] [TIMED_RUNS]`

use zipwise::prelude::*;
use zipwise_examples::problems::pagerank::{self, DAMPING, ROUNDS};
use zipwise_examples::{Result, device, expect_all_close, expect_close, measure, size};

struct Graph {
    /// The source of each link, in the order of their targets.
    sources: Array<u32>,
    targets: Segments,
    /// The links out of each page.
    degrees: Array<u32>,
}

impl Graph {
    fn new(dev: &Device, pages: usize, sources: &[u32], targets: &[u32]) -> zipwise::Result<Graph> {
        let (targets, sources) = zip((targets, sources))
            .sort_by_key(dev, kernel!(|target: u32, source: u32| (target, source)))?;
        let start = kernel!(|page: usize| targets.partition_point(|&target| target < page as u32));
        let targets = Segments::from_offsets(dev, indices(pages + 1).map(start))?;
        let mut degrees = dev.filled(pages, 0_u32)?;
        let ones = zip((&sources,)).map(kernel!(|source: u32| (source, 1_u32)));
        ones.scatter_add(dev, &mut degrees)?;
        Ok(Graph { sources, targets, degrees })
    }

    fn ranks(&self, dev: &Device) -> zipwise::Result<Array<f32>> {
        let pages = self.degrees.len();
        let mut ranks = dev.filled(pages, 1.0 / pages as f32)?;
        let mut shares = dev.filled(pages, 0.0_f32)?;
        for _ in 0..ROUNDS {
            // A page shares its rank among its links. The rank of one with none goes to all pages.
            let share_out = kernel!(|share: &mut f32, rank: f32, degree: u32| {
                *share = rank / degree.max(1) as f32;
                if degree == 0 { rank } else { 0.0 }
            });
            let stranded =
                zip((&mut shares, &ranks, &self.degrees)).map(share_out).sum_later(dev)?;
            let inflows = zip((&self.sources,))
                .map(kernel!(|source: u32| shares[source as usize]))
                .sum_segments(dev, &self.targets)?;
            let rank = kernel!(|inflow: f32| {
                (1.0 - DAMPING + DAMPING * stranded.get()) / pages as f32 + DAMPING * inflow
            });
            transform(dev, (&inflows,), &mut ranks, rank)?;
        }
        Ok(ranks)
    }
}

fn main() -> Result {
    let dev = device()?;
    let scale = size("scale", 10, 1..=27)?;
    let (sources, targets) = pagerank::links(scale);
    let graph = Graph::new(&dev, 1 << scale, &sources, &targets)?;

    let ranks = measure::on_device(&dev, || graph.ranks(&dev))?;
    let by_rank = kernel!(|rank: f32, _page: usize| rank);
    let (_, best) = zip((&ranks, indices(ranks.len()))).top_k(&dev, 5, by_rank)?;
    println!("The first pages: {:?}", best.to_vec()?);
    expect_close("All ranks together", zip((&ranks,)).sum::<f32>(&dev)?.into(), 1.0, 1e-5)?;

    let ranks = ranks.to_vec()?;
    measure::print_digest(ranks.iter().map(|rank| rank.to_bits()));
    let graph = pagerank::Graph::new(ranks.len(), &sources, &targets);
    let plain = measure::with_rayon(|| graph.solve())?;
    expect_all_close("Ranks that agree with rayon's", &ranks, &plain, (1e-5, 0.0))
}
