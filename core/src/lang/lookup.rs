//! How a call finds the copies of a free `#[kernel_fn]`, from the key that its name leads to.

/// Stands for one function.
#[derive(Clone, Copy)]
pub struct Key<const KEY: u64>;

/// A function's key has the copies `C`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function",
    note = "put `#[kernel_fn]` on its definition"
)]
pub trait Lookup<C>: Copy {
    /// The value whose methods are the copies.
    const COPIES: C;
    /// Names this constant of every function that it calls, so that rustc refuses a cycle.
    const KERNEL_FUNCTIONS_CANNOT_RECURSE_SO_USE_A_LOOP: ();
}

/// The copies of a function.
#[inline(always)]
pub fn find<K: Lookup<C>, C>(_: K) -> C {
    K::COPIES
}

/// Makes the constant being evaluated depend on a function's.
pub const fn calls<K: Lookup<C>, C>(_: K) {
    K::KERNEL_FUNCTIONS_CANNOT_RECURSE_SO_USE_A_LOOP
}

/// A type that derives `Element` or `Capture`.
pub trait Derived {}

/// Nothing has this trait. A call needs it if `#[kernel_fn]` has made no copy to call.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function of `{Self}`",
    label = "not a kernel function",
    note = "put `#[kernel_fn]` on its `impl` block"
)]
pub trait Marked {}
