//! Buffers within buffers: a kernel follows structs that hold arrays, three levels deep, and rows
//! of different lengths.

use zipwise::prelude::*;
use zipwise_examples::{Result, device, expect};

#[derive(Capture)]
struct Shop {
    catalogue: Catalogue,
    /// Each order's item numbers.
    orders: Jagged<u32>,
}

#[derive(Capture)]
struct Catalogue {
    regular: PriceList,
    sale: PriceList,
}

#[derive(Capture)]
struct PriceList {
    cents: Array<u32>,
}

#[kernel_fn(kernel_only)]
impl Catalogue {
    /// The sale price, if the item has one.
    fn price(&self, item: usize) -> u32 {
        if item < self.sale.cents.len() { self.sale.cents[item] } else { self.regular.cents[item] }
    }
}

fn totals(dev: &Device, shop: &Shop) -> zipwise::Result<Vec<u32>> {
    let total = kernel!(|order: usize| {
        let mut total = 0;
        for &item in shop.orders.row(order) {
            total += shop.catalogue.price(item as usize);
        }
        total
    });
    indices(shop.orders.len()).map(total).to_vec(dev)
}

fn main() -> Result {
    let dev = device()?;
    let list = |cents: &[u32]| dev.upload(cents).map(|cents| PriceList { cents });
    let mut shop = Shop {
        catalogue: Catalogue { regular: list(&[100, 250, 40])?, sale: list(&[])? },
        orders: Jagged::from_rows(&dev, &[vec![0, 1], vec![], vec![2, 2, 2, 0]])?,
    };
    expect("With an empty sale list", totals(&dev, &shop)?, vec![350, 0, 220])?;

    shop.catalogue.sale = list(&[80])?;
    expect("With item 0 on sale", totals(&dev, &shop)?, vec![330, 0, 200])?;

    // An item that is not in the catalogue is an error, not a stray read.
    shop.orders = Jagged::from_rows(&dev, &[vec![1], vec![0, 7]])?;
    let error = totals(&dev, &shop).err().ok_or("item 7 was given a price")?;
    println!("{error}");
    expect("The failing order", error.row(), Some(1))
}
