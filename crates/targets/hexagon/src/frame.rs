//! Prologues, epilogues, copies and accesses to the frame.
//!
//! ```text
//!        stack arguments
//!        LR and FP            only in a function that calls or has a frame pointer
//! FP ->  saved pairs
//!        slots
//! SP ->  outgoing arguments
//! ```
//!
//! Any offset fits an instruction with an extender, so nothing here needs a scratch register.

use tombolo_frame::{Access, Direction, Emitter, Frame, FrameError, FrameLowering};
use tombolo_hexagon_isa::opcode::{self, *};
use tombolo_hexagon_isa::reg::{self, FP, LR, R28, R31_30, SP, units};
use tombolo_mir::{Effect, FrameStep, Function, Inst, Marks, Operand};
use tombolo_target::{ImmediateRange, Opcode, Reg, RegSet};

use crate::fitted;
use crate::pseudo::*;

/// Hexagon's [`FrameLowering`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Frames;

/// The bytes of LR and FP, which `allocframe` pushes.
const LINK_SIZE: i32 = 8;

const CALLEE_SAVED: RegSet = RegSet::range(16, 12);

fn emit(opcode: Opcode, operands: &[Operand], out: &mut Emitter<'_>) {
    out.emit(fitted(opcode, operands), operands);
}

fn is_linked(frame: &Frame) -> bool {
    frame.saved.contains(units(LR))
}

fn is_general(reg: Reg) -> bool {
    reg::pair_of(reg).is_some()
}

/// The saved pairs, each with its distance above the stack pointer.
fn saved_pairs(frame: &Frame) -> impl Iterator<Item = (Reg, i32)> {
    let top = frame.size() as i32 - if is_linked(frame) { LINK_SIZE } else { 0 };
    let pairs = (frame.saved & CALLEE_SAVED).iter().step_by(2);
    pairs.filter_map(|unit| reg::pair_of(Reg::at(unit))).zip((1..).map(move |it| top - 8 * it))
}

fn halves(pair: Reg) -> [Reg; 2] {
    reg::halves(pair).expect("a pair of general registers")
}

fn grow(bytes: i32, out: &mut Emitter<'_>) {
    if bytes != 0 {
        emit(ADD_IMM, &[SP.into(), SP.into(), (-bytes).into()], out);
        out.describe(&[FrameStep::Grow(bytes)]);
    }
}

fn restore_pairs(frame: &Frame, out: &mut Emitter<'_>) {
    let (base, bias) =
        if frame.is_dynamic { (FP, frame.size() as i32 - LINK_SIZE) } else { (SP, 0) };
    for (pair, offset) in saved_pairs(frame) {
        emit(LOAD_D, &[pair.into(), base.into(), (offset - bias).into()], out);
        out.describe(&halves(pair).map(FrameStep::Restore));
    }
}

impl FrameLowering for Frames {
    fn return_address(&self) -> RegSet {
        units(LR)
    }

    /// Registers are saved in pairs, and `allocframe` saves FP with LR.
    fn saves(&self, function: &Function, written: RegSet) -> RegSet {
        let link = if function.has_frame_pointer() { units(R31_30) } else { RegSet::EMPTY };
        let pairs = written.iter().filter_map(|unit| reg::pair_of(Reg::at(unit)));
        pairs.fold(link, |saved, pair| saved | units(pair))
    }

    fn frame_pointer_offset(&self, frame: &Frame) -> u32 {
        frame.size() - LINK_SIZE as u32
    }

