//! For the processors that listings are not compiled for. Their rows are always native.

use super::listing::Listing;
use super::runs::Progress;

pub(crate) type Frame = Vec<u8>;

pub(crate) struct Executable {
    pub(crate) width: usize,
    never: std::convert::Infallible,
}

impl Executable {
    pub(crate) fn is_supported() -> bool {
        false
    }

    pub(crate) fn new(_: &Listing, _parts: u32) -> Option<Executable> {
        None
    }

    pub(crate) unsafe fn run(&self, _: &mut Frame, _inputs: &[u64]) -> Progress {
        match self.never {}
    }
}
