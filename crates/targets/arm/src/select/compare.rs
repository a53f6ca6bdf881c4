//! Comparisons, which set the flags right before whatever uses them, and conditional instructions.

use smallvec::SmallVec;
use tombolo_arm_isa::class;
use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::Condition;
use tombolo_ir::{Def, IntCondition, Op, Value};
use tombolo_mir::VReg;

use super::Rules;
use super::emit::{move_number, with_immediate};
use crate::inst::inverse;

fn after_cmp(condition: IntCondition) -> Condition {
    use IntCondition::*;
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

/// The same comparison with the number next to `number`, if there is one.
fn with_neighbour(condition: IntCondition, number: i32) -> Option<(IntCondition, i32)> {
    use IntCondition::*;
    let pairs = [(Sle, Slt), (Sgt, Sge), (Ule, Ult), (Ugt, Uge)];
    let up = pairs.iter().find(|pair| pair.0 == condition).map(|pair| (pair.1, 1));
    let (other, step) =
        up.or(pairs.iter().find(|pair| pair.1 == condition).map(|pair| (pair.0, -1)))?;
    let next = match condition.is_signed() {
        true => number.checked_add(step)?,
        false => (number as u32).checked_add_signed(step)? as i32,
    };
    Some((other, next))
}

impl Rules<'_, '_> {
    /// Makes the comparison that defines `flag`, and gives the condition that then stands for it.
    pub(super) fn test(&mut self, flag: Value) -> Condition {
        match self.cx.producer(flag) {
            Some((Op::ICmp(condition), &[left, right])) => self.compare(condition, left, right),
            Some((Op::WideCmp(condition), words)) => self.order_wide(condition, words),
            Some((Op::FCmp(condition), &[left, right])) => {
                self.compare_floats(condition, left, right)
            }
            other => unreachable!("a legal `i1` is a comparison, not {other:?}"),
        }
    }

    fn compare(&mut self, condition: IntCondition, left: Value, right: Value) -> Condition {
        use IntCondition::*;
        let by_result = match (condition, self.number(right)) {
            (Eq | Ne, Some(0))
                if let Some((op, args)) = self.cx.foldable(left)
                    && let Some(holds) = self.test_joined(op, args) =>
            {
                return if condition == Ne { holds } else { inverse(holds) };
            }
            (Eq | Ne, Some(0)) => after_cmp(condition),
            (Slt, Some(0)) | (Sle, Some(-1)) => Condition::Mi,
            (Sge, Some(0)) | (Sgt, Some(-1)) => Condition::Pl,
            (_, Some(number))
                if with_immediate(CMP, number).is_none()
                    && let Some((condition, number)) = with_neighbour(condition, number)
                    && let Some((opcode, bits)) = with_immediate(CMP, number) =>
            {
                emit!(self, opcode, self.cx.reg(left), bits);
                return after_cmp(condition);
            }
            _ if self.is_better_last(left, right) => {
                let right = self.cx.reg(right);
                self.flexible(CMP, &[right], left);
                return after_cmp(condition.swapped());
            }
            _ => {
                let left = self.cx.reg(left);
                self.flexible(CMP, &[left], right);
                return after_cmp(condition);
            }
        };
        self.test_sign_and_zero(left);
        by_result
    }

    /// Makes an `And` or an `Or` of comparisons in the flags, if that is what `op` is and they can all
    /// have one condition. Each but the first is skipped once the outcome is settled.
    pub(super) fn test_joined(&mut self, op: Op, args: &[Value]) -> Option<Condition> {
        let flags = self.cx.joined_comparisons(op, args)?;
        let (Op::ICmp(common), _) = self.cx.producer(flags[0])? else { return None };
        let sides = flags.iter().map(|&flag| match self.cx.producer(flag)? {
            (Op::ICmp(own), &[left, right]) if own == common => Some((left, right)),
            (Op::ICmp(own), &[left, right]) if own.swapped() == common => Some((right, left)),
            _ => None,
        });
        let (sides, holds) = (sides.collect::<Option<SmallVec<[_; 4]>>>()?, after_cmp(common));
        for (index, (left, right)) in sides.into_iter().enumerate() {
            let left = self.cx.reg(left);
            self.undecided =
                (index > 0).then(|| if op == Op::And { holds } else { inverse(holds) });
            self.flexible(CMP, &[left], right);
        }
        Some(holds)
    }

    /// Sets N and Z by `value`, and leaves anything in C and V.
    fn test_sign_and_zero(&mut self, value: Value) {
        let opcodes = [(Op::And, TST), (Op::Xor, TEQ), (Op::Sub, CMP), (Op::Add, CMN)];
        if let Some((op, &[left, right])) = self.cx.foldable(value)
            && let Some(&(_, opcode)) = opcodes.iter().find(|it| it.0 == op)
            && self
                .number(right)
                .is_none_or(|it| with_immediate(opcode, it).is_some() || self.cx.is_hot())
        {
            let is_reversed = op != Op::Sub && self.is_better_last(left, right);
            let (first, last) = if is_reversed { (right, left) } else { (left, right) };
            let first = self.cx.reg(first);
            self.flexible(opcode, &[first], last);
        } else {
            emit!(self, TEQ_IMM, self.cx.reg(value), 0);
        }
    }

    /// An order of several words: the borrow or the sign of a subtraction.
    fn order_wide(&mut self, condition: IntCondition, words: &[Value]) -> Condition {
        use IntCondition::*;
        let (left, right) = words.split_at(words.len() / 2);
        let (left, right, condition) = match condition {
            Ult | Uge | Slt | Sge => (left, right, condition),
            _ => (right, left, condition.swapped()),
        };
        for (index, (&left, &right)) in left.iter().zip(right).enumerate() {
            if index == 0 && !self.is_better_last(left, right) {
                let left = self.cx.reg(left);
                self.flexible(CMP, &[left], right);
            } else {
                let difference = self.cx.temporary();
                self.carrying(Op::WideSub, [left, right], [index > 0, true], difference);
            }
        }
        after_cmp(condition)
    }

    /// 1 or -1 if `flag` holds, and otherwise 0.
    pub(super) fn extend_flag(&mut self, op: Op, flag: Value, output: VReg) {
        if let (Op::ZExt, Some((Op::ICmp(IntCondition::Eq), &[value, zero]))) =
            (op, self.cx.foldable(flag))
            && self.number(zero) == Some(0)
        {
            let zeros = self.cx.temporary();
            emit!(self, CLZ, zeros, self.cx.reg(value));
            return emit!(self, LSR_IMM, output, zeros, 5);
        }
        let condition = self.test(flag);
        self.extend_condition(op, condition, output);
    }

    /// The same, from the flags as they are.
    pub(super) fn extend_condition(&mut self, op: Op, condition: Condition, output: VReg) {
        let zero = self.cx.own_constant(Def::Number(0));
        let opcode = if op == Op::ZExt { MOV_IMM } else { MVN_IMM };
        self.guarded(condition, [output, zero], |it| {
            emit!(it, opcode, output, i32::from(op == Op::ZExt))
        });
    }

    /// Selects `value op extend(flag)` as one conditional instruction. Returns whether it can.
    pub(super) fn with_flag(
        &mut self,
        op: Op,
        value: Value,
        extend: Op,
        flag: Value,
        output: VReg,
    ) -> bool {
        let number = if extend == Op::ZExt { 1 } else { -1 };
        let (opcode, otherwise) = match (op, number) {
            (Op::Add, _) => (ADD, self.cx.own_reg(value)),
            (Op::Sub, _) => (SUB, self.cx.own_reg(value)),
            (Op::Or, 1) => (ORR, self.cx.own_reg(value)),
            (Op::Xor, 1) => (EOR, self.cx.own_reg(value)),
            (Op::And, _) => (AND, self.cx.own_constant(Def::Number(0))),
            _ => return false,
        };
        let input = if op == Op::And { self.cx.reg(value) } else { otherwise };
        let condition = self.test(flag);
        self.guarded(condition, [output, otherwise], |it| {
            it.with_number(opcode, input, number, output)
        });
        true
    }

    /// The operation that makes `value`, if the instruction that chooses it can be that.
    fn guardable(&self, value: Value) -> Option<(Op, Value, Value)> {
        use Op::*;
        match self.cx.foldable(value)? {
            (op @ (Add | Sub | And | Or | Xor | Shl | LShr | AShr), &[left, right]) => {
                Some((op, left, right))
            }
            _ => None,
        }
    }

    /// Starts with one value, and has a conditional instruction replace it with the other.
    pub(super) fn choose(&mut self, flag: Value, if_true: Value, if_false: Value, output: VReg) {
        let gain = |value| match self.cx.ir().def(value) {
            _ if self.guardable(value).is_some() => 5,
            Def::Number(number) if move_number(output, number as i32).is_some() => 4,
            Def::Result(_) | Def::Param(_) if self.cx.use_count(value) > 2 => 3,
            Def::Result(_) => 1 + u32::from(self.cx.use_count(value) > 1),
            _ => 0,
        };
        let is_inverted = gain(if_false) > gain(if_true);
        let (chosen, other) = if is_inverted { (if_false, if_true) } else { (if_true, if_false) };
        let (otherwise, condition) = (self.cx.own_reg(other), self.test(flag));
        let condition = if is_inverted { inverse(condition) } else { condition };
        self.guarded(condition, [output, otherwise], |it| match it.cx.output().class(output) {
            class::SINGLE => emit!(it, VMOV_F32, output, it.cx.reg(chosen)),
            class::DOUBLE => emit!(it, VMOV_F64, output, it.cx.reg(chosen)),
            _ if let Some((op, left, right)) = it.guardable(chosen) => {
                it.simple(op, left, right, output)
            }
            _ if let Some(inst) =
                it.number(chosen).and_then(|number| move_number(output, number)) =>
            {
                it.emit(inst)
            }
            _ => it.flexible(MOV, &[output], chosen),
        });
    }
}
