//! Matches the allocated function with the original, and rejects any change that is not the
//! allocator's to make.

use tombolo_mir::{Block, Constraint, Effect, Inst, Marks, Operand, Slot, SlotKind, pseudo};
use tombolo_target::Reg;

use super::state::Location;
use super::values::{Shape, Value};
use super::{CheckError, Checker};

/// What an instruction of the allocated function stands for.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    /// This instruction of the original.
    Original(&'a Inst),
    /// A copy, a spill or a reload that carries this many bytes of each unit.
    Move { to: Location, from: Location, unit_width: u32 },
    /// A rematerialisation.
    Repeat(Reg, Value),
}

impl<'a> Checker<'a> {
    /// A step for each instruction of each block, but for the jumps of added blocks.
    pub(super) fn pair_blocks(&self) -> Result<Vec<Vec<Step<'a>>>, CheckError> {
        let (before, after) = (self.before, self.after);
        let keeps_all = after.blocks().len() >= before.blocks().len()
            && after.slots().take(before.slots().len()).eq(before.slots())
            && after.properties() == before.properties();
        if !keeps_all {
            let problem = "it has lost or changed a block, a slot or a property".into();
            return Err(CheckError::Differs { place: "the function".into(), problem });
        }
        after.blocks().map(|block| self.pair_block(block)).collect()
    }

    fn pair_block(&self, block: Block) -> Result<Vec<Step<'a>>, CheckError> {
        let insts = &self.after[block].insts;
        let last = insts.len() - 1;
        let blame = |index| move |problem| self.blame(block, index, problem);
        if self.is_added(block) {
            if insts[last].opcode() != pseudo::JUMP {
                return Err(blame(last)("an added block must end with a jump".into()));
            }
            let body = insts[..last].iter().enumerate();
            return body.map(|(index, inst)| self.added(inst).map_err(blame(index))).collect();
        }
        self.pair_edges(block).map_err(blame(last))?;
        let mut originals = self.before[block].insts.iter();
        let steps = insts.iter().enumerate().map(|(index, inst)| {
            if inst.marks().contains(Marks::INSERTED) {
                self.added(inst).map_err(blame(index))
            } else {
                self.next_original(&mut originals, inst).map_err(blame(index))
            }
        });
        steps.collect()
    }

    fn pair_edges(&self, block: Block) -> Result<(), String> {
        let (old, new) = (self.before[block].edges(), self.after[block].edges());
        if old.len() != new.len() {
            return Err(format!("the number of edges is {}, and was {}", new.len(), old.len()));
        }
        for (index, (old, new)) in old.iter().zip(new).enumerate() {
            let target = match self.after[new.target].edges() {
                [onward] if self.is_added(new.target) => onward.target,
                _ => new.target,
            };
            if target != old.target {
                return Err(format!("edge {index} leads to {target}, and led to {}", old.target));
            }
            if new.label != old.label {
                return Err(format!("edge {index} has changed its label"));
            }
        }
        Ok(())
    }

    /// Finds what `inst` was, passing over instructions that may be dropped.
    fn next_original(
        &self,
        originals: &mut impl Iterator<Item = &'a Inst>,
        inst: &Inst,
    ) -> Result<Step<'a>, String> {
        let mut problem = String::new();
        for original in originals {
            match self.compare(original, inst) {
                Ok(()) => return Ok(Step::Original(original)),
                Err(difference) => problem = difference,
            }
            if !original.marks().contains(Marks::REMATERIALIZABLE) {
                break;
            }
        }
        Err(problem)
    }

    fn compare(&self, original: &Inst, inst: &Inst) -> Result<(), String> {
        let text = self.before.display(self.machine, None);
        let differs = || Err(format!("it stands in place of `{}`", text.inst(original)));
        if Shape::of(self.before, original) != Shape::of(self.after, inst)
            || original.marks() != inst.marks()
        {
            return differs();
        }
        for (old, new) in original.registers().zip(inst.registers()) {
            if (old.effect, old.constraint) != (new.effect, new.constraint) {
                return differs();
            }
            let (vreg, reg) = match (old.reg.as_virtual(), new.reg.as_physical()) {
                (Some(vreg), Some(reg)) => (vreg, reg),
                _ if old.reg == new.reg => continue,
                _ => return differs(),
            };
            let (class, name) = (self.machine.class(self.before.class(vreg)), self.name(reg));
            if !class.contains(reg) {
                let vreg = text.register(vreg);
                return Err(format!("{vreg} is in {name}, outside its class {}", class.name()));
            }
            self.unreserved(reg)?;
            let implicit = self.machine.row(inst.opcode()).implicit_writes();
            if old.effect != Effect::Use
                && !matches!(old.constraint, Constraint::Fixed(_))
                && implicit.intersects(self.machine.units(reg))
            {
                return Err(format!("an output is in {name}, which it also writes implicitly"));
            }
        }
        Ok(())
    }

    fn added(&self, inst: &Inst) -> Result<Step<'a>, String> {
        if !inst.marks().contains(Marks::INSERTED) {
            return Err("it is new, but is not marked as inserted".into());
        }
        let regs: Vec<Reg> = inst.operands().iter().filter_map(|it| it.as_physical()).collect();
        regs.iter().try_for_each(|&reg| self.unreserved(reg))?;
        let width = regs.first().map_or(0, |&reg| self.width(reg));
        if let [reg] = regs[..]
            && let Some(value) = self.values.repeated(Shape::of(self.after, inst), width)
        {
            return Ok(Step::Repeat(reg, value));
        }
        let register = |reg| Location::Register(self.machine.units(reg));
        let (to, from) = match (inst.opcode(), &regs[..], inst.operands()) {
            (pseudo::COPY, &[to, from], _) => (register(to), register(from)),
            (pseudo::LOAD_SLOT, &[to], &[_, Operand::Slot(slot), Operand::Imm(0)]) => {
                (register(to), self.spill_slot(slot, to)?)
            }
            (pseudo::STORE_SLOT, &[from], &[_, Operand::Slot(slot), Operand::Imm(0)]) => {
                (self.spill_slot(slot, from)?, register(from))
            }
            _ => return Err("it is no copy, spill, reload or rematerialisation".into()),
        };
        if let Some(&reg) = regs.iter().find(|&&reg| self.width(reg) == 0) {
            return Err(format!("{} is not for the allocator to move", self.name(reg)));
        }
        let unit_width = regs.iter().map(|&reg| self.unit_width(reg)).min().unwrap_or(0);
        Ok(Step::Move { to, from, unit_width })
    }

    fn spill_slot(&self, slot: Slot, reg: Reg) -> Result<Location, String> {
        let (data, width) = (self.after.slot(slot), self.width(reg));
        if slot.index() < self.before.slots().len() || data.kind != SlotKind::Local {
            return Err(format!("{slot} is not a spill slot"));
        }
        if data.align.bytes() < width.min(self.machine.data_layout().stack_alignment()) {
            return Err(format!("{slot} is not aligned for {width} bytes"));
        }
        Ok(Location::Slot(slot, self.machine.units(reg).len()))
    }

    fn unreserved(&self, reg: Reg) -> Result<(), String> {
        if self.machine.reserved(self.before).intersects(self.machine.units(reg)) {
            return Err(format!("{} is reserved", self.name(reg)));
        }
        Ok(())
    }
}
