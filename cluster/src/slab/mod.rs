//! Grids that the ranks share, cut along their slowest axis.

mod layers;
mod routes;

use std::any::type_name;
use std::fmt;
use std::ops::Range;

use frunk::{HList, hlist};
use zipwise::{Array, ArraySlice, ArraySliceMut, Edge, Element, ErrorKind, Plan, Result, zip};
use zipwise_core::element::row;
use zipwise_core::error::error;

pub use self::layers::Layers;
use self::layers::Padded;
use self::routes::Routes;
use crate::cluster::Cluster;
use crate::talk::first_of;
use crate::talk::wire::bits_of;

/// This rank's part of a grid, between two *halos*: copies of the cells beyond it.
///
/// The grid is a stack of *layers*, each with `N` sides: the rows of a [`Grid`](zipwise::Grid) for 1, and
/// the planes of a [`Grid3`](zipwise::Grid3) for 2. Each rank holds any number of them, in rank order.
/// [`Cluster::slab`] makes one.
pub struct Slab<'a, T: Element, const N: usize> {
    cluster: &'a Cluster,
    /// Its place among the cluster's slabs, by which ranks tell that they mean the same.
    number: usize,
    padded: Padded<T, N>,
    routes: Routes<T>,
}

impl Cluster {
    /// Copies `cells`, which are this rank's layers of a grid, into a [`Slab`]. `sides` is `[width]` or
    /// `[width, height]`, and kernels may read `reach` layers before and after their own. `edge` is that
    /// of the whole grid.
    ///
    /// # Errors
    ///
    /// If `reach` or a side is 0, `cells` are not whole layers, or the ranks differ in anything but `cells`.
    pub fn slab<T: Element, const N: usize>(
        &self,
        cells: &Array<T>,
        sides: [usize; N],
        reach: usize,
        edge: Edge<T>,
    ) -> Result<Slab<'_, T, N>> {
        const { assert!(N == 1 || N == 2, "a layer has the sides `[width]` or `[width, height]`") };
        let (edge_name, filler): (String, HList![T]) = match edge {
            Edge::Constant(value) => {
                (format!("the constant bits {:x?}", bits_of(&hlist![value])), hlist![value])
            }
            Edge::Wrap => ("`Wrap`".into(), row::from_bits([])),
            Edge::Clamp => ("`Clamp`".into(), row::from_bits([])),
            _ => ("`Mirror`".into(), row::from_bits([])),
        };
        let call = format_args!(
            "`slab` of `{}` with sides {sides:?}, reach {reach} and {edge_name} at its edge",
            type_name::<T>()
        );
        let layers = whole_layers(cells.len(), &sides, reach);
        let (layout, _) = self.link.open(call, layers.clone().unwrap_or(0), layers)?;
        let number = self.slabs.replace(self.slabs.get() + 1);
        let (dev, layer) = (self.device(), sides.iter().product::<usize>());
        let build = || {
            let halo = reach.saturating_mul(layer);
            let mut all =
                dev.filled(halo.saturating_mul(2).saturating_add(cells.len()), filler.head)?;
            zip(cells).write(dev, all.slice_mut(halo..halo + cells.len()))?;
            let padded = Padded { cells: all, sides, reach, edge, layers: layout.own() };
            Ok(Slab {
                cluster: self,
                number,
                routes: Routes::new(&padded, &layout, self.rank())?,
                padded,
            })
        };
        self.link.agree_from(0, build())
    }
}

/// The number of layers that `cells` cells are.
fn whole_layers(cells: usize, sides: &[usize], reach: usize) -> Result<usize> {
    let is_side = |side: &usize| (1..=i32::MAX as usize).contains(side);
    if !sides.iter().chain([&reach]).all(is_side) {
        let message = format_args!(
            "a slab's sides {sides:?} and its reach {reach} must be from 1 to {}",
            i32::MAX
        );
        return Err(error(ErrorKind::InvalidArgument, message));
    }
    let layer: usize = sides.iter().product();
    if !cells.is_multiple_of(layer) {
        let message = format_args!("{cells} cells are not whole layers with the sides {sides:?}");
        return Err(error(ErrorKind::LengthMismatch, message));
    }
    Ok(cells / layer)
}

