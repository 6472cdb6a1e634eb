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

    #[inline(always)]
    fn apply(&self, row: R) -> Result<Self::Out, Fault> {
        let (wanted, key) =
            (self.keying.key(row)?, |at| self.sorted_keying.key(self.sorted.get(at)));
        let start = partition_point([0, self.len], |at| Ok(is_before(&key(at)?, &wanted)))?;
        Ok(hlist![
            start,
            gallop(self.len - start, |on| Ok(!is_before(&wanted, &key(start + on)?)))?
        ])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        let wanted = self.keying.record_key(row);
        let len = trace::captured(&self.len, false).scalar(usize::SHAPE);
        let key = |at| self.sorted_keying.record_key(self.sorted.record_get(at));
        let all = [trace::constant(INDEX, 0), len];
        let start = record_partition_point(all, |at| record_is_before(&key(at), &wanted));
        let has_it =
            |on| trace::not(record_is_before(&wanted, &key(trace::binary(Binary::Add, start, on))));
        [start, record_gallop(trace::binary(Binary::Sub, len, start), has_it)]
            .map(Node::Scalar)
            .into()
    }
}

/// For a position in some sorted rows: itself, and how many rows before and after it have its key.
pub struct RunAround<'a, R, K> {
    /// The sorted rows.
    pub sorted: Gather<'a, R>,
    /// How many there are.
    pub len: usize,
    /// Gives their keys.
    pub keying: K,
}

impl<R: Row, K: Bind> Bind for RunAround<'_, R, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.value(Data::one(&self.len));
        for _ in 0..5 {
            self.sorted.bind(binder);
            self.keying.bind(binder);
        }
    }
}

impl<R: Row, K: Keying<R>> RowFn<HList![usize]> for RunAround<'_, R, K> {
    type Out = HList![usize, usize, usize];

    #[inline(always)]
    fn apply(&self, row: HList![usize]) -> Result<Self::Out, Fault> {
        let (at, key) = (row.head, |at| self.keying.key(self.sorted.get(at)));
        let own = key(at)?;
        let before = gallop(at, |back| Ok(!is_before(&key(at - 1 - back)?, &own)))?;
        let after = gallop(self.len - 1 - at, |on| Ok(!is_before(&own, &key(at + 1 + on)?)))?;
        Ok(hlist![at, before, after])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        let (at, len) =
            (row[0].scalar(usize::SHAPE), trace::captured(&self.len, false).scalar(usize::SHAPE));
        let key = |at| self.keying.record_key(self.sorted.record_get(at));
        let own = key(at);
        let [previous, next] = [Binary::Sub, Binary::Add].map(|op| trace::binary_const(op, at, 1));
        let before = record_gallop(at, |back| {
            trace::not(record_is_before(&key(trace::binary(Binary::Sub, previous, back)), &own))
        });
        let after = record_gallop(trace::binary(Binary::Sub, len, next), |on| {
            trace::not(record_is_before(&own, &key(trace::binary(Binary::Add, next, on))))
        });
        [at, before, after].map(Node::Scalar).into()
    }
}

/// [`partition_point`] from 0 to `limit`, in doubling steps, for a point that is low as a rule.
#[inline(always)]
fn gallop(limit: usize, holds: impl Fn(usize) -> Result<bool, Fault>) -> Result<usize, Fault> {
    let (mut known, mut step) = (0, 1);
    while step <= limit - known && holds(known + step - 1)? {
        (known, step) = (known + step, 2 * step);
    }
    partition_point([known, known + (step - 1).min(limit - known)], holds)
}

/// Records [`gallop`], and with it `holds` twice.
fn record_gallop(limit: Value, holds: impl Fn(Value) -> Value) -> Value {
    use Binary::{Add, Lt, Min, Sub};
    let [zero, one] = [0, 1].map(|number| trace::constant(INDEX, number));
    let [known, step] = record_loop([zero, one], |[known, step], leave_if| {
        leave_if(trace::binary(Lt, trace::binary(Sub, limit, known), step));
        let next = trace::binary(Add, known, step);
        leave_if(trace::not(holds(trace::binary(Sub, next, one))));
        [next, trace::binary(Add, step, step)]
    });
    let open = trace::binary(Min, trace::binary(Sub, step, one), trace::binary(Sub, limit, known));
    record_partition_point([known, trace::binary(Add, known, open)], holds)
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
