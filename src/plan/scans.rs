//! The methods of [`Plan`](super::Plan) that go through the rows in order.

macro_rules! methods {
    () => {
        /// The inclusive scan: row `i` of the result combines `init` with the rows `0..=i`. `kernel`
        /// takes two values, as that of [`reduce`](Plan::reduce) does.
        ///
        /// The rows up to `i` are the balanced trees of the power-of-two blocks that make up `i + 1`,
        /// folded from the left, largest first. `init` is then combined on the left of that. So
        /// `kernel` need not commute, and floats give the same bits on every device.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (dev, sales) = (Device::best()?, vec![3_u32, 1, 4]);
        /// let add = kernel!(|a: u32, b: u32| a + b);
        /// assert_eq!(zip((&sales,)).scan(&dev, 100, add)?.to_vec()?, [103, 104, 108]);
        /// assert_eq!(zip((&sales,)).exclusive_scan(&dev, 0, add)?.to_vec()?, [0, 3, 4]);
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn scan<K>(
            self,
            dev: &Device,
            init: Value<Self::Row>,
            kernel: K,
        ) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
        {
            Ok(primitives::scan(dev, self, ByKernel(kernel), [from_value(init)], false)?
                .into_arrays())
        }

        /// The exclusive scan: `init`, and then the rows of [`scan`](Plan::scan) but the last. It
        /// faults wherever that does.
        fn exclusive_scan<K>(
            self,
            dev: &Device,
            init: Value<Self::Row>,
            kernel: K,
        ) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
        {
            Ok(primitives::scan(dev, self, ByKernel(kernel), [from_value(init)], true)?
                .into_arrays())
        }

        /// One row for each run of consecutive rows with equal keys: their combination by `kernel`,
        /// which takes two whole rows as that of [`reduce`](Plan::reduce) does.
        ///
        /// A run is combined in the order of [`scan`](Plan::scan). For one row for each distinct key,
        /// use [`group_by`](Plan::group_by).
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
            K: Kernel<Self::Row, Output: Key>,
            C: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
        {
            Ok(primitives::reduce_runs(dev, self, (ByKernel(key), ByKernel(kernel)))?.into_arrays())
        }

        /// An inclusive [`scan`](Plan::scan) without a first value, which starts afresh at each run of
        /// consecutive rows with equal keys. It takes the kernels of
        /// [`reduce_by_key`](Plan::reduce_by_key).
        fn scan_by_key<K, C>(self, dev: &Device, key: K, kernel: C) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: Key>,
            C: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
        {
            Ok(primitives::scan_runs(dev, self, (ByKernel(key), ByKernel(kernel)), [])?
                .into_arrays())
        }

        /// An [`exclusive_scan`](Plan::exclusive_scan) that starts afresh from `init` at each run of
        /// consecutive rows with equal keys. `init` is a whole row.
        fn exclusive_scan_by_key<K, C>(
            self,
            dev: &Device,
            key: K,
            init: Value<Self::Row>,
            combine: C,
        ) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: Key>,
            C: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
        {
            let kernels = (ByKernel(key), ByKernel(combine));
            Ok(primitives::scan_runs(dev, self, kernels, [from_value(init)])?.into_arrays())
        }

        /// The first row of each run of consecutive rows with equal keys.
        fn unique_by_key<K>(self, dev: &Device, key: K) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: Key>,
        {
            Ok(primitives::unique(dev, self, ByKernel(key))?.into_arrays())
        }

        /// The rows for which `keep` is true, and the others, each in their order.
        fn partition<K>(self, dev: &Device, keep: K) -> Result<Sides<Self::Row>>
        where
            K: Kernel<Self::Row, Output = bool>,
        {
            let [kept, rest] =
                dev.in_passes(rows_of(&self), |dev| partition::partition(dev, self, keep))?;
            Ok((kept.into_arrays(), rest.into_arrays()))
        }
    };
}

pub(super) use methods;
