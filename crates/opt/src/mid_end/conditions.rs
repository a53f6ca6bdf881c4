//! Decides the comparisons, branches and switches that earlier branches settle, such as a bounds
//! check inside a loop over the array. Divisions of what cannot be negative lose their sign. Linear.

use tombolo_ir::analysis::{Cfg, Dominators};
use tombolo_ir::{Block, Function, Inst, Op};

use super::graph::{Inflow, Substitution};
use super::guards::{Guards, Knowledge};
use super::program::Program;

enum Finding {
    Result(i64),
    FirstOperand(i64),
    Becomes(Op),
}

pub(super) fn decide_conditions(function: &mut Function, program: &Program<'_>) -> bool {
    if function.blocks().len() == 1 {
        return false;
    }
    let inflow = Inflow::new(function);
    let guards = Guards::new(function, program, &inflow, &Dominators::new(&Cfg::of(function)));
    let mut findings = Vec::new();
    for block in function.blocks() {
        let mut knowledge = None;
        for &inst in
            function.insts(block).iter().filter(|&&inst| is_candidate(function, block, inst))
        {
            let knowledge = knowledge.get_or_insert_with(|| guards.in_block(function, block));
            findings.extend(examine(function, knowledge, inst).map(|finding| (inst, finding)));
        }
    }
    if findings.is_empty() {
        return false;
    }
    let mut values = Substitution::new(function);
    for (inst, finding) in findings {
        match finding {
            Finding::Result(number) => {
                let result = function.result(inst);
                values.set(result, function.number(function.ty(result), number));
            }
            Finding::FirstOperand(number) => {
                function.args_mut(inst)[0] =
                    function.number(function.ty(function.args(inst)[0]), number);
            }
            Finding::Becomes(op) => {
                function.set_op(inst, op);
                function.set_hints(inst, tombolo_ir::Hints::empty());
            }
        }
    }
    values.apply(function);
    true
}

fn is_candidate(function: &Function, block: Block, inst: Inst) -> bool {
    match function.op(inst) {
        Op::ICmp(_) | Op::SDiv | Op::SRem => true,
        Op::Branch | Op::Select | Op::Switch => {
            function.home(function.args(inst)[0]).is_some_and(|home| home != block)
        }
        _ => false,
    }
}

fn examine(function: &Function, knowledge: &Knowledge<'_>, inst: Inst) -> Option<Finding> {
    let (op, args) = (function.op(inst), function.args(inst));
    match op {
        Op::ICmp(_) => {
            knowledge.truth(function.result(inst)).map(|it| Finding::Result(-i64::from(it)))
        }
        Op::Branch | Op::Select => {
            knowledge.truth(args[0]).map(|it| Finding::FirstOperand(-i64::from(it)))
        }
        Op::Switch => knowledge.number(args[0]).map(Finding::FirstOperand),
        _ => {
            let is_unsigned =
                function.as_number(args[1])? > 0 && knowledge.range(args[0])?.is_not_negative();
            is_unsigned.then_some(Finding::Becomes(if op == Op::SDiv {
                Op::UDiv
            } else {
                Op::URem
            }))
        }
    }
}
