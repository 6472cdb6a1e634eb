//! Runs untouched Rust row by row, and demands the same values and faults of each device.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{LazyLock, Once};

use zipwise::__private::testing::{self, Code, Options};
use zipwise::{Device, Error, ErrorKind};

/// The CPU and the best Vulkan device, under the validation layers unless `ZIPWISE_VALIDATE=0`.
pub fn devices() -> [Device; 2] {
    static GPU: LazyLock<Device> =
        LazyLock::new(|| testing::open(&Options::from_env(true).unwrap()).unwrap());
    [Device::cpu(), GPU.clone()]
}

/// The CPU with the native copies alone, the CPU in SIMD lanes, and the Vulkan device.
fn translations() -> [(&'static str, Device); 3] {
    let [_, gpu] = devices();
    let interpret = crate::setting("ZIPWISE_INTERPRET", 0) == 1;
    let lanes = if interpret { Code::Interpreted } else { Code::Lanes };
    let [native, lanes] = [Code::Native, lanes].map(testing::cpu_with);
    [("the CPU", native), ("the CPU's lanes", lanes), ("Vulkan", gpu)]
}

/// Runs a kernel over the rows with these indices.
type Run<'a, O> = &'a dyn Fn(&Device, &[usize]) -> Result<Vec<O>, Error>;

/// One piece of code, as a kernel and untouched.
pub struct Case<'a, O> {
    /// Names it in a failure.
    pub name: &'a str,
    /// The number of rows.
    pub rows: usize,
    /// Shows a row's inputs.
    pub show: &'a dyn Fn(usize) -> String,
    /// Computes a row as untouched Rust, which may panic.
    pub rust: &'a dyn Fn(usize) -> O,
    /// Computes rows as a kernel.
    pub kernel: Run<'a, O>,
}

/// How many rows of a case ended in each way.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// With a value.
    pub values: usize,
    /// With a fault.
    pub faults: usize,
}

struct Panic {
    message: String,
    /// The line, unless it is one of std's.
    line: Option<u32>,
}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

fn catch<O>(run: impl FnOnce() -> O) -> Result<O, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match CATCHING.get() {
            true => CAUGHT.set(Some(Panic {
                message: info.payload_as_str().unwrap_or_default().to_owned(),
                line: info
                    .location()
                    .filter(|at| !at.file().contains("library"))
                    .map(|at| at.line()),
            })),
            false => usual(info),
        }));
    });
    CATCHING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    CATCHING.set(false);
    outcome.map_err(|_| CAUGHT.take().expect("the hook ran"))
}

impl Panic {
    fn kind(&self) -> ErrorKind {
        let starts = |starts: &[&str]| starts.iter().any(|start| self.message.starts_with(start));
        match starts(&["attempt to"]) {
            true if self.message.ends_with("zero") => ErrorKind::DivideByZero,
            true => ErrorKind::Overflow,
            false if starts(&["index out", "range ", "slice index", "mid > len"]) => {
                ErrorKind::IndexOutOfBounds
            }
            false => ErrorKind::Assertion,
        }
    }

    /// Whether `error` has this panic's kind, line and words.
    fn matches(&self, error: &Error, row: usize) -> bool {
        let text = error.to_string();
        let Some((words, place)) = text.rsplit_once(&format!(", in row {row}, at ")) else {
            return false;
        };
        let line = place.rsplit(':').nth(1).and_then(|line| line.parse().ok());
        let same_words = self.message.starts_with(words)
            || words.strip_prefix("assertion failed: ") == Some(&self.message);
        same_words
            && (error.kind(), error.row()) == (self.kind(), Some(row))
            && (self.line.is_none() || self.line == line)
            && !place.contains("core/src")
    }
}

/// Panics unless every device gives Rust's value for each row that has one, and the same error as
/// the others, with Rust's words, for the lowest row that panics and for a spread of the rest.
pub fn hold<O: PartialEq + Debug>(case: &Case<'_, O>) -> Tally {
    let (mut passing, mut values, mut panics) = (Vec::new(), Vec::new(), Vec::new());
    for row in 0..case.rows {
        match catch(|| (case.rust)(row)) {
            Ok(value) => {
                passing.push(row);
                values.push(value);
            }
            Err(panic) => panics.push((row, panic)),
        }
    }
    for (place, dev) in translations() {
        let at = format!("{} on {place}", case.name);
        let found = (case.kernel)(&dev, &passing).unwrap_or_else(|error| {
            let inputs = error.row().map(|row| (case.show)(passing[row]));
            panic!("{at}: Rust does not panic for {inputs:?}, but: {error}")
        });
        assert_eq!(found.len(), values.len(), "{at}");
        if let Some(wrong) = (0..found.len()).find(|&at| found[at] != values[at]) {
            let (inputs, found, wanted) =
                ((case.show)(passing[wrong]), &found[wrong], &values[wrong]);
            panic!("{at}: {inputs} gives {found:?}, but Rust gives {wanted:?}");
        }
    }
    let fail = |rows: &[usize], at: usize, panic: &Panic| {
        let (name, inputs, Panic { message, line }) = (case.name, (case.show)(rows[at]), panic);
        let [cpu, lanes, gpu] = translations().map(|(place, dev)| match (case.kernel)(&dev, rows) {
            Err(error) if panic.matches(&error, at) => error,
            outcome => panic!(
                "{name} on {place}: in row {at}, {inputs} panics with {message:?} at line {line:?}, \
                 but the kernel gives {:?}",
                outcome.map(|mut values| values.swap_remove(at)),
            ),
        });
        assert_eq!([&lanes, &gpu], [&cpu; 2], "{name}: {inputs}");
    };
    if let [(first, panic), ..] = &panics[..] {
        fail(&Vec::from_iter(0..case.rows), *first, panic);
        let calls = crate::setting("ZIPWISE_FAULTS", 12) as usize;
        for (row, panic) in panics.iter().rev().step_by(panics.len().div_ceil(calls)) {
            let before = &passing[..passing.len().min(row % 7)];
            fail(&[before, &[*row, *first]].concat(), before.len(), panic);
        }
    }
    Tally { values: values.len(), faults: panics.len() }
}
