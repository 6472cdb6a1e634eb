//! `sum`. Integers add up in an accumulator that is wide enough never to overflow.

use std::marker::PhantomData;

use zipwise_core::element::row::Value;
use zipwise_core::error::{Error, ErrorKind, Result, error};
use zipwise_core::plan::sums::{Adding, Lift, Summands, from_exact};
use zipwise_core::plan::{Compose, Steps};

use crate::device::Device;
use crate::primitives::{reduce, total};

pub(crate) fn sum<R: Summands, P: Steps<Columns = R>>(dev: &Device, plan: P) -> Result<R> {
    if const { R::__INTEGER.is_some() } {
        let total = total(dev, plan)?;
        from_exact(total).ok_or_else(|| overflow::<R>(Some(total)))
    } else {
        let sums = reduce(dev, plan.apply(Lift), Adding::<R>(PhantomData))?;
        R::__totals(sums.unwrap_or(R::__ZEROS)).ok_or_else(|| overflow::<R>(None))
    }
}

/// The error for sums that do not fit the columns of `R`. `total` is the sum of an only integer.
pub(crate) fn overflow<R: Summands>(total: Option<i128>) -> Error {
    let ty = std::any::type_name::<Value<R>>();
    let cause = match total {
        Some(total) => format!("the sum is {total}, which does not fit in `{ty}`"),
        None => format!("the sums do not fit in `{ty}`"),
    };
    error(ErrorKind::Overflow, format_args!("attempt to add with overflow: {cause}"))
}
