//! The values in a panic's message. A row packs their bits into its fault, and the host formats them.
//!
//! They are packed in order. One that finds no room, or that is no plain value, is shown as `..`.

use std::fmt::{self, Formatter};
use std::marker::PhantomData;
use std::panic::Location;

use half::{bf16, f16};

use super::function::Raised;
use super::note::{Note, Witness, conjure};
use crate::element::{Capture, Typed};
use crate::error::fault::{Cause, DETAILS, Fault, Site};
use crate::ir::{Ty, Value};
use crate::lang::trace::words::Words;
use crate::lang::trace::{Node, Sym};
use crate::memory::bind::{Binder, Data};
use crate::memory::shape::Shape;

/// A value for a message, of any type. `(&Probe(value)).__shown()` gives it if kernels know its type,
/// and else something that shows nothing.
pub struct Probe<'a, T: ?Sized>(pub &'a T);

/// Rust finds this method first, if it applies.
pub trait WhenKnown<'a, T: ?Sized> {
    /// The value.
    fn __shown(&self) -> &'a T;
}

impl<'a, T: Capture + ?Sized> WhenKnown<'a, T> for Probe<'a, T> {
    #[inline(always)]
    fn __shown(&self) -> &'a T {
        self.0
    }
}

/// Rust finds this method otherwise.
pub trait WhenUnknown {
    /// No value.
    fn __shown(&self) -> &'static str {
        ""
    }
}

impl<T: ?Sized> WhenUnknown for &Probe<'_, T> {}

/// The values of one message, as nested pairs that end in `()`.
pub trait Values {
    /// The shape of each.
    fn shapes() -> Vec<&'static Shape>;
    /// Appends the bits of each one's scalars.
    fn bits(&self, all: &mut Vec<Vec<u64>>);
}

impl Values for () {
    fn shapes() -> Vec<&'static Shape> {
        Vec::new()
    }

    fn bits(&self, _: &mut Vec<Vec<u64>>) {}
}

impl<C: Capture + ?Sized, Rest: Values> Values for (&C, Rest) {
    fn shapes() -> Vec<&'static Shape> {
        [vec![dereferenced(C::Target::SHAPE)], Rest::shapes()].concat()
    }

    fn bits(&self, all: &mut Vec<Vec<u64>>) {
        struct Bits(Vec<u64>);

        impl Binder<'_> for Bits {
            fn value(&mut self, data: Data<'_>) {
                data.unfold(0, &mut |_, bits| self.0.push(bits));
            }
        }

        let mut own = Bits(Vec::new());
        C::bind(self.0, &mut own);
        all.push(own.0);
        self.1.bits(all);
    }
}

