//! Numbers the moments of a function, and prices an instruction in each block.
//!
//! Each instruction has three points. Moves may be made on the way into its first, which is where
//! the outputs of the one before leave their fixed registers, and on the way into its second, which
//! is where inputs enter theirs. Nothing comes between the second and the third.
//!
//! ```text
//! moves   before   moves   reading   writing
//! ```

use std::ops::Range;

use tombolo_ir::analysis::Cfg;
use tombolo_mir::{Block, Function, Properties};

pub(crate) type Point = u32;

pub(crate) const PER_INST: Point = 3;
pub(crate) const READING: Point = 1;
pub(crate) const WRITING: Point = 2;

/// An edge: a block, and the index among its edges.
pub(crate) type EdgeId = (Block, u32);

pub(crate) struct Points {
    pub(crate) cfg: Cfg,
    /// Each block's first point, and the end of the last.
    starts: Vec<Point>,
    block_of_inst: Vec<Block>,
    costs: Vec<f32>,
    /// The edges into each block, in the order of the graph's predecessors.
    incoming: Vec<EdgeId>,
    first_incoming: Vec<u32>,
    is_small: bool,
}

impl Points {
    pub(crate) fn new(function: &Function) -> Self {
        let is_small = function.is(Properties::SMALL);
        let cfg = function.cfg();
        let inst_count = function.blocks().map(|block| function[block].insts.len()).sum();
        let mut block_of_inst = Vec::with_capacity(inst_count);
        let (mut starts, mut first_incoming) = (vec![0; cfg.len() + 1], vec![0; cfg.len() + 1]);
        for block in function.blocks() {
            block_of_inst.resize(block_of_inst.len() + function[block].insts.len(), block);
            starts[block.index() + 1] = block_of_inst.len() as Point * PER_INST;
            first_incoming[block.index() + 1] =
                first_incoming[block.index()] + cfg.predecessors(block).len() as u32;
        }
        let mut incoming = vec![(Block::new(0), 0); first_incoming[cfg.len()] as usize];
        let mut next = first_incoming.clone();
        for block in function.blocks() {
            for (index, edge) in function[block].edges().iter().enumerate() {
                incoming[next[edge.target.index()] as usize] = (block, index as u32);
                next[edge.target.index()] += 1;
            }
        }
        let costs =
            function.blocks().map(|block| price(function[block].frequency, is_small)).collect();
        Self { cfg, starts, block_of_inst, costs, incoming, first_incoming, is_small }
    }

    pub(crate) fn count(&self) -> Point {
        self.starts[self.starts.len() - 1]
    }

    #[inline]
    pub(crate) fn of(&self, block: Block) -> Range<Point> {
        self.starts[block.index()]..self.starts[block.index() + 1]
    }

    #[inline]
    pub(crate) fn last_of(&self, block: Block) -> Point {
        self.starts[block.index() + 1] - 1
    }

    #[inline]
    pub(crate) fn block_at(&self, point: Point) -> Block {
        self.block_of_inst[(point / PER_INST) as usize]
    }

    /// The blocks that have a point in `range`, which is not empty.
    pub(crate) fn blocks_in(&self, range: Range<Point>) -> impl Iterator<Item = Block> + use<> {
        (self.block_at(range.start).index()..=self.block_at(range.end - 1).index()).map(Block::new)
    }

    #[inline]
    pub(crate) fn incoming(&self, block: Block) -> &[EdgeId] {
        let [start, end] = [0, 1].map(|next| self.first_incoming[block.index() + next] as usize);
        &self.incoming[start..end]
    }

    /// What one more instruction in `block` costs. One in the entry block costs 1.
    #[inline]
    pub(crate) fn cost(&self, block: Block) -> f32 {
        self.costs[block.index()]
    }

    /// What one more instruction on an edge costs, with the jump that it may need.
    pub(crate) fn edge_cost(&self, function: &Function, (block, index): EdgeId) -> f32 {
        let edges = function[block].edges();
        let edge = &edges[index as usize];
        let is_critical = edges.len() > 1 && self.incoming(edge.target).len() > 1;
        price(function[block].frequency * edge.probability, self.is_small)
            * if is_critical { 1.5 } else { 1.0 }
    }
}

/// In small code every instruction costs about the same, and frequency only breaks ties.
fn price(frequency: f32, is_small: bool) -> f32 {
    let frequency = frequency.clamp(1e-6, 1e12);
    if is_small { 0.875 + 0.25 * frequency / (1.0 + frequency) } else { frequency }
}
