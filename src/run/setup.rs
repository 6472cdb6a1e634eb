//! One call's operands: checked for length and device, and put within the backend's reach.

use std::any::TypeId;
use std::fmt::Arguments;

use smallvec::SmallVec;
use zipwise_core::call::{Args, Job};
use zipwise_core::error::{Error, ErrorKind, Result, error, row_error};
use zipwise_core::ir::Program;
use zipwise_core::memory::Mirror;
use zipwise_core::memory::bind::{Bind, Binder, Data};
use zipwise_core::memory::foreign::Foreign;
use zipwise_core::memory::shape::Shape;
use zipwise_core::plan::Steps;
use zipwise_core::plan::outputs::Destinations;
use zipwise_cpu::Rows;

use super::packed::Packed;
use crate::device::{Backend, Device};

/// The outputs of a call, which are mutable borrows.
pub(crate) type Targets<'a> = SmallVec<[Data<'a>; 4]>;

/// The checked operands of one call. Drop it before its plan and outputs are used again.
pub(crate) struct Setup<'d> {
    pub(crate) dev: &'d Device,
    /// The length of the first input.
    rows: Option<usize>,
    inputs: usize,
    /// The first element of each column in host memory, if it is there.
    starts: SmallVec<[*mut u8; 8]>,
    /// Host copies of other devices' arrays, which only a cross-check's reference may read.
    mirrors: Vec<Mirror>,
    /// The user's memory that a GPU may write. Its bools and enums are repaired at the end.
    exposed: SmallVec<[(&'static Shape, *mut u8, usize); 2]>,
    /// The first operand that has a shape, which every other such operand must share.
    dims: Option<(String, Vec<usize>)>,
    /// The place and shape of each input that counts a grid's cells.
    grids: SmallVec<[(usize, SmallVec<[usize; 3]>); 1]>,
    /// The first element of each scattered column, once they lie one after another.
    gathered: Vec<*mut u8>,
    /// Dropped after the repair, since they copy outputs back.
    packed: Vec<Packed>,
    error: Option<Error>,
}

impl<'d> Setup<'d> {
    /// Checks `plan` and the terminal's own `kernels`, and prepares the plan for the CPU.
    #[inline]
    pub(crate) fn open<P: Steps>(
        dev: &'d Device,
        plan: &mut P,
        kernels: &[&dyn Bind],
    ) -> Result<Self> {
        let setup = Setup::check(dev, plan, kernels)?;
        plan.prepare(&mut setup.starts.iter());
        Ok(setup)
    }

    /// Checks `plan` and `kernels`.
    pub(crate) fn check(dev: &'d Device, plan: &dyn Bind, kernels: &[&dyn Bind]) -> Result<Self> {
        let (rows, inputs, starts, mirrors, exposed, dims, grids, gathered, packed, error) =
            Default::default();
        let mut setup = Setup {
            dev,
            rows,
            inputs,
            starts,
            mirrors,
            exposed,
            dims,
            grids,
            gathered,
            packed,
            error,
        };
        plan.bind(&mut setup);
        kernels.iter().for_each(|kernel| kernel.bind(&mut setup));
        setup.error.take().map_or(Ok(setup), Err)
    }

    /// The number of source rows.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.rows.unwrap_or(0)
    }

    /// The rows, for the CPU backend.
    #[inline]
    pub(crate) fn rows(&self) -> Rows<'d> {
        Rows { len: self.len(), progress: self.dev.progress(), code: self.dev.code() }
    }

    /// Checks the user's outputs, which must outlive the setup, but for their lengths. If they are
    /// `aligned`, row by row with the inputs, they must have the shape of those too. The result is
    /// valid only while the setup is.
    pub(crate) fn outputs<'o, O: Destinations>(
        &mut self,
        outputs: &'o mut O,
        aligned: bool,
    ) -> Result<Targets<'o>> {
        let mut targets = Collect::default();
        O::bind_all(outputs, &mut targets);
        if !aligned {
            (self.dims, self.grids) = Default::default();
        }
        self.check_outputs(&mut targets.0).map(|()| targets.0)
    }

    /// The job of a GPU. `parts` are the plan and then the kernels, in the order that `trace`
    /// records them. Calls with one `key` must trace one program.
    pub(crate) fn job<'a>(
        &'a self,
        key: TypeId,
        parts: &[&'a dyn Bind],
        trace: &'a dyn Fn() -> Result<Program>,
    ) -> Job<'a> {
        let mut args = Args { rows: self.len(), ..Args::default() };
        parts.iter().for_each(|part| self.bind(*part, &mut args));
        Job { key, trace, args, progress: self.dev.progress() }
    }

    /// The columns of `plan`, as backends get them.
    pub(crate) fn columns<'a>(&'a self, plan: &'a dyn Bind) -> Targets<'a> {
        let mut columns = Collect::default();
        self.bind(plan, &mut columns);
        columns.0
    }

    /// Binds the plan or a kernel, with each scattered column replaced by its packed form.
    fn bind<'a>(&'a self, part: &'a dyn Bind, binder: &mut dyn Binder<'a>) {
        match self.gathered.is_empty() {
            true => part.bind(binder),
            false => part.bind(&mut Gathered { starts: self.gathered.iter(), binder }),
        }
    }

    /// A scattered column with its elements one after another. After an error it is unchanged.
    fn gather<'a>(&mut self, data: Data<'a>, written: bool, name: Arguments<'_>) -> Data<'a> {
        let Some(place) = data.as_foreign() else { return data };
        if let Foreign::Null(row) = place {
            let message = format_args!(
                "{name} is null in row {row}: fill its nulls, or zip its `values()` with its `nulls()`"
            );
            self.refuse(row_error(ErrorKind::InvalidArgument, row, message));
        }
        if self.error.is_some() {
            return data;
        }
        let start = place.contiguous().or_else(|| {
            // SAFETY: the plan and the outputs outlive the setup.
            let packed = unsafe { Packed::new(data, place, written) };
            let packed = packed.map_err(|error| self.refuse(error)).ok()?;
            Some(self.packed.push_mut(packed).buffer.start())
        });
        self.gathered.extend(start);
        // SAFETY: these are the column's elements, or a copy that lasts as long as the setup.
        start.map_or(data, |start| unsafe { Data::host(data.shape(), start, data.len()) })
    }

    /// Holds an operand that has a shape against the first such operand.
    #[inline]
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

    fn check_outputs(&mut self, outputs: &mut [Data<'_>]) -> Result<()> {
        for (at, output) in outputs.iter_mut().enumerate() {
            self.compare_dims(*output, format_args!("output {at}"));
            *output = self.gather(*output, true, format_args!("output {at}"));
            self.reach(*output, true, format_args!("output {at}"));
        }
        self.error.take().map_or(Ok(()), Err)
    }

    /// Makes sure that this device can read `data`, and write it if it is `written`.
    fn reach(&mut self, data: Data<'_>, written: bool, name: Arguments<'_>) {
        let id = match self.dev.backend() {
            Backend::Cpu => 0,
            Backend::Vulkan(gpu) => gpu.id(),
        };
        let Some(array) = data.array() else {
            if written && id != 0 && self.error.is_none() {
                self.exposed.push((data.shape(), data.host_start(), data.len()));
            }
            return;
        };
        let (home, home_name) = array.device();
        if home == id || self.error.is_some() {
            return;
        }
        if self.dev.is_reference() && !written {
            return match array.mirror() {
                Ok(mirror) => self.mirrors.extend(mirror),
                Err(error) => self.refuse(error),
            };
        }
        let advice = match self.dev.is_reference() {
            true => "a cross-check runs twice, so make the arrays that it changes inside it",
            false => "copy it with `to_vec` and `upload`",
        };
        let message = format_args!(
            "{name} is an array on {home_name}, but the call runs on {}: {advice}",
            self.dev.name()
        );
        self.refuse(error(ErrorKind::WrongDevice, message));
    }
}

