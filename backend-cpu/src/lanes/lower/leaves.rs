//! Computes each value, and moves rows between memory and registers.

use zipwise_core::ir::{Axis, Binary, Layout, Op, Ty, Value, Var};
use zipwise_core::math::Routine;

use super::Outlook;
use super::arithmetic::Val;
use super::control::Walk;
use super::variables::Home;
use crate::lanes::inputs::Input;
use crate::lanes::listing::{Class, Expr, Place, Reg, Scalar, Step};

impl Walk<'_, '_> {
    /// Walks the row function, and then writes all that it gives.
    pub(super) fn row(mut self) {
        let (program, function) = (self.program, self.function);
        self.block(&function.body);
        let keep = function.keep.map(|keep| self.get(keep));
        let mut stores = Vec::new();
        let mut results = function.results.iter();
        for (at, layout) in program.outputs.iter().enumerate() {
            for (leaf, &result) in (0..layout.leaves.len()).zip(&mut results) {
                let (result, place) =
                    (self.get(result), self.place(Input::Output(at), layout, leaf));
                let (result, zero) = (self.b.in_lanes(result), self.b.literal(result.ty, 0));
                stores.push((place, keep.map_or(result, |keep| self.b.select(keep, result, zero))));
            }
        }
        if let Some(keep) = keep {
            stores.push((self.place(Input::Kept, &Layout::scalar(Ty::Bool), 0), keep));
        }
        for update in &function.updates {
            let layout = &program.columns[update.column as usize].layout;
            for (leaf, &value) in update.leaves.iter().enumerate() {
                if function.op(value) != (Op::Read { column: update.column, leaf: leaf as u32 }) {
                    let place = self.place(Input::Column(update.column), layout, leaf);
                    stores.push((place, self.get(value)));
                }
            }
        }
        for (place, value) in stores {
            let value = self.b.in_lanes(value);
            self.b.push(Step::Store(place, value.reg));
        }
    }

    /// Where each row has a leaf in a column or an output.
    fn place(&mut self, array: Input, layout: &Layout, leaf: usize) -> Place {
        let first = if matches!(array, Input::Column(_)) { Input::Row } else { Input::At };
        let (start, first) = (self.b.input(array), self.b.input(first));
        let skipped = self.b.scalar_by(Scalar::Mul, first, layout.size.into());
        let base = self.b.scalar(Scalar::Add, start, skipped);
        Place { base, offset: layout.leaves[leaf].0 as i32, stride: layout.size as i32 }
    }

    pub(super) fn get(&mut self, value: Value) -> Val {
        match self.function.values[value.0 as usize] {
            (ty, Op::Const(bits)) => self.b.literal(ty, bits),
            _ => self.values[value.0 as usize].expect("a value is defined before its use"),
        }
    }

    pub(super) fn compute(&mut self, value: Value) -> Val {
        let (ty, op) = self.function.values[value.0 as usize];
        match op {
            Op::Const(_) => self.get(value),
            Op::Input(at) => self.arguments[at as usize],
            Op::Row => Val { ty, reg: self.b.input(Input::Row), stride: 1 },
            Op::Cell { axis, width } => self.cell(axis, width),
            Op::Read { column, leaf } => {
                let layout = &self.program.columns[column as usize].layout;
                let place = self.place(Input::Column(column), layout, leaf as usize);
                Val::uniform(ty, self.b.emit(Class::Lanes(ty), Expr::Load(place)))
            }
            Op::Param(word) => {
                let bits = self.b.input_at(ty, Input::Params, 4 * word);
                self.b.shared(ty, bits)
            }
            Op::Fetch { table, at, scale: 1, skip: 0, .. } => {
                let offset = self.get(at);
                self.fetch(ty, table, offset)
            }
            Op::Load(var, index) => match self.variables.slot(self.function, var, index) {
                Some(slot) => self.slots[slot],
                None => {
                    let (array, index) = self.item(var, index);
                    Val::uniform(ty, self.b.emit(Class::Lanes(ty), Expr::Item(array, index)))
                }
            },
            Op::Unary(op, a) => {
                let a = self.get(a);
                self.b.unary(op, a)
            }
            Op::Binary(op, a, b) => match [a, b].map(|x| self.get(x)) {
                both if op == Binary::Rem && ty.is_float() => {
                    self.call(Routine::IntegerRemainder, ty, &both)
                }
                [at, side] if self.is_taken_as_inside(value, at) => {
                    self.b.require_less(at, side, true);
                    self.b.literal(Ty::Bool, 1)
                }
                [a, b] if self.is_checked_order(value, op, [a, b]) => {
                    let (a, b) = if op == Binary::Lt { (a, b) } else { (b, a) };
                    self.b.require_less(a, b, op == Binary::Le);
                    self.b.literal(Ty::Bool, 0)
                }
                [a, b] => self.b.binary(op, a, b),
            },
            Op::MulAdd(a, b, c) => {
                let [a, b, c] = [a, b, c].map(|x| self.get(x).reg);
                self.b.lanes(ty, Expr::MulAdd(a, b, c))
            }
            Op::Select(cond, a, b) => {
                let [cond, a, b] = [cond, a, b].map(|x| self.get(x));
                self.b.select(cond, a, b)
            }
            Op::Cast(a) | Op::Bitcast(a) | Op::Converted(a, _) => {
                let a = self.get(a);
                match op {
                    Op::Cast(_) => self.b.cast(a, ty),
                    Op::Bitcast(_) => self.b.bitcast(a, ty),
                    _ => self.b.half(a, ty),
                }
            }
            Op::Fetch { .. } | Op::Item { .. } | Op::Approx(..) => {
                unreachable!("a trace without fast math has no {op:?}")
            }
        }
    }

