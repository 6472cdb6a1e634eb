//! Finding, choosing and describing devices.

use zipwise::{Device, DeviceKind};

use crate::common::{devices, tight_gpu};

#[test]
fn the_list_has_a_vulkan_device_and_ends_with_the_cpu() {
    let all = Device::all();
    assert_eq!(all[0].name(), Device::vulkan().unwrap().name());
    assert!(all[0].info().limits.is_some());
    assert_eq!(all.last().unwrap().info().kind, DeviceKind::Cpu);
}

#[test]
fn info_shows_the_name_and_limits() {
    for dev in devices() {
        dev.sync().unwrap();
        assert!(dev.info().to_string().starts_with(dev.name()));
    }
    let text = tight_gpu().info().to_string();
    assert!(text.contains("one binding         128.0 KiB"), "{text}");
}