/// Checks that each output has one element for each of `len` rows.
pub(crate) fn check_lengths(outputs: &[Data<'_>], len: usize) -> Result<()> {
    let wrong = outputs.iter().map(Data::len).enumerate().find(|&(_, own)| own != len);
    wrong.map_or(Ok(()), |(at, own)| {
        let message = format_args!("output {at} has length {own}, but the plan has {len} rows");
        Err(error(ErrorKind::LengthMismatch, message))
    })
}

impl Binder<'_> for Setup<'_> {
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
        self.compare_dims(data, format_args!("input {at}"));
        Binder::rows(self, data.len());
        let data = self.gather(data, in_place, format_args!("input {at}"));
        self.reach(data, in_place, format_args!("input {at}"));
        let is_reached = self.error.is_none() && matches!(self.dev.backend(), Backend::Cpu);
        self.starts.push(if is_reached { data.host_start() } else { std::ptr::null_mut() });
    }

    fn slice(&mut self, data: Data<'_>) {
        self.reach(data, false, format_args!("a capture"));
    }

    fn refuse(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }
}

impl Drop for Setup<'_> {
    fn drop(&mut self) {
        for &(shape, start, len) in &self.exposed {
            // SAFETY: the call still has these elements borrowed mutably.
            unsafe { shape.repair(start, len) };
        }
    }
}

/// Passes everything on to `binder`, with scattered columns at their new `starts`.
struct Gathered<'a, 'b> {
    starts: std::slice::Iter<'a, *mut u8>,
    binder: &'b mut dyn Binder<'a>,
}

impl<'a> Binder<'a> for Gathered<'a, '_> {
    fn column(&mut self, data: Data<'a>, in_place: bool) {
        let start = data.as_foreign().and_then(|_| self.starts.next());
        // SAFETY: the setup, which is borrowed for `'a`, put the elements there.
        let data = start.map_or(data, |&at| unsafe { Data::host(data.shape(), at, data.len()) });
        self.binder.column(data, in_place);
    }

    fn value(&mut self, data: Data<'a>) {
        self.binder.value(data);
    }

    fn slice(&mut self, data: Data<'a>) {
        self.binder.slice(data);
    }
}

/// Lists columns.
#[derive(Default)]
struct Collect<'a>(Targets<'a>);

impl<'a> Binder<'a> for Collect<'a> {
    fn column(&mut self, data: Data<'a>, _: bool) {
        self.0.push(data);
    }
}
