//! Columns of other libraries, whose elements may not lie one after another.

use std::mem::MaybeUninit;

/// A column that holds its elements in a form of its own.
///
/// # Safety
///
/// [`Decode::decode`] must write valid elements of the column's type.
pub unsafe trait Decode: Sync {
    /// Fills `to`, which is whole and aligned elements, with those from the row `first` on.
    fn decode(&self, first: usize, to: &mut [MaybeUninit<u8>]);
}

/// Where each element of such a column is. Backends get a packed copy.
#[derive(Clone, Copy)]
pub enum Foreign<'a> {
    /// A view of any dimension, whose last index counts fastest.
    Strided {
        /// The element whose indices are all 0.
        start: *mut u8,
        /// The length of each axis.
        dims: &'a [usize],
        /// The step along each axis, in elements.
        strides: &'a [isize],
    },
    /// Bools, eight to a byte and lowest bit first.
    Bits {
        /// The bytes.
        bytes: &'a [u8],
        /// The bit of the first bool.
        offset: usize,
    },
    /// Its elements have to be made.
    Encoded(&'a dyn Decode),
    /// The column has no value in some rows, of which this is the first.
    Null(usize),
}

impl<'a> Foreign<'a> {
    /// The shape, if it has one.
    pub fn dims(&self) -> Option<&'a [usize]> {
        if let Foreign::Strided { dims, .. } = self { Some(dims) } else { None }
    }

    /// The first element, if they do lie one after another.
    pub fn contiguous(&self) -> Option<*mut u8> {
        let Foreign::Strided { start, dims, strides } = *self else { return None };
        let mut packed = 1;
        let is_packed = dims.iter().zip(strides).rev().all(|(&len, &stride)| {
            let fits = len == 1 || stride == packed;
            packed = packed.wrapping_mul(len as isize);
            fits
        });
        (is_packed || dims.contains(&0)).then_some(start)
    }
}
