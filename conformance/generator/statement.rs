//! Random statements. Every loop ends after a few rounds.

use crate::types::{Int, Ty};
use crate::writer::{Target, Writer};

impl Writer {
    /// `count` statements in a scope of their own, and then those that observe its variables.
    pub(crate) fn statements(&mut self, count: usize) -> String {
        self.scoped(|this| {
            let outer = this.scope.len();
            let mut lines = Vec::from_iter((0..count).map(|_| this.statement()));
            lines.extend(this.scope.split_off(outer).iter().map(|variable| this.observe(variable)));
            lines.join("\n") + "\n"
        })
    }

    fn block(&mut self) -> String {
        let count = 1 + self.rng.below(3);
        format!("{{\n{}}}", self.statements(count))
    }

    pub(crate) fn binding(&mut self, mutable: bool) -> String {
        let (ty, name) = (Ty::random(&mut self.rng, 2), self.fresh("v"));
        let word = if mutable { "let mut" } else { "let" };
        let text = match self.rng.below(8) {
            0..4 => format!("{word} {name} = {};", self.expr(&ty, 2)),
            4 => {
                let (cond, a, b) = (self.expr(&Ty::Bool, 1), self.expr(&ty, 1), self.expr(&ty, 0));
                format!("{word} {name}; if {cond} {{ {name} = {a}; }} else {{ {name} = {b}; }}")
            }
            _ => format!("{word} {name}: {ty} = {};", self.inferred(&ty, 2)),
        };
        self.declare(&name, ty, mutable);
        text
    }

