//! ARM's branches, and the conditions that can take their place.

use tombolo_arm_isa::opcode::{self, *};
use tombolo_arm_isa::operand::Condition;
use tombolo_arm_isa::reg::{NZCV, units};
use tombolo_machopt::BranchInfo;
use tombolo_mir::{Constraint, Effect, Inst, Operand};
use tombolo_target::{Flags, Opcode};

use crate::inst::{ToOperand, condition_of, inverse, is_condition, when};
use crate::pseudo::{POP_RETURN_IF, RETURN_IF};

/// ARM's [`BranchInfo`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Branches;

impl BranchInfo for Branches {
    fn invert(&self, branch: &Inst) -> Inst {
        let mut inverted = branch.clone();
        inverted.operands_mut()[0] = inverse(condition_of(branch).expect("a condition")).operand();
        inverted
    }

    fn nop(&self) -> Opcode {
        NOP
    }

    fn has_conditions(&self) -> bool {
        true
    }

    fn predicated(&self, branch: &Inst, inst: &Inst) -> Option<Inst> {
        conditional(condition_of(branch)?, inst)
    }

    /// A comparison that is skipped leaves the flags that `first` tested for `second`.
    fn chained(&self, first: &Inst, comparison: &Inst, second: &Inst) -> Option<Inst> {
        let (first, second) = (condition_of(first)?, condition_of(second)?);
        let inst = conditional(inverse(first), comparison).filter(|_| implies(first, second))?;
        let is_comparison = opcode::row(comparison.opcode()).implicit_writes() == units(NZCV)
            && inst.registers().all(|it| it.effect == Effect::Use);
        is_comparison.then_some(inst)
    }
}

/// Whether `second` holds for all flags for which `first` does.
fn implies(first: Condition, second: Condition) -> bool {
    use Condition::*;
    first == second
        || matches!((first, second), (Eq | Lo, Ls) | (Eq | Lt, Le) | (Hi, Hs | Ne) | (Gt, Ge | Ne))
}

fn conditional(condition: Condition, inst: &Inst) -> Option<Inst> {
    let row = (inst.opcode().index() < opcode::all().len()).then(|| opcode::row(inst.opcode()))?;
    if !is_condition(row.operands().first()?) || condition_of(inst) != Some(Condition::Always) {
        return None;
    }
    let mut guarded = when(condition, inst.clone());
    match inst.opcode() {
        RETURN => guarded.set_opcode(RETURN_IF),
        POP_RETURN => guarded.set_opcode(POP_RETURN_IF),
        _ if row.has(Flags::CONTROL_FLOW | Flags::SIDE_EFFECTS) => return None,
        _ => {}
    }
    for (index, operand) in inst.operands().iter().enumerate() {
        let is_tied = || inst.registers().any(|it| it.constraint == Constraint::Tied(index as u8));
        if let Some(output) = operand.as_reg().filter(|it| it.effect != Effect::Use && !is_tied()) {
            guarded.push(Operand::input(output.reg).tied(index));
        }
    }
    Some(guarded)
}
