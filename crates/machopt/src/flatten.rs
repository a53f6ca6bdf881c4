//! Turns blocks with filled delay slots into a [`Code`].

use std::ops::Range;

use tombolo_mir::{Block, Function, Inst, Liveness, Machine, Operand, Properties, pseudo};
use tombolo_target::{Flags, RegSet};

use crate::code::{Builder, Goal, SiteData};
use crate::delay_slots::{self, Filling};
use crate::effects::ALL_UNITS;
use crate::{BranchInfo, Code, SlotSource, notes};

pub(crate) fn run(machine: &Machine, branches: &dyn BranchInfo, mut function: Function) -> Code {
    // Unoptimised code would only ask for the register of a far jump, which can do without.
    let liveness = if function.is(Properties::UNOPTIMIZED) {
        Liveness::unknown(&function)
    } else {
        Liveness::new(machine, &function)
    };
    let frame_states = notes::block_states(&function);
    let mut fillings = delay_slots::fill(machine, branches, &mut function, &liveness);
    let notes = notes::attach(machine, &mut function, &mut fillings, frame_states);
    let count = function.blocks().map(|block| function[block].insts.len() + 1).sum();
    let constants = function.constants().map(|(_, constant)| constant.clone()).collect();
    let is_small = function.is(Properties::SMALL);
    let mut out = Builder::new(machine, function.symbol(), is_small, constants, count);
    (out.code.notes, out.code.assemblies) = (notes, function.assemblies().to_vec());
    out.code.is_position_independent = function.is(Properties::POSITION_INDEPENDENT);
    out.code.outlining =
        branches.outlining().filter(|_| is_small && !function.is(Properties::UNOPTIMIZED));
    let mut flattener = Flattener { machine, branches, liveness, function, out };
    let starts: Vec<u32> = (fillings.into_iter().enumerate())
        .map(|(index, filling)| flattener.block(Block::new(index), filling))
        .collect();
    flattener.out.finish(|block| starts[block as usize])
}

/// Goals, tables and labels hold the numbers of blocks while it works.
struct Flattener<'a> {
    machine: &'a Machine,
    branches: &'a dyn BranchInfo,
    liveness: Liveness,
    function: Function,
    out: Builder<'a>,
}

