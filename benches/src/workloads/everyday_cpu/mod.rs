//! Everyday work on the CPU, beside the rayon loop that a careful programmer would write.
//!
//! Both sides use the same memory, and the widest vector instructions that the processor has.

mod algorithms;
mod loops;
mod maps;
mod order;
mod segments;
mod stencils;

use rayon::prelude::*;
use zipwise::Edge;

use crate::group::Group;
use crate::measure::Workload;

/// A workload of `2^log` rows.
macro_rules! work {
    ($name:literal, $run:expr, $log:literal, $row_bytes:expr, $about:expr) => {
        Workload::new(concat!("cpu_", $name), Group::Cores, 1 << $log, $row_bytes, $run, $about)
    };
}

/// Workloads of 2^24 rows, each a name, the bytes of a row, a function, and a description.
macro_rules! relational {
    ($($name:literal, $row_bytes:literal, $run:expr, $about:literal;)*) => {
        &[$(work!($name, $run, 24, $row_bytes, $about)),*]
    };
}

/// A stencil under each edge.
macro_rules! stencil {
    ($name:ident, $outside:literal, $log:literal, $row_bytes:expr, $about:literal) => {
        stencil!(@ $name, $log, $row_bytes, $about, "wrap" Edge::Wrap, "clamp" Edge::Clamp,
            "mirror" Edge::Mirror, "constant" Edge::Constant($outside))
    };
    (@ $name:ident, $log:literal, $row_bytes:expr, $about:literal, $($mode:literal $edge:expr),*) => {
        &[$(Workload::new(
            concat!("cpu_", stringify!($name), "_", $mode),
            Group::Cores,
            1 << $log,
            $row_bytes,
            |trial| stencils::$name(trial, $edge),
            $about,
        )),*]
    };
}

pub(super) const WORKLOADS: [&[Workload]; 5] = [
    stencil!(life, 0, 26, 2, "A step of Life on bytes"),
    stencil!(cross, 0.5, 24, 8, "A 5-point stencil of f32s"),
    stencil!(blur, 0.5, 24, 8, "A weighted 5 x 5 blur of f32s"),
    &[
        work!("grid3", stencils::grid3, 24, 8, "A 7-point stencil over a Grid3"),
        work!(
            "stencil7",
            stencils::indexed,
            24,
            8,
            "The same by i % e, i / e % e and indexed reads"
        ),
        work!("reverse", maps::reverse, 24, 8, "x[n - 1 - i]"),
        work!("transpose", maps::transpose, 24, 8, "x[i % h * w + i / h], on both sides"),
        work!("gather", maps::gather, 24, 8, "Random reads of a table of 2^18 f32s"),
        work!("add_bias", maps::add_bias, 24, 8, "x + bias[i % 1000]"),
        work!("rem_u64", maps::rem_u64, 24, 16, "k % m of u64s, with m captured"),
        work!("gelu", maps::gelu, 24, 8, "GELU with tanh"),
        work!("search", loops::search, 22, 8, "partition_point in a table of 2^18 u32s"),
        work!("fir", loops::fir, 24, 8, "A filter of 15 captured taps along a signal"),
        work!(
            "spmv",
            loops::spmv,
            20,
            140,
            "A CSR matrix of 8 to 24 entries a row, times a vector"
        ),
        work!("mandelbrot", loops::mandelbrot, 22, 4, "Up to 256 rounds for each pixel"),
        work!("forces", loops::forces, 15, 28, "The pull of all bodies on each"),
        work!("nearest", loops::nearest, 20, 68, "The nearest of 64 centres to each [f32; 16]"),
        work!("dot", algorithms::dot, 24, 8, "A dot product of f32s"),
        work!("greatest_at", algorithms::greatest_at, 24, 4, "The greatest f32 with its place"),
        work!("count", algorithms::count, 24, 4, "The number of positive f32s"),
        work!("scan", algorithms::scan, 24, 16, "An inclusive sum of u64s"),
        work!("filter", algorithms::filter, 24, 6, "The even half of random u32s"),
        work!("histogram", algorithms::histogram, 24, 1, "Counts of bytes in 256 bins"),
        work!("sort_pairs", algorithms::sort_pairs, 24, 16, "A stable sort of (u32, f32) pairs"),
    ],
    relational! {
        "row_sums_4", 5, |trial| segments::row_sums(trial, 4), "Sums of rows of 4 f32s";
        "row_sums_64", 4, |trial| segments::row_sums(trial, 64), "Sums of rows of 64";
        "row_sums_4096", 4, |trial| segments::row_sums(trial, 4096), "Sums of rows of 4096";
        "row_sums_1m", 4, |trial| segments::row_sums(trial, 1 << 20), "Sums of rows of 2^20";
        "column_sums_4", 5, |trial| segments::column_sums(trial, 4), "Sums of columns of 4 f32s";
        "column_sums_64", 4, |trial| segments::column_sums(trial, 64), "Sums of columns of 64";
        "column_sums_4096", 4, |trial| segments::column_sums(trial, 4096), "Sums of columns of 4096";
        "column_sums_1m", 4, |trial| segments::column_sums(trial, 1 << 20), "Sums of columns of 2^20";
        "power_law_sums", 5, segments::power_law_sums, "Sums of segments whose lengths follow a power law";
        "merge", 8, order::merge, "Two sorted columns of u32s as one";
        "set_union", 8, order::set_union, "The union of two sorted columns";
        "partition", 8, order::partition, "The even u32s, and the odd ones";
        "sort_by", 8, order::sort_by, "A stable sort of u32s by a comparison";
        "top_100", 4, order::top_100, "The 100 greatest f32s";
        "add_u32_100", 8, |trial| segments::add_u32(trial, 100), "scatter_add of u32s into 100 positions";
        "add_u32_1m", 8, |trial| segments::add_u32(trial, 1 << 20), "scatter_add of u32s into 2^20 positions";
        "add_f32_100", 8, |trial| segments::add_f32(trial, 100), "scatter_add of f32s into 100 positions";
        "add_f32_1m", 8, |trial| segments::add_f32(trial, 1 << 20), "scatter_add of f32s into 2^20 positions";
        "group_by_100", 8, |trial| segments::group_by(trial, 100), "Sums of f32s for 100 unsorted keys";
        "group_by_1m", 8, |trial| segments::group_by(trial, 1 << 20), "Sums of f32s for 2^20 unsorted keys";
    },
];

