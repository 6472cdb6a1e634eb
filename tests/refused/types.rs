use zipwise::prelude::*;

#[derive(Clone, Copy, Element)]
struct Angle(f32);

impl PartialEq for Angle {
    fn eq(&self, other: &Angle) -> bool {
        self.0 % 360.0 == other.0 % 360.0
    }
}

fn main() {
    let table = vec![1.0_f32];
    kernel!(|x: f32, n: u32| x * n);
    kernel!(|x: f32| x * 2);
    kernel!(|at: u32| table[at]);
    kernel!(|x: f32| x.cube());
    kernel!(|x: f32| x + missing);
    kernel!(|x: f32| if x > 0.0 { 1 } else { x });
    kernel!(|a: Angle, b: Angle| a == b);
    zip((&table,)).map(kernel!(|x: f64| x));
    zip((&table,)).map(|x: f32| x);
}

#[kernel_fn]
struct Counted(u32);

impl Clone for Counted {
    fn clone(&self) -> Counted {
        Counted(self.0 + 1)
    }
}

fn cycled() {
    kernel!(|x: u32| std::iter::once(Counted(x)).cycle().nth(2).is_some());
}
