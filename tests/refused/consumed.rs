use zipwise::prelude::*;

fn main() {
    kernel!(|x: u32| {
        let mut steps = 0..x;
        let rest = || {
            steps.next();
            steps.sum::<u32>()
        };
        steps = 5..9;
        rest() + steps.start
    });
    kernel!(|x: u32| {
        let mut first = None;
        for round in 0..3 {
            let mut steps = round..x;
            first = first.or(Some(|| {
                steps.next();
                steps.sum::<u32>()
            }));
        }
        first.map_or(0, |rest| rest())
    });
    kernel!(|x: u32| {
        let summing = |steps: std::ops::Range<u32>| move || steps.sum::<u32>();
        let mut sum = summing(0..x);
        let later = || sum();
        sum = summing(5..9);
        later() + sum()
    });
}
