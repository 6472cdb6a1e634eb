//! Branches, loops and jumps.

use zipwise::prelude::*;
use zipwise_conformance::agree;

#[test]
fn branches_have_values() {
    agree!(|a: i32, x: f32| {
        let (sign, size) = if a < 0 {
            (-1, x)
        } else if a == 0 {
            (0, 0.0)
        } else {
            (1, -x)
        };
        let found = 'search: {
            if a % 2 == 0 {
                break 'search 2;
            }
            if a % 3 == 0 {
                break 'search 3;
            }
            0
        };
        (sign, size, found)
    });
}

#[test]
fn return_leaves_from_any_depth() {
    agree!(|a: u8, b: u8| {
        if a == 0 {
            return 0;
        }
        let step = if b > 200 { return 1 } else { b as u32 % 5 + 1 };
        for i in 0..a as u32 {
            let mut j = 0;
            while j < i {
                match (i * j) % 17 {
                    11 => return i * 1000 + j,
                    3 => break,
                    _ => j += step,
                }
                if j > 9 {
                    return 2;
                }
            }
        }
        return 3;
    });
}

#[test]
fn loops_break_with_values() {
    agree!(|start: u8| {
        let (mut n, mut steps) = (start as u64 + 1, 0_u32);
        let peak = loop {
            if n == 1 {
                break 0;
            } else if n > 500 {
                break n;
            }
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        };
        (peak, steps)
    });
    agree!(|n: u8| -> u8 {
        let mut n = n;
        loop {
            if n < 10 {
                return n;
            }
            n /= 3;
        }
    });
}

#[test]
fn labels_reach_outer_loops() {
    agree!(|a: u8, b: u8| {
        let mut sum = 0_u32;
        'rows: for y in 0..a % 7 {
            'cells: for x in 0..b % 7 {
                for z in 0..3 {
                    if x == y + z {
                        continue 'rows;
                    } else if x + y == 5 {
                        continue 'cells;
                    } else if x * y > 9 {
                        break 'rows;
                    } else if z == 1 {
                        continue;
                    }
                    sum = sum.wrapping_mul(3) ^ u32::from(x + y + z);
                }
                sum ^= 64;
            }
            sum ^= 128;
        }
        sum
    });
}

#[test]
fn ranges_reach_the_ends_of_their_types() {
    agree!(|a: u8, b: i8| {
        let mut sums = [0_i64; 6];
        for i in a..=u8::MAX {
            sums[0] += i as i64;
        }
        for i in (i8::MIN..=b).rev().step_by(7) {
            sums[1] = sums[1] / 2 + i as i64;
        }
        for i in (b..100).step_by(usize::from(a) + 1).rev() {
            sums[2] = sums[2] / 2 + i as i64;
        }
        for i in (0..=u64::MAX).rev().take(3) {
            sums[3] += i as i64;
        }
        for (at, i) in (-3..b / 8).enumerate().skip(2) {
            sums[4] += at as i64 * i as i64;
        }
        for _ in 5..a % 8 {
            sums[5] += 1;
        }
        sums
    });
}

#[test]
fn a_range_may_have_no_end() {
    agree!(|a: u8| {
        let mut found = 0;
        for i in 1_u32.. {
            if i * i > a as u32 {
                found = i;
                break;
            }
        }
        found
    });
}

#[test]
fn a_range_is_evaluated_once() {
    agree!(|a: u8| {
        let (mut end, mut rounds) = (a % 9, 0);
        for mut i in 0..end {
            end += 1;
            i += 2;
            rounds += i;
        }
        (end, rounds, (2..5).contains(&a), (..=7).contains(&end))
    });
}

#[test]
fn a_variable_in_a_loop_starts_anew() {
    agree!(|a: u8| {
        let mut sum = 0;
        for i in 0..a % 6 {
            let mut seen = [false; 12];
            let mut last = None;
            if i % 2 == 0 {
                seen[usize::from(i)] = true;
                last = Some(i);
            }
            sum += u8::from(seen[0]) + last.unwrap_or(10);
        }
        sum
    });
}

#[test]
fn conditions_bind() {
    agree!(|a: u16, b: u16| {
        let (mut rest, mut rounds) = (a, 0);
        while let Some(less) = rest.checked_sub(b.max(1000))
            && rounds < 20
        {
            rest = less;
            rounds += 1;
        }
        let Some(share) = a.checked_div(b) else { return (0, 0, rounds) };
        if let Some(less) = share.checked_sub(1)
            && less % 2 == 0
            && let 0..=9 = less
        {
            (less, rest, rounds)
        } else {
            (1, rest, rounds)
        }
    });
}
