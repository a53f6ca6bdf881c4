//! The types of values, and alignments.

use std::fmt;

/// The type of a value: an integer of any width, an IEEE float or a pointer.
///
/// Integers have no sign; operations do. A pointer is as wide as the target makes it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type {
    kind: Kind,
    bits: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    Int,
    Float,
    Pointer,
}

impl Type {
    /// The width of the widest integer.
    pub const MAX_INT_BITS: u32 = 4096;

    /// A truth value.
    pub const I1: Self = Self { kind: Kind::Int, bits: 1 };
    /// An 8-bit integer.
    pub const I8: Self = Self { kind: Kind::Int, bits: 8 };
    /// A 16-bit integer.
    pub const I16: Self = Self { kind: Kind::Int, bits: 16 };
    /// A 32-bit integer.
    pub const I32: Self = Self { kind: Kind::Int, bits: 32 };
    /// A 64-bit integer.
    pub const I64: Self = Self { kind: Kind::Int, bits: 64 };
    /// A 128-bit integer.
    pub const I128: Self = Self { kind: Kind::Int, bits: 128 };
    /// An IEEE binary32 number.
    pub const F32: Self = Self { kind: Kind::Float, bits: 32 };
    /// An IEEE binary64 number.
    pub const F64: Self = Self { kind: Kind::Float, bits: 64 };
    /// An address.
    pub const PTR: Self = Self { kind: Kind::Pointer, bits: 0 };

    /// The integer of this width, if that is from 1 to [`Self::MAX_INT_BITS`].
    pub const fn int(bits: u32) -> Option<Self> {
        match bits {
            1..=Self::MAX_INT_BITS => Some(Self { kind: Kind::Int, bits: bits as u16 }),
            _ => None,
        }
    }

    /// Whether this is an integer, `i1` included.
    #[inline]
    pub const fn is_int(self) -> bool {
        matches!(self.kind, Kind::Int)
    }

    /// Whether this is a floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float)
    }

    /// Whether this is the pointer type.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        matches!(self.kind, Kind::Pointer)
    }

    /// The width of an integer or a float. It is 0 for a pointer: see [`Self::bits_with`].
    #[inline]
    pub const fn bits(self) -> u32 {
        self.bits as u32
    }

    /// The width on a target whose pointers have `pointer_bits`.
    #[inline]
    pub const fn bits_with(self, pointer_bits: u32) -> u32 {
        if self.is_pointer() { pointer_bits } else { self.bits() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Int => write!(f, "i{}", self.bits),
            Kind::Float => write!(f, "f{}", self.bits),
            Kind::Pointer => f.write_str("ptr"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An alignment: a power of two, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align {
    log2: u8,
}

impl Align {
    /// No alignment at all.
    pub const BYTE: Self = Self { log2: 0 };
    /// The largest alignment, 256 MiB.
    pub const MAX: Self = Self { log2: 28 };

    /// The alignment of `bytes`, if that is a power of two up to [`Self::MAX`].
    pub const fn new(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() && bytes <= Self::MAX.bytes() as u64 {
            Some(Self { log2: bytes.trailing_zeros() as u8 })
        } else {
            None
        }
    }

    /// The largest alignment that `offset` is a multiple of.
    pub fn of(offset: i64) -> Self {
        Self::MAX.at(offset)
    }

    /// The alignment in bytes.
    #[inline]
    pub const fn bytes(self) -> u32 {
        1 << self.log2
    }

    /// What is left of this alignment `offset` bytes further on.
    pub fn at(self, offset: i64) -> Self {
        Self { log2: self.log2.min(offset.trailing_zeros() as u8) }
    }
}
