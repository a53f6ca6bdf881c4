//! Orders each block so that fewer values are alive at once.
//!
//! Going backward, an instruction is pulled down to just above its first use if that frees more
//! registers than its operands then take. So a tree of products is computed term by term, not all
//! products first; and `p + 4` comes after the last use of `p`, so that both share a register.
//! Everything else keeps its order. Linear.

use tombolo_ir::{Block, Function, Inst, Op, Value};

use crate::Uses;

/// Reorders the instructions within each block, which leaves `uses` right.
pub fn shorten_lifetimes(function: &mut Function, uses: &Uses) {
    let mut scheduler = Scheduler {
        uses,
        seen: vec![0; function.value_count()],
        epochs: vec![0; function.inst_count()],
        order: Vec::with_capacity(64),
        stack: Vec::with_capacity(64),
    };
    for block in function.blocks().rev() {
        scheduler.order_block(function, block);
        if !scheduler.order.iter().rev().eq(function.insts(block)) {
            function.retain_insts(block, |_| false);
            scheduler.order.iter().rev().for_each(|&inst| function.push_inst(block, inst));
        }
        scheduler.order.clear();
    }
}

const PLACED: u32 = u32::MAX;

struct Scheduler<'a> {
    uses: &'a Uses,
    /// How many of each value's uses have been placed. One with any is taken to be alive.
    seen: Vec<u32>,
    /// For each instruction, how many side effects come before it in its block; or [`PLACED`].
    epochs: Vec<u32>,
    /// The block's instructions so far, last first.
    order: Vec<Inst>,
    /// The values whose definitions may be pulled down next.
    stack: Vec<Value>,
}

impl Scheduler<'_> {
    fn order_block(&mut self, function: &Function, block: Block) {
        let mut epoch = 0;
        for &inst in function.insts(block) {
            self.epochs[inst.index()] = epoch;
            epoch += u32::from(function.op(inst).has_side_effects());
        }
        for &arg in function.edges(block).iter().flat_map(|edge| edge.args()) {
            self.seen[arg.index()] += 1;
            self.stack.push(arg);
        }
        for &inst in function.insts(block).iter().rev() {
            let epoch = self.epochs[inst.index()];
            if epoch == PLACED {
                continue;
            }
            self.place(function, inst);
            while let Some(value) = self.stack.pop() {
                let local =
                    function.producer(value).filter(|&inst| function.block_of(inst) == block);
                if let Some(inst) = local.filter(|&inst| self.should_pull(function, inst, epoch)) {
                    self.place(function, inst);
                }
            }
        }
    }

    fn place(&mut self, function: &Function, inst: Inst) {
        self.epochs[inst.index()] = PLACED;
        self.order.push(inst);
        for &arg in function.args(inst) {
            self.seen[arg.index()] += 1;
            self.stack.push(arg);
        }
    }

    /// Whether `inst` can come down to where `epoch` side effects have happened, and had better.
    fn should_pull(&self, function: &Function, inst: Inst, epoch: u32) -> bool {
        let (op, own_epoch) = (function.op(inst), self.epochs[inst.index()]);
        let is_load = op.is_access() && !op.has_side_effects();
        let can_move =
            own_epoch != PLACED && if is_load { own_epoch == epoch } else { op.is_pure() };
        if !can_move
            || function.results(inst).any(|result| self.seen[result.index()] < self.uses.of(result))
        {
            return false;
        }
        let args = function.args(inst);
        let is_new =
            |&&arg: &&Value| self.seen[arg.index()] == 0 && !function.def(arg).is_constant();
        let (taken, freed) = (args.iter().filter(is_new).count(), function.results(inst).len());
        match op {
            // A comparison is made where it is used in any case.
            Op::ICmp(_) | Op::WideCmp(_) | Op::FCmp(_) => true,
            Op::Add if function.as_number(args[1]).is_some() => true,
            _ if is_load || freed > 1 => taken <= freed,
            _ => taken < freed,
        }
    }
}
