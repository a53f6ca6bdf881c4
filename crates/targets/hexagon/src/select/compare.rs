//! Comparisons, which set a predicate right before whatever uses them. So no predicate is ever
//! spilled.

use tombolo_hexagon_isa::opcode::*;
use tombolo_hexagon_isa::{class, form};
use tombolo_ir::{IntCondition, Op, Value};
use tombolo_mir::{Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;
use super::arithmetic::single_bit;
use super::emit::Operands;

/// A condition in a predicate register.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub(super) predicate: Operand,
    /// What the predicate is when the condition holds.
    sense: bool,
}

impl Test {
    fn inverse(self) -> Self {
        Self { sense: !self.sense, ..self }
    }

    /// The form of `opcode` that runs when the condition holds.
    pub(super) fn form_of(self, opcode: Opcode) -> Opcode {
        let if_true = form::predicated(opcode);
        if self.sense { if_true } else { if_true.and_then(form::inverted) }
            .expect("a predicated form")
    }
}

impl Rules<'_, '_> {
    /// Makes the comparison that defines `flag`.
    pub(super) fn test(&mut self, flag: Value) -> Test {
        let (opcode, inputs, sense) = match self.cx.producer(flag) {
            Some((Op::ICmp(condition), &[left, right])) if condition.is_equality() => {
                let (opcode, inputs, sense) = self.equal(left, right);
                (opcode, inputs, sense == (condition == IntCondition::Eq))
            }
            Some((Op::ICmp(condition), &[left, right])) => self.order(condition, left, right),
            Some((Op::FCmp(condition), &[left, right])) => {
                self.compare_floats(condition, left, right)
            }
            other => unreachable!("a legal `i1` is a comparison, not {other:?}"),
        };
        let predicate = self.cx.output().add_vreg(class::PREDICATE);
        self.compute(opcode, predicate, &inputs);
        Test { predicate: Operand::input(predicate), sense }
    }

    /// An instruction and its inputs, and what it gives when `left == right`.
    fn equal(&mut self, left: Value, right: Value) -> (Opcode, [Operand; 2], bool) {
        if self.number(right) == Some(0)
            && let Some((opcode, pairs)) = self.comparison_of_pairs(left)
        {
            return (opcode, pairs.map(|it| self.input(it)), false);
        }
        if let (Some((Op::And, &[bits, mask])), Some(0)) =
            (self.cx.foldable(left), self.number(right))
        {
            let (bits, number) = (self.input(bits), self.number(mask));
            return match (number, number.and_then(single_bit)) {
                (_, Some(bit)) => (TSTBIT_IMM, [bits, bit], false),
                (Some(mask @ 0..64), _) => (BITSCLR_IMM, [bits, mask.into()], true),
                _ => (BITSCLR, [bits, self.input(mask)], true),
            };
        }
        match self.immediate(CMP_EQ_IMM, right) {
            Some(number) => (CMP_EQ_IMM, [self.input(left), number], true),
            None => (CMP_EQ, [self.input(left), self.input(right)], true),
        }
    }

    /// As [`equal`](Self::equal), in terms of "greater than".
    fn order(
        &mut self,
        condition: IntCondition,
        left: Value,
        right: Value,
    ) -> (Opcode, [Operand; 2], bool) {
        use IntCondition::*;
        let [with_register, with_number] =
            if condition.is_signed() { [CMP_GT, CMP_GT_IMM] } else { [CMP_GTU, CMP_GTU_IMM] };
        let bound = self.number(right).and_then(|number| match condition {
            Sge | Slt => number.checked_sub(1),
            Uge | Ult => (number != 0).then(|| number.wrapping_sub(1)),
            _ => Some(number),
        });
        if let Some(bound) = bound.filter(|&bound| self.suits(with_number, bound)) {
            let sense = matches!(condition, Sgt | Ugt | Sge | Uge);
            return (with_number, [self.input(left), bound.into()], sense);
        }
        let values =
            if matches!(condition, Sgt | Ugt | Sle | Ule) { [left, right] } else { [right, left] };
        (with_register, values.map(|it| self.input(it)), matches!(condition, Sgt | Ugt | Slt | Ult))
    }

