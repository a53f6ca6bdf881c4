//! Atomic operations. Each is one pseudo-instruction, so that no spill can land inside it.

use tombolo_ir::{Access, AtomicOp, Op, Value};
use tombolo_mir::{self as mir, Effect, Operand, VReg};
use tombolo_superh_isa::AtomicModel;
use tombolo_superh_isa::opcode::CAS;
use tombolo_superh_isa::reg::{R0, R1};
use tombolo_target::Opcode;

use super::Rules;
use crate::pseudo::{ATOMIC_EXCHANGE, ATOMIC_UPDATE};
use crate::relax::UPDATES;

pub(super) fn supports(model: AtomicModel, op: Op) -> bool {
    match (model, op) {
        (AtomicModel::None, _) => false,
        (AtomicModel::HardCas | AtomicModel::HardLlcs, _) => {
            matches!(op, Op::CompareExchange(access) if access.align().bytes() == 4)
        }
        (_, Op::Atomic(update, _)) => UPDATES.iter().any(|known| known.0 == update),
        _ => true,
    }
}

impl Rules<'_, '_> {
    pub(super) fn atomic_update(
        &mut self,
        update: AtomicOp,
        access: Access,
        args: &[Value],
        old: VReg,
    ) {
        let operation =
            UPDATES.iter().position(|known| known.0 == update).expect("a supported update");
        let [address, operand] = [args[0], args[1]].map(|value| Operand::input(self.cx.reg(value)));
        let new = Operand::register(self.cx.temporary(), Effect::EarlyDef);
        let operands = [new, address, operand, size(access), Operand::Imm(operation as i32)];
        self.emit_atomic(ATOMIC_UPDATE, old, &operands);
    }

    pub(super) fn compare_exchange(&mut self, access: Access, args: &[Value], old: VReg) {
        let [address, expected, new] =
            [args[0], args[1], args[2]].map(|value| Operand::input(self.cx.reg(value)));
        if self.variant.atomic_model() == AtomicModel::HardCas {
            self.emit(CAS, &[expected, Operand::output(old), new.tied(1), address.fixed(R0)]);
        } else {
            self.emit_atomic(ATOMIC_EXCHANGE, old, &[new, address, expected, size(access)]);
        }
    }

    /// Every model's sequence overwrites R0 and R1 while it still needs its inputs.
    fn emit_atomic(&mut self, opcode: Opcode, old: VReg, operands: &[Operand]) {
        let mut inst = mir::Inst::new(opcode, &[Operand::register(old, Effect::EarlyDef)]);
        operands.iter().for_each(|&operand| inst.push(operand));
        for scratch in [R0, R1] {
            inst.push(Operand::register(self.cx.temporary(), Effect::EarlyDef).fixed(scratch));
        }
        self.cx.emit(inst);
    }
}

fn size(access: Access) -> Operand {
    Operand::Imm(access.align().bytes() as i32)
}
