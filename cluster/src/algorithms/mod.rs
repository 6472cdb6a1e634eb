//! The calls on plans, a file each, and what they share.

mod blocks;
mod borders;
mod exchange;
mod group_by;
mod host;
mod reduce;
mod scan;
mod sort;
mod totals;
mod tree;

use zipwise::plans::Value;
use zipwise_core::element::row::Row;

/// The type of a row, as ranks compare it.
fn name_of<R: Row>() -> &'static str {
    std::any::type_name::<Value<R>>()
}
