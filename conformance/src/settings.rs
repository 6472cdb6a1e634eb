//! The environment variables that size a run.

/// The number in the variable `name`, or `default` if it is not set.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a setting is a number"))
}
