//! Replaces a jump to a short block with a copy of that block: a return, a loop's test, or the
//! indirect jump of an interpreter.
//!
//! Runs once the order of the blocks is chosen, so only jumps that would really be there are
//! replaced. The copies are limited to a multiple of the function's size.

use tombolo_mir::{Block, BlockData, Function, Machine, Operand};

use crate::flow;

/// The longest block that is copied, in instructions.
const MAX_LENGTH: usize = 12;

/// The same for a block that leaves the function or ends with an indirect jump.
const MAX_FINAL_LENGTH: usize = 16;

/// A jump that runs less often than this for each call stays, unless a return is no longer.
const MIN_FREQUENCY: f32 = 0.05;

/// How many blocks may be copied, one after another, in the place of one jump.
const MAX_COPIES: usize = 3;

/// May renumber the blocks, and then updates `order`.
pub(crate) fn tails(machine: &Machine, function: &mut Function, order: &mut Vec<Block>) {
    let mut following = vec![None; function.blocks().len()];
    for pair in order.windows(2) {
        following[pair[0].index()] = Some(pair[1]);
    }
    let size: usize = function.blocks().map(|block| function[block].insts.len()).sum();
    let (mut budget, mut changed) = (64 + 4 * size, false);
    for &block in order.iter() {
        for _ in 0..MAX_COPIES {
            let next = following[block.index()];
            let target = flow::jump_target(&function[block]);
            let Some(target) = target.filter(|&to| Some(to) != next && to != block) else { break };
            let (frequency, tail) = (function[block].frequency, &function[target]);
            let cost = tail.insts.len() + tail.edges().len();
            let pays = pays(machine, tail, frequency, next, following[target.index()]);
            if cost > budget || !pays || !tail.can_be_copied() {
                break;
            }
            (budget, changed) = (budget - cost, true);
            let (insts, edges) = (tail.insts.clone(), tail.edges().to_vec());
            function[target].frequency = (tail.frequency - frequency).max(0.0);
            let data = &mut function[block];
            data.insts.pop();
            data.insts.extend(insts);
            data.set_edges(edges);
        }
    }
    if changed {
        let entries = flow::count_entries(function);
        order.retain(|block| entries[block.index()] > 0);
        // A block that is left with one way in joins its predecessor.
        function.reorder_blocks(order);
        flow::simplify(machine, function);
        *order = function.blocks().collect();
    }
}

/// Whether to copy `tail`, which stands before `its_next`, to a place before `next`.
fn pays(
    machine: &Machine,
    tail: &BlockData,
    frequency: f32,
    next: Option<Block>,
    its_next: Option<Block>,
) -> bool {
    let length = tail.insts.len();
    let is_worthwhile = |limit| frequency >= MIN_FREQUENCY && length <= limit;
    if flow::is_conditional(machine, tail) {
        let gains = tail.edges().iter().any(|edge| {
            Some(edge.target) == next || edge.probability > 0.5 && Some(edge.target) != its_next
        });
        gains && is_worthwhile(MAX_LENGTH)
    } else if let Some(target) = flow::jump_target(tail) {
        Some(target) != its_next && is_worthwhile(MAX_LENGTH)
    } else if tail.edges().is_empty() {
        length <= 2 || is_worthwhile(MAX_FINAL_LENGTH)
    } else {
        // Each of an interpreter's operations is rare, yet together they are all that it does.
        let has_table =
            tail.terminator().operands().iter().any(|it| matches!(it, Operand::Table(_)));
        !has_table && length <= MAX_FINAL_LENGTH
    }
}
