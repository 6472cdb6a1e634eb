//! `Option` and its methods.

use zipwise::prelude::*;
use zipwise_conformance::agree;

#[kernel_fn]
fn show(option: Option<u8>) -> i16 {
    match option {
        Some(value) => value as i16,
        None => -1,
    }
}

#[test]
fn options_combine() {
    agree!(|a: u8, b: u8| {
        let (x, y) = (a.checked_sub(4), b.checked_sub(4));
        let (left, right) = x.zip(y).unzip();
        let nested = (a != 7).then_some(y);
        let shown = [show(x.or(y)), show(x.and(y)), show(x.xor(y)), show(left), show(right)];
        let more = [show(nested.flatten()), show(x.max(y)), show(x.as_ref().copied())];
        (
            shown,
            more,
            x.is_some(),
            y.is_none(),
            x.unwrap_or(9) ^ y.unwrap_or_default(),
            x == Some(1),
        )
    });
}

#[test]
fn closures_run_only_when_they_are_needed() {
    agree!(|a: u8, b: u8| {
        let (x, mut calls) = ((b > 0).then(|| a / b), 0);
        let shown = [
            show(x.map(|v| v ^ (a % b))),
            show(x.and_then(|v| v.checked_sub(1))),
            show(x.filter(|&v| v > 1)),
            show(x.or_else(|| {
                calls += 1;
                Some(a)
            })),
        ];
        let values = [
            x.map_or(3, |v: u8| v / 2),
            x.map_or_else(|| a, |v| v / 3),
            x.unwrap_or_else(|| {
                calls += 2;
                5
            }),
        ];
        (shown, values, x.is_some_and(|v| v > 2), x.is_none_or(|v| v > 2), calls)
    });
}

#[test]
fn options_change_in_place() {
    agree!(|a: u8, b: u8| {
        let (mut x, mut y, mut best) = (a.checked_sub(4), b.checked_sub(4), None);
        let (taken, replaced) = (x.take(), y.replace(a));
        for value in [a, b, 3] {
            if best.is_none_or(|known| value > known) {
                best = Some(value);
            }
        }
        if let Some(value) = best.as_mut() {
            *value /= 2;
        }
        [show(x), show(y), show(taken), show(replaced), show(best)]
    });
}

#[kernel_fn]
fn mean(a: u8, b: u8, count: u8) -> Option<u8> {
    Some(a.checked_add(b)?.checked_div(count)? + 0)
}

#[test]
fn the_question_mark_returns_none() {
    agree!(|a: u8, b: u8, count: u8| show(mean(a, b, count)));
}

#[test]
fn unwrapping_none_is_a_fault() {
    assert!(agree!(|a: u8| a.checked_sub(3).unwrap()).faults > 0);
    assert!(agree!(|a: u8| a.checked_sub(3).expect("it is at least 3")).faults > 0);
}

#[test]
fn closures_see_through_a_reference_to_the_receiver() {
    agree!(|a: u8, pair: [u8; 2]| {
        let (mut x, items) = (a.checked_sub(4), &pair);
        let borrowed = &mut x;
        let halved = borrowed.map(|mut v| {
            v /= 2;
            v
        });
        let same = borrowed.map_or(0, |v| v);
        (show(halved), same, show(x), items.map(|v| v / 2))
    });
}

#[test]
fn a_mutable_reference_in_an_option_is_copied() {
    agree!(|items: [u8; 2], at: u8| {
        let (mut items, at) = (items, usize::from(at % 3));
        (items.get_mut(at).copied(), items.last_mut().cloned())
    });
}
