//! Which lowering of each operation a shader uses.

use zipwise_core::ir::Ty;

/// A way to compute `/` or `sqrt` exactly, from the fastest to the slowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FloatMethod {
    /// The driver's own operation.
    Native,
    /// The driver's estimate, corrected with fused multiply-adds.
    Refined,
    /// The same, with a check of each result that makes it exact for any estimate.
    Verified,
    /// Integer arithmetic, which is exact on any device.
    #[default]
    Integer,
}

/// A way to compute `mul_add` exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Fusion {
    Native,
    #[default]
    Emulated,
}

/// The driver's operations that keep subnormals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Kept {
    pub(super) sums: bool,
    pub(super) products: bool,
    pub(super) quotients: bool,
    pub(super) roots: bool,
    pub(super) fused: bool,
    pub(super) comparisons: bool,
    /// `floor` and `ceil`.
    pub(super) rounding: bool,
    /// From `f32` to `f64`, and back.
    pub(super) conversions: bool,
}

impl Kept {
    pub(super) const ALL: Kept = Kept {
        sums: true,
        products: true,
        quotients: true,
        roots: true,
        fused: true,
        comparisons: true,
        rounding: true,
        conversions: true,
    };
}

/// How a device computes with one float type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Lowering {
    pub(super) divide: FloatMethod,
    pub(super) root: FloatMethod,
    pub(super) fusion: Fusion,
    /// Whether `mul_add` is emulated in a wider float, and not in integers.
    pub(super) widens: bool,
    /// Whether the driver's negation and `abs` are exact. Unlike bit operations, they are free.
    pub(super) signs: bool,
    pub(super) kept: Kept,
}

/// The lowerings for `f32` and `f64`. The default is exact on any usable device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FloatPolicy {
    pub(super) lowerings: [Lowering; 2],
    /// Whether functions may be speculated. A software driver would only compile twice as long.
    pub(super) guesses: bool,
    /// Whether shaders leave the rounding mode of `f32` to the driver.
    pub(super) default_rounding: bool,
    /// Whether they leave subnormals to it.
    pub(super) may_flush: bool,
}

impl FloatPolicy {
    pub(super) fn lowering(self, ty: Ty) -> Lowering {
        self.lowerings[usize::from(ty == Ty::F64)]
    }
}
