//! The sequences of the atomic models, in the shapes that kernels and emulators look for.

use tombolo_ir::AtomicOp;
use tombolo_machopt::{Arg, Form, Mark};
use tombolo_mir::Inst;
use tombolo_superh_isa::AtomicModel;
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{R0, R1, R15};
use tombolo_target::Opcode;

use crate::pseudo::ATOMIC_UPDATE;

/// The updates that have a sequence, and the instruction that combines the old value with the operand.
pub(crate) const UPDATES: [(AtomicOp, Option<Opcode>); 7] = [
    (AtomicOp::Exchange, None),
    (AtomicOp::Add, Some(ADD)),
    (AtomicOp::Sub, Some(SUB)),
    (AtomicOp::And, Some(AND)),
    (AtomicOp::Or, Some(OR)),
    (AtomicOp::Xor, Some(XOR)),
    (AtomicOp::Nand, Some(AND)),
];

/// The bits of SR that mask every interrupt.
const INTERRUPT_MASK: i32 = 0xf0;

pub(super) fn form(model: AtomicModel, inst: &Inst, out: &mut Form) {
    let (r0, r1, r15) = (Arg::Reg(R0), Arg::Reg(R1), Arg::Reg(R15));
    let end = out.mark();
    let steps = critical_steps(model, inst, end);
    let length = Arg::Imm(-2 * steps.len() as i32);
    // `mova` needs the end to be aligned, so the instruction before an odd sequence moves past the padding.
    let open = |out: &mut Form, [first, second]: [(Opcode, &[Arg]); 2]| {
        out.inst(MOVA, &[end.into()]);
        if steps.len().is_multiple_of(2) {
            out.align(4).inst(first.0, first.1)
        } else {
            out.inst(first.0, first.1).align(4)
        }
        .inst(second.0, second.1);
    };
    match model {
        AtomicModel::SoftGusa => open(out, [(MOV, &[r15, r1]), (MOV_IMM, &[length, r15])]),
        AtomicModel::SoftTcb(offset) => {
            open(out, [(MOV_IMM, &[length, r1]), (STORE_L_GBR, &[Arg::Imm(offset.into())])])
        }
        AtomicModel::SoftImask => {
            out.inst(STC_SR, &[r0]).inst(MOV, &[r0, r1]);
            out.inst(OR_IMM, &[Arg::Imm(INTERRUPT_MASK)]).inst(LDC_SR, &[r0]);
        }
        _ => {}
    }
    let start = out.mark();
    out.place(start);
    steps.iter().for_each(|(opcode, args)| _ = out.inst(*opcode, args));
    if model == AtomicModel::HardLlcs {
        out.inst(BF, &[start.into()]);
    }
    out.place(end);
    match model {
        AtomicModel::SoftGusa => out.inst(MOV, &[r1, r15]),
        AtomicModel::SoftTcb(offset) => {
            out.inst(MOV_IMM, &[Arg::Imm(0), r0]).inst(STORE_L_GBR, &[Arg::Imm(offset.into())])
        }
        AtomicModel::SoftImask => out.inst(LDC_SR, &[r1]),
        _ => out,
    };
}

/// The instructions from the load to the store, which change no input and so can start again.
fn critical_steps(model: AtomicModel, inst: &Inst, end: Mark) -> Vec<(Opcode, Vec<Arg>)> {
    let [old, new, address, operand] = [0, 1, 2, 3]
        .map(|index| Arg::Reg(inst.operands()[index].as_physical().expect("a register")));
    let number = |index: usize| inst.operands()[index].as_imm().expect("a number") as usize;
    let (load, store) =
        [(LOAD_B, STORE_B), (LOAD_W, STORE_W), (LOAD_L, STORE_L)][number(4).ilog2() as usize];
    let unless_expected = [(CMP_EQ, vec![operand, old]), (BF, vec![end.into()])];
    let mut steps = vec![(load, vec![address, old])];
    if model == AtomicModel::HardLlcs {
        steps = vec![(MOVLI, vec![address]), (MOV, vec![R0.into(), old])];
        steps.extend(unless_expected);
        steps.extend([(MOV, vec![new, R0.into()]), (MOVCO, vec![address])]);
        return steps;
    }
    let stored = if inst.opcode() != ATOMIC_UPDATE {
        steps.extend(unless_expected);
        new
    } else if let (update, Some(combine)) = UPDATES[number(5)] {
        steps.extend([(MOV, vec![old, new]), (combine, vec![operand, new])]);
        steps.extend((update == AtomicOp::Nand).then(|| (NOT, vec![new, new])));
        new
    } else {
        operand
    };
    steps.push((store, vec![stored, address]));
    steps
}
