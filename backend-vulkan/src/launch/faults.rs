//! How the first fault of the lowest failing row gets from a shader to the host.
//!
//! A thread keeps its first fault in variables, without branching. Where checks have details, it keeps
//! only the row, and at its end *replays* that to learn the rest. A thread that has a fault then
//! offers it to a *record* in device memory. Each byte of the fault goes to a word of its own by
//! `atomicMin`, below the thread's *rank*, so the lowest rank wins every word, and 32-bit atomics
//! suffice. A rank is the thread's index, or else that of the run that faulted. Dispatches that
//! share a record run in order, and the first one that faults keeps it.
//!
//! That one also raises an *alarm* in host memory. Without one the host copies no record, and
//! keeps it for the next call, so that a call without a fault is its dispatches and nothing else.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use zipwise_core::error::fault::{DETAILS, Fault, Site};
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::ir::passes::Cost;
use zipwise_core::ir::{Function, Op, Stmt, Ty, Value};
use zipwise_core::memory::Storage;

use crate::runtime::{self, Gpu, Kept, as_bytes};
use crate::spirv::{Buffer, Opcode, Place, Shader, Val};

/// The most ranks in a dispatch that can fault: a rank and a byte have to fit one word.
pub(super) const MAX_RANKS: u32 = 1 << 24;

/// The words of a record are all ones at first. These are their indices.
type Record = [u32; (PAYLOAD + PAYLOAD_BYTES).next_multiple_of(4) as usize];
/// The number of the first dispatch that faulted.
const OWNER: u32 = 0;
/// Zero if the driver cut a loop short.
const LOOP_CUT: u32 = 1;
/// The bytes of the item and the details, 8 each, and of the site, 4.
const PAYLOAD: u32 = 2;
const PAYLOAD_BYTES: u32 = 8 + 8 * DETAILS as u32 + 4;

/// The site of a fault that a replay has yet to find.
const UNKNOWN_SITE: u32 = u32::MAX;
/// A longer row is not compiled a second time for a replay.
const MAX_REPLAYED_OPERATIONS: u32 = 1000;

/// Whether the checks of `row` have details, which take five instructions each to keep.
pub(super) fn is_worth_replaying(row: &Function) -> bool {
    let is_computed = |&detail: &Value| !matches!(row.op(detail), Op::Const(_));
    let has_details = |stmt: &Stmt| matches!(stmt, Stmt::Check { details, .. } if details.iter().any(is_computed));
    row.any_stmt(has_details) && Cost::of(row).operations <= MAX_REPLAYED_OPERATIONS
}

/// A series of dispatches whose threads, taken in order, cover ascending rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stage {
    /// Of two faults in one row, the one with the lower order came first.
    pub(crate) order: u32,
    /// Each of its items stands for `1 << item_shift` source rows, and faults in the last of them.
    pub(crate) item_shift: u32,
}

/// The records of one call, one for each stage.
#[derive(Default)]
pub(super) struct Records {
    stages: RefCell<Vec<(Stage, Rc<Kept>)>>,
    alarm: RefCell<Option<Rc<runtime::Buffer>>>,
    dispatches: Cell<u32>,
}

/// Where one dispatch reports.
pub(super) struct Report {
    pub(super) record: Rc<Kept>,
    pub(super) alarm: Rc<runtime::Buffer>,
    pub(super) dispatch: u32,
}

impl Records {
    /// For a new dispatch.
    pub(super) fn next(&self, gpu: &Gpu, stage: Stage) -> Result<Report> {
        let dispatch = self.dispatches.replace(self.dispatches.get() + 1);
        let (mut stages, mut alarm) = (self.stages.borrow_mut(), self.alarm.borrow_mut());
        let alarm = match &mut *alarm {
            Some(alarm) => alarm.clone(),
            none => {
                let word = gpu.readback(4)?;
                word.write(0, as_bytes(&[0_u32]))?;
                none.insert(Rc::new(word)).clone()
            }
        };
        if let Some((_, record)) = stages.iter().find(|known| known.0 == stage) {
            return Ok(Report { record: record.clone(), alarm, dispatch });
        }
        let record = Rc::new(gpu.blank_record(size_of::<Record>())?);
        stages.push((stage, record.clone()));
        Ok(Report { record, alarm, dispatch })
    }

    /// Waits for the dispatches so far, if any can fault, and gives the error for the first fault.
    pub(super) fn check(&self, gpu: &Gpu, sites: &[Site], rows: usize) -> Result<()> {
        const SIZE: usize = size_of::<Record>();
        let (stages, Some(alarm)) = (self.stages.take(), self.alarm.take()) else { return Ok(()) };
        if alarm.read_value::<u32>(0)? == 0 {
            gpu.keep_blank(stages.into_iter().filter_map(|(_, record)| Rc::into_inner(record)));
            return Ok(());
        }
        let copies = gpu.readback(stages.len() * SIZE)?;
        for (at, (_, record)) in stages.iter().enumerate() {
            gpu.copy(record.whole(), copies.whole().slice(at * SIZE, SIZE))?;
        }
        let mut faults = Vec::new();
        for (at, (stage, _)) in stages.iter().enumerate() {
            let record: Record = copies.read_value(at * SIZE)?;
            if record[LOOP_CUT as usize] == 0 {
                let (name, cap) =
                    (gpu.name(), "a loop ran for more iterations than its driver allows");
                return Err(error(ErrorKind::LoopLimit, format_args!("on {name}, {cap}")));
            }
            if record[OWNER as usize] != u32::MAX {
                let number = |start: usize, bytes: usize| {
                    let words = &record[PAYLOAD as usize + start..][..bytes];
                    words.iter().rfold(0, |number, word| number << 8 | u64::from(word & 0xff))
                };
                let end = (u128::from(number(0, 8)) + 1) << stage.item_shift;
                let details = std::array::from_fn(|at| number(8 + 8 * at, 8));
                let Some(&site) = sites.get(number(8 + 8 * DETAILS, 4) as usize) else {
                    let what = "reported a fault that the kernel cannot have";
                    return Err(error(ErrorKind::Driver, format_args!("{} {what}", gpu.name())));
                };
                let fault = Fault { site, details };
                faults.push((end.min(rows as u128) as usize - 1, stage.order, fault));
            }
        }
        let first = faults.into_iter().min_by_key(|&(row, order, _)| (row, order));
        first.map_or(Ok(()), |(row, _, fault)| Err(fault.at_row(row)))
    }
}

