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

#[kernel_fn]
fn rest(bytes: &mut &[u8]) -> std::ops::RangeFrom<usize> {
    take_length(bytes)..
}

#[kernel_fn]
fn after_field(mut bytes: &[u8]) -> u8 {
    bytes[rest(&mut bytes)][0]
}

#[derive(Clone, Copy, Element)]
struct Count(u32);

#[kernel_fn]
impl std::ops::AddAssign for Count {
    fn add_assign(&mut self, other: Count) {
        self.0 += other.0;
    }
}

#[kernel_fn]
fn add_and_move<'a>(mut to: &'a mut Count, next: &'a mut Count) {
    *to += {
        to = next;
        Count(1)
    };
    to.0 += 1;
}

#[kernel_fn]
fn twice(count: &mut (impl FnOnce() -> u8 + Copy)) -> u8 {
    count() + count()
}

fn main() {}
