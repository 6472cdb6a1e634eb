//! Random expressions of a given type. Each is one line, so that a fault's line is beyond doubt.

use crate::types::{Int, SUITS, Ty};
use crate::writer::{Target, Writer};

impl Writer {
    /// An expression that has the type `ty` wherever it stands, and binds tighter than a method.
    pub(crate) fn expr(&mut self, ty: &Ty, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let text = match ty {
            _ if self.rng.chance(15) => return self.leaf(ty),
            _ if self.rng.chance(16) => self.branching(ty, depth),
            Ty::Int(int) => self.int(*int, depth),
            Ty::Float(name) => self.float(name, depth),
            Ty::Bool => self.condition(depth),
            Ty::Option(value) if self.rng.chance(70) => self.option(value, depth),
            _ => self.literal(ty, depth),
        };
        format!("({text})")
    }

    /// An expression for a place that gives it its type, so a literal needs no suffix.
    pub(crate) fn inferred(&mut self, ty: &Ty, depth: usize) -> String {
        match ty {
            Ty::Int(int) if self.rng.chance(25) => format!("({})", int.value(&mut self.rng)),
            Ty::Float(_) if self.rng.chance(25) => format!("{}.25", self.rng.below(9)),
            _ => self.expr(ty, depth),
        }
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        match self.place(false, &|found| found == ty) {
            Some((place, _)) if self.rng.chance(85) => place,
            None if matches!(ty, Ty::Int(_)) => self.plain_int(&ty.to_string()),
            _ => format!("({})", self.literal(ty, 0)),
        }
    }

    fn literal(&mut self, ty: &Ty, depth: usize) -> String {
        match ty {
            Ty::Bool => self.rng.chance(50).to_string(),
            Ty::Int(int) => format!("{}_{ty}", int.value(&mut self.rng)),
            Ty::Float(_) => {
                format!("{}_{ty}", self.rng.pick(&["0.0", "-1.5", "0.1", "3.0", "1e10"]))
            }
            Ty::Suit => self.rng.pick(&SUITS).to_owned(),
            Ty::Option(value) if self.rng.chance(30) => format!("None::<{value}>"),
            Ty::Option(value) => format!("Some({})", self.expr(value, depth)),
            Ty::Pair(parts) => {
                format!("{}, {}", self.expr(&parts[0], depth), self.expr(&parts[1], depth))
            }
            Ty::Array(item, len) if *len > 4 => format!("[{}; {len}]", self.expr(item, depth)),
            Ty::Array(item, len) => {
                format!("[{}]", Vec::from_iter((0..*len).map(|_| self.expr(item, 0))).join(", "))
            }
            Ty::Card => {
                let (name, field) = self.rng.pick(&ty.fields());
                let base = self.place(false, &|found| found == ty).map_or("JOKER".into(), |p| p.0);
                format!("Card {{ {name}: {}, ..{base} }}", self.inferred(&field, depth))
            }
        }
    }

    fn branching(&mut self, ty: &Ty, depth: usize) -> String {
        match self.rng.below(if self.pure || self.budget == 0 { 4 } else { 7 }) {
            0 | 1 => {
                let cond = self.expr(&Ty::Bool, depth);
                format!("if {cond} {{ {} }} else {{ {} }}", self.expr(ty, depth), self.expr(ty, 0))
            }
            2 => self.matching(depth, &mut |this| this.expr(ty, depth.min(1))),
            3 => {
                let option = self.expr(&Ty::Option(ty.clone().into()), depth);
                match self.risky() {
                    true => format!("{option}.unwrap()"),
                    false => format!("{option}.unwrap_or({})", self.inferred(ty, 0)),
                }
            }
            // Statements inside an expression show the order of evaluation.
            4 | 5 => {
                self.budget -= 1;
                format!("{{ {} {} }}", self.statements(1).replace('\n', " "), self.expr(ty, depth))
            }
            _ => {
                self.budget -= 1;
                let (label, is_loop) = (self.fresh("'l"), self.rng.chance(50));
                self.targets.push(Target {
                    label: label.clone(),
                    is_loop: false,
                    value: Some(ty.clone()),
                });
                let (first, body) = (self.expr(ty, 0), self.statements(2).replace('\n', " "));
                let last = self.expr(ty, depth);
                self.targets.pop();
                let head =
                    format!("if {} {{ break {label} {first}; }} {body}", self.leaf(&Ty::Bool));
                match is_loop {
                    true => format!("{label}: loop {{ {head} break {last}; }}"),
                    false => format!("{label}: {{ {head} {last} }}"),
                }
            }
        }
    }

