//! glam's vectors, matrices and quaternions, with their operators and exact methods.

mod casts;
mod formulas;
mod matrices;
mod operators;
mod quaternions;
mod types;
mod vectors;

pub(crate) mod methods {
    pub use super::casts::{
        AsDVec2 as _, AsDVec3 as _, AsDVec4 as _, AsIVec2 as _, AsIVec3 as _, AsIVec4 as _,
        AsUVec2 as _, AsUVec3 as _, AsUVec4 as _, AsVec2 as _, AsVec3 as _, AsVec4 as _,
    };
    pub use super::matrices::{
        Matrix2Methods as _, Matrix3Methods as _, Matrix4Methods as _, MatrixMethods as _,
        WideMatrix3Methods as _,
    };
    pub use super::quaternions::{QuaternionMethods as _, WideQuaternionMethods as _};
    pub use super::vectors::{
        ComparedVectorMethods as _, FloatVectorMethods as _, IntegerVectorMethods as _,
        MaskMethods as _, PlaneMethods as _, SignedVectorMethods as _, SpaceMethods as _,
        Vector2Methods as _, Vector3Methods as _, Vector4Methods as _, VectorMethods as _,
    };
}
