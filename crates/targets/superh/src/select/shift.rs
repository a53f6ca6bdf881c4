//! Shifts and rotations. SH-2 shifts only by 1, 2, 8 or 16, and arithmetically only by 1.

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{Op, Value};
use tombolo_mir::{Operand, VReg};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{R0, R1, R4, R5};
use tombolo_target::Opcode;

use super::Rules;

type Steps = SmallVec<[Opcode; 16]>;

/// The shifts by 16, 8, 2 and 1 that add up to `count`.
fn steps_of(mut count: u32, opcodes: [Opcode; 4]) -> Steps {
    let mut steps = Steps::new();
    for (size, opcode) in [16, 8, 2, 1].into_iter().zip(opcodes) {
        steps.extend(std::iter::repeat_n(opcode, (count / size) as usize));
        count %= size;
    }
    steps
}

/// Doubling is an addition, which leaves T alone.
pub(super) fn left_steps(count: u32) -> Steps {
    steps_of(count, [SHLL16, SHLL8, SHLL2, ADD])
}

fn right_steps(count: u32) -> Steps {
    steps_of(count, [SHLR16, SHLR8, SHLR2, SHLR])
}

fn signed_steps(count: u32) -> Steps {
    let (mut steps, done): (Steps, u32) = match count {
        31 => (smallvec![SHLL, SUBC], 31),
        24.. => (smallvec![SWAP_W, SHLR8, EXTS_B], 24),
        16.. => (smallvec![SWAP_W, EXTS_W], 16),
        _ => (Steps::new(), 0),
    };
    steps.extend(std::iter::repeat_n(SHAR, (count - done) as usize));
    steps
}

/// Single rotations that turn a word `count` bits to the left, or to the right if it is negative.
fn turns(count: i32) -> impl Iterator<Item = Opcode> {
    std::iter::repeat_n(if count < 0 { ROTR } else { ROTL }, count.unsigned_abs() as usize)
}

impl Rules<'_, '_> {
    pub(super) fn shift(&mut self, op: Op, value: Value, count: Value, output: VReg) {
        match (op, self.number(count), self.cx.foldable(value)) {
            (Op::LShr, Some(16), Some((Op::ByteSwap, &[half]))) => {
                self.steps_from(half, &[SWAP_B, EXTU_W], output)
            }
            (_, Some(count), _) => {
                let input = self.cx.own_reg(value);
                self.shift_by(op, input, count as u32 % 32, output);
            }
            _ if self.has_dynamic_shifts => {
                let count = if op == Op::Shl { self.cx.reg(count) } else { self.negated(count) };
                let input = self.cx.own_reg(value);
                self.update(
                    if op == Op::AShr { SHAD } else { SHLD },
                    Operand::input(count),
                    input,
                    output,
                );
            }
            (Op::Shl, ..) => {
                self.call_helper("__ashlsi3_r0", [(value, R4), (count, R0)], &[R1], output)
            }
            (Op::LShr, ..) => {
                self.call_helper("__lshrsi3_r0", [(value, R4), (count, R0)], &[R1], output)
            }
            _ => self.call_helper("__ashrsi3", [(value, R4), (count, R5)], &[R1, R5], output),
        }
    }

    fn negated(&mut self, value: Value) -> VReg {
        let output = self.cx.temporary();
        match self.cx.foldable(value) {
            Some((Op::Sub, &[left, right]))
                if let Some(number @ -127..=128) = self.number(left) =>
            {
                let right = self.cx.own_reg(right);
                self.update(ADD_IMM, Operand::Imm(-number), right, output);
            }
            _ => self.steps_from(value, &[NEG], output),
        }
        output
    }

