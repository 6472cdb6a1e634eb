//! Sums and products in the order in which glam rounds them. That differs where it uses SSE2.

use glam::Vec4;

use super::types::Parts;
use crate::interop::lanes::Lanes;
use crate::ir::{Binary, Op, Unary};
use crate::lang::trace::{Sym, build};
use crate::lang::twin::function::Definition;

/// Whether glam computes a `T` with SSE2. Only its order and that of plain numbers are known, so with
/// other vector instructions a formula that asks does not compile.
pub(super) fn uses_sse2<T: Parts>() -> bool {
    const {
        assert!(
            !T::IS_SIMD || Vec4::USES_SSE2 || Vec4::USES_SCALAR_MATH,
            "a kernel cannot give glam's bits for this type on this processor: enable glam's feature \
             `scalar-math`, or use `Vec3` and `Mat3`"
        );
        T::IS_SIMD && Vec4::USES_SSE2
    }
}

impl Lanes {
    pub(super) fn lt(self, other: Lanes) -> Lanes {
        self.operate(Binary::Lt, other)
    }

    pub(super) fn le(self, other: Lanes) -> Lanes {
        self.operate(Binary::Le, other)
    }

    /// `yes` in each lane where `self` is true, and else `no`.
    pub(super) fn select(self, yes: Lanes, no: Lanes) -> Lanes {
        let len = self.len.max(yes.len).max(no.len);
        self.each(len, |at| build(|b| b.select(self.get(at), yes.get(at), no.get(at))))
    }

    pub(super) fn unary(self, op: Unary) -> Lanes {
        self.each(self.len, |at| build(|b| b.unary(op, self.get(at))))
    }

    pub(super) fn sqrt(self) -> Lanes {
        self.unary(Unary::Sqrt)
    }

    pub(super) fn mul_add(self, factor: Lanes, term: Lanes) -> Lanes {
        self.each(self.len, |at| {
            let [a, b, c] = [self, factor, term].map(|lanes| lanes.get(at));
            build(|builder| builder.emit(builder.ty(a), Op::MulAdd(a, b, c)))
        })
    }

    /// Calls a method of numbers, which cannot fault, on each lane and those of `others`.
    pub(super) fn call(self, method: &Definition, others: &[Lanes]) -> Lanes {
        self.each(self.len, |at| {
            let args = Vec::from_iter([self].iter().chain(others).map(|it| Sym::from(it.get(at))));
            method.apply(self.caller, &args).and_then(|it| it.scalar()).unwrap_or(self.get(at))
        })
    }

    /// Its lanes, combined from left to right.
    pub(super) fn fold(self, combine: fn(Lanes, Lanes) -> Lanes) -> Lanes {
        (1..self.len).fold(self.pick([0]), |all, at| combine(all, self.pick([at])))
    }

    /// Its lanes, combined in neighbouring pairs and then those.
    pub(super) fn fold_pairs(self, combine: fn(Lanes, Lanes) -> Lanes) -> Lanes {
        let pair = |at: usize| self.pick(at..self.len.min(at + 2)).fold(combine);
        Lanes::join((0..self.len).step_by(2).map(pair)).fold(combine)
    }

    pub(super) fn all(self) -> Lanes {
        self.fold(|a, b| a & b)
    }

    pub(super) fn is_finite(self) -> Lanes {
        self.unary(Unary::Abs).lt(self.like(f64::INFINITY)).all()
    }

    pub(super) fn is_nan(self) -> Lanes {
        self.operate(Binary::Ne, self).fold(|a, b| a | b)
    }

    /// The columns of a square matrix.
    pub(super) fn columns(self) -> Vec<Lanes> {
        let side = self.len.isqrt();
        (0..side).map(|at| self.pick(at * side..(at + 1) * side)).collect()
    }

    pub(super) fn transposed(self) -> Lanes {
        let side = self.len.isqrt();
        self.pick((0..self.len).map(|at| at % side * side + at / side))
    }
}

/// The lesser of each pair, and `b` if either is NaN.
pub(super) fn lesser(a: Lanes, b: Lanes) -> Lanes {
    a.lt(b).select(a, b)
}

pub(super) fn greater(a: Lanes, b: Lanes) -> Lanes {
    b.lt(a).select(a, b)
}

/// `value`, for a formula that has one order in plain numbers and with SSE2.
pub(super) fn known<T: Parts>(value: Lanes) -> Lanes {
    uses_sse2::<T>();
    value
}

pub(super) fn dot<T: Parts>(a: Lanes, b: Lanes) -> Lanes {
    match a * b {
        terms if uses_sse2::<T>() && terms.len == 4 => {
            terms.pick([0, 2, 1, 3]).fold_pairs(|a, b| a + b)
        }
        terms => terms.fold(|a, b| a + b),
    }
}

pub(super) fn length<T: Parts>(a: Lanes) -> Lanes {
    dot::<T>(a, a).sqrt()
}

pub(super) fn normalized<T: Parts>(a: Lanes) -> Lanes {
    if uses_sse2::<T>() { a / length::<T>(a) } else { a * (1.0 / length::<T>(a)) }
}

/// Whether a vector can be normalised, and the result.
pub(super) fn try_normalized<T: Parts>(a: Lanes) -> [Lanes; 2] {
    let scale = 1.0 / length::<T>(a);
    [scale.is_finite() & scale.like(0.0).lt(scale), a * scale]
}

