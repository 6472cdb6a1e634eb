use zipwise::prelude::*;

fn main() {
    kernel!(|x: u32| {
        #[cfg(debug_assertions)]
        assert!(x > 0);
        x
    });
}
