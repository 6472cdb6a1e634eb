//! Turns what a kernel captures into nodes: parameters and tables, or constants.

use std::any::Any;

use super::address::{Address, Origin, add_table};
use super::recorder::{Recorder, build, constant, with};
use super::{Node, Sym};
use crate::element::{Capture, Typed};
use crate::error::{Error, ErrorKind, error};
use crate::ir::{Op, Table, TableData, Ty, Value};
use crate::memory::bind::{Binder, Data};
use crate::memory::write_bits;

/// Constants of up to this many bytes are indexed without a table.
const LARGEST_INLINE: usize = 32;

/// The node for `capture`. Unless it is a constant, this declares what `Args` binds for it.
pub(crate) fn captured<C: Capture + ?Sized>(capture: &C, is_constant: bool) -> Node {
    let mut nodes = Nodes { stack: Vec::new(), is_constant };
    C::bind(capture, &mut nodes);
    nodes.stack.pop().expect("a capture binds one node")
}

/// [`captured`], for a kernel.
pub(crate) fn declared<C: Capture + ?Sized>(capture: &C, is_constant: bool) -> Sym {
    captured(capture, is_constant).typed(C::Target::SHAPE)
}

/// The node for each value and slice that `bind` passes, which it declares.
pub(crate) fn bound<'a>(bind: &mut dyn FnMut(&mut dyn Binder<'a>)) -> Vec<Node> {
    let mut nodes = Nodes { stack: Vec::new(), is_constant: false };
    bind(&mut nodes);
    nodes.stack
}

/// Reserves parameter words for a `ty`, and gives the first.
pub(crate) fn next_param(ty: Ty) -> u32 {
    with(|Recorder { program, .. }| {
        let words = program.param_words + ty.bytes().div_ceil(4);
        std::mem::replace(&mut program.param_words, words)
    })
}

fn param(ty: Ty) -> Value {
    let word = next_param(ty);
    build(|b| b.emit(ty, Op::Param(word)))
}

/// Passes on what is wrong with a constant. Behind a `LazyLock`, one may hold anything.
pub(crate) struct CompiledIn<'f>(pub(crate) &'f mut dyn FnMut(Error));

impl Binder<'_> for CompiledIn<'_> {
    #[inline]
    fn value(&mut self, data: Data<'_>) {
        if data.array().is_some() || data.as_foreign().is_some() {
            let message = "a static is compiled into a kernel, so it cannot hold an `Array` or a strided \
                view: borrow that first, as in `let weights = &MODEL.weights;`";
            self.refuse(error(ErrorKind::InvalidArgument, message));
        }
    }

    #[inline]
    fn slice(&mut self, data: Data<'_>) {
        self.value(data);
    }

    fn refuse(&mut self, error: Error) {
        self.0(error);
    }
}

struct Nodes {
    stack: Vec<Node>,
    is_constant: bool,
}

impl Nodes {
    fn address(&self, data: Data<'_>) -> Address {
        let (shape, size) = (data.shape(), data.shape().size());
        if self.is_constant {
            let mut bytes = vec![0; size * data.len()];
            for (row, element) in bytes.chunks_exact_mut(size.max(1)).enumerate() {
                data.visit(row, &mut |offset, leaf, bits| {
                    let (at, ty) = (&mut element[offset..][..leaf.size()], leaf.scalar());
                    // SAFETY: `at` has the size of the scalar.
                    unsafe { write_bits(at.as_mut_ptr(), ty.expect("it is a scalar"), bits) };
                });
            }
            let origin = Origin::Constant(bytes.into(), size as u32);
            return Address::new(origin, constant(Ty::U64, 0), 16);
        }
        let is_captured = |table: &&Table| matches!(table.data, TableData::Captured(_));
        let index = with(|recorder| recorder.program.tables.iter().filter(is_captured).count());
        let (align, data) = (shape.align().min(16) as u32, TableData::Captured(index as u32));
        let table = add_table(Table { stride: size as u32, align, data });
        Address::new(Origin::Bound(table), constant(Ty::U64, 0), shape.align())
    }
}

impl Binder<'_> for Nodes {
    fn value(&mut self, data: Data<'_>) {
        let shape = data.shape();
        self.stack.push(if !self.is_constant && data.is_param() {
            Node::assemble(shape, &mut param)
        } else if self.is_constant && shape.size() <= LARGEST_INLINE {
            Node::Held(Sym::Memory(self.address(data), shape)).copied(shape)
        } else {
            Node::Held(Sym::Memory(self.address(data), shape))
        });
    }

    fn slice(&mut self, data: Data<'_>) {
        let len =
            if self.is_constant { constant(Ty::U64, data.len() as u64) } else { param(Ty::U64) };
        self.stack.push(Node::Held(Sym::Stretch(self.address(data), data.shape(), len)));
    }

    fn kernel(&mut self, declare: &dyn Fn() -> Box<dyn Any>) -> bool {
        self.stack.push(Node::Held(*declare().downcast().expect("a kernel declares a closure")));
        true
    }

    fn list(&mut self, len: usize) {
        if !self.is_constant {
            with(|recorder| recorder.program.lists.push(len));
        }
        self.group(len);
    }

    fn group(&mut self, parts: usize) {
        let parts = self.stack.split_off(self.stack.len() - parts);
        self.stack.push(Node::group(parts));
    }
}
