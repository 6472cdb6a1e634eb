//! Reductions whose result stays on the device.

use std::any::TypeId;
use std::marker::PhantomData;

use zipwise_core::element::row::{self, Row, Value};
use zipwise_core::error::{ErrorKind, Result};
use zipwise_core::plan::sums::{Adding, Lift, Summands};
use zipwise_core::plan::{Columns, Combining, Compose, Repeat, Steps};

use super::store::collect;
use super::sum::sum;
use crate::device::Device;
use crate::pending::Pending;
use crate::primitives::reduce_on_device;

pub(crate) fn reduce_later<R: Row, P: Steps<Columns = R>>(
    dev: &Device,
    plan: P,
    (combining, identity): (impl Combining<R>, R),
) -> Result<Pending<Value<R>>> {
    queued(dev, reduce_on_device(dev, plan, (combining, identity)))
}

pub(crate) fn sum_later<R: Summands, P: Steps<Columns = R>>(
    dev: &Device,
    plan: P,
) -> Result<Pending<Value<R>>> {
    // Only floats are their own sums. An integer total may overflow, which takes the host to see.
    if const { R::__INTEGER.is_some() } || TypeId::of::<R>() != TypeId::of::<R::Sums>() {
        return known(dev, sum(dev, plan));
    }
    let sums = reduce_on_device(dev, plan.apply(Lift), (Adding::<R>(PhantomData), R::__ZEROS));
    queued(dev, sums.map(|sums| sums.retyped::<R>().ok().expect("the types are the same")))
}

fn queued<R: Row>(dev: &Device, result: Result<Columns<R>>) -> Result<Pending<Value<R>>> {
    match result {
        Ok(stored) => {
            let known = (dev.id() == 0).then(|| stored.view().read(0));
            Ok(Pending::new(stored, known))
        }
        Err(error) => known::<R>(dev, Err(error)),
    }
}

/// A fault stays with the result, for whoever asks for that. Any other error is the call's own.
fn known<R: Row>(dev: &Device, result: Result<R>) -> Result<Pending<Value<R>>> {
    use ErrorKind::{Assertion, DivideByZero, IndexOutOfBounds, LoopLimit, Overflow};
    let row = match &result {
        Ok(row) => *row,
        Err(fault)
            if matches!(
                fault.kind(),
                Assertion | DivideByZero | IndexOutOfBounds | LoopLimit | Overflow
            ) =>
        {
            row::from_bits([])
        }
        Err(error) => return Err(error.clone()),
    };
    Ok(Pending::new(collect(&dev.quiet(), Repeat { len: 1, row })?, Some(result)))
}