pub(super) fn is_normalized<T: Parts>(a: Lanes) -> Lanes {
    (dot::<T>(a, a) - 1.0).unary(Unary::Abs).le(a.like(2e-4))
}

/// A result of rounding to a whole number. With SSE2 it is never -0.
pub(super) fn whole<T: Parts>(rounded: Lanes) -> Lanes {
    if uses_sse2::<T>() { rounded + 0.0 } else { rounded }
}

/// glam fuses one product of each lane, where the whole program is compiled with FMA.
pub(super) fn cross<T: Parts>(a: Lanes, b: Lanes) -> Lanes {
    let (first, [c, d]) =
        (a.pick([1, 2, 0]) * b.pick([2, 0, 1]), [b.pick([1, 2, 0]), a.pick([2, 0, 1])]);
    if uses_sse2::<T>() && cfg!(target_feature = "fma") {
        (-c).mul_add(d, first)
    } else {
        first - c * d
    }
}

/// The sum of the first columns of a matrix, each times its number of `vector`.
pub(super) fn combination<T: Parts>(matrix: Lanes, vector: Lanes) -> Lanes {
    let columns = known::<T>(matrix).columns();
    let term = |at: usize| columns[at] * vector.pick([at]);
    (1..vector.len).fold(term(0), |sum, at| sum + term(at))
}

pub(super) fn matrix_product<T: Parts>(left: Lanes, right: Lanes) -> Lanes {
    Lanes::join(right.columns().into_iter().map(|column| combination::<T>(left, column)))
}

pub(super) fn quaternion_product<T: Parts>(left: Lanes, right: Lanes) -> Lanes {
    let [x, y, z, w] = left.split();
    let signed = |positions: [usize; 4], signs: [f64; 4]| {
        right.pick(positions) * Lanes::join(signs.map(|sign| right.like(sign)))
    };
    let terms = Lanes::join([
        w * right,
        x * signed([3, 2, 1, 0], [1.0, -1.0, 1.0, -1.0]),
        y * signed([2, 3, 0, 1], [1.0, 1.0, -1.0, -1.0]),
        z * signed([1, 0, 3, 2], [-1.0, 1.0, 1.0, -1.0]),
    ]);
    let sum = if uses_sse2::<T>() { Lanes::fold_pairs } else { Lanes::fold };
    Lanes::join(terms.transposed().columns().into_iter().map(|lane| sum(lane, |a, b| a + b)))
}

/// `point`, turned by a unit quaternion.
pub(super) fn rotated<T: Parts>(rotation: Lanes, point: Lanes) -> Lanes {
    let (axis, w) = (rotation.pick(0..3), rotation.pick([3]));
    point * (w * w - dot::<T>(axis, axis))
        + axis * (dot::<T>(point, axis) * 2.0)
        + cross::<T>(axis, point) * (w * 2.0)
}

/// The matrix of three columns that turns as a unit quaternion does.
pub(super) fn rotation_matrix(rotation: Lanes) -> Lanes {
    let ([x, y, z, w], [x2, y2, z2]) = (rotation.split(), (rotation + rotation).split());
    Lanes::join([
        1.0 - (y * y2 + z * z2),
        x * y2 + w * z2,
        x * z2 - w * y2,
        x * y2 - w * z2,
        1.0 - (x * x2 + z * z2),
        y * z2 + w * x2,
        x * z2 + w * y2,
        y * z2 - w * x2,
        1.0 - (x * x2 + y * y2),
    ])
}

/// The square matrix that has these numbers on its diagonal.
pub(super) fn diagonal(numbers: Lanes) -> Lanes {
    let (side, padded) = (numbers.len, Lanes::join([numbers, numbers.like(0.0)]));
    padded.pick((0..side * side).map(|at| if at % (side + 1) == 0 { at / side } else { side }))
}

/// The inverse of a matrix times its determinant, and that determinant.
pub(super) fn adjugate<T: Parts>(matrix: Lanes) -> [Lanes; 2] {
    let columns = known::<T>(matrix).columns();
    let adjugate = match columns[..] {
        [x, y] => {
            let ([a, b], [c, d]) = (x.split(), y.split());
            return [Lanes::join([d, -b, -c, a]), a * d - b * c];
        }
        [x, y, z] => {
            Lanes::join([(y, z), (z, x), (x, y)].map(|(a, b)| cross::<T>(a, b))).transposed()
        }
        _ => {
            // Each lane leaves out one column, and each column of the result one row.
            let rows = matrix.transposed().columns();
            let others = |row: usize| {
                [[1, 0, 0, 0], [2, 2, 1, 1], [3, 3, 3, 2]].map(|at| rows[row].pick(at))
            };
            let minor =
                |a: usize, b: usize| others(a)[1] * others(b)[2] - others(a)[2] * others(b)[1];
            Lanes::join((0..4).map(|row| {
                let [a, b, c] = [0, 1, 2].map(|at| at + usize::from(at >= row));
                let sum = others(a)[0] * minor(b, c) - others(b)[0] * minor(a, c)
                    + others(c)[0] * minor(a, b);
                sum * Lanes::join(
                    (row..row + 4).map(|at| sum.like(if at % 2 == 0 { 1.0 } else { -1.0 })),
                )
            }))
        }
    };
    [adjugate, dot::<T>(columns[0], adjugate.transposed().columns()[0])]
}
