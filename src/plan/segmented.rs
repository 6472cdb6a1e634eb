//! The methods of [`Plan`](super::Plan) that work on each segment, and the plan of segments' numbers.

use frunk::HList;
use zipwise_core::plan::indices;

use super::Plan;
use crate::algorithms::segments::{Segments, locate};
use crate::kernel;

impl Segments {
    /// A plan with the number of each row's segment.
    pub fn ids(&self) -> impl Plan<Row = HList![usize]> + Copy {
        let (offsets, lines) = (&self.offsets, self.lines);
        indices(self.rows()).map(kernel!(move |row: usize| locate(offsets, lines, row).0))
    }
}

macro_rules! methods {
    () => {
        /// One row for each segment: what [`reduce`](Plan::reduce) gives for that segment alone. The
        /// plan must have no filter.
        ///
        /// # Errors
        ///
        /// If the segments do not have the plan's number of rows.
        fn reduce_segments<K>(
            self,
            dev: &Device,
            segments: &Segments,
            identity: Value<Self::Row>,
            combine: K,
        ) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
        {
            let how = (ByKernel(combine), from_value(identity));
            let run = |dev: &Device| reduce_segments::reduce_segments(dev, self, segments, how);
            Ok(dev.in_passes(segments.rows(), run)?.into_arrays())
        }

        /// One row for each segment: what [`sum`](Plan::sum) gives for that segment alone.
        ///
        /// # Errors
        ///
        /// As for [`reduce_segments`](Plan::reduce_segments), and if an integer sum does not fit. That
        /// error's row is the segment's number.
        fn sum_segments(self, dev: &Device, segments: &Segments) -> Result<Arrays<Self::Row>>
        where
            Self::Row: Summands,
        {
            let run = |dev: &Device| reduce_segments::sum_segments(dev, self, segments);
            Ok(dev.in_passes(segments.rows(), run)?.into_arrays())
        }

        /// The inclusive [`scan`](Plan::scan) of each segment alone, without a first value. Every row
        /// stays in its place. The plan must have no filter.
        fn scan_segments<K>(
            self,
            dev: &Device,
            segments: &Segments,
            combine: K,
        ) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Pair<Self::Row>, Output = Value<Self::Row>>,
        {
            let run =
                |dev: &Device| scan_segments::scan_segments(dev, self, segments, ByKernel(combine));
            Ok(dev.in_passes(segments.rows(), run)?.into_arrays())
        }

        /// The rows of each segment in ascending order of their keys, in the places that the segment
        /// has. The sort is stable. The plan must have no filter.
        fn sort_segments<K>(
            self,
            dev: &Device,
            segments: &Segments,
            key: K,
        ) -> Result<Arrays<Self::Row>>
        where
            K: Kernel<Self::Row, Output: Key>,
        {
            let run =
                |dev: &Device| sort_segments::sort_segments(dev, self, segments, ByKernel(key));
            Ok(dev.in_passes(segments.rows(), run)?.into_arrays())
        }
    };
}

pub(super) use methods;
