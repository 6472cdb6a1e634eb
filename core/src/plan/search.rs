//! Steps that hold the key of a row against those of stored rows.

use frunk::{HCons, HList, hlist, hlist_pat};

use super::combining::record_if;
use super::comparing::SHARE;
use super::{Gather, Keying, RowFn};
use crate::element::Typed;
use crate::element::row::{self, Row};
use crate::error::fault::Fault;
use crate::ir::{Binary, Builder, Ty, Value};
use crate::lang::key::{Key, is_before, record_is_before};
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

/// Finds the keys of rows among some sorted rows.
pub struct Search<'a, S, J, K> {
    /// The sorted rows.
    pub sorted: Gather<'a, S>,
    /// How many there are.
    pub len: usize,
    /// Gives their keys.
    pub sorted_keying: J,
    /// Gives the key that is looked for.
    pub keying: K,
}

impl<S: Row, J: Bind, K: Bind> Search<'_, S, J, K> {
    /// Binds it for a row's key, and then for this many `looks` at sorted rows.
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>, looks: usize) {
        self.keying.bind(binder);
        binder.value(Data::one(&self.len));
        for _ in 0..looks {
            self.sorted.bind(binder);
            self.sorted_keying.bind(binder);
        }
    }
}

/// Puts in front of a row how far the first scalar of its key is above that of the first sorted row, or 0.
pub struct Height<'a, S, J, K>(pub &'a Search<'a, S, J, K>);

impl<S: Row, J: Bind, K: Bind> Bind for Height<'_, S, J, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder, 1);
    }
}

impl<R: Row, S: Row, K: Keying<R>, J: Keying<S, Key = K::Key>> RowFn<R> for Height<'_, S, J, K> {
    type Out = HCons<u64, R>;

    #[inline(always)]
    fn apply(&self, row: R) -> Result<Self::Out, Fault> {
        let Search { sorted, len, sorted_keying, keying } = self.0;
        let own = Key::__ordered(&keying.key(row)?, 0);
        let least =
            if *len == 0 { own } else { Key::__ordered(&sorted_keying.key(sorted.get(0))?, 0) };
        Ok(HCons { head: own.saturating_sub(least), tail: row })
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        let Search { sorted, len, sorted_keying, keying } = self.0;
        let own = trace::cast(keying.record_key(row.clone())[0], Ty::U64);
        let is_empty =
            trace::binary_const(Binary::Eq, trace::captured(len, false).scalar(usize::SHAPE), 0);
        let least = || {
            let first = sorted.record_get(trace::constant(INDEX, 0));
            vec![trace::cast(sorted_keying.record_key(first)[0], Ty::U64)]
        };
        let least = record_if(is_empty, || vec![own], least)[0];
        let height = trace::binary(Binary::Sub, trace::binary(Binary::Max, own, least), least);
        [vec![Node::Scalar(height)], row].concat()
    }
}

/// For a row behind two bounds of the sorted rows that have its key: the first of those, and how many they are.
pub struct EqualRange<'a, S, J, K>(pub &'a Search<'a, S, J, K>);

impl<S: Row, J: Bind, K: Bind> Bind for EqualRange<'_, S, J, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.bind(binder, 3);
    }
}

impl<R, S: Row, K: Keying<R>, J: Keying<S, Key = K::Key>> RowFn<HList![usize, usize, ...R]>
    for EqualRange<'_, S, J, K>
{
    type Out = HList![usize, usize];

    #[inline(always)]
    fn apply(
        &self,
        hlist_pat![low, high, ...row]: HList![usize, usize, ...R],
    ) -> Result<Self::Out, Fault> {
        let Search { sorted, len, sorted_keying, keying } = self.0;
        let (wanted, key, high) =
            (keying.key(row)?, |at| sorted_keying.key(sorted.get(at)), high.min(*len));
        let start = partition_point([low, high], |at| Ok(is_before(&key(at)?, &wanted)))?;
        Ok(hlist![start, gallop(high - start, |on| Ok(!is_before(&wanted, &key(start + on)?)))?])
    }

    fn record(&self, mut row: Vec<Node>) -> Vec<Node> {
        let Search { sorted, len, sorted_keying, keying } = self.0;
        let wanted = keying.record_key(row.split_off(2));
        let [low, high] = [0, 1].map(|at| row[at].scalar(usize::SHAPE));
        let high =
            trace::binary(Binary::Min, high, trace::captured(len, false).scalar(usize::SHAPE));
        let key = |at| sorted_keying.record_key(sorted.record_get(at));
        let start = record_partition_point([low, high], |at| record_is_before(&key(at), &wanted));
        let has_it =
            |on| trace::not(record_is_before(&wanted, &key(trace::binary(Binary::Add, start, on))));
        [start, record_gallop(trace::binary(Binary::Sub, high, start), has_it)]
            .map(Node::Scalar)
            .into()
    }
}

