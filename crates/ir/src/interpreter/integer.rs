//! The meaning of the operations on integers and pointers that have no effect.

use num_bigint::{BigInt, Sign};
use num_traits::{One, Signed, Zero};
use smallvec::{SmallVec, smallvec};

use super::bits::{Bits, signed, wrap};
use super::{Cause, Step};
use crate::{Hints, IntCondition, Op};

pub(super) type Results = SmallVec<[Bits; 2]>;

/// Applies an operation. `widths` are those of its results.
pub(super) fn evaluate(op: Op, hints: Hints, args: &[Bits], widths: &[u32]) -> Step<Results> {
    if matches!(op, Op::SDiv | Op::UDiv | Op::SRem | Op::URem) {
        check_division(op, &args[0], &args[1])?;
    }
    if op == Op::Split {
        let word =
            |index| Bits::moved(widths[0], args, |bits| bits[0] >> (index as u32 * widths[0]));
        return Ok((0..widths.len()).map(word).collect());
    }
    let is_specified = args.iter().all(Bits::is_specified);
    let mut results = match bitwise(op, args, widths[0]) {
        Some(result) => smallvec![result],
        None if is_specified => arithmetic(op, args),
        None => widths.iter().map(|&width| Bits::unspecified(width)).collect(),
    };
    if !hints.is_empty() && is_specified && !hints_hold(op, hints, args, &results[0]) {
        results[0] = Bits::unspecified(widths[0]);
    }
    Ok(results)
}

fn check_division(op: Op, dividend: &Bits, divisor: &Bits) -> Step {
    let least = BigInt::one() << (dividend.width - 1);
    let may_be_least = (&dividend.value ^ least) & !&dividend.unspecified == BigInt::ZERO;
    let overflows =
        matches!(op, Op::SDiv | Op::SRem) && may_be_least && divisor.signed() == (-1).into();
    if divisor.definite()?.is_zero() || overflows { Err(Cause::Division) } else { Ok(()) }
}

/// The operations whose result may be specified in part even where an operand is not.
fn bitwise(op: Op, args: &[Bits], width: u32) -> Option<Bits> {
    use Op::*;
    let (a, last) = (&args[0], &args[args.len() - 1]);
    let either = || &a.unspecified | &last.unspecified;
    // A carry takes what is unspecified to all higher bits.
    let with_carries = |number| Bits::new(width, number).blurred(either() | -either());
    let count = || u32::try_from(last.definite().ok()?).ok();
    Some(match op {
        Add => with_carries(&a.value + &last.value),
        Sub => with_carries(&a.value - &last.value),
        Mul => with_carries(&a.value * &last.value),
        Offset => with_carries(&a.value + last.signed()),
        And => {
            let may_be_set = |bits: &Bits| &bits.value | &bits.unspecified;
            Bits::new(width, &a.value & &last.value)
                .blurred(either() & may_be_set(a) & may_be_set(last))
        }
        Or => {
            let ones = &a.value | &last.value;
            Bits::new(width, ones.clone()).blurred(either() & !ones)
        }
        Xor => Bits::new(width, &a.value ^ &last.value).blurred(either()),
        Shl | LShr | AShr => match count().filter(|&count| count < width) {
            None => Bits::unspecified(width),
            Some(count) => Bits::moved(width, args, |bits| match op {
                Shl => bits[0] << count,
                LShr => bits[0] >> count,
                _ => signed(bits[0], width) >> count,
            }),
        },
        FunnelLeft | FunnelRight => {
            let count = u32::try_from(last.definite().ok()? % width).ok()?;
            let down = if op == FunnelLeft { width - count } else { count };
            Bits::moved(width, args, |bits| (bits[0] << width | bits[1]) >> down)
        }
        ByteSwap => Bits::moved(width, args, |bits| {
            let mut bytes = bits[0].to_bytes_le().1;
            bytes.resize(width as usize / 8, 0);
            BigInt::from_bytes_be(Sign::Plus, &bytes)
        }),
        BitReverse => Bits::moved(width, args, |bits| {
            (0..width)
                .fold(BigInt::ZERO, |high, bit| (high << 1) + u8::from(bits[0].bit(bit.into())))
        }),
        ZExt | Trunc | Bitcast | PtrToInt | IntToPtr => {
            Bits::moved(width, args, |bits| bits[0].clone())
        }
        Join => Bits::moved(width, args, |words| {
            words.iter().rev().fold(BigInt::ZERO, |high, &word| high << a.width | word)
        }),
        SExt => Bits::moved(width, args, |bits| signed(bits[0], a.width)),
        SExtLow(kept) => Bits::moved(width, args, |bits| {
            signed(&wrap(bits[0].clone(), kept.into()), kept.into())
        }),
        FNeg | FAbs | FCopySign => {
            let sign = BigInt::one() << (width - 1);
            let mut result = Bits::moved(width, args, |bits| match op {
                FNeg => bits[0].clone(),
                FAbs => bits[0] & !&sign,
                _ => bits[0] & !&sign | bits[1] & &sign,
            });
            if op == FNeg {
                result.value ^= sign & !&result.unspecified;
            }
            result
        }
        Select if a.is_specified() => args[if a.value.is_one() { 1 } else { 2 }].clone(),
        Select => args[1].clone().blurred(&last.unspecified | (&args[1].value ^ &last.value)),
        ICmp(test) if test.is_equality() && !((&a.value ^ &last.value) & !either()).is_zero() => {
            Bits::flag(test == IntCondition::Ne)
        }
        _ => return None,
    })
}

