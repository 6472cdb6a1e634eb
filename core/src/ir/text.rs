//! The text form of the IR, which `explain` shows.

use std::fmt::{self, Debug, Display, Formatter};

use super::{Function, Layout, Op, Program, Stmt, TableData, Ty, Value, Var};

fn lower(name: impl Debug) -> String {
    format!("{name:?}").to_lowercase()
}

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&lower(self))
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Display for Var {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "var{}", self.0)
    }
}

impl Display for Layout {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.leaves[..] {
            [(0, ty)] if ty.bytes() == self.size => write!(f, "{ty}"),
            _ => {
                let leaves: Vec<_> =
                    self.leaves.iter().map(|(at, t)| format!("{t}@{at}")).collect();
                write!(f, "{} bytes {{{}}}", self.size, leaves.join(", "))
            }
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (at, column) in self.columns.iter().enumerate() {
            let updated = if column.updated { ", updated in place" } else { "" };
            writeln!(f, "column {at}: {}{updated}", column.layout)?;
        }
        for (at, table) in self.tables.iter().enumerate() {
            let origin = match &table.data {
                TableData::Captured(_) => "captured".to_owned(),
                TableData::Constant(bytes) => format!("{} constant bytes", bytes.len()),
            };
            writeln!(f, "table {at}: stride {}, {origin}", table.stride)?;
        }
        for (at, layout) in self.outputs.iter().enumerate() {
            writeln!(f, "output {at}: {layout}")?;
        }
        if self.fast_math {
            writeln!(f, "fast math")?;
        }
        Printer { program: self, function: &self.row }.function(f, "row")?;
        self.functions.iter().try_for_each(|(role, function)| {
            Printer { program: self, function }.function(f, &lower(role))
        })
    }
}

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
}

impl Printer<'_> {
    fn function(&self, f: &mut Formatter<'_>, name: &str) -> fmt::Result {
        let function = self.function;
        writeln!(f, "{name} {{")?;
        for (at, var) in function.vars.iter().enumerate() {
            writeln!(f, "  {}: [{}; {}]", Var(at as u32), var.ty, var.len)?;
        }
        self.block(f, &function.body, "  ")?;
        for update in &function.updates {
            writeln!(f, "  column {} = {}", update.column, self.list(&update.leaves))?;
        }
        if let Some(keep) = function.keep {
            writeln!(f, "  keep if {}", self.operand(keep))?;
        }
        writeln!(f, "  yield ({})\n}}", self.list(&function.results))
    }

    fn block(&self, f: &mut Formatter<'_>, block: &[Stmt], pad: &str) -> fmt::Result {
        let deeper = format!("{pad}  ");
        block.iter().try_for_each(|stmt| match *stmt {
            Stmt::Let(value) => {
                writeln!(f, "{pad}{value}: {} = {}", self.function.ty(value), self.op(value))
            }
            Stmt::Store { var, index, value } => {
                writeln!(f, "{pad}{} = {}", self.item(var, index), self.operand(value))
            }
            Stmt::If { cond, ref then, ref otherwise } => {
                writeln!(f, "{pad}if {} {{", self.operand(cond))?;
                self.block(f, then, &deeper)?;
                if !otherwise.is_empty() {
                    writeln!(f, "{pad}}} else {{")?;
                    self.block(f, otherwise, &deeper)?;
                }
                writeln!(f, "{pad}}}")
            }
            Stmt::Loop(ref body) => {
                writeln!(f, "{pad}loop {{")?;
                self.block(f, body, &deeper)?;
                writeln!(f, "{pad}}}")
            }
            Stmt::Break => writeln!(f, "{pad}break"),
            Stmt::Check { failed, site, .. } => {
                let text = self.program.sites[site as usize].cause.message(None);
                writeln!(f, "{pad}fault {text:?} if {}", self.operand(failed))
            }
        })
    }

    fn op(&self, value: Value) -> String {
        let op = self.function.op(value);
        let name = match op {
            Op::Const(_) => return self.operand(value),
            Op::Input(at) => return format!("input {at}"),
            Op::Row => return "row".into(),
            Op::Cell { axis, width } => {
                return format!("cell {}, width param {width}", lower(axis));
            }
            Op::Read { column, leaf } => return format!("column {column}.{leaf}"),
            Op::Param(word) => return format!("param {word}"),
            Op::Load(var, index) => return self.item(var, index),
            Op::Fetch { table, at, scale, skip, .. } => {
                return format!("table {table} at byte {} * {scale} + {skip}", self.operand(at));
            }
            Op::Item { column, .. } => format!("column {column} at scalar"),
            Op::Unary(op, _) => lower(op),
            Op::Binary(op, ..) => lower(op),
            Op::Approx(op, ..) => format!("approximate {}", lower(op)),
            Op::MulAdd(..) => "mul_add".into(),
            Op::Select(..) => "select".into(),
            Op::Converted(..) => "converted".into(),
            Op::Cast(_) => "cast".into(),
            Op::Bitcast(_) => "bitcast".into(),
        };
        format!("{name} {}", self.list(&op.operands().collect::<Vec<_>>()))
    }

    fn item(&self, var: Var, index: Value) -> String {
        match self.function.vars[var.0 as usize].len {
            1 => var.to_string(),
            _ => format!("{var}[{}]", self.operand(index)),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.operand(value)).collect::<Vec<_>>().join(", ")
    }

    fn operand(&self, value: Value) -> String {
        match (self.function.ty(value), self.function.op(value)) {
            (Ty::Bool, Op::Const(bits)) => (bits != 0).to_string(),
            (Ty::F32, Op::Const(bits)) => format!("{:?}", f32::from_bits(bits as u32)),
            (Ty::F64, Op::Const(bits)) => format!("{:?}", f64::from_bits(bits)),
            (ty, Op::Const(bits)) => ty.number(bits).to_string(),
            _ => value.to_string(),
        }
    }
}
