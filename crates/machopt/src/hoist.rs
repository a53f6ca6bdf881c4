//! Moves a lone instruction up past the branch that leads to it, so that its block's jump goes.
//!
//! ```text
//!     branch if not c, a          x = 0
//!     x = 0                 =>    branch if c, out
//!     jump out                a:
//! a:
//! ```
//!
//! The instruction must be harmless on the other path, where it costs a cycle. Linear.

use tombolo_mir::{Block, Function, Liveness, Machine, Properties};
use tombolo_target::{Flags, RegSet};

use crate::effects::Effects;
use crate::flow;

/// For speed, the least share of a branch's runs that must gain.
const MIN_PROBABILITY: f32 = 0.3;

/// How many instructions and edges a search may pass, before the whole function is solved instead.
const MOST_STEPS: usize = 200;

pub(crate) fn run(machine: &Machine, function: &mut Function) {
    let (mut entries, mut search) = (None, Search::default());
    let mut has_changed = false;
    for block in function.blocks() {
        if !flow::is_conditional(machine, &function[block]) {
            continue;
        }
        for (side, other) in [(0, 1), (1, 0)] {
            let edges = function[block].edges();
            let (side, other) = (&edges[side], edges[other].target);
            if !is_lone(function, side.target)
                || side.probability < MIN_PROBABILITY && !function.is(Properties::SMALL)
            {
                continue;
            }
            let side = side.target;
            let tested = machine.reads_and_writes(function, function[block].terminator()).0;
            let effects = Effects::of(machine, function, &function[side].insts[0]);
            // The cheapest question comes first.
            if effects.is_harmless(tested)
                && entries.get_or_insert_with(|| flow::count_entries(function))[side.index()] == 1
                && !search.is_live(machine, function, other, effects.writes)
            {
                let inst = function[side].insts.remove(0);
                let insts = &mut function[block].insts;
                insts.insert(insts.len() - 1, inst);
                has_changed = true;
                break;
            }
        }
    }
    if has_changed {
        flow::simplify(machine, function);
    }
}

/// Whether a block holds one instruction and a jump.
fn is_lone(function: &Function, block: Block) -> bool {
    function[block].insts.len() == 2 && flow::jump_target(&function[block]).is_some()
}

/// Answers the few questions about liveness, which the next blocks mostly settle.
#[derive(Default)]
struct Search {
    ahead: Vec<(Block, RegSet)>,
    solved: Option<Liveness>,
}

impl Search {
    fn is_live(
        &mut self,
        machine: &Machine,
        function: &Function,
        at: Block,
        units: RegSet,
    ) -> bool {
        let nearby = self.solved.is_none().then(|| self.nearby(machine, function, at, units));
        nearby.flatten().unwrap_or_else(|| {
            let solved = self.solved.get_or_insert_with(|| Liveness::new(machine, function));
            solved.live_in(at).intersects(units)
        })
    }

    fn nearby(
        &mut self,
        machine: &Machine,
        function: &Function,
        at: Block,
        units: RegSet,
    ) -> Option<bool> {
        if units.intersects(machine.reserved(function)) {
            return Some(true);
        }
        self.ahead.clear();
        self.ahead.push((at, units));
        let (mut visited, mut steps) = (0, 0..MOST_STEPS);
        while let Some(&(block, mut units)) = self.ahead.get(visited) {
            visited += 1;
            let data = &function[block];
            for inst in &data.insts {
                steps.next()?;
                let (reads, writes) = machine.reads_and_writes(function, inst);
                if reads.intersects(units) {
                    return Some(true);
                }
                units = units - writes;
                if units.is_empty() {
                    break;
                }
            }
            if machine.row(data.terminator().opcode()).has(Flags::RETURN)
                && units.intersects(machine.callee_saved(function))
            {
                return Some(true);
            }
            for edge in if units.is_empty() { &[] } else { data.edges() } {
                steps.next()?;
                if !self.ahead.contains(&(edge.target, units)) {
                    self.ahead.push((edge.target, units));
                }
            }
        }
        Some(false)
    }
}
