//! The parts of the suite whose code the optimiser changes most. Only a release build has them.
#![cfg(not(debug_assertions))]

#[path = "suite/common/mod.rs"]
#[expect(dead_code, reason = "the rest of the suite uses it")]
mod common;
#[path = "suite/cpu.rs"]
mod cpu;
#[path = "suite/device_faults.rs"]
mod device_faults;
#[path = "suite/grids.rs"]
mod grids;
#[path = "suite/math.rs"]
mod math;
