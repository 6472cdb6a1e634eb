//! A call as plain data.

use crate::element::row::{self, Row};
use crate::error::Result;
use crate::ir::{Program, Role, Value};
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder};
use crate::plan::comparing::Comparing;
use crate::plan::{Combining, Keying, Steps, scalars_of, traced_columns};

/// A plan, and the functions that a primitive applies to its rows. Those that it does not take are
/// [`Absent`].
pub struct Call<P, K = Absent, C = Absent, S = Absent> {
    /// The rows.
    pub rows: P,
    /// Gives a row's key, or puts two rows in order.
    pub key: K,
    /// Combines two rows.
    pub combine: C,
    /// What comes before the first row.
    pub start: S,
}

impl<P> Call<P> {
    /// A call on `rows` alone.
    #[inline]
    pub fn on(rows: P) -> Self {
        Call { rows, key: Absent, combine: Absent, start: Absent }
    }
}

impl<P, K, C, S> Call<P, K, C, S> {
    /// The same, with keys.
    #[inline]
    pub fn keyed<F>(self, keying: F) -> Call<P, KeyFn<F>, C, S> {
        Call { rows: self.rows, key: KeyFn(keying), combine: self.combine, start: self.start }
    }

    /// The same, with a way to put rows in order.
    #[inline]
    pub fn compared<F>(self, comparing: F) -> Call<P, CompareFn<F>, C, S> {
        Call {
            rows: self.rows,
            key: CompareFn(comparing),
            combine: self.combine,
            start: self.start,
        }
    }

    /// The same, with a way to combine rows.
    #[inline]
    pub fn combined<F>(self, combining: F) -> Call<P, K, CombineFn<F>, S> {
        Call { rows: self.rows, key: self.key, combine: CombineFn(combining), start: self.start }
    }

    /// The same, with a start.
    #[inline]
    pub fn starting<F>(self, start: F) -> Call<P, K, C, F> {
        Call { rows: self.rows, key: self.key, combine: self.combine, start }
    }
}

/// A [`Call`] whose functions fit its rows.
pub trait Parts: Bind {
    /// Its plan.
    type Plan: Steps;

    /// The plan.
    fn plan(&self) -> &Self::Plan;

    /// The plan, to be prepared.
    fn plan_mut(&mut self) -> &mut Self::Plan;

    /// Records its program, whose captures are in the order of [`Bind::bind`].
    fn record(&self) -> Result<Program>;
}

impl<P: Bind, K: Bind, C: Bind, S: Bind> Bind for Call<P, K, C, S> {
    #[inline]
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        let Call { rows, key, combine, start } = self;
        rows.bind(binder);
        key.bind(binder);
        combine.bind(binder);
        start.bind(binder);
    }
}

impl<P: Steps, K, C, S> Parts for Call<P, K, C, S>
where
    K: Function<P::Columns>,
    C: Function<P::Columns>,
    S: Function<P::Columns>,
{
    type Plan = P;

    #[inline]
    fn plan(&self) -> &P {
        &self.rows
    }

    #[inline]
    fn plan_mut(&mut self) -> &mut P {
        &mut self.rows
    }

    fn record(&self) -> Result<Program> {
        let Call { rows, key, combine, start } = self;
        let end_row = if S::ZEROS_FOR_DROPPED { trace::row_or_zeros } else { trace::row };
        trace::program(P::FAST_MATH, &|| {
            end_row(traced_columns(rows));
            key.record();
            combine.record();
            start.record();
        })
    }
}

/// A part of a call on rows of `R`, besides its plan.
pub trait Function<R>: Bind {
    /// Whether a row that a filter drops takes part all the same, as zeros.
    const ZEROS_FOR_DROPPED: bool = false;

    /// Adds its functions to the program being traced.
    fn record(&self);
}

/// A part that a call does not have.
pub struct Absent;

/// The start of a sum in which zeros change nothing, so that no node needs a flag.
pub struct ZerosForDropped;

crate::plan::captures_nothing!(Absent, ZerosForDropped);
crate::plan::captures_its_field!(KeyFn, CompareFn, CombineFn);

impl<R> Function<R> for Absent {
    fn record(&self) {}
}

impl<R> Function<R> for ZerosForDropped {
    const ZEROS_FOR_DROPPED: bool = true;

    fn record(&self) {}
}

/// A call's [`Keying`].
pub struct KeyFn<K>(pub K);

impl<R: Row, K: Keying<R>> Function<R> for KeyFn<K> {
    fn record(&self) {
        trace::function_of_leaves(Role::Key, &row::shapes::<R>(), |row| self.0.record_key(row));
    }
}

/// Records a function of two rows of `R`.
fn of_two_rows<R: Row>(role: Role, record: impl FnOnce(Vec<Node>, Vec<Node>) -> Vec<Value>) {
    let shapes = row::shapes::<R>();
    trace::function_of_leaves(role, &[&shapes[..], &shapes].concat(), |mut left| {
        let right = left.split_off(shapes.len());
        record(left, right)
    });
}

/// A call's [`Comparing`].
pub struct CompareFn<C>(pub C);

impl<R: Row, C: Comparing<R>> Function<R> for CompareFn<C> {
    fn record(&self) {
        of_two_rows::<R>(Role::Compare, |first, second| {
            vec![self.0.record_precedes(first, second)]
        });
    }
}

/// A call's [`Combining`].
pub struct CombineFn<C>(pub C);

impl<R: Row, C: Combining<R>> Function<R> for CombineFn<C> {
    fn record(&self) {
        of_two_rows::<R>(Role::Combine, |left, right| self.0.record_combine(left, right));
    }
}

/// `N` rows that come before a plan's: [`Role::Init`], and then [`Role::Carry`] if there are two.
pub struct Start<R, const N: usize>(pub [R; N]);

impl<R: Row, const N: usize> Bind for Start<R, N> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.0.iter().for_each(|row| row::bind_values(row, binder));
    }
}

impl<R: Row, const N: usize> Function<R> for Start<R, N> {
    fn record(&self) {
        for (row, role) in self.0.iter().zip([Role::Init, Role::Carry]) {
            let columns = || trace::bound(&mut |binder| row::bind_values(row, binder));
            trace::function_of_leaves(role, &[], |_| scalars_of::<R>(&columns()));
        }
    }
}
