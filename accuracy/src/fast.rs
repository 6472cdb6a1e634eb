//! What fast math loses on a device.

use rayon::prelude::*;
use zipwise::prelude::*;

use crate::Result;
use crate::truth::Truth;

/// The errors of one function under fast math, with arguments spread evenly over a range.
pub(crate) struct Loss {
    pub(crate) name: &'static str,
    pub(crate) range: [f64; 2],
    pub(crate) ulps: f64,
    /// The error relative to the true value, or to 1 if that is larger.
    pub(crate) error: f64,
}

macro_rules! losses {
    ($dev:ident, $count:ident: $($name:literal $range:expr, |$x:ident| $body:expr;)*) => {
        vec![$({
            let [low, high]: [f64; 2] = $range;
            let point = |at: u32| (low + (high - low) * f64::from(at) / f64::from($count)) as f32;
            let arguments: Vec<f32> = (0..=$count).into_par_iter().map(point).collect();
            let results = zip((&arguments,)).map(kernel!(|$x: f32| $body)).fast_math().to_vec($dev)?;
            Loss::new($name, [low, high], &arguments, &results, |$x: f64| $body)
        }),*]
    };
}

impl Loss {
    fn new(
        name: &'static str,
        range: [f64; 2],
        arguments: &[f32],
        results: &[f32],
        truth: fn(f64) -> f64,
    ) -> Loss {
        let errors = (arguments, results).into_par_iter().map(|(&x, &result)| {
            let truth = truth(x.into());
            let error = (f64::from(result) - truth).abs() / truth.abs().max(1.0);
            [
                Truth::for_f32(truth).error(result),
                if error.is_nan() { f64::INFINITY } else { error },
            ]
        });
        let [ulps, error] = errors.reduce(|| [0.0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
        Loss { name, range, ulps, error }
    }
}

/// Measures each function that fast math changes, at `count` points.
pub(crate) fn losses(dev: &Device, count: u32) -> Result<Vec<Loss>> {
    Ok(losses! { dev, count:
        "3 / x" [0.001, 80.0], |x| 3.0 / x;
        "sqrt" [0.001, 80.0], |x| x.sqrt();
        "exp" [-80.0, 80.0], |x| x.exp();
        "exp2" [-80.0, 80.0], |x| x.exp2();
        "ln" [0.001, 80.0], |x| x.ln();
        "log2" [0.001, 80.0], |x| x.log2();
        "log10" [0.001, 80.0], |x| x.log10();
        "log(3)" [0.001, 80.0], |x| x.log(3.0);
        "powf(5)" [-80.0, 80.0], |x| x.powf(5.0);
        "sin" [-3.2, 3.2], |x| x.sin();
        "cos" [-3.2, 3.2], |x| x.cos();
        "sin" [-80.0, 80.0], |x| x.sin_cos().0;
        "tan" [-1.5, 1.5], |x| x.tan();
        "asin" [-1.0, 1.0], |x| x.asin();
        "acos" [-1.0, 1.0], |x| x.acos();
        "atan" [-80.0, 80.0], |x| x.atan();
        "atan2(-3)" [-80.0, 80.0], |x| x.atan2(-3.0);
        "tanh" [-80.0, 80.0], |x| x.tanh();
        "asinh" [-80.0, 80.0], |x| x.asinh();
    })
}
