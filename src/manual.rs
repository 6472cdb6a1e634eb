//! The pages of the manual, so that their examples run as doctests.

#[doc = include_str!("../docs/guide.md")]
mod guide {}

#[doc = include_str!("../docs/algorithms.md")]
mod algorithms {}

#[doc = include_str!("../docs/runtime.md")]
mod runtime {}

#[doc = include_str!("../docs/vulkan.md")]
mod vulkan {}
#[doc = include_str!("../docs/kernel-language.md")]
mod kernel_language {}

#[doc = include_str!("../docs/math.md")]
mod math {}

#[doc = include_str!("../docs/numpy.md")]
mod numpy {}
