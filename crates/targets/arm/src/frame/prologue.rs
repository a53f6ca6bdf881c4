//! The prologue, the epilogue, and their entry in the unwind tables.
//!
//! From the top, a frame has a variadic function's argument registers, the saved general registers,
//! the saved D registers, and the slots. The frame pointer points at its own saved value, which the
//! return address follows.

use smallvec::SmallVec;
use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::{Condition, list};
use tombolo_arm_isa::reg::{self, LR, PC, R11, R12, SP, units};
use tombolo_frame::{Emitter, Frame};
use tombolo_mc::{self as mc, Streamer};
use tombolo_mir::{FrameStep, Inst, Operand, StackLimit};
use tombolo_target::{Opcode, Reg, RegSet};

use super::access::address;
use super::expand::expand;
use crate::inst::{ToOperand, chunks};
use crate::pseudo::STOP_IF;

fn general() -> impl Iterator<Item = Reg> + Clone {
    (4..12).map(reg::r).chain([LR])
}

fn doubles() -> impl DoubleEndedIterator<Item = Reg> + Clone {
    (8..16).map(reg::d)
}

/// Adds what costs no instruction and may save one: LR, so that the last `pop` returns, and a
/// register that keeps the stack aligned. D registers are saved as one run.
pub(super) fn saves(written: RegSet) -> RegSet {
    let is_written = |reg: &Reg| written.intersects(units(*reg));
    let mut saved = written;
    if general().any(|reg| is_written(&reg)) {
        saved |= units(LR);
        let count = general().filter(|&reg| saved.contains(units(reg))).count();
        let spare = general().find(|&reg| count % 2 == 1 && !saved.contains(units(reg)));
        saved |= spare.map_or(RegSet::EMPTY, units);
    }
    let (first, last) = (doubles().find(is_written), doubles().rfind(is_written));
    let run = doubles().filter(|&reg| (first..=last).contains(&Some(reg)));
    run.fold(saved, |saved, reg| saved | units(reg))
}

/// A frame, with the registers that it saves.
pub(super) struct Saves<'a> {
    frame: &'a Frame,
    general: SmallVec<[Reg; 9]>,
    doubles: SmallVec<[Reg; 8]>,
}

impl<'a> Saves<'a> {
    pub(super) fn of(frame: &'a Frame) -> Self {
        let is_saved = |reg: &Reg| frame.saved.contains(units(*reg));
        let (general, doubles) = (general().filter(is_saved), doubles().filter(is_saved));
        Self { frame, general: general.collect(), doubles: doubles.collect() }
    }

    /// The bytes of saved registers that lie below the frame pointer.
    pub(super) fn below_frame_pointer(&self) -> u32 {
        (4 * self.general.iter().filter(|&&reg| reg < R11).count() + 8 * self.doubles.len()) as u32
    }

    pub(super) fn prologue(&self, out: &mut Emitter<'_>) {
        move_stack(-i64::from(self.frame.argument_area_size), true, out);
        for (opcode, registers, size) in [(PUSH, &self.general[..], 4), (VPUSH_D, &self.doubles, 8)]
        {
            if !registers.is_empty() {
                out.push(with_list(opcode, registers, Operand::input));
                let places =
                    registers.iter().zip(0..).map(|(&reg, at)| FrameStep::Save(reg, size * at));
                let grow = FrameStep::Grow(size * registers.len() as i32);
                out.describe(&[grow].into_iter().chain(places).collect::<SmallVec<[_; 10]>>());
            }
        }
        if self.frame.has_frame_pointer {
            address(R11, SP, self.below_frame_pointer().into(), out, |_, _| {});
            if self.frame.is_dynamic {
                out.describe(&[FrameStep::SetFramePointer(self.below_frame_pointer() as i32)]);
            }
        }
        if let Some(limit) = out.function().stack_limit().cloned() {
            check_limit(limit, self.frame.local_size, out);
        }
        move_stack(-i64::from(self.frame.local_size), !self.frame.is_dynamic, out);
    }

