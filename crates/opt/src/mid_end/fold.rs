//! Works out an instruction's result from constant operands, and which edge a constant takes.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use tombolo_ir::{
    Block, Def, FloatCondition, Function, Inst, IntCondition, Linkage, Op, Type, Value,
};

use super::program::{Program, is_simple};
use crate::facts::mask;

/// The low `bits` bits of a number, with their sign.
#[inline]
pub(super) fn wrap(number: i64, bits: u32) -> i64 {
    number << (64 - bits) >> (64 - bits)
}

/// A value's definition, if it is a constant.
#[inline]
pub(super) fn constant(function: &Function, value: Value) -> Option<Def> {
    Some(function.def(value)).filter(|def| def.is_constant())
}

/// The only result of `inst`, if the constants that `known` gives for its operands settle it.
#[inline]
pub(super) fn evaluate(
    program: &Program<'_>,
    function: &Function,
    inst: Inst,
    known: impl Fn(Value) -> Option<Def>,
) -> Option<Def> {
    let (op, args) = (function.op(inst), function.args(inst));
    let first = known(*args.first()?)?;
    let from = function.ty(args[0]);
    let ty = function.results(inst).next().map(|result| function.ty(result))?;
    if function.results(inst).len() > 1 || !is_simple(from) || !is_simple(ty) {
        return None;
    }
    // Any number will do for what is unspecified.
    let settled = |def| if def == Def::Undefined { Def::Number(0) } else { def };
    let def = match (op, settled(first), args) {
        (Op::Select, Def::Number(truth), _) => return known(args[1 + usize::from(truth == 0)]),
        (Op::Load(access), Def::Symbol(symbol, offset), _) if access.is_plain() => {
            program.constant(symbol)?.read(offset, program.bytes(ty), ty)?
        }
        (_, Def::Number(number), [_]) => {
            Def::Number(unary(op, wrap(number, program.bits(from)), program.bits(from), ty)?)
        }
        (_, left, &[_, right]) => binary(program, op, from, left, settled(known(right)?))?,
        (Op::FunnelLeft | Op::FunnelRight, Def::Number(high), &[_, low, count]) => {
            let (Def::Number(low), Def::Number(count)) = (known(low)?, known(count)?) else {
                return None;
            };
            let (bits, unsigned) = (ty.bits(), |it: i64| u128::from(it as u64 & mask(ty.bits())));
            let count = (unsigned(count) % u128::from(bits)) as u32;
            let down = if op == Op::FunnelLeft { bits - count } else { count };
            Def::Number(((unsigned(high) << bits | unsigned(low)) >> down) as i64)
        }
        _ => return None,
    };
    Some(if let Def::Number(bits) = def { Def::Number(wrap(bits, program.bits(ty))) } else { def })
}

/// The index of the edge that leaves `block`, if the constants that `known` gives settle it.
pub(super) fn taken_edge(
    function: &Function,
    block: Block,
    known: impl Fn(Value) -> Option<Def>,
) -> Option<usize> {
    let (terminator, edges) = (function.terminator(block), function.edges(block));
    let op = function.op(terminator);
    if !matches!(op, Op::Branch | Op::Switch | Op::JumpTable) {
        return None;
    }
    let number = match known(function.args(terminator)[0])? {
        Def::Number(number) => number,
        Def::Undefined => 0,
        _ => return None,
    };
    match op {
        Op::Branch => Some(usize::from(number == 0)),
        Op::Switch => {
            let case = |edge: &tombolo_ir::Edge| function.as_number(edge.case()?);
            Some(edges.iter().position(|edge| case(edge) == Some(number)).unwrap_or(0))
        }
        _ => usize::try_from(number).ok().filter(|&index| index < edges.len()),
    }
}

fn unary(op: Op, number: i64, bits: u32, ty: Type) -> Option<i64> {
    let unsigned = number as u64 & mask(bits);
    Some(match op {
        Op::ZExt | Op::PtrToInt | Op::IntToPtr => unsigned as i64,
        Op::SExt | Op::Trunc | Op::Bitcast => number,
        Op::IsConstant => -1,
        Op::Abs => number.wrapping_abs(),
        Op::LeadingZeros => (unsigned.leading_zeros() - (64 - bits)).into(),
        Op::TrailingZeros => unsigned.trailing_zeros().min(bits).into(),
        Op::CountOnes => unsigned.count_ones().into(),
        Op::ByteSwap => (unsigned.swap_bytes() >> (64 - bits)) as i64,
        Op::BitReverse => (unsigned.reverse_bits() >> (64 - bits)) as i64,
        Op::FNeg => number ^ 1 << (bits - 1),
        Op::FAbs => (unsigned & mask(bits - 1)) as i64,
        Op::FFloor => float_bits(float(number, bits)?.floor(), bits)?,
        Op::FCeil => float_bits(float(number, bits)?.ceil(), bits)?,
        Op::FRoundToZero => float_bits(float(number, bits)?.trunc(), bits)?,
        Op::FRound => float_bits(float(number, bits)?.round(), bits)?,
        Op::FRoundEven => float_bits(float(number, bits)?.round_ties_even(), bits)?,
        Op::FSqrt => float_bits(float(number, bits)?.sqrt(), bits)?,
        Op::FConvert => float_bits(float(number, bits)?, ty.bits())?,
        // By way of a double, a single would be rounded twice.
        Op::SToF if ty == Type::F32 => (number as f32).to_bits().into(),
        Op::UToF if ty == Type::F32 => (unsigned as f32).to_bits().into(),
        Op::SToF => float_bits(number as f64, ty.bits())?,
        Op::UToF => float_bits(unsigned as f64, ty.bits())?,
        // What does not fit is unspecified. It saturates, as in GCC's folding.
        Op::FToS => {
            let greatest = mask(ty.bits() - 1) as i64;
            (float(number, bits)? as i64).clamp(!greatest, greatest)
        }
        Op::FToU => (float(number, bits)? as u64).min(mask(ty.bits())) as i64,
        _ => return None,
    })
}