    fn prologue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        if out.function().stack_limit().is_some() {
            return Err(FrameError::Unsupported("on Hexagon, a stack limit".into()));
        }
        let mut rest = frame.size() as i32;
        if is_linked(frame) {
            rest -= LINK_SIZE;
            let fits = opcode::row(ALLOCFRAME).operands()[0].accepts(rest.into());
            let below = if fits { std::mem::take(&mut rest) } else { 0 };
            out.emit(ALLOCFRAME, &[below.into()]);
            let steps = [
                FrameStep::Grow(LINK_SIZE + below),
                FrameStep::Save(FP, below),
                FrameStep::Save(LR, below + 4),
                FrameStep::SetFramePointer(below),
            ];
            out.describe(&steps);
        }
        grow(rest, out);
        for (pair, offset) in saved_pairs(frame) {
            let [low, high] = halves(pair);
            emit(STORE_D, &[SP.into(), offset.into(), pair.into()], out);
            out.describe(&[FrameStep::Save(low, offset), FrameStep::Save(high, offset + 4)]);
        }
        Ok(())
    }

    fn epilogue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        use FrameStep::{Grow, LeaveFramePointer, Restore};
        restore_pairs(frame, out);
        let size = frame.size() as i32;
        if is_linked(frame) {
            out.emit(DEALLOCFRAME, &[]);
            out.describe(&[LeaveFramePointer, Grow(-size), Restore(FP), Restore(LR)]);
        } else {
            grow(-size, out);
        }
        Ok(())
    }

    fn return_instruction(&self) -> Inst {
        Inst::new(RETURN, &[])
    }

    fn leave(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<Inst, FrameError> {
        if is_linked(frame) {
            restore_pairs(frame, out);
            return Ok(Inst::new(DEALLOC_RETURN, &[]));
        }
        self.epilogue(frame, out).map(|()| self.return_instruction())
    }

    fn expand(&self, inst: &Inst, out: &mut Emitter<'_>) -> Result<bool, FrameError> {
        let physical = |operand: Operand| operand.as_physical().expect("a physical register");
        match (inst.opcode(), inst.operands()) {
            (CONSTANT_64, &[to, low @ Operand::Imm(-128..128), high]) => {
                emit(COMBINE_IMM_IMM, &[to, high, low], out)
            }
            (CONSTANT_64, &[to, low, high]) => {
                for (half, number) in halves(physical(to)).into_iter().zip([low, high]) {
                    emit(MOV_IMM, &[half.into(), number], out);
                }
            }
            (HALF_OF, &[pair, to, Operand::Imm(index)]) => {
                self.copy(physical(to), halves(physical(pair))[index as usize], out)?
            }
            (PAIR_OF, &[to, high, low]) if halves(physical(to)) == [low, high].map(physical) => {}
            (PAIR_OF, operands) => out.emit(COMBINE, operands),
            (ADDRESS_FROM_GOT, &[to, table, entry]) => {
                out.emit(ADD_PC_EXT, &[to, table]);
                out.emit(LOAD_W_EXT, &[to, physical(to).into(), entry]);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn tail_call(&self, call: &Inst) -> Option<Vec<Inst>> {
        let (&callee, rest) = call.operands().split_first()?;
        let (mut insts, mut jump) = match (call.opcode(), callee.as_physical()) {
            (CALL, _) => (Vec::new(), Inst::new(TAIL_CALL, &[callee])),
            // The epilogue would overwrite the address.
            (CALLR, Some(reg)) if CALLEE_SAVED.contains(units(reg)) => {
                let save = Inst::new(MOV, &[Operand::output(R28), callee]);
                (vec![save], Inst::new(TAIL_JUMP, &[R28.into()]))
            }
            (CALLR, _) => (Vec::new(), Inst::new(TAIL_JUMP, &[callee])),
            _ => return None,
        };
        let is_input = |it: &&Operand| it.as_reg().is_some_and(|it| it.effect == Effect::Use);
        rest.iter().filter(is_input).for_each(|&argument| jump.push(argument));
        jump.push(LR.into());
        insts.push(jump);
        Some(insts)
    }

    fn copy(&self, to: Reg, from: Reg, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let opcode = match (is_general(to), is_general(from)) {
            _ if to == from => return Ok(()),
            _ if reg::halves(to).is_some() => MOV_64,
            (true, true) => MOV,
            (true, false) => MOV_FROM_PRED,
            (false, true) => MOV_TO_PRED,
            (false, false) => MOV_PRED,
        };
        out.emit(opcode, &[to.into(), from.into()]);
        Ok(())
    }

    fn address(
        &self,
        to: Reg,
        base: Reg,
        offset: i64,
        out: &mut Emitter<'_>,
    ) -> Result<(), FrameError> {
        emit(ADD_IMM, &[to.into(), base.into(), (offset as i32).into()], out);
        Ok(())
    }

    fn reach(&self, _: Reg) -> ImmediateRange {
        ImmediateRange::signed(32)
    }

    fn access(&self, access: Access, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let Access { direction, reg, base, offset, marks, .. } = access;
        let mut one = |[load, store]: [Opcode; 2], reg: Reg, offset: i64, marks: Marks| {
            let (reg, base, offset) = (reg.into(), base.into(), Operand::Imm(offset as i32));
            let (opcode, operands) = match direction {
                Direction::Load => (load, [reg, base, offset]),
                Direction::Store => (store, [base, offset, reg]),
            };
            out.emit_marked(fitted(opcode, &operands), &operands, marks);
        };
        match reg::halves(reg) {
            Some(_) if offset % 8 == 0 => one([LOAD_D, STORE_D], reg, offset, marks),
            Some([low, high]) => {
                one([LOAD_W, STORE_W], low, offset, marks);
                one([LOAD_W, STORE_W], high, offset + 4, marks);
            }
            None if is_general(reg) => one([LOAD_W, STORE_W], reg, offset, marks),
            None => return Err(FrameError::Unsupported("a predicate in memory".into())),
        }
        Ok(())
    }
}
