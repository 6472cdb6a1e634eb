//! One call's operands: checked for length, shape and device, and put within the backend's reach.

use std::fmt::Arguments;

use smallvec::SmallVec;

use super::packed::{pack, unpack};
use super::{Fit, Venue};
use crate::error::{Error, ErrorKind, Result, error, row_error};
use crate::memory::bind::{Bind, Binder, Data};
use crate::memory::foreign::Foreign;
use crate::memory::{HostBuffer, Mirror, RawArray};
use crate::plan::Starts;

/// What checking a call's operands found, and what it had to copy.
pub(super) struct Operands<'a> {
    pub(super) venue: Venue<'a>,
    /// The length of the first input.
    rows: Option<usize>,
    inputs: usize,
    /// The first element of each column in host memory, if it is there.
    starts: SmallVec<[*mut u8; 8]>,
    /// Host copies of other devices' arrays, which only a cross-check's reference may read.
    mirrors: Vec<Mirror>,
    /// The first operand that has a shape, which every other such operand must share.
    dims: Option<(String, Vec<usize>)>,
    /// The place and shape of each input that counts a grid's cells.
    grids: SmallVec<[(usize, SmallVec<[usize; 3]>); 1]>,
    /// A copy of each column whose elements do not lie one after another: inputs, then outputs.
    copies: Vec<HostBuffer>,
    /// The same for each captured view, if a GPU is to read it.
    captured: Vec<HostBuffer>,
    error: Option<Error>,
}

impl<'a> Operands<'a> {
    /// Nothing has been checked yet. It is filled in place, since moving it takes a short call's time.
    #[inline]
    pub(super) fn new(venue: Venue<'a>) -> Self {
        let (rows, inputs, starts, mirrors, dims, grids, copies, captured, error) =
            Default::default();
        Operands { venue, rows, inputs, starts, mirrors, dims, grids, copies, captured, error }
    }

    /// Checks the columns and captures of `call`.
    #[inline]
    pub(super) fn check(&mut self, call: &dyn Bind) -> Result<()> {
        call.bind(self);
        self.error.take().map_or(Ok(()), Err)
    }

    /// Checks the user's outputs, but for their lengths. Appends them to `packed` as backends take them,
    /// valid for as long as `self` is.
    pub(super) fn check_outputs<'o>(
        &mut self,
        (outputs, fit): (&[Data<'o>], Fit),
        packed: &mut SmallVec<[Data<'o>; 4]>,
    ) -> Result<()> {
        if fit == Fit::Freely {
            (self.dims, self.grids) = Default::default();
        }
        for (at, &output) in outputs.iter().enumerate() {
            packed.push(self.admit(output, true, format_args!("output {at}")));
        }
        self.error.take().map_or(Ok(()), Err)
    }

    /// The number of source rows.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.rows.unwrap_or(0)
    }

    /// What prepares the plan.
    #[inline]
    pub(super) fn starts(&self) -> Starts<'_> {
        self.starts.iter()
    }

    /// A checked column with its elements one after another. `copied` counts the copies before it.
    pub(super) fn packed<'d>(&self, copied: &mut usize, data: Data<'d>) -> Data<'d> {
        let Some(place) = data.as_foreign() else { return data };
        let start = place.contiguous().unwrap_or_else(|| {
            *copied += 1;
            self.copies[*copied - 1].start()
        });
        // SAFETY: these are the column's own elements, or a copy that outlasts the call.
        unsafe { Data::host(data.shape(), start, data.len()) }
    }

    /// Binds `call`, with each column [packed](Operands::packed).
    pub(super) fn bind_packed<'c>(&'c self, call: &'c dyn Bind, binder: &mut dyn Binder<'c>) {
        call.bind(&mut Packing {
            operands: self,
            copied: 0,
            captured: self.captured.iter(),
            binder,
        });
    }

    /// What gives the user's memory its results when it is dropped, even after an error or a panic.
    pub(super) fn handing_back<'c>(
        &'c self,
        call: &'c dyn Bind,
        outputs: &'c [Data<'c>],
    ) -> HandBack<'c> {
        HandBack { operands: self, call, outputs, copied: 0 }
    }

    /// Checks a column, and gives it packed. After an error it is unchanged.
    #[inline]
    fn admit<'d>(&mut self, data: Data<'d>, written: bool, name: Arguments<'_>) -> Data<'d> {
        self.reach(data, written, name);
        if data.as_foreign().is_some() { self.admit_foreign(data, name) } else { data }
    }

    fn admit_foreign<'d>(&mut self, data: Data<'d>, name: Arguments<'_>) -> Data<'d> {
        self.compare_dims(data, name);
        let mut copied = self.copies.len();
        match data.as_foreign() {
            Some(Foreign::Null(row)) => {
                let message = format_args!(
                    "{name} is null in row {row}: fill its nulls, or pass it to `nullable`"
                );
                self.refuse(row_error(ErrorKind::InvalidArgument, row, message));
            }
            Some(place) if self.error.is_none() && place.contiguous().is_none() => match pack(data)
            {
                Ok(copy) => self.copies.push(copy),
                Err(error) => self.refuse(error),
            },
            _ => {}
        }
        if self.error.is_some() { data } else { self.packed(&mut copied, data) }
    }

    /// Holds an operand that has a shape against the first such operand.
    fn compare_dims(&mut self, data: Data<'_>, name: Arguments<'_>) {
        let Some(dims) = data.as_foreign().and_then(|place| place.dims()) else { return };
        let (first, known) = self.dims.get_or_insert_with(|| (name.to_string(), dims.to_vec()));
        if dims != known {
            let message = format!("{name} has shape {dims:?}, but {first} has shape {known:?}");
            self.refuse(error(ErrorKind::LengthMismatch, message));
        }
        self.compare_grids();
    }

    /// Holds the operands that have a shape against each grid of their rank.
    fn compare_grids(&mut self) {
        let Some((name, dims)) = &self.dims else { return };
        let differs = |sides: &[usize]| sides.len() == dims.len() && sides != dims;
        if let Some((at, sides)) = self.grids.iter().find(|(_, sides)| differs(sides)) {
            let arguments = Vec::from_iter(dims.iter().rev().map(usize::to_string)).join(", ");
            let message = format!(
                "{name} has shape {dims:?}, but input {at} has shape {sides:?}: `indices_{}d` takes \
                 the width first, so give it ({arguments})",
                dims.len()
            );
            self.refuse(error(ErrorKind::LengthMismatch, message));
        }
    }

    /// Makes sure that this device can read `data`, and write it if it is `written`.
    #[inline]
    fn reach(&mut self, data: Data<'_>, written: bool, name: Arguments<'_>) {
        if let Some(array) = data.array() {
            self.reach_array(array, written, name);
        }
    }

    fn reach_array(&mut self, array: &RawArray, written: bool, name: Arguments<'_>) {
        let (home, home_name) = array.device();
        if home == self.venue.id || self.error.is_some() {
            return;
        }
        if self.venue.is_reference && !written {
            return match array.mirror() {
                Ok(mirror) => self.mirrors.extend(mirror),
                Err(error) => self.refuse(error),
            };
        }
        let advice = match self.venue.is_reference {
            true => "a cross-check runs twice, so make the arrays that it changes inside it",
            false => "copy it with `to_vec` and `upload`",
        };
        let message = format_args!(
            "{name} is an array on {home_name}, but the call runs on {}: {advice}",
            self.venue.name
        );
        self.refuse(error(ErrorKind::WrongDevice, message));
    }
}

