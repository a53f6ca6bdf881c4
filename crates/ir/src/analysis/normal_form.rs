//! The normal form of a function's graph, which lets a pass walk the blocks by number.

use smallvec::{SmallVec, smallvec};

use super::{Cfg, NONE};
use crate::Function;

/// Drops unreachable blocks and numbers the rest in reverse postorder.
///
/// Afterwards each block but the entry has an earlier predecessor, so it follows its dominators,
/// and an edge leads backward only to close a cycle. An order that does as much may be kept.
pub fn normalize(function: &mut Function) {
    if !is_normal(function) {
        function.reorder_blocks(&Cfg::of(function).reverse_postorder());
    }
}

/// Spans the graph with forward edges, and checks that backward edges lead up that tree.
fn is_normal(function: &Function) -> bool {
    #[derive(Clone, Copy)]
    struct Node {
        parent: u32,
        first: u32,
        size: u32,
    }

    let mut nodes: SmallVec<[Node; 64]> =
        smallvec![Node { parent: NONE, first: 0, size: 1 }; function.blocks().len()];
    let mut has_cycle = false;
    for block in function.blocks() {
        if block != function.entry() && nodes[block.index()].parent == NONE {
            return false;
        }
        for edge in function.edges(block) {
            if edge.target > block {
                nodes[edge.target.index()].parent = block.as_u32();
            } else {
                has_cycle = true;
            }
        }
    }
    if !has_cycle {
        return true;
    }

    // Number the tree in preorder, first relative to each parent.
    for index in (1..nodes.len()).rev() {
        let parent = nodes[index].parent as usize;
        nodes[index].first = nodes[parent].size;
        nodes[parent].size += nodes[index].size;
    }
    for index in 1..nodes.len() {
        nodes[index].first += nodes[nodes[index].parent as usize].first;
    }
    function.blocks().all(|block| {
        function.edges(block).iter().filter(|edge| edge.target <= block).all(|edge| {
            let target = nodes[edge.target.index()];
            nodes[block.index()].first.wrapping_sub(target.first) < target.size
        })
    })
}
