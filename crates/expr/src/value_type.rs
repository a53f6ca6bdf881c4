//! What a machine sees of a type.

/// The sort of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Base {
    /// No value.
    Void,
    /// True or false.
    Bool,
    /// An integer.
    Int,
    /// An IEEE number.
    Float,
    /// The address of bytes that end with a zero.
    String,
    /// An address, which is also what a function, an object or code is held by.
    Pointer,
    /// A struct or an array, by value.
    Aggregate,
}

/// A number of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Size {
    /// None, or none of the others.
    Bits0 = 0,
    Bits1 = 1,
    Bits8 = 8,
    Bits16 = 16,
    Bits32 = 32,
    Bits64 = 64,
    Bits128 = 128,
}

impl Size {
    /// The size of 1, 2, 4, 8 or 16 bytes. Any other count gives [`Self::Bits0`].
    pub const fn of_bytes(bytes: usize) -> Self {
        match bytes {
            1 => Self::Bits8,
            2 => Self::Bits16,
            4 => Self::Bits32,
            8 => Self::Bits64,
            16 => Self::Bits128,
            _ => Self::Bits0,
        }
    }

    /// The number of bits.
    pub const fn bits(self) -> u32 {
        self as u32
    }
}

/// A base, a size, a sign and a number of lanes.
///
/// [`Arena::value_type`](crate::Arena::value_type) gives that of any type, and
/// [`Arena::type_for`](crate::Arena::type_for) goes the other way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueType {
    base: Base,
    size: Size,
    signed: bool,
    lanes: u16,
}

impl ValueType {
    /// One that is not a vector.
    pub const fn new(base: Base, size: Size, signed: bool) -> Self {
        Self { base, size, signed, lanes: 0 }
    }

    /// That of a Rust type, as it is on the host.
    pub const fn of<T: HostType>() -> Self {
        T::VALUE_TYPE
    }

    /// That of a Rust struct or array, as it is on the host.
    pub const fn of_aggregate<T>() -> Self {
        Self::sized::<T>(Base::Aggregate, false)
    }

    /// A vector of this many of it, or with 0 just itself.
    pub const fn with_lanes(self, lanes: u16) -> Self {
        Self { lanes, ..self }
    }

    /// The sort of value, or of each lane.
    pub const fn base(self) -> Base {
        self.base
    }

    /// The size of the value, or of each lane.
    pub const fn size(self) -> Size {
        self.size
    }

    /// Whether it can be negative.
    pub const fn is_signed(self) -> bool {
        self.signed
    }

    /// The length of a vector, or else 0.
    pub const fn lanes(self) -> u16 {
        self.lanes
    }

    const fn sized<T>(base: Base, signed: bool) -> Self {
        Self::new(base, Size::of_bytes(size_of::<T>()), signed)
    }
}

/// A Rust type that has a [`ValueType`].
pub trait HostType {
    /// The value type.
    const VALUE_TYPE: ValueType;
}

macro_rules! host_types {
    ($($base:ident $signed:literal: $($ty:ty)*;)*) => {$($(
        impl HostType for $ty {
            const VALUE_TYPE: ValueType = ValueType::sized::<$ty>(Base::$base, $signed);
        }
    )*)*};
}

host_types! {
    Void false: ();
    Int true: i8 i16 i32 i64 i128 isize;
    Int false: u8 u16 u32 u64 u128 usize;
    Float true: f32 f64;
}

impl HostType for bool {
    const VALUE_TYPE: ValueType = ValueType::new(Base::Bool, Size::Bits1, false);
}

impl HostType for &str {
    const VALUE_TYPE: ValueType = ValueType::sized::<*const u8>(Base::String, false);
}

impl<T> HostType for *const T {
    const VALUE_TYPE: ValueType = ValueType::sized::<Self>(Base::Pointer, false);
}

impl<T> HostType for *mut T {
    const VALUE_TYPE: ValueType = ValueType::sized::<Self>(Base::Pointer, false);
}

impl<T, const LENGTH: usize> HostType for [T; LENGTH] {
    const VALUE_TYPE: ValueType = ValueType::of_aggregate::<Self>();
}
