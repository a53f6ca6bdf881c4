//! Turns planned inline assembly into one machine instruction.

use smallvec::SmallVec;
use tombolo_ir::{AsmId, AsmRole, Inst};
use tombolo_mir::{
    self as mir, Assembly, AssemblyOperand, Constraint, Effect, Machine, Operand, VReg, pseudo,
};
use tombolo_target::{ByteOrder, ClassId, Reg, RegSet};

use super::{Home, Plan};
use crate::{Error, Selector};

impl Selector<'_> {
    pub(crate) fn assembly(&mut self, inst: Inst, id: AsmId, plans: &[Plan]) -> Result<(), Error> {
        let (ir, asm) = (self.ir, self.ir.asm(id));
        let (mut results, mut args) = (ir.results(inst), ir.args(inst).iter().copied());
        let mut built = Built::default();
        built.operands.push(Operand::Imm(self.output.assemblies().len() as i32));
        let mut shown: Vec<AssemblyOperand> = Vec::with_capacity(plans.len());
        let mut starts = Vec::with_capacity(plans.len());
        for (operand, plan) in asm.operands().iter().zip(plans) {
            let start = u8::try_from(built.operands.len() + 4).map_err(|_| too_many())? - 4;
            starts.push(start);
            shown.push(match *plan {
                Plan::Constant(ref constant) => AssemblyOperand::Constant(constant.clone()),
                Plan::Unused => AssemblyOperand::Unused,
                Plan::Memory => {
                    let address = self.reg(args.next().expect("an address"));
                    built.operands.push(Operand::input(address));
                    AssemblyOperand::Memory(start)
                }
                Plan::Registers { home, ty } => {
                    let count = self.context.part_count(ty);
                    if count > 4 || home.is_carried && count > 1 {
                        return Err(Error::unsupported(format!("an `{ty}` in this constraint")));
                    }
                    for part in 0..count {
                        let value =
                            if operand.role.is_result() { results.next() } else { args.next() };
                        let tie = match operand.role {
                            AsmRole::Tied(output) => {
                                Some(usize::from(starts[usize::from(output)]) + part)
                            }
                            _ => None,
                        };
                        let fixed = self.fixed_register(home, part, count);
                        let value = value.expect("a value for each part");
                        let is_own = fixed.is_some() || tie.is_some();
                        let mut vreg = if is_own { self.own_reg(value) } else { self.reg(value) };
                        if let Some(class) = home.class {
                            vreg = self.confined(&mut built, operand.role, vreg, class);
                        }
                        self.add_operand(&mut built, operand.role, vreg, fixed, tie)?;
                    }
                    match home.register.filter(|_| home.is_carried) {
                        Some(reg) => {
                            built.clobbered |= self.context.machine.units(reg);
                            AssemblyOperand::Carried { reg, carrier: start }
                        }
                        None => AssemblyOperand::Registers((start..).take(count).collect()),
                    }
                }
            });
        }
        self.add_clobbers(&mut built, asm.clobbers())?;
        self.output.add_assembly(Assembly::new(asm.template(), shown, ir.position(inst)));
        self.emit(mir::Inst::new(pseudo::ASSEMBLY, &built.operands));
        built.copies_out.into_iter().for_each(|copy| self.emit(copy));
        Ok(())
    }

    /// The register that `part` of `count` must be in, counting from the least significant.
    fn fixed_register(&self, home: Home, part: usize, count: usize) -> Option<Reg> {
        let first = home.register.filter(|_| !home.is_carried)?;
        let position = match self.context.machine.data_layout().byte_order() {
            ByteOrder::Little => part,
            ByteOrder::Big => count - 1 - part,
        };
        Some(Reg::at(first.index() + position))
    }

    /// A register of `class` that stands in for `vreg`.
    fn confined(&mut self, built: &mut Built, role: AsmRole, vreg: VReg, class: ClassId) -> VReg {
        let own = self.output.add_vreg(class);
        let copy =
            |to, from| mir::Inst::new(pseudo::COPY, &[Operand::output(to), Operand::input(from)]);
        match role.is_result() {
            true => built.copies_out.push(copy(vreg, own)),
            false => self.emit(copy(own, vreg)),
        }
        own
    }

    fn add_operand(
        &mut self,
        built: &mut Built,
        role: AsmRole,
        mut vreg: VReg,
        fixed: Option<Reg>,
        tie: Option<usize>,
    ) -> Result<(), Error> {
        let machine = self.context.machine;
        let effect = match role {
            AsmRole::Output => Effect::Def,
            AsmRole::EarlyOutput => Effect::EarlyDef,
            _ => Effect::Use,
        };
        let Some(reg) = fixed else {
            let operand = Operand::register(vreg, effect);
            built.operands.push(tie.map_or(operand, |output| operand.tied(output)));
            return Ok(());
        };
        let (units, name) = (machine.units(reg), machine.registers()[reg.index()].name());
        let taken = if effect == Effect::Use { &mut built.inputs } else { &mut built.outputs };
        if taken.intersects(units) || !machine.class(self.output.class(vreg)).contains(reg) {
            return Err(Error::unsupported(format!("in inline assembly, this use of {name}")));
        }
        *taken |= units;
        // An input in the register of an early output keeps all others out of it, once no other
        // can be taken for the same value.
        let early = built.operands.iter_mut().find_map(|operand| match operand {
            Operand::Reg(it)
                if it.effect == Effect::EarlyDef
                    && fixed_units(machine, it.constraint).intersects(units) =>
            {
                Some(it)
            }
            _ => None,
        });
        if let Some(output) = early.filter(|_| effect == Effect::Use) {
            output.effect = Effect::Def;
            vreg = self.disguised(vreg);
        }
        built.operands.push(Operand::register(vreg, effect).fixed(reg));
        Ok(())
    }

    /// A copy that the allocator cannot tell to be one.
    fn disguised(&mut self, vreg: VReg) -> VReg {
        let class = self.output.class(vreg);
        let copy = self.output.add_vreg(class);
        let operands = [Operand::output(copy), Operand::input(vreg).tied(0)];
        self.emit(mir::Inst::new(pseudo::BARRIER, &operands));
        copy
    }

    /// Unlike a call's, these clobbers may not hold inputs either, so each is an early output.
    fn add_clobbers<'n>(
        &mut self,
        built: &mut Built,
        names: impl Iterator<Item = &'n str>,
    ) -> Result<(), Error> {
        let (machine, target) = (self.context.machine, self.context.inline_assembly()?);
        let mut clobbered = target.always_clobbered() | built.clobbered;
        for name in names.filter(|&name| !matches!(name, "memory" | "cc")) {
            let unknown =
                || Error::unsupported(format!("in inline assembly, the clobber `{name}`"));
            clobbered |= target.clobber(name).ok_or_else(unknown)?;
        }
        clobbered = clobbered - machine.always_reserved() - built.outputs;
        for (class, index) in machine.classes().iter().zip(0..).filter(|it| it.0.spill_size() > 0) {
            for &reg in class.members() {
                let units = machine.units(reg);
                if (clobbered - built.inputs).contains(units) {
                    let vreg = self.output.add_vreg(ClassId::new(index));
                    built.operands.push(Operand::register(vreg, Effect::EarlyDef).fixed(reg));
                    clobbered = clobbered - units;
                }
            }
        }
        built.operands.push(Operand::Clobbers(self.output.add_clobbers(clobbered)));
        Ok(())
    }
}

