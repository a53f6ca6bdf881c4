//! What is known about the bits of an integer of at most 64 bits.

use tombolo_ir::{Op, Type};

/// The bits of an integer that are known to be zero, and how many at its top are known to be equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// The bits that may be set. Those beyond the width never are.
    possible: u64,
    /// How many low bits the value is the sign extension of.
    signed_bits: u8,
}

/// The low `bits` bits, of at most 64.
pub(crate) fn mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

impl Facts {
    /// Nothing is known about a value of this type.
    pub fn unknown(ty: Type) -> Self {
        let bits = ty.bits_with(64).min(64);
        Self { possible: mask(bits), signed_bits: bits as u8 }
    }

    /// The facts of a constant.
    pub fn of_number(ty: Type, number: i64) -> Self {
        let signed_bits = 65 - (number ^ number >> 63).leading_zeros();
        Self {
            possible: number as u64 & Self::unknown(ty).possible,
            signed_bits: signed_bits as u8,
        }
    }

    /// A value of type `ty` that is its low `bits` bits, extended with zeros.
    pub fn zero_extended(ty: Type, bits: u32) -> Self {
        Self::new(ty, mask(bits), 64)
    }

    /// A value of type `ty` that is its low `bits` bits, extended with their sign.
    pub fn sign_extended(ty: Type, bits: u32) -> Self {
        Self::new(ty, u64::MAX, bits)
    }

    fn new(ty: Type, possible: u64, signed_bits: u32) -> Self {
        let possible = possible & mask(ty.bits());
        let signed_bits = signed_bits.min(65 - possible.leading_zeros()).clamp(1, ty.bits());
        Self { possible, signed_bits: signed_bits as u8 }
    }

    /// What holds for a value that is either of two.
    pub fn either(self, other: Self) -> Self {
        Self {
            possible: self.possible | other.possible,
            signed_bits: self.signed_bits.max(other.signed_bits),
        }
    }

    /// The bits that may be set.
    pub(crate) fn possible_ones(self) -> u64 {
        self.possible
    }

    /// How many low bits hold the value, taken as unsigned.
    pub fn unsigned_bits(self) -> u32 {
        64 - self.possible.leading_zeros()
    }

    /// How many low bits hold the value, taken as signed.
    pub fn signed_bits(self) -> u32 {
        self.signed_bits.into()
    }

    /// The facts of the result of `op`. `operand` gives an operand's, and its value if constant.
    pub(crate) fn of_result(
        op: Op,
        ty: Type,
        operand: impl Fn(usize) -> (Self, Option<i64>),
    ) -> Self {
        let bits = ty.bits();
        if !ty.is_int() || bits > 64 {
            return Self::unknown(ty);
        }
        let pair = || (operand(0).0, operand(1).0);
        let widest = |a: Self, b: Self| a.signed_bits().max(b.signed_bits());
        let low_zeros = |facts: Self| facts.possible.trailing_zeros();
        let between = |low: u32, high: u32| mask(high.min(64)) & !mask(low.min(64));
        let count = || operand(1).1.and_then(|n| u32::try_from(n).ok()).filter(|&n| n < bits);
        let (possible, signed_bits) = match op {
            Op::And => {
                let (a, b) = pair();
                (a.possible & b.possible, widest(a, b))
            }
            Op::Or | Op::Xor => {
                let (a, b) = pair();
                (a.possible | b.possible, widest(a, b))
            }
            Op::Add => {
                let (a, b) = pair();
                let top = a.unsigned_bits().max(b.unsigned_bits()) + 1;
                (between(low_zeros(a).min(low_zeros(b)), top), widest(a, b) + 1)
            }
            Op::Sub => {
                let (a, b) = pair();
                (between(low_zeros(a).min(low_zeros(b)), 64), widest(a, b) + 1)
            }
            Op::Mul => {
                let (a, b) = pair();
                let top = a.unsigned_bits() + b.unsigned_bits();
                (between(low_zeros(a) + low_zeros(b), top), a.signed_bits() + b.signed_bits())
            }
            Op::Shl | Op::LShr | Op::AShr => {
                let a = operand(0).0;
                match (op, count()) {
                    (Op::Shl, Some(count)) => (a.possible << count, a.signed_bits() + count),
                    (Op::LShr, Some(count)) => (a.possible >> count, 64),
                    (Op::AShr, Some(count)) => (u64::MAX, a.signed_bits().saturating_sub(count)),
                    // A count that is too large gives any bits at all.
                    _ => (u64::MAX, 64),
                }
            }
            Op::ZExt => (operand(0).0.possible, 64),
            Op::SExt => (u64::MAX, operand(0).0.signed_bits()),
            Op::SExtLow(low) => (u64::MAX, low.into()),
            Op::LoadSigned(_, bytes) => (u64::MAX, 8 * u32::from(bytes)),
            Op::LoadUnsigned(_, bytes @ ..8) => (mask(8 * u32::from(bytes)), 64),
            Op::Select => return operand(1).0.either(operand(2).0),
            _ => return Self::unknown(ty),
        };
        Self::new(ty, possible, signed_bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(facts: Facts, number: i8) -> bool {
        facts.either(Facts::of_number(Type::I8, number.into())) == facts
    }

    #[test]
    fn facts_of_a_result_hold_for_every_pair_of_bytes() {
        type Meaning = fn(i8, i8) -> Option<i8>;
        let operations: [(Op, Meaning); 9] = [
            (Op::And, |a, b| Some(a & b)),
            (Op::Or, |a, b| Some(a | b)),
            (Op::Xor, |a, b| Some(a ^ b)),
            (Op::Add, |a, b| Some(a.wrapping_add(b))),
            (Op::Sub, |a, b| Some(a.wrapping_sub(b))),
            (Op::Mul, |a, b| Some(a.wrapping_mul(b))),
            (Op::Shl, |a, b| a.checked_shl(b as u32)),
            (Op::AShr, |a, b| a.checked_shr(b as u32)),
            (Op::LShr, |a, b| (a as u8).checked_shr(b as u32).map(|n| n as i8)),
        ];
        for (op, evaluate) in operations {
            for (a, b) in (-128..=127).flat_map(|a| (-128..=127).map(move |b| (a, b))) {
                let operand = |index: usize| {
                    let number = i64::from([a, b][index]);
                    (Facts::of_number(Type::I8, number), Some(number))
                };
                let facts = Facts::of_result(op, Type::I8, operand);
                assert!(
                    evaluate(a, b).is_none_or(|result| allows(facts, result)),
                    "{op:?} {a} {b}"
                );
            }
        }
    }
}
