//! The operations on lanes, as loops over plain numbers.

use half::f16;
use zipwise_core::ir::{Binary, Ty, Unary};

use super::{Action, Home, State, Translator};
use crate::lanes::listing::Expr;

/// Evaluates `$body` with `$alias` as the Rust type of `$ty`, which is one of those listed.
macro_rules! with_type {
    ($ty:expr, $alias:ident in bits => $body:expr) => {
        with_type!($ty.unsigned(), $alias in [U8 u8, U16 u16, U32 u32, U64 u64] => $body)
    };
    ($ty:expr, $alias:ident in integers => $body:expr) => {
        with_type!($ty, $alias in [U8 u8, U16 u16, U32 u32, U64 u64, I8 i8, I16 i16, I32 i32, I64 i64] => $body)
    };
    ($ty:expr, $alias:ident in floats => $body:expr) => {
        with_type!($ty, $alias in [F32 f32, F64 f64] => $body)
    };
    ($ty:expr, $alias:ident in numbers => $body:expr) => {
        match $ty.is_float() {
            true => with_type!($ty, $alias in floats => $body),
            false => with_type!($ty, $alias in integers => $body),
        }
    };
    ($ty:expr, $alias:ident in [$($variant:ident $rust:ty),*] => $body:expr) => {
        match $ty {
            $(Ty::$variant => {
                type $alias = $rust;
                $body
            })*
            other => unreachable!("this operation takes no {other:?}"),
        }
    };
}

pub(super) use with_type;

/// Defines functions that make the action which sets each lane from the same lanes of some operands.
macro_rules! lanewise {
    ($($name:ident($($operand:ident: $ty:ident),*);)*) => {$(
        fn $name<$($ty: Copy,)* R>(
            [to, $($operand,)* ..]: [Home; 4],
            lane: impl Fn($($ty),*) -> R + Copy + Send + Sync + 'static,
        ) -> Action {
            // As parameters, the slices are known not to overlap.
            let all = move |to: &mut [R], $($operand: &[$ty]),*| {
                $(let $operand = &$operand[..to.len()];)*
                to.iter_mut().enumerate().for_each(|(at, to)| *to = lane($($operand[at]),*));
            };
            // SAFETY: each register has the type that the listing gives it, and no step reads the one it sets.
            Box::new(move |state: &mut State<'_>| unsafe {
                all(&mut *state.numbers(to, state.width), $(&*state.numbers($operand, state.width)),*);
            })
        }
    )*};
}

lanewise! {
    of_one(a: A);
    of_two(a: A, b: B);
    of_three(a: A, b: B, c: C);
}

/// The type that holds `ty` in the frame.
fn stored(ty: Ty) -> Ty {
    if ty == Ty::Bool { Ty::U8 } else { ty }
}

impl Translator<'_> {
    /// Sets the register at `to`, whose lanes have the type `ty`.
    pub(super) fn lanes(&self, to: Home, ty: Ty, expr: Expr) -> Action {
        let mut homes = [to; 4];
        expr.operands()
            .into_iter()
            .zip(&mut homes[1..])
            .for_each(|(reg, home)| *home = self.home(reg));
        match expr {
            Expr::Copy(_) | Expr::Bitcast(_) => {
                with_type!(ty, T in bits => of_one(homes, |a: T| a))
            }
            Expr::Splat(_) | Expr::Steps(_) => with_type!(ty, T in bits => Box::new(move |state| {
                let (start, stride) = match expr {
                    Expr::Steps(stride) => (0, stride as T),
                    _ => ((state.scalar(homes[1]) & ty.mask()) as T, 0),
                };
                // SAFETY: the register has these lanes, and nothing else refers to them.
                let lanes = unsafe { &mut *state.numbers::<T>(to, state.width) };
                for (at, lane) in lanes.iter_mut().enumerate() {
                    *lane = start.wrapping_add(stride.wrapping_mul(at as T));
                }
            })),
            Expr::Load(place) => self.load(to, ty, place),
            Expr::Gather(start, offsets) => self.gather(to, ty, start, offsets),
            Expr::Item(array, index) => self.item(array, index, to, ty, false),
            Expr::Unary(op, _) => float_unary(op, ty, homes),
            Expr::Binary(op, a, _) if self.ty(a).is_float() => float_binary(op, self.ty(a), homes),
            Expr::Binary(op, a, _) => integer_binary(op, stored(self.ty(a)), homes),
            Expr::Shift(Binary::Shl, _, bits) => {
                with_type!(ty, T in bits => of_one(homes, move |a: T| a.wrapping_shl(bits)))
            }
            Expr::Shift(_, _, bits) => {
                with_type!(ty, T in integers => of_one(homes, move |a: T| a.wrapping_shr(bits)))
            }
            Expr::MulAdd(..) => with_type!(ty, T in floats => of_three(homes, T::mul_add)),
            Expr::Select(..) => {
                with_type!(ty, T in bits => of_three(homes, |cond: u8, a: T, b: T| if cond != 0 { a } else { b }))
            }
            Expr::Cast(a) => {
                with_type!(stored(self.ty(a)), A in numbers => with_type!(ty, T in numbers => of_one(homes, |a: A| a as T)))
            }
            Expr::Half(_) if ty == Ty::F32 => of_one(homes, |bits| f16::from_bits(bits).to_f32()),
            Expr::Half(_) => of_one(homes, |a| f16::from_f32(a).to_bits()),
            _ => unreachable!("{expr:?} gives no lanes"),
        }
    }
}

