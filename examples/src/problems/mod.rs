//! The problems that the whole programs solve: each one's input, and a solution with rayon alone. That
//! solution checks the program's answer, and is its peer on the CPU.

pub mod kmeans;
pub mod nas_cg;
pub mod nas_mg;
mod nas_random;
pub mod nbody;
pub mod pagerank;
pub mod q3;
pub mod softmax;
