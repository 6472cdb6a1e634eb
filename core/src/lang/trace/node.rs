//! Symbolic values and places. A node does not know its type: each operation is told its shape.

use std::rc::Rc;

use super::memory::Address;
use super::{binary, binary_const, build, cast, constant, iter, unsupported};
use crate::ir::{Binary, Ty, Value, Var};
use crate::memory::shape::{SLICE_LEAVES, Shape};

/// Arrays of up to this many items are indexed by selects, and longer ones through a variable.
pub(super) const LONGEST_SELECT: usize = 8;

/// Arrays of up to this many items are filled by one store each, and longer ones by a loop.
const LONGEST_UNROLLED: usize = 32;

/// What an expression of the twin stands for.
#[derive(Clone)]
pub enum Node {
    /// A scalar value.
    Scalar(Value),
    /// The values of a record's fields or an array's items.
    Group(Rc<[Node]>),
    /// An array whose items all have this value.
    Repeat(Rc<Node>),
    /// A place in variables. There is one for each scalar of the shape, with every array counted
    /// as one item, and an array's items lie side by side in them.
    Local(Rc<[Var]>, Value),
    /// An element in a table. Tables do not change, so it is fetched only when it is needed.
    Memory(Address),
    /// A run of elements in a table, and its length.
    Slice(Address, Value),
    /// A run of items in a local array.
    View(Rc<View>),
    /// A mutable reference to a place.
    Mut(Rc<Node>),
    /// A method's receiver: the place, and its value before the arguments ran.
    Receiver(Rc<[Node; 2]>),
}

/// Items `start..start + len` of a local array of `count`.
pub struct View {
    array: Node,
    count: usize,
    start: Value,
    len: Value,
}

/// Visits the type and number of items of each variable that holds a `shape`.
fn variables(shape: &Shape, count: usize, visit: &mut dyn FnMut(Ty, usize)) {
    match *shape {
        Shape::Record { fields, .. } => {
            fields.iter().for_each(|f| variables(f.shape, count, visit))
        }
        Shape::Array(item, len) => variables(item, count * len.max(1), visit),
        Shape::Slice(_) => SLICE_LEAVES.iter().for_each(|&ty| visit(ty, count)),
        _ => shape.scalar().into_iter().for_each(|ty| visit(ty, count)),
    }
}

fn variable_count(shape: &Shape) -> usize {
    let mut count = 0;
    variables(shape, 1, &mut |_, _| count += 1);
    count
}

fn variable_items(shape: &Shape) -> usize {
    let mut items = 0;
    variables(shape, 1, &mut |_, count| items += count);
    items
}

impl Node {
    /// A record or an array of these values.
    pub fn group(parts: impl IntoIterator<Item = Node>) -> Node {
        Node::Group(parts.into_iter().collect())
    }

    /// A value made of the scalars that `leaf` gives, in order.
    pub fn assemble(shape: &Shape, leaf: &mut dyn FnMut(Ty) -> Value) -> Node {
        match (shape, shape.scalar()) {
            (_, Some(ty)) => Node::Scalar(leaf(ty)),
            (Shape::Slice(item), _) => {
                let [table, offset, len] = SLICE_LEAVES.map(leaf);
                Node::Slice(Address::in_table(table, offset, item.align()), len)
            }
            _ => Node::group((0..shape.parts()).map(|at| Node::assemble(shape.part(at).1, leaf))),
        }
    }

    /// The value whose scalars are all zero.
    pub(crate) fn zero(shape: &Shape) -> Node {
        match *shape {
            Shape::Slice(_) => Node::Slice(Address::nowhere(), constant(Ty::U64, 0)),
            Shape::Array(item, _) => Node::Repeat(Node::zero(item).into()),
            _ if shape.scalar().is_some() => Node::assemble(shape, &mut |ty| constant(ty, 0)),
            _ => Node::group((0..shape.parts()).map(|at| Node::zero(shape.part(at).1))),
        }
    }

    /// A new place.
    pub(super) fn allocate(shape: &Shape) -> Node {
        let mut vars = Vec::new();
        variables(shape, 1, &mut |ty, count| vars.push(build(|b| b.var(ty, count as u32))));
        Node::Local(vars.into(), constant(Ty::U32, 0))
    }

