//! The methods of glam's vectors.

use glam::*;
use zipwise_macros::intrinsics;

use super::formulas::*;
use super::types::{Array, Lane, Longer, Mask, Parts, Relatives, Shorter};
use crate::interop::lanes::Lanes;
use crate::ir::{Binary, Unary};
use crate::lang::intrinsics::float::FloatMethods;

/// Those of every vector.
#[intrinsics(
    lanes, Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4
)]
pub trait VectorMethods: Parts {
    fn splat(number: Lane<Self>) -> Self {
        number
    }

    fn from_array(numbers: Array<Self>) -> Self {
        numbers
    }

    fn to_array(&self) -> Array<Self> {
        self
    }

    fn with_x(self, x: Lane<Self>) -> Self {
        Lanes::join([x, self.pick(1..self.len)])
    }

    fn with_y(self, y: Lane<Self>) -> Self {
        Lanes::join([self.pick([0]), y, self.pick(2..self.len)])
    }

    fn min(self, other: Self) -> Self {
        known::<Self>(lesser(self, other))
    }

    fn max(self, other: Self) -> Self {
        known::<Self>(greater(self, other))
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        known::<Self>(lesser(greater(self, min), max))
    }

    fn min_element(self) -> Lane<Self> {
        known::<Self>(self.fold_pairs(lesser))
    }

    fn max_element(self) -> Lane<Self> {
        known::<Self>(self.fold_pairs(greater))
    }
}

/// Those of vectors of two numbers.
#[intrinsics(lanes, Vec2, DVec2, IVec2, UVec2)]
pub trait Vector2Methods: Relatives {
    fn new(x: Lane<Self>, y: Lane<Self>) -> Self {
        Lanes::join([x, y])
    }

    fn extend(self, z: Lane<Self>) -> Longer<Self> {
        Lanes::join([self, z])
    }
}

/// Those of vectors of three.
#[intrinsics(lanes, Vec3, Vec3A, DVec3, IVec3, UVec3)]
pub trait Vector3Methods: Relatives {
    fn new(x: Lane<Self>, y: Lane<Self>, z: Lane<Self>) -> Self {
        Lanes::join([x, y, z])
    }

    fn with_z(self, z: Lane<Self>) -> Self {
        Lanes::join([self.pick(0..2), z])
    }

    fn extend(self, w: Lane<Self>) -> Longer<Self> {
        Lanes::join([self, w])
    }

    fn truncate(self) -> Shorter<Self> {
        self
    }
}

/// Those of vectors of four.
#[intrinsics(lanes, Vec4, DVec4, IVec4, UVec4)]
pub trait Vector4Methods: Relatives {
    fn new(x: Lane<Self>, y: Lane<Self>, z: Lane<Self>, w: Lane<Self>) -> Self {
        Lanes::join([x, y, z, w])
    }

    fn with_z(self, z: Lane<Self>) -> Self {
        Lanes::join([self.pick(0..2), z, self.pick([3])])
    }

    fn with_w(self, w: Lane<Self>) -> Self {
        Lanes::join([self.pick(0..3), w])
    }

    fn truncate(self) -> Shorter<Self> {
        self
    }
}

/// Those of vectors of floats.
#[intrinsics(lanes, Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4)]
pub trait FloatVectorMethods: Parts<Lane: FloatMethods> {
    fn dot(self, other: Self) -> Lane<Self> {
        dot::<Self>(self, other)
    }

    fn length(self) -> Lane<Self> {
        length::<Self>(self)
    }

    fn length_squared(self) -> Lane<Self> {
        dot::<Self>(self, self)
    }

    fn length_recip(self) -> Lane<Self> {
        1.0 / length::<Self>(self)
    }

    fn distance(self, other: Self) -> Lane<Self> {
        length::<Self>(self - other)
    }

    fn distance_squared(self, other: Self) -> Lane<Self> {
        dot::<Self>(self - other, self - other)
    }

