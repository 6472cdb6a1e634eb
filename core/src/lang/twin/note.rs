//! What rustc has decided about a body, and how that is taken from the copy that never runs.
//!
//! For each note the macros declare a [`Witness`]. The copy passes it to one of the functions in
//! [`learn`], from which rustc infers its type. One of the functions here then makes the note.

use std::marker::PhantomData;
use std::panic::Location;

use super::function::{Definition, Indirection, Raised, Twin, twin};
use crate::element::{Capture, Composite, Typed};
use crate::error::fault::{Cause, Site};
use crate::lang::trace::{Sym, declared};
use crate::memory::shape::Shape;

/// Carries a type out of code that never runs.
pub(crate) type Witness<T> = PhantomData<T>;

/// One thing that rustc has decided.
#[derive(Clone, Copy)]
pub enum Note {
    Shape(&'static Shape),
    Indirection(Indirection),
    Cast(&'static Shape, Indirection),
    Length(usize),
    Location(&'static Location<'static>),
    Constant(fn() -> Sym),
    Variant(&'static Shape, fn() -> usize),
    Call(&'static Definition, &'static Location<'static>),
    Iteration(&'static Iteration, &'static Location<'static>),
    Order(fn() -> bool),
    /// A panic, and the shapes of the values that it shows.
    Fault(Site, fn() -> Vec<&'static Shape>),
}

/// The twins through which a `for` loop runs over something: see `Iterate`.
pub struct Iteration {
    pub(crate) start: Definition,
    pub(crate) next: Definition,
    /// `_extent` and `_at`, if the loop can be a counted one.
    pub(crate) counted: Option<[Definition; 2]>,
}

/// The type of a cast.
pub const fn cast<T: Typed>(_: Witness<T>) -> Note {
    Note::Cast(T::SHAPE, Indirection::of::<T>())
}

/// The type of a literal.
pub const fn shape<T: Typed>(_: Witness<T>) -> Note {
    Note::Shape(T::SHAPE)
}

/// The type of a place, or the one that a value is coerced to.
pub const fn indirection<T: ?Sized>(_: Witness<T>) -> Note {
    Note::Indirection(Indirection::of::<T>())
}

/// The length of `[item; N]`.
pub const fn length<T, const N: usize>(_: Witness<[T; N]>) -> Note {
    Note::Length(N)
}

/// Where an index stands.
#[track_caller]
pub const fn location() -> Note {
    Note::Location(Location::caller())
}

/// A panic.
#[track_caller]
pub const fn fault(cause: &'static Cause) -> Note {
    Note::Fault(Site { cause, location: Location::caller() }, Vec::new)
}

/// A call.
#[track_caller]
pub const fn call<Owner: Twin<M> + ?Sized, M>(_: Witness<Raised<Owner, M>>) -> Note {
    Note::Call(twin::<Owner, M>(), Location::caller())
}

/// Is shown a constant.
pub struct Sight<'a, T>(&'a mut Sym, PhantomData<fn(&T)>);

impl<T: Capture> Sight<'_, T> {
    /// Makes it part of the program.
    pub fn of(self, constant: &T) {
        *self.0 = declared(constant, true);
    }
}

/// A constant or a static, which the closure `F` names.
pub const fn constant<T: Capture, F: Fn(Sight<'_, T>) + Copy>(_: Witness<(T, F)>) -> Note {
    Note::Constant(|| {
        let mut value = Sym::Absent;
        conjure::<F>()(Sight(&mut value, PhantomData));
        value
    })
}

/// A struct or a variant that the closure `F` matches.
pub const fn braced<T: Composite, F: Fn(&T) -> bool + Copy>(_: Witness<(T, F)>) -> Note {
    Note::Variant(T::OUTLINE, || T::variant_where(&conjure::<F>()))
}

/// A tuple struct or a tuple variant, whose constructor is `F`.
pub const fn tupled<T: Composite, F>(_: Witness<(T, F)>) -> Note {
    Note::Variant(T::OUTLINE, || T::variant_made_by(typeid::of::<F>()))
}

/// `note`, for a value of `T` that the body makes.
pub const fn made<T, F>(_: Witness<(T, F)>, note: Note) -> Note {
    const { refuse_drop::<T>() };
    note
}

/// Fails to compile in a constant, if `T` has a `Drop`.
pub(crate) const fn refuse_drop<T>() {
    assert!(!std::mem::needs_drop::<T>(), "a kernel cannot make a value that has a `Drop`");
}

/// Whether the right side of `+=` runs first, which the closure `F` tries out.
pub const fn order<F: Fn() -> bool + Copy>(_: Witness<F>) -> Note {
    Note::Order(|| conjure::<F>()())
}

/// The one value of a closure that captures nothing.
pub(super) fn conjure<F: Copy>() -> F {
    const {
        assert!(
            size_of::<F>() == 0,
            "this names a variable where a constant was expected: rename it"
        );
    }
    // SAFETY: the callers' `Fn` bounds leave only functions, closures and references to them. One
    // that is `Copy` and has no size holds nothing but other such values, and has no bytes to set.
    unsafe { std::mem::zeroed() }
}

/// What the copy that never runs calls.
#[expect(clippy::empty_loop, reason = "nothing calls these")]
pub mod learn {
    use super::*;
    use crate::element::{Compare, Field, Ordered};

    /// The type of `value`.
    #[inline(always)]
    pub fn typed<T>(_: Witness<T>, value: T) -> T {
        value
    }

    /// A value of a type.
    pub fn any<T>(_: Witness<T>) -> T {
        loop {}
    }

    /// `as`, between the library's generic numbers.
    pub fn cast<T>(_: Witness<T>, _: impl Sized) -> T {
        loop {}
    }

    /// A place of a type.
    pub fn place<'a, T>(_: Witness<T>) -> &'a mut T {
        loop {}
    }

    /// The function that a call leads to.
    pub fn call<R, O: ?Sized, M>(_: Witness<Raised<O, M>>, _: Result<R, Raised<O, M>>) -> R {
        loop {}
    }

    /// The result of a closure's call.
    pub fn result<R>(_: Result<R, Raised>) -> R {
        loop {}
    }

    /// See [`Twin::identify`].
    pub fn identify<O: Twin<M> + ?Sized, M, F>(_: Witness<Raised<O, M>>, named: F) -> impl Sized {
        O::identify(named)
    }

    /// Demands that the two functions in a `Same` are the same.
    pub fn is_marked(_: impl Unpin) {}

    /// See [`Twin::Rival`].
    pub fn rival<O: Twin<M> + ?Sized, M>(_: Witness<Raised<O, M>>) -> O::Rival {
        loop {}
    }

    /// A constant, and a closure that names it.
    pub fn constant<'a, T, F: Fn(Sight<'_, T>)>(_: Witness<(T, F)>, _: F) -> &'a T {
        loop {}
    }

    /// A value, and a closure that matches its variant.
    pub fn braced<T, F: Fn(&T) -> bool>(_: Witness<(T, F)>, value: T, _: F) -> T {
        value
    }

    /// A value, and the constructor of its variant.
    pub fn tupled<T, F: Makes<A, T>, A>(_: Witness<(T, F)>, _: &T, constructor: F) -> F {
        constructor
    }

    /// A value of the type that a witness of a variant stands for.
    pub fn sample<'a, T, F>(_: Witness<(T, F)>) -> &'a T {
        loop {}
    }

    /// A function of the arguments `A` that gives a `T`.
    pub trait Makes<A, T> {}

    /// A closure of the arguments `A`.
    #[diagnostic::on_unimplemented(
        message = "a kernel cannot call a closure that is only `FnOnce` where it lies",
        note = "move it to a variable that is not `mut`, and call that"
    )]
    pub trait Takes<A> {}

