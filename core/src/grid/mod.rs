//! Reads in two and three dimensions that are defined everywhere.

mod cells;
mod sample;
mod volume;

use std::fmt;

use zipwise_macros::{Capture, Element, kernel_fn};

pub use self::cells::AsCells;
use self::cells::{Cells, Filler};
use self::sample::Between;
pub use self::sample::Sample;
pub use self::volume::Grid3;
use crate::element::Element;
use crate::error::{ErrorKind, Result, error};

/// What a [`Grid`] or a [`Grid3`] reads outside its cells. The pictures show a row of the cells `abc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edge<T> {
    /// The grid repeats, as on a torus: `abc|abc|abc`.
    Wrap,
    /// The nearest cell: `aaa|abc|ccc`.
    Clamp,
    /// The grid is reflected, which repeats the edge cell: `cba|abc|cba`.
    Mirror,
    /// This value: `vvv|abc|vvv`.
    Constant(T),
}

/// An [`Edge`] without its value.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(u32)]
enum Mode {
    Wrap,
    Clamp,
    Mirror,
    Constant,
}

/// An array seen as rows of cells, for a kernel to capture. No read of it can fault.
///
/// In a kernel it has these methods:
///
/// | Method | Gives |
/// | --- | --- |
/// | `at(x: i32, y: i32)` | the cell in column `x` of row `y`, or what the [`Edge`] says |
/// | `sample(x, y)` | the bilinear blend of the four nearest cells: see [`Sample`] |
/// | `width()`, `height()` | its sides |
///
/// Its sides and its edge are values of a call, so changing them compiles nothing.
#[derive(Clone, Copy, Capture)]
pub struct Grid<'a, T: Element> {
    cells: Cells<'a, T>,
    width: u32,
    height: u32,
    mode: Mode,
    /// The value of [`Edge::Constant`].
    outside: Filler<T>,
}

impl<'a, T: Element> Grid<'a, T> {
    /// Sees `cells` as `height` rows of `width` cells each. They can be an `Array`, a view of one,
    /// or a host slice, which each call then uploads.
    ///
    /// # Errors
    ///
    /// If a side is 0 or longer than `i32::MAX`, or there are not `width * height` cells.
    pub fn new<C>(cells: &'a C, width: usize, height: usize, edge: Edge<T>) -> Result<Self>
    where
        C: AsCells<Cell = T> + ?Sized,
    {
        Grid::with_sides(Cells::of(cells), &[width, height], edge)
    }

    /// The planes that the first two `sides` span. A third is their number.
    fn with_sides(cells: Cells<'a, T>, sides: &[usize], edge: Edge<T>) -> Result<Self> {
        check_sides(cells.count(), sides)?;
        let (mode, outside) = match edge {
            Edge::Wrap => (Mode::Wrap, None),
            Edge::Clamp => (Mode::Clamp, None),
            Edge::Mirror => (Mode::Mirror, None),
            Edge::Constant(value) => (Mode::Constant, Some(value)),
        };
        let (width, height) = (sides[0] as u32, sides[1] as u32);
        Ok(Grid { cells, width, height, mode, outside: Filler::new(outside) })
    }
}

fn check_sides(len: usize, sides: &[usize]) -> Result<()> {
    let needed = sides.iter().fold(1, |cells: u128, &side| cells.saturating_mul(side as u128));
    let (kind, reason) = if needed == 0 {
        (ErrorKind::InvalidArgument, "has no cells: no side may be zero".to_owned())
    } else if sides.iter().any(|&side| side > i32::MAX as usize) {
        let reason = format!("is too large: a side is at most {}", i32::MAX);
        (ErrorKind::InvalidArgument, reason)
    } else if needed != len as u128 {
        (ErrorKind::LengthMismatch, format!("needs {needed} cells, but the array has {len}"))
    } else {
        return Ok(());
    };
    let (width, height) = (sides[0], sides[1]);
    let shape = match sides.get(2) {
        Some(depth) => format!("width {width}, height {height} and depth {depth}"),
        None => format!("width {width} and height {height}"),
    };
    Err(error(kind, format_args!("a grid of {shape} {reason}")))
}

#[kernel_fn]
impl<T: Element> Grid<'_, T> {
    /// The number of cells in a row.
    pub fn width(&self) -> usize {
        self.width as usize
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height as usize
    }
}

#[kernel_fn(kernel_only, unchecked)]
impl<T: Element> Grid<'_, T> {
    pub fn at(&self, x: i32, y: i32) -> T {
        if self.holds(x, y) { self.cell(x as u32, y as u32, 0) } else { self.beyond(x, y, 0) }
    }

    /// The backends know a stencil by this form of test.
    fn holds(&self, x: i32, y: i32) -> bool {
        ((x as u32) < self.width) & ((y as u32) < self.height)
    }

    fn cell(&self, x: u32, y: u32, plane: u32) -> T {
        let line = plane as usize * self.height as usize + y as usize;
        self.cells[line * self.width as usize + x as usize]
    }

    /// What stands for a position outside the grid, in the `plane` that stands for its own.
    fn beyond(&self, x: i32, y: i32, plane: u32) -> T {
        if self.mode == Mode::Constant {
            self.outside[0]
        } else {
            self.cell(self.mode.fold(x, self.width), self.mode.fold(y, self.height), plane)
        }
    }
}

#[kernel_fn(kernel_only, unchecked)]
impl<T: Sample> Grid<'_, T> {
    pub fn sample(&self, x: T::Coordinate, y: T::Coordinate) -> T::Output {
        let (x, y) = (Between::<T::Coordinate>::cells(x), Between::<T::Coordinate>::cells(y));
        let corners = [
            self.at(x.before, y.before),
            self.at(x.after, y.before),
            self.at(x.before, y.after),
            self.at(x.after, y.after),
        ];
        T::blend(corners, x.fraction, y.fraction)
    }
}

#[kernel_fn(kernel_only, unchecked)]
impl Mode {
    /// The position in `0..side` that stands for `at`.
    fn fold(self, at: i32, side: u32) -> u32 {
        if (at as u32) < side {
            at as u32
        } else if self == Mode::Clamp {
            (at.max(0) as u32).min(side - 1)
        } else {
            // The `max` shows that the remainder cannot fault.
            let period = (side << (self == Mode::Mirror) as u32).max(1);
            let reflected = (at ^ (at >> 31)) as u32 % period;
            let backwards = (reflected >= side) | ((self == Mode::Wrap) & (at < 0));
            if backwards { period - 1 - reflected } else { reflected }
        }
    }
}

impl<T: Element> fmt::Debug for Grid<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid")
            .field("element", &format_args!("{}", std::any::type_name::<T>()))
            .field("width", &self.width)
            .field("height", &self.height)
            .field("edge", &self.mode)
            .finish()
    }
}