impl Flattener<'_> {
    /// Returns the block's first item.
    fn block(&mut self, block: Block, filling: Filling) -> u32 {
        let falls_through = delay_slots::falls_through(&self.function, block);
        let link = self.out.code.outlining.map(|outlining| outlining.return_address);
        let link_is_dead = link.map_or(0..0, |link| self.dead_range(block, &filling, link));
        let start = self.out.cut();
        self.out.frequency = self.function[block].frequency;
        let mut insts = std::mem::take(&mut self.function[block].insts);
        let terminator = insts.pop().expect("a block ends with a terminator");
        let mut insts = insts.into_iter().enumerate();
        if filling.copies > 0 {
            // The copied instruction is an item by itself, even if nothing is left of it.
            let first = insts.next().filter(|_| !filling.skips_first);
            self.out.plain(first.map(|(_, inst)| inst), None);
            self.out.cut();
            self.note_calls(false);
        }
        while let Some((index, inst)) = insts.next() {
            let row = self.machine.row(inst.opcode());
            let slot =
                row.has(Flags::DELAYED).then(|| insts.next()).flatten().map(|(_, slot)| slot);
            let allows_call = link_is_dead.contains(&index)
                && link.is_some_and(|link| {
                    row.has(Flags::CALL) || !self.effects(&inst).1.intersects(link)
                });
            if !self.machine.is_pseudo(inst.opcode()) {
                self.out.plain(Some(inst), slot);
            } else if inst.opcode() != pseudo::BARRIER {
                let (reads, writes) = self.effects(&inst);
                let slot = slot.filter(|slot| slot.opcode() != self.branches.nop());
                let goal = constant_goal(&inst);
                self.site(
                    inst,
                    slot.map(|slot| (slot, SlotSource::Before)),
                    goal,
                    writes - reads,
                    1.0,
                );
            }
            self.note_calls(allows_call);
        }
        if !falls_through {
            self.terminator(block, terminator, filling.slot);
            self.note_calls(false);
        }
        start
    }

    fn effects(&self, inst: &Inst) -> (RegSet, RegSet) {
        self.machine.reads_and_writes(&self.function, inst)
    }

    /// The instructions of a block before which `units` are surely dead.
    fn dead_range(&self, block: Block, filling: &Filling, units: RegSet) -> Range<usize> {
        let (terminator, body) = self.function[block].insts.split_last().expect("a terminator");
        let reads = |inst| self.effects(inst).0.intersects(units);
        let is_live_out = reads(terminator)
            || filling.slot.iter().any(|(slot, _)| reads(slot))
            || self.liveness.live_out(self.machine, &self.function, block).intersects(units);
        let writer = || body.iter().rposition(|inst| self.effects(inst).1.contains(units));
        let end = if is_live_out { writer().map_or(0, |index| index + 1) } else { body.len() };
        body.iter().rposition(reads).map_or(0, |index| index + 1)..end
    }

    /// Records whether the instructions that were just added may move into a subroutine.
    fn note_calls(&mut self, allows_call: bool) {
        let code = &mut self.out.code;
        if code.outlining.is_some() {
            code.allows_call.resize(code.insts.len(), allows_call);
        }
    }

    fn terminator(&mut self, block: Block, inst: Inst, slot: Option<(Inst, SlotSource)>) {
        let row = self.machine.row(inst.opcode());
        let edges = self.function[block].edges();
        let number = |block: Block| block.index() as u32;
        let named = edges.iter().filter_map(|edge| Some((number(edge.target), edge.label?)));
        self.out.code.labels.extend(named);
        if inst.opcode() == pseudo::UNREACHABLE {
            self.out.plain(None, None);
        } else if inst.opcode() == pseudo::JUMP || row.has(Flags::CONDITIONAL) {
            let (target, probability) = (edges[0].target, edges[0].probability);
            let goal = Goal::Item { to: number(target), meant: number(target) };
            self.site(inst, slot, goal, ALL_UNITS - self.liveness.live_in(target), probability);
        } else if self.machine.is_pseudo(inst.opcode()) {
            let mut goal = constant_goal(&inst);
            for operand in inst.operands() {
                if let &Operand::Table(table) = operand {
                    let entries = self.function.table(table).iter();
                    goal = Goal::Table(self.out.code.tables.len() as u32);
                    let blocks = entries.map(|&edge| number(edges[edge as usize].target));
                    self.out.code.tables.push(blocks.collect());
                }
            }
            let kept =
                self.machine.reserved(&self.function) | self.machine.callee_saved(&self.function);
            let live =
                edges.iter().fold(kept, |live, edge| live | self.liveness.live_in(edge.target));
            let reads = self.machine.reads_and_writes(&self.function, &inst).0;
            self.site(inst, slot, goal, ALL_UNITS - live - reads, 1.0);
        } else {
            let nop = || row.has(Flags::DELAYED).then(|| Inst::new(self.branches.nop(), &[]));
            let slot = slot.map(|(slot, _)| slot).or_else(nop);
            self.out.plain(Some(inst), slot);
        }
        if !row.has(Flags::CONDITIONAL) {
            self.out.barrier();
        }
    }

    fn site(
        &mut self,
        inst: Inst,
        slot: Option<(Inst, SlotSource)>,
        goal: Goal,
        dead: RegSet,
        probability: f32,
    ) {
        let mut data = SiteData { probability, ..SiteData::new(goal, dead) };
        if let Some((slot, source)) = &slot {
            let (reads, writes) = self.effects(slot);
            (data.slot, data.slot_reads) = (Some(*source), reads);
            if let Goal::Item { .. } = goal {
                data.slot_changes_condition = writes.intersects(self.effects(&inst).0);
                // What a slot from the destination writes is needed there.
                data.dead = dead - writes;
            }
        }
        self.out.site(data, inst, slot.map(|(slot, _)| slot));
    }
}

fn constant_goal(inst: &Inst) -> Goal {
    let constant = inst.operands().iter().find_map(|operand| match *operand {
        Operand::Constant(constant) => Some(constant),
        _ => None,
    });
    constant.map_or(Goal::Nothing, Goal::Constant)
}
