//! TPC-H Q6 as one fused pass: a filter, a map and a reduction, with no array in between.
//!
//! Usage: `q6 [SCALE_FACTOR]`

use zipwise::prelude::*;
use zipwise_examples::tpch::{LineItems, START_OF_1994, START_OF_1995, dollars};
use zipwise_examples::{Result, device, expect};

fn main() -> Result {
    let dev = device()?;
    let table = LineItems::generate()?;
    let days = dev.upload(&table.column(|item| item.ship_day))?;
    let discounts = dev.upload(&table.column(|item| item.discount))?;
    let quantities = dev.upload(&table.column(|item| item.quantity))?;
    let prices = dev.upload(&table.column(|item| item.cents))?;

    let (rows, revenue) = zip((&days, &discounts, &quantities, &prices))
        .filter(kernel!(|day: i32, discount: u8, quantity: u8, _: i64| {
            let shipped = day >= START_OF_1994 && day < START_OF_1995;
            shipped && discount >= 5 && discount <= 7 && quantity < 24
        }))
        .map(kernel!(|_: i32, discount: u8, _: u8, cents: i64| (1_usize, cents * discount as i64)))
        .reduce(&dev, (0, 0), kernel!(|a: (usize, i64), b: (usize, i64)| (a.0 + b.0, a.1 + b.1)))?;

    let answer = table.q6_answer();
    expect("Matching rows", rows, answer.0)?;
    expect("Revenue", dollars(revenue, 4), dollars(answer.1, 4))
}
