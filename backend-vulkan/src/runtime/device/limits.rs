//! What a device can do, as plain data, so that layout and tiling are pure functions of it.

use vulkano::device::DeviceFeatures;
use vulkano::device::physical::{
    DriverId, PhysicalDevice, PhysicalDeviceType, ShaderFloatControlsIndependence, SubgroupFeatures,
};
use vulkano::shader::ShaderStages;

/// The sizes and optional features of a device. Each feature that is true here is enabled.
///
/// Every usable device has SPIR-V 1.5, 64-bit integers, 8-bit storage and device addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Descriptor sets in one pipeline.
    pub max_sets: u32,
    /// Storage buffers in one pipeline, all sets together.
    pub max_storage_buffers: u32,
    /// Bytes in one binding: a multiple of 16, and at most `max_allocation`.
    pub max_range: usize,
    /// Bytes in one allocation.
    pub max_allocation: usize,
    /// Allocations at one time.
    pub max_allocations: usize,
    /// Workgroups along each axis of one dispatch.
    pub max_groups: [u32; 3],
    /// Threads in a one-dimensional workgroup.
    pub max_group_size: u32,
    /// Bytes of memory that a workgroup shares.
    pub shared_bytes: u32,
    /// Bytes of push constants.
    pub push_bytes: u32,
    /// A binding starts at a multiple of this power of two, from 16 to 256.
    pub offset_alignment: usize,
    /// Arithmetic on `f64`.
    pub f64: bool,
    /// Arithmetic on 8-bit integers.
    pub int8: bool,
    /// Arithmetic on 16-bit integers.
    pub int16: bool,
    /// Arithmetic on `f16`.
    pub f16: bool,
    /// 16-bit loads and stores in buffers.
    pub storage16: bool,
    /// 64-bit integer atomics in buffers.
    pub atomics64: bool,
    /// Vectors in buffers need only their component's alignment.
    pub scalar_layout: bool,
    /// The Vulkan memory model, with device scope.
    pub memory_model: bool,
    /// Execution modes for floats.
    pub floats: FloatControls,
    /// Subgroups in compute shaders.
    pub subgroup: Subgroup,
    /// The driver may silently stop a long loop.
    pub caps_loops: bool,
    /// The driver runs shaders on the CPU.
    pub software: bool,
    /// The driver translates shaders to Metal, with SPIRV-Cross.
    pub metal: bool,
    /// The PCI or Khronos vendor ID.
    pub vendor_id: u32,
}

/// The execution modes for floats that a shader may ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatControls {
    /// `RoundingModeRTE`.
    pub rounding: Offer,
    /// `DenormPreserve`.
    pub subnormals: Offer,
    /// `SignedZeroInfNanPreserve`.
    pub specials: Offer,
}

/// The widths that one execution mode is there for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offer {
    /// For 16, 32 and 64 bits.
    pub widths: [bool; 3],
    /// Which of them may differ in it.
    pub independence: Independence,
}

/// Which float widths may have an execution mode without the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Independence {
    /// Each.
    #[default]
    All,
    /// That of 32 bits. The other two go together.
    Single,
    /// All three go together.
    None,
}

/// Subgroup sizes, and the families of operations that compute shaders may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subgroup {
    /// The usual size.
    pub size: u32,
    /// The least size the driver may pick.
    pub min_size: u32,
    /// The greatest size the driver may pick.
    pub max_size: u32,
    /// `GroupNonUniform`.
    pub basic: bool,
    /// `GroupNonUniformVote`.
    pub vote: bool,
    /// `GroupNonUniformBallot`.
    pub ballot: bool,
    /// `GroupNonUniformShuffle`.
    pub shuffle: bool,
    /// `GroupNonUniformShuffleRelative`.
    pub shuffle_relative: bool,
    /// The operations also take 8-, 16- and 64-bit integers.
    pub extended_types: bool,
}

impl Limits {
    /// Whether the device is NVIDIA's.
    pub(crate) fn is_nvidia(&self) -> bool {
        self.vendor_id == 0x10de
    }

    /// The least that Vulkan guarantees, with no optional feature.
    pub fn minimum() -> Limits {
        Limits {
            max_sets: 4,
            max_storage_buffers: 4,
            max_range: 128 << 20,
            max_allocation: 1 << 30,
            max_allocations: 4096,
            max_groups: [65_535; 3],
            max_group_size: 128,
            shared_bytes: 16 << 10,
            push_bytes: 128,
            offset_alignment: 256,
            f64: false,
            int8: false,
            int16: false,
            f16: false,
            storage16: false,
            atomics64: false,
            scalar_layout: false,
            memory_model: false,
            floats: FloatControls::default(),
            subgroup: Subgroup { size: 1, min_size: 1, max_size: 1, ..Subgroup::default() },
            caps_loops: false,
            software: false,
            metal: false,
            vendor_id: 0,
        }
    }

    /// Far less than any device has, so that work is split at small sizes.
    pub fn tiny() -> Limits {
        Limits {
            max_range: 128 << 10,
            max_allocation: 256 << 10,
            max_groups: [24; 3],
            ..Limits::minimum()
        }
    }

