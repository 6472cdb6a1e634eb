//! What the measurements need to know about `f32` and `f64`.

/// A float format.
pub(crate) trait Real: zipwise::Element + Copy + Send + Sync + std::fmt::LowerExp {
    /// The type's name.
    const NAME: &str;
    /// The bits of its significand.
    const DIGITS: u32;
    /// Its least normal number.
    const LEAST_NORMAL: f64;
    /// Its greatest number.
    const GREATEST: f64;

    /// The nearest float of this format.
    fn narrow(x: f64) -> Self;
    /// The same number as an `f64`.
    fn widen(self) -> f64;
    /// The float with the low bits of `bits`.
    fn with_bits(bits: u64) -> Self;
    /// Its bits.
    fn bits(self) -> u64;
}

macro_rules! real {
    ($($float:ident $word:ident),*) => {$(
        impl Real for $float {
            const NAME: &str = stringify!($float);
            const DIGITS: u32 = $float::MANTISSA_DIGITS;
            const LEAST_NORMAL: f64 = $float::MIN_POSITIVE as f64;
            const GREATEST: f64 = $float::MAX as f64;

            fn narrow(x: f64) -> Self {
                x as $float
            }

            fn widen(self) -> f64 {
                self.into()
            }

            fn with_bits(bits: u64) -> Self {
                $float::from_bits(bits as $word)
            }

            fn bits(self) -> u64 {
                self.to_bits().into()
            }
        }
    )*};
}

real!(f32 u32, f64 u64);