fn binary(program: &Program<'_>, op: Op, ty: Type, left: Def, right: Def) -> Option<Def> {
    let flag = |holds: bool| Def::Number(-i64::from(holds));
    let moved = |offset: i32, bytes: i64| offset.checked_add(bytes.try_into().ok()?);
    let is_never_null = |def| match def {
        Def::Symbol(symbol, 0..) => program.symbols[symbol].linkage != Linkage::Weak,
        _ => matches!(def, Def::Slot(_, 0..)),
    };
    Some(match (op, left, right) {
        (Op::ICmp(test), Def::Number(a), Def::Number(b)) => {
            flag(compare(test, wrap(a, program.bits(ty)), wrap(b, program.bits(ty))))
        }
        (Op::FCmp(test), Def::Number(a), Def::Number(b)) => {
            flag(accepts(test, float(a, ty.bits())?.partial_cmp(&float(b, ty.bits())?)))
        }
        (Op::Offset, Def::Number(a), Def::Number(b)) => Def::Number(a.wrapping_add(b)),
        (_, Def::Number(a), Def::Number(b)) if ty.is_int() => Def::Number(integer(op, ty, a, b)?),
        (_, Def::Number(a), Def::Number(b)) if ty.is_float() => {
            // A double has so many more digits that a single's result is still rounded rightly.
            let (a, b) = (float(a, ty.bits())?, float(b, ty.bits())?);
            let exact = match op {
                Op::FAdd => a + b,
                Op::FSub => a - b,
                Op::FMul => a * b,
                Op::FDiv => a / b,
                _ => return None,
            };
            Def::Number(float_bits(exact, ty.bits())?)
        }
        (Op::Offset, Def::Symbol(symbol, at), Def::Number(by)) => {
            Def::Symbol(symbol, moved(at, by)?)
        }
        (Op::Offset, Def::Slot(slot, at), Def::Number(by)) => Def::Slot(slot, moved(at, by)?),
        (Op::ICmp(test), _, _) if !test.is_signed() => flag(test.accepts(match (left, right) {
            (Def::Symbol(a, x @ 0..), Def::Symbol(b, y @ 0..)) if a == b => x.cmp(&y),
            (Def::Slot(a, x @ 0..), Def::Slot(b, y @ 0..)) if a == b => x.cmp(&y),
            (_, Def::Number(0)) if is_never_null(left) => Greater,
            (Def::Number(0), _) if is_never_null(right) => Less,
            _ => return None,
        })),
        _ => return None,
    })
}

/// Compares two numbers that have their signs extended, which keeps their unsigned order too.
pub(super) fn compare(test: IntCondition, a: i64, b: i64) -> bool {
    test.accepts(if test.is_signed() { a.cmp(&b) } else { (a as u64).cmp(&(b as u64)) })
}

/// An operation on two integers of type `ty`, unless it is undefined or unspecified.
pub(super) fn integer(op: Op, ty: Type, a: i64, b: i64) -> Option<i64> {
    let (x, y) = (a as u64 & mask(ty.bits()), b as u64 & mask(ty.bits()));
    Some(match op {
        Op::SDiv => a.checked_div(b)?,
        Op::SRem => a.checked_rem(b)?,
        Op::UDiv => x.checked_div(y)? as i64,
        Op::URem => x.checked_rem(y)? as i64,
        Op::SMin => a.min(b),
        Op::SMax => a.max(b),
        Op::UMin => x.min(y) as i64,
        Op::UMax => x.max(y) as i64,
        _ => crate::simplify::fold(op, ty, a, b)?,
    })
}

pub(super) fn float(number: i64, bits: u32) -> Option<f64> {
    match bits {
        32 => Some(f32::from_bits(number as u32).into()),
        64 => Some(f64::from_bits(number as u64)),
        _ => None,
    }
}

/// Which NaN comes out is the target's business, so none is made here.
pub(super) fn float_bits(number: f64, bits: u32) -> Option<i64> {
    match bits {
        _ if number.is_nan() => None,
        32 => Some((number as f32).to_bits().into()),
        64 => Some(number.to_bits() as i64),
        _ => None,
    }
}

pub(super) fn accepts(test: FloatCondition, order: Option<Ordering>) -> bool {
    use FloatCondition::*;
    let (less, equal, greater) = match test {
        Oeq | Ueq => (false, true, false),
        One | Une => (true, false, true),
        Olt | Ult => (true, false, false),
        Ole | Ule => (true, true, false),
        Ogt | Ugt => (false, false, true),
        Oge | Uge => (false, true, true),
        Ord => (true, true, true),
        Uno => (false, false, false),
    };
    match order {
        Some(Less) => less,
        Some(Equal) => equal,
        Some(Greater) => greater,
        None => !matches!(test, Oeq | One | Olt | Ole | Ogt | Oge | Ord),
    }
}
