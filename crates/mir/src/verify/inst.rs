//! One instruction against its row, or against the form of a shared pseudo-instruction.

use tombolo_target::{ClassId, Flags, OperandKind, OperandRow, Role, Row};

use super::{Check, Stage, Verifier, require};
use crate::{
    Constant, Constraint, Effect, Inst, Marks, Operand, RegOperand, Register, Slot, SlotKind,
    pseudo,
};

impl Verifier<'_> {
    pub(super) fn inst(&self, inst: &Inst) -> Check {
        let row = self.machine.get_row(inst.opcode()).ok_or("the target has no such opcode")?;
        inst.operands().iter().try_for_each(|&operand| self.operand_exists(operand))?;
        if self.machine.is_pseudo(inst.opcode()) {
            self.pseudo_operands(inst)?;
        } else {
            let end = inst.operands().len() - usize::from(inst.trap_code().is_some());
            let mut unencoded = inst.operands()[..end].iter().skip(row.operands().len());
            require!(
                unencoded.all(|operand| matches!(operand, Operand::Reg(_) | Operand::Clobbers(_))),
                "only registers and clobbers may follow the operands of `{}`",
                row.syntax()
            );
        }
        for (index, wanted) in row.operands().iter().enumerate() {
            self.explicit_operand(inst, index, wanted)
                .map_err(|problem| format!("operand {index} {problem}"))?;
        }
        if self.stage == Stage::Ssa && inst.marks().contains(Marks::REMATERIALIZABLE) {
            self.repeatable(inst, row)?;
        }
        self.constraints(inst, row)
    }

    pub(super) fn register_exists(&self, register: Register) -> Check {
        let name = self.text.register(register);
        if let Some(reg) = register.as_physical() {
            require!(reg.index() < self.machine.registers().len(), "there is no {name}");
        }
        if let Some(vreg) = register.as_virtual() {
            require!(self.stage == Stage::Ssa, "{name} is still virtual");
            let class = self.function.get_class(vreg).map_or(usize::MAX, ClassId::index);
            require!(class < self.machine.classes().len(), "{name} has no class");
        }
        Ok(())
    }

    fn operand_exists(&self, operand: Operand) -> Check {
        let function = self.function;
        let exists = match operand {
            Operand::Reg(RegOperand { reg, constraint, .. }) => {
                if let Constraint::Fixed(wanted) | Constraint::Prefers(wanted) = constraint {
                    self.register_exists(wanted.into())?;
                }
                return self.register_exists(reg);
            }
            Operand::Slot(slot) => {
                require!(self.stage < Stage::FrameLowered, "{slot} outlives frame lowering");
                slot.index() < function.slots().len()
            }
            Operand::Imm(_) | Operand::Taken => true,
            Operand::Block(block) => block.index() < function.blocks().len(),
            Operand::Constant(id) => function.get_constant(id).is_some(),
            Operand::Table(id) => function.get_table(id).is_some(),
            Operand::Clobbers(id) => function.get_clobbers(id).is_some(),
        };
        require!(exists, "there is no {}", self.text.operand(operand));
        Ok(())
    }

    fn explicit_operand(&self, inst: &Inst, index: usize, wanted: &OperandRow) -> Check {
        let &operand = inst.operands().get(index).ok_or("is missing")?;
        match (wanted.kind(), operand) {
            (OperandKind::Register(class), Operand::Reg(operand)) => {
                let is_output = operand.effect != Effect::Use;
                require!(is_output || !wanted.role().writes(), "must be an output");
                require!(!is_output || wanted.role().writes(), "must be an input");
                let tie = Constraint::Tied(index as u8);
                require!(
                    wanted.role() != Role::Both || inst.registers().any(|it| it.constraint == tie),
                    "is read too, but no input is tied to it"
                );
                let name = self.machine.class(class).name();
                require!(self.is_within(operand, class), "must be of the class {name}");
            }
            (OperandKind::Register(_), _) => return Err("must be a register".into()),
            (OperandKind::Immediate(range), Operand::Imm(value)) => {
                // A word's bits are held as a signed number, whatever the field takes them for.
                let fits =
                    wanted.accepts(value.into()) || wanted.accepts(value.cast_unsigned().into());
                require!(fits, "must be {range}");
            }
            // A number that is wider than an immediate, or an address for the linker to fill in.
            (OperandKind::Immediate(_), Operand::Constant(id)) if !matches!(*self.function.constant(id), Constant::Number(it) if i32::try_from(it).is_ok() || !wanted.accepts(it)) =>
                {}
            (OperandKind::Immediate(_), _) => return Err("must be an immediate".into()),
            (_, Operand::Taken | Operand::Block(_) | Operand::Constant(_) | Operand::Table(_)) => {}
            _ => return Err("must be an edge, a block, a constant or a table".into()),
        }
        Ok(())
    }

    /// Whether every register that the operand may end up in is of `class`.
    fn is_within(&self, operand: RegOperand, class: ClassId) -> bool {
        let wanted = self.machine.class(class);
        match (operand.reg.as_virtual(), operand.constraint) {
            (None, _) => operand.reg.as_physical().is_some_and(|reg| wanted.contains(reg)),
            (Some(_), Constraint::Fixed(reg)) => wanted.contains(reg),
            (Some(vreg), _) => {
                let own = self.function.class(vreg);
                own == class
                    || self.machine.class(own).members().iter().all(|&reg| wanted.contains(reg))
            }
        }
    }

    fn pseudo_operands(&self, inst: &Inst) -> Check {
        let operands = inst.operands();
        let effect = |operand: &Operand| operand.as_reg().map(|operand| operand.effect);
        let is_input = |operand: &Operand| effect(operand) == Some(Effect::Use);
        let is_output = |operand: &Operand| effect(operand).is_some() && !is_input(operand);
        let all_placed = || {
            inst.registers().all(|operand| {
                matches!(operand.constraint, Constraint::Fixed(_))
                    || operand.reg.as_physical().is_some()
            })
        };
        let with_slot = |first: &dyn Fn(&Operand) -> bool| matches!(operands, [register, Operand::Slot(_), Operand::Imm(_)] if first(register));
        let (fits, form) = match inst.opcode() {
            pseudo::JUMP | pseudo::UNREACHABLE => {
                require!(operands.is_empty(), "it takes no operands");
                return Ok(());
            }
            pseudo::ASSEMBLY => {
                let index = operands.first().and_then(|it| usize::try_from(it.as_imm()?).ok());
                let exists = index.is_some_and(|index| index < self.function.assemblies().len());
                require!(exists, "its first operand must be the index of some assembly");
                return Ok(());
            }
            pseudo::ENTRY => (operands.iter().all(is_output) && all_placed(), "fixed outputs"),
            pseudo::RETURN => (operands.iter().all(is_input) && all_placed(), "fixed inputs"),
            pseudo::UNDEFINED => (matches!(operands, [to] if is_output(to)), "an output"),
            pseudo::COPY => (
                matches!(operands, [to, from] if is_output(to) && is_input(from)),
                "an output and an input",
            ),
            pseudo::LOAD_SLOT | pseudo::SLOT_ADDRESS => {
                (with_slot(&is_output), "an output, a slot and an offset")
            }
            pseudo::STORE_SLOT => (with_slot(&is_input), "an input, a slot and an offset"),
            _ => return Ok(()),
        };
        require!(self.stage < Stage::FrameLowered, "it outlives frame lowering");
        require!(fits, "its operands must be {form}");
        match *operands {
            [Operand::Reg(operand), Operand::Slot(slot), Operand::Imm(offset)]
                if inst.marks().contains(Marks::INSERTED)
                    && inst.opcode() != pseudo::SLOT_ADDRESS =>
            {
                self.fits_slot(operand.reg, slot, offset)
            }
            _ => Ok(()),
        }
    }

    /// A program may reach past its own variables, but a spill must stay inside its slot.
    fn fits_slot(&self, register: Register, slot: Slot, offset: i32) -> Check {
        let Some(reg) = register.as_physical() else { return Ok(()) };
        let classes = self.machine.classes().iter().filter(|class| class.contains(reg));
        let size = classes.map(|class| class.spill_size()).min().unwrap_or(0);
        let data = self.function.slot(slot);
        let is_inside = offset >= 0 && i64::from(offset) + i64::from(size) <= data.size.into();
        require!(is_inside || data.kind == SlotKind::Incoming, "it reaches outside {slot}");
        Ok(())
    }

    fn repeatable(&self, inst: &Inst, row: &Row) -> Check {
        let (reads, writes) = self.machine.reads_and_writes(self.function, inst);
        let mut effects = inst.registers().map(|operand| operand.effect);
        require!(
            effects.next().is_some_and(|effect| effect != Effect::Use) && effects.next().is_none(),
            "to be repeated, it must have an output and no other register"
        );
        require!(
            self.reserved.contains(reads)
                && self.allocatable.contains(writes)
                && !row.has(Flags::STORES | Flags::SIDE_EFFECTS | Flags::CONTROL_FLOW),
            "it does too much to be repeated"
        );
        Ok(())
    }
}
