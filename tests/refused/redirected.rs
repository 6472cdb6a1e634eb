use zipwise::prelude::*;

#[kernel_fn]
fn take_length(bytes: &mut &[u8]) -> usize {
    let length = bytes[0];
    *bytes = &bytes[1..];
    length as usize
}

#[kernel_fn]
fn field(mut bytes: &[u8]) -> u8 {
    bytes[..take_length(&mut bytes)][0]
}

fn main() {}
