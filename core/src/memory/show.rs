//! Elements as text, for reports.

use std::fmt::{self, Debug};

use super::shape::{FieldShape, Shape};
use crate::ir::Ty;

/// The names and values of some fields.
type Fields = Vec<(&'static str, Box<dyn Debug>)>;

fn fields(all: &[FieldShape], bits: &mut dyn Iterator<Item = u64>) -> Fields {
    all.iter().map(|field| (field.name, field.shape.shown(bits))).collect()
}

fn record(name: &'static str, fields: Fields) -> Box<dyn Debug> {
    Box::new(fmt::from_fn(move |f| match (name, &fields[..]) {
        ("", []) => ().fmt(f),
        ("..", [start, end]) => (&start.1..&end.1).fmt(f),
        ("", _) | (_, [("0", _), ..]) => {
            fields.iter().fold(&mut f.debug_tuple(name), |all, it| all.field(&it.1)).finish()
        }
        _ => {
            fields.iter().fold(&mut f.debug_struct(name), |all, it| all.field(it.0, &it.1)).finish()
        }
    }))
}

impl Shape {
    /// An element as a derived `Debug` shows it, from the bits of its [unfolded](Shape::unfold) scalars.
    pub fn shown(&self, bits: &mut dyn Iterator<Item = u64>) -> Box<dyn Debug> {
        match *self {
            _ if let Some(tag) = self.stored_tag() => {
                let variant = bits.next().unwrap_or(0) as usize;
                let (mut all, own) = (fields(&self.fields()[1..], bits), &self.variants()[variant]);
                record(tag.names[variant], all.drain(own.start - 1..own.end - 1).collect())
            }
            _ if self.is_reversed() => record("Reverse", fields(self.fields(), bits)),
            Shape::Record { name, .. } => record(name, fields(self.fields(), bits)),
            Shape::Array(..) => {
                Box::new(Vec::from_iter((0..self.parts()).map(|at| self.part(at).1.shown(bits))))
            }
            Shape::Wide { signed } => {
                let [low, high] = [(); 2].map(|()| u128::from(bits.next().unwrap_or(0)));
                let number = high << 64 | low;
                if signed { Box::new(number.cast_signed()) } else { Box::new(number) }
            }
            _ => self.shown_scalar(bits.next().unwrap_or(0)),
        }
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

    fn shown_scalar(&self, bits: u64) -> Box<dyn Debug> {
        match (self, self.float(bits)) {
            (Shape::Scalar(Ty::F64), Some(value)) => Box::new(value),
            (_, Some(value)) => Box::new(value as f32),
            (Shape::Scalar(Ty::Bool), _) => Box::new(bits != 0),
            (Shape::Scalar(Ty::I8), _) => Box::new(bits as i8),
            (Shape::Scalar(Ty::I16), _) => Box::new(bits as i16),
            (Shape::Scalar(Ty::I32), _) => Box::new(bits as i32),
            (Shape::Scalar(Ty::I64), _) => Box::new(bits as i64),
            (Shape::Char, _) => Box::new(char::from_u32(bits as u32).unwrap_or_default()),
            (Shape::Choice(ty, variants, _), _)
                if let Some(variant) = variants.iter().find(|it| it.1 == ty.number(bits)) =>
            {
                record(variant.0, Vec::new())
            }
            _ => Box::new(self.scalar().map_or(0, |ty| ty.number(bits))),
        }
    }
}