impl<T: Element, const N: usize> Slab<'_, T, N> {
    /// Which layers of the whole grid this rank holds.
    pub fn layers(&self) -> Range<usize> {
        self.padded.layers.clone()
    }

    /// This rank's cells, without the halos.
    pub fn cells(&self) -> ArraySlice<'_, T> {
        self.padded.cells.slice(self.padded.own_cells())
    }

    /// The same, to be written.
    pub fn cells_mut(&mut self) -> ArraySliceMut<'_, T> {
        let own = self.padded.own_cells();
        self.padded.cells.slice_mut(own)
    }

    /// Renews the halos, and gives all this rank's layers to compute. Every rank must call it.
    pub fn swap_halos(&mut self) -> Result<Layers<'_, T, N>> {
        let swapped = self.swap("swap_halos", Ok(()), |_| ())?.0;
        self.cluster.link.agree(swapped)?;
        Ok(self.padded.part(0..self.padded.layers.len()))
    }

    /// Renews the halos, and fills `out`, which has an element for each of this rank's cells. Every rank
    /// must call it.
    ///
    /// `compute` gets some layers, and their part of `out` to write. It is first called for those that
    /// need no halo, while the halos travel, and then for the others. So it must make no call of the cluster.
    ///
    /// # Errors
    ///
    /// If `out` has another length, or `compute` fails on some rank. A fault's row is its cell in the
    /// whole grid.
    pub fn stencil<U: Element>(
        &mut self,
        mut out: ArraySliceMut<'_, U>,
        mut compute: impl FnMut(Layers<'_, T, N>, ArraySliceMut<'_, U>) -> Result<()>,
    ) -> Result<()> {
        let (link, cells, outputs) = (&self.cluster.link, self.cells().len(), out.len());
        let fits = (cells == outputs).then_some(()).ok_or_else(|| {
            let message = format_args!("the slab has {cells} cells, but the output has {outputs}");
            error(ErrorKind::LengthMismatch, message)
        });
        let mut run = |padded: &Padded<T, N>, layers: Range<usize>| {
            let cells = layers.start * padded.layer()..layers.end * padded.layer();
            let first = padded.layers.start * padded.layer() + cells.start;
            let outcome =
                (!layers.is_empty()).then(|| compute(padded.part(layers), out.slice_mut(cells)));
            outcome?.err().map(|met| link.blame(met, first))
        };
        let (len, reach) = (self.padded.layers.len(), self.padded.reach);
        let interior = if len > 2 * reach { reach..len - reach } else { len..len };
        let (swapped, met) = self.swap("stencil", fits, |padded| run(padded, interior.clone()))?;
        let outcome = swapped.and_then(|()| {
            let borders =
                [0..interior.start, interior.end..len].map(|layers| run(&self.padded, layers));
            borders.into_iter().fold(met, first_of).map_or(Ok(()), Err)
        });
        link.agree(outcome)
    }

    /// Renews the halos while `meanwhile` runs. The outer error is every rank's, and the inner one is
    /// still to be agreed on.
    fn swap<R>(
        &mut self,
        name: &str,
        ready: Result<()>,
        meanwhile: impl FnOnce(&Padded<T, N>) -> R,
    ) -> Result<(Result<()>, R)> {
        let Slab { cluster, number, padded, routes } = self;
        let ready = ready.and_then(|()| routes.prepare(cluster.device(), padded));
        cluster.link.open(format_args!("`{name}` of the cluster's slab {number}"), 0, ready)?;
        let result = routes.transfer(&cluster.link, || meanwhile(padded));
        Ok((routes.deliver(padded).map_err(|met| cluster.link.blame(met, 0)), result))
    }
}

impl<T: Element, const N: usize> fmt::Debug for Slab<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slab")
            .field("element", &format_args!("{}", type_name::<T>()))
            .field("sides", &self.padded.sides)
            .field("layers", &self.padded.layers)
            .field("reach", &self.padded.reach)
            .finish()
    }
}
