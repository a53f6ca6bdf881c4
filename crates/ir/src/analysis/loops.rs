//! The forest of natural loops.
//!
//! Inner headers come first. Each loop is found by walking back from its back edges, and then
//! collapsed into its header, so every edge is walked once.

use super::{Cfg, Dominators, Loop, NONE};
use crate::Block;

/// The natural loops of a graph: cycles whose header dominates the rest, one loop per header.
///
/// A cycle with several entries is not among them: see [`Self::is_irreducible`].
#[derive(Clone, Debug, Default)]
pub struct Loops {
    loops: Vec<LoopData>,
    /// By block. Empty if there is no loop.
    members: Vec<Member>,
    /// The blocks in loops, each loop's in one run.
    blocks: Vec<Block>,
    irreducible: bool,
}

#[derive(Clone, Copy, Debug)]
struct LoopData {
    parent: Option<Loop>,
    depth: u32,
    first: u32,
    size: u32,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    innermost: u32,
    /// The index in [`Loops::blocks`].
    place: u32,
}

/// What the search knows of a block.
#[derive(Clone, Copy)]
struct Found {
    /// The header of the innermost loop around it, not counting a loop that it heads.
    header: u32,
    /// Some header further out, for skipping collapsed loops.
    shortcut: u32,
    /// How many blocks are in the loop that it heads, or 0.
    size: u32,
}

impl Loops {
    /// Finds the loops of a graph.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        if backward_edges(cfg, dominators, Block::index).next().is_none() {
            return Self::default();
        }
        let found = search(cfg, dominators);
        let mut this = Self {
            members: vec![Member { innermost: NONE, place: NONE }; cfg.len()],
            irreducible: is_irreducible(cfg, dominators),
            ..Self::default()
        };
        for &block in dominators.preorder() {
            this.place(block, found[block.index()]);
        }
        this
    }

    /// Gives a block its place, and makes room there for the loop that it heads.
    /// Until a loop is complete, its size counts the places taken.
    fn place(&mut self, block: Block, Found { header, size, .. }: Found) {
        let around = (header != NONE).then(|| self.members[header as usize].innermost);
        let (place, depth) = match around {
            Some(around) => {
                let around = &mut self.loops[around as usize];
                let place = around.first + around.size;
                around.size += size.max(1);
                (place, around.depth)
            }
            None if size == 0 => return,
            None => {
                let place = self.blocks.len();
                self.blocks.resize(place + size as usize, block);
                (place as u32, 0)
            }
        };
        let innermost = around.filter(|_| size == 0).unwrap_or_else(|| {
            let parent = around.map(Loop::from_u32);
            self.loops.push(LoopData { parent, depth: depth + 1, first: place, size: 1 });
            self.loops.len() as u32 - 1
        });
        self.blocks[place as usize] = block;
        self.members[block.index()] = Member { innermost, place };
    }

    /// The number of loops.
    #[inline]
    pub fn len(&self) -> usize {
        self.loops.len()
    }

    /// Whether there is no natural loop.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Every loop, before those inside it.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Loop> + DoubleEndedIterator + use<> {
        (0..self.len()).map(Loop::new)
    }

    /// The smallest loop that holds a block.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        let innermost = self.members.get(block.index())?.innermost;
        (innermost != NONE).then(|| Loop::from_u32(innermost))
    }

    /// How many loops hold a block.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id.index()].depth)
    }

    /// The block through which a loop is entered.
    #[inline]
    pub fn header(&self, id: Loop) -> Block {
        self.blocks(id)[0]
    }

    /// The smallest loop around this one.
    #[inline]
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id.index()].parent
    }

    /// Whether a block is in a loop or in one inside it, in constant time.
    #[inline]
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        let LoopData { first, size, .. } = self.loops[id.index()];
        self.members.get(block.index()).is_some_and(|it| it.place.wrapping_sub(first) < size)
    }

    /// The blocks of a loop and of those inside it, each after its dominators.
    #[inline]
    pub fn blocks(&self, id: Loop) -> &[Block] {
        let LoopData { first, size, .. } = self.loops[id.index()];
        &self.blocks[first as usize..][..size as usize]
    }

    /// Whether some reachable cycle has more than one entry.
    pub fn is_irreducible(&self) -> bool {
        self.irreducible
    }
}

fn search(cfg: &Cfg, dominators: &Dominators) -> Vec<Found> {
    let mut found = vec![Found { header: NONE, shortcut: NONE, size: 0 }; cfg.len()];
    let mut stack = Vec::new();
    for &header in dominators.preorder().iter().rev() {
        let inside = |block: &&Block| dominators.dominates(header, **block);
        stack.extend(cfg.predecessors(header).iter().filter(inside));
        let mut size = u32::from(!stack.is_empty());
        while let Some(block) = stack.pop() {
            let block = outermost(&mut found, block);
            if block != header {
                let member = &mut found[block.index()];
                member.header = header.as_u32();
                member.shortcut = header.as_u32();
                size += member.size.max(1);
                stack.extend(cfg.predecessors(block).iter().filter(inside));
            }
        }
        found[header.index()].size = size;
    }
    found
}

/// The header of the largest loop found so far around a block, or else the block.
fn outermost(found: &mut [Found], block: Block) -> Block {
    let mut at = block.index();
    while found[at].shortcut != NONE {
        let next = found[at].shortcut as usize;
        if found[next].shortcut != NONE {
            found[at].shortcut = found[next].shortcut;
        }
        at = found[at].shortcut as usize;
    }
    Block::new(at)
}

/// A graph is reducible if, in some order, all backward edges lead to a dominator.
/// If any order shows it, reverse postorder does; the given one is merely cheaper to try.
fn is_irreducible(cfg: &Cfg, dominators: &Dominators) -> bool {
    let is_natural = |(from, to)| dominators.dominates(to, from);
    if backward_edges(cfg, dominators, Block::index).all(is_natural) {
        return false;
    }
    let mut ranks = vec![0; cfg.len()];
    for (rank, block) in cfg.reverse_postorder().into_iter().enumerate() {
        ranks[block.index()] = rank;
    }
    !backward_edges(cfg, dominators, |block| ranks[block.index()]).all(is_natural)
}

fn backward_edges<'a>(
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    rank: impl Fn(Block) -> usize + 'a,
) -> impl Iterator<Item = (Block, Block)> + 'a {
    (dominators.preorder().iter())
        .flat_map(|&from| cfg.successors(from).iter().map(move |&to| (from, to)))
        .filter(move |&(from, to)| rank(to) <= rank(from))
}
