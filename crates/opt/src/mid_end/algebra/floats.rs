//! The rules for floats that change no result. Most undo C's promotion of singles to doubles.

use tombolo_ir::{FloatCondition, Op, Type, Value};

use super::Algebra;
use crate::mid_end::fold::{accepts, float, float_bits};

impl Algebra<'_> {
    pub(super) fn float(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        use Op::*;
        match (op, args) {
            (FNeg, &[value]) => self.operand(FNeg, value),
            (FConvert, &[value]) if self.ty(value).bits() > ty.bits() => {
                self.narrow_float(value, ty)
            }
            (FFloor | FCeil | FRoundToZero | FRound | FRoundEven, &[value])
                if self.is_sole(value) =>
            {
                let single = self.as_single(value)?;
                let whole = self.editor.emit(op, &[single], Type::F32);
                Some(self.editor.emit(FConvert, &[whole], ty))
            }
            // The reciprocal of a power of two is exact.
            (FDiv, &[dividend, divisor]) => {
                let divisor = self.as_float(divisor)?;
                let is_power =
                    divisor.to_bits() << 12 == 0 && (1e-30..1e30).contains(&divisor.abs());
                let factor = self
                    .editor
                    .number(ty, float_bits(1.0 / divisor, ty.bits()).filter(|_| is_power)?);
                Some(self.editor.binary(FMul, dividend, factor))
            }
            _ => None,
        }
    }

    /// A double has so many more digits that one operation on singles still rounds as it would.
    fn narrow_float(&mut self, value: Value, ty: Type) -> Option<Value> {
        match self.editor.producer(value)? {
            (Op::FConvert, &[original]) => (self.ty(original) == ty).then_some(original),
            (op @ (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv), &[left, right])
                if ty == Type::F32 && self.is_sole(value) =>
            {
                let args = [self.as_single(left)?, self.as_single(right)?];
                Some(self.editor.emit(op, &args, ty))
            }
            _ => None,
        }
    }

    pub(super) fn compare_floats(
        &mut self,
        test: FloatCondition,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        use FloatCondition::*;
        let is_magnitude = self.operand(Op::FAbs, left).is_some();
        let holds = match (self.as_float(left), self.as_float(right)) {
            (Some(nan), _) | (_, Some(nan)) if nan.is_nan() => accepts(test, None),
            (_, Some(0.0)) if is_magnitude && matches!(test, Olt | Uge) => test == Uge,
            _ => {
                let args = [self.as_single(left)?, self.as_single(right)?];
                return Some(self.editor.emit(Op::FCmp(test), &args, Type::I1));
            }
        };
        Some(self.editor.number(Type::I1, -i64::from(holds)))
    }

    fn as_float(&self, value: Value) -> Option<f64> {
        float(self.editor.as_number(value)?, self.ty(value).bits())
    }

    /// The single that a double is equal to. A subnormal one might be flushed to zero.
    fn as_single(&mut self, double: Value) -> Option<Value> {
        match self.as_float(double) {
            _ if self.ty(double) != Type::F64 => None,
            Some(number) => (f64::from(number as f32) == number && !(number as f32).is_subnormal())
                .then(|| self.editor.number(Type::F32, (number as f32).to_bits().into())),
            None => self.operand(Op::FConvert, double).filter(|&it| self.ty(it) == Type::F32),
        }
    }
}
