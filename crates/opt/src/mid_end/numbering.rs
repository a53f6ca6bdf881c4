//! Value numbering: replaces an instruction by an equal one that dominates it, and a parameter by
//! an earlier one of its block that gets the same arguments.
//!
//! One walk down the dominator tree. An entry of the table that does not dominate the current block
//! never will again, so it is simply overwritten. Linear.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_ir::analysis::{Cfg, Dominators};
use tombolo_ir::{Block, Def, Function, Inst, Op, Type, Value};

use super::graph::{Inflow, Substitution};
use super::program::Program;

type Key = (Op, SmallVec<[Value; 4]>, Type);

pub(super) fn number_values(function: &mut Function, program: &Program<'_>) -> bool {
    let (dominators, inflow) = (Dominators::new(&Cfg::of(function)), Inflow::new(function));
    let mut values = Substitution::new(function);
    let mut table = FxHashMap::<Key, Inst>::default();
    let (mut insts, mut has_changed) = (Vec::new(), false);
    for &block in dominators.preorder() {
        has_changed |= merge_params(function, &inflow, block, &mut values);
        function.drain_insts(block, &mut insts);
        for inst in insts.drain(..) {
            function.args_mut(inst).iter_mut().for_each(|arg| *arg = values.get(*arg));
            if let Some(key) = key_of(function, program, inst) {
                let earlier = table.entry(key).or_insert(inst);
                if *earlier != inst && dominators.dominates(function.block_of(*earlier), block) {
                    function.set_hints(*earlier, function.hints(*earlier) & function.hints(inst));
                    let pairs = function.results(inst).zip(function.results(*earlier));
                    pairs.for_each(|(old, new)| values.set(old, new));
                    has_changed = true;
                    continue;
                }
                *earlier = inst;
            }
            function.push_inst(block, inst);
        }
        let args = function.edges_mut(block).iter_mut().flat_map(|edge| edge.args_mut());
        args.for_each(|arg| *arg = values.get(*arg));
    }
    has_changed
}

fn key_of(function: &Function, program: &Program<'_>, inst: Inst) -> Option<Key> {
    let ty = function.ty(function.results(inst).next()?);
    let op = match function.op(inst) {
        // The callee, which is an operand, settles the signature.
        Op::Call(_) if program.effects(function, inst).is_empty() => {
            Op::Call(tombolo_ir::Sig::new(0))
        }
        Op::Intrinsic(..) if function.results(inst).len() > 1 => return None,
        op if op.is_pure() => op,
        _ => return None,
    };
    Some(match (op, function.args(inst)) {
        (Op::ICmp(test), &[a, b]) if a > b => (Op::ICmp(test.swapped()), [b, a][..].into(), ty),
        (_, &[a, b]) if a > b && op.commutes() => (op, [b, a][..].into(), ty),
        (_, args) => (op, args.into(), ty),
    })
}

fn merge_params(
    function: &Function,
    inflow: &Inflow,
    block: Block,
    values: &mut Substitution,
) -> bool {
    if function.params(block).len() < 2 || block == function.entry() {
        return false;
    }
    let (mut table, mut has_changed) = (FxHashMap::default(), false);
    for (index, &param) in function.params(block).iter().enumerate() {
        let args = inflow.to(block).iter().map(|edge| edge.of(function).args()[index]);
        let args: SmallVec<[Value; 4]> = args.collect();
        if args.iter().any(|&arg| function.def(arg) != Def::Undefined) {
            let first = *table.entry(args).or_insert(param);
            values.set(param, first);
            has_changed |= first != param;
        }
    }
    has_changed
}
