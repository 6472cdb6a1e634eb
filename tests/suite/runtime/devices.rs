//! Finding, choosing and describing devices.

use zipwise::prelude::*;
use zipwise::{DeviceKind, ErrorKind};

use super::increment;
use crate::common::child::passes_with;
use crate::common::{devices, gpu, tight_gpu};

const NO_DRIVER: [(&str, &str); 3] =
    [("VK_ICD_FILENAMES", "none.json"), ("VK_DRIVER_FILES", "none.json"), ("ZIPWISE_DEVICE", "")];

fn refusal(result: Result<Device, zipwise::Error>) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoDevice);
    error.to_string()
}

#[test]
fn the_list_starts_with_the_best_vulkan_device_and_ends_with_the_cpu() {
    let all = Device::all();
    assert_eq!(all[0].name(), Device::vulkan().unwrap().name());
    assert!(all[0].info().limits.is_some());
    assert_eq!(all.last().unwrap().info().kind, DeviceKind::Cpu);
}

#[test]
fn info_shows_the_name_and_limits() {
    for dev in devices() {
        assert!(dev.info().to_string().starts_with(dev.name()));
    }
    let text = tight_gpu().info().to_string();
    assert!(text.contains("one binding         128.0 KiB"), "{text}");
}

#[test]
fn handles_to_one_device_share_arrays_that_outlive_them() {
    let mut array = Device::vulkan().unwrap().upload(&[1u32, 2]).unwrap();
    increment(&Device::vulkan().unwrap(), &mut array).unwrap();
    increment(&Device::all()[0], &mut array).unwrap();
    assert_eq!(array.to_vec().unwrap(), [3, 4]);
}

#[test]
fn an_array_of_another_logical_device_is_refused() {
    let mut array = gpu().upload(&[1u32]).unwrap();
    let error = increment(&tight_gpu(), &mut array).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongDevice);
    assert_eq!(array.to_vec().unwrap(), [1]);
}

#[test]
fn best_passes_over_software_drivers_and_says_why() {
    passes_with(&[("ZIPWISE_DEVICE", "")], || {
        let (best, vulkan) = (Device::best().unwrap(), Device::vulkan().unwrap());
        if vulkan.info().kind == DeviceKind::Software {
            assert_eq!(best.info().kind, DeviceKind::Cpu);
            assert!(best.info().reason.contains(vulkan.name()), "{}", best.info().reason);
        } else {
            assert_eq!(best.name(), vulkan.name());
        }
    });
}

#[test]
fn the_environment_overrides_best() {
    passes_with(&[("ZIPWISE_DEVICE", "cpu")], || {
        let dev = Device::best().unwrap();
        assert_eq!((dev.name(), &*dev.info().reason), ("CPU", "ZIPWISE_DEVICE is `cpu`"));
    });
    let vulkan = Device::vulkan().unwrap();
    let by_index = format!("vulkan:{}", vulkan.info().vulkan_index.unwrap());
    let by_name = format!("vulkan:{}", vulkan.name()[1..6].to_uppercase());
    for setting in ["vulkan", &by_index, &by_name] {
        passes_with(&[("ZIPWISE_DEVICE", setting)], || {
            assert_eq!(Device::best().unwrap().name(), vulkan.name());
        });
    }
}

#[test]
fn a_bad_setting_is_an_error_that_quotes_it() {
    passes_with(&[("ZIPWISE_DEVICE", "cuda")], || {
        let message = refusal(Device::best());
        assert!(message.starts_with("ZIPWISE_DEVICE is `cuda`, but it must be `cpu`"), "{message}");
    });
    for setting in ["vulkan:99", "vulkan:abacus"] {
        passes_with(&[("ZIPWISE_DEVICE", setting)], || {
            let message = refusal(Device::best());
            let listed = message.contains(Device::vulkan().unwrap().name());
            assert!(message.contains(setting) && listed, "{message}");
        });
    }
    passes_with(&[("ZIPWISE_LIMITS", "low")], || {
        assert!(refusal(Device::vulkan()).starts_with("ZIPWISE_LIMITS is \"low\""));
    });
}

#[test]
fn without_a_driver_vulkan_is_an_error_and_best_is_the_cpu() {
    passes_with(&NO_DRIVER, || {
        assert!(refusal(Device::vulkan()).contains("no driver"));
        let best = Device::best().unwrap();
        assert_eq!(best.info().kind, DeviceKind::Cpu);
        assert!(best.info().reason.contains("no driver"));
        assert_eq!(Device::all().len(), 1);
        assert!(Device::passed_over()[0].reason.contains("no driver"));
    });
}

/// An empty file of the loader's name, first on the search path, keeps the real one from loading.
#[cfg(target_os = "linux")]
#[test]
fn without_a_loader_vulkan_is_an_error_and_best_is_the_cpu() {
    let folder = std::env::temp_dir().join("zipwise-no-loader");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("libvulkan.so.1"), "").unwrap();
    passes_with(&[("LD_LIBRARY_PATH", folder.to_str().unwrap()), ("ZIPWISE_DEVICE", "")], || {
        assert!(refusal(Device::vulkan()).starts_with("no Vulkan loader"));
        let best = Device::best().unwrap();
        assert!(best.info().kind == DeviceKind::Cpu && best.info().reason.contains("loader"));
    });
}

#[test]
fn the_environment_lowers_limits() {
    passes_with(&[("ZIPWISE_LIMITS", "minimum")], || {
        for dev in [Device::vulkan().unwrap(), gpu()] {
            let limits = dev.info().limits.unwrap();
            assert_eq!((limits.descriptor_sets, limits.storage_buffers), (4, 4));
            assert_eq!((limits.binding_bytes, limits.allocation_bytes), (128 << 20, 1 << 30));
        }
    });
}
