//! Cuts a job's rows into pieces that the device can bind, wherever the operands are.

use smallvec::SmallVec;
use zipwise_core::call::Memory;
use zipwise_core::error::{ErrorKind, Result, error};

use super::pace::Stretches;
use super::ring::Ring;
use super::{Access, Piece, Walk};
use crate::runtime::device::Limits;
use crate::runtime::gpu::{Buffer, Gpu, Range};

/// A job that reports progress is cut into about this many pieces,
const PROGRESS_STEPS: usize = 100;
/// unless they would have fewer rows than this, which would not fill a large GPU.
const PROGRESS_ROWS: usize = 1 << 20;

impl Gpu {
    /// Calls `each` to queue the commands of every piece, in order.
    ///
    /// On return all host memory is finished with. Work on device memory may still be queued.
    pub(crate) fn walk(
        &self,
        walk: &Walk,
        each: &mut dyn FnMut(&Piece) -> Result<()>,
    ) -> Result<()> {
        self.walk_in_runs(walk, None, each)
    }

    /// [`Gpu::walk`] for commands whose neighbouring threads touch neighbouring aligned runs of
    /// `run` rows, if that is known. It decides which host lanes they can use across the bus.
    pub(crate) fn walk_in_runs(
        &self,
        walk: &Walk,
        run: Option<usize>,
        each: &mut dyn FnMut(&Piece) -> Result<()>,
    ) -> Result<()> {
        self.check()?;
        let _turn = self.turn();
        let granule = walk.granule(self.limits())?;
        let mut most = walk.max_rows;
        if walk.progress.is_some() {
            most = most.min(PROGRESS_ROWS.max(walk.rows / PROGRESS_STEPS));
        }
        let mut most = (most & !(granule - 1)).max(granule);
        let streams = walk.lanes.iter().any(|lane| matches!(lane.memory, Memory::Host(_)));
        let mut ring = None;
        if streams || walk.progress.is_some() {
            most = ring.insert(Ring::new(self, walk, run, granule, most)?).rows();
        }

        let mut stretches = Stretches::new(self, walk.work, walk.rows)?;
        let mut first = 0;
        while first < walk.rows {
            let left = walk.rows - first;
            if first > 0 && stretches.room() < granule.min(left) {
                stretches.next()?;
            }
            let room = stretches.room();
            let most = if left <= room { most } else { most.min(room & !(granule - 1)) };
            let rows = walk.piece_rows(first, granule, most);
            let chunks = match &mut ring {
                Some(ring) => ring.load(first, rows)?,
                None => SmallVec::new(),
            };
            self.visit(walk, first, rows, chunks, each)?;
            if let Some(ring) = &mut ring {
                ring.launch()?;
            }
            stretches.add(rows);
            first += rows;
        }
        stretches.finish();
        ring.map_or(Ok(()), Ring::finish)
    }

    /// Hands one piece to `each`. `chunks` has a buffer for each host lane.
    ///
    /// A lane whose segment ends inside the piece is bounced through scratch memory.
    fn visit(
        &self,
        walk: &Walk,
        first: usize,
        rows: usize,
        chunks: SmallVec<[&Buffer; 4]>,
        each: &mut dyn FnMut(&Piece) -> Result<()>,
    ) -> Result<()> {
        let mut bounces = Vec::new();
        for lane in walk.lanes {
            let bytes = rows * lane.stride;
            if let Some((buffer, at)) = lane.locate(first).filter(|(b, at)| b.bindable(*at) < bytes)
            {
                let skew = lane.skew(self.limits());
                let bounce =
                    Bounce { buffer, at, bytes, skew, scratch: self.buffer(skew + bytes)? };
                bounce.parts().try_for_each(|(array, scratch)| self.copy(array, scratch))?;
                bounces.push((bounce, lane.access));
            }
        }

        let mut chunks = chunks.iter();
        let mut scratch = bounces.iter().map(|(bounce, _)| bounce.scratch.whole());
        let ranges = walk.lanes.iter().map(|lane| {
            let bytes = rows * lane.stride;
            let range = match lane.locate(first) {
                Some((buffer, at)) => buffer.binding(at, bytes).or_else(|| scratch.next()),
                None => chunks.next().and_then(|chunk| chunk.binding(0, bytes)),
            };
            range.expect("each lane has memory for the piece")
        });
        each(&Piece { first, rows, ranges: &ranges.collect::<SmallVec<[Range; 8]>>() })?;

        let written = bounces.iter().filter(|(_, access)| *access != Access::Read);
        written
            .flat_map(|(bounce, _)| bounce.parts())
            .try_for_each(|(array, scratch)| self.copy(scratch, array))
    }
}

impl Walk<'_> {
    fn granule(&self, limits: &Limits) -> Result<usize> {
        assert!(self.granule.is_power_of_two(), "the granule is a power of two");
        let mut granule = self.granule;
        for lane in self.lanes {
            let steady = limits.offset_alignment.checked_shr(lane.stride.trailing_zeros());
            granule = granule.max(steady.unwrap_or(1));
        }
        let widest = self.lanes.iter().map(|lane| lane.stride).max().unwrap_or(0);
        let rows = granule.min(self.rows);
        if rows.saturating_mul(widest) > limits.max_range - 2 * limits.offset_alignment {
            let range = limits.max_range;
            return Err(error(
                ErrorKind::Unsupported,
                format_args!(
                    "elements of {widest} bytes are too large: {rows} of them must fit a binding of {range} bytes"
                ),
            ));
        }
        Ok(granule)
    }

    /// The rows of the piece at `first`: as many as every lane can bind, but a granule at least.
    fn piece_rows(&self, first: usize, granule: usize, most: usize) -> usize {
        let left = self.rows - first;
        let mut rows = left.min(most);
        for lane in self.lanes {
            if let Some(bytes) = lane.locate(first).map(|(buffer, at)| buffer.bindable(at))
                && bytes < rows * lane.stride
            {
                rows = (bytes / lane.stride) & !(granule - 1);
            }
        }
        rows.max(granule).min(left)
    }
}

/// Bytes of a buffer that no binding can reach at once, and their stand-in.
struct Bounce<'a> {
    buffer: &'a Buffer,
    at: usize,
    bytes: usize,
    skew: usize,
    scratch: Buffer,
}

impl Bounce<'_> {
    /// Each segment's share of the bytes, and its place in the scratch buffer.
    fn parts(&self) -> impl Iterator<Item = (Range<'_>, Range<'_>)> {
        self.buffer.spans(self.at, self.bytes).scan(self.skew, |offset, span| {
            let scratch = self.scratch.whole().slice(*offset, span.len());
            *offset += span.len();
            Some((span, scratch))
        })
    }
}
