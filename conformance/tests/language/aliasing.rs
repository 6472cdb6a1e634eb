//! A copy is apart from its original, and a write through a reference reaches its target.

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[test]
fn a_reference_into_a_long_constant_outlives_a_round() {
    agree!(|x: u8| {
        let (mut rest, mut sum): (&[u8], u32) = (b"hello world", 0);
        while let Some((first, after)) = rest.split_first() {
            (sum, rest) = (sum * 3 + u32::from(first ^ x), after);
        }
        sum
    });
    agree!(|x: u8| {
        let (a, b) = ([x; 9], [7; 9]);
        let (mut p, mut q) = (&a, &b);
        for _ in 0..x % 4 {
            (p, q) = (q, p);
        }
        (p[0], [&a, &b].into_iter().flatten().map(|&item| u32::from(item)).sum::<u32>())
    });
}

#[test]
fn a_block_copies_its_value() {
    agree!(|x: u8| {
        let mut items = [x, 1, 200];
        let (before, sorted) = (&{ items }, &mut { items });
        sorted.sort();
        items[1] = 9;
        (items, *before, *sorted)
    });
}

#[kernel_fn]
fn swap_and_mark<'a>(mut a: &'a mut [u8], mut b: &'a mut [u8]) {
    std::mem::swap(&mut a, &mut b);
    a[0] = 7;
}

#[kernel_fn]
fn median(&window: &[u8; 3]) -> u8 {
    let mut copy = window;
    copy.sort();
    copy[1]
}

#[test]
fn a_coerced_argument_is_the_callee_s_own() {
    agree!(|x: u8| {
        let mut items = [x, 1, 2, 3];
        let (mut left, mut right) = items.split_at_mut(2);
        swap_and_mark(&mut left, &mut right);
        left[1] = 9;
        let windows = [[x, 200, 9], [0, 1, x]];
        let cloned = windows.iter().filter(|window| {
            let mut copy = <[u8; 3]>::clone(window);
            copy[0] = 4;
            copy[0] == 4 && median(window) > 50
        });
        (items, cloned.count())
    });
}

#[test]
fn a_pattern_takes_off_one_reference() {
    agree!(|x: u8| {
        let (a, b, mut option) = ((x, 1), (7, 2), Some(x));
        let references = [&a, &b];
        let &first = references.first().unwrap();
        let mut current = first;
        let before = &current.0;
        current = &b;
        let mut borrowed = &mut option;
        if let &mut Some(value) = &mut borrowed {
            *value = 5;
        }
        (*before, current.0, option)
    });
}

#[test]
fn views_can_be_swapped() {
    for dev in devices() {
        let cells = dev.upload(&[1_u8, 2, 50, 60]).unwrap();
        let (low, high) = (cells.slice(..2), cells.slice(2..));
        let swapped = kernel!(|at: usize| {
            let (mut a, mut b) = (low, high);
            std::mem::swap(&mut a, &mut b);
            [a[at], b[at]]
        });
        assert_eq!(indices(2).map(swapped).to_vec(&dev).unwrap(), [[50, 1], [60, 2]], "{dev}");
    }
}

#[test]
fn assigning_within_a_temporary_copy_leaves_its_original() {
    agree!(|x: u8| {
        let (at, items) = (usize::from(x % 9), [x, 1, 2, 3, 4, 5, 6, 7, 8]);
        let held = (x > 0).then_some(items);
        held.unwrap_or(items)[at] = 77;
        ({ items })[at] = 78;
        (items[at], held.map(|items| items[at]))
    });
}
