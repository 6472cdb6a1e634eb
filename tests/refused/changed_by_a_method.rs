use zipwise::prelude::*;

fn main() {
    let mut order = [1, 2, 3];
    kernel!(|at: usize| order.swap(at, 0));
}
