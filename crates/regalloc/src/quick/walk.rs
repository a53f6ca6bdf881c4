//! Meets the constraints of each instruction in turn, and passes arguments through slots.

use tombolo_mir::{Constraint, Edge, Effect, Function, Inst, Machine, Operand, RegOperand, VReg};
use tombolo_target::{Reg, RegSet};

use super::registers::Registers;
use super::{Moment, Plan};
use crate::liveness::effective;
use crate::moves::{load, store};

pub(super) fn plan(machine: &Machine, function: &Function) -> Option<Plan> {
    let mut registers = Registers::new(machine, function);
    for block in function.blocks() {
        let data = &function[block];
        data.insts.iter().try_for_each(|inst| registers.instruction(inst))?;
        // No store could follow it.
        let needs_store = |(_, vreg, operand): (_, VReg, RegOperand)| {
            operand.effect != Effect::Use && registers.values[vreg.index()].is_global
        };
        if virtual_operands(data.terminator()).any(needs_store) {
            return None;
        }
        for (edge, index) in data.edges().iter().zip(0..).filter(|it| !it.0.args().is_empty()) {
            let moves = registers.pass_arguments(edge)?;
            registers.plan.edge_moves.push(((block, index), moves));
        }
        registers.release_after(Moment::MAX);
        registers.now += 1;
    }
    Some(registers.plan)
}

#[inline]
fn virtual_operands(inst: &Inst) -> impl Iterator<Item = (usize, VReg, RegOperand)> {
    inst.operands().iter().enumerate().filter_map(|(index, operand)| {
        let operand = operand.as_reg()?;
        Some((index, operand.reg.as_virtual()?, operand))
    })
}

/// What the instruction at hand has taken so far.
struct Claims {
    /// Where its operands start in [`Plan::registers`].
    first: usize,
    /// The units that must stay as they are until it has read its inputs.
    read: RegSet,
    written: RegSet,
}

