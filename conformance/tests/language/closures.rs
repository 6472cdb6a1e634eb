//! What a closure borrows, changes and consumes is what Rust says.

use zipwise::prelude::*;
use zipwise_conformance::agree;

#[kernel_fn]
struct Owned {
    items: [u8; 20],
}

#[test]
fn a_closures_type_reaches_its_literals() {
    agree!(|n: u8| {
        let n = n % 40;
        let mapped = [n].map(|n| -> u64 { 1 << n })[0] as f64;
        let made = std::array::from_fn::<u64, 1, _>(|_| 1 << n)[0] as f64;
        (mapped, made, std::cmp::max::<u64>(1 << n, 0) as f64, !0 as u64, -1 as i64 as u64)
    });
}

#[test]
fn a_move_closure_changes_its_own_copy() {
    agree!(|a: u8| {
        let (mut acc, mut shared) = (a as u32, 1);
        let moved = [1, 2, 3].map(move |v| {
            acc += v;
            acc
        });
        let borrowed = [1, 2, 3].map(|v| {
            shared += v;
            shared
        });
        let mut counter = move || {
            shared *= 2;
            shared
        };
        let (first, mut copy) = (counter(), counter);
        (moved, acc, borrowed, shared, [first, counter(), counter(), copy()])
    });
}

#[test]
fn a_closure_keeps_what_it_did_not_borrow() {
    agree!(|x: u8| {
        let items = [x, 1, 2, 3];
        let mut rest = &items[..];
        let len = || rest.len();
        rest = &rest[1..];

        let (mut a, mut b) = (u32::from(x), 9);
        let mut pointer = &mut a;
        let mut bump = || *pointer += 1;
        pointer = &mut b;
        bump();
        *pointer += 20;

        let mut range = 0..u32::from(x);
        let sum = || range.sum::<u32>();
        range = 5..9;

        let mut pair = (0, &items[..]);
        let mut add = || pair.0 += pair.1.len() as u32;
        pair.1 = &items[2..];
        add();
        ([len(), rest.len()], [a, b], [sum(), range.start], [pair.0, pair.1[0].into()])
    });
}

#[test]
fn a_closure_keeps_a_long_array_that_it_consumes() {
    agree!(|x: u8| {
        let mut owned = Owned { items: [x; 20] };
        let pick = || {
            let taken = owned;
            taken.items[usize::from(x % 20)]
        };
        owned = Owned { items: [!x; 20] };
        let nested = || (move || { owned }.items[3])();
        owned = Owned { items: [x / 2; 20] };
        [pick(), nested(), owned.items[7]]
    });
}

#[test]
fn a_move_closure_within_a_closure_changes_what_that_consumed() {
    agree!(|x: u8| {
        let mut steps = x..200;
        let first = || (move || steps.nth(2))();
        steps = 3..9;
        (first(), steps.start)
    });
}

#[test]
fn a_closure_that_indexes_through_a_reference_borrows_its_target() {
    agree!(|x: u8| {
        let items = [x, 1, 2, 3];
        let mut rest = &items[..];
        let item = |at: usize| rest[at];
        rest = &rest[1..];
        let all = items.chunks(2).flat_map(|pair| (0..2).map(|at| pair[1 - at]));
        (item(0), rest[0], all.fold(0_u32, |all, item| all * 7 + u32::from(item)))
    });
}

#[test]
fn a_closure_may_change_and_consume_what_is_assigned_after_its_call() {
    agree!(|x: u8| {
        let (mut steps, mut total) = (0..u32::from(x), 0);
        for round in 0..3 {
            let mut own = round..9;
            let rest = || {
                steps.next();
                own.next();
                steps.sum::<u32>() + own.sum::<u32>()
            };
            total += rest();
            steps = round..7;
        }
        total
    });
}

#[test]
fn a_closure_changes_what_it_borrows_and_gives_copies() {
    agree!(|x: u8| {
        let items = [x, 1, 2, 3];
        let (mut rest, mut state, mut steps) = (&items[..], ([x; 20], Some(x)), 0..9);
        let mut advance = || {
            rest = &rest[1..];
            if let Some(ref mut value) = state.1 {
                *value ^= 5;
            }
            steps.next()
        };
        let seen = [advance(), advance(), advance()];
        let copy = (|| state)();
        state.0[3] = 7;
        (seen, rest[0], state.1, [copy.0[3], state.0[3]], steps.start)
    });
}

