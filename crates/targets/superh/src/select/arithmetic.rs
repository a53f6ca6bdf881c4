//! Addition, logic, multiplication and division.

use tombolo_ir::{Op, Results, Value};
use tombolo_mir::{Constraint, Operand, VReg};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{MACH, MACL, R0, R1, R2, R3, R4, R5};

use super::Rules;
use super::emit::fits_imm8;
use super::shift::left_steps;

impl Rules<'_, '_> {
    pub(super) fn add(&mut self, left: Value, right: Value, output: VReg) {
        match self.number(right) {
            Some(number) if self.add_to_flag(left, number, output) => {}
            Some(number) => {
                let input = self.cx.own_reg(left);
                self.add_number(input, number, self.cx.use_count(left) == 1, output);
            }
            None => {
                let (left, right) = (self.cx.reg(left), self.cx.reg(right));
                self.update(ADD, Operand::input(right), left, output);
            }
        }
    }

    pub(super) fn add_number(&mut self, input: VReg, number: i32, is_last_use: bool, output: VReg) {
        if fits_imm8(number) {
            self.update(ADD_IMM, Operand::Imm(number), input, output);
        } else if fits_imm8(number - number / 2) && is_last_use && !self.cx.is_hot() {
            let halfway = self.cx.temporary();
            self.update(ADD_IMM, Operand::Imm(number / 2), input, halfway);
            self.update(ADD_IMM, Operand::Imm(number - number / 2), halfway, output);
        } else {
            let number = self.shared_number(number);
            self.update(ADD, Operand::input(number), input, output);
        }
    }

    pub(super) fn subtract(&mut self, left: Value, right: Value, output: VReg) {
        match self.number(left) {
            Some(0) => self.steps_from(right, &[NEG], output),
            Some(-1) => self.steps_from(right, &[NOT], output),
            _ => {
                let (right, left) = (self.cx.reg(right), self.cx.own_reg(left));
                self.update(SUB, Operand::input(right), left, output);
            }
        }
    }

    pub(super) fn logic(&mut self, op: Op, left: Value, right: Value, output: VReg) {
        let (opcode, with_r0) = match op {
            Op::And => (AND, AND_IMM),
            Op::Or => (OR, OR_IMM),
            _ => (XOR, XOR_IMM),
        };
        let mut result = Operand::output(output);
        match (op, self.number(right)) {
            (Op::Xor, Some(-1)) => return self.steps_from(left, &[NOT], output),
            (Op::And, Some(0xff)) => return self.steps_from(left, &[EXTU_B], output),
            (Op::And, Some(0xffff)) => return self.steps_from(left, &[EXTU_W], output),
            (Op::And, Some(0x7fff_ffff)) if !self.cx.is_hot() => {
                return self.steps_from(left, &[ADD, SHLR], output);
            }
            (Op::And, Some(-0x1_0000)) if !self.cx.is_hot() => {
                return self.steps_from(left, &[SHLR16, SHLL16], output);
            }
            // A trip through R0 is no longer than a literal.
            (_, Some(number @ 128..=255)) if !self.cx.is_hot() => {
                let input = Operand::input(self.cx.own_reg(left));
                return self
                    .emit(with_r0, &[Operand::Imm(number), result.fixed(R0), input.fixed(R0)]);
            }
            // This becomes the form with an immediate if it lands in R0.
            (_, Some(0..=255)) if self.cx.use_count(left) == 1 => {
                result = result.constrained(Constraint::Prefers(R0))
            }
            _ => {}
        }
        let (left, right) = (self.cx.reg(left), self.cx.reg(right));
        self.emit(opcode, &[Operand::input(right), result, Operand::input(left).tied(1)]);
    }

