//! Launches shaders that were compiled elsewhere, with operand `i` in descriptor set `i`.

mod interface;

use std::sync::Arc;

use smallvec::SmallVec;
use vulkano::device::Device;
use vulkano::shader::{ShaderModule, ShaderModuleCreateInfo};
use zipwise_core::call::{Operand, Progress};
use zipwise_core::error::{ErrorKind, Result, error};
use zipwise_core::memory::shape::Shape;

use crate::runtime::{
    Access, Buffer, Dispatch, Gpu, Lane, Loaded, Pace, Piece, Pipeline, PipelineDesc, Range, Walk,
    Work,
};
use interface::Interface;

/// The most bytes of one operand in a piece, so that a shader's 32-bit arithmetic is safe.
const PIECE_BYTES: usize = 1 << 30;

/// The `load` function that `vulkano_shaders::shader!` generates.
pub trait Load: FnOnce(Arc<Device>) -> Loaded {}

impl<F: FnOnce(Arc<Device>) -> Loaded> Load for F {}

/// Loads a module from its words.
///
/// # Safety
///
/// They must be valid SPIR-V.
pub unsafe fn words(spirv: &[u32]) -> impl Load {
    // SAFETY: the caller vouches that the words are valid SPIR-V.
    |device| unsafe { ShaderModule::new(device, ShaderModuleCreateInfo::new(spirv)) }
}

/// What a launch binds to one set.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    /// The elements.
    pub operand: Operand<'a>,
    /// Their structure.
    pub shape: &'static Shape,
    /// What the shader may do with them.
    pub role: Role,
}

impl<'a> Column<'a> {
    fn lane(&self) -> Lane<'a> {
        let access = match self.role {
            Role::Input => Access::Read,
            Role::Updated => Access::Update,
            Role::Output => Access::Write,
        };
        Lane::new(&self.operand, self.shape.size(), access)
    }
}

/// What a column is to its launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is only read.
    Input,
    /// It may be read and written.
    Updated,
    /// It is only written.
    Output,
}

/// A foreign shader's pipeline on one device.
pub struct Shader {
    /// Dropped before its device.
    pipeline: Pipeline,
    gpu: Gpu,
    interface: Interface,
    rows_per_group: u32,
    pace: Pace,
}

impl Shader {
    /// Builds the module that `load` makes.
    ///
    /// # Safety
    ///
    /// The shader must be valid, have a set for each of `shapes` with such elements, and touch
    /// only the rows of each dispatch.
    pub unsafe fn load(
        gpu: &Gpu,
        load: impl Load,
        shapes: &[&'static Shape],
        rows_per_group: u32,
    ) -> Result<Shader> {
        if rows_per_group == 0 {
            let message = "a workgroup must handle at least one row";
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        let entry = gpu.entry_point(load)?;
        let interface = Interface::new(entry.point.info(), shapes, gpu.limits())?;
        let (sets, push_bytes) = (&vec![1; shapes.len()], interface.push_bytes);
        let desc = PipelineDesc { entry, name: "foreign shader", sets, push_bytes, counted: true };
        Ok(Shader {
            gpu: gpu.clone(),
            pipeline: gpu.pipeline(&desc)?,
            interface,
            rows_per_group,
            pace: Pace::default(),
        })
    }

    /// Runs it over `rows` rows of `columns`, which are on its device or the host.
    ///
    /// The push constants are the rows of each dispatch, and then `params`.
    pub fn launch(
        &self,
        rows: usize,
        columns: &[Column],
        params: &[u32],
        progress: Option<&Progress>,
    ) -> Result<()> {
        self.interface.check(columns, params)?;
        let limits = self.gpu.limits();
        let lanes: SmallVec<[Lane; 8]> = columns.iter().map(Column::lane).collect();
        let widest = lanes.iter().map(|lane| lane.stride).max().unwrap_or(1);
        let per_dispatch =
            (limits.max_groups[0] as usize).saturating_mul(self.rows_per_group as usize);
        let max_rows = per_dispatch.min(PIECE_BYTES / widest);
        if max_rows < rows.min(limits.offset_alignment) {
            let message = format_args!("one dispatch of this shader covers only {max_rows} rows");
            return Err(error(ErrorKind::Unsupported, message));
        }
        // Nothing is known of its code.
        let work = Work { steps: 0, loops: true, pace: &self.pace, params, faulted: None };
        let walk = Walk { rows, lanes: &lanes, granule: 1, max_rows, progress, work };
        self.gpu.walk(&walk, &mut |piece| self.dispatch(&lanes, piece, params))
    }

    /// The shader expects row 0 at the start of each binding, so a view that starts between two
    /// bindable offsets works on a copy.
    fn dispatch(&self, lanes: &[Lane], piece: &Piece, params: &[u32]) -> Result<()> {
        let gpu = &self.gpu;
        let mut copies = Vec::<(usize, Range, Buffer)>::new();
        for (set, (lane, range)) in lanes.iter().zip(piece.ranges).enumerate() {
            let skew = lane.skew(gpu.limits());
            if skew > 0 {
                let view = range.slice(skew, piece.rows * lane.stride);
                let copy = gpu.buffer(view.len())?;
                gpu.copy(view, copy.whole())?;
                copies.push((set, view, copy));
            }
        }
        let mut bindings = SmallVec::<[Range; 8]>::from_slice(piece.ranges);
        copies.iter().for_each(|(set, _, copy)| bindings[*set] = copy.whole());

        let rows = piece.rows as u32;
        let words: SmallVec<[u32; 32]> = [rows].iter().chain(params).copied().collect();
        gpu.dispatch(&Dispatch {
            pipeline: &self.pipeline,
            bindings: &bindings,
            addressed: &[],
            push: bytemuck::cast_slice(&words),
            groups: [rows.div_ceil(self.rows_per_group), 1, 1],
        })?;
        let mut written = copies.iter().filter(|(set, ..)| lanes[*set].access != Access::Read);
        written.try_for_each(|(_, view, copy)| gpu.copy(copy.whole().slice(0, view.len()), *view))
    }
}