/// The operands so far, and the units that they are fixed to.
#[derive(Default)]
struct Built {
    operands: SmallVec<[Operand; 8]>,
    inputs: RegSet,
    outputs: RegSet,
    clobbered: RegSet,
    copies_out: Vec<mir::Inst>,
}

fn too_many() -> Error {
    Error::unsupported("inline assembly with this many operands")
}

fn fixed_units(machine: &Machine, constraint: Constraint) -> RegSet {
    match constraint {
        Constraint::Fixed(reg) => machine.units(reg),
        _ => RegSet::EMPTY,
    }
}

/// Refuses assembly that claims a register which the function has turned out to need for itself.
pub(crate) fn check_reserved(machine: &Machine, function: &mir::Function) -> Result<(), Error> {
    if function.assemblies().is_empty() {
        return Ok(());
    }
    let insts = function.blocks().flat_map(|block| &function[block].insts);
    for inst in insts.filter(|inst| inst.opcode() == pseudo::ASSEMBLY) {
        for operand in inst.registers() {
            if let Constraint::Fixed(reg) = operand.constraint
                && machine.reserved(function).intersects(machine.units(reg))
            {
                let index = inst.operands()[0].as_imm().expect("an index") as usize;
                let name = machine.registers()[reg.index()].name();
                let what = format!("inline assembly that claims {name}, which is reserved here,");
                return Err(
                    Error::unsupported(what).at_position(function.assemblies()[index].position)
                );
            }
        }
    }
    Ok(())
}
