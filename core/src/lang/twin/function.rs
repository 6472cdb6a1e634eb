//! How a call's type leads to the twin of the function that it calls.

use std::any::type_name;
use std::marker::PhantomData;
use std::sync::Arc;

use super::code::Code;
use super::note::Note;
use crate::element::array::{ArraySlice, ArraySliceMut};
use crate::error::fault::{Cause, Fault};
use crate::lang::trace::Sym;
use crate::lang::trace::flow::Flow;
use crate::lang::trace::number::Caller;
use crate::lang::trace::sym::{Kind, Outline};

/// The twin of a function, for one choice of its generic arguments.
///
/// A user's function holds those that it calls, so rustc refuses recursion as a cycle of constants.
#[derive(Clone, Copy)]
pub enum Definition {
    /// One that is compiled elsewhere.
    Lazy(fn() -> &'static Definition),
    /// One in the kernel language, and the types of its parameters.
    Written(&'static Code, &'static [Note], &'static [Indirection]),
    /// One that records itself, likewise.
    Primitive(fn(Caller, &[Sym]) -> Flow, &'static [Indirection]),
}

/// The references at the start of a type.
///
/// No bound is asked of the type, which may be anything. So they are read from rustc's name for it.
#[derive(Clone, Copy)]
pub struct Indirection(fn() -> &'static str);

impl Indirection {
    /// Those of `T`.
    pub const fn of<T: ?Sized>() -> Indirection {
        Indirection(type_name::<T>)
    }

    /// The name of the type, and of what is behind each.
    fn layers(self) -> impl Iterator<Item = &'static str> {
        std::iter::successors(Some(self.0()), |name| referent(name))
    }

    /// How many there are.
    pub(super) fn depth(self) -> usize {
        self.layers().count() - 1
    }

    /// How many pointers a variable of the type holds: a view is one too.
    pub(super) fn pointers(self) -> usize {
        let views = [type_name::<ArraySlice<'_, u8>>(), type_name::<ArraySliceMut<'_, u8>>()];
        let path = |name: &'static str| name.split('<').next();
        self.depth() + usize::from(views.map(path).contains(&self.layers().last().and_then(path)))
    }

    /// A value of the type, without the pointers that a coercion has left before its own.
    pub(crate) fn fit(self, mut value: Sym) -> Sym {
        let pointers = self.pointers();
        while let Some((_, target)) = value.pointee().filter(|_| value.depth() > pointers) {
            value = target.read();
        }
        value
    }

    /// Gives up on a reference to a value of the user's that is not of this type: a `Deref` has coerced it.
    fn confirm(self, value: &Sym) -> Flow<()> {
        if self.depth() > 0
            && value.target().outline() == Outline::Record
            && let (Kind::Shaped(shape), _) = value.record()?
            && shape.declared_name().is_some_and(|found| !is_behind(found, self.0()))
        {
            return Err(value.misfit());
        }
        Ok(())
    }

    /// `value` as Rust coerces it to the type.
    pub(super) fn coerced(self, value: Sym) -> Flow {
        self.confirm(&value)?;
        if !matches!(value, Sym::Pointer(..)) || self.depth() == 0 {
            return Ok(value);
        }
        Ok(match self.fit(value) {
            Sym::Pointer(true, place) if !self.is_mutable() => {
                Sym::pointer(false, (*place).clone())
            }
            fitted => fitted,
        })
    }

    /// Whether the first is mutable.
    pub(super) fn is_mutable(self) -> bool {
        self.0().starts_with("&mut ")
    }
}

/// The name of what a type of this name refers to, if it is a reference.
fn referent(name: &str) -> Option<&str> {
    name.strip_prefix("&mut ").or(name.strip_prefix('&'))
}

/// Whether the type named `found` is what lies behind the references, `Box`es and `Arc`s of `wanted`. An
/// array at its end may have become a slice.
fn is_behind(found: &str, wanted: &str) -> bool {
    let owners =
        [type_name::<Box<()>>(), type_name::<Arc<()>>()].map(|name| name.trim_end_matches("()>"));
    let owned = || owners.iter().find_map(|owner| wanted.strip_prefix(owner)?.strip_suffix('>'));
    let is_unsized = |(at, _): (usize, &str)| {
        let (before, after) = (&found[..at], found[at + 2..].trim_start_matches(char::is_numeric));
        wanted.strip_prefix(before) == Some(after)
    };
    match referent(wanted).or_else(owned) {
        Some(inner) => is_behind(found, inner),
        None => found == wanted || found.match_indices("; ").any(is_unsized),
    }
}

impl Definition {
    /// The types of its parameters. One that takes no reference may leave them out.
    pub(super) fn params(&self) -> &'static [Indirection] {
        match *self {
            Definition::Lazy(find) => find().params(),
            Definition::Written(.., params) | Definition::Primitive(_, params) => params,
        }
    }

    pub(super) fn receiver(&self) -> Indirection {
        self.params().first().copied().unwrap_or(Indirection::of::<()>())
    }
}

/// The fault of a native copy. Its type says which function that is: the one `Marker` of `Owner`.
pub struct Raised<Owner: ?Sized = (), Marker = ()>(pub Fault, pub PhantomData<fn(&Owner, Marker)>);

impl<Owner: ?Sized, Marker> Raised<Owner, Marker> {
    /// A fault without details at the caller's site.
    #[inline(always)]
    #[track_caller]
    pub fn here(cause: &'static Cause) -> Self {
        Raised(Fault::here(cause), PhantomData)
    }
}

/// The result of one function, as that of another that called it.
#[inline(always)]
pub fn retyped<T, A: ?Sized, B, C: ?Sized, D>(
    result: Result<T, Raised<A, B>>,
) -> Result<T, Raised<C, D>> {
    match result {
        Ok(value) => Ok(value),
        Err(Raised(fault, _)) => Err(Raised(fault, PhantomData)),
    }
}

/// The function `Marker` of this type can be called in kernels.
pub trait Twin<Marker> {
    /// Its twin.
    const RECURSION_IS_NOT_POSSIBLE_IN_KERNELS_SO_USE_A_LOOP: &'static Definition;

    /// A type on which Rust must find no method of this name. If it did, that one would be called.
    /// For most methods it is one of the markers in `rival.rs`.
    type Rival;

    /// Something that is `Unpin` only if `named` is the function that the twin was made from.
    ///
    /// A function's type has no name, but auto traits show through `impl Sized`: see [`Same`].
    fn identify<F>(_named: F) -> impl Sized {}
}

/// The twin of the function `Marker` of `Owner`.
pub const fn twin<Owner: Twin<Marker> + ?Sized, Marker>() -> &'static Definition {
    Owner::RECURSION_IS_NOT_POSSIBLE_IN_KERNELS_SO_USE_A_LOOP
}

/// Two functions. It is `Unpin` if they are the same one.
pub struct Same<Named, Marked>(pub Named, pub Marked);

impl<Named: IsMarked<Marked>, Marked> Unpin for Same<Named, Marked> {}

/// It is the function `Marked`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function: put `#[kernel_fn]` on its definition",
    label = "kernels know another function of this name"
)]
pub trait IsMarked<Marked> {}

impl<Marked> IsMarked<Marked> for Marked {}

/// A type that has no methods of its own.
pub struct NoRival;

/// The parameter of what stands in for a `kernel_only` function in ordinary Rust.
pub enum OnlyKernelsCanCallThis {}

/// Stands for one function, or for one field's name.
#[derive(Clone, Copy)]
pub struct Id<const KEY: u64>;

/// A free function's key leads to `C`, whose method is the native copy.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function: put `#[kernel_fn]` on its definition"
)]
pub trait Lookup<C>: Copy {
    /// The one value of `C`.
    const COPIES: C;
}

/// The copies of a free function.
#[inline(always)]
pub fn find<K: Lookup<C>, C>(_: K) -> C {
    K::COPIES
}
