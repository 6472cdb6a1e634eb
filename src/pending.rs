//! Results that are still on their way.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;
use zipwise_core::element::row::{Row, Tuple, Value, into_value};
use zipwise_core::error::Result;
use zipwise_core::plan::Columns;

use crate::device::Device;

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
/// assert_eq!(total.wait()?, 4.0);
/// # Ok::<(), Error>(())
/// ```
pub struct Pending<T> {
    work: Arc<dyn Work<T>>,
    /// The result, if the host had it from the start.
    known: Option<Result<T>>,
    /// What the thread that waits for an `.await` has found, once there is one.
    awaited: Option<Arc<Mutex<Awaited<T>>>>,
}

/// Queued work that gives a `T`.
trait Work<T>: Send + Sync {
    /// Waits for it.
    fn wait(&self) -> Result<T>;
}

impl<R: Row> Work<Value<R>> for Columns<R> {
    fn wait(&self) -> Result<Value<R>> {
        self.view().read(0).map(into_value)
    }
}

impl Work<()> for Device {
    fn wait(&self) -> Result<()> {
        self.sync()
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
        Pending {
            work: Arc::new(stored),
            known: known.map(|known| known.map(into_value)),
            awaited: None,
        }
    }
}

impl<T: Clone> Pending<T> {
    /// Waits for the result, and copies it to the host. It may be called again.
    ///
    /// # Errors
    ///
    /// The fault of the work, or the loss of its device.
    pub fn wait(&self) -> Result<T> {
        self.known.clone().unwrap_or_else(|| self.work.wait())
    }
}

impl Device {
    /// All the work that is queued on the device, by any thread. It is [`sync`](Device::sync) for
    /// those who `.await`.
    pub fn pending(&self) -> Pending<()> {
        let known = (self.id() == 0).then_some(Ok(()));
        Pending { work: Arc::new(self.clone()), known, awaited: None }
    }
}

// It holds its result by value, and never pins it.
impl<T> Unpin for Pending<T> {}

impl<T: Clone + Send + 'static> Future for Pending<T> {
    type Output = Result<T>;

    /// The first poll starts a thread that waits, so that the executor's own never do.
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        if let Some(known) = &self.known {
            return Poll::Ready(known.clone());
        }
        if let Some(awaited) = &self.awaited {
            let mut awaited = awaited.lock();
            awaited.waker.clone_from(context.waker());
            return awaited.result.clone().map_or(Poll::Pending, Poll::Ready);
        }
        let awaited =
            Arc::new(Mutex::new(Awaited { result: None, waker: context.waker().clone() }));
        let work = self.work.clone();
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
        Pending { work: self.work.clone(), known: self.known.clone(), awaited: None }
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending")
            .field("result", &format_args!("{}", std::any::type_name::<T>()))
            .finish()
    }
}
