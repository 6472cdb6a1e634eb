//! References are borrowed, coerced, redirected and captured as in Rust.

use zipwise::prelude::*;
use zipwise::random::Philox;
use zipwise_conformance::agree;

use crate::evaluation::next;

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct V(u32);

#[test]
fn a_temporary_can_be_borrowed_mutably() {
    agree!(|i: u64| {
        let r = &mut 0;
        *r += i % 7;
        let pair = &mut (i, [1, 2]);
        pair.1[i as usize % 2] = 9;
        (Philox::new(1, i).uniform_f32(), Some(i).take().unwrap(), *r, pair.1)
    });
}

#[test]
fn references_are_chosen_and_reassigned_at_run_time() {
    agree!(|a: u8, n: u8| {
        let (mut x, mut y, mut front, mut back) = (1, 2, [a; 3], [1; 3]);
        *(if a % 2 == 0 { &mut x } else { &mut y }) += 10;
        let (mut from, mut to) = (&mut front, &mut back);
        for _ in 0..n % 4 {
            to[0] = from[1].wrapping_add(from[0]);
            std::mem::swap(&mut from, &mut to);
        }
        let mut rest: &[u8] = if a > 4 { &front } else { &[5, 6] };
        let mut total = 0_u8;
        while let [first, tail @ ..] = rest {
            total = total.wrapping_add(*first);
            rest = if *first == 5 { &back[1..] } else { tail };
            if total > 100 || *first == back[1] && back[1] == 5 {
                break;
            }
        }
        (x, y, front, back, total)
    });
}

#[kernel_fn]
fn take_byte(cursor: &mut &[u8]) -> Option<u8> {
    let (first, rest) = cursor.split_first()?;
    *cursor = rest;
    Some(*first)
}

#[test]
fn coercions_of_references_change_nothing() {
    let table = vec![3_u8, 4, 5];
    agree!(|a: [u8; 2]| {
        let (mut local, mut captured): (&[u8], &[u8]) = (&a, &table);
        let mut twice = &mut local;
        let taken = [take_byte(&mut twice), take_byte(twice), take_byte(&mut local)];
        let mut n = 1;
        let mut r = &mut n;
        next(&mut r);
        (taken.map(|it| it.unwrap_or(0)), take_byte(&mut captured).unwrap(), captured.len(), n)
    });
}

#[kernel_fn]
fn advance(rest: &mut &[u8]) -> u8 {
    let first = rest[0];
    *rest = &rest[1..];
    first
}

#[test]
fn a_borrowed_temporary_reference_can_be_changed() {
    agree!(|x: u8| {
        let (items, two) = ([x, 11, 22], |rest: &mut &[u8]| [advance(rest), advance(rest)]);
        let mut both = [&items[0], &items[1]];
        for &mut ref mut item in &mut both {
            *item = &items[2];
        }
        (two(&mut &items[..]), two(&mut items.as_slice()), *both[1])
    });
}

#[test]
fn the_rest_of_a_borrowed_array_is_an_array() {
    agree!(|x: u8| {
        let (mut items, mut other) = ([x, 1, 2], [7, 8, x]);
        let ([_, first @ ..], [second @ .., _]) = (&mut items, &mut other);
        let mut rest = first;
        let mut before = *rest;
        before[0] = 50;
        if x % 2 == 0 {
            rest = second;
        }
        let old = std::mem::replace(rest, [x, 9]);
        (before, old, items, other)
    });
}

#[test]
fn a_coerced_reference_lets_go_of_the_one_it_came_from() {
    agree!(|x: u8| {
        let items = [x, 2, 3, 4, 5];
        let mut each = items.iter().peekable();
        let first: &u8 = each.peek().unwrap();
        each.next();
        each.peek();
        let (mut rest, mut best): (&[u8], Option<&[u8]>) = (&items, None);
        for at in 0..x % 5 {
            if at == x / 5 % 4 {
                best = Some(&rest);
            }
            rest = &rest[1..];
        }
        let mut pair = (&items[0], &items[1]);
        for _ in 0..x % 4 {
            pair = (&pair.1, &pair.0);
        }
        let (mut slots, mut sum) = ([&items[0], &items[1]], 0);
        for slot in &mut slots {
            let old: &u8 = slot;
            *slot = &items[4];
            sum ^= *old;
        }
        (sum, *first, best.map(|best| best[0]), *pair.0)
    });
    agree!(|x: u8| {
        let (mut a, mut b) = (x, 2);
        let mut outer = &mut a;
        let mut held: [&mut u8; 1] = [&mut outer];
        let slot = &mut held[0];
        *slot = &mut b;
        **slot = 7;
        *outer = 9;
        (a, b)
    });
}