    /// The arguments of a closure's call. If that is a reference, it must lead to an `FnMut`: the twin
    /// calls a closure where it lies, and Rust would call a copy.
    pub fn called<F: Takes<A>, A>(_: Witness<F>, _: A) {}

    /// The same for one in a place that may change.
    pub fn called_in_place<'a, F: 'a, A>(_: Witness<F>, _: A)
    where
        &'a mut F: Takes<A>,
    {
    }

    macro_rules! makes {
        ($($ty:ident $at:tt)*) => {
            impl<F: Fn($($ty),*) -> T, T, $($ty),*> Makes<($($ty,)*), T> for F {}
            #[diagnostic::do_not_recommend]
            impl<F: FnOnce($($ty),*) -> T, T, $($ty),*> Takes<($($ty,)*)> for F {}
        };
    }

    makes!();
    crate::for_each_tuple!(makes);

    /// A record that has the field `KEY` itself, and not through `Deref`.
    pub fn owner<const KEY: u64, T: Field<KEY> + ?Sized>(record: &T) -> &T {
        record
    }

    /// What `*` can follow in a kernel.
    #[diagnostic::on_unimplemented(
        message = "a kernel cannot use the `Deref` of `{Self}`: name the field instead"
    )]
    pub trait Pointer {}

    impl<T: ?Sized> Pointer for &T {}
    impl<T: ?Sized> Pointer for &mut T {}
    impl<T: ?Sized> Pointer for Box<T> {}
    impl<T: ?Sized> Pointer for std::sync::Arc<T> {}
    impl<T> Pointer for Vec<T> {}

    /// Demands that `*` can follow `pointer`.
    pub fn pointer<P: Pointer>(pointer: &P) -> &P {
        pointer
    }

    /// The type of a place.
    pub fn target<T: ?Sized>(_: Witness<T>, target: &T) -> &T {
        target
    }

    /// A constant of this type can be a pattern only if `==` of the two is derived.
    pub fn equated<A, B>(_: Witness<A>, _: Witness<B>) -> A::Proof
    where
        A: Compare + ?Sized,
        B: Compare<Plain = A::Plain> + ?Sized,
    {
        loop {}
    }

    /// Demands that `<` of the two is derived.
    pub fn ordered<A: Ordered + ?Sized, B: Ordered<Plain = A::Plain> + ?Sized>(
        _: Witness<A>,
        _: Witness<B>,
    ) {
    }
}
