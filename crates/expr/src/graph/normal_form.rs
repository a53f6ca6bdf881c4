//! The normal form of a graph, and the trees that come with it.

use tombolo_ir::Block;
use tombolo_ir::analysis::{Dominators, PostDominators};

use super::Contents;
use crate::arena::Home;
use crate::{Arena, Expr, Graph, Node};

/// The normal form.
impl Arena {
    /// Drops the blocks that cannot be reached, with their slots, and renumbers the rest: only an
    /// edge that closes a cycle leads backward, and the exit is last, even if nothing reaches it.
    /// Then it numbers the instructions and builds both dominator trees.
    ///
    /// The form lasts until a block, a phi, an instruction or a terminator is added.
    pub fn normalize(&mut self, graph: Graph) {
        let exit = self.exit_block(graph);
        let mut order = self.cfg(graph).reverse_postorder();
        order.retain(|&block| block != exit);
        order.push(exit);

        let everything = self.blocks(graph).flat_map(|block| self.owned(graph, block));
        for expr in everything.collect::<Vec<_>>() {
            self.entry_mut(expr).home = Home::Dropped;
        }
        self.reorder(graph, &order);
        let mut numbers = 0..;
        for block in self.blocks(graph) {
            self.retarget(graph, block);
            let owned: Vec<_> = self.owned(graph, block).collect();
            for (expr, number) in owned.into_iter().zip(&mut numbers) {
                self.entry_mut(expr).home = Home::Block { graph, block, number };
            }
        }
        let cfg = self.cfg(graph);
        self.edit(graph).trees = Some((Dominators::new(&cfg), PostDominators::new(&cfg)));
    }

    /// Whether a graph is in [normal form](Self::normalize).
    pub fn is_normal(&self, graph: Graph) -> bool {
        self.data(graph).trees.is_some()
    }

    /// The dominator tree of a graph in normal form.
    pub fn dominators(&self, graph: Graph) -> Option<&Dominators> {
        self.data(graph).trees.as_ref().map(|(dominators, _)| dominators)
    }

    /// The post-dominator tree of a graph in normal form.
    pub fn post_dominators(&self, graph: Graph) -> Option<&PostDominators> {
        self.data(graph).trees.as_ref().map(|(_, post_dominators)| post_dominators)
    }

    /// How many phis, instructions and terminators come before this one in a graph in normal form.
    pub fn instruction_number(&self, expr: Expr) -> Option<usize> {
        match self.entry(expr).home {
            Home::Block { graph, number, .. } if self.is_normal(graph) => Some(number as usize),
            _ => None,
        }
    }

    fn reorder(&mut self, graph: Graph, order: &[Block]) {
        let data = self.edit(graph);
        let mut renamed = vec![None; data.blocks.len()];
        for (index, old) in order.iter().enumerate() {
            renamed[old.index()] = Some(Block::new(index));
        }
        let mut blocks: Vec<Contents> =
            order.iter().map(|old| std::mem::take(&mut data.blocks[old.index()])).collect();
        for block in 0..blocks.len() {
            let edges = blocks[block].predecessors.iter();
            let kept: Vec<_> = edges
                .filter_map(|&(source, edge)| Some((renamed[source.index()]?, edge)))
                .collect();
            for (slot, &(source, edge)) in kept.iter().enumerate() {
                blocks[source.index()].slots[edge] = slot;
            }
            blocks[block].predecessors = kept;
        }
        data.shape.reorder_blocks(order);
        (data.blocks, data.exit) = (blocks, Block::new(order.len() - 1));
        data.forget_statuses();
    }

    /// Makes a terminator agree with its block's edges again.
    fn retarget(&mut self, graph: Graph, block: Block) {
        let Some(terminator) = self.terminator(graph, block) else { return };
        let targets: Vec<_> = self.successors(graph, block).collect();
        let slot = self.data(graph).blocks[block.index()].slots.first().copied();
        match (&mut self.entry_mut(terminator).node, slot) {
            (Node::Goto { target, index }, Some(slot)) => (*target, *index) = (targets[0], slot),
            (Node::Branch { then, otherwise, .. }, _) => {
                (*then, *otherwise) = (targets[0], targets[1]);
            }
            _ => {}
        }
    }
}
