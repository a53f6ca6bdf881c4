//! Emits instructions, and folds what it can into the flexible last operand.

use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::{Condition, Shift, is_rotated, opposite};
use tombolo_ir::{Def, Op, Value};
use tombolo_mir::{self as mir, Operand, VReg, pseudo};
use tombolo_target::{ClassId, Opcode};

use super::{Guard, Rules};
use crate::inst::{Last, ToOperand, build, chunks, when, with_last};
use crate::pseudo::ON_HALVES;

/// A shift with more uses than this is made once.
const MOST_SHIFT_USES: u32 = 3;

/// A shift or a rotation of a value.
#[derive(Clone, Copy)]
pub(super) struct Shifted {
    pub(super) value: Value,
    pub(super) kind: Shift,
    pub(super) count: Count,
}

#[derive(Clone, Copy)]
pub(super) enum Count {
    Constant(u32),
    Variable(Value),
}

/// The opcode and the immediate with which `opcode` can take `number` as its last operand.
pub(super) fn with_immediate(opcode: Opcode, number: i32) -> Option<(Opcode, u32)> {
    let direct = (with_last(opcode, Last::Immediate), number as u32);
    [Some(direct), opposite(direct.0, direct.1)].into_iter().flatten().find(|it| is_rotated(it.1))
}

/// The instruction that puts `number` in a general register, if one does without a pool.
pub(super) fn move_number(output: VReg, number: i32) -> Option<mir::Inst> {
    let wide = u16::try_from(number).ok().map(|number| (MOVW, number.into()));
    with_immediate(MOV, number).or(wide).map(|(opcode, value)| inst!(opcode, output, value))
}

impl Rules<'_, '_> {
    pub(super) fn emit(&mut self, mut inst: mir::Inst) {
        let writes =
            |guard: &mut Guard| inst.operands().get(1) == Some(&Operand::output(guard.output));
        if let Some(Guard { condition, otherwise, .. }) = self.guard.take_if(writes) {
            inst = when(condition, inst);
            inst.push(Operand::input(otherwise).tied(1));
        } else if let Some(condition) = self.undecided.take() {
            inst = when(condition, inst);
        }
        self.cx.emit(inst);
    }

    pub(super) fn pseudo(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.cx.emit(mir::Inst::new(opcode, operands));
    }

    pub(super) fn copy(&mut self, to: VReg, from: VReg) {
        self.pseudo(pseudo::COPY, &[Operand::output(to), Operand::input(from)]);
    }

    pub(super) fn fresh(&mut self, class: ClassId) -> VReg {
        self.cx.output().add_vreg(class)
    }

    /// Has `body` write `output` only if `condition` holds. Else that becomes `otherwise`.
    pub(super) fn guarded(
        &mut self,
        condition: Condition,
        [output, otherwise]: [VReg; 2],
        body: impl FnOnce(&mut Self),
    ) {
        self.guard = Some(Guard { condition, output, otherwise });
        body(self);
        assert!(self.guard.is_none(), "an instruction has taken the condition");
    }

    /// Emits `inst` for the halves of those of its registers that are too large for it: the upper
    /// half for the operands that `upper` lists. `rest` gives what it leaves of its first output.
    pub(super) fn on_halves(&mut self, mut inst: mir::Inst, upper: &[VReg], rest: Option<VReg>) {
        let is_upper = |operand: &Operand| {
            operand
                .as_reg()
                .and_then(|it| it.reg.as_virtual())
                .is_some_and(|it| upper.contains(&it))
        };
        let halves =
            inst.operands().iter().rfold(0, |bits, it| bits << 1 | i32::from(is_upper(it)));
        if let Some(rest) = rest {
            let output = inst.operands().iter().position(|it| it.as_reg().is_some());
            inst.push(Operand::input(rest).tied(output.expect("an output")));
        }
        inst.push(Operand::Imm(inst.opcode().index() as i32));
        inst.push(Operand::Imm(halves));
        inst.set_opcode(ON_HALVES);
        self.cx.emit(inst);
    }

    pub(super) fn number(&self, value: Value) -> Option<i32> {
        self.cx.ir().as_number(value).map(|number| number as i32)
    }

