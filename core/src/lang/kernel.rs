//! What `kernel!` makes: one Rust closure, which computes a row or shows its captures and its twin.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::panic::Location;
use std::rc::Rc;

use frunk::{HCons, HNil};
use zipwise_macros::extension;

use super::trace::number::Caller;
use super::trace::{self, CompiledIn, Node, Sym};
use super::twin::code::Code;
use super::twin::function::Raised;
use super::twin::note::{Note, Witness};
use super::twin::{Lambda, invoke};
use crate::element::row::{InPlace, List, Shaped};
use crate::element::{Capture, Sealed, Typed};
use crate::error::fault::{Cause, Fault};
use crate::memory::bind::{Bind, Binder};
use crate::memory::shape::Shape;

/// A closure that runs on any device, and takes the columns of `Row`. `kernel!` makes one.
///
/// `Row` is an HList with one item for each parameter, such as `HList![f32, u8]`. In generic code
/// it is usually the `Row` of some `Inputs` or `Plan`. Another kernel can capture it as `f`, and
/// call it with `f.call((a, b))`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "this is not a kernel for these rows",
    note = "wrap the closure in `kernel!(..)`, and give it one typed parameter for each column"
)]
pub trait Kernel<Row>: Bind + Capture + IsKernel {
    /// What it returns: an element, a tuple of them, or `()`.
    type Output: Shaped;

    /// Runs the native copy.
    #[doc(hidden)]
    fn call(&self, row: Row) -> Result<Self::Output, Fault>;

    /// Declares the captures, and runs the twin on a node for each parameter.
    #[doc(hidden)]
    fn trace(&self, arguments: Vec<Node>) -> (Node, &'static Shape);
}

/// Seals [`Kernel`], whose two copies the backends trust to bind and declare the same captures.
pub trait IsKernel {}

impl<K: IsKernel> IsKernel for &K {}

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

#[extension]
impl<K: IsKernel> KernelMethods for K {
    #[twin]
    #[fallible(Kernel::call(self, A::__into_row(args)).map_err(|fault| Raised::<(), ()>(fault, PhantomData)))]
    fn call<A: Shaped>(&self, args: A) -> <K as Kernel<A::Row>>::Output
    where
        K: Kernel<A::Row>,
    {
        match A::__LONE {
            true => invoke(caller, this, std::slice::from_ref(args)),
            false => invoke(caller, this, &args.record()?.1),
        }
    }
}

/// What is asked of a kernel's closure, which takes `A`.
pub enum Request<'a, A> {
    /// To compute this row.
    Row(A),
    /// To show its captures.
    Show(Viewer<'a, A>),
}

/// One of the places that a kernel names, and whether it is a constant.
pub type Held<'a> = (&'a dyn Captured, bool);

/// Is shown a kernel's code, its captures, and a way to take its notes.
///
/// It starts with room for a row, so that its pointer shares no byte with one in a [`Request`]. The
/// optimiser would move a row's floats through such bytes as a pointer, and then vectorise nothing.
#[repr(C)]
pub struct Viewer<'a, A>(MaybeUninit<A>, &'a mut View<'a>);

type View<'a> = dyn FnMut(&'static Code, &[Held<'_>], &dyn Fn() -> Rc<[Note]>) + 'a;

impl<A> Viewer<'_, A> {
    /// Shows them, and gives a fault that nothing reads.
    #[inline(never)]
    pub fn show<O>(
        self,
        code: &'static Code,
        held: Captures<'_>,
        notes: &dyn Fn(Witness<A>, Witness<O>) -> Rc<[Note]>,
    ) -> Result<O, Raised> {
        self.1(code, held.0, &|| notes(PhantomData, PhantomData));
        Err(Raised::here(Cause::INDEX))
    }
}

/// What a kernel's closure captures, in the order of [`Code::captures`].
pub struct Captures<'a>(&'a [Held<'a>]);

impl<'a> Captures<'a> {
    /// Lists them.
    ///
    /// # Safety
    ///
    /// Each that is not a constant must be borrowed from the closure, or from its copies.
    pub unsafe fn new(held: &'a [Held<'a>]) -> Self {
        Captures(held)
    }
}

/// A capture without its type.
pub trait Captured {
    /// See [`Capture::bind`].
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>);
    /// Its value for the twin.
    fn declare(&self, is_constant: bool) -> Sym;
}

#[diagnostic::do_not_recommend]
impl<C: Capture> Captured for C {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        C::bind(self, binder);
    }

    fn declare(&self, is_constant: bool) -> Sym {
        trace::declared(self, is_constant)
    }
}

/// `capture` without its type.
pub fn captured<C: Capture>(capture: &C) -> &dyn Captured {
    capture
}

/// The notes of a kernel.
pub fn notes(notes: &[Note]) -> Rc<[Note]> {
    notes.into()
}

/// The captures that the body reads. Of the places that name one variable, that is the last.
fn distinct<'a, 'b>(
    code: &'a Code,
    held: &'a [Held<'b>],
) -> impl Iterator<Item = (usize, Held<'b>)> {
    let all = code.captures.iter().zip(held);
    all.filter(|((variable, at), _)| code.uses[*at].0 == *variable)
        .map(|(ids, held)| (ids.0, *held))
}

/// The kernel that takes `A` and returns `O`. `C` holds a `Nearby` for each capture.
pub struct Closure<A, C, O, Body> {
    copies: C,
    body: Body,
    location: &'static Location<'static>,
    signature: PhantomData<fn(A) -> O>,
}

