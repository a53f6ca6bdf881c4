//! Turns truth values into control flow, for targets that branch more cheaply than they compute
//! with conditions. The passes are linear. Normalise after those that add blocks.

use smallvec::SmallVec;
use tombolo_ir::analysis::normalize;
use tombolo_ir::{Block, Edge, Function, Inst, Op, Type, Value};

use crate::{Editor, Rewrite, Uses};

/// Replaces each run of selects on one condition by a branch with two edges to one block.
///
/// ```text
/// v3 = select v0, v1, v2    =>    branch v0, join(v1), join(v2)
///                                 join(v3):
/// ```
///
/// A select of truth values, or of constants that differ by one, becomes arithmetic instead.
pub fn selects_to_branches(function: &mut Function) {
    let blocks = function.blocks();
    let mut editor = Editor::new(function);
    let mut insts = Vec::new();
    for block in blocks {
        editor.open(block, &mut insts);
        let mut rest = &insts[..];
        while let [inst, after @ ..] = rest {
            editor.stand_for(*inst);
            editor.apply_replacements(*inst);
            rest = after;
            if editor.function().op(*inst) != Op::Select {
                let block = editor.block();
                editor.function_mut().push_inst(block, *inst);
            } else if let Some(value) = as_arithmetic(&mut editor, *inst) {
                editor.replace(editor.function().result(*inst), value);
            } else {
                rest = branch_around(&mut editor, *inst, after);
            }
        }
    }
}

/// For a target that has selects: makes logic of those on truth values, which branches can split.
pub fn selects_to_arithmetic(function: &mut Function) {
    let blocks = function.blocks();
    let (mut editor, mut insts) = (Editor::new(function), Vec::new());
    for block in blocks {
        let Ok(()) =
            editor.rewrite::<std::convert::Infallible>(block, &mut insts, |editor, inst| {
                let function = editor.function();
                if function.op(inst) == Op::Select
                    && function.ty(function.result(inst)) == Type::I1
                    && let Some(value) = as_arithmetic(editor, inst)
                {
                    editor.replace(editor.function().result(inst), value);
                    return Ok(Rewrite::Remove);
                }
                Ok(Rewrite::Keep)
            });
    }
}

fn as_arithmetic(editor: &mut Editor<'_>, select: Inst) -> Option<Value> {
    let &[condition, if_true, if_false] = editor.function().args(select) else { return None };
    let ty = editor.ty(if_true);
    if let Some(truth) = editor.as_number(condition) {
        return Some(if truth != 0 { if_true } else { if_false });
    }
    let numbers = (editor.as_number(if_true), editor.as_number(if_false));
    if ty == Type::I1 {
        let mut opposite = || editor.with_number(Op::Xor, condition, -1);
        let (op, left, right) = match numbers {
            (_, Some(0)) => (Op::And, condition, if_true),
            (Some(-1), _) => (Op::Or, condition, if_false),
            (Some(_), _) => (Op::And, opposite(), if_false),
            (_, Some(_)) => (Op::Or, opposite(), if_true),
            (None, None) => return None,
        };
        return Some(editor.binary(op, left, right));
    }
    let extend = match numbers.0?.checked_sub(numbers.1?)? {
        _ if !ty.is_int() || ty.bits() > 32 => return None,
        1 => Op::ZExt,
        -1 => Op::SExt,
        _ => return None,
    };
    let step = editor.emit(extend, &[condition], ty);
    Some(editor.binary(Op::Add, step, if_false))
}

/// Branches for `first` and the selects like it at the start of `after`. Returns the rest.
fn branch_around<'a>(editor: &mut Editor<'_>, first: Inst, mut after: &'a [Inst]) -> &'a [Inst] {
    /// Bounds the search for operands that an earlier select of the run defines.
    const LONGEST_RUN: usize = 16;
    let condition = editor.function().args(first)[0];
    let mut results = SmallVec::<[Value; 4]>::new();
    let mut arms = [SmallVec::<[Value; 4]>::new(), SmallVec::new()];
    let mut select = first;
    loop {
        for (arm, &value) in arms.iter_mut().zip(&editor.function().args(select)[1..]) {
            arm.push(
                results.iter().position(|&result| result == value).map_or(value, |at| arm[at]),
            );
        }
        results.push(editor.function().result(select));
        let next = after[0];
        if editor.function().op(next) != Op::Select || results.len() == LONGEST_RUN {
            break;
        }
        editor.apply_replacements(next);
        if editor.function().args(next)[0] != condition {
            break;
        }
        (select, after) = (next, &after[1..]);
    }
    editor.emit_exactly(Op::Branch, &[condition], &[]);
    let block = editor.block();
    let function = editor.function_mut();
    let join = function.add_block();
    function.move_edges(block, join);
    function.set_params(join, &results);
    function.set_edges(block, arms.iter().map(|args| Edge::new(join, args)));
    editor.switch_to(join);
    after
}

/// Replaces a branch on `a & b` or `a | b` by a branch on each.
pub fn split_conditions(function: &mut Function) {
    let uses = Uses::new(function);
    let mut work: Vec<Block> = function.blocks().collect();
    while let Some(block) = work.pop() {
        let branch = function.terminator(block);
        let (Op::Branch, &[condition]) = (function.op(branch), function.args(branch)) else {
            continue;
        };
        let Some(logic) = function.producer(condition) else { continue };
        let &[left, right] = function.args(logic) else { continue };
        // The edge that the left operand can choose alone.
        let decided = match function.op(logic) {
            Op::Xor if function.as_number(right) == Some(-1) => {
                function.set_args(branch, &[left]);
                function.edges_mut(block).swap(0, 1);
                work.push(block);
                continue;
            }
            _ if uses.of(condition) > 1 => continue,
            Op::And => 1,
            Op::Or => 0,
            _ => continue,
        };
        let second = function.add_block();
        function.append(second, Op::Branch, &[right], &[]);
        function.move_edges(block, second);
        function.edges_mut(second)[decided].weight /= 2;
        let mut edges = [0, 1].map(|index| function.edges(second)[index].clone());
        let onward = edges[0].weight.saturating_add(edges[1].weight);
        edges[1 - decided] = Edge::new(second, &[]).with_weight(onward);
        function.set_args(branch, &[left]);
        function.set_edges(block, edges);
        work.extend([block, second]);
    }
}

/// Replaces each branch on a constant by a jump, and normalises. Returns whether there was one.
pub fn fold_constant_branches(function: &mut Function) -> bool {
    let mut has_folded = false;
    for block in function.blocks() {
        let branch = function.terminator(block);
        if function.op(branch) == Op::Branch
            && let Some(truth) = function.as_number(function.args(branch)[0])
        {
            let taken = function.edges(block)[usize::from(truth == 0)].clone();
            function.set_op(branch, Op::Jump);
            function.set_args(branch, &[]);
            function.set_edges(block, [taken]);
            has_folded = true;
        }
    }
    if has_folded {
        normalize(function);
    }
    has_folded
}
