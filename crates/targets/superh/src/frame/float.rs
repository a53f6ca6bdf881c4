//! Expands the FPU's pseudo-instructions, and moves its registers to and from the frame.
//!
//! FPSCR.SZ stays clear, so a pair moves as two singles. Its even register is the upper half.

use tombolo_frame::{Access, Direction, Emitter};
use tombolo_mir::{Constant, Inst, Marks, Operand};
use tombolo_superh_isa::Variant;
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{R0, R1, R15, units};
use tombolo_target::{ByteOrder, Opcode, Reg};

use super::access::{address, number, with_r0, with_scratch};
use super::{general, halves, is_double};
use crate::pseudo::*;

/// FPSCR's bit for double precision.
pub(super) const PRECISION: i32 = 1 << 19;

pub(super) fn expand(variant: &Variant, inst: &Inst, out: &mut Emitter<'_>) -> bool {
    let reg = |index: usize| inst.operands()[index].as_physical().expect("a physical register");
    let imm = |index: usize| inst.operands()[index].as_imm().expect("a number");
    let by_size = |float: Reg, single, double| if is_double(float) { double } else { single };
    let (first, second) = match inst.opcode() {
        FLOAT_FROM_INTEGER => ((LDS_FPUL, reg(1)), (by_size(reg(0), FLOAT, FLOAT_D), reg(0))),
        FLOAT_TO_INTEGER => ((by_size(reg(1), FTRC, FTRC_D), reg(1)), (STS_FPUL, reg(0))),
        FLOAT_RESIZE => {
            ((by_size(reg(1), FLDS, FCNVDS), reg(1)), (by_size(reg(0), FSTS, FCNVSD), reg(0)))
        }
        FLOAT_BITS => {
            ((FLDS, singles(reg(1)).nth(imm(2) as usize).expect("a word")), (STS_FPUL, reg(0)))
        }
        opcode => {
            match opcode {
                FLOAT_FROM_BITS => {
                    singles(reg(0)).zip(1..).for_each(|(to, word)| from_word(to, reg(word), out))
                }
                FLOAT_CONSTANT => constant(variant, reg(0), inst.operands()[1], out),
                SWITCH_PRECISION => {
                    switch_precision(variant, inst.operands().first().map(|_| imm(0) == 1), out)
                }
                LOAD_DOUBLE | STORE_DOUBLE => {
                    let direction =
                        if opcode == LOAD_DOUBLE { Direction::Load } else { Direction::Store };
                    let moved =
                        pair(variant, direction, reg(0), (reg(1), imm(2)), inst.marks(), out);
                    if moved != 0 && !out.spent().contains(units(reg(1))) {
                        out.emit(ADD_IMM, &[(-moved).into(), reg(1).into()]);
                    }
                }
                _ => return false,
            }
            return true;
        }
    };
    [first, second].into_iter().for_each(|(opcode, reg)| out.emit(opcode, &[reg.into()]));
    true
}

/// The single registers of a float, the least significant first.
pub(super) fn singles(float: Reg) -> impl DoubleEndedIterator<Item = Reg> {
    let [upper, lower] =
        if is_double(float) { halves(float).map(Some) } else { [None, Some(float)] };
    lower.into_iter().chain(upper)
}

fn in_memory_order(variant: &Variant, double: Reg) -> [Operand; 2] {
    let [upper, lower] = halves(double).map(Operand::from);
    if variant.byte_order() == ByteOrder::Big { [upper, lower] } else { [lower, upper] }
}

fn from_word(to: Reg, word: Reg, out: &mut Emitter<'_>) {
    out.emit(LDS_FPUL, &[word.into()]);
    out.emit(FSTS, &[to.into()]);
}

/// Moves a pair to or from `offset` bytes past `base`. Returns how far that has moved `base`.
fn pair(
    variant: &Variant,
    direction: Direction,
    double: Reg,
    (base, offset): (Reg, i32),
    marks: Marks,
    out: &mut Emitter<'_>,
) -> i32 {
    let ([first, second], base) = (in_memory_order(variant, double), Operand::from(base));
    let start = if direction == Direction::Load { offset } else { offset + 4 };
    if start != 0 {
        out.emit(ADD_IMM, &[start.into(), base]);
    }
    if direction == Direction::Load {
        out.emit_marked(FLOAD_INC, &[base, first], marks);
        out.emit_marked(FLOAD, &[base, second], marks);
        start + 4
    } else {
        out.emit_marked(FSTORE, &[second, base], marks);
        out.emit_marked(FSTORE_DEC, &[first, base], marks);
        start - 4
    }
}