    /// These features, with sizes no greater than those of `cap`.
    pub(crate) fn lowered_to(self, cap: &Limits) -> Limits {
        Limits {
            max_sets: self.max_sets.min(cap.max_sets),
            max_storage_buffers: self.max_storage_buffers.min(cap.max_storage_buffers),
            max_range: self.max_range.min(cap.max_range).min(cap.max_allocation),
            max_allocation: self.max_allocation.min(cap.max_allocation),
            max_allocations: self.max_allocations.min(cap.max_allocations),
            max_groups: [0, 1, 2].map(|axis| self.max_groups[axis].min(cap.max_groups[axis])),
            max_group_size: self.max_group_size.min(cap.max_group_size),
            shared_bytes: self.shared_bytes.min(cap.shared_bytes),
            push_bytes: self.push_bytes.min(cap.push_bytes),
            offset_alignment: self.offset_alignment.max(cap.offset_alignment),
            ..self
        }
    }

    /// The limits of `device` once `enabled` is.
    pub(crate) fn of(device: &PhysicalDevice, enabled: &DeviceFeatures) -> Limits {
        let p = device.properties();
        let allocation = p.max_memory_allocation_size.unwrap_or(1 << 30);
        let allocation = allocation.min(p.max_buffer_size.unwrap_or(u64::MAX));
        // A driver may pad a buffer's memory, and the padded size must still fit.
        let max_allocation = (allocation.min(isize::MAX as u64) as usize) & !0xffff;
        Limits {
            max_sets: p.max_bound_descriptor_sets,
            max_storage_buffers: (p.max_per_stage_descriptor_storage_buffers)
                .min(p.max_descriptor_set_storage_buffers)
                .min(p.max_per_stage_resources),
            max_range: (p.max_storage_buffer_range as usize & !15).min(max_allocation),
            max_allocation,
            max_allocations: p.max_memory_allocation_count as usize,
            max_groups: p.max_compute_work_group_count,
            max_group_size: p
                .max_compute_work_group_invocations
                .min(p.max_compute_work_group_size[0]),
            shared_bytes: p.max_compute_shared_memory_size,
            push_bytes: p.max_push_constants_size,
            offset_alignment: p.min_storage_buffer_offset_alignment.as_devicesize().max(16)
                as usize,
            f64: enabled.shader_float64,
            int8: enabled.shader_int8,
            int16: enabled.shader_int16,
            f16: enabled.shader_float16,
            storage16: enabled.storage_buffer16_bit_access,
            atomics64: enabled.shader_buffer_int64_atomics,
            scalar_layout: enabled.scalar_block_layout,
            memory_model: enabled.vulkan_memory_model && enabled.vulkan_memory_model_device_scope,
            floats: FloatControls::of(device),
            subgroup: Subgroup::of(device, enabled),
            caps_loops: p.driver_id == Some(DriverId::MesaLLVMpipe),
            software: p.device_type == PhysicalDeviceType::Cpu,
            metal: p.driver_id == Some(DriverId::MoltenVK),
            vendor_id: p.vendor_id,
        }
    }
}

impl FloatControls {
    fn of(device: &PhysicalDevice) -> FloatControls {
        let p = device.properties();
        let offer = |widths: [Option<bool>; 3], independence| Offer {
            widths: widths.map(|offered| offered == Some(true)),
            independence: match independence {
                Some(ShaderFloatControlsIndependence::All) => Independence::All,
                Some(ShaderFloatControlsIndependence::Float32Only) => Independence::Single,
                _ => Independence::None,
            },
        };
        let rounding = [
            p.shader_rounding_mode_rte_float16,
            p.shader_rounding_mode_rte_float32,
            p.shader_rounding_mode_rte_float64,
        ];
        let subnormals = [
            p.shader_denorm_preserve_float16,
            p.shader_denorm_preserve_float32,
            p.shader_denorm_preserve_float64,
        ];
        let specials = [
            p.shader_signed_zero_inf_nan_preserve_float16,
            p.shader_signed_zero_inf_nan_preserve_float32,
            p.shader_signed_zero_inf_nan_preserve_float64,
        ];
        FloatControls {
            rounding: offer(rounding, p.rounding_mode_independence),
            subnormals: offer(subnormals, p.denorm_behavior_independence),
            specials: offer(specials, Some(ShaderFloatControlsIndependence::All)),
        }
    }
}

impl Offer {
    /// Whether `f32` can go without the mode while `f64` has it.
    pub(crate) fn frees_single(self) -> bool {
        self.independence != Independence::None
    }
}

impl Subgroup {
    fn of(device: &PhysicalDevice, enabled: &DeviceFeatures) -> Subgroup {
        let p = device.properties();
        let size = p.subgroup_size.unwrap_or(1);
        let in_compute =
            p.subgroup_supported_stages.is_some_and(|s| s.intersects(ShaderStages::COMPUTE));
        let has = |family| {
            in_compute && p.subgroup_supported_operations.is_some_and(|all| all.intersects(family))
        };
        Subgroup {
            size,
            min_size: p.min_subgroup_size.unwrap_or(size),
            max_size: p.max_subgroup_size.unwrap_or(size),
            basic: has(SubgroupFeatures::BASIC),
            vote: has(SubgroupFeatures::VOTE),
            ballot: has(SubgroupFeatures::BALLOT),
            shuffle: has(SubgroupFeatures::SHUFFLE),
            shuffle_relative: has(SubgroupFeatures::SHUFFLE_RELATIVE),
            extended_types: enabled.shader_subgroup_extended_types,
        }
    }
}
