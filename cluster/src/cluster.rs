//! A rank's handle to the others.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;

use mpi::Threading;
use mpi::environment::Universe;
use mpi::traits::Communicator;
use zipwise::{Device, DeviceKind, ErrorKind, Result, Segments};
use zipwise_core::error::error;

use crate::talk::{Layout, Link};

/// The exit status of a Rust program that panics.
const PANICKED: i32 = 101;

/// The ranks of an MPI job, each with a device.
///
/// A plan's rows are those of all ranks, in rank order. A rank may hold any number, or none. Every
/// result has the bits that one device gives for all the rows.
///
/// All ranks make the same calls in the same order, and dropping the cluster is such a call. If a rank
/// drops it in a panic, the job ends.
///
/// # Errors
///
/// Every call gives all ranks the same error, and the cluster works afterwards. A fault has its row in
/// the whole plan, and any other error names its rank. Ranks that make different calls, or use different
/// types, get an [`ErrorKind::InvalidArgument`].
pub struct Cluster {
    pub(crate) link: Link,
    device: Device,
    /// How the latest reductions cut this rank's rows, with the newest last.
    pub(crate) cuts: RefCell<Vec<(Range<usize>, Rc<Segments>)>>,
    /// The number of slabs so far.
    pub(crate) slabs: Cell<usize>,
    /// Ends MPI, and so is dropped after the link.
    _universe: Option<Universe>,
    /// MPI is only called from the thread that started it.
    _unsent: PhantomData<*const ()>,
}

impl Cluster {
    /// Starts MPI, which ends when the cluster is dropped. Without `mpirun` there is one rank.
    ///
    /// # Errors
    ///
    /// If MPI has been started before, or `ZIPWISE_DEVICE` cannot be obeyed on some rank.
    pub fn init() -> Result<Cluster> {
        let Some((universe, _)) = mpi::initialize_with_threading(Threading::Funneled) else {
            let message = "MPI starts only once in a process: use `Cluster::from_communicator`";
            return Err(error(ErrorKind::InvalidArgument, message));
        };
        Cluster::new(Link::among(&universe.world()), Some(universe))
    }

    /// Joins the ranks of `communicator`, in a program that has started MPI with
    /// [`Threading::Funneled`] or more. The cluster's messages never mix with the program's own. Drop it
    /// before MPI ends.
    ///
    /// # Errors
    ///
    /// If `ZIPWISE_DEVICE` cannot be obeyed on some rank.
    pub fn from_communicator(communicator: &impl Communicator) -> Result<Cluster> {
        Cluster::new(Link::among(communicator), None)
    }

    fn new(link: Link, universe: Option<Universe>) -> Result<Cluster> {
        let (cuts, slabs, _unsent) = Default::default();
        let cluster =
            Cluster { link, device: Device::cpu(), cuts, slabs, _universe: universe, _unsent };
        let device = cluster.agree(device_in_turn(cluster.link.rank_on_host()))?;
        Ok(cluster.with_device(device))
    }

    /// The same cluster, whose calls run on `device` for this rank. Other ranks need not do the same.
    #[must_use]
    pub fn with_device(mut self, device: Device) -> Cluster {
        self.cuts.get_mut().clear();
        self.device = device;
        self
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.link.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.link.size
    }

    /// This rank's device. The ranks of one host take its GPUs in turn, or its CPU if it has none.
    /// `ZIPWISE_DEVICE` overrides that, as it does [`Device::best`].
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// This rank's part of `n` rows. The parts are in rank order, and differ by one row at most.
    pub fn share(&self, n: usize) -> Range<usize> {
        Layout::even_share(n, self.rank(), self.size())
    }

    /// Makes the outcome of each rank's own work that of all: it gives `own` if every rank's is `Ok`,
    /// and otherwise the same error on every rank.
    pub fn agree<T>(&self, own: Result<T>) -> Result<T> {
        Ok(self.link.open("`agree`", 0, own)?.1)
    }

    /// The bytes that this rank has given MPI for other ranks so far. Its part of one of MPI's
    /// collective operations counts once, however MPI passes it on.
    pub fn bytes_sent(&self) -> u64 {
        self.link.bytes_sent()
    }
}

/// The device of the rank with this `turn` on its host.
fn device_in_turn(turn: usize) -> Result<Device> {
    let best = Device::best()?;
    let is_named = std::env::var("ZIPWISE_DEVICE").is_ok_and(|name| !name.trim().is_empty());
    if turn == 0 || is_named || best.info().kind == DeviceKind::Cpu {
        return Ok(best);
    }
    let mut alike = Device::all();
    alike.retain(|device| device.info().kind == best.info().kind);
    Ok(turn.checked_rem(alike.len()).map_or(best, |at| alike.swap_remove(at)))
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() && self.size() > 1 {
            self.link.abort(PANICKED);
        }
        // Ranks that go on get an error for each call, and so never wait for this one.
        while self.link.open("`drop` of its cluster", 0, Ok(())).is_err() {}
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster")
            .field("rank", &self.rank())
            .field("size", &self.size())
            .field("device", &self.device)
            .finish()
    }
}
