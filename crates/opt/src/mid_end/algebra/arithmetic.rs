//! Integer arithmetic and addresses. Constants are gathered, and move to the outside.

use tombolo_ir::{Hints, Op, Type, Value};

use super::Algebra;
use crate::facts::mask;
use crate::mid_end::fold::{integer, wrap};

impl Algebra<'_> {
    pub(super) fn binary(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        match op {
            Op::Add => self.cancel_sum(left, right).or_else(|| self.cancel_sum(right, left)),
            Op::Sub => self.cancel_difference(left, right),
            Op::Shl | Op::LShr | Op::AShr => match self.editor.as_number(left) {
                Some(0) => Some(left),
                number => (number == Some(-1) && op == Op::AShr).then_some(left),
            },
            Op::SDiv | Op::SRem if self.is_not_negative(left) && self.is_not_negative(right) => {
                Some(self.emit_binary(unsigned(op), left, right))
            }
            // The quotient is worked out anyway.
            Op::SRem | Op::URem => {
                let divide = if op == Op::SRem { Op::SDiv } else { Op::UDiv };
                self.divisions.contains(&(divide, left, right)).then(|| {
                    let quotient = self.editor.binary(divide, left, right);
                    let product = self.editor.binary(Op::Mul, quotient, right);
                    self.editor.binary(Op::Sub, left, product)
                })
            }
            _ => None,
        }
        .or_else(|| self.join_halves(op, left, right).or_else(|| self.join_halves(op, right, left)))
        .or_else(|| self.logic_of_flags(op, left, right))
    }

    fn cancel_sum(&mut self, left: Value, right: Value) -> Option<Value> {
        if let Some((kept, _)) = self.operands(Op::Sub, left).filter(|it| it.1 == right) {
            return Some(kept);
        }
        self.gather_constants(Op::Add, left, right)
    }

    fn cancel_difference(&mut self, left: Value, right: Value) -> Option<Value> {
        match (self.operands(Op::Add, left), self.operands(Op::Sub, right)) {
            (Some((kept, gone)), _) | (Some((gone, kept)), _) if gone == right => {
                return Some(kept);
            }
            (_, Some((gone, kept))) if gone == left => return Some(kept),
            _ => {}
        }
        if let (Some(end), Some(start)) =
            (self.operand(Op::PtrToInt, left), self.operand(Op::PtrToInt, right))
        {
            let (base, bytes) = self.operands(Op::Offset, end)?;
            let is_word = self.ty(left) == self.program.word() && self.ty(bytes) == self.ty(left);
            return (base == start && is_word).then_some(bytes);
        }
        if let (Some(number), Some((inner, addend))) =
            (self.editor.as_number(left), self.applied(Op::Add, right))
        {
            let left = self.editor.number(self.ty(left), number.wrapping_sub(addend));
            return self.is_sole(right).then(|| self.emit_binary(Op::Sub, left, inner));
        }
        self.gather_constants(Op::Sub, left, right)
    }

    /// `(a + 1) + (b + 2)` is `(a + b) + 3`.
    fn gather_constants(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        let ((a, x), (b, y)) = (self.applied(Op::Add, left)?, self.applied(Op::Add, right)?);
        let number = integer(op, self.ty(left), x, y)
            .filter(|_| self.is_sole(left) && self.is_sole(right))?;
        let variables = self.emit_binary(op, a, b);
        Some(self.emit_with_number(Op::Add, variables, number))
    }

    /// `a << n | a >> (width - n)` is a rotation.
    fn join_halves(&mut self, op: Op, high: Value, low: Value) -> Option<Value> {
        let ((a, up), (b, down)) = (self.applied(Op::Shl, high)?, self.applied(Op::LShr, low)?);
        let ty = self.ty(high);
        let is_rotation =
            a == b && up > 0 && down > 0 && up.checked_add(down) == Some(ty.bits().into());
        (is_rotation && matches!(op, Op::Or | Op::Xor | Op::Add)).then(|| {
            let count = self.editor.number(ty, up);
            self.editor.emit(Op::FunnelLeft, &[a, a, count], ty)
        })
    }

    fn logic_of_flags(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        let flag = |value| {
            self.operand(Op::ZExt, value)
                .filter(|&it| self.ty(it) == Type::I1 && self.is_sole(value))
        };
        let (a, b) = (flag(left)?, flag(right)?);
        matches!(op, Op::And | Op::Or | Op::Xor).then(|| {
            let both = self.emit_binary(op, a, b);
            self.emit(Op::ZExt, &[both], self.ty(left))
        })
    }

    pub(super) fn with_number(&mut self, op: Op, left: Value, number: i64) -> Option<Value> {
        let ty = self.ty(left);
        let unsigned_number = number as u64 & mask(ty.bits());
        let power =
            unsigned_number.is_power_of_two().then(|| i64::from(unsigned_number.trailing_zeros()));
        Some(match (op, power) {
            (Op::UDiv, Some(power)) => self.emit_with_number(Op::LShr, left, power),
            (Op::URem, Some(_)) => self.emit_with_number(Op::And, left, number.wrapping_sub(1)),
            (Op::SDiv | Op::SRem, _) if number == 1 || number > 0 && self.is_not_negative(left) => {
                self.emit_with_number(unsigned(op), left, number)
            }
            (Op::Mul | Op::Shl, _) if let Some(whole) = self.exact_dividend(op, left, number) => {
                whole
            }
            (Op::Shl | Op::LShr | Op::AShr, _) => return self.shift(op, left, number),
            (Op::Add, _) if let Some((first, inner)) = self.operands(Op::Sub, left) => {
                let first = self.editor.as_number(first).filter(|_| self.is_sole(left))?;
                let first = self.editor.number(ty, first.wrapping_add(number));
                self.emit_binary(Op::Sub, first, inner)
            }
            (Op::Or | Op::Xor | Op::Mul, _) => {
                let (inner, earlier) = self.applied(op, left)?;
                self.emit_with_number(op, inner, integer(op, ty, earlier, number)?)
            }
            // The other side of an `or` may have no bit that the mask keeps.
            (Op::And, _) => {
                let (a, b) = self.operands(Op::Or, left)?;
                let is_lost =
                    |value| self.editor.facts(value).possible_ones() & unsigned_number == 0;
                let kept = if is_lost(a) { b } else { is_lost(b).then_some(a)? };
                self.emit_with_number(Op::And, kept, number)
            }
            _ => return None,
        })
    }

    /// What was divided without a remainder to make `quotient`, if `op` and `number` undo that.
    fn exact_dividend(&self, op: Op, quotient: Value, number: i64) -> Option<Value> {
        let function = self.editor.function();
        let (dividend, divisor) = self.applied(Op::SDiv, quotient)?;
        let factor = wrap(integer(op, self.ty(quotient), 1, number)?, self.ty(quotient).bits());
        let is_exact = function.hints(function.producer(quotient)?).contains(Hints::EXACT);
        (is_exact && factor == divisor).then_some(dividend)
    }

    fn shift(&mut self, op: Op, value: Value, count: i64) -> Option<Value> {
        let (ty, bits) = (self.ty(value), i64::from(self.ty(value).bits()));
        let is_count = |count: &i64| (1..bits).contains(count);
        let (all, count) = (mask(ty.bits()), Some(count).filter(is_count)?);
        let demanded = if op == Op::Shl { all >> count } else { all << count };
        let narrowed = self.editor.narrowed(value, demanded);
        if narrowed != value {
            return Some(self.emit_with_number(op, narrowed, count));
        }
        let (first, &[inner, earlier]) = self.editor.producer(value)? else { return None };
        let earlier = self.editor.as_number(earlier).filter(is_count)?;
        Some(match (first, op) {
            (Op::AShr, Op::AShr) => {
                self.emit_with_number(op, inner, (earlier + count).min(bits - 1))
            }
            _ if first == op && earlier + count >= bits => self.editor.number(ty, 0),
            _ if first == op => self.emit_with_number(op, inner, earlier + count),
            _ if earlier != count => return None,
            (Op::Shl, Op::LShr) => self.emit_with_number(Op::And, inner, (all >> count) as i64),
            (Op::LShr | Op::AShr, Op::Shl) => {
                self.emit_with_number(Op::And, inner, (all << count) as i64)
            }
            (Op::Shl, Op::AShr) if matches!(bits - count, 8 | 16 | 32) => {
                let low = self.emit(Op::Trunc, &[inner], Type::int((bits - count) as u32)?);
                self.emit(Op::SExt, &[low], ty)
            }
            _ => return None,
        })
    }

    pub(super) fn offset(&mut self, base: Value, bytes: Value) -> Option<Value> {
        let word = self.program.word();
        if let Some(number) = self.editor.as_number(bytes) {
            let (inner, earlier) = self.applied(Op::Offset, base)?;
            let sum = self.editor.number(word, earlier.wrapping_add(number));
            return Some(self.emit(Op::Offset, &[inner, sum], Type::PTR));
        }
        // `p[i + 1]` is a displacement from `p[i]`.
        let scaling =
            [Op::Shl, Op::Mul].into_iter().find_map(|op| Some((op, self.applied(op, bytes)?)));
        let (op, (sum, scale)) = scaling.unwrap_or((Op::Mul, (bytes, 1)));
        let (index, addend) = self.applied(Op::Add, sum)?;
        let displacement = wrap(integer(op, word, addend, scale)?, word.bits());
        let is_constant_base = self.editor.function().def(base).is_constant();
        if self.ty(bytes) != word
            || !self.is_sole(bytes)
            || !self.is_sole(sum)
            || displacement < 0 && !is_constant_base
        {
            return None;
        }
        let displacement = self.editor.number(word, displacement);
        let scaled = self.emit_with_number(op, index, scale);
        let (first, second) =
            if is_constant_base { (displacement, scaled) } else { (scaled, displacement) };
        let partial = self.editor.binary(Op::Offset, base, first);
        Some(self.editor.binary(Op::Offset, partial, second))
    }

    /// The two results of an operation that tells of overflow, if it need not be run as such.
    pub(super) fn checked(
        &mut self,
        op: Op,
        left: Value,
        right: Value,
        is_checked: bool,
    ) -> Option<(Value, Value)> {
        let (plain, is_signed) = match op {
            Op::SAddOverflow | Op::UAddOverflow => (Op::Add, op == Op::SAddOverflow),
            Op::SSubOverflow | Op::USubOverflow => (Op::Sub, op == Op::SSubOverflow),
            Op::SMulOverflow | Op::UMulOverflow => (Op::Mul, op == Op::SMulOverflow),
            _ => return None,
        };
        let bits = Some(self.ty(left).bits()).filter(|&bits| bits <= 64)?;
        let read = |number: i64| {
            if is_signed {
                wrap(number, bits).into()
            } else {
                i128::from(number as u64 & mask(bits))
            }
        };
        let overflows = match (self.editor.as_number(left), self.editor.as_number(right)) {
            _ if !is_checked => false,
            (Some(a), Some(b)) => {
                let exact = match plain {
                    Op::Add => read(a).checked_add(read(b)),
                    Op::Sub => read(a).checked_sub(read(b)),
                    _ => read(a).checked_mul(read(b)),
                };
                exact.is_none_or(|exact| exact != read(exact as i64))
            }
            _ => return None,
        };
        Some((
            self.emit_binary(plain, left, right),
            self.editor.number(Type::I1, -i64::from(overflows)),
        ))
    }
}

fn unsigned(op: Op) -> Op {
    if op == Op::SDiv { Op::UDiv } else { Op::URem }
}
