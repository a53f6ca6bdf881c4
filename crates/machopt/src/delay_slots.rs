//! Finds an instruction for the delay slot of each branch, call and return.
//!
//! | From | For | If the instruction |
//! |---|---|---|
//! | before | all | can pass those in between, and leaves alone what the branch needs at once |
//! | after | calls | touches neither memory nor anything that the callee may |
//! | the target | jumps | is the first there; the jump then leads to the second |
//! | the target | likely branches | is also harmless on the other path |
//! | the next block | branches | is harmless at the target; that saves a `nop` in a long form |
//!
//! Expects the final order of blocks. Linear: each search covers `WINDOW` instructions.

use tombolo_mir::{Block, Function, Inst, Liveness, Machine, Properties, pseudo};
use tombolo_target::{Flags, RegSet};

use crate::effects::Effects;
use crate::{BranchInfo, SlotSource, flow};

const WINDOW: usize = 8;

/// What became of a block's delay slots. Each filler of a call's slot stands just after its call.
#[derive(Clone, Default)]
pub(crate) struct Filling {
    /// The instruction in the terminator's slot, which is no longer among the block's own.
    pub(crate) slot: Option<(Inst, SlotSource)>,
    /// How many branches have copied the first instruction, and lead to the second.
    pub(crate) copies: u32,
    /// Whether all ways into the block have, so that the first instruction is needless.
    pub(crate) skips_first: bool,
}

/// By block: its filling. Every delayed call is followed by its slot, a `nop` if need be.
pub(crate) fn fill(
    machine: &Machine,
    branches: &dyn BranchInfo,
    function: &mut Function,
    liveness: &Liveness,
) -> Vec<Filling> {
    let window = if function.is(Properties::UNOPTIMIZED) { 0 } else { WINDOW };
    let mut filler = Filler { machine, branches, function, liveness, window, spare: Vec::new() };
    let blocks = filler.function.blocks();
    let mut fillings: Vec<_> = blocks.map(|block| filler.fill_within(block)).collect();
    if window > 0 && fillings.len() > 1 {
        filler.fill_from_successors(&mut fillings);
    }
    fillings
}

/// Whether a block's terminator is a jump to the next block, which takes no code.
pub(crate) fn falls_through(function: &Function, block: Block) -> bool {
    flow::jump_target(&function[block]) == Some(Block::new(block.index() + 1))
}

/// Whether an instruction may stand in a delay slot at all.
pub(crate) fn fits_slot(machine: &Machine, inst: &Inst) -> bool {
    let barred =
        Flags::NOT_IN_SLOT | Flags::PC_RELATIVE | Flags::CONTROL_FLOW | Flags::SIDE_EFFECTS;
    !machine.is_pseudo(inst.opcode()) && !machine.row(inst.opcode()).has(barred)
}

struct Filler<'a> {
    machine: &'a Machine,
    branches: &'a dyn BranchInfo,
    function: &'a mut Function,
    liveness: &'a Liveness,
    window: usize,
    /// A buffer for the block that is being rebuilt.
    spare: Vec<Inst>,
}

