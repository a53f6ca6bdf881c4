//! Turns calls that only the return follows into jumps.
//!
//! That always saves cycles, but each such jump needs its own copy of the epilogue, so for size
//! the instructions are counted both ways.

use tombolo_mir::{Block, Effect, Function, Inst, Machine, Marks, Properties, pseudo};
use tombolo_target::RegSet;

use crate::{FrameError, FrameLowering, saves};

/// A call that can become a jump.
pub(crate) struct TailCall {
    pub(crate) block: Block,
    /// Its place in the block.
    pub(crate) index: usize,
    replacement: Vec<Inst>,
}

/// The calls to convert, in the order of their blocks.
pub(crate) fn choose(
    machine: &Machine,
    target: &dyn FrameLowering,
    function: &Function,
    returning: &[bool],
    slot_bytes: u32,
) -> Result<Vec<TailCall>, FrameError> {
    let mut calls: Vec<_> =
        function.blocks().filter_map(|block| candidate(machine, target, function, block)).collect();
    let is_required = |inst: &&Inst| inst.marks().contains(Marks::MUST_JUMP);
    let insts = function.blocks().flat_map(|block| &function[block].insts);
    let required = insts.filter(is_required).count();
    if calls.iter().filter(|call| is_required(&&function[call.block].insts[call.index])).count()
        < required
    {
        return Err(FrameError::Unsupported("a guaranteed tail call of this callee".into()));
    }
    if function.is(Properties::SMALL) && !calls.is_empty() && required == 0 {
        let epilogue = |calls| {
            saves::needed(machine, target, function, returning, calls).len()
                + usize::from(slot_bytes > 0)
        };
        let (with, without) = (epilogue(&calls), epilogue(&[]));
        let others = usize::from(returns_otherwise(function, &calls));
        let exits = calls.len() + others;
        // The prologue shrinks as the epilogue does. A return or a jump to it counts as two.
        if with + exits * with + 2 * others > 2 * without + 2 * exits {
            calls.clear();
        }
    }
    Ok(calls)
}

/// Replaces the calls and what follows them.
pub(crate) fn convert(function: &mut Function, calls: Vec<TailCall>) {
    for call in calls {
        let data = &mut function[call.block];
        data.insts.truncate(call.index);
        data.insts.extend(call.replacement);
        data.set_edges([]);
    }
}

fn candidate(
    machine: &Machine,
    target: &dyn FrameLowering,
    function: &Function,
    block: Block,
) -> Option<TailCall> {
    let data = &function[block];
    let index = data.insts.len().checked_sub(2)?;
    let call = &data.insts[index];
    let is_wanted = call.marks().contains(Marks::MUST_JUMP)
        || call.marks().contains(Marks::TAIL)
            && !function.is(Properties::UNOPTIMIZED | Properties::CALLS_RETURNS_TWICE);
    if !is_wanted
        || function.is(Properties::INTERRUPT)
        || machine.reads_and_writes(function, call).1.intersects(function.preserved())
    {
        return None;
    }
    let exit = match data.terminator().opcode() {
        pseudo::JUMP => Some(data.edges()[0].target).filter(|&to| function[to].insts.len() == 1)?,
        _ => block,
    };
    let ret = Some(function[exit].terminator()).filter(|inst| inst.opcode() == pseudo::RETURN)?;

    // A result that merely survives the call may lie in a register that the jump needs.
    let outputs = call.registers().filter(|operand| operand.effect != Effect::Use);
    let results = (outputs.filter_map(|operand| operand.reg.as_physical()))
        .fold(RegSet::EMPTY, |units, reg| units | machine.units(reg));
    if !results.contains(machine.reads_and_writes(function, ret).0) {
        return None;
    }
    let mut replacement = target.tail_call(call)?;
    replacement.iter_mut().for_each(|inst| inst.set_location(call.location()));
    Some(TailCall { block, index, replacement })
}

/// Whether some way to a return passes through none of `calls`.
fn returns_otherwise(function: &Function, calls: &[TailCall]) -> bool {
    let returns = |block: Block| function[block].terminator().opcode() == pseudo::RETURN;
    let is_bare = |block: Block| block.index() > 0 && function[block].insts.len() == 1;
    let ways = function.blocks().map(|block| {
        let edges = function[block].edges().iter();
        usize::from(returns(block) && !is_bare(block))
            + edges.filter(|edge| is_bare(edge.target) && returns(edge.target)).count()
    });
    ways.sum::<usize>() > calls.len()
}
