//! Reaches any offset of the frame, with whatever registers are free.

use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::reg::{R0, R2, SP, units};
use tombolo_frame::{Access, Direction, Emitter};
use tombolo_mir::FrameStep;
use tombolo_target::{ImmediateRange, Reg};

use crate::inst::{Bank, chunks, half};

/// A Q register is moved as two D registers.
pub(super) fn reach(reg: Reg) -> ImmediateRange {
    match Bank::of(reg) {
        Bank::General => ImmediateRange::new(-4095, 4095),
        Bank::Single | Bank::Double => ImmediateRange::new(-255, 255).scaled(4),
        Bank::Quad => ImmediateRange::new(-255, 253).scaled(4),
        Bank::Pair => ImmediateRange::new(-255, 255),
    }
}

/// Sets `to` to `base + offset`, and tells `after` what each instruction adds.
pub(super) fn address(
    to: Reg,
    mut base: Reg,
    offset: i64,
    out: &mut Emitter<'_>,
    mut after: impl FnMut(i32, &mut Emitter<'_>),
) {
    if offset == 0 && to != base {
        out.push(inst!(MOV, to, base));
    }
    for chunk in chunks(offset.unsigned_abs() as u32) {
        out.push(inst!(if offset < 0 { SUB_IMM } else { ADD_IMM }, to, base, chunk));
        after((chunk as i32).wrapping_mul(offset.signum() as i32), out);
        base = to;
    }
}

pub(super) fn access(access: Access, out: &mut Emitter<'_>) {
    let Access { direction, reg, base, offset, .. } = access;
    if reach(reg).accepts(offset) {
        near(access, base, offset, out);
    } else if direction == Direction::Load && Bank::of(reg) == Bank::General {
        through(access, reg, offset, out);
    } else if let Some(scratch) = out.scratch() {
        let start = through(access, scratch, offset, out);
        out.note_base(scratch, start);
    } else {
        const PUSHED: i32 = 8;
        let spare = if units(reg).contains(units(R0)) { R2 } else { R0 };
        out.push(inst!(STR_PRE, spare, SP, -PUSHED));
        out.describe(&[FrameStep::Grow(PUSHED)]);
        through(access, spare, offset + if base == SP { PUSHED.into() } else { 0 }, out);
        out.push(inst!(LDR_POST, spare, SP, PUSHED));
        out.describe(&[FrameStep::Grow(-PUSHED)]);
    }
}

/// Makes an access at an offset that is in reach.
fn near(access: Access, base: Reg, offset: i64, out: &mut Emitter<'_>) {
    let [load, store] = match Bank::of(access.reg) {
        Bank::General => [LDR, STR],
        Bank::Single => [VLDR_S, VSTR_S],
        Bank::Double | Bank::Quad => [VLDR_D, VSTR_D],
        Bank::Pair => [LDRD, STRD],
    };
    let opcode = if access.direction == Direction::Load { load } else { store };
    let mut emit = |reg: Reg, at: i64| out.push(inst!(opcode, reg, base, at).marked(access.marks));
    match Bank::of(access.reg) {
        Bank::Quad => (0..2).for_each(|at| emit(half(access.reg, at), offset + 8 * at as i64)),
        _ => emit(access.reg, offset),
    }
}

/// Makes an access through `scratch`, and returns the offset that this points at.
fn through(access: Access, scratch: Reg, offset: i64, out: &mut Emitter<'_>) -> i64 {
    let rest = match Bank::of(access.reg) {
        Bank::General => offset % 4096,
        Bank::Pair => offset % 256,
        _ => offset % 512 / 4 * 4,
    };
    address(scratch, access.base, offset - rest, out, |_, _| {});
    near(access, scratch, rest, out);
    offset - rest
}
