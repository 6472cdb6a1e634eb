//! Lets the process exit while other threads use a device.
//!
//! Exit handlers tear a driver down, under any thread that is still in it and any work that it still
//! runs. So a thread enters the driver only with a [`Pass`]. Our own handler waits for those that
//! are out, gives no more, and lets running work finish. A thread that then asks for one sleeps
//! until the process ends.

use std::cell::Cell;
use std::sync::Weak;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::{Mutex, RwLock, RwLockReadGuard};

/// Something with work to end.
pub(crate) trait Settle: Send + Sync {
    /// Gives what is running a short while to finish.
    fn settle(&self);
}

static OPEN: Mutex<Vec<Weak<dyn Settle>>> = Mutex::new(Vec::new());
/// Passes read it, and the exiting thread writes it.
static GATE: RwLock<()> = RwLock::new(());
/// The process that uses a driver. A forked child has none of its threads.
static PROCESS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static HAS_PASS: Cell<bool> = const { Cell::new(false) };
}

/// Holds up the exit. Take it before any lock that the holder of another may want.
pub(crate) struct Pass(Option<RwLockReadGuard<'static, ()>>);

pub(crate) fn pass() -> Pass {
    Pass((!HAS_PASS.replace(true)).then(|| GATE.read()))
}

impl Drop for Pass {
    fn drop(&mut self) {
        HAS_PASS.set(self.0.is_none());
    }
}

/// Settles `work` at exit, if it is still there.
pub(crate) fn settle_at_exit(work: Weak<dyn Settle>) {
    let mut open = OPEN.lock();
    open.retain(|work| work.strong_count() > 0);
    open.push(work);
    precede_driver();
}

/// Puts our handler before all that a driver has so far. They run newest first, and a driver adds
/// more as it loads and compiles. Elsewhere than on Unix, the system stops all threads first.
pub(crate) fn precede_driver() {
    PROCESS.store(std::process::id(), Ordering::Relaxed);
    #[cfg(unix)]
    // SAFETY: `close` takes no arguments, cannot unwind, and may run any number of times.
    unsafe {
        libc::atexit(close)
    };
}

#[cfg_attr(not(unix), expect(dead_code))]
extern "C" fn close() {
    // The exiting thread keeps its pass, for whatever it still does.
    if PROCESS.load(Ordering::Relaxed) == std::process::id() && !HAS_PASS.replace(true) {
        std::mem::forget(GATE.write());
        let open = std::mem::take(&mut *OPEN.lock());
        open.iter().filter_map(Weak::upgrade).for_each(|work| work.settle());
    }
}

/// A handler that the driver adds during a call precedes ours until that call returns. But glibc
/// drops the exiting thread's locals before any handler, so the main thread is given one as the
/// program starts. It is the first, and so the last to be dropped.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod main_thread {
    struct CloseOnDrop;

    impl Drop for CloseOnDrop {
        fn drop(&mut self) {
            super::close();
        }
    }

    thread_local! {
        static LOCAL: CloseOnDrop = const { CloseOnDrop };
    }

    extern "C" fn adopt() {
        // SAFETY: `gettid` takes no arguments, and cannot fail.
        let thread = unsafe { libc::syscall(libc::SYS_gettid) };
        // Another thread may be loading us as a library, and its end is not that of the process.
        if thread as u32 == std::process::id() {
            LOCAL.with(|_| ());
        }
    }

    // SAFETY: the section holds pointers to C functions, and this one needs nothing of Rust's start.
    #[unsafe(link_section = ".init_array")]
    #[used]
    static AT_START: extern "C" fn() = adopt;
}