#[test]
fn a_closure_holds_only_what_the_last_reference_leads_to() {
    agree!(|x: u8| {
        let (a, b) = (V(x.into()), V(2));
        let mut pair = (&a, 1);
        let outer = &pair;
        let read = || outer.0.0;
        pair.0 = &b;
        (read(), pair.0.0)
    });
}

#[kernel_fn]
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a [u8],
    count: u8,
}

#[kernel_fn]
struct Wrapped<'a>(&'a [u8]);

type Text<'a> = &'a [u8];

#[kernel_fn]
fn token<'a>(input: &mut &'a [u8]) -> Token<'a> {
    let token = Token { text: input, count: 1 };
    *input = &input[1..];
    token
}

#[kernel_fn]
fn seen<'a>(input: &mut &'a [u8; 4], early: bool) -> &'a [u8; 4] {
    if early {
        return input;
    }
    input
}

#[kernel_fn]
fn skip(input: &mut &[u8]) -> u8 {
    *input = &input[1..];
    0
}

#[kernel_fn]
fn first_of(text: Text<'_>, more: u8) -> u8 {
    text[0] ^ more
}

#[test]
fn a_mutable_reference_to_a_reference_is_coerced_in_every_part_of_a_value() {
    agree!(|x: u8| {
        let items = [x, 2, 3, 4, 5, 6, 7, 8, 9, 10];
        let input = &mut &items[..];
        let first = token(input);
        let wrapped = Wrapped(input);
        let some: Option<&[u8]> = Some(input);
        skip(input);
        let pair: (&[u8], u8) = (input, skip(input));
        let both = [&items[..], input];
        let repeated: [&[u8]; 1] = [input; 1];
        skip(input);
        let mut later = first;
        later.text = input;
        let renamed: Text = input;
        let cast = input as Text;
        skip(input);
        [
            first.text,
            wrapped.0,
            some.unwrap(),
            pair.0,
            both[0],
            repeated[0],
            later.text,
            renamed,
            cast,
        ]
        .map(|text| text[0])
    });
}

#[test]
fn it_is_coerced_in_arguments_results_and_choices() {
    agree!(|x: u8| {
        let (items, other) = ([x, 2, 3, 4, 5, 6, 7, 8], [50, 51]);
        let input = &mut &items[..];
        let given = first_of(input, skip(input));
        let read = |text: &[u8], more: u8| text[0] ^ more;
        let called = read(input, skip(input));
        let chosen = if x > 100 { &other[..] } else { &mut *input };
        let matched = match x % 3 {
            0 => &other[..],
            _ => input,
        };
        let found = 'search: {
            if x < 50 {
                break 'search &other[..];
            }
            &mut *input
        };
        let mut slot = &other[..];
        let old = std::mem::replace(&mut slot, input);
        let fallback = other.get(x as usize..).unwrap_or(input);
        skip(input);
        [given, called, chosen[0], matched[0], found[0], slot[0], old[0], fallback.len() as u8]
    });
    agree!(|x: u8| {
        let (a, b) = ([x, 2, 3, 4], [9; 4]);
        let input = &mut &a;
        let before = seen(input, x > 100);
        *input = &b;
        (before[0], input[0])
    });
}

#[test]
fn a_closure_lets_go_of_what_lies_before_a_reference() {
    agree!(|x: u8| {
        let (a, b) = ([x, 2], [7, 8]);
        let mut token = Token { text: &a, count: 0 };
        let outer = &mut token;
        let mut count = || {
            outer.count += 1;
            outer.text[0] ^ first_of(outer.text, 1)
        };
        let once = count();
        outer.text = &b;
        (once, count(), token.count, token.text[0])
    });
    agree!(|x: u8| {
        let (a, b) = (V(x.into()), V(2));
        let outer = &mut &a;
        let read = || outer.0;
        *outer = &b;
        (read(), outer.0)
    });
    agree!(|x: u8| {
        let items = [x, 2, 3, 4, 5];
        let mut token = Token { text: &items, count: 0 };
        let outer = &mut token;
        let mut step = || {
            skip(&mut outer.text);
            let Token { ref mut text, .. } = *outer;
            *text = &text[1..];
        };
        for _ in 0..x % 3 {
            step();
        }
        token.text[0]
    });
}

