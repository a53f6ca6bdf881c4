//! Conversions that undo or extend one another, and arithmetic that is wider than it need be.

use tombolo_ir::{Op, Type, Value};

use super::Algebra;
use crate::facts::mask;

impl Algebra<'_> {
    pub(super) fn cast(&mut self, op: Op, value: Value, ty: Type) -> Option<Value> {
        let undone = |inverse| self.operand(inverse, value).filter(|&it| self.ty(it) == ty);
        match op {
            Op::ZExt | Op::SExt => {
                if let Some((extend, narrow)) =
                    self.extension(value).filter(|it| it.0 == op || op == Op::SExt)
                {
                    return Some(self.emit(extend, &[narrow], ty));
                }
                let (wide, bits) = (undone(Op::Trunc)?, self.ty(value).bits());
                match op {
                    _ if bits == 1 && self.editor.facts(wide).unsigned_bits() > 1 => None,
                    Op::ZExt => Some(self.emit_with_number(Op::And, wide, mask(bits) as i64)),
                    _ => (self.editor.facts(wide).signed_bits() <= bits).then_some(wide),
                }
            }
            Op::Trunc => self.truncate(value, ty),
            Op::PtrToInt => undone(Op::IntToPtr).filter(|_| ty == self.program.word()),
            Op::IntToPtr => undone(Op::PtrToInt).filter(|_| self.ty(value) == self.program.word()),
            Op::Bitcast | Op::ByteSwap | Op::BitReverse => undone(op),
            _ => None,
        }
    }

    /// The kind and the operand of an extension.
    pub(super) fn extension(&self, value: Value) -> Option<(Op, Value)> {
        [Op::ZExt, Op::SExt].into_iter().find_map(|op| Some((op, self.operand(op, value)?)))
    }

    fn truncate(&mut self, value: Value, ty: Type) -> Option<Value> {
        if let Some((extend, narrow)) = self.extension(value) {
            return Some(self.editor.resize(extend, narrow, ty));
        }
        let narrowed = self.editor.narrowed(value, mask(ty.bits()));
        if let Some(wider) =
            self.operand(Op::Trunc, value).or((narrowed != value).then_some(narrowed))
        {
            return Some(self.emit(Op::Trunc, &[wider], ty));
        }
        if self.editor.facts(value).possible_ones() & mask(ty.bits()) == 0 {
            return Some(self.editor.number(ty, 0));
        }
        // The low bits of these results depend only on the low bits of the operands.
        let (op @ (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor), &[left, right]) =
            self.editor.producer(value).filter(|_| self.is_sole(value))?
        else {
            return None;
        };
        let was_as_narrow = |value| self.extension(value).is_some_and(|it| self.ty(it.1) == ty);
        (was_as_narrow(left) || was_as_narrow(right)).then(|| {
            let args = [left, right].map(|arg| self.emit(Op::Trunc, &[arg], ty));
            self.emit(op, &args, ty)
        })
    }
}
