//! TPC-H Q1 as one fused pass: a group-by whose accumulator is an array of structs.
//!
//! Usage: `q1 [SCALE_FACTOR]`

use zipwise::prelude::*;
use zipwise_examples::tpch::{LineItems, dollars};
use zipwise_examples::{Result, device, expect};

/// 2 September 1998, in days since 1970.
const LAST_DAY: i32 = 10_471;
const GROUPS: [&str; 4] = ["AF", "NF", "NO", "RF"];

/// One group's sums. Prices are in cents, and each percentage adds two decimals.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Sums {
    rows: i64,
    quantity: i64,
    price: i64,
    discounted: i64,
    charged: i64,
    discount: i64,
}

const NOTHING: Sums =
    Sums { rows: 0, quantity: 0, price: 0, discounted: 0, charged: 0, discount: 0 };

#[kernel_fn]
impl Sums {
    fn of(quantity: u8, price: i64, discount: u8, tax: u8) -> Sums {
        let (quantity, discount) = (quantity as i64, discount as i64);
        let discounted = price * (100 - discount);
        let charged = discounted * (100 + tax as i64);
        Sums { rows: 1, quantity, price, discounted, charged, discount }
    }

    fn plus(self, other: Sums) -> Sums {
        Sums {
            rows: self.rows + other.rows,
            quantity: self.quantity + other.quantity,
            price: self.price + other.price,
            discounted: self.discounted + other.discounted,
            charged: self.charged + other.charged,
            discount: self.discount + other.discount,
        }
    }
}

/// The index in [`GROUPS`].
#[kernel_fn]
fn group(return_flag: u8, status: u8) -> usize {
    match (return_flag, status) {
        (b'A', _) => 0,
        (b'N', b'F') => 1,
        (b'N', _) => 2,
        _ => 3,
    }
}

fn main() -> Result {
    let dev = device()?;
    let table = LineItems::generate()?;
    let days = table.column(|item| item.ship_day);
    let keys = table.column(|item| [item.return_flag, item.status]);
    let terms = table.column(|item| [item.quantity, item.discount, item.tax]);
    let prices = table.column(|item| item.cents);

    let one_row = kernel!(|_: i32, key: [u8; 2], terms: [u8; 3], cents: i64| {
        let [quantity, discount, tax] = terms;
        let mut groups = [NOTHING; 4];
        groups[group(key[0], key[1])] = Sums::of(quantity, cents, discount, tax);
        groups
    });
    let merge = kernel!(|a: [Sums; 4], b: [Sums; 4]| {
        [a[0].plus(b[0]), a[1].plus(b[1]), a[2].plus(b[2]), a[3].plus(b[3])]
    });
    let groups = zip((&days, &keys, &terms, &prices))
        .filter(kernel!(|day: i32, _: [u8; 2], _: [u8; 3], _: i64| day <= LAST_DAY))
        .map(one_row)
        .reduce(&dev, [NOTHING; 4], merge)?;

    println!(
        "      sum_qty    sum_base_price      sum_disc_price            sum_charge  avg_qty  avg_price  avg_disc     count"
    );
    for (name, sums) in GROUPS.iter().zip(groups) {
        let mean = |sum: i64| sum as f64 / sums.rows as f64;
        println!(
            "{name} {:>10} {:>17} {:>19} {:>21} {:>8.2} {:>10.2} {:>9.2} {:>9}",
            sums.quantity,
            dollars(sums.price, 2),
            dollars(sums.discounted, 4),
            dollars(sums.charged, 6),
            mean(sums.quantity),
            mean(sums.price) / 100.0,
            mean(sums.discount) / 100.0,
            sums.rows,
        );
    }

    // The kernel's helpers are ordinary Rust too.
    let mut plain = [NOTHING; 4];
    for item in table.items.iter().filter(|item| item.ship_day <= LAST_DAY) {
        let sums = &mut plain[group(item.return_flag, item.status)];
        *sums = sums.plus(Sums::of(item.quantity, item.cents, item.discount, item.tax));
    }
    if table.published {
        expect("Rows", groups.map(|sums| sums.rows), [1_478_493, 38_854, 2_920_374, 1_478_870])?;
    }
    expect("Equal to a plain loop's sums", groups == plain, true)
}
