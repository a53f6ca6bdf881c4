//! Frames: saved registers at the top, and slots below them.

use tombolo_frame::{Access, Direction, Emitter, Frame, FrameError, FrameLowering};
use tombolo_mir::{Effect, FrameStep, Inst, Operand};
use tombolo_target::{ImmediateRange, Reg, RegSet};

use crate::Rv32;
use crate::opcode::*;
use crate::pseudo::*;
use crate::reg::{FP, RA, SCRATCH, SP};

impl FrameLowering for Rv32 {
    fn return_address(&self) -> RegSet {
        RegSet::unit(RA.index())
    }

    fn prologue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        if out.function().stack_limit().is_some() {
            return Err(FrameError::Unsupported("a stack limit".into()));
        }
        let [first, rest] = steps(frame);
        grow(first, out);
        for (reg, offset) in saves(frame) {
            out.emit(SW, &[reg.into(), offset.into(), SP.into()]);
            out.describe(&[FrameStep::Save(reg, offset)]);
        }
        grow(rest, out);
        if frame.has_frame_pointer {
            add(FP, SP, 0, out);
            out.describe(&[FrameStep::SetFramePointer(0)]);
        }
        Ok(())
    }

    fn epilogue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        if frame.has_frame_pointer {
            add(SP, FP, 0, out);
            out.describe(&[FrameStep::LeaveFramePointer]);
        }
        let [first, rest] = steps(frame);
        grow(-rest, out);
        for (reg, offset) in saves(frame) {
            out.emit(LW, &[reg.into(), offset.into(), SP.into()]);
            out.describe(&[FrameStep::Restore(reg)]);
        }
        grow(-first, out);
        Ok(())
    }

    fn return_instruction(&self) -> Inst {
        Inst::new(RET, &[])
    }

    fn tail_call(&self, call: &Inst) -> Option<Vec<Inst>> {
        let mut jump = Inst::new(TAIL_CALL, &call.operands()[..1]);
        for input in call.registers().filter(|operand| operand.effect == Effect::Use) {
            jump.push(Operand::Reg(input));
        }
        (call.opcode() == CALL).then(|| vec![jump])
    }

    fn copy(&self, to: Reg, from: Reg, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        self.address(to, from, 0, out)
    }

    fn address(
        &self,
        to: Reg,
        base: Reg,
        offset: i64,
        out: &mut Emitter<'_>,
    ) -> Result<(), FrameError> {
        add(to, base, offset, out);
        Ok(())
    }

    fn reach(&self, _: Reg) -> ImmediateRange {
        SHORT
    }

    fn access(&self, access: Access, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let (mut base, mut offset) = (access.base, access.offset);
        if !SHORT.accepts(offset) {
            add(SCRATCH, base, offset, out);
            (base, offset) = (SCRATCH, 0);
        }
        let opcode = if access.direction == Direction::Load { LW } else { SW };
        let operands = [access.reg.into(), (offset as i32).into(), base.into()];
        out.emit_marked(opcode, &operands, access.marks);
        Ok(())
    }
}

/// How far the stack pointer moves before the saves, which it must reach, and how far after them.
fn steps(frame: &Frame) -> [i32; 2] {
    let first = frame.size().min(2032);
    [first as i32, (frame.size() - first) as i32]
}

/// Each saved register, with its offset after the first step.
fn saves(frame: &Frame) -> impl Iterator<Item = (Reg, i32)> {
    let top = steps(frame)[0] - frame.argument_area_size as i32;
    frame.saved.iter().zip(1..).map(move |(unit, count)| (Reg::at(unit), top - 4 * count))
}

fn grow(bytes: i32, out: &mut Emitter<'_>) {
    if bytes != 0 {
        add(SP, SP, (-bytes).into(), out);
        out.describe(&[FrameStep::Grow(bytes)]);
    }
}

/// Sets `to` to `base + offset`.
fn add(to: Reg, base: Reg, offset: i64, out: &mut Emitter<'_>) {
    if SHORT.accepts(offset) {
        return out.emit(ADDI, &[to.into(), base.into(), (offset as i32).into()]);
    }
    let number = out.constant(offset);
    out.push(Inst::new(CONSTANT, &[Operand::output(SCRATCH), number]));
    out.emit(ADD, &[to.into(), base.into(), SCRATCH.into()]);
}
