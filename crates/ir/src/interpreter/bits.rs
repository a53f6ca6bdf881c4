//! A value while it is interpreted: bits, any of which may be unspecified.

use num_bigint::BigInt;
use num_traits::{One, ToPrimitive, Zero};

use super::{Cause, Step};
use crate::Type;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Bits {
    pub(super) width: u32,
    /// Not negative, and zero where a bit is unspecified.
    pub(super) value: BigInt,
    /// Not negative, and one where a bit is unspecified.
    pub(super) unspecified: BigInt,
}

/// A number modulo two to the power of `width`.
pub(super) fn wrap(number: BigInt, width: u32) -> BigInt {
    let fits = number.bits() <= width.into() && number >= BigInt::ZERO;
    if fits { number } else { number & ((BigInt::one() << width) - 1) }
}

/// The number that these `width` bits stand for in two's complement.
pub(super) fn signed(bits: &BigInt, width: u32) -> BigInt {
    if bits.bit((width - 1).into()) { bits - (BigInt::one() << width) } else { bits.clone() }
}

impl Bits {
    pub(super) fn new(width: u32, number: impl Into<BigInt>) -> Self {
        Self { width, value: wrap(number.into(), width), unspecified: BigInt::ZERO }
    }

    pub(super) fn flag(holds: bool) -> Self {
        Self::new(1, holds)
    }

    pub(super) fn unspecified(width: u32) -> Self {
        Self::new(width, 0).blurred((-1).into())
    }

    /// The same, with the bits of `mask` unspecified too.
    pub(super) fn blurred(self, mask: BigInt) -> Self {
        if mask.is_zero() {
            return self;
        }
        let unspecified = wrap(self.unspecified | mask, self.width);
        Self { width: self.width, value: self.value & !&unspecified, unspecified }
    }

    /// The result of a function that only moves, copies or drops its operands' bits.
    pub(super) fn moved(width: u32, args: &[Bits], how: impl Fn(&[&BigInt]) -> BigInt) -> Self {
        let apply = |part: fn(&Bits) -> &BigInt| {
            how(&args.iter().map(part).collect::<smallvec::SmallVec<[_; 3]>>())
        };
        Self::new(width, apply(|arg| &arg.value)).blurred(apply(|arg| &arg.unspecified))
    }

    pub(super) fn is_specified(&self) -> bool {
        self.unspecified.is_zero()
    }

    pub(super) fn signed(&self) -> BigInt {
        signed(&self.value, self.width)
    }

    /// The bits, for a use that is undefined unless all are specified.
    pub(super) fn definite(&self) -> Step<&BigInt> {
        if self.is_specified() { Ok(&self.value) } else { Err(Cause::Unspecified) }
    }

    /// The bits as an address, a size or an index.
    pub(super) fn to_u64(&self) -> Step<u64> {
        Ok(self.definite()?.to_u64().unwrap_or(u64::MAX))
    }

    pub(super) fn to_host(&self, ty: Type) -> Option<i128> {
        let bits = self.definite().ok()?;
        if ty.is_int() && self.width > 1 {
            self.signed().to_i128()
        } else {
            bits.to_u128().map(u128::cast_signed)
        }
    }
}