/// The operations on whole numbers, which are all specified.
fn arithmetic(op: Op, args: &[Bits]) -> Results {
    use Op::*;
    let width = args[0].width;
    let is_signed = match op {
        ICmp(test) | WideCmp(test) => test.is_signed(),
        SMulHigh | SDiv | SRem | SMin | SMax | Abs | SAddSat | SSubSat | WideSMul => true,
        _ => matches!(op, SAddOverflow | SSubOverflow | SMulOverflow),
    };
    // Operations on words join each half of their operands into one number.
    let (a, b) = args.split_at(args.len().div_ceil(2));
    let (a, b) = (joined(a, is_signed), joined(b, is_signed));
    let least = if is_signed { -BigInt::one() << (width - 1) } else { BigInt::ZERO };
    let greatest = &least + (BigInt::one() << width) - 1;

    let one = |number: BigInt| smallvec![Bits::new(width, number)];
    let words = |number: BigInt, count| {
        (0..count as u32).map(|it| Bits::new(width, &number >> (it * width))).collect()
    };
    let with_overflow = |exact: BigInt| {
        let overflows = Bits::flag(exact < least || exact > greatest);
        smallvec![Bits::new(width, exact), overflows]
    };
    match op {
        SMulHigh | UMulHigh => one((a * b) >> width),
        SDiv | UDiv => one(a / b),
        SRem | URem => one(a % b),
        SMin | UMin => one(a.min(b)),
        SMax | UMax => one(a.max(b)),
        Abs => one(a.abs()),
        SAddSat | UAddSat => one((a + b).clamp(least, greatest)),
        SSubSat | USubSat => one((a - b).clamp(least, greatest)),
        SAddOverflow | UAddOverflow => with_overflow(a + b),
        SSubOverflow | USubOverflow => with_overflow(a - b),
        SMulOverflow | UMulOverflow => with_overflow(a * b),
        LeadingZeros => one((u64::from(width) - a.bits()).into()),
        TrailingZeros => one(a.trailing_zeros().unwrap_or(width.into()).into()),
        CountOnes => one(a.magnitude().count_ones().into()),
        ICmp(test) | WideCmp(test) => smallvec![Bits::flag(test.accepts(a.cmp(&b)))],
        WideAdd => words(a + b, args.len() / 2),
        WideSub => words(a - b, args.len() / 2),
        WideSMul | WideUMul => words(a * b, 2),
        _ => unreachable!("{op:?} is not an operation on whole numbers"),
    }
}

/// The number in these words, least significant first.
fn joined(words: &[Bits], is_signed: bool) -> BigInt {
    let Some((top, lower)) = words.split_last() else { return BigInt::ZERO };
    let top = if is_signed { top.signed() } else { top.value.clone() };
    lower.iter().rev().fold(top, |high, word| (high << word.width) + &word.value)
}

/// Whether the hints tell the truth. A hint says nothing of an operation that it does not suit.
fn hints_hold(op: Op, hints: Hints, args: &[Bits], result: &Bits) -> bool {
    use Op::*;
    if !result.is_specified() {
        return true;
    }
    let (a, b) = (&args[0], &args[args.len() - 1]);
    let count = || u32::try_from(&b.value).expect("a longer shift is unspecified");
    let fits = |read: fn(&Bits) -> BigInt| match op {
        Add => read(a) + read(b) == read(result),
        Sub => read(a) - read(b) == read(result),
        Mul => read(a) * read(b) == read(result),
        Shl => read(a) << count() == read(result),
        Trunc => read(a) == read(result),
        _ => true,
    };
    hints.iter().all(|hint| match (hint, op) {
        (Hints::NO_SIGNED_WRAP, _) => fits(Bits::signed),
        (Hints::NO_UNSIGNED_WRAP, _) => fits(|bits| bits.value.clone()),
        (Hints::EXACT, SDiv) => result.signed() * b.signed() == a.signed(),
        (Hints::EXACT, UDiv) => &result.value * &b.value == a.value,
        (Hints::EXACT, LShr | AShr) => wrap(a.value.clone(), count()).is_zero(),
        (Hints::DISJOINT, Or) => (&a.value & &b.value).is_zero(),
        (Hints::NOT_NEGATIVE, ZExt) => !a.signed().is_negative(),
        (Hints::NOT_ZERO, LeadingZeros | TrailingZeros) => !a.value.is_zero(),
        _ => true,
    })
}
