//! What the threads of a workgroup do together through shared memory.

use crate::spirv::{Array, Shader, Val};

/// Moves the elements of a tile between threads, so that neighbouring threads can write
/// neighbouring elements.
pub(super) struct Exchange<'s> {
    pub(super) words: Array<'s>,
    /// Where each of this thread's elements goes in `words`.
    pub(super) sent: Vec<Val<'s>>,
    /// Where in `words` it finds the elements that it gets.
    pub(super) received: Vec<Val<'s>>,
}

impl<'s> Exchange<'s> {
    /// Sends the words of each element, and gives those of the elements received. Every thread of
    /// the workgroup must call it.
    pub(super) fn pass(&self, elements: &[Vec<Val<'s>>]) -> Vec<Vec<Val<'s>>> {
        let s = self.received[0].shader;
        let mut received = vec![Vec::new(); self.received.len()];
        for at in 0..elements[0].len() {
            s.barrier();
            for (element, &slot) in elements.iter().zip(&self.sent) {
                self.words.at(slot).set(element[at]);
            }
            s.barrier();
            for (element, &slot) in received.iter_mut().zip(&self.received) {
                element.push(self.words.at(slot).get());
            }
        }
        received
    }
}

/// The sum of `value` over the threads before this one, among the first `len`. It is garbage in the
/// others, which must call this too.
pub(super) fn sum_before<'s>(s: &'s Shader<'s>, value: Val<'s>, len: u32) -> Val<'s> {
    /// Each round adds up this many sums of the round before.
    const FAN: u32 = 4;
    let (thread, sums) = (s.thread(), s.shared(value.ty, 2 * len));
    let takes_part = if len == s.target.threads { s.bool(true) } else { thread.lt(len) };
    let mut sum = value;
    for round in 0..len.ilog2().div_ceil(FAN.ilog2()) {
        // Rounds take turns at the two halves, so one barrier each is enough.
        let (half, reach) = (round % 2 * len, FAN.pow(round));
        s.when(takes_part, || sums.at(thread + half).set(sum));
        s.barrier();
        for back in (reach..len).step_by(reach as usize).take(FAN as usize - 1) {
            let earlier = sums.at(((thread - back) & (len - 1)) + half).get();
            sum = sum + thread.ge(back).select(earlier, 0);
        }
    }
    sum - value
}
