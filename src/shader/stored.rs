//! The plans whose columns a shader can bind.

use frunk::{HCons, HNil};
use zipwise_core::plan::{Read, Steps, Update, Zip};
use zipwise_vulkan::foreign::Role;

/// A [`zip`](crate::zip) whose columns all lie in memory: it has no `indices`, no `map` and no
/// `[input; N]`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a shader can only be given columns that are stored",
    note = "`zip` slices, `Vec`s and `Array`s, and `collect` any other plan first"
)]
pub trait Stored: Steps + Sealed {}

impl<S: Steps + Sealed> Stored for S {}

#[diagnostic::on_unimplemented(
    message = "a shader can only be given columns that are stored",
    note = "`zip` slices, `Vec`s and `Array`s, and `collect` any other plan first"
)]
pub trait Sealed {
    /// The role of each column.
    fn __roles() -> Vec<Role>;
}

impl<T> Sealed for Read<'_, T> {
    fn __roles() -> Vec<Role> {
        vec![Role::Input]
    }
}

impl<T> Sealed for Update<'_, T> {
    fn __roles() -> Vec<Role> {
        vec![Role::Updated]
    }
}

impl Sealed for HNil {
    fn __roles() -> Vec<Role> {
        Vec::new()
    }
}

impl<H: Sealed, T: Sealed> Sealed for HCons<H, T> {
    fn __roles() -> Vec<Role> {
        [H::__roles(), T::__roles()].concat()
    }
}

impl<S: Sealed> Sealed for Zip<S> {
    fn __roles() -> Vec<Role> {
        S::__roles()
    }
}

impl<V, S: Sealed> Sealed for zipwise_core::plan::Owning<V, S> {
    fn __roles() -> Vec<Role> {
        S::__roles()
    }
}
