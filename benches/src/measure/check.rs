//! Outputs, and how a contestant's is held against the CPU reference.

use rayon::prelude::*;
use zipwise::{Array, Device, Element, bf16, f16};
use zipwise_peer::probe_positions;

use crate::Result;

/// An element of an output.
pub(crate) trait Value: Element + Copy + Default + Send + Sync {
    /// How far a peer's probe may be off, relative to the larger of the reference and 1.
    const TOLERANCE: f64 = 1e-3;

    /// The number that peers report for this value.
    fn probe(self) -> f64;

    /// A number that changes whenever the value does.
    fn fingerprint(self) -> u64 {
        self.probe().to_bits()
    }
}

macro_rules! numbers {
    ($($ty:ty: $tolerance:expr),*) => {$(
        impl Value for $ty {
            const TOLERANCE: f64 = $tolerance;

            fn probe(self) -> f64 {
                self as f64
            }

            fn fingerprint(self) -> u64 {
                self.to_le_bytes().iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
        }
    )*};
}

numbers!(u8: 0.0, u32: 0.0, u64: 0.0, usize: 0.0, i64: 0.0, f32: 1e-3, f64: 1e-9);

macro_rules! halves {
    ($($ty:ty),*) => {$(
        impl Value for $ty {
            const TOLERANCE: f64 = 2.0 * <$ty>::EPSILON.to_f64_const();

            fn probe(self) -> f64 {
                self.to_f64()
            }
        }
    )*};
}

halves!(f16, bf16);

/// What is kept of an output to compare it with others.
pub(crate) struct Summary {
    /// Covers every value and its position.
    hash: u64,
    pub(super) probes: Vec<f64>,
    /// One for each probe.
    tolerances: Vec<f64>,
}

impl Summary {
    fn of<T: Value>(values: &[T]) -> Self {
        let mix = |(index, value): (usize, &T)| {
            let x = value.fingerprint() ^ (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let x = (x ^ (x >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
            x ^ (x >> 32)
        };
        Self {
            hash: values.par_iter().enumerate().map(mix).reduce(|| 0, u64::wrapping_add),
            probes: probe_positions(values.len()).map(|at| values[at].probe()).collect(),
            tolerances: probe_positions(values.len()).map(|_| T::TOLERANCE).collect(),
        }
    }

    /// Fails unless `other` has the same bits in every row.
    pub(super) fn expect_same(&self, other: &Self) -> Result<()> {
        self.expect_close(&other.probes)?;
        if self.hash != other.hash {
            return Err("its bits differ from the CPU reference's".into());
        }
        Ok(())
    }

    /// Fails unless the probes agree, but for rounding.
    pub(super) fn expect_close(&self, probes: &[f64]) -> Result<()> {
        if probes.len() != self.probes.len() {
            return Err(
                format!("it gave {} probes, not {}", probes.len(), self.probes.len()).into()
            );
        }
        let close = |got: f64, want: f64, by: f64| (got - want).abs() <= by * want.abs().max(1.0);
        let mut all = probes.iter().zip(&self.probes).zip(&self.tolerances);
        match all.find(|((got, want), by)| !close(**got, **want, **by)) {
            Some(((got, want), _)) => {
                Err(format!("it gave {got} where the CPU reference has {want}").into())
            }
            None => Ok(()),
        }
    }
}

/// Where a workload's call puts its result.
pub(crate) trait Output {
    /// The same output for data that stays on a device.
    type Resident: Output;

    fn resident(&self, dev: &Device) -> Result<Self::Resident>;

    /// Forgets the last contestant's result.
    fn clear(&mut self) -> Result<()>;

    /// Brings a result that a call left on the device to host memory.
    fn fetch(&mut self) -> Result<()> {
        Ok(())
    }

    fn summary(&self) -> Result<Summary>;
}

impl<T: Value> Output for Vec<T> {
    type Resident = Array<T>;

    fn resident(&self, dev: &Device) -> Result<Array<T>> {
        Ok(dev.filled(self.len(), T::default())?)
    }

    fn clear(&mut self) -> Result<()> {
        self.par_chunks_mut(1 << 16).for_each(|chunk| chunk.fill(T::default()));
        Ok(())
    }

    fn summary(&self) -> Result<Summary> {
        Ok(Summary::of(self))
    }
}

impl<T: Value> Output for Array<T> {
    type Resident = Self;

    fn resident(&self, dev: &Device) -> Result<Self> {
        Ok(dev.filled(self.len(), T::default())?)
    }

    /// An array serves one contestant only.
    fn clear(&mut self) -> Result<()> {
        Ok(())
    }

    fn summary(&self) -> Result<Summary> {
        Ok(Summary::of(&self.to_vec()?))
    }
}

impl<A: Output, B: Output> Output for (A, B) {
    type Resident = (A::Resident, B::Resident);

    fn resident(&self, dev: &Device) -> Result<Self::Resident> {
        Ok((self.0.resident(dev)?, self.1.resident(dev)?))
    }

    fn clear(&mut self) -> Result<()> {
        self.0.clear().and(self.1.clear())
    }

    fn summary(&self) -> Result<Summary> {
        let (mut first, second) = (self.0.summary()?, self.1.summary()?);
        first.hash ^= second.hash.rotate_left(1);
        first.probes.extend(second.probes);
        first.tolerances.extend(second.tolerances);
        Ok(first)
    }
}

/// The result of the last call, if each makes a new one.
impl<O: Output> Output for Option<O> {
    type Resident = Self;

    fn resident(&self, _: &Device) -> Result<Self> {
        Ok(None)
    }

    fn clear(&mut self) -> Result<()> {
        *self = None;
        Ok(())
    }

    fn summary(&self) -> Result<Summary> {
        self.as_ref().ok_or("no call has run")?.summary()
    }
}

/// A reduction's result.
#[derive(Default)]
pub(crate) struct Total<T>(pub(crate) T);

impl<T: Value> Output for Total<T> {
    type Resident = Self;

    fn resident(&self, _: &Device) -> Result<Self> {
        Ok(Self::default())
    }

    fn clear(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }

    fn summary(&self) -> Result<Summary> {
        Ok(Summary::of(&[self.0]))
    }
}

/// The result of a call that allocates it: an array from zipwise, or a `Vec` from a peer.
#[derive(Default)]
pub(crate) struct Collected<T: Value> {
    array: Option<Array<T>>,
    pub(crate) host: Vec<T>,
}

impl<T: Value> Collected<T> {
    /// Drops the last result first, as a loop in a program would.
    pub(crate) fn renew(
        &mut self,
        call: impl FnOnce() -> zipwise::Result<Array<T>>,
    ) -> zipwise::Result<()> {
        self.array = None;
        self.array = Some(call()?);
        Ok(())
    }
}

impl<T: Value> Output for Collected<T> {
    type Resident = Self;

    fn resident(&self, _: &Device) -> Result<Self> {
        Ok(Self::default())
    }

    fn clear(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }

    fn fetch(&mut self) -> Result<()> {
        if let Some(array) = self.array.take() {
            self.host.resize(array.len(), T::default());
            array.copy_to(&mut self.host)?;
        }
        Ok(())
    }

    fn summary(&self) -> Result<Summary> {
        self.array.as_ref().map_or_else(|| self.host.summary(), Output::summary)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_bit_between_the_probes_fails_the_exact_check_only() {
        let mut values: Vec<f32> = (0..10_000).map(|i| i as f32).collect();
        let reference = Summary::of(&values);
        assert!(reference.expect_same(&Summary::of(&values)).is_ok());
        values[1] = values[1].next_up();
        assert!(reference.expect_same(&Summary::of(&values)).is_err());
        assert!(reference.expect_close(&Summary::of(&values).probes).is_ok());
    }

    #[test]
    fn wrong_missing_and_nan_probes_fail() {
        let reference = Summary::of(&[1.0_f32, 200.0]);
        assert!(reference.expect_close(&[1.0, 200.01]).is_ok());
        for probes in [&[1.0, 201.0][..], &[1.0], &[f64::NAN, 200.0]] {
            assert!(reference.expect_close(probes).is_err(), "{probes:?}");
        }
        assert!(Summary::of(&[4_000_000_u32]).expect_close(&[4_000_001.0]).is_err());
    }
}