#[kernel_fn]
fn redirect<'a, T>(from: &mut &'a T, to: &'a T) -> usize {
    *from = to;
    1
}

#[test]
fn a_place_is_followed_after_its_indices() {
    agree!(|x: u8| {
        let (a, b) = (([[x, 2], [3, 4]], 0), ([[5, 6], [7, x]], 0));
        let (mut p, mut q) = (&a, &a);
        (p.0[0][redirect(&mut p, &b)], (*q).0[redirect(&mut q, &b)][0])
    });
}

#[test]
fn an_index_may_assign_another_variable_of_the_same_name() {
    agree!(|x: u8| {
        let at = [x, 7];
        at[{
            let at;
            at = usize::from(x % 2);
            at
        }]
    });
}

#[kernel_fn]
fn twice(count: impl FnOnce() -> u8 + Copy) -> (u8, u8) {
    (count(), count())
}

#[test]
fn a_closure_that_is_called_by_value_keeps_no_state() {
    agree!(|x: u8| {
        let mut total = x / 2;
        twice(move || {
            total += 1;
            total
        })
    });
}

#[test]
fn equal_references_are_told_apart_as_std_does() {
    agree!(|x: u8| {
        let (mut own, mut low, mut high) = (1, 1, 1 + x % 2);
        *Some(&mut own).clamp(Some(&mut low), Some(&mut high)).unwrap() = 9;
        let mut values: [u8; 33] = std::array::from_fn(|at| (at * 7 % 3) as u8);
        let mut each = values.iter_mut();
        let mut places: [&mut u8; 33] = std::array::from_fn(|_| each.next().unwrap());
        places.sort();
        *places[3] = 9;
        (own, low, high, values.iter().position(|&value| value == 9))
    });
}

#[kernel_fn]
fn skip_one(bytes: &mut &[u8]) {
    *bytes = &bytes[1..];
}

#[test]
fn a_field_that_a_coercion_filled_can_be_redirected() {
    agree!(|x: u8| {
        let (items, other) = ([x, 2, 3], 77);
        let all = &items[..];
        let mut cursor: (&[u8],) = (&all,);
        skip_one(&mut cursor.0);
        let mut first = &x;
        let redirect = &mut first;
        let kept: (&u8,) = (&redirect,);
        *redirect = &other;
        (cursor.0.len(), *kept.0)
    });
}

#[test]
fn a_closure_keeps_the_target_that_it_borrowed() {
    agree!(|x: u8| {
        let (mut first, mut pair, spare) = (&x, (&x,), (&5,));
        let outer = &mut first;
        let (nested, chosen) = ((&pair,), if x > 1 { &pair } else { &spare });
        let read = || [**outer, outer.count_ones() as u8, *nested.0.0, *chosen.0];
        (*outer, pair.0) = (&77, &78);
        let mut last = (&x, 0);
        let mut copy = || {
            let (.., ref mut to) = last;
            *to = *last.0;
        };
        _ = std::mem::replace(&mut last.0, &79);
        copy();
        (read(), last.1, *pair.0)
    });
}

#[test]
fn an_empty_mutable_slice_outlives_its_round() {
    agree!(|x: u8| {
        let (mut items, mut seen) = ([x], 0);
        let mut rest: &mut [u8] = &mut items;
        for _ in 0..x % 4 {
            seen += rest.len();
            if let Some(first) = rest.first_mut() {
                *first /= 2;
            }
            rest = &mut [];
        }
        (seen, items)
    });
    agree!(|x: u8| {
        let mut items = [x; 5];
        let mut rest = &mut items[usize::from(x % 6)..];
        while let Some((first, others)) =
            std::mem::replace(&mut rest, &mut [0; 0]).split_first_mut()
        {
            (*first, rest) = (others.len() as u8, others);
        }
        items
    });
}
