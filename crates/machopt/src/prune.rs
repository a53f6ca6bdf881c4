//! Everything that needs to know which registers are dead, in one backward walk of each block.
//!
//! - Instructions with no live result go, and so do stores to slots that are never read.
//! - A value that is only made to be copied is made in the copy's destination.
//! - The target's [peephole](Tuning::peephole) sees each instruction.
//! - For speed, an instruction whose result only one successor needs moves there. That also clears
//!   the way for early exits that need no frame.
//!
//! Linear: no search looks back more than `WINDOW` instructions.

use tombolo_mir::{
    Block, Constraint, Effect, Function, Inst, Liveness, Machine, Marks, Operand, Properties,
    SlotKind, Summary, pseudo,
};
use tombolo_target::{Reg, RegSet};

use crate::effects::Effects;
use crate::{Tuning, flow};

const WINDOW: usize = 10;

/// The instructions of a block up to some point, which a peephole may change.
///
/// They are numbered backwards: 0 is the last.
pub struct Window<'a> {
    machine: &'a Machine,
    function: &'a Function,
    insts: &'a mut Vec<Inst>,
    live: RegSet,
    has_changed: bool,
}

impl Window<'_> {
    /// The function, for its constants and properties.
    pub fn function(&self) -> &Function {
        self.function
    }

    /// The instruction that stands `back` places before the last.
    #[inline]
    pub fn get(&self, back: usize) -> &Inst {
        &self.insts[self.insts.len() - 1 - back]
    }

    /// Whether nothing after the window needs `units`.
    #[inline]
    pub fn is_dead(&self, units: RegSet) -> bool {
        !self.live.intersects(units)
    }

    /// The nearest instruction before the last that reads or writes any of `units`, if it is close
    /// and no call or other fence lies between.
    pub fn last_to_touch(&self, units: RegSet) -> Option<usize> {
        let earlier = self.insts.iter().rev().enumerate().skip(1).take(WINDOW);
        earlier
            .map(|(back, inst)| (back, Effects::of(self.machine, self.function, inst)))
            .take_while(|(_, effects)| !effects.is_fence)
            .find_map(|(back, effects)| effects.touches().intersects(units).then_some(back))
    }

    /// Puts `inst` in the place of an instruction.
    pub fn replace(&mut self, back: usize, inst: Inst) {
        let index = self.insts.len() - 1 - back;
        self.insts[index] = inst;
        self.has_changed = true;
    }

    /// Puts `inst` just before an instruction.
    pub fn insert(&mut self, back: usize, inst: Inst) {
        self.insts.insert(self.insts.len() - 1 - back, inst);
    }

    /// Removes an instruction.
    pub fn remove(&mut self, back: usize) {
        self.insts.remove(self.insts.len() - 1 - back);
        self.has_changed = true;
    }

    /// If the last instruction copies a register that then dies, has the value made in the copy's
    /// destination instead. Returns whether the copy is no longer needed.
    fn coalesce(&mut self) -> Option<()> {
        let [to, from] = [0, 1].map(|index| self.get(0).operands()[index].as_physical());
        let (machine, to, from) = (self.machine, to?, from?);
        if to == from {
            return Some(());
        }
        let (to_units, from_units) = (machine.units(to), machine.units(from));
        if !self.is_dead(from_units)
            || to_units.intersects(machine.reserved(self.function))
            || !machine.class_of(from)?.contains(to)
        {
            return None;
        }
        for back in 1..self.insts.len().min(WINDOW) {
            let inst = self.get(back);
            let effects = Effects::of(machine, self.function, inst);
            let starts =
                effects.writes.intersects(from_units) && !effects.reads.intersects(from_units);
            let is_early = || inst.registers().any(|operand| operand.effect == Effect::EarlyDef);
            if effects.is_fence
                || effects.writes.intersects(to_units)
                || effects.reads.intersects(to_units) && (!starts || is_early())
                || effects.touches().intersects(from_units) && !can_rename(machine, inst, from, to)
            {
                return None;
            }
            if starts {
                let first = self.insts.len() - 1 - back;
                for operand in self.insts[first..].iter_mut().flat_map(Inst::operands_mut) {
                    if let Operand::Reg(operand) = operand
                        && operand.reg == from.into()
                    {
                        operand.reg = to.into();
                    }
                }
                return Some(());
            }
        }
        None
    }
}

/// Whether `inst` would do with `to` all that it does with `from`.
fn can_rename(machine: &Machine, inst: &Inst, from: Reg, to: Reg) -> bool {
    let (row, units) = (machine.row(inst.opcode()), machine.units(from));
    let allows = |(index, operand): (usize, &Operand)| {
        let (Some(reg), Some(operand)) = (operand.as_physical(), operand.as_reg()) else {
            return true;
        };
        let class = row.operands().get(index).and_then(|row| row.class());
        !machine.units(reg).intersects(units)
            || reg == from
                && !matches!(operand.constraint, Constraint::Fixed(_))
                && class.is_none_or(|class| machine.class(class).contains(to))
    };
    !(row.implicit_reads() | row.implicit_writes()).intersects(units)
        && inst.operands().iter().enumerate().all(allows)
}

