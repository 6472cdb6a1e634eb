//! The MPI calls.

use std::cell::Cell;
use std::mem::MaybeUninit;

use mpi::collective::SystemOperation;
use mpi::request::scope;
use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Root, Source};
use mpi::{Rank, Tag};
use zipwise_core::memory::Bytes;

/// The most bytes of one message. MPI counts them in an `int`, so more go as several.
const LONGEST_MESSAGE: usize = 1 << 30;
/// The most numbers of one reduction, which bounds its scratch space.
const LONGEST_REDUCTION: usize = 1 << 16;

const WORDS: Tag = 1;
const ROWS: Tag = 2;

/// A byte of an element, which may be padding.
#[repr(transparent)]
struct Byte(MaybeUninit<u8>);

// SAFETY: it is laid out as a `u8`, and any bits are valid.
unsafe impl Equivalence for Byte {
    type Out = <u8 as Equivalence>::Out;

    fn equivalent_datatype() -> Self::Out {
        u8::equivalent_datatype()
    }
}

/// A communicator that carries nothing but zipwise's messages.
pub(crate) struct Link {
    communicator: SimpleCommunicator,
    pub(crate) rank: usize,
    pub(crate) size: usize,
    sent: Cell<u64>,
}

impl Link {
    pub(crate) fn among(ranks: &impl Communicator) -> Link {
        let communicator = ranks.duplicate();
        let (rank, size) = (communicator.rank() as usize, communicator.size() as usize);
        Link { communicator, rank, size, sent: Cell::new(0) }
    }

    /// This rank's place among those of its host.
    pub(crate) fn rank_on_host(&self) -> usize {
        self.communicator.split_shared(0).rank() as usize
    }

    /// The bytes that this rank has given MPI for other ranks.
    pub(crate) fn bytes_sent(&self) -> u64 {
        self.sent.get()
    }

    /// Ends every rank's process.
    pub(crate) fn abort(&self, status: i32) -> ! {
        self.communicator.abort(status)
    }

    /// Every rank's `own` numbers, of which each has as many, in rank order.
    pub(crate) fn gather<T: Equivalence + Copy>(&self, own: &[T]) -> Vec<T> {
        let mut all = own.repeat(self.size);
        self.communicator.all_gather_into(self.counted(own), &mut all[..]);
        all
    }

    /// Gives each rank its item of `for_each`, and returns what each has for this one.
    pub(crate) fn transpose(&self, for_each: &[usize]) -> Vec<usize> {
        let mut from_each = vec![0; self.size];
        self.communicator.all_to_all_into(self.counted(for_each), &mut from_each[..]);
        from_each
    }

    /// Replaces each of `numbers` by `operation` of all ranks' numbers in that place.
    pub(crate) fn reduce<T: Equivalence + Copy>(
        &self,
        numbers: &mut [T],
        operation: SystemOperation,
    ) {
        for part in numbers.chunks_mut(LONGEST_REDUCTION) {
            let own = part.to_vec();
            self.communicator.all_reduce_into(self.counted(&own), part, operation);
        }
    }

    /// For each of `numbers`, the sum of those that earlier ranks have in that place.
    pub(crate) fn sums_before(&self, numbers: &[usize]) -> Vec<usize> {
        let (mut sums, add) = (numbers.to_vec(), SystemOperation::sum());
        self.communicator.exclusive_scan_into(self.counted(numbers), &mut sums[..], add);
        if self.rank == 0 {
            sums.fill(0);
        }
        sums
    }

    /// The `text` that the rank `root` has.
    pub(crate) fn text_of(&self, root: usize, text: &str) -> String {
        let (mut bytes, mut len) = (text.as_bytes().to_vec(), text.len());
        self.process(root).broadcast_into(&mut len);
        bytes.resize(len, 0);
        self.process(root).broadcast_into(&mut bytes[..]);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(super) fn send(&self, peer: usize, words: &[u64]) {
        self.process(peer).send_with_tag(self.counted(words), WORDS);
    }

    pub(super) fn receive(&self, peer: usize) -> Vec<u64> {
        self.process(peer).receive_vec_with_tag(WORDS).0
    }

    /// Sends `words` to a rank that does the same.
    pub(super) fn trade(&self, peer: usize, words: &[u64]) -> Vec<u64> {
        scope(|scope| {
            let sent =
                self.process(peer).immediate_send_with_tag(scope, self.counted(words), WORDS);
            let received = self.receive(peer);
            sent.wait_without_status();
            received
        })
    }

    /// Sends and receives bytes, each with its peer, while `meanwhile` runs. Two ranks must list what
    /// goes from one to the other in the same order, and with the same lengths.
    pub(crate) fn transfer<T>(
        &self,
        outgoing: Vec<(usize, &Bytes)>,
        incoming: Vec<(usize, &mut Bytes)>,
        meanwhile: impl FnOnce() -> T,
    ) -> T {
        scope(|scope| {
            let mut requests = Vec::new();
            for (peer, bytes) in incoming {
                // SAFETY: a `Byte` is a `MaybeUninit<u8>`.
                let bytes = unsafe { &mut *(std::ptr::from_mut(bytes) as *mut [Byte]) };
                requests.extend(bytes.chunks_mut(LONGEST_MESSAGE).map(|message| {
                    self.process(peer).immediate_receive_into_with_tag(scope, message, ROWS)
                }));
            }
            for (peer, bytes) in outgoing {
                let bytes = if peer == self.rank { bytes } else { self.counted(bytes) };
                // SAFETY: a `Byte` is a `MaybeUninit<u8>`.
                let bytes = unsafe { &*(std::ptr::from_ref(bytes) as *const [Byte]) };
                requests.extend(bytes.chunks(LONGEST_MESSAGE).map(|message| {
                    self.process(peer).immediate_send_with_tag(scope, message, ROWS)
                }));
            }
            let result = meanwhile();
            requests.into_iter().for_each(|request| request.wait_without_status());
            result
        })
    }

    fn process(&self, rank: usize) -> Process<'_> {
        self.communicator.process_at_rank(rank as Rank)
    }

    fn counted<'a, T>(&self, items: &'a [T]) -> &'a [T] {
        if self.size > 1 {
            self.sent.update(|sent| sent + size_of_val(items) as u64);
        }
        items
    }
}