    /// The shift that `op` makes of its operands, if one operand of an instruction can hold it.
    pub(super) fn as_shift(&self, op: Op, args: &[Value]) -> Option<Shifted> {
        let kind = match op {
            Op::Shl => Shift::Lsl,
            Op::LShr => Shift::Lsr,
            Op::AShr => Shift::Asr,
            Op::FunnelLeft if args[0] == args[1] => Shift::Ror,
            _ => return None,
        };
        let count = args[args.len() - 1];
        let count = match self.number(count) {
            Some(count) if kind == Shift::Ror => Count::Constant(count.wrapping_neg() as u32 % 32),
            Some(count) => Count::Constant(count as u32 % 32),
            None => Count::Variable(count),
        };
        Some(Shifted { value: args[0], kind, count })
    }

    /// The shift that makes `value`, if its user had better make it.
    pub(super) fn shifted(&self, value: Value) -> Option<Shifted> {
        let (op, args) = self.cx.producer(value)?;
        let shifted = self.as_shift(op, args)?;
        let most = if matches!(shifted.count, Count::Constant(_)) { MOST_SHIFT_USES } else { 1 };
        (self.cx.is_local(value) && self.cx.use_count(value) <= most).then_some(shifted)
    }

    /// Whether `left` gains more than `right` from being the last operand.
    pub(super) fn is_better_last(&self, left: Value, right: Value) -> bool {
        let gain = |value| match self.number(value) {
            Some(number) => 3 * u32::from(is_rotated(number as u32) || value == right),
            None => self.shifted(value).map_or(0, |_| 1 + u32::from(self.cx.use_count(value) == 1)),
        };
        gain(left) > gain(right)
    }

    /// Emits `opcode` with the `leading` operands, and then `last` in its best form.
    pub(super) fn flexible(&mut self, opcode: Opcode, leading: &[VReg], last: Value) {
        if let Some((opcode, bits)) = self.number(last).and_then(|it| with_immediate(opcode, it)) {
            self.emit_with(opcode, leading, &[bits.operand()]);
        } else if let Some(shifted) = self.shifted(last) {
            self.emit_shifted(opcode, leading, shifted);
        } else {
            let last = self.cx.reg(last);
            self.emit_with(opcode, leading, &[last.operand()]);
        }
    }

    pub(super) fn emit_shifted(&mut self, opcode: Opcode, leading: &[VReg], shifted: Shifted) {
        let (value, kind) = (self.cx.reg(shifted.value).operand(), shifted.kind);
        match (opcode, shifted.count) {
            (_, Count::Constant(0)) => self.emit_with(opcode, leading, &[value]),
            (MOV, Count::Constant(count)) => {
                let opcode = [LSL_IMM, LSR_IMM, ASR_IMM, ROR_IMM][kind as usize];
                self.emit_with(opcode, leading, &[value, count.operand()]);
            }
            (_, Count::Constant(count)) => {
                let operands = [value, kind.by(count).operand()];
                self.emit_with(with_last(opcode, Last::Shifted), leading, &operands);
            }
            (_, Count::Variable(count)) => {
                let count = self.cx.reg(count).operand();
                if opcode == MOV {
                    return self.emit_with(
                        [LSL, LSR, ASR, ROR][kind as usize],
                        leading,
                        &[value, count],
                    );
                }
                let opcode = with_last(opcode, Last::ShiftedByRegister);
                self.emit_with(opcode, leading, &[value, kind.operand(), count]);
            }
        }
    }

    fn emit_with(&mut self, opcode: Opcode, leading: &[VReg], rest: &[Operand]) {
        let operands = leading.iter().map(|reg| reg.operand()).chain(rest.iter().copied());
        self.emit(build(opcode, &operands.collect::<smallvec::SmallVec<[Operand; 6]>>()));
    }

    /// Adds, or does logic, with any number. Outside loops, two instructions may each take a part.
    pub(super) fn with_number(&mut self, opcode: Opcode, input: VReg, number: i32, output: VReg) {
        if let Some((opcode, bits)) = with_immediate(opcode, number) {
            return emit!(self, opcode, output, input, bits);
        }
        let direct = (with_last(opcode, Last::Immediate), number as u32);
        let ways = [(opcode != AND).then_some(direct), opposite(direct.0, direct.1)];
        match ways.into_iter().flatten().find(|it| chunks(it.1).count() == 2) {
            Some((opcode, bits)) if !self.cx.is_hot() => {
                let (halfway, low) = (self.cx.temporary(), chunks(bits).next().unwrap_or(0));
                emit!(self, opcode, halfway, input, low);
                emit!(self, opcode, output, halfway, bits ^ low);
            }
            _ => emit!(self, opcode, output, input, self.cx.constant(Def::Number(number.into()))),
        }
    }
}