/// Returns whether any block is left with nothing but a jump.
pub(crate) fn run(
    machine: &Machine,
    tuning: &dyn Tuning,
    function: &mut Function,
    summaries: &[Summary],
) -> bool {
    // Frame lowering will save whichever registers are still written.
    let mut liveness = Liveness::from_summaries(machine, function, RegSet::EMPTY, summaries);
    let is_read = slots_that_are_read(function);
    let entries = (!function.is(Properties::SMALL)).then(|| flow::count_entries(function));
    let reserved = machine.reserved(function);
    let (mut kept, mut has_empty_block) = (Vec::new(), false);
    for block in function.blocks() {
        let mut live = liveness.live_out(machine, function, block);
        let mut sinks = entries
            .as_deref()
            .and_then(|entries| Sinks::new(machine, function, &liveness, entries, block));
        let mut insts = std::mem::take(&mut function[block].insts);
        while let Some(inst) = insts.last() {
            let is_copy = inst.opcode() == pseudo::COPY;
            let mut effects = Effects::of(machine, function, inst);
            let is_needless = is_needless(machine, inst, &effects, live, &is_read);
            let mut window =
                Window { machine, function, insts: &mut insts, live, has_changed: false };
            if is_needless || is_copy && window.coalesce().is_some() {
                insts.pop();
                continue;
            }
            let length = window.insts.len();
            tuning.peephole(&mut window);
            let has_changed = window.has_changed;
            if insts.len() < length {
                continue;
            }
            let inst = insts.pop().expect("the window is not empty");
            if has_changed {
                effects = Effects::of(machine, function, &inst);
            }
            live = (live - effects.writes) | effects.reads | reserved;
            match sinks.as_mut().and_then(|sinks| sinks.accepting(&effects)) {
                Some(sunk) => sunk.push(inst),
                None => kept.push(inst),
            }
        }
        insts.extend(kept.drain(..).rev());
        has_empty_block |= insts[0].opcode() == pseudo::JUMP;
        function[block].insts = insts;
        for sink in sinks.into_iter().flat_map(|sinks| sinks.successors) {
            if !sink.insts.is_empty() {
                function[sink.block].insts.splice(..0, sink.insts.into_iter().rev());
                liveness.set_live_in(sink.block, sink.live);
            }
        }
    }
    has_empty_block
}

#[inline]
fn is_needless(
    machine: &Machine,
    inst: &Inst,
    effects: &Effects,
    live: RegSet,
    is_read: &[bool],
) -> bool {
    match (inst.opcode(), inst.operands()) {
        (pseudo::STORE_SLOT, &[_, Operand::Slot(slot), ..]) => {
            !is_read[slot.index()] && !inst.marks().contains(Marks::ORDERED)
        }
        // A copy to a special register, such as the return address, is made for its own sake.
        (pseudo::COPY, &[to, _]) => to.as_physical().is_some_and(|to| {
            !machine.units(to).intersects(live) && machine.class_of(to).is_some()
        }),
        _ => {
            effects.only_writes_registers()
                && !effects.writes.is_empty()
                && !effects.writes.intersects(live)
        }
    }
}

/// By slot: whether anything may read it.
fn slots_that_are_read(function: &Function) -> Vec<bool> {
    let is_own = |kind| matches!(kind, SlotKind::Local | SlotKind::Shared(_));
    let mut is_read: Vec<_> = function.slots().map(|(_, data)| !is_own(data.kind)).collect();
    if is_read.contains(&false) {
        for inst in function.blocks().flat_map(|block| &function[block].insts) {
            if let &[_, Operand::Slot(slot), ..] = inst.operands() {
                is_read[slot.index()] |= inst.opcode() != pseudo::STORE_SLOT;
            }
        }
    }
    is_read
}

/// The two successors of a conditional branch, as places for instructions from before it.
struct Sinks {
    successors: [Sink; 2],
    /// The instructions that stay, which a sinking one must pass.
    passed: Effects,
}

struct Sink {
    block: Block,
    has_one_entry: bool,
    live: RegSet,
    /// The last first.
    insts: Vec<Inst>,
}

impl Sinks {
    fn new(
        machine: &Machine,
        function: &Function,
        liveness: &Liveness,
        entries: &[u32],
        block: Block,
    ) -> Option<Self> {
        let data = &function[block];
        flow::is_conditional(machine, data).then(|| {
            let successors = [0, 1].map(|index| {
                let block = data.edges()[index].target;
                let (has_one_entry, live) = (entries[block.index()] == 1, liveness.live_in(block));
                Sink { block, has_one_entry, live, insts: Vec::new() }
            });
            Self { successors, passed: Effects::default() }
        })
    }

    /// The list that the instruction with these effects moves to, if it can move.
    fn accepting(&mut self, effects: &Effects) -> Option<&mut Vec<Inst>> {
        let needs = self.successors.each_ref().map(|sink| sink.live.intersects(effects.writes));
        let sink = &mut self.successors[usize::from(needs[1])];
        if needs[0] != needs[1]
            && sink.has_one_entry
            && effects.is_pure()
            && !effects.writes.intersects(self.passed.touches())
            && !effects.reads.intersects(self.passed.writes)
        {
            sink.live = (sink.live - effects.writes) | effects.reads;
            return Some(&mut sink.insts);
        }
        self.passed.add(effects);
        None
    }
}
