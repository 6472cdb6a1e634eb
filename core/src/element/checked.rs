//! What a cross-checked program may return, and how it comes apart into columns.

use crate::element::Element;
use crate::element::array::{Array, data_of};
use crate::error::Result;
use crate::memory::HostBuffer;
use crate::memory::bind::Data;

/// One piece of a program's result.
pub enum Part {
    /// Where it is in the result, and a host copy unless it is within a `None`.
    Values(String, Option<HostBuffer>),
    /// Where an option is in the result, and whether it is `Some`.
    Presence(String, bool),
}

/// What a program given to `Device::cross_check` may return:
/// elements, `Vec`s and `Array`s of them, and options and tuples of all these. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a cross-check cannot compare `{Self}`",
    note = "return elements, `Vec`s or `Array`s of elements, or options or tuples of them"
)]
pub trait Checked {
    /// Appends its columns. Every value of a type has as many.
    #[doc(hidden)]
    fn split_option(this: Option<&Self>, name: &str, parts: &mut Vec<Part>) -> Result<()>;

    #[doc(hidden)]
    fn split(this: &Self, name: &str, parts: &mut Vec<Part>) -> Result<()> {
        Self::split_option(Some(this), name, parts)
    }
}

fn push(data: Option<Data<'_>>, name: &str, parts: &mut Vec<Part>) -> Result<()> {
    let values = data.map(|data| data.copy_to_host()).transpose()?;
    parts.push(Part::Values(name.to_owned(), values));
    Ok(())
}

/// An element that is no `Option`. Those are checked as the options of any other result are.
pub trait NoOption {}

#[diagnostic::do_not_recommend]
impl<T: Element + NoOption> Checked for T {
    fn split_option(this: Option<&T>, name: &str, parts: &mut Vec<Part>) -> Result<()> {
        push(this.map(Data::one), name, parts)
    }
}

impl<T: Element> Checked for Vec<T> {
    fn split_option(this: Option<&Self>, name: &str, parts: &mut Vec<Part>) -> Result<()> {
        push(this.map(|items| Data::of(items)), name, parts)
    }
}

impl<T: Element> Checked for Array<T> {
    fn split_option(this: Option<&Self>, name: &str, parts: &mut Vec<Part>) -> Result<()> {
        push(this.map(|array| data_of(array.whole())), name, parts)
    }
}

impl<T: Checked> Checked for Option<T> {
    fn split_option(this: Option<&Self>, name: &str, parts: &mut Vec<Part>) -> Result<()> {
        let inner = this.and_then(Option::as_ref);
        parts.push(Part::Presence(name.to_owned(), inner.is_some()));
        T::split_option(inner, name, parts)
    }
}

macro_rules! tuples {
    ($($ty:ident $at:tt)*) => {
        #[doc(hidden)]
        impl<$($ty: Checked),*> Checked for ($($ty,)*) {
            fn split_option(this: Option<&Self>, name: &str, parts: &mut Vec<Part>) -> Result<()> {
                $($ty::split_option(this.map(|this| &this.$at), &field(name, $at), parts)?;)*
                Ok(())
            }
        }
    };
}

fn field(name: &str, at: usize) -> String {
    format!("{name}.{at}")
}

crate::for_each_tuple!(tuples);
