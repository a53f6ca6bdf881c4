//! The values that cross between Rust and a program.

use tombolo_ir::{Param, Passing, Type};

use super::{Result, RunError};

/// An argument or a result.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An integer, an address, or the bits of an `f16` or an `f128`.
    ///
    /// On its way in it is cut to its type's width. On its way out an integer has its sign extended,
    /// unless it is an `i1` or is marked `zeroext`.
    Int(i128),
    /// An `f32` or an `f64`.
    Float(f64),
}

impl Value {
    /// The integer, or the whole part of the float.
    pub fn int(self) -> i128 {
        match self {
            Self::Int(number) => number,
            Self::Float(number) => number as i128,
        }
    }

    /// The value of a pointer.
    pub fn address(self) -> u64 {
        self.int() as u64
    }

    /// The float, or the one nearest to the integer.
    pub fn float(self) -> f64 {
        match self {
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
        }
    }
}

/// What a call takes: a tuple of up to eight numbers or [`Value`]s, or a slice of the latter.
pub trait Arguments {
    /// The values, in order.
    fn into_values(self) -> Vec<Value>;
}

/// What a call gives: `()`, a number, a `bool`, a tuple of up to eight, or a `Vec<Value>`.
///
/// An integer is cut to the width of the Rust type.
pub trait Results: Sized {
    /// The results, if there are as many as it has parts, and of the right kinds.
    fn from_values(values: &[Value]) -> Option<Self>;
}

impl Arguments for &[Value] {
    fn into_values(self) -> Vec<Value> {
        self.to_vec()
    }
}

impl Results for Vec<Value> {
    fn from_values(values: &[Value]) -> Option<Self> {
        Some(values.to_vec())
    }
}

macro_rules! numbers {
    ($($variant:ident: $($ty:ty)*;)*) => {$($(
        impl From<$ty> for Value {
            fn from(number: $ty) -> Self {
                Self::$variant(number as _)
            }
        }

        impl Results for $ty {
            fn from_values(values: &[Value]) -> Option<Self> {
                if let [Value::$variant(number)] = *values { Some(number as _) } else { None }
            }
        }
    )*)*};
}

numbers! {
    Int: i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 usize;
    Float: f32 f64;
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Int(flag.into())
    }
}

impl Results for bool {
    fn from_values(values: &[Value]) -> Option<Self> {
        i128::from_values(values).map(|number| number != 0)
    }
}

macro_rules! tuples {
    ($($count:literal ($($part:ident $index:tt)*))*) => {$(
        impl<$($part: Into<Value>),*> Arguments for ($($part,)*) {
            fn into_values(self) -> Vec<Value> {
                vec![$(self.$index.into()),*]
            }
        }

        impl<$($part: Results),*> Results for ($($part,)*) {
            fn from_values(values: &[Value]) -> Option<Self> {
                let _parts: &[Value; $count] = values.try_into().ok()?;
                Some(($($part::from_values(&[_parts[$index]])?,)*))
            }
        }
    )*};
}

tuples! {
    0 ()
    1 (A 0)
    2 (A 0 B 1)
    3 (A 0 B 1 C 2)
    4 (A 0 B 1 C 2 D 3)
    5 (A 0 B 1 C 2 D 3 E 4)
    6 (A 0 B 1 C 2 D 3 E 4 F 5)
    7 (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    8 (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

/// The bits of each value. A message calls them all `what`.
pub(super) fn encode(
    values: &[Value],
    params: &[Param],
    what: impl Fn() -> String,
) -> Result<Vec<i128>> {
    let bits = values.iter().zip(params).map(|(&value, param)| match (value, param.ty()) {
        (Value::Float(number), Type::F32) => Some((number as f32).to_bits().into()),
        (Value::Float(number), Type::F64) => Some(number.to_bits().into()),
        (Value::Float(_), _) | (_, Type::F32 | Type::F64) => None,
        (Value::Int(number), _) => Some(number),
    });
    bits.collect::<Option<_>>().filter(|_| values.len() == params.len()).ok_or_else(|| {
        let types: Vec<_> = params.iter().map(|param| param.ty()).collect();
        RunError::Mismatch(format!("{} must be {types:?}, not {values:?}", what()))
    })
}

/// The values that have these bits at their low ends.
pub(super) fn decode(bits: &[i128], params: &[Param], pointer_bits: u32) -> Vec<Value> {
    let values = bits.iter().zip(params).map(|(&bits, param)| {
        let spare = 128 - param.ty().bits_with(pointer_bits);
        match (param.ty(), param.passing()) {
            (Type::F32, _) => f32::from_bits(bits as u32).into(),
            (Type::F64, _) => f64::from_bits(bits as u64).into(),
            (Type::I1 | Type::PTR | Type::F16, _) | (_, Passing::ZeroExtended) => {
                (bits.cast_unsigned() << spare >> spare).into()
            }
            _ => Value::Int(bits << spare >> spare),
        }
    });
    values.collect()
}
