//! TPC-H's line items, as columns.

use rayon::prelude::*;
use tpchgen::distribution::Distributions;
use tpchgen::generators::{LineItem, LineItemGenerator};
use tpchgen::text::TextPool;

use crate::Result;

/// 1 January 1994, in days since 1970.
pub const START_OF_1994: i32 = 8766;
/// 1 January 1995, in days since 1970.
pub const START_OF_1995: i32 = 9131;

/// A table is generated in this many parts, in parallel.
pub(crate) const PARTS: i32 = 32;

/// The columns of a line item that the queries read.
#[derive(Clone, Copy)]
pub struct Item {
    /// The key of its order.
    pub order: u32,
    /// Days since 1970.
    pub ship_day: i32,
    /// From 1 to 50.
    pub quantity: u8,
    /// The extended price.
    pub cents: i64,
    /// In percent.
    pub discount: u8,
    /// In percent.
    pub tax: u8,
    /// `A`, `N` or `R`.
    pub return_flag: u8,
    /// `F` or `O`.
    pub status: u8,
}

/// The table of line items.
pub struct LineItems {
    /// Its rows.
    pub items: Vec<Item>,
    /// Whether it is at scale factor 1, which the published answers are for.
    pub published: bool,
}

impl LineItems {
    /// Generates the table at the scale factor that the first argument gives, or else 1.
    pub fn generate() -> Result<Self> {
        Ok(Self::at_scale(scale_factor(1.0)?))
    }

    /// Generates the table at a scale factor.
    pub fn at_scale(scale: f64) -> Self {
        let (distributions, text) = vocabulary();
        let part = |part| {
            LineItemGenerator::new_with_distributions_and_text_pool(
                scale,
                part,
                PARTS,
                distributions,
                &text,
            )
            .iter()
            .map(item)
        };
        let items: Vec<_> = (1..=PARTS).into_par_iter().flat_map_iter(part).collect();
        println!("Line items at scale factor {scale}: {}", items.len());
        Self { items, published: scale == 1.0 }
    }

    /// One column.
    pub fn column<T>(&self, field: impl Fn(&Item) -> T) -> Vec<T> {
        self.items.iter().map(field).collect()
    }

    /// Q6's matching rows and revenue in hundredths of a cent: the published answer if there is
    /// one, and else what a plain loop finds.
    pub fn q6_answer(&self) -> (usize, i64) {
        if self.published {
            return (114_160, 1_231_410_782_283);
        }
        let matching = self.items.iter().filter(|item| {
            let shipped = (START_OF_1994..START_OF_1995).contains(&item.ship_day);
            shipped && (5..=7).contains(&item.discount) && item.quantity < 24
        });
        matching
            .fold((0, 0), |(rows, sum), item| (rows + 1, sum + item.cents * item.discount as i64))
    }
}

/// The scale factor that the first argument gives, or else `default`.
pub fn scale_factor(default: f64) -> Result<f64> {
    crate::size("scale factor", default, 0.001..=100.0)
}

/// What the generators draw from. No query here reads the comments, so a small pool of text will do.
pub(crate) fn vocabulary() -> (&'static Distributions, TextPool) {
    let distributions = Distributions::static_default();
    (distributions, TextPool::new(1 << 16, distributions))
}

fn item(line: LineItem) -> Item {
    Item {
        order: line.l_orderkey as u32,
        ship_day: line.l_shipdate.to_unix_epoch(),
        quantity: line.l_quantity as u8,
        cents: line.l_extendedprice.0,
        discount: line.l_discount.0 as u8,
        tax: line.l_tax.0 as u8,
        return_flag: line.l_returnflag.as_bytes()[0],
        status: line.l_linestatus.as_bytes()[0],
    }
}

/// A whole number of `10^-decimals` dollars, as dollars.
pub fn dollars(amount: i64, decimals: usize) -> String {
    let one = 10_i64.pow(decimals as u32);
    format!("{}.{:0decimals$}", amount / one, amount % one)
}
