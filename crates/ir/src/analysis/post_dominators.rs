//! Post-dominators: the dominators of the reversed graph, entered at one imaginary exit.

use super::{Cfg, Dominators};
use crate::Block;

/// Which blocks lie on every path from which to an exit.
///
/// An exit is a block with no successor, or one block of each cycle that has no way out.
/// With several exits the tree is a forest. It holds every block, reachable or not.
#[derive(Clone, Debug)]
pub struct PostDominators {
    /// Its block 0 is the imaginary exit, so all others are numbered one higher.
    reversed: Dominators,
    preorder: Vec<Block>,
}

impl PostDominators {
    /// Finds the post-dominators of a graph.
    pub fn new(cfg: &Cfg) -> Self {
        let exits = exits(cfg);
        let reversed = Dominators::new(&Cfg::new(cfg.len() + 1, |node| {
            let next = to_block(node).map_or(&exits[..], |block| cfg.predecessors(block));
            next.iter().copied().map(to_node)
        }));
        let preorder = reversed.preorder().iter().copied().filter_map(to_block).collect();
        Self { reversed, preorder }
    }

    /// The immediate post-dominator, unless the block's paths never meet again.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.reversed.parent(to_node(block)).and_then(to_block)
    }

    /// Whether every path from `b` to an exit passes through `a`, in constant time.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.reversed.dominates(to_node(a), to_node(b))
    }

    /// The nearest block that post-dominates both, if one does.
    pub fn common(&self, a: Block, b: Block) -> Option<Block> {
        to_block(self.reversed.common(to_node(a), to_node(b)))
    }

    /// Every block, followed by those that it post-dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }
}

fn to_node(block: Block) -> Block {
    Block::new(block.index() + 1)
}

fn to_block(node: Block) -> Option<Block> {
    node.index().checked_sub(1).map(Block::new)
}

/// One block of each strongly connected component that no edge leaves.
fn exits(cfg: &Cfg) -> Vec<Block> {
    let mut exits: Vec<Block> = cfg.blocks().rev().collect();
    // After one pass, a block can lead only to those that were kept after it. The second pass
    // goes the other way, and so keeps just those that lead to no other.
    drop_those_leading_to_earlier(cfg, &mut exits);
    exits.reverse();
    drop_those_leading_to_earlier(cfg, &mut exits);
    exits
}

fn drop_those_leading_to_earlier(cfg: &Cfg, blocks: &mut Vec<Block>) {
    let mut seen = vec![false; cfg.len()];
    let mut stack = Vec::new();
    blocks.retain(|&start| {
        let keep = !seen[start.index()];
        stack.push(start);
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut seen[block.index()], true) {
                stack.extend_from_slice(cfg.predecessors(block));
            }
        }
        keep
    });
}
