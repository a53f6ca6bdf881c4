//! The toy's frames: registers are pushed one by one, and far offsets go through a register.

use tombolo_frame::{Access, Direction, Emitter, Frame, FrameError, FrameLowering};
use tombolo_mir::{Effect, Inst, Operand};
use tombolo_target::{ImmediateRange, Reg, RegSet};

use super::Toy;
use super::opcode::*;
use super::pseudo::{CALL, LOAD_CONSTANT, TAIL_CALL};
use super::reg::{self, CLASSES, LR, PAIR, R0, R1, R2, R3, R4, R5, R6, SP, WORD};

impl FrameLowering for Toy {
    fn return_address(&self) -> RegSet {
        reg::units(&[LR])
    }

    fn prologue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        add(SP, SP, -i64::from(frame.argument_area_size), out);
        for reg in saved(frame) {
            match reg {
                LR => out.emit(PUSH_LINK, &[]),
                _ => out.emit(PUSH, &[Operand::input(reg)]),
            }
        }
        add(SP, SP, -i64::from(frame.local_size), out);
        if frame.has_frame_pointer {
            add(R6, SP, 0, out);
        }
        Ok(())
    }

    fn epilogue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        if frame.is_dynamic {
            add(SP, R6, 0, out);
        }
        add(SP, SP, frame.local_size.into(), out);
        for reg in saved(frame).rev() {
            match reg {
                LR => out.emit(POP_LINK, &[]),
                _ => out.emit(POP, &[Operand::output(reg)]),
            }
        }
        add(SP, SP, frame.argument_area_size.into(), out);
        Ok(())
    }

    fn return_instruction(&self) -> Inst {
        Inst::new(RET, &[])
    }

    fn tail_call(&self, call: &Inst) -> Option<Vec<Inst>> {
        let mut jump = Inst::new(TAIL_CALL, &call.operands()[..1]);
        let inputs = call.registers().filter(|operand| operand.effect == Effect::Use);
        inputs.for_each(|input| jump.push(Operand::Reg(input)));
        (call.opcode() == CALL).then(|| vec![jump])
    }

    fn copy(&self, to: Reg, from: Reg, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let (to, from) = (words(to)?, words(from)?);
        if to.len() != from.len() {
            return Err(FrameError::Unsupported("a copy between a word and a pair".into()));
        }
        to.into_iter().zip(from).for_each(|(to, from)| add(to, from, 0, out));
        Ok(())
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

    fn reach(&self, reg: Reg) -> ImmediateRange {
        let is_pair = CLASSES[PAIR.index()].contains(reg);
        ImmediateRange::new(0, DISPLACEMENTS.max() / 4 - i64::from(is_pair)).scaled(4)
    }

    fn access(&self, access: Access, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let Access { direction, reg, mut base, mut offset, marks, .. } = access;
        let words = words(reg)?;
        let mut borrowed = None;
        if !self.reach(reg).accepts(offset) {
            let own = (direction == Direction::Load).then_some(words[0]);
            let pointer = own.or_else(|| out.scratch()).unwrap_or_else(|| {
                let spare =
                    [R0, R1, R2, R3].into_iter().find(|it| *it != base && !words.contains(it));
                let spare = spare.expect("a base and a pair leave one of four registers");
                out.emit(PUSH, &[Operand::input(spare)]);
                offset += if base == SP { 4 } else { 0 };
                *borrowed.insert(spare)
            });
            add(pointer, base, offset, out);
            (base, offset) = (pointer, 0);
        }
        // A load overwrites its base last.
        let mut parts: Vec<_> = words.into_iter().zip([offset, offset + 4]).collect();
        parts.sort_by_key(|&(word, _)| word == base);
        for (word, offset) in parts {
            let opcode = if direction == Direction::Load { LOAD } else { STORE };
            let operands =
                [Operand::input(word), Operand::input(base), Operand::Imm(offset as i32)];
            out.emit_marked(opcode, &operands, marks);
        }
        if let Some(spare) = borrowed {
            out.emit(POP, &[Operand::output(spare)]);
        }
        Ok(())
    }
}

fn saved(frame: &Frame) -> impl DoubleEndedIterator<Item = Reg> {
    [LR, R4, R5, R6].into_iter().filter(|&reg| frame.saved.contains(reg::units(&[reg])))
}

/// The registers of one word that make up `reg`.
fn words(reg: Reg) -> Result<Vec<Reg>, FrameError> {
    if CLASSES[PAIR.index()].contains(reg) {
        Ok(reg::halves(reg).into())
    } else if CLASSES[WORD.index()].contains(reg) {
        Ok(vec![reg])
    } else {
        Err(FrameError::Unsupported(format!("moving {}", reg::ROWS[reg.index()].name())))
    }
}

/// Sets `to` to `base + offset`.
fn add(to: Reg, base: Reg, mut offset: i64, out: &mut Emitter<'_>) {
    let output = Operand::output(to);
    if !SMALL.accepts(offset)
        && let Some(scratch) = if to == base { out.scratch() } else { Some(to) }
    {
        let constant = out.constant(offset);
        out.push(Inst::new(LOAD_CONSTANT, &[Operand::output(scratch), constant]));
        return out.emit(ADD, &[output, Operand::input(base), Operand::input(scratch)]);
    }
    if to != base {
        out.emit(MOV, &[output, Operand::input(base)]);
    }
    // With no register to spare, it takes steps that keep the stack aligned.
    while offset != 0 {
        let step = if SMALL.accepts(offset) { offset } else { offset.clamp(-60, 60) };
        out.emit(ADD_IMM, &[output, Operand::Imm(step as i32)]);
        offset -= step;
    }
}
