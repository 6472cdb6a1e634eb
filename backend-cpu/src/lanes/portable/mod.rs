//! Interprets a listing, on any processor. Each step on lanes is a short loop that rustc has vectorised.
//!
//! Every register has a place of its own in the frame. Lanes there have the size of their type, and a
//! bool is a byte of 0 or 1.

mod memory;
mod operations;

use zipwise_core::ir::Ty;
use zipwise_core::memory::read_bits;

use super::executable::{Executable, Frame, Slot};
use super::listing::{Class, Expr, Listing, Progress, Reg, Register, Step, Test};

/// The rows of the narrowest block. With fewer, finding the next step takes most of the time.
const NARROWEST: usize = 32;

/// Where a register is: this many words into the frame, or into the constants.
#[derive(Clone, Copy, Default)]
struct Home {
    word: usize,
    is_constant: bool,
}

/// One run.
struct State<'a> {
    /// The frame, and the constants, which are only read.
    memories: [*mut u64; 2],
    inputs: &'a [u64],
    /// The lanes of a register.
    width: usize,
    /// The position of the next step.
    next: usize,
    progress: Progress,
}

/// Does a step. Its registers are those of the state's listing, and its addresses are valid.
type Action = Box<dyn Fn(&mut State<'_>) + Send + Sync>;

impl State<'_> {
    /// The first `len` numbers at `home`. Each has been initialised.
    fn numbers<T>(&self, home: Home, len: usize) -> *mut [T] {
        let start = self.memories[usize::from(home.is_constant)].wrapping_add(home.word);
        std::ptr::slice_from_raw_parts_mut(start.cast(), len)
    }

    fn scalar(&self, home: Home) -> u64 {
        // SAFETY: a scalar's home is a word.
        unsafe { (*self.numbers(home, 1))[0] }
    }

    fn set_scalar(&mut self, home: Home, bits: u64) {
        // SAFETY: a scalar's home is a word, and no step sets a constant.
        unsafe { (*self.numbers(home, 1))[0] = bits }
    }

    fn holds(&self, (test, [a, b]): (Test, [Home; 2])) -> bool {
        test.0.holds(self.scalar(a), self.scalar(b))
    }
}

pub(super) struct Interpreted {
    actions: Vec<Action>,
    constants: Vec<u64>,
    frame_words: usize,
    width: usize,
}

/// Makes the action of each step.
struct Translator<'a> {
    listing: &'a Listing,
    homes: Vec<Home>,
    arrays: Vec<Home>,
    /// The position of each label among the steps.
    labels: Vec<usize>,
}

impl Interpreted {
    /// Prepares `listing`, with blocks of `parts` times the narrowest.
    pub(super) fn new(listing: &Listing, parts: u32) -> Interpreted {
        let (width, mut constants, mut frame_words) = (NARROWEST * parts as usize, Vec::new(), 0);
        let mut place = |words: usize, constant: Option<u64>| match constant {
            Some(word) => {
                constants.extend(std::iter::repeat_n(word, words));
                Home { word: constants.len() - words, is_constant: true }
            }
            None => {
                frame_words += words;
                Home { word: frame_words - words, is_constant: false }
            }
        };
        let (mut homes, mut labels) =
            (vec![None; listing.registers.len()], vec![0; listing.labels as usize]);
        for (at, &step) in listing.steps.iter().enumerate() {
            for reg in step.registers() {
                let Register { class, constant } = listing.register(reg);
                homes[reg.0 as usize].get_or_insert_with(|| match class.ty() {
                    Some(ty) => {
                        let repeated =
                            |bits| (bits & ty.mask()) * (u64::MAX / ty.unsigned().mask());
                        place(width * ty.bytes() as usize / 8, constant.map(repeated))
                    }
                    None => place(1, constant),
                });
            }
            if let Step::Label(label) = step {
                labels[label.0 as usize] = at;
            }
        }
        let arrays = listing.arrays.iter().map(|&len| place(len as usize * width, None)).collect();
        let homes = homes.into_iter().map(Option::unwrap_or_default).collect();
        let translator = Translator { listing, homes, arrays, labels };
        let actions = listing.steps.iter().map(|&step| translator.action(step)).collect();
        Interpreted { actions, constants, frame_words, width }
    }
}

impl Executable for Interpreted {
    fn width(&self) -> usize {
        self.width
    }

    fn frame_bytes(&self) -> usize {
        8 * self.frame_words
    }

