//! The methods of glam's quaternions.

use glam::{DQuat, Quat, Vec3A};
use zipwise_macros::intrinsics;

use super::formulas::*;
use super::types::{Array, Full, Lane, Parts, Point, Transform};
use crate::interop::lanes::Lanes;
use crate::lang::intrinsics::float::FloatMethods;

/// Those of both precisions.
#[intrinsics(lanes, Quat, DQuat)]
pub trait QuaternionMethods: Transform<Lane: FloatMethods> {
    fn from_xyzw(x: Lane<Self>, y: Lane<Self>, z: Lane<Self>, w: Lane<Self>) -> Self {
        Lanes::join([x, y, z, w])
    }

    fn from_array(numbers: Array<Self>) -> Self {
        numbers
    }

    fn from_vec4(numbers: Full<Self>) -> Self {
        numbers
    }

    fn to_array(&self) -> Array<Self> {
        self
    }

    fn xyz(self) -> Point<Self> {
        self
    }

    fn conjugate(self) -> Self {
        Lanes::join([-self.pick(0..3), self.pick([3])])
    }

    fn inverse(self) -> Self {
        Lanes::join([-self.pick(0..3), self.pick([3])])
    }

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

    fn normalize(self) -> Self {
        normalized::<Self>(self)
    }

    fn is_normalized(self) -> bool {
        is_normalized::<Self>(self)
    }

    fn is_finite(self) -> bool {
        self.is_finite()
    }

    fn is_nan(self) -> bool {
        self.is_nan()
    }

    fn mul_quat(self, other: Self) -> Self {
        quaternion_product::<Self>(self, other)
    }

    fn mul_vec3(self, point: Point<Self>) -> Point<Self> {
        rotated::<Self>(self, point)
    }

    fn lerp(self, end: Self, share: Lane<Self>) -> Self {
        let (along, one) = (dot::<Self>(self, end), self.like(1.0));
        let sign = match uses_sse2::<Self>() {
            true => one.call(Lane::<Self>::__twin_of_copysign(), &[along]),
            false => along.like(0.0).le(along).select(one, -one),
        };
        normalized::<Self>(self * (1.0 - share) + end * sign * share)
    }
}

/// Those of single precision.
#[intrinsics(lanes, Quat)]
pub trait WideQuaternionMethods: Parts {
    fn mul_vec3a(self, point: Vec3A) -> Vec3A {
        rotated::<Self>(self, point)
    }
}
