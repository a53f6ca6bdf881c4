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

use crate::effects::Effects;
use crate::flow;

/// For speed, the least share of a branch's runs that must gain.
const MIN_PROBABILITY: f32 = 0.3;

pub(crate) fn run(machine: &Machine, function: &mut Function) {
    let (mut entries, mut liveness) = (None, None);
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
            // Most functions need neither table, so the cheapest question comes first.
            if effects.is_harmless(tested)
                && entries.get_or_insert_with(|| flow::count_entries(function))[side.index()] == 1
                && effects.is_harmless(
                    liveness.get_or_insert_with(|| Liveness::new(machine, function)).live_in(other),
                )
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
