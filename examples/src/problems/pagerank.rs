//! PageRank on a graph whose degrees follow a power law.

use rayon::prelude::*;
use zipwise::random::Philox;

/// The chance that a reader follows a link, rather than jump anywhere.
pub const DAMPING: f32 = 0.85;
/// The steps of the power method.
pub const ROUNDS: usize = 20;
const LINKS_PER_PAGE: usize = 16;

/// The sources and targets of the links among `2^scale` pages. It is an R-MAT graph with Graph500's
/// chances: each link picks a quarter of the adjacency matrix, then a quarter of that, and so on.
pub fn links(scale: u32) -> (Vec<u32>, Vec<u32>) {
    let link = |at: usize| {
        let mut random = Philox::new(1, at as u64);
        (0..scale).fold((0, 0), |(source, target), _| match random.uniform_f32() {
            ..0.57 => (2 * source, 2 * target),
            ..0.76 => (2 * source, 2 * target + 1),
            ..0.95 => (2 * source + 1, 2 * target),
            _ => (2 * source + 1, 2 * target + 1),
        })
    };
    (0..LINKS_PER_PAGE << scale).into_par_iter().map(link).unzip()
}

/// The links, by their target.
pub struct Graph {
    offsets: Vec<usize>,
    sources: Vec<u32>,
    degrees: Vec<u32>,
}

impl Graph {
    /// Sorts the links.
    pub fn new(pages: usize, sources: &[u32], targets: &[u32]) -> Graph {
        let mut links: Vec<_> = targets.iter().copied().zip(sources.iter().copied()).collect();
        links.par_sort_unstable();
        let mut degrees = vec![0; pages];
        sources.iter().for_each(|&source| degrees[source as usize] += 1);
        let start = |page| links.partition_point(|&(target, _)| (target as usize) < page);
        let offsets = (0..=pages).into_par_iter().map(start).collect();
        Graph { offsets, sources: links.iter().map(|&(_, source)| source).collect(), degrees }
    }

    /// The rank of each page.
    pub fn solve(&self) -> Vec<f32> {
        let pages = self.degrees.len();
        let (mut ranks, mut shares) = (vec![1.0 / pages as f32; pages], vec![0.0; pages]);
        for _ in 0..ROUNDS {
            let each_page = (&mut shares, &ranks, &self.degrees).into_par_iter();
            let stranded = each_page.map(|(share, &rank, &degree)| {
                *share = rank / degree.max(1) as f32;
                if degree == 0 { rank as f64 } else { 0.0 }
            });
            let base = (1.0 - DAMPING + DAMPING * stranded.sum::<f64>() as f32) / pages as f32;
            ranks.par_iter_mut().zip(self.offsets.par_windows(2)).for_each(|(rank, ends)| {
                let sources = self.sources[ends[0]..ends[1]].iter();
                let inflow: f64 = sources.map(|&source| shares[source as usize] as f64).sum();
                *rank = base + DAMPING * inflow as f32;
            });
        }
        ranks
    }
}
