//! How a plan hands over its columns and captures, in an order that its trace repeats.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Range;

use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::memory::foreign::Foreign;
use crate::memory::shape::Shape;
use crate::memory::{HostBuffer, RawArray, Storage};

/// Captured values larger than this many bytes become tables, not parameters.
pub(crate) const LARGEST_PARAM: usize = 128;

/// Where borrowed elements are.
#[derive(Clone, Copy)]
pub(crate) enum Home<'a> {
    Host(*const u8, PhantomData<&'a [u8]>),
    /// This many bytes into an array.
    Array(&'a RawArray, usize),
    Foreign(Foreign<'a>),
}

/// Borrowed elements, on the host or in an array.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    shape: &'static Shape,
    len: usize,
    place: Home<'a>,
}

// SAFETY: it is a borrow of elements, which are `Send` and `Sync`.
unsafe impl Send for Data<'_> {}
// SAFETY: as above.
unsafe impl Sync for Data<'_> {}

impl<'a> Data<'a> {
    /// Borrows `len` elements of `shape`.
    ///
    /// # Safety
    ///
    /// They must be valid and borrowed for `'a`.
    #[inline]
    pub unsafe fn host(shape: &'static Shape, start: *const u8, len: usize) -> Self {
        Data { shape, len, place: Home::Host(start, PhantomData) }
    }

    pub(crate) fn placed(shape: &'static Shape, len: usize, place: Home<'a>) -> Self {
        Data { shape, len, place }
    }

    /// Borrows elements `start..start + len` of an array, which must have them.
    #[inline]
    pub(crate) fn within(array: &'a RawArray, start: usize, len: usize) -> Self {
        assert!(start <= array.len() && len <= array.len() - start);
        let shape = array.shape();
        Data { shape, len, place: Home::Array(array, start * shape.size()) }
    }

    /// The structure of each element.
    pub fn shape(&self) -> &'static Shape {
        self.shape
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The elements in `range`, which it has. They must lie one after another.
    pub fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        let skipped = range.start * self.shape.size();
        let place = match self.place {
            Home::Host(start, borrow) => Home::Host(start.wrapping_add(skipped), borrow),
            Home::Array(array, offset) => Home::Array(array, offset + skipped),
            Home::Foreign(_) => unreachable!("only consecutive elements are sliced"),
        };
        Data { len: range.len(), place, ..*self }
    }

    /// The items of its elements, which are arrays and lie one after another.
    pub(crate) fn items(&self) -> Self {
        let &Shape::Array(shape, count) = self.shape else {
            unreachable!("the elements are arrays")
        };
        Data { shape, len: self.len * count, ..*self }
    }

    /// The array that it is part of.
    pub fn array(&self) -> Option<&'a RawArray> {
        if let Home::Array(array, _) = self.place { Some(array) } else { None }
    }

    /// The device's memory that holds it and its first byte there, unless it is on the host.
    pub fn on_device(&self) -> Option<(&'a dyn Storage, usize)> {
        let Home::Array(array, offset) = self.place else { return None };
        Some((array.storage()?, offset))
    }

    /// Where its elements are, if it is another library's array.
    #[inline]
    pub fn as_foreign(&self) -> Option<Foreign<'a>> {
        if let Home::Foreign(place) = self.place { Some(place) } else { None }
    }

    /// The first element in host memory. For an array on a GPU that is in its mirror, or null.
    #[inline]
    pub fn host_start(&self) -> *mut u8 {
        match self.place {
            Home::Host(start, _) => start.cast_mut(),
            Home::Array(array, offset) => {
                array.host_start().map_or(std::ptr::null_mut(), |start| start.wrapping_add(offset))
            }
            Home::Foreign(_) => std::ptr::null_mut(),
        }
    }

    /// Visits the offset, shape and bits of each scalar in element `row`, which must be on the
    /// host or mirrored there.
    pub fn visit(&self, row: usize, leaf: &mut dyn FnMut(usize, &Shape, u64)) {
        // SAFETY: it is a borrowed element.
        unsafe { self.shape.read((self.element(row), 0), leaf) };
    }

    /// Visits the shape and bits of each scalar in element `row` [as a kernel sees it](Shape::unfold).
    pub fn unfold(&self, row: usize, leaf: &mut dyn FnMut(&Shape, u64)) {
        // SAFETY: it is a borrowed element.
        unsafe { self.shape.unfold(Some(self.element(row)), leaf) };
    }

    fn element(&self, row: usize) -> *const u8 {
        let start = self.host_start();
        assert!(row < self.len && !start.is_null());
        start.wrapping_add(row * self.shape.size())
    }

    /// A copy in host memory.
    pub fn copy_to_host(&self) -> Result<HostBuffer> {
        if let Home::Array(array, offset) = self.place {
            return array.download(offset / self.shape.size(), self.len);
        }
        let (buffer, start) = (HostBuffer::new(self.shape, self.len)?, self.host_start());
        assert!(!start.is_null());
        // SAFETY: both have this many bytes, and the buffer is new.
        unsafe { start.copy_to_nonoverlapping(buffer.start(), buffer.bytes()) };
        Ok(buffer)
    }

    /// Whether, as a captured value, it goes in the parameter words. One in an array may not have been
    /// computed yet.
    pub(crate) fn is_param(&self) -> bool {
        self.shape.size() <= LARGEST_PARAM && self.array().is_none()
    }
}

