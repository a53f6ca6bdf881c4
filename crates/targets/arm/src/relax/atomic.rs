//! The loops of `ldrex` and `strex`. The barriers around them are instructions of their own.

use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::Condition;
use tombolo_arm_isa::reg::{R0, R1, R2, R3, pair};
use tombolo_ir::AtomicOp;
use tombolo_machopt::{Arg, Form, Mark};
use tombolo_mir::Inst;
use tombolo_target::Opcode;

use super::{ALWAYS, test};
use crate::inst::{immediate, physical};
use crate::pseudo::*;

/// How an update makes the new value.
#[derive(Clone, Copy)]
pub(crate) enum Update {
    /// It is the operand.
    Replace,
    /// With these instructions on a lower and an upper word, and then perhaps inverted.
    Combine([Opcode; 2], bool),
    /// It is the operand if the old value compares with that in this way.
    ReplaceIf(Condition),
}

/// An instruction names an update by its index here. The names are libatomic's.
pub(crate) const UPDATES: [(AtomicOp, &str, Update); 11] = [
    (AtomicOp::Exchange, "exchange", Update::Replace),
    (AtomicOp::Add, "fetch_add", Update::Combine([ADDS, ADC], false)),
    (AtomicOp::Sub, "fetch_sub", Update::Combine([SUBS, SBC], false)),
    (AtomicOp::And, "fetch_and", Update::Combine([AND, AND], false)),
    (AtomicOp::Or, "fetch_or", Update::Combine([ORR, ORR], false)),
    (AtomicOp::Xor, "fetch_xor", Update::Combine([EOR, EOR], false)),
    (AtomicOp::Nand, "fetch_nand", Update::Combine([AND, AND], true)),
    (AtomicOp::SMin, "", Update::ReplaceIf(Condition::Gt)),
    (AtomicOp::SMax, "", Update::ReplaceIf(Condition::Lt)),
    (AtomicOp::UMin, "", Update::ReplaceIf(Condition::Hi)),
    (AtomicOp::UMax, "", Update::ReplaceIf(Condition::Lo)),
];

/// The load, the store, and the extension with the sign, for a size.
fn by_size(size: i32) -> (Opcode, Opcode, Option<Opcode>) {
    match size {
        1 => (LDREXB, STREXB, Some(SXTB)),
        2 => (LDREXH, STREXH, Some(SXTH)),
        _ => (LDREX, STREX, None),
    }
}

/// Writes the only form of `inst`, if it is one of these.
pub(super) fn form(inst: &Inst, out: &mut Form) -> bool {
    let reg = |index| Arg::Reg(physical(inst, index));
    let (again, end) = (out.mark(), out.mark());
    let (old_pair, new_pair) = (Arg::Reg(pair(0)), Arg::Reg(pair(1)));
    let leave_if_unequal = [test(Condition::Ne), end.into()];
    out.place(again);
    match inst.opcode() {
        ATOMIC_UPDATE => {
            let [old, new, status, address, operand] = [0, 1, 2, 3, 4].map(reg);
            let (load, store, extend) = by_size(immediate(inst, 5));
            let update = UPDATES[immediate(inst, 6) as usize].2;
            out.inst(load, &[ALWAYS, old, address]);
            // The operand is sign-extended, which keeps the unsigned order too.
            if let (Update::ReplaceIf(_), Some(extend)) = (update, extend) {
                out.inst(extend, &[ALWAYS, old, old, Arg::Imm(0)]);
            }
            update.write(0, [new, old, operand], out);
            retry(store, [status, new, address], again, out);
        }
        ATOMIC_EXCHANGE => {
            let [old, status, address, expected, new] = [0, 1, 2, 3, 4].map(reg);
            let (load, store, _) = by_size(immediate(inst, 5));
            out.inst(load, &[ALWAYS, old, address]).inst(CMP, &[ALWAYS, old, expected]);
            retry(store, [status, new, address], again, out.inst(B_IF, &leave_if_unequal));
        }
        WIDE_UPDATE => {
            let [status, address, low, high] = [0, 1, 2, 3].map(reg);
            let update = UPDATES[immediate(inst, 4) as usize].2;
            out.inst(LDREXD, &[ALWAYS, old_pair, address]);
            update.write(0, [R2.into(), R0.into(), low], out);
            update.write(1, [R3.into(), R1.into(), high], out);
            retry(STREXD, [status, new_pair, address], again, out);
        }
        WIDE_EXCHANGE => {
            let [status, address, low, high] = [0, 1, 2, 3].map(reg);
            out.inst(LDREXD, &[ALWAYS, old_pair, address]).inst(CMP, &[ALWAYS, R0.into(), low]);
            out.inst(CMP, &[test(Condition::Eq), R1.into(), high]).inst(B_IF, &leave_if_unequal);
            retry(STREXD, [status, new_pair, address], again, out);
        }
        _ => return false,
    }
    out.place(end);
    true
}

impl Update {
    /// Makes the word of the new value that has this index.
    fn write(self, word: usize, [new, old, operand]: [Arg; 3], out: &mut Form) {
        match self {
            Self::Replace => out.inst(MOV, &[ALWAYS, new, operand]),
            Self::Combine(opcodes, false) => out.inst(opcodes[word], &[ALWAYS, new, old, operand]),
            Self::Combine(opcodes, true) => {
                out.inst(opcodes[word], &[ALWAYS, new, old, operand]).inst(MVN, &[ALWAYS, new, new])
            }
            Self::ReplaceIf(condition) => {
                out.inst(CMP, &[ALWAYS, old, operand]).inst(MOV, &[ALWAYS, new, old]);
                out.inst(MOV, &[test(condition), new, operand])
            }
        };
    }
}

fn retry(store: Opcode, [status, value, address]: [Arg; 3], again: Mark, out: &mut Form) {
    out.inst(store, &[ALWAYS, status, value, address])
        .inst(CMP_IMM, &[ALWAYS, status, Arg::Imm(0)]);
    out.inst(B_IF, &[test(Condition::Ne), again.into()]);
}
