//! The pseudo-instructions that only wait for their registers.

use tombolo_arm_isa::opcode::{self, *};
use tombolo_arm_isa::reg::{self, pair};
use tombolo_frame::Emitter;
use tombolo_mir::{Inst, Operand};
use tombolo_target::{Opcode, Reg};

use crate::inst::{Bank, half, immediate, physical};
use crate::pseudo::*;

/// Replaces `inst`, if it is one of these.
pub(super) fn expand(inst: &Inst, out: &mut Emitter<'_>) -> bool {
    match (inst.opcode(), inst.operands()) {
        (MOVE_HALVES, &[to, low, high]) => {
            out.push(inst!(MOVW, to, low));
            out.push(inst!(MOVT, to, high));
        }
        (VECTOR_CONSTANT, _) => {
            let word = |index| u64::from(immediate(inst, index) as u32);
            let halves = [word(1) | word(2) << 32, word(3) | word(4) << 32];
            vector_constant(physical(inst, 0), halves, out);
        }
        (ON_HALVES, &[ref operands @ .., Operand::Imm(opcode), Operand::Imm(halves)]) => {
            on_halves(Opcode::new(opcode as u16), operands, halves, out);
        }
        (WIDE_LOAD, &[address, ..]) => out.push(inst!(LDREXD, pair(0), address)),
        _ => return false,
    }
    true
}

fn vector_constant(to: Reg, halves: [u64; 2], out: &mut Emitter<'_>) {
    if let Some(inst) =
        repeating(to, halves[0]).filter(|_| Bank::of(to) == Bank::Double || halves[0] == halves[1])
    {
        return out.push(inst);
    }
    for (part, bits) in reg::parts(to).zip(halves) {
        let load = repeating(part, bits).unwrap_or_else(|| {
            Inst::new(LOAD_CONSTANT, &[Operand::output(part), out.constant(bits as i64)])
        });
        out.push(load);
    }
}

/// The instruction that puts `bits` in each 64 bits of `to`, if there is one.
fn repeating(to: Reg, bits: u64) -> Option<Inst> {
    let lane = |width: u32| {
        (bits.rotate_left(width) == bits).then_some(bits << (64 - width) >> (64 - width))
    };
    let bytes = bits.to_le_bytes();
    let is_mask = bytes.iter().all(|byte| matches!(byte, 0 | 0xff));
    let mask = bytes.iter().rfold(0, |mask, byte| mask << 1 | u64::from(byte & 1));
    let ways = [
        ([VMOV_I32_D, VMOV_I32_Q], lane(32)),
        ([VMOV_I8_D, VMOV_I8_Q], lane(8)),
        ([VMOV_I16_D, VMOV_I16_Q], lane(16)),
        ([VMVN_I16_D, VMVN_I16_Q], lane(16).map(|lane| lane ^ 0xffff)),
        ([VMVN_I32_D, VMVN_I32_Q], lane(32).map(|lane| lane ^ 0xffff_ffff)),
        ([VMOV_F32_D, VMOV_F32_Q], lane(32)),
        ([VMOV_I64_D, VMOV_I64_Q], is_mask.then_some(mask)),
    ];
    ways.into_iter().find_map(|(opcodes, value)| {
        let (opcode, value) = (opcodes[usize::from(Bank::of(to) == Bank::Quad)], value? as i32);
        opcode::row(opcode).operands()[1].accepts(value.into()).then(|| inst!(opcode, to, value))
    })
}

fn on_halves(opcode: Opcode, operands: &[Operand], halves: i32, out: &mut Emitter<'_>) {
    let (machine, row) = (out.machine(), opcode::row(opcode));
    let narrowed =
        row.operands().iter().zip(operands).enumerate().map(|(index, (wanted, &operand))| {
            match wanted.class().zip(operand.as_physical()) {
                Some((class, reg)) if machine.class(class).contains(reg) => reg.into(),
                Some((_, reg)) => half(reg, (halves >> index & 1) as usize).into(),
                None => operand,
            }
        });
    let operands: smallvec::SmallVec<[Operand; 6]> = narrowed.collect();
    let is_idle = matches!(opcode, MOV | VMOV_F64) && operands[1] == operands[2];
    if !is_idle {
        out.emit(opcode, &operands);
    }
}
