//! Comparisons and selects. A comparison with a number ends up strict, and as narrow as it can be.

use tombolo_ir::{Def, IntCondition, Op, Type, Value};

use super::Algebra;
use crate::facts::mask;
use crate::mid_end::fold::{self, wrap};
use crate::mid_end::range::Range;

impl Algebra<'_> {
    pub(super) fn compare(
        &mut self,
        test: IntCondition,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        if let Some(number) = self.editor.as_number(right).filter(|_| self.ty(left).is_int()) {
            return self.compare_with_number(test, left, number);
        }
        let ((extend, left), (other, right)) = (self.extension(left)?, self.extension(right)?);
        let test = if extend == Op::ZExt { test.unsigned() } else { test };
        (extend == other && self.ty(left) == self.ty(right))
            .then(|| self.emit(Op::ICmp(test), &[left, right], Type::I1))
    }

    fn emit_test(&mut self, test: IntCondition, left: Value, number: i64) -> Value {
        let right = self.editor.number(self.ty(left), number);
        self.emit(Op::ICmp(test), &[left, right], Type::I1)
    }

    fn compare_with_number(
        &mut self,
        test: IntCondition,
        left: Value,
        number: i64,
    ) -> Option<Value> {
        use IntCondition::*;
        let bits = self.ty(left).bits();
        let range = Range::of_facts(bits, self.editor.facts(left));
        if let Some(holds) = range.decide(test, &Range::of_number(bits, number)) {
            return Some(self.editor.number(Type::I1, -i64::from(holds)));
        }
        // The bounds of the type are out of the way now, so the numbers cannot wrap.
        let simpler = match (test, number) {
            _ if bits == 1 => {
                let holds_if_set = fold::compare(test, -1, number);
                return Some(if holds_if_set {
                    left
                } else {
                    self.emit_with_number(Op::Xor, left, -1)
                });
            }
            (Ult, 1) => (Eq, 0),
            (Ugt, 0) => (Ne, 0),
            (Sle, _) => (Slt, number.wrapping_add(1)),
            (Ule, _) => (Ult, number.wrapping_add(1)),
            (Sge, _) => (Sgt, number.wrapping_sub(1)),
            (Uge, _) => (Ugt, number.wrapping_sub(1)),
            _ => return self.look_through(test, left, number),
        };
        Some(self.emit_test(simpler.0, left, simpler.1))
    }

    /// Compares what `value` is made from instead.
    fn look_through(&mut self, test: IntCondition, value: Value, number: i64) -> Option<Value> {
        if let Some((extend, narrow)) = self.extension(value) {
            let bits = self.ty(narrow).bits();
            let (fits, test) = match extend {
                Op::ZExt => (number as u64 <= mask(bits), test.unsigned()),
                _ => (wrap(number, bits) == number, test),
            };
            return fits.then(|| self.emit_test(test, narrow, number));
        }
        let (op, args) = self.editor.producer(value)?;
        if let (Op::Select, &[flag, yes, no]) = (op, args) {
            let holds = |arm| Some(fold::compare(test, self.editor.as_number(arm)?, number));
            return Some(match (holds(yes)?, holds(no)?) {
                (true, false) => flag,
                (false, true) => self.emit_with_number(Op::Xor, flag, -1),
                (both, _) => self.editor.number(Type::I1, -i64::from(both)),
            });
        }
        let &[left, right] = args else { return None };
        let (operand, ty) = (self.editor.as_number(right), self.ty(value));
        Some(match (op, operand) {
            _ if !test.is_equality() => return None,
            (Op::And, Some(bit))
                if bit == number && (bit as u64 & mask(ty.bits())).is_power_of_two() =>
            {
                self.emit_test(test.inverse(), value, 0)
            }
            _ if !self.is_sole(value) => return None,
            (Op::Add, Some(addend)) => self.emit_test(test, left, number.wrapping_sub(addend)),
            (Op::Xor, Some(flipped)) => self.emit_test(test, left, number ^ flipped),
            (Op::Sub, None) if number == 0 => self.emit(Op::ICmp(test), &[left, right], Type::I1),
            // A bit field is tested where it lies.
            (Op::And, Some(field)) if number == 0 && self.is_sole(left) => {
                let (whole, count) = self.applied(Op::LShr, left)?;
                let field = fold::integer(Op::Shl, ty, field, count)?;
                let masked = self.emit_with_number(Op::And, whole, field);
                self.emit_test(test, masked, 0)
            }
            _ => return None,
        })
    }

    pub(super) fn select(&mut self, flag: Value, yes: Value, no: Value) -> Option<Value> {
        let (function, ty) = (self.editor.function(), self.ty(yes));
        match (function.def(yes), function.def(no)) {
            (_, Def::Undefined) => Some(yes),
            (Def::Undefined, _) => Some(no),
            (Def::Number(one), Def::Number(0)) if ty.is_int() && one == wrap(1, ty.bits()) => {
                Some(self.editor.resize(Op::ZExt, flag, ty))
            }
            _ => self.negated(flag).map(|flag| self.emit(Op::Select, &[flag, no, yes], ty)),
        }
    }
}
