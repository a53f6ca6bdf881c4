//! The operations on integers that have an instruction of their own width, and would take several
//! on whole words.

use tombolo_aarch64_isa::family::*;
use tombolo_aarch64_isa::opcode::*;
use tombolo_ir::{FunctionAttributes, Op, Type, Value};
use tombolo_target::Opcode;

use super::Preparer;
use crate::types::general_of;

impl Preparer<'_, '_> {
    pub(super) fn narrow(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        let (shape, constant) =
            (general_of(ty), args.last().and_then(|&it| self.editor.as_number(it)));
        Some(match (op, ty, constant) {
            (Op::ByteSwap, Type::I16, None) => self.pure(REV16_W, args, ty),
            (Op::Trunc, Type::I16, _) => self.fixed_point_half(args[0])?,
            (_, Type::I16, _) => return None,
            (Op::BitReverse, _, None) => self.pure(RBIT.at(shape)?, args, ty),
            (Op::FunnelLeft | Op::FunnelRight, _, None) if args[0] == args[1] => {
                let count =
                    if op == Op::FunnelLeft { self.editor.negate(args[2]) } else { args[2] };
                self.pure(ROR.at(shape)?, &[args[0], count], ty)
            }
            (_, Type::I64, _) => return None,
            (Op::FunnelLeft | Op::FunnelRight, _, Some(count)) if count & 31 != 0 => {
                let count =
                    self.number(if op == Op::FunnelLeft { -count & 31 } else { count & 31 });
                match args[0] == args[1] {
                    true => self.pure(ROR_IMM_W, &[args[0], count], ty),
                    false => self.pure(EXTR_W, &[args[0], args[1], count], ty),
                }
            }
            (Op::SDiv | Op::UDiv | Op::SRem | Op::URem, _, _) => {
                let quotient = self.quotient(matches!(op, Op::SDiv | Op::SRem), args, constant)?;
                if matches!(op, Op::SDiv | Op::UDiv) {
                    return Some(quotient);
                }
                let whole = self.editor.binary(Op::Mul, quotient, args[1]);
                self.editor.binary(Op::Sub, args[0], whole)
            }
            (Op::LShr, _, None) => self.pure(LSR_W, args, ty),
            (Op::AShr, _, None) => self.pure(ASR_W, args, ty),
            (Op::ByteSwap, _, None) => self.pure(REV_W, args, ty),
            (Op::LeadingZeros, _, None) => self.pure(CLZ_W, args, ty),
            (Op::TrailingZeros, _, None) => {
                let reversed = self.pure(RBIT_W, args, ty);
                self.pure(CLZ_W, &[reversed], ty)
            }
            _ => return None,
        })
    }

    /// clang writes `vcvth_n_s16_f16` as a conversion to 32 bits that is cut short, and means one
    /// that stops at the bounds of 16.
    fn fixed_point_half(&mut self, converted: Value) -> Option<Value> {
        let (Op::Intrinsic(..), &[row, half, bits]) = self.editor.producer(converted)? else {
            return None;
        };
        let op = match Opcode::new(self.editor.as_number(row)? as u16) {
            FCVTZS_FIXED_TO_W_H => FCVTZS_FIXED_H,
            FCVTZU_FIXED_TO_W_H => FCVTZU_FIXED_H,
            _ => return None,
        };
        (self.editor.as_number(bits)? <= 16).then(|| self.pure(op, &[half, bits], Type::I16))
    }

    /// A quotient of 32 bits. Legalisation does better by a power of two.
    fn quotient(&mut self, is_signed: bool, args: &[Value], divisor: Option<i64>) -> Option<Value> {
        let size = |it: i64| if is_signed { (it as i32).unsigned_abs() } else { it as u32 };
        if divisor.is_some_and(|it| size(it).count_ones() <= 1) {
            return None;
        }
        let is_small = self.editor.function().attributes().contains(FunctionAttributes::SMALL);
        let reciprocal = divisor
            .filter(|&it| it > 0 && !is_small)
            .and_then(|it| reciprocal(it as u64, is_signed));
        let Some((multiplier, shift)) = reciprocal else {
            return Some(self.pure(if is_signed { SDIV_W } else { UDIV_W }, args, Type::I32));
        };
        let (extend, down) = if is_signed { (Op::SExt, Op::AShr) } else { (Op::ZExt, Op::LShr) };
        let dividend = self.editor.resize(extend, args[0], Type::I64);
        let product = self.editor.with_number(Op::Mul, dividend, multiplier);
        let mut quotient = self.editor.with_number(down, product, shift);
        if is_signed {
            let sign = self.editor.with_number(Op::LShr, product, 63);
            quotient = self.editor.binary(Op::Add, quotient, sign);
        }
        Some(self.editor.resize(Op::ZExt, quotient, Type::I32))
    }
}

/// A multiplier below 2^32 and a shift that divide every 32-bit number by `divisor`, rounding down
/// (Granlund and Montgomery, 1994).
fn reciprocal(divisor: u64, is_signed: bool) -> Option<(i64, i64)> {
    let precision = if is_signed { 31 } else { 32 };
    let candidates = (32..64).map(|shift| ((1u64 << shift).div_ceil(divisor), shift));
    let mut close_enough =
        candidates.filter(|&(it, shift)| it * divisor - (1 << shift) <= 1 << (shift - precision));
    close_enough
        .next()
        .filter(|it| it.0 >> 32 == 0)
        .map(|(multiplier, shift)| (multiplier as i64, shift))
}

#[cfg(test)]
mod tests {
    #[test]
    fn reciprocals_divide_the_extremes() {
        for divisor in (3..2000)
            .chain([641, 1_000_000_007, 0x7fff_ffff])
            .filter(|it: &i64| it.count_ones() > 1)
        {
            let near = |limit: i64| {
                [limit, limit / divisor * divisor, limit / divisor * divisor - limit.signum()]
            };
            let (multiplier, shift) = super::reciprocal(divisor as u64, true).unwrap();
            for n in [i32::MIN.into(), i32::MAX.into(), -1, 1].map(near).concat() {
                assert_eq!(((n * multiplier) >> shift) + i64::from(n < 0), n / divisor);
            }
            let Some((multiplier, shift)) = super::reciprocal(divisor as u64, false) else {
                continue;
            };
            for n in near(u32::MAX.into()) {
                assert_eq!((n as u64 * multiplier as u64) >> shift, (n / divisor) as u64);
            }
        }
    }
}
