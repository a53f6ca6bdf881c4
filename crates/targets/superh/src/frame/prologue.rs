//! The prologue and the epilogue.
//!
//! The frame pointer, where there is one, points at the bottom of the frame, because displacements
//! are never negative.

use tombolo_frame::{Emitter, Frame, FrameError};
use tombolo_mir::{FrameStep, Function, Inst, Operand, Properties, StackLimit};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::*;
use tombolo_superh_isa::{FpuMode, Variant};
use tombolo_target::{Opcode, Reg, RegSet};

use super::access::{MAX_STEP, number, with_r0};
use super::float::{PRECISION, change_modes};
use super::{attribute, general, is_general, is_single};
use crate::pseudo::{LOAD_CONSTANT, POINT_AT_SINGLE, TRAP_UNLESS};

/// FPSCR's bit for moves of pairs.
const TRANSFER_SIZE: i32 = 1 << 20;

/// How each register that is neither general nor a float is pushed and popped.
const SYSTEM: [(Reg, Opcode, Opcode); 5] = [
    (FPSCR, STS_FPSCR_DEC, LDS_FPSCR_INC),
    (FPUL, STS_FPUL_DEC, LDS_FPUL_INC),
    (MACH, STS_MACH_DEC, LDS_MACH_INC),
    (MACL, STS_MACL_DEC, LDS_MACL_INC),
    (PR, STS_PR_DEC, LDS_PR_INC),
];

/// What an interrupt handler saves beyond what it is seen to write.
pub(super) fn saves(variant: &Variant, function: &Function, written: RegSet) -> RegSet {
    if !function.is(Properties::INTERRUPT) {
        return written;
    }
    let uses_fpu = function.attribute(attribute::TRAPA_HANDLER).is_some()
        || written.intersects(RegSet::range(FR0.index(), 16) | units(FPUL));
    // The prologue and the FPU's constants use these, unseen.
    let mut unseen = units(R0);
    if function.stack_limit().is_some() {
        unseen |= units(R1);
    }
    if uses_fpu && variant.fpu_mode() != FpuMode::Soft {
        return written | units(FPSCR) | (unseen | units(FPUL)) & function.preserved();
    }
    written | unseen & function.preserved()
}

/// The saved registers, in the order in which they are pushed.
fn pushed(frame: &Frame) -> impl DoubleEndedIterator<Item = Reg> {
    let floats = (FR0.index()..=FR15.index()).map(Reg::at);
    let all = general().chain([FPSCR]).chain(floats).chain([FPUL, MACH, MACL, PR]);
    all.filter(|&reg| frame.saved.contains(units(reg)))
}

fn system(reg: Reg) -> (Reg, Opcode, Opcode) {
    SYSTEM.into_iter().find(|it| it.0 == reg).expect("a register that is pushed")
}

pub(super) fn prologue(
    variant: &Variant,
    frame: &Frame,
    out: &mut Emitter<'_>,
) -> Result<(), FrameError> {
    if let Some(name) = out.function().attribute(attribute::SP_SWITCH).map(String::from) {
        switch_stack(&name, out)?;
    }
    move_stack(-i64::from(frame.argument_area_size), RegSet::EMPTY, out)?;
    for reg in pushed(frame) {
        match reg {
            _ if is_general(reg) => out.emit(STORE_L_DEC, &[reg.into(), R15.into()]),
            _ if is_single(reg) => out.emit(FSTORE_DEC, &[reg.into(), R15.into()]),
            _ => out.emit(system(reg).1, &[R15.into()]),
        }
        out.describe(&[FrameStep::Grow(4), FrameStep::Save(reg, 0)]);
        if reg == FPSCR {
            // The interrupted code may have been in any mode.
            let modes = PRECISION | TRANSFER_SIZE;
            let cleared = if variant.fpu_mode() == FpuMode::Double { TRANSFER_SIZE } else { modes };
            change_modes(&[(OR_IMM, modes), (XOR_IMM, cleared)], out);
        }
    }
    let spare = frame.saved - out.machine().reserved(out.function());
    if out.function().dedicated().contains(units(R12)) {
        if spare.contains(units(R0)) { point_at_got(out) } else { with_r0(out, point_at_got) }
    }
    if let Some(limit) = out.function().stack_limit().cloned() {
        check_limit(limit, frame.local_size, out);
    }
    move_stack(-i64::from(frame.local_size), spare, out)?;
    if frame.has_frame_pointer {
        out.emit(MOV, &[R15.into(), R14.into()]);
        if frame.is_dynamic {
            out.describe(&[FrameStep::SetFramePointer(0)]);
        }
    }
    Ok(())
}

