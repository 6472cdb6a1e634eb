use zipwise::prelude::*;

fn main() {
    kernel!(|x| x);
    kernel!(|x: &f32| *x);
    kernel!(|x: f32| println!("{x}"));
    kernel!(|n: usize| vec![0; n].len());
    kernel!(|x: f32| {
        let square = |y: f32| y * y;
        square(x)
    });
    kernel!(|v: [f32; 3]| v.iter().map(|x| x * x).sum::<f32>());
    kernel!(|n: u32| (0..n).fold(0, |a, b| a + b));
    kernel!(|n: u32| {
        for i in (0..n).filter(|i| i % 2 == 0) {}
    });
    kernel!(|x: u64| (x as u128 * 3) as u64);
    kernel!(|x: u8| x == 'a' as u8);
    kernel!(|v: [f32; 3]| unsafe { *v.get_unchecked(0) });
    kernel!(|a: &mut f32, b: f32| {
        let mut other = b;
        *(if b < 0.0 { &mut other } else { a }) = 0.0;
    });
    kernel!(|x: f32| {
        fn inner() {}
        x
    });
    kernel!(f32::sqrt);
}
