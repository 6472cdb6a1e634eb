//! The Vulkan backend of zipwise.
