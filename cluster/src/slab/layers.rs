//! A slab's cells, as kernels read them.

use std::fmt;
use std::ops::Range;

use frunk::HList;
use zipwise::{Array, Edge, Element, Grid, Grid3, Plan, Result, indices_2d, indices_3d, kernel};

/// A rank's layers, with `reach` more before and after them.
pub(super) struct Padded<T, const N: usize> {
    pub(super) cells: Array<T>,
    pub(super) sides: [usize; N],
    pub(super) reach: usize,
    pub(super) edge: Edge<T>,
    /// Those of the whole grid that are the rank's own.
    pub(super) layers: Range<usize>,
}

impl<T: Element, const N: usize> Padded<T, N> {
    /// The number of cells in a layer.
    pub(super) fn layer(&self) -> usize {
        self.sides.iter().product()
    }

    /// The number of layers, with the halos.
    fn depth(&self) -> usize {
        self.layers.len() + 2 * self.reach
    }

    /// The cells of the layer at `place`, counted from the start of the first halo.
    pub(super) fn cells_at(&self, place: usize) -> Range<usize> {
        place * self.layer()..(place + 1) * self.layer()
    }

    pub(super) fn own_cells(&self) -> Range<usize> {
        self.reach * self.layer()..(self.reach + self.layers.len()) * self.layer()
    }

    /// Some of its `own` layers, counted from the first.
    pub(super) fn part(&self, own: Range<usize>) -> Layers<'_, T, N> {
        Layers { padded: self, first: self.reach + own.start, len: own.len() }
    }
}

/// Layers of a [`Slab`](crate::Slab) to compute: `indices()` has their cells, and `grid()` reads around
/// each as far as the slab's reach, giving what the whole grid does.
#[derive(Clone, Copy)]
pub struct Layers<'a, T: Element, const N: usize> {
    padded: &'a Padded<T, N>,
    /// The place of the first in the grid.
    first: usize,
    len: usize,
}

impl<T: Element, const N: usize> Layers<'_, T, N> {
    /// What to add to the last coordinate of `indices()`, to get the layer in the whole grid.
    pub fn origin(&self) -> isize {
        self.padded.layers.start as isize - self.padded.reach as isize
    }
}

impl<'a, T: Element> Layers<'a, T, 1> {
    /// The rank's rows and its halos.
    ///
    /// # Errors
    ///
    /// If they are more than `i32::MAX`.
    pub fn grid(&self) -> Result<Grid<'a, T>> {
        let Padded { cells, sides: [width], edge, .. } = self.padded;
        Grid::new(cells, *width, self.padded.depth(), *edge)
    }

    /// A plan with the `x` and `y` of each cell to compute, in [`grid`](Self::grid).
    pub fn indices(&self) -> impl Plan<Row = HList![i32, i32]> + Copy + use<T> {
        let ([width], first) = (self.padded.sides, self.first as i32);
        indices_2d(width, self.len).map(kernel!(move |x: i32, y: i32| (x, y.wrapping_add(first))))
    }
}

impl<'a, T: Element> Layers<'a, T, 2> {
    /// The rank's planes and its halos.
    ///
    /// # Errors
    ///
    /// If they are more than `i32::MAX`.
    pub fn grid(&self) -> Result<Grid3<'a, T>> {
        let Padded { cells, sides: [width, height], edge, .. } = self.padded;
        Grid3::new(cells, *width, *height, self.padded.depth(), *edge)
    }

    /// A plan with the `x`, `y` and `z` of each cell to compute, in [`grid`](Self::grid).
    pub fn indices(&self) -> impl Plan<Row = HList![i32, i32, i32]> + Copy + use<T> {
        let ([width, height], first) = (self.padded.sides, self.first as i32);
        indices_3d(width, height, self.len).map(kernel!(move |x: i32, y: i32, z: i32| (
            x,
            y,
            z.wrapping_add(first)
        )))
    }
}

impl<T: Element, const N: usize> fmt::Debug for Layers<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Layers").field("first", &self.first).field("len", &self.len).finish()
    }
}
