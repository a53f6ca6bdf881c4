//! Replaces a branch that only chooses between values by selects. Linear.
//!
//! ```text
//! branch c, join(a), join(b)    =>    x = select c, a, b
//!                                     jump join(x)
//! ```

use tombolo_ir::{Function, Op};

use super::graph::{Inflow, emit_before_end, keep_only_edge};
use super::program::Program;

/// More selects than this cost more than a branch, even where the target has them.
const MOST_SELECTS: usize = 2;

pub(super) fn form_selects(function: &mut Function, _: &Program<'_>) -> bool {
    let (inflow, mut has_changed) = (Inflow::new(function), false);
    for block in function.blocks() {
        let branch = function.terminator(block);
        let (Op::Branch, [yes, no]) = (function.op(branch), function.edges(block)) else {
            continue;
        };
        if yes.target != no.target || yes.weight != no.weight {
            continue;
        }
        let pairs = yes.args().iter().copied().zip(no.args().iter().copied());
        let differing: Vec<_> = pairs.enumerate().filter(|(_, (a, b))| a != b).collect();
        let is_arithmetic = matches!(differing[..], [(_, (a, b))]
            if function.as_number(a).zip(function.as_number(b)).is_some_and(|(a, b)| a.abs_diff(b) == 1));
        if !is_arithmetic && (inflow.to(yes.target).len() > 2 || differing.len() > MOST_SELECTS) {
            continue;
        }
        let flag = function.args(branch)[0];
        for (index, (a, b)) in differing {
            let chosen =
                emit_before_end(function, block, Op::Select, &[flag, a, b], function.ty(a));
            function.edges_mut(block)[0].args_mut()[index] = chosen;
        }
        keep_only_edge(function, block, 0);
        has_changed = true;
    }
    has_changed
}
