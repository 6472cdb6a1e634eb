//! Calls that share a memory budget take turns, so that each has all of it.
//!
//! The call whose turn it is may itself be waiting for another: its progress callback may want a
//! lock, or its rayon tasks a worker. So a turn lapses if the device stands idle for long.

use std::marker::PhantomData;
use std::thread::ThreadId;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::runtime::queue::Queue;

const LAPSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Turns {
    state: Mutex<State>,
    ended: Condvar,
}

#[derive(Default)]
struct State {
    holder: Option<ThreadId>,
    /// Counts the turns so far.
    number: u64,
}

/// A thread's turn at a device's budget, which ends when this is dropped.
#[must_use]
pub struct Turn<'a> {
    turns: &'a Turns,
    number: u64,
    same_thread: PhantomData<*const ()>,
}

impl Turns {
    /// Waits for the turn. Gives `None` if this thread has it already.
    pub(crate) fn take(&self, queue: &Queue) -> Option<Turn<'_>> {
        let (thread, mut state) = (std::thread::current().id(), self.state.lock());
        if state.holder == Some(thread) {
            return None;
        }
        while state.holder.is_some() {
            let before = (state.number, queue.idle_after());
            let timed_out = self.ended.wait_for(&mut state, LAPSE).timed_out();
            if timed_out && before.1.is_some() && before == (state.number, queue.idle_after()) {
                break;
            }
        }
        *state = State { holder: Some(thread), number: state.number + 1 };
        Some(Turn { turns: self, number: state.number, same_thread: PhantomData })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.turns.state.lock();
        if state.number == self.number {
            state.holder = None;
            self.turns.ended.notify_one();
        }
    }
}
