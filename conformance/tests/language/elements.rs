//! `#[derive(Element)]`, arrays as elements, and the half floats.

use zipwise::prelude::*;
use zipwise_conformance::{Rng, Sample, agree, devices};

#[kernel_fn]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Element)]
enum Phase {
    Solid,
    Liquid,
    Gas,
}

#[derive(Clone, Copy, Debug, Element)]
#[repr(i16)]
enum Code {
    Low = -300,
    High = 7,
}

#[kernel_fn]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
struct Meters(f32, u8);

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Padded {
    alive: bool,
    mass: f64,
    phase: Phase,
    path: [Meters; 2],
    r#type: i16,
}

#[derive(Clone, Copy, Debug, Element)]
#[repr(C, packed)]
struct Packed {
    tag: u8,
    value: u64,
    half: f16,
}

#[derive(Clone, Copy, Debug, Element)]
#[repr(align(32))]
struct Aligned {
    value: u8,
}

impl Sample for Phase {
    fn sample(rng: &mut Rng) -> Self {
        rng.pick(&[Phase::Solid, Phase::Liquid, Phase::Gas])
    }
}

impl Sample for Padded {
    fn sample(rng: &mut Rng) -> Self {
        let path = [(); 2].map(|()| Meters(f32::sample(rng), u8::sample(rng)));
        let (alive, mass, phase) = (bool::sample(rng), f64::sample(rng), Phase::sample(rng));
        Padded { alive, mass, phase, path, r#type: i16::sample(rng) }
    }
}

impl Sample for Packed {
    fn sample(rng: &mut Rng) -> Self {
        Packed { tag: u8::sample(rng), value: u64::sample(rng), half: f16::sample(rng) }
    }
}

#[test]
fn structs_are_read_built_and_matched() {
    agree!(|p: Padded, at: usize| {
        let Padded { mass, path: [Meters(first, _), second], .. } = p;
        let mut q = Padded { mass: mass + first as f64, alive: !p.alive, ..p };
        q.path[at % 2] = Meters(second.0 * 2.0, 3);
        q.path[1].1 /= 2;
        let kind = match q {
            Padded { alive: true, phase: Phase::Gas, .. } => 0,
            Padded { r#type: n @ 1..=5, .. } => n,
            _ => -1,
        };
        (q, kind, q.path[0] == second, q.path[0] < second)
    });
}

#[test]
fn any_repr_will_do() {
    agree!(|p: Packed| (
        Packed { value: p.value ^ 1, half: -p.half, ..p },
        Aligned { value: p.tag }
    ));
}

#[kernel_fn]
impl Phase {
    fn warmer(self) -> Self {
        use Phase::*;
        match self {
            Solid => Liquid,
            Self::Liquid | Gas => Self::Gas,
        }
    }
}

#[test]
fn enums_are_matched_compared_and_cast() {
    agree!(|a: Phase, b: Phase| {
        let code = if a == b { Code::Low } else { Code::High };
        (
            a.warmer(),
            a < b,
            a.max(b),
            [10, 20, 30][a as usize],
            code,
            code as i64 + code as u8 as i64,
        )
    });
}

#[test]
fn halves_are_columns() {
    agree!(|a: f16, b: bf16| (
        a * a + f16::ONE,
        bf16::from_f32(a.to_f32() + b.to_f32()),
        a < f16::PI
    ));
}

#[test]
fn elements_keep_their_stride() {
    #[derive(Clone, Copy, Element)]
    struct Twenty([f32; 4], u32);
    let triples = vec![[1.0_f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let records = Vec::from_iter((0..20).map(|id| Twenty([0.5; 4], id)));
    for dev in devices() {
        let same = zip((&triples,)).map(kernel!(|v: [f32; 3]| v)).to_vec(&dev).unwrap();
        assert_eq!(same[1], [4.0, 5.0, 6.0]);
        let ids = zip((&records,)).map(kernel!(|r: Twenty| r.1 + r.0[3] as u32)).to_vec(&dev);
        assert_eq!(ids.unwrap(), Vec::from_iter(0..20));
    }
}

#[test]
fn structs_are_updated_in_place() {
    for dev in devices() {
        let mut lengths = vec![Meters(1.0, 1), Meters(2.0, 2)];
        let mut lanes = vec![[1_u8, 2, 3]; 2];
        let update = kernel!(|m: &mut Meters, lanes: &mut [u8; 3]| {
            lanes[m.1 as usize] += 10;
            if m.1 == 1 {
                return;
            }
            m.0 *= 4.0;
            lanes.reverse();
        });
        zip((&mut lengths, &mut lanes)).for_each(&dev, update).unwrap();
        assert_eq!(lengths, [Meters(1.0, 1), Meters(8.0, 2)]);
        assert_eq!(lanes, [[1, 12, 3], [13, 2, 1]]);
    }
}

#[test]
fn an_array_of_inputs_is_one_column() {
    let (a, b) = (vec![1, 2], vec![10, 20]);
    for dev in devices() {
        let plan = zip(([&a, &b, &a],)).map(kernel!(|v: [i32; 3]| v[0] + v[1] * v[2]));
        assert_eq!(plan.to_vec(&dev).unwrap(), [11, 42]);
    }
}

#[test]
fn a_copy_of_a_packed_field_can_be_borrowed() {
    #[derive(Clone, Copy, Element)]
    #[repr(C, packed)]
    struct Packed(u8, [u32; 2]);
    let table = [Packed(1, [10, 20]), Packed(2, [30, 40])].to_vec();
    agree!(|x: u8| {
        let copy = table[usize::from(x % 2)].1;
        (copy.get(usize::from(x % 3)).copied(), copy.iter().max().copied())
    });
}
