//! Comparisons, which set T right before whatever uses them.

use tombolo_ir::{Def, IntCondition, Op, Value};
use tombolo_mir::{Constraint, Operand, VReg};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::R0;
use tombolo_target::Opcode;

use super::Rules;
use super::emit::fits_imm8;

impl Rules<'_, '_> {
    /// Makes the comparison that defines `flag`. Returns whether T is now `flag`, or its opposite.
    pub(super) fn test(&mut self, flag: Value) -> bool {
        match self.cx.producer(flag) {
            Some((Op::ICmp(condition), &[left, right])) if condition.is_equality() => {
                self.equal(left, right);
                condition == IntCondition::Eq
            }
            Some((Op::ICmp(condition), &[left, right])) => self.order(condition, left, right),
            Some((Op::WideCmp(condition), words)) => self.order_wide(condition, words),
            Some((Op::FCmp(condition), &[left, right])) => {
                self.compare_floats(condition, left, right)
            }
            other => unreachable!("a legal `i1` is a comparison, not {other:?}"),
        }
    }

    /// Sets T when `left == right`. A constant is on the right.
    fn equal(&mut self, left: Value, right: Value) {
        match (self.cx.foldable(left), self.number(right)) {
            // `tst` masks and compares at once, and destroys neither input.
            (Some((Op::And, &[bits, mask])), Some(0)) if self.number(mask) != Some(0xffff) => {
                match self.number(mask) {
                    Some(mask @ 0..=255) => self.compare_number(TST, TST_IMM, bits, mask),
                    _ => self.compare_values(TST, bits, mask),
                }
            }
            (Some((Op::Sub, &[left, right])), Some(0)) => self.compare_values(CMP_EQ, left, right),
            (_, Some(0)) => self.compare_values(TST, left, left),
            (_, Some(number)) if fits_imm8(number) => {
                self.compare_number(CMP_EQ, CMP_EQ_IMM, left, number)
            }
            _ => self.compare_values(CMP_EQ, left, right),
        }
    }

    fn compare_values(&mut self, opcode: Opcode, left: Value, right: Value) {
        let (left, right) = (self.cx.reg(left), self.cx.reg(right));
        self.read_both(opcode, right, left);
    }

    /// Compares with a number that `with_r0` can hold. A copy to R0 costs what loading the number
    /// does, and is often not needed; but in a loop the number may be loaded once for all.
    fn compare_number(&mut self, opcode: Opcode, with_r0: Opcode, value: Value, number: i32) {
        let input = Operand::input(self.cx.reg(value));
        let is_fresh = self.cx.is_local(value) && self.cx.producer(value).is_some();
        if self.cx.is_hot() && !(is_fresh && self.cx.use_count(value) == 1) {
            let number = Operand::input(self.shared_number(number));
            self.emit(
                opcode,
                &[
                    number,
                    if is_fresh { input.constrained(Constraint::Prefers(R0)) } else { input },
                ],
            );
        } else {
            self.emit(with_r0, &[Operand::Imm(number), input.fixed(R0)]);
        }
    }

    fn order(&mut self, condition: IntCondition, left: Value, right: Value) -> bool {
        use IntCondition::*;
        let input = self.cx.reg(left);
        let Some(number) = self.number(right) else {
            let right = self.cx.reg(right);
            self.order_registers(condition, input, right);
            return true;
        };
        // The same test as `input > bound`, or as its opposite.
        let (bound, holds) = match condition {
            Sgt | Ugt => (Some(number), true),
            Sle | Ule => (Some(number), false),
            Sge | Slt => (number.checked_sub(1), condition == Sge),
            _ => ((number != 0).then(|| number.wrapping_sub(1)), condition == Uge),
        };
        match (condition.is_signed(), bound) {
            (true, Some(-1)) => self.emit(CMP_PZ, &[Operand::input(input)]),
            (true, Some(0)) => self.emit(CMP_PL, &[Operand::input(input)]),
            (false, Some(bound @ (0xff | 0xffff))) if !self.cx.is_hot() => {
                let low = self.steps(input, &[if bound == 0xff { EXTU_B } else { EXTU_W }]);
                self.read_both(CMP_EQ, low, input);
                return !holds;
            }
            (is_signed, Some(bound))
                if fits_imm8(bound) || !fits_imm8(bound.wrapping_add(1)) && bound != -0x8001 =>
            {
                let bound = self.shared_number(bound);
                let greater = if is_signed { Sgt } else { Ugt };
                self.order_registers(if holds { greater } else { greater.inverse() }, input, bound);
                return true;
            }
            _ => {
                let right = self.cx.reg(right);
                self.order_registers(condition, input, right);
                return true;
            }
        }
        holds
    }

    fn order_registers(&mut self, condition: IntCondition, left: VReg, right: VReg) {
        use IntCondition::*;
        let opcode = match condition {
            Sgt | Slt => CMP_GT,
            Sge | Sle => CMP_GE,
            Ugt | Ult => CMP_HI,
            _ => CMP_HS,
        };
        let (lesser, greater) =
            if matches!(condition, Slt | Sle | Ult | Ule) { (left, right) } else { (right, left) };
        self.read_both(opcode, lesser, greater);
    }

    /// An unsigned comparison of several words: the borrow of a subtraction.
    fn order_wide(&mut self, condition: IntCondition, words: &[Value]) -> bool {
        use IntCondition::*;
        let (left, right) = words.split_at(words.len() / 2);
        let (lesser, greater) =
            if matches!(condition, Ult | Uge) { (left, right) } else { (right, left) };
        self.compare_values(CMP_HI, greater[0], lesser[0]);
        for (&lesser, &greater) in lesser.iter().zip(greater).skip(1) {
            let (greater, lesser, difference) =
                (self.cx.reg(greater), self.cx.own_reg(lesser), self.cx.temporary());
            self.update(SUBC, Operand::input(greater), lesser, difference);
        }
        matches!(condition, Ult | Ugt)
    }

    /// 1 or -1 if `flag` holds, and otherwise 0.
    pub(super) fn extend_flag(&mut self, op: Op, flag: Value, output: VReg) {
        let step = if op == Op::ZExt { 1 } else { -1 };
        self.choose_neighbour(flag, 0, step, output);
    }

    /// Selects `value + number` if `value` is an extended comparison. Returns whether it was.
    pub(super) fn add_to_flag(&mut self, value: Value, number: i32, output: VReg) -> bool {
        let Some((op @ (Op::ZExt | Op::SExt), &[flag])) =
            self.cx.foldable(value).filter(|_| (-126..=126).contains(&number))
        else {
            return false;
        };
        self.choose_neighbour(flag, number, if op == Op::ZExt { 1 } else { -1 }, output);
        true
    }

    /// `base + step` if `flag` holds, and otherwise `base`. The step is 1 or -1.
    fn choose_neighbour(&mut self, flag: Value, base: i32, step: i32, output: VReg) {
        let (if_clear, step) = if self.test(flag) { (base, step) } else { (base + step, -step) };
        match (if_clear, step) {
            (0, 1) => self.emit(MOVT, &[Operand::output(output)]),
            (_, 1) => {
                let bit = self.cx.temporary();
                self.emit(MOVT, &[Operand::output(bit)]);
                self.update(ADD_IMM, Operand::Imm(if_clear), bit, output);
            }
            // Anything, less itself, less T.
            (0, _) => {
                let anything = self.cx.own_constant(Def::Undefined);
                self.step(SUBC, anything, output);
            }
            _ => {
                let negated = self.shared_number(-if_clear);
                self.step(NEGC, negated, output);
            }
        }
    }
}