    /// `output = old; if (test) output = opcode(inputs)`.
    pub(super) fn conditionally(
        &mut self,
        test: Test,
        opcode: Opcode,
        output: VReg,
        old: VReg,
        inputs: &[Operand],
    ) {
        let mut operands = Operands::from_slice(&[test.predicate, Operand::output(output)]);
        operands.extend(inputs.iter().copied().chain([Operand::input(old).tied(1)]));
        self.emit(test.form_of(opcode), &operands);
    }

    pub(super) fn extend_flag(&mut self, op: Op, flag: Value, output: VReg) {
        match (op, self.cx.producer(flag)) {
            (Op::ZExt, Some((Op::ICmp(condition), &[left, right])))
                if condition.is_equality() && self.comparison_of_pairs(left).is_none() =>
            {
                let [with_register, with_number] = if condition == IntCondition::Eq {
                    [SET_EQ, SET_EQ_IMM]
                } else {
                    [SET_NE, SET_NE_IMM]
                };
                let (left, number) = (self.input(left), self.immediate(with_number, right));
                let right = number.unwrap_or_else(|| self.input(right));
                self.compute(number.map_or(with_register, |_| with_number), output, &[left, right]);
            }
            _ => {
                let test = self.test(flag);
                self.mux(test, if op == Op::ZExt { 1 } else { -1 }, 0, output);
            }
        }
    }

    fn mux(&mut self, test: Test, if_true: i32, if_false: i32, output: VReg) {
        let [first, second] = if test.sense { [if_true, if_false] } else { [if_false, if_true] };
        self.compute(MUX_IMM_IMM, output, &[test.predicate, first.into(), second.into()]);
    }

    /// A conditional move can share a packet with its comparison, and `mux` cannot.
    pub(super) fn choose(&mut self, flag: Value, if_true: Value, if_false: Value, output: VReg) {
        if let Some(opcode) = self.extreme(flag, if_true, if_false) {
            return self.apply(opcode, output, &[if_true, if_false]);
        }
        let numbers = self.number(if_true).zip(self.number(if_false));
        if let Some((if_true @ -128..128, if_false @ -128..128)) = numbers {
            let test = self.test(flag);
            return self.mux(test, if_true, if_false, output);
        }
        // The value that is overwritten had better be in a register that nothing else needs.
        let is_spare = |value| self.number(value).is_none() && self.cx.use_count(value) == 1;
        let is_swapped =
            !is_spare(if_false) && (is_spare(if_true) || self.number(if_false).is_some());
        let (moved, old) = if is_swapped { (if_false, if_true) } else { (if_true, if_false) };
        let (opcode, input) = match self.immediate(MOV_IMM_IF, moved) {
            Some(number) => (MOV_IMM, number),
            None => (if self.size_of(moved) == 8 { MOV_64 } else { MOV }, self.input(moved)),
        };
        let (old, test) = (self.cx.own_reg(old), self.test(flag));
        self.conditionally(
            if is_swapped { test.inverse() } else { test },
            opcode,
            output,
            old,
            &[input],
        );
    }

    /// The minimum or maximum that the choice is.
    fn extreme(&self, flag: Value, if_true: Value, if_false: Value) -> Option<Opcode> {
        use IntCondition::*;
        let (Op::ICmp(condition), &[left, right]) = self.cx.producer(flag)? else { return None };
        let condition = match (left, right) {
            compared if compared == (if_true, if_false) => condition,
            compared if compared == (if_false, if_true) => condition.swapped(),
            _ => return None,
        };
        match condition {
            Slt | Sle => Some(MIN),
            Sgt | Sge => Some(MAX),
            Ult | Ule => Some(MINU),
            Ugt | Uge => Some(MAXU),
            _ => None,
        }
    }
}