/// The first fault of a thread.
pub(super) struct ThreadFault<'s> {
    happened: Place<'s>,
    site: Place<'s>,
    details: [Place<'s>; DETAILS],
    /// Whether `item` is final.
    blamed: Place<'s>,
    item: Place<'s>,
    /// If faults rank by run: the first item of the dispatch, and the length of a run.
    pub(super) runs: Cell<Option<(Val<'s>, u32)>>,
}

impl<'s> ThreadFault<'s> {
    pub(super) fn new(s: &'s Shader<'s>) -> Self {
        let zero = |ty| s.var(s.constant(ty, 0));
        ThreadFault {
            happened: zero(Ty::Bool),
            site: zero(Ty::U32),
            details: [Ty::U64; DETAILS].map(zero),
            blamed: zero(Ty::Bool),
            item: zero(Ty::U32),
            runs: Cell::new(None),
        }
    }

    pub(super) fn happened(&self) -> Val<'s> {
        self.happened.get()
    }

    pub(super) fn check(&self, failed: Val<'s>, site: u32, details: [Val<'s>; DETAILS]) {
        let first = failed & !self.happened();
        let keep = |place: Place<'s>, value| place.set(first.select(value, place.get()));
        keep(self.site, failed.shader.u32(site));
        self.details.into_iter().zip(details).for_each(|(place, detail)| keep(place, detail));
        self.happened.set(self.happened() | failed);
    }

    /// Notes that the row `item` has a fault if `failed` is true. [`ThreadFault::replay`] finds which.
    pub(super) fn note(&self, failed: Val<'s>, item: Val<'s>) {
        self.site.set(self.happened().select(self.site.get(), UNKNOWN_SITE));
        self.happened.set(self.happened() | failed);
        self.blame(item);
    }

    /// Has `row` repeat its checks for the item of a fault that was only noted.
    pub(super) fn replay(&self, row: impl FnOnce(Val<'s>)) {
        let s = self.happened().shader;
        s.when(self.happened() & self.site.get().eq(UNKNOWN_SITE), || {
            self.happened.set(s.bool(false));
            row(self.item.get());
        });
    }

    /// If the fault happened since the last call, it belongs to `item`.
    pub(super) fn blame(&self, item: Val<'s>) {
        self.item.set(self.blamed.get().select(self.item.get(), item));
        self.blamed.set(self.happened());
    }

    /// Offers the fault, if there is one, to `record`. Items count from the `U64` `first`.
    pub(super) fn report(
        &self,
        [record, alarm]: [Buffer<'s>; 2],
        dispatch: Val<'s>,
        first: Val<'s>,
    ) {
        let s = first.shader;
        let offer = |at, value| record.word(at).atomic(Opcode::AtomicUMin, value);
        s.when(self.happened(), || {
            let item = first + self.item.get().cast(Ty::U64);
            let wide = [item].into_iter().chain(self.details.map(Place::get));
            let words = Vec::from_iter(wide.flat_map(Val::halves).chain([self.site.get()]));
            let of_run = |(start, run): (Val<'s>, u32)| (self.item.get() - start) >> run.ilog2();
            let rank = self.runs.get().map_or_else(|| s.global_thread(), of_run) << 8;
            let owner = offer(s.u32(OWNER), dispatch);
            s.when(owner.eq(u32::MAX), || alarm.word(s.u32(0)).set(s.u32(1)));
            s.when(owner.ge(dispatch), || {
                let next = s.var(s.u32(0));
                s.repeat_rolled(|| {
                    let at = next.get();
                    let pick = |word, (nth, &other)| (at >> 2).eq(nth).select(other, word);
                    let word = (0..).zip(&words).fold(words[0], pick);
                    let best = offer(at + PAYLOAD, rank | ((word >> (at << 3)) & 0xff));
                    // A thread that has lost stops at once, so a million faults stay cheap.
                    s.break_if(best.lt(rank) | at.eq(PAYLOAD_BYTES - 1));
                    next.set(s.afresh(at + 1));
                });
            });
        });
    }
}

/// Notes in `record` whether the driver has cut a loop short.
///
/// lavapipe 22.3 gives all loops of a SIMD group 65,535 iterations together, and after those leaves
/// every loop after its first. So this last loop counts to `trips`, which the compiler cannot know.
pub(super) fn detect_cut_loops<'s>([record, alarm]: [Buffer<'s>; 2], trips: Val<'s>) {
    let s = trips.shader;
    let done = s.var(s.u32(0));
    s.for_each(trips, |trip| done.set(trip + 1));
    s.when(done.get().ne(trips), || {
        record.word(s.u32(LOOP_CUT)).atomic(Opcode::AtomicUMin, s.u32(0));
        alarm.word(s.u32(0)).set_atomically(s.u32(1));
    });
}
