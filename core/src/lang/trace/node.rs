//! Values as plans see them: scalars in groups, whose meaning each operation is told by a shape.

use std::rc::Rc;

use super::recorder::{binary_const, constant, select, ty};
use super::{Sym, words};
use crate::ir::{Binary, Ty, Value};
use crate::memory::shape::Shape;

/// A column's value, or a kernel's result.
#[derive(Clone)]
pub enum Node {
    /// A scalar value.
    Scalar(Value),
    /// The values of a record's fields or an array's items.
    Group(Rc<[Node]>),
    /// Something in a table or in variables, as a kernel sees it.
    Held(Sym),
}

/// Which scalars an enum has.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// The words in which it lies in memory.
    Stored,
    /// The position of its variant, and the fields of every variant.
    Unfolded,
}

impl Node {
    /// A record or an array of these values.
    pub fn group(parts: impl IntoIterator<Item = Node>) -> Node {
        Node::Group(parts.into_iter().collect())
    }

    /// A value made of the scalars that `leaf` gives, in the order of [`Shape::visit`].
    pub fn assemble(shape: &Shape, leaf: &mut dyn FnMut(Ty) -> Value) -> Node {
        Node::made_of(shape, Form::Stored, leaf)
    }

    /// The same, in the order of [`Shape::unfold`].
    pub(crate) fn unfolding(shape: &Shape, leaf: &mut dyn FnMut(Ty) -> Value) -> Node {
        Node::made_of(shape, Form::Unfolded, leaf)
    }

    fn made_of(shape: &Shape, form: Form, leaf: &mut dyn FnMut(Ty) -> Value) -> Node {
        match (shape.scalar(), shape.word()) {
            (Some(ty), _) => Node::Scalar(leaf(ty)),
            (_, Some(word)) if form == Form::Stored => {
                let count = shape.size() / word.bytes() as usize;
                words::unpack(shape, word, (0..count).map(|_| leaf(word)).collect())
            }
            _ => Node::group(
                (0..shape.parts()).map(|at| Node::made_of(shape.part(at).1, form, leaf)),
            ),
        }
    }

    /// The value that is in a place now.
    pub(crate) fn copied(&self, shape: &Shape) -> Node {
        let mut leaves = self.unfolded(shape).into_iter();
        Node::unfolding(shape, &mut |_| leaves.next().expect("the shape is the same"))
    }

    /// The value of a node of one scalar.
    pub fn scalar(&self, shape: &Shape) -> Value {
        self.leaves(shape)[0]
    }

    /// The scalars of the value, in the order of [`Shape::visit`].
    pub fn leaves(&self, shape: &Shape) -> Vec<Value> {
        let mut leaves = Vec::new();
        self.push_leaves(shape, Form::Stored, &mut leaves);
        leaves
    }

    /// The scalars of the value, in the order of [`Shape::unfold`].
    pub(crate) fn unfolded(&self, shape: &Shape) -> Vec<Value> {
        let mut leaves = Vec::new();
        self.push_leaves(shape, Form::Unfolded, &mut leaves);
        leaves
    }

    fn push_leaves(&self, shape: &Shape, form: Form, leaves: &mut Vec<Value>) {
        match (self, shape.scalar()) {
            (Node::Scalar(value), _) => return leaves.push(*value),
            (Node::Held(sym), Some(ty)) => {
                return leaves.push(sym.scalar().unwrap_or_else(|_| constant(ty, 0)));
            }
            _ => {}
        }
        let tag = leaves.len();
        for at in 0..shape.parts() {
            let first = leaves.len();
            self.part(shape, at).push_leaves(shape.part(at).1, form, leaves);
            if let Some(variant) = shape.variants().iter().position(|fields| fields.contains(&at)) {
                let holds = binary_const(Binary::Eq, leaves[tag], variant as u64);
                for leaf in &mut leaves[first..] {
                    *leaf = select(holds, *leaf, constant(ty(*leaf), 0));
                }
            }
        }
        if let Some(word) = shape.word().filter(|_| form == Form::Stored) {
            let words = words::pack(shape, word, leaves.split_off(tag));
            leaves.extend(words);
        }
    }

    /// A field or an item.
    pub fn part(&self, shape: &Shape, at: usize) -> Node {
        match (self, shape) {
            (Node::Group(parts), _) => parts[at].clone(),
            (Node::Held(sym), Shape::Array(..)) => Node::Held(sym.target().nth(at)),
            (Node::Held(sym), _) => {
                Node::Held(sym.record().map_or(Sym::Absent, |(_, fields)| fields[at].clone()))
            }
            (Node::Scalar(_), _) => unreachable!("a scalar has no parts"),
        }
    }

    /// The same value for a kernel.
    pub(crate) fn typed(&self, shape: &'static Shape) -> Sym {
        match (self, shape) {
            (_, Shape::Reference(target)) => Sym::pointer(false, self.typed(target)),
            (Node::Held(sym), _) => sym.clone(),
            (Node::Scalar(value), _) => Sym::leaf(shape, *value),
            (Node::Group(items), Shape::Array(item, _)) => {
                Sym::array(items.iter().map(|node| node.typed(item)))
            }
            // Its length is no part of its type, so it may meet a list of another.
            (Node::Group(items), Shape::Slice(item)) => {
                let array = Sym::array(items.iter().map(|node| node.typed(item)));
                array.run(constant(Ty::U64, 0), array.len())
            }
            (Node::Group(parts), _) => {
                Sym::shaped(shape, (0..).zip(parts.iter()).map(|(at, n)| n.typed(shape.part(at).1)))
            }
        }
    }

    /// The length of a table, a `U64`.
    pub(crate) fn len(&self) -> Value {
        self.as_table().len()
    }

    /// A table's element at a `U64`, which is in bounds.
    pub(crate) fn item(&self, item: &Shape, at: Value) -> Node {
        Node::Held(self.as_table().item(at)).copied(item)
    }

    fn as_table(&self) -> &Sym {
        let Node::Held(table) = self else { unreachable!("a table is held") };
        table
    }
}