#[test]
fn a_closure_borrows_only_what_its_patterns_name() {
    agree!(|x: u8| {
        let (mut first, mut second, mut level) = ((x, 0), (50, 0), Some((x, 1)));
        let mut pointer = &mut first;
        let mut raise = || {
            let &mut (ref mut a, _) = pointer;
            *a ^= 1;
            if let Some((_, ref mut b)) = level {
                *b += 2;
            }
        };
        pointer = &mut second;
        raise();
        pointer.1 = 1;
        [first.0, second.0, second.1, level.map_or(0, |it| it.1)]
    });
}

#[test]
fn a_place_is_called_where_it_is() {
    agree!(|x: u8| {
        let mut count = u32::from(x);
        let mut counters = [move || {
            count += 1;
            count
        }];
        counters[0]();
        counters[0]()
    });
}

#[test]
fn what_a_branch_chooses_is_still_copied_and_changed() {
    agree!(|x: u8| {
        let make = |mut n: u8| {
            move || {
                let next = move |_| {
                    n = n.wrapping_add(1);
                    n
                };
                (0..3).map(next).fold(0, |all, n| all ^ n)
            }
        };
        let (mut f, mut g, mut a, mut b) = (make(x), make(3), [x; 3], [5; 3]);
        let (call, items) = if x > 1 { (&mut f, &mut a) } else { (&mut g, &mut b) };
        let [_, rest @ ..] = *items;
        items[1] = 9;
        let mut backwards = 5..x;
        backwards.nth(9);
        (call(), rest, backwards.start, a.each_ref().map(|item| *item ^ 1))
    });
}

#[test]
fn a_closure_that_takes_a_reference_away_writes_through_it() {
    agree!(|x: u8| {
        let (mut moved, mut consumed, mut matched) = ((&x, 0_u8), (&x, 0_u8), (&x, 0_u8));
        let whole = &mut moved;
        (|| (0..3).for_each(move |_| whole.1 ^= *whole.0))();
        let pair = (&mut consumed, 1);
        (|| {
            pair.0.1 += 1;
            let taken = pair;
            taken.0.1 += 10;
        })();
        let nested = &mut (&mut matched,);
        (|| {
            let ((first, _),) = *nested;
            *first = &7;
        })();
        (moved.1, consumed.1, *matched.0)
    });
}

#[test]
fn a_closure_keeps_the_target_of_a_reference_that_it_only_follows() {
    agree!(|x: u8| {
        let other = x ^ 85;
        let (mut pair, mut single, mut record) = (((&x, 0_u8), 0), &x, (&x, 0_u8));
        let (nested, coerced, mixed) = (&mut pair, &mut single, &mut record);
        let by_pattern = || {
            let (&value, _) = nested.0;
            value
        };
        let by_type = || {
            let &value: &u8 = coerced;
            value
        };
        let mut beside_a_change = || {
            let (_, count) = mixed;
            *count = *mixed.0;
        };
        (nested.0.0, *coerced, mixed.0) = (&other, &other, &other);
        beside_a_change();
        (by_pattern(), by_type(), record.1, *record.0)
    });
}

#[test]
fn a_closure_that_moves_a_part_of_what_it_borrows_has_all_of_it() {
    agree!(|x: u8| {
        let mut state = ([x; 20], 0..x);
        let first = |state: &([u8; 20], std::ops::Range<u8>)| state.0[usize::from(x % 20)];
        let consume = || (first(&state), state.1);
        state = ([7; 20], 0..1);
        let (item, range) = consume();
        (item, range.count(), state.0[0])
    });
}

#[kernel_fn]
fn call_copies(once: impl FnOnce() -> u8 + Copy) -> [u8; 2] {
    [0, 0].map(move |_| once())
}

#[test]
fn each_call_of_a_captured_closure_that_is_only_once_has_a_copy() {
    agree!(|x: u8| {
        let mut state = x / 2;
        call_copies(move || {
            state += 1;
            state
        })
    });
}

#[test]
fn a_function_calls_the_closure_in_a_struct() {
    #[kernel_fn]
    struct Rule<F>(F);
    #[kernel_fn]
    fn follow<F: Fn(u8) -> u8>(rule: &Rule<F>, x: u8) -> u8 {
        (rule.0)(x)
    }
    agree!(|x: u8, mask: u8| follow(&Rule(|y: u8| y ^ mask), x));
}
