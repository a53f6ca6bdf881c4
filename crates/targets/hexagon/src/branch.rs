//! Hexagon's branches and conditions, as the late passes see them.

use smallvec::SmallVec;
use tombolo_hexagon_isa::opcode::{self, NOP};
use tombolo_hexagon_isa::{form, reg};
use tombolo_machopt::BranchInfo;
use tombolo_mir::{Inst, Operand};
use tombolo_target::{Flags, Opcode, OperandRow};

use crate::fitted;
use crate::pseudo::{LEAVE_IF, is_pseudo};

/// Hexagon's [`BranchInfo`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Branches;

impl BranchInfo for Branches {
    fn invert(&self, branch: &Inst) -> Inst {
        let mut inverse = branch.clone();
        inverse.set_opcode(form::inverted(branch.opcode()).expect("the branch is conditional"));
        inverse
    }

    fn nop(&self) -> Opcode {
        NOP
    }

    fn has_conditions(&self) -> bool {
        true
    }

    /// A packet usually has room for more than it holds.
    fn idle_cost(&self) -> f32 {
        0.5
    }

    fn predicated(&self, branch: &Inst, inst: &Inst) -> Option<Inst> {
        if is_pseudo(inst.opcode()) || inst.trap_code().is_some() {
            return None;
        }
        let (row, predicate) = (opcode::row(inst.opcode()), branch.operands()[0].as_physical()?);
        let mut opcode = form::predicated(inst.opcode())?;
        if form::is_inverted(branch.opcode()) {
            opcode = form::inverted(opcode)?;
        }
        let (explicit, unencoded) = inst.operands().split_at(row.operands().len());
        let mut operands = SmallVec::<[Operand; 6]>::from_slice(explicit);
        operands.insert(0, predicate.into());
        let mut predicated = if row.has(Flags::RETURN) {
            operands.push((opcode.index() as i32).into());
            operands.extend_from_slice(unencoded);
            operands.extend([reg::SP, reg::FP, reg::LR].map(Operand::input));
            Inst::new(LEAVE_IF, &operands)
        } else {
            let opcode = fitted(opcode, &operands);
            let fields = opcode::row(opcode).operands();
            let holds = |(field, operand): (&OperandRow, &Operand)| {
                let accepts =
                    |it: i32| field.accepts(it.into()) || field.accepts(it.cast_unsigned().into());
                operand.as_imm().is_none_or(accepts)
            };
            if row.has(Flags::CONTROL_FLOW) || !fields.iter().zip(&operands).all(holds) {
                return None;
            }
            Inst::from_row(opcode, opcode::row(opcode), &operands).marked(inst.marks())
        };
        predicated.set_location(inst.location());
        Some(predicated)
    }
}