    fn shift_by(&mut self, op: Op, input: VReg, count: u32, output: VReg) {
        let steps = match op {
            Op::Shl => left_steps(count),
            Op::LShr => right_steps(count),
            _ => signed_steps(count),
        };
        // In a loop, the count of a dynamic shift may stay in a register.
        let is_dynamic_shorter =
            steps.len() > if self.cx.is_hot() && steps.first() != Some(&SWAP_W) { 1 } else { 2 };
        match (op, count) {
            _ if self.has_dynamic_shifts
                && is_dynamic_shorter
                && !(op == Op::AShr && count == 31) =>
            {
                let count =
                    self.shared_number(if op == Op::Shl { count as i32 } else { -(count as i32) });
                self.update(
                    if op == Op::AShr { SHAD } else { SHLD },
                    Operand::input(count),
                    input,
                    output,
                );
            }
            (Op::LShr, 31) => {
                self.steps(input, &[SHLL]);
                self.emit(MOVT, &[Operand::output(output)]);
            }
            (Op::Shl, 31) => {
                self.steps(input, &[SHLR]);
                let zero = self.own_number(0);
                self.step(ROTCR, zero, output);
            }
            // Flipping the shifted sign bit and subtracting it again spreads it upward.
            (Op::AShr, _)
                if right_steps(count).len() + 3 + usize::from(self.cx.is_small()) * 2
                    < steps.len() =>
            {
                let (shifted, flipped) =
                    (self.steps(input, &right_steps(count)), self.cx.temporary());
                let sign = Operand::input(self.shared_number(1 << (31 - count)));
                self.update(XOR, sign, shifted, flipped);
                self.update(SUB, sign, flipped, output);
            }
            _ => self.steps_into(input, &steps, output),
        }
    }

    /// The upper word of `high:low` shifted left by a constant from 1 to 31.
    pub(super) fn funnel(&mut self, high: Value, low: Value, count: Value, output: VReg) {
        let count = self.number(count).expect("a legal funnel shift has a constant count");
        let is_rotation = high == low;
        let (high, low) = (self.cx.reg(high), self.cx.reg(low));
        match count {
            _ if is_rotation => self.rotate(high, count, output),
            16 => self.update(XTRCT, Operand::input(high), low, output),
            1 => {
                self.steps(low, &[SHLL]);
                self.step(ROTCL, high, output);
            }
            31 => {
                self.steps(high, &[SHLR]);
                self.step(ROTCR, low, output);
            }
            _ => self.shift_and_join(high, low, count as u32, output),
        }
    }

    /// Turns to the nearest multiple of 8 that is quick to reach, and a bit at a time from there.
    fn rotate(&mut self, input: VReg, count: i32, output: VReg) {
        let joined = |count: i32| match self.has_dynamic_shifts {
            true => {
                2 + left_steps(count as u32).len().min(2)
                    + right_steps(32 - count as u32).len().min(2)
            }
            false => 2 + left_steps(count as u32).len() + right_steps(32 - count as u32).len(),
        };
        let pivots =
            [(0, 0), (32, 0), (16, 1), (count, joined(count)), (8, joined(8)), (24, joined(24))];
        let length = |&(pivot, cost): &(i32, usize)| cost + count.abs_diff(pivot) as usize;
        let (pivot, _) = pivots.into_iter().min_by_key(length).expect("there are pivots");
        let mut steps: Steps = turns(count - pivot).collect();
        let turned = match pivot {
            0 | 32 => input,
            16 => {
                steps.insert(0, SWAP_W);
                input
            }
            _ if steps.is_empty() => {
                return self.shift_and_join(input, input, pivot as u32, output);
            }
            _ => {
                let turned = self.cx.temporary();
                self.shift_and_join(input, input, pivot as u32, turned);
                turned
            }
        };
        self.steps_into(turned, &steps, output);
    }

    fn shift_and_join(&mut self, high: VReg, low: VReg, count: u32, output: VReg) {
        let (raised, lowered) = (self.cx.temporary(), self.cx.temporary());
        self.shift_by(Op::Shl, high, count, raised);
        self.shift_by(Op::LShr, low, 32 - count, lowered);
        self.update(OR, Operand::input(lowered), raised, output);
    }
}
