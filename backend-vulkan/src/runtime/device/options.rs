//! How a device is opened, and the environment variables that change it.

use zipwise_core::error::{ErrorKind, Result, error};

use super::{Failure, Limits};

/// Ways to open a device that serve tests and debugging.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Lowers the device's sizes to these. Its features stay.
    pub limits: Option<Limits>,
    /// Stages transfers even if host and device share memory.
    pub staged: bool,
    /// Runs under the validation layers, whose first message aborts the process.
    pub validate: bool,
    /// A Vulkan function that fails while the device is found and opened, and how.
    pub failing: Option<(&'static str, Failure)>,
    /// Changes what the device seems to offer.
    pub disguise: Option<fn(&mut Limits)>,
    /// The driver is known to run nothing. Calls go on, and all their results read as zeros.
    pub only_compiles: bool,
}

impl Options {
    /// What `ZIPWISE_LIMITS` and `ZIPWISE_VALIDATE` ask for. `validate` is the default of the latter.
    pub fn from_env(validate: bool) -> Result<Options> {
        let caps = [("minimum", Limits::minimum()), ("tiny", Limits::tiny())];
        let limits = choice("ZIPWISE_LIMITS", caps)?;
        let validate = choice("ZIPWISE_VALIDATE", [("0", false), ("1", true)])?.unwrap_or(validate);
        Ok(Options { staged: limits.is_some(), limits, validate, ..Options::default() })
    }

    /// These options with tiny limits and staging, so that every split runs at small sizes.
    pub fn tight(self) -> Options {
        Options { limits: Some(Limits::tiny()), staged: true, ..self }
    }

    /// Runs `call`, which makes the Vulkan call named `function`, unless that is to fail.
    pub(crate) fn call<T, E: Into<Failure>>(
        &self,
        function: &str,
        call: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, Failure> {
        match &self.failing {
            Some((failing, failure)) if *failing == function => Err(failure.clone()),
            _ => call().map_err(Into::into),
        }
    }
}

/// Which of two values `variable` names, if it is set and not empty.
fn choice<T>(variable: &str, choices: [(&str, T); 2]) -> Result<Option<T>> {
    let Some(text) = std::env::var_os(variable).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let (first, second) = (choices[0].0, choices[1].0);
    match choices.into_iter().find(|(name, _)| text == *name) {
        Some((_, value)) => Ok(Some(value)),
        None => Err(error(
            ErrorKind::NoDevice,
            format_args!("{variable} is {text:?}, but must be `{first}` or `{second}`"),
        )),
    }
}
