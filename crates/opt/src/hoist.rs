//! Moves extensions and negations of values that do not change in a loop to before it.
//!
//! Legalisation makes these after the front end's optimiser has run. Other invariant arithmetic
//! stays, since holding its result would take a register that its operands do not give back. Linear.

use tombolo_ir::{Function, Inst, Op, Value};

use crate::Flow;

/// Hoists out of each instruction's innermost loop.
pub fn hoist_invariants(function: &mut Function, flow: &Flow) {
    let loops = flow.loops();
    let mut insts = Vec::new();
    for block in function.blocks() {
        let Some(id) = loops.innermost(block) else { continue };
        let before = flow.before_loop(id);
        let can_go = |function: &Function, inst: Inst| {
            let home = only_variable(function, inst).and_then(|value| function.home(value));
            home.is_some_and(|home| !loops.contains(id, home))
        };
        if flow.frequency(block) < 2.0 * flow.frequency(before)
            || !function.insts(block).iter().any(|&inst| can_go(function, inst))
        {
            continue;
        }
        function.drain_insts(block, &mut insts);
        let terminator = function.pop_inst(before).expect("a block has a terminator");
        for inst in insts.drain(..) {
            function.push_inst(if can_go(function, inst) { before } else { block }, inst);
        }
        function.push_inst(before, terminator);
    }
}

/// The operand of an extension or a negation.
fn only_variable(function: &Function, inst: Inst) -> Option<Value> {
    match (function.op(inst), function.args(inst)) {
        (Op::SExtLow(_), &[value]) => Some(value),
        (Op::And, &[value, mask]) => {
            matches!(function.as_number(mask), Some(0xff | 0xffff)).then_some(value)
        }
        (Op::Sub, &[zero, value]) => (function.as_number(zero) == Some(0)).then_some(value),
        _ => None,
    }
}
