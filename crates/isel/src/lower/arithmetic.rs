//! Expands comparisons of several words, and the arithmetic that is made of comparisons.

use smallvec::smallvec;
use tombolo_ir::{IntCondition, Op, Type, Value};

use super::{Lowering, Values, int};
use crate::Error;

impl Lowering<'_> {
    fn compare(
        &mut self,
        condition: IntCondition,
        left: Value,
        right: Value,
    ) -> Result<Value, Error> {
        self.emit(Op::ICmp(condition), &[left, right], Type::I1)
    }

    pub(super) fn compare_with(
        &mut self,
        condition: IntCondition,
        left: Value,
        right: i64,
    ) -> Result<Value, Error> {
        let right = self.editor.number(self.editor.ty(left), right);
        self.compare(condition, left, right)
    }

    /// Compares the top words and the rest apart, so that a branch on it can stop at the first.
    pub(super) fn compare_wide(
        &mut self,
        condition: IntCondition,
        left: Value,
        right: Value,
    ) -> Result<Option<Value>, Error> {
        use IntCondition::*;
        let (ty, word) = (self.editor.ty(left), self.word);
        if ty.bits() <= word.bits() {
            return Ok(None);
        }
        let padded = self.padded(ty);
        let rest = int(padded.bits() - word.bits())?;
        // Words that are or-ed together need no branch at all.
        if condition.is_equality() && (self.editor.as_number(right) == Some(0) || rest != word) {
            return Ok(None);
        }
        let extend = if condition.is_signed() { Op::SExt } else { Op::ZExt };
        let [left, right] = [left, right].map(|value| self.editor.resize(extend, value, padded));
        let [top_left, top_right] = [left, right].map(|value| self.field(value, rest.bits(), word));
        let [rest_left, rest_right] = [left, right].map(|value| self.field(value, 0, rest));
        let mut tops = |condition| self.editor.compare(condition, top_left, top_right);
        let (strict, loose) = match condition {
            Slt | Sle => (Slt, Sle),
            Sgt | Sge => (Sgt, Sge),
            Ult | Ule => (Ult, Ule),
            Ugt | Uge => (Ugt, Uge),
            Eq | Ne => {
                let tops = tops(condition);
                let rests = self.editor.compare(condition, rest_left, rest_right);
                return Ok(Some(self.editor.binary(
                    if condition == Eq { Op::And } else { Op::Or },
                    rests,
                    tops,
                )));
            }
        };
        if let (Ult | Uge, Some(0)) | (Ule | Ugt, Some(-1)) =
            (condition.unsigned(), self.editor.as_number(rest_right))
        {
            return Ok(Some(self.editor.compare(condition, top_left, top_right)));
        }
        if self.context.target.supports(Op::WideCmp(condition)) {
            return Ok(None);
        }
        let [decided, undecided] =
            [strict, loose].map(|condition| self.editor.compare(condition, top_left, top_right));
        let rests = self.compare(condition.unsigned(), rest_left, rest_right)?;
        let by_rest = self.editor.binary(Op::And, undecided, rests);
        Ok(Some(self.editor.binary(Op::Or, decided, by_rest)))
    }

    /// An operation with one result that is a few simpler ones.
    pub(super) fn compound(&mut self, op: Op, args: &[Value], ty: Type) -> Result<Value, Error> {
        let (left, right) = (args[0], args[args.len() - 1]);
        let (is_chosen, chosen, otherwise) = match op {
            Op::SMulHigh | Op::UMulHigh => {
                let product = self.full_product(op == Op::SMulHigh, left, right)?;
                return Ok(self.field(product, ty.bits(), ty));
            }
            Op::SExtLow(bits) => {
                let low = self.field(left, 0, int(bits.into())?);
                return Ok(self.editor.resize(Op::SExt, low, ty));
            }
            Op::SMin => (self.compare(IntCondition::Sgt, left, right)?, right, left),
            Op::SMax => (self.compare(IntCondition::Slt, left, right)?, right, left),
            Op::UMin => (self.compare(IntCondition::Ugt, left, right)?, right, left),
            Op::UMax => (self.compare(IntCondition::Ult, left, right)?, right, left),
            Op::Abs => {
                (self.compare_with(IntCondition::Slt, left, 0)?, self.editor.negate(left), left)
            }
            Op::UAddSat | Op::USubSat => {
                let (checked, bound) =
                    if op == Op::UAddSat { (Op::UAddOverflow, -1) } else { (Op::USubOverflow, 0) };
                let [wrapped, overflows] = self.checked(checked, left, right)?;
                (overflows, self.editor.number(ty, bound), wrapped)
            }
            _ => {
                let checked = if op == Op::SAddSat { Op::SAddOverflow } else { Op::SSubOverflow };
                let [wrapped, overflows] = self.checked(checked, left, right)?;
                // The wrapped result has the sign that the bound has not.
                let sign = self.editor.with_number(Op::AShr, wrapped, i64::from(ty.bits()) - 1);
                let one = self.editor.number(ty, 1);
                let least = self.editor.with_number(Op::Shl, one, i64::from(ty.bits()) - 1);
                (overflows, self.editor.binary(Op::Xor, sign, least), wrapped)
            }
        };
        Ok(self.editor.select(is_chosen, chosen, otherwise))
    }

    /// The wrapped result, and whether it is wrong.
    pub(super) fn checked(
        &mut self,
        op: Op,
        left: Value,
        right: Value,
    ) -> Result<[Value; 2], Error> {
        let ty = self.editor.ty(left);
        if let Op::SMulOverflow | Op::UMulOverflow = op {
            let is_signed = op == Op::SMulOverflow;
            let product = self.full_product(is_signed, left, right)?;
            let [low, high] = [0, ty.bits()].map(|shift| self.field(product, shift, ty));
            let expected = match is_signed {
                true => self.editor.with_number(Op::AShr, low, i64::from(ty.bits()) - 1),
                false => self.editor.number(ty, 0),
            };
            return Ok([low, self.compare(IntCondition::Ne, high, expected)?]);
        }
        let is_sum = matches!(op, Op::SAddOverflow | Op::UAddOverflow);
        let wrapped = self.editor.binary(if is_sum { Op::Add } else { Op::Sub }, left, right);
        let overflows = match op {
            Op::UAddOverflow => self.compare(IntCondition::Ult, wrapped, left)?,
            Op::USubOverflow => self.compare(IntCondition::Ult, left, right)?,
            _ => {
                let changed = self.editor.binary(Op::Xor, wrapped, left);
                let could_not =
                    self.editor.binary(Op::Xor, if is_sum { wrapped } else { left }, right);
                let both = self.editor.binary(Op::And, changed, could_not);
                self.compare_with(IntCondition::Slt, both, 0)?
            }
        };
        Ok([wrapped, overflows])
    }

    /// The product at twice the width.
    fn full_product(&mut self, is_signed: bool, left: Value, right: Value) -> Result<Value, Error> {
        let double = int(2 * self.editor.ty(left).bits())?;
        let extend = if is_signed { Op::SExt } else { Op::ZExt };
        let [left, right] = [left, right].map(|value| self.editor.emit(extend, &[value], double));
        Ok(self.editor.binary(Op::Mul, left, right))
    }

    /// An operation on several words as one on their concatenation, since the input's words need
    /// not be the target's.
    pub(super) fn on_joined_words(&mut self, op: Op, args: &[Value]) -> Result<Values, Error> {
        let part = self.editor.ty(args[0]);
        let shifts = |count: usize| (0..count as u32).map(move |index| index * part.bits());
        let (left, right) = args.split_at(args.len() / 2);
        let whole = int(part.bits().saturating_mul(left.len() as u32))?;
        let [left, right] = [left, right].map(|words| {
            let parts = words.iter().zip(shifts(words.len()));
            let joined =
                parts.fold(None, |sum, (&word, shift)| Some(self.insert(sum, word, shift, whole)));
            joined.expect("a number has a word")
        });
        let result = match op {
            Op::WideCmp(condition) => return Ok(smallvec![self.compare(condition, left, right)?]),
            Op::WideAdd => self.editor.binary(Op::Add, left, right),
            Op::WideSub => self.editor.binary(Op::Sub, left, right),
            _ => self.full_product(op == Op::WideSMul, left, right)?,
        };
        let count = self.editor.ty(result).bits() / part.bits();
        Ok(shifts(count as usize).map(|shift| self.field(result, shift, part)).collect())
    }
}
