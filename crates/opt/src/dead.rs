//! Removes instructions and block parameters whose values nothing needs, even in cycles.
//!
//! Marks from the side effects backward, then sweeps. Linear.

use smallvec::SmallVec;
use tombolo_ir::{Function, Value};

use crate::Uses;

/// Removes dead instructions and parameters. Those of the entry block stay.
/// Returns the uses that are left, which it has counted on its way.
pub fn remove_dead_code(function: &mut Function) -> Uses {
    sweep(function).0
}

/// The same, and whether anything went.
pub(crate) fn sweep(function: &mut Function) -> (Uses, bool) {
    let (uses, kept) = mark(function);
    let (mut insts_go, mut params_go) = (false, false);
    for block in function.blocks() {
        let count = function.insts(block).len();
        function.retain_insts(block, |inst| kept[inst.index()]);
        insts_go |= function.insts(block).len() < count;
        params_go |= block != function.entry()
            && function.params(block).iter().any(|&param| uses.of(param) == 0);
    }
    if params_go {
        remove_params(function, &uses);
    }
    (uses, insts_go || params_go)
}

/// The uses and the instructions that a side effect depends on.
fn mark(function: &Function) -> (Uses, Vec<bool>) {
    let mut uses = Uses::none(function);
    let mut kept = vec![false; function.inst_count()];
    // For each parameter, the arguments given to it, as a list linked through `givers`.
    let mut first_giver = vec![u32::MAX; function.value_count()];
    let mut givers: Vec<(Value, u32)> = Vec::with_capacity(2 * function.blocks().len());
    let mut work = Vec::with_capacity(function.inst_count());
    for block in function.blocks() {
        for &inst in function.insts(block) {
            if function.op(inst).has_side_effects() {
                kept[inst.index()] = true;
                uses.count_args(function, inst, |arg| work.push(arg));
            }
        }
        for edge in function.edges(block) {
            for (param, &arg) in function.params(edge.target).iter().zip(edge.args()) {
                let next = std::mem::replace(&mut first_giver[param.index()], givers.len() as u32);
                givers.push((arg, next));
            }
        }
    }
    while let Some(value) = work.pop() {
        if let Some(inst) = function.producer(value) {
            if !std::mem::replace(&mut kept[inst.index()], true) {
                uses.count_args(function, inst, |arg| work.push(arg));
            }
        } else {
            let mut giver = first_giver[value.index()];
            while let Some(&(arg, next)) = givers.get(giver as usize) {
                work.extend(uses.count(arg).then_some(arg));
                giver = next;
            }
        }
    }
    (uses, kept)
}

fn remove_params(function: &mut Function, uses: &Uses) {
    let keep = |values: &[Value], params: &[Value]| -> SmallVec<[Value; 8]> {
        let pairs = values.iter().zip(params);
        pairs.filter(|&(_, &param)| uses.of(param) > 0).map(|(&value, _)| value).collect()
    };
    for block in function.blocks() {
        for index in 0..function.edges(block).len() {
            let edge = &function.edges(block)[index];
            let args = keep(edge.args(), function.params(edge.target));
            if args.len() < edge.args().len() {
                function.edges_mut(block)[index].set_args(&args);
            }
        }
    }
    for block in function.blocks().skip(1) {
        let params = keep(function.params(block), function.params(block));
        function.set_params(block, &params);
    }
}
