//! Moves the kept elements of a column together. It takes no branch, which could not be predicted.

/// Copies the elements of `size` bytes whose flags are set, and gives their number.
///
/// # Safety
///
/// Both ends must have room for an element for each flag, and must not overlap.
pub(super) unsafe fn squeeze(size: usize, from: *const u8, to: *mut u8, kept: &[bool]) -> usize {
    let (done, count) = match size {
        // SAFETY: the processor has these instructions, and the caller vouches for both ends.
        #[cfg(target_arch = "x86_64")]
        4 | 8 if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") => unsafe {
            if size == 4 {
                avx2::squeeze::<8>(from, to, kept)
            } else {
                avx2::squeeze::<4>(from, to, kept)
            }
        },
        _ => (0, 0),
    };
    let run = |size: usize| {
        let mut next = count;
        for (at, &kept) in (done..).zip(&kept[done..]) {
            // SAFETY: `next` is at most `at`, which is the place of a flag.
            unsafe { to.add(next * size).copy_from_nonoverlapping(from.add(at * size), size) };
            next += usize::from(kept);
        }
        next
    };
    // A constant size makes each copy one instruction.
    match size {
        1 => run(1),
        2 => run(2),
        4 => run(4),
        8 => run(8),
        _ => run(size),
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::asm;
    use std::arch::x86_64::*;

    /// For each mask of `lanes` elements, the 32-bit words of those that are set.
    const fn words(lanes: usize) -> [[u8; 8]; 256] {
        let (mut all, mut mask) = ([[0; 8]; 256], 0);
        while mask < 256 {
            let (mut word, mut next) = (0, 0);
            while word < 8 {
                all[mask][next] = word as u8;
                next += mask >> (word * lanes / 8) & 1;
                word += 1;
            }
            mask += 1;
        }
        all
    }

    /// Squeezes whole vectors of `LANES` elements. Gives how many it has seen, and how many kept.
    #[target_feature(enable = "avx2,popcnt")]
    pub(super) unsafe fn squeeze<const LANES: usize>(
        from: *const u8,
        to: *mut u8,
        kept: &[bool],
    ) -> (usize, usize) {
        let (groups, table, mut next) = (kept.as_chunks::<32>().0, &const { words(LANES) }, 0);
        for (group, flags) in groups.iter().enumerate() {
            // SAFETY: a group has 32 flags.
            let flags = unsafe { _mm256_loadu_si256(flags.as_ptr().cast()) };
            let masks = _mm256_movemask_epi8(_mm256_slli_epi32::<7>(flags)) as usize;
            for lane in (0..32 / LANES).map(|vector| vector * LANES) {
                let mask = masks >> lane & ((1 << LANES) - 1);
                let order =
                    _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(table[mask])));
                // SAFETY: both ends have room for these elements, since `next` is at most the first's
                // place. They may have padding, which only assembly may take for integers.
                unsafe {
                    asm!(
                        "vpermd {order}, {order}, [{from}]",
                        "vmovdqu [{to}], {order}",
                        order = inout(ymm_reg) order => _,
                        from = in(reg) from.add((32 * group + lane) * (32 / LANES)),
                        to = in(reg) to.add(next * (32 / LANES)),
                        options(nostack, preserves_flags),
                    );
                }
                next += mask.count_ones() as usize;
            }
        }
        (32 * groups.len(), next)
    }
}

#[cfg(test)]
mod tests {
    use super::squeeze;

    #[test]
    fn elements_of_each_size_keep_their_order_under_every_mask() {
        let kept = Vec::from_iter((0..2061).map(|at| (at / 8) >> (at % 8) & 1 == 1));
        for size in [1, 2, 4, 8, 12] {
            let from = Vec::from_iter((0..kept.len() * size).map(|byte| (byte % 251) as u8));
            let mut to = vec![0; from.len()];
            // SAFETY: both have an element for each flag.
            let count = unsafe { squeeze(size, from.as_ptr(), to.as_mut_ptr(), &kept) };
            let wanted =
                from.chunks(size).zip(&kept).filter(|pair| *pair.1).flat_map(|pair| pair.0);
            assert!(to[..count * size].iter().eq(wanted), "{size} bytes");
        }
    }
}
