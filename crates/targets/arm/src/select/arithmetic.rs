//! Arithmetic, logic and shifts of words.

use tombolo_arm_isa::feature;
use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::{Condition, Shift, is_rotated};
use tombolo_arm_isa::reg::{R0, R1};
use tombolo_ir::{Op, Value};
use tombolo_mir::{Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;
use super::emit::{Count, Shifted, with_immediate};
use crate::inst::ToOperand;
use crate::pseudo::STOP_IF;

/// The place and the width of the only run of ones in `mask`.
fn field_of(mask: u32) -> Option<(u32, u32)> {
    let (start, width) = (mask.trailing_zeros(), mask.count_ones());
    (mask != 0 && start + width + mask.leading_zeros() == 32).then_some((start, width))
}

/// A multiplication by `factor` as `opcode x, x, lsl #first`, and then a shift by `second`.
fn by_shifting(factor: i32) -> Option<(Opcode, u32, u32)> {
    let second = factor.trailing_zeros() % 32;
    let odd = factor >> second;
    let ways = [
        (ADD_SHIFT, odd.wrapping_sub(1)),
        (RSB_SHIFT, odd.wrapping_add(1)),
        (SUB_SHIFT, 1_i32.wrapping_sub(odd)),
    ];
    let (opcode, power) = ways.into_iter().find(|way| way.1.count_ones() == 1)?;
    Some((opcode, power.trailing_zeros(), second))
}

impl Rules<'_, '_> {
    /// An addition, a subtraction, logic or a shift. Any of them can be [guarded](Self::guarded).
    pub(super) fn simple(&mut self, op: Op, left: Value, right: Value, output: VReg) {
        let sides = [(left, right), (right, left)];
        let sides = &sides[..if op.commutes() { 2 } else { 1 }];
        if sides.iter().any(|&(plain, other)| self.fold_operand(op, plain, other, output)) {
            return;
        }
        let opcode = match (op, self.number(right)) {
            (Op::Shl | Op::LShr | Op::AShr, _) => return self.shift(op, left, right, output),
            (Op::Xor, Some(-1)) => return self.flexible(MVN, &[output], left),
            (Op::And, Some(mask)) if self.mask(left, mask as u32, output) => return,
            (Op::Sub, _) if self.is_better_last(left, right) => {
                let right = self.cx.reg(right);
                return self.flexible(RSB, &[output, right], left);
            }
            (Op::Add, _) => ADD,
            (Op::Sub, _) => SUB,
            (Op::And, _) => AND,
            (Op::Or, _) => ORR,
            _ => EOR,
        };
        let (first, last) = sides[usize::from(self.is_better_last(left, right))];
        let first = self.cx.reg(first);
        match self.number(last) {
            Some(number) => self.with_number(opcode, first, number, output),
            None => self.flexible(opcode, &[output, first], last),
        }
    }

    /// Selects `plain op other`, if one instruction can make `other` too. Returns whether it can.
    fn fold_operand(&mut self, op: Op, plain: Value, other: Value, output: VReg) -> bool {
        let Some((inner, args)) = self.cx.foldable(other) else { return false };
        let number = args.get(1).and_then(|&it| self.number(it));
        let is_small = self.number(plain).is_some_and(|it| with_immediate(ADD, it).is_some());
        let extending = match (op, inner, number) {
            (_, Op::ZExt | Op::SExt, _) if self.guard.is_none() => {
                return self.with_flag(op, plain, inner, args[0], output);
            }
            (Op::And, Op::Xor, Some(-1)) => {
                let plain = self.cx.reg(plain);
                self.flexible(BIC, &[output, plain], args[0]);
                return true;
            }
            (Op::Add | Op::Sub, Op::Mul, _) if !self.is_shorter_by_shifting(number, is_small) => {
                let [left, right, plain] = [args[0], args[1], plain].map(|it| self.cx.reg(it));
                emit!(self, if op == Op::Add { MLA } else { MLS }, output, left, right, plain);
                return true;
            }
            _ if is_small => return false,
            (Op::Add, Op::And, Some(0xff)) => UXTAB,
            (Op::Add, Op::And, Some(0xffff)) => UXTAH,
            (Op::Add, Op::SExtLow(8), _) => SXTAB,
            (Op::Add, Op::SExtLow(16), _) => SXTAH,
            _ => return false,
        };
        emit!(self, extending, output, self.cx.reg(plain), self.cx.reg(args[0]), Shift::NONE);
        true
    }

    fn is_shorter_by_shifting(&self, factor: Option<i32>, adds_number: bool) -> bool {
        let steps = factor.and_then(by_shifting);
        steps.is_some_and(|(.., second)| second == 0 || adds_number) && !self.cx.is_hot()
    }

    /// Selects `value & mask` as a move of a field, if that is better. Returns whether it is.
    fn mask(&mut self, value: Value, mask: u32, output: VReg) -> bool {
        let is_immediate = is_rotated(mask) || is_rotated(!mask);
        match (field_of(mask), field_of(!mask)) {
            (Some((0, width)), _) if !is_immediate || self.field_start(value, width).is_some() => {
                self.extract(false, value, width, output)
            }
            (_, Some((start, width)))
                if !is_immediate && self.guard.is_none() && !self.cx.is_hot() =>
            {
                emit!(self, BFC, output, start, width, self.cx.own_reg(value))
            }
            _ => return false,
        }
        true
    }

    /// What `value` is shifted down from, and how far, if `width` bits of it are all from there.
    fn field_start(&self, value: Value, width: u32) -> Option<(Value, u32)> {
        match self.shifted(value)? {
            Shifted { value, kind: Shift::Lsr | Shift::Asr, count: Count::Constant(start) } => {
                (start + width <= 32).then_some((value, start))
            }
            _ => None,
        }
    }

    /// Extends the low `width` bits of `value`.
    pub(super) fn extract(&mut self, is_signed: bool, value: Value, width: u32, output: VReg) {
        let (value, start) = self.field_start(value, width).unwrap_or((value, 0));
        let (input, by_sign) =
            (self.cx.reg(value), |opcodes: [Opcode; 2]| opcodes[usize::from(is_signed)]);
        match (start, width) {
            (0, 8) => emit!(self, by_sign([UXTB, SXTB]), output, input, Shift::NONE),
            (0, 16) => emit!(self, by_sign([UXTH, SXTH]), output, input, Shift::NONE),
            _ => emit!(self, by_sign([UBFX, SBFX]), output, input, start, width),
        }
    }

    fn shift(&mut self, op: Op, value: Value, count: Value, output: VReg) {
        let shifted = self.as_shift(op, &[value, count]).expect("a shift");
        match (self.shifted(value), shifted.count) {
            (
                Some(Shifted { value, kind: Shift::Lsl, count: Count::Constant(up) }),
                Count::Constant(down),
            ) if op != Op::Shl && up <= down => {
                let opcode = if op == Op::AShr { SBFX } else { UBFX };
                emit!(self, opcode, output, self.cx.reg(value), down - up, 32 - down)
            }
            _ => self.emit_shifted(MOV, &[output], shifted),
        }
    }

    /// A funnel shift to the left by a constant.
    pub(super) fn funnel(&mut self, args: &[Value], output: VReg) {
        let count = self.number(args[2]).expect("a constant count") as u32 % 32;
        if let Some(rotated) = self.as_shift(Op::FunnelLeft, args) {
            return self.emit_shifted(MOV, &[output], rotated);
        }
        let high = self.cx.reg(args[0]);
        if count == 0 {
            return self.copy(output, high);
        }
        let entering = self.cx.temporary();
        emit!(self, LSR_IMM, entering, self.cx.reg(args[1]), 32 - count);
        emit!(self, ORR_SHIFT, output, entering, high, Shift::Lsl.by(count));
    }

    pub(super) fn multiply(&mut self, left: Value, right: Value, output: VReg) {
        let input = self.cx.reg(left);
        match self.number(right).and_then(by_shifting) {
            Some((opcode, first, 0)) => {
                emit!(self, opcode, output, input, input, Shift::Lsl.by(first))
            }
            Some((opcode, first, second)) if !self.cx.is_hot() => {
                let odd = self.cx.temporary();
                emit!(self, opcode, odd, input, input, Shift::Lsl.by(first));
                emit!(self, LSL_IMM, output, odd, second);
            }
            _ => emit!(self, MUL, output, input, self.cx.reg(right)),
        }
    }

    pub(super) fn divide(&mut self, op: Op, dividend: Value, divisor: Value, output: VReg) {
        let (opcode, name) =
            if op == Op::SDiv { (SDIV, "__aeabi_idiv") } else { (UDIV, "__aeabi_uidiv") };
        if !self.target.has(feature::DIVIDE) {
            let args = [(dividend, R0), (divisor, R1)];
            let args = args.map(|(value, reg)| Operand::input(self.cx.own_reg(value)).fixed(reg));
            return self.call_routine(name, &args, output);
        }
        let may_be_zero = self.number(divisor).is_none_or(|number| number == 0);
        let (dividend, divisor) = (self.cx.reg(dividend), self.cx.reg(divisor));
        if self.target.checks_divisors && may_be_zero {
            emit!(self, TEQ_IMM, divisor, 0);
            self.pseudo(STOP_IF, &[Condition::Eq.operand()]);
        }
        emit!(self, opcode, output, dividend, divisor);
    }
}
