//! Removes instructions and block parameters whose values nothing needs, even in cycles.
//!
//! Marks from the side effects backward, then sweeps. Linear.

use smallvec::SmallVec;
use tombolo_ir::{Function, Value};

/// Removes dead instructions and parameters. Those of the entry block stay.
/// Returns whether there were any.
pub fn remove_dead_code(function: &mut Function) -> bool {
    let (needed, kept) = mark(function);
    let (mut insts_go, mut params_go) = (false, false);
    for block in function.blocks() {
        let count = function.insts(block).len();
        function.retain_insts(block, |inst| kept[inst.index()]);
        insts_go |= function.insts(block).len() < count;
        params_go |= function.params(block).iter().any(|param| !needed[param.index()]);
    }
    if params_go {
        remove_params(function, &needed);
    }
    insts_go || params_go
}

/// Which values, and which instructions, a side effect depends on.
fn mark(function: &Function) -> (Vec<bool>, Vec<bool>) {
    let mut needed = vec![false; function.value_count()];
    let mut kept = vec![false; function.inst_count()];
    // For each parameter, the arguments given to it, as a list linked through `givers`.
    let mut first_giver = vec![u32::MAX; function.value_count()];
    let mut givers: Vec<(Value, u32)> = Vec::with_capacity(2 * function.blocks().len());
    let mut work = Vec::with_capacity(function.inst_count());
    work.extend_from_slice(function.params(function.entry()));
    for block in function.blocks() {
        for &inst in function.insts(block) {
            if function.op(inst).has_side_effects() {
                kept[inst.index()] = true;
                function.args(inst).iter().for_each(|&arg| work.push(arg));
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
        if std::mem::replace(&mut needed[value.index()], true) {
            continue;
        }
        if let Some(inst) = function.producer(value) {
            if !std::mem::replace(&mut kept[inst.index()], true) {
                work.extend(function.args(inst).iter().filter(|arg| !needed[arg.index()]));
            }
        } else {
            let mut giver = first_giver[value.index()];
            while let Some(&(arg, next)) = givers.get(giver as usize) {
                work.push(arg);
                giver = next;
            }
        }
    }
    (needed, kept)
}

fn remove_params(function: &mut Function, needed: &[bool]) {
    let keep = |values: &[Value], params: &[Value]| -> SmallVec<[Value; 8]> {
        let pairs = values.iter().zip(params);
        pairs.filter(|(_, param)| needed[param.index()]).map(|(&value, _)| value).collect()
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
    for block in function.blocks() {
        let params = keep(function.params(block), function.params(block));
        function.set_params(block, &params);
    }
}
