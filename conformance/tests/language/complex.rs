//! num-complex's numbers have that crate's bits.

use zipwise::num_complex::{Complex, Complex32, Complex64};
use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[test]
fn operators() {
    agree!(|p: [f32; 4], x: f32| {
        let (a, b) = (Complex::new(p[0], p[1]), Complex { re: p[2], im: p[3] });
        let mut c = a;
        c *= b;
        c += x;
        c.im -= 1.0;
        (
            [a + b, a - b, a * b, a / b, -a, &a * &b, c],
            [a + x, a - x, a * x, a / x, x + a, x - a, x * a, x / a],
            a == b,
            Complex::from(x),
        )
    });
}

#[test]
fn methods() {
    agree!(|p: [f64; 2], x: f64, n: i8| {
        let a = Complex64::new(p[0], p[1]);
        (
            [a.conj(), a.inv(), a.scale(x), a.unscale(x), a.powi(n.into()), a.powu(n as u8 as u32)],
            [a.norm_sqr(), a.l1_norm()],
            [a.is_nan(), a.is_finite(), a.is_infinite()],
            [a, Complex::i(), a].iter().sum::<Complex64>(),
            (1..4).map(|k| a * k as f64).product::<Complex64>(),
        )
    });
}

#[test]
fn they_are_columns_and_captures() {
    let turn = Complex32::i();
    for dev in devices() {
        let mut points = vec![Complex32::new(1.0, 2.0), Complex32::new(3.0, -4.0)];
        zip((&mut points,)).for_each(&dev, kernel!(|z: &mut Complex32| *z *= turn)).unwrap();
        assert_eq!(points, [Complex::new(-2.0, 1.0), Complex::new(4.0, 3.0)]);
        assert_eq!(zip((&points,)).sum(&dev).unwrap(), Complex::new(2.0, 4.0));
    }
}

#[test]
fn an_inverse_of_integers_takes_the_norm_first() {
    for dev in devices() {
        let numbers = [Complex::new(200, i16::MIN)];
        let inverses = zip((&numbers,)).map(kernel!(|z: Complex<i16>| z.inv()));
        let error = inverses.to_vec(&dev).unwrap_err();
        assert!(error.to_string().starts_with("attempt to multiply with overflow"), "{error}");
    }
}
