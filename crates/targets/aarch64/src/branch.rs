//! AArch64's branches, as block layout sees them.

use tombolo_aarch64_isa::Condition;
use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::reg::{LR, SP, units};
use tombolo_machopt::{BranchInfo, Outlining};
use tombolo_mir::{Inst, Operand};
use tombolo_target::Opcode;

use crate::pseudo::{CALL, TAIL_CALL};

const OPPOSITES: [(Opcode, Opcode); 4] =
    [(CBZ_W, CBNZ_W), (CBZ_X, CBNZ_X), (TBZ_W, TBNZ_W), (TBZ_X, TBNZ_X)];

/// Each comparison that can have a condition, and what it then is.
const CONDITIONAL: [(Opcode, Opcode); 8] = [
    (CMP_W, CCMP_W),
    (CMP_X, CCMP_X),
    (CMP_IMM_W, CCMP_IMM_W),
    (CMP_IMM_X, CCMP_IMM_X),
    (CMN_IMM_W, CCMN_IMM_W),
    (CMN_IMM_X, CCMN_IMM_X),
    (FCMP_S, FCCMP_S),
    (FCMP_D, FCCMP_D),
];

/// The condition of a branch that tests the flags.
fn condition_of(branch: &Inst) -> Option<Condition> {
    let number = branch.operands()[0].as_imm().filter(|_| branch.opcode() == B_COND)?;
    Condition::from_value(number.into())
}

/// The operand of a conditional comparison that makes `condition` hold when it compares nothing.
pub(crate) fn flags_for(condition: Condition) -> Operand {
    use Condition::*;
    let [negative, zero, carry, overflow] = [8, 4, 2, 1];
    Operand::Imm(match condition {
        Mi | Lt => negative,
        Eq | Le => zero,
        Hs | Hi => carry,
        Vs => overflow,
        _ => 0,
    })
}

/// AArch64's [`BranchInfo`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Branches;

impl BranchInfo for Branches {
    fn invert(&self, branch: &Inst) -> Inst {
        let (mut inverted, op) = (branch.clone(), branch.opcode());
        match OPPOSITES.into_iter().find(|pair| pair.0 == op || pair.1 == op) {
            Some((zero, other)) => inverted.set_opcode(if op == zero { other } else { zero }),
            None => {
                let inverse = condition_of(branch).and_then(Condition::inverse);
                inverted.operands_mut()[0] = inverse.expect("a condition").value().into();
            }
        }
        inverted
    }

    fn nop(&self) -> Opcode {
        NOP
    }

    fn has_conditions(&self) -> bool {
        true
    }

    fn chained(&self, first: &Inst, comparison: &Inst, second: &Inst) -> Option<Inst> {
        let (undecided, taken) = (condition_of(first)?.inverse()?, condition_of(second)?);
        let &(_, op) = CONDITIONAL.iter().find(|it| it.0 == comparison.opcode())?;
        let &[left, right] = comparison.operands() else { return None };
        let fits = left.as_physical().is_some_and(|it| it != SP)
            && (right.as_reg().is_some() || opcode::accepts(op, 1, right.as_imm()?.into()));
        let mut inst = Inst::new(op, &[left, right, flags_for(taken), undecided.value().into()]);
        inst.set_location(comparison.location());
        fits.then_some(inst)
    }

    fn outlining(&self) -> Option<Outlining> {
        Some(Outlining::new(CALL, TAIL_CALL, RET, NOP, units(LR)))
    }
}