    /// Whether `test` holds the coordinate `at` against a grid's side, and the outlook is that it is true.
    fn is_taken_as_inside(&self, test: Value, at: Val) -> bool {
        let outlook = if at.stride == 0 { Outlook::Interior } else { Outlook::Lines };
        self.b.outlook >= outlook
            && self.b.is_line(at)
            && self.variables.bounds_tests.contains(&test)
    }

    /// Whether `test` orders two lines, and a row faults if it is true.
    fn is_checked_order(&self, test: Value, op: Binary, operands: [Val; 2]) -> bool {
        matches!(op, Binary::Lt | Binary::Le)
            && operands.iter().all(|&operand| self.b.is_line(operand))
            && self.variables.checked.contains(&test)
    }

    fn call(&mut self, routine: Routine, ty: Ty, arguments: &[Val]) -> Val {
        let function = routine.function(ty);
        let mut callee = Walk::new(self.b, self.program, function, self.lessons);
        (callee.arguments, callee.mask) = (arguments.to_vec(), self.mask);
        callee.block(&function.body);
        callee.get(function.results[0])
    }

    fn cell(&mut self, axis: Axis, width: u32) -> Val {
        let b = &mut *self.b;
        let (row, width) = (b.input(Input::Row), b.input_at(Ty::U32, Input::Params, 4 * width));
        if b.outlook > Outlook::General {
            let (y, x) = b.cut(row, width);
            return match axis {
                Axis::X => Val { ty: Ty::I32, reg: x, stride: 1 },
                Axis::Y => Val::uniform(Ty::I32, y),
            };
        }
        let (y, x) = b.divide_scalars(row, width);
        let (along, width) = (Val { ty: Ty::U32, reg: x, stride: 1 }, Val::uniform(Ty::U32, width));
        let cell = match axis {
            Axis::X => b.binary(Binary::Rem, along, width),
            Axis::Y => {
                let down = b.binary(Binary::Div, along, width);
                b.binary(Binary::Add, down, Val::uniform(Ty::U32, y))
            }
        };
        b.cast(cell, Ty::I32)
    }

    /// Reads a table. Only the offsets of active lanes are known to be in bounds.
    fn fetch(&mut self, ty: Ty, table: u32, offset: Val) -> Val {
        let start = self.b.input(Input::Table(table));
        if !self.b.is_line(offset) {
            let zero = self.b.literal(Ty::U64, 0);
            let offset = self.mask.map_or(offset, |mask| self.b.select(mask, offset, zero));
            let gather = Expr::Gather(start, offset.reg);
            return Val::uniform(ty, self.b.emit(Class::Lanes(ty), gather));
        }
        if self.mask.is_some() && offset.stride != 0 {
            let bytes = self.b.input(Input::TableBytes(table));
            let last = self.b.scalar_by(Scalar::Sub, bytes, ty.bytes().into());
            self.b.require_less(Val::uniform(Ty::U64, last), offset, false);
        }
        // Neighbouring cells, and the fields of one element, share an address.
        let address = self.b.scalar(Scalar::Add, start, offset.reg);
        let (base, added) = self.b.summands(address);
        let near = i16::try_from(added as i64).map(|distance| (base, distance.into()));
        let (base, distance) = near.unwrap_or((address, 0));
        let load = Expr::Load(Place { base, offset: distance, stride: offset.stride as i32 });
        let (class, expr) = match offset.stride {
            0 if ty.is_float() => (Class::Same(ty), load),
            0 => (Class::Scalar, Expr::Read(ty, base, distance)),
            _ => (Class::Lanes(ty), load),
        };
        Val::uniform(ty, self.b.emit(class, expr))
    }

    pub(super) fn store(&mut self, var: Var, index: Value, value: Value) {
        let value = self.get(value);
        if let Some(slot) = self.variables.slot(self.function, var, index) {
            return self.slots[slot] = value;
        }
        let ((array, index), mut value) = (self.item(var, index), self.b.in_lanes(value));
        if let Some(mask) = self.mask {
            let old = self.b.emit(Class::Lanes(value.ty), Expr::Item(array, index));
            value = self.b.select(mask, value, Val::uniform(value.ty, old));
        }
        self.b.push(Step::SetItem(array, index, value.reg));
    }

    /// The array of `var`, and an index that is within it in every lane.
    fn item(&mut self, var: Var, index: Value) -> (u32, Reg) {
        let Home::Array(array) = self.variables.homes[var.0 as usize] else {
            unreachable!("a variable without slots is an array")
        };
        let index = self.get(index);
        let index = if self.b.is_uniform(index) { index } else { self.b.in_lanes(index) };
        let last = self.b.arrays[array as usize] - 1;
        (array, self.b.binary_by(Binary::Min, index, last.into()).reg)
    }
}
