//! The dominator tree, by Lengauer and Tarjan's algorithm with path compression: O(E log N).

use super::{Cfg, NONE};
use crate::Block;

/// Which blocks lie on every path from the entry to which.
///
/// An unreachable block is not in the tree: it dominates nothing, and nothing dominates it.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: u32,
    /// An ancestor, at skew-binary distances so that any other is a logarithmic climb away.
    jump: u32,
    depth: u32,
    /// The node's subtree is `preorder[first..first + size]`.
    first: u32,
    size: u32,
}

impl Dominators {
    /// Finds the dominators of a graph.
    pub fn new(cfg: &Cfg) -> Self {
        let mut numbers = vec![NONE; cfg.len()];
        let mut visits = search(cfg, &mut numbers);
        find_dominators(cfg, &numbers, &mut visits);

        let outside = Node { parent: NONE, jump: 0, depth: 0, first: NONE, size: 0 };
        let mut nodes = vec![outside; cfg.len()];
        for (number, visit) in visits.iter().enumerate().rev() {
            let block = visit.block.index();
            nodes[block].size += 1;
            if number > 0 {
                let parent = visits[visit.dominator as usize].block;
                nodes[block].parent = parent.as_u32();
                nodes[parent.index()].size += nodes[block].size;
            }
        }

        // Children take their places in block order, at first relative to their parent.
        let mut taken = numbers;
        taken.fill(1);
        for node in nodes.iter_mut().filter(|node| node.parent != NONE) {
            node.first = taken[node.parent as usize];
            taken[node.parent as usize] += node.size;
        }
        if let Some(entry) = nodes.first_mut() {
            entry.first = 0;
        }
        let mut preorder = vec![Block::new(0); visits.len()];
        for visit in visits.iter().skip(1) {
            let parent = nodes[nodes[visit.block.index()].parent as usize];
            let above = nodes[parent.jump as usize];
            let even = parent.depth - above.depth == above.depth - nodes[above.jump as usize].depth;
            let node = &mut nodes[visit.block.index()];
            node.jump = if even { above.jump } else { node.parent };
            node.depth = parent.depth + 1;
            node.first += parent.first;
            preorder[node.first as usize] = visit.block;
        }
        Self { nodes, preorder }
    }

    /// Whether some path leads from the entry to this block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block.index()].size != 0
    }

    /// The immediate dominator, which the entry and unreachable blocks lack.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        let parent = self.nodes[block.index()].parent;
        (parent != NONE).then(|| Block::from_u32(parent))
    }

    /// How many other blocks dominate this one.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// Whether every path to `b` passes through `a`, in constant time. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let a = &self.nodes[a.index()];
        self.nodes[b.index()].first.wrapping_sub(a.first) < a.size
    }

    /// The nearest block that dominates both, in logarithmic time.
    /// It is the entry if either is unreachable.
    pub fn common(&self, mut a: Block, b: Block) -> Block {
        while !self.dominates(a, b) {
            let Some(parent) = self.parent(a) else { return Block::new(0) };
            let jump = Block::from_u32(self.nodes[a.index()].jump);
            a = if self.dominates(jump, b) { parent } else { jump };
        }
        a
    }

    /// The reachable blocks, each followed by those that it dominates. Siblings are in block order.
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }
}

/// A block in depth-first order. The other fields are indices in that order.
#[derive(Clone, Copy)]
struct Visit {
    block: Block,
    /// The parent in the search tree; compression moves it further up.
    ancestor: u32,
    semidominator: u32,
    /// The visit with the least semidominator between this one and `ancestor`.
    least: u32,
    /// The immediate dominator in the end. Until then, the next in the same bucket.
    dominator: u32,
    /// The first of the visits that have this one as semidominator.
    bucket: u32,
}

/// Lists the reachable blocks in depth-first preorder, and notes each one's index in `numbers`.
fn search(cfg: &Cfg, numbers: &mut [u32]) -> Vec<Visit> {
    let mut visits = Vec::with_capacity(cfg.len());
    let mut stack = Vec::with_capacity(cfg.len());
    stack.extend(cfg.blocks().take(1).map(|entry| (entry, 0)));
    while let Some((block, ancestor)) = stack.pop() {
        if numbers[block.index()] != NONE {
            continue;
        }
        let number = visits.len() as u32;
        numbers[block.index()] = number;
        visits.push(Visit {
            block,
            ancestor,
            semidominator: number,
            least: number,
            dominator: NONE,
            bucket: NONE,
        });
        let unseen = cfg.successors(block).iter().filter(|next| numbers[next.index()] == NONE);
        stack.extend(unseen.map(|&next| (next, number)));
    }
    visits
}

/// Fills in [`Visit::dominator`] for all but the entry.
fn find_dominators(cfg: &Cfg, numbers: &[u32], visits: &mut [Visit]) {
    let mut path = Vec::new();
    for number in (0..visits.len()).rev() {
        let mut waiting = visits[number].bucket as usize;
        while waiting != NONE as usize {
            let least = least_above(visits, waiting, number, &mut path);
            let settled = visits[least].semidominator == visits[waiting].semidominator;
            let dominator = if settled { number } else { least } as u32;
            waiting = std::mem::replace(&mut visits[waiting].dominator, dominator) as usize;
        }
        if number == 0 {
            break;
        }
        let mut semidominator = visits[number].ancestor;
        for source in cfg.predecessors(visits[number].block) {
            let source = numbers[source.index()];
            if source as usize <= number {
                semidominator = semidominator.min(source);
            } else if source != NONE {
                let least = least_above(visits, source as usize, number, &mut path);
                semidominator = semidominator.min(visits[least].semidominator);
            }
        }
        visits[number].semidominator = semidominator;
        visits[number].dominator =
            std::mem::replace(&mut visits[semidominator as usize].bucket, number as u32);
    }
    for number in 1..visits.len() {
        let Visit { dominator, semidominator, .. } = visits[number];
        if dominator != semidominator {
            visits[number].dominator = visits[dominator as usize].dominator;
        }
    }
}

/// Of `start` and its ancestors numbered above `floor`, the one with the least semidominator.
#[inline]
fn least_above(visits: &mut [Visit], start: usize, floor: usize, path: &mut Vec<u32>) -> usize {
    let mut top = start;
    while visits[top].ancestor as usize > floor {
        path.push(top as u32);
        top = visits[top].ancestor as usize;
    }
    let Visit { ancestor, mut least, .. } = visits[top];
    while let Some(below) = path.pop() {
        let own = visits[below as usize].least;
        if visits[own as usize].semidominator <= visits[least as usize].semidominator {
            least = own;
        }
        visits[below as usize].least = least;
        visits[below as usize].ancestor = ancestor;
    }
    least as usize
}
