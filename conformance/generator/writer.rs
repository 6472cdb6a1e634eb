//! The state of one kernel being written: its variables, its labels, and what is left of its size.

use crate::rng::Rng;
use crate::types::{Int, Ty};

/// A kernel's closure, and the function that it calls, if any.
pub(crate) struct Source {
    pub(crate) helper: String,
    pub(crate) closure: String,
    /// Whether the closure must stand in a `macro_rules!`.
    pub(crate) in_macro: bool,
}

#[derive(Clone)]
pub(crate) struct Variable {
    /// How to write it as a place.
    pub(crate) name: String,
    pub(crate) ty: Ty,
    pub(crate) mutable: bool,
}

/// A loop or a labelled block.
#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) label: String,
    pub(crate) is_loop: bool,
    /// What `break` gives it.
    pub(crate) value: Option<Ty>,
}

pub(crate) struct Writer {
    pub(crate) rng: Rng,
    pub(crate) scope: Vec<Variable>,
    pub(crate) targets: Vec<Target>,
    /// Whether expressions must not assign or jump, as where Rust holds a borrow.
    pub(crate) pure: bool,
    /// How many more statements may nest others.
    pub(crate) budget: usize,
    /// The type that the helper takes by `&mut`, once it is written.
    pub(crate) helper: Option<Ty>,
    /// The names of the `kinds` to write, if not all.
    pub(crate) kinds: Option<String>,
    pub(crate) in_macro: bool,
    /// The share of operations, in percent, that may fault.
    risk: usize,
    names: usize,
}

/// The fields of `Input`.
const INPUTS: [&str; 9] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "usize"];

impl Writer {
    pub(crate) fn new(seed: u64, kinds: Option<String>) -> Writer {
        let mut rng = Rng(seed);
        let (risk, (scope, targets)) = (rng.pick(&[0, 4, 10, 25]), Default::default());
        Writer {
            rng,
            scope,
            targets,
            pure: false,
            budget: 0,
            helper: None,
            kinds,
            in_macro: false,
            risk,
            names: 0,
        }
    }

    pub(crate) fn source(mut self) -> Source {
        let mut helper = String::new();
        if self.rng.chance(30) {
            let ty = Ty::random(&mut self.rng, 1);
            self.declare("(*shared)", ty.clone(), true);
            self.declare("n", Ty::int("i32"), false);
            self.declare("gain", Ty::int("u16"), false);
            let params = format!("shared: &mut {ty}, n: i32, table: &[i32], gain: u16");
            helper = format!("fn helper({params}) -> u64 {}", self.function(1, 2));
            (self.helper, self.scope) = (Some(ty), Vec::new());
        }
        for name in INPUTS {
            self.declare(&format!("row.{name}"), Ty::int(name), false);
        }
        let others = [("f32", Ty::Float("f32")), ("f64", Ty::Float("f64")), ("bool", Ty::Bool)];
        for (name, ty) in others.into_iter().chain([("card", Ty::Card)]) {
            self.declare(&format!("row.{name}"), ty, false);
        }
        self.declare("gain", Ty::int("u16"), false);
        self.in_macro = self.rng.chance(20);
        let closure = format!("|row: Input| -> u64 {}", self.function(4, 4));
        Source { helper, closure, in_macro: self.in_macro }
    }

    /// A body that returns `hash`, into which it mixes each variable as it leaves its scope.
    fn function(&mut self, budget: usize, statements: usize) -> String {
        self.budget = budget;
        let first = self.binding(true);
        let rest = self.statements(statements);
        let last = self.scope.last().expect("it is declared").clone();
        format!("{{\nlet mut hash = 1_u64;\n{first}\n{rest}{}\nhash }}", self.observe(&last))
    }

    pub(crate) fn risky(&mut self) -> bool {
        self.rng.chance(self.risk)
    }

    pub(crate) fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub(crate) fn declare(&mut self, name: &str, ty: Ty, mutable: bool) {
        self.scope.push(Variable { name: name.to_owned(), ty, mutable });
    }

    /// Runs `write`, and forgets what it declares.
    pub(crate) fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    pub(crate) fn purely<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.pure, true);
        let written = write(self);
        self.pure = outer;
        written
    }

    /// A variable or a part of one whose type passes `wanted`. Recent ones are likelier.
    pub(crate) fn place(
        &mut self,
        mutable: bool,
        wanted: &dyn Fn(&Ty) -> bool,
    ) -> Option<(String, Ty)> {
        fn parts(name: String, ty: &Ty, found: &mut Vec<(String, Ty)>) {
            if let Ty::Array(item, len) = ty {
                parts(format!("{name}[#{len}#]"), item, found);
            }
            ty.fields().iter().for_each(|(field, ty)| parts(format!("{name}.{field}"), ty, found));
            found.push((name, ty.clone()));
        }
        let mut found = Vec::new();
        for variable in self.scope.iter().filter(|variable| variable.mutable || !mutable) {
            parts(variable.name.clone(), &variable.ty, &mut found);
        }
        found.retain(|(_, ty)| wanted(ty));
        let count = Some(found.len()).filter(|&count| count > 0)?;
        let (name, ty) = found.swap_remove(self.rng.below(count).max(self.rng.below(count)));
        let pieces = name.split('#').map(|piece| match piece.parse() {
            Ok(len) => self.index(len),
            Err(_) => piece.to_owned(),
        });
        Some((pieces.collect(), ty))
    }

    /// A scalar integer variable as a `ty`.
    pub(crate) fn plain_int(&mut self, ty: &str) -> String {
        let ints = self.scope.iter().filter(|variable| matches!(variable.ty, Ty::Int(_)));
        let names: Vec<_> = ints.map(|variable| variable.name.clone()).collect();
        format!("({} as {ty})", self.rng.pick(&names))
    }

    /// An index into `len` items, which is past their end at times if it is risky.
    pub(crate) fn index(&mut self, len: usize) -> String {
        if self.rng.chance(30) {
            return self.rng.below(len).to_string();
        }
        format!("{} % {}", self.plain_int("usize"), len + usize::from(self.risky()))
    }

    /// A number of the type `int` that is less than `end` from zero.
    pub(crate) fn small(&mut self, int: Int, end: usize) -> String {
        format!("({} % {end})", self.plain_int(int.name))
    }

    /// A statement that mixes a variable into `hash`.
    pub(crate) fn observe(&mut self, variable: &Variable) -> String {
        let part = |name: String, ty: &Ty| Variable { name, ty: ty.clone(), mutable: false };
        let name = &variable.name;
        match &variable.ty {
            Ty::Float(_) => format!("hash = mix(hash, float_word({name} as f64));"),
            Ty::Card => format!("hash = mix(hash, {name}.word());"),
            Ty::Option(inner) => {
                let value = part(self.fresh("v"), inner);
                format!("if let Some({}) = {name} {{ {} }}", value.name, self.observe(&value))
            }
            Ty::Array(inner, _) => {
                let item = part(self.fresh("v"), inner);
                format!("for {} in {name} {{ {} }}", item.name, self.observe(&item))
            }
            Ty::Pair(parts) => {
                [0, 1].map(|at| self.observe(&part(format!("{name}.{at}"), &parts[at]))).join(" ")
            }
            _ => format!("hash = mix(hash, {name} as u64);"),
        }
    }
}