    unsafe fn run(&self, frame: &mut Frame, inputs: &[u64]) -> Progress {
        frame.resize(
            self.frame_bytes().div_ceil(size_of::<Slot>()).max(frame.len()),
            Slot::default(),
        );
        let memories = [frame.as_mut_ptr().cast(), self.constants.as_ptr().cast_mut()];
        let mut state =
            State { memories, inputs, width: self.width, next: 0, progress: Progress::default() };
        while let Some(action) = self.actions.get(state.next) {
            state.next += 1;
            action(&mut state);
        }
        state.progress
    }
}

impl Translator<'_> {
    fn home(&self, reg: Reg) -> Home {
        self.homes[reg.0 as usize]
    }

    fn ty(&self, reg: Reg) -> Ty {
        self.listing.register(reg).class.ty().expect("it holds lanes")
    }

    fn test(&self, test: Test) -> (Test, [Home; 2]) {
        (test, [test.1, test.2].map(|reg| self.home(reg)))
    }

    fn action(&self, step: Step) -> Action {
        match step {
            Step::Set(reg, expr) => match self.listing.register(reg).class {
                Class::Scalar => self.scalar(self.home(reg), expr),
                Class::Same(ty) | Class::Lanes(ty) => self.lanes(self.home(reg), ty, expr),
            },
            Step::Store(place, value) => self.store(place, value),
            Step::SetItem(array, index, value) => {
                self.item(array, index, self.home(value), self.ty(value), true)
            }
            Step::Label(_) => Box::new(|_| {}),
            Step::Jump(label) => {
                let target = self.labels[label.0 as usize] + 1;
                Box::new(move |state| state.next = target)
            }
            Step::JumpIf(test, label) => {
                let (test, target) = (self.test(test), self.labels[label.0 as usize] + 1);
                Box::new(move |state| {
                    state.next = if state.holds(test) { target } else { state.next }
                })
            }
            Step::JumpIfAny(mask, wanted, label) => {
                let (mask, target) = (self.home(mask), self.labels[label.0 as usize] + 1);
                Box::new(move |state| {
                    // SAFETY: a mask has a byte for each lane, which is only read here.
                    let lanes = unsafe { &*state.numbers::<u8>(mask, state.width) };
                    if (lanes.iter().fold(0, |any, lane| any | lane) != 0) == wanted {
                        state.next = target;
                    }
                })
            }
            Step::Return(done, straight) => {
                let homes = [done, straight].map(|reg| self.home(reg));
                Box::new(move |state| {
                    let [done, straight] = homes.map(|home| state.scalar(home) as usize);
                    (state.progress, state.next) = (Progress { done, straight }, usize::MAX);
                })
            }
        }
    }

    fn scalar(&self, to: Home, expr: Expr) -> Action {
        fn setting(to: Home, value: impl Fn(&State<'_>) -> u64 + Send + Sync + 'static) -> Action {
            Box::new(move |state| state.set_scalar(to, value(state)))
        }
        let mut operands = [Home::default(); 4];
        expr.operands()
            .into_iter()
            .zip(&mut operands)
            .for_each(|(reg, home)| *home = self.home(reg));
        let [a, b, c, d] = operands;
        match expr {
            Expr::Copy(_) => setting(to, move |state| state.scalar(a)),
            Expr::Width => setting(to, |state| state.width as u64),
            Expr::Input(ty, byte) => setting(to, move |state| {
                let (word, shift) = (byte as usize / 8, byte % 8 * 8);
                let both = u128::from(*state.inputs.get(word + 1).unwrap_or(&0)) << 64
                    | u128::from(state.inputs[word]);
                ty.number((both >> shift) as u64 & ty.mask()) as u64
            }),
            Expr::Read(ty, _, offset) => setting(to, move |state| {
                let address = memory::pointer(state.scalar(a)).wrapping_offset(offset as isize);
                // SAFETY: a listing reads only the scalars that its rows do.
                ty.number(unsafe { read_bits(address, ty) }) as u64
            }),
            Expr::Scalar(op, ..) => {
                setting(to, move |state| op.apply(state.scalar(a), state.scalar(b)))
            }
            Expr::LeadingZeros(_) => {
                setting(to, move |state| state.scalar(a).leading_zeros().into())
            }
            Expr::Extend(ty, _) => {
                setting(to, move |state| ty.number(state.scalar(a) & ty.mask()) as u64)
            }
            Expr::Choose(test, ..) => setting(to, move |state| {
                state.scalar(if state.holds((test, [a, b])) { c } else { d })
            }),
            _ => unreachable!("{expr:?} gives lanes"),
        }
    }
}
