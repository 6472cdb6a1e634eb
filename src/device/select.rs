//! Choosing a device.

use zipwise_core::error::{Error, ErrorKind, Result, error};
use zipwise_vulkan::{Adapter, AdapterKind, Description, Gpu, Options};

use super::{Backend, Device, PassedOver};

/// A device as `ZIPWISE_DEVICE` names it.
#[derive(Debug, PartialEq)]
pub(super) enum Request {
    Cpu,
    /// The best Vulkan device.
    Vulkan,
    Index(usize),
    /// The best Vulkan device with this in its name, in lower case.
    Name(String),
}

impl Request {
    /// The request and the text of `ZIPWISE_DEVICE`, unless that is unset or empty.
    pub(super) fn from_env() -> Result<Option<(Request, String)>> {
        let setting = std::env::var_os("ZIPWISE_DEVICE").unwrap_or_default();
        let setting = setting.to_string_lossy().into_owned();
        if setting.trim().is_empty() {
            return Ok(None);
        }
        let forms = "it must be `cpu`, `vulkan` or `vulkan:<index or part of a name>`";
        let request = Request::parse(&setting).ok_or_else(|| blame(&setting, &forms))?;
        Ok(Some((request, setting)))
    }

    fn parse(text: &str) -> Option<Request> {
        match text.trim().to_lowercase().as_str() {
            "cpu" => Some(Request::Cpu),
            "vulkan" => Some(Request::Vulkan),
            other => {
                let which = other.strip_prefix("vulkan:")?.trim();
                let request =
                    which.parse().map_or_else(|_| Request::Name(which.into()), Request::Index);
                (!which.is_empty()).then_some(request)
            }
        }
    }

    /// The devices that answer it, best first.
    fn among<'a>(&self, listed: &[&'a Description]) -> Vec<&'a Description> {
        let named = |part: &str, device: &Description| device.name.to_lowercase().contains(part);
        let answers = |device: &&Description| match self {
            Request::Cpu => false,
            Request::Vulkan => true,
            // A number this large is a model, as in `vulkan:4090`.
            Request::Index(model) if *model >= 100 => named(&model.to_string(), device),
            Request::Index(index) => device.index == *index,
            Request::Name(part) => named(part, device),
        };
        listed.iter().copied().filter(answers).collect()
    }
}

/// The error for a `ZIPWISE_DEVICE` that cannot be obeyed.
pub(super) fn blame(setting: &str, cause: &dyn std::fmt::Display) -> Error {
    error(ErrorKind::NoDevice, format_args!("ZIPWISE_DEVICE is `{setting}`, but {cause}"))
}

pub(super) fn open(request: &Request, options: &Options) -> Result<Device> {
    if *request == Request::Cpu {
        return Ok(Device::cpu());
    }
    let gpu = open_gpu(request, options, open_shared)?;
    Ok(Device::new(Backend::Vulkan(gpu), "it is the best Vulkan device"))
}

/// The process's device on `adapter`, if kernels can run there and be exact.
fn open_shared(adapter: &Adapter) -> Result<Gpu> {
    adapter.open()?.qualified()
}

/// The best device that answers `request` and that `open` accepts.
pub(super) fn open_gpu(
    request: &Request,
    options: &Options,
    open: fn(&Adapter) -> Result<Gpu>,
) -> Result<Gpu> {
    let adapters = Adapter::all(options)?;
    let listed: Vec<&Description> = adapters.iter().map(Adapter::description).collect();
    let wanted = request.among(&listed);
    if wanted.is_empty() {
        let names: Vec<String> =
            listed.iter().map(|d| format!("vulkan:{} ({})", d.index, d.name)).collect();
        let message = format!("no Vulkan device matches; the devices are {}", names.join(", "));
        return Err(error(ErrorKind::NoDevice, message));
    }
    let wanted =
        adapters.iter().filter(|a| wanted.iter().any(|d| d.index == a.description().index));
    first_usable(wanted, open).map_err(|refused| {
        error(ErrorKind::NoDevice, format_args!("no such Vulkan device is usable ({refused})"))
    })
}