impl Registers<'_> {
    fn instruction(&mut self, inst: &Inst) -> Option<()> {
        let (first, written) =
            (self.plan.registers.len(), self.machine.row(inst.opcode()).implicit_writes());
        let mut claims = Claims { first, read: RegSet::EMPTY, written };
        let mut has_ties = false;
        for &operand in inst.operands() {
            let chosen = match operand {
                Operand::Reg(operand) if operand.constraint != Constraint::Any => {
                    has_ties |= matches!(operand.constraint, Constraint::Tied(_));
                    self.fixed(inst, operand, &mut claims)?
                }
                Operand::Clobbers(set) => {
                    claims.written |= self.function.clobbers(set);
                    None
                }
                _ => None,
            };
            self.plan.registers.push(chosen);
        }
        self.inputs(inst, &mut claims)?;
        if has_ties {
            self.tied_inputs(inst, &mut claims)?;
        }
        self.release_after(self.now);
        self.vacate(claims.written)?;
        let has_global = self.outputs(inst, &mut claims)?;
        self.now += 1;
        if has_global {
            for (_, vreg, operand) in virtual_operands(inst) {
                if operand.effect != Effect::Use && self.values[vreg.index()].is_global {
                    self.store(vreg)?;
                }
            }
        }
        Some(())
    }

    /// Prepares the register of an operand, if it is fixed in one.
    fn fixed(
        &mut self,
        inst: &Inst,
        operand: RegOperand,
        claims: &mut Claims,
    ) -> Option<Option<Reg>> {
        let (Some(vreg), Constraint::Fixed(reg)) =
            (operand.reg.as_virtual(), effective(inst, operand.constraint))
        else {
            return Some(None);
        };
        let units = self.machine.units(reg);
        match operand.effect {
            Effect::Use if self.values[vreg.index()].reg == Some(reg) => {}
            Effect::Use => self.vacate(units).and_then(|()| self.fetch(vreg, reg))?,
            Effect::EarlyDef => self.vacate(units)?,
            Effect::Def => {}
        }
        if operand.effect != Effect::Def {
            claims.read |= units;
        }
        if operand.effect != Effect::Use {
            claims.written |= units;
        }
        Some(Some(reg))
    }

    #[inline]
    fn inputs(&mut self, inst: &Inst, claims: &mut Claims) -> Option<()> {
        for (index, vreg, operand) in virtual_operands(inst) {
            if operand.effect != Effect::Use
                || matches!(operand.constraint, Constraint::Fixed(_) | Constraint::Tied(_))
            {
                continue;
            }
            let reg = match self.values[vreg.index()].reg {
                Some(reg) => reg,
                None => {
                    let reg = self.choose(vreg, claims.read)?;
                    self.fetch(vreg, reg)?;
                    self.hold(vreg, reg);
                    reg
                }
            };
            claims.read |= self.machine.units(reg);
            self.plan.registers[claims.first + index] = Some(reg);
        }
        Some(())
    }

    /// Gives each tied input a register that its output may destroy.
    fn tied_inputs(&mut self, inst: &Inst, claims: &mut Claims) -> Option<()> {
        for (index, vreg, operand) in virtual_operands(inst) {
            let Constraint::Tied(output) = effective(inst, operand.constraint) else { continue };
            let result = inst.operands()[usize::from(output)].as_reg()?.reg.as_virtual()?;
            let (value, taken) = (self.values[vreg.index()], claims.read | claims.written);
            let own = value.reg.filter(|&reg| {
                value.last_use <= self.now
                    && !self.machine.units(reg).intersects(taken)
                    && self.machine.class(self.function.class(result)).contains(reg)
            });
            let reg = own.or_else(|| {
                let reg = self.choose(result, taken)?;
                let fits = self.machine.class(self.function.class(vreg)).contains(reg);
                self.fetch(vreg, reg).and(fits.then_some(reg))
            })?;
            claims.read |= self.machine.units(reg);
            claims.written |= self.machine.units(reg);
            self.plan.registers[claims.first + index] = Some(reg);
            self.plan.registers[claims.first + usize::from(output)] = Some(reg);
        }
        Some(())
    }

    /// Gives whether any output is global.
    #[inline]
    fn outputs(&mut self, inst: &Inst, claims: &mut Claims) -> Option<bool> {
        let mut has_global = false;
        for (index, vreg, operand) in virtual_operands(inst) {
            let reg = match (operand.effect, self.plan.registers[claims.first + index]) {
                (Effect::Use, _) => continue,
                (_, Some(reg)) => reg,
                (Effect::Def, None) => self.choose(vreg, claims.written)?,
                (Effect::EarlyDef, None) => self.choose(vreg, claims.written | claims.read)?,
            };
            claims.written |= self.machine.units(reg);
            self.plan.registers[claims.first + index] = Some(reg);
            self.hold(vreg, reg);
            has_global |= self.values[vreg.index()].is_global;
        }
        Some(has_global)
    }

    /// The moves that fill the slots of the parameters that an edge leads to. They change no
    /// register that holds a value, so each of a block's edges starts from the same state.
    fn pass_arguments(&mut self, edge: &Edge) -> Option<Vec<Inst>> {
        let (mut early, mut moves) = (Vec::new(), Vec::new());
        for (&arg, &param) in edge.args().iter().zip(&self.function[edge.target].params) {
            if arg == param || self.values[param.index()].last_use == 0 {
                continue;
            }
            let (value, class) = (self.values[arg.index()], self.function.class(arg));
            let reg = value.reg.or_else(|| self.idle(class, RegSet::EMPTY))?;
            if value.reg.is_none() {
                let mut from = self.slot_of(arg)?;
                // Its own slot may have been overwritten by then.
                if value.param_of == Some(edge.target) && !moves.is_empty() {
                    let aside = self.borrow_slot(class, self.now)?;
                    early.extend([load(reg, from), store(reg, aside)]);
                    from = aside;
                }
                moves.push(load(reg, from));
            }
            moves.push(store(reg, self.slot_of(param)?));
        }
        moves.splice(..0, early);
        Some(moves)
    }
}
