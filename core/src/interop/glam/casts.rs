//! The casts between glam's vectors, such as `as_ivec3`.

use glam::*;
use zipwise_macros::intrinsics;

use super::types::Parts;
use crate::interop::lanes::Lanes;

macro_rules! casts {
    ($($name:ident: $method:ident -> $target:ident, from $($source:ident)*;)*) => {$(
        /// One cast of each number, as `as` does it.
        #[intrinsics(lanes, $($source),*)]
        pub trait $name: Parts {
            fn $method(self) -> $target {
                self
            }
        }
    )*};
}

casts! {
    AsVec2: as_vec2 -> Vec2, from DVec2 IVec2 UVec2;
    AsDVec2: as_dvec2 -> DVec2, from Vec2 IVec2 UVec2;
    AsIVec2: as_ivec2 -> IVec2, from Vec2 DVec2 UVec2;
    AsUVec2: as_uvec2 -> UVec2, from Vec2 DVec2 IVec2;
    AsVec3: as_vec3 -> Vec3, from DVec3 IVec3 UVec3;
    AsDVec3: as_dvec3 -> DVec3, from Vec3 IVec3 UVec3 Vec3A;
    AsIVec3: as_ivec3 -> IVec3, from Vec3 DVec3 UVec3 Vec3A;
    AsUVec3: as_uvec3 -> UVec3, from Vec3 DVec3 IVec3 Vec3A;
    AsVec4: as_vec4 -> Vec4, from DVec4 IVec4 UVec4;
    AsDVec4: as_dvec4 -> DVec4, from Vec4 IVec4 UVec4;
    AsIVec4: as_ivec4 -> IVec4, from Vec4 DVec4 UVec4;
    AsUVec4: as_uvec4 -> UVec4, from Vec4 DVec4 IVec4;
}
