//! TPC-H Q3: the ten unshipped orders of one market segment with the most revenue.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use tpchgen::generators::{CustomerGenerator, OrderGenerator};

use crate::tpch::{LineItems, PARTS, vocabulary};

/// 15 March 1995, in days since 1970.
pub const DAY: i32 = 9204;
/// The market segment `BUILDING`. Each has its own initial.
pub const BUILDING: u8 = b'B';
/// The first orders at scale factor 1, with their revenues.
pub const PUBLISHED: [(u32, i64); 3] =
    [(2_456_423, 4_061_810_111), (3_459_808, 4_058_386_989), (492_164, 3_903_240_610)];

/// A row of the answer: an order's key, revenue in hundredths of a cent, day and priority.
pub type Unshipped = (u32, i64, i32, u8);

/// The columns that the query reads.
pub struct Tables {
    /// Each customer's key and market segment.
    pub customers: (Vec<u32>, Vec<u8>),
    /// Each order's key, customer, day and priority of shipping.
    pub orders: (Vec<u32>, Vec<u32>, Vec<i32>, Vec<u8>),
    /// Each line item's order, day of shipping, price in cents and discount in percent.
    pub items: (Vec<u32>, Vec<i32>, Vec<i64>, Vec<u8>),
}

/// Generates the tables at a scale factor.
pub fn tables(scale: f64) -> Tables {
    let (words, text) = vocabulary();
    let customers =
        CustomerGenerator::new_with_distributions_and_text_pool(scale, 1, 1, words, &text)
            .iter()
            .map(|customer| (customer.c_custkey as u32, customer.c_mktsegment.as_bytes()[0]));
    let orders = (1..=PARTS).into_par_iter().flat_map_iter(|part| {
        OrderGenerator::new_with_distributions_and_text_pool(scale, part, PARTS, words, &text)
            .iter()
            .map(|order| {
                let (day, priority) = (order.o_orderdate.to_unix_epoch(), order.o_shippriority);
                (order.o_orderkey as u32, order.o_custkey as u32, day, priority as u8)
            })
    });
    let items = LineItems::at_scale(scale).items.into_iter();
    Tables {
        customers: customers.collect(),
        orders: orders.collect::<Vec<_>>().into_iter().collect(),
        items: items.map(|item| (item.order, item.ship_day, item.cents, item.discount)).collect(),
    }
}

/// The answer, by hash joins.
pub fn solve(Tables { customers, orders, items }: &Tables) -> Vec<Unshipped> {
    let builders: HashSet<u32> = (&customers.0, &customers.1)
        .into_par_iter()
        .filter_map(|(&key, &segment)| (segment == BUILDING).then_some(key))
        .collect();
    let open: HashMap<u32, (i32, u8)> = (&orders.0, &orders.1, &orders.2, &orders.3)
        .into_par_iter()
        .filter(|&(_, customer, &day, _)| day < DAY && builders.contains(customer))
        .map(|(&key, _, &day, &priority)| (key, (day, priority)))
        .collect();
    let unshipped: Vec<_> = (&items.0, &items.1, &items.2, &items.3)
        .into_par_iter()
        .filter(|&(order, &day, ..)| day > DAY && open.contains_key(order))
        .map(|(&order, _, cents, &discount)| (order, cents * (100 - discount as i64)))
        .collect();
    let mut revenues = HashMap::new();
    for (order, revenue) in unshipped {
        *revenues.entry(order).or_insert(0) += revenue;
    }
    let row = |(order, revenue)| (order, revenue, open[&order].0, open[&order].1);
    let mut rows: Vec<Unshipped> = revenues.into_iter().map(row).collect();
    rows.sort_unstable_by_key(|&(order, revenue, day, _)| (Reverse(revenue), day, order));
    rows.truncate(10);
    rows
}
