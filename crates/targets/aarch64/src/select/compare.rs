//! Comparisons, which set the flags right before whatever uses them.

use smallvec::SmallVec;
use tombolo_aarch64_isa::family::*;
use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::{Condition, Shape, reg};
use tombolo_ir::IntCondition::{self, *};
use tombolo_ir::{Op, Value};
use tombolo_mir::{Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;
use super::arithmetic::{by_constant, signed};
use super::emit::at;
use super::float;
use crate::branch::flags_for;
use crate::types::element_of;

fn after_compare(condition: IntCondition) -> Condition {
    match condition {
        Eq => Condition::Eq,
        Ne => Condition::Ne,
        Slt => Condition::Lt,
        Sle => Condition::Le,
        Sgt => Condition::Gt,
        Sge => Condition::Ge,
        Ult => Condition::Lo,
        Ule => Condition::Ls,
        Ugt => Condition::Hi,
        Uge => Condition::Hs,
    }
}

fn inverse(condition: Condition) -> Condition {
    condition.inverse().expect("a comparison can fail")
}

impl Rules<'_, '_> {
    /// Makes the comparison that defines `flag`, and gives the condition that then stands for it.
    pub(super) fn test(&mut self, flag: Value) -> Condition {
        match self.cx.producer(flag) {
            Some((Op::ICmp(condition), &[left, right])) => self.compare(condition, left, right),
            Some((Op::WideCmp(condition), words)) => self.compare_wide(condition, words),
            Some((Op::FCmp(condition), &[left, right])) => {
                self.compare_floats(left, right);
                float::after_compare(condition).expect("a supported condition")
            }
            other => unreachable!("a legal `i1` is a comparison, not {other:?}"),
        }
    }

    /// The same comparison in the narrowest shape that will do.
    fn narrowed(
        &self,
        condition: IntCondition,
        left: Value,
        right: Value,
    ) -> (Shape, IntCondition, Value, Value) {
        let (first, second) = (self.upper(left), self.upper(right));
        let (shape, condition) = match () {
            () if first.is_sign && second.is_sign => (Shape::W, condition),
            () if first.is_zero && second.is_zero => (Shape::W, condition.unsigned()),
            () => (Shape::X, condition),
        };
        (shape, condition, self.within(shape, left), self.within(shape, right))
    }

    fn compare(&mut self, condition: IntCondition, left: Value, right: Value) -> Condition {
        if condition.is_equality()
            && self.number(right) == Some(0)
            && let Some((op, args)) = self.cx.foldable(left)
            && let Some(holds) = self.test_joined(op, args)
        {
            return if condition == Ne { holds } else { inverse(holds) };
        }
        let (shape, mut condition, mut left, mut right) = self.narrowed(condition, left, right);
        let number = self.number(right).map(|number| signed(shape, number));
        if number == Some(0) && condition.is_equality() && self.test_bits(shape, left).is_some() {
            return after_compare(condition);
        }
        // `cmn` sets the carry as `cmp` would for every number but 0, which is never negative.
        let form = |number| by_constant([[CMP_IMM, CMP_HIGH], [CMN_IMM, CMN_HIGH]], shape, number);
        let neighbour =
            number.filter(|it| it.unsigned_abs() < 1 << 25).and_then(|number| match condition {
                Sgt => Some((Sge, number + 1)),
                Ugt => Some((Uge, number + 1)),
                Sle => Some((Slt, number + 1)),
                Ule => Some((Ult, number + 1)),
                _ => None,
            });
        for (condition, number) in number.map(|it| (condition, it)).into_iter().chain(neighbour) {
            if let Some((op, constant)) = form(number) {
                let left = self.input(left);
                self.emit(op, &[left, constant.into()]);
                return after_compare(condition);
            }
        }
        if self.is_absorbed(shape, left) && !self.is_absorbed(shape, right) {
            (condition, left, right) = (condition.swapped(), right, left);
        }
        let (first, (op, mut operands)) =
            (self.input(left), self.last([CMP, CMP_SHIFTED, CMP_EXTENDED], shape, right));
        operands.insert(0, first);
        self.emit(op, &operands);
        after_compare(condition)
    }

    /// Makes an `And` or an `Or` of comparisons in the flags, if that is what `op` is. Each but the
    /// first is conditional, and is skipped once the outcome is settled.
    pub(super) fn test_joined(&mut self, op: Op, args: &[Value]) -> Option<Condition> {
        let flags = self.cx.joined_comparisons(op, args)?;
        let later = flags[1..].iter().map(|&flag| match self.cx.producer(flag)? {
            (op @ (Op::ICmp(_) | Op::FCmp(_)), &[left, right]) => Some((op, left, right)),
            _ => None,
        });
        let later: SmallVec<[_; 3]> = later.collect::<Option<_>>()?;
        let mut so_far = self.test(flags[0]);
        for (comparison, left, right) in later {
            let (row, [left, right], holds) = self.conditional_test(comparison, left, right);
            let (settled, undecided) =
                if op == Op::And { (inverse(holds), so_far) } else { (holds, inverse(so_far)) };
            self.emit(row, &[left, right, flags_for(settled), undecided.value().into()]);
            so_far = holds;
        }
        Some(so_far)
    }

    /// The row and the inputs of a conditional comparison, and the condition that stands for it.
    fn conditional_test(
        &mut self,
        op: Op,
        left: Value,
        right: Value,
    ) -> (Opcode, [Operand; 2], Condition) {
        match op {
            Op::ICmp(condition) => {
                let (shape, condition, left, right) = self.narrowed(condition, left, right);
                let (family, right) = match self.number(right).map(|it| signed(shape, it)) {
                    Some(number @ 0..32) => (CCMP_IMM, self.immediate(number)),
                    Some(number @ -31..0) => (CCMN_IMM, self.immediate(-number)),
                    _ => (CCMP, self.input(right)),
                };
                (at(family, shape), [self.input(left), right], after_compare(condition))
            }
            Op::FCmp(condition) => (
                at(FCCMP, element_of(self.cx.ir().ty(left))),
                [self.input(left), self.input(right)],
                float::after_compare(condition).expect("a supported condition"),
            ),
            _ => unreachable!("{op:?} is no comparison of two registers"),
        }
    }

    /// Sets the zero flag for `value`, if that is an `and`.
    fn test_bits(&mut self, shape: Shape, value: Value) -> Option<()> {
        let (Op::And, &[bits, mask]) = self.cx.foldable(value)? else { return None };
        let (with_number, bits) = (at(TST_IMM, shape), self.within(shape, bits));
        let bits = self.input(bits);
        let (op, mask) = match self.number(mask).map(|mask| signed(shape, mask)) {
            Some(mask) if opcode::accepts(with_number, 1, mask) => {
                (with_number, self.immediate(mask))
            }
            _ => (at(TST, shape), self.input(self.within(shape, mask))),
        };
        self.emit(op, &[bits, mask]);
        Some(())
    }

    /// A subtraction with borrows tells whether one number is less than another.
    fn compare_wide(&mut self, condition: IntCondition, words: &[Value]) -> Condition {
        let inputs: SmallVec<[Operand; 4]> =
            words.iter().map(|&word| self.input_or_zero(word)).collect();
        let (left, right) = inputs.split_at(words.len() / 2);
        let (condition, left, right) = match condition {
            Slt | Sge | Ult | Uge => (condition, left, right),
            _ => (condition.swapped(), right, left),
        };
        self.emit(CMP_X, &[left[0], right[0]]);
        for (&left, &right) in left.iter().zip(right).skip(1) {
            let difference = self.cx.temporary();
            self.put(SBCS_X, difference, &[left, right]);
        }
        after_compare(condition)
    }

    pub(super) fn branch(&mut self, flag: Value) {
        if self.branch_on_register(flag).is_none() {
            let condition = self.test(flag);
            self.emit(B_COND, &[condition.value().into(), Operand::Taken]);
        }
    }

    /// The branches that test a register for zero, or one bit of it.
    fn branch_on_register(&mut self, flag: Value) -> Option<()> {
        let (Op::ICmp(condition), &[left, right]) = self.cx.producer(flag)? else { return None };
        let (shape, condition, value, right) = self.narrowed(condition, left, right);
        let sign = shape.element_bits() - 1;
        let (value, bit, if_clear) = match (condition, signed(shape, self.number(right)?)) {
            (Slt, 0) | (Sle, -1) => (value, Some(sign), false),
            (Sge, 0) | (Sgt, -1) => (value, Some(sign), true),
            (Eq | Ne, 0) => match self.cx.foldable(value) {
                Some((Op::And, &[bits, mask])) => {
                    let mask = self
                        .number(mask)
                        .filter(|it| it.count_ones() == 1 && it.trailing_zeros() <= sign)?;
                    (self.within(shape, bits), Some(mask.trailing_zeros()), condition == Eq)
                }
                _ => (value, None, condition == Eq),
            },
            _ => return None,
        };
        let value = self.input(value);
        match bit {
            Some(bit) => self.emit(
                if if_clear { TBZ_X } else { TBNZ_X },
                &[value, (bit as i32).into(), Operand::Taken],
            ),
            None => {
                self.emit(at(if if_clear { CBZ } else { CBNZ }, shape), &[value, Operand::Taken])
            }
        }
        Some(())
    }

    /// A select of words. The instruction can step, invert or negate its second choice.
    pub(super) fn choose(&mut self, shape: Shape, args: &[Value], output: VReg) {
        let changed = |value: Value| match (self.number(value), self.cx.foldable(value)) {
            (Some(1), _) => Some((CSINC, None)),
            (Some(-1), _) => Some((CSINV, None)),
            (_, Some((Op::Add, &[source, step]))) if self.number(step) == Some(1) => {
                Some((CSINC, Some(source)))
            }
            (_, Some((Op::Xor, &[source, mask]))) if self.number(mask) == Some(-1) => {
                Some((CSINV, Some(source)))
            }
            (_, Some((Op::Sub, &[zero, source]))) if self.number(zero) == Some(0) => {
                Some((CSNEG, Some(source)))
            }
            _ => None,
        };
        let [if_true, if_false] = [args[1], args[2]].map(|it| self.within(shape, it));
        let swaps = changed(if_false).is_none() && changed(if_true).is_some();
        let (first, second) = if swaps { (if_false, if_true) } else { (if_true, if_false) };
        let (family, second) = changed(second).unwrap_or((CSEL, Some(second)));
        let (first, second) =
            (self.input_or_zero(first), second.map_or(reg::ZR.into(), |it| self.input_or_zero(it)));
        let condition = self.test(args[0]);
        let condition = if swaps { inverse(condition) } else { condition };
        self.put(at(family, shape), output, &[first, second, condition.value().into()]);
    }
}
