//! Places, receivers and arguments are evaluated in Rust's order.

use std::ops::AddAssign;

use zipwise::prelude::*;
use zipwise_conformance::agree;

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct V(u32);

#[kernel_fn]
impl AddAssign for V {
    fn add_assign(&mut self, other: V) {
        self.0 = self.0 * 10 + other.0;
    }
}

#[kernel_fn]
pub(crate) fn next(count: &mut usize) -> usize {
    *count += 1;
    *count - 1
}

#[test]
fn ref_mut_borrows_the_place_itself() {
    agree!(|i: usize| {
        let (mut a, mut options, mut named) = ([1, 2], [Some(1), None], [V(1), V(2)]);
        let ref mut v = a[i % 3];
        *v += 10;
        match a[1 - i % 2] {
            ref mut other @ 1 => *other += 100,
            _ => {}
        }
        if let Some(ref mut inner) = options[i % 2] {
            *inner += 5;
        }
        let V(ref mut field) = named[i % 2];
        *field += 7;
        (a, options[0].unwrap(), named)
    });
}

#[kernel_fn]
fn both(s: &mut usize) -> usize {
    s.wrapping_add(next(s) * 100)
}

#[test]
fn a_receiver_is_read_before_the_arguments() {
    agree!(|a: u8| {
        let (mut n, t) = (a as usize, [1, 20, 30]);
        let mut s = &t[..];
        let got = *s
            .get({
                s = &s[1..];
                1
            })
            .unwrap();
        let mut x = a;
        (
            both(&mut n),
            got,
            s.len(),
            x.max({
                x = 200;
                3
            }),
            x,
        )
    });
}

#[kernel_fn]
fn generic_update<T: Number>(items: &mut [T; 3], values: [T; 3]) {
    let mut at = 0;
    items[next(&mut at)] += values[next(&mut at)];
}

#[test]
fn the_sides_of_an_update_run_in_rusts_order() {
    agree!(|a: u8| {
        let (mut at, mut own, mut plain, mut generic) = (0, [V(a.into()); 2], [0; 4], [0_u32; 3]);
        own[next(&mut at)] += V(next(&mut at) as u32);
        plain[next(&mut at)] += next(&mut at);
        generic_update(&mut generic, [1, 2, 3]);
        (own, plain, generic)
    });
}

#[test]
fn a_struct_literal_may_start_the_receiver_of_expect() {
    let tally = agree!(|x: u8| V { 0: u32::MAX - u32::from(x) }.0.checked_add(9).expect("room"));
    assert!(tally.faults > 0);
}

#[test]
fn the_arguments_of_any_message_are_evaluated() {
    let tally = agree!(|x: u8| if x == 0 { panic!("{:1$}", 10 / x, 4) } else { x });
    assert!(tally.faults > 5);
}

#[test]
fn an_index_may_assign_the_right_side_of_an_update() {
    agree!(|x: u8| {
        let (mut sums, mut term) = ([0_u32; 2], &1);
        sums[0] += term;
        sums[(term = &2, usize::from(x % 2)).1] += term;
        let (mut halves, mut half) = ([f16::ZERO; 2], f16::ONE);
        halves[(half += f16::ONE, 0).1] += half;
        let mut plain = 1;
        sums[(plain += 1, 0).1] += plain;
        (sums, halves[0], plain)
    });
}