/// The rows in one task of a peer.
const CHUNK: usize = 1 << 14;

/// `len` zeros, on huge pages that are not yet touched.
fn fresh<T: Copy + Default>(len: usize) -> Vec<T> {
    let zeros = vec![T::default(); len];
    #[cfg(target_os = "linux")]
    {
        let (start, bytes) = (zeros.as_ptr().cast::<u8>(), size_of_val(&zeros[..]));
        let skipped = start.align_offset(4096).min(bytes);
        // SAFETY: the pages are the vector's, and the advice changes no byte.
        unsafe { libc::madvise(start.add(skipped) as _, bytes - skipped, libc::MADV_HUGEPAGE) };
    }
    zeros
}

/// Runs `work`, which is inlined, with the instructions that `target-cpu=native` would allow.
#[multiversion::multiversion(targets(
    "x86_64+avx2+bmi1+bmi2+f16c+fma+lzcnt+popcnt+avx512f+avx512bw+avx512cd+avx512dq+avx512vl",
    "x86_64+avx2+bmi1+bmi2+f16c+fma+lzcnt+popcnt",
))]
fn widest<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}

/// Has `fill` write each piece of `len` rows, in parallel. It also gets the piece's first row.
fn in_pieces<T: Send>(out: &mut [T], len: usize, fill: impl Fn(usize, &mut [T]) + Sync) {
    out.par_chunks_mut(len).enumerate().for_each(|(piece, out)| {
        widest(
            #[inline(always)]
            || fill(piece * len, out),
        );
    });
}

/// Writes `value` of each of `inputs`, in parallel.
fn each<I: Copy + Sync, T: Send>(out: &mut [T], inputs: &[I], value: impl Fn(I) -> T + Sync) {
    let len = CHUNK.min(out.len().div_ceil(16 * rayon::current_num_threads()));
    in_pieces(
        out,
        len,
        #[inline(always)]
        |first, out| {
            for (out, &input) in out.iter_mut().zip(&inputs[first..]) {
                *out = value(input);
            }
        },
    );
}
