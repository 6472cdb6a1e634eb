//! Rows: HLists of columns, and how they become values, `Vec`s and arrays.

mod tuple;

use std::mem::MaybeUninit;

use frunk::{HCons, HList, HNil, hlist};
use smallvec::SmallVec;

use crate::element::Element;
use crate::element::array::{self, Array};
use crate::element::sized_shape;
use crate::memory::bind::{Binder, Data};
use crate::memory::shape::Shape;
use crate::memory::write_bits;
use crate::memory::{HostBuffer, RawArray};
pub use tuple::{List, Tuple};

/// A row as one value: an element for one column, and a tuple for several.
pub type Value<R> = <<R as List>::Args as Tuple>::Lone;
/// A `Vec` for one column, and a tuple of them for several.
pub type Vecs<R> = <<R as Row>::Vecs as Tuple>::Lone;
/// An `Array` for one column, and a tuple of them for several.
pub type Arrays<R> = <<R as Row>::Arrays as Tuple>::Lone;

/// The shape of each column.
pub type Shapes = SmallVec<[&'static Shape; 8]>;

/// The column of a `&mut` input. A kernel takes it as `&mut T`.
#[derive(Clone, Copy)]
pub struct InPlace<T>(pub(crate) *mut T);

// SAFETY: it stands for a `&mut T`, and elements are `Send` and `Sync`.
unsafe impl<T: Element> Send for InPlace<T> {}
// SAFETY: as above.
unsafe impl<T: Element> Sync for InPlace<T> {}

impl<T> InPlace<T> {
    /// This row's element.
    #[doc(hidden)]
    #[inline]
    pub fn get(&mut self) -> &mut T {
        // SAFETY: a row is made once, from a mutable borrow, and one kernel at a time has it.
        unsafe { &mut *self.0 }
    }
}

/// What a row can hold: an element, or the place of one.
pub trait Column: Copy + Send + Sync + 'static {
    /// The element's structure.
    const ELEMENT: &'static Shape;
    /// Whether it is a place.
    const IS_PLACE: bool;
}

impl<T: Element> Column for T {
    const ELEMENT: &'static Shape = sized_shape::<T>();
    const IS_PLACE: bool = false;
}

impl<T: Element> Column for InPlace<T> {
    const ELEMENT: &'static Shape = sized_shape::<T>();
    const IS_PLACE: bool = true;
}

/// An HList of columns.
///
/// Its unsafe functions require that no column is a place: see [`assert_values`].
pub trait Row: List + Copy + Send + Sync + 'static + Shaped<Row = Self> {
    /// Whether a column is a place.
    const HAS_PLACES: bool;
    /// The bytes of each of its first columns, and 0 for those that it lacks.
    const SIZES: [usize; 4];
    /// A `Vec` for each column.
    type Vecs: Tuple;
    /// An `Array` for each column.
    type Arrays: Tuple;
    /// Its columns, and then those of `R`.
    type Then<R: Row>: Row;

    /// Appends the columns of `rest`.
    fn then<R: Row>(this: Self, rest: R) -> Self::Then<R>;

    /// Appends the shape of each column.
    fn push_shapes(shapes: &mut Shapes);

    /// Passes each column to `binder` as a captured value.
    ///
    /// # Safety
    ///
    /// No column may be a place.
    unsafe fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>);

    /// Writes the row to element `at` of `columns`.
    ///
    /// # Safety
    ///
    /// There must be a pointer for each column, whose element `at` is valid to write.
    unsafe fn store(this: Self, columns: &[*mut u8], at: usize);

    /// Writes zero bytes to element `at` of `columns`.
    ///
    /// # Safety
    ///
    /// As for [`Row::store`].
    unsafe fn clear(columns: &[*mut u8], at: usize);

    /// Reads a row from element `at` of `columns`.
    ///
    /// # Safety
    ///
    /// There must be a pointer for each column, whose element `at` is valid.
    unsafe fn load(columns: &[*mut u8], at: usize) -> Self;

    /// The row whose scalars have these bits.
    ///
    /// # Safety
    ///
    /// No column may be a place.
    unsafe fn from_bits(bits: &mut dyn Iterator<Item = u64>) -> Self;

    /// Takes a buffer for each column.
    ///
    /// # Safety
    ///
    /// Each must have been made for its column's shape, and hold valid elements.
    unsafe fn vecs(next: &mut dyn FnMut() -> HostBuffer) -> Self::Vecs;

    /// Takes an array for each column.
    ///
    /// # Safety
    ///
    /// Each must have been made for its column's shape, and have been written.
    unsafe fn arrays(next: &mut dyn FnMut() -> RawArray) -> Self::Arrays;
}

