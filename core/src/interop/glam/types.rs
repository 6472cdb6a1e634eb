//! glam's types as elements, and what their methods take and give.

use glam::*;

use crate::element::{Element, Typed};
use crate::interop::lanes::{Lanes, accumulators, element, summands};
use crate::lang::intrinsics::convert::Convert;
use crate::lang::twin::function::Definition;
use crate::memory::shape::{FieldShape, Shape, Stored};

/// One of glam's types, whose fields all have one type.
pub trait Parts: Element {
    /// The type of its numbers.
    type Lane: Element;
    /// The type of its fields: a number, or the column of a matrix.
    type Part: Element;
    /// An array of all its numbers.
    type Array: Element;
    /// Whether glam may keep it in SIMD registers.
    const IS_SIMD: bool;
}

/// The types that go with a vector of 2, 3 or 4 numbers. A kernel has none where one is `()`.
pub trait Relatives: Parts {
    /// The vector with one number more, and with one less.
    type Longer: Typed;
    /// See [`Relatives::Longer`].
    type Shorter: Typed;
    /// A bool for each number.
    type Mask: Typed;
}

pub(super) type Lane<T> = <T as Parts>::Lane;
pub(super) type Part<T> = <T as Parts>::Part;
pub(super) type Array<T> = <T as Parts>::Array;
pub(super) type Longer<T> = <T as Relatives>::Longer;
pub(super) type Shorter<T> = <T as Relatives>::Shorter;
pub(super) type Mask<T> = <T as Relatives>::Mask;

