//! Maps over numbers.

use ndarray::{ArrayViewMut1, Axis, aview1, par_azip, s};
use rayon::prelude::*;
use zipwise::prelude::*;
use zipwise_peer::inputs::{byte, signed, signed_f64, small_int};

use super::{CHUNK, Group, Workload, rayon_map};
use crate::Result;
use crate::contestant::Contestant::{Gpu, Ndarray, Rayon};
use crate::measure::{Column, Trial};

pub(super) const COPY: Workload = Workload::new(
    "copy",
    Group::Bandwidth,
    1 << 28,
    8,
    copy,
    "A copy of f32s; in CUDA, cudaMemcpyAsync",
);
pub(super) const TRIAD_F32: Workload =
    Workload::new("triad_f32", Group::Maps, 1 << 27, 12, triad_f32, "a + s·b in f32");
pub(super) const TRIAD_AFTER_PAUSE: Workload = Workload {
    name: "triad_after_pause",
    about: "triad_f32, whose first 15 calls after 4 idle seconds are timed too",
    group: Group::Pause,
    ..TRIAD_F32
};
pub(super) const TRIAD_F64: Workload =
    Workload::new("triad_f64", Group::Maps, 1 << 26, 24, triad_f64, "a + s·b in f64");
pub(super) const ADD_U8: Workload =
    Workload::new("add_u8", Group::Maps, 1 << 29, 3, add_u8, "The wrapping sum of two bytes");
pub(super) const MIXED4: Workload = Workload::new(
    "mixed4",
    Group::Maps,
    1 << 26,
    21,
    mixed4,
    "An f32 from an f32, a u8, an f64 and an i32",
);
pub(super) const SUM16: Workload =
    Workload::new("sum16", Group::Maps, 1 << 25, 68, sum16, "The sum of 16 f32 inputs");
pub(super) const TRIAD_HOST: Workload = Workload::new(
    "triad_host",
    Group::Host,
    1 << 26,
    12,
    triad_host,
    "triad_f32 from and to host memory: ordinary for zipwise and PyTorch, pinned for CUB and GLSL",
);

fn copy(trial: &mut Trial) -> Result<()> {
    let a = trial.column(signed);
    let mut out = vec![0.0_f32; trial.rows];
    let same = kernel!(|a: f32| a);
    on_every_backend!(trial, out, [a], |dev| transform(dev, (a,), out, same));
    trial.plain(Rayon, &mut out, |out| {
        let chunks = out.par_chunks_mut(CHUNK).zip(a.par_chunks(CHUNK));
        chunks.for_each(|(out, a)| out.copy_from_slice(a));
    });
    trial.plain(Ndarray, &mut out, |out| par_azip!((out in out, &a in &*a) *out = a));
    Ok(())
}

/// A map of two inputs of one type, written once for zipwise, rayon and ndarray.
macro_rules! binary_map {
    ($trial:ident, $value:expr, |$a:ident, $b:ident: $ty:ident| $($body:tt)*) => {{
        let ($a, $b) = ($trial.column($value), $trial.column($value));
        let mut out = vec![<$ty>::default(); $trial.rows];
        let kernel = kernel!(|$a: $ty, $b: $ty| $($body)*);
        on_every_backend!($trial, out, [$a, $b], |dev| transform(dev, ($a, $b), out, kernel));
        let plain = move |$a: $ty, $b: $ty| $($body)*;
        $trial.plain(Rayon, &mut out, |out| {
            rayon_map(out, |at| $a[at..].iter().zip(&$b[at..]).map(move |(&a, &b)| plain(a, b)));
        });
        $trial.plain(Ndarray, &mut out, |out| {
            par_azip!((out in out, &a in &*$a, &b in &*$b) *out = plain(a, b));
        });
        Ok(())
    }};
}

fn triad_f32(trial: &mut Trial) -> Result<()> {
    let scale = 0.4_f32;
    binary_map!(trial, signed, |a, b: f32| a + scale * b)
}