    /// A `match`, whose arms `body` writes.
    pub(crate) fn matching(
        &mut self,
        depth: usize,
        body: &mut dyn FnMut(&mut Self) -> String,
    ) -> String {
        let ty = Ty::random(&mut self.rng, 1);
        let mut text = format!("match {} {{ ", self.expr(&ty, depth));
        for _ in 0..1 + self.rng.below(2) {
            text += &self.scoped(|this| {
                let mut pattern = this.pattern(&ty);
                if this.rng.chance(30) {
                    pattern += &format!(" if {}", this.purely(|this| this.expr(&Ty::Bool, 1)));
                }
                format!("{pattern} => {}, ", body(this))
            });
        }
        format!("{text}_ => {} }}", body(self))
    }

    /// A pattern that may not match. It declares its bindings.
    pub(crate) fn pattern(&mut self, ty: &Ty) -> String {
        let name = self.fresh("v");
        let test = match ty {
            Ty::Float(_) => self.rng.pick(&["_", "0.0..=4.5", "(..0.0)"]).to_owned(),
            Ty::Bool => self.rng.chance(50).to_string(),
            Ty::Suit => format!("({} | {})", self.rng.pick(&SUITS), self.rng.pick(&SUITS)),
            Ty::Int(int) => {
                let [a, b] = [int.value(&mut self.rng), int.value(&mut self.rng)];
                let (low, high) = (a.min(b), a.max(b));
                match self.rng.below(4) {
                    0 => format!("({a} | {b} | 1)"),
                    1 => format!("({high}..)"),
                    2 if low < high => format!("{low}..{high}"),
                    _ => format!("{low}..={high}"),
                }
            }
            Ty::Option(_) if self.rng.chance(25) => "None".to_owned(),
            Ty::Option(value) => format!("Some({})", self.part_pattern(value)),
            Ty::Pair(parts) => {
                format!("({}, {})", self.pattern(&parts[0]), self.part_pattern(&parts[1]))
            }
            Ty::Array(item, _) if self.rng.chance(50) => format!("[{}, ..]", self.pattern(item)),
            Ty::Array(item, _) => format!("[.., {}]", self.part_pattern(item)),
            Ty::Card => {
                let (field, ty) = self.rng.pick(&ty.fields());
                format!("Card {{ {field}: {}, .. }}", self.pattern(&ty))
            }
        };
        if self.rng.chance(60) {
            return test;
        }
        self.declare(&name, ty.clone(), false);
        format!("{name} @ {test}")
    }

    fn part_pattern(&mut self, ty: &Ty) -> String {
        if self.rng.chance(40) {
            return self.pattern(ty);
        }
        let name = self.fresh("v");
        self.declare(&name, ty.clone(), false);
        name
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.rng.pick(&Vec::from_iter(words.split(' ')))
    }

