//! Sums of rows, column by column and item by item. Integers add up in 64-bit *limbs*, one more
//! than they need themselves, so that only a total can overflow.

use std::marker::PhantomData;

use frunk::{HCons, HList, HNil, hlist};

use super::combining::{nodes_of, scalars_of};
use super::{Combining, RowFn, captures_nothing};
use crate::element::row::{self, Row};
use crate::element::{Element, Typed};
use crate::error::fault::{Cause, Fault};
use crate::ir::{Binary, Builder, Op, Ty, Value};
use crate::lang::reducible::{self, Reducible, Sum};
use crate::lang::trace::{self, Node, build};
use crate::memory::shape::Shape;
use crate::memory::{read_bits, write_bits};

/// A column that can be added up: a number, a vector of them, or an array of such columns.
#[diagnostic::on_unimplemented(
    message = "a sum takes columns of numbers or of arrays of numbers, not `{Self}`",
    note = "`map` the rows to numbers first, or use `reduce`"
)]
pub trait Summand: Element {
    /// What holds its running sum.
    #[doc(hidden)]
    type Sum: Element;
    /// [`Lone`] or [`Several`], by which other crates tell numbers from arrays.
    #[doc(hidden)]
    type Kind;
    #[doc(hidden)]
    const __ZERO: Self::Sum;
    #[doc(hidden)]
    fn __lift(this: Self) -> Self::Sum;
    #[doc(hidden)]
    fn __plus(a: Self::Sum, b: Self::Sum) -> Self::Sum;
    #[doc(hidden)]
    fn __total(sum: Self::Sum) -> Option<Self>;
}

/// The kind of a summand that is a number.
pub struct Lone;

/// The kind of a summand that is an array.
pub struct Several;

#[diagnostic::do_not_recommend]
impl<T: Reducible> Summand for T {
    type Sum = T::__Sum;
    type Kind = Lone;
    const __ZERO: T::__Sum = T::__Sum::ZERO;

    #[inline(always)]
    fn __lift(this: T) -> T::__Sum {
        T::__Sum::of(this)
    }
    #[inline(always)]
    fn __plus(a: T::__Sum, b: T::__Sum) -> T::__Sum {
        a.plus(b)
    }
    #[inline(always)]
    fn __total(sum: T::__Sum) -> Option<T> {
        sum.value()
    }
}

impl<S: Summand, const N: usize> Summand for [S; N] {
    type Sum = [S::Sum; N];
    type Kind = Several;
    const __ZERO: Self::Sum = [S::__ZERO; N];

    #[inline(always)]
    fn __lift(this: Self) -> Self::Sum {
        this.map(S::__lift)
    }
    #[inline(always)]
    fn __plus(a: Self::Sum, b: Self::Sum) -> Self::Sum {
        std::array::from_fn(|at| S::__plus(a[at], b[at]))
    }
    #[inline(always)]
    fn __total(sum: Self::Sum) -> Option<Self> {
        let totals = sum.map(S::__total);
        totals.iter().all(Option::is_some).then(|| totals.map(|total| total.expect("all fit")))
    }
}

macro_rules! wide {
    ($($ty:ty: |$number:ident| $top:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Summand for $ty {
            type Sum = [u64; 3];
            type Kind = ();
            const __ZERO: [u64; 3] = [0; 3];

            #[inline(always)]
            fn __lift($number: $ty) -> [u64; 3] {
                [$number as u64, ($number >> 64) as u64, $top]
            }
            #[inline(always)]
            fn __plus(a: [u64; 3], b: [u64; 3]) -> [u64; 3] {
                let (low, carry) = a[0].overflowing_add(b[0]);
                let (middle, carry) = a[1].carrying_add(b[1], carry);
                [low, middle, a[2].carrying_add(b[2], carry).0]
            }
            #[inline(always)]
            fn __total(sum: [u64; 3]) -> Option<$ty> {
                Some((sum[1] as $ty) << 64 | sum[0] as $ty).filter(|&total| Self::__lift(total) == sum)
            }
        }
    )*};
}

wide! {
    u128: |number| 0;
    i128: |number| (number >> 127) as u64;
}

