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

        /// The rows in the order of `compare`, which takes two values as the kernel of
        /// [`reduce`](Plan::reduce) does. Rows that it finds equal keep their order. Where a key can
        /// express the order, [`sort_by_key`](Plan::sort_by_key) is faster.
        ///
        /// If `compare` is no total order, the result still has every row, in an unspecified order that
        /// is the same on every device.
        ///
        /// ```
        /// use zipwise::prelude::*;
        ///
        /// let (dev, tops, bottoms) = (Device::best()?, vec![2_i32, 1, 3], vec![3_i32, 2, 5]);
        /// let by_value = kernel!(|a: (i32, i32), b: (i32, i32)| (a.0 * b.1).cmp(&(b.0 * a.1)));
        /// let (tops, _) = zip((&tops, &bottoms)).sort_by(&dev, by_value)?;
        /// assert_eq!(tops.to_vec()?, [1, 3, 2]);
        /// # Ok::<(), zipwise::Error>(())
        /// ```
        fn sort_by<K>(self, dev: &Device, compare: K) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Pair<Self::Row>, Output = std::cmp::Ordering>,
        {
            let rows = rows_of(&self);
            Ok(dev
                .in_passes(rows, |dev| sort_by::sort_by(dev, self, ByKernel(compare)))?
                .into_arrays())
        }

        /// The rows of this plan and of `other`, both sorted by `key`, as one sorted sequence. Of rows
        /// with equal keys, this plan's come first.
        ///
        /// # Errors
        ///
        /// If either plan is not sorted. The error's row is the first whose key is less than the one
        /// before it.
        fn merge<Q, K>(self, dev: &Device, other: Q, key: K) -> Result<Arrays<Self::Row>>
        where
            Q: Plan<Row = Self::Row>,
            K: Kernel<Self::Row, Output: Key>,
        {
            let rows = rows_of(&self).saturating_add(rows_of(&other));
            Ok(dev
                .in_passes(rows, |dev| merge::merge(dev, (self, other), ByKernel(key)))?
                .0
                .into_arrays())
        }

        /// Of two plans as for [`merge`](Plan::merge), which hold a key `m` and `n` times: this plan's
        /// `m` rows, and then the last `n - m` of `other`'s.
        fn set_union<Q, K>(self, dev: &Device, other: Q, key: K) -> Result<Arrays<Self::Row>>
        where
            Q: Plan<Row = Self::Row>,
            K: Kernel<Self::Row, Output: Key>,
        {
            let rows = rows_of(&self).saturating_add(rows_of(&other));
            let run = |dev: &Device| sets::combine(dev, (self, other), ByKernel(key), sets::UNION);
            Ok(dev.in_passes(rows, run)?.into_arrays())
        }

        /// As [`set_union`](Plan::set_union), but the first `min(m, n)` of this plan's rows.
        fn set_intersection<Q, K>(self, dev: &Device, other: Q, key: K) -> Result<Arrays<Self::Row>>
        where
            Q: Plan<Row = Self::Row>,
            K: Kernel<Self::Row, Output: Key>,
        {
            let rows = rows_of(&self).saturating_add(rows_of(&other));
            let run =
                |dev: &Device| sets::combine(dev, (self, other), ByKernel(key), sets::INTERSECTION);
            Ok(dev.in_passes(rows, run)?.into_arrays())
        }

        /// As [`set_union`](Plan::set_union), but the last `m - n` of this plan's rows.
        fn set_difference<Q, K>(self, dev: &Device, other: Q, key: K) -> Result<Arrays<Self::Row>>
        where
            Q: Plan<Row = Self::Row>,
            K: Kernel<Self::Row, Output: Key>,
        {
            let rows = rows_of(&self).saturating_add(rows_of(&other));
            let run =
                |dev: &Device| sets::combine(dev, (self, other), ByKernel(key), sets::DIFFERENCE);
            Ok(dev.in_passes(rows, run)?.into_arrays())
        }

        /// As [`set_union`](Plan::set_union), but the last `|m - n|` rows of the plan that has more.
        fn set_symmetric_difference<Q, K>(
            self,
            dev: &Device,
            other: Q,
            key: K,
        ) -> Result<Arrays<Self::Row>>
        where
            Q: Plan<Row = Self::Row>,
            K: Kernel<Self::Row, Output: Key>,
        {
            let rows = rows_of(&self).saturating_add(rows_of(&other));
            let run = |dev: &Device| {
                sets::combine(dev, (self, other), ByKernel(key), sets::SYMMETRIC_DIFFERENCE)
            };
            Ok(dev.in_passes(rows, run)?.into_arrays())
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
