//! What operands ask of the allocator: before it, that it can be done, and after it, that it was.

use tombolo_target::{RegSet, Row};

use super::{Check, Stage, Verifier, require};
use crate::{Constraint, Effect, Inst, RegOperand};

impl Verifier<'_> {
    pub(super) fn constraints(&self, inst: &Inst, row: &Row) -> Check {
        let registers = || {
            let operands = inst.operands().iter().enumerate();
            operands.filter_map(|(index, operand)| Some((index, operand.as_reg()?)))
        };
        for (index, operand) in registers() {
            self.constraint(inst, operand)?;
            for earlier in registers().take_while(|&(other, _)| other < index) {
                self.compatible(earlier, (index, operand))?;
            }
        }
        if self.stage == Stage::Ssa {
            self.reads_are_virtual(inst, row)?;
        }
        Ok(())
    }

    /// The units that an operand is known to occupy.
    fn place(&self, operand: RegOperand) -> RegSet {
        match (operand.reg.as_physical(), operand.constraint) {
            (Some(reg), _) | (None, Constraint::Fixed(reg)) => self.machine.units(reg),
            _ => RegSet::EMPTY,
        }
    }

    fn constraint(&self, inst: &Inst, operand: RegOperand) -> Check {
        let name = self.text.register(operand.reg);
        match (operand.constraint, operand.reg.as_virtual()) {
            (Constraint::Fixed(reg), None) => {
                require!(operand.reg == reg.into(), "{name} must be {}", self.text.register(reg));
            }
            (Constraint::Fixed(reg), Some(vreg)) => require!(
                self.machine.class(self.function.class(vreg)).contains(reg)
                    && !self.reserved.intersects(self.machine.units(reg)),
                "{name} can never be in {}",
                self.text.register(reg)
            ),
            (Constraint::Tied(index), vreg) => {
                require!(operand.effect == Effect::Use, "{name} is tied, but is not an input");
                let output = inst.operands().get(usize::from(index)).and_then(|it| it.as_reg());
                let output = output.filter(|output| output.effect != Effect::Use);
                let output = output.ok_or_else(|| format!("{name} is tied to no output"))?.reg;
                let can_share = match (vreg, output.as_virtual()) {
                    (Some(a), Some(b)) => self.function.class(a) == self.function.class(b),
                    _ => operand.reg == output,
                };
                require!(can_share, "{name} cannot be tied to {}", self.text.register(output));
            }
            _ => {}
        }
        Ok(())
    }

    fn compatible(&self, (i, a): (usize, RegOperand), (j, b): (usize, RegOperand)) -> Check {
        let is_tied =
            |input: RegOperand, output| input.constraint == Constraint::Tied(output as u8);
        require!(
            !matches!(a.constraint, Constraint::Tied(_)) || a.constraint != b.constraint,
            "operands {i} and {j} are tied to the same output"
        );
        let may_overlap = match (a.effect, b.effect) {
            (Effect::Use, Effect::Use) => {
                a.reg == b.reg || a.reg.as_physical().and(b.reg.as_physical()).is_some()
            }
            (Effect::Use, Effect::Def) | (Effect::Def, Effect::Use) => true,
            (Effect::Use, Effect::EarlyDef) => is_tied(a, j),
            (Effect::EarlyDef, Effect::Use) => is_tied(b, i),
            _ => false,
        };
        let shared = self.place(a) & self.place(b);
        require!(
            may_overlap || shared.is_empty(),
            "operands {i} and {j} may not share {}",
            self.text.units(shared)
        );
        Ok(())
    }

    /// The allocator keeps alive only what a virtual register names. So an implicit read needs a
    /// fixed input, and an implicit write is lost unless a fixed output names it.
    fn reads_are_virtual(&self, inst: &Inst, row: &Row) -> Check {
        let mut unnamed = row.implicit_reads();
        let mut physical = RegSet::EMPTY;
        for input in inst.registers().filter(|operand| operand.effect == Effect::Use) {
            match input.reg.as_physical() {
                Some(reg) => physical |= self.machine.units(reg),
                None => unnamed = unnamed - self.place(input),
            }
        }
        let untracked = (unnamed | physical) & self.allocatable;
        require!(
            untracked.is_empty(),
            "it reads {}, where no virtual register is fixed",
            self.text.units(untracked)
        );
        Ok(())
    }
}
