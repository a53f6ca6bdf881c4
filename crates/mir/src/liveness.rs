//! Which physical registers hold something that is needed later, once registers are allocated.

use tombolo_target::{Flags, RegSet};

use crate::{Block, Function, Inst, Machine};

/// The units that are live where each block starts.
///
/// Reserved units are always live. So are, where the function is left, all callee-saved ones:
/// what counts as dead is free to use as a scratch register, before frame lowering or after.
#[derive(Clone, Debug)]
pub struct Liveness {
    live_in: Vec<RegSet>,
    reserved: RegSet,
    at_exit: RegSet,
}

/// What a run of instructions needs of the registers, and what it overwrites.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    reads: RegSet,
    writes: RegSet,
}

impl Summary {
    /// Adds an instruction at the end, by [what it reads and writes](Machine::reads_and_writes).
    #[inline]
    pub fn append(&mut self, (reads, writes): (RegSet, RegSet)) {
        self.reads |= reads - self.writes;
        self.writes |= writes;
    }
}

impl Liveness {
    /// Solves the function with a work list: a block is revisited at most once for each unit.
    pub fn new(machine: &Machine, function: &Function) -> Self {
        Self::keeping(machine, function, machine.callee_saved(function))
    }

    /// As [`new`](Self::new), with `kept` in place of the callee-saved units.
    pub fn keeping(machine: &Machine, function: &Function, kept: RegSet) -> Self {
        let summary = |block: Block| {
            let mut summary = Summary::default();
            for inst in &function[block].insts {
                summary.append(machine.reads_and_writes(function, inst));
            }
            summary
        };
        Self::from_summaries(
            machine,
            function,
            kept,
            &Vec::from_iter(function.blocks().map(summary)),
        )
    }

    /// As [`keeping`](Self::keeping), for a pass that has summed up each block on its way.
    pub fn from_summaries(
        machine: &Machine,
        function: &Function,
        kept: RegSet,
        summaries: &[Summary],
    ) -> Self {
        let reserved = machine.reserved(function);
        let live_in = |(block, summary): (Block, &Summary)| {
            let returns = machine.row(function[block].terminator().opcode()).has(Flags::RETURN);
            let after = if returns { kept } else { RegSet::EMPTY };
            (after - summary.writes) | summary.reads | reserved
        };
        let live_in = function.blocks().zip(summaries).map(live_in).collect();
        let mut liveness = Self { live_in, reserved, at_exit: reserved | kept };
        if summaries.len() > 1 {
            liveness.propagate(function, summaries);
        }
        liveness
    }

    /// What is safe to assume without looking: that every unit is live.
    pub fn unknown(function: &Function) -> Self {
        let all = RegSet::range(0, RegSet::CAPACITY);
        Self { live_in: vec![all; function.blocks().len()], reserved: all, at_exit: all }
    }

    fn propagate(&mut self, function: &Function, summaries: &[Summary]) {
        let cfg = function.cfg();
        let mut work: Vec<Block> = function.blocks().collect();
        let mut waiting = vec![true; work.len()];
        while let Some(block) = work.pop() {
            waiting[block.index()] = false;
            for &before in cfg.predecessors(block) {
                let through = self.live_in[block.index()] - summaries[before.index()].writes;
                if !self.live_in[before.index()].contains(through) {
                    self.live_in[before.index()] |= through;
                    if !std::mem::replace(&mut waiting[before.index()], true) {
                        work.push(before);
                    }
                }
            }
        }
    }

    /// The units that are live before a block's first instruction.
    #[inline]
    pub fn live_in(&self, block: Block) -> RegSet {
        self.live_in[block.index()]
    }

    /// Takes note that instructions have moved into a block or out of it.
    pub fn set_live_in(&mut self, block: Block, units: RegSet) {
        self.live_in[block.index()] = units | self.reserved;
    }

    /// The units that are live after a block's terminator.
    pub fn live_out(&self, machine: &Machine, function: &Function, block: Block) -> RegSet {
        let data = &function[block];
        if machine.row(data.terminator().opcode()).has(Flags::RETURN) {
            return self.at_exit;
        }
        data.edges().iter().fold(self.reserved, |live, edge| live | self.live_in(edge.target))
    }

    /// The units that are live before `inst`, given those that are live after it.
    #[inline]
    pub fn before(
        &self,
        machine: &Machine,
        function: &Function,
        inst: &Inst,
        after: RegSet,
    ) -> RegSet {
        let (reads, writes) = machine.reads_and_writes(function, inst);
        (after - writes) | reads | self.reserved
    }
}
