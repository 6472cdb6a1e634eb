//! What `kernel!` makes: a closure's captures, its native copy and its twin.

use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::panic::Location;

use frunk::{HCons, HNil};

use crate::element::row::{List, Shaped};
use crate::element::{Capture, Typed};
use crate::error::fault::Fault;
use crate::lang::trace::expr::Expr;
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder};
use crate::memory::shape::Shape;

/// A closure that runs on any device, and takes the columns of `Row`. `kernel!` makes one.
///
/// `Row` is an HList with one item for each parameter, such as `HList![f32, u8]`. In generic code
/// it is usually the `Row` of some `Inputs` or `Plan`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "this is not a kernel for these rows",
    note = "wrap the closure in `kernel!(..)`, and give it one typed parameter for each column"
)]
pub trait Kernel<Row>: Bind {
    /// What it returns: an element, a tuple of them, or `()`.
    type Output: Shaped;

    /// Runs the native copy.
    #[doc(hidden)]
    fn call(&self, row: Row) -> Result<Self::Output, Fault>;

    /// Runs the twin, which declares the captures, on a node for each parameter.
    #[doc(hidden)]
    fn trace(&self, arguments: Vec<Node>) -> (Node, &'static Shape);
}

impl<K: Bind> Bind for &K {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        K::bind(self, binder);
    }
}

impl<R, K: Kernel<R>> Kernel<R> for &K {
    type Output = K::Output;

    #[inline(always)]
    fn call(&self, row: R) -> Result<K::Output, Fault> {
        K::call(self, row)
    }

    fn trace(&self, arguments: Vec<Node>) -> (Node, &'static Shape) {
        K::trace(self, arguments)
    }
}

/// The kernel that takes `A`, captures `C` and returns `O`.
pub struct Closure<A, C, O, Native> {
    captures: C,
    native: Native,
    twin: fn(&C) -> Expr<O>,
    location: &'static Location<'static>,
    parameters: PhantomData<fn(A)>,
}

/// Puts a kernel together.
#[inline]
#[track_caller]
pub fn kernel<A, C, O, Native>(
    captures: C,
    native: Native,
    twin: fn(&C) -> Expr<O>,
) -> Closure<A, C, O, Native>
where
    Native: Fn(&C, A) -> Result<O, Fault>,
{
    Closure { captures, native, twin, location: Location::caller(), parameters: PhantomData }
}

impl<A, C: Clone, O, Native: Clone> Clone for Closure<A, C, O, Native> {
    fn clone(&self) -> Self {
        Closure { captures: self.captures.clone(), native: self.native.clone(), ..*self }
    }
}

impl<A, C: Copy, O, Native: Copy> Copy for Closure<A, C, O, Native> {}

impl<A, C, O, Native> fmt::Debug for Closure<A, C, O, Native> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel at {}", self.location)
    }
}

/// A kernel's parameters are the `Columns` of a row.
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{Self}`, but the rows have the columns `{Columns}`",
    label = "this kernel's parameters do not fit",
    note = "a kernel takes one parameter for each column, in order and of its type",
    note = "`InPlace<T>` is a `&mut` input, whose parameter is `&mut T`"
)]
pub trait Accepts<Columns> {
    /// They are the same.
    fn accept(columns: Columns) -> Self;
}

impl<A> Accepts<A> for A {
    #[inline(always)]
    fn accept(columns: A) -> A {
        columns
    }
}

impl<A, C: Bind, O, Native: Sync> Bind for Closure<A, C, O, Native> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.captures.bind(binder);
    }
}

impl<R: List, A: Accepts<R::Args>, C: Bind, O: Shaped + Typed, Native> Kernel<R>
    for Closure<A, C, O, Native>
where
    Native: Fn(&C, A) -> Result<O, Fault> + Sync,
{
    type Output = O;

    #[inline(always)]
    fn call(&self, row: R) -> Result<O, Fault> {
        (self.native)(&self.captures, A::accept(R::into_args(row)))
    }

    fn trace(&self, arguments: Vec<Node>) -> (Node, &'static Shape) {
        trace::enter_kernel(arguments, self.location);
        ((self.twin)(&self.captures).node(), O::SHAPE)
    }
}

impl Bind for HNil {
    #[inline]
    fn bind<'a>(&'a self, _: &mut dyn Binder<'a>) {}
}

impl<H: Bind, T: Bind> Bind for HCons<H, T> {
    #[inline]
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.head.bind(binder);
        self.tail.bind(binder);
    }
}

/// Names a place in a closure, whose size then tells whether the place is a constant.
#[inline]
pub fn mention<T: ?Sized>(_: &T) {}

/// What a `move` kernel captures.
#[derive(Clone, Copy)]
pub struct Owned<C> {
    value: C,
    is_constant: bool,
}

// The bounds are on the methods, so that rustc reports a bad capture once.
impl<C> Owned<C> {
    /// Takes `value`. A constant becomes part of the program.
    #[inline]
    pub fn new(is_constant: bool, value: C) -> Self
    where
        C: Capture,
    {
        Owned { value, is_constant }
    }

    /// The value, for the native copy.
    #[inline]
    pub fn get(&self) -> &C {
        &self.value
    }

    /// The value, for the twin.
    pub fn declare<T>(&self) -> Expr<T>
    where
        C: Capture<Target = T>,
    {
        Expr::new(trace::captured(&self.value, self.is_constant))
    }
}

impl<C: Capture> Bind for Owned<C> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        if !self.is_constant {
            C::bind(&self.value, binder);
        }
    }
}

type Inline = MaybeUninit<[u64; 2]>;

/// What a borrowing kernel captures.
pub struct Borrowed<'a, C: ?Sized> {
    value: &'a C,
    /// A copy of a small element. Behind the reference, every row would load it again, because
    /// the optimiser cannot tell that no store changes it.
    copy: Inline,
    is_constant: bool,
}

impl<C: ?Sized> Clone for Borrowed<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: ?Sized> Copy for Borrowed<'_, C> {}

impl<C: Capture + ?Sized> Borrowed<'_, C> {
    const IS_COPIED: bool = C::IS_ELEMENT.0
        && C::Target::SHAPE.size() <= size_of::<Inline>()
        && C::Target::SHAPE.align() <= align_of::<Inline>();
}

impl<'a, C: ?Sized> Borrowed<'a, C> {
    /// Borrows `value`. A constant becomes part of the program.
    #[inline]
    pub fn new(is_constant: bool, value: &'a C) -> Self
    where
        C: Capture,
    {
        let mut copy = Inline::uninit();
        if Self::IS_COPIED {
            let (from, to) = (std::ptr::from_ref(value).cast::<u8>(), copy.as_mut_ptr().cast());
            // SAFETY: the value fits, and an element is `Copy`.
            unsafe { from.copy_to_nonoverlapping(to, size_of_val(value)) };
        }
        Borrowed { value, copy, is_constant }
    }

    /// The value, for the native copy.
    #[inline]
    pub fn get(&self) -> &C
    where
        C: Capture,
    {
        if !Self::IS_COPIED {
            return self.value;
        }
        // SAFETY: an element has a size, so its references are thin, and `copy` holds one.
        unsafe { std::mem::transmute_copy(&&self.copy) }
    }

    /// The value, for the twin.
    pub fn declare<T>(&self) -> Expr<T>
    where
        C: Capture<Target = T>,
    {
        Expr::new(trace::captured(self.value, self.is_constant))
    }
}

impl<C: Capture + ?Sized> Bind for Borrowed<'_, C> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        if !self.is_constant {
            C::bind(self.value, binder);
        }
    }
}
