//! Copies between mapped memory and the user's, on all cores: one cannot keep up with the bus.
//!
//! The calling thread copies too, and rayon's workers join in as they come free. It never waits
//! for one that has not started, so a busy pool slows a copy down but cannot stall it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One thread copies this many bytes at a time. On an H200's host, larger tasks balanced worse.
const TASK_BYTES: usize = 64 << 10;
/// Less than this is not worth waking other threads for.
const PARALLEL_BYTES: usize = 512 << 10;
/// Results this large would not stay in the caches anyway.
pub(super) const BULK_BYTES: usize = 32 << 20;
/// The caller looks this often for the last tasks to end, before it lets other threads run.
const SPINS: usize = 2000;

/// Mapped memory that is first drained and then filled. Either may be of no bytes.
#[derive(Clone, Copy)]
pub(super) struct Exchange {
    pub(super) mapped: *mut u8,
    /// Where its old bytes go, and how many.
    pub(super) drain: (*mut u8, usize),
    /// Where its new bytes come from, and how many.
    pub(super) fill: (*const u8, usize),
    /// The drain is part of more data than the caches hold, so it goes past them.
    pub(super) bulk: bool,
}

// SAFETY: the pointers are only followed during `run_all`, whose caller vouches for them.
unsafe impl Send for Exchange {}
// SAFETY: a shared exchange is only run by the one thread that has claimed it.
unsafe impl Sync for Exchange {}

impl Exchange {
    /// Makes the copies.
    ///
    /// # Safety
    ///
    /// Each source must be valid to read and each target to write. Apart from the mapped memory of
    /// one exchange, no target may overlap another target or a source.
    pub(super) unsafe fn run_all(all: &[Exchange]) {
        if all.iter().map(|each| each.drain.1 + each.fill.1).sum::<usize>() <= PARALLEL_BYTES {
            // SAFETY: the caller vouches for each exchange, and they run one after another.
            return all.iter().for_each(|each| unsafe { each.run() });
        }
        let tasks: Vec<Exchange> = all.iter().flat_map(Exchange::tasks).collect();
        let threads = rayon::current_num_threads().min(tasks.len());
        let round = Arc::new(Round { tasks, claimed: 0.into(), done: 0.into() });
        round.work(threads - 1);
        for spin in (0..).take_while(|_| round.done.load(Ordering::Acquire) < round.tasks.len()) {
            if spin < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
    }

    fn tasks(&self) -> impl Iterator<Item = Exchange> {
        let Exchange { mapped, drain, fill, bulk } = *self;
        (0..drain.1.max(fill.1)).step_by(TASK_BYTES).map(move |start| {
            let share = |bytes: usize| bytes.saturating_sub(start).min(TASK_BYTES);
            Exchange {
                mapped: mapped.wrapping_add(start),
                drain: (drain.0.wrapping_add(start), share(drain.1)),
                fill: (fill.0.wrapping_add(start), share(fill.1)),
                bulk,
            }
        })
    }

    /// # Safety
    ///
    /// As for [`Exchange::run_all`].
    unsafe fn run(&self) {
        let Exchange { mapped, drain: (to, drained), fill: (from, filled), bulk } = *self;
        let drain = if bulk { copy_past_caches } else { std::ptr::copy_nonoverlapping };
        if drained > 0 {
            // SAFETY: `mapped` is valid to read and `to` to write for these bytes, and they are apart.
            unsafe { drain(mapped, to, drained) };
        }
        if filled > 0 {
            // SAFETY: `from` is valid to read and `mapped` to write for these bytes, and they are apart.
            unsafe { mapped.copy_from_nonoverlapping(from, filled) };
        }
    }
}

/// The tasks of one [`Exchange::run_all`], which does not return before all are done.
struct Round {
    tasks: Vec<Exchange>,
    claimed: AtomicUsize,
    done: AtomicUsize,
}

impl Round {
    /// Runs tasks until none is left, with up to `helpers` more threads. Waking one takes a system
    /// call, so each thread wakes only two.
    fn work(self: &Arc<Self>, helpers: usize) {
        for share in [helpers.div_ceil(2), helpers / 2] {
            if share > 0 && self.claimed.load(Ordering::Relaxed) < self.tasks.len() {
                let round = self.clone();
                rayon::spawn(move || round.work(share - 1));
            }
        }
        while let Some(task) = self.tasks.get(self.claimed.fetch_add(1, Ordering::Relaxed)) {
            // SAFETY: no other thread has claimed it, and `run_all` is still waiting for it.
            unsafe { task.run() };
            self.done.fetch_add(1, Ordering::Release);
        }
    }
}

/// A copy whose stores do not read their cache lines first, nor evict the pinned chunks.
///
/// # Safety
///
/// As for [`std::ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
unsafe fn copy_past_caches(from: *const u8, to: *mut u8, bytes: usize) {
    let head = to.align_offset(64).min(bytes);
    let lines = (bytes - head) / 64;
    let tail = head + 64 * lines;
    // SAFETY: these are the two ends of the caller's copy.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        to.add(tail).copy_from_nonoverlapping(from.add(tail), bytes - tail);
    }
    if lines == 0 {
        return;
    }
    // SAFETY: this is its middle, whose target is aligned. Every x86-64 has SSE2, a prefetch cannot
    // fault, and the fence orders the stores. Intrinsics would read padding as integers.
    unsafe {
        std::arch::asm!(
            "2:",
            "prefetcht1 [{from} + 2048]",
            "movdqu {a}, [{from}]",
            "movdqu {b}, [{from} + 16]",
            "movdqu {c}, [{from} + 32]",
            "movdqu {d}, [{from} + 48]",
            "movntdq [{to}], {a}",
            "movntdq [{to} + 16], {b}",
            "movntdq [{to} + 32], {c}",
            "movntdq [{to} + 48], {d}",
            "add {from}, 64",
            "add {to}, 64",
            "dec {lines}",
            "jnz 2b",
            "sfence",
            from = inout(reg) from.add(head) => _,
            to = inout(reg) to.add(head) => _,
            lines = inout(reg) lines => _,
            a = out(xmm_reg) _,
            b = out(xmm_reg) _,
            c = out(xmm_reg) _,
            d = out(xmm_reg) _,
            options(nostack),
        );
    }
}

#[cfg(not(target_arch = "x86_64"))]
use std::ptr::copy_nonoverlapping as copy_past_caches;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exchange_drains_before_it_fills_and_stays_in_bounds() {
        let pattern = |seed: usize| Vec::from_iter((0..700_100).map(|i| (i % 251 + seed) as u8));
        let (old, new) = (pattern(0), pattern(1));
        let sizes = [(0, 5), (1, 0), (63, 64), (64, 1), (191, 0), (700_001, 65_537), (7, 600_000)];
        for (drained, filled) in sizes {
            for (skew, bulk) in [(0, true), (1, true), (48, true), (3, false)] {
                let (mut mapped, mut out) = (old.clone(), vec![255; old.len()]);
                let exchange = Exchange {
                    mapped: mapped.as_mut_ptr(),
                    drain: (out[skew..].as_mut_ptr(), drained),
                    fill: (new.as_ptr(), filled),
                    bulk,
                };
                // SAFETY: the three vectors are distinct, and long enough.
                unsafe { Exchange::run_all(&[exchange]) };
                let mut expected = vec![255; old.len()];
                expected[skew..][..drained].copy_from_slice(&old[..drained]);
                assert!(out == expected, "{drained} bytes at {skew}");
                assert!(mapped == [&new[..filled], &old[filled..]].concat(), "{filled} bytes");
            }
        }
    }
}
