//! Compute pipelines from SPIR-V.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use vulkano::descriptor_set::layout::{
    DescriptorSetLayout, DescriptorSetLayoutBinding, DescriptorSetLayoutCreateInfo, DescriptorType,
};
use vulkano::device::Device;
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::layout::{PipelineLayoutCreateInfo, PushConstantRange};
use vulkano::pipeline::{ComputePipeline, PipelineLayout, PipelineShaderStageCreateInfo};
use vulkano::shader::spirv::ExecutionModel;
use vulkano::shader::{EntryPoint, ShaderModule, ShaderModuleCreateInfo, ShaderStages};
use vulkano::{Validated, VulkanError, VulkanObject};
use zipwise_core::error::{ErrorKind, Result, error};

use super::Gpu;
use crate::runtime::device::Driver;
use crate::runtime::device::exit::{self, Pass};
use crate::runtime::queue::{Compiled, Pipeline};

/// What making a shader module returns.
pub(crate) type Loaded = Result<Arc<ShaderModule>, Validated<VulkanError>>;

/// The entry point of a module. The process does not exit while one is being compiled.
pub(crate) struct Entry {
    pub(crate) point: EntryPoint,
    /// Dropped after the module.
    _pass: Pass,
}

/// What a pipeline is made from.
pub(crate) struct PipelineDesc<'a> {
    pub(crate) entry: Entry,
    /// Shown by profilers and debuggers.
    pub(crate) name: &'a str,
    /// How many storage buffers each set has, at bindings 0 and up.
    pub(crate) sets: &'a [u32],
    pub(crate) push_bytes: u32,
    /// Whether it counts as a kernel's pipeline in the device's stats.
    pub(crate) counted: bool,
}

impl Gpu {
    /// Whether the device runs under the validation layers.
    pub(crate) fn validates(&self) -> bool {
        !self.context().driver.device.instance().enabled_layers().is_empty()
    }

    /// The entry point `main` of a valid module.
    pub(crate) fn entry_point_of(&self, spirv: &[u32]) -> Result<Entry> {
        tracing::trace!(spirv = bytemuck::cast_slice::<u32, u8>(spirv), "wrote a module");
        // SAFETY: the module is one that this crate wrote, and tests hold those against `spirv-val`.
        self.entry_point(|device| unsafe {
            ShaderModule::new(device, ShaderModuleCreateInfo::new(spirv))
        })
    }

    /// The compute entry point `main` of the module that `load` makes.
    pub(crate) fn entry_point(&self, load: impl FnOnce(Arc<Device>) -> Loaded) -> Result<Entry> {
        let (_pass, driver) = (exit::pass(), &self.context().driver);
        let module = driver.call("vkCreateShaderModule", || load(driver.device.clone()))?;
        let point = module
            .entry_point_with_execution("main", ExecutionModel::GLCompute)
            .ok_or_else(|| {
                error(
                    ErrorKind::InvalidArgument,
                    "the shader has no compute entry point named `main`",
                )
            })?;
        Ok(Entry { point, _pass })
    }

    pub(crate) fn pipeline(&self, desc: &PipelineDesc) -> Result<Pipeline> {
        let _span = tracing::info_span!("build_pipeline", name = desc.name).entered();
        let limits = self.limits();
        assert!(desc.sets.len() <= limits.max_sets as usize, "too many descriptor sets");
        assert!(desc.sets.iter().sum::<u32>() <= limits.max_storage_buffers, "too many bindings");
        assert!(desc.push_bytes <= limits.push_bytes, "too many push constants");

        let driver = &self.context().driver;
        let device = &driver.device;
        let layout = layout(driver, desc)?;
        let stage = PipelineShaderStageCreateInfo::new(desc.entry.point.clone());
        let info = ComputePipelineCreateInfo::stage_layout(stage, layout.clone());
        let pipeline = driver.call("vkCreateComputePipelines", || {
            ComputePipeline::new(device.clone(), None, info)
        })?;
        exit::precede_driver();
        if device.instance().enabled_extensions().ext_debug_utils {
            let name = desc.name.replace('\0', " ");
            driver.call("vkSetDebugUtilsObjectNameEXT", || {
                device.set_debug_utils_object_name(&*pipeline, Some(&name))
            })?;
        }

        self.context().counters.pipelines.fetch_add(desc.counted.into(), Ordering::Relaxed);
        let handles = layout.set_layouts().iter().map(|set| set.handle());
        let sets = handles.zip(desc.sets.iter().copied()).collect();
        let compiles_late = AtomicBool::new(limits.software);
        Ok(Pipeline(Arc::new(Compiled {
            pipeline,
            layout: layout.handle(),
            sets,
            counted: desc.counted,
            compiles_late,
        })))
    }
}

fn layout(driver: &Driver, desc: &PipelineDesc) -> Result<Arc<PipelineLayout>> {
    let stages = ShaderStages::COMPUTE;
    let storage = DescriptorSetLayoutBinding {
        stages,
        ..DescriptorSetLayoutBinding::descriptor_type(DescriptorType::StorageBuffer)
    };
    let set_layout = |&count: &u32| {
        let bindings = (0..count).map(|binding| (binding, storage.clone())).collect();
        let info = DescriptorSetLayoutCreateInfo { bindings, ..Default::default() };
        driver.call("vkCreateDescriptorSetLayout", || {
            DescriptorSetLayout::new(driver.device.clone(), info)
        })
    };
    let push = PushConstantRange { stages, offset: 0, size: desc.push_bytes };
    let info = PipelineLayoutCreateInfo {
        set_layouts: desc.sets.iter().map(set_layout).collect::<Result<_>>()?,
        push_constant_ranges: if desc.push_bytes > 0 { vec![push] } else { Vec::new() },
        ..Default::default()
    };
    driver.call("vkCreatePipelineLayout", || PipelineLayout::new(driver.device.clone(), info))
}
