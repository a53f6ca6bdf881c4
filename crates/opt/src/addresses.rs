//! Gives a load or a store its own copy of a `base + constant` address that has other uses too.
//!
//! Selection folds the copy into the access. What is left of the original can then sink to its other
//! uses, or die, rather than stay in a register beside its base. Linear.

use tombolo_ir::{Def, Function, Inst, Op, Value};

use crate::{Flow, Uses};

/// Separates the addresses of a function whose pointers are integers.
pub fn separate_addresses(function: &mut Function, flow: &Flow, uses: &Uses) {
    // The next value of a loop's pointer replaces the old one, which should not be kept alive.
    let mut is_step = vec![false; function.value_count()];
    for block in function.blocks().filter(|&block| flow.loops().innermost(block).is_some()) {
        let backward = function.edges(block).iter().filter(|edge| edge.target <= block);
        backward.flat_map(|edge| edge.args()).for_each(|arg| is_step[arg.index()] = true);
    }
    let shared_sum = |function: &Function, inst: Inst| -> Option<[Value; 2]> {
        let address = function.op(inst).is_access().then(|| function.args(inst)[0])?;
        let sum = function.producer(address).filter(|&sum| function.op(sum) == Op::Add)?;
        let &[base, offset] = function.args(sum) else { return None };
        let is_number = matches!(function.def(offset), Def::Number(_));
        let is_shared = !uses.is_only_address(address) && uses.of(base) > 1;
        (is_number && is_shared && !is_step[address.index()]).then_some([base, offset])
    };
    let mut insts = Vec::new();
    for block in function.blocks() {
        if function.insts(block).iter().all(|&inst| shared_sum(function, inst).is_none()) {
            continue;
        }
        function.drain_insts(block, &mut insts);
        for inst in insts.drain(..) {
            if let Some(terms) = shared_sum(function, inst) {
                let sum = function.append(block, Op::Add, &terms, &[function.ty(terms[0])]);
                function.args_mut(inst)[0] = function.result(sum);
            }
            function.push_inst(block, inst);
        }
    }
}
