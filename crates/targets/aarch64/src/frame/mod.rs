//! AArch64's frames, copies and slot accesses. Nothing here but the check of a stack limit changes
//! the flags.

mod prologue;
mod runs;

use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::reg::{self, LR, SP, X16, ZR, units};
use tombolo_aarch64_isa::{Shape, family};
use tombolo_frame::{Access, Direction, Emitter, Frame, FrameError, FrameLowering};
use tombolo_mir::{Constant, Effect, Function, Inst, Machine, Operand};
use tombolo_target::{ImmediateRange, Reg, RegSet};

use crate::number;
use crate::pseudo::*;

/// AArch64's [`FrameLowering`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Frames;

/// The shape in which all of a register is loaded or stored.
pub(crate) fn whole(reg: Reg) -> Shape {
    match reg {
        _ if reg <= ZR => Shape::X,
        _ if reg >= reg::low(0) => Shape::D,
        _ => Shape::Q,
    }
}

impl FrameLowering for Frames {
    fn return_address(&self) -> RegSet {
        units(LR)
    }

    /// The frame pointer points at the caller's, beside the return address.
    fn saves(&self, function: &Function, written: RegSet) -> RegSet {
        if function.has_frame_pointer() { written | units(LR) } else { written }
    }

    fn save_area_size(&self, _: &Machine, saved: RegSet) -> u32 {
        (8 * saved.len() as u32).next_multiple_of(16)
    }

    fn frame_pointer_offset(&self, frame: &Frame) -> u32 {
        frame.local_size
    }