    /// A new place that holds this value.
    pub(super) fn spilled(&self, shape: &Shape) -> Node {
        let place = Node::allocate(shape);
        place.store(shape, self);
        place
    }

    /// What a reference points to. Anything else is itself.
    pub(crate) fn target(&self) -> &Node {
        match self {
            Node::Mut(place) => place.target(),
            Node::Receiver(both) => both[0].target(),
            _ => self,
        }
    }

    /// The value in a place. A mutable reference stays one.
    pub(super) fn read(&self, shape: &Shape) -> Node {
        let Node::Local(..) = self else { return self.clone() };
        let mut leaves = self.leaves(shape).into_iter();
        Node::assemble(shape, &mut |_| leaves.next().expect("the shape is the same"))
    }

    /// The value in a place, or behind a reference.
    pub(crate) fn copied(&self, shape: &Shape) -> Node {
        match self {
            Node::Receiver(both) => both[1].clone(),
            _ => self.target().read(shape),
        }
    }

    /// The value of a node of one scalar.
    pub fn scalar(&self, shape: &Shape) -> Value {
        self.target().leaves(shape)[0]
    }

    /// The scalars of the value, in order.
    pub fn leaves(&self, shape: &Shape) -> Vec<Value> {
        let mut leaves = Vec::new();
        self.visit(shape, &mut |node, shape| match (node, shape.scalar()) {
            (Node::Scalar(value), _) => leaves.push(*value),
            (Node::Local(vars, at), _) => {
                leaves.extend(vars.iter().map(|&v| build(|b| b.load(v, *at))))
            }
            (Node::Memory(address), Some(ty)) => leaves.push(address.fetch(ty)),
            (Node::Slice(address, len), _) => {
                leaves.extend(address.leaves().into_iter().chain([*len]))
            }
            _ => {
                unsupported(
                    "a `&mut`, or a slice of a local array, cannot be chosen at run time or \
                     assigned: choose an index instead",
                );
                leaves.extend(Node::zero(shape).leaves(shape));
            }
        });
        leaves
    }

    /// Visits each scalar and slice.
    fn visit(&self, shape: &Shape, leaf: &mut dyn FnMut(&Node, &Shape)) {
        match shape {
            Shape::Record { .. } | Shape::Array(..) => {
                (0..shape.parts())
                    .for_each(|at| self.part(shape, at).visit(shape.part(at).1, leaf));
            }
            _ => leaf(self, shape),
        }
    }

    /// Writes `value` to this place.
    pub(super) fn store(&self, shape: &Shape, value: &Node) {
        if let (Node::Local(..), Node::Repeat(value), &Shape::Array(item, count)) =
            (self, value, shape)
            && count * variable_items(item) > LONGEST_UNROLLED
        {
            return iter::count(count, &|at| self.array_item(item, count, at).store(item, value));
        }
        let mut leaves = value.leaves(shape).into_iter();
        self.visit(shape, &mut |place, _| match place {
            Node::Local(vars, at) => {
                vars.iter()
                    .zip(&mut leaves)
                    .for_each(|(&var, leaf)| build(|b| b.store(var, *at, leaf)));
            }
            _ => unsupported("a `&mut`, or a slice of a local array, cannot be assigned to"),
        });
    }

    /// `if cond { self } else { other }`, of values that exist already.
    pub(crate) fn select(&self, shape: &Shape, cond: Value, other: &Node) -> Node {
        let mut pairs = self.leaves(shape).into_iter().zip(other.leaves(shape));
        Node::assemble(shape, &mut |_| {
            let (a, other) = pairs.next().expect("the shape is the same");
            build(|b| b.select(cond, a, other))
        })
    }

    /// The value if `cond` is true, and else zeros. References and slices stay as they are.
    pub(crate) fn or_zero(&self, shape: &Shape, cond: Value) -> Node {
        match (self, shape) {
            (Node::Mut(_), _) | (_, Shape::Slice(_)) => self.clone(),
            (_, Shape::Record { .. } | Shape::Array(..)) => Node::group(
                (0..shape.parts()).map(|at| self.part(shape, at).or_zero(shape.part(at).1, cond)),
            ),
            _ => self.select(shape, cond, &Node::zero(shape)),
        }
    }

