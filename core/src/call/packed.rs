//! Host copies of other libraries' columns, with their elements one after another.

use rayon::prelude::*;

use crate::error::Result;
use crate::memory::HostBuffer;
use crate::memory::bind::Data;
use crate::memory::foreign::Foreign;

/// The elements that one task copies.
const TASK: usize = 1 << 16;

/// Copies a column that is a strided view, bits or encoded.
pub(super) fn pack(data: Data<'_>) -> Result<HostBuffer> {
    let mut buffer = HostBuffer::new(data.shape(), data.len())?;
    if let Some(Foreign::Bits { bytes, offset }) = data.as_foreign() {
        let bools = buffer.bytes_mut().par_iter_mut().enumerate().with_min_len(TASK);
        bools.for_each(|(at, bool)| {
            bool.write(bytes[(offset + at) / 8] >> ((offset + at) % 8) & 1);
        });
    } else if let Some(Foreign::Encoded(column)) = data.as_foreign() {
        let tasks = buffer.bytes_mut().par_chunks_mut(TASK * data.shape().size()).enumerate();
        tasks.for_each(|(task, bytes)| column.decode(task * TASK, bytes));
    } else {
        // SAFETY: `data` borrows the view, and the buffer is new and of its size.
        unsafe { Strided::of(data).copy(&buffer, false) };
    }
    Ok(buffer)
}

/// The reverse of [`pack`], for a strided view.
///
/// # Safety
///
/// `data` must be a mutable borrow, and `buffer` its copy.
pub(super) unsafe fn unpack(buffer: &HostBuffer, data: Data<'_>) {
    // SAFETY: the caller's borrow lets it write the view.
    unsafe { Strided::of(data).copy(buffer, true) };
}

/// A strided view, without its borrow.
struct Strided {
    start: *mut u8,
    /// The length and the step in bytes of each axis. There is at least one.
    axes: Vec<(usize, isize)>,
    size: usize,
}

// SAFETY: tasks touch disjoint elements, or only read.
unsafe impl Sync for Strided {}

impl Strided {
    fn of(data: Data<'_>) -> Strided {
        let Some(Foreign::Strided { start, dims, strides }) = data.as_foreign() else {
            unreachable!("the column is a strided view");
        };
        let size = data.shape().size();
        let steps = strides.iter().map(|stride| stride.wrapping_mul(size as isize));
        Strided { start, axes: dims.iter().copied().zip(steps).collect(), size }
    }

    /// The element at `position` in logical order.
    fn element(&self, mut position: usize) -> *mut u8 {
        self.axes.iter().rfold(self.start, |element, &(len, step)| {
            let index = position % len;
            position /= len;
            element.wrapping_offset(step.wrapping_mul(index as isize))
        })
    }

    /// Copies every element to `buffer`, or `back` from it.
    ///
    /// # Safety
    ///
    /// The view's elements must be valid to read, and to write if `back`. `buffer` must have room
    /// for them, and nothing else may access it.
    unsafe fn copy(&self, buffer: &HostBuffer, back: bool) {
        let (size, (line, step)) = (self.size, self.axes[self.axes.len() - 1]);
        let len = buffer.bytes() / size;
        (0..len.div_ceil(TASK)).into_par_iter().for_each(|task| {
            let (mut position, end) = (task * TASK, len.min((task + 1) * TASK));
            while position < end {
                let count = (line - position % line).min(end - position);
                let run = buffer.start().wrapping_add(position * size);
                let ends = [(self.element(position), step), (run, size as isize)];
                let [from, to] = if back { [ends[1], ends[0]] } else { ends };
                // SAFETY: both ends are `count` elements, in one line of the view and in the buffer.
                unsafe {
                    match size {
                        1 => copy_line(from, to, count, 1),
                        2 => copy_line(from, to, count, 2),
                        4 => copy_line(from, to, count, 4),
                        8 => copy_line(from, to, count, 8),
                        _ => copy_line(from, to, count, size),
                    }
                }
                position += count;
            }
        });
    }
}

/// Copies `count` elements between places that each have a start and a step. Inlining makes the
/// usual sizes constants.
#[inline(always)]
unsafe fn copy_line(from: (*mut u8, isize), to: (*mut u8, isize), count: usize, size: usize) {
    for at in 0..count as isize {
        // SAFETY: the caller gives `count` elements at each end, which do not overlap.
        unsafe { from.0.offset(at * from.1).copy_to_nonoverlapping(to.0.offset(at * to.1), size) };
    }
}
