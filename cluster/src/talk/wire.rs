//! Small values as words, for messages.

use zipwise_core::element::row::{self, Row};
use zipwise_core::error::{Error, ErrorKind, error, row_error};
use zipwise_core::memory::bind::{Binder, Data};

/// The rest of a message.
pub(crate) type Words<'a> = std::iter::Copied<std::slice::Iter<'a, u64>>;

/// A value that can be sent to a rank that expects its type.
pub(crate) trait Wire {
    fn put(&self, words: &mut Vec<u64>);

    fn take(words: &mut Words<'_>) -> Self;
}

pub(super) fn encode(value: &impl Wire) -> Vec<u64> {
    let mut words = Vec::new();
    value.put(&mut words);
    words
}

pub(super) fn decode<T: Wire>(words: &[u64]) -> T {
    T::take(&mut words.iter().copied())
}

/// The bits of each scalar of `row`, which [`row::from_bits`] takes.
pub(crate) fn bits_of<R: Row>(row: &R) -> Vec<u64> {
    struct Bits(Vec<u64>);

    impl Binder<'_> for Bits {
        fn value(&mut self, column: Data<'_>) {
            column.visit(0, &mut |_, _, bits| self.0.push(bits));
        }
    }

    let mut bits = Bits(Vec::new());
    row::bind_values(row, &mut bits);
    bits.0
}

impl Wire for usize {
    fn put(&self, words: &mut Vec<u64>) {
        words.push(*self as u64);
    }

    fn take(words: &mut Words<'_>) -> Self {
        words.next().expect("the message is whole") as usize
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, words: &mut Vec<u64>) {
        words.push(self.is_some().into());
        self.iter().for_each(|value| value.put(words));
    }

    fn take(words: &mut Words<'_>) -> Self {
        (usize::take(words) != 0).then(|| T::take(words))
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, words: &mut Vec<u64>) {
        self.len().put(words);
        self.iter().for_each(|item| item.put(words));
    }

    fn take(words: &mut Words<'_>) -> Self {
        (0..usize::take(words)).map(|_| T::take(words)).collect()
    }
}

impl Wire for Error {
    fn put(&self, words: &mut Vec<u64>) {
        KINDS.iter().position(|&kind| kind == self.kind()).put(words);
        self.row().put(words);
        Vec::from_iter(self.to_string().bytes().map(usize::from)).put(words);
    }

    fn take(words: &mut Words<'_>) -> Self {
        let kind = <Option<usize> as Wire>::take(words).map_or(ErrorKind::Driver, |at| KINDS[at]);
        let row: Option<usize> = Wire::take(words);
        let bytes = Vec::from_iter(Vec::<usize>::take(words).into_iter().map(|byte| byte as u8));
        let message = String::from_utf8_lossy(&bytes);
        row.map_or_else(|| error(kind, &message), |row| row_error(kind, row, &message))
    }
}

const KINDS: [ErrorKind; 13] = {
    use ErrorKind::*;
    [
        LengthMismatch,
        WrongDevice,
        NoDevice,
        InvalidArgument,
        Unsupported,
        OutOfMemory,
        DeviceLost,
        Driver,
        DivideByZero,
        Overflow,
        IndexOutOfBounds,
        Assertion,
        LoopLimit,
    ]
};
