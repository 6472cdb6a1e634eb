//! The methods of [`Plan`](super::Plan) that order rows, and search them.

macro_rules! methods {
    () => {
        /// The rows in ascending order of the [`Key`] that `key` gives for each. Rows with equal keys
        /// keep their order.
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
            K: Kernel<Self::Row, Output: Key>,
        {
            Ok(primitives::sort(dev, self, ByKernel(key))?.into_arrays())
        }

        /// The `k` rows with the greatest keys, greatest first, or all if there are fewer. Earlier rows
        /// win ties. NaN is the greatest float key.
        fn top_k<K>(self, dev: &Device, k: usize, key: K) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: Key>,
        {
            let best =
                dev.in_passes(rows_of(&self), |dev| top_k::top_k(dev, self, k, ByKernel(key)))?;
            Ok(best.into_arrays())
        }

        /// The rows in a random order, which depends on `seed` and on their number alone.
        fn shuffle(self, dev: &Device, seed: u64) -> Result<Arrays<Self::Row>> {
            Ok(dev
                .in_passes(rows_of(&self), |dev| shuffle::shuffle(dev, self, seed))?
                .into_arrays())
        }

        /// The first source row that holds what [`min`](Plan::min) gives, or `None` if there are no rows.
        fn argmin<T: Reducible>(self, dev: &Device) -> Result<Option<usize>>
        where
            <Self::Row as List>::Args: OneColumn<T>,
        {
            extremes::argmin(dev, self.apply(Only::<T>::IT))
        }

        /// The first source row that holds what [`max`](Plan::max) gives, or `None` if there are no rows.
        fn argmax<T: Reducible>(self, dev: &Device) -> Result<Option<usize>>
        where
            <Self::Row as List>::Args: OneColumn<T>,
        {
            extremes::argmax(dev, self.apply(Only::<T>::IT))
        }

        /// The row with the least key, or the first of several, as in std.
        fn min_by_key<K>(self, dev: &Device, key: K) -> Result<Option<Value<Self::Row>>>
        where
            K: Kernel<Self::Row, Output: Key>,
        {
            Ok(extremes::min_by_key(dev, self, ByKernel(key))?.map(into_value))
        }

        /// The row with the greatest key, or the last of several, as in std. NaN is the greatest float
        /// key.
        fn max_by_key<K>(self, dev: &Device, key: K) -> Result<Option<Value<Self::Row>>>
        where
            K: Kernel<Self::Row, Output: Key>,
        {
            Ok(extremes::max_by_key(dev, self, ByKernel(key))?.map(into_value))
        }

        /// The first source row of one `bool` column that is true. It stops soon after that row, and no
        /// later row can fault. The plan must have no `&mut` input.
        fn position(self, dev: &Device) -> Result<Option<usize>>
        where
            <Self::Row as List>::Args: OneColumn<bool>,
        {
            position::position(dev, self.apply(Only::<bool>::IT))
        }
    };
}

pub(super) use methods;
