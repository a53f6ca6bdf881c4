//! The analyses of a function's control flow that passes share.

use tombolo_ir::analysis::{Cfg, Dominators, Loop, Loops};
use tombolo_ir::{Block, Function};

use crate::frequency::Frequencies;

/// A function's graph, dominators, loops and estimated frequencies. It stays right for as long as
/// no edge changes.
pub struct Flow {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    frequencies: Frequencies,
}

impl Flow {
    /// Analyses a function in normal form.
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::of(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let frequencies = Frequencies::new(function, &loops);
        Self { cfg, dominators, loops, frequencies }
    }

    /// The graph.
    pub fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    /// The dominator tree.
    pub fn dominators(&self) -> &Dominators {
        &self.dominators
    }

    /// The natural loops.
    pub fn loops(&self) -> &Loops {
        &self.loops
    }

    /// How often a block is thought to run each time that the function does.
    #[inline]
    pub fn frequency(&self, block: Block) -> f32 {
        self.frequencies.of_block(block)
    }

    /// For each edge of a block, the share of its runs that are thought to leave that way.
    #[inline]
    pub fn probabilities(&self, block: Block) -> &[f32] {
        self.frequencies.probabilities(block)
    }

    /// The last block that runs on every way into a loop.
    pub fn before_loop(&self, id: Loop) -> Block {
        self.dominators.parent(self.loops.header(id)).expect("the entry is in no loop")
    }
}
