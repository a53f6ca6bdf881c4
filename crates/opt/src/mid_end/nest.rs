//! A function's loops, with the analyses that the passes on loops share.

use tombolo_ir::analysis::{Cfg, Dominators, Loop, Loops};
use tombolo_ir::{Block, Function};

use super::graph::{EdgeId, Inflow};

pub(super) struct Nest {
    pub(super) inflow: Inflow,
    pub(super) dominators: Dominators,
    pub(super) loops: Loops,
}

impl Nest {
    /// `None` if the function has no cycle.
    pub(super) fn new(function: &Function) -> Option<Self> {
        let leads_back = |block| function.edges(block).iter().any(|edge| edge.target <= block);
        function.blocks().any(leads_back).then(|| {
            let cfg = Cfg::of(function);
            let dominators = Dominators::new(&cfg);
            Self { inflow: Inflow::new(function), loops: Loops::new(&cfg, &dominators), dominators }
        })
    }

    /// The edges into a loop's header: those that enter the loop, and those that repeat it.
    pub(super) fn edges(&self, id: Loop) -> (Vec<EdgeId>, Vec<EdgeId>) {
        self.inflow
            .to(self.loops.header(id))
            .iter()
            .partition(|edge| !self.loops.contains(id, edge.from))
    }

    pub(super) fn leaves(&self, function: &Function, id: Loop, block: Block) -> bool {
        function.edges(block).iter().any(|edge| !self.loops.contains(id, edge.target))
    }
}