/// A plan or a kernel, which has sources or captures.
pub trait Bind: Sync {
    /// Passes them to `binder`.
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>);
}

/// Visits a plan's sources and captures.
#[expect(unused_variables, reason = "a binder may ignore any of them")]
pub trait Binder<'a> {
    /// A source without memory has `len` rows.
    fn rows(&mut self, len: usize) {}
    /// The rows of the source that follows are the cells of a grid with these sides, slowest first.
    fn sides(&mut self, sides: &[usize]) {}
    /// A column, which is a mutable borrow if `in_place`.
    fn column(&mut self, data: Data<'a>, in_place: bool) {}
    /// Where the plan reads the last column on the CPU. It is null until the plan is prepared.
    fn prepared(&mut self, start: *mut u8) {}
    /// One captured element, in host memory or in an array.
    fn value(&mut self, data: Data<'a>) {}
    /// A captured slice or array.
    fn slice(&mut self, data: Data<'a>) {}
    /// A kernel, whose captures follow. A tracer calls `declare` instead, and gives `true`.
    fn kernel(&mut self, declare: &dyn Fn() -> Box<dyn Any>) -> bool {
        false
    }
    /// The last `parts` captures are the fields or items of one.
    fn group(&mut self, parts: usize) {}
    /// The last `len` captures are the items of a list, whose type does not tell their number.
    fn list(&mut self, len: usize) {}
    /// A source is invalid, so the plan cannot run.
    fn refuse(&mut self, error: Error) {}
}

/// Lists the columns.
impl<'a> Binder<'a> for SmallVec<[Data<'a>; 4]> {
    fn column(&mut self, data: Data<'a>, _: bool) {
        self.push(data);
    }
}

/// The columns of a plan.
pub fn columns_of(plan: &dyn Bind) -> SmallVec<[Data<'_>; 4]> {
    let mut columns = SmallVec::new();
    plan.bind(&mut columns);
    columns
}

/// The length of a plan's first input. If the others differ, running it says so.
pub fn rows_of(plan: &dyn Bind) -> usize {
    struct First(Option<usize>);

    impl Binder<'_> for First {
        fn rows(&mut self, len: usize) {
            self.0.get_or_insert(len);
        }

        fn column(&mut self, data: Data<'_>, _: bool) {
            self.rows(data.len());
        }
    }

    let mut first = First(None);
    plan.bind(&mut first);
    first.0.unwrap_or(0)
}