impl Row for HNil {
    const HAS_PLACES: bool = false;
    const SIZES: [usize; 4] = [0; 4];
    type Vecs = ();
    type Arrays = ();
    type Then<R: Row> = R;

    #[inline(always)]
    fn then<R: Row>(_: HNil, rest: R) -> R {
        rest
    }
    #[inline]
    fn push_shapes(_: &mut Shapes) {}
    unsafe fn bind<'a>(_: &'a HNil, _: &mut dyn Binder<'a>) {}
    #[inline(always)]
    unsafe fn store(_: HNil, _: &[*mut u8], _: usize) {}
    #[inline(always)]
    unsafe fn clear(_: &[*mut u8], _: usize) {}
    #[inline(always)]
    unsafe fn load(_: &[*mut u8], _: usize) -> HNil {
        HNil
    }
    unsafe fn from_bits(_: &mut dyn Iterator<Item = u64>) -> HNil {
        HNil
    }
    unsafe fn vecs(_: &mut dyn FnMut() -> HostBuffer) {}
    unsafe fn arrays(_: &mut dyn FnMut() -> RawArray) {}
}

impl<H: Column, T: Row> Row for HCons<H, T> {
    const HAS_PLACES: bool = H::IS_PLACE || T::HAS_PLACES;
    const SIZES: [usize; 4] = [size_of::<H>(), T::SIZES[0], T::SIZES[1], T::SIZES[2]];
    type Vecs = <T::Vecs as Tuple>::With<Vec<H>>;
    type Arrays = <T::Arrays as Tuple>::With<Array<H>>;
    type Then<R: Row> = HCons<H, T::Then<R>>;

    #[inline(always)]
    fn then<R: Row>(this: Self, rest: R) -> Self::Then<R> {
        HCons { head: this.head, tail: T::then(this.tail, rest) }
    }

    #[inline]
    fn push_shapes(shapes: &mut Shapes) {
        shapes.push(H::ELEMENT);
        T::push_shapes(shapes);
    }

    unsafe fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
        // SAFETY: a column that is no place is an element of this shape, and `this` is borrowed.
        unsafe {
            binder.value(Data::host(H::ELEMENT, (&raw const this.head).cast(), 1));
            T::bind(&this.tail, binder);
        }
    }

    #[inline]
    unsafe fn store(this: Self, columns: &[*mut u8], at: usize) {
        // SAFETY: the caller's first column is of `H`, the rest are of `T`, and each has room at `at`.
        unsafe {
            columns.get_unchecked(0).cast::<H>().add(at).write(this.head);
            T::store(this.tail, columns.get_unchecked(1..), at);
        }
    }

    #[inline]
    unsafe fn clear(columns: &[*mut u8], at: usize) {
        // SAFETY: the caller's first column is of `H`, the rest are of `T`, and each has room at `at`.
        unsafe {
            columns.get_unchecked(0).cast::<MaybeUninit<H>>().add(at).write(MaybeUninit::zeroed());
            T::clear(columns.get_unchecked(1..), at);
        }
    }

    #[inline]
    unsafe fn load(columns: &[*mut u8], at: usize) -> Self {
        // SAFETY: the caller's first column is of `H`, the rest are of `T`, and each is valid at `at`.
        unsafe {
            let head = columns.get_unchecked(0).cast::<H>().add(at).read();
            HCons { head, tail: T::load(columns.get_unchecked(1..), at) }
        }
    }

    unsafe fn from_bits(bits: &mut dyn Iterator<Item = u64>) -> Self {
        let mut head = MaybeUninit::<H>::uninit();
        // SAFETY: `H` is an element, so it is valid once its scalars are.
        unsafe {
            fill(H::ELEMENT, head.as_mut_ptr().cast(), bits);
            HCons { head: head.assume_init(), tail: T::from_bits(bits) }
        }
    }

    unsafe fn vecs(next: &mut dyn FnMut() -> HostBuffer) -> Self::Vecs {
        // SAFETY: the caller's next buffer holds valid `H`s, and the later ones the columns of `T`.
        unsafe { T::Vecs::with(next().into_vec(), T::vecs(next)) }
    }

    unsafe fn arrays(next: &mut dyn FnMut() -> RawArray) -> Self::Arrays {
        // SAFETY: the caller's next array holds valid `H`s, and the later ones the columns of `T`.
        unsafe { T::Arrays::with(array::typed(next()), T::arrays(next)) }
    }
}

