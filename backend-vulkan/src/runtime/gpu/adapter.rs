//! Physical devices: what they are, whether they will do, and opening them.

use std::sync::Arc;

use vulkano::Version;
use vulkano::device::physical::PhysicalDevice;
use vulkano::device::{Device, DeviceCreateInfo, DeviceFeatures, QueueCreateInfo, QueueFlags};
use zipwise_core::error::{ErrorKind, Result, error};

use super::context::{Context, Gpu};
use crate::runtime::device::{
    AdapterKind, Borrowed, Description, Driver, Injection, Limits, Options, exit, instance,
    no_driver,
};
use crate::runtime::memory::MemoryTypes;

/// A physical device that the loader lists.
pub struct Adapter {
    physical: Arc<PhysicalDevice>,
    description: Description,
    options: Options,
}

impl Adapter {
    /// Every device, usable or not, best first. An error if there is none.
    pub fn all(options: &Options) -> Result<Vec<Adapter>> {
        let _pass = exit::pass();
        let instance = instance(options.validate)?;
        let list = || instance.enumerate_physical_devices();
        let listed = options.call("vkEnumeratePhysicalDevices", list).map_err(|cause| {
            error(
                ErrorKind::NoDevice,
                format_args!("no Vulkan driver could list a device: {cause}"),
            )
        })?;
        let mut all: Vec<Adapter> = (listed.enumerate())
            .map(|(index, physical)| {
                let description = Description::of(index, &physical);
                Adapter { physical, description, options: options.clone() }
            })
            .collect();
        all.sort_by_key(|a| (a.description.kind, std::cmp::Reverse(a.description.memory)));
        if all.is_empty() { Err(no_driver()) } else { Ok(all) }
    }

    /// What it is.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The process's one logical device on it. An error says what it lacks.
    pub fn open(&self) -> Result<Gpu> {
        Gpu::shared(self.description.index, || self.connect())
    }

    /// A logical device that shares no arrays, counters or budget with any other.
    pub fn open_separate(&self) -> Result<Gpu> {
        let mut context = self.connect()?;
        context.rename_as_separate();
        Ok(Gpu::new(Arc::new(context)))
    }

    fn connect(&self) -> Result<Context> {
        let name = &self.description.name;
        let _span = tracing::info_span!("open_device", name).entered();
        let _pass = exit::pass();
        let refuse = |why: &dyn std::fmt::Display| error(ErrorKind::NoDevice, why);

        let supported = self.physical.supported_features();
        let lacks = lacks(self.physical.api_version(), supported);
        if !lacks.is_empty() {
            return Err(refuse(&format_args!("it lacks {}", lacks.join(", "))));
        }
        // On an H100, a family without graphics runs gathers up to a third faster, and waits 4 µs less.
        let (family, _) = ((0..).zip(self.physical.queue_family_properties()))
            .filter(|(_, family)| family.queue_flags.intersects(QueueFlags::COMPUTE))
            .min_by_key(|(_, family)| family.queue_flags.intersects(QueueFlags::GRAPHICS))
            .ok_or_else(|| refuse(&"it has no compute queue"))?;
        let features = supported.intersection(&WANTED);
        let info = DeviceCreateInfo {
            queue_create_infos: vec![QueueCreateInfo {
                queue_family_index: family,
                ..Default::default()
            }],
            enabled_features: features,
            ..Default::default()
        };
        let create = || {
            let (_, mut queues) = Device::new(self.physical.clone(), info)?;
            Ok(queues.next().expect("one queue was asked for"))
        };
        let device = (self.options)
            .call("vkCreateDevice", || Borrowed::take(&self.physical, create))
            .map_err(|cause| refuse(&format_args!("it failed to open: {cause}")))?;

        let mut limits = Limits::of(&self.physical, &features);
        if let Some(cap) = &self.options.limits {
            limits = limits.lowered_to(cap);
        }
        self.options.disguise.inspect(|disguise| disguise(&mut limits));
        let may_share = !self.options.staged && self.description.kind != AdapterKind::Discrete;
        let driver =
            Arc::new(Driver::new(device.device().clone(), name, self.options.only_compiles));
        driver.inject(self.options.failing.clone().map(|(function, failure)| Injection {
            function,
            failure,
            skip: 0,
            count: usize::MAX,
        }));
        let types = MemoryTypes::choose(&driver, may_share)?;
        Context::new(self.description.clone(), limits, types, driver, device)
    }
}

/// The features to enable where they are supported.
const WANTED: DeviceFeatures = DeviceFeatures {
    buffer_device_address: true,
    events: true,
    scalar_block_layout: true,
    shader_buffer_int64_atomics: true,
    shader_float16: true,
    shader_float64: true,
    shader_int8: true,
    shader_int16: true,
    shader_int64: true,
    shader_subgroup_extended_types: true,
    storage_buffer8_bit_access: true,
    storage_buffer16_bit_access: true,
    vulkan_memory_model: true,
    vulkan_memory_model_device_scope: true,
    ..DeviceFeatures::empty()
};

/// The requirements that a device does not meet.
fn lacks(version: Version, features: &DeviceFeatures) -> Vec<&'static str> {
    let required = [
        (version >= Version::V1_2, "Vulkan 1.2"),
        (features.shader_int64, "64-bit integers (shaderInt64)"),
        (features.storage_buffer8_bit_access, "8-bit storage (storageBuffer8BitAccess)"),
        (features.buffer_device_address, "buffer addresses (bufferDeviceAddress)"),
    ];
    required.into_iter().filter(|(met, _)| !met).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_missing_requirement_is_named() {
        assert!(lacks(Version::V1_2, &WANTED).is_empty());
        assert_eq!(lacks(Version::V1_1, &WANTED), ["Vulkan 1.2"]);
        let features = DeviceFeatures { shader_int64: false, shader_float64: false, ..WANTED };
        assert_eq!(lacks(Version::V1_3, &features), ["64-bit integers (shaderInt64)"]);
        assert_eq!(lacks(Version::V1_0, &DeviceFeatures::empty()).len(), 4);
    }
}