/// The runs of equal keys in each [share](SHARE) of some sorted rows.
///
/// It gives the share's number; a bit for each of its rows, which is set if the key is above that of the
/// row before; and how many rows before the first and after the last have their key.
pub struct RunsOfShare<'a, R, K> {
    /// The sorted rows.
    pub sorted: Gather<'a, R>,
    /// How many there are.
    pub len: usize,
    /// Gives their keys.
    pub keying: K,
}

impl<R: Row, K: Bind> Bind for RunsOfShare<'_, R, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        binder.value(Data::one(&self.len));
        // The keys that are recorded for each declaration of the rows.
        for keys in [1, 1, 2, 1, 1, 1, 1, 1, 1] {
            self.sorted.bind(binder);
            (0..keys).for_each(|_| self.keying.bind(binder));
        }
    }
}

impl<R: Row, K: Keying<R>> RowFn<HList![usize]> for RunsOfShare<'_, R, K> {
    type Out = HList![usize, u32, usize, usize];

    #[inline(always)]
    fn apply(&self, row: HList![usize]) -> Result<Self::Out, Fault> {
        let (first, key) = (row.head * SHARE, |at| self.keying.key(self.sorted.get(at)));
        let last = self.len.min(first + SHARE) - 1;
        let (least, mut rises) = (key(first)?, 0);
        let mut greatest = least;
        for (step, row) in self.sorted.rows(first + 1..last + 1).enumerate() {
            let before = std::mem::replace(&mut greatest, self.keying.key(row)?);
            rises |= u32::from(is_before(&before, &greatest)) << (step + 1);
        }
        let before = gallop(first, |back| Ok(!is_before(&key(first - 1 - back)?, &least)))?;
        let after =
            gallop(self.len - 1 - last, |on| Ok(!is_before(&greatest, &key(last + 1 + on)?)))?;
        Ok(hlist![row.head, rises, before, after])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        use Binary::{Add, Eq, Min, Mul, Or, Shl, Sub};
        let (share, len) =
            (row[0].scalar(usize::SHAPE), trace::captured(&self.len, false).scalar(usize::SHAPE));
        let key = |at| self.keying.record_key(self.sorted.record_get(at));
        let first = trace::binary_const(Mul, share, SHARE as u64);
        let end = trace::binary(Min, len, trace::binary_const(Add, first, SHARE as u64));
        let [previous, last] = [first, end].map(|at| trace::binary_const(Sub, at, 1));
        let [least, greatest] = [first, last].map(key);
        let rises_up_to = |last, key: &dyn Fn(Value) -> Vec<Value>| {
            let [_, rises] =
                record_loop([last, trace::constant(INDEX, 0)], |[step, rises], leave_if| {
                    leave_if(trace::binary_const(Eq, step, 0));
                    let before = trace::binary_const(Sub, step, 1);
                    let [earlier, later] =
                        [before, step].map(|step| key(trace::binary(Add, first, step)));
                    let bit = trace::cast(record_is_before(&earlier, &later), INDEX);
                    [before, trace::binary_const(Shl, trace::binary(Or, rises, bit), 1)]
                });
            vec![rises]
        };
        // This loop unrolls, and then reads whole units.
        let of_all = || {
            let tables = self.sorted.record_tables();
            let key = |at| {
                self.keying.record_key(self.sorted.record_within(&tables, trace::cast(at, Ty::U64)))
            };
            rises_up_to(trace::constant(INDEX, SHARE as u64 - 1), &key)
        };
        let steps = trace::binary(Sub, last, first);
        let is_whole = trace::binary_const(Eq, steps, SHARE as u64 - 1);
        let rises = record_if(is_whole, of_all, || rises_up_to(steps, &key))[0];
        let before = record_gallop(first, |back| {
            trace::not(record_is_before(&key(trace::binary(Sub, previous, back)), &least))
        });
        let after = record_gallop(trace::binary(Sub, len, end), |on| {
            trace::not(record_is_before(&greatest, &key(trace::binary(Add, end, on))))
        });
        [share, trace::cast(rises, Ty::U32), before, after].map(Node::Scalar).into()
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