    fn int(&mut self, int: Int, depth: usize) -> String {
        let (ty, name, amount) = (Ty::Int(int), int.name, Ty::int("u32"));
        match self.rng.below(20) {
            0..4 => {
                let from =
                    [Ty::number(&mut self.rng), Ty::number(&mut self.rng), Ty::Bool, Ty::Suit];
                let from = &from[self.rng.below(4).min(self.rng.below(4))];
                return format!("{} as {name}", self.expr(from, depth + 1));
            }
            4 => {
                let at = self.index(7);
                return self
                    .rng
                    .pick(&[format!("table[{at}] as {name}"), format!("SQUARES[{at}] as {name}")]);
            }
            _ => {}
        }
        let a = self.expr(&ty, depth);
        if self.risky() {
            return match self.rng.below(8) {
                0..5 => {
                    format!("{a} {} {}", self.word("+ - * + - * / %"), self.inferred(&ty, depth))
                }
                5 => {
                    let by = Int::random(&mut self.rng);
                    format!("{a} {} {}", self.word("<< >>"), self.small(by, 40))
                }
                6 if int.signed => self.rng.pick(&[format!("-{a}"), format!("{a}.abs()")]),
                6 => format!("{a}.pow({})", self.small(Int::named("u32"), 4)),
                _ => format!(
                    "{a}.{}({})",
                    self.word("rem_euclid div_euclid strict_add"),
                    self.expr(&ty, depth)
                ),
            };
        }
        match self.rng.below(16) {
            0..6 => {
                let methods = "wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub \
                               saturating_mul min max midpoint";
                format!("{a}.{}({})", self.word(methods), self.inferred(&ty, depth))
            }
            6..9 => format!("{a} {} {}", self.word("& | ^"), self.inferred(&ty, depth)),
            9 => format!("{a} {} {}", self.word("/ %"), 1 + self.rng.below(100)),
            10 => format!("{a} {} {}", self.word("<< >>"), self.rng.below(int.bits as usize)),
            11 => {
                let method =
                    self.word("rotate_left rotate_right wrapping_shl wrapping_shr unbounded_shr");
                format!("{a}.{method}({})", self.inferred(&amount, depth))
            }
            12 => format!("{a}.{}()", self.word("wrapping_neg swap_bytes reverse_bits")),
            13 => {
                format!("{a}.{}() as {name}", self.word("count_ones leading_zeros trailing_zeros"))
            }
            // Checks that only the ranges of the operands remove.
            14 => format!("({a} % 9) * ({} & 7) + 3", self.expr(&ty, depth)),
            _ => format!("!{a}"),
        }
    }

    fn float(&mut self, name: &'static str, depth: usize) -> String {
        let ty = Ty::Float(name);
        if self.rng.chance(25) {
            let from = Ty::number(&mut self.rng);
            return format!("{} as {name}", self.expr(&from, depth));
        }
        let a = self.expr(&ty, depth);
        match self.rng.below(10) {
            0..3 => format!("{a} {} {}", self.word("+ -"), self.inferred(&ty, depth)),
            3..6 => format!("{a} {} {}", self.word("* * / %"), self.inferred(&ty, depth)),
            6 => format!("{a}.mul_add({}, {})", self.expr(&ty, 0), self.expr(&ty, 0)),
            // Adding zero hides which zero std chooses.
            7 => format!("{a}.{}({}) + 0.0", self.word("min max"), self.inferred(&ty, depth)),
            8 => format!("{a}.{}()", self.word("abs sqrt floor ceil round trunc")),
            _ => format!("-{a}"),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.rng.below(10) {
            0..3 => {
                let a = self.expr(&Ty::Bool, depth);
                format!(
                    "{a} {} {}",
                    self.word("&& || && || ^ & |"),
                    self.expr(&Ty::Bool, depth + 1)
                )
            }
            3 => format!("!{}", self.expr(&Ty::Bool, depth + 1)),
            4 => self.purely(|this| {
                let ty = Ty::random(&mut this.rng, 2);
                let a = this.expr(&ty, depth);
                format!("{a} {} {}", this.word("== != < >="), this.expr(&ty, depth))
            }),
            _ => {
                let ty = Ty::number(&mut self.rng);
                let a = self.expr(&ty, depth);
                format!("{a} {} {}", self.word("< <= > >= < > == !="), self.inferred(&ty, depth))
            }
        }
    }

    fn option(&mut self, value: &Ty, depth: usize) -> String {
        let ty = Ty::Option(value.clone().into());
        match (self.rng.below(6), value) {
            (0..3, Ty::Int(_)) => {
                let (a, method) = (self.expr(value, depth), self.word("add sub mul div rem"));
                format!("{a}.checked_{method}({})", self.inferred(value, depth))
            }
            (3, _) => format!("{}.or({})", self.expr(&ty, depth), self.expr(&ty, depth)),
            (4, _) => self.scoped(|this| {
                let (from, name) = (Ty::number(&mut this.rng), this.fresh("v"));
                let source = this.expr(&Ty::Option(from.clone().into()), depth);
                this.declare(&name, from, false);
                format!("{source}.map(|{name}| {})", this.purely(|this| this.expr(value, depth)))
            }),
            _ => format!("{}.then_some({})", self.expr(&Ty::Bool, depth), self.expr(value, depth)),
        }
    }
}
