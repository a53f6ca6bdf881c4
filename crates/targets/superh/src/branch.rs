//! SuperH's branches, as block layout and delay-slot filling see them.

use tombolo_machopt::{BranchInfo, Outlining};
use tombolo_mir::{Inst, pseudo};
use tombolo_superh_isa::opcode::{BF, BT, BT_S, NOP, RTS};
use tombolo_superh_isa::reg::{PR, units};
use tombolo_superh_isa::{Cpu, Variant};
use tombolo_target::Opcode;

use crate::pseudo::{CALL, TAIL_CALL};

/// SuperH's [`BranchInfo`].
#[derive(Clone, Copy, Debug)]
pub struct Branches {
    cpu: Cpu,
}

impl Branches {
    /// The branches of a variant.
    pub fn new(variant: Variant) -> Self {
        Self { cpu: variant.cpu() }
    }
}

impl BranchInfo for Branches {
    fn invert(&self, branch: &Inst) -> Inst {
        Inst::new(if branch.opcode() == BT { BF } else { BT }, branch.operands())
    }

    fn nop(&self) -> Opcode {
        NOP
    }

    fn has_slot(&self, branch: &Inst) -> bool {
        branch.opcode() == pseudo::JUMP || self.cpu.has(BT_S)
    }

    /// Three cycles, of which the slot often wins one back.
    fn taken_cost(&self) -> f32 {
        2.6
    }

    fn outlining(&self) -> Option<Outlining> {
        Some(Outlining::new(CALL, TAIL_CALL, RTS, NOP, units(PR)))
    }
}