impl Filler<'_> {
    fn fill_within(&mut self, block: Block) -> Filling {
        let has_slot = self.has_slot(block);
        let mut insts = std::mem::take(&mut self.function[block].insts);
        let terminator = insts.pop().expect("a block ends with a terminator");
        // What stands before `floor` is a call with its slot, or cannot pass one.
        let mut floor = 0;
        let is_delayed = |inst: &Inst| self.machine.row(inst.opcode()).has(Flags::DELAYED);
        if insts.iter().any(is_delayed) {
            let mut rest = std::mem::take(&mut self.spare);
            rest.extend(insts.drain(..).rev());
            while let Some(inst) = rest.pop() {
                if is_delayed(&inst) {
                    let slot = (self.take_earlier(&mut insts, floor, &inst))
                        .or_else(|| self.take_later(&mut rest, &inst))
                        .unwrap_or_else(|| Inst::new(self.branches.nop(), &[]));
                    insts.extend([inst, slot]);
                    floor = insts.len();
                } else {
                    insts.push(inst);
                }
            }
            self.spare = rest;
        }
        let slot = has_slot.then(|| self.take_earlier(&mut insts, floor, &terminator)).flatten();
        insts.push(terminator);
        self.function[block].insts = insts;
        Filling { slot: slot.map(|inst| (inst, SlotSource::Before)), ..Filling::default() }
    }

    fn has_slot(&self, block: Block) -> bool {
        let terminator = self.function[block].terminator();
        let row = self.machine.row(terminator.opcode());
        let is_direct = row.has(Flags::CONDITIONAL) || terminator.opcode() == pseudo::JUMP;
        row.has(Flags::DELAYED)
            || is_direct
                && !falls_through(self.function, block)
                && self.branches.has_slot(terminator)
    }

    fn effects(&self, inst: &Inst) -> Effects {
        Effects::of(self.machine, self.function, inst)
    }

    /// What a branch does before its slot runs. Arguments, results and clobbers only count after.
    fn early_effects(&self, branch: &Inst) -> Effects {
        let row = self.machine.row(branch.opcode());
        let mut early = Effects::default();
        if row.has(Flags::CALL | Flags::RETURN) {
            let explicit = branch.operands().iter().take(row.operands().len());
            early.reads = (explicit.filter_map(|operand| operand.as_physical()))
                .fold(row.implicit_reads(), |units, reg| units | self.machine.units(reg));
            early.writes = row.implicit_writes();
        } else {
            (early.reads, early.writes) = self.machine.reads_and_writes(self.function, branch);
        }
        early
    }

    /// Removes from `insts[floor..]` the last one that can move into the slot of `branch`.
    fn take_earlier(&self, insts: &mut Vec<Inst>, floor: usize, branch: &Inst) -> Option<Inst> {
        let mut passed = self.early_effects(branch);
        for index in (floor..insts.len()).rev().take(self.window) {
            let effects = self.effects(&insts[index]);
            if !effects.conflicts(&passed) && fits_slot(self.machine, &insts[index]) {
                return Some(insts.remove(index));
            }
            passed.add(&effects);
        }
        None
    }

    /// Removes from `rest`, which is reversed, one that can run before the callee.
    fn take_later(&self, rest: &mut Vec<Inst>, call: &Inst) -> Option<Inst> {
        if self.function.is(Properties::CALLS_RETURNS_TWICE) {
            return None;
        }
        let mut passed = self.effects(call);
        passed.is_fence = false;
        passed.writes |= self.machine.reserved(self.function);
        for index in (0..rest.len()).rev().take(self.window / 2) {
            let effects = self.effects(&rest[index]);
            if effects.is_pure()
                && !effects.conflicts(&passed)
                && fits_slot(self.machine, &rest[index])
            {
                return Some(rest.remove(index));
            }
            passed.add(&effects);
        }
        None
    }

    fn fill_from_successors(&mut self, fillings: &mut [Filling]) {
        let entries = flow::count_entries(self.function);
        let is_small = self.function.is(Properties::SMALL);
        for block in self.function.blocks() {
            let data = &self.function[block];
            if fillings[block.index()].slot.is_some() || !self.has_slot(block) {
                continue;
            }
            let mut slot = None;
            if let Some(target) = flow::jump_target(data) {
                slot = self.copy_first(target, RegSet::EMPTY, false, fillings);
            } else if flow::is_conditional(self.machine, data) {
                let (target, next) = (data.edges()[0].target, data.edges()[1].target);
                let is_likely = data.edges()[0].probability > 0.5 && !is_small;
                let is_alone = |block: Block| entries[block.index()] == 1;
                let [at_target, at_next] = [target, next].map(|to| self.liveness.live_in(to));
                if is_likely {
                    if is_alone(target) {
                        self.bring_harmless_first(target, at_next);
                    }
                    slot = self.copy_first(target, at_next, true, fillings);
                }
                if slot.is_none() && is_alone(next) && self.bring_harmless_first(next, at_target) {
                    slot = Some((self.function[next].insts.remove(0), SlotSource::Next));
                }
            }
            fillings[block.index()].slot = slot;
        }
        for (filling, entries) in fillings.iter_mut().zip(entries) {
            filling.skips_first = filling.copies > 0 && filling.copies == entries;
        }
    }

    /// Copies the first instruction of `target`, which if `is_speculative` must leave `live` alone.
    fn copy_first(
        &self,
        target: Block,
        live: RegSet,
        is_speculative: bool,
        fillings: &mut [Filling],
    ) -> Option<(Inst, SlotSource)> {
        let first = &self.function[target].insts[0];
        (fits_slot(self.machine, first)
            && (!is_speculative || self.effects(first).is_harmless(live)))
        .then(|| {
            fillings[target.index()].copies += 1;
            (first.clone(), SlotSource::Destination)
        })
    }

    /// Moves to the front of a block an instruction that does no harm where `live` is needed.
    fn bring_harmless_first(&mut self, block: Block, live: RegSet) -> bool {
        let mut passed = Effects::default();
        for (index, inst) in self.function[block].insts.iter().enumerate().take(self.window / 2) {
            let effects = self.effects(inst);
            if effects.is_harmless(live)
                && !effects.conflicts(&passed)
                && fits_slot(self.machine, inst)
            {
                self.function[block].insts[..=index].rotate_right(1);
                return true;
            }
            passed.add(&effects);
        }
        false
    }
}
