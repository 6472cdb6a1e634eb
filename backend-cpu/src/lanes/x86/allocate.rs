//! Gives each virtual register one home for its whole life. Those that are used most for their length
//! choose first, and the rest live in the frame.

use std::collections::BTreeMap;

use iced_x86::Register::{self, R8, R9, R10, R11, R12, R13, R14, R15, RBP, RBX, RCX};

use super::VECTOR;
use super::instruction::{Instruction, Selected};

/// RAX and RDX stand in for registers that live in the frame, and so do YMM14 and YMM15.
const GENERAL: [Register; 11] = [RCX, R8, R9, R10, R11, RBX, RBP, R12, R13, R14, R15];
const VECTORS: u32 = 14;
/// How many rounds a loop is taken to have.
const ROUNDS: f32 = 8.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    Register(Register),
    /// This many bytes into the frame.
    Frame(u32),
}

/// When a register is in use. Instruction `k` reads at `2 * k`, and writes just after.
#[derive(Clone, Default)]
struct Life {
    span: Option<(usize, usize)>,
    is_vector: bool,
    uses: f32,
    /// The registers that it is copied from or to, whose homes would save the copy.
    partners: Vec<u32>,
}

/// The home of each register, and the bytes of the frame.
pub(super) fn allocate(selected: &Selected) -> (Vec<Home>, usize) {
    let lives = lives(selected);
    let vectors = Vec::from_iter((0..VECTORS).map(|at| Register::YMM0 + at));
    let mut order = Vec::from_iter((0..lives.len()).filter_map(|id| {
        let (first, last) = lives[id].span?;
        Some((lives[id].uses / (last - first + 1) as f32, id, first, last))
    }));
    order.sort_by(|a, b| b.0.total_cmp(&a.0));

    let (mut homes, mut frame_bytes) = (vec![Home::Frame(0); lives.len()], selected.frame_bytes);
    // For each register, the first and last positions of the lives that it holds.
    let mut taken = BTreeMap::<(Register, usize), usize>::new();
    for (_, id, first, last) in order {
        let life = &lives[id];
        let wished = life.partners.iter().filter_map(|&partner| match homes[partner as usize] {
            Home::Register(register) => Some(register),
            Home::Frame(_) => None,
        });
        let all = if life.is_vector { &vectors[..] } else { &GENERAL };
        let is_free = |&register: &Register| {
            let before = taken.range((register, 0)..=(register, last)).next_back();
            before.is_none_or(|(_, &end)| end < first)
        };
        homes[id] = match wished.chain(all.iter().copied()).find(is_free) {
            Some(register) => {
                taken.insert((register, first), last);
                Home::Register(register)
            }
            None => {
                let size = if life.is_vector { VECTOR } else { 8 };
                frame_bytes = frame_bytes.next_multiple_of(size) + size;
                Home::Frame(frame_bytes - size)
            }
        };
    }
    (homes, frame_bytes as usize)
}

fn lives(selected: &Selected) -> Vec<Life> {
    let loops = loops(selected);
    let mut lives = vec![Life::default(); selected.registers as usize];
    for (at, instruction) in selected.instructions.iter().enumerate() {
        let depth = loops.iter().filter(|(start, end)| (*start..=*end).contains(&(2 * at))).count();
        instruction.each_register(|register, is_written| {
            let (life, position) =
                (&mut lives[register.id as usize], 2 * at + usize::from(is_written));
            let (first, last) = life.span.unwrap_or((position, position));
            life.span = Some((first.min(position), last.max(position)));
            life.is_vector = register.is_vector();
            life.uses += ROUNDS.powi(depth.min(16) as i32);
        });
        if let Instruction::Move(to, from) = *instruction {
            lives[to.id as usize].partners.push(from.id);
            lives[from.id as usize].partners.push(to.id);
        }
    }
    // What enters a loop has to last for all its rounds.
    for (first, last) in lives.iter_mut().filter_map(|life| life.span.as_mut()) {
        let entered = loops.iter().filter(|(start, _)| (*first..=*last).contains(start));
        *last = entered.map(|&(_, end)| end).fold(*last, usize::max);
    }
    lives
}

/// The first and last positions of each loop.
fn loops(selected: &Selected) -> Vec<(usize, usize)> {
    let (mut starts, mut loops) = (vec![None; selected.labels as usize], BTreeMap::new());
    for (at, instruction) in selected.instructions.iter().enumerate() {
        match *instruction {
            Instruction::Label(label) => starts[label.0 as usize] = Some(2 * at),
            Instruction::Jump(_, label) => {
                loops.extend(starts[label.0 as usize].map(|start| (start, 2 * at)))
            }
            _ => {}
        }
    }
    loops.into_iter().collect()
}
