//! Steps that hold the key of a row against those of stored rows.

use frunk::{HCons, HList, hlist};

use super::{Gather, Keying, RowFn};
use crate::element::Typed;
use crate::element::row::{self, Row};
use crate::error::fault::Fault;
use crate::ir::{Binary, Builder, Ty, Value};
use crate::lang::key::{is_before, record_is_before};
use crate::lang::trace::{self, Node, build};
use crate::memory::bind::{Bind, Binder, Data};

/// Puts in front of a row whether its key comes no later than that of `bound`.
pub struct NotAfter<R, K> {
    /// The last row that passes.
    pub bound: R,
    /// Gives the keys.
    pub keying: K,
}

impl<R: Row, K: Bind> Bind for NotAfter<R, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        row::bind_values(&self.bound, binder);
        self.keying.bind(binder);
        self.keying.bind(binder);
    }
}

impl<R: Row, K: Keying<R>> RowFn<R> for NotAfter<R, K> {
    type Out = HCons<bool, R>;

    #[inline(always)]
    fn apply(&self, row: R) -> Result<Self::Out, Fault> {
        let head = !is_before(&self.keying.key(self.bound)?, &self.keying.key(row)?);
        Ok(HCons { head, tail: row })
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        let bound = trace::bound(&mut |binder| row::bind_values(&self.bound, binder));
        let [bound, own] = [bound, row.clone()].map(|row| self.keying.record_key(row));
        [vec![Node::Scalar(trace::not(record_is_before(&bound, &own)))], row].concat()
    }
}

/// Whether the key of the row at a position comes before that of the row in front of it.
pub struct Falls<'a, R, K>(pub Gather<'a, R>, pub K);

impl<R: Row, K: Bind> Bind for Falls<'_, R, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        for _ in 0..2 {
            self.0.bind(binder);
            self.1.bind(binder);
        }
    }
}

impl<R: Row, K: Keying<R>> RowFn<HList![usize]> for Falls<'_, R, K> {
    type Out = HList![bool];

    #[inline(always)]
    fn apply(&self, row: HList![usize]) -> Result<Self::Out, Fault> {
        let key = |at| self.1.key(self.0.get(at));
        let before = key(row.head.saturating_sub(1))?;
        Ok(hlist![is_before(&key(row.head)?, &before)])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        let at = row[0].scalar(usize::SHAPE);
        let before = trace::binary_const(Binary::Sub, trace::binary_const(Binary::Max, at, 1), 1);
        let [before, own] = [before, at].map(|at| self.1.record_key(self.0.record_get(at)));
        vec![Node::Scalar(record_is_before(&own, &before))]
    }
}

/// For a row, the first of some sorted rows that has its key, and how many have it.
pub struct EqualRange<'a, S, J, K> {
    /// The sorted rows.
    pub sorted: Gather<'a, S>,
    /// How many there are.
    pub len: usize,
    /// Gives their keys.
    pub sorted_keying: J,
    /// Gives the key that is looked for.
    pub keying: K,
}

impl<S: Row, J: Bind, K: Bind> Bind for EqualRange<'_, S, J, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.keying.bind(binder);
        binder.value(Data::one(&self.len));
        for _ in 0..3 {
            self.sorted.bind(binder);
            self.sorted_keying.bind(binder);
        }
    }
}

impl<R, S: Row, K: Keying<R>, J: Keying<S, Key = K::Key>> RowFn<R> for EqualRange<'_, S, J, K> {
    type Out = HList![usize, usize];

    /// Few rows share a key as a rule, so the end is looked for in doubling steps from the start.
    #[inline(always)]
    fn apply(&self, row: R) -> Result<Self::Out, Fault> {
        let (wanted, key) =
            (self.keying.key(row)?, |at| self.sorted_keying.key(self.sorted.get(at)));
        let start = partition_point([0, self.len], |at| Ok(is_before(&key(at)?, &wanted)))?;
        let has_it = |at| Ok(!is_before(&wanted, &key(at)?));
        let (mut known, mut step) = (start, 1);
        while step <= self.len - known && has_it(known + step - 1)? {
            (known, step) = (known + step, 2 * step);
        }
        let end = partition_point([known, known + (step - 1).min(self.len - known)], has_it)?;
        Ok(hlist![start, end - start])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        use Binary::{Add, Lt, Min, Sub};
        let wanted = self.keying.record_key(row);
        let len = trace::captured(&self.len, false).scalar(usize::SHAPE);
        let key = |at| self.sorted_keying.record_key(self.sorted.record_get(at));
        let [zero, one] = [0, 1].map(|number| trace::constant(INDEX, number));
        let start = record_partition_point([zero, len], |at| record_is_before(&key(at), &wanted));
        let has_it = |at| trace::not(record_is_before(&wanted, &key(at)));
        let [known, step] = record_loop([start, one], |[known, step], leave_if| {
            leave_if(trace::binary(Lt, trace::binary(Sub, len, known), step));
            let next = trace::binary(Add, known, step);
            leave_if(trace::not(has_it(trace::binary(Sub, next, one))));
            [next, trace::binary(Add, step, step)]
        });
        let open =
            trace::binary(Min, trace::binary(Sub, step, one), trace::binary(Sub, len, known));
        let end = record_partition_point([known, trace::binary(Add, known, open)], has_it);
        [start, trace::binary(Sub, end, start)].map(Node::Scalar).into()
    }
}

const INDEX: Ty = Ty::int(size_of::<usize>(), false);

/// The first position from `low` on for which `holds` is false, or `high`.
#[inline(always)]
pub fn partition_point(
    [mut low, mut high]: [usize; 2],
    holds: impl Fn(usize) -> Result<bool, Fault>,
) -> Result<usize, Fault> {
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) =
            std::hint::select_unpredictable(holds(middle)?, (middle + 1, high), (low, middle));
    }
    Ok(low)
}

fn record_partition_point(bounds: [Value; 2], holds: impl FnOnce(Value) -> Value) -> Value {
    record_loop(bounds, |[low, high], leave_if| {
        leave_if(trace::binary(Binary::Le, high, low));
        let half = trace::binary_const(Binary::Shr, trace::binary(Binary::Sub, high, low), 1);
        let middle = trace::binary(Binary::Add, low, half);
        let (holds, next) = (holds(middle), trace::binary_const(Binary::Add, middle, 1));
        build(|b| [b.select(holds, next, low), b.select(holds, high, middle)])
    })[0]
}

/// Records a loop, each round of which turns two values into the next two unless it is left.
fn record_loop(
    first: [Value; 2],
    round: impl FnOnce([Value; 2], &dyn Fn(Value)) -> [Value; 2],
) -> [Value; 2] {
    let places = first.map(|_| build(|b| b.var(INDEX, 1)));
    let set =
        |values: [Value; 2]| build(|b| places.iter().zip(values).for_each(|(&at, x)| b.set(at, x)));
    let get = || places.map(|place| build(|b| b.get(place)));
    set(first);
    let exit = build(Builder::open_loop);
    let leave_if = |cond| {
        build(|b| {
            b.open_if(cond);
            b.exit(exit);
            b.close();
        });
    };
    set(round(get(), &leave_if));
    build(Builder::close);
    get()
}
