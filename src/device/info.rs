//! Descriptions of devices.

use std::fmt;

use zipwise_vulkan::{AdapterKind, Gpu};

use super::Backend;

/// What sort of device it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The CPU backend.
    Cpu,
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU inside the processor.
    IntegratedGpu,
    /// A virtual GPU, or one whose driver does not state its type.
    OtherGpu,
    /// A Vulkan driver that runs on the CPU, such as lavapipe.
    Software,
}

/// What a device is and can do. `Display` shows it as a few lines of text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its name.
    pub name: String,
    /// Its sort.
    pub kind: DeviceKind,
    /// Why this handle has this device, as a clause that can follow "because".
    pub reason: String,
    /// The driver and its version.
    pub driver: String,
    /// The number that selects it in `ZIPWISE_DEVICE=vulkan:<index>`. `None` for the CPU.
    pub vulkan_index: Option<usize>,
    /// Kernels may use `f64`.
    pub supports_f64: bool,
    /// Always false: subnormal floats are exact on every device, except under fast math.
    pub flushes_subnormals: bool,
    /// Its arrays are in host memory, so transfers are not staged.
    pub shares_host_memory: bool,
    /// The limits of a Vulkan device. `None` for the CPU.
    pub limits: Option<DeviceLimits>,
}

/// The limits of a Vulkan device. All but `memory_bytes` only decide how work is split.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DeviceLimits {
    /// Memory for arrays.
    pub memory_bytes: u64,
    /// The largest single allocation.
    pub allocation_bytes: u64,
    /// The largest binding of a storage buffer.
    pub binding_bytes: u64,
    /// Descriptor sets in one pipeline.
    pub descriptor_sets: u32,
    /// Storage buffers in one pipeline.
    pub storage_buffers: u32,
    /// Room for captured values in push constants.
    pub push_constant_bytes: u32,
    /// Workgroups in one dispatch.
    pub workgroups: u32,
    /// Threads in one workgroup.
    pub workgroup_size: u32,
}

/// A Vulkan device that zipwise cannot use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassedOver {
    /// Its name, or `Vulkan` if no device could be listed.
    pub name: String,
    /// What it lacks, or how it failed.
    pub reason: String,
}

impl DeviceInfo {
    pub(super) fn new(backend: &Backend, reason: &str) -> DeviceInfo {
        let reason = reason.to_owned();
        match backend {
            Backend::Vulkan(gpu) => DeviceInfo::of_gpu(gpu, reason),
            Backend::Cpu => DeviceInfo {
                name: "CPU".to_owned(),
                kind: DeviceKind::Cpu,
                reason,
                driver: format!("rayon on {}", std::env::consts::ARCH),
                vulkan_index: None,
                supports_f64: true,
                flushes_subnormals: false,
                shares_host_memory: true,
                limits: None,
            },
        }
    }

    fn of_gpu(gpu: &Gpu, reason: String) -> DeviceInfo {
        let (description, limits) = (gpu.description(), gpu.limits());
        DeviceInfo {
            name: description.name.clone(),
            kind: match description.kind {
                AdapterKind::Discrete => DeviceKind::DiscreteGpu,
                AdapterKind::Integrated => DeviceKind::IntegratedGpu,
                AdapterKind::Other => DeviceKind::OtherGpu,
                AdapterKind::Software => DeviceKind::Software,
            },
            reason,
            driver: description.driver.clone(),
            vulkan_index: Some(description.index),
            supports_f64: limits.f64,
            flushes_subnormals: false,
            shares_host_memory: gpu.shares_host_memory(),
            limits: Some(DeviceLimits {
                memory_bytes: description.memory,
                allocation_bytes: limits.max_allocation as u64,
                binding_bytes: limits.max_range as u64,
                descriptor_sets: limits.max_sets,
                storage_buffers: limits.max_storage_buffers,
                push_constant_bytes: limits.push_bytes,
                workgroups: limits.max_groups[0],
                workgroup_size: limits.max_group_size,
            }),
        }
    }
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            DeviceKind::Cpu => "CPU",
            DeviceKind::DiscreteGpu => "discrete GPU",
            DeviceKind::IntegratedGpu => "integrated GPU",
            DeviceKind::OtherGpu => "GPU",
            DeviceKind::Software => "software driver",
        })
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        let mut line = |label: &str, value: &dyn fmt::Display| write!(f, "\n  {label:<20}{value}");
        let yes_no = |flag| if flag { "yes" } else { "no" };
        line("kind", &self.kind)?;
        line("driver", &self.driver)?;
        match self.vulkan_index {
            Some(index) => line("ZIPWISE_DEVICE", &format_args!("vulkan:{index}"))?,
            None => line("ZIPWISE_DEVICE", &"cpu")?,
        }
        line("f64", &yes_no(self.supports_f64))?;
        let Some(limits) = &self.limits else { return Ok(()) };
        line("shares host memory", &yes_no(self.shares_host_memory))?;
        line("memory", &Size(limits.memory_bytes))?;
        line("one allocation", &Size(limits.allocation_bytes))?;
        line("one binding", &Size(limits.binding_bytes))?;
        line("descriptor sets", &limits.descriptor_sets)?;
        line("storage buffers", &limits.storage_buffers)?;
        line("push constants", &Size(limits.push_constant_bytes.into()))?;
        line(
            "workgroups",
            &format_args!("{} of {} threads", limits.workgroups, limits.workgroup_size),
        )
    }
}

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.reason)
    }
}

/// Bytes, shown in the largest unit that fits.
struct Size(u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
        match units.into_iter().find(|(bits, _)| self.0 >> bits > 0) {
            Some((bits, unit)) => write!(f, "{:.1} {unit}", self.0 as f64 / f64::from(1 << bits)),
            None => write!(f, "{} bytes", self.0),
        }
    }
}
