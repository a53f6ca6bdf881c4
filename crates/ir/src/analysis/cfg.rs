//! The control-flow graph, in two flat arrays.

use crate::{Block, Function};

/// The edges between blocks, both ways. Block 0 is the entry.
///
/// The lists have one entry per edge, so a block may be in one twice.
#[derive(Clone, Debug)]
pub struct Cfg {
    len: usize,
    /// Where each list starts in `lists`: all successors, then all predecessors, then the end.
    starts: Vec<u32>,
    lists: Vec<Block>,
}

impl Cfg {
    /// The graph of `block_count` blocks with these successors.
    ///
    /// # Panics
    /// If a successor is not one of the blocks.
    pub fn new<I: IntoIterator<Item = Block>>(
        block_count: usize,
        mut successors: impl FnMut(Block) -> I,
    ) -> Self {
        let mut starts = vec![0; 2 * block_count + 1];
        let mut lists = Vec::with_capacity(4 * block_count);
        let (successor_starts, predecessor_starts) = starts.split_at_mut(block_count);
        for (index, start) in successor_starts.iter_mut().enumerate() {
            *start = lists.len() as u32;
            for target in successors(Block::new(index)) {
                predecessor_starts[..block_count][target.index()] += 1;
                lists.push(target);
            }
        }

        // A counting sort: each start begins as its list's end, and is filled from the back.
        let mut edge_end = lists.len();
        let mut end = edge_end as u32;
        for start in predecessor_starts.iter_mut() {
            end += *start;
            *start = end;
        }
        lists.resize(2 * edge_end, Block::new(0));
        for (source, &first) in successor_starts.iter().enumerate().rev() {
            for edge in first as usize..edge_end {
                let start = &mut predecessor_starts[lists[edge].index()];
                *start -= 1;
                lists[*start as usize] = Block::new(source);
            }
            edge_end = first as usize;
        }
        Self { len: block_count, starts, lists }
    }

    /// The graph of a function.
    pub fn of(function: &Function) -> Self {
        Self::new(function.blocks().len(), |block| {
            function.edges(block).iter().map(|edge| edge.target)
        })
    }

    /// The number of blocks.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is not even an entry.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Every block, in order.
    #[inline]
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + use<> {
        (0..self.len).map(Block::new)
    }

    /// Where a block's edges lead, in the order of the edges.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.list(block.index())
    }

    /// Where the edges into a block come from, lowest block first.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.list(self.len + block.index())
    }

    /// The reachable blocks, so ordered that only edges that close a cycle lead backward.
    ///
    /// Of a block's successors, the lower-numbered come first where there is a choice.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut order = Vec::with_capacity(self.len);
        let mut seen = vec![false; self.len];
        // A block is on the stack to be entered, and then again to be left.
        let mut stack = Vec::with_capacity(self.len + 1);
        stack.extend(self.blocks().take(1).map(|entry| (entry, false)));
        while let Some((block, leaving)) = stack.pop() {
            if leaving {
                order.push(block);
            } else if !std::mem::replace(&mut seen[block.index()], true) {
                stack.push((block, true));
                let first = stack.len();
                let unseen = self.successors(block).iter().filter(|next| !seen[next.index()]);
                stack.extend(unseen.map(|&next| (next, false)));
                stack[first..].sort_unstable();
            }
        }
        order.reverse();
        order
    }

    #[inline]
    fn list(&self, index: usize) -> &[Block] {
        &self.lists[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}
