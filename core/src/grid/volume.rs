//! A grid of three dimensions, as a stack of planes.

use std::fmt;

use zipwise_macros::{Capture, kernel_fn};

use super::cells::Cells;
use super::sample::Between;
use super::{AsCells, Edge, Grid, Sample};
use crate::element::Element;
use crate::error::Result;

/// An array seen as planes of rows of cells, for a kernel to capture. No read of it can fault.
///
/// In a kernel it has these methods:
///
/// | Method | Gives |
/// | --- | --- |
/// | `at(x: i32, y: i32, z: i32)` | the cell in column `x` of row `y` of plane `z`, or what the [`Edge`] says |
/// | `sample(x, y, z)` | the trilinear blend of the eight nearest cells: see [`Sample`] |
/// | `width()`, `height()`, `depth()` | its sides |
///
/// Its sides and its edge are values of a call, so changing them compiles nothing.
#[derive(Clone, Copy, Capture)]
pub struct Grid3<'a, T: Element> {
    /// It holds the cells of all the planes.
    planes: Grid<'a, T>,
    depth: u32,
}

impl<'a, T: Element> Grid3<'a, T> {
    /// Sees `cells` as `depth` planes, each of `height` rows of `width` cells. They can be an
    /// `Array`, a view of one, or a host slice, which each call then uploads.
    ///
    /// # Errors
    ///
    /// If a side is 0 or longer than `i32::MAX`, or there are not `width * height * depth` cells.
    pub fn new<C>(
        cells: &'a C,
        width: usize,
        height: usize,
        depth: usize,
        edge: Edge<T>,
    ) -> Result<Self>
    where
        C: AsCells<Cell = T> + ?Sized,
    {
        let planes = Grid::with_sides(Cells::of(cells), &[width, height, depth], edge)?;
        Ok(Grid3 { planes, depth: depth as u32 })
    }
}

#[kernel_fn]
impl<T: Element> Grid3<'_, T> {
    /// The number of cells in a row.
    pub fn width(&self) -> usize {
        self.planes.width as usize
    }

    /// The number of rows in a plane.
    pub fn height(&self) -> usize {
        self.planes.height as usize
    }

    /// The number of planes.
    pub fn depth(&self) -> usize {
        self.depth as usize
    }
}

#[kernel_fn(kernel_only, unchecked)]
impl<T: Element> Grid3<'_, T> {
    pub fn at(&self, x: i32, y: i32, z: i32) -> T {
        if self.planes.holds(x, y) & ((z as u32) < self.depth) {
            self.planes.cell(x as u32, y as u32, z as u32)
        } else {
            self.planes.beyond(x, y, self.planes.mode.fold(z, self.depth))
        }
    }
}

#[kernel_fn(kernel_only, unchecked)]
impl<T: Sample> Grid3<'_, T> {
    pub fn sample(&self, x: T::Coordinate, y: T::Coordinate, z: T::Coordinate) -> T::Output {
        let (x, y) = (Between::<T::Coordinate>::cells(x), Between::<T::Coordinate>::cells(y));
        let z = Between::<T::Coordinate>::cells(z);
        let (near, far) = (self.in_plane(x, y, z.before), self.in_plane(x, y, z.after));
        // Between two equal lines, a bilinear blend is a linear one.
        T::Output::blend([near, far, near, far], z.fraction, z.fraction)
    }

    fn in_plane(&self, x: Between<T::Coordinate>, y: Between<T::Coordinate>, z: i32) -> T::Output {
        let corners = [
            self.at(x.before, y.before, z),
            self.at(x.after, y.before, z),
            self.at(x.before, y.after, z),
            self.at(x.after, y.after, z),
        ];
        T::blend(corners, x.fraction, y.fraction)
    }
}

impl<T: Element> fmt::Debug for Grid3<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid3")
            .field("element", &format_args!("{}", std::any::type_name::<T>()))
            .field("width", &self.planes.width)
            .field("height", &self.planes.height)
            .field("depth", &self.depth)
            .field("edge", &self.planes.mode)
            .finish()
    }
}
