//! Code as people write it, with no one construct in mind.

mod items;

use items::*;
use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[test]
fn a_vector_type() {
    agree!(|x: f32, y: f32| {
        let mut v = V3::new(x, y, 1.);
        v.scale(2.);
        *v.x_mut() += 1.;
        let n = v.normalized().unwrap_or(V3::ZERO);
        (n.get(1), v.clamp(1., 2.).min(n))
    });
}

#[test]
fn a_matrix_with_const_generics() {
    let m = Mat { m: [[1., 2.], [3., 4.], [5., 6.]] };
    agree!(|v: [f32; 2]| m.apply(v));
}

#[test]
fn small_helpers() {
    agree!(|a: u64, b: u64, x: Real| {
        nothing();
        (
            gcd(a, b),
            minmax(a, 3).0,
            lerp(x, 1., 0.3),
            horner(COEFFS, x as f64),
            refsum(&[x, 1.]),
            swap_pair((1, a as u8)).0,
        )
    });
}

#[test]
fn a_pixel_through_an_alias() {
    agree!(|p: Rgb| {
        let [r, g, b] = p;
        let l = (0.299 * r as f32 + 0.587 * g as f32 + 0.114 * b as f32).round() as u8;
        [l; 3]
    });
}

#[test]
fn stencils_over_constant_tables() {
    agree!(|x: i8, y: i8| {
        let mut s = 0.;
        for dy in -1..=1 {
            for dx in -1i32..=1 {
                s += KERNEL[(dy + 1) as usize][(dx + 1) as usize] * (x as i32 + dx) as f32;
            }
        }
        let mut n = 0;
        for (dx, dy) in DIRS {
            n += dx * x as i32 + dy * y as i32;
        }
        for &(dx, _) in &DIRS {
            n += dx;
        }
        for (dx, dy) in [(1, 2), (3, 4)].iter() {
            n += dx * dy;
        }
        (s / 16., n)
    });
}

#[test]
fn a_checksum() {
    agree!(|w: u32| {
        let mut c = !0u32;
        for b in w.to_le_bytes() {
            c = CRC[((c ^ b as u32) & 0xFF) as usize] ^ (c >> 8);
        }
        !c
    });
}

#[test]
fn the_rule_of_life() {
    agree!(|n: u8, alive: bool| {
        let c = if alive { Cell::Alive } else { Cell::default() };
        match (c, n) {
            (Cell::Alive, 2 | 3) | (Cell::Dead, 3) => Cell::Alive,
            _ => Cell::Dead,
        }
    });
}

#[test]
fn a_newtype() {
    agree!(|n: u32| (
        match Id(n) {
            ROOT => 0,
            Id(1..=3) => 1,
            Id(k) => k,
        },
        MAYBE.unwrap_or(1),
        Id(n) != ROOT,
        n.checked_sub(1).map(|n| Id(n)).unwrap_or(ROOT)
    ));
}

#[test]
fn a_stack() {
    agree!(|a: u8| {
        let (mut st, mut len) = ([0; 8], 0);
        push(&mut st, &mut len, a);
        push(&mut st, &mut len, 1);
        while len > 0 {
            len -= 1;
            st[len] /= 2;
        }
        (st, *first(&st, &st[1..]), pick(a > 1, 1.5, 2.5))
    });
}

#[test]
fn a_result_with_a_question_mark() {
    agree!(|a: u8| twice(a).unwrap_or(99));
}

#[test]
fn the_nearest_of_several() {
    agree!(|a: u8| {
        let mut best = f32::MAX;
        let mut at = usize::MAX;
        for i in 0..N {
            let d = (a as f32 - i as f32).abs();
            if d < best {
                best = d;
                at = i
            }
        }
        (at, best)
    });
}

#[test]
fn references_to_references() {
    agree!(|a: u8| {
        let t = (a, (1.0, [2, 3]));
        let r = &t;
        let rr = &r;
        (rr.1.1[1], r.0, **rr == t, (*r).1.0)
    });
}

#[test]
fn arms_that_return() {
    agree!(|a: u8| -> u8 {
        let x = match a {
            0 => return 1,
            1 => {
                return 2;
            }
            _ => a,
        };
        let y: u8 = loop {
            break x;
        };
        if y > 9 { return y } else { return 0 }
    });
}

