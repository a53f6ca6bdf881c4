//! Simplifies control flow: leads edges past empty blocks, drops branches that choose nothing,
//! joins straight-line blocks and removes unreachable ones.
//!
//! The blocks that are left keep their order. Linear. A block's edges are looked at before its
//! instructions, which in a large function are seldom in the cache.

use tombolo_mir::{Block, BlockData, Edge, Function, Inst, Machine, pseudo};
use tombolo_target::Flags;

/// Where a block jumps to, if it ends with a plain jump.
#[inline]
pub(crate) fn jump_target(data: &BlockData) -> Option<Block> {
    let [only] = data.edges() else { return None };
    (data.terminator().opcode() == pseudo::JUMP).then_some(only.target)
}

/// Whether a block ends with a conditional branch.
#[inline]
pub(crate) fn is_conditional(machine: &Machine, data: &BlockData) -> bool {
    data.edges().len() == 2 && machine.row(data.terminator().opcode()).has(Flags::CONDITIONAL)
}

/// Ends a block that has no terminator with a jump.
pub(crate) fn end_with_jump(data: &mut BlockData, target: Block) {
    data.insts.push(Inst::new(pseudo::JUMP, &[]));
    data.set_edges([Edge::new(target, 1.0)]);
}

/// By block: how many edges lead to it from reachable blocks. Entering the function counts as one.
pub(crate) fn count_entries(function: &Function) -> Vec<u32> {
    let mut entries = vec![0; function.blocks().len()];
    entries[0] = 1;
    let mut work = Vec::with_capacity(entries.len());
    work.push(Block::new(0));
    while let Some(block) = work.pop() {
        for edge in function[block].edges() {
            entries[edge.target.index()] += 1;
            if entries[edge.target.index()] == 1 {
                work.push(edge.target);
            }
        }
    }
    entries
}

pub(crate) fn simplify(machine: &Machine, function: &mut Function) {
    if function.blocks().len() == 1 {
        return;
    }
    forward_edges(machine, function);
    let mut entries = count_entries(function);
    join_blocks(function, &mut entries);
    if entries.contains(&0) {
        function.retain_blocks(|block| entries[block.index()] > 0);
    }
}

fn forward_edges(machine: &Machine, function: &mut Function) {
    // Backwards, so that a block that becomes empty is mostly seen before its predecessors.
    for block in function.blocks().rev() {
        for index in 0..function[block].edges().len() {
            let first = function[block].edges()[index].target;
            function[block].edges_mut()[index].target = destination(function, first);
        }
        let [taken, other] = function[block].edges() else { continue };
        let is_void = |edge: &Edge| {
            let data = &function[edge.target];
            data.edges().is_empty() && data.insts[0].opcode() == pseudo::UNREACHABLE
        };
        let only = match () {
            () if taken.target == other.target || is_void(other) => taken.target,
            () if is_void(taken) => other.target,
            () => continue,
        };
        if is_conditional(machine, &function[block]) {
            function[block].insts.pop();
            end_with_jump(&mut function[block], only);
        }
    }
}

/// The first block from `block` on that does something, or that is an empty loop. Halving the path
/// on the way shrinks a cycle of empty blocks to one, and keeps later walks short.
fn destination(function: &mut Function, mut block: Block) -> Block {
    let skip = |function: &Function, block: Block| {
        let data = &function[block];
        (data.insts.len() == 1).then(|| jump_target(data))?.filter(|&next| next != block)
    };
    while let Some(next) = skip(function, block) {
        let after = skip(function, next).unwrap_or(next);
        function[block].edges_mut()[0].target = after;
        block = after;
    }
    block
}

/// Appends each block that only one jump leads to, and sets its count to 0.
fn join_blocks(function: &mut Function, entries: &mut [u32]) {
    let mut is_appended = vec![false; entries.len()];
    let mut followers = vec![None; entries.len()];
    for block in function.blocks().filter(|block| entries[block.index()] > 0) {
        if let [only] = function[block].edges()
            && entries[only.target.index()] == 1
            && let Some(next) = jump_target(&function[block])
        {
            (followers[block.index()], is_appended[next.index()]) = (Some(next), true);
        }
    }
    for block in function.blocks().filter(|block| !is_appended[block.index()]) {
        for next in std::iter::successors(followers[block.index()], |it| followers[it.index()]) {
            let mut insts = std::mem::take(&mut function[next].insts);
            let edges = function[next].take_edges();
            let data = &mut function[block];
            data.insts.pop();
            data.insts.append(&mut insts);
            data.set_edges(edges);
            entries[next.index()] = 0;
        }
    }
}
