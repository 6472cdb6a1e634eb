//! A field that a `move` kernel borrows from whatever Rust's own closure would have moved.

use std::marker::PhantomData;

use crate::element::Capture;
use crate::lang::trace::{self, expr::Expr};
use crate::memory::bind::{Bind, Binder};

/// A closure that owns a captured field, or a reference that leads to it.
pub struct Located<C: ?Sized, F>(F, PhantomData<fn(&C)>);

impl<C: ?Sized, F: Clone> Clone for Located<C, F> {
    fn clone(&self) -> Self {
        Located(self.0.clone(), PhantomData)
    }
}

impl<C: ?Sized, F: Copy> Copy for Located<C, F> {}

impl<C: Capture + ?Sized, F: Fn() -> *const C> Located<C, F> {
    /// Keeps `locate`.
    ///
    /// # Safety
    ///
    /// It must return a pointer to something that it borrows from its own captures.
    #[inline]
    pub unsafe fn new(locate: F) -> Self {
        Located(locate, PhantomData)
    }

    /// The value, for the native copy.
    #[inline(always)]
    pub fn get(&self) -> &C {
        // SAFETY: the target is borrowed from the closure, which is borrowed for as long.
        unsafe { &*self.0() }
    }

    /// The value, for the twin.
    pub fn declare(&self) -> Expr<C::Target> {
        Expr::new(trace::captured(self.get(), false))
    }
}

impl<C: Capture + ?Sized, F: Fn() -> *const C + Sync> Bind for Located<C, F> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        C::bind(self.get(), binder);
    }
}