    fn normalize(self) -> Self {
        normalized::<Self>(self)
    }

    fn try_normalize(self) -> Option<Self> {
        Lanes::join(try_normalized::<Self>(self))
    }

    fn normalize_or(self, fallback: Self) -> Self {
        let [is_possible, unit] = try_normalized::<Self>(self);
        is_possible.select(unit, fallback)
    }

    fn normalize_or_zero(self) -> Self {
        let [is_possible, unit] = try_normalized::<Self>(self);
        is_possible.select(unit, self.like(0.0))
    }

    fn is_normalized(self) -> bool {
        is_normalized::<Self>(self)
    }

    fn element_sum(self) -> Lane<Self> {
        match uses_sse2::<Self>() {
            true => Lanes::join([self, self.like(0.0)]).pick(0..4).fold_pairs(|a, b| a + b),
            false => self.fold(|a, b| a + b),
        }
    }

    fn element_product(self) -> Lane<Self> {
        if uses_sse2::<Self>() { self.fold_pairs(|a, b| a * b) } else { self.fold(|a, b| a * b) }
    }

    fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    fn signum(self) -> Self {
        self.call(Lane::<Self>::__twin_of_signum(), &[])
    }

    fn copysign(self, sign: Self) -> Self {
        self.call(Lane::<Self>::__twin_of_copysign(), &[sign])
    }

    fn recip(self) -> Self {
        1.0 / self
    }

    fn sqrt(self) -> Self {
        self.sqrt()
    }

    fn mul_add(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor, term)
    }

    fn div_euclid(self, divisor: Self) -> Self {
        self.call(Lane::<Self>::__twin_of_div_euclid(), &[divisor])
    }

    fn rem_euclid(self, divisor: Self) -> Self {
        self.call(Lane::<Self>::__twin_of_rem_euclid(), &[divisor])
    }

    fn floor(self) -> Self {
        whole::<Self>(self.unary(Unary::Floor))
    }

    fn ceil(self) -> Self {
        whole::<Self>(self.unary(Unary::Ceil))
    }

    fn trunc(self) -> Self {
        whole::<Self>(self.unary(Unary::Trunc))
    }

    fn round(self) -> Self {
        whole::<Self>(self.call(Lane::<Self>::__twin_of_round(), &[]))
    }

    fn fract(self) -> Self {
        self - whole::<Self>(self.unary(Unary::Trunc))
    }

    fn fract_gl(self) -> Self {
        self - whole::<Self>(self.unary(Unary::Floor))
    }

    fn saturate(self) -> Self {
        known::<Self>(lesser(greater(self, self.like(0.0)), self.like(1.0)))
    }

    fn is_finite(self) -> bool {
        self.is_finite()
    }

    fn is_nan(self) -> bool {
        self.is_nan()
    }

    fn abs_diff_eq(self, other: Self, most: Lane<Self>) -> bool {
        (self - other).unary(Unary::Abs).le(most).all()
    }

    fn lerp(self, end: Self, share: Lane<Self>) -> Self {
        known::<Self>(self * (1.0 - share) + end * share)
    }

    fn midpoint(self, other: Self) -> Self {
        (self + other) * 0.5
    }

    fn move_towards(self, goal: Self, step: Lane<Self>) -> Self {
        let len = length::<Self>(goal - self);
        (len.le(step) | len.le(len.like(1e-4))).select(goal, self + (goal - self) / len * step)
    }

    fn clamp_length(self, min: Lane<Self>, max: Lane<Self>) -> Self {
        let squared = dot::<Self>(self, self);
        let unit = self / squared.sqrt();
        squared.lt(min * min).select(min * unit, (max * max).lt(squared).select(max * unit, self))
    }

    fn clamp_length_max(self, max: Lane<Self>) -> Self {
        (max * max).lt(dot::<Self>(self, self)).select(max * (self / length::<Self>(self)), self)
    }

    fn clamp_length_min(self, min: Lane<Self>) -> Self {
        dot::<Self>(self, self).lt(min * min).select(min * (self / length::<Self>(self)), self)
    }

    fn project_onto(self, line: Self) -> Self {
        line * (dot::<Self>(self, line) / dot::<Self>(line, line))
    }

    fn reject_from(self, line: Self) -> Self {
        self - line * (dot::<Self>(self, line) / dot::<Self>(line, line))
    }

    fn reflect(self, normal: Self) -> Self {
        self - 2.0 * dot::<Self>(self, normal) * normal
    }

    fn refract(self, normal: Self, eta: Lane<Self>) -> Self {
        let along = dot::<Self>(normal, self);
        let left = 1.0 - eta * eta * (1.0 - along * along);
        left.like(0.0)
            .le(left)
            .select(eta * self - (eta * along + left.sqrt()) * normal, self.like(0.0))
    }
}

