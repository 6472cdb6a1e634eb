//! Where a pending result is, as the host waits for it and as a kernel reads it.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use zipwise_core::__private::{Binder, Items, Sealed};
use zipwise_core::element::Capture;
use zipwise_core::element::row::{Row, Value, into_value};
use zipwise_core::error::Result;
use zipwise_core::plan::Columns;

use crate::device::Device;

/// Queued work that gives a `T`.
pub(super) trait Work<T>: Send + Sync {
    /// Waits for it.
    fn wait(&self) -> Result<T>;
    /// Binds the result where it lies, as one node.
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>);
    /// The result, while a call on the CPU has it bound.
    fn bound(&self) -> T;
}

impl<R: Row> Work<Value<R>> for Columns<R> {
    fn wait(&self) -> Result<Value<R>> {
        self.view().read(0).map(into_value)
    }

    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        let view = self.view();
        view.columns().iter().for_each(|&column| binder.value(column));
        if view.columns().len() != 1 {
            binder.group(view.columns().len());
        }
    }

    fn bound(&self) -> Value<R> {
        into_value(self.first_on_host().expect("the call holds a mirror"))
    }
}

impl Work<()> for Device {
    fn wait(&self) -> Result<()> {
        self.sync()
    }

    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.group(0);
    }

    fn bound(&self) {}
}

/// The result of some work. A kernel reads it as an array of one.
#[derive(Clone)]
pub(super) struct Slot<T> {
    work: Arc<dyn Work<T>>,
    /// The result, if the host had it from the start.
    pub(super) known: Option<Result<T>>,
    /// The result of a GPU's work, once the reference of a cross-check has read it.
    mirrored: OnceLock<T>,
}

impl<T> Slot<T> {
    pub(super) fn new(work: impl Work<T> + 'static, known: Option<Result<T>>) -> Self {
        Slot { work: Arc::new(work), known, mirrored: OnceLock::new() }
    }

    pub(super) fn wait(&self) -> Result<T>
    where
        T: Clone,
    {
        self.known.clone().unwrap_or_else(|| self.work.wait())
    }

    #[cold]
    fn mirrored(&self) -> &T {
        self.mirrored.get_or_init(|| self.work.bound())
    }
}

impl<T> Items for Slot<T> {
    type Item = T;
    type At<P: Clone> = P;
    type Loan<'a> = ();

    #[inline(always)]
    fn at<P: Clone>(position: P) -> P {
        position
    }

    #[inline]
    fn items(this: &Self) -> &[T] {
        std::slice::from_ref(if let Some(Ok(known)) = &this.known {
            known
        } else {
            this.mirrored()
        })
    }
}

impl<T> Index<usize> for Slot<T> {
    type Output = T;

    #[inline]
    fn index(&self, at: usize) -> &T {
        &Self::items(self)[at]
    }
}

impl<T> Sealed for Slot<T> {}

impl<T: Capture + Send> Capture for Slot<T> {
    type Target = [T::Target; 1];

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        if let Some(Err(fault)) = &this.known {
            binder.refuse(fault.clone());
        }
        this.work.bind(binder);
        binder.group(1);
    }
}
