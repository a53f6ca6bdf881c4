//! Arithmetic, logic and shifts of words. A constant is on the right of what commutes.

use tombolo_hexagon_isa::opcode::*;
use tombolo_ir::{Op, Value};
use tombolo_mir::{Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;

/// The position of the only bit of `number`.
pub(super) fn single_bit(number: i32) -> Option<Operand> {
    (number.count_ones() == 1).then(|| Operand::Imm(number.trailing_zeros() as i32))
}

/// How many bits `mask` has, if they are the lowest and not all.
fn low_bits(mask: i32) -> Option<i32> {
    (mask > 0 && mask & mask.wrapping_add(1) == 0).then(|| mask.count_ones() as i32)
}

/// The instruction that shifts by a constant, and combines the result with its output by `op`.
fn shifting(op: Op, shift: Op) -> Option<Opcode> {
    let opcodes: &[Opcode] = match op {
        Op::Add => &[ADD_ASL_IMM, ADD_LSR_IMM, ADD_ASR_IMM],
        Op::Sub => &[SUB_ASL_IMM, SUB_LSR_IMM, SUB_ASR_IMM],
        Op::And => &[AND_ASL_IMM, AND_LSR_IMM, AND_ASR_IMM],
        Op::Or => &[OR_ASL_IMM, OR_LSR_IMM, OR_ASR_IMM],
        _ => &[XOR_ASL_IMM, XOR_LSR_IMM],
    };
    opcodes.get([Op::Shl, Op::LShr, Op::AShr].iter().position(|&it| it == shift)?).copied()
}

impl Rules<'_, '_> {
    /// The shift by a constant that makes `value` for this use alone.
    fn shifted(&self, value: Value) -> Option<(Op, Value, i32)> {
        match self.cx.foldable(value)? {
            (op @ (Op::Shl | Op::LShr | Op::AShr), &[input, count]) => {
                Some((op, input, self.number(count)? & 31))
            }
            _ => None,
        }
    }

    /// Makes `output = old op term` one instruction, if `term` is a shift or a product.
    fn absorb(&mut self, op: Op, old: Value, term: Value, output: VReg) -> bool {
        let (opcode, inputs) = match (self.shifted(term), self.cx.foldable(term)) {
            _ if self.number(old).is_some() => return false,
            (Some((Op::Shl, input, count @ ..8)), _) if op == Op::Add => {
                let inputs = [self.input(old), self.input(input), count.into()];
                self.compute(ADDASL, output, &inputs);
                return true;
            }
            (Some((shift, input, count)), _) if let Some(opcode) = shifting(op, shift) => {
                (opcode, [self.input(input), count.into()])
            }
            (_, Some((Op::Mul, &[left, right]))) if matches!(op, Op::Add | Op::Sub) => {
                let is_add = op == Op::Add;
                let (opcode, factor) = match self.immediate(ADD_MPYI_IMM, right) {
                    Some(factor) => (if is_add { ADD_MPYI_IMM } else { SUB_MPYI_IMM }, factor),
                    None => (if is_add { ADD_MPYI } else { SUB_MPYI }, self.input(right)),
                };
                (opcode, [self.input(left), factor])
            }
            (_, Some((Op::ZExt, &[flag]))) if matches!(op, Op::Add | Op::Sub) => {
                let (test, old) = (self.test(flag), self.cx.reg(old));
                let step = Operand::Imm(if op == Op::Add { 1 } else { -1 });
                self.conditionally(test, ADD_IMM, output, old, &[Operand::input(old), step]);
                return true;
            }
            _ => return false,
        };
        let old = self.cx.reg(old);
        self.accumulate(opcode, output, old, &inputs);
        true
    }

    /// An operation that commutes, on two registers unless it can absorb one's instruction.
    fn commuting(&mut self, op: Op, opcode: Opcode, left: Value, right: Value, output: VReg) {
        if !self.absorb(op, left, right, output) && !self.absorb(op, right, left, output) {
            self.apply(opcode, output, &[left, right]);
        }
    }

    fn with(&mut self, opcode: Opcode, output: VReg, value: Value, number: Operand) {
        let input = self.input(value);
        self.compute(opcode, output, &[input, number]);
    }

    pub(super) fn add(&mut self, left: Value, right: Value, output: VReg) {
        match self.immediate(ADD_IMM, right) {
            Some(number) => self.with(ADD_IMM, output, left, number),
            None => self.commuting(Op::Add, ADD, left, right, output),
        }
    }

    pub(super) fn subtract(&mut self, left: Value, right: Value, output: VReg) {
        if let Some(number) = self.immediate(SUB_FROM_IMM, left) {
            let right = self.input(right);
            self.compute(SUB_FROM_IMM, output, &[number, right]);
        } else if !self.absorb(Op::Sub, left, right, output) {
            self.apply(SUB, output, &[left, right]);
        }
    }

    pub(super) fn multiply(&mut self, left: Value, right: Value, output: VReg) {
        match (self.number(right), self.immediate(MPYI_IMM, right)) {
            (Some(number @ -255..0), _) => self.with(NEG_MPYI_IMM, output, left, (-number).into()),
            (_, Some(number)) => self.with(MPYI_IMM, output, left, number),
            _ => self.apply(MPYI, output, &[left, right]),
        }
    }

    pub(super) fn logic(&mut self, op: Op, left: Value, right: Value, output: VReg) {
        let (plain, negated) = match op {
            Op::And => (AND, Some(AND_NOT)),
            Op::Or => (OR, Some(OR_NOT)),
            _ => (XOR, None),
        };
        if let Some(number) = self.number(right)
            && self.logic_with_number(op, left, number, output)
        {
            return;
        }
        for (kept, other) in [(left, right), (right, left)] {
            if let (Some(opcode), Some((Op::Xor, &[inverse, ones]))) =
                (negated, self.cx.foldable(other))
                && self.number(ones) == Some(-1)
            {
                return self.apply(opcode, output, &[kept, inverse]);
            }
        }
        self.commuting(op, plain, left, right, output);
    }

    /// Gives `false` if the number is better off in a register.
    fn logic_with_number(&mut self, op: Op, value: Value, number: i32, output: VReg) -> bool {
        let is_small = (-512..512).contains(&number);
        let (opcode, operand) = match (op, low_bits(number), self.shifted(value)) {
            (Op::And, Some(width), Some((Op::LShr | Op::AShr, input, offset)))
                if width + offset <= 32 =>
            {
                let inputs = [self.input(input), width.into(), offset.into()];
                self.compute(EXTRACTU_IMM, output, &inputs);
                return true;
            }
            (Op::And, Some(16), _) => {
                self.apply(ZXTH, output, &[value]);
                return true;
            }
            (Op::And, Some(width), _) if !is_small => {
                let inputs = [self.input(value), width.into(), 0.into()];
                self.compute(EXTRACTU_IMM, output, &inputs);
                return true;
            }
            (Op::Xor, ..) if number == -1 => {
                self.apply(NOT, output, &[value]);
                return true;
            }
            (Op::And, ..) if !is_small && let Some(bit) = single_bit(!number) => (CLRBIT_IMM, bit),
            (Op::Or, ..) if !is_small && let Some(bit) = single_bit(number) => (SETBIT_IMM, bit),
            (Op::Xor, ..) if let Some(bit) = single_bit(number) => (TOGGLEBIT_IMM, bit),
            (Op::And, ..) if self.suits(AND_IMM, number) => (AND_IMM, number.into()),
            (Op::Or, ..) if self.suits(OR_IMM, number) => (OR_IMM, number.into()),
            _ => return false,
        };
        self.with(opcode, output, value, operand);
        true
    }

    pub(super) fn shift(&mut self, op: Op, value: Value, count: Value, output: VReg) {
        let [by_register, by_number] = match op {
            Op::Shl => [ASL, ASL_IMM],
            Op::LShr => [LSR, LSR_IMM],
            _ => [ASR, ASR_IMM],
        };
        match (op, self.number(value), self.number(count)) {
            // These two fit any slot.
            (Op::Shl, _, Some(16)) => self.apply(ASLH, output, &[value]),
            (Op::AShr, _, Some(16)) => self.apply(ASRH, output, &[value]),
            (_, _, Some(count)) => self.with(by_number, output, value, (count & 31).into()),
            (Op::Shl, Some(number @ -32..32), _) => {
                let count = self.input(count);
                self.compute(LSL_IMM, output, &[number.into(), count]);
            }
            _ => self.apply(by_register, output, &[value, count]),
        }
    }

    pub(super) fn funnel(&mut self, high: Value, low: Value, count: Value, output: VReg) {
        let count = self.number(count).expect("the count of a legal funnel shift is a number") & 31;
        if high == low || count == 0 {
            return self.with(ROL_IMM, output, high, count.into());
        }
        let (lower, high) = (self.cx.temporary(), self.input(high));
        self.with(LSR_IMM, lower, low, (32 - count).into());
        self.accumulate(OR_ASL_IMM, output, lower, &[high, count.into()]);
    }
}