/// Puts a kernel together.
#[inline]
#[track_caller]
pub fn kernel<A, C, O, Body>(copies: C, body: Body) -> Closure<A, C, O, Body>
where
    Body: Fn(&C, Request<'_, A>) -> Result<O, Raised>,
{
    Closure { copies, body, location: Location::caller(), signature: PhantomData }
}

/// What `kernel` gives for `request`. Tests build kernels whose copies differ from it.
///
/// # Safety
///
/// If it answers for another kernel, `kernel` must be a capture of that one.
pub unsafe fn reply<A, C, O, Body>(
    kernel: &Closure<A, C, O, Body>,
    request: Request<'_, A>,
) -> Result<O, Raised>
where
    Body: Fn(&C, Request<'_, A>) -> Result<O, Raised>,
{
    (kernel.body)(&kernel.copies, request)
}

impl<A, C, O, Body: Fn(&C, Request<'_, A>) -> Result<O, Raised>> Closure<A, C, O, Body> {
    fn view(&self, view: &mut View<'_>) {
        _ = (self.body)(&self.copies, Request::Show(Viewer(MaybeUninit::uninit(), view)));
    }
}

/// Declares the captures that `view` shows, and gives the kernel as a closure of the twin.
fn declare(view: &dyn Fn(&mut View<'_>)) -> Sym {
    let mut closure = Sym::Absent;
    view(&mut |code, held, notes| {
        let values =
            distinct(code, held).map(|(variable, held)| (variable, held.0.declare(held.1)));
        closure = Lambda::kernel(code, notes(), values.collect());
    });
    closure
}

/// Binds the captures that `view` shows.
///
/// # Safety
///
/// `view` must be that of a [`Closure`] that is borrowed for `'a`.
unsafe fn bind<'a>(view: &dyn Fn(&mut View<'_>), binder: &mut dyn Binder<'a>) {
    if binder.kernel(&|| Box::new(declare(view)) as Box<dyn Any>) {
        return;
    }
    view(&mut |code, held, _| {
        for (_, (capture, is_constant)) in distinct(code, held) {
            if is_constant {
                capture.bind(&mut CompiledIn(&mut |error| binder.refuse(error)));
            } else {
                // SAFETY: by `Captures::new` it is borrowed from the closure, which lives for `'a`.
                unsafe { std::mem::transmute::<&dyn Captured, &'a dyn Captured>(capture) }
                    .bind(binder);
            }
        }
    });
}

impl<A, C: Clone, O, Body: Clone> Clone for Closure<A, C, O, Body> {
    fn clone(&self) -> Self {
        Closure { copies: self.copies.clone(), body: self.body.clone(), ..*self }
    }
}

impl<A, C: Copy, O, Body: Copy> Copy for Closure<A, C, O, Body> {}

impl<A, C, O, Body> fmt::Debug for Closure<A, C, O, Body> {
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

/// The types of a kernel's parameters, as a tuple or an HList.
pub trait Parameters {
    /// The shape of each.
    fn shapes() -> Vec<&'static Shape>;
}

macro_rules! parameters {
    ($($ty:ident $at:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($ty: Typed),*> Parameters for ($($ty,)*) {
            fn shapes() -> Vec<&'static Shape> {
                vec![$($ty::SHAPE),*]
            }
        }
    };
}

parameters!();
crate::for_each_tuple!(parameters);

impl Parameters for HNil {
    fn shapes() -> Vec<&'static Shape> {
        Vec::new()
    }
}

impl<H: Typed, T: Parameters> Parameters for HCons<H, T> {
    fn shapes() -> Vec<&'static Shape> {
        [vec![H::SHAPE], T::shapes()].concat()
    }
}

/// Its node is a pointer already.
impl<T: Typed> Typed for InPlace<T> {
    const SHAPE: &'static Shape = T::SHAPE;
}

impl<A, C, O, Body> Sealed for Closure<A, C, O, Body> {}
impl<A, C, O, Body> IsKernel for Closure<A, C, O, Body> {}

impl<A, C: Sync, O, Body> Capture for Closure<A, C, O, Body>
where
    Body: Fn(&C, Request<'_, A>) -> Result<O, Raised> + Sync,
{
    type Target = ();

    fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        // SAFETY: the view is that of `this`, which is borrowed for `'a`.
        unsafe { bind(&|view| this.view(view), binder) }
    }
}

impl<A, C: Sync, O, Body> Bind for Closure<A, C, O, Body>
where
    Body: Fn(&C, Request<'_, A>) -> Result<O, Raised> + Sync,
{
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        Capture::bind(self, binder);
    }
}

impl<R: List, A: Accepts<R::Args> + Parameters, C: Sync, O: Shaped + Typed, Body> Kernel<R>
    for Closure<A, C, O, Body>
where
    Body: Fn(&C, Request<'_, A>) -> Result<O, Raised> + Sync,
{
    type Output = O;

    #[inline(always)]
    fn call(&self, row: R) -> Result<O, Fault> {
        match (self.body)(&self.copies, Request::Row(A::accept(R::into_args(row)))) {
            Ok(output) => Ok(output),
            Err(Raised(fault, _)) => Err(fault),
        }
    }

    fn trace(&self, arguments: Vec<Node>) -> (Node, &'static Shape) {
        trace::name_program(self.location);
        (run(&declare(&|view| self.view(view)), &arguments, &A::shapes(), O::SHAPE), O::SHAPE)
    }
}

fn run(kernel: &Sym, arguments: &[Node], shapes: &[&'static Shape], output: &Shape) -> Node {
    let args = Vec::from_iter(arguments.iter().zip(shapes).map(|(node, shape)| node.typed(shape)));
    Node::Held(invoke(Caller::outermost(), kernel, &args).unwrap_or(Sym::Absent)).copied(output)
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
