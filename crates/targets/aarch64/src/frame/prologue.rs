//! The prologue and the epilogue.
//!
//! Registers are saved in pairs. X29 and X30 lie lowest, where the frame pointer points.

use smallvec::SmallVec;
use tombolo_aarch64_isa::opcode::*;
use tombolo_aarch64_isa::reg::{self, FP, LR, SP, X16, X17, units};
use tombolo_aarch64_isa::{Condition, Family, family};
use tombolo_frame::{Emitter, Frame};
use tombolo_mir::{FrameStep, Inst, Operand, StackLimit};
use tombolo_target::Reg;

use super::{add, move_number, whole};
use crate::pseudo::TRAP_UNLESS;

/// One or two registers that one instruction saves, and their distance from the bottom of the area.
type Group = (SmallVec<[Reg; 2]>, i32);

fn groups(frame: &Frame) -> Vec<Group> {
    let is_saved = |&reg: &Reg| frame.saved.contains(units(reg));
    let general = [FP, LR].into_iter().chain((19..29).map(reg::general));
    let kinds = [
        general.filter(is_saved).collect(),
        Vec::from_iter((8..16).map(reg::low).filter(is_saved)),
    ];
    let place = |offset: &mut i32, group: &[Reg]| {
        Some((group.into(), std::mem::replace(offset, *offset + 8 * group.len() as i32)))
    };
    kinds.iter().flat_map(|kind: &Vec<Reg>| kind.chunks(2)).scan(0, place).collect()
}

/// Loads or stores a group with the first of `families`, or with the second if it is a pair.
fn transfer(families: [Family; 2], group: &[Reg], offset: i32, out: &mut Emitter<'_>) {
    let op = families[group.len() - 1].at(whole(group[0])).expect("an access of 8 bytes");
    let operands = group.iter().map(|&reg| reg.into()).chain([SP.into(), offset.into()]);
    out.emit(op, &SmallVec::<[Operand; 4]>::from_iter(operands));
}

pub(super) fn prologue(frame: &Frame, out: &mut Emitter<'_>) {
    if let Some(limit) = out.function().stack_limit().cloned() {
        check_limit(limit, frame.size(), out);
    }
    let size = frame.save_area_size as i32;
    for (group, offset) in groups(frame) {
        let mut steps = Vec::new();
        if offset == 0 {
            transfer([family::STR_PRE, family::STP_PRE], &group, -size, out);
            steps.push(FrameStep::Grow(size));
        } else {
            transfer([family::STR, family::STP], &group, offset, out);
        }
        steps.extend(
            group.iter().zip([offset, offset + 8]).map(|(&reg, at)| FrameStep::Save(reg, at)),
        );
        out.describe(&steps);
    }
    if frame.has_frame_pointer {
        out.emit(ADD_IMM_X, &[FP.into(), SP.into(), 0.into()]);
        if frame.is_dynamic {
            out.describe(&[FrameStep::SetFramePointer(0)]);
        }
    }
    move_stack(frame, -i64::from(frame.local_size), out);
}

pub(super) fn epilogue(frame: &Frame, out: &mut Emitter<'_>) {
    if frame.is_dynamic {
        out.emit(ADD_IMM_X, &[SP.into(), FP.into(), 0.into()]);
        out.describe(&[FrameStep::LeaveFramePointer]);
    } else {
        move_stack(frame, frame.local_size.into(), out);
    }
    let size = frame.save_area_size as i32;
    for (group, offset) in groups(frame).into_iter().rev() {
        let mut steps = Vec::from_iter(group.iter().map(|&reg| FrameStep::Restore(reg)));
        if offset == 0 {
            transfer([family::LDR_POST, family::LDP_POST], &group, size, out);
            steps.push(FrameStep::Grow(-size));
        } else {
            transfer([family::LDR, family::LDP], &group, offset, out);
        }
        out.describe(&steps);
    }
}

/// A frame that is found through its frame pointer need not tell unwinders.
fn move_stack(frame: &Frame, distance: i64, out: &mut Emitter<'_>) {
    add(SP, SP, distance, out, |out, step| {
        if !frame.is_dynamic {
            out.describe(&[FrameStep::Grow(-step as i32)]);
        }
    });
}

/// Traps unless `size` more bytes fit. No argument arrives in X17.
fn check_limit(mut limit: StackLimit, size: u32, out: &mut Emitter<'_>) {
    limit.address.operands_mut()[0] = Operand::output(X17);
    out.push(limit.address);
    if limit.is_stored {
        out.emit(LDR_X, &[X17.into(), X17.into(), 0.into()]);
    }
    let trap_unless = |condition: Condition| {
        Inst::new(TRAP_UNLESS, &[condition.value().into()]).with_trap_code(limit.code)
    };
    if size > 0 {
        // The sum must not wrap around.
        move_number(X16, size.into(), out);
        out.emit(ADDS_X, &[X17.into(), X17.into(), X16.into()]);
        out.push(trap_unless(Condition::Lo));
    }
    out.emit(CMP_SP_X, &[X17.into(), 0.into()]);
    out.push(trap_unless(Condition::Hs));
}
