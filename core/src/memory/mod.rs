//! Memory without its element type: layouts, buffers, and borrows of them.

pub mod bind;
mod bits;
pub mod foreign;
mod host;
mod raw;
pub mod shape;
mod show;
mod storage;
pub mod tag;

pub use bits::{read_bits, write_bits};
pub use host::{HostBuffer, byte_len};
pub use raw::{CPU_NAME, Mirror, RawArray, host_bytes_held};
pub use storage::{Bytes, Storage};
