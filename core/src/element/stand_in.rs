//! Elements that stand for another crate's plain struct.

use super::Element;

/// An element that has the fields and the layout of another crate's struct, which cannot derive
/// `Element` itself. Columns pass from one type to the other without a copy, and single values by `From`.
///
/// Put `#[element(stands_for = other::Point)]` under `#[derive(Element)]`.
/// The derive checks that the original has just these fields, all public and of these types, and that
/// they lie in the same places.
///
/// # Safety
///
/// Derive it: only the derive may implement it.
pub unsafe trait StandIn: Element {
    /// The other crate's type.
    type Original: Copy;

    /// Sees originals as elements.
    fn view(originals: &[Self::Original]) -> &[Self] {
        // SAFETY: both types have one layout, and the same values.
        unsafe { std::slice::from_raw_parts(originals.as_ptr().cast(), originals.len()) }
    }

    /// [`view`](StandIn::view), for a column that is written.
    fn view_mut(originals: &mut [Self::Original]) -> &mut [Self] {
        // SAFETY: both types have one layout, and the same values.
        unsafe { std::slice::from_raw_parts_mut(originals.as_mut_ptr().cast(), originals.len()) }
    }

    /// Sees elements as originals.
    fn originals(elements: &[Self]) -> &[Self::Original] {
        // SAFETY: both types have one layout, and the same values.
        unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), elements.len()) }
    }
}
