//! Decides which registers the prologue saves: those that are written on the way to a return.

use tombolo_mir::{Block, Function, Machine, Properties};
use tombolo_target::{Flags, RegSet};

use crate::FrameLowering;
use crate::tail_calls::TailCall;

/// Whether the block's terminator leaves the function.
pub(crate) fn leaves(machine: &Machine, function: &Function, block: Block) -> bool {
    machine.row(function[block].terminator().opcode()).has(Flags::RETURN)
}

/// Marks every block that `next` leads to from a marked one.
pub(crate) fn spread<'a>(mut marked: Vec<bool>, next: impl Fn(Block) -> &'a [Block]) -> Vec<bool> {
    let mut work: Vec<_> =
        (0..marked.len()).filter(|&index| marked[index]).map(Block::new).collect();
    while let Some(block) = work.pop() {
        for &other in next(block) {
            if !std::mem::replace(&mut marked[other.index()], true) {
                work.push(other);
            }
        }
    }
    marked
}

/// By block: whether what it overwrites may matter to the caller. Code that is to be debugged
/// keeps the return address even on its way to `abort`.
pub(crate) fn returning_blocks(machine: &Machine, function: &Function) -> Vec<bool> {
    if function.is(Properties::UNOPTIMIZED | Properties::FRAME_POINTER | Properties::DESCRIBED) {
        return vec![true; function.blocks().len()];
    }
    let cfg = function.cfg();
    let exits = function.blocks().map(|block| leaves(machine, function, block)).collect();
    spread(exits, |block| cfg.predecessors(block))
}

/// The units to save, given the calls that become jumps, which are in the order of their blocks.
pub(crate) fn needed(
    machine: &Machine,
    target: &dyn FrameLowering,
    function: &Function,
    returning: &[bool],
    tail_calls: &[TailCall],
) -> RegSet {
    if function.is(Properties::NAKED) {
        return RegSet::EMPTY;
    }
    let callers = machine.callee_saved(function) | target.return_address();
    let mut written = machine.set_by_prologue(function);
    let mut tail_calls = tail_calls.iter().peekable();
    for block in function.blocks() {
        let insts = &function[block].insts;
        let end =
            tail_calls.next_if(|call| call.block == block).map_or(insts.len(), |call| call.index);
        if returning[block.index()] && !written.contains(callers) {
            for inst in &insts[..end] {
                written |= machine.reads_and_writes(function, inst).1;
            }
        }
    }
    target.saves(function, written & callers)
}