impl Binder<'_> for Operands<'_> {
    fn rows(&mut self, len: usize) {
        let (first, at) = (*self.rows.get_or_insert(len), self.inputs);
        if len != first {
            let message =
                format_args!("input {at} has length {len}, but input 0 has length {first}");
            self.refuse(error(ErrorKind::LengthMismatch, message));
        }
        self.inputs += 1;
    }

    fn sides(&mut self, sides: &[usize]) {
        self.grids.push((self.inputs, sides.into()));
        self.compare_grids();
    }

    fn column(&mut self, data: Data<'_>, in_place: bool) {
        let at = self.inputs;
        // A wrong shape says more than the wrong length that comes with it.
        if data.as_foreign().is_some() {
            self.compare_dims(data, format_args!("input {at}"));
        }
        Binder::rows(self, data.len());
        let data = self.admit(data, in_place, format_args!("input {at}"));
        let is_reached = self.error.is_none() && self.venue.id == 0;
        self.starts.push(if is_reached { data.host_start() } else { std::ptr::null_mut() });
    }

    fn value(&mut self, data: Data<'_>) {
        self.reach(data, false, format_args!("a capture"));
    }

    fn slice(&mut self, data: Data<'_>) {
        if data.as_foreign().is_some() && self.venue.id != 0 {
            match pack(data) {
                Ok(copy) => self.captured.push(copy),
                Err(error) => self.refuse(error),
            }
        }
        // Every device can read an empty array of the CPU.
        if !data.is_empty() || data.on_device().is_some() {
            self.reach(data, false, format_args!("a capture"));
        }
    }

    fn refuse(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }
}

/// Passes everything on to `binder`, with columns packed.
struct Packing<'a, 'b> {
    operands: &'b Operands<'b>,
    copied: usize,
    captured: std::slice::Iter<'b, HostBuffer>,
    binder: &'b mut dyn Binder<'a>,
}

impl<'a> Binder<'a> for Packing<'a, '_> {
    fn column(&mut self, data: Data<'a>, in_place: bool) {
        self.binder.column(self.operands.packed(&mut self.copied, data), in_place);
    }

    fn value(&mut self, data: Data<'a>) {
        self.binder.value(data);
    }

    fn slice(&mut self, data: Data<'a>) {
        let copy = data.as_foreign().and_then(|_| self.captured.next());
        // SAFETY: that is the copy of this view, which outlasts the call.
        let packed = copy.map(|copy| unsafe { Data::host(data.shape(), copy.start(), data.len()) });
        self.binder.slice(packed.unwrap_or(data));
    }

    fn list(&mut self, len: usize) {
        self.binder.list(len);
    }
}

/// Borrows all that a call may write. Dropping it repairs the bools and enums that a GPU left in host
/// memory, and moves the elements of copies to where they belong.
pub(super) struct HandBack<'a> {
    operands: &'a Operands<'a>,
    call: &'a dyn Bind,
    outputs: &'a [Data<'a>],
    copied: usize,
}

impl<'a> Binder<'a> for HandBack<'a> {
    fn column(&mut self, data: Data<'a>, written: bool) {
        let copied = self.copied;
        let packed = self.operands.packed(&mut self.copied, data);
        if written && self.operands.venue.id != 0 && data.array().is_none() {
            // SAFETY: the column is borrowed mutably, and a GPU leaves its scalars initialised.
            unsafe { packed.shape().repair(packed.host_start(), packed.len()) };
        }
        if written && self.copied > copied {
            // SAFETY: the column is borrowed mutably, and this is its copy.
            unsafe { unpack(&self.operands.copies[copied], data) };
        }
    }
}

impl Drop for HandBack<'_> {
    fn drop(&mut self) {
        let (call, outputs) = (self.call, self.outputs);
        if self.operands.venue.id == 0 && self.operands.copies.is_empty() {
            return;
        }
        call.bind(self);
        outputs.iter().for_each(|&output| self.column(output, true));
    }
}