fn float_unary(op: Unary, ty: Ty, homes: [Home; 4]) -> Action {
    with_type!(ty, T in floats => match op {
        Unary::Neg => of_one(homes, |a: T| -a),
        Unary::Abs => of_one(homes, T::abs),
        Unary::Sqrt => of_one(homes, T::sqrt),
        Unary::Floor => of_one(homes, T::floor),
        Unary::Ceil => of_one(homes, T::ceil),
        Unary::Trunc => of_one(homes, T::trunc),
        Unary::RoundEven => of_one(homes, T::round_ties_even),
        _ => unreachable!("a listing has no {op:?}"),
    })
}

fn float_binary(op: Binary, ty: Ty, homes: [Home; 4]) -> Action {
    with_type!(ty, T in floats => match op {
        Binary::Add => of_two(homes, |a: T, b: T| a + b),
        Binary::Sub => of_two(homes, |a: T, b: T| a - b),
        Binary::Mul => of_two(homes, |a: T, b: T| a * b),
        Binary::Div => of_two(homes, |a: T, b: T| a / b),
        Binary::Min => of_two(homes, |a: T, b: T| {
            if a == b { T::from_bits(a.to_bits() | b.to_bits()) } else if a < b || b.is_nan() { a } else { b }
        }),
        Binary::Max => of_two(homes, |a: T, b: T| {
            if a == b { T::from_bits(a.to_bits() & b.to_bits()) } else if a > b || b.is_nan() { a } else { b }
        }),
        _ => comparison::<T>(op, homes),
    })
}

fn integer_binary(op: Binary, ty: Ty, homes: [Home; 4]) -> Action {
    match op {
        Binary::Add => with_type!(ty, T in bits => of_two(homes, T::wrapping_add)),
        Binary::Sub => with_type!(ty, T in bits => of_two(homes, T::wrapping_sub)),
        Binary::Mul => with_type!(ty, T in bits => of_two(homes, T::wrapping_mul)),
        Binary::And => with_type!(ty, T in bits => of_two(homes, |a: T, b: T| a & b)),
        Binary::Or => with_type!(ty, T in bits => of_two(homes, |a: T, b: T| a | b)),
        Binary::Xor => with_type!(ty, T in bits => of_two(homes, |a: T, b: T| a ^ b)),
        Binary::Shl => with_type!(ty, T in bits => of_two(homes, T::wrapping_shl)),
        Binary::Shr => with_type!(ty, T in integers => of_two(homes, T::wrapping_shr)),
        Binary::Min => with_type!(ty, T in integers => of_two(homes, <T as Ord>::min)),
        Binary::Max => with_type!(ty, T in integers => of_two(homes, <T as Ord>::max)),
        Binary::Div => of_two(homes, |a: u64, b: u64| a / b),
        Binary::MulHigh => with_type!(ty, T in integers => of_two(homes, |a: T, b: T| {
            ((a as i128).wrapping_mul(b as i128) >> T::BITS) as T
        })),
        _ => with_type!(ty, T in integers => comparison::<T>(op, homes)),
    }
}

fn comparison<T: Copy + PartialOrd>(op: Binary, homes: [Home; 4]) -> Action {
    match op {
        Binary::Eq => of_two(homes, |a: T, b: T| u8::from(a == b)),
        Binary::Ne => of_two(homes, |a: T, b: T| u8::from(a != b)),
        Binary::Lt => of_two(homes, |a: T, b: T| u8::from(a < b)),
        Binary::Le => of_two(homes, |a: T, b: T| u8::from(a <= b)),
        _ => unreachable!("a listing has no {op:?}"),
    }
}
