//! Reaches any offset of the frame, with whatever registers are free.

use tombolo_frame::{Access, Direction, Emitter};
use tombolo_mir::{FrameStep, Operand};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{R0, R1, R15, units};
use tombolo_target::{ImmediateRange, Reg};

use crate::pseudo::LOAD_CONSTANT;

/// The displacements of `mov.l`.
pub(super) const REACH: ImmediateRange = ImmediateRange::unsigned(4).scaled(4);

/// The highest multiple of 4 that `mov #imm` and `add #imm` hold.
pub(super) const MAX_STEP: i64 = 124;

/// Loads or stores a general register.
pub(super) fn word(access: Access, out: &mut Emitter<'_>) {
    let Access { direction, reg, base, offset, .. } = access;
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
}

/// Runs `body` with a free register, or else with `spare` pushed. It is told the bytes pushed.
pub(super) fn with_scratch(
    spare: Reg,
    out: &mut Emitter<'_>,
    body: impl FnOnce(Reg, i64, &mut Emitter<'_>),
) {
    match out.scratch() {
        Some(scratch) => body(scratch, 0, out),
        None => with_pushed(spare, out, |out| body(spare, 4, out)),
    }
}

/// Runs `body`, which overwrites R0 and leaves the stack alone.
pub(super) fn with_r0(out: &mut Emitter<'_>, body: impl FnOnce(&mut Emitter<'_>)) {
    if out.free().contains(units(R0)) { body(out) } else { with_pushed(R0, out, body) }
}

fn with_pushed(reg: Reg, out: &mut Emitter<'_>, body: impl FnOnce(&mut Emitter<'_>)) {
    out.emit(STORE_L_DEC, &[reg.into(), R15.into()]);
    out.describe(&[FrameStep::Grow(4)]);
    body(out);
    out.emit(LOAD_L_INC, &[R15.into(), reg.into()]);
    out.describe(&[FrameStep::Grow(-4)]);
}

pub(super) fn number(to: Reg, value: i64, out: &mut Emitter<'_>) {
    if let Ok(small) = i8::try_from(value) {
        out.emit(MOV_IMM, &[i32::from(small).into(), to.into()]);
    } else {
        let constant = out.constant(value);
        out.emit(LOAD_CONSTANT, &[Operand::output(to), constant]);
    }
}

pub(super) fn address(to: Reg, base: Reg, offset: i64, out: &mut Emitter<'_>) {
    let Ok(small) = i8::try_from(offset) else {
        number(to, offset, out);
        return out.emit(ADD, &[base.into(), to.into()]);
    };
    if to != base {
        out.emit(MOV, &[base.into(), to.into()]);
    }
    if small != 0 {
        out.emit(ADD_IMM, &[i32::from(small).into(), to.into()]);
    }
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
