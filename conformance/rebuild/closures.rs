// Fifty ordinary closures, for both programs.

map!(scale, |x: f32| x * 2.5 + 1.0);
map!(relu, |x: f32| x.max(0.0));
map!(leaky_relu, |x: f32| if x > 0.0 { x } else { 0.01 * x });
map!(sigmoid, |x: f32| 1.0 / (1.0 + (-x).exp()));
map!(softplus, |x: f32| (1.0 + x.exp()).ln());
map!(gelu, |x: f32| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh()));
map!(smoothstep, |x: f32| {
    let t = x.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
});
map!(quantize, |x: f32| (x * 255.0).round().clamp(0.0, 255.0) as u8);
map!(gamma, |x: f32| if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 });
map!(polynomial, |x: f64| {
    let mut sum = 0.0;
    for c in [1.0, -0.5, 0.25, -0.125] {
        sum = sum * x + c;
    }
    sum
});
map!(newton, |x: f64| {
    let mut root = x;
    for _ in 0..8 {
        root = 0.5 * (root + x / root);
    }
    root
});
map!(fahrenheit, |c: f64| c * 9.0 / 5.0 + 32.0);
map!(add, |a: f32, b: f32| a + b);
map!(hypotenuse, |a: f32, b: f32| (a * a + b * b).sqrt());
map!(squared_error, |a: f32, b: f32| (a - b) * (a - b));
map!(huber, |a: f32, b: f32| {
    let d = (a - b).abs();
    if d < 1.0 { 0.5 * d * d } else { d - 0.5 }
});
map!(angle, |y: f32, x: f32| y.atan2(x).to_degrees());
map!(ratio, |a: f64, b: f64| if b == 0.0 { 0.0 } else { a / b });
map!(inside, |x: f32, y: f32| x * x + y * y <= 1.0);
map!(escape, |cx: f32, cy: f32| {
    let (mut x, mut y, mut n) = (0.0, 0.0, 0_u32);
    while n < 100 && x * x + y * y < 4.0 {
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
        n += 1;
    }
    n
});
map!(triad, |a: f32, b: f32, c: f32| a + b * c);
map!(lerp, |a: f32, b: f32, t: f32| a + (b - a) * t);
map!(choose, |mask: bool, a: f32, b: f32| if mask { a } else { b });
map!(bill, |price: f32, count: u16, exempt: bool| {
    let net = price * count as f32;
    if exempt { net } else { net * 1.2 }
});
map!(luma, |r: u8, g: u8, b: u8| ((r as u32 * 77 + g as u32 * 150 + b as u32 * 29) >> 8) as u8);
map!(blend, |a: u8, b: u8, alpha: u8| ((a as u32 * alpha as u32 + b as u32 * (255 - alpha as u32))
    / 255) as u8);
map!(brighten, |a: u8| a.saturating_add(40));
map!(threshold, |a: u8| if a > 127 { 255_u8 } else { 0 });
map!(upper, |c: u8| c.to_ascii_uppercase());
map!(class, |c: u8| match c {
    b'0'..=b'9' => 1_u8,
    b'a'..=b'z' | b'A'..=b'Z' => 2,
    b' ' | b'\n' => 3,
    _ => 0,
});
map!(normalize, |a: u8| a as f32 / 255.0 - 0.5);
map!(difference, |a: u8, b: u8| a.abs_diff(b));
map!(hash, |x: u32| {
    let h = (x ^ x >> 16).wrapping_mul(0x85eb_ca6b);
    let h = (h ^ h >> 13).wrapping_mul(0xc2b2_ae35);
    h ^ h >> 16
});
map!(xorshift, |seed: u64| {
    let mut x = seed;
    x ^= x << 13;
    x ^= x >> 7;
    x ^= x << 17;
    x
});
map!(hamming, |a: u64, b: u64| (a ^ b).count_ones());
map!(gray, |x: u32| x ^ (x >> 1));
map!(gcd, |x: u32, y: u32| {
    let (mut a, mut b) = (x, y);
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
});
map!(collatz, |start: u64| {
    let (mut n, mut steps) = (start, 0_u32);
    while n > 1 {
        n = if n % 2 == 1 { 3 * n + 1 } else { n / 2 };
        steps += 1;
    }
    steps
});
map!(digits, |x: u32| {
    let (mut rest, mut sum) = (x, 0);
    while rest > 0 {
        sum += rest % 10;
        rest /= 10;
    }
    sum
});
map!(leap, |year: i32| year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
map!(bucket, |x: i32| x.div_euclid(16).clamp(-8, 7));
map!(revenue, |price: i64, discount: u8| price * (100 - discount as i64) / 100);
map!(select, |day: i32, count: u8| (8766..9131).contains(&day) && count < 24);
map!(life, |alive: bool, around: u8| matches!((alive, around), (true, 2) | (_, 3)));
map!(share, |a: i32, b: i32| a.checked_div(b).unwrap_or(0));
map!(mix, |a: i16, b: i16| a.saturating_add(b) / 2);
map!(dot, |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
map!(cross, |a: [f32; 3], b: [f32; 3]| [
    a[1] * b[2] - a[2] * b[1],
    a[2] * b[0] - a[0] * b[2],
    a[0] * b[1] - a[1] * b[0]
]);
map!(largest, |v: [f32; 4]| {
    let mut best = 0;
    for i in 1..4 {
        if v[i] > v[best] {
            best = i;
        }
    }
    best
});
map!(pack, |p: [u8; 4]| u32::from_le_bytes(p).rotate_left(8));

const ALL: [Run; 50] = [
    scale,
    relu,
    leaky_relu,
    sigmoid,
    softplus,
    gelu,
    smoothstep,
    quantize,
    gamma,
    polynomial,
    newton,
    fahrenheit,
    add,
    hypotenuse,
    squared_error,
    huber,
    angle,
    ratio,
    inside,
    escape,
    triad,
    lerp,
    choose,
    bill,
    luma,
    blend,
    brighten,
    threshold,
    upper,
    class,
    normalize,
    difference,
    hash,
    xorshift,
    hamming,
    gray,
    gcd,
    collatz,
    digits,
    leap,
    bucket,
    revenue,
    select,
    life,
    share,
    mix,
    dot,
    cross,
    largest,
    pack,
];
