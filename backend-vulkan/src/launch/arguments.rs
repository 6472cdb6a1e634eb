//! What a launch passes to its shader, by name and with types.
//!
//! An argument is *sent* as words, slots and a *shape*. The shape is all that the shader's code can
//! learn of it, and is part of that code's key in the cache.

use smallvec::SmallVec;
use zipwise_core::error::Result;

use super::pipeline::split;
use crate::runtime::{Access, Buffer, Range};
use crate::spirv::{self, Shader, Val};

/// The numbers that the code of a shader may depend on.
pub(super) type Shape = SmallVec<[u32; 32]>;

/// A value on the host that has a counterpart in a shader.
pub(crate) trait Argument<'s> {
    type InShader: Clone;

    fn send<'p>(&'p self, packet: &mut Packet<'p>) -> Result<()>;

    /// Takes what [`Argument::send`] added, in the same order.
    fn receive(from: &mut Receiver<'s>) -> Self::InShader;
}

/// Declares a struct of arguments, and after `=>` the struct that a shader gets for it. The one
/// lifetime is called `'a`.
macro_rules! arguments {
    (
        $(#[$doc:meta])*
        $vis:vis struct $name:ident $(<$a:lifetime>)? => $in_shader:ident {
            $($(#[$field_doc:meta])* $field:ident: $ty:ty,)*
        }
    ) => {
        $(#[$doc])*
        $vis struct $name $(<$a>)? {
            $($(#[$field_doc])* $vis $field: $ty,)*
        }

        #[derive(Clone)]
        $vis struct $in_shader<'a> {
            $($vis $field: <$ty as $crate::launch::Argument<'a>>::InShader,)*
        }

        impl<'a> $crate::launch::Argument<'a> for $name $(<$a>)? {
            type InShader = $in_shader<'a>;

            fn send<'p>(
                &'p self,
                packet: &mut $crate::launch::Packet<'p>,
            ) -> zipwise_core::error::Result<()> {
                $($crate::launch::Argument::send(&self.$field, packet)?;)*
                Ok(())
            }

            fn receive(from: &mut $crate::launch::Receiver<'a>) -> $in_shader<'a> {
                $in_shader { $($field: <$ty as $crate::launch::Argument<'a>>::receive(from),)* }
            }
        }
    };
}
pub(crate) use arguments;

/// The arguments of one dispatch.
#[derive(Default)]
pub(crate) struct Packet<'a> {
    pub(super) shape: Shape,
    pub(super) words: SmallVec<[u32; 64]>,
    pub(super) slots: SmallVec<[Slot<'a>; 16]>,
    /// The memory that the shader finds by address.
    pub(super) reached: SmallVec<[Range<'a>; 8]>,
    /// The page tables of far regions.
    pub(super) page_tables: Vec<Buffer>,
}

impl<'a> Packet<'a> {
    pub(super) fn slot(&mut self, slot: Slot<'a>) {
        self.shape.push(slot.access as u32);
        self.slots.push(slot);
    }

    pub(super) fn wide_word(&mut self, wide: u64) {
        self.words.extend(split(wide));
    }
}

/// A [`Packet`] as the shader sees it.
pub(crate) struct Receiver<'s> {
    pub(super) shader: &'s Shader<'s>,
    shape: smallvec::IntoIter<[u32; 32]>,
    words: u32,
    slots: usize,
    /// Whether a region so far was far.
    pub(super) far: bool,
}

impl<'s> Receiver<'s> {
    pub(super) fn new(shader: &'s Shader<'s>, shape: Shape) -> Self {
        Receiver { shader, shape: shape.into_iter(), words: 0, slots: 0, far: false }
    }

    pub(super) fn shape(&mut self) -> u32 {
        self.shape.next().expect("the shape was sent")
    }

    fn words(&mut self, count: u32) -> Words<'s> {
        self.words += count;
        Words { shader: self.shader, first: self.words - count }
    }
}

impl<'s> Argument<'s> for () {
    type InShader = ();

    fn send(&self, _: &mut Packet) -> Result<()> {
        Ok(())
    }

    fn receive(_: &mut Receiver<'s>) {}
}

impl<'s> Argument<'s> for u32 {
    type InShader = Val<'s>;

    fn send(&self, packet: &mut Packet) -> Result<()> {
        packet.words.push(*self);
        Ok(())
    }

    fn receive(from: &mut Receiver<'s>) -> Val<'s> {
        from.words(1).get(0)
    }
}

impl<'s> Argument<'s> for bool {
    type InShader = Val<'s>;

    fn send(&self, packet: &mut Packet) -> Result<()> {
        packet.words.push(u32::from(*self));
        Ok(())
    }

    fn receive(from: &mut Receiver<'s>) -> Val<'s> {
        u32::receive(from).ne(0)
    }
}

impl<'s> Argument<'s> for u64 {
    type InShader = Val<'s>;

    fn send(&self, packet: &mut Packet) -> Result<()> {
        packet.wide_word(*self);
        Ok(())
    }

    fn receive(from: &mut Receiver<'s>) -> Val<'s> {
        from.words(2).wide(0)
    }
}

/// A `U64` in the shader.
impl<'s> Argument<'s> for usize {
    type InShader = Val<'s>;

    fn send(&self, packet: &mut Packet) -> Result<()> {
        packet.wide_word(*self as u64);
        Ok(())
    }

    fn receive(from: &mut Receiver<'s>) -> Val<'s> {
        from.words(2).wide(0)
    }
}

impl<'s, T: Argument<'s>> Argument<'s> for &[T] {
    type InShader = Vec<T::InShader>;

    fn send<'p>(&'p self, packet: &mut Packet<'p>) -> Result<()> {
        packet.shape.push(self.len() as u32);
        self.iter().try_for_each(|item| item.send(packet))
    }

    fn receive(from: &mut Receiver<'s>) -> Self::InShader {
        (0..from.shape()).map(|_| T::receive(from)).collect()
    }
}

impl<'s, T: Argument<'s>> Argument<'s> for Option<T> {
    type InShader = Option<T::InShader>;

    fn send<'p>(&'p self, packet: &mut Packet<'p>) -> Result<()> {
        packet.shape.push(self.is_some().into());
        self.iter().try_for_each(|value| value.send(packet))
    }

    fn receive(from: &mut Receiver<'s>) -> Self::InShader {
        (from.shape() == 1).then(|| T::receive(from))
    }
}

/// It goes by address.
impl<'s> Argument<'s> for Range<'_> {
    type InShader = spirv::Buffer<'s>;

    fn send<'p>(&'p self, packet: &mut Packet<'p>) -> Result<()> {
        packet.wide_word(self.address());
        packet.reached.push(*self);
        Ok(())
    }

    fn receive(from: &mut Receiver<'s>) -> spirv::Buffer<'s> {
        from.shader.memory_at(usize::receive(from))
    }
}

/// A number that the shader knows while it is written.
pub(crate) struct Constant(pub(crate) u32);

impl<'s> Argument<'s> for Constant {
    type InShader = u32;

    fn send(&self, packet: &mut Packet) -> Result<()> {
        packet.shape.push(self.0);
        Ok(())
    }

    fn receive(from: &mut Receiver<'s>) -> u32 {
        from.shape()
    }
}

/// A binding. It has no range in a launch that is only described.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub(super) access: Access,
    pub(super) range: Option<Range<'a>>,
}

impl<'s> Argument<'s> for Slot<'_> {
    type InShader = spirv::Buffer<'s>;

    fn send<'p>(&'p self, packet: &mut Packet<'p>) -> Result<()> {
        packet.slot(*self);
        Ok(())
    }

    fn receive(from: &mut Receiver<'s>) -> spirv::Buffer<'s> {
        from.shape();
        from.slots += 1;
        from.shader.buffer(from.slots - 1)
    }
}

/// Words that the shader reads only where it needs them.
pub(crate) struct Unread<'a>(pub(super) &'a [u32]);

/// Consecutive words of a launch.
#[derive(Clone, Copy)]
pub(crate) struct Words<'s> {
    shader: &'s Shader<'s>,
    first: u32,
}

impl<'s> Words<'s> {
    pub(super) fn get(self, at: u32) -> Val<'s> {
        self.shader.word(self.first + at)
    }

    /// The `U64` in the word `at` and the next.
    pub(super) fn wide(self, at: u32) -> Val<'s> {
        self.shader.wide_word(self.first + at)
    }
}

impl<'s> Argument<'s> for Unread<'_> {
    type InShader = Words<'s>;

    fn send(&self, packet: &mut Packet) -> Result<()> {
        packet.shape.push(self.0.len() as u32);
        packet.words.extend_from_slice(self.0);
        Ok(())
    }

    fn receive(from: &mut Receiver<'s>) -> Words<'s> {
        let count = from.shape();
        from.words(count)
    }
}