    pub(super) fn epilogue(&self, out: &mut Emitter<'_>) {
        self.undo_all_but_push(out);
        pop(POP, &self.general, 4, out);
        move_stack(self.frame.argument_area_size.into(), true, out);
    }

    /// The epilogue, of which the instruction that returns does the last if it can.
    pub(super) fn leave(mut self, out: &mut Emitter<'_>) -> Inst {
        if self.general.is_empty() || self.frame.argument_area_size > 0 {
            self.epilogue(out);
            return inst!(RETURN);
        }
        self.undo_all_but_push(out);
        self.general.pop();
        let mut leave = with_list(POP_RETURN, &self.general, Operand::output);
        leave.operands_mut()[1] = list(self.general.iter().copied().chain([PC])).operand();
        leave
    }

    fn undo_all_but_push(&self, out: &mut Emitter<'_>) {
        if self.frame.is_dynamic {
            address(SP, R11, -i64::from(self.below_frame_pointer()), out, |_, _| {});
            out.describe(&[FrameStep::LeaveFramePointer]);
        } else {
            move_stack(self.frame.local_size.into(), true, out);
        }
        pop(VPOP_D, &self.doubles, 8, out);
    }

    /// Gives the directives that say what the prologue does.
    pub(super) fn describe(&self, out: &mut dyn Streamer) {
        let Frame { argument_area_size, local_size, is_dynamic, .. } = *self.frame;
        out.instruction(&mc::Inst::new(FNSTART));
        let steps = [
            (PAD, argument_area_size.into()),
            (SAVE, list(self.general.iter().copied())),
            (VSAVE, list(self.doubles.iter().copied())),
            (PAD, if is_dynamic { 0 } else { local_size.into() }),
        ];
        for (opcode, operand) in steps.into_iter().filter(|step| step.1 != 0) {
            out.instruction(&mc::Inst::new(opcode).with(operand));
        }
        if is_dynamic {
            let offset = i64::from(self.below_frame_pointer());
            out.instruction(&mc::Inst::new(SETFP).with(R11).with(SP).with(offset));
        }
    }
}

/// An instruction with a list, whose registers follow it for the passes that read no lists.
fn with_list(opcode: Opcode, registers: &[Reg], operand: fn(Reg) -> Operand) -> Inst {
    let mut inst = inst!(opcode, list(registers.iter().copied()));
    registers.iter().for_each(|&reg| inst.push(operand(reg)));
    inst
}

fn pop(opcode: Opcode, registers: &[Reg], size: i32, out: &mut Emitter<'_>) {
    if !registers.is_empty() {
        out.push(with_list(opcode, registers, Operand::output));
        let restored = registers.iter().map(|&reg| FrameStep::Restore(reg));
        let shrink = FrameStep::Grow(-size * registers.len() as i32);
        out.describe(&restored.chain([shrink]).collect::<SmallVec<[_; 10]>>());
    }
}

fn move_stack(distance: i64, is_described: bool, out: &mut Emitter<'_>) {
    address(SP, SP, distance, out, |step, out| {
        if is_described {
            out.describe(&[FrameStep::Grow(-step)]);
        }
    });
}

/// Traps unless `size` more bytes fit. No argument arrives in R12.
fn check_limit(mut limit: StackLimit, size: u32, out: &mut Emitter<'_>) {
    limit.address.operands_mut()[0] = Operand::output(R12);
    if !expand(&limit.address, out) {
        out.push(limit.address);
    }
    if limit.is_stored {
        out.push(inst!(LDR, R12, R12, 0));
    }
    let trap = |condition: Condition| {
        Inst::new(STOP_IF, &[condition.operand()]).with_trap_code(limit.code)
    };
    for chunk in chunks(size) {
        // The sum must not wrap around.
        out.push(inst!(ADDS_IMM, R12, R12, chunk));
        out.push(trap(Condition::Hs));
    }
    out.push(inst!(CMP, SP, R12));
    out.push(trap(Condition::Lo));
}
