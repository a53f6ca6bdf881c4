//! The meaning of floating-point operations, by the host's IEEE arithmetic.
//!
//! Singles are computed as doubles and then rounded. A double has more than twice the digits, so
//! that rounds as one step would, for all but the fused multiply-add.

use std::cmp::Ordering::{Equal, Greater, Less};

use num_bigint::BigInt;
use num_traits::{FromPrimitive, One, ToPrimitive};

use super::bits::Bits;
use crate::{FloatCondition, Op};

/// Applies an operation with a result of `width` bits, if it is one that works on floats' values.
pub(super) fn evaluate(op: Op, args: &[Bits], width: u32) -> Option<Bits> {
    use Op::*;
    let number = |index: usize| read(&args[index]);
    let unary = |how: fn(f64) -> f64| Some(write(width, how(number(0)?)));
    let binary = |how: fn(f64, f64) -> f64| Some(write(width, how(number(0)?, number(1)?)));
    let all = || Some([number(0)?, number(1)?, number(2)?]);
    let result = match op {
        FAdd => binary(|a, b| a + b),
        FSub => binary(|a, b| a - b),
        FMul => binary(|a, b| a * b),
        FDiv => binary(|a, b| a / b),
        FRem => binary(|a, b| a % b),
        FMin | FMax => number(0).zip(number(1)).map(|(a, b)| extreme(op, a, b, width)),
        Fma => all().map(|numbers| fused(numbers, width)),
        FMulAdd => all().and_then(|[a, b, c]| {
            let unfused = write(width, read(&write(width, a * b))? + c);
            Some(unfused).filter(|unfused| *unfused == fused([a, b, c], width))
        }),
        FSqrt => unary(f64::sqrt),
        FFloor => unary(f64::floor),
        FCeil => unary(f64::ceil),
        FRoundToZero => unary(f64::trunc),
        FRound => unary(f64::round),
        FRoundEven => unary(f64::round_ties_even),
        FConvert => unary(|a| a),
        FCmp(test) => number(0).zip(number(1)).map(|(a, b)| Bits::flag(compare(test, a, b))),
        SToF | UToF => args[0].definite().ok().and_then(|bits| {
            let integer = if op == SToF { args[0].signed() } else { bits.clone() };
            Some(write(
                width,
                if width == 32 { integer.to_f32()?.into() } else { integer.to_f64()? },
            ))
        }),
        FToS | FToU => number(0).and_then(BigInt::from_f64).and_then(|exact| {
            let bits = Bits::new(width, exact.clone());
            (if op == FToS { bits.signed() == exact } else { bits.value == exact }).then_some(bits)
        }),
        _ => return None,
    };
    Some(result.unwrap_or_else(|| Bits::unspecified(width)))
}

/// The number in a float, if that is specified. A NaN is one whatever its payload.
fn read(bits: &Bits) -> Option<f64> {
    let known = bits.value.to_u64()?;
    let number =
        if bits.width == 32 { f32::from_bits(known as u32).into() } else { f64::from_bits(known) };
    (bits.is_specified() || number.is_nan()).then_some(number)
}

/// The nearest float. The sign and the payload of a NaN are unspecified.
fn write(width: u32, number: f64) -> Bits {
    match (width, number.is_nan()) {
        (32, false) => Bits::new(32, (number as f32).to_bits()),
        (_, false) => Bits::new(64, number.to_bits()),
        (32, true) => Bits::new(32, -1).blurred(0x803f_ffff_u32.into()),
        (_, true) => Bits::new(64, -1).blurred(0x8007_ffff_ffff_ffff_u64.into()),
    }
}

fn fused([a, b, c]: [f64; 3], width: u32) -> Bits {
    write(
        width,
        if width == 32 { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) },
    )
}

/// Of two zeros with different signs, either may come out.
fn extreme(op: Op, a: f64, b: f64, width: u32) -> Bits {
    let takes_b = a.is_nan() || if op == Op::FMin { b < a } else { b > a };
    let is_open = a == b && a.to_bits() != b.to_bits();
    let sign = if is_open { BigInt::one() << (width - 1) } else { BigInt::ZERO };
    write(width, if takes_b { b } else { a }).blurred(sign)
}

fn compare(test: FloatCondition, a: f64, b: f64) -> bool {
    use FloatCondition::*;
    match a.partial_cmp(&b) {
        None => matches!(test, Ueq | Une | Ult | Ule | Ugt | Uge | Uno),
        Some(Less) => matches!(test, One | Olt | Ole | Ord | Une | Ult | Ule),
        Some(Equal) => matches!(test, Oeq | Ole | Oge | Ord | Ueq | Ule | Uge),
        Some(Greater) => matches!(test, One | Ogt | Oge | Ord | Une | Ugt | Uge),
    }
}
