#![doc = include_str!("../README.md")]

// The macros name the library as its users do.
extern crate self as zipwise;

mod algorithms;
mod arrays;
mod check;
mod device;
mod internals;
mod jagged;
#[cfg(doctest)]
mod manual;
mod pending;
mod plan;
mod primitives;
#[cfg(feature = "shader")]
pub mod shader;

#[cfg(feature = "arrow")]
pub use arrow_array;
#[cfg(feature = "glam")]
pub use glam;
#[cfg(feature = "ndarray")]
pub use ndarray;
#[cfg(feature = "num-complex")]
pub use num_complex;
#[cfg(feature = "arrow")]
pub use zipwise_core::interop::arrow::{IntoArrow, Nullable, nullable};

pub use algorithms::segments::Segments;
pub use check::Report;
pub use device::{Device, DeviceInfo, DeviceKind, DeviceLimits, PassedOver};
pub use frunk::{HList, hlist};
pub use half::{bf16, f16};
pub use jagged::Jagged;
pub use pending::Pending;
pub use plan::{Plan, transform};
pub use zipwise_core::call::Stats;
pub use zipwise_core::element::array::{Array, ArraySlice, ArraySliceMut};
pub use zipwise_core::element::checked::Checked;
pub use zipwise_core::element::{Capture, Element, StandIn};
pub use zipwise_core::error::{Error, ErrorKind, Result};
pub use zipwise_core::grid::{AsCells, Edge, Grid, Grid3, Sample};
pub use zipwise_core::lang::kernel::Kernel;
pub use zipwise_core::lang::key::Key;
pub use zipwise_core::lang::number::{Float, Integer, Number};
pub use zipwise_core::plan::Position;
pub use zipwise_core::plan::outputs::Outputs;
pub use zipwise_core::plan::{Inputs, indices, indices_2d, indices_3d, zip};
pub use zipwise_macros::{Capture, Element, kernel, kernel_fn};

/// The float function that std lacks. The others are methods, as in ordinary Rust.
pub mod math {
    pub use zipwise_core::math::erf;
}

/// Random numbers for kernels.
pub mod random {
    pub use zipwise_core::math::{Philox, philox4x32};
}

/// The types of plans, and of what they give. Programs seldom name them.
pub mod plans {
    pub use zipwise_core::element::row::{Arrays, InPlace, Value, Vecs};
    pub use zipwise_core::plan::Addressed;
    pub use zipwise_core::plan::sums::Summands;

    pub use crate::algorithms::expand::Expanded;
    pub use crate::algorithms::scatter_add::Addends;
    pub use crate::plan::{Pair, Sides};
    pub use zipwise_core::plan::{FastMath, Filter, Indices, Indices2d, Indices3d, Map, Zip};
}

/// Everything that most programs need: `use zipwise::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "arrow")]
    pub use crate::nullable;
    pub use crate::{
        Array, Capture, Device, Edge, Element, Error, ErrorKind, Float, Grid, Grid3, HList, Inputs,
        Integer, Jagged, Kernel, Number, Outputs, Pending, Plan, Report, Segments, StandIn, bf16,
        f16, hlist, indices, indices_2d, indices_3d, kernel, kernel_fn, transform, zip,
    };
}

/// Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use zipwise_core::__private::*;

    pub use crate::device::testing;

    /// What `zipwise-mpi` builds on.
    pub mod internals {
        pub use crate::internals::*;
    }
}
