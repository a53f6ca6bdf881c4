//! Arithmetic and shifts of several words.

use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::{Condition, Shift};
use tombolo_ir::{Op, Results, Value};
use tombolo_mir::VReg;

use super::Rules;
use crate::inst::setting_flags;

/// libgcc's shifts of 64 bits, in the order of [`Shift`].
pub(super) const SHIFTS: [&str; 3] = ["__ashldi3", "__lshrdi3", "__ashrdi3"];

impl Rules<'_, '_> {
    /// Adds or subtracts a word at a time, as far up as anything is needed.
    pub(super) fn add_wide(&mut self, op: Op, args: &[Value], results: Results) {
        let (left, right) = args.split_at(args.len() / 2);
        let count =
            (0..left.len()).rfind(|&at| self.cx.is_needed(results.at(at))).map_or(0, |at| at + 1);
        if count == 1 {
            let output = self.cx.reg(results.at(0));
            return self.simple(
                if op == Op::WideAdd { Op::Add } else { Op::Sub },
                left[0],
                right[0],
                output,
            );
        }
        let sides = [(left, right), (right, left)];
        if op == Op::WideAdd
            && sides.into_iter().any(|(sum, product)| self.accumulate(sum, product, &results))
        {
            return;
        }
        for index in 0..count {
            let output = self.cx.reg(results.at(index));
            self.carrying(op, [left[index], right[index]], [index > 0, index + 1 < count], output);
        }
    }

    /// One word of a sum or a difference, which may take a carry and may give one.
    pub(super) fn carrying(
        &mut self,
        op: Op,
        [left, right]: [Value; 2],
        [takes, gives]: [bool; 2],
        output: VReg,
    ) {
        let is_reversed = self.is_better_last(left, right);
        let opcodes = match (op, is_reversed) {
            (Op::WideAdd, _) => [ADD, ADC],
            (_, false) => [SUB, SBC],
            (_, true) => [RSB, RSC],
        };
        let opcode = opcodes[usize::from(takes)];
        let opcode = setting_flags(opcode).filter(|_| gives).unwrap_or(opcode);
        let (first, last) = if is_reversed { (right, left) } else { (left, right) };
        let first = self.cx.reg(first);
        self.flexible(opcode, &[output, first], last);
    }

    /// Selects `sum + product` as one instruction, if that is a product. Returns whether it is.
    fn accumulate(&mut self, sum: &[Value], product: &[Value], results: &Results) -> bool {
        let ir = self.cx.ir();
        let is_whole =
            ir.producer(product[0]).is_some_and(|it| ir.results(it).eq(product.iter().copied()));
        let Some((op @ (Op::WideSMul | Op::WideUMul), &[left, right])) =
            self.cx.foldable(product[0]).filter(|_| is_whole && self.cx.use_count(product[1]) == 1)
        else {
            return false;
        };
        let [low, high, left, right] =
            [results.at(0), results.at(1), left, right].map(|it| self.cx.reg(it));
        let [old_low, old_high] = [sum[0], sum[1]].map(|it| self.cx.own_reg(it));
        emit!(
            self,
            if op == Op::WideSMul { SMLAL } else { UMLAL },
            low,
            high,
            left,
            right,
            old_low,
            old_high
        );
        true
    }

    pub(super) fn multiply_wide(&mut self, op: Op, args: &[Value], results: Results) {
        let (low, high) = (results.at(0), results.at(1));
        if !self.cx.is_needed(high) {
            let output = self.cx.reg(low);
            return self.multiply(args[0], args[1], output);
        }
        let [high, left, right] = [high, args[0], args[1]].map(|it| self.cx.reg(it));
        match op {
            Op::WideSMul if !self.cx.is_needed(low) => emit!(self, SMMUL, high, left, right),
            Op::WideSMul => emit!(self, SMULL, self.cx.reg(low), high, left, right),
            _ => emit!(self, UMULL, self.cx.reg(low), high, left, right),
        }
    }

    /// Shifts 64 bits by a variable. A register's shift by a negative count leaves nothing.
    pub(super) fn shift_wide(&mut self, kind: Shift, args: &[Value], results: Results) {
        let [low, high, count] = [0, 1, 2].map(|at| self.cx.reg(args[at]));
        // Bits leave the word `from` and enter the word `into`.
        let (from, into, back, at) = if kind == Shift::Lsl {
            (low, high, Shift::Lsr, 0)
        } else {
            (high, low, Shift::Lsl, 1)
        };
        if self.cx.is_needed(results.at(1 - at)) {
            let output = self.cx.reg(results.at(1 - at));
            let [rest, excess, kept, near] = [(); 4].map(|()| self.cx.temporary());
            emit!(self, RSB_IMM, rest, count, 32);
            emit!(self, if kind == Shift::Lsl { LSL } else { LSR }, kept, into, count);
            emit!(self, ORR_SHIFT_BY, near, kept, from, back, rest);
            emit!(self, if kind == Shift::Asr { SUBS_IMM } else { SUB_IMM }, excess, count, 32);
            if kind == Shift::Asr {
                self.guarded(Condition::Pl, [output, near], |it| {
                    emit!(it, ASR, output, from, excess)
                });
            } else {
                emit!(self, ORR_SHIFT_BY, output, near, from, kind, excess);
            }
        }
        if self.cx.is_needed(results.at(at)) {
            emit!(self, [LSL, LSR, ASR][kind as usize], self.cx.reg(results.at(at)), from, count);
        }
    }
}