fn constant(variant: &Variant, to: Reg, constant: Operand, out: &mut Emitter<'_>) {
    let Operand::Constant(id) = constant else { unreachable!("{constant:?} is no constant") };
    let &Constant::Number(bits) = out.function().constant(id) else {
        unreachable!("a float is a number")
    };
    if bits != 0 && out.free().contains(units(R0)) {
        if is_double(to) {
            out.emit(POINT_AT_DOUBLE, &[constant]);
            pair(variant, Direction::Load, to, (R0, 0), Marks::empty(), out);
        } else {
            out.emit(POINT_AT_SINGLE, &[constant]);
            out.emit(FLOAD, &[R0.into(), to.into()]);
        }
        return;
    }
    with_scratch(R0, out, |scratch, _, out| {
        let mut held = None;
        for (to, word) in singles(to).zip([bits as i32, (bits >> 32) as i32]) {
            if held.replace(word) != Some(word) {
                number(scratch, word.into(), out);
                out.emit(LDS_FPUL, &[scratch.into()]);
            }
            out.emit(FSTS, &[to.into()]);
        }
    });
}

/// `to_double` is given if the precision before is not known.
fn switch_precision(variant: &Variant, to_double: Option<bool>, out: &mut Emitter<'_>) {
    let (opcode, mask, with_immediates): (_, _, &[_]) = match to_double {
        None if variant.cpu().has(FPCHG) => return out.emit(FPCHG, &[]),
        None => (XOR, PRECISION, &[(XOR_IMM, PRECISION)]),
        Some(true) => (OR, PRECISION, &[(OR_IMM, PRECISION)]),
        Some(false) => (AND, !PRECISION, &[(OR_IMM, PRECISION), (XOR_IMM, PRECISION)]),
    };
    let free = out.free();
    let mut free = general().filter(|&reg| free.contains(units(reg)));
    let (Some(status), Some(bits)) = (free.next(), free.next()) else {
        return with_r0(out, |out| change_modes(with_immediates, out));
    };
    number(bits, mask.into(), out);
    out.emit(STS_FPSCR, &[status.into()]);
    out.emit(opcode, &[bits.into(), status.into()]);
    out.emit(LDS_FPSCR, &[status.into()]);
}

/// Applies logical operations to the upper half of FPSCR, with no register but R0.
pub(super) fn change_modes(changes: &[(Opcode, i32)], out: &mut Emitter<'_>) {
    out.emit(STS_FPSCR, &[R0.into()]);
    out.emit(SWAP_W, &[R0.into(), R0.into()]);
    changes.iter().for_each(|&(opcode, bits)| out.emit(opcode, &[(bits >> 16).into()]));
    out.emit(SWAP_W, &[R0.into(), R0.into()]);
    out.emit(LDS_FPSCR, &[R0.into()]);
}

/// Loads or stores a float in the frame. The FPU has no displacements.
pub(super) fn access(variant: &Variant, access: Access, out: &mut Emitter<'_>) {
    let Access { direction, reg, base, offset, marks, .. } = access;
    let single = |opcodes: [_; 2], base: Reg, out: &mut Emitter<'_>| match direction {
        Direction::Load => out.emit_marked(opcodes[0], &[base.into(), reg.into()], marks),
        Direction::Store => out.emit_marked(opcodes[1], &[reg.into(), base.into()], marks),
    };
    if !is_double(reg) && offset == 0 {
        return single([FLOAD, FSTORE], base, out);
    }
    with_scratch(if base == R0 { R1 } else { R0 }, out, |scratch, pushed, out| {
        let offset = if base == R15 { offset + pushed } else { offset };
        if is_double(reg) {
            // A store starts from the second word.
            let lead = if direction == Direction::Store { 4 } else { 0 };
            address(scratch, base, offset + i64::from(lead), out);
            pair(variant, direction, reg, (scratch, -lead), marks, out);
        } else if base != R0 && (scratch == R0 || out.free().contains(units(R0))) {
            number(R0, offset, out);
            single([FLOAD_INDEX, FSTORE_INDEX], base, out);
        } else {
            address(scratch, base, offset, out);
            single([FLOAD, FSTORE], scratch, out);
        }
    });
}
