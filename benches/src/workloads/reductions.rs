//! Fused reductions. A call ends with the result on the host.

use ndarray::{Axis, Zip, aview1};
use rayon::prelude::*;
use zipwise::prelude::*;
use zipwise_peer::inputs;

use super::{CHUNK, Group, Workload};
use crate::Result;
use crate::contestant::Contestant::{Ndarray, Rayon};
use crate::measure::{Total, Trial};

pub(super) const DOT_F32: Workload =
    Workload::new("dot_f32", Group::Reductions, 1 << 28, 8, dot_f32, "The sum of a·b in f32");
pub(super) const Q6: Workload = Workload::new(
    "q6",
    Group::Reductions,
    1 << 27,
    14,
    q6,
    "TPC-H Q6 on random rows: a filtered sum over an i32, two u8s and an i64. Every input byte \
     counts, though zipwise on the GPU loads the i64s only around kept rows, and so can pass the copy",
)
.skips_work();

fn dot_f32(trial: &mut Trial) -> Result<()> {
    let (a, b) = (trial.column(inputs::signed), trial.column(inputs::signed));
    let mut out = Total(0.0_f32);
    let product = kernel!(|a: f32, b: f32| a * b);
    on_every_backend!(trial, out, [a, b], |dev| {
        zip((a, b)).map(product).sum(dev).map(|sum| out.0 = sum)
    });
    trial.plain(Rayon, &mut out, |out| out.0 = a.par_iter().zip(&*b).map(|(a, b)| a * b).sum());
    trial.plain(Ndarray, &mut out, |out| {
        let (a, b) = (aview1(&a), aview1(&b));
        let chunks = a.axis_chunks_iter(Axis(0), CHUNK).into_par_iter();
        out.0 = chunks.zip(b.axis_chunks_iter(Axis(0), CHUNK)).map(|(a, b)| a.dot(&b)).sum();
    });
    Ok(())
}

/// Shipped in 1994, with a discount of 5% to 7% and a quantity under 24.
#[kernel_fn]
#[inline]
#[allow(clippy::manual_range_contains, reason = "`&` keeps the peers' loops free of branches")]
fn qualifies(day: i32, discount: u8, quantity: u8) -> bool {
    (day >= 8766) & (day < 9131) & (discount >= 5) & (discount <= 7) & (quantity < 24)
}

fn q6(trial: &mut Trial) -> Result<()> {
    let (day, discount) = (trial.column(inputs::ship_day), trial.column(inputs::discount));
    let (quantity, cents) = (trial.column(inputs::quantity), trial.column(inputs::cents));
    let mut out = Total(0_i64);
    let wanted = kernel!(|day: i32, discount: u8, quantity: u8, _cents: i64| {
        qualifies(day, discount, quantity)
    });
    let revenue =
        kernel!(|_day: i32, discount: u8, _quantity: u8, cents: i64| cents * discount as i64);
    on_every_backend!(trial, out, [day, discount, quantity, cents], |dev| {
        let items = zip((day, discount, quantity, cents));
        items.filter(wanted).map(revenue).sum(dev).map(|sum| out.0 = sum)
    });

    let term = |&day: &i32, &discount: &u8, &quantity: &u8, &cents: &i64| {
        if qualifies(day, discount, quantity) { cents * i64::from(discount) } else { 0 }
    };
    trial.plain(Rayon, &mut out, |out| {
        let chunk = |(chunk, day): (usize, &[i32])| -> i64 {
            let at = chunk * CHUNK;
            let rows = day.iter().zip(&discount[at..]).zip(&quantity[at..]).zip(&cents[at..]);
            rows.map(|(((a, b), c), d)| term(a, b, c, d)).sum()
        };
        out.0 = day.par_chunks(CHUNK).enumerate().map(chunk).sum();
    });
    trial.plain(Ndarray, &mut out, |out| {
        let rows = Zip::from(&*day).and(&*discount).and(&*quantity).and(&*cents);
        out.0 = rows.par_fold(|| 0, |sum, a, b, c, d| sum + term(a, b, c, d), |a, b| a + b);
    });
    Ok(())
}
