//! The functions for `f32`.

type F = f32;
type U = u32;

#[path = "../arcs.rs"]
pub(super) mod arcs;
#[path = "../circular.rs"]
pub(super) mod circular;
#[path = "../exponential.rs"]
pub(super) mod exponential;
mod fitted;
#[path = "../format.rs"]
mod format;
#[path = "../gaussian.rs"]
pub(super) mod gaussian;
#[path = "../hyperbolic.rs"]
pub(super) mod hyperbolic;
#[path = "../integer.rs"]
pub(super) mod integer;
#[path = "../logarithm.rs"]
pub(super) mod logarithm;
#[path = "../methods.rs"]
mod methods;
#[path = "../pair.rs"]
mod pair;
#[path = "../power.rs"]
pub(super) mod power;
#[path = "../refined.rs"]
pub(super) mod refined;
#[path = "../subnormal.rs"]
pub(super) mod subnormal;
#[path = "../words.rs"]
mod words;