/// A row whose columns can all be added up. The trait is sealed.
pub trait Summands: Row {
    /// The running sum of each column.
    #[doc(hidden)]
    type Sums: Row;
    #[doc(hidden)]
    const __ZEROS: Self::Sums;
    /// The type of its only column, if that is an integer.
    #[doc(hidden)]
    const __INTEGER: Option<Ty>;
    #[doc(hidden)]
    fn __lift(this: Self) -> Self::Sums;
    #[doc(hidden)]
    fn __plus(a: Self::Sums, b: Self::Sums) -> Self::Sums;
    #[doc(hidden)]
    fn __totals(sums: Self::Sums) -> Option<Self>;
}

impl Summands for HNil {
    type Sums = HNil;
    const __ZEROS: HNil = HNil;
    const __INTEGER: Option<Ty> = None;

    #[inline(always)]
    fn __lift(_: HNil) -> HNil {
        HNil
    }
    #[inline(always)]
    fn __plus(_: HNil, _: HNil) -> HNil {
        HNil
    }
    #[inline(always)]
    fn __totals(_: HNil) -> Option<HNil> {
        Some(HNil)
    }
}

impl<H: Summand, T: Summands> Summands for HCons<H, T> {
    type Sums = HCons<H::Sum, T::Sums>;
    const __ZEROS: Self::Sums = HCons { head: H::__ZERO, tail: T::__ZEROS };
    const __INTEGER: Option<Ty> =
        if H::SHAPE.is_integer() && size_of::<T>() == 0 { H::SHAPE.scalar() } else { None };

    #[inline(always)]
    fn __lift(this: Self) -> Self::Sums {
        HCons { head: H::__lift(this.head), tail: T::__lift(this.tail) }
    }
    #[inline(always)]
    fn __plus(a: Self::Sums, b: Self::Sums) -> Self::Sums {
        HCons { head: H::__plus(a.head, b.head), tail: T::__plus(a.tail, b.tail) }
    }
    #[inline(always)]
    fn __totals(sums: Self::Sums) -> Option<Self> {
        Some(HCons { head: H::__total(sums.head)?, tail: T::__totals(sums.tail)? })
    }
}

/// The shape of each number in a row of `R`.
fn numbers<R: Row>() -> Vec<&'static Shape> {
    fn within(shape: &'static Shape) -> Vec<&'static Shape> {
        match shape.scalar().is_some() || matches!(shape, Shape::Wide { .. }) {
            true => vec![shape],
            false => (0..shape.parts()).flat_map(|at| within(shape.part(at).1)).collect(),
        }
    }
    row::shapes::<R>().iter().copied().flat_map(within).collect()
}

/// The scalars of a number of `shape`, and whether it is signed, if it is an integer.
fn integer(shape: &Shape) -> Option<(usize, bool)> {
    match *shape {
        Shape::Wide { signed } => Some((2, signed)),
        Shape::Scalar(ty) if ty.is_int() => Some((1, ty.is_signed())),
        _ => None,
    }
}

/// The limbs of the integer that has these `scalars`.
fn limbs(b: &mut Builder, scalars: &[Value], is_signed: bool) -> Vec<Value> {
    let sign = match is_signed {
        true => {
            let high = b.cast(scalars[scalars.len() - 1], Ty::I64);
            b.binary_const(Binary::Shr, high, 63)
        }
        false => b.constant(Ty::I64, 0),
    };
    scalars.iter().chain([&sign]).map(|&scalar| b.cast(scalar, Ty::U64)).collect()
}

/// The limbs of a sum, given those of both terms.
fn carried(b: &mut Builder, pairs: &[(Value, Value)]) -> Vec<Value> {
    let mut carry = None;
    let limb = |&(left, right): &(Value, Value)| {
        let mut sum = b.binary(Binary::Add, left, right);
        let mut wrapped = b.binary(Binary::Lt, sum, left);
        if let Some(carry) = carry {
            let carry = b.cast(carry, Ty::U64);
            sum = b.binary(Binary::Add, sum, carry);
            let again = b.binary(Binary::Lt, sum, carry);
            wrapped = b.binary(Binary::Or, wrapped, again);
        }
        carry = Some(wrapped);
        sum
    };
    pairs.iter().map(limb).collect()
}

captures_nothing!(Lift, Adding<R>, Totals<R>, AsI64, Bits, FromBits<T>);

/// Makes each row the sum of itself alone.
#[derive(Clone, Copy)]
pub struct Lift;