fn dereferenced(shape: &'static Shape) -> &'static Shape {
    if let Shape::Reference(target) = shape { dereferenced(target) } else { shape }
}

/// The size of each scalar of a `shape` as a kernel sees it, if it is plain and could fit a fault.
fn sizes(shape: &Shape) -> Option<Vec<usize>> {
    match (shape, shape.scalar()) {
        (_, Some(ty)) => Some(vec![ty.bytes() as usize]),
        (Shape::Slice(_) | Shape::Reference(_), _) => None,
        _ if shape.parts() > 8 * DETAILS => None,
        _ => (0..shape.parts())
            .map(|at| sizes(shape.part(at).1))
            .collect::<Option<Vec<_>>>()
            .map(|all| all.concat()),
    }
}

/// For each of `shapes`, the bytes of the details that each of its scalars takes, if it has room.
fn places(shapes: &[&Shape]) -> Vec<Option<Vec<std::ops::Range<usize>>>> {
    let mut end = 0;
    let place = |shape: &&Shape| {
        let sizes =
            sizes(shape).filter(|sizes| end + sizes.iter().sum::<usize>() <= 8 * DETAILS)?;
        let next = |size: usize| {
            end += size;
            end - size..end
        };
        Some(sizes.into_iter().map(next).collect())
    };
    shapes.iter().map(place).collect()
}

/// Records the details that hold `values`.
pub(super) fn record(shapes: &[&'static Shape], values: &[Sym]) -> Vec<Value> {
    let mut words = Words::zeros(Ty::U64, 8 * DETAILS);
    for ((shape, value), places) in shapes.iter().zip(values).zip(places(shapes)) {
        let Some(places) = places else { continue };
        let scalars = Node::Held(value.target()).unfolded(shape);
        places
            .into_iter()
            .zip(scalars)
            .for_each(|(place, scalar)| words.insert(place.start, scalar));
    }
    words.values
}

fn pack(shapes: &[&Shape], values: Vec<Vec<u64>>) -> [u64; DETAILS] {
    let mut bytes = [[0; 8]; DETAILS];
    for (scalars, places) in values.into_iter().zip(places(shapes)) {
        for (bits, place) in scalars.into_iter().zip(places.into_iter().flatten()) {
            let len = place.len();
            bytes.as_flattened_mut()[place].copy_from_slice(&bits.to_le_bytes()[..len]);
        }
    }
    bytes.map(u64::from_le_bytes)
}

fn unpack(shapes: Vec<&'static Shape>, details: Option<&[u64; DETAILS]>) -> Vec<Shown> {
    let bytes = details.map(|details| details.map(u64::to_le_bytes));
    let shown = |(places, shape): (Option<Vec<_>>, _)| {
        let bits = places.zip(bytes).map(|(places, bytes)| {
            let scalar = |place| {
                let own: &[u8] = &bytes.as_flattened()[place];
                own.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
            };
            places.into_iter().map(scalar).collect()
        });
        Shown { shape, bits }
    };
    places(&shapes).into_iter().zip(shapes).map(shown).collect()
}

/// The cause of a panic whose message the closure `F` makes from values of the types `V`.
const fn cause<V: Values, F: Fn(&[Shown]) -> String + Copy>() -> &'static Cause {
    const {
        &Cause {
            wording: Some(|details| conjure::<F>()(&unpack(V::shapes(), details))),
            ..Cause::assertion("")
        }
    }
}

/// A panic at the caller's site, in the native copy.
#[cold]
#[track_caller]
pub fn raise<V: Values, F: Fn(&[Shown]) -> String + Copy, O: ?Sized, M>(
    values: V,
    _message: F,
) -> Raised<O, M> {
    let mut bits = Vec::new();
    values.bits(&mut bits);
    Raised(Fault { details: pack(&V::shapes(), bits), ..Fault::here(cause::<V, F>()) }, PhantomData)
}

/// The same in the copy that never runs.
pub fn learn<V, F: Fn(&[Shown]) -> String>(_: Witness<(V, F)>, _: V, _: F) -> ! {
    unreachable!()
}

/// The note of such a panic.
#[track_caller]
pub const fn showing<V: Values, F: Fn(&[Shown]) -> String + Copy>(_: Witness<(V, F)>) -> Note {
    Note::Fault(Site { cause: cause::<V, F>(), location: Location::caller() }, V::shapes)
}

/// A value that a fault has carried to the host. A number is formatted as its own type would be, and
/// anything else as a derived `Debug` would.
pub struct Shown {
    shape: &'static Shape,
    bits: Option<Vec<u64>>,
}

impl Shown {
    fn structurally(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(bits) = &self.bits else { return f.write_str("..") };
        self.shape.shown(&mut bits.iter().copied()).fmt(f)
    }
}

/// Implements each trait for the integers, and for the other kinds of scalars that are named.
macro_rules! formats {
    ($($name:ident: $($kind:ident)*;)*) => {$(
        impl fmt::$name for Shown {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let Some(bits @ [first, ..]) = self.bits.as_deref() else { return self.structurally(f) };
                formats!(@integers $name self first f: U8 u8 U16 u16 U32 u32 U64 u64 I8 i8 I16 i16 I32 i32 I64 i64);
                if let &Shape::Wide { signed } = self.shape {
                    let wide = u128::from(bits[1]) << 64 | u128::from(*first);
                    return if signed { fmt::$name::fmt(&wide.cast_signed(), f) } else { fmt::$name::fmt(&wide, f) };
                }
                $(formats!(@$kind $name self first f);)*
                self.structurally(f)
            }
        }
    )*};
    (@integers $name:ident $this:ident $bits:ident $f:ident: $($ty:ident $number:ty)*) => {
        match $this.shape {
            $(Shape::Scalar(Ty::$ty) => return fmt::$name::fmt(&(*$bits as $number), $f),)*
            _ => {}
        }
    };
    (@floats $name:ident $this:ident $bits:ident $f:ident) => {
        match $this.shape {
            Shape::Scalar(Ty::F32) => return fmt::$name::fmt(&f32::from_bits(*$bits as u32), $f),
            Shape::Scalar(Ty::F64) => return fmt::$name::fmt(&f64::from_bits(*$bits), $f),
            _ => {}
        }
    };
    (@halves $name:ident $this:ident $bits:ident $f:ident) => {
        match $this.shape {
            Shape::Half { brain: true } => return fmt::$name::fmt(&bf16::from_bits(*$bits as u16), $f),
            Shape::Half { brain: false } => return fmt::$name::fmt(&f16::from_bits(*$bits as u16), $f),
            _ => {}
        }
    };
    (@words $name:ident $this:ident $bits:ident $f:ident) => {
        match $this.shape {
            Shape::Scalar(Ty::Bool) => return fmt::$name::fmt(&(*$bits != 0), $f),
            Shape::Char => return fmt::$name::fmt(&char::from_u32(*$bits as u32).unwrap_or_default(), $f),
            _ => {}
        }
    };
}

formats! {
    Display: floats halves words;
    Debug: floats halves words;
    LowerExp: floats halves;
    UpperExp: floats halves;
    LowerHex: halves;
    UpperHex: halves;
    Binary: halves;
    Octal: ;
}
