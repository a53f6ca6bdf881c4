//! Sees through the masks, extensions and shifts that an instruction can do on its way.

use tombolo_aarch64_isa::{Extend, Shape, Shift, opcode};
use tombolo_ir::{Op, Value};

use super::Rules;

pub(super) const LOW_WORD: i64 = 0xffff_ffff;

/// How the upper 32 bits of a word are known to follow from the lower.
#[derive(Clone, Copy, Default)]
pub(super) struct Upper {
    pub(super) is_zero: bool,
    pub(super) is_sign: bool,
}

/// The number of ones, if `mask` has only low ones and not all.
pub(super) fn low_ones(mask: i64) -> Option<i64> {
    (mask > 0 && mask & mask.wrapping_add(1) == 0).then(|| mask.trailing_ones().into())
}

impl Rules<'_, '_> {
    /// The operation, its operand and its constant, if it has those and can be folded.
    pub(super) fn with_number(&self, value: Value) -> Option<(Op, Value, i64)> {
        let (op, &[operand, number]) = self.cx.foldable(value)? else { return None };
        Some((op, operand, self.number(number)?))
    }

    /// The value that `value` extends, and how. Repeating an extension costs nothing, so it may
    /// have other uses.
    pub(super) fn extension(&self, value: Value) -> Option<(Value, Extend)> {
        let (op, args) = self.cx.producer(value)?;
        let extend = match (op, args.get(1).and_then(|&mask| self.number(mask))) {
            (Op::And, Some(0xff)) => Extend::Uxtb,
            (Op::And, Some(0xffff)) => Extend::Uxth,
            (Op::And, Some(LOW_WORD)) => Extend::Uxtw,
            (Op::SExtLow(8), _) => Extend::Sxtb,
            (Op::SExtLow(16), _) => Extend::Sxth,
            (Op::SExtLow(32), _) => Extend::Sxtw,
            _ => return None,
        };
        Some((args[0], extend))
    }

    /// A value with the bits of `value` that an operation of `shape` looks at.
    pub(super) fn within(&self, shape: Shape, value: Value) -> Value {
        match self.extension(value) {
            Some((source, Extend::Uxtw | Extend::Sxtw)) if shape == Shape::W => source,
            _ => value,
        }
    }

    pub(super) fn upper(&self, value: Value) -> Upper {
        let below = |bits: i64| Upper { is_zero: bits <= 32, is_sign: bits < 32 };
        if let Some(number) = self.number(value) {
            return Upper {
                is_zero: u32::try_from(number).is_ok(),
                is_sign: i32::try_from(number).is_ok(),
            };
        }
        let Some((op, args)) = self.cx.producer(value) else { return Upper::default() };
        match (op, args.get(1).and_then(|&number| self.number(number))) {
            (Op::And, Some(mask)) => below((64 - mask.leading_zeros()).into()),
            (Op::LShr, Some(count @ 32..64)) => below(64 - count),
            (Op::LoadUnsigned(_, bytes), _) => below((8 * bytes).into()),
            (Op::ZExt, _) => below(1),
            (Op::SExtLow(..=32) | Op::LoadSigned(_, ..=4) | Op::SExt, _)
            | (Op::AShr, Some(32..64)) => Upper { is_zero: false, is_sign: true },
            (Op::Intrinsic(..), _)
                if opcode::row(self.prepared_row(args)).syntax().contains(" {Wd}") =>
            {
                below(32)
            }
            _ => Upper::default(),
        }
    }

    /// The value, the shift and its count, if an operation of `shape` can make `value` by shifting.
    pub(super) fn shifted(&self, shape: Shape, value: Value) -> Option<(Value, Shift, i64)> {
        if let Some((Op::Intrinsic(..), args @ &[_, source, count])) = self.cx.foldable(value) {
            let is_rotation = self.prepared_row(args) == opcode::ROR_IMM_W && shape == Shape::W;
            return is_rotation.then(|| Some((source, Shift::Ror, self.number(count)?)))?;
        }
        if let Some((Op::FunnelLeft, &[high, low, count])) = self.cx.foldable(value) {
            return (high == low && shape == Shape::X)
                .then(|| Some((high, Shift::Ror, 64 - self.number(count)?)))?;
        }
        let (op, source, count) = self.with_number(value)?;
        let (is_wide, upper) = (shape == Shape::X, self.upper(source));
        let shift = match op {
            Op::Shl => Shift::Lsl,
            Op::LShr if is_wide || upper.is_zero => Shift::Lsr,
            Op::AShr if is_wide || upper.is_sign => Shift::Asr,
            _ => return None,
        };
        (0..shape.element_bits().into())
            .contains(&count)
            .then(|| (self.within(shape, source), shift, count))
    }

    /// The value, its extension and a count up to 4, if `value` is an extension that is then shifted.
    pub(super) fn extended(&self, value: Value) -> Option<(Value, Extend, i64)> {
        let (inner, count) = match self.with_number(value) {
            Some((Op::Shl, inner, count @ 0..=4)) => (inner, count),
            _ => (value, 0),
        };
        self.extension(inner).map(|(source, extend)| (source, extend, count))
    }
}