    fn statement(&mut self) -> String {
        if self.budget > 0 && self.rng.chance(45) {
            self.budget -= 1;
            return self.nested();
        }
        match self.rng.below(12) {
            _ if self.rng.chance(25)
                && let Some(statement) = self.of_a_kind() =>
            {
                statement
            }
            _ if self.risky() && self.rng.chance(30) => {
                format!("assert!({} || hash % 4 != 0, \"it holds\");", self.expr(&Ty::Bool, 1))
            }
            0..3 => {
                let mutable = self.rng.chance(70);
                self.binding(mutable)
            }
            3..6 if !self.targets.is_empty() => {
                format!("if {} {{ {} }}", self.expr(&Ty::Bool, 1), self.jump())
            }
            6 if self.rng.chance(40) => {
                let (ty, name) = (Ty::number(&mut self.rng), self.fresh("v"));
                let option = self.expr(&Ty::Option(ty.clone().into()), 2);
                let text = format!("let Some({name}) = {option} else {{ {} }};", self.jump());
                self.declare(&name, ty, false);
                text
            }
            7 | 8 if let Some(ty) = self.helper.clone() => {
                let (name, n) = (self.fresh("v"), self.plain_int("i32"));
                let call = |place: &str| format!("hash ^= helper(&mut {place}, {n}, table, gain);");
                let value = self.expr(&ty, 1);
                self.declare(&name, ty, true);
                format!("let mut {name} = {value}; {}", call(&name))
            }
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> String {
        let Some((place, ty)) = self.place(true, &|_| true) else { return self.binding(true) };
        let operators: &[&str] = match ty {
            Ty::Int(_) if self.risky() => &["+=", "-=", "*=", "/=", "%="],
            Ty::Int(_) | Ty::Bool => &["=", "=", "^=", "|=", "&="],
            Ty::Float(_) => &["=", "+=", "-="],
            _ => &["="],
        };
        format!("{place} {} {};", self.rng.pick(operators), self.inferred(&ty, 2))
    }

    fn jump(&mut self) -> String {
        if self.targets.is_empty() || self.rng.chance(15) {
            return "return hash ^ 5;".to_owned();
        }
        let at = self.rng.below(self.targets.len());
        let Target { label, is_loop, value } = self.targets[at].clone();
        let is_implied = is_loop && at + 1 == self.targets.len() && self.rng.chance(50);
        let label = if is_implied { "" } else { &label };
        match value {
            Some(ty) => format!("break {label} {};", self.expr(&ty, 1)),
            None if is_loop && self.rng.chance(50) => format!("continue {label};"),
            None => format!("break {label};"),
        }
    }

    fn nested(&mut self) -> String {
        match self.rng.below(12) {
            0 => format!("if {} {}", self.expr(&Ty::Bool, 2), self.block()),
            1 | 2 => {
                format!("if {} {} else {}", self.expr(&Ty::Bool, 2), self.block(), self.block())
            }
            3 => {
                let ty = Ty::random(&mut self.rng, 1);
                let subject = self.expr(&ty, 1);
                let first = self.scoped(|this| {
                    let pattern = this.pattern(&ty);
                    let chained =
                        this.rng.chance(40).then(|| format!("&& {}", this.expr(&Ty::Bool, 1)));
                    format!(
                        "if let {pattern} = {subject} {} {}",
                        chained.unwrap_or_default(),
                        this.block()
                    )
                });
                format!("{first} else {}", self.block())
            }
            4 => self.matching(1, &mut |this| format!("{{\n{}}}", this.statements(1))),
            5 => self.labelled(false, |this| this.block()),
            6 | 7 => {
                let (count, rounds) = (self.fresh("v"), self.small(Int::named("u8"), 6));
                let head = match self.rng.chance(50) {
                    true => format!("while {count} < {rounds} {{ {count} += 1;"),
                    false => {
                        format!("loop {{ {count} += 1; if {count} > {rounds} % 6 {{ break; }}")
                    }
                };
                self.declare(&count, Ty::int("u8"), false);
                let repeat = self.labelled(true, |this| format!("{head} {} }}", this.block()));
                format!("let mut {count} = 0_u8; {repeat}")
            }
            _ => self.scoped(|this| {
                let (pattern, items) = this.iterator();
                this.labelled(true, |this| format!("for {pattern} in {items} {}", this.block()))
            }),
        }
    }

    fn labelled(&mut self, is_loop: bool, write: impl FnOnce(&mut Self) -> String) -> String {
        let label = self.fresh("'l");
        self.targets.push(Target { label: label.clone(), is_loop, value: None });
        let text = write(self);
        self.targets.pop();
        format!("{label}: {text}")
    }

    /// The pattern and the iterator of a `for`. It declares the pattern's bindings.
    fn iterator(&mut self) -> (String, String) {
        let (name, is_array) = (self.fresh("v"), |ty: &Ty| matches!(ty, Ty::Array(..)));
        let borrowed = self.scope.iter().rposition(|found| found.mutable && is_array(&found.ty));
        let array = self.place(false, &is_array);
        let (mut pattern, mut items, item) = match (self.rng.below(8), borrowed, array) {
            (0 | 1, Some(at), _) => {
                let array = self.scope.remove(at);
                let Ty::Array(item, _) = array.ty else { unreachable!("it is an array") };
                self.declare(&format!("(*{name})"), *item, true);
                return (name, format!("{}.iter_mut()", array.name));
            }
            (2, _, Some((array, Ty::Array(item, _)))) => {
                (name.clone(), format!("{array}.into_iter()"), *item)
            }
            (3, ..) => {
                let (start, end) = (self.index(3), self.index(5));
                (format!("&{name}"), format!("table[{start}..{end} + 2].iter()"), Ty::int("i32"))
            }
            _ => {
                let int = Int::random(&mut self.rng);
                let (start, end) = (self.small(int, 3), self.small(int, 7));
                let dots = self.rng.pick(&["..", "..", "..="]);
                (name.clone(), format!("({start}{dots}{end})"), Ty::Int(int))
            }
        };
        // Only an iterator that knows its length can be reversed after these.
        if self.rng.chance(30) {
            items += ".rev()";
        }
        if self.rng.chance(30) {
            let (least, count) = (usize::from(!self.risky()), self.small(Int::named("usize"), 3));
            items += &format!(
                ".{}({least} + {count})",
                self.rng.pick(&["step_by", "step_by", "skip", "take"])
            );
        }
        self.declare(&name, item, false);
        if self.rng.chance(20) {
            let at = self.fresh("v");
            self.declare(&at, Ty::int("usize"), false);
            (pattern, items) = (format!("({at}, {pattern})"), items + ".enumerate()");
        }
        (pattern, items)
    }
}
