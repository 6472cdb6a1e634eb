//! What a device is.

use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::memory::MemoryHeapFlags;

/// Kinds of device, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU inside the processor.
    Integrated,
    /// A GPU passed into a virtual machine, or of a type that the driver does not state.
    Other,
    /// A driver that runs shaders on the CPU.
    Software,
}

/// What a device is.
#[derive(Clone, Debug)]
pub struct Description {
    /// Its place in the loader's list.
    pub index: usize,
    /// The driver's name for it.
    pub name: String,
    /// Its kind.
    pub kind: AdapterKind,
    /// The driver's name and version, and the Vulkan version.
    pub driver: String,
    /// Bytes of memory for arrays.
    pub memory: u64,
}

impl Description {
    pub(crate) fn of(index: usize, physical: &PhysicalDevice) -> Description {
        let p = physical.properties();
        let kind = match p.device_type {
            PhysicalDeviceType::DiscreteGpu => AdapterKind::Discrete,
            PhysicalDeviceType::IntegratedGpu => AdapterKind::Integrated,
            PhysicalDeviceType::Cpu => AdapterKind::Software,
            _ => AdapterKind::Other,
        };
        let heaps = physical.memory_properties().memory_heaps.iter();
        let local = heaps.filter(|heap| heap.flags.intersects(MemoryHeapFlags::DEVICE_LOCAL));
        let heap = local.map(|heap| heap.size).max().unwrap_or(0);
        // A software driver allocates from the host, whatever heap it reports: old lavapipes say 2 GiB.
        let host = (kind == AdapterKind::Software).then(host_memory).flatten();
        let driver = format!(
            "{} {}, Vulkan {}",
            p.driver_name.as_deref().unwrap_or("unnamed driver"),
            p.driver_info.clone().unwrap_or_else(|| p.driver_version.to_string()),
            p.api_version,
        );
        Description {
            index,
            name: p.device_name.clone(),
            kind,
            driver,
            memory: host.unwrap_or(heap),
        }
    }
}

fn host_memory() -> Option<u64> {
    let text = std::fs::read_to_string("/proc/meminfo").ok()?;
    let total = text.lines().find_map(|line| line.strip_prefix("MemTotal:"))?;
    Some(total.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
