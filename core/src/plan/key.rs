//! Keys: values that order and compare by their bits.

use half::{bf16, f16};

use super::Builtin;
use crate::element::row::{self, Row};
use crate::element::{Element, Typed};
use crate::ir::{Binary, Role, Ty};
use crate::lang::kernel::Kernel;
use crate::lang::trace::{self, Node};
use crate::memory::bind::{Bind, Binder};
use crate::memory::shape::Shape;
use crate::plan::{Computed, Starts, Steps};

/// What rows can be sorted and grouped by: an integer, a bool, a float, or an array or tuple of keys.
///
/// Floats order and compare by `total_cmp`. Arrays and tuples order by their first item, then by
/// their second, and so on. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a key",
    note = "keys are integers, bools, floats, and arrays and tuples of them",
    note = "return a tuple of a struct's fields, or cast an enum to an integer"
)]
pub trait Key: Copy + Send + Sync + Typed + Builtin {
    /// How many scalars it has.
    #[doc(hidden)]
    const __SCALARS: usize;

    /// A number that orders as its scalar `at` does.
    #[doc(hidden)]
    fn __ordered(this: &Self, at: usize) -> u64;
}

macro_rules! scalars {
    (|$key:ident| $ordered:expr; $($ty:ty)*) => {$(
        impl Builtin for $ty {}
        impl Key for $ty {
            const __SCALARS: usize = 1;

            #[inline(always)]
            fn __ordered(&$key: &$ty, _: usize) -> u64 {
                $ordered
            }
        }
    )*};
}

scalars!(|key| key as u64; bool u8 u16 u32 u64 usize);
scalars!(|key| key.abs_diff(Self::MIN) as u64; i8 i16 i32 isize);
scalars!(|key| key.abs_diff(i64::MIN); i64);
scalars!(|key| ordered_float(key.to_bits().into(), size_of::<Self>()); f16 bf16 f32);
scalars!(|key| ordered_float(key.to_bits(), 8); f64);

/// Flips every bit of a negative float, and the sign of any other.
#[inline(always)]
fn ordered_float(bits: u64, bytes: usize) -> u64 {
    let sign = 1 << (8 * bytes - 1);
    bits ^ if bits & sign == 0 { sign } else { sign | (sign - 1) }
}

impl<K: Key, const N: usize> Builtin for [K; N] {}

impl<K: Key + Element, const N: usize> Key for [K; N] {
    const __SCALARS: usize = {
        assert!(N > 0, "a key cannot be an empty array");
        N * K::__SCALARS
    };

    #[inline(always)]
    fn __ordered(this: &Self, at: usize) -> u64 {
        K::__ordered(&this[at / K::__SCALARS], at % K::__SCALARS)
    }
}

macro_rules! tuples {
    ($($ty:ident $field:tt)*) => {
        impl<$($ty: Key),*> Builtin for ($($ty,)*) {}
        impl<$($ty: Key + Element),*> Key for ($($ty,)*) {
            const __SCALARS: usize = 0 $(+ $ty::__SCALARS)*;

            #[inline(always)]
            fn __ordered(this: &Self, at: usize) -> u64 {
                let rest = at;
                $(let Some(rest) = rest.checked_sub($ty::__SCALARS) else {
                    return $ty::__ordered(&this.$field, rest);
                };)*
                unreachable!("scalar {at} is {rest} past the end of the key")
            }
        }
    };
}

crate::for_each_tuple!(tuples);

/// Whether two keys are equal.
#[inline(always)]
pub fn same_keys<K: Key>(a: &K, b: &K) -> bool {
    (0..K::__SCALARS).all(|at| K::__ordered(a, at) == K::__ordered(b, at))
}

/// Records `kernel` as a function of a row of `R`, whose results order as its key does.
pub fn trace_key<R: Row, K: Kernel<R, Output: Key>>(kernel: &K) {
    const { assert!(K::Output::__SCALARS > 0) };
    trace::function(Role::Key, &row::shapes::<R>(), |columns| order_halves(kernel.trace(columns)));
}

/// The IR knows only the bits of a 16-bit float, so those become numbers that order as it does.
fn order_halves((key, shape): (Node, &'static Shape)) -> (Node, &'static Shape) {
    let mut leaves = key.copied(shape).leaves(shape);
    let mut rest = leaves.iter_mut();
    shape.visit(0, &mut |_, _, scalar| {
        if let (Some(leaf), Shape::Half { .. }) = (rest.next(), scalar) {
            *leaf = trace::build(|b| {
                let positive = b.binary_const(Binary::Lt, *leaf, 0x8000);
                let [sign, all] = [0x8000, 0xffff].map(|bits| b.constant(Ty::U16, bits));
                let flipped = b.select(positive, sign, all);
                b.binary(Binary::Xor, *leaf, flipped)
            });
        }
    });
    let mut leaves = leaves.into_iter();
    (Node::assemble(shape, &mut |_| leaves.next().expect("the shape is the same")), shape)
}

/// A plan's rows, which fault wherever their keys do. A sort can then move them and compute their
/// keys again, without knowing their source rows.
pub struct Keyed<P, K> {
    /// The rows.
    pub source: P,
    /// Gives their keys.
    pub kernel: K,
}

impl<P: Bind, K: Bind> Bind for Keyed<P, K> {
    fn bind<'a>(&'a self, binder: &mut dyn Binder<'a>) {
        self.source.bind(binder);
        self.kernel.bind(binder);
    }
}

impl<P: Steps, K: Kernel<P::Columns>> Steps for Keyed<P, K> {
    type Columns = P::Columns;
    const FILTERED: bool = P::FILTERED;
    const FAST_MATH: bool = P::FAST_MATH;
    const IN_PLACE: bool = P::IN_PLACE;

    fn prepare(&mut self, starts: &mut Starts<'_>) {
        self.source.prepare(starts);
    }

    #[inline(always)]
    unsafe fn row(&self, at: usize) -> Computed<P::Columns> {
        // SAFETY: the caller's promise.
        let Some(row) = (unsafe { self.source.row(at) })? else { return Ok(None) };
        self.kernel.call(row).map(|_| Some(row))
    }

    fn trace(&self, columns: &mut Vec<Node>) {
        let mut row = Vec::new();
        self.source.trace(&mut row);
        self.kernel.trace(row.clone());
        columns.append(&mut row);
    }
}
