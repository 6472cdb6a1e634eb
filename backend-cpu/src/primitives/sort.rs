//! The stable radix sort, lowest byte first. Bytes in which all keys agree need no pass.
//!
//! Only the loop that computes keys is generic. They are computed again wherever they are needed, so
//! they take no memory.
//!
//! On 16 Xeon cores, 2^24 random `u32`s took 49 ms, and 125 ms with rayon's stable sort. `u64`s took
//! 140 and 144 ms.

use std::ops::Range;

use rayon::prelude::*;
use smallvec::SmallVec;
use zipwise_core::element::row::Row;
use zipwise_core::error::Result;
use zipwise_core::lang::key::Key;
use zipwise_core::memory::RawArray;
use zipwise_core::plan::{Columns, Keying, Steps};

use super::Work;
use super::elements::{Starts, move_elements};
use crate::schedule::pieces;

/// The rows whose keys are computed at once.
const BLOCK: usize = 1024;
/// The fewest rows that are worth a thread.
const TASK_ROWS: usize = 1 << 15;

/// Computes one scalar of the key, for as many rows as fit from a given one on.
type Keys<'a> = dyn Fn(Starts<'_>, usize, usize, &mut [u64]) + Sync + 'a;

impl<P: Steps> Work<'_, P> {
    /// The kept rows in ascending order of their keys. A row must fault wherever its key does.
    pub fn sort(&self, keying: &impl Keying<P::Columns>) -> Result<Columns<P::Columns>> {
        let mut columns = self.collect()?;
        sort(&mut columns, keying).map(|()| columns)
    }
}

fn sort<R: Row, K: Keying<R>>(columns: &mut Columns<R>, keying: &K) -> Result<()> {
    // SAFETY: a sort only moves valid elements between arrays of the same shapes and lengths.
    let arrays = unsafe { columns.raw_mut() };
    assert!(arrays.iter().all(|array| array.storage().is_none()));
    // SAFETY: the columns are these or their copies, and the rows are within them.
    sort_by(arrays, K::Key::__SCALARS, &|columns, scalar, first, keys| unsafe {
        compute_keys(keying, columns.get(), scalar, first, keys)
    })
}

vectorized! {
    unsafe fn compute_keys<R: Row, K: Keying<R>>(
        keying: &K,
        columns: &[*mut u8],
        scalar: usize,
        first: usize,
        keys: &mut [u64],
    ) {
        for (at, slot) in keys.iter_mut().enumerate() {
            // SAFETY: the columns are those of `R`, and have a row for each key.
            let key = keying.key(unsafe { R::load(columns, first + at) });
            *slot = key.map_or(0, |key| Key::__ordered(&key, scalar));
        }
    }
}

fn sort_by(columns: &mut [RawArray], scalars: usize, keys: &Keys<'_>) -> Result<()> {
    let len = columns.first().map_or(0, RawArray::len);
    let task = len.div_ceil(4 * rayon::current_num_threads()).max(TASK_ROWS);
    let tasks: Vec<_> = pieces(0..len, task).collect();
    let starts = |columns: &[RawArray]| -> SmallVec<[_; 8]> {
        columns.iter().map(|column| column.data().host_start()).collect()
    };
    let sizes: Vec<_> = columns.iter().map(|column| column.shape().size()).collect();
    let mut spare = Vec::new();
    for scalar in (0..scalars).rev() {
        let varying =
            Pass { keys, scalar, from: Starts(&starts(columns)), tasks: &tasks }.varying();
        for shift in (0..64).step_by(8).filter(|shift| varying >> shift & 0xff != 0) {
            for column in &columns[spare.len()..] {
                spare.push(RawArray::on_host(column.shape(), len)?);
            }
            let pass = Pass { keys, scalar, from: Starts(&starts(columns)), tasks: &tasks };
            // SAFETY: the spare columns are like the others, and are ours.
            unsafe { pass.spread(shift, Starts(&starts(&spare)), &sizes) };
            columns.swap_with_slice(&mut spare);
        }
    }
    Ok(())
}

/// One scalar of the keys of the rows as they lie now.
struct Pass<'a> {
    keys: &'a Keys<'a>,
    scalar: usize,
    from: Starts<'a>,
    tasks: &'a [Range<usize>],
}

impl Pass<'_> {
    /// Runs `work` with the number of each task.
    fn each_task<T: Send>(&self, work: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        match self.tasks.len() {
            1 => vec![work(0)],
            tasks => (0..tasks).into_par_iter().map(work).collect(),
        }
    }

    /// Visits the first row and the keys of each block of a task.
    fn each_block(&self, task: usize, mut visit: impl FnMut(usize, &mut [u64])) {
        let mut keys = vec![0; BLOCK.min(self.tasks[task].len())];
        for block in pieces(self.tasks[task].clone(), BLOCK) {
            (self.keys)(self.from, self.scalar, block.start, &mut keys[..block.len()]);
            visit(block.start, &mut keys[..block.len()]);
        }
    }

    /// The bits in which keys differ.
    fn varying(&self) -> u64 {
        let add = |[set, clear]: [u64; 2], [more_set, more_clear]: [u64; 2]| {
            [set | more_set, clear | more_clear]
        };
        let seen = self.each_task(|task| {
            let mut seen = [0; 2];
            self.each_block(task, |_, keys| {
                seen = keys.iter().map(|&key| [key, !key]).fold(seen, add)
            });
            seen
        });
        let [set, clear] = seen.into_iter().fold([0; 2], add);
        set & clear
    }

    /// Copies the rows to `to`, in the order of the byte of their keys at `shift`.
    ///
    /// # Safety
    ///
    /// `to` must be columns like `from`, with elements of `sizes`, that nothing else accesses.
    unsafe fn spread(&self, shift: usize, to: Starts<'_>, sizes: &[usize]) {
        let digit = |key: u64| usize::from((key >> shift) as u8);
        let counts = self.each_task(|task| {
            let mut counts = [0_usize; 256];
            self.each_block(task, |_, keys| keys.iter().for_each(|&key| counts[digit(key)] += 1));
            counts
        });
        let (mut firsts, mut next) = (vec![[0; 256]; counts.len()], 0);
        for digit in 0..256 {
            for (firsts, counts) in firsts.iter_mut().zip(&counts) {
                firsts[digit] = next;
                next += counts[digit];
            }
        }
        self.each_task(|task| {
            let mut next = firsts[task];
            self.each_block(task, |first, keys| {
                for key in keys.iter_mut() {
                    let place = &mut next[digit(*key)];
                    (*key, *place) = (*place as u64, *place + 1);
                }
                let within =
                    |digit: usize| next[digit] - firsts[task][digit] <= counts[task][digit];
                assert!((0..256).all(within), "the same code gives the same keys");
                for ((&size, &from), &to) in sizes.iter().zip(self.from.get()).zip(to.get()) {
                    let moves = (first..).zip(keys.iter().map(|&place| place as usize));
                    // SAFETY: each place is in this task's share of its digit, and is used once.
                    unsafe { move_elements(size, (from, to), moves) };
                }
            });
        });
    }
}
