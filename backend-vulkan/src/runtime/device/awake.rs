//! Keeps an NVIDIA GPU at full speed through a pause.
//!
//! Its driver slows the cores, down to a sixth, while the card is mostly idle: in a pause, and also
//! between short bursts of work. Vulkan work takes tenths of a second to speed them up again. It does not
//! slow them while a process has a CUDA context on the card. So one is taken, if CUDA's driver library
//! is there.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use libloading::Library;
use parking_lot::Mutex;
use vulkano::device::physical::{DriverId, PhysicalDevice};

use super::exit;

/// Holds the context of one card, or of none if the card needs none.
pub(crate) struct Awake {
    card: Option<[u8; 16]>,
    wanted: AtomicBool,
    /// Locked while a context is made.
    context: Mutex<Option<Context>>,
}

impl Awake {
    pub(crate) fn new(device: &PhysicalDevice) -> Arc<Awake> {
        let properties = device.properties();
        let sleeps = properties.driver_id == Some(DriverId::NvidiaProprietary);
        let card = properties.device_uuid.filter(|_| sleeps);
        Arc::new(Awake { card, wanted: AtomicBool::new(false), context: Mutex::new(None) })
    }

    /// Takes the context on a thread of its own, since that is slow. Without one, work is only slower.
    pub(crate) fn hold(self: &Arc<Self>) {
        let Some(card) = self.card else { return };
        if !self.wanted.swap(true, Ordering::Relaxed) {
            let awake = self.clone();
            let _ = std::thread::Builder::new().name("zipwise-awake".to_owned()).spawn(move || {
                let (_pass, mut context) = (exit::pass(), awake.context.lock());
                if awake.wanted.load(Ordering::Relaxed) && context.is_none() {
                    *context = Context::retain(card);
                }
            });
        }
    }

    /// Gives the context's memory back.
    pub(crate) fn release(&self) {
        if self.wanted.swap(false, Ordering::Relaxed) {
            let _pass = exit::pass();
            *self.context.lock() = None;
        }
    }
}

/// The functions of CUDA's driver that are needed, as `cuda.h` declares them. Each gives 0 for success.
struct Cuda {
    device: unsafe extern "system" fn(*mut c_int, c_int) -> c_int,
    uuid: unsafe extern "system" fn(*mut [u8; 16], c_int) -> c_int,
    attribute: unsafe extern "system" fn(*mut c_int, c_int, c_int) -> c_int,
    retain: unsafe extern "system" fn(*mut *mut c_void, c_int) -> c_int,
    release: unsafe extern "system" fn(c_int) -> c_int,
    _library: Library,
}

/// `CU_DEVICE_ATTRIBUTE_COMPUTE_MODE`, which is 0 if several processes may have a context.
const COMPUTE_MODE: c_int = 20;

static CUDA: LazyLock<Option<Cuda>> = LazyLock::new(|| {
    let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
    // SAFETY: the library is a part of the driver that is already loaded. Each symbol is given the
    // type that `cuda.h` declares for it, and is kept beside the library. `cuInit` takes only flags.
    unsafe {
        let library = Library::new(name).ok()?;
        let init = *library.get::<unsafe extern "system" fn(c_uint) -> c_int>(b"cuInit").ok()?;
        let cuda = Cuda {
            device: *library.get(b"cuDeviceGet").ok()?,
            uuid: *library.get(b"cuDeviceGetUuid").ok()?,
            attribute: *library.get(b"cuDeviceGetAttribute").ok()?,
            retain: *library.get(b"cuDevicePrimaryCtxRetain").ok()?,
            release: *library.get(b"cuDevicePrimaryCtxRelease_v2").ok()?,
            _library: library,
        };
        if init(0) == 0 {
            Some(cuda)
        } else {
            std::mem::forget(cuda);
            None
        }
    }
});

/// A reference to a card's primary context, which any other user of CUDA in the process shares.
struct Context {
    cuda: &'static Cuda,
    device: c_int,
}

impl Context {
    fn retain(card: [u8; 16]) -> Option<Context> {
        let _span = tracing::debug_span!("keep_awake").entered();
        let cuda = CUDA.as_ref()?;
        let (mut device, mut uuid, mut mode, mut context) = (0, [0; 16], 0, std::ptr::null_mut());
        let succeeded = |status: c_int| (status == 0).then_some(());
        // SAFETY: CUDA is initialised, each pointer is to a local of the type that the function
        // writes, and an ordinal past the last device is an error.
        unsafe {
            for ordinal in 0.. {
                succeeded((cuda.device)(&raw mut device, ordinal))?;
                succeeded((cuda.uuid)(&raw mut uuid, device))?;
                if uuid == card {
                    break;
                }
            }
            // On a card that allows one context, ours would lock other programs out.
            succeeded((cuda.attribute)(&raw mut mode, COMPUTE_MODE, device) | mode)?;
            succeeded((cuda.retain)(&raw mut context, device))?;
        }
        exit::precede_driver();
        Some(Context { cuda, device })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this gives back the one reference that `retain` took.
        unsafe { (self.cuda.release)(self.device) };
    }
}