pub(super) fn epilogue(frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
    if frame.is_dynamic {
        out.emit(MOV, &[R14.into(), R15.into()]);
        out.describe(&[FrameStep::LeaveFramePointer]);
    }
    move_stack(frame.local_size.into(), frame.saved & out.function().preserved(), out)?;
    for reg in pushed(frame).rev() {
        match reg {
            _ if is_general(reg) => out.emit(LOAD_L_INC, &[R15.into(), reg.into()]),
            _ if is_single(reg) => out.emit(FLOAD_INC, &[R15.into(), reg.into()]),
            _ => out.emit(system(reg).2, &[R15.into()]),
        }
        out.describe(&[FrameStep::Grow(-4), FrameStep::Restore(reg)]);
    }
    move_stack(frame.argument_area_size.into(), RegSet::EMPTY, out)?;
    if out.function().attribute(attribute::SP_SWITCH).is_some() {
        out.emit(LOAD_L, &[R15.into(), R15.into()]);
        out.emit(LOAD_L_INC, &[R15.into(), R0.into()]);
    }
    Ok(())
}

/// Moves to the stack that the variable `name` points at, and leaves the old stack pointer on it.
fn switch_stack(name: &str, out: &mut Emitter<'_>) -> Result<(), FrameError> {
    if out.function().is(Properties::POSITION_INDEPENDENT) {
        return Err(FrameError::Unsupported("`sp_switch` in position-independent code".into()));
    }
    out.emit(STORE_L_DEC, &[R0.into(), R15.into()]);
    out.describe(&[FrameStep::Lose(PR)]);
    let variable = out.address_of(name);
    out.emit(LOAD_CONSTANT, &[Operand::output(R0), variable]);
    out.emit(LOAD_L, &[R0.into(), R0.into()]);
    out.emit(STORE_L_DEC, &[R15.into(), R0.into()]);
    out.emit(MOV, &[R0.into(), R15.into()]);
    Ok(())
}

/// The linker turns this name into the distance from the literal to the table.
fn point_at_got(out: &mut Emitter<'_>) {
    let table = out.address_of("\u{1}_GLOBAL_OFFSET_TABLE_");
    out.emit(POINT_AT_SINGLE, &[table]);
    out.emit(LOAD_L, &[R0.into(), R12.into()]);
    out.emit(ADD, &[R0.into(), R12.into()]);
}

/// Traps unless `size` more bytes fit. No argument arrives in R0 or R1.
fn check_limit(mut limit: StackLimit, size: u32, out: &mut Emitter<'_>) {
    limit.address.operands_mut()[0] = Operand::output(R0);
    out.push(limit.address);
    if limit.is_stored {
        out.emit(LOAD_L, &[R0.into(), R0.into()]);
    }
    let trap = Inst::new(TRAP_UNLESS, &[]).with_trap_code(limit.code);
    if size > 0 {
        // The sum must not wrap around.
        number(R1, size.into(), out);
        out.emit(ADD, &[R1.into(), R0.into()]);
        out.emit(CMP_HS, &[R1.into(), R0.into()]);
        out.push(trap.clone());
    }
    out.emit(CMP_HS, &[R0.into(), R15.into()]);
    out.push(trap);
}

/// `spare` are saved registers that may be overwritten here too.
fn move_stack(mut distance: i64, spare: RegSet, out: &mut Emitter<'_>) -> Result<(), FrameError> {
    if distance.abs() > 2 * MAX_STEP {
        let scratch = out.scratch().or_else(|| general().find(|&reg| spare.contains(units(reg))));
        let cause = || FrameError::Unsupported("a large frame with no free register".into());
        let scratch = scratch.ok_or_else(cause)?;
        // The prologue and the epilogue share one literal.
        number(scratch, distance.abs(), out);
        out.emit(if distance < 0 { SUB } else { ADD }, &[scratch.into(), R15.into()]);
        out.describe(&[FrameStep::Grow(-distance as i32)]);
        return Ok(());
    }
    while distance != 0 {
        let step = distance.clamp(i8::MIN.into(), MAX_STEP);
        out.emit(ADD_IMM, &[(step as i32).into(), R15.into()]);
        out.describe(&[FrameStep::Grow(-step as i32)]);
        distance -= step;
    }
    Ok(())
}
