//! Marks the calls that cannot touch the caller's frame, so that the back end may make them jumps.

use tombolo_ir::{Function, Hints, Op, Passing, Signature};

use super::alias::Aliases;
use super::program::{Program, all_insts, calls_setjmp};

/// Whether an aggregate travels with the call, which may then lie in either side's frame.
pub(super) fn passes_aggregates(signature: &Signature) -> bool {
    let is_aggregate = |passing| matches!(passing, Passing::ByValue(_) | Passing::ResultPlace(_));
    signature.params().iter().any(|param| is_aggregate(param.passing()))
}

pub(super) fn mark_tail_calls(function: &mut Function, program: &Program<'_>) -> bool {
    let shows_frame = |inst| {
        use Op::*;
        matches!(function.op(inst), Alloca(_) | FrameAddress | StackSave | VaStart | Asm(..))
    };
    if passes_aggregates(function.signature())
        || calls_setjmp(function)
        || all_insts(function).any(shows_frame)
        || function.slots().len() > 0 && Aliases::new(function, program).frame_escapes()
    {
        return false;
    }
    let may_jump = |&inst: &_| match function.op(inst) {
        Op::Call(sig) => !passes_aggregates(function.sig(sig)),
        _ => false,
    };
    // Only a block's last call can be followed by nothing but the return.
    let last_calls =
        function.blocks().filter_map(|block| function.insts(block).iter().rev().nth(1));
    let calls: Vec<_> = last_calls.copied().filter(may_jump).collect();
    calls.iter().for_each(|&inst| function.set_hints(inst, function.hints(inst) | Hints::TAIL));
    !calls.is_empty()
}
