//! Expands division: by a constant into shifts or a multiplication, and otherwise into the
//! target's instruction, a call of libgcc or a loop, as the width demands.

use tombolo_ir::{Edge, Hints, IntCondition, Op, Type, Value};

use super::{Lowering, mode};
use crate::Error;

impl Lowering<'_> {
    pub(super) fn divide(
        &mut self,
        op: Op,
        dividend: Value,
        divisor: Value,
        hints: Hints,
    ) -> Result<Option<Value>, Error> {
        let ty = self.editor.ty(dividend);
        let (is_signed, is_remainder) =
            (matches!(op, Op::SDiv | Op::SRem), matches!(op, Op::SRem | Op::URem));
        let padded = self.padded(ty);
        let extend = if is_signed { Op::SExt } else { Op::ZExt };
        let [dividend, divisor] =
            [dividend, divisor].map(|value| self.editor.resize(extend, value, padded));
        let constant = self.editor.as_number(divisor);
        let by_constant = match constant {
            Some(constant) if op == Op::URem && constant > 0 && constant.count_ones() == 1 => {
                let remainder = self.editor.with_number(Op::And, dividend, constant - 1);
                return Ok(Some(self.field(remainder, 0, ty)));
            }
            Some(constant) => self.quotient_by_constant(is_signed, dividend, constant, hints)?,
            None => None,
        };
        let supports = |op| padded == self.word && self.context.target.supports(op);
        let division = if is_signed { Op::SDiv } else { Op::UDiv };
        let quotient = match by_constant {
            Some(quotient) => quotient,
            None if supports(op) && ty == padded => return Ok(None),
            None if supports(division) => self.editor.binary(division, dividend, divisor),
            None if padded.bits() <= 2 * self.word.bits() => {
                let name = [["udiv", "umod"], ["div", "mod"]][usize::from(is_signed)]
                    [usize::from(is_remainder)];
                let result = self.call_routine(
                    &format!("__{name}{}3", mode(padded)),
                    &[dividend, divisor],
                    padded,
                )?;
                return Ok(Some(self.field(result, 0, ty)));
            }
            None if is_signed => self.signed_long_division(dividend, divisor)?,
            None => self.long_division(dividend, divisor)?,
        };
        let result = if is_remainder {
            let whole = self.editor.binary(Op::Mul, quotient, divisor);
            self.editor.binary(Op::Sub, dividend, whole)
        } else {
            quotient
        };
        Ok(Some(self.field(result, 0, ty)))
    }

    fn quotient_by_constant(
        &mut self,
        is_signed: bool,
        dividend: Value,
        divisor: i64,
        hints: Hints,
    ) -> Result<Option<Value>, Error> {
        let ty = self.editor.ty(dividend);
        let bits = ty.bits();
        let magnitude = match is_signed {
            true => divisor.unsigned_abs(),
            false if bits <= 64 => divisor as u64 & (u64::MAX >> (64 - bits)),
            false if divisor > 0 => divisor as u64,
            false => return Ok(None),
        };
        if magnitude == 0 {
            return Ok(None);
        }
        let shift_down = if is_signed { Op::AShr } else { Op::LShr };
        let twos = i64::from(magnitude.trailing_zeros());
        let quotient = if hints.contains(Hints::EXACT) && bits <= 64 {
            let odd = self.editor.with_number(shift_down, dividend, twos);
            self.editor.with_number(Op::Mul, odd, inverse(magnitude >> twos) as i64)
        } else if magnitude == 1 {
            dividend
        } else if magnitude.is_power_of_two() {
            let biased =
                if is_signed { self.round_toward_zero(dividend, magnitude)? } else { dividend };
            self.editor.with_number(shift_down, biased, twos)
        } else if bits > self.word.bits() || self.small {
            return Ok(None);
        } else if is_signed {
            self.signed_reciprocal(dividend, magnitude)?
        } else {
            self.unsigned_reciprocal(dividend, magnitude)?
        };
        Ok(Some(if is_signed && divisor < 0 { self.editor.negate(quotient) } else { quotient }))
    }

    /// Adds to a negative number what makes a shift round it toward zero.
    fn round_toward_zero(&mut self, value: Value, divisor: u64) -> Result<Value, Error> {
        if divisor == 2 {
            let sign = self.editor.with_number(
                Op::LShr,
                value,
                i64::from(self.editor.ty(value).bits()) - 1,
            );
            return Ok(self.editor.binary(Op::Add, value, sign));
        }
        let is_negative = self.compare_with(IntCondition::Slt, value, 0)?;
        let biased = self.editor.with_number(Op::Add, value, (divisor - 1) as i64);
        Ok(self.editor.select(is_negative, biased, value))
    }

    fn high_product(&mut self, op: Op, value: Value, multiplier: u128) -> Result<Value, Error> {
        let multiplier = self.editor.number(self.word, multiplier as i64);
        self.apply(op, &[value, multiplier])
    }

    fn unsigned_reciprocal(&mut self, dividend: Value, divisor: u64) -> Result<Value, Error> {
        let bits = self.word.bits();
        if divisor >> (bits - 1) != 0 {
            let fits = self.editor.compare_with(IntCondition::Uge, dividend, divisor as i64);
            return Ok(self.editor.emit(Op::ZExt, &[fits], self.word));
        }
        let precision = self.editor.facts(dividend).unsigned_bits();
        // A multiplier that needs one bit too many can lose it to the divisor's factors of two.
        for twos in [0, divisor.trailing_zeros()] {
            let (multiplier, shift) =
                reciprocal(divisor >> twos, bits, precision.saturating_sub(twos));
            if multiplier >> bits == 0 {
                let dividend = self.editor.with_number(Op::LShr, dividend, twos.into());
                let high = self.high_product(Op::UMulHigh, dividend, multiplier)?;
                return Ok(self.editor.with_number(Op::LShr, high, shift.into()));
            }
        }
        // The extra bit adds the dividend once more; halving first keeps the sum in a word.
        let (multiplier, shift) = reciprocal(divisor, bits, precision);
        let high = self.high_product(Op::UMulHigh, dividend, multiplier)?;
        let rest = self.editor.binary(Op::Sub, dividend, high);
        let half = self.editor.with_number(Op::LShr, rest, 1);
        let sum = self.editor.binary(Op::Add, half, high);
        Ok(self.editor.with_number(Op::LShr, sum, i64::from(shift) - 1))
    }

    fn signed_reciprocal(&mut self, dividend: Value, divisor: u64) -> Result<Value, Error> {
        let bits = self.word.bits();
        let (multiplier, shift) = reciprocal(divisor, bits, bits - 1);
        let mut high = self.high_product(Op::SMulHigh, dividend, multiplier)?;
        if multiplier >> (bits - 1) != 0 {
            // The multiplier was taken as negative.
            high = self.editor.binary(Op::Add, high, dividend);
        }
        let floor = self.editor.with_number(Op::AShr, high, shift.into());
        let sign = self.editor.with_number(Op::LShr, dividend, i64::from(bits) - 1);
        Ok(self.editor.binary(Op::Add, floor, sign))
    }

    fn signed_long_division(&mut self, dividend: Value, divisor: Value) -> Result<Value, Error> {
        let signs = self.editor.binary(Op::Xor, dividend, divisor);
        let is_negative = self.compare_with(IntCondition::Slt, signs, 0)?;
        let (dividend, divisor) =
            (self.apply(Op::Abs, &[dividend])?, self.apply(Op::Abs, &[divisor])?);
        let quotient = self.long_division(dividend, divisor)?;
        let negated = self.editor.negate(quotient);
        Ok(self.editor.select(is_negative, negated, quotient))
    }

    /// A loop that finds one bit of the unsigned quotient on each trip.
    fn long_division(&mut self, dividend: Value, divisor: Value) -> Result<Value, Error> {
        let (ty, before) = (self.editor.ty(dividend), self.editor.block());
        let start =
            [dividend, self.editor.number(ty, 0), self.editor.number(Type::I32, ty.bits().into())];
        self.editor.emit_exactly(Op::Jump, &[], &[]);
        let function = self.editor.function_mut();
        let (body, after) = (function.add_block(), function.add_block());
        // The dividend leaves `bits` at the top as the quotient enters at the bottom.
        let [bits, remainder, trips] = [ty, ty, Type::I32].map(|ty| function.add_param(body, ty));
        function.move_edges(before, after);
        function.set_edges(before, [Edge::new(body, &start)]);
        self.editor.switch_to(body);

        let one = self.editor.number(ty, 1);
        let remainder = self.apply(Op::FunnelLeft, &[remainder, bits, one])?;
        let fits = self.emit(Op::ICmp(IntCondition::Uge), &[remainder, divisor], Type::I1)?;
        let all_if_fits = self.editor.emit(Op::SExt, &[fits], ty);
        let taken = self.editor.binary(Op::And, divisor, all_if_fits);
        let remainder = self.editor.binary(Op::Sub, remainder, taken);
        let shifted = self.editor.with_number(Op::Shl, bits, 1);
        let bits = self.editor.binary(Op::Sub, shifted, all_if_fits);
        let trips = self.editor.with_number(Op::Add, trips, -1);
        let repeats = self.editor.compare_with(IntCondition::Ne, trips, 0);
        self.editor.emit_exactly(Op::Branch, &[repeats], &[]);
        let edges = [Edge::new(body, &[bits, remainder, trips]), Edge::new(after, &[])];
        self.editor.function_mut().set_edges(body, edges);
        self.editor.switch_to(after);
        Ok(bits)
    }
}

