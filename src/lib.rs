//! Kernels as Rust closures, on any Vulkan GPU or the CPU.