/// Those of points in a plane.
#[intrinsics(lanes, Vec2, DVec2)]
pub trait PlaneMethods: Parts {
    fn perp(self) -> Self {
        Lanes::join([-self.pick([1]), self.pick([0])])
    }

    fn perp_dot(self, other: Self) -> Lane<Self> {
        (self * other.pick([1, 0])).fold(|a, b| a - b)
    }

    fn rotate(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.split(), other.split());
        Lanes::join([a * c - b * d, b * c + a * d])
    }
}

/// Those of points in space.
#[intrinsics(lanes, Vec3, Vec3A, DVec3)]
pub trait SpaceMethods: Parts {
    fn cross(self, other: Self) -> Self {
        cross::<Self>(self, other)
    }
}

/// Those of vectors of integers, which may overflow.
#[intrinsics(concrete, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4)]
pub trait IntegerVectorMethods: Parts {
    fn dot(self, other: Self) -> Lane<Self> {
        let mut sum = 0;
        for (a, b) in self.to_array().into_iter().zip(other.to_array()) {
            sum += a * b;
        }
        sum
    }

    fn length_squared(self) -> Lane<Self> {
        self.dot(self)
    }

    fn element_sum(self) -> Lane<Self> {
        self.to_array().into_iter().sum()
    }

    fn element_product(self) -> Lane<Self> {
        self.to_array().into_iter().product()
    }
}

/// Those of vectors of signed integers.
#[intrinsics(concrete, IVec2, IVec3, IVec4)]
pub trait SignedVectorMethods: Parts {
    fn abs(self) -> Self {
        let mut numbers = self.to_array();
        for number in &mut numbers {
            *number = number.abs();
        }
        Self::from_array(numbers)
    }

    fn signum(self) -> Self {
        Self::from_array(self.to_array().map(|number| number.signum()))
    }
}

/// Those of vectors whose masks are plain bools.
#[intrinsics(lanes, Vec2, Vec3, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4)]
pub trait ComparedVectorMethods: Relatives {
    fn cmpeq(self, other: Self) -> Mask<Self> {
        self.operate(Binary::Eq, other)
    }

    fn cmpne(self, other: Self) -> Mask<Self> {
        self.operate(Binary::Ne, other)
    }

    fn cmplt(self, other: Self) -> Mask<Self> {
        self.lt(other)
    }

    fn cmple(self, other: Self) -> Mask<Self> {
        self.le(other)
    }

    fn cmpgt(self, other: Self) -> Mask<Self> {
        other.lt(self)
    }

    fn cmpge(self, other: Self) -> Mask<Self> {
        other.le(self)
    }

    fn select(mask: Mask<Self>, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }
}

/// Those of masks.
#[intrinsics(lanes, BVec2, BVec3, BVec4)]
pub trait MaskMethods: Parts {
    fn all(self) -> bool {
        self.all()
    }

    fn any(self) -> bool {
        self.fold(|a, b| a | b)
    }
}
