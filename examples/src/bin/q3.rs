//! TPC-H Q3: two joins, a group-by and a top ten. A join gives row numbers, and the next plan gathers
//! only the columns that it needs.
//!
//! Usage: `q3 [SCALE_FACTOR] [TIMED_RUNS]`

use zipwise::prelude::*;
use zipwise_examples::problems::q3::{self, BUILDING, DAY, PUBLISHED, Unshipped};
use zipwise_examples::tpch::{dollars, scale_factor};
use zipwise_examples::{Result, device, expect, measure};

struct Customers {
    keys: Array<u32>,
    segments: Array<u8>,
}

struct Orders {
    keys: Array<u32>,
    customers: Array<u32>,
    days: Array<i32>,
    priorities: Array<u8>,
}

struct Items {
    orders: Array<u32>,
    days: Array<i32>,
    cents: Array<i64>,
    discounts: Array<u8>,
}

fn query(
    dev: &Device,
    customers: &Customers,
    orders: &Orders,
    items: &Items,
) -> zipwise::Result<Vec<Unshipped>> {
    let builders = zip((&customers.keys, &customers.segments))
        .filter(kernel!(|_key: u32, segment: u8| segment == BUILDING));
    let first = kernel!(|key: u32, _day: i32| key);
    let (open, _) = zip((&orders.customers, &orders.days))
        .filter(kernel!(|_customer: u32, day: i32| day < DAY))
        .join(dev, builders, first, kernel!(|key: u32, _segment: u8| key))?;

    let open_keys = zip((&open,)).map(kernel!(|order: usize| orders.keys[order]));
    let (unshipped, owners) = zip((&items.orders, &items.days))
        .filter(kernel!(|_order: u32, day: i32| day > DAY))
        .join(dev, open_keys, first, kernel!(|key: u32| key))?;

    let revenue = kernel!(|item: usize, owner: usize| {
        (open[owner], items.cents[item] * (100 - items.discounts[item] as i64))
    });
    let (groups, revenues) = zip((&unshipped, &owners)).map(revenue).group_by(
        dev,
        kernel!(|order: usize, _revenue: i64| order),
        kernel!(|a: (usize, i64), b: (usize, i64)| (a.0, a.1 + b.1)),
    )?;

    let row = kernel!(|order: usize, revenue: i64| {
        (orders.keys[order], revenue, orders.days[order], orders.priorities[order])
    });
    let rank = kernel!(|_key: u32, revenue: i64, day: i32, _priority: u8| (revenue, -day));
    let top = zip((&groups, &revenues)).map(row).top_k(dev, 10, rank)?;
    let (keys, revenues, days, priorities) = zip((&top.0, &top.1, &top.2, &top.3)).to_vec(dev)?;
    Ok((0..keys.len()).map(|at| (keys[at], revenues[at], days[at], priorities[at])).collect())
}

fn main() -> Result {
    let dev = device()?;
    let scale = scale_factor(0.01)?;
    let tables = q3::tables(scale);
    let (keys, segments) = &tables.customers;
    let customers = Customers { keys: dev.upload(keys)?, segments: dev.upload(segments)? };
    let orders = Orders {
        keys: dev.upload(&tables.orders.0)?,
        customers: dev.upload(&tables.orders.1)?,
        days: dev.upload(&tables.orders.2)?,
        priorities: dev.upload(&tables.orders.3)?,
    };
    let items = Items {
        orders: dev.upload(&tables.items.0)?,
        days: dev.upload(&tables.items.1)?,
        cents: dev.upload(&tables.items.2)?,
        discounts: dev.upload(&tables.items.3)?,
    };

    let top = measure::on_device(&dev, || query(&dev, &customers, &orders, &items))?;
    println!("     order      revenue   day  priority");
    for &(key, revenue, day, priority) in &top {
        println!("{key:>10} {:>12} {day:>5} {priority:>9}", dollars(revenue, 4));
    }
    measure::print_digest(&top);
    if scale == 1.0 {
        let first: Vec<_> = top.iter().take(3).map(|row| (row.0, row.1)).collect();
        expect("The published orders", &first[..], &PUBLISHED)?;
    }
    let plain = measure::with_rayon(|| q3::solve(&tables))?;
    expect("Equal to rayon's hash joins", top == plain, true)
}
