//! Elements as text, for reports.

use std::fmt::Write;

use super::shape::Shape;
use crate::ir::Ty;

impl Shape {
    /// Writes an element as `Debug` would, from the bits of its [unfolded](Shape::unfold) scalars.
    pub fn show(&self, bits: &mut dyn Iterator<Item = u64>, text: &mut String) {
        let (open, close) = match *self {
            _ if let Some(tag) = self.stored_tag() => {
                return self.show_variant(tag.names, bits, text);
            }
            Shape::Record { name: "", .. } => ("(".to_owned(), ")"),
            Shape::Record { name, .. } => (format!("{name} {{ "), " }"),
            Shape::Array(..) => ("[".to_owned(), "]"),
            Shape::Wide { signed } => {
                let [low, high] = [(); 2].map(|()| u128::from(bits.next().unwrap_or(0)));
                let number = high << 64 | low;
                return text.push_str(&if signed {
                    number.cast_signed().to_string()
                } else {
                    number.to_string()
                });
            }
            _ => return text.push_str(&self.show_scalar(bits.next().unwrap_or(0))),
        };
        text.push_str(&open);
        for at in 0..self.parts() {
            text.push_str(if at == 0 { "" } else { ", " });
            if let Shape::Record { name, fields, .. } = self
                && !name.is_empty()
            {
                let _ = write!(text, "{}: ", fields[at].name);
            }
            self.part(at).1.show(bits, text);
        }
        text.push_str(close);
    }

    fn show_variant(&self, names: &[&str], bits: &mut dyn Iterator<Item = u64>, text: &mut String) {
        let variant = bits.next().unwrap_or(0) as usize;
        let each = self.fields()[1..].iter().map(|field| {
            let is_positional = field.name.starts_with(|first: char| first.is_ascii_digit());
            let mut shown = if is_positional { String::new() } else { format!("{}: ", field.name) };
            field.shape.show(bits, &mut shown);
            shown
        });
        let (all, own) = (Vec::from_iter(each), &self.variants()[variant]);
        let (name, fields) = (names[variant], all[own.start - 1..own.end - 1].join(", "));
        let _ = match self.fields_of(variant).first().map(|field| field.name) {
            None => write!(text, "{name}"),
            Some("0") => write!(text, "{name}({fields})"),
            Some(_) => write!(text, "{name} {{ {fields} }}"),
        };
    }

    /// The value of a float of any width.
    pub fn float(&self, bits: u64) -> Option<f64> {
        match *self {
            Shape::Scalar(Ty::F32) => Some(f32::from_bits(bits as u32).into()),
            Shape::Scalar(Ty::F64) => Some(f64::from_bits(bits)),
            Shape::Half { brain: true } => Some(half::bf16::from_bits(bits as u16).into()),
            Shape::Half { brain: false } => Some(half::f16::from_bits(bits as u16).into()),
            _ => None,
        }
    }

    fn show_scalar(&self, bits: u64) -> String {
        match (self, self.float(bits)) {
            (Shape::Scalar(Ty::F64), Some(value)) => format!("{value:?}"),
            (_, Some(value)) => format!("{:?}", value as f32),
            (Shape::Scalar(Ty::Bool), _) => (bits != 0).to_string(),
            (Shape::Char, _) => format!("{:?}", char::from_u32(bits as u32).unwrap_or_default()),
            (Shape::Choice(ty, variants), _) => {
                let variant = variants.iter().find(|variant| variant.1 == ty.number(bits));
                variant.map_or_else(|| bits.to_string(), |variant| variant.0.to_owned())
            }
            _ => self.scalar().map_or(0, |ty| ty.number(bits)).to_string(),
        }
    }
}
