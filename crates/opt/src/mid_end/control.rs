//! Simplifies the graph: drops the choices that make no difference, leads edges past blocks that
//! only jump, and joins a block to the only one that leads to it. Each step is linear.

use smallvec::SmallVec;
use tombolo_ir::analysis::normalize;
use tombolo_ir::{Block, Edge, Function, IntCondition, Op, Type, Value};

use super::graph::{Inflow, Substitution, emit_before_end, keep_only_edge};
use super::program::Program;
use crate::Uses;

/// Each step can make work for the others, but seldom does so twice.
const MOST_ROUNDS: usize = 3;

pub(super) fn simplify_control(function: &mut Function, _: &Program<'_>) -> bool {
    let mut has_changed = false;
    for _ in 0..MOST_ROUNDS {
        let skips = skip_empty_blocks(function);
        let drops = function.blocks().fold(false, |any, block| drop_choices(function, block) | any);
        if skips || drops {
            normalize(function);
        }
        has_changed |= join_blocks(function) | skips | drops;
        if !drops {
            break;
        }
    }
    has_changed
}

fn is_same_way(a: &Edge, b: &Edge) -> bool {
    a.target == b.target && a.args() == b.args()
}

fn drop_choices(function: &mut Function, block: Block) -> bool {
    let (terminator, edges) = (function.terminator(block), function.edges(block));
    let is_dead_end = |edge: &Edge| function.op(function.insts(edge.target)[0]) == Op::Unreachable;
    match (function.op(terminator), edges) {
        (Op::Branch, [yes, no]) if is_same_way(yes, no) || is_dead_end(no) => {
            keep_only_edge(function, block, 0)
        }
        (Op::Branch, [yes, _]) if is_dead_end(yes) => keep_only_edge(function, block, 1),
        (Op::Switch, [_]) => keep_only_edge(function, block, 0),
        (Op::Switch, [other, only]) => {
            let args =
                [function.args(terminator)[0], only.case().expect("only the first has no case")];
            let edges = [only.clone().with_case(None), other.clone()];
            let flag =
                emit_before_end(function, block, Op::ICmp(IntCondition::Eq), &args, Type::I1);
            function.set_op(terminator, Op::Branch);
            function.set_args(terminator, &[flag]);
            function.set_edges(block, edges);
        }
        (Op::Switch, [other, cases @ ..]) if cases.iter().any(|it| is_same_way(it, other)) => {
            let (same, kept): (Vec<&Edge>, Vec<_>) =
                cases.iter().partition(|it| is_same_way(it, other));
            let weight = same.iter().fold(other.weight, |sum, it| sum.saturating_add(it.weight));
            let edges: Vec<Edge> = [other.clone().with_weight(weight)]
                .into_iter()
                .chain(kept.into_iter().cloned())
                .collect();
            function.set_edges(block, edges);
        }
        _ => return false,
    }
    true
}

fn skip_empty_blocks(function: &mut Function) -> bool {
    let is_empty = |function: &Function, block| function.op(function.insts(block)[0]) == Op::Jump;
    if !function.blocks().skip(1).any(|block| is_empty(function, block)) {
        return false;
    }
    let (inflow, uses) = (Inflow::new(function), Uses::new(function));
    let can_skip: Vec<bool> = (function.blocks())
        .map(|block| {
            let [onward] = function.edges(block) else { return false };
            let is_only_passed_on = |&param: &Value| {
                uses.of(param) as usize == onward.args().iter().filter(|&&arg| arg == param).count()
            };
            // A loop keeps its own header, and its one way in and one way back.
            let gathers = inflow.to(block).len() > 1 && inflow.is_header(onward.target);
            is_empty(function, block)
                && !inflow.is_header(block)
                && !gathers
                && onward.args().len() <= 32
                && function.params(block).iter().all(is_only_passed_on)
        })
        .collect();
    let mut has_changed = false;
    // Going backward, the edge out of an empty block has already been led as far as it goes.
    for block in function.blocks().rev() {
        for index in 0..function.edges(block).len() {
            let edge = &function.edges(block)[index];
            if !can_skip[edge.target.index()] {
                continue;
            }
            let (params, onward) = (function.params(edge.target), &function.edges(edge.target)[0]);
            let translate = |&arg: &Value| {
                params
                    .iter()
                    .position(|&param| param == arg)
                    .map_or(arg, |index| edge.args()[index])
            };
            let args: SmallVec<[Value; 8]> = onward.args().iter().map(translate).collect();
            let (target, edge) = (onward.target, &mut function.edges_mut(block)[index]);
            edge.target = target;
            edge.set_args(&args);
            has_changed = true;
        }
    }
    has_changed
}

fn join_blocks(function: &mut Function) -> bool {
    let inflow = Inflow::new(function);
    let (mut values, mut insts, mut has_changed) = (None, Vec::new(), false);
    for block in function.blocks() {
        let only_successor = |function: &Function| match function.edges(block) {
            [edge] if function.op(function.terminator(block)) == Op::Jump => {
                Some(edge.target).filter(|&next| inflow.to(next).len() == 1)
            }
            _ => None,
        };
        while let Some(next) = only_successor(function) {
            for (&param, &arg) in function.params(next).iter().zip(function.edges(block)[0].args())
            {
                let values = values.get_or_insert_with(|| Substitution::new(function));
                values.set(param, values.get(arg));
            }
            function.pop_inst(block);
            function.drain_insts(next, &mut insts);
            insts.drain(..).for_each(|inst| function.push_inst(block, inst));
            function.move_edges(next, block);
            has_changed = true;
        }
    }
    if has_changed {
        normalize(function);
    }
    values.inspect(|values| values.apply(function));
    has_changed
}
