//! Expands shifts of several words, rotations, bit counts and reversals.

use tombolo_ir::{Hints, IntCondition, Op, Type, Value};

use super::{Lowering, int, mode};
use crate::Error;

impl Lowering<'_> {
    /// A shift of more than a word by a count that is not constant.
    pub(super) fn shift_wide(
        &mut self,
        op: Op,
        value: Value,
        count: Value,
    ) -> Result<Option<Value>, Error> {
        let ty = self.editor.ty(value);
        if ty.bits() <= self.word.bits() || self.editor.as_number(count).is_some() {
            return Ok(None);
        }
        let (padded, count) = (self.padded(ty), self.field(count, 0, Type::I32));
        if padded.bits() == 2 * self.word.bits() {
            let (name, extend) = match op {
                Op::Shl => ("ashl", Op::ZExt),
                Op::LShr => ("lshr", Op::ZExt),
                _ => ("ashr", Op::SExt),
            };
            let value = self.editor.resize(extend, value, padded);
            let shifted =
                self.call_routine(&format!("__{name}{}3", mode(padded)), &[value, count], padded)?;
            return Ok(Some(self.field(shifted, 0, ty)));
        }
        // libgcc has nothing wider: shift by each bit of the count in turn.
        let mut value = value;
        for step in (0..).map(|bit| 1 << bit).take_while(|&step| step < i64::from(ty.bits())) {
            let bit = self.editor.with_number(Op::And, count, step);
            let is_set = self.editor.compare_with(IntCondition::Ne, bit, 0);
            let shifted = self.editor.with_number(op, value, step);
            value = self.editor.select(is_set, shifted, value);
        }
        Ok(Some(value))
    }

    /// Leaves only `FunnelLeft` of whole words, by a constant between 0 and the width.
    pub(super) fn funnel(
        &mut self,
        op: Op,
        high: Value,
        low: Value,
        count: Value,
    ) -> Result<Option<Value>, Error> {
        let ty = self.editor.ty(high);
        let bits = i64::from(ty.bits());
        let unshifted = if op == Op::FunnelLeft { high } else { low };
        if bits == 1 {
            return Ok(Some(unshifted));
        }
        if let Some(count) = self.editor.as_number(count).filter(|&count| count >= 0) {
            let left = if op == Op::FunnelLeft { count % bits } else { bits - count % bits };
            return Ok(Some(if count % bits == 0 {
                unshifted
            } else if ty == self.padded(ty) {
                let left = self.editor.number(ty, left);
                self.editor.emit(Op::FunnelLeft, &[high, low, left], ty)
            } else {
                let high = self.editor.with_number(Op::Shl, high, left);
                let low = self.editor.with_number(Op::LShr, low, bits - left);
                self.editor.binary(Op::Or, high, low)
            }));
        }
        let width = self.editor.number(ty, bits);
        let count = self.apply(Op::URem, &[count, width])?;
        let (forward, backward, other) = match op {
            Op::FunnelLeft => (Op::Shl, Op::LShr, low),
            _ => (Op::LShr, Op::Shl, high),
        };
        let kept = self.apply(forward, &[unshifted, count])?;
        let (other, remaining) = if high == low && ty.bits().is_power_of_two() {
            let negated = self.editor.negate(count);
            (other, self.editor.with_number(Op::And, negated, bits - 1))
        } else {
            // Two steps, so that a count of zero shifts everything out.
            let most = self.editor.number(ty, bits - 1);
            (self.editor.with_number(backward, other, 1), self.editor.binary(Op::Sub, most, count))
        };
        let entering = self.apply(backward, &[other, remaining])?;
        Ok(Some(self.editor.binary(Op::Or, kept, entering)))
    }

    pub(super) fn count_bits(
        &mut self,
        op: Op,
        value: Value,
        hints: Hints,
    ) -> Result<Option<Value>, Error> {
        let (ty, word) = (self.editor.ty(value), self.word);
        if ty == word && self.context.target.supports(op) {
            return Ok(None);
        }
        let padded = self.padded(ty);
        let spare = i64::from(padded.bits() - ty.bits());
        let mut value = self.editor.resize(Op::ZExt, value, padded);
        if spare != 0 && op != Op::CountOnes {
            // A one just past the value's last bit ends the count there.
            let one = self.editor.number(padded, 1);
            let stop = if op == Op::LeadingZeros { spare - 1 } else { ty.bits().into() };
            let stop = self.editor.with_number(Op::Shl, one, stop);
            if op == Op::LeadingZeros {
                value = self.editor.with_number(Op::Shl, value, spare);
            }
            value = self.editor.binary(Op::Or, value, stop);
        }
        let mut shifts: Vec<u32> = (0..padded.bits()).step_by(word.bits() as usize).collect();
        if op == Op::TrailingZeros {
            shifts.reverse();
        }
        // The words that matter least come first; each later one that is not zero decides.
        let may_be_zero = spare == 0 && !hints.contains(Hints::NOT_ZERO);
        let mut total = (may_be_zero && op != Op::CountOnes)
            .then(|| self.editor.number(word, ty.bits().into()));
        for (index, &shift) in shifts.iter().enumerate() {
            let part = self.field(value, shift, word);
            let count = self.count_in_word(op, part)?;
            total = Some(if op == Op::CountOnes {
                total.map_or(count, |total| self.editor.binary(Op::Add, total, count))
            } else {
                let skipped = (shifts.len() - 1 - index) as i64 * i64::from(word.bits());
                let count = self.editor.with_number(Op::Add, count, skipped);
                let decides = self.editor.compare_with(IntCondition::Ne, part, 0);
                total.map_or(count, |total| self.editor.select(decides, count, total))
            });
        }
        Ok(total.map(|total| self.editor.resize(Op::ZExt, total, ty)))
    }

    /// A count whose value for the zeros of zero does not matter.
    fn count_in_word(&mut self, op: Op, value: Value) -> Result<Value, Error> {
        if self.context.target.supports(op) {
            return Ok(self.editor.emit(op, &[value], self.word));
        }
        let name = match op {
            Op::LeadingZeros => "clz",
            Op::TrailingZeros => "ctz",
            _ => "popcount",
        };
        let count =
            self.call_routine(&format!("__{name}{}2", mode(self.word)), &[value], Type::I32)?;
        Ok(self.editor.resize(Op::ZExt, count, self.word))
    }

    pub(super) fn reverse(&mut self, op: Op, value: Value) -> Result<Option<Value>, Error> {
        let (ty, word) = (self.editor.ty(value), self.word);
        if ty == word && op == Op::ByteSwap && self.context.target.supports(op) {
            return Ok(None);
        }
        let padded = self.padded(ty);
        let mut reversed = None;
        for shift in (0..padded.bits()).step_by(word.bits() as usize) {
            let part = self.field(value, shift, word);
            let part = self.reverse_word(op, part);
            reversed =
                Some(self.insert(reversed, part, padded.bits() - word.bits() - shift, padded));
        }
        let result = int(ty.bits())?;
        Ok(reversed.map(|reversed| self.field(reversed, padded.bits() - ty.bits(), result)))
    }

    /// Exchanges neighbouring groups of bits, at each size from half a word down.
    fn reverse_word(&mut self, op: Op, mut value: Value) -> Value {
        let mut group = self.word.bits() / 2;
        if self.context.target.supports(Op::ByteSwap) {
            value = self.editor.emit(Op::ByteSwap, &[value], self.word);
            group = 4;
        }
        while group >= if op == Op::ByteSwap { 8 } else { 1 } {
            let lower_groups = (u64::MAX / ((1 << group) + 1)) as i64;
            let lower = self.editor.with_number(Op::And, value, lower_groups);
            let raised = self.editor.with_number(Op::Shl, lower, group.into());
            let lowered = self.editor.with_number(Op::LShr, value, group.into());
            let lowered = self.editor.with_number(Op::And, lowered, lower_groups);
            value = self.editor.binary(Op::Or, raised, lowered);
            group /= 2;
        }
        value
    }
}
