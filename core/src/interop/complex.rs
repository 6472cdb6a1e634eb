//! num-complex's numbers, with their operators and exact methods.

use std::mem::offset_of;

use num_complex::Complex;
use zipwise_macros::extension;

use super::lanes::{Lanes, accumulators, element, operators, summands, sure};
use crate::lang::arithmetic::{Arithmetic, Signed};
use crate::lang::intrinsics::convert::Convert;
use crate::lang::intrinsics::float::FloatMethods;
use crate::lang::twin::function::Definition;
use crate::memory::shape::FieldShape;

element!([T: Arithmetic] Complex<T> = Complex { re: T::NIL, im: T::NIL }, Shape::record::<Self>(
    "Complex",
    &[
        FieldShape { name: "re", offset: offset_of!(Self, re), shape: T::SHAPE },
        FieldShape { name: "im", offset: offset_of!(Self, im), shape: T::SHAPE },
    ],
).of_elements());

fn product(left: Lanes, right: Lanes) -> Lanes {
    let ([a, b], [c, d]) = (left.split(), right.split());
    Lanes::join([a * c - b * d, a * d + b * c])
}

fn quotient(left: Lanes, right: Lanes) -> Lanes {
    let ([a, b], [c, d]) = (left.split(), right.split());
    Lanes::join([a * c + b * d, b * c - a * d]) / (c * c + d * d)
}

fn real_quotient(real: Lanes, right: Lanes) -> Lanes {
    let [c, d] = right.split();
    let norm = c * c + d * d;
    Lanes::join([real * c / norm, 0.0 - real * d / norm])
}

macro_rules! complex {
    ($($real:ident)*) => {$(
        operators! {
            Add(Complex<$real>): |a, b, _| sure(a + b), |a, b| a + b;
            Sub(Complex<$real>): |a, b, _| sure(a - b), |a, b| a - b;
            Mul(Complex<$real>): |a, b, _| sure(a * b), product;
            Div(Complex<$real>): |a, b, _| sure(a / b), quotient;
            Neg(Complex<$real>): |a, _, _| sure(-a), |a, _| -a;
            Add(Complex<$real>, $real) -> Complex<$real>:
                |a, b, _| sure(a + b), |a, b| Lanes::join([a.pick([0]) + b, a.pick([1])]);
            Sub(Complex<$real>, $real) -> Complex<$real>:
                |a, b, _| sure(a - b), |a, b| Lanes::join([a.pick([0]) - b, a.pick([1])]);
            Mul(Complex<$real>, $real) -> Complex<$real>: |a, b, _| sure(a * b), |a, b| a * b;
            Div(Complex<$real>, $real) -> Complex<$real>: |a, b, _| sure(a / b), |a, b| a / b;
            Add($real, Complex<$real>) -> Complex<$real>:
                |a, b, _| sure(a + b), |a, b| Lanes::join([a + b.pick([0]), b.pick([1])]);
            Sub($real, Complex<$real>) -> Complex<$real>:
                |a, b, _| sure(a - b), |a, b| Lanes::join([a, a.like(0.0)]) - b;
            Mul($real, Complex<$real>) -> Complex<$real>: |a, b, _| sure(a * b), |a, b| a * b;
            Div($real, Complex<$real>) -> Complex<$real>: |a, b, _| sure(a / b), real_quotient;
        }
        accumulators!(Complex<$real>: Complex::ZERO, Complex::ONE;);
        summands!(Complex<$real>: [$real; 2], |it| [it.re, it.im], |[re, im]| Complex { re, im });

        #[diagnostic::do_not_recommend]
        impl Convert<$real> for Complex<$real> {
            const TWIN: &'static Definition = &Definition::Primitive(
                |caller, args| {
                    let real = Lanes::of(caller, &args[0])?;
                    Ok(Lanes::join([real, real.like(0.0)]).into_value(<Self as crate::element::Typed>::SHAPE))
                },
                &[],
            );
        }
    )*};
}

complex!(f32 f64);

/// No number is one.
#[diagnostic::on_unimplemented(
    message = "num-complex takes this from the system's math library, whose bits a GPU cannot give",
    note = "write it with the kernel's own functions: `z.re.hypot(z.im)`, `z.im.atan2(z.re)`, `x.sin_cos()`"
)]
pub trait SameOnEverySystem {}

#[extension]
impl<T: Arithmetic> ComplexMethods<T> for Complex<T> {
    #[is(Complex::<T>::new)]
    fn new(re: T, im: T) -> Complex<T> {
        Complex { re, im }
    }

    #[is(Complex::<T>::i)]
    fn i() -> Complex<T>
    where
        T: num_traits::Num,
    {
        Complex { re: T::NIL, im: T::UNIT }
    }

    fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }

    fn scale(&self, by: T) -> Complex<T> {
        Complex { re: self.re * by, im: self.im * by }
    }

    fn unscale(&self, by: T) -> Complex<T> {
        Complex { re: self.re / by, im: self.im / by }
    }

    fn conj(&self) -> Complex<T>
    where
        T: Signed,
    {
        Complex { re: self.re, im: -self.im }
    }

    fn inv(&self) -> Complex<T>
    where
        T: Signed,
    {
        let squared = self.norm_sqr();
        Complex { re: self.re / squared, im: -self.im / squared }
    }

    fn _times(self, by: Complex<T>) -> Complex<T> {
        Complex { re: self.re * by.re - self.im * by.im, im: self.re * by.im + self.im * by.re }
    }

    /// The lowest set bit starts the product, which is never multiplied by one.
    fn powu(&self, exponent: u32) -> Complex<T> {
        let (mut square, mut product, mut rest) = (*self, None::<Complex<T>>, exponent);
        while rest != 0 {
            if rest & 1 == 1 {
                product =
                    Some(if let Some(so_far) = product { so_far._times(square) } else { square });
            }
            rest >>= 1;
            if rest != 0 {
                square = square._times(square);
            }
        }
        product.unwrap_or(Complex { re: T::UNIT, im: T::NIL })
    }

    fn powi(&self, exponent: i32) -> Complex<T>
    where
        T: Signed,
    {
        let base = if exponent < 0 { self.inv() } else { *self };
        base.powu(exponent.unsigned_abs())
    }

    fn l1_norm(&self) -> T
    where
        T: FloatMethods,
    {
        self.re.abs() + self.im.abs()
    }

    fn is_nan(self) -> bool
    where
        T: FloatMethods,
    {
        self.re.is_nan() | self.im.is_nan()
    }

    fn is_finite(self) -> bool
    where
        T: FloatMethods,
    {
        self.re.is_finite() & self.im.is_finite()
    }

    fn is_infinite(self) -> bool
    where
        T: FloatMethods,
    {
        !self.is_nan() & !self.is_finite()
    }

    fn norm(self) -> T
    where
        T: SameOnEverySystem,
    {
        self.re
    }

    fn arg(self) -> T
    where
        T: SameOnEverySystem,
    {
        self.re
    }

    fn exp(self) -> Complex<T>
    where
        T: SameOnEverySystem,
    {
        self
    }

    fn from_polar(length: T, angle: T) -> Complex<T>
    where
        T: SameOnEverySystem,
    {
        Complex { re: length, im: angle }
    }
}
