//! The methods of [`Plan`](super::Plan) that bring rows together by a position or a key.

macro_rules! methods {
    () => {
        /// For each of `bins` bins, the number of rows for which `bin` gives it.
        ///
        /// # Errors
        ///
        /// A row faults if its bin is not below `bins`.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (dev, ages) = (Device::best()?, vec![4_u8, 31, 38, 17]);
        /// let decades = zip((&ages,)).histogram(&dev, 4, kernel!(|age: u8| age / 10))?;
        /// assert_eq!(decades.to_vec()?, [1, 1, 0, 2]);
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn histogram<K, B>(self, dev: &Device, bins: usize, bin: K) -> Result<Array<usize>>
        where
            K: Kernel<Self::Row, Output = B>,
            B: Position,
        {
            histogram::histogram(dev, self.map(bin), bins)
        }

        /// Writes each row to the position in `outputs` that its first column names. There is one
        /// output for each other column, as for [`write`](Plan::write), and all have one length.
        ///
        /// Of rows that name one position, the highest source row wins. Positions that no row names
        /// keep their values.
        ///
        /// # Errors
        ///
        /// A row faults if its position is outside the outputs.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (seats, guests, mut table) = (vec![2_u32, 0, 2], vec![b'a', b'b', b'c'], vec![b'-'; 4]);
        /// zip((&seats, &guests)).scatter(&Device::best()?, &mut table)?;
        /// assert_eq!(table, b"b-c-");
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn scatter<O>(self, dev: &Device, outputs: O) -> Result<()>
        where
            Self::Row: Addressed,
            O: Outputs<<Self::Row as Addressed>::Values>,
        {
            scatter::scatter(dev, self, outputs)
        }

        /// As [`scatter`](Plan::scatter), but adds to what is there. The columns are numbers, or arrays
        /// of them.
        ///
        /// An integer total is exact. The floats of a position add up at least as accurately as in
        /// [`sum`](Plan::sum), with the same bits on every run and device.
        ///
        /// # Errors
        ///
        /// As for `scatter`, and if an integer total does not fit. That error's row is the position.
        /// After any error the outputs are as they were.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (shops, sales, mut totals) = (vec![1_u8, 0, 1], vec![2.5_f32, 1.0, 4.0], vec![10.0; 2]);
        /// zip((&shops, &sales)).scatter_add(&Device::best()?, &mut totals)?;
        /// assert_eq!(totals, [11.0, 16.5]);
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn scatter_add<O>(self, dev: &Device, outputs: O) -> Result<()>
        where
            Self::Row: Addressed<Values: Addends>,
            O: Outputs<<Self::Row as Addressed>::Values>,
        {
            dev.in_passes(rows_of(&self), |dev| scatter_add::scatter_add(dev, self, outputs))
        }

        /// As [`scatter`](Plan::scatter), but each position that rows name becomes `combine(old, r)`,
        /// where `r` is the [`reduce`](Plan::reduce) of those rows in source order. `combine` takes the
        /// columns after the position. After an error the outputs are as they were.
        fn scatter_reduce<O, C>(self, dev: &Device, outputs: O, combine: C) -> Result<()>
        where
            Self::Row: Addressed,
            O: Outputs<<Self::Row as Addressed>::Values>,
            C: Kernel<
                    Pair<<Self::Row as Addressed>::Values>,
                    Output = Value<<Self::Row as Addressed>::Values>,
                >,
        {
            dev.in_passes(rows_of(&self), |dev| {
                scatter_reduce::scatter_reduce(dev, self, outputs, ByKernel(combine))
            })
        }

        /// One row for each distinct key, in ascending order of the keys: the [`reduce`](Plan::reduce)
        /// of the rows that have it, in source order.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (dev, shops, sales) = (Device::best()?, vec![7_u8, 2, 7], vec![1.5_f32, 4.0, 2.0]);
        /// let (shops, totals) = zip((&shops, &sales)).group_by(
        ///     &dev,
        ///     kernel!(|shop: u8, _sale: f32| shop),
        ///     kernel!(|a: (u8, f32), b: (u8, f32)| (a.0, a.1 + b.1)),
        /// )?;
        /// assert_eq!((shops.to_vec()?, totals.to_vec()?), (vec![2, 7], vec![4.0, 3.5]));
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn group_by<K, C>(self, dev: &Device, key: K, combine: C) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: Key>,
            C: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
        {
            let kernels = (ByKernel(key), ByKernel(combine));
            Ok(dev
                .in_passes(rows_of(&self), |dev| group_by::group_by(dev, self, kernels))?
                .into_arrays())
        }

        /// The source rows of each pair of a row of this plan and a row of `right` that have equal keys,
        /// ordered by the first and then by the second. `right` is sorted, so let it be the smaller.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (dev, orders, customers) = (Device::best()?, vec![5_u32, 9, 5], vec![9_u32, 5, 7]);
        /// let id = kernel!(|customer: u32| customer);
        /// let (order, customer) = zip((&orders,)).join(&dev, zip((&customers,)), id, id)?;
        /// assert_eq!((order.to_vec()?, customer.to_vec()?), (vec![0, 1, 2], vec![1, 0, 1]));
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn join<Q, L, R>(
            self,
            dev: &Device,
            right: Q,
            left_key: L,
            right_key: R,
        ) -> Result<(Array<usize>, Array<usize>)>
        where
            Q: Plan,
            L: Kernel<Self::Row, Output: Key>,
            R: Kernel<Q::Row, Output = L::Output>,
        {
            dev.in_passes(rows_of(&self), |dev| {
                join::join(dev, (self, ByKernel(left_key)), (right, ByKernel(right_key)))
            })
        }

        /// Each row as many times as `count` gives for it, with a last `usize` column that numbers its
        /// copies from 0.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (dev, counts) = (Device::best()?, vec![2_u8, 0, 1]);
        /// let (counts, copy) = zip((&counts,)).expand(&dev, kernel!(|count: u8| count))?;
        /// assert_eq!((counts.to_vec()?, copy.to_vec()?), (vec![2, 2, 1], vec![0, 1, 0]));
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn expand<K>(self, dev: &Device, count: K) -> Result<Arrays<Expanded<Self::Row>>>
        where
            K: Kernel<Self::Row, Output: Position>,
        {
            Ok(dev.in_passes(rows_of(&self), |dev| expand::expand(dev, self, count))?.into_arrays())
        }
    };
}

pub(super) use methods;
