//! Captured lists of arrays. Each array is a table, so a list of another length takes another program.

use super::array::{Array, ArraySlice};
use super::{Capture, Element, Sealed, Slice};
use crate::error::{ErrorKind, error};
use crate::memory::bind::Binder;

/// A kernel tests for each array in turn, so a longer list would be slow.
const LONGEST: usize = 64;

fn bind_list<'a, C: Capture>(list: &'a [C], binder: &mut dyn Binder<'a>) {
    if list.len() > LONGEST {
        let message = format_args!(
            "a kernel can capture a list of at most {LONGEST} arrays, not {}: put them in a `Jagged`",
            list.len()
        );
        return binder.refuse(error(ErrorKind::InvalidArgument, message));
    }
    list.iter().for_each(|array| C::bind(array, binder));
    binder.list(list.len());
}

macro_rules! lists {
    ($($ty:ty),*) => {$(
        impl<T: Element> Sealed for $ty {}

        #[diagnostic::do_not_recommend]
        impl<T: Element> Capture for $ty {
            type Target = Slice<Slice<T>>;

            fn bind<'a>(this: &'a Self, binder: &mut dyn Binder<'a>) {
                bind_list(this, binder);
            }
        }
    )*};
}

lists!([Array<T>], Vec<Array<T>>, [ArraySlice<'_, T>], Vec<ArraySlice<'_, T>>);
