//! ARM's frames, copies and slot accesses. Nothing here but the check of the stack's limit writes
//! the flags.

mod access;
mod expand;
mod prologue;

use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::reg::{LR, R3, R12, SP, units};
use tombolo_frame::{Access, Emitter, Frame, FrameError, FrameLowering};
use tombolo_mc::Streamer;
use tombolo_mir::{Effect, Function, Inst, Operand};
use tombolo_target::{ImmediateRange, Reg, RegSet};

use self::prologue::Saves;
use crate::inst::{Bank, half};
use crate::pseudo::TAIL_CALL;

/// ARM's [`FrameLowering`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Frames;

impl Frames {
    /// Starts a function's entry in the unwind tables, `.ARM.exidx`.
    pub fn start_unwinding(&self, frame: &Frame, out: &mut dyn Streamer) {
        Saves::of(frame).describe(out);
    }

    /// Ends that entry.
    pub fn end_unwinding(&self, out: &mut dyn Streamer) {
        out.instruction(&tombolo_mc::Inst::new(FNEND));
    }
}

impl FrameLowering for Frames {
    fn return_address(&self) -> RegSet {
        units(LR)
    }

    fn saves(&self, _function: &Function, written: RegSet) -> RegSet {
        prologue::saves(written)
    }

    fn frame_pointer_offset(&self, frame: &Frame) -> u32 {
        frame.local_size + Saves::of(frame).below_frame_pointer()
    }

    fn prologue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        Saves::of(frame).prologue(out);
        Ok(())
    }

    fn epilogue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        Saves::of(frame).epilogue(out);
        Ok(())
    }

    fn return_instruction(&self) -> Inst {
        inst!(RETURN)
    }

    fn leave(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<Inst, FrameError> {
        Ok(Saves::of(frame).leave(out))
    }

    fn expand(&self, inst: &Inst, out: &mut Emitter<'_>) -> Result<bool, FrameError> {
        Ok(expand::expand(inst, out))
    }

    fn tail_call(&self, call: &Inst) -> Option<Vec<Inst>> {
        let (callee, rest) = match (call.opcode(), call.operands()) {
            (BL, [callee, rest @ ..]) | (BLX, [_, callee, rest @ ..]) => (*callee, rest),
            _ => return None,
        };
        // The epilogue restores all but the arguments' registers and R12.
        let is_restored = callee.as_physical().is_some_and(|reg| reg > R3 && reg != R12);
        let mut jump = Inst::new(TAIL_CALL, &[if is_restored { R12.into() } else { callee }]);
        let is_input = |it: &&Operand| it.as_reg().is_some_and(|it| it.effect == Effect::Use);
        rest.iter().filter(is_input).for_each(|&input| jump.push(input));
        Some(is_restored.then(|| inst!(MOV, R12, callee)).into_iter().chain([jump]).collect())
    }

    fn copy(&self, to: Reg, from: Reg, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        match Bank::of(to) {
            _ if to == from => {}
            Bank::General => out.push(inst!(MOV, to, from)),
            Bank::Single => out.push(inst!(VMOV_F32, to, from)),
            Bank::Double => out.push(inst!(VMOV_F64, to, from)),
            Bank::Quad => out.push(inst!(VMOV_Q, to, from)),
            Bank::Pair => (0..2).for_each(|at| out.push(inst!(MOV, half(to, at), half(from, at)))),
        }
        Ok(())
    }

    fn address(
        &self,
        to: Reg,
        base: Reg,
        offset: i64,
        out: &mut Emitter<'_>,
    ) -> Result<(), FrameError> {
        debug_assert!(to != SP);
        access::address(to, base, offset, out, |_, _| {});
        Ok(())
    }

    fn reach(&self, reg: Reg) -> ImmediateRange {
        access::reach(reg)
    }

    fn access(&self, access: Access, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        access::access(access, out);
        Ok(())
    }
}