/// Writes a valid element from the bits of its scalars.
///
/// # Safety
///
/// `start` must be valid to write a `shape`.
unsafe fn fill(shape: &Shape, start: *mut u8, bits: &mut dyn Iterator<Item = u64>) {
    // SAFETY: each offset is that of a scalar in the caller's element.
    shape.visit(0, &mut |offset, ty, _| unsafe {
        write_bits(start.add(offset), ty, bits.next().unwrap_or(0))
    });
    // SAFETY: every scalar was just written.
    unsafe { shape.repair(start, 1) };
}

/// The shape of each column of `R`.
#[inline]
pub fn shapes<R: Row>() -> Shapes {
    let mut shapes = Shapes::new();
    R::push_shapes(&mut shapes);
    shapes
}

/// Refuses to compile if `R` has a place, which cannot be stored or returned.
#[inline]
pub fn assert_values<R: Row>() {
    const {
        assert!(
            !R::HAS_PLACES,
            "a `&mut` input must go to a kernel: use `for_each` or `map`, or pass it as `&`"
        );
    }
}

/// Passes each column of `row` to `binder` as a captured value.
pub fn bind_values<'a, R: Row>(row: &'a R, binder: &mut dyn Binder<'a>) {
    assert_values::<R>();
    // SAFETY: no column is a place, or that would not have compiled.
    unsafe { R::bind(row, binder) }
}

/// The row whose scalars have these bits. A bool or an enum that is not valid becomes one that is.
pub fn from_bits<R: Row>(bits: impl IntoIterator<Item = u64>) -> R {
    assert_values::<R>();
    // SAFETY: no column is a place, or that would not have compiled.
    unsafe { R::from_bits(&mut bits.into_iter()) }
}

/// A row as one value.
#[inline(always)]
pub fn into_value<R: List>(row: R) -> Value<R> {
    Tuple::lone(R::into_args(row))
}

/// Undoes [`into_value`].
#[inline(always)]
pub fn from_value<R: List>(value: Value<R>) -> R {
    R::from_args(Tuple::from_lone(value))
}

/// What stands for a row: an element, a tuple of elements, or the row itself.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot return `{Self}`",
    note = "return an element, or a tuple of elements to make several columns",
    note = "elements are numbers, bools, arrays and options of elements, and types with `#[derive(Element)]`"
)]
pub trait Shaped: Sized {
    /// The row.
    #[doc(hidden)]
    type Row: Row;
    /// Whether it is one column, and not a list of them.
    #[doc(hidden)]
    const __LONE: bool = false;
    /// Converts it.
    #[doc(hidden)]
    fn __into_row(this: Self) -> Self::Row;
}

#[diagnostic::do_not_recommend]
impl<T: Element> Shaped for T {
    type Row = HCons<T, HNil>;
    const __LONE: bool = true;
    #[inline(always)]
    fn __into_row(this: T) -> Self::Row {
        hlist![this]
    }
}

macro_rules! shaped {
    ([$($params:tt)*] $ty:ty => $row:ty, |$this:ident| $convert:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($params)*> Shaped for $ty {
            type Row = $row;
            #[inline(always)]
            fn __into_row($this: Self) -> $row {
                $convert
            }
        }
    };
    ($($ty:ident $at:tt)*) => {
        shaped!([$($ty: Element),*] ($($ty,)*) => HList![$($ty),*], |_this| hlist![$(_this.$at),*]);
    };
}

shaped!();
crate::for_each_tuple!(shaped);
shaped!([] HNil => HNil, |this| this);
shaped!([H: Column, T: Row] HCons<H, T> => Self, |this| this);

/// The columns of a plan that has just one, of type `T`.
#[diagnostic::on_unimplemented(
    message = "this takes one column of `{T}`, but the rows have the columns `{Self}`",
    note = "`map` the rows to one column first"
)]
pub trait OneColumn<T> {
    /// Its value.
    fn only(this: Self) -> T;
}

impl<T> OneColumn<T> for (T,) {
    #[inline(always)]
    fn only(this: (T,)) -> T {
        this.0
    }
}
