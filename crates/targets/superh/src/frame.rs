//! SuperH's prologue, epilogue, copies and slot accesses.
//!
//! The frame pointer, where there is one, points at the bottom of the frame, because displacements
//! are never negative. Nothing here writes T, MACH or MACL unless it is asked to.

use tombolo_frame::{Access, Direction, Emitter, Frame, FrameError, FrameLowering};
use tombolo_mir::{Effect, Inst, Operand};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{GBR, MACH, MACL, PR, R0, R1, R8, R14, R15, VBR, units};
use tombolo_target::{ImmediateRange, Opcode, Reg, RegSet};

use crate::pseudo::{CALL, LOAD_CONSTANT, TAIL_CALL, TAIL_JUMP};

/// The displacements of `mov.l`.
const REACH: ImmediateRange = ImmediateRange::unsigned(4).scaled(4);

/// The highest multiple of 4 that `mov #imm` and `add #imm` hold.
const MAX_STEP: i64 = 124;

/// The registers that are reached through a general one: how to read each, and how to write it.
const SPECIAL: [(Reg, Opcode, Opcode); 5] = [
    (PR, STS_PR, LDS_PR),
    (MACH, STS_MACH, LDS_MACH),
    (MACL, STS_MACL, LDS_MACL),
    (GBR, STC_GBR, LDC_GBR),
    (VBR, STC_VBR, LDC_VBR),
];

/// SuperH's [`FrameLowering`], which is the same for every variant.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Frames;

impl FrameLowering for Frames {
    fn return_address(&self) -> RegSet {
        units(PR)
    }

    fn prologue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        move_stack(-i64::from(frame.argument_area_size), out)?;
        for reg in frame.saved.iter().map(|unit| Reg::new(unit as u8)) {
            match reg {
                PR => out.emit(STS_PR_DEC, &[R15.into()]),
                _ if is_general(reg) => out.emit(STORE_L_DEC, &[reg.into(), R15.into()]),
                _ => return Err(unsupported("saving", reg, out)),
            }
        }
        move_stack(-i64::from(frame.local_size), out)?;
        if frame.has_frame_pointer {
            out.emit(MOV, &[R15.into(), R14.into()]);
        }
        Ok(())
    }

    fn epilogue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        if frame.is_dynamic {
            out.emit(MOV, &[R14.into(), R15.into()]);
        }
        move_stack(frame.local_size.into(), out)?;
        if frame.saved.contains(units(PR)) {
            out.emit(LDS_PR_INC, &[R15.into()]);
        }
        for reg in general().rev().filter(|&reg| frame.saved.contains(units(reg))) {
            out.emit(LOAD_L_INC, &[R15.into(), reg.into()]);
        }
        move_stack(frame.argument_area_size.into(), out)
    }

    fn return_instruction(&self) -> Inst {
        Inst::new(RTS, &[])
    }

    fn tail_call(&self, call: &Inst) -> Option<Vec<Inst>> {
        let (&callee, rest) = call.operands().split_first()?;
        let is_input =
            |operand: &Operand| operand.as_reg().is_some_and(|it| it.effect == Effect::Use);
        let inputs = rest.iter().copied().filter(is_input);
        // The epilogue restores R8 and up, and a long jump needs one of the others.
        let is_unused = |&reg: &Reg| inputs.clone().all(|input| input.as_physical() != Some(reg));
        let scratch = general().take(R8.index()).find(is_unused)?;
        if inputs.clone().any(|input| input.as_physical().is_some_and(|reg| reg >= R8)) {
            return None;
        }
        let mut insts = Vec::with_capacity(2);
        let mut jump = match (call.opcode(), callee.as_physical()) {
            (CALL, _) => Inst::new(TAIL_CALL, &[callee]),
            (JSR, Some(reg)) if reg < R8 => Inst::new(TAIL_JUMP, &[reg.into()]),
            (JSR, Some(reg)) => {
                insts.push(Inst::from_row(MOV, row(MOV), &[reg.into(), scratch.into()]));
                Inst::new(TAIL_JUMP, &[scratch.into()])
            }
            _ => return None,
        };
        inputs.chain([PR.into()]).for_each(|input| jump.push(input));
        insts.push(jump);
        Some(insts)
    }

    fn copy(&self, to: Reg, from: Reg, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let special = |reg, out: &Emitter<'_>| {
            SPECIAL
                .into_iter()
                .find(|it| it.0 == reg)
                .ok_or_else(|| unsupported("copying", reg, out))
        };
        match (is_general(to), is_general(from)) {
            (true, true) => out.emit(MOV, &[from.into(), to.into()]),
            (true, false) => out.emit(special(from, out)?.1, &[to.into()]),
            (false, true) => out.emit(special(to, out)?.2, &[from.into()]),
            (false, false) => {
                let (read, write) = (special(from, out)?.1, special(to, out)?.2);
                with_scratch(R0, out, |scratch, _, out| {
                    out.emit(read, &[scratch.into()]);
                    out.emit(write, &[scratch.into()]);
                });
            }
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
        address(to, base, offset, out);
        Ok(())
    }

    fn reach(&self, _reg: Reg) -> ImmediateRange {
        REACH
    }

    fn access(&self, access: Access, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let Access { direction, reg, base, offset, .. } = access;
        if !is_general(reg) {
            return Err(unsupported("a stack slot for", reg, out));
        }
        if REACH.accepts(offset) {
            near(access, base, offset, out);
        } else if (direction, reg) == (Direction::Load, R0) || out.free().contains(units(R0)) {
            indexed(access, offset, out);
        } else if direction == Direction::Load {
            through(access, reg, offset, out);
        } else if let Some(scratch) = out.scratch() {
            let start = through(access, scratch, offset, out);
            out.note_base(scratch, start);
        } else {
            with_scratch(if reg == R0 { R1 } else { R0 }, out, |scratch, pushed, out| {
                let offset = if base == R15 { offset + pushed } else { offset };
                if scratch == R0 {
                    indexed(access, offset, out);
                } else {
                    through(access, scratch, offset, out);
                }
            });
        }
        Ok(())
    }
}

