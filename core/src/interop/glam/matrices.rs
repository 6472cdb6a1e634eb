//! The methods of glam's matrices.

use glam::*;
use zipwise_macros::intrinsics;

use super::formulas::*;
use super::types::{Array, Flat, Lane, Part, Parts, Point, Rotation, Transform};
use crate::interop::lanes::Lanes;
use crate::ir::Unary;

/// The matrix of four columns that has `linear` in its corner, and then moves by `translation`.
fn affine(linear: Lanes, translation: Lanes) -> Lanes {
    let columns = linear.columns().into_iter().flat_map(|column| [column, column.like(0.0)]);
    Lanes::join(columns.chain([translation, translation.like(1.0)]))
}

/// Where a matrix takes a point that has one number less than its columns.
fn moved<T: Parts>(matrix: Lanes, point: Lanes) -> Lanes {
    combination::<T>(matrix, point) + matrix.columns()[point.len]
}

/// Those of every matrix.
#[intrinsics(lanes, Mat2, Mat3, Mat3A, Mat4, DMat2, DMat3, DMat4)]
pub trait MatrixMethods: Parts {
    fn from_cols_array(numbers: &Array<Self>) -> Self {
        numbers
    }

    fn to_cols_array(&self) -> Array<Self> {
        self
    }

    fn transpose(&self) -> Self {
        self.transposed()
    }

    fn determinant(&self) -> Lane<Self> {
        adjugate::<Self>(self)[1]
    }

    fn inverse(&self) -> Self {
        let [adjugate, determinant] = adjugate::<Self>(self);
        adjugate * (1.0 / determinant)
    }

    fn mul_scalar(&self, factor: Lane<Self>) -> Self {
        self * factor
    }

    fn abs(&self) -> Self {
        self.unary(Unary::Abs)
    }

    fn is_finite(&self) -> bool {
        self.is_finite()
    }

    fn is_nan(&self) -> bool {
        self.is_nan()
    }
}

/// Those of matrices of two columns.
#[intrinsics(lanes, Mat2, DMat2)]
pub trait Matrix2Methods: Parts {
    fn from_cols(x: Part<Self>, y: Part<Self>) -> Self {
        Lanes::join([x, y])
    }

    fn from_diagonal(numbers: Part<Self>) -> Self {
        diagonal(numbers)
    }

    fn mul_vec2(&self, vector: Part<Self>) -> Part<Self> {
        combination::<Self>(self, vector)
    }

    fn mul_mat2(&self, other: &Self) -> Self {
        matrix_product::<Self>(self, other)
    }
}

/// Those of matrices of three.
#[intrinsics(lanes, Mat3, Mat3A, DMat3)]
pub trait Matrix3Methods: Transform {
    fn from_cols(x: Part<Self>, y: Part<Self>, z: Part<Self>) -> Self {
        Lanes::join([x, y, z])
    }

    fn from_diagonal(numbers: Point<Self>) -> Self {
        diagonal(numbers)
    }

    fn from_quat(rotation: Rotation<Self>) -> Self {
        rotation_matrix(rotation)
    }

    fn mul_vec3(&self, vector: Point<Self>) -> Point<Self> {
        combination::<Self>(self, vector)
    }

    fn mul_mat3(&self, other: &Self) -> Self {
        matrix_product::<Self>(self, other)
    }

    fn transform_point2(&self, point: Flat<Self>) -> Flat<Self> {
        moved::<Self>(self, point)
    }

    fn transform_vector2(&self, vector: Flat<Self>) -> Flat<Self> {
        combination::<Self>(self, vector)
    }
}

/// Those that also take a `Vec3A`.
#[intrinsics(lanes, Mat3, Mat3A)]
pub trait WideMatrix3Methods: Parts {
    fn mul_vec3a(&self, vector: Vec3A) -> Vec3A {
        combination::<Self>(self, vector)
    }
}

/// Those of matrices of four.
#[intrinsics(lanes, Mat4, DMat4)]
pub trait Matrix4Methods: Transform {
    fn from_cols(x: Part<Self>, y: Part<Self>, z: Part<Self>, w: Part<Self>) -> Self {
        Lanes::join([x, y, z, w])
    }

    fn from_diagonal(numbers: Part<Self>) -> Self {
        diagonal(numbers)
    }

    fn from_quat(rotation: Rotation<Self>) -> Self {
        affine(rotation_matrix(rotation), rotation.like(0.0).pick(0..3))
    }

    fn from_translation(by: Point<Self>) -> Self {
        affine(diagonal(by.like(1.0).pick(0..3)), by)
    }

    fn from_scale(by: Point<Self>) -> Self {
        affine(diagonal(by), by.like(0.0).pick(0..3))
    }

    fn from_rotation_translation(rotation: Rotation<Self>, by: Point<Self>) -> Self {
        affine(rotation_matrix(rotation), by)
    }

    fn mul_vec4(&self, vector: Part<Self>) -> Part<Self> {
        combination::<Self>(self, vector)
    }

    fn mul_mat4(&self, other: &Self) -> Self {
        matrix_product::<Self>(self, other)
    }

    fn transform_point3(&self, point: Point<Self>) -> Point<Self> {
        moved::<Self>(self, point)
    }

    fn transform_vector3(&self, vector: Point<Self>) -> Point<Self> {
        combination::<Self>(self, vector)
    }

    fn project_point3(&self, point: Point<Self>) -> Point<Self> {
        let moved = moved::<Self>(self, point);
        moved / moved.pick([3])
    }
}