/// Any failure here is a reason to use the CPU, not an error.
pub(super) fn hardware_or_cpu(options: &Options) -> Device {
    let open_hardware = |adapter: &Adapter| match adapter.description().kind {
        AdapterKind::Software => {
            Err(error(ErrorKind::NoDevice, "a software driver, slower than the CPU backend"))
        }
        _ => open_shared(adapter),
    };
    let gpu = Adapter::all(options).map_err(|cause| cause.to_string()).and_then(|adapters| {
        first_usable(adapters.iter(), open_hardware)
            .map_err(|refused| format!("there is no usable hardware GPU ({refused})"))
    });
    let device = match gpu {
        Ok(gpu) => Device::new(Backend::Vulkan(gpu), "it is the best hardware GPU"),
        Err(reason) => Device::new(Backend::Cpu, &reason),
    };
    tracing::info!(device = device.name(), reason = device.info().reason, "chose a device");
    device
}

/// Opens every Vulkan device that can be.
pub(super) fn survey() -> (Vec<Device>, Vec<PassedOver>) {
    let (mut devices, mut passed_over) = (Vec::new(), Vec::new());
    match Options::from_env(false).and_then(|options| Adapter::all(&options)) {
        Err(cause) => {
            passed_over.push(PassedOver { name: "Vulkan".into(), reason: cause.to_string() })
        }
        Ok(adapters) => adapters.iter().for_each(|adapter| match open_shared(adapter) {
            Ok(gpu) => devices.push(Device::new(Backend::Vulkan(gpu), "it was asked for")),
            Err(cause) => passed_over.push(pass_over(adapter, &cause)),
        }),
    }
    (devices, passed_over)
}

/// The first that opens, or why none did.
fn first_usable<'a>(
    adapters: impl Iterator<Item = &'a Adapter>,
    open: impl Fn(&Adapter) -> Result<Gpu>,
) -> Result<Gpu, String> {
    let mut refused = Vec::new();
    for adapter in adapters {
        match open(adapter) {
            Ok(gpu) => return Ok(gpu),
            Err(cause) => refused.push(pass_over(adapter, &cause).to_string()),
        }
    }
    Err(refused.join("; "))
}

fn pass_over(adapter: &Adapter, cause: &Error) -> PassedOver {
    let passed_over =
        PassedOver { name: adapter.description().name.clone(), reason: cause.to_string() };
    tracing::debug!(device = passed_over.name, reason = passed_over.reason, "passed over a device");
    passed_over
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_parse_or_are_refused() {
        assert_eq!(Request::parse(" CPU "), Some(Request::Cpu));
        assert_eq!(Request::parse("vulkan"), Some(Request::Vulkan));
        assert_eq!(Request::parse("vulkan:2"), Some(Request::Index(2)));
        assert_eq!(Request::parse("vulkan:RTX 40"), Some(Request::Name("rtx 40".into())));
        for bad in ["gpu", "cuda:0", "vulkan:", "vulkan0", "cpu:1"] {
            assert_eq!(Request::parse(bad), None, "{bad}");
        }
    }

    #[test]
    fn requests_match_by_index_name_or_model_number() {
        let device = |index, name: &str| Description {
            index,
            name: name.to_owned(),
            kind: AdapterKind::Discrete,
            driver: String::new(),
            memory: 0,
        };
        let listed =
            [&device(1, "GeForce RTX 4090"), &device(0, "Arc A310"), &device(2, "RTX A2000")];
        let indices = |text| -> Vec<usize> {
            Request::parse(text).unwrap().among(&listed).iter().map(|d| d.index).collect()
        };
        assert_eq!(indices("vulkan"), [1, 0, 2]);
        assert_eq!(indices("vulkan:0"), [0]);
        assert_eq!(indices("vulkan:rtx"), [1, 2]);
        assert_eq!(indices("vulkan:4090"), [1]);
        assert_eq!(indices("vulkan:3"), []);
    }
}