/// R0 to R15.
pub(crate) fn general() -> impl DoubleEndedIterator<Item = Reg> {
    (0..=R15.index() as u8).map(Reg::new)
}

/// Whether `reg` is one of R0 to R15.
pub(crate) fn is_general(reg: Reg) -> bool {
    reg <= R15
}

fn unsupported(what: &str, reg: Reg, out: &Emitter<'_>) -> FrameError {
    FrameError::Unsupported(format!("{what} {}", out.machine().registers()[reg.index()].name()))
}

/// Runs `body` with a free register, or else with `spare` pushed. It is told the bytes pushed.
fn with_scratch(spare: Reg, out: &mut Emitter<'_>, body: impl FnOnce(Reg, i64, &mut Emitter<'_>)) {
    if let Some(scratch) = out.scratch() {
        return body(scratch, 0, out);
    }
    out.emit(STORE_L_DEC, &[spare.into(), R15.into()]);
    body(spare, 4, out);
    out.emit(LOAD_L_INC, &[R15.into(), spare.into()]);
}

fn number(to: Reg, value: i64, out: &mut Emitter<'_>) {
    if let Ok(small) = i8::try_from(value) {
        out.emit(MOV_IMM, &[i32::from(small).into(), to.into()]);
    } else {
        let constant = out.constant(value);
        out.emit(LOAD_CONSTANT, &[Operand::output(to), constant]);
    }
}

fn address(to: Reg, base: Reg, offset: i64, out: &mut Emitter<'_>) {
    if offset == 0 {
        out.emit(MOV, &[base.into(), to.into()]);
    } else if let Ok(small) = i8::try_from(offset) {
        out.emit(MOV, &[base.into(), to.into()]);
        out.emit(ADD_IMM, &[i32::from(small).into(), to.into()]);
    } else {
        number(to, offset, out);
        out.emit(ADD, &[base.into(), to.into()]);
    }
}

fn move_stack(mut distance: i64, out: &mut Emitter<'_>) -> Result<(), FrameError> {
    if distance.abs() > 2 * MAX_STEP {
        let cause = || FrameError::Unsupported("a large frame with no free register".into());
        let scratch = out.scratch().ok_or_else(cause)?;
        // The prologue and the epilogue share one literal.
        number(scratch, distance.abs(), out);
        out.emit(if distance < 0 { SUB } else { ADD }, &[scratch.into(), R15.into()]);
        return Ok(());
    }
    while distance != 0 {
        let step = distance.clamp(i8::MIN.into(), MAX_STEP);
        out.emit(ADD_IMM, &[(step as i32).into(), R15.into()]);
        distance -= step;
    }
    Ok(())
}

/// Makes an access at a displacement that is in reach.
fn near(access: Access, base: Reg, displacement: i64, out: &mut Emitter<'_>) {
    let (reg, base, distance) = (access.reg.into(), base.into(), (displacement as i32).into());
    match (access.direction, displacement) {
        (Direction::Load, 0) => out.emit_marked(LOAD_L, &[base, reg], access.marks),
        (Direction::Load, _) => out.emit_marked(LOAD_L_DISP, &[distance, base, reg], access.marks),
        (Direction::Store, 0) => out.emit_marked(STORE_L, &[reg, base], access.marks),
        (Direction::Store, _) => {
            out.emit_marked(STORE_L_DISP, &[reg, distance, base], access.marks)
        }
    }
}

/// Makes an access with the offset in R0.
fn indexed(access: Access, offset: i64, out: &mut Emitter<'_>) {
    let (reg, base) = (access.reg.into(), access.base.into());
    number(R0, offset, out);
    match access.direction {
        Direction::Load => out.emit_marked(LOAD_L_INDEX, &[base, reg], access.marks),
        Direction::Store => out.emit_marked(STORE_L_INDEX, &[reg, base], access.marks),
    }
}

/// Makes an access through `scratch`, and returns the offset that this points at. It is a round one,
/// which needs no literal or shares one, and which is likely to serve the neighbours too.
fn through(access: Access, scratch: Reg, offset: i64, out: &mut Emitter<'_>) -> i64 {
    let start = match offset - MAX_STEP {
        rest if rest > 0 && REACH.accepts(rest) => MAX_STEP,
        _ => offset - (offset & REACH.max()),
    };
    address(scratch, access.base, start, out);
    near(access, scratch, offset - start, out);
    start
}
