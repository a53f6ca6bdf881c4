//! The meaning of floating-point operations, by software IEEE arithmetic.

use std::cmp::Ordering::{Equal, Greater, Less};

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive};
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::bits::Bits;
use crate::{FloatCondition, Op};

/// Calls a generic function for the float of a given width.
macro_rules! by_width {
    ($width:expr, $function:ident($($arg:expr),*)) => {
        match $width {
            16 => $function::<Half>($($arg),*),
            32 => $function::<Single>($($arg),*),
            64 => $function::<Double>($($arg),*),
            _ => $function::<Quad>($($arg),*),
        }
    };
}

/// Applies an operation with a result of `width` bits, if it is one that works on floats' values.
pub(super) fn evaluate(op: Op, args: &[Bits], width: u32) -> Option<Bits> {
    use Op::*;
    let exactly = |index: usize| by_width!(args[index].width, widened(&args[index]));
    let result = match op {
        FAdd | FSub | FMul | FDiv | FRem | FMin | FMax | Fma | FMulAdd | FSqrt | FFloor | FCeil
        | FRoundToZero | FRound | FRoundEven => by_width!(width, arithmetic(op, args)),
        FConvert => exactly(0).map(|number| by_width!(width, narrowed(number))),
        FCmp(test) => exactly(0).zip(exactly(1)).map(|(a, b)| Bits::flag(compare(test, a, b))),
        SToF | UToF => args[0].definite().ok().map(|bits| {
            let integer = if op == SToF { args[0].signed() } else { bits.clone() };
            by_width!(width, nearest(&integer, 0))
        }),
        FToS | FToU => exactly(0).filter(|it| it.is_finite()).and_then(|number| {
            let (digits, power) = parts(number);
            let size = if power < 0 { digits >> -power } else { digits << power };
            let exact = if number.is_negative() { -size } else { size };
            let bits = Bits::new(width, exact.clone());
            (if op == FToS { bits.signed() == exact } else { bits.value == exact }).then_some(bits)
        }),
        _ => return None,
    };
    Some(result.unwrap_or_else(|| Bits::unspecified(width)))
}

fn arithmetic<F: Float>(op: Op, args: &[Bits]) -> Option<Bits> {
    let number = |index: usize| read::<F>(&args[index]);
    let a = number(0)?;
    let whole = |round| a.round_to_integral(round).value;
    Some(write(match op {
        Op::FAdd => (a + number(1)?).value,
        Op::FSub => (a - number(1)?).value,
        Op::FMul => (a * number(1)?).value,
        Op::FDiv => (a / number(1)?).value,
        Op::FRem => a.c_fmod(number(1)?).value,
        Op::FMin | Op::FMax => return Some(extreme(op, a, number(1)?)),
        Op::Fma => a.mul_add(number(1)?, number(2)?).value,
        Op::FMulAdd => {
            let unfused = write(((a * number(1)?).value + number(2)?).value);
            return arithmetic::<F>(Op::Fma, args).filter(|fused| *fused == unfused);
        }
        Op::FSqrt => return Some(square_root(a)),
        Op::FFloor => whole(Round::TowardNegative),
        Op::FCeil => whole(Round::TowardPositive),
        Op::FRoundToZero => whole(Round::TowardZero),
        Op::FRound => whole(Round::NearestTiesToAway),
        _ => whole(Round::NearestTiesToEven),
    }))
}

/// The number in a float, if that is specified. A NaN is one whatever its payload.
fn read<F: Float>(bits: &Bits) -> Option<F> {
    let number = F::from_bits(bits.value.to_u128()?);
    (bits.is_specified() || number.is_nan()).then_some(number)
}

/// The sign and the payload of a NaN are unspecified.
fn write<F: Float>(number: F) -> Bits {
    if number.is_nan() {
        Bits::new(F::BITS as u32, -1).blurred((!F::NAN.to_bits()).into())
    } else {
        Bits::new(F::BITS as u32, number.to_bits())
    }
}

fn widened<F: FloatConvert<Quad>>(bits: &Bits) -> Option<Quad> {
    Some(read::<F>(bits)?.convert(&mut false).value)
}

fn narrowed<F: Float>(number: Quad) -> Bits
where
    Quad: FloatConvert<F>,
{
    write::<F>(number.convert(&mut false).value)
}

/// The magnitude of a finite number, as digits times two to some power.
fn parts<F: Float>(number: F) -> (BigInt, i32) {
    if number.is_zero() {
        return (BigInt::ZERO, 0);
    }
    let power = number.ilogb() + 1 - F::PRECISION as i32;
    (number.abs().scalbn(-power).to_u128(128).value.into(), power)
}

/// The float nearest to `digits` times two to the `power`, which is not subnormal.
fn nearest<F: Float>(digits: &BigInt, power: i32) -> Bits {
    // Two digits beyond the float's, the last standing for all that follow, round as the rest would.
    let dropped = digits.bits().saturating_sub(F::PRECISION as u64 + 2);
    let is_inexact = digits.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let kept = (digits.abs() >> dropped).to_u128().expect("no float has so many digits");
    let size = F::from_u128(kept | u128::from(is_inexact)).value.scalbn(power + dropped as i32);
    write(if digits.is_negative() { -size } else { size })
}

fn square_root<F: Float>(number: F) -> Bits {
    if number.is_negative() && !number.is_zero() {
        return write(F::NAN);
    }
    if !number.is_finite_non_zero() {
        return write(number);
    }
    let (digits, power) = parts(number);
    let shift = 256 + (power & 1);
    let square = digits << shift;
    let root = square.sqrt();
    let is_inexact = &root * &root != square;
    nearest::<F>(&(root | BigInt::from(is_inexact)), (power - shift) / 2)
}

/// Of two zeros with different signs, either may come out.
fn extreme<F: Float>(op: Op, a: F, b: F) -> Bits {
    let takes_b = a.is_nan() || if op == Op::FMin { b < a } else { b > a };
    let is_open = a == b && a.to_bits() != b.to_bits();
    let sign = if is_open { BigInt::one() << (F::BITS - 1) } else { BigInt::ZERO };
    write(if takes_b { b } else { a }).blurred(sign)
}

fn compare(test: FloatCondition, a: Quad, b: Quad) -> bool {
    use FloatCondition::*;
    match a.partial_cmp(&b) {
        None => matches!(test, Ueq | Une | Ult | Ule | Ugt | Uge | Uno),
        Some(Less) => matches!(test, One | Olt | Ole | Ord | Une | Ult | Ule),
        Some(Equal) => matches!(test, Oeq | Ole | Oge | Ord | Ueq | Ule | Uge),
        Some(Greater) => matches!(test, One | Ogt | Oge | Ord | Une | Ugt | Uge),
    }
}