#[test]
fn arms_that_are_statements() {
    agree!(|a: u8| {
        let mut x = a;
        match a {
            0 => x += 1,
            1 => {}
            2 => (),
            _ => x = 0,
        }
        if x == 1 {
            x = 5
        };
        x
    });
}

#[test]
fn methods_by_path_and_on_literals() {
    agree!(|a: u8, x: f32| (
        f32::max(x, 0.).sqrt() + 1.,
        u8::MAX - a,
        <u8>::pow(2, 3),
        2u32.pow(a as u32 % 5),
        2f32.powi(2),
        i32::from(a).pow(2)
    ));
}

#[test]
fn counters_without_a_type() {
    agree!(|a: u8| {
        let mut n = 0;
        for _ in 0..a {
            n += 1
        }
        let mut k = 10;
        k = k.min(n);
        let z = 5;
        (k + z.max(n), u8::BITS)
    });
}

#[test]
fn a_table_of_structs() {
    let t = vec![V3::ZERO, V3::new(1., 2., 3.)];
    agree!(|i: usize| {
        let v = &t[i % 2];
        let mut s = 0.;
        for p in &t {
            s += p.dot(v) + p.length();
        }
        for V3 { x, .. } in t.iter() {
            s += x;
        }
        if let Some(&V3 { y, .. }) = t.get(i) {
            s += y
        }
        if let Some(p) = t.get(i) {
            s += p.z
        }
        (s, t[i % 2].x, t.first().map_or(0., |p| p.y))
    });
}

#[test]
fn a_bubble_sort() {
    agree!(|a: [u8; 4]| {
        let mut a = a;
        for i in 0..4 {
            for j in 0..3 - i.min(3usize) {
                if a[j] > a[j + 1] {
                    a.swap(j, j + 1)
                }
            }
        }
        u32::from_be_bytes(a)
    });
}

#[test]
fn variants_by_path() {
    agree!(|a: u8| {
        let x: Option<(u8, bool)> = None;
        let y = Option::<u8>::None;
        let z = Option::Some(a);
        x.is_none() && y < z
    });
}

#[test]
fn empty_things() {
    agree!(|a: u8| {
        let big = [a; 0];
        let mut s = 0;
        for v in big {
            s += v
        }
        let u = ();
        let () = u;
        s + big.len() as u8
    });
}

#[test]
fn references_in_variables() {
    agree!(|a: [f32; 4]| {
        let mut m = &a[0];
        for v in &a {
            if v > m {
                m = v
            }
        }
        let mut k = [0u8; 3];
        let r = &mut k;
        r[1] = 2;
        for v in r.iter_mut() {
            *v += 1
        }
        for v in &mut *r {
            *v *= 2
        }
        (*m, k)
    });
}

#[test]
fn methods_of_a_mutable_column() {
    for dev in devices() {
        let mut v = vec![1u32, 2];
        zip((&mut v,))
            .for_each(
                &dev,
                kernel!(|x: &mut u32| {
                    let old = *x;
                    *x = x.pow(2) + x.count_ones();
                    if *x > 3 {
                        *x -= old
                    }
                }),
            )
            .unwrap();
        assert_eq!(v, [2, 3]);
    }
}

#[test]
fn matches_on_options() {
    agree!(|a: u8| {
        let o = a.checked_sub(2);
        let s = match o {
            Some(0) | None => 0,
            Some(n) => n,
        };
        let t = if let Some(1..=4) = o {
            1
        } else if o == None {
            2
        } else {
            3
        };
        let w = match &o {
            Some(v) => *v,
            &None => 0,
        };
        (s, t, w)
    });
}

#[test]
fn floats_in_conditions() {
    agree!(|x: f32| {
        let mut i = 0;
        while (i as f32) < x && i < 9 {
            i += 1
        }
        let c = if x.is_nan() { f32::NAN } else { 1e3 };
        (
            i,
            c,
            (0.0..1.0).contains(&x),
            x.partial_cmp(&1.0).unwrap_or(std::cmp::Ordering::Less).is_lt(),
        )
    });
}
