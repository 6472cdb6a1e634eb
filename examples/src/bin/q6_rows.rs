//! TPC-H Q6's revenue for each line item: a map over four columns of three types.
//!
//! Usage: `q6_rows [SCALE_FACTOR]`

use zipwise::prelude::*;
use zipwise_examples::tpch::{LineItems, START_OF_1994, START_OF_1995, dollars};
use zipwise_examples::{Result, device, expect};

fn main() -> Result {
    let dev = device()?;
    let table = LineItems::generate()?;
    let days = table.column(|item| item.ship_day);
    let discounts = table.column(|item| item.discount);
    let quantities = table.column(|item| item.quantity);
    let prices = table.column(|item| item.cents);

    let revenue = zip((&days, &discounts, &quantities, &prices)).map(kernel!(
        |day: i32, discount: u8, quantity: u8, cents: i64| {
            let shipped = day >= START_OF_1994 && day < START_OF_1995;
            match discount {
                5..=7 if shipped && quantity < 24 => cents * discount as i64,
                _ => 0,
            }
        }
    ));

    let report = revenue.cross_check(&dev)?;
    println!("{report}");
    expect("The cross-check passed", report.passed(), true)?;

    let rows: Vec<i64> = revenue.to_vec(&dev)?;
    let (matching, total) = table.q6_answer();
    expect("Matching rows", rows.iter().filter(|&&revenue| revenue > 0).count(), matching)?;
    expect("Revenue", dollars(rows.iter().sum(), 4), dollars(total, 4))
}
