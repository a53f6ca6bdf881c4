//! The widths and arrangements that tell the rows of a family apart.

/// The width of a scalar operation, or the arrangement of a vector's lanes.
///
/// Where an instruction's operands differ in the width of their elements, its shape is the narrow
/// one's, and a narrow shape of 128 bits gives the instruction that ends in `2`. A conversion
/// between precisions has its source's shape, one to or from a general register has that of its
/// floating-point side, and a dot product has its result's. An exclusive, ordered or atomic access
/// has the size in memory: `B`, `H`, `W` or `X`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// 32 bits in a general register.
    W,
    /// 64 bits in a general register.
    X,
    /// One element of 8 bits.
    B,
    /// One element of 16 bits.
    H,
    /// One element of 32 bits.
    S,
    /// One element of 64 bits.
    D,
    /// One element of 128 bits.
    Q,
    /// Eight lanes of 8 bits.
    V8B,
    /// Sixteen lanes of 8 bits.
    V16B,
    /// Four lanes of 16 bits.
    V4H,
    /// Eight lanes of 16 bits.
    V8H,
    /// Two lanes of 32 bits.
    V2S,
    /// Four lanes of 32 bits.
    V4S,
    /// One lane of 64 bits. Only structure accesses and `pmull` have it; the rest use `D`.
    V1D,
    /// Two lanes of 64 bits.
    V2D,
}

impl Shape {
    /// Every shape.
    pub const ALL: &[Self] = {
        use Shape::*;
        &[W, X, B, H, S, D, Q, V8B, V16B, V4H, V8H, V2S, V4S, V1D, V2D]
    };

    /// The shape of `lanes` elements of `bits` in a vector register. One lane is a scalar.
    pub fn of(lanes: u32, bits: u32) -> Option<Self> {
        let mut shapes = Self::ALL[Self::B as usize..].iter().copied();
        shapes.find(|shape| shape.lanes() == lanes && shape.element_bits() == bits)
    }

    /// The number of elements.
    pub const fn lanes(self) -> u32 {
        match self {
            Self::V16B => 16,
            Self::V8B | Self::V8H => 8,
            Self::V4H | Self::V4S => 4,
            Self::V2S | Self::V2D => 2,
            _ => 1,
        }
    }

    /// The width of an element.
    pub const fn element_bits(self) -> u32 {
        match self {
            Self::B | Self::V8B | Self::V16B => 8,
            Self::H | Self::V4H | Self::V8H => 16,
            Self::W | Self::S | Self::V2S | Self::V4S => 32,
            Self::X | Self::D | Self::V1D | Self::V2D => 64,
            Self::Q => 128,
        }
    }
}
