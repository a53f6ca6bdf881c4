//! Joins a multiplication and the addition that uses it, where the flags of both allow that.
//!
//! Clang writes `llvm.fmuladd` by default, but leaves this to the back end under `-ffast-math` and
//! `-ffp-contract=fast`.

use tombolo_ir::{Function, Inst, Op};

/// `allowed` is sorted. A product with other uses, or from another block, stays as it is.
pub(super) fn fuse(function: &mut Function, allowed: &[Inst]) {
    if allowed.len() < 2 {
        return;
    }
    let mut uses = vec![0_u32; function.value_count()];
    for block in function.blocks() {
        let operands = function.insts(block).iter().flat_map(|&inst| function.args(inst));
        let arguments = function.edges(block).iter().flat_map(|edge| edge.args());
        operands.chain(arguments).for_each(|value| uses[value.index()] += 1);
    }
    let mut is_fused = vec![false; function.inst_count()];
    for &sum in allowed {
        let (Op::FAdd, &[a, b]) = (function.op(sum), function.args(sum)) else { continue };
        let found = [(a, b), (b, a)].into_iter().find_map(|(value, addend)| {
            let product = function.producer(value)?;
            let suits = function.op(product) == Op::FMul
                && uses[value.index()] == 1
                && product < sum
                && function.block_of(product) == function.block_of(sum)
                && allowed.binary_search(&product).is_ok();
            suits.then_some((product, addend))
        });
        if let Some((product, addend)) = found {
            let factors = function.args(product);
            function.set_args(sum, &[factors[0], factors[1], addend]);
            function.set_op(sum, Op::FMulAdd);
            is_fused[product.index()] = true;
        }
    }
    for block in function.blocks() {
        function.retain_insts(block, |inst| !is_fused[inst.index()]);
    }
}