impl<R: Summands> RowFn<R> for Lift {
    type Out = R::Sums;

    #[inline(always)]
    fn apply(&self, row: R) -> Result<R::Sums, Fault> {
        Ok(R::__lift(row))
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        let columns = row.iter().zip(row::shapes::<R>());
        let (mut scalars, mut sums) =
            (columns.flat_map(|(node, shape)| node.unfolded(shape)), Vec::new());
        for shape in numbers::<R>() {
            match integer(shape) {
                Some((len, is_signed)) => {
                    let own = Vec::from_iter(scalars.by_ref().take(len));
                    sums.extend(build(|b| limbs(b, &own, is_signed)));
                }
                None => sums.extend(scalars.next()),
            }
        }
        nodes_of::<R::Sums>(sums)
    }
}

/// Adds the sums of rows of `R`.
pub struct Adding<R>(pub PhantomData<fn(R)>);

impl<R: Summands> Combining<R::Sums> for Adding<R> {
    #[inline(always)]
    fn combine(&self, left: R::Sums, right: R::Sums) -> Result<R::Sums, Fault> {
        Ok(R::__plus(left, right))
    }

    fn record_combine(&self, left: Vec<Node>, right: Vec<Node>) -> Vec<Value> {
        let mut pairs = scalars_of::<R::Sums>(&left).into_iter().zip(scalars_of::<R::Sums>(&right));
        let mut sums = Vec::new();
        for shape in numbers::<R>() {
            let own =
                Vec::from_iter(pairs.by_ref().take(integer(shape).map_or(1, |(len, _)| len + 1)));
            match own[..] {
                [(left, right)] => sums.push(reducible::record(Binary::Add, shape, left, right)),
                _ => sums.extend(build(|b| carried(b, &own))),
            }
        }
        sums
    }
}

/// Turns sums into a row of `R`, and faults with [`Cause::TOTAL`] if one does not fit.
pub struct Totals<R>(pub PhantomData<fn(R)>);

impl<R: Summands> RowFn<R::Sums> for Totals<R> {
    type Out = R;

    #[inline(always)]
    fn apply(&self, sums: R::Sums) -> Result<R, Fault> {
        R::__totals(sums).ok_or(Fault::here(Cause::TOTAL))
    }

    fn record(&self, sums: Vec<Node>) -> Vec<Node> {
        let (mut scalars, mut totals) = (scalars_of::<R::Sums>(&sums).into_iter(), Vec::new());
        for shape in numbers::<R>() {
            let Some((len, is_signed)) = integer(shape) else {
                totals.extend(scalars.next());
                continue;
            };
            let sum = Vec::from_iter(scalars.by_ref().take(len + 1));
            let total =
                shape.scalar().map_or(sum[..len].to_vec(), |ty| vec![trace::cast(sum[0], ty)]);
            let misfit = build(|b| {
                let (own, none) = (limbs(b, &total, is_signed), b.constant(Ty::Bool, 0));
                sum.iter().zip(own).fold(none, |misfit, (&limb, own)| {
                    let differs = b.binary(Binary::Ne, limb, own);
                    b.binary(Binary::Or, misfit, differs)
                })
            });
            trace::check(misfit, Cause::TOTAL, None);
            totals.extend(total);
        }
        let mut totals = totals.into_iter();
        let mut next = |ty| trace::cast(totals.next().expect("each number has a total"), ty);
        row::shapes::<R>().iter().map(|shape| Node::unfolding(shape, &mut next)).collect()
    }
}

/// Makes a column of integers of up to 32 bits an `i64`, and no column a 1. Up to 2^31 of those add
/// up without overflow.
#[derive(Clone, Copy)]
pub struct AsI64;

impl<R: Summands> RowFn<R> for AsI64 {
    type Out = HList![i64];

    fn apply(&self, row: R) -> Result<Self::Out, Fault> {
        Ok(hlist![R::__INTEGER.map_or(1, |_| exact::<R>(R::__lift(row)) as i64)])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        let number = scalars_of::<R>(&row).pop().unwrap_or(trace::constant(Ty::I64, 1));
        vec![Node::Scalar(trace::cast(number, Ty::I64))]
    }
}

