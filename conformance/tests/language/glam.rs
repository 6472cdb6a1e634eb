//! Each of glam's operators and methods has glam's bits, for its scalar and its SIMD layouts.

use zipwise::glam::*;
use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

macro_rules! float_vectors {
    ($($test:ident: $ty:ident, $lane:ident, $len:literal;)*) => {$(
        #[test]
        fn $test() {
            agree!(|a: [$lane; $len], b: [$lane; $len], x: $lane| {
                let (a, b) = ($ty::from_array(a), $ty::from(b));
                let mut c = a;
                c += b;
                c *= x;
                c.y -= b.x;
                (
                    [a + b, a - x, x * b, a * b, a / b, x / a, -a, c, a.min(b), a.max(b), a.abs()],
                    [
                        a.signum(), a.copysign(b), a.recip(), a.floor(), a.ceil(), a.round(), a.trunc(),
                        a.fract(), a.fract_gl(), a.saturate(), a.lerp(b, x), a.midpoint(b), a.sqrt(),
                        a.with_x(x).with_y(b.x), a.mul_add(b, c), [a, b].iter().sum(), a.clamp(b, b.abs()),
                    ],
                    [
                        a.normalize(), a.normalize_or_zero(), a.project_onto(b), a.reject_from(b),
                        a.reflect(b), a.refract(b, x), a.move_towards(b, x), a.clamp_length_max(x),
                        a.clamp_length_min(x), a.clamp_length(x, x * 2.0),
                    ],
                    [
                        a.dot(b), a.length(), a.length_recip(), a.distance(b), a.distance_squared(b),
                        a.min_element(), a.max_element(), a.element_sum(), a.element_product(),
                    ],
                    [a == b, a.is_finite(), a.is_nan(), a.is_normalized(), a.abs_diff_eq(b, x)],
                    a.try_normalize(),
                )
            });
        }
    )*};
}

float_vectors! {
    vec2: Vec2, f32, 2;
    vec3: Vec3, f32, 3;
    vec3a: Vec3A, f32, 3;
    vec4: Vec4, f32, 4;
    dvec4: DVec4, f64, 4;
}

#[test]
fn planes_spaces_masks_and_casts() {
    agree!(|a: [f32; 3], b: [f32; 3]| {
        let (a, b) = (Vec3::new(a[0], a[1], a[2]), Vec3::from(b));
        let (p, q, less) = (a.truncate(), b.truncate(), a.cmplt(b));
        (
            [a.cross(b), Vec3::select(less, a, Vec3::X), Vec3A::from(a).cross(b.into()).into()],
            [p.perp(), p.rotate(q), Vec2::splat(p.perp_dot(q))],
            [less.any(), less.all(), a.cmpge(b).x, a.cmpne(b).any()],
            [a.as_ivec3(), a.as_uvec3().as_ivec3()],
            a.extend(b.z).with_w(1.0).as_dvec4(),
        )
    });
}

#[test]
fn integer_vectors_overflow_as_glam_does() {
    let tally = agree!(|a: [i8; 3], b: [i8; 3], x: i32| {
        let (a, b) = (IVec3::from(a.map(i32::from)), IVec3::from(b.map(i32::from)));
        (
            [a + b, a - b, -a, a.abs(), a.signum(), a.min(b), a & b],
            [a.dot(b), a.element_sum()],
            a.max_element() ^ x,
        )
    });
    assert_eq!(tally.faults, 0);
    for dev in devices() {
        let plan = indices(4).map(kernel!(|at: usize| UVec2::new(9, 2) - UVec2::splat(at as u32)));
        let error = plan.to_vec(&dev).unwrap_err();
        assert_eq!((error.kind(), error.row()), (zipwise::ErrorKind::Overflow, Some(3)));
    }
}

#[test]
fn an_overflow_in_a_method_is_placed_at_its_call() {
    for dev in devices() {
        let least = zip((&[IVec2::MIN],));
        let sizes = least.map(kernel!(|v: IVec2| v.abs())).to_vec(&dev).unwrap_err();
        let square = least.map(kernel!(|v: IVec2| v.dot(v))).to_vec(&dev).unwrap_err();
        for error in [sizes, square] {
            assert!(error.to_string().contains(file!()), "{error}");
        }
    }
}

/// Keeps a large matrix free of NaNs in most rows.
#[kernel_fn]
fn tame<T: Float>(number: i16) -> T {
    T::from_i64(number.into()) / T::from_f64(7.0)
}

macro_rules! matrices {
    ($($test:ident: $ty:ident, $vector:ident, $lane:ident, $side:literal, $len:literal;)*) => {$(
        #[test]
        fn $test() {
            agree!(|a: [i16; $len], v: [$lane; $side]| {
                let (a, v) = ($ty::from_cols_array(&a.map(tame)), $vector::from_array(v));
                let mut b = a.transpose();
                b.y_axis = v;
                ([a * b, a.inverse(), (a - b) * v.x, -a + b / v.y], a * v, a.determinant(), b.is_nan())
            });
        }
    )*};
}

matrices! {
    mat2: Mat2, Vec2, f32, 2, 4;
    mat3: Mat3, Vec3, f32, 3, 9;
    mat3a: Mat3A, Vec3A, f32, 3, 9;
    mat4: Mat4, Vec4, f32, 4, 16;
    dmat2: DMat2, DVec2, f64, 2, 4;
    dmat4: DMat4, DVec4, f64, 4, 16;
}

macro_rules! transforms {
    ($($test:ident: $quat:ident, $mat4:ident, $mat3:ident, $point:ident, $lane:ident;)*) => {$(
        #[test]
        fn $test() {
            agree!(|a: [i16; 4], b: [i16; 4], p: [$lane; 3], x: $lane| {
                let (a, b) = ($quat::from_array(a.map(tame)), $quat::from_array(b.map(tame)));
                let p = $point::from(p);
                let m = $mat4::from_rotation_translation(a, b.xyz());
                let n = $mat3::from_quat(b);
                (
                    [a * b, a.conjugate(), a.normalize(), a.lerp(b, x), a * x - b],
                    [a * p, m.transform_point3(p), m.transform_vector3(p), m.project_point3(p), n * p],
                    [n.transform_point2(p.truncate()), n.transform_vector2(p.truncate())],
                    [$mat4::from_scale(p), $mat4::from_translation(p), $mat4::from_quat(a)],
                    [a.dot(b), a.length()],
                )
            });
        }
    )*};
}

transforms! {
    single_precision_transforms: Quat, Mat4, Mat3, Vec3, f32;
    double_precision_transforms: DQuat, DMat4, DMat3, DVec3, f64;
}

#[test]
fn they_are_columns_fields_and_captures() {
    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    struct Body {
        alive: bool,
        position: Vec3A,
        velocity: Vec3,
    }
    let turn = Mat3A::from_cols(Vec3A::Y, -Vec3A::X, Vec3A::Z);
    let body = |x| Body { alive: true, position: Vec3A::new(x, 2.0, 3.0), velocity: Vec3::ONE };
    for dev in devices() {
        let mut bodies = vec![body(1.0), body(5.0)];
        let step =
            kernel!(|it: &mut Body| it.position = turn * it.position + Vec3A::from(it.velocity));
        zip((&mut bodies,)).for_each(&dev, step).unwrap();
        assert_eq!(bodies[1], Body { position: Vec3A::new(-1.0, 6.0, 4.0), ..body(0.0) });
        let positions = zip((&bodies,)).map(kernel!(|it: Body| it.position));
        assert_eq!(positions.sum(&dev).unwrap(), Vec3A::new(-2.0, 8.0, 8.0));
    }
}
