//! Everyday work, written as the manual suggests. The peers are in `peers/cuda/everyday_*.cu`.

mod algorithms;
mod applied;
mod floats;
mod indexing;

use crate::group::Group;
use crate::measure::Workload;

/// A workload of `2^log` rows that is named after its function.
macro_rules! everyday {
    ($module:ident::$name:ident, $log:literal, $row_bytes:expr, $about:literal) => {
        Workload::new(
            stringify!($name),
            Group::Everyday,
            1 << $log,
            $row_bytes,
            |trial| trial.on_each_device($module::$name),
            $about,
        )
    };
}

const GELU: Workload = everyday!(floats::gelu_bf16, 26, 4, "GELU with tanh, bf16 in and out");
const NEAREST: Workload =
    everyday!(floats::nearest_centre, 22, 68, "The nearest of 64 centres to each [f32; 16]");
const MANDELBROT: Workload =
    everyday!(floats::mandelbrot, 24, 4, "Up to 256 rounds of the Mandelbrot map for each pixel");
const FORCES: Workload =
    everyday!(floats::forces, 18, 16, "The pull of 1024 captured bodies on each point");

pub(super) const WORKLOADS: &[Workload] = &[
    everyday!(indexing::stencil7, 24, 8, "A 7-point stencil by i % e, i / e % e and indexed reads"),
    everyday!(indexing::transpose, 26, 8, "A transpose by x[i % h * w + i / h]"),
    everyday!(indexing::rem_u64, 26, 16, "k % m of u64s, with m captured"),
    everyday!(indexing::gather, 26, 8, "Random reads of a table of 2^20 f32s"),
    everyday!(indexing::add_bias, 26, 8, "x + bias[i % 1000]"),
    everyday!(indexing::search, 24, 8, "partition_point in a sorted table of 2^18 u32s"),
    everyday!(indexing::spmv, 22, 140, "A CSR matrix of 8 to 24 entries a row, times a vector"),
    everyday!(indexing::blur5, 26, 8, "A 5-point stencil over a Grid with clamped edges"),
    everyday!(indexing::stencil_grid3, 24, 8, "A 7-point stencil over a Grid3 with clamped edges"),
    everyday!(indexing::fir, 26, 8, "A filter of 15 captured taps along a signal"),
    everyday!(floats::axpy_f16, 26, 6, "a·x + y, f16 in and out"),
    GELU,
    NEAREST,
    MANDELBROT,
    FORCES,
    everyday!(algorithms::dot_small, 20, 8, "A dot product of f32s, to the host"),
    everyday!(algorithms::greatest_at, 26, 4, "The greatest f32 with its place, by reduce"),
    everyday!(algorithms::scan_u64, 26, 16, "An inclusive sum of u64s"),
    everyday!(algorithms::reduce_by_key, 26, 8, "Sums of f32s, for u32 keys in runs of 16"),
    everyday!(algorithms::sort_pairs, 26, 16, "A stable sort of (u32, f32) pairs"),
    everyday!(algorithms::sort_small, 20, 8, "A sort of few u32s"),
    everyday!(algorithms::scatter, 26, 12, "f32s written through a permutation"),
    everyday!(algorithms::histogram, 26, 1, "Counts of bytes in 256 bins"),
    everyday!(applied::matmul, 22, 4, "A matrix product with a loop of 128 for each cell"),
    everyday!(applied::max_pool, 24, 20, "The greatest of each 2 by 2 cells"),
    everyday!(applied::embedding, 26, 8, "A vector of 256 f32s for each token"),
    everyday!(applied::gray, 26, 4, "The brightness of [u8; 3] pixels"),
    everyday!(applied::checksum, 24, 20, "A CRC of each 16 bytes, by a captured table"),
    everyday!(applied::adam, 26, 28, "A step of Adam, in place"),
    everyday!(applied::swiglu_bf16, 26, 6, "silu(a)·b, bf16 in and out"),
    everyday!(applied::haversine, 26, 12, "Distances on a sphere"),
    everyday!(applied::moments, 26, 4, "The sums of x and x², by reduce"),
    everyday!(applied::peaks, 26, 4, "The number of local maxima, by indexed reads"),
    everyday!(applied::unique, 26, 5, "The first of each run of equal u32s"),
    GELU.unfused_as("gelu_bf16+nofma"),
    GELU.fast_as("gelu_bf16+fast"),
    NEAREST.unfused_as("nearest_centre+nofma"),
    NEAREST.fast_as("nearest_centre+fast"),
    MANDELBROT.unfused_as("mandelbrot+nofma"),
    MANDELBROT.fast_as("mandelbrot+fast"),
    FORCES.unfused_as("forces+nofma"),
    FORCES.fast_as("forces+fast"),
];
