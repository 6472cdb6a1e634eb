//! Leaves the conversions of `f16`s to a backend's own instructions.

use super::copy::replacing;
use crate::ir::{Function, Op};

/// Drops the code for the second operand of each [`Op::Converted`], for a backend that never reads it.
pub fn drop_converters(function: &mut Function) {
    if function.any_op(|_, op| matches!(op, Op::Converted(..))) {
        *function = replacing(function, |copier, value| {
            let (ty, Op::Converted(from, _)) = function.values[value.0 as usize] else {
                return None;
            };
            let op = Op::Converted(copier.get(from), copier.builder.constant(ty, 0));
            Some(copier.builder.emit(ty, op))
        });
    }
}
