//! Every register is written, on every path, before it is read.

use tombolo_ir::analysis::{Cfg, Dominators};
use tombolo_target::{Flags, RegSet, Row};

use super::{Check, Verifier, VerifyError, require};
use crate::{Block, Effect, Inst, Operand, VReg};

/// A block, and how many of its instructions have run.
type Point = (Block, usize);

impl Verifier<'_> {
    pub(super) fn virtual_definitions(&self, cfg: &Cfg) -> Result<(), VerifyError> {
        let mut definitions = vec![None; self.function.vreg_count()];
        let mut define = |vreg: VReg, point: Point| -> Check {
            let earlier = definitions[vreg.index()].replace(point);
            require!(earlier.is_none(), "{} is defined twice", self.text.register(vreg));
            Ok(())
        };
        for block in self.function.blocks() {
            let data = &self.function[block];
            self.in_block(block, data.params.iter().try_for_each(|&it| define(it, (block, 0))))?;
            for (index, inst) in data.insts.iter().enumerate() {
                let mut outputs = vregs(inst, |effect| effect != Effect::Use);
                self.in_inst(
                    block,
                    index,
                    outputs.try_for_each(|it| define(it, (block, index + 1))),
                )?;
            }
        }

        let dominators = Dominators::new(cfg);
        let read = |vreg: VReg, (block, done): Point| -> Check {
            let name = self.text.register(vreg);
            let (home, ready) =
                definitions[vreg.index()].ok_or_else(|| format!("{name} is never defined"))?;
            let is_ready =
                if home == block { ready <= done } else { dominators.dominates(home, block) };
            require!(is_ready, "the definition of {name} in {home} does not dominate it");
            Ok(())
        };
        for &block in dominators.preorder() {
            let data = &self.function[block];
            for (index, inst) in data.insts.iter().enumerate() {
                let mut inputs = vregs(inst, |effect| effect == Effect::Use);
                self.in_inst(block, index, inputs.try_for_each(|it| read(it, (block, index))))?;
            }
            let end = data.insts.len();
            let mut args = data.edges().iter().flat_map(|edge| edge.args());
            self.in_inst(block, end - 1, args.try_for_each(|&it| read(it, (block, end))))?;
        }
        Ok(())
    }

    /// Solves which units are surely written where each block starts. Those only shrink, so a block
    /// is revisited at most once for each unit, and a fault seen on the way is a real one.
    pub(super) fn physical_definitions(&self, cfg: &Cfg) -> Result<(), VerifyError> {
        // An undefined value may be read from any register, so only the allocator's checker can
        // judge the registers that are handed out.
        let exempt = self.reserved | self.allocatable;
        let status = self.status_registers();
        let mut written_at = vec![None; cfg.len()];
        written_at[0] = Some(self.return_address() | self.function.preserved());
        let mut work = vec![Block::new(0)];
        while let Some(block) = work.pop() {
            let mut written = written_at[block.index()].unwrap_or_default();
            for (index, inst) in self.function[block].insts.iter().enumerate() {
                let (reads, writes) = self.machine.reads_and_writes(self.function, inst);
                let whole = status.iter().filter(|&&units| reads.contains(units));
                let unwritten = whole.fold(reads - written - exempt, |rest, &units| rest - units);
                if !unwritten.is_empty() {
                    let names = self.text.units(unwritten);
                    let problem = format!("it reads {names}, which some path leaves unwritten");
                    return self.in_inst(block, index, Err(problem));
                }
                written = (written | writes) - self.destroyed(inst);
            }
            for &next in cfg.successors(block) {
                let known = &mut written_at[next.index()];
                let met = Some(known.map_or(written, |known| known & written));
                if std::mem::replace(known, met) != met {
                    work.push(next);
                }
            }
        }
        Ok(())
    }

    /// The registers that gather flags and reserved units. Saving one does not use the flags.
    fn status_registers(&self) -> Vec<RegSet> {
        let all = self.machine.registers().iter().map(|row| row.units());
        all.filter(|&units| units.intersects(self.reserved) && !self.reserved.contains(units))
            .collect()
    }

    /// The units that calls write and returns read, which the caller has therefore written.
    fn return_address(&self) -> RegSet {
        let of_rows = |flag, units: fn(&Row) -> RegSet| {
            let rows = self.machine.opcodes().map(|opcode| self.machine.row(opcode));
            rows.filter(|row| row.has(flag)).map(units).fold(RegSet::EMPTY, RegSet::union)
        };
        of_rows(Flags::CALL, Row::implicit_writes) & of_rows(Flags::RETURN, Row::implicit_reads)
    }

    /// The units that an instruction clobbers and leaves no result in.
    fn destroyed(&self, inst: &Inst) -> RegSet {
        let (mut clobbered, mut results) =
            (RegSet::EMPTY, self.machine.row(inst.opcode()).implicit_writes());
        for &operand in inst.operands() {
            match (operand, operand.as_physical()) {
                (Operand::Clobbers(id), _) => clobbered |= self.function.clobbers(id),
                (Operand::Reg(it), Some(reg)) if it.effect != Effect::Use => {
                    results |= self.machine.units(reg);
                }
                _ => {}
            }
        }
        clobbered - results
    }
}

fn vregs(inst: &Inst, counts: fn(Effect) -> bool) -> impl Iterator<Item = VReg> {
    inst.registers().filter(move |it| counts(it.effect)).filter_map(|it| it.reg.as_virtual())
}
