use zipwise::prelude::*;

fn main() {
    kernel!(|x| x);
    kernel!(|x: &f32| *x);
    kernel!(|x: f32| println!("{x}"));
    kernel!(|n: usize| vec![0; n].len());
    kernel!(|v: [f32; 3]| unsafe { *v.get_unchecked(0) });
    kernel!(f32::sqrt);
    kernel!(|x: u8| {
        let (a, b) = ([x, 1], [9, 8]);
        let mut pointer = &a;
        pointer[{
            pointer = &b;
            0
        }]
    });
    macro_rules! difference {
        ($other:ident) => {
            kernel!(|x: i32| {
                let ((a, $other, true) | ($other, a, false)) = (1, 9, x > 2);
                a - $other
            })
        };
    }
    difference!(a);
    kernel!(|x: i32| 'early: {
        if x > 2 {
            break 'early 1 << 31;
        }
        7
    } as u64);
    kernel!(|x: i32| match (Some((x, 2)), (3, 4)) {
        (Some((a, _) | (_, a)), (b, _) | (_, b)) if a + b == 5 => a,
        _ => 9,
    });
    kernel!(|x: i32| Ord::max(x, 3));
    #[allow(unused_imports)]
    use Option::Some as Just;
    kernel!(|x: i32| match (Some((x, 2)), (3, 4)) {
        (Some((a, _)) | Just((_, a)), (b, _) | (_, b)) if a + b == 5 => a,
        _ => 9,
    });
    kernel!(|x: f32, y: u8| match (x, y) {
        (0.0, 1) => 1,
        (-0.0, 0) => 2,
        (-1e-60, 2) => 4,
        _ => 3,
    });
}
