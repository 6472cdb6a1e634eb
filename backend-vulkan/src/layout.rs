//! Where a shader finds its buffers and its words: a pure function of those and of the limits.

use std::fmt::{self, Display};

use crate::runtime::{Access, Limits};

/// How a shader reaches one buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Descriptor {
        set: u32,
        binding: u32,
    },
    /// By the device address in this word of the launch and the next.
    Address {
        word: u32,
    },
}

/// The interface of a shader.
///
/// Slot `i` is in descriptor set `i`. When the sets run out, the remaining slots share the last
/// one. When the descriptors run out, they go by address.
///
/// A launch passes 32-bit words: the shader's own, then those addresses. They are push constants if
/// they fit. If not, the last two push constants are the address of a buffer that holds the rest.
#[derive(Clone, Debug)]
pub(crate) struct BindingLayout {
    pub(crate) slots: Vec<(Access, Binding)>,
    /// The number of bindings in each set.
    pub(crate) sets: Vec<u32>,
    /// The number of words, addresses included.
    pub(crate) words: u32,
    /// How many of the words are push constants.
    pub(crate) pushed_words: u32,
}

impl BindingLayout {
    pub(crate) fn new(
        slots: impl IntoIterator<Item = Access>,
        mut words: u32,
        limits: &Limits,
    ) -> BindingLayout {
        let mut sets = Vec::new();
        let mut bind = |slot: u32| {
            if slot >= limits.max_storage_buffers {
                words += 2;
                return Binding::Address { word: words - 2 };
            }
            let set = slot.min(limits.max_sets - 1);
            sets.resize(set as usize + 1, 0);
            sets[set as usize] += 1;
            Binding::Descriptor { set, binding: slot - set }
        };
        let slots = (0..).zip(slots).map(|(slot, access)| (access, bind(slot))).collect();
        let room = limits.push_bytes / 4;
        let pushed_words = if words <= room { words } else { room - 2 };
        BindingLayout { slots, sets, words, pushed_words }
    }

    /// How many slots have a descriptor. They are the first ones.
    pub(crate) fn descriptors(&self) -> usize {
        self.sets.iter().sum::<u32>() as usize
    }

    /// Whether some words are in a buffer.
    pub(crate) fn spills(&self) -> bool {
        self.pushed_words < self.words
    }

    pub(crate) fn push_bytes(&self) -> u32 {
        4 * (self.pushed_words + if self.spills() { 2 } else { 0 })
    }
}

impl Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Binding::Descriptor { set, binding } => write!(f, "set {set}, binding {binding}"),
            Binding::Address { .. } => f.write_str("device address"),
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// The guaranteed limits, then those of an H100, lavapipe, MoltenVK and Intel on Windows.
    pub(crate) fn vendors() -> [Limits; 5] {
        let limits = |max_sets, max_storage_buffers, push_bytes, shared_bytes| Limits {
            max_sets,
            max_storage_buffers,
            push_bytes,
            shared_bytes,
            max_group_size: 1024,
            offset_alignment: 16,
            ..Limits::minimum()
        };
        [
            Limits::minimum(),
            Limits { max_groups: [i32::MAX as u32; 3], ..limits(32, 1 << 20, 256, 48 << 10) },
            Limits { software: true, caps_loops: true, ..limits(8, 32, 128, 32 << 10) },
            limits(8, 31, 4096, 32 << 10),
            Limits { offset_alignment: 64, ..limits(8, 200, 256, 32 << 10) },
        ]
    }

    fn layout(slots: usize, words: u32, limits: &Limits) -> BindingLayout {
        BindingLayout::new(vec![Access::Read; slots], words, limits)
    }

    #[test]
    fn slots_take_a_set_each_then_share_the_last_then_go_by_address() {
        let layout = layout(34, 5, &vendors()[2]);
        let bindings = [0, 6, 7, 8, 31, 32, 33].map(|slot| layout.slots[slot].1);
        let descriptor = |set, binding| Binding::Descriptor { set, binding };
        let expected = [
            descriptor(0, 0),
            descriptor(6, 0),
            descriptor(7, 0),
            descriptor(7, 1),
            descriptor(7, 24),
            Binding::Address { word: 5 },
            Binding::Address { word: 7 },
        ];
        assert_eq!(bindings, expected);
        assert_eq!(layout.sets, [1, 1, 1, 1, 1, 1, 1, 25]);
    }

    #[test]
    fn words_spill_only_when_they_do_not_fit() {
        let [fits, spills] = [32, 33].map(|words| layout(1, words, &Limits::minimum()));
        assert_eq!((fits.spills(), fits.pushed_words, fits.push_bytes()), (false, 32, 128));
        assert_eq!((spills.spills(), spills.pushed_words, spills.push_bytes()), (true, 30, 128));
    }

    #[test]
    fn no_layout_exceeds_its_limits_or_reuses_a_binding() {
        for limits in vendors() {
            for slots in 0..260 {
                let layout = layout(slots, 20, &limits);
                assert!(layout.sets.len() <= limits.max_sets as usize);
                assert_eq!(layout.descriptors(), slots.min(limits.max_storage_buffers as usize));
                assert!(layout.push_bytes() <= limits.push_bytes);
                for (at, &(_, binding)) in layout.slots.iter().enumerate() {
                    assert!(layout.slots[..at].iter().all(|other| other.1 != binding));
                }
            }
        }
    }
}
