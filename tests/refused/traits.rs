use std::cmp::Ordering;
use std::ops::{Deref, Index};

use zipwise::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Element)]
struct Rank(u8);

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Rank) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Rank {
    fn cmp(&self, other: &Rank) -> Ordering {
        other.0.cmp(&self.0)
    }
}

impl Default for Rank {
    fn default() -> Rank {
        Rank(9)
    }
}

impl Deref for Rank {
    type Target = u8;

    fn deref(&self) -> &u8 {
        &self.0
    }
}

impl Index<usize> for Rank {
    type Output = u8;

    fn index(&self, _: usize) -> &u8 {
        &self.0
    }
}

#[kernel_fn]
#[derive(Clone)]
struct Token(u8);

struct Unmarked(u8);

fn main() {
    kernel!(|a: Rank, b: Rank| a < b);
    kernel!(|a: Rank, b: Rank| a.max(b));
    kernel!(|_x: u8| Rank::default());
    kernel!(|a: Rank| *a);
    kernel!(|a: Rank| a[0]);
    kernel!(|x: u8| Token(x).clone().0);
    kernel!(|x: u8| {
        let Unmarked(y) = Unmarked(x);
        y
    });
    kernel!(|c: char| for _ in 'a'..c {});
    kernel!(|x: f32| 1_u32 << x);
    kernel!(|x: u8| "1.5".parse::<f32>().is_ok() && x > 0);
}
