//! Results that are still on their way.

mod slot;

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;
use zipwise_core::__private as rt;
use zipwise_core::element::row::{Row, Tuple, into_value};
use zipwise_core::error::Result;
use zipwise_core::plan::Columns;

use self::slot::Slot;
use crate::device::Device;
use crate::{Capture, kernel_fn};

/// The result of queued work, which stays on its device until it is asked for.
///
/// A later kernel on that device captures it and reads `get()`, and nothing waits for the host. The
/// host reads it with [`wait`](Pending::wait), or with `.await` on any executor. If the work faulted,
/// each of those gives its error.
///
/// ```
/// use zipwise::prelude::*;
///
/// let dev = Device::best()?;
/// let weights = dev.upload(&[1.0_f32, 3.0])?;
/// let total = zip((&weights,)).sum_later(&dev)?;
/// let shares = zip((&weights,)).map(kernel!(|weight: f32| weight / total.get()));
/// assert_eq!(shares.to_vec(&dev)?, [0.25, 0.75]);
/// assert_eq!(total.wait()?, 4.0);
/// # Ok::<(), Error>(())
/// ```
pub struct Pending<T> {
    slot: Slot<T>,
    /// What the thread that waits for an `.await` has found, once there is one.
    awaited: Option<Arc<Mutex<Awaited<T>>>>,
}

impl<T: Capture + Send> rt::Typed for Pending<T> {
    const SHAPE: &'static rt::Shape = &rt::Shape::record::<Self>(
        "Pending",
        &[rt::FieldShape { name: "slot", offset: 0, shape: <[T::Target; 1] as rt::Typed>::SHAPE }],
    );
}

impl<const KEY: u64, T> rt::Field<KEY> for Pending<T> {}

impl<T> rt::Sealed for Pending<T> {}

impl<T: Capture + Send> Capture for Pending<T> {
    type Target = Self;

    fn bind<'a>(this: &'a Self, binder: &mut dyn rt::Binder<'a>) {
        Capture::bind(&this.slot, binder);
        binder.group(1);
    }
}

struct Awaited<T> {
    result: Option<Result<T>>,
    waker: Waker,
}

impl<T> Pending<T> {
    /// The one row of `stored`, which the host may know already, or whose fault it may.
    pub(crate) fn new<R: Row>(stored: Columns<R>, known: Option<Result<R>>) -> Self
    where
        R::Args: Tuple<Lone = T>,
    {
        let slot = Slot::new(stored, known.map(|known| known.map(into_value)));
        Pending { slot, awaited: None }
    }
}

#[kernel_fn(kernel_only)]
impl<T: Capture<Target = T> + rt::Typed + Copy + Send> Pending<T> {
    pub fn get(&self) -> T {
        self.slot[0]
    }
}

impl<T: Clone> Pending<T> {
    /// Waits for the result, and copies it to the host. It may be called again.
    ///
    /// # Errors
    ///
    /// The fault of the work, or the loss of its device.
    pub fn wait(&self) -> Result<T> {
        self.slot.wait()
    }
}

impl Device {
    /// All the work that is queued on the device, by any thread. It is [`sync`](Device::sync) for
    /// those who `.await`.
    pub fn pending(&self) -> Pending<()> {
        let known = (self.id() == 0).then_some(Ok(()));
        Pending { slot: Slot::new(self.clone(), known), awaited: None }
    }
}

// It holds its result by value, and never pins it.
impl<T> Unpin for Pending<T> {}

impl<T: Clone + Send + 'static> Future for Pending<T> {
    type Output = Result<T>;

    /// The first poll starts a thread that waits, so that the executor's own never do.
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        if let Some(known) = &self.slot.known {
            return Poll::Ready(known.clone());
        }
        if let Some(awaited) = &self.awaited {
            let mut awaited = awaited.lock();
            awaited.waker.clone_from(context.waker());
            return awaited.result.clone().map_or(Poll::Pending, Poll::Ready);
        }
        let awaited =
            Arc::new(Mutex::new(Awaited { result: None, waker: context.waker().clone() }));
        let work = self.slot.clone();
        self.awaited = Some(awaited.clone());
        std::thread::spawn(move || {
            let result = work.wait();
            drop(work);
            let waker = {
                let mut awaited = awaited.lock();
                awaited.result = Some(result);
                awaited.waker.clone()
            };
            waker.wake();
        });
        Poll::Pending
    }
}

impl<T: Clone> Clone for Pending<T> {
    fn clone(&self) -> Self {
        Pending { slot: self.slot.clone(), awaited: None }
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending")
            .field("result", &format_args!("{}", std::any::type_name::<T>()))
            .finish()
    }
}
