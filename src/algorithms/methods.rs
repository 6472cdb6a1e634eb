//! The algorithms' methods of [`Plan`](crate::Plan), which has them expanded in its body.

macro_rules! methods {
    () => {
        /// The inclusive scan: row `i` of the result combines rows `0..=i`. `kernel` takes two
        /// values, as that of [`reduce`](Plan::reduce) does.
        ///
        /// Row `i` folds, from left to right, the balanced trees of the power-of-two blocks that
        /// make up `i + 1`, largest first. So `kernel` need not commute, and floats give the same
        /// bits on every device. `identity` is never combined, so an inclusive scan does not use it.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (dev, sales) = (Device::best()?, vec![3_u32, 1, 4]);
        /// let add = kernel!(|a: u32, b: u32| a + b);
        /// assert_eq!(zip((&sales,)).scan(&dev, 0, add)?.to_vec()?, [3, 4, 8]);
        /// assert_eq!(zip((&sales,)).exclusive_scan(&dev, 0, add)?.to_vec()?, [0, 3, 4]);
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn scan<K>(
            self,
            dev: &Device,
            identity: Value<Self::Row>,
            kernel: K,
        ) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<HList![Value<Self::Row>, Value<Self::Row>], Output = Value<Self::Row>>,
        {
            let _ = identity;
            $crate::algorithms::scan(dev, self, kernel)
        }

        /// The exclusive scan: `identity`, and then the rows of [`scan`](Plan::scan) but the last.
        /// It faults wherever that does.
        fn exclusive_scan<K>(
            self,
            dev: &Device,
            identity: Value<Self::Row>,
            kernel: K,
        ) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<HList![Value<Self::Row>, Value<Self::Row>], Output = Value<Self::Row>>,
        {
            $crate::algorithms::exclusive_scan(dev, self, identity, kernel)
        }

        /// The rows in ascending order of the [`Key`](crate::Key) that `key` gives for each. Rows
        /// with equal keys keep their order.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (dev, scores) = (Device::best()?, vec![0.5_f32, 2.0, 0.5, -1.0]);
        /// let (_, ranking) = zip((&scores, indices(4)))
        ///     .sort_by_key(&dev, kernel!(|score: f32, _player: usize| -score))?;
        /// assert_eq!(ranking.to_vec()?, [1, 0, 2, 3]);
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn sort_by_key<K>(self, dev: &Device, key: K) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: $crate::Key>,
        {
            $crate::algorithms::sort_by_key(dev, self, key)
        }

        /// One row for each run of consecutive rows with equal keys: their combination by `kernel`,
        /// which takes two whole rows as that of [`reduce`](Plan::reduce) does.
        ///
        /// Sort by the same key first to get one row for each distinct key. A run is combined in the
        /// order of [`scan`](Plan::scan).
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (dev, shops, sales) = (Device::best()?, vec![7_u8, 7, 2], vec![1.5_f32, 2.0, 4.0]);
        /// let (shops, totals) = zip((&shops, &sales)).reduce_by_key(
        ///     &dev,
        ///     kernel!(|shop: u8, _sale: f32| shop),
        ///     kernel!(|a: (u8, f32), b: (u8, f32)| (a.0, a.1 + b.1)),
        /// )?;
        /// assert_eq!((shops.to_vec()?, totals.to_vec()?), (vec![7, 2], vec![3.5, 4.0]));
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn reduce_by_key<K, C>(self, dev: &Device, key: K, kernel: C) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: $crate::Key>,
            C: Kernel<HList![Value<Self::Row>, Value<Self::Row>], Output = Value<Self::Row>>,
        {
            $crate::algorithms::by_key(dev, self, (key, kernel), zipwise_cpu::PerRun::Total)
        }

        /// An inclusive [`scan`](Plan::scan) that starts afresh at each run of consecutive rows with
        /// equal keys. It takes the kernels of [`reduce_by_key`](Plan::reduce_by_key).
        fn scan_by_key<K, C>(self, dev: &Device, key: K, kernel: C) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: $crate::Key>,
            C: Kernel<HList![Value<Self::Row>, Value<Self::Row>], Output = Value<Self::Row>>,
        {
            $crate::algorithms::by_key(dev, self, (key, kernel), zipwise_cpu::PerRun::Scan)
        }

        /// The first row of each run of consecutive rows with equal keys.
        fn unique_by_key<K>(self, dev: &Device, key: K) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: $crate::Key>,
        {
            $crate::algorithms::unique_by_key(dev, self, key)
        }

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
        fn histogram<K, B>(self, dev: &Device, bins: usize, bin: K) -> Result<$crate::Array<usize>>
        where
            K: Kernel<Self::Row, Output = B>,
            B: $crate::Position,
        {
            $crate::algorithms::histogram(dev, self.map(bin), bins)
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
            Self::Row: $crate::plans::Addressed,
            O: Outputs<<Self::Row as $crate::plans::Addressed>::Values>,
        {
            // SAFETY: `Outputs` holds only for outputs of these columns.
            unsafe { $crate::algorithms::scatter(dev, self, outputs) }
        }
    };
}

pub(crate) use methods;
