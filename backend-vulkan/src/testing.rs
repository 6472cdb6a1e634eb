//! Devices for this crate's tests, under the validation layers.

use std::sync::LazyLock;

use crate::{Adapter, Gpu, Options};

fn open(change: fn(Options) -> Options) -> Gpu {
    let options = change(Options::from_env(true).unwrap());
    Adapter::all(&options).unwrap()[0].open_separate().unwrap()
}

/// The best device.
pub(crate) fn gpu() -> Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| open(|options| options));
    GPU.clone()
}

/// The same, with tiny limits and staging.
pub(crate) fn tight_gpu() -> Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| open(Options::tight));
    GPU.clone()
}