/// The number in the sum of one column of integers.
#[inline(always)]
pub fn exact<R: Summands>(sums: R::Sums) -> i128 {
    assert!(R::__INTEGER.is_some());
    let mut halves = [0_u64; 2];
    // SAFETY: the sums of one integer are one column of `[u64; 2]`.
    unsafe { Row::store(sums, &[halves.as_mut_ptr().cast()], 0) };
    halves.wide()
}

/// The row of one integer whose value is `number`, if that fits.
pub fn from_exact<R: Summands>(number: i128) -> Option<R> {
    R::__totals(from_halves::<R>([number as u64, (number >> 64) as u64]))
}

#[inline(always)]
fn from_halves<R: Summands>(mut halves: [u64; 2]) -> R::Sums {
    assert!(R::__INTEGER.is_some());
    // SAFETY: the sums of one integer are one column of `[u64; 2]`.
    unsafe { Row::load(&[halves.as_mut_ptr().cast()], 0) }
}

/// The bits of one column of numbers.
#[derive(Clone, Copy)]
pub struct Bits;

/// The unsigned type of the size of `T`, and the type of `T` itself.
const fn types_of<T: Reducible>() -> (Ty, Ty) {
    (Ty::int(size_of::<T>(), false), T::SHAPE.scalar().expect("a number is a scalar"))
}

fn bitcast(value: Value, ty: Ty) -> Value {
    build(|b| if b.ty(value) == ty { value } else { b.emit(ty, Op::Bitcast(value)) })
}

impl<T: Reducible> RowFn<HList![T]> for Bits {
    type Out = HList![u64];

    #[inline(always)]
    fn apply(&self, row: HList![T]) -> Result<Self::Out, Fault> {
        // SAFETY: a number is one initialised scalar of this size.
        Ok(hlist![unsafe { read_bits((&raw const row.head).cast(), const { types_of::<T>().0 }) }])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        vec![Node::Scalar(trace::cast(
            bitcast(row[0].scalar(T::SHAPE), types_of::<T>().0),
            Ty::U64,
        ))]
    }
}

/// The reverse of [`Bits`].
pub struct FromBits<T>(pub PhantomData<fn(T)>);

impl<T: Reducible> RowFn<HList![u64]> for FromBits<T> {
    type Out = HList![T];

    #[inline(always)]
    fn apply(&self, row: HList![u64]) -> Result<Self::Out, Fault> {
        let mut number = T::default();
        // SAFETY: a number is one scalar of this size, of which any bits are valid.
        unsafe { write_bits((&raw mut number).cast(), const { types_of::<T>().0 }, row.head) };
        Ok(hlist![number])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        let (bits, ty) = types_of::<T>();
        vec![Node::Scalar(bitcast(trace::cast(row[0].scalar(u64::SHAPE), bits), ty))]
    }
}

/// What a row adds to a cell of a tally: an `i64`, or the halves of an `i128`.
pub trait Term: Element {
    /// Its value.
    fn wide(self) -> i128;
}

impl Term for i64 {
    #[inline(always)]
    fn wide(self) -> i128 {
        self.into()
    }
}

impl Term for [u64; 2] {
    #[inline(always)]
    fn wide(self) -> i128 {
        i128::from(self[1]) << 64 | i128::from(self[0])
    }
}

captures_nothing!(Halves, FromHalves<T>);

/// One column of integers as the halves of `i128`s.
#[derive(Clone, Copy)]
pub struct Halves;

impl<T: Reducible> RowFn<HList![T]> for Halves {
    type Out = HList![[u64; 2]];

    #[inline(always)]
    fn apply(&self, row: HList![T]) -> Result<Self::Out, Fault> {
        Ok(hlist![<[u64; 2]>::of(row.head)])
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        <Lift as RowFn<HList![T]>>::record(&Lift, row)
    }
}

/// Two columns of halves as the sums of integers of `T`.
pub struct FromHalves<T>(pub PhantomData<fn(T)>);

impl<T: Reducible> RowFn<HList![u64, u64]> for FromHalves<T> {
    type Out = HList![T::__Sum];

    #[inline(always)]
    fn apply(&self, row: HList![u64, u64]) -> Result<Self::Out, Fault> {
        Ok(from_halves::<HList![T]>([row.head, row.tail.head]))
    }

    fn record(&self, row: Vec<Node>) -> Vec<Node> {
        vec![Node::group(row)]
    }
}
