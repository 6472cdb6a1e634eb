//! What the macros' output names. It is not part of the API.

pub use std::marker::PhantomData as Unknown;

pub use frunk::{HCons, HNil};
pub use zipwise_macros::{Composite, kernel_fn, unmarked, unmarked_trait};

pub use crate::element::row::InPlace;
pub use crate::element::{
    Capture, Compare, Composite, Compound, Element, Equal, Field, IsElement, NoOption, Ordered,
    PlainDefault, Sealed, Specimen, StandIn, Total, Typed, element_shape, identity_of,
};
pub use crate::error::fault::Cause;
pub use crate::lang::intrinsics::convert::{Convert, Initial, fieldwise};
pub use crate::lang::intrinsics::primitive::primitive;
pub use crate::lang::intrinsics::{CompoundMethods, OrdMethods, PartialOrdMethods, TotalMethods};
pub use crate::lang::iter::{Backward, Exact, IntoIterate, Iterate};
pub use crate::lang::kernel::{Captures, Request, captured, kernel, mention, notes, reply};
pub use crate::lang::key::Fieldless;
pub use crate::lang::native::{
    Items, Sequence, SequenceMut, checked_index, checked_pair, items, loan, select, selected,
    trusted_index,
};
pub use crate::lang::nearby::{confirmed, copy, nearest};
pub use crate::lang::operator::{Operation, Operator, builtin, op};
pub use crate::lang::twin::function::{
    Definition, Id, Indirection, Lookup, NoRival, OnlyKernelsCanCallThis, Raised, Same, Twin, find,
    retyped, twin,
};
pub use crate::lang::twin::note::learn;
pub use crate::lang::twin::{code, hiding, literal};
pub use crate::memory::bind::{Binder, Data};
pub use crate::memory::shape::{FieldShape, Shape};
pub use crate::memory::tag::offset_within;

/// The functions that make notes.
pub mod note {
    pub use crate::lang::iter::iteration;
    pub use crate::lang::twin::note::{
        braced, call, cast, constant, fault, indirection, length, location, made, order, shape,
        tupled,
    };
    pub use crate::lang::twin::shown::showing;
}

/// The traits that hold the library's kernel methods. Every body imports them.
pub mod methods {
    pub use crate::element::Composite as _;
    #[allow(unused_imports, unreachable_pub, reason = "without features it is empty")]
    pub use crate::interop::methods::*;
    pub use crate::lang::intrinsics::methods::*;
    pub use crate::lang::iter::methods::*;
    pub use crate::lang::kernel::KernelMethods as _;
    pub use crate::lang::native::Whole as _;
}

/// Panics that show values.
pub mod shown {
    pub use crate::lang::twin::shown::{Probe, learn, raise};

    /// The traits of `Probe`.
    pub mod methods {
        pub use crate::lang::twin::shown::{WhenKnown as _, WhenUnknown as _};
    }
}

/// What a path can name in a kernel, though std lacks it.
pub mod extras {
    pub use crate::lang::number::Extras as _;
}

/// std's macros that a kernel knows.
pub mod macros {
    pub use std::{
        assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne, matches,
        panic, todo, unimplemented, unreachable,
    };
}

/// The value of a variable, in the check that an import with `*` leaves its name alone.
pub struct RenameTheVariableThatThisImportHides;

/// The check that no trait's method comes before a type's own.
pub mod rival {
    pub use crate::lang::twin::rival::{
        PutKernelFnOnYourTraitOrRenameItsMethod, TakesMut, TakesRef, TakesSelf, call,
    };

    /// The traits of `Call`.
    pub mod methods {
        pub use crate::lang::twin::rival::{WhenAdjusted as _, WhenDirect as _};
    }
}

/// See `Twin::Rival`.
pub mod rivals {
    zipwise_macros::rivals!();
}
