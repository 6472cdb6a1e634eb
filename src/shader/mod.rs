//! Compute shaders of your own, launched over a [`zip`](crate::zip). Needs the feature `shader`.

mod stored;

use std::fmt;

use zipwise_core::call::{Call, Fit, Ready, Targets, open, open_any};
use zipwise_core::element::row::{self, Shaped};
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::lang::kernel::Kernel;
use zipwise_core::memory::RawArray;
use zipwise_core::plan::outputs::Destinations;
use zipwise_core::plan::{Columns, Map};
use zipwise_vulkan::Gpu;
pub use zipwise_vulkan::foreign::Load;
use zipwise_vulkan::foreign::{self, Column, Role};

pub use stored::Stored;

use crate::algorithms::store::for_host;
use crate::check::{self, Report};
use crate::device::{Backend, Device};

/// A compute shader that was compiled elsewhere, ready to run on one Vulkan device.
///
/// The shader sees this interface:
///
/// - Input `i` is binding 0 of descriptor set `i`, a storage buffer whose element 0 is row 0. The
///   outputs take the sets that follow.
/// - Its first push constant is `uint rows`. The launch's `constants` follow, one word each.
/// - There is one workgroup along x for every `rows_per_group` rows, rounded up.
///
/// Host data streams and large arrays are split, as for kernels. So one launch may be several
/// dispatches, each of which sees only its own rows, numbered from 0.
pub struct Shader {
    compiled: foreign::Shader,
    dev: Device,
}

impl Shader {
    /// Builds a shader from the `load` function that `vulkano_shaders::shader!` 0.35 generates.
    ///
    /// `Sets` is the tuple of the element types of its descriptor sets, inputs first. Each launch
    /// is checked against them.
    ///
    /// # Safety
    ///
    /// The module must be valid SPIR-V, and its buffers must hold elements laid out as `Sets` are
    /// in Rust. Whatever data and constants it is given, a dispatch must end, be free of data
    /// races, write only its `rows` rows, and read no further than their end, rounded up to 16
    /// bytes.
    ///
    /// # Errors
    ///
    /// If `dev` is the CPU, the shader needs what the device lacks, or its bindings are not one
    /// storage buffer for each of `Sets`. A mismatch names the set.
    pub unsafe fn load<Sets: Shaped>(
        dev: &Device,
        load: impl Load,
        rows_per_group: u32,
    ) -> Result<Shader> {
        let sets = row::shapes::<Sets::Row>();
        // SAFETY: the caller vouches for the module, and for the types of its sets.
        let compiled = unsafe { foreign::Shader::load(gpu_of(dev)?, load, &sets, rows_per_group) }?;
        Ok(Shader { dev: dev.clone(), compiled })
    }

    /// [`load`](Shader::load) for the words of a SPIR-V module from any compiler. Its entry point
    /// is `main`.
    ///
    /// # Safety
    ///
    /// As for `load`.
    pub unsafe fn from_spirv<Sets: Shaped>(
        dev: &Device,
        spirv: &[u32],
        rows_per_group: u32,
    ) -> Result<Shader> {
        // SAFETY: the caller makes the promises of `load` for these words.
        unsafe { Shader::load::<Sets>(dev, foreign::words(spirv), rows_per_group) }
    }

    /// Runs it over `inputs` into `outputs`: one, or a tuple, on the host or the device. An element
    /// that the shader does not write is valid but unspecified afterwards.
    ///
    /// # Errors
    ///
    /// As for a plan's terminals, and if the columns or constants are not those of the shader. A
    /// mismatch names the set, and nothing is written.
    pub fn write<P: Stored, O: Destinations>(
        &self,
        inputs: P,
        outputs: O,
        constants: &[u32],
    ) -> Result<()> {
        let (call, outputs) = (Call::on(inputs), (outputs, Fit::RowByRow));
        open_any(self.dev.venue(), call, outputs, |ready, targets| {
            self.launch(ready, targets, constants)
        })
    }

    /// Runs a shader that has no outputs, and updates its `&mut` inputs in place.
    ///
    /// # Errors
    ///
    /// As for [`write`](Shader::write).
    pub fn for_each<P: Stored>(&self, inputs: P, constants: &[u32]) -> Result<()> {
        self.write(inputs, frunk::HNil, constants)
    }

    /// Compares the shader's outputs, bit for bit, with what `kernel` returns on the CPU. No input
    /// may be `&mut`.
    ///
    /// # Errors
    ///
    /// As for [`write`](Shader::write). Results that differ are no error: ask the [`Report`].
    pub fn cross_check<P: Stored + Copy, K: Kernel<P::Columns>>(
        &self,
        inputs: P,
        constants: &[u32],
        kernel: K,
    ) -> Result<Report> {
        let mut run = |dev: &Device| {
            if dev.is_reference() {
                return for_host(dev, Map::__new(inputs, &kernel))?.into_host();
            }
            open(dev.venue(), Call::on(inputs), |ready| {
                let shapes = row::shapes::<<K::Output as Shaped>::Row>();
                let arrays = shapes.iter().map(|shape| RawArray::for_vec(shape, ready.rows()));
                let arrays = (arrays.collect::<Result<_>>()?, ready.rows());
                let launch = |targets: &mut Targets<'_, _>| self.launch(ready, targets, constants);
                // SAFETY: a launch copies every byte of its host outputs from the device.
                unsafe { Columns::<<K::Output as Shaped>::Row>::written(arrays, true, launch) }?
                    .into_host()
            })
        };
        let (mut report, sides) = check::both(&self.dev, &mut run)?;
        sides.map_or(Ok(()), |sides| check::compare_rows(&mut report, inputs, &sides, false))?;
        Ok(report)
    }

    fn launch<P: Stored, R>(
        &self,
        ready: &Ready<'_, Call<P>>,
        targets: &mut Targets<'_, R>,
        constants: &[u32],
    ) -> Result<()> {
        let shapes: Vec<_> =
            ready.columns().iter().map(|column| column.shape()).chain(targets.shapes()).collect();
        let roles = P::__roles().into_iter().chain(std::iter::repeat(Role::Output));
        ready.with_job(|job| {
            let operands = job.args.columns.iter().copied().chain(targets.operands());
            let column = |((operand, shape), role)| Column { operand, shape, role };
            let columns: Vec<_> = operands.zip(shapes).zip(roles).map(column).collect();
            self.compiled.launch(ready.rows(), &columns, constants, job.progress)
        })
    }
}

fn gpu_of(dev: &Device) -> Result<&Gpu> {
    match dev.backend() {
        Backend::Vulkan(gpu) => Ok(gpu),
        Backend::Cpu => Err(error(
            ErrorKind::Unsupported,
            "a shader cannot run on the CPU backend: use `Device::vulkan()`",
        )),
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader").field("device", &self.dev.name()).finish_non_exhaustive()
    }
}
