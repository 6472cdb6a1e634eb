//! How a device is opened, and the environment variables that change it.

use zipwise_core::error::{ErrorKind, Result, error};

use super::Limits;

/// Ways to open a device that serve tests and debugging.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Lowers the device's sizes to these. Its features stay.
    pub limits: Option<Limits>,
    /// Stages transfers even if host and device share memory.
    pub staged: bool,
    /// Runs under the validation layers, whose first message aborts the process.
    pub validate: bool,
}

impl Options {
    /// What `ZIPWISE_LIMITS` and `ZIPWISE_VALIDATE` ask for. `validate` is the default of the latter.
    pub fn from_env(validate: bool) -> Result<Options> {
        let caps = [("minimum", Limits::minimum()), ("tiny", Limits::tiny())];
        let limits = choice("ZIPWISE_LIMITS", caps)?;
        let validate = choice("ZIPWISE_VALIDATE", [("0", false), ("1", true)])?.unwrap_or(validate);
        Ok(Options { staged: limits.is_some(), limits, validate })
    }

    /// These options with tiny limits and staging, so that every split runs at small sizes.
    pub fn tight(self) -> Options {
        Options { limits: Some(Limits::tiny()), staged: true, ..self }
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
