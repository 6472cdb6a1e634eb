//! Lets work finish before the process tears its driver down.
//!
//! A device in a `static`, or alive at `process::exit`, is never dropped. The driver's own exit
//! handlers would then run under its busy threads, which crashes lavapipe.

use std::ffi::c_int;
use std::sync::{Mutex, Weak};

use super::lock;

/// Something with work to end.
pub(super) trait Settle: Send + Sync {
    /// Starts no more work unasked, and gives what is running a short while to finish.
    fn settle(&self);
}

/// Each with the process that made it, since a forked child has none of its threads.
static OPEN: Mutex<Vec<(u32, Weak<dyn Settle>)>> = Mutex::new(Vec::new());

/// Settles `work` at exit, if it is still there.
pub(super) fn settle_at_exit(work: Weak<dyn Settle>) {
    let mut open = lock(&OPEN);
    open.retain(|(_, work)| work.strong_count() > 0);
    open.push((std::process::id(), work));
    // Handlers run newest first, so this precedes those of the driver that was just opened.
    // Elsewhere than on Unix, the system stops all threads before it unloads a library.
    if cfg!(unix) {
        atexit(settle_all);
    }
}

extern "C" fn settle_all() {
    let open = std::mem::take(&mut *lock(&OPEN));
    let own = open.iter().filter(|(process, _)| *process == std::process::id());
    own.filter_map(|(_, work)| work.upgrade()).for_each(|work| work.settle());
}

// SAFETY: this is the C library's declaration, and any such function may be registered.
unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}