/// Fields of one type, one after another.
const fn fields<T: Typed, const N: usize>(names: [&'static str; N]) -> [FieldShape; N] {
    let (mut fields, mut at) = ([FieldShape { name: "", offset: 0, shape: T::SHAPE }; N], 0);
    while at < N {
        (fields[at].name, fields[at].offset) = (names[at], at * size_of::<T>());
        at += 1;
    }
    fields
}

/// glam documents that each type is its fields in order. The spare lane of a `Vec3A` must be initialised.
const fn shape<T>(name: &'static str, fields: &'static [FieldShape]) -> Shape {
    let (record, used) = (Shape::record::<T>(name, fields), fields.len() * fields[0].shape.size());
    assert!(used <= size_of::<T>());
    if used == size_of::<T>() {
        record.of_elements()
    } else {
        record.kept(Stored::Words { unit: 4, tag: None })
    }
}

macro_rules! types {
    ($value:ident: $($ty:ident [$lane:ty; $len:literal] $part:ty, $fields:tt $simd:literal;)*) => {$(
        element!([] $ty = $ty::$value, shape::<$ty>(stringify!($ty), &fields::<$part, _>($fields)));

        impl Parts for $ty {
            type Lane = $lane;
            type Part = $part;
            type Array = [$lane; $len];
            const IS_SIMD: bool = $simd;
        }
    )*};
}

const TWO: [&str; 2] = ["x", "y"];
const THREE: [&str; 3] = ["x", "y", "z"];
const FOUR: [&str; 4] = ["x", "y", "z", "w"];
const AXES_2: [&str; 2] = ["x_axis", "y_axis"];
const AXES_3: [&str; 3] = ["x_axis", "y_axis", "z_axis"];
const AXES_4: [&str; 4] = ["x_axis", "y_axis", "z_axis", "w_axis"];

types! { ZERO:
    Vec2 [f32; 2] f32, TWO false;
    Vec3 [f32; 3] f32, THREE false;
    Vec3A [f32; 3] f32, THREE true;
    Vec4 [f32; 4] f32, FOUR true;
    DVec2 [f64; 2] f64, TWO false;
    DVec3 [f64; 3] f64, THREE false;
    DVec4 [f64; 4] f64, FOUR false;
    IVec2 [i32; 2] i32, TWO false;
    IVec3 [i32; 3] i32, THREE false;
    IVec4 [i32; 4] i32, FOUR false;
    UVec2 [u32; 2] u32, TWO false;
    UVec3 [u32; 3] u32, THREE false;
    UVec4 [u32; 4] u32, FOUR false;
    Mat2 [f32; 4] Vec2, AXES_2 true;
    Mat3 [f32; 9] Vec3, AXES_3 false;
    Mat3A [f32; 9] Vec3A, AXES_3 true;
    Mat4 [f32; 16] Vec4, AXES_4 true;
    DMat2 [f64; 4] DVec2, AXES_2 false;
    DMat3 [f64; 9] DVec3, AXES_3 false;
    DMat4 [f64; 16] DVec4, AXES_4 false;
}

types! { IDENTITY:
    Quat [f32; 4] f32, FOUR true;
    DQuat [f64; 4] f64, FOUR false;
}

types! { FALSE:
    BVec2 [bool; 2] bool, TWO false;
    BVec3 [bool; 3] bool, THREE false;
    BVec4 [bool; 4] bool, FOUR false;
}

macro_rules! relatives {
    ($($ty:ty: $shorter:ty, $longer:ty, $mask:ty;)*) => {$(
        impl Relatives for $ty {
            type Longer = $longer;
            type Shorter = $shorter;
            type Mask = $mask;
        }
        accumulators!($ty: <$ty>::ZERO, <$ty>::ONE;);
        summands!($ty: Array<$ty>, |it| it.to_array(), |numbers| <$ty>::from_array(numbers));
    )*};
}

relatives! {
    Vec2: (), Vec3, BVec2;
    Vec3: Vec2, Vec4, BVec3;
    Vec3A: Vec2, Vec4, ();
    Vec4: Vec3, (), ();
    DVec2: (), DVec3, BVec2;
    DVec3: DVec2, DVec4, BVec3;
    DVec4: DVec3, (), BVec4;
    IVec2: (), IVec3, BVec2;
    IVec3: IVec2, IVec4, BVec3;
    IVec4: IVec3, (), BVec4;
    UVec2: (), UVec3, BVec2;
    UVec3: UVec2, UVec4, BVec3;
    UVec4: UVec3, (), BVec4;
}

/// A matrix or a quaternion, and the types that go with it in its precision.
pub trait Transform: Parts {
    /// The vector of two numbers.
    type Flat: Typed;
    /// The vector of three.
    type Point: Typed;
    /// The vector of four.
    type Full: Typed;
    /// The quaternion.
    type Rotation: Typed;
}

pub(super) type Flat<T> = <T as Transform>::Flat;
pub(super) type Point<T> = <T as Transform>::Point;
pub(super) type Full<T> = <T as Transform>::Full;
pub(super) type Rotation<T> = <T as Transform>::Rotation;

macro_rules! transforms {
    ($flat:ty, $point:ty, $full:ty, $rotation:ty: $($ty:ty),*) => {$(
        impl Transform for $ty {
            type Flat = $flat;
            type Point = $point;
            type Full = $full;
            type Rotation = $rotation;
        }
    )*};
}

transforms!(Vec2, Vec3, Vec4, Quat: Quat, Mat2, Mat3, Mat3A, Mat4);
transforms!(DVec2, DVec3, DVec4, DQuat: DQuat, DMat2, DMat3, DMat4);

/// `From`, between types that have the same numbers in the same order.
macro_rules! conversions {
    (@from $source:ty, $target:ty) => {
        #[diagnostic::do_not_recommend]
        impl Convert<$source> for $target {
            const TWIN: &'static Definition = &Definition::Primitive(
                |caller, args| Ok(Lanes::of(caller, &args[0])?.into_value(<$target>::SHAPE)),
                &[],
            );
        }
    };
    ($($ty:ty: $($other:ty),*;)*) => {$($(
        conversions!(@from $ty, $other);
        conversions!(@from $other, $ty);
    )*)*};
}

conversions! {
    Vec2: [f32; 2], (f32, f32);
    Vec3: [f32; 3], (f32, f32, f32), Vec3A;
    Vec3A: [f32; 3], (f32, f32, f32);
    Vec4: [f32; 4], (f32, f32, f32, f32);
    DVec2: [f64; 2], (f64, f64);
    DVec3: [f64; 3], (f64, f64, f64);
    DVec4: [f64; 4], (f64, f64, f64, f64);
    IVec2: [i32; 2], (i32, i32);
    IVec3: [i32; 3], (i32, i32, i32);
    IVec4: [i32; 4], (i32, i32, i32, i32);
    UVec2: [u32; 2], (u32, u32);
    UVec3: [u32; 3], (u32, u32, u32);
    UVec4: [u32; 4], (u32, u32, u32, u32);
    Mat3: Mat3A;
}

conversions!(@from Quat, Vec4);
conversions!(@from DQuat, DVec4);
