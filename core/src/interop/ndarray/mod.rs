//! ndarray's arrays and views, of any dimension and with any strides, in logical order.

pub(crate) mod captures;
mod columns;
