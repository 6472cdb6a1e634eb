//! The loader and the instance, made once per process.

use std::io::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use vulkano::instance::debug::{
    DebugUtilsMessageSeverity, DebugUtilsMessageType, DebugUtilsMessenger,
    DebugUtilsMessengerCallback, DebugUtilsMessengerCreateInfo, ValidationFeatureEnable,
};
use vulkano::instance::{Instance, InstanceCreateFlags, InstanceCreateInfo};
use vulkano::library::LoadingError;
use vulkano::{Validated, Version, VulkanError, VulkanLibrary};
use zipwise_core::error::{Error, ErrorKind, Result, error};

use super::driver::Failure;
use super::exit;

const VALIDATION_LAYER: &str = "VK_LAYER_KHRONOS_validation";

/// The process's instance, with or without validation. It is never destroyed: drivers are not
/// all safe to unload.
pub(crate) fn instance(validate: bool) -> Result<Arc<Instance>> {
    static INSTANCES: Mutex<[Option<Arc<Instance>>; 2]> = Mutex::new([None, None]);
    let slot = &mut INSTANCES.lock()[usize::from(validate)];
    match slot {
        Some(instance) => Ok(instance.clone()),
        None => Ok(slot.insert(create(validate)?).clone()),
    }
}

pub(crate) fn no_driver() -> Error {
    error(ErrorKind::NoDevice, "the Vulkan loader found no driver for any device")
}

fn create(validate: bool) -> Result<Arc<Instance>> {
    let _span = tracing::debug_span!("create_instance").entered();
    exit::precede_driver();
    let library = VulkanLibrary::new().map_err(|cause| match cause {
        LoadingError::LibraryLoadFailure(cause) => {
            error(ErrorKind::NoDevice, format_args!("no Vulkan loader is installed: {cause}"))
        }
        LoadingError::VulkanError(cause) => failed(cause.into()),
    })?;
    let mut info = InstanceCreateInfo {
        flags: InstanceCreateFlags::ENUMERATE_PORTABILITY,
        engine_name: Some("zipwise".to_owned()),
        max_api_version: Some(Version::V1_3),
        ..Default::default()
    };
    info.enabled_extensions.ext_debug_utils = library.supported_extensions().ext_debug_utils;
    if validate {
        let mut layers = library.layer_properties().map_err(|cause| failed(cause.into()))?;
        if !layers.any(|layer| layer.name() == VALIDATION_LAYER) {
            return Err(error(
                ErrorKind::NoDevice,
                format_args!(
                    "{VALIDATION_LAYER} is not installed: install it, or set ZIPWISE_VALIDATE=0"
                ),
            ));
        }
        info.enabled_layers = vec![VALIDATION_LAYER.to_owned()];
        info.enabled_extensions.ext_debug_utils = true;
        info.enabled_extensions.ext_validation_features = true;
        info.enabled_validation_features = vec![ValidationFeatureEnable::SynchronizationValidation];
    }
    let instance = Instance::new(library, info).map_err(|cause| match cause {
        Validated::Error(VulkanError::IncompatibleDriver) => no_driver(),
        cause => failed(cause.into()),
    })?;
    exit::precede_driver();
    if validate {
        let messenger = DebugUtilsMessenger::new(instance.clone(), abort_on_message());
        std::mem::forget(messenger.map_err(|cause| failed(cause.into()))?);
    }
    Ok(instance)
}

fn failed(cause: Failure) -> Error {
    error(ErrorKind::NoDevice, format_args!("the Vulkan loader failed to start: {cause}"))
}

/// A message may come from any thread, or from a destructor. Only an abort cannot be missed.
fn abort_on_message() -> DebugUtilsMessengerCreateInfo {
    // SAFETY: the callback makes no Vulkan call.
    let callback = unsafe {
        DebugUtilsMessengerCallback::new(|_, _, data| {
            if is_about_a_newer_extension(data.message) {
                return;
            }
            let thread = std::thread::current();
            let thread = thread.name().unwrap_or("an unnamed thread");
            // Unlike `eprintln!`, this passes the test harness's capture, which an abort discards.
            let _ = writeln!(std::io::stderr(), "Vulkan validation, in {thread}: {}", data.message);
            std::process::abort();
        })
    };
    DebugUtilsMessengerCreateInfo {
        message_severity: DebugUtilsMessageSeverity::ERROR | DebugUtilsMessageSeverity::WARNING,
        message_type: DebugUtilsMessageType::VALIDATION,
        ..DebugUtilsMessengerCreateInfo::user_callback(callback)
    }
}

/// vulkano asks a device about every extension that it lists. Layers that are older than the driver
/// do not know some of those questions, and report them.
fn is_about_a_newer_extension(message: &str) -> bool {
    let queries = ["vkGetPhysicalDeviceProperties2", "vkGetPhysicalDeviceFeatures2"];
    message.contains("unknown VkStructureType") && queries.iter().any(|name| message.contains(name))
}
