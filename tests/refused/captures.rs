use zipwise::prelude::*;

struct Plain {
    gain: f32,
}

fn main() {
    let (mut total, mut counts) = (0.0, vec![0; 4]);
    kernel!(|x: f32| total += x);
    kernel!(|at: usize| counts[at] = 1);

    let (name, plain) = (String::new(), Plain { gain: 2.0 });
    kernel!(|at: usize| at + name.len());
    kernel!(|x: f32| {
        let whole = &plain;
        x * whole.gain
    });
}
