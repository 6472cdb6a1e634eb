//! Moves elements between threads through shared memory.

use crate::spirv::{Array, Val};

/// Moves the elements of a tile between threads, so that neighbouring threads can write
/// neighbouring elements.
pub(crate) struct Exchange<'s> {
    pub(crate) words: Array<'s>,
    /// Where each of this thread's elements goes in `words`.
    pub(crate) sent: Vec<Val<'s>>,
    /// Where in `words` it finds the elements that it gets.
    pub(crate) received: Vec<Val<'s>>,
}

impl<'s> Exchange<'s> {
    /// Sends the words of each element, and gives those of the elements received. Every thread of
    /// the workgroup must call it.
    pub(crate) fn pass(&self, elements: &[Vec<Val<'s>>]) -> Vec<Vec<Val<'s>>> {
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
