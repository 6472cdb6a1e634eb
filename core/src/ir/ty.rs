//! Scalar types, and where they lie in an element.

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant is the Rust type of its name")]
pub enum Ty {
    /// One byte in memory. Any byte but 0 reads as true, and true is written as 1.
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Ty {
    /// The integer type of `bytes` bytes.
    pub const fn int(bytes: usize, signed: bool) -> Ty {
        match (bytes, signed) {
            (1, false) => Ty::U8,
            (2, false) => Ty::U16,
            (4, false) => Ty::U32,
            (8, false) => Ty::U64,
            (1, true) => Ty::I8,
            (2, true) => Ty::I16,
            (4, true) => Ty::I32,
            (8, true) => Ty::I64,
            _ => panic!("integers of more than 64 bits cannot be used in kernels"),
        }
    }

    /// Its size in memory.
    pub const fn bytes(self) -> u32 {
        match self {
            Ty::Bool | Ty::U8 | Ty::I8 => 1,
            Ty::U16 | Ty::I16 => 2,
            Ty::U32 | Ty::I32 | Ty::F32 => 4,
            Ty::U64 | Ty::I64 | Ty::F64 => 8,
        }
    }

    /// Its size in bits.
    pub const fn bits(self) -> u32 {
        self.bytes() * 8
    }

    /// The bits that a constant of this type may have set.
    pub const fn mask(self) -> u64 {
        if matches!(self, Ty::Bool) { 1 } else { u64::MAX >> (64 - self.bits()) }
    }

    /// Whether it is `F32` or `F64`.
    pub const fn is_float(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64)
    }

    /// Whether it is an integer.
    pub const fn is_int(self) -> bool {
        !self.is_float() && !matches!(self, Ty::Bool)
    }

    /// Whether it is an integer of 64 bits.
    pub const fn is_wide_int(self) -> bool {
        matches!(self, Ty::U64 | Ty::I64)
    }

    /// Whether it is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Ty::I8 | Ty::I16 | Ty::I32 | Ty::I64)
    }

    /// The unsigned integer of the same size.
    pub const fn unsigned(self) -> Ty {
        Ty::int(self.bytes() as usize, false)
    }

    /// The number that the constant `bits` stands for in an integer type.
    pub const fn number(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((bits << unused) as i64 >> unused) as i128 } else { bits as i128 }
    }

    /// The least and greatest numbers of an integer type.
    pub const fn range(self) -> (i128, i128) {
        let top = self.mask() as i128;
        if self.is_signed() { (-(top >> 1) - 1, top >> 1) } else { (0, top) }
    }
}

/// An element as it lies in memory, the same on the host and on a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// Its size in bytes, with padding. Never 0.
    pub size: u32,
    /// The byte offset and type of each scalar. They may be in any order, and are unaligned in a
    /// packed struct. Other bytes are padding, which may be overwritten.
    pub leaves: Vec<(u32, Ty)>,
}

impl Layout {
    /// The layout of a lone scalar.
    pub fn scalar(ty: Ty) -> Layout {
        Layout { size: ty.bytes(), leaves: vec![(0, ty)] }
    }
}