    /// Adds or subtracts a word at a time, with the carry in T, as far up as anything is needed.
    pub(super) fn add_wide(&mut self, op: Op, args: &[Value], results: Results) {
        let (left, right) = args.split_at(args.len() / 2);
        let count = results
            .clone()
            .enumerate()
            .filter(|&(_, result)| self.cx.is_needed(result))
            .last()
            .map_or(0, |(index, _)| index + 1);
        if count == 1 {
            let output = self.cx.reg(results.at(0));
            return match (op, self.number(left[0])) {
                (Op::WideSub, _) => self.subtract(left[0], right[0], output),
                (_, Some(_)) => self.add(right[0], left[0], output),
                (_, None) => self.add(left[0], right[0], output),
            };
        }
        self.emit(CLRT, &[]);
        for (index, result) in results.enumerate().take(count) {
            let (left, right, output) = (left[index], right[index], self.cx.reg(result));
            match (op, self.number(left), self.number(right)) {
                (Op::WideAdd, Some(0), Some(0)) if index == count - 1 => {
                    self.emit(MOVT, &[Operand::output(output)])
                }
                (Op::WideAdd, ..) => {
                    let (left, right) = (self.cx.reg(left), self.cx.reg(right));
                    self.update(ADDC, Operand::input(right), left, output);
                }
                (_, Some(0), _) => self.steps_from(right, &[NEGC], output),
                _ => {
                    let (right, left) = (self.cx.reg(right), self.cx.own_reg(left));
                    self.update(SUBC, Operand::input(right), left, output);
                }
            }
        }
    }

    pub(super) fn multiply(&mut self, left: Value, right: Value, output: VReg) {
        let input = self.cx.reg(left);
        if self
            .number(right)
            .is_some_and(|factor| self.multiply_by_shifting(input, factor as u32, output))
        {
            return;
        }
        let right = self.cx.reg(right);
        self.read_both(MUL_L, right, input);
        self.emit(STS_MACL, &[Operand::output(output)]);
    }

    /// Multiplies by `(2^a ± 1) * 2^b`, if that is no longer than using the multiplier.
    fn multiply_by_shifting(&mut self, input: VReg, factor: u32, output: VReg) -> bool {
        let odd = factor.checked_shr(factor.trailing_zeros()).unwrap_or(0);
        let (power, opcode) = match odd {
            _ if odd.wrapping_sub(1).is_power_of_two() => (odd - 1, ADD),
            _ if odd > 1 && odd.wrapping_add(1).is_power_of_two() => (odd + 1, SUB),
            _ => return false,
        };
        let (before, after) =
            (left_steps(power.trailing_zeros()), left_steps(factor.trailing_zeros()));
        // The multiplier takes three instructions, and is slow enough to be worth one more.
        if 2 + before.len() + after.len() > if self.cx.is_small() { 3 } else { 4 } {
            return false;
        }
        let shifted = self.steps(input, &before);
        let sum = if after.is_empty() { output } else { self.cx.temporary() };
        self.update(opcode, Operand::input(input), shifted, sum);
        if !after.is_empty() {
            self.steps_into(sum, &after, output);
        }
        true
    }

    pub(super) fn multiply_wide(&mut self, op: Op, args: &[Value], results: Results) {
        let (low, high) = (results.at(0), results.at(1));
        let opcode = match op {
            _ if !self.cx.is_needed(high) => MUL_L,
            Op::WideSMul => DMULS_L,
            _ => DMULU_L,
        };
        let (left, right) = (self.cx.reg(args[0]), self.cx.reg(args[1]));
        self.read_both(opcode, right, left);
        for (result, opcode) in [(low, STS_MACL), (high, STS_MACH)] {
            if self.cx.is_needed(result) {
                let output = self.cx.reg(result);
                self.emit(opcode, &[Operand::output(output)]);
            }
        }
    }

    pub(super) fn divide(&mut self, op: Op, dividend: Value, divisor: Value, output: VReg) {
        // Only the libgcc for an SH-4 with its FPU is sure to have the quicker routines.
        let (name, clobbers): (_, &[_]) = match (op, self.variant.cpu().has(FSCHG)) {
            (Op::SDiv, true) => ("__sdivsi3_i4i", &[R1, MACH, MACL]),
            (_, true) => ("__udivsi3_i4i", &[R1, MACH, MACL]),
            (Op::SDiv, false) => ("__sdivsi3", &[R1, R2, R3]),
            (_, false) => ("__udivsi3", &[R1, R4]),
        };
        self.call_helper(name, [(dividend, R4), (divisor, R5)], clobbers, output);
    }
}