    /// A field or an item. A part of a mutable reference is one too, as in a pattern.
    pub fn part(&self, shape: &Shape, at: usize) -> Node {
        match (self, shape) {
            (Node::Group(parts), _) => parts[at].clone(),
            (Node::Repeat(item), _) => Node::clone(item),
            (Node::Mut(place), _) => Node::Mut(place.part(shape, at).into()),
            (Node::Memory(address), _) => Node::Memory(address.field(shape.part(at).0)),
            (Node::Local(vars, index), Shape::Record { fields, .. }) => {
                let first: usize = fields[..at].iter().map(|f| variable_count(f.shape)).sum();
                Node::Local(vars[first..][..variable_count(fields[at].shape)].into(), *index)
            }
            (Node::Local(..), Shape::Array(item, count)) => {
                self.array_item(item, *count, constant(Ty::U64, at as u64))
            }
            _ => unreachable!("only records and arrays have parts"),
        }
    }

    /// An array or a slice as a slice.
    pub(super) fn as_slice(&self, shape: &Shape) -> Node {
        match (self, shape) {
            (Node::Mut(place), _) => Node::Mut(place.as_slice(shape).into()),
            (Node::Receiver(both), _) => both[0].as_slice(shape),
            (_, &Shape::Array(_, count)) => {
                let (start, len) = (constant(Ty::U64, 0), constant(Ty::U64, count as u64));
                match self {
                    Node::Memory(address) => Node::Slice(address.clone(), len),
                    _ => Node::View(Rc::new(View { array: self.clone(), count, start, len })),
                }
            }
            _ => self.read(shape),
        }
    }

    /// The length of a slice, a `U64`.
    pub(crate) fn len(&self) -> Value {
        match self.target() {
            Node::Slice(_, len) => *len,
            Node::View(view) => view.len,
            _ => unreachable!("only slices have a length"),
        }
    }

    /// `len` items of a slice from `start` on, which are in bounds.
    pub(super) fn subslice(&self, item: &Shape, start: Value, len: Value) -> Node {
        match self.target() {
            Node::Slice(address, _) => Node::Slice(address.item(item, start), len),
            Node::View(view) => {
                let (array, start) = (view.array.clone(), binary(Binary::Add, view.start, start));
                Node::View(Rc::new(View { array, count: view.count, start, len }))
            }
            _ => unreachable!("only slices have items"),
        }
    }

    /// The place of a slice's item, which is in bounds unless a check has failed.
    pub(crate) fn item(&self, item: &Shape, at: Value) -> Node {
        match self.subslice(item, at, at) {
            Node::Slice(address, _) => Node::Memory(address),
            Node::View(view) => view.array.array_item(item, view.count, view.start),
            _ => unreachable!("a subslice is a slice"),
        }
    }

    fn array_item(&self, item: &Shape, count: usize, at: Value) -> Node {
        let known = build(|b| b.as_const(at));
        match self {
            _ if count == 0 || known.is_some_and(|at| at >= count as u64) => Node::allocate(item),
            Node::Local(vars, index) => {
                let first = binary_const(Binary::Mul, *index, count as u64);
                Node::Local(vars.clone(), binary(Binary::Add, first, cast(at, Ty::U32)))
            }
            Node::Repeat(value) => Node::clone(value),
            Node::Group(items) if let Some(at) = known => items[at as usize].clone(),
            Node::Group(items) if count <= LONGEST_SELECT => {
                let at = cast(at, Ty::U32);
                (1..count).fold(items[0].clone(), |found, candidate| {
                    let is_it = binary_const(Binary::Eq, at, candidate as u64);
                    items[candidate].select(item, is_it, &found)
                })
            }
            Node::Group(items) => {
                let mut vars = Vec::new();
                variables(item, count, &mut |ty, count| {
                    vars.push(build(|b| b.var(ty, count as u32)))
                });
                let copy = Node::Local(vars.into(), constant(Ty::U32, 0));
                for (at, value) in (0..).zip(items.iter()) {
                    copy.array_item(item, count, constant(Ty::U64, at)).store(item, value);
                }
                copy.array_item(item, count, at)
            }
            _ => unreachable!("a local array is a place or a group"),
        }
    }
}