fn triad_f64(trial: &mut Trial) -> Result<()> {
    let scale = 0.4_f64;
    binary_map!(trial, signed_f64, |a, b: f64| a + scale * b)
}

fn add_u8(trial: &mut Trial) -> Result<()> {
    binary_map!(trial, byte, |a, b: u8| a.wrapping_add(b))
}

fn triad_host(trial: &mut Trial) -> Result<()> {
    let (a, b, scale) = (trial.column(signed), trial.column(signed), 0.4_f32);
    let mut out = vec![0.0_f32; trial.rows];
    let triad = kernel!(|a: f32, b: f32| a + scale * b);
    let call = |dev: &Device, out: &mut Vec<f32>| transform(dev, (&*a, &*b), out, triad);
    trial.on_cpu(&mut out, call)?;
    trial.on_gpu(Gpu, &mut out, call);
    Ok(())
}

#[kernel_fn]
#[inline]
fn mix(a: f32, b: u8, c: f64, d: i32) -> f32 {
    a * b as f32 + c as f32 + d as f32
}

fn mixed4(trial: &mut Trial) -> Result<()> {
    let (a, b) = (trial.column(signed), trial.column(byte));
    let (c, d) = (trial.column(signed_f64), trial.column(small_int));
    let mut out = vec![0.0_f32; trial.rows];
    let mixed = kernel!(|a: f32, b: u8, c: f64, d: i32| mix(a, b, c, d));
    on_every_backend!(trial, out, [a, b, c, d], |dev| transform(dev, (a, b, c, d), out, mixed));
    trial.plain(Rayon, &mut out, |out| {
        rayon_map(out, |at| {
            let rows = a[at..].iter().zip(&b[at..]).zip(&c[at..]).zip(&d[at..]);
            rows.map(|(((&a, &b), &c), &d)| mix(a, b, c, d))
        });
    });
    trial.plain(Ndarray, &mut out, |out| {
        par_azip!((out in out, &a in &*a, &b in &*b, &c in &*c, &d in &*d) *out = mix(a, b, c, d));
    });
    Ok(())
}

fn sum16(trial: &mut Trial) -> Result<()> {
    let columns: [Column<f32>; 16] = std::array::from_fn(|_| trial.column(signed));
    let mut out = vec![0.0_f32; trial.rows];
    macro_rules! add_up {
        ($first:ident $($x:ident)*) => {
            let [$first, $($x),*] = &columns;
            let sum = kernel!(|$first: f32, $($x: f32),*| $first $(+ $x)*);
            on_every_backend!(trial, out, [$first, $($x),*], |dev| {
                transform(dev, ($first, $($x),*), out, sum)
            });
            trial.plain(Rayon, &mut out, |out| {
                out.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, out)| {
                    let $first = &$first[chunk * CHUNK..][..out.len()];
                    $(let $x = &$x[chunk * CHUNK..][..out.len()];)*
                    for row in 0..out.len() {
                        out[row] = $first[row] $(+ $x[row])*;
                    }
                });
            });
        };
    }
    add_up!(a b c d e f g h i j k l m n o p);

    // ndarray zips at most six arrays, so it adds five at a time to a chunk that stays in cache.
    trial.plain(Ndarray, &mut out, |out| {
        let mut out = ArrayViewMut1::from(out);
        let chunks = out.axis_chunks_iter_mut(Axis(0), CHUNK).into_par_iter();
        chunks.enumerate().for_each(|(chunk, mut out)| {
            let rows = s![chunk * CHUNK..chunk * CHUNK + out.len()];
            let [first, others @ ..] = columns.each_ref().map(|x| aview1(x).slice_move(rows));
            out.assign(&first);
            for [a, b, c, d, e] in others.as_chunks().0 {
                ndarray::azip!((out in &mut out, a in a, b in b, c in c, d in d, e in e) {
                    *out += a + b + c + d + e;
                });
            }
        });
    });
    Ok(())
}
