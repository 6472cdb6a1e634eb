//! How a plan hands over its columns and captures, in an order that its trace repeats.

use std::marker::PhantomData;

use crate::array::{HostBuffer, RawArray};
use crate::element::Element;
use crate::error::{Error, Result};
use crate::job::{Args, Memory, Operand};
use crate::scattered::Scattered;
use crate::shape::{Shape, read_bits};

/// Captured values larger than this many bytes become tables, not parameters.
const LARGEST_PARAM: usize = 128;

/// Where borrowed elements are.
#[derive(Clone, Copy)]
enum Place<'a> {
    Host(*const u8, PhantomData<&'a [u8]>),
    /// This many bytes into an array.
    Array(&'a RawArray, usize),
    /// Nowhere: one element whose scalars are all zero.
    Zeros,
    Scattered(Scattered<'a>),
}

/// Borrowed elements, on the host or in an array.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    shape: &'static Shape,
    len: usize,
    place: Place<'a>,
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
        Data { shape, len, place: Place::Host(start, PhantomData) }
    }

    /// Borrows a slice.
    #[inline]
    pub fn of<T: Element>(items: &'a [T]) -> Self {
        // SAFETY: the slice is such a borrow.
        unsafe { Data::host(sized_shape::<T>(), items.as_ptr().cast(), items.len()) }
    }

    /// Borrows a slice that may be written.
    #[inline]
    pub fn of_mut<T: Element>(items: &'a mut [T]) -> Self {
        // SAFETY: the slice is such a borrow.
        unsafe { Data::host(sized_shape::<T>(), items.as_mut_ptr().cast(), items.len()) }
    }

    /// Borrows one value.
    #[inline]
    pub fn one<T: Element>(value: &'a T) -> Self {
        Data::of(std::slice::from_ref(value))
    }

    /// Borrows `len` elements of another library's array.
    ///
    /// # Safety
    ///
    /// `place` must describe that many valid `T`s, which are borrowed for `'a`.
    pub unsafe fn scattered<T: Element>(place: Scattered<'a>, len: usize) -> Self {
        Data { shape: sized_shape::<T>(), len, place: Place::Scattered(place) }
    }

    pub(crate) fn zeroed<T: Element>() -> Self {
        const {
            assert!(size_of::<T>() <= LARGEST_PARAM, "a captured `Option` holds at most 128 bytes");
        }
        Data { shape: T::SHAPE, len: 1, place: Place::Zeros }
    }

    /// Borrows elements `start..start + len` of an array, which must have them.
    #[inline]
    pub(crate) fn within(array: &'a RawArray, start: usize, len: usize) -> Self {
        assert!(start <= array.len() && len <= array.len() - start);
        let shape = array.shape();
        Data { shape, len, place: Place::Array(array, start * shape.size()) }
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

    /// The array that it is part of.
    pub fn array(&self) -> Option<&'a RawArray> {
        if let Place::Array(array, _) = self.place { Some(array) } else { None }
    }

    /// Where its elements are, if it is another library's array.
    #[inline]
    pub fn as_scattered(&self) -> Option<Scattered<'a>> {
        if let Place::Scattered(place) = self.place { Some(place) } else { None }
    }

    /// The first element in host memory. For an array on a GPU that is in its mirror, or null.
    #[inline]
    pub fn host_start(&self) -> *mut u8 {
        match self.place {
            Place::Host(start, _) => start.cast_mut(),
            Place::Array(array, offset) => {
                array.host_start().map_or(std::ptr::null_mut(), |start| start.wrapping_add(offset))
            }
            Place::Zeros | Place::Scattered(_) => std::ptr::null_mut(),
        }
    }

    /// The same elements for a backend.
    ///
    /// # Safety
    ///
    /// The operand may be written only if this is a mutable borrow.
    pub unsafe fn operand(&self) -> Operand<'a> {
        let memory = match self.place {
            Place::Array(array, offset) if let Some(storage) = array.storage() => {
                Memory::Device(storage, offset)
            }
            Place::Scattered(_) => unreachable!("a scattered column is packed first"),
            _ => Memory::Host(self.host_start()),
        };
        // SAFETY: the borrow covers these bytes, and the caller answers for writes.
        unsafe { Operand::new(memory, self.len * self.shape.size()) }
    }

    /// Visits the offset, shape and bits of each scalar in element `row`, which must be on the
    /// host or mirrored there.
    pub fn visit(&self, row: usize, leaf: &mut dyn FnMut(usize, &Shape, u64)) {
        let (start, zeros) = (self.host_start(), matches!(self.place, Place::Zeros));
        assert!(row < self.len && (zeros || !start.is_null()));
        let element = start.wrapping_add(row * self.shape.size());
        self.shape.visit(0, &mut |offset, ty, shape| {
            // SAFETY: this is a scalar of a borrowed element, so it is no padding.
            let bits = if zeros { 0 } else { unsafe { read_bits(element.add(offset), ty) } };
            leaf(offset, shape, bits);
        });
    }

    /// A copy in host memory.
    pub fn copy_to_host(&self) -> Result<HostBuffer> {
        if let Place::Array(array, offset) = self.place {
            return array.download(offset / self.shape.size(), self.len);
        }
        let (buffer, start) = (HostBuffer::new(self.shape, self.len)?, self.host_start());
        assert!(!start.is_null());
        // SAFETY: both have this many bytes, and the buffer is new.
        unsafe { start.copy_to_nonoverlapping(buffer.start(), buffer.bytes()) };
        Ok(buffer)
    }

    /// Whether, as a captured value, it goes in the parameter words.
    pub(crate) fn is_param(&self) -> bool {
        self.shape.size() <= LARGEST_PARAM
    }
}

/// The shape of an element that has a size.
pub(crate) const fn sized_shape<T: Element>() -> &'static Shape {
    const { assert!(size_of::<T>() != 0, "an element cannot have size zero") };
    T::SHAPE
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
    /// A column, which is a mutable borrow if `in_place`.
    fn column(&mut self, data: Data<'a>, in_place: bool) {}
    /// One captured element in host memory.
    fn value(&mut self, data: Data<'a>) {}
    /// A captured slice or array.
    fn slice(&mut self, data: Data<'a>) {}
    /// The last `parts` captures are the fields or items of one.
    fn group(&mut self, parts: usize) {}
    /// A source is invalid, so the plan cannot run.
    fn refuse(&mut self, error: Error) {}
}

impl<'a> Binder<'a> for Args<'a> {
    fn column(&mut self, data: Data<'a>, _: bool) {
        // SAFETY: a backend writes only the columns that are updated, which are mutable borrows.
        self.columns.push(unsafe { data.operand() });
    }

    fn value(&mut self, data: Data<'a>) {
        if !data.is_param() {
            // SAFETY: tables are only read.
            return self.tables.push(unsafe { data.operand() });
        }
        data.visit(0, &mut |_, shape, bits| {
            self.params.push(bits as u32);
            if shape.size() == 8 {
                self.params.push((bits >> 32) as u32);
            }
        });
    }

    fn slice(&mut self, data: Data<'a>) {
        // SAFETY: tables are only read.
        self.tables.push(unsafe { data.operand() });
        self.params.extend([data.len as u32, (data.len as u64 >> 32) as u32]);
    }
}