    fn prologue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        prologue::prologue(frame, out);
        Ok(())
    }

    fn epilogue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        prologue::epilogue(frame, out);
        Ok(())
    }

    fn return_instruction(&self) -> Inst {
        Inst::new(RET, &[])
    }

    fn expand(&self, inst: &Inst, out: &mut Emitter<'_>) -> Result<bool, FrameError> {
        let output = || inst.operands()[0].as_physical().expect("a physical register");
        match (inst.opcode(), inst.operands()) {
            (NUMBER, &[_, Operand::Constant(id)]) => {
                let &Constant::Number(value) = out.function().constant(id) else {
                    unreachable!("`NUMBER` has a number");
                };
                if whole(output()) == Shape::X {
                    move_number(output(), value, out);
                } else {
                    move_number(X16, value, out);
                    out.emit(FMOV_FROM_X_D, &[output().into(), X16.into()]);
                }
            }
            (LOAD_BITS, &[_, page, offset]) => {
                out.emit(ADRP, &[X16.into(), page]);
                let load = if whole(output()) == Shape::Q { LDR_Q } else { LDR_D };
                out.emit(load, &[output().into(), X16.into(), offset]);
            }
            (op @ (MAKE_RUN | TAKE_RUN), &[_, ref parts @ ..]) => {
                let parts = parts.iter().filter_map(|part| part.as_physical());
                let moves = reg::members(output()).zip(parts);
                runs::move_all(
                    moves.map(|(a, b)| if op == MAKE_RUN { (a, b) } else { (b, a) }),
                    out,
                );
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn tail_call(&self, call: &Inst) -> Option<Vec<Inst>> {
        let (&callee, rest) = call.operands().split_first()?;
        let (mut insts, mut jump) = match call.opcode() {
            CALL => (Vec::new(), Inst::new(TAIL_CALL, &[callee])),
            // The epilogue may restore the callee's register, and leaves X17 alone.
            BLR => {
                let copy = Inst::from_row(MOV_X, opcode::row(MOV_X), &[reg::X17.into(), callee]);
                (vec![copy], Inst::new(TAIL_JUMP, &[reg::X17.into()]))
            }
            _ => return None,
        };
        let is_input =
            |operand: &Operand| operand.as_reg().is_some_and(|it| it.effect == Effect::Use);
        rest.iter().copied().filter(is_input).chain([LR.into()]).for_each(|input| jump.push(input));
        insts.push(jump);
        Some(insts)
    }

    fn copy(&self, to: Reg, from: Reg, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let op = match (whole(to), whole(from)) {
            _ if to == SP || from == SP => return self.address(to, from, 0, out),
            _ if reg::members(to).len() > 1 => {
                runs::move_all(reg::members(to).zip(reg::members(from)), out);
                return Ok(());
            }
            (Shape::X, Shape::X) => MOV_X,
            (Shape::X, _) => FMOV_TO_X_D,
            (_, Shape::X) => FMOV_FROM_X_D,
            (Shape::D, _) if reg::number(to) == reg::number(from) => return Ok(()),
            (Shape::Q, Shape::Q) => MOV_16B,
            _ => FMOV_D,
        };
        out.emit(op, &[to.into(), from.into()]);
        Ok(())
    }

    fn address(
        &self,
        to: Reg,
        base: Reg,
        offset: i64,
        out: &mut Emitter<'_>,
    ) -> Result<(), FrameError> {
        add(to, base, offset, out, |_, _| {});
        Ok(())
    }

    fn reach(&self, reg: Reg) -> ImmediateRange {
        let last = 4096 - reg::members(reg).len() as i32;
        ImmediateRange::new(0, last.into()).scaled(whole(reg).element_bits() / 8)
    }

    fn access(&self, access: Access, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let Access { direction, reg, base, offset, marks, .. } = access;
        if reg::members(reg).len() > 1 {
            let mut part = access;
            for (member, index) in reg::members(reg).zip(0..) {
                (part.reg, part.offset) = (member, offset + 16 * index);
                self.access(part, out)?;
            }
            return Ok(());
        }
        let [scaled, unscaled, indexed] = match direction {
            Direction::Load => [family::LDR, family::LDUR, family::LDR_INDEX],
            Direction::Store => [family::STR, family::STUR, family::STR_INDEX],
        }
        .map(|family| family.at(whole(reg)).expect("an access of every width"));
        match [scaled, unscaled].into_iter().find(|&op| opcode::accepts(op, 2, offset)) {
            Some(op) => {
                out.emit_marked(op, &[reg.into(), base.into(), (offset as i32).into()], marks)
            }
            None => {
                move_number(X16, offset, out);
                out.emit_marked(indexed, &[reg.into(), base.into(), X16.into(), 0.into()], marks);
            }
        }
        Ok(())
    }
}

fn move_number(to: Reg, value: i64, out: &mut Emitter<'_>) {
    match number::single_move(value).and_then(|(op, it)| Some((op, i32::try_from(it).ok()?))) {
        Some((op, operand)) => out.emit(op, &[to.into(), operand.into()]),
        None => {
            for (op, bits, shift) in number::moves(value) {
                out.emit(op, &[to.into(), bits.into(), shift.into()]);
            }
        }
    }
}

/// Sets `to` to `base + offset`, and tells `added` how much each instruction adds. The base is not X16.
fn add(
    to: Reg,
    mut base: Reg,
    offset: i64,
    out: &mut Emitter<'_>,
    added: impl Fn(&mut Emitter<'_>, i64),
) {
    let (size, sign) = (offset.abs(), offset.signum());
    if size >> 24 != 0 {
        move_number(X16, offset, out);
        out.emit(ADD_UXTX_X, &[to.into(), base.into(), X16.into(), 0.into()]);
        return added(out, offset);
    }
    let [high, low] = if offset < 0 { [SUB_HIGH_X, SUB_IMM_X] } else { [ADD_HIGH_X, ADD_IMM_X] };
    if size >> 12 != 0 {
        out.emit(high, &[to.into(), base.into(), ((size >> 12) as i32).into()]);
        added(out, sign * (size & !0xfff));
        base = to;
    }
    if size & 0xfff != 0 || base != to {
        out.emit(low, &[to.into(), base.into(), (size as i32 & 0xfff).into()]);
        added(out, sign * (size & 0xfff));
    }
}