/// The `multiplier` and the least `shift` such that, for every `n` up to `2^precision`,
/// `n * multiplier >> (bits + shift)` is `n / divisor` (Granlund and Montgomery, 1994).
///
/// The divisor is below `2^(bits - 1)`, and the multiplier below `2^(bits + 1)`.
fn reciprocal(divisor: u64, bits: u32, precision: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let candidates = (0..bits).map(|shift| ((1_u128 << (bits + shift)).div_ceil(divisor), shift));
    let mut close_enough = candidates.filter(|&(multiplier, shift)| {
        multiplier * divisor - (1 << (bits + shift)) <= 1 << (bits + shift - precision)
    });
    close_enough.next().expect("a shift of the divisor's width is enough")
}

/// The inverse of an odd number modulo 2^64. Each of Newton's steps doubles the right bits.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(guess))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reciprocals_divide_every_ten_bit_number() {
        for divisor in 3..512 {
            let (multiplier, shift) = reciprocal(divisor, 10, 10);
            assert!(multiplier < 1 << 11);
            assert!(
                (0..1024).all(|n| (n * multiplier) >> (10 + shift) == n / u128::from(divisor)),
                "{divisor}"
            );
        }
    }

    #[test]
    fn inverses_multiply_to_one() {
        for odd in [1, 3, 7, 12345, u64::MAX, (1 << 63) + 1] {
            assert_eq!(odd.wrapping_mul(inverse(odd)), 1);
        }
    }
}
