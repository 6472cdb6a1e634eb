//! Host copies of scattered columns, with their elements one after another.

use rayon::prelude::*;
use zipwise_core::error::Result;
use zipwise_core::memory::HostBuffer;
use zipwise_core::memory::bind::Data;
use zipwise_core::memory::foreign::Foreign;

/// The elements that one task copies.
const TASK: usize = 1 << 16;

/// A copy of a column. If the column is written, dropping this copies it back.
pub(super) struct Packed {
    pub(super) buffer: HostBuffer,
    written: Option<View>,
}

/// A strided view, without its borrow.
struct View {
    start: *mut u8,
    /// The length and the step in bytes of each axis. There is at least one.
    axes: Vec<(usize, isize)>,
    size: usize,
}

// SAFETY: tasks touch disjoint elements, or only read.
unsafe impl Sync for View {}

impl Packed {
    /// Copies `data`, which lies at `place`, has no nulls and is not contiguous.
    ///
    /// # Safety
    ///
    /// If it is `written`, the column must stay mutably borrowed until this is dropped.
    pub(super) unsafe fn new(data: Data<'_>, place: Foreign<'_>, written: bool) -> Result<Packed> {
        let (mut buffer, size) = (HostBuffer::new(data.shape(), data.len())?, data.shape().size());
        match place {
            Foreign::Strided { start, dims, strides } => {
                let steps = strides.iter().map(|stride| stride.wrapping_mul(size as isize));
                let view = View { start, axes: dims.iter().copied().zip(steps).collect(), size };
                // SAFETY: the view is borrowed.
                unsafe { view.copy(&mut buffer, false) };
                return Ok(Packed { buffer, written: written.then_some(view) });
            }
            Foreign::Bits { bytes, offset } => {
                let bools = buffer.bytes_mut().par_iter_mut().enumerate().with_min_len(TASK);
                bools.for_each(|(at, bool)| {
                    bool.write(bytes[(offset + at) / 8] >> ((offset + at) % 8) & 1);
                });
            }
            Foreign::Null(_) => unreachable!("a column with a null is refused"),
        }
        Ok(Packed { buffer, written: None })
    }
}

impl Drop for Packed {
    fn drop(&mut self) {
        if let Some(view) = &self.written {
            // SAFETY: the view is still mutably borrowed.
            unsafe { view.copy(&mut self.buffer, true) };
        }
    }
}

impl View {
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
    /// The view's elements must be valid to read, and to write if `back`.
    unsafe fn copy(&self, buffer: &mut HostBuffer, back: bool) {
        let (size, (line, step)) = (self.size, self.axes[self.axes.len() - 1]);
        buffer.bytes_mut().par_chunks_mut(TASK * size).enumerate().for_each(|(task, mut rest)| {
            let mut position = task * TASK;
            while !rest.is_empty() {
                let count = (line - position % line).min(rest.len() / size);
                let (run, after) = rest.split_at_mut(count * size);
                let ends =
                    [(self.element(position), step), (run.as_mut_ptr().cast(), size as isize)];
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
                (position, rest) = (position + count, after);
            }
        });
    }
}

/// Copies `count` elements between places that each have a start and a step. Inlining makes the
/// usual sizes constants.
#[inline(always)]
unsafe fn copy_line(from: (*mut u8, isize), to: (*mut u8, isize), count: usize, size: usize) {
    for at in 0..count as isize {
        // SAFETY: the caller's promise.
        unsafe { from.0.offset(at * from.1).copy_to_nonoverlapping(to.0.offset(at * to.1), size) };
    }
}
