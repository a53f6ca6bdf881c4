//! The types of values, and alignments.

use std::fmt;

/// The type of a value: an integer of any width, an IEEE float, a pointer, or a vector of one of
/// those.
///
/// Integers have no sign; operations do. A pointer is as wide as the target makes it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);

// From the low end: a lane's width, its kind, and the number of lanes, which is 0 for a scalar.
const KIND_SHIFT: u32 = 13;
const LANES_SHIFT: u32 = 16;
const INT: u32 = 0;
const FLOAT: u32 = 1;
const POINTER: u32 = 2;

impl Type {
    /// The width of the widest integer.
    pub const MAX_INT_BITS: u32 = 4096;
    /// The most lanes that a vector may have.
    pub const MAX_LANES: u32 = 4096;

    /// A truth value.
    pub const I1: Self = Self::scalar(INT, 1);
    /// An 8-bit integer.
    pub const I8: Self = Self::scalar(INT, 8);
    /// A 16-bit integer.
    pub const I16: Self = Self::scalar(INT, 16);
    /// A 32-bit integer.
    pub const I32: Self = Self::scalar(INT, 32);
    /// A 64-bit integer.
    pub const I64: Self = Self::scalar(INT, 64);
    /// A 128-bit integer.
    pub const I128: Self = Self::scalar(INT, 128);
    /// An IEEE binary16 number.
    pub const F16: Self = Self::scalar(FLOAT, 16);
    /// An IEEE binary32 number.
    pub const F32: Self = Self::scalar(FLOAT, 32);
    /// An IEEE binary64 number.
    pub const F64: Self = Self::scalar(FLOAT, 64);
    /// An IEEE binary128 number.
    pub const F128: Self = Self::scalar(FLOAT, 128);
    /// An address.
    pub const PTR: Self = Self::scalar(POINTER, 0);

    const fn scalar(kind: u32, bits: u32) -> Self {
        Self(kind << KIND_SHIFT | bits)
    }

    /// The integer of this width, if that is from 1 to [`Self::MAX_INT_BITS`].
    #[inline]
    pub const fn int(bits: u32) -> Option<Self> {
        match bits {
            1..=Self::MAX_INT_BITS => Some(Self::scalar(INT, bits)),
            _ => None,
        }
    }

    /// The float of this width, if that is 16, 32, 64 or 128.
    pub const fn float(bits: u32) -> Option<Self> {
        match bits {
            16 | 32 | 64 | 128 => Some(Self::scalar(FLOAT, bits)),
            _ => None,
        }
    }

    /// The vector of 1 to [`Self::MAX_LANES`] lanes of a type that is not itself a vector.
    pub const fn vector(lane: Self, lanes: u32) -> Option<Self> {
        match lanes {
            1..=Self::MAX_LANES if !lane.is_vector() => Some(Self(lanes << LANES_SHIFT | lane.0)),
            _ => None,
        }
    }

    /// Whether this is an integer, `i1` included. A vector of them is not.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 >> KIND_SHIFT == INT
    }

    /// Whether this is a floating-point type. A vector of them is not.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.0 >> KIND_SHIFT == FLOAT
    }

    /// Whether this is the pointer type.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.0 == Self::PTR.0
    }

    /// Whether this is a vector.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 >> LANES_SHIFT != 0
    }

    /// The type of a vector's lanes. Any other type is its own.
    #[inline]
    pub const fn lane(self) -> Self {
        Self(self.0 & ((1 << LANES_SHIFT) - 1))
    }

    /// How many lanes a vector has. Any other type has one.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { self.0 >> LANES_SHIFT } else { 1 }
    }

    /// The type of the same shape, vector or not, with the lanes of `lane`.
    #[inline]
    pub const fn with_lane(self, lane: Self) -> Self {
        Self(self.0 ^ self.lane().0 | lane.lane().0)
    }

    /// The width, of all lanes together. It is 0 for pointers: see [`Self::bits_with`].
    #[inline]
    pub const fn bits(self) -> u32 {
        (self.0 & ((1 << KIND_SHIFT) - 1)) * self.lanes()
    }

    /// The width on a target whose pointers have `pointer_bits`.
    #[inline]
    pub const fn bits_with(self, pointer_bits: u32) -> u32 {
        if self.lane().is_pointer() { pointer_bits * self.lanes() } else { self.bits() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 >> KIND_SHIFT {
            INT => write!(f, "i{}", self.bits()),
            FLOAT => write!(f, "f{}", self.bits()),
            POINTER => f.write_str("ptr"),
            _ => write!(f, "{}x{}", self.lane(), self.lanes()),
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
